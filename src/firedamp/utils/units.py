"""Units. Inside firedamp they are eV, Å, fs and K; masses are in eV fs²/Å² only in the engine."""

import math
import re
import unicodedata

from firedamp.utils.errors import InputError

# The SI definitions, and the atomic mass constant of CODATA 2018.
_JOULES_PER_EV = 1.602176634e-19
_GRAMS_PER_AMU = 1.66053906660e-24

BOLTZMANN = 1.380649e-23 / _JOULES_PER_EV  # eV/K
AMU = _GRAMS_PER_AMU * 1e7 / _JOULES_PER_EV  # eV fs²/Å²
BAR = 1e-25 / _JOULES_PER_EV  # eV/Å³
GRAM_PER_CM3 = 1e-24 / _GRAMS_PER_AMU  # amu/Å³
PS = 1e3  # fs

_TIME_UNITS = {"fs": 1.0, "ps": PS, "ns": 1e6, "us": 1e9, "μs": 1e9, "ms": 1e12, "s": 1e15}
_PRESSURE_UNITS = {"bar": 1.0, "atm": 1.01325, "kbar": 1e3}
_PRESSURE_UNITS |= {"Pa": 1e-5, "kPa": 0.01, "MPa": 10.0, "GPa": 1e4}
_QUANTITY = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[ed][-+]?\d+)?)\s*([^\W\d]*)")


def parse_time(text: str, parameter: str) -> float:
    """Return a positive time such as "30ps" in fs. An `InputError` names `parameter`."""
    return _parse_quantity(text, parameter, _TIME_UNITS, "ps" if parameter == "time" else "fs")


def parse_pressure(text: str, parameter: str) -> float:
    """Return a positive pressure such as "10 MPa" in bar. An `InputError` names `parameter`."""
    return _parse_quantity(text, parameter, _PRESSURE_UNITS, "bar")


def format_time(time_fs: float, digits: int = 10) -> str:
    """Format a time in the largest unit that keeps the number at or above 1, to `digits` digits."""
    units = "s", "ms", "us", "ns", "ps"
    unit = next((unit for unit in units if time_fs >= _TIME_UNITS[unit]), "fs")
    return f"{time_fs / _TIME_UNITS[unit]:.{digits}g} {unit}"


def _parse_quantity(text: str, parameter: str, units: dict[str, float], example_unit: str) -> float:
    choices = ", ".join(units)
    match = _QUANTITY.fullmatch(unicodedata.normalize("NFKC", str(text)).strip().lower())
    if match is None:
        raise InputError(
            f"`{parameter}` {text!r} is not a number with a unit, such as 0.5{example_unit}. "
            f"The units are {choices}."
        )
    number, unit = match.groups()
    if not unit:
        raise InputError(
            f"`{parameter}` {text} needs a unit: write one of {choices} after the number, "
            "with no space."
        )
    factor = {name.lower(): size for name, size in units.items()}.get(unit)
    if factor is None:
        raise InputError(f"`{parameter}` {text} has an unknown unit. The units are {choices}.")
    value = float(number.replace("d", "e")) * factor
    if not 0 < value < math.inf:
        raise InputError(f"`{parameter}` must be above zero and finite, not {text}.")
    return value
