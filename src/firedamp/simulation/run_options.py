"""The options of `burn` that determine a run, with the user's units."""

from collections.abc import Iterable
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field

from firedamp.md.thermostats import ThermostatName
from firedamp.simulation.settings import RunSettings
from firedamp.utils.errors import InputError
from firedamp.utils.settings import Settings
from firedamp.utils.toml_config import CaseInsensitive
from firedamp.utils.units import parse_pressure, parse_time

DURATION_OPTIONS = "time", "timestep", "coupling", "ramp_time", "save_every"
_MIN_LISTED_TEMPERATURE = 100.0  # K; below it, a comma was meant as in 2,500 or 2500,5
_MAX_REPLICAS = 10_000


def _parse_temperatures(value: Any) -> list[float]:
    if isinstance(value, str):
        words: list[Any] = [word.strip().rstrip("Kk") for word in value.split(",")]
    else:
        words = list(value) if isinstance(value, Iterable) else [value]
    try:
        values = sorted(float(str(word)) for word in words)
    except ValueError:
        values = []
    if not values:
        raise ValueError("Input should be a number of K, or several as in 2500,3000")
    if len(values) > 1 and values[0] < _MIN_LISTED_TEMPERATURE:
        raise ValueError(f"commas separate temperatures, and one would be {values[0]:g} K")
    if len(set(values)) < len(values):
        raise ValueError("Input should name each temperature once; replicas repeat them")
    return values


_Quantity = Annotated[str, BeforeValidator(str)]  # a bare number is rejected later, for its unit


class RunOptions(Settings):
    """All but the model and the initial structure. The field names are keys of settings.toml."""

    mixture: str | None = None
    phi: float | None = None
    atoms: int | None = None
    diluent: str | None = None
    density: float | None = None
    pressure: _Quantity | None = None
    barostat: bool = False
    hyperdynamics: bool = False
    keep_velocities: bool
    temperature: Annotated[tuple[float, ...], BeforeValidator(_parse_temperatures)]
    replicas: Annotated[int, Field(ge=1, le=_MAX_REPLICAS)] | None = None
    ramp_to: float | None = None
    ramp_time: _Quantity | None = None
    time: _Quantity
    timestep: _Quantity
    force_interval: int | None = None
    thermostat: Annotated[ThermostatName, CaseInsensitive]
    coupling: _Quantity
    save_every: _Quantity
    seed: int
    calculator: str | None = None  # from `get_calculator_name`
    allow_extrapolation: bool = False  # changes no trajectory, so it may change at any time

    @property
    def is_ensemble(self) -> bool:
        """Whether there are replicas or several temperatures."""
        return self.replicas is not None or len(self.temperature) > 1

    @property
    def has_mixture(self) -> bool:
        """Whether molecules are to be packed."""
        return self.mixture is not None or self.phi is not None

    def check_consistency(self) -> Self:
        """Return the options, or raise `InputError` if they conflict or are out of range."""
        if self.ramp_to is not None and self.thermostat == "none":
            raise InputError('`ramp_to` needs a thermostat. Omit `thermostat="none"`.')
        if self.ramp_to is None and self.ramp_time is not None:
            raise InputError("`ramp_time` requires `ramp_to`.")
        if self.barostat and self.pressure is None:
            raise InputError('`barostat` requires `pressure`, such as `pressure="50bar"`.')
        if self.is_ensemble and self.keep_velocities:
            raise InputError("Replicas need velocities of their own. Omit `keep_velocities`.")
        for temperature in self.temperature:
            self.with_changes(temperature=temperature).to_settings()
        return self

    def with_changes(self, **options: Any) -> Self:
        """Return a validated copy in which `options` are replaced."""
        return self.from_options(**self.model_dump() | options)

    def with_duration(self, time: str) -> Self:
        """Return a copy with the total duration `time`. A ramp keeps its slope."""
        ramp_time = self._get_raw_value("ramp_time")
        return self.with_changes(time=time, ramp_time=ramp_time).check_consistency()

    def to_settings(
        self, system: str = "", density: float | None = None, model: str = ""
    ) -> RunSettings:
        """Return the settings at the first temperature. The arguments fill those fields."""
        return RunSettings.from_options(
            system=system,
            density=density,
            model=model,
            temperature=self.temperature[0],
            pressure_bar=self.get_value("pressure") if self.barostat else None,
            hyperdynamics=self.hyperdynamics,
            **self.model_dump(include={"ramp_to", "thermostat", "seed", "allow_extrapolation"}),
            **{f"{name}_fs": self.get_value(name) for name in DURATION_OPTIONS},
        )

    def get_initial_pressure(self) -> float | None:
        """Return the pressure in bar that sets the initial density, unless a density does."""
        return None if self.barostat and self.density is not None else self.get_value("pressure")

    def get_value(self, name: str) -> Any:
        """Return the option `name`, with a time in fs and a pressure in bar."""
        return convert_to_internal_units(name, self._get_raw_value(name))

    def find_difference(self, other: Self, *ignored_names: str) -> str | None:
        """Describe the first option that differs in `other`, with its value here."""
        ignored = {*ignored_names, "allow_extrapolation"}
        for name in type(self).model_fields:
            if name not in ignored and self.get_value(name) != other.get_value(name):
                value = self.to_stored_dict().get(name, self._get_raw_value(name))
                return f"no {name}" if value is None else f"{name} = {value!r}"
        return None

    def to_stored_dict(self) -> dict[str, Any]:
        """Return the entries for settings.toml, without those that have their default."""
        temperature = list(self.temperature) if self.is_ensemble else self.temperature[0]
        return self.model_dump(exclude_defaults=True) | {"temperature": temperature}

    def _get_raw_value(self, name: str) -> Any:
        if name == "ramp_time" and self.ramp_to is not None:
            return self.ramp_time or self.time
        return getattr(self, name)


def convert_to_internal_units(name: str, value: Any) -> Any:
    """Return the `value` of the option `name`, with a time in fs and a pressure in bar."""
    if value is None or name not in (*DURATION_OPTIONS, "pressure"):
        return value
    return (parse_pressure if name == "pressure" else parse_time)(value, name)
