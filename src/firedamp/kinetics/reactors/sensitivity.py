"""Sensitivities of an ignition delay to all rate constants, from one adjoint integration.

The state is the amount of each species per mass, n; energy conservation gives the temperature.
The adjoint λ(t) = ∂τ/∂n(t) obeys dλ/dt = -Jᵀλ, so the cost does not grow with the number of
reactions. Here τ is the time at which the reactor reaches its temperature at ignition.
"""

from dataclasses import dataclass

import cantera as ct
import numpy as np

from firedamp.kinetics.reactors.ignition import IgnitionHistory

_MAX_STEP_COUNT = 150  # of the adjoint; a longer history is subsampled


@dataclass(frozen=True)
class Adjoint:
    """The linear response of an ignition delay τ.

    A reaction with stoichiometric vector ν and net rate of progress q [step], in kmol/m³/s, changes
    ln τ by `sum(q * (weights @ ν))`. That also holds for a slow reaction that the mechanism lacks.

    Attributes:
        step_indices: [step], into the history.
        weights: [step, species], in m³ s/kmol.
        sensitivities: [reaction], ∂ln τ/∂ln k at a fixed equilibrium constant. They sum to -1.
    """

    step_indices: np.ndarray
    weights: np.ndarray
    sensitivities: np.ndarray


def solve_adjoint(gas: ct.Solution, history: IgnitionHistory) -> Adjoint:
    """Return the linear response of the delay of `history`, which must have ignited in `gas`."""
    last_index = min(int(np.searchsorted(history.times, history.delay)), len(history.times) - 1)
    indices = np.unique(np.linspace(0, last_index, _MAX_STEP_COUNT).round().astype(int))
    times = history.times[indices]
    intervals = np.diff(times, append=times[-1])
    is_isochoric = history.condition.reactor == "constant-volume"
    adjoints = np.zeros((len(indices), gas.n_species))
    progress_rates = np.zeros((len(indices), gas.n_reactions))
    identity = np.eye(gas.n_species)
    for row in reversed(range(len(indices))):
        next(history.iterate_states(gas, [indices[row]]))
        jacobian, temperature_gradient = _compute_jacobian(gas, is_isochoric=is_isochoric)
        if row == len(indices) - 1:
            adjoint = temperature_gradient
        else:
            adjoint = np.linalg.solve(identity - intervals[row] * jacobian.T, adjoints[row + 1])
        # λ·dn/dt = -1 at all times. Imposing it removes implicit Euler's error in the growing mode.
        adjoints[row] = -adjoint * gas.density / (adjoint @ gas.net_production_rates)
        progress_rates[row] = gas.net_rates_of_progress
    trapezoid_weights = (intervals + np.roll(intervals, 1)) / 2
    weights = adjoints * (trapezoid_weights / history.densities[indices] / times[-1])[:, None]
    stoichiometry = gas.product_stoich_coeffs - gas.reactant_stoich_coeffs
    return Adjoint(indices, weights, ((weights @ stoichiometry) * progress_rates).sum(axis=0))


def compute_sensitivities(gas: ct.Solution, history: IgnitionHistory) -> np.ndarray:
    """Return ∂ln τ/∂ln k [reaction]; negative for a reaction that promotes ignition.

    All are NaN if `history` did not ignite.
    """
    if np.isnan(history.delay):
        return np.full(gas.n_reactions, np.nan)
    return solve_adjoint(gas, history).sensitivities


def _compute_jacobian(gas: ct.Solution, *, is_isochoric: bool) -> tuple[np.ndarray, np.ndarray]:
    """Return ∂(dn/dt)/∂n [species, species] and ∂T/∂n [species] at the state of `gas`."""
    density, amounts = gas.density, gas.Y / gas.molecular_weights
    if is_isochoric:
        temperature_gradient = -gas.partial_molar_int_energies / gas.cv_mass
    else:
        temperature_gradient = -gas.partial_molar_enthalpies / gas.cp_mass
    expansion_gradient = 1 / amounts.sum() + temperature_gradient / gas.T  # of ln(P/ρ)
    concentration_jacobian = gas.net_production_rates_ddCi
    if is_isochoric:
        expansion_response = gas.net_production_rates_ddP * gas.P / density
    else:
        expansion_response = gas.net_production_rates / density - concentration_jacobian @ amounts
    jacobian = concentration_jacobian + np.outer(expansion_response, expansion_gradient)
    jacobian += np.outer(gas.net_production_rates_ddT / density, temperature_gradient)
    return jacobian, temperature_gradient
