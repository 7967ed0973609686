"""Checks for the libraries that the base installation omits."""

from importlib.util import find_spec

from firedamp.utils.errors import InputError


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    """Raise `InputError` unless all of `modules` are installed.

    Args:
        extra: The extra in `pyproject.toml` that installs them.
        purpose: What needs them, as the start of a sentence: "Running on a GPU".
        modules: Their import names.
    """
    if not all(map(find_spec, modules)):
        raise InputError(f'{purpose} needs the {extra} extra. In a clone: pip install ".[{extra}]"')
