"""The bonds and molecules of one step, as arrays for the barostat and the bias."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array, csgraph

from firedamp.chemistry import bonds
from firedamp.chemistry.bonds import BondTracker
from firedamp.chemistry.elements import NOBLE_GASES


class BondGraph(NamedTuple):
    """The bonds, the molecules and a spanning tree of each molecule."""

    pairs: np.ndarray  # [bond, 2] atom indices
    molecule_indices: np.ndarray  # [atom]
    parents: np.ndarray  # [atom] the next atom towards its molecule's root; a root has itself


def get_bonded_pairs(tracker: BondTracker) -> np.ndarray:
    """Return the confirmed bonds [bond, 2] of `tracker`, in sorted order."""
    is_bond = bonds.get_active_link_mask(tracker) & (tracker.links[..., bonds.BONDED] == 1)
    pairs = np.column_stack([np.nonzero(is_bond)[0], tracker.links[is_bond, bonds.PARTNER]])
    return pairs[np.lexsort(pairs.T[::-1])]


def build_bond_graph(pairs: np.ndarray, atom_count: int) -> BondGraph:
    """Return the graph of `atom_count` atoms with the bonds `pairs` [bond, 2]."""
    _, molecule_indices = csgraph.connected_components(
        _create_adjacency(pairs, atom_count), directed=False
    )
    # One search from an extra vertex that is joined to every root covers all molecules.
    roots = np.unique(molecule_indices, return_index=True)[1]
    edges = np.vstack([pairs, np.column_stack([roots, np.full(len(roots), atom_count)])])
    _, parents = csgraph.breadth_first_order(
        _create_adjacency(edges, atom_count + 1), atom_count, directed=False
    )
    parents[roots] = roots
    return BondGraph(pairs, molecule_indices, parents[:atom_count])


def has_radicals(numbers: np.ndarray, graph: BondGraph) -> bool:
    """Whether a molecule has an odd sum of the atomic `numbers`, or is an atom such as O."""
    molecules = graph.molecule_indices
    is_lone = np.bincount(molecules)[molecules] == 1
    has_odd_molecule = (np.bincount(molecules, numbers) % 2).any()
    return bool(has_odd_molecule or not np.isin(numbers[is_lone], NOBLE_GASES).all())


def _create_adjacency(edges: np.ndarray, vertex_count: int) -> coo_array:
    return coo_array((np.ones(len(edges)), tuple(edges.T)), shape=(vertex_count, vertex_count))
