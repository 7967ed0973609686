"""Express any thermochemistry as two NASA7 polynomials, the only form that yaml2ck writes."""

import warnings
from collections.abc import Callable
from typing import Any

import cantera as ct
import numpy as np
from numpy.polynomial import Polynomial

from firedamp.kinetics.species_matching import STANDARD_TEMPERATURE

MIN_TEMPERATURE, MID_TEMPERATURE, MAX_TEMPERATURE = 200.0, 1000.0, 6000.0  # K
_MAX_EXTRAPOLATION_ERROR = 0.25  # relative, in the heat capacity
_SAMPLE_COUNT = 60

type HeatCapacity = Callable[[np.ndarray], np.ndarray]  # from temperatures in K to cp/R


def create_polynomials(entry: dict[str, Any]) -> ct.SpeciesThermo:
    """Return Cantera's object for a `thermo` entry. Its functions are in J, kmol and K."""
    with warnings.catch_warnings(action="ignore"):  # of discontinuous polynomials
        return ct.Species.from_dict({"name": "X", "composition": {}, "thermo": entry}).thermo


def convert_to_nasa7(thermo: ct.SpeciesThermo, max_temperature: float) -> dict[str, Any]:
    """Return a Cantera `thermo` entry with two NASA7 ranges.

    Such data are copied, unless their heat capacity diverges before `max_temperature` (K). All
    others are refitted, with the heat capacity held constant outside their range.
    """
    entry = dict(thermo.input_data)
    extrapolation_ratio = thermo.cp(max(max_temperature, thermo.max_temp)) / thermo.cp(
        thermo.max_temp
    )
    has_two_ranges = entry["model"] == "NASA7" and len(entry["data"]) == 2
    if has_two_ranges and abs(extrapolation_ratio - 1) < _MAX_EXTRAPOLATION_ERROR:
        return entry

    def compute_heat_capacity(temperatures: np.ndarray) -> np.ndarray:
        clipped = temperatures.clip(thermo.min_temp, thermo.max_temp)
        return np.array([thermo.cp(temperature) for temperature in clipped]) / ct.gas_constant

    enthalpy = thermo.h(STANDARD_TEMPERATURE) / ct.gas_constant
    entropy = thermo.s(STANDARD_TEMPERATURE) / ct.gas_constant
    entropy += np.log(thermo.reference_pressure / ct.one_atm)  # CHEMKIN's standard state is 1 atm
    return fit_nasa7(
        compute_heat_capacity, enthalpy, entropy, max(MAX_TEMPERATURE, max_temperature)
    )


def fit_nasa7(
    compute_heat_capacity: HeatCapacity, enthalpy: float, entropy: float, max_temperature: float
) -> dict[str, Any]:
    """Return a Cantera `thermo` entry that is exact at 298 K and continuous at 1000 K.

    Args:
        compute_heat_capacity: From temperatures in K to cp/R.
        enthalpy: H/R at 298 K, in K.
        entropy: S/R at 298 K and 1 atm.
        max_temperature: The end of the upper range, in K.
    """
    bounds = [MIN_TEMPERATURE, MID_TEMPERATURE, max_temperature]
    low = _fit_heat_capacity(compute_heat_capacity, bounds[0], bounds[1])
    low += list(np.subtract((enthalpy, entropy), _integrate(low, STANDARD_TEMPERATURE)))
    high = _fit_heat_capacity(compute_heat_capacity, bounds[1], bounds[2])
    high += list(low[5:] + _integrate(low, MID_TEMPERATURE) - _integrate(high, MID_TEMPERATURE))
    return {"model": "NASA7", "temperature-ranges": bounds, "data": np.array([low, high]).tolist()}


def _fit_heat_capacity(
    compute_heat_capacity: HeatCapacity, start: float, stop: float
) -> list[float]:
    """Return the five coefficients of cp/R, which pass through its value at 1000 K."""
    temperatures = np.linspace(start, stop, _SAMPLE_COUNT)
    values = compute_heat_capacity(temperatures)
    weights = np.where(temperatures == MID_TEMPERATURE, 1e5, 1.0)
    coefficients = Polynomial.fit(temperatures, values, 4, w=weights).convert().coef
    return np.pad(coefficients, (0, 5 - len(coefficients))).tolist()


def _integrate(coefficients: list[float], temperature: float) -> np.ndarray:
    """Return H/R and S/R without their constants of integration."""
    enthalpy = Polynomial(coefficients[:5]).integ()(temperature)
    entropy = Polynomial(coefficients[1:5]).integ()(temperature)
    return np.array([enthalpy, entropy + coefficients[0] * np.log(temperature)])
