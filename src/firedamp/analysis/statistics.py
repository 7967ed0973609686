"""Estimators: rate constants from Poisson counts, Arrhenius fits, and means over runs."""

from typing import NamedTuple

import numpy as np
from scipy.special import gammaincinv, logsumexp, ndtri, softmax, stdtrit

GAS_CONSTANT = 8.314462618 / 4184  # kcal/(mol K)
_TAIL_PROBABILITY = 0.05  # on each side of a 90% interval
_MAX_ACTIVATION_TEMPERATURE = 400 / GAS_CONSTANT  # K; no bond is that strong


def estimate_rate_constant(count: float, exposure: float) -> tuple[float, float, float]:
    """Return `count` / `exposure`, and the bounds of Garwood's exact 90% interval."""
    low = gammaincinv(count, _TAIL_PROBABILITY) if count else 0.0
    return (
        count / exposure,
        low / exposure,
        gammaincinv(count + 1, 1 - _TAIL_PROBABILITY) / exposure,
    )


def compute_mean_interval(samples: np.ndarray) -> np.ndarray:
    """Return [3, ...] the mean along axis 0, and the bounds of Student's 90% interval.

    `samples` are non-negative, with NaN for a missing one. A single sample has NaN bounds.
    """
    count = np.isfinite(samples).sum(axis=0)
    mean = np.nansum(samples, axis=0) / count
    degrees_of_freedom = np.where(count > 1, count - 1, np.nan)
    error = np.sqrt(np.nansum((samples - mean) ** 2, axis=0) / degrees_of_freedom / count)
    margin = stdtrit(degrees_of_freedom, 1 - _TAIL_PROBABILITY) * error
    return np.array([mean, np.maximum(mean - margin, 0), mean + margin])


class ArrheniusFit(NamedTuple):
    """k = A exp(−Ea / RT), with Ea in kcal/mol, and a 90% interval for each."""

    A: float
    Ea: float
    Ea_low: float
    Ea_high: float
    A_low: float
    A_high: float


def fit_arrhenius(
    counts: np.ndarray, exposure: np.ndarray, temperature: np.ndarray, prior: float = np.inf
) -> ArrheniusFit | None:
    """Maximize the Poisson likelihood, so that a temperature without events contributes too.

    Args:
        counts: [slice] numbers of events.
        exposure: [slice] in cm, mol and s.
        temperature: [slice] in K.
        prior: The standard deviation of Ea about zero, in kcal/mol. A finite one ensures a maximum.

    Returns:
        None if the likelihood has no maximum, as when all events are at the highest temperature.
    """
    from scipy.optimize import brentq  # slow to import, and most runs have one temperature

    is_exposed = exposure > 0
    counts, log_exposure = counts[is_exposed], np.log(exposure[is_exposed])
    inverse_temperature, total = 1 / temperature[is_exposed], counts.sum()
    prior_precision = (GAS_CONSTANT / prior) ** 2
    occupied = set(inverse_temperature[counts > 0])
    if not prior_precision and (
        not total or occupied in ({inverse_temperature.min()}, {inverse_temperature.max()})
    ):
        return None

    def compute_gradient(theta: float) -> float:
        """Return the derivative of the log-likelihood in θ = Ea/R, at the optimal A."""
        expected = total * softmax(log_exposure - theta * inverse_temperature)
        return (expected - counts) @ inverse_temperature - prior_precision * theta

    if (
        not compute_gradient(-_MAX_ACTIVATION_TEMPERATURE)
        > 0
        > compute_gradient(_MAX_ACTIVATION_TEMPERATURE)
    ):
        return None
    theta = brentq(
        compute_gradient, -_MAX_ACTIVATION_TEMPERATURE, _MAX_ACTIVATION_TEMPERATURE, xtol=1e-3
    )
    weights = softmax(log_exposure - theta * inverse_temperature)
    information = (
        total * weights @ (inverse_temperature - weights @ inverse_temperature) ** 2
        + prior_precision
    )
    margin = ndtri(1 - _TAIL_PROBABILITY) / np.sqrt(information)
    factor = total * np.exp(-logsumexp(log_exposure - theta * inverse_temperature))
    energies = GAS_CONSTANT * (theta + margin * np.array([0, -1, 1]))
    # ln A is ln k at the events' mean 1/T, plus θ times that mean; the two are independent.
    log_margin = np.hypot(
        ndtri(1 - _TAIL_PROBABILITY) / np.sqrt(total), margin * (weights @ inverse_temperature)
    )
    with np.errstate(over="ignore"):
        factors = factor * np.exp([-log_margin, log_margin])
    return ArrheniusFit(float(factor), *energies.tolist(), *factors.tolist())
