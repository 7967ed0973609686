"""The rate constant that a published mechanism gives one step in a pure bath gas."""

import cantera as ct
import numpy as np

from firedamp.analysis.events import Reaction
from firedamp.chemistry.species import Species
from firedamp.kinetics.rate_theory.equations import Equation
from firedamp.kinetics.reference import KMOL_PER_M3, ReferenceComparison, ReferenceMechanism

_PASCALS_PER_BAR = 1e5


def compute_reference_rate_constants(
    reference: ReferenceMechanism,
    equation: Equation,
    temperatures: np.ndarray,
    pressures: np.ndarray,
    bath: Species,
) -> np.ndarray | None:
    """Return k [temperature, pressure] in cm³, mol and s; None if `reference` lacks the step.

    The order of k is the number of reactants of `equation`. `temperatures` are in K, and
    `pressures` in bar.
    """
    sides = equation.reactants, equation.products
    species = {one.name: one for one in (*equation.reactants, *equation.products, bath)}
    reaction = Reaction(*(tuple(one.name for one in side) for side in sides))
    kelvins, bars = np.meshgrid(temperatures, pressures, indexing="ij")
    concentrations = bars * _PASCALS_PER_BAR / (ct.gas_constant * kelvins * KMOL_PER_M3)
    rate_constants = ReferenceComparison(reference, species).compute_mixture_rate_constants(
        [reaction], kelvins.ravel(), {bath.name: concentrations.ravel()}
    )
    return rate_constants[reaction].reshape(kelvins.shape) if rate_constants else None
