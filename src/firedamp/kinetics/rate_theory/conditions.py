"""Parsing the temperatures, pressures and bath gas at which a rate constant is requested."""

import re
from collections.abc import Sequence

import numpy as np

from firedamp.chemistry.species import Species
from firedamp.chemistry.species_parser import parse_species
from firedamp.kinetics.defaults import DEFAULT_BATH
from firedamp.kinetics.rate_theory.equations import Equation
from firedamp.utils.errors import InputError
from firedamp.utils.units import parse_pressure

TEMPERATURE_RANGE = 250.0, 5000.0  # K
PRESSURE_RANGE = 1e-5, 1e5  # bar
MAX_VALUE_COUNT = 200


def parse_temperatures(values: Sequence[float | str] | float | str) -> np.ndarray:
    """Return the temperatures in K of a number, a text such as "800,1200K", or a list of those."""
    temperatures = []
    for word in _split_values(values, "temperature"):
        try:
            temperatures.append(float(word.rstrip("Kk")))
        except ValueError:
            raise InputError(
                f"`temperature` {word!r} is not a number of kelvins. Write a list as 800,1200."
            ) from None
    return _check_range(temperatures, "temperature", TEMPERATURE_RANGE, "K")


def parse_pressures(values: Sequence[str] | str) -> np.ndarray:
    """Return the pressures in bar of a text such as "1bar,10atm", or of a list of those."""
    pressures = [parse_pressure(word, "pressure") for word in _split_values(values, "pressure")]
    return _check_range(pressures, "pressure", PRESSURE_RANGE, "bar")


def select_bath(bath: str, equation: Equation) -> Species:
    """Return the third body that `equation` names, or else the species `bath`."""
    if bath.strip().lower() == "air":
        raise InputError(f"`bath` must be one species, not the mixture {bath!r}. Use N2.")
    species = parse_species(bath.strip())
    if equation.collider and bath != DEFAULT_BATH and species != equation.collider:
        raise InputError(
            f"`bath` is {species.name}, but the third body of the equation is "
            f"{equation.collider.name}. Write M there, or omit `bath`."
        )
    return equation.collider or species


def _split_values(values: Sequence[float | str] | float | str, parameter: str) -> list[str]:
    text = ",".join(map(str, np.ravel(values)))
    words = [word.strip() for word in re.split(r"[,;]|\s(?=\d)", text) if word.strip()]
    if not 0 < len(words) <= MAX_VALUE_COUNT:
        raise InputError(f"`{parameter}` takes 1 to {MAX_VALUE_COUNT} values, not {len(words)}.")
    return words


def _check_range(
    values: list[float], parameter: str, limits: tuple[float, float], unit: str
) -> np.ndarray:
    for value in values:
        if not limits[0] <= value <= limits[1]:
            raise InputError(
                f"`{parameter}` must be from {limits[0]:g} to {limits[1]:g} {unit}, not {value:g}."
            )
    return np.array(values)
