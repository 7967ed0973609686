"""A measured ignition delay, and the units in which files state one."""

import math
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass

from firedamp.chemistry.species import Species
from firedamp.kinetics.reactors.ignition import STEEPEST_TEMPERATURE_RISE, IgnitionDefinition
from firedamp.utils.errors import InputError

_MAX_TEMPERATURE, _MIN_TEMPERATURE = 6000.0, 300.0  # K
_CELSIUS_ZERO = 273.15  # K
# The size of each unit in K, bar and s. U+FFFD is the µ or ° of a file that is not in UTF-8.
UNITS = {
    "temperature": dict.fromkeys(["k", "kelvin", "c", "°c", "\ufffdc", "degc"], 1.0),
    "pressure": {"bar": 1.0, "mbar": 1e-3, "torr": 1.01325 / 760, "psi": 0.0689476}
    | dict.fromkeys(["atm", "atmosphere"], 1.01325)
    | dict.fromkeys(["pa", "pascal"], 1e-5)
    | dict.fromkeys(["kpa", "kilopascal"], 1e-2)
    | dict.fromkeys(["mpa", "megapascal"], 10.0),
    "delay": dict.fromkeys(["s", "sec", "second"], 1.0)
    | dict.fromkeys(["ms", "msec", "millisecond"], 1e-3)
    | dict.fromkeys(["us", "μs", "\ufffds", "usec", "μsec", "microsecond"], 1e-6)
    | dict.fromkeys(["ns", "nanosecond"], 1e-9),
}


@dataclass(frozen=True)
class Measurement:
    """One measured ignition delay.

    Attributes:
        source: The name of its file.
        temperature: The initial temperature, in K.
        pressure: The initial pressure, in bar.
        composition: Mole fractions, or proportions.
        delay: In s.
        definition: What marked ignition.
        limitation: Why a constant-volume reactor cannot simulate it; empty if one can.
    """

    source: str
    temperature: float
    pressure: float
    composition: Mapping[Species, float]
    delay: float
    definition: IgnitionDefinition = STEEPEST_TEMPERATURE_RISE
    limitation: str = ""


def normalize_text(text: str) -> str:
    """Return `text` in lower case, with one spelling of µ and of subscripts, and stripped."""
    return unicodedata.normalize("NFKC", text).strip().lower()


def convert_quantity(quantity: str, value: float, unit: str) -> float:
    """Return a "temperature" in K, a "pressure" in bar or a "delay" in s.

    Raises:
        InputError: `unit` is unknown, or `value` is out of range.
    """
    units, name = UNITS[quantity], normalize_text(unit)
    size = units.get(name) or (units.get(name.removesuffix("s")) if len(name) > 4 else None)
    if size is None:
        raise InputError(f"the {quantity} has the unknown unit {unit!r}")
    result = value * size
    if quantity == "temperature":
        result += _CELSIUS_ZERO * name.endswith("c")
        if not _MIN_TEMPERATURE <= result <= _MAX_TEMPERATURE:
            raise InputError(
                f"the temperature {result:g} K is outside {_MIN_TEMPERATURE:g} to "
                f"{_MAX_TEMPERATURE:g} K"
            )
    if not 0 < result < math.inf:
        raise InputError(f"the {quantity} must be above zero and finite, not {value:g} {unit}")
    return result
