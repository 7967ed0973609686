"""A rate constant by reaction class, for a step that rate theory could not compute.

docs/refining.md gives the rules. They hold for the exothermic direction.
"""

from collections.abc import Sequence

import cantera as ct
import numpy as np
from ase import units

from firedamp.analysis.statistics import GAS_CONSTANT
from firedamp.chemistry.species import Species
from firedamp.kinetics.master_equation.fits import (
    FIT_PRESSURES,
    FIT_TEMPERATURES,
    compute_concentrations,
)
from firedamp.kinetics.rate_theory.results import ReactionRate
from firedamp.kinetics.rate_theory.wells import count_bond_changes
from firedamp.kinetics.refinement.rate_limits import StepThermo
from firedamp.kinetics.refinement.steps import ElementaryStep
from firedamp.kinetics.spin import count_radical_sites

ESTIMATE_METHOD = "estimate"
_UNCERTAINTY_FACTOR = 100.0
_PREFACTOR = 1e13  # 1/s or cm³/mol/s
_RADICAL_PAIR_PREFACTOR = 2e12  # cm³/mol/s, of one of the channels of two radicals
_MAX_UNOBSERVED_RATE = 1e11  # cm³/mol/s; trajectories would show a faster channel
# The prefactor falls with each bond beyond the two that an atom transfer changes.
_FACTOR_PER_BOND, _MAX_BOND_CHANGES = 10.0, 6
# In kcal/mol.
_RADICAL_BARRIER, _BRANCHING_BARRIER, _CLOSED_SHELL_BARRIER = 10.0, 17.0, 40.0
# The low-pressure limit of an association, in cm⁶/mol²/s: that of two atoms, and its growth.
_DIATOMIC_LOW_PRESSURE_LIMIT, _FACTOR_PER_ATOM = 1e15, 5.0


def estimate_rate(
    step: ElementaryStep, thermo: StepThermo, *, has_no_path: bool = False
) -> ReactionRate:
    """Return an estimate for the exothermic direction of `step`, no faster than the MD allows.

    Args:
        step: Any spin-allowed step.
        thermo: Its species, in the direction of `step`.
        has_no_path: Whether collision trajectories failed to show it, which bounds its rate.
    """
    reactants, products = step.reactants, step.products
    if thermo.compute_enthalpy() > 0:
        reactants, products = products, reactants
        thermo = StepThermo(thermo.products, thermo.reactants)
    prefactor, barrier = _get_class_parameters(reactants, products)
    change_count = count_bond_changes(step.request.reactants, step.request.products)
    prefactor /= _FACTOR_PER_BOND ** (np.clip(change_count, 2, _MAX_BOND_CHANGES) - 2)
    if has_no_path and not barrier:
        prefactor = min(prefactor, _MAX_UNOBSERVED_RATE)
    is_association = (len(reactants), len(products)) == (2, 1)
    atom_count = sum(one.composition.total() for one in reactants)
    # The ratio of the low- to the high-pressure limit, in cm³/mol.
    volume = _DIATOMIC_LOW_PRESSURE_LIMIT * _FACTOR_PER_ATOM ** (atom_count - 2) / prefactor

    def compute_falloff(temperatures: np.ndarray, pressures: np.ndarray) -> np.ndarray:
        reduced = volume * compute_concentrations(temperatures, pressures)
        return reduced / (1 + reduced) if is_association else np.ones_like(reduced)

    for point in step.md_points:
        temperature, thermal_energy = (
            np.array([point.temperature]),
            GAS_CONSTANT * point.temperature,
        )
        bound = point.k_high
        if point.reactants != tuple(sorted(one.name for one in reactants)):
            bound *= thermo.compute_equilibrium_constants(temperature)[0]
        falloff = compute_falloff(temperature, np.array([point.pressure])).item()
        excess = max(prefactor * np.exp(-barrier / thermal_energy) * falloff / bound, 1)
        if barrier:
            barrier += thermal_energy * np.log(excess)
        else:
            prefactor /= excess
    temperatures, pressures = np.array(FIT_TEMPERATURES), np.array(FIT_PRESSURES)
    limit = prefactor * np.exp(-barrier / (GAS_CONSTANT * temperatures))
    return ReactionRate(
        reactants=tuple(one.smiles for one in reactants),
        products=tuple(one.smiles for one in products),
        temperatures=temperatures,
        pressures=pressures,
        rate_constants=limit[:, None] * compute_falloff(temperatures, pressures),
        method=ESTIMATE_METHOD,
        uncertainty_factor=_UNCERTAINTY_FACTOR,
        reaction_energy=thermo.compute_enthalpy() / ct.avogadro * units.J,
        high_pressure_limit=limit if is_association else None,
        low_pressure_limit=limit * volume if is_association else None,
    )


def _get_class_parameters(
    reactants: Sequence[Species], products: Sequence[Species]
) -> tuple[float, float]:
    """Return the pre-exponential factor (cm³, mol, s) and the barrier (kcal/mol)."""
    before, after = ([count_radical_sites(one) for one in side] for side in (reactants, products))
    if not any(before):
        return _PREFACTOR, _CLOSED_SHELL_BARRIER
    if len(reactants) == 2 and len(products) == 1:
        has_barrier = not all(before) and "O2" not in {one.name for one in reactants}
        return _PREFACTOR, _RADICAL_BARRIER * has_barrier
    if len(reactants) == 2 and all(before):
        return _RADICAL_PAIR_PREFACTOR, 0.0
    return _PREFACTOR, _BRANCHING_BARRIER if sum(after) > sum(before) else _RADICAL_BARRIER
