"""Order-of-magnitude rate constants, which decide what rate theory computes first.

They take microseconds, where rate theory takes seconds. Each is written for the association, or
else for the exothermic direction. The barrier follows Marcus's relation from the enthalpy of
reaction, and the fall-off follows from the number of vibrations.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import cantera as ct
import numpy as np
from scipy.special import betainc

from firedamp.chemistry.species import Species
from firedamp.kinetics.master_equation.fits import fit_arrhenius
from firedamp.kinetics.reference import KMOL_PER_M3
from firedamp.kinetics.refinement.rate_limits import StepThermo
from firedamp.kinetics.thermochemistry import J_PER_KMOL
from firedamp.mechanism_generation.enumeration import (
    Candidate,
    ReactionFamily,
    count_unpaired_electrons,
)

ESTIMATE_NOTE = "screening estimate"
_REFERENCE_TEMPERATURE = 1000.0  # K
_FIT_TEMPERATURES = np.array([800.0, 1400.0, 2500.0])  # K
_ISOMERIZATION_PREFACTOR = 1e12  # 1/s
_DEACTIVATION_RATE = 1.5e13  # cm³/mol/s: a collision rate of 5e14 at an efficiency of 3%
_VIBRATIONAL_TEMPERATURE = 2000.0  # K; 1400 cm⁻¹ is a molecule's typical mean frequency
_CENTRE_BROADENING = 0.4


class _RateRule(NamedTuple):
    """k = A (T / 1000 K)ⁿ exp(-E/RT), where E is `intrinsic_barrier` (kcal/mol) at ΔH = 0.

    A is in cm³/mol/s, for a smaller reactant of one, two and more atoms: each rotation that the
    transition state loses costs a steric factor.
    """

    prefactors: tuple[float, float, float]
    exponent: float
    intrinsic_barrier: float


_CAPTURE = _RateRule((6e13, 1e13, 5e12), 0.0, 0.0)
_CHANNEL_OF_CAPTURE = _RateRule((3e13, 5e12, 2e12), 0.0, 0.0)
_RADICAL_ATTACK = _RateRule((3e13, 3e12, 5e11), 1.5, 10.0)
_REARRANGEMENT = _RateRule((3e12, 2e11, 1e11), 0.0, 25.0)
_INSERTION = _RateRule((1e12, 1e12, 1e11), 0.0, 50.0)
_ISOMERIZATION_BARRIERS = {ReactionFamily.SHIFT: 18.0, ReactionFamily.RING_OPENING: 15.0}
_STRAINED_BARRIER = 38.0  # kcal/mol, like the two above


def estimate_reaction(candidate: Candidate, entries: Mapping[Species, ct.Species]) -> ct.Reaction:
    """Return a reversible reaction with the screening estimate of `candidate`.

    Args:
        candidate: The step and its family.
        entries: The name and thermochemistry of each of its species.
    """
    reactants, products = candidate.step.reactants, candidate.step.products

    def create_thermo() -> StepThermo:
        return StepThermo([entries[s] for s in reactants], [entries[s] for s in products])

    enthalpy = create_thermo().compute_enthalpy() / J_PER_KMOL
    if len(products) <= 2 and (len(reactants), -enthalpy) < (len(products), enthalpy):
        reactants, products, enthalpy = products, reactants, -enthalpy
    if len(reactants) == 1:
        prefactor, exponent = _ISOMERIZATION_PREFACTOR, 0.0
        intrinsic_barrier = _ISOMERIZATION_BARRIERS.get(candidate.family, _STRAINED_BARRIER)
    else:
        prefactors, exponent, intrinsic_barrier = _select_rule(
            candidate.family, reactants, products
        )
        size = min(3, *(species.composition.total() for species in reactants))
        prefactor = prefactors[size - 1] / KMOL_PER_M3
    barrier = _compute_marcus_barrier(enthalpy, intrinsic_barrier)
    parameters = prefactor / _REFERENCE_TEMPERATURE**exponent, exponent, barrier * J_PER_KMOL
    rate, arrow = ct.ArrheniusRate(*parameters), " <=> "
    is_association = len(reactants) > len(products)
    if is_association:
        low = _estimate_low_pressure_limit(products[0], barrier - enthalpy, create_thermo())
        broadening = [_CENTRE_BROADENING, 1e-30, 1e30]  # constant in the temperature
        rate = ct.TroeRate(low=low, high=ct.ArrheniusRate(*parameters), falloff_coeffs=broadening)
    sides = (" + ".join(entries[s].name for s in side) for side in (reactants, products))
    equation = arrow.join(side + " (+M)" * is_association for side in sides)
    reaction = ct.Reaction(equation=equation, rate=rate)
    reaction.update_user_data({"note": f"{ESTIMATE_NOTE} ({candidate.family})"})
    return reaction


def _select_rule(
    family: ReactionFamily, reactants: Sequence[Species], products: Sequence[Species]
) -> _RateRule:
    if family == ReactionFamily.COLLISION:
        return _CHANNEL_OF_CAPTURE
    before, after = (list(map(count_unpaired_electrons, side)) for side in (reactants, products))
    if family == ReactionFamily.ELIMINATION or not any(before):
        return _INSERTION
    if family in (ReactionFamily.REARRANGEMENT, ReactionFamily.DYNAMICS):
        return _REARRANGEMENT
    is_abstraction = family == ReactionFamily.HYDROGEN_TRANSFER and sum(after) >= sum(before)
    if is_abstraction or not all(before):
        return _RADICAL_ATTACK
    return _CAPTURE if len(products) == 1 else _CHANNEL_OF_CAPTURE


def _compute_marcus_barrier(enthalpy: float, intrinsic_barrier: float) -> float:
    """Return the barrier in the unit of both arguments; never below zero or `enthalpy`."""
    if abs(enthalpy) >= 4 * intrinsic_barrier:
        return max(enthalpy, 0.0)
    return intrinsic_barrier * (1 + enthalpy / (4 * intrinsic_barrier)) ** 2


def _estimate_low_pressure_limit(
    adduct: Species, threshold: float, thermo: StepThermo
) -> ct.ArrheniusRate:
    """Return k₀ of the association, for a dissociation `threshold` in kcal/mol.

    The adduct dissociates at the deactivation rate times its population above the threshold, which
    for equal oscillators is the tail of a negative binomial distribution.
    """
    mode_count = max(3 * adduct.composition.total() - 6, 2)  # rotation assists a diatomic
    quantum_count = max(threshold, 1.0) * J_PER_KMOL / ct.gas_constant / _VIBRATIONAL_TEMPERATURE
    boltzmann_factors = np.exp(-_VIBRATIONAL_TEMPERATURE / _FIT_TEMPERATURES)
    dissociation = _DEACTIVATION_RATE * betainc(quantum_count, mode_count, boltzmann_factors)
    limits = dissociation * thermo.compute_equilibrium_constants(_FIT_TEMPERATURES)
    return fit_arrhenius(_FIT_TEMPERATURES, limits, 3).rate
