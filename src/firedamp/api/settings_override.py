"""Inserts a TOML file between a function's defaults and the arguments of a call."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path

from firedamp.utils.errors import InputError


def accept_settings_file[**Parameters, Result](
    function: Callable[Parameters, Result],
) -> Callable[Parameters, Result]:
    """Make `function` read the file in its `settings` argument, or a .toml file as `mixture`.

    Only a wrapper can distinguish an argument that equals its default from an omitted one.
    """

    @wraps(function)
    def call_with_settings(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Result:
        bound = inspect.signature(function).bind(*arguments, **keywords).arguments
        provided = {name: value for name, value in bound.items() if value is not None}
        if _is_settings_path(mixture := provided.get("mixture")):
            if "settings" in provided:
                raise InputError(
                    f"Give one settings file, not {mixture} and {provided['settings']}."
                )
            provided["settings"] = provided.pop("mixture")
        if "settings" not in provided:
            return function(*arguments, **keywords)
        from firedamp.simulation.settings_file import merge_with_settings_file

        path = Path(provided.pop("settings")).expanduser()
        return function(**merge_with_settings_file(path, provided))  # type: ignore[call-arg]

    return call_with_settings


def _is_settings_path(value: object) -> bool:
    return isinstance(value, Path) or (isinstance(value, str) and value.lower().endswith(".toml"))
