"""The uncertainty of a computed rate constant, and the warning of a committee that disagrees."""

import math

import numpy as np

from firedamp.analysis.bond_history import DEVIATION_THRESHOLD
from firedamp.kinetics.defaults import Level
from firedamp.kinetics.rate_theory.transition_state import TransitionState
from firedamp.kinetics.stationary_points.constants import KILOJOULE_PER_MOLE

# eV, of a barrier. The mean errors against the C/H/O barriers of BH76 are 1.7 kcal/mol for the
# model and 0.6 for MN15 in a large basis set; the latter is raised for its geometries.
_BARRIER_UNCERTAINTIES: dict[Level, float] = {"model": 0.075, "dft": 0.045, "ccsd(t)": 0.03}
PREFACTOR_UNCERTAINTY = 1.5  # anharmonicity, coupled rotors and recrossing
_MAX_BARRIER_SPREAD = 0.075  # eV


def estimate_barrier_uncertainty(level: Level, state: TransitionState | None) -> float:
    """Return the uncertainty in eV of the barrier of `state`; 0 for a step that has none."""
    if state is None:
        return 0.0
    spread = state.barrier_spread if level == "model" else 0.0
    return math.hypot(_BARRIER_UNCERTAINTIES[level], spread)


def combine_uncertainty_factors(*factors: float) -> float:
    """Return the factor of a product of terms with these independent `factors`."""
    return float(np.exp(np.linalg.norm(np.log(factors))))


def describe_disagreement(
    level: Level, deviation: float, state: TransitionState | None
) -> tuple[str, ...]:
    """Return a warning if `deviation` in eV/Å or the spread of a barrier is high; else nothing."""
    spread = state.barrier_spread if state else 0.0
    if deviation <= DEVIATION_THRESHOLD and spread <= _MAX_BARRIER_SPREAD:
        return ()
    amounts = f"{deviation:.2f} eV/Å in the forces" + (
        f" and {spread / KILOJOULE_PER_MOLE:.0f} kJ/mol in the barrier" if state else ""
    )
    if level == "model" and state:
        hint = "`level` dft replaces the model's energies."
    elif state:
        hint = f"`level` {level} has replaced its energies, but not its geometries or frequencies."
    else:
        hint = "`level` dft replaces the energies of the species, but not the trajectories."
    return (f"The model's committee disagrees at a stationary point, by {amounts}. {hint}",)
