"""A smooth, bounded rate expression from counts of trajectories at a few temperatures."""

from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from firedamp.utils.units import BOLTZMANN

_REFERENCE_TEMPERATURE = 1500.0  # K
# d ln k / d ln T at that temperature: the values that a fit tries, and the width of its prior.
_SLOPES, _SLOPE_WIDTH = np.linspace(-3, 8, 551), 2.0
# A steeper rise than Tⁿ with this n is ascribed to a threshold energy. Hard spheres have n = ½.
_MAX_EXPONENT = 1.0
# From classical nuclei, the single surface and its errors, however many trajectories there are.
_SYSTEMATIC_FACTOR = 2.0


class SampledRate(NamedTuple):
    """k = A Tⁿ exp(-E / kT), in cm³/(mol s), with one free parameter for both n and E.

    Attributes:
        reference_rate: k at 1500 K.
        exponent: n, at most 1.
        activation_energy: E in eV, which is 0 unless n is 1.
        event_count: The number of independent, equally weighted events that would be as precise.
    """

    reference_rate: float
    exponent: float
    activation_energy: float
    event_count: float

    def evaluate(self, temperatures: np.ndarray) -> np.ndarray:
        """Return k at `temperatures` in K."""
        shape = _compute_log_shape(self.exponent, self.activation_energy, np.asarray(temperatures))
        return self.reference_rate * np.exp(shape)


def fit_sampled_rate(
    temperatures: np.ndarray, counts: np.ndarray, weights: np.ndarray, event_count: float
) -> SampledRate:
    """Return the most probable rate expression, by Poisson statistics.

    Args:
        temperatures: [temperature] in K.
        counts: [temperature] the number of events, which may be zero.
        weights: [temperature] what one event adds to k, in cm³/(mol s).
        event_count: The number of independent events that `counts` is worth.
    """
    if not counts.any():
        return SampledRate(0.0, 0.0, 0.0, 0.0)
    exponents = np.minimum(_SLOPES, _MAX_EXPONENT)[:, None]
    energies = (_SLOPES[:, None] - exponents) * BOLTZMANN * _REFERENCE_TEMPERATURE
    log_expected = _compute_log_shape(exponents, energies, temperatures) - np.log(weights)
    log_totals = logsumexp(log_expected, axis=1)
    log_likelihoods = event_count * (log_expected @ counts / counts.sum() - log_totals)
    best = np.argmax(log_likelihoods - (_SLOPES / _SLOPE_WIDTH) ** 2 / 2)
    reference_rate = counts.sum() / np.exp(log_totals[best])
    return SampledRate(
        float(reference_rate), float(exponents[best, 0]), float(energies[best, 0]), event_count
    )


def compute_uncertainty_factor(event_count: float) -> float:
    """Return the uncertainty factor of a rate from `event_count` events, at two sigma."""
    return float(np.exp(np.hypot(np.log(_SYSTEMATIC_FACTOR), 2 / np.sqrt(max(event_count, 1)))))


def _compute_log_shape(
    exponent: float | np.ndarray, energy: float | np.ndarray, temperatures: np.ndarray
) -> np.ndarray:
    inverse_change = 1 / temperatures - 1 / _REFERENCE_TEMPERATURE
    log_ratios = np.log(temperatures / _REFERENCE_TEMPERATURE)
    return exponent * log_ratios - energy * inverse_change / BOLTZMANN
