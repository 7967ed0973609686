"""Builds a command from a public function, whose signature gives the options, defaults and help."""

import inspect
import operator
import os
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import reduce
from types import UnionType
from typing import Annotated, Any, Literal, TypeAliasType, Union, get_args, get_origin

import typer

from firedamp.cli.option_names import OptionTranslator, format_option


@dataclass(frozen=True)
class Invocation:
    """A parsed command line.

    Attributes:
        function: The public function of the command.
        options: The value of every parameter, defaults included.
        explicit_names: The parameters that were on the command line.
        translate: Rewrites the parameter names in a message as options.
    """

    function: Callable[..., Any]
    options: dict[str, Any]
    explicit_names: list[str]
    translate: Callable[[str], str]

    def call_function(self, **keywords: Any) -> Any:
        """Call `function`. Defaults are not passed, since they would override a settings file."""
        explicit = {name: self.options[name] for name in self.explicit_names}
        return self.function(**explicit, **keywords)


def create_command(
    function: Callable[..., Any],
    run: Callable[[Invocation], None],
    other_keywords: Collection[str] = (),
) -> Callable[..., None]:
    """Return a function for Typer that has the parameters of `function`, and calls `run`.

    If the application's `obj` is set, it is called with the invocation before `run`.

    Args:
        function: A public function.
        run: Executes the parsed command.
        other_keywords: The options of other commands, which messages may mention.
    """
    parameters = get_command_parameters(function)
    keywords = {*other_keywords, *get_keyword_names(function)}
    positionals = [p.name for p in parameters if p.kind is not p.KEYWORD_ONLY]

    def command(context: typer.Context, **options: Any) -> None:
        if context.args:
            context.fail(
                f"Nothing takes {' '.join(context.args)!r}. Write a unit without a space, as in "
                '10ps, and a mixture in quotes, as in "100 CH4 + 200 O2".'
            )
        sources = {name: context.get_parameter_source(name) for name in options}
        explicit = [name for name, s in sources.items() if not (s and s.name == "DEFAULT")]
        translator = OptionTranslator(keywords, positionals, _list_user_texts(options))
        invocation = Invocation(function, options, explicit, translator.translate)
        if context.obj:
            context.obj(invocation)
        run(invocation)

    typer_parameters = [
        inspect.Parameter(
            "context", inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation=typer.Context
        ),
        *map(_to_typer_parameter, parameters),
    ]
    command.__signature__ = inspect.Signature(typer_parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {p.name: p.annotation for p in typer_parameters}
    command.__name__, command.__doc__ = function.__name__, get_command_summary(function)
    return command


def get_command_summary(function: Callable[..., Any]) -> str:
    """Return the first line of the docstring of `function`. The rest is for Python users."""
    return (function.__doc__ or "").partition("\n")[0]


def get_keyword_names(function: Callable[..., Any]) -> list[str]:
    """Return the names of the parameters of `function` that are options."""
    return [p.name for p in _get_annotated_parameters(function) if p.kind is p.KEYWORD_ONLY]


def get_command_parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    """Return the parameters of the command, each annotated as `Annotated[type, help text]`."""
    translator, parameters = OptionTranslator(get_keyword_names(function)), []
    for parameter in _get_annotated_parameters(function):
        value_type, text = get_args(parameter.annotation)
        annotation = Annotated[value_type, translator.translate(text)]  # type: ignore[valid-type]
        parameters.append(parameter.replace(annotation=annotation))
    return parameters


def _get_annotated_parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    """Parameters without a help text are for Python alone."""
    return [
        parameter.replace(annotation=annotation)
        for parameter in inspect.signature(function).parameters.values()
        if get_origin(annotation := _resolve_aliases(parameter.annotation)) is Annotated
    ]


def _list_user_texts(options: dict[str, Any]) -> list[str]:
    values = [v for value in options.values() for v in (value if type(value) is list else [value])]
    texts = [value for value in values if isinstance(value, str)]
    return [*texts, os.environ.get("PWD", "")]  # messages show some paths as absolute


def _resolve_aliases(annotation: Any) -> Any:
    """Expand the aliases of `type` statements, which hide a union or a list of choices."""
    if isinstance(annotation, TypeAliasType):
        return _resolve_aliases(annotation.__value__)
    if get_origin(annotation) is Annotated:
        return Annotated[_resolve_aliases(annotation.__origin__), *annotation.__metadata__]
    if get_origin(annotation) in (Union, UnionType):
        return reduce(operator.or_, map(_resolve_aliases, get_args(annotation)))
    return annotation


def _to_typer_parameter(parameter: inspect.Parameter) -> inspect.Parameter:
    value_type, text = get_args(parameter.annotation)
    alternatives = () if get_origin(value_type) is Literal else get_args(value_type)
    if any(get_origin(alternative) is Sequence for alternative in alternatives):
        value_type = list[str] | None
        if isinstance(parameter.default, str):  # Typer needs a list there too
            parameter = parameter.replace(default=[parameter.default])
    elif str in alternatives:
        value_type = str | None
    if parameter.kind is parameter.KEYWORD_ONLY:
        info = typer.Option(format_option(parameter.name), help=text, case_sensitive=False)
    else:
        info = typer.Argument(help=text)
    return parameter.replace(annotation=Annotated[value_type, info])
