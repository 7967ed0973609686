"""The torsions of a molecule, and whether a geometry still has its bonds."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from typing import NamedTuple

import networkx as nx
import numpy as np
from scipy.spatial.transform import Rotation

from firedamp.chemistry.elements import get_bond_radii, get_single_bond_length

type Bonds = Sequence[tuple[int, int]]

# In bond radii. Between the two, a pair counts as whatever it is expected to be: the long bonds
# of HOOO and N2O4 are at 1.27, and the diagonal of a four-membered ring at 1.3 or more.
_FORMATION_RATIO, _BREAKING_RATIO = 1.15, 1.4
# Of the length of a single bond: 1.36 Å for C-C, between butadiene's 1.34 and allyl's 1.38.
_DOUBLE_BOND_RATIO = 0.895
# An atom with a wider angle is part of a straight chain: hot bending passes through 180°, so the
# dihedral angles at that atom have no meaning.
_LINEAR_COSINE = np.cos(np.radians(155))


class Torsion(NamedTuple):
    """An axis with off-axis neighbours at both ends: a bond, or a straight chain like C···H···O.

    Attributes:
        axis: The indices of the two end atoms.
        top: The atoms that rotate with the second end; empty if the axis is in a ring.
        quadruples: The atom indices of each dihedral angle around the axis.
    """

    axis: tuple[int, int]
    top: tuple[int, ...]
    quadruples: tuple[tuple[int, int, int, int], ...]

    def rotate_top(self, positions: np.ndarray, angles: np.ndarray) -> np.ndarray:
        """Return the geometries [geometry, atom, 3] with the dihedral angles raised by `angles`.

        Args:
            positions: [atom, 3] or [geometry, atom, 3] in Å.
            angles: [geometry] in radians.
        """
        result = np.broadcast_to(positions, (len(angles), *positions.shape[-2:])).copy()
        origins = result[:, self.axis[1], None]
        axes = origins[:, 0] - result[:, self.axis[0]]
        rotations = Rotation.from_rotvec(axes * (angles / np.linalg.norm(axes, axis=1))[:, None])
        result[:, self.top] = origins + (result[:, self.top] - origins) @ rotations.as_matrix().mT
        return result


def build_network(atom_count: int, bonds: Bonds) -> nx.Graph:
    """Return the graph whose nodes are atom indices and whose edges are `bonds`."""
    network = nx.empty_graph(atom_count)
    network.add_edges_from(bonds)
    return network


def find_torsions(positions: np.ndarray, bonds: Bonds) -> list[Torsion]:
    """Return every torsion of the molecule at `positions` [atom, 3], those of rings included."""
    network = build_network(len(positions), bonds)

    def is_straight(first: int, centre: int, last: int) -> bool:
        u, v = positions[[first, last]] - positions[centre]
        return bool(u @ v < _LINEAR_COSINE * np.sqrt((u @ u) * (v @ v)))

    def iterate_chains() -> Iterator[list[int]]:
        inner = {
            a for a, b in network.adj.items() if len(b) == 2 and is_straight(min(b), a, max(b))
        }
        for start in sorted(set(network) - inner):
            for neighbour in network[start]:
                chain = [start, neighbour]
                while chain[-1] in inner:
                    chain += set(network[chain[-1]]) - {chain[-2]}
                if start < chain[-1]:
                    yield chain

    torsions = []
    for chain in iterate_chains():
        first, last = chain[0], chain[-1]
        ends = [
            [a for a in network[end] if a != inward and not is_straight(a, end, inward)]
            for end, inward in ((first, chain[1]), (last, chain[-2]))
        ]
        quadruples = tuple((a, first, last, b) for a, b in product(*ends) if a != b)
        if quadruples:
            cut = nx.restricted_view(network, [], [(chain[-2], last)])
            top = nx.node_connected_component(cut, last)
            torsions.append(
                Torsion((first, last), () if first in top else tuple(sorted(top)), quadruples)
            )
    return torsions


def find_rotors(numbers: np.ndarray, positions: np.ndarray, bonds: Bonds) -> list[Torsion]:
    """Return the torsions that are internal rotations: all but those of rings and double bonds."""
    network = build_network(len(numbers), bonds)

    def is_single_bond(first: int, second: int) -> bool:
        length = np.linalg.norm(positions[first] - positions[second])
        return length > _DOUBLE_BOND_RATIO * get_single_bond_length(numbers[first], numbers[second])

    return [
        torsion
        for torsion in find_torsions(positions, bonds)
        if torsion.top
        and any(
            is_single_bond(*bond) for bond in pairwise(nx.shortest_path(network, *torsion.axis))
        )
    ]


def check_bonds(
    numbers: np.ndarray, positions: np.ndarray, bonds: Bonds, ignored_bonds: Bonds = ()
) -> np.ndarray:
    """Return whether each geometry of `positions` [..., atom, 3] has `bonds` and no others.

    The pairs in `ignored_bonds` may have any distance.
    """
    radii = get_bond_radii(numbers)
    distances = np.linalg.norm(positions[..., None, :] - positions[..., None, :, :], axis=-1)
    ratios = distances / (radii + radii[:, None])
    is_bonded, is_ignored = (
        nx.to_numpy_array(build_network(len(numbers), pairs), dtype=bool)
        for pairs in (bonds, ignored_bonds)
    )
    is_valid = np.where(is_bonded, ratios < _BREAKING_RATIO, ratios > _FORMATION_RATIO)
    return (is_valid | is_ignored | np.eye(len(numbers), dtype=bool)).all(axis=(-1, -2))
