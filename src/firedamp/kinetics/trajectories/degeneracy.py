"""The fraction of collisions that run on a reactive electronic surface."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from firedamp.chemistry.graphs import MolecularGraph
from firedamp.kinetics.stationary_points.electronic_states import (
    ElectronicState,
    couple_multiplicities,
    get_electronic_state,
)
from firedamp.utils.units import BOLTZMANN

# eV. A product whose first excited term is lower, such as O2 or CH2, can form in that term.
_MAX_EXCITATION_ENERGY = 1.2
_MAX_SPIN_ORBIT_ENERGY = 0.15  # eV; lower levels belong to the ground term


@cache
def get_ground_state(smiles: str) -> ElectronicState:
    """Return the multiplicity and the low electronic levels of the species `smiles`."""
    return get_electronic_state(MolecularGraph.from_smiles(smiles))


def count_reactive_states(reactants: Sequence[str], adduct: str, products: Sequence[str]) -> int:
    """Return the number of electronic states that one trajectory stands for.

    That is the multiplicity of `adduct`, if there is one, and otherwise the lowest that `reactants`
    and `products` share. All are SMILES strings.
    """
    entrance = _list_multiplicities(reactants)
    if adduct and get_ground_state(adduct).multiplicity in entrance:
        multiplicity = get_ground_state(adduct).multiplicity
    else:
        multiplicity = min(entrance & _list_multiplicities(products) or entrance)
    # Two of the three states of O(³P), A' and A'', point a half-filled orbital at a radical. With
    # an oxygen-centred radical, only A'' correlates with the ground state of O2 or of its adduct.
    has_two_surfaces = "[O]" in reactants and 2 in entrance and "".join(reactants).count("[O") == 1
    return 2 * multiplicity if has_two_surfaces else multiplicity


def is_spin_crossing(reactants: Sequence[str], adduct: str, products: Sequence[str]) -> bool:
    """Return whether `adduct` reaches `products` only because a surface follows the lowest spin.

    Singlet H2O2 thus decays to H2O + O(³P), though O(¹D) is 2 eV higher. If `reactants` cannot
    form the ground state of `adduct`, it keeps their spin: N + NO gives N2 + O(³P) as triplet N2O.
    """
    if not adduct:
        return False
    entrance = _list_multiplicities(reactants)
    multiplicities = entrance & {get_ground_state(adduct).multiplicity} or entrance
    if multiplicities & _list_multiplicities(products):
        return False
    excitations = [
        energy
        for smiles in products
        for _, energy in get_ground_state(smiles).electronic_levels
        if energy > _MAX_SPIN_ORBIT_ENERGY and get_ground_state(smiles).multiplicity > 2
    ]
    return min(excitations, default=0) > _MAX_EXCITATION_ENERGY


def compute_reactant_degeneracy(reactants: Sequence[str], temperatures: np.ndarray) -> np.ndarray:
    """Return the product [temperature] of the electronic partition functions of `reactants`."""
    result = np.ones(len(temperatures))
    for smiles in reactants:
        degeneracies, energies = np.transpose(get_ground_state(smiles).electronic_levels)
        result *= np.exp(-energies / (BOLTZMANN * temperatures[:, None])) @ degeneracies
    return result


def _list_multiplicities(molecules: Sequence[str]) -> set[int]:
    """Return each 2S + 1 to which the ground states of `molecules` can couple."""
    return couple_multiplicities(get_ground_state(smiles).multiplicity for smiles in molecules)
