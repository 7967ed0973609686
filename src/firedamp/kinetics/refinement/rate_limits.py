"""Equilibrium constants and collision limits, and fits that keep to them in both directions."""

from collections.abc import Sequence
from dataclasses import dataclass

import cantera as ct
import numpy as np
from scipy.constants import angstrom

from firedamp.kinetics.hard_spheres import compute_hard_sphere_rate
from firedamp.kinetics.master_equation.fits import compute_concentrations, fit_arrhenius, fit_rate
from firedamp.kinetics.rate_theory.results import ReactionRate
from firedamp.kinetics.reactors.ignition import PASCALS_PER_BAR
from firedamp.kinetics.reference import KMOL_PER_M3
from firedamp.kinetics.species_matching import STANDARD_TEMPERATURE

_CHECK_POINT_COUNT = 16  # temperatures, within the table and again below it
_LIMIT_MARGIN = 1.02  # covers the temperatures between the check points
_COLD_LIMIT_FRACTION = 0.3  # of the limit, for the value that is added to a table at 298 K
_MIN_RATE_CONSTANT = 1e-200  # a smaller one would underflow in a fit


@dataclass(frozen=True)
class StepThermo:
    """The species of a step, in one direction. All have thermochemistry and transport data."""

    reactants: Sequence[ct.Species]
    products: Sequence[ct.Species]

    def compute_enthalpy(self) -> float:
        """Return the enthalpy of reaction at 298 K, in J/kmol."""
        return sum(sign * one.thermo.h(STANDARD_TEMPERATURE) for sign, one in self._get_terms())

    def compute_equilibrium_constants(self, temperatures: np.ndarray) -> np.ndarray:
        """Return Kc [temperature] in mol and cm³, for `temperatures` in K."""
        log_constants = np.zeros(len(temperatures))
        for sign, one in self._get_terms():
            energies = [
                one.thermo.h(kelvin) / kelvin - one.thermo.s(kelvin) for kelvin in temperatures
            ]
            standard_pressure = np.array([one.thermo.reference_pressure / PASCALS_PER_BAR])
            concentrations = compute_concentrations(temperatures, standard_pressure)[:, 0]
            log_constants += sign * (np.log(concentrations) - np.divide(energies, ct.gas_constant))
        return np.exp(log_constants.clip(-600, 600))

    def compute_limits(self, temperatures: np.ndarray) -> np.ndarray:
        """Return the largest k [temperature] at which neither direction outruns its collisions."""
        forward = compute_collision_rates(self.reactants, temperatures)
        reverse = compute_collision_rates(self.products, temperatures)
        return np.minimum(forward, reverse * self.compute_equilibrium_constants(temperatures))

    def _get_terms(self) -> list[tuple[int, ct.Species]]:
        return [(-1, one) for one in self.reactants] + [(1, one) for one in self.products]


@dataclass(frozen=True)
class BoundedFit:
    """A rate expression that keeps to the collision limit.

    Attributes:
        rate: In Cantera's units.
        error_factor: The largest ratio, at least 1, between it and a tabulated rate constant.
        is_capped: Whether a tabulated rate constant was above the limit.
    """

    rate: ct.ReactionRate
    error_factor: float
    is_capped: bool


def compute_collision_rates(
    molecules: Sequence[ct.Species], temperatures: np.ndarray
) -> np.ndarray:
    """Return the Lennard-Jones collision rate [temperature] of two `molecules`, in cm³/mol/s.

    The collision integral Ω(1,1) is that of Neufeld, Janzen and Aziz (1972). The rate is infinite
    for any other number of molecules, so that only the opposite direction bounds the step.
    """
    if len(molecules) != 2:
        return np.full(len(temperatures), np.inf)
    first, second = (one.transport for one in molecules)
    reduced = temperatures * ct.boltzmann / np.sqrt(first.well_depth * second.well_depth)
    integral = 1.06036 * reduced**-0.1561 + 0.193 * np.exp(-0.47635 * reduced)
    integral += 1.03587 * np.exp(-1.52996 * reduced) + 1.76474 * np.exp(-3.89411 * reduced)
    return integral * compute_hard_sphere_rate(
        [one.molecular_weight for one in molecules],
        (first.diameter + second.diameter) / 2 / angstrom,
        temperatures,
        is_identical=molecules[0].name == molecules[1].name,
    )


