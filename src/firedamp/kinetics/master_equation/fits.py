"""Modified-Arrhenius, Troe and PLOG fits of tabulated rate constants, as Cantera objects.

Arguments are in cm³, mol, s, K and bar. The Cantera objects are in its own units (m³, kmol, Pa).
"""

from typing import NamedTuple

import cantera as ct
import numpy as np
from scipy.optimize import least_squares

from firedamp.utils.errors import InputError

# The grid on which to compute a rate for a mechanism.
FIT_TEMPERATURES = (800.0, 950.0, 1100.0, 1300.0, 1600.0, 2000.0, 2500.0, 3000.0)  # K
FIT_PRESSURES = (0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0)  # bar

_PASCALS_PER_BAR = 1e5
_VOLUME_UNIT = 1e-3  # m³/kmol in one cm³/mol
_REFERENCE_TEMPERATURE = 1500.0  # K
# PLOG has no collision efficiencies, so it replaces a Troe form only above this error.
_MAX_TROE_ERROR = 1.3
# How strongly a Troe fit keeps the computed limits, relative to one tabulated rate constant.
_LIMIT_WEIGHT = 0.05


class RateFit(NamedTuple):
    """A fitted rate expression.

    Attributes:
        rate: A `cantera.ArrheniusRate`, `TroeRate` or `PlogRate`.
        max_error_factor: The largest ratio, at least 1, between the fit and a tabulated value.
    """

    rate: ct.ReactionRate
    max_error_factor: float


def compute_concentrations(temperatures: np.ndarray, pressures: np.ndarray) -> np.ndarray:
    """Return an ideal gas's mol/cm³ [temperature, pressure], for `pressures` in bar."""
    pascals = np.asarray(pressures) * _PASCALS_PER_BAR
    return _VOLUME_UNIT * pascals / (ct.gas_constant * np.asarray(temperatures)[:, None])


def fit_rate(
    temperatures: np.ndarray,
    pressures: np.ndarray,
    rate_constants: np.ndarray,
    order: int,
    *,
    high_pressure_limit: np.ndarray | None = None,
    low_pressure_limit: np.ndarray | None = None,
) -> RateFit:
    """Fit the simplest form that suits `rate_constants` [temperature, pressure].

    That is modified Arrhenius if they vary by less than 5% with the pressure; Troe if both limits
    [temperature] are given and it is within a factor of 1.3; and otherwise PLOG. `order` is the
    number of reactant molecules, without a third body.
    """
    log_rates = _compute_logarithm(rate_constants)
    if np.ptp(log_rates, axis=1).max() < np.log(1.05):
        return fit_arrhenius(temperatures, rate_constants, order)
    plog = fit_plog(temperatures, pressures, rate_constants, order)
    if high_pressure_limit is None or low_pressure_limit is None:
        return plog
    troe = fit_troe(
        temperatures, pressures, rate_constants, order, high_pressure_limit, low_pressure_limit
    )
    return troe if troe.max_error_factor <= max(_MAX_TROE_ERROR, plog.max_error_factor) else plog


def fit_arrhenius(temperatures: np.ndarray, rate_constants: np.ndarray, order: int) -> RateFit:
    """Fit A Tⁿ exp(-E/RT) to `rate_constants`, [temperature] or [temperature, pressure]."""
    basis = _create_basis(temperatures)
    log_rates = _compute_logarithm(rate_constants).reshape(len(basis), -1)
    coefficients = np.linalg.lstsq(basis, log_rates.mean(axis=1))[0]
    rate = ct.ArrheniusRate(*_convert_coefficients(coefficients, order))
    return RateFit(rate, _compute_error_factor((basis @ coefficients)[:, None] - log_rates))


def fit_plog(
    temperatures: np.ndarray, pressures: np.ndarray, rate_constants: np.ndarray, order: int
) -> RateFit:
    """Fit one modified-Arrhenius expression to each column of `rate_constants`."""
    basis, log_rates = _create_basis(temperatures), _compute_logarithm(rate_constants)
    coefficients = np.linalg.lstsq(basis, log_rates)[0]
    rates = [
        (pressure * _PASCALS_PER_BAR, ct.ArrheniusRate(*_convert_coefficients(column, order)))
        for pressure, column in zip(pressures, coefficients.T, strict=True)
    ]
    return RateFit(ct.PlogRate(rates), _compute_error_factor(basis @ coefficients - log_rates))


