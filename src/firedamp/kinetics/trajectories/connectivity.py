"""The bonds and molecules of a batch of hot geometries."""

from functools import lru_cache

import numpy as np
from scipy.sparse.csgraph import connected_components

from firedamp.chemistry.bond_criteria import DEFAULT_CRITERIA, FORMATION_RATIO
from firedamp.chemistry.elements import ELEMENTS, get_tracking_radii
from firedamp.chemistry.graphs import MolecularGraph
from firedamp.chemistry.species import identify_species

# Two atoms other than hydrogen are bonded below this ratio of their mean distance. It lies between
# a hot bond and the diagonal of a four-membered ring.
_MEAN_BOND_RATIO = 1.35


def compute_contact_distances(numbers: np.ndarray) -> np.ndarray:
    """Return the distances [atom, atom] in Å below which a bond forms."""
    radii = get_tracking_radii(numbers)
    return FORMATION_RATIO * (radii[:, None] + radii)


def find_bonds(numbers: np.ndarray, mean_distances: np.ndarray) -> np.ndarray:
    """Return bond matrices [batch, atom, atom] from distances averaged over a vibration, in Å.

    A hydrogen atom is bonded only to its nearest neighbour, so its bond may be stretched further.
    """
    ratios = FORMATION_RATIO * mean_distances / compute_contact_distances(numbers)
    ratios[:, np.eye(len(numbers), dtype=bool)] = np.inf
    is_hydrogen = (numbers == 1)[:, None]
    is_allowed = ~is_hydrogen | (ratios == ratios.min(axis=2, keepdims=True))
    limits = np.where(
        is_hydrogen | is_hydrogen.T, DEFAULT_CRITERIA.breaking_ratio, _MEAN_BOND_RATIO
    )
    return (ratios < limits) & is_allowed & is_allowed.transpose(0, 2, 1)


def is_connected(adjacency: np.ndarray) -> np.ndarray:
    """Return whether each graph [batch, atom, atom], which has self-loops, is connected."""
    is_reached = adjacency[:, 0]
    while True:
        is_next = (adjacency & is_reached[:, None]).any(axis=2)
        if np.array_equal(is_next, is_reached):
            return is_reached.all(axis=1)
        is_reached = is_next


def identify_molecules(numbers: np.ndarray, bonds: np.ndarray) -> tuple[str, ...]:
    """Return the sorted SMILES strings of the molecules of a bond matrix [atom, atom].

    The result is empty if an atom has more neighbours than its valence allows.
    """
    valences = [ELEMENTS[number].valence if number in ELEMENTS else 0 for number in numbers]
    if (bonds.sum(axis=1) > valences).any():
        return ()
    return _identify_molecules(tuple(numbers.tolist()), bonds.tobytes())


@lru_cache(maxsize=4096)
def _identify_molecules(numbers: tuple[int, ...], packed_bonds: bytes) -> tuple[str, ...]:
    bonds = np.frombuffer(packed_bonds, bool).reshape(len(numbers), len(numbers))
    molecule_count, labels = connected_components(bonds, directed=False)
    molecules = []
    for label in range(molecule_count):
        atoms = np.flatnonzero(labels == label)
        pairs = np.argwhere(np.triu(bonds[np.ix_(atoms, atoms)])).tolist()
        graph = MolecularGraph(
            tuple(numbers[atom] for atom in atoms), tuple((a, b) for a, b in pairs)
        )
        molecules.append(identify_species(graph).smiles)
    return tuple(sorted(molecules))
