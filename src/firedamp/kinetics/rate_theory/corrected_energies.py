"""Stationary points on the scale of the best thermochemistry.

A small basis set gets the heat of a reaction wrong by up to 25 kJ/mol. Each species is therefore
moved to its enthalpy of formation, and a saddle point by an amount between those of its two sides.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

from firedamp.chemistry.species import Species
from firedamp.kinetics.species_thermo import (
    SpeciesThermo,
    compute_standard_enthalpy,
    find_evaluated_thermo,
)
from firedamp.kinetics.stationary_points.constants import KILOJOULE_PER_MOLE
from firedamp.kinetics.stationary_points.context import TheoryContext, resolve_species
from firedamp.kinetics.stationary_points.point import StationaryPoint

# eV. The most by which superposition and delocalization errors lower a hydrogen transfer's saddle.
_MAX_TRANSFER_BIAS = 0.15


class CorrectedContext(TheoryContext):
    """A view of `base` whose species have the energies of their enthalpies of formation.

    Evaluated data are used if all of `molecules` have them. Otherwise all species are computed, so
    that the errors of the groups that a reaction leaves unchanged cancel.

    Args:
        base: The surface, the level and the caches.
        molecules: The SMILES strings of both sides of the reaction.
    """

    def __init__(self, base: TheoryContext, molecules: Sequence[str]) -> None:
        self.model, self.calculator, self.level = base.model, base.calculator, base.level
        self.surface, self.cache_directory = base.surface, base.cache_directory
        self.cache, self.surface_cache = base.cache, base.surface_cache
        self._base, self._has_data = base, all(map(_has_evaluated_data, molecules))

    def get_thermo(self, species: Species | str, *, use_evaluated: bool = True) -> SpeciesThermo:
        """See `TheoryContext.get_thermo`."""
        return self._base.get_thermo(species, use_evaluated=use_evaluated and self._has_data)

    def get_species(self, species: Species | str) -> StationaryPoint:
        """Return the lowest conformer, with the energy that gives its enthalpy of formation."""
        point = self._base.get_species(species)
        shift = self.get_thermo(species).formation_enthalpy - compute_standard_enthalpy(point)
        return replace(point, energy=point.energy + shift * KILOJOULE_PER_MOLE)


def _has_evaluated_data(smiles: str) -> bool:
    return find_evaluated_thermo(resolve_species(smiles)) is not None


def interpolate_correction(
    barriers: Sequence[float], corrections: Sequence[float], *, is_hydrogen_transfer: bool
) -> float:
    """Return the correction in eV of a saddle point's energy.

    By Marcus's theory it follows the side that the saddle point resembles. For a hydrogen
    transfer, whose barrier DFT underestimates, it is the higher of the two sides' corrections.

    Args:
        barriers: The uncorrected heights in eV above the reactants and above the products.
        corrections: Those of the energies of the reactants and of the products, in eV.
        is_hydrogen_transfer: Whether one hydrogen atom moves, and no other bond changes.
    """
    forward, reverse = (math.sqrt(max(barrier, 0)) for barrier in barriers)
    progress = forward / (forward + reverse) if forward or reverse else 0.5
    correction = (1 - progress) * corrections[0] + progress * corrections[1]
    if is_hydrogen_transfer:
        return min(max(corrections), correction + _MAX_TRANSFER_BIAS)
    return correction
