"""The validated options of `build-mechanism`, and the reactors that span their ranges."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import BeforeValidator, Field

from firedamp.chemistry.mixtures import AIR_NITROGEN_RATIO, parse_amounts
from firedamp.chemistry.species import Species, get_species_by_name, identify_species
from firedamp.kinetics.defaults import Level
from firedamp.kinetics.master_equation.fits import FIT_PRESSURES, FIT_TEMPERATURES
from firedamp.utils.errors import InputError
from firedamp.utils.settings import Settings
from firedamp.utils.toml_config import CaseInsensitive
from firedamp.utils.units import parse_pressure

AIR = "N2", AIR_NITROGEN_RATIO  # the bath gas, and its molecules for each O2
DILUTE_IN_ARGON = "Ar", 20.0  # as in a shock tube
_INERT_NAMES = "N2", "He", "Ne", "Ar"
_PHI_LIMITS = 0.1, 10.0

type Range = tuple[float, float]


def _create_range_parser(
    parse_value: Callable[[str], float], limits: Range, unit: str, example: str
) -> BeforeValidator:
    def parse_range(value: Any) -> Range:
        words = value.split(",") if isinstance(value, str) else value
        words = [str(word) for word in (words if isinstance(words, Iterable) else [words])]
        try:
            values = [parse_value(word) for word in words]
        except InputError as error:
            raise ValueError(str(error).rstrip(".")) from None
        except ValueError:
            values = []
        if len(values) not in (1, 2):
            raise ValueError(f"Input should be one value, or a range such as {example}")
        if not all(limits[0] <= number <= limits[1] for number in values):
            raise ValueError(f"Input should be from {limits[0]:g} to {limits[1]:g}{unit}")
        return min(values), max(values)

    return BeforeValidator(parse_range)


_TEMPERATURE_PARSER = _create_range_parser(
    lambda word: float(word.strip().rstrip("Kk")),
    (FIT_TEMPERATURES[0], FIT_TEMPERATURES[-1]),
    " K",
    "1000,2000",
)
_PRESSURE_PARSER = _create_range_parser(
    lambda word: parse_pressure(word, "pressure"),
    (FIT_PRESSURES[0], FIT_PRESSURES[-1]),
    " bar",
    "1bar,50bar",
)


class OperatingPoint(NamedTuple):
    """The initial state of a reactor: K, bar, and the amount of each species."""

    temperature: float
    pressure: float
    composition: Mapping[Species, float]


class BuildSettings(Settings):
    """What to build. Ranges are in K and bar."""

    fuel: str
    temperature: Annotated[Range, _TEMPERATURE_PARSER]
    pressure: Annotated[Range, _PRESSURE_PARSER]
    phi: Annotated[Range, _create_range_parser(float, _PHI_LIMITS, "", "0.5,2")]
    max_hours: float = Field(gt=0)
    level: Annotated[Level, CaseInsensitive]
    reduction_error: float = Field(gt=0, lt=1)
    seed: int = Field(ge=0)

    @cached_property
    def fuel_fractions(self) -> dict[Species, float]:
        """The mole fraction of each component of the fuel. Raises `InputError` for a non-fuel."""
        amounts: dict[Species, float] = defaultdict(float)
        for species, amount in parse_amounts(self.fuel)[0].items():
            amounts[identify_species(species.graph)] += amount  # stereoisomers are one species
        if get_species_by_name()["O2"] in amounts:
            raise InputError(f"`fuel` {self.fuel!r} has O2. Give the fuel alone; `phi` adds air.")
        if sum(amount * species.oxygen_demand for species, amount in amounts.items()) <= 0:
            raise InputError(f"`fuel` {self.fuel!r} consumes no oxygen, so it cannot ignite.")
        return {species: amount / sum(amounts.values()) for species, amount in amounts.items()}

    @property
    def reactive_components(self) -> list[Species]:
        """Those of the fuel, without its bath gases."""
        return [species for species in self.fuel_fractions if species.name not in _INERT_NAMES]

    @property
    def central_phi(self) -> float:
        """The geometric mean of the range of `phi`."""
        return float(np.sqrt(np.prod(self.phi)))

    def create_mixture(self, phi: float, bath: tuple[str, float] = AIR) -> dict[Species, float]:
        """Return the amounts in a mixture with one mole of fuel, at the equivalence ratio `phi`."""
        if not phi > 0:
            raise InputError(f"`phi` must be above zero, not {phi:g}.")
        mixture, (bath_name, bath_ratio) = dict(self.fuel_fractions), bath
        oxygen = sum(amount * species.oxygen_demand for species, amount in mixture.items()) / phi
        for name, amount in ("O2", oxygen), (bath_name, bath_ratio * oxygen):
            species = get_species_by_name()[name]
            mixture[species] = mixture.get(species, 0.0) + amount
        return mixture

    def list_temperatures(self, count: int) -> list[float]:
        """Return up to `count` temperatures in K, evenly spaced in 1/T over the range."""
        inverse = np.linspace(1 / self.temperature[0], 1 / self.temperature[1], count)
        return np.unique((1 / inverse).round(1)).tolist()

    def list_pressures(self, count: int) -> list[float]:
        """Return up to `count` pressures in bar, evenly spaced in ln P over the range."""
        return np.unique(np.geomspace(*self.pressure, count).round(4)).tolist()

    def list_operating_points(
        self, temperature_count: int, pressure_count: int
    ) -> list[OperatingPoint]:
        """Return a grid of temperatures and pressures.

        Along it the ends of `phi` alternate, and so do air and dilute argon. That covers every
        pair of these four factors with a quarter of the reactors of a full grid.
        """
        temperatures = self.list_temperatures(temperature_count)
        pressures = self.list_pressures(pressure_count)
        points = {}
        for row, column in np.ndindex(temperature_count, pressure_count):
            state = temperatures[row % len(temperatures)], pressures[column % len(pressures)]
            phi, bath = (
                self.phi[(row + column) % 2],
                (AIR, DILUTE_IN_ARGON)[(row // 2 + column) % 2],
            )
            points[state, phi, bath] = OperatingPoint(*state, self.create_mixture(phi, bath))
        return list(points.values())
