"""Starting weights for a network whose elements differ from its parent's."""

from collections.abc import Sequence

import numpy as np
from ase.data import atomic_numbers

from firedamp.potential.card import Member
from firedamp.potential.model import Model

_CLOSED_SHELLS = 2, 10, 18, 36, 54, 86, 118  # electrons


def transfer_elements(
    arrays: Member, old_elements: Sequence[str], new_elements: Sequence[str]
) -> Member:
    """Return the arrays of a committee member or a teacher, indexed by `new_elements`.

    An element that is in both lists keeps its weights, so structures of such elements keep their
    energy. A new element gets a copy of those of the old one that is nearest in valence. `table`
    is dropped, since it includes the repulsive wall; training rebuilds it.
    """
    indices = np.array([_find_nearest_element(element, old_elements) for element in new_elements])
    pair_indices = (indices[:, None] * len(old_elements) + indices).ravel()
    transferred = {}
    for name, array in arrays.items():
        if name.startswith("weights_"):  # a teacher's, shared by all elements
            transferred[name] = array
        elif name != "table":
            transferred[name] = array[pair_indices if name.startswith("radial_") else indices]
    return transferred


def transfer_members(model: Model, elements: Sequence[str]) -> list[Member]:
    """Return `transfer_elements` of each member of `model`."""
    return [transfer_elements(member, model.card.elements, elements) for member in model.members]


def _find_nearest_element(element: str, candidates: Sequence[str]) -> int:
    """Return the index of the candidate with the most similar valence, then atomic number."""

    def compute_distance(index: int) -> tuple[int, int]:
        number, other = atomic_numbers[element], atomic_numbers[candidates[index]]
        return abs(_count_vacancies(number) - _count_vacancies(other)), abs(number - other)

    return min(range(len(candidates)), key=compute_distance)


def _count_vacancies(atomic_number: int) -> int:
    return min(shell - atomic_number for shell in _CLOSED_SHELLS if shell >= atomic_number)