def evaluate_rate(
    rate: ct.ReactionRate,
    order: int,
    temperatures: np.ndarray,
    pressures: np.ndarray,
    efficiency: float = 1.0,
) -> np.ndarray:
    """Return k [temperature, pressure] in cm³, mol and s, of an Arrhenius, fall-off or PLOG rate.

    Args:
        rate: In Cantera's units.
        order: The number of reactant molecules, without a third body.
        temperatures: In K.
        pressures: In bar.
        efficiency: That of the bath gas as a third body.
    """
    if isinstance(rate, ct.FalloffRate):
        arguments = efficiency * KMOL_PER_M3 * compute_concentrations(temperatures, pressures)
    else:
        arguments = np.tile(PASCALS_PER_BAR * pressures, (len(temperatures), 1))
    is_arrhenius = isinstance(rate, ct.ArrheniusRate)
    values = [
        [rate(kelvin) if is_arrhenius else rate(kelvin, argument) for argument in row]
        for kelvin, row in zip(temperatures, arguments, strict=True)
    ]
    return np.multiply(values, KMOL_PER_M3 ** (order - 1))


def fit_within_limits(rate: ReactionRate, thermo: StepThermo) -> BoundedFit:
    """Fit the table of `rate`, so that it keeps to `thermo.compute_limits` from 298 K upwards.

    A flame starts far below the table. If the fit's curvature would take it above the limit there,
    it is repeated with a value below the limit at 298 K among its data.
    """
    temperatures, pressures, order = rate.temperatures, rate.pressures, len(rate.reactants)
    # The limits of a fall-off step follow its pressures as two further columns.
    limit_columns = [rate.high_pressure_limit, rate.low_pressure_limit]
    columns = [rate.rate_constants, *(column for column in limit_columns if column is not None)]
    table = np.maximum(np.column_stack(columns), _MIN_RATE_CONSTANT)
    has_limits = len(columns) == 3
    tabulated = table[:, : len(pressures)].copy()
    max_efficiency = max([1.0, *rate.efficiencies.values()])

    def fit_table(grid: np.ndarray, values: np.ndarray) -> ct.ReactionRate:
        limits = thermo.compute_limits(grid)[:, None]
        return fit_rate(
            grid,
            pressures,
            np.minimum(values[:, : len(pressures)], limits),
            order,
            high_pressure_limit=np.minimum(values[:, -2], limits[:, 0]) if has_limits else None,
            low_pressure_limit=values[:, -1] if has_limits else None,
        ).rate

    def compute_excess(fitted: ct.ReactionRate, start: float, stop: float) -> float:
        grid = np.geomspace(start, stop, _CHECK_POINT_COUNT)
        values = evaluate_rate(fitted, order, grid, pressures, max_efficiency)
        return _LIMIT_MARGIN * float((values / thermo.compute_limits(grid)[:, None]).max())

    fitted = fit_table(temperatures, table)
    excess = compute_excess(fitted, temperatures[0], temperatures[-1])
    if compute_excess(fitted, STANDARD_TEMPERATURE, temperatures[0]) > max(excess, 1):
        grid = np.append(STANDARD_TEMPERATURE, temperatures)
        cold_limits = np.full(table.shape[1], thermo.compute_limits(grid)[0])
        cold_limits[len(pressures) + 1 :] = np.inf  # the low-pressure limit is termolecular
        cold_row = _extrapolate_cold(temperatures, table, cold_limits)
        fitted = fit_table(grid, np.vstack([cold_row, table]))
        excess = max(
            compute_excess(fitted, STANDARD_TEMPERATURE, temperatures[0]),
            compute_excess(fitted, temperatures[0], temperatures[-1]),
        )
    fitted = scale_rate(fitted, 1 / excess) if excess > 1 else fitted
    log_errors = np.log(evaluate_rate(fitted, order, temperatures, pressures) / tabulated)
    is_capped = (tabulated > thermo.compute_limits(temperatures)[:, None]).any()
    return BoundedFit(fitted, float(np.exp(abs(log_errors).max())), bool(is_capped))


def _extrapolate_cold(
    temperatures: np.ndarray, table: np.ndarray, limits: np.ndarray
) -> np.ndarray:
    """Return the row of `table` [temperature, column] at 298 K, well below `limits` [column]."""
    fits = (fit_arrhenius(temperatures, column, order=1) for column in table.T)
    row = [fit.rate(STANDARD_TEMPERATURE) for fit in fits]
    return np.clip(row, _MIN_RATE_CONSTANT, _COLD_LIMIT_FRACTION * limits)


def scale_rate(rate: ct.ReactionRate, factor: float) -> ct.ReactionRate:
    """Return `rate` times `factor` at every temperature and pressure."""

    def scale_term(term: ct.ArrheniusRate) -> ct.ArrheniusRate:
        prefactor = factor * term.pre_exponential_factor
        return ct.ArrheniusRate(prefactor, term.temperature_exponent, term.activation_energy)

    if isinstance(rate, ct.PlogRate):
        return ct.PlogRate([(pressure, scale_term(term)) for pressure, term in rate.rates])
    if isinstance(rate, ct.TroeRate):
        low, high = scale_term(rate.low_rate), scale_term(rate.high_rate)
        return ct.TroeRate(low=low, high=high, falloff_coeffs=rate.falloff_coeffs)
    return scale_term(rate)
