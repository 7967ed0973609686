"""Partition functions, thermodynamic functions and state counts of a stationary point.

All include the symmetry number, the optical isomers and the electronic levels. Quantum results
count energy from `ground_energy`, and classical ones from `energy`.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from firedamp.kinetics.stationary_points.constants import HBAR_SQUARED, WAVENUMBER
from firedamp.kinetics.stationary_points.point import StationaryPoint
from firedamp.utils.units import BAR, BOLTZMANN

_CM3 = 1e24  # Å³
_COUNTING_STEP = 2 * WAVENUMBER  # eV; levels are rounded to this grid
_LOG_TEMPERATURE_STEP = 2e-3  # of the central differences of ln Q


def compute_translational_partition_function(mass: float, temperatures: ArrayLike) -> np.ndarray:
    """Return the partition function per cm³ of a `mass` in amu, at `temperatures` in K."""
    return _CM3 * (mass * BOLTZMANN * np.asarray(temperatures) / (math.tau * HBAR_SQUARED)) ** 1.5


def compute_electronic_partition_function(
    point: StationaryPoint, temperatures: ArrayLike
) -> np.ndarray:
    """Return the sum over the electronic levels, spin included, at `temperatures` in K."""
    thermal_energy = BOLTZMANN * np.asarray(temperatures, float)
    return np.exp(-_list_electronic_states(point) / thermal_energy[..., None]).sum(axis=-1)


def compute_internal_partition_function(
    point: StationaryPoint, temperatures: ArrayLike, *, classical: bool = False
) -> np.ndarray:
    """Return the partition function of all but translation, with the shape of `temperatures`.

    Args:
        point: A minimum, or a saddle point, whose imaginary mode is left out.
        temperatures: In K.
        classical: Treat the nuclei classically, as MD does. The electronic factor is unchanged.
    """
    thermal_energy = BOLTZMANN * np.asarray(temperatures, float)

    def sum_boltzmann_factors(energies: np.ndarray) -> np.ndarray:
        return np.exp(-energies / thermal_energy[..., None]).sum(axis=-1)

    coefficient, exponent = _get_rotational_power_law(point)
    result = coefficient * thermal_energy**exponent
    result = result * compute_electronic_partition_function(point, temperatures)
    reduced = point.frequencies / thermal_energy[..., None]
    result = result / (reduced if classical else -np.expm1(-reduced)).prod(axis=-1)
    for rotor in point.rotors:
        if classical:
            free_rotor = np.sqrt(math.tau * rotor.moment * thermal_energy / HBAR_SQUARED)
            result *= free_rotor * sum_boltzmann_factors(rotor.interpolate_potential(360)) / 360
        else:
            result *= sum_boltzmann_factors(rotor.levels - rotor.levels[0])
    return result


def compute_partition_function(
    point: StationaryPoint, temperatures: ArrayLike, *, classical: bool = False
) -> np.ndarray:
    """Return `compute_internal_partition_function` times that of translation, per cm³."""
    internal = compute_internal_partition_function(point, temperatures, classical=classical)
    return internal * compute_translational_partition_function(point.mass, temperatures)


def _get_rotational_power_law(point: StationaryPoint) -> tuple[float, float]:
    """Return c and n of the classical rigid rotor's Q = c (kT)ⁿ, with the statistical factors."""
    moments = point.moments_of_inertia
    coefficient = np.sqrt(2 * moments / HBAR_SQUARED).prod() * point.optical_isomers
    if len(moments) == 3:
        coefficient *= math.sqrt(math.pi)
    return coefficient / point.symmetry_number, len(moments) / 2


def _list_electronic_states(point: StationaryPoint) -> np.ndarray:
    degeneracies, energies = zip(*point.electronic_levels, strict=True)
    return np.repeat(energies, degeneracies)


class ThermalFunctions(NamedTuple):
    """Ideal-gas functions of one molecule, each with the shape of the temperatures."""

    enthalpy: np.ndarray  # eV above `ground_energy`
    entropy: np.ndarray  # eV/K
    heat_capacity: np.ndarray  # eV/K, at constant pressure


def compute_thermal_functions(
    point: StationaryPoint, temperatures: ArrayLike, pressure: float = 1.0
) -> ThermalFunctions:
    """Return the functions of `point` at `temperatures` in K and `pressure` in bar."""
    step, temperatures = _LOG_TEMPERATURE_STEP, np.asarray(temperatures, float)
    shifted = np.multiply.outer(np.exp([-step, 0, step]), temperatures)
    volumes = BOLTZMANN * shifted / (pressure * BAR * _CM3)
    below, log_q, above = np.log(compute_partition_function(point, shifted) * volumes)
    slope, curvature = (above - below) / (2 * step), (above - 2 * log_q + below) / step**2
    return ThermalFunctions(
        BOLTZMANN * temperatures * slope,
        BOLTZMANN * (log_q + slope),
        BOLTZMANN * (slope + curvature),
    )


def compute_sum_of_states(point: StationaryPoint, energies: ArrayLike) -> np.ndarray:
    """Return the number of states up to `energies`, in eV above `ground_energy`.

    Overall rotation is included, so the Laplace transform of the density is the internal
    partition function. Vibrations and rotors are counted exactly (Beyer-Swinehart and
    Stein-Rabinovitch).
    """
    energies = np.asarray(energies, float)
    grid = _COUNTING_STEP * np.arange(int(max(energies.max(), 0) / _COUNTING_STEP) + 2)
    coefficient, exponent = _get_rotational_power_law(point)
    sums = coefficient * grid**exponent / math.gamma(exponent + 1)
    for period in np.rint(point.frequencies / _COUNTING_STEP).astype(int).clip(1):
        rows = np.pad(sums, (0, -len(sums) % period)).reshape(-1, period)
        sums = rows.cumsum(axis=0).ravel()[: len(grid)]
    for levels in [_list_electronic_states(point), *(rotor.levels for rotor in point.rotors)]:
        shifts = np.rint((levels - levels[0]) / _COUNTING_STEP).astype(int)
        previous, sums = sums, np.zeros(len(grid))
        for shift, count in zip(*np.unique_counts(shifts[shifts < len(grid)]), strict=True):
            sums[shift:] += count * previous[: len(grid) - shift]
    return np.interp(energies, grid, sums, left=0)


def compute_density_of_states(point: StationaryPoint, energies: ArrayLike) -> np.ndarray:
    """Return the states per eV, averaged over grains that are centred on `energies`.

    Args:
        point: A minimum or a saddle point.
        energies: [grain] at least two equally spaced values, in eV above `ground_energy`.
    """
    energies = np.asarray(energies, float)
    width = energies[1] - energies[0]
    edges = np.append(energies, energies[-1] + width) - width / 2
    return np.diff(compute_sum_of_states(point, edges)) / width
