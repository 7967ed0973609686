"""The keys of a settings file that run code, which are obeyed only with `trust=True`."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from firedamp.potential.deepmd import BACKEND_SUFFIXES
from firedamp.potential.model import is_archive
from firedamp.utils.errors import InputError


def require_trust(path: Path, values: Mapping[str, Any], *, trust: bool) -> None:
    """Refuse a settings file that would run code, unless the user trusts it.

    Call this before acting on any of the values, and outside `errors_in`.

    Args:
        path: The TOML file.
        values: Its keys that will take effect, with tables as nested mappings.
        trust: The caller's `trust` argument, which never comes from a file.

    Raises:
        InputError: Lists each key that needs trust, with its value and its effect.
    """
    if not trust and (lines := list(_describe_unsafe_keys(values, path.parent))):
        raise InputError(
            f"{path} has keys that run code or submit jobs:\n{''.join(lines)}"
            "If you trust the file, repeat the command with `trust=True`."
        )


def _describe_unsafe_keys(
    values: Mapping[str, Any], directory: Path, prefix: str = ""
) -> Iterator[str]:
    for name, value in values.items():
        if value and (effect := _describe_effect(name, value, directory)):
            yield f"  {prefix}{name} = {value!r} {effect}\n"
        elif isinstance(value, Mapping):
            yield from _describe_unsafe_keys(value, directory, f"{prefix}{name}.")


def _describe_effect(name: str, value: Any, directory: Path) -> str | None:
    """Return how the key `name`, in any table, runs code; None if this value does not."""
    match name:
        case "calculator":
            return "imports a Python module and calls it"
        case "cluster" if value.strip().lower() != "local":
            return "submits jobs or connects to a Dask scheduler"
        case "queue":  # dask-jobqueue escapes no option, so even `walltime` can add a line
            return "is written into job scripts"
        case "backend" if value == "gaussian":  # its External keyword runs any program
            return "runs g16 on input files that the settings and the output directory supply"
        case "model" if _is_opened_by_dp(directory / Path(value).expanduser()):
            return "is opened by DeePMD-kit's `dp`, which can run code that the model contains"
    return None


def _is_opened_by_dp(path: Path) -> bool:
    return path.suffix.lower() in BACKEND_SUFFIXES and not is_archive(path)
