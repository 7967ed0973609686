"""The options of `burn` in a TOML file, written by a user or stored by a run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import create_model, model_validator

from firedamp.potential.model import list_bundled_models, load_model
from firedamp.simulation.mixture_files import resolve_mixture_files
from firedamp.simulation.run_options import RunOptions, convert_to_internal_units
from firedamp.simulation.trust import require_trust
from firedamp.utils.atomic_io import check_version, write_text
from firedamp.utils.calculators import resolve_reference
from firedamp.utils.errors import InputError
from firedamp.utils.settings import Settings
from firedamp.utils.toml_config import PathSetting, attribute_errors_to, parse_toml, read_toml

FORMAT_VERSION = 2
_MIXTURE_KEYS = {"mixture", "phi", "atoms", "diluent", "density", "pressure"}
_STRUCTURE_KEYS = {"start", "cell", "keep_velocities"}
_BOOLEAN_KEYS = {"keep_velocities", "allow_extrapolation", "barostat", "hyperdynamics"}
# An argument also overrides the keys of the file that conflict with it.
_SUPERSEDED_KEYS = {
    "start": _MIXTURE_KEYS | {"cell"},
    "mixture": _STRUCTURE_KEYS,
    "density": {"pressure"},
    "pressure": {"density"},
    "model": {"model_fingerprint", "calculator"},
    "calculator": {"model", "model_fingerprint"},
}


class _OtherKeys(Settings):
    format_version: int | None = None
    out: PathSetting | None = None
    start: PathSetting | None = None
    cell: float | None = None
    model: str | None = None
    model_fingerprint: str | None = None
    threads: int | None = None
    device: str | None = None
    workers: int | None = None
    cluster: str | None = None
    queue: Any = None

    @model_validator(mode="before")
    @classmethod
    def _normalize_keys(cls, entries: dict[str, Any]) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for key, value in entries.items():
            name = key.replace("-", "_")
            if name in values:
                raise ValueError(f"{name} is given twice")
            if isinstance(value, bool) and name in cls.model_fields and name not in _BOOLEAN_KEYS:
                raise ValueError(f"{name} cannot be true or false")  # it would count as 1 or 0
            values[name] = value
        return values


_RUN_OPTION_FIELDS: dict[str, Any] = {
    name: (field.rebuild_annotation(), None) for name, field in RunOptions.model_fields.items()
}
_SettingsFile = create_model("_SettingsFile", __base__=_OtherKeys, **_RUN_OPTION_FIELDS)


def read_options(path: Path) -> dict[str, Any]:
    """Return the validated options that the file sets. Paths are relative to the file."""
    if not (values := parse_toml(path)):
        raise InputError(f'{path} holds no settings. Write lines such as time = "10ps".')
    if isinstance(version := values.get("format_version"), int):
        check_version(path, version, FORMAT_VERSION)
    options = read_toml(path, _SettingsFile).model_dump(
        exclude_unset=True, exclude={"format_version"}
    )
    with attribute_errors_to(path):
        for name, value in options.items():
            convert_to_internal_units(name, value)
    return options


def merge_with_settings_file(path: Path, provided: Mapping[str, Any]) -> dict[str, Any]:
    """Return the keywords for `burn`: those in the file, overridden by the `provided` ones."""
    stored, overriding = read_options(path), set(provided)
    if "start" in stored and stored.keys() & {"mixture", "phi"}:  # a gas around a structure
        overriding -= {"start", "mixture"}
    superseded = set().union(*(_SUPERSEDED_KEYS.get(name, ()) for name in overriding))
    if str(provided.get("cluster")).strip().lower() == "local":
        superseded |= {"queue", "workers"}
    if provided.get("barostat", stored.get("barostat")):  # the pressure is then its target
        superseded -= {"pressure"} if "start" in provided else {"pressure", "density"}
    options = {name: value for name, value in stored.items() if name not in superseded}
    effective = {name: value for name, value in options.items() if name not in provided}
    require_trust(path, effective, trust=provided.get("trust", False))
    if "model" in options and options["model"] not in list_bundled_models():
        options["model"] = path.parent / Path(options["model"]).expanduser()
    if "mixture" in effective:
        options["mixture"] = resolve_mixture_files(options["mixture"], path.parent)
    if "calculator" in effective:
        with attribute_errors_to(path):
            options["calculator"] = resolve_reference(options["calculator"], path.parent)
    fingerprint = options.pop("model_fingerprint", None)
    if fingerprint and fingerprint != load_model(options.get("model")).fingerprint:
        raise InputError(
            f"The model is not the one that {path} was run with. To repeat the run, give the "
            "model.npz of its directory as `model`. To use this one, delete model_fingerprint."
        )
    return options | dict(provided)


def write_options(path: Path, options: Mapping[str, Any]) -> None:
    """Write `options` and the format version as TOML."""
    write_text(path, tomli_w.dumps({"format_version": FORMAT_VERSION, **options}))