def fit_troe(
    temperatures: np.ndarray,
    pressures: np.ndarray,
    rate_constants: np.ndarray,
    order: int,
    high_pressure_limit: np.ndarray,
    low_pressure_limit: np.ndarray,
) -> RateFit:
    """Fit Troe's fall-off form to `rate_constants` [temperature, pressure].

    Both limits [temperature] are adjusted along with the broadening, under a weak restraint to
    the given values.
    """
    temperatures = np.asarray(temperatures, float)
    basis, log_rates = _create_basis(temperatures), _compute_logarithm(rate_constants)
    log_limits = _compute_logarithm(np.column_stack([high_pressure_limit, low_pressure_limit]))
    log_concentrations = np.log(compute_concentrations(temperatures, pressures))

    def compute_residuals(parameters: np.ndarray) -> np.ndarray:
        limits = basis @ parameters[:6].reshape(3, 2)
        log_reduced = limits[:, 1:] + log_concentrations - limits[:, :1]
        log_broadening = _compute_log_broadening(parameters[6:], temperatures, log_reduced)
        fitted = limits[:, :1] - np.logaddexp(0, -log_reduced) + log_broadening
        restraints = _LIMIT_WEIGHT * (limits - log_limits)
        return np.concatenate([(fitted - log_rates).ravel(), restraints.ravel()])

    # These bounds on a, ln T***, ln T* and ln T** keep F_cent positive at every temperature.
    lower, upper = [0.0, 3.0, 6.0, 7.0], [1.0, 10.0, 14.0, 14.0]
    result = least_squares(
        compute_residuals,
        [*np.linalg.lstsq(basis, log_limits)[0].ravel(), 0.5, 6.0, 8.5, 9.0],
        bounds=([-np.inf] * 6 + lower, [np.inf] * 6 + upper),
        ftol=1e-4,
        max_nfev=100,
    )
    high, low = result.x[:6].reshape(3, 2).T
    rate = ct.TroeRate(
        low=ct.ArrheniusRate(*_convert_coefficients(low, order + 1)),
        high=ct.ArrheniusRate(*_convert_coefficients(high, order)),
        falloff_coeffs=[result.x[6], *np.exp(result.x[7:])],
    )
    return RateFit(rate, _compute_error_factor(result.fun[: log_rates.size]))


def _compute_log_broadening(
    parameters: np.ndarray, temperatures: np.ndarray, log_reduced: np.ndarray
) -> np.ndarray:
    """Return ln F of Gilbert, Luther and Troe, Ber. Bunsenges. Phys. Chem. 87, 169 (1983)."""
    weight, (third, first, second) = parameters[0], np.exp(parameters[1:])
    centre = (1 - weight) * np.exp(-temperatures / third) + weight * np.exp(-temperatures / first)
    log10_centre = np.log10(centre + np.exp(-second / temperatures))[:, None]
    shifted = log_reduced / np.log(10) - 0.4 - 0.67 * log10_centre
    width = 0.75 - 1.27 * log10_centre - 0.14 * shifted
    return np.log(10) * log10_centre / (1 + (shifted / width) ** 2)


def _create_basis(temperatures: np.ndarray) -> np.ndarray:
    """Return the terms [temperature, 3] of ln k, scaled so that a fit is well conditioned."""
    reduced = np.asarray(temperatures, float) / _REFERENCE_TEMPERATURE
    return np.column_stack([np.ones_like(reduced), np.log(reduced), 1 - 1 / reduced])


def _convert_coefficients(coefficients: np.ndarray, order: int) -> tuple[float, float, float]:
    """Return Cantera's A, n and E for the `coefficients` of `_create_basis`."""
    log_rate, exponent, reduced_energy = coefficients
    log_prefactor = log_rate + reduced_energy - exponent * np.log(_REFERENCE_TEMPERATURE)
    return (
        float(np.exp(log_prefactor) * _VOLUME_UNIT ** (order - 1)),
        float(exponent),
        float(reduced_energy * _REFERENCE_TEMPERATURE * ct.gas_constant),
    )


def _compute_logarithm(rate_constants: np.ndarray) -> np.ndarray:
    values = np.asarray(rate_constants, float)
    invalid = values[~(np.isfinite(values) & (values > 0))]
    if invalid.size:
        raise InputError(f"`rate_constants` must be positive and finite, not {invalid[0]}.")
    return np.log(values)


def _compute_error_factor(log_errors: np.ndarray) -> float:
    return float(np.exp(np.abs(log_errors).max()))
