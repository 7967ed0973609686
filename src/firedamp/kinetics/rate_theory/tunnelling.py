"""Tunnelling through an asymmetric Eckart barrier (Eckart, Phys. Rev. 35, 1303, 1930)."""

import numpy as np
from scipy.special import logsumexp

from firedamp.utils.units import BOLTZMANN

_GRID_SIZE = 4000
_MAX_THERMAL_ENERGIES = 25  # the integral ends this many kT above the barrier


def compute_log_transmission(
    energies: np.ndarray, barriers: tuple[float, float], quantum: float
) -> np.ndarray:
    """Return the logarithm of the transmission probability at each of `energies`.

    Args:
        energies: In eV relative to the top of the barrier, and above both asymptotes.
        barriers: The positive heights in eV above the two asymptotes.
        quantum: h times the magnitude of the imaginary frequency, in eV.
    """
    scale = 2 * np.pi / quantum
    width = 2 * scale / sum(height**-0.5 for height in barriers)
    first, second = (width * np.sqrt(energies + height) for height in barriers)
    shape = 2 * np.sqrt(complex(scale**2 * barriers[0] * barriers[1] - np.pi**2 / 4))
    # 2 sinh(first) sinh(second) / (cosh(first + second) + cosh(shape)), scaled against overflow.
    total = first + second
    shift = np.maximum(total, shape.real)
    denominator = sum(np.exp(x - shift) for x in (total, -total, shape, -shape)).real
    return total - shift + np.log(np.expm1(-2 * first) * np.expm1(-2 * second) / denominator)


def compute_tunnelling_factor(
    temperatures: np.ndarray, barriers: tuple[float, float], quantum: float
) -> np.ndarray:
    """Return the quantum over the classical thermal flux, [temperature].

    The arguments are `temperatures` in K, and those of `compute_log_transmission`. A barrier that
    is submerged on either side gives 1.
    """
    depth = min(barriers)
    if depth <= 0 or quantum <= 0:
        return np.ones(len(temperatures))
    thermal_energies = BOLTZMANN * np.asarray(temperatures, float)[:, None]
    steps = (depth + _MAX_THERMAL_ENERGIES * thermal_energies) / _GRID_SIZE
    energies = steps * (np.arange(_GRID_SIZE) + 0.5) - depth
    exponents = compute_log_transmission(energies, barriers, quantum) - energies / thermal_energies
    return np.exp(logsumexp(exponents, axis=1, b=steps / thermal_energies))
