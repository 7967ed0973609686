"""What packing may change in a molecule, which is its torsions, and what it must keep."""

from collections import deque
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from ase import Atoms
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order, connected_components
from scipy.spatial.transform import Rotation

from firedamp.chemistry.elements import get_single_bond_length

# A bond below this fraction of the length of a single bond is a multiple or an amide bond.
_MIN_ROTATABLE_LENGTH_RATIO = 0.93
# The fraction of trans torsions in molten polyethylene. The others are gauche.
_TRANS_FRACTION = 0.6
# A bond through a smaller ring would bring its atoms closer to the ring than packing allows.
_MIN_THREADABLE_RING_SIZE = 8


class RotatableBond(NamedTuple):
    """A rotatable bond, from `parent` to `child` in the molecule's spanning tree."""

    parent: int
    child: int
    branches: tuple[int, int]  # the neighbours of the two that lead to the most atoms
    has_gauche: bool  # whether an end is tetrahedral; otherwise the bond is conjugated


class MoleculeTopology:
    """The rings and the rotatable bonds of one connected molecule.

    Args:
        atoms: A geometry with correct bond lengths and angles. Its torsions may be arbitrary.
        bonds: [bond, 2] atom indices.

    Attributes:
        adjacency: [atom, atom] the bonds, as a symmetric matrix.
        torsions: The rotatable bonds, each after all that are nearer to atom 0.
        ring_systems: [atom] an index that the atoms of fused rings share; -1 outside rings.
        large_rings: The atom indices, in order, of each ring that a chain could pass through.
    """

    def __init__(self, atoms: Atoms, bonds: np.ndarray) -> None:
        self.atoms, self.bonds, atom_count = atoms, bonds, len(atoms)
        self.adjacency = create_adjacency(bonds, atom_count)
        self._neighbours = [row.tolist() for row in _split_rows(self.adjacency)]
        order, parents = breadth_first_order(self.adjacency, 0)
        self._order, self._parents = order.tolist(), parents.tolist()
        self._subtree_sizes = [1] * atom_count
        for atom in self._order[:0:-1]:
            self._subtree_sizes[self._parents[atom]] += self._subtree_sizes[atom]

        ring_bonds = self._find_ring_bonds()
        ring_adjacency = create_adjacency(np.array(sorted(ring_bonds), int), atom_count)
        labels = connected_components(ring_adjacency)[1]
        self.ring_systems = np.where(np.diff(ring_adjacency.indptr) > 0, labels, -1)
        self.large_rings = _find_large_rings(ring_bonds, _split_rows(ring_adjacency))

        self.torsions: list[RotatableBond] = []
        self._groups = np.zeros(atom_count, int)  # 1 + the index of the last torsion on its path
        for child in self._order[1:]:
            parent = self._parents[child]
            self._groups[child] = self._groups[parent]
            if _sort_pair(parent, child) not in ring_bonds and self._is_rotatable(parent, child):
                self.torsions.append(self._create_torsion(parent, child))
                self._groups[child] = len(self.torsions)

    def draw_conformers(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Return [count, atom, 3] in Å: random coils, centred and randomly oriented."""
        positions = self.atoms.positions
        rotations = np.empty((len(self.torsions) + 1, count, 3, 3))
        shifts = np.zeros((len(self.torsions) + 1, count, 3, 1))
        rotations[0] = Rotation.from_quat(rng.normal(size=(count, 4))).as_matrix()
        all_twists = self._draw_twists(count, rng) if self.torsions else np.zeros(0)
        for index, (torsion, twists) in enumerate(zip(self.torsions, all_twists, strict=True)):
            pivot, parent_group = positions[torsion.child], self._groups[torsion.parent]
            rotations[index + 1] = rotations[parent_group] @ twists
            change = rotations[parent_group] - rotations[index + 1]
            shifts[index + 1] = shifts[parent_group] + change @ pivot[:, None]
        conformers = rotations[self._groups] @ positions[:, None, :, None] + shifts[self._groups]
        conformers = conformers[..., 0].swapaxes(0, 1)
        return conformers - conformers.mean(axis=1, keepdims=True)

    def get_neighbours(self, atom: int) -> list[int]:
        """Return the indices of the atoms that are bonded to `atom`."""
        return self._neighbours[atom]

    def _draw_twists(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Return the rotations [torsion, count, 3, 3] that make each torsion trans or gauche."""
        paths = [[t.branches[0], t.parent, t.child, t.branches[1]] for t in self.torsions]
        before, axes, after = np.diff(self.atoms.positions[paths], axis=1).swapaxes(0, 1)
        axes /= np.linalg.norm(axes, axis=1, keepdims=True)
        normals = np.cross([before, axes], [axes, after])
        dihedrals = np.arctan2(np.vecdot(before, normals[1]), np.vecdot(*normals))
        weights = _TRANS_FRACTION, (1 - _TRANS_FRACTION) / 2, (1 - _TRANS_FRACTION) / 2
        offsets = rng.choice(np.radians([0, 120, -120]), (count, len(paths)), p=weights)
        angles = np.pi + offsets * [t.has_gauche for t in self.torsions] - dihedrals
        vectors = angles.T[..., None] * axes[:, None]
        return Rotation.from_rotvec(vectors.reshape(-1, 3)).as_matrix().reshape(-1, count, 3, 3)

    def _find_ring_bonds(self) -> set[tuple[int, int]]:
        """Each bond outside the spanning tree closes a cycle with the paths from its two ends."""
        parents, ranks, ring_bonds = self._parents, np.argsort(self._order).tolist(), set()
        for first, second in self.bonds.tolist():
            if parents[first] != second and parents[second] != first:
                ring_bonds.add(_sort_pair(first, second))
                ends = [first, second]
                while ends[0] != ends[1]:
                    ends.sort(key=ranks.__getitem__)
                    ring_bonds.add(_sort_pair(ends[1], parents[ends[1]]))
                    ends[1] = parents[ends[1]]
        return ring_bonds

    def _is_rotatable(self, first: int, second: int) -> bool:
        degrees = len(self._neighbours[first]), len(self._neighbours[second])
        if min(degrees) == 1 or max(degrees) >= 4:
            return min(degrees) > 1
        length = np.linalg.norm(self.atoms.positions[first] - self.atoms.positions[second])
        single_length = get_single_bond_length(*self.atoms.numbers[[first, second]])
        return bool(length > _MIN_ROTATABLE_LENGTH_RATIO * single_length)

    def _create_torsion(self, parent: int, child: int) -> RotatableBond:
        branches = self._get_largest_branch(parent, child), self._get_largest_branch(child, parent)
        has_gauche = max(len(self._neighbours[parent]), len(self._neighbours[child])) >= 4
        return RotatableBond(parent, child, branches, has_gauche)

    def _get_largest_branch(self, atom: int, excluded: int) -> int:
        def count_atoms(neighbour: int) -> int:
            if neighbour == self._parents[atom]:
                return len(self.atoms) - self._subtree_sizes[atom]
            return self._subtree_sizes[neighbour]

        return max(
            (other for other in self._neighbours[atom] if other != excluded), key=count_atoms
        )


def create_adjacency(pairs: np.ndarray, atom_count: int) -> sparse.csr_array:
    """Return the symmetric boolean matrix [atom, atom] of the atom indices `pairs` [pair, 2]."""
    first, second = np.reshape(pairs, (-1, 2)).T
    indices = np.append(first, second), np.append(second, first)
    return sparse.csr_array((np.ones(2 * len(first), bool), indices), (atom_count, atom_count))


def find_threading_bonds(
    ring: np.ndarray, bonds: np.ndarray, positions: np.ndarray, cell: np.ndarray
) -> np.ndarray:
    """Return the rows of `bonds` that cross the fan of triangles around a ring's centroid.

    Args:
        ring: The ring's atom indices, in order.
        bonds: [bond, 2] atom indices, none of them in `ring`.
        positions: [atom, 3] in Å, with every molecule whole.
        cell: [3, 3] periodic vectors in Å. Only the nearest image of each bond is tested.
    """
    centre = positions[ring].mean(axis=0)
    spokes, starts = positions[ring] - centre, positions[bonds[:, 0]] - centre
    starts -= np.rint(starts @ np.linalg.inv(cell)) @ cell
    vectors = positions[bonds[:, 1]] - positions[bonds[:, 0]]
    reach = np.linalg.norm(spokes, axis=1).max() + np.linalg.norm(vectors, axis=1)
    rows = np.flatnonzero(np.linalg.norm(starts, axis=1) < reach)
    # Cramer's rule for start + t vector = u spoke + v next spoke, each as [bond, triangle].
    next_spokes = np.roll(spokes, -1, axis=0)
    normals, moments = np.cross(spokes, next_spokes), np.cross(starts[rows], vectors[rows])
    with np.errstate(divide="ignore", invalid="ignore"):
        numerators = [-starts[rows] @ normals.T, -moments @ next_spokes.T, moments @ spokes.T]
        t, u, v = numerators / (vectors[rows] @ normals.T)
        is_crossing = (t >= 0) & (t <= 1) & (u >= 0) & (v >= 0) & (u + v <= 1)
    return bonds[rows[is_crossing.any(axis=1)]]


def _sort_pair(first: int, second: int) -> tuple[int, int]:
    return min(first, second), max(first, second)


def _split_rows(matrix: sparse.csr_array) -> list[np.ndarray]:
    return [matrix.indices[start:stop] for start, stop in pairwise(matrix.indptr)]


def _find_large_rings(
    ring_bonds: set[tuple[int, int]], neighbours: list[np.ndarray]
) -> list[list[int]]:
    """Return the large ones among the smallest rings through each of `ring_bonds`."""
    rings: dict[frozenset[int], list[int]] = {}
    for start, goal in sorted(ring_bonds):
        previous, queue = {start: start}, deque([start])
        while goal not in previous:
            atom = queue.popleft()
            for neighbour in neighbours[atom].tolist():
                if neighbour not in previous and (atom, neighbour) != (start, goal):
                    previous[neighbour] = atom
                    queue.append(neighbour)
        ring = [goal]
        while ring[-1] != start:
            ring.append(previous[ring[-1]])
        if len(ring) >= _MIN_THREADABLE_RING_SIZE:
            rings[frozenset(ring)] = ring
    return list(rings.values())
