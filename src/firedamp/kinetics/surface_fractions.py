"""The fraction of real collisions that run on the one electronic surface that MD follows."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np
from rdkit import Chem, rdBase

from firedamp.analysis.bond_history import History
from firedamp.analysis.events import Reaction
from firedamp.chemistry.species import Species
from firedamp.kinetics.reversible_fit import remove_spectators
from firedamp.kinetics.spin import is_spin_forbidden
from firedamp.kinetics.trajectories.degeneracy import (
    compute_reactant_degeneracy,
    count_reactive_states,
    get_ground_state,
)


def follows_lowest_surface(history: History) -> bool:
    """Return whether `history` is a run on a model, whose labels are of the lowest spin state.

    Another program or a calculator may fix the total spin, and then samples repulsive surfaces too.
    """
    return history.metadata is not None and not history.metadata.settings.get("calculator")


def compute_surface_fraction(
    species: Mapping[str, Species], reaction: Reaction, temperature: float
) -> float | None:
    """Return the number of reactive electronic states over the reactants' partition functions.

    Both directions share those states, so corrected rates obey the real equilibrium constant.

    Args:
        species: The molecules of `reaction`, by name.
        reaction: An elementary or a well-skipping step. Its third bodies do not count.
        temperature: In K.

    Returns:
        A fraction of at most 1, and 0 if MD takes the step through a spin crossing. None if
        `reaction` is spin-forbidden, or a state is unknown.
    """
    sides = [[species[name].smiles for name in side] for side in remove_spectators(reaction)]
    if not all(map(_has_lewis_structure, sides[0] + sides[1])):
        return None
    if is_spin_forbidden(reaction, species):
        return None
    if _needs_spin_crossing(*sides) or _needs_spin_crossing(*reversed(sides)):
        return 0.0
    state_count = max(_count_states(*sides), _count_states(*reversed(sides)))
    degeneracy = compute_reactant_degeneracy(sides[0], np.array([temperature]))[0]
    return min(float(state_count / degeneracy), 1.0)


def _needs_spin_crossing(reactants: Sequence[str], products: Sequence[str]) -> bool:
    """Return whether two radicals give O(³P) and a closed shell through their singlet adduct.

    The real singlet gives O(¹D), which is 2 eV higher. OH is exempt, because it loses its hydrogen
    atom by a direct abstraction on the triplet surface.
    """
    before, after = (
        sorted(get_ground_state(smiles).multiplicity for smiles in side)
        for side in (reactants, products)
    )
    return (before, after) == ([2, 2], [1, 3]) and "[O]" in products and "[OH]" not in reactants


def _count_states(reactants: Sequence[str], products: Sequence[str]) -> int:
    count = count_reactive_states(reactants, products[0] if len(products) == 1 else "", products)
    # O(³P) attacks a closed shell on two nearly degenerate surfaces, A' and A''.
    is_oxygen_attack = "[O]" in reactants and any(
        get_ground_state(smiles).multiplicity == 1 for smiles in reactants
    )
    return 2 * count if is_oxygen_attack else count


@lru_cache(maxsize=20_000)
def _has_lewis_structure(smiles: str) -> bool:
    """False for an oversized molecule, and for a complex with too many bonds, such as CH5."""
    with rdBase.BlockLogs():
        return bool(smiles) and Chem.MolFromSmiles(smiles) is not None
