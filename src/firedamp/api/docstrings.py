"""Completes the docstring of a public function from the help texts in its signature."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, get_args, get_origin

_ARGUMENTS_HEADING, _RETURNS_HEADING = "\nArgs:\n", "\nReturns:\n"


def document_parameters[Function: Callable[..., Any]](function: Function) -> Function:
    """Add the help text of each `Annotated` parameter to the Args section of the docstring.

    The docstring must have a Returns section. An Args section of its own describes only the
    parameters that the command line lacks.
    """
    if function.__doc__ is None:  # python -OO
        return function
    entries = "".join(
        f"    {parameter.name}: {get_args(parameter.annotation)[1]}\n"
        for parameter in inspect.signature(function).parameters.values()
        if get_origin(parameter.annotation) is Annotated
    )
    text = inspect.cleandoc(function.__doc__)
    if _ARGUMENTS_HEADING not in text:
        text = text.replace(_RETURNS_HEADING, _ARGUMENTS_HEADING + _RETURNS_HEADING)
    function.__doc__ = text.replace(_ARGUMENTS_HEADING, _ARGUMENTS_HEADING + entries)
    return function
