"""Extracting clusters of complete molecules from a frame."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from ase import Atoms
from ase.data import chemical_symbols

from firedamp.backends.jit import entry, inline
from firedamp.chemistry.bond_criteria import CLUSTER_BOND_RATIO
from firedamp.chemistry.elements import get_bond_radii
from firedamp.chemistry.fragments import find_fragments
from firedamp.chemistry.graphs import format_hill_formula
from firedamp.geometry.neighbours import find_pairs

_INFINITE_SIZE = 1 << 30  # of a molecule that is bonded to its own periodic image
_SQUARED_TOLERANCE = 0.01  # Å²; two images of a molecule are further apart
# [2, atomic number] random terms of an atom's class hash, for the atom and for each neighbour.
_HASH_TERMS = np.random.default_rng(0).integers(1 << 62, size=(2, len(chemical_symbols)))


class _FrameTopology(NamedTuple):
    """The pairs and molecules of a frame. A molecule's id is its start in `molecule_atoms`."""

    numbers: np.ndarray  # [atom]
    pair_ranges: np.ndarray  # [atom, 2] start and stop of its pairs
    neighbours: np.ndarray  # [pair] atom index
    vectors: np.ndarray  # [pair, 3] Å
    is_bonded: np.ndarray  # [pair]
    is_within_cutoff: np.ndarray  # [pair]
    molecule_ids: np.ndarray  # [atom] -1 until assigned
    molecule_atoms: np.ndarray  # [atom] atom indices, grouped by molecule
    molecule_sizes: np.ndarray  # [molecule id] number of atoms
    offsets: np.ndarray  # [atom, 3] Å from the first atom of its molecule, unwrapped
    cluster_molecules: np.ndarray  # [molecule] the ids in the current cluster
    cluster_shifts: np.ndarray  # [molecule, 3] Å from its centre to their first atoms


class ClusterExtractor:
    """The clusters of a frame. A cluster is every molecule with an atom near a centre atom.

    Args:
        atoms: The frame, periodic or not.
        cutoff: The distance from the centre in Å.
        max_atoms: The size of the largest cluster to extract.

    Attributes:
        sizes: [atom] the size of each atom's cluster; only a lower bound above `max_atoms`.
        classes: [atom] a hash of each atom's element and the elements that are bonded to it.
    """

    def __init__(self, atoms: Atoms, cutoff: float, max_atoms: int) -> None:
        numbers, atom_count = atoms.numbers, len(atoms)
        radii = CLUSTER_BOND_RATIO * get_bond_radii(numbers)
        centres, neighbours, vectors = find_pairs(atoms, max(cutoff, 2 * radii.max()))
        lengths = np.sqrt(np.einsum("px,px->p", vectors, vectors))
        self.max_atoms = max_atoms
        self._topology = _FrameTopology(
            numbers=numbers.astype(np.uint8),
            pair_ranges=np.zeros((atom_count, 2), np.int64),
            neighbours=neighbours,
            vectors=np.ascontiguousarray(vectors),
            is_bonded=lengths < radii[centres] + radii[neighbours],
            is_within_cutoff=lengths < cutoff,
            molecule_ids=np.full(atom_count, -1),
            molecule_atoms=np.zeros(atom_count, np.int64),
            molecule_sizes=np.zeros(atom_count, np.int64),
            offsets=np.zeros((atom_count, 3)),
            cluster_molecules=np.zeros(max_atoms + 1, np.int64),
            cluster_shifts=np.zeros((max_atoms + 1, 3)),
        )
        self.sizes, self.classes = np.zeros(atom_count, np.int64), _HASH_TERMS[0, numbers]
        _build_topology(self._topology, centres, _HASH_TERMS[1], self.sizes, self.classes)

    def get_class_name(self, centre: int) -> str:
        """Return the class of the atom with index `centre`, such as C(H3O) in methanol."""
        topology, pairs = self._topology, slice(*self._topology.pair_ranges[centre])
        partners = topology.numbers[topology.neighbours[pairs][topology.is_bonded[pairs]]]
        symbol = chemical_symbols[topology.numbers[centre]]
        return f"{symbol}({_format_formula(partners)})" if len(partners) else symbol

    def copy_clusters(
        self, centres: np.ndarray, rows: np.ndarray, numbers: np.ndarray, positions: np.ndarray
    ) -> None:
        """Write the clusters of `centres`, which must not exceed `max_atoms`, into padded arrays.

        Args:
            centres: [cluster] atom indices.
            rows: [cluster] the rows to write.
            numbers: [row, max_atoms] receives atomic numbers, padded with 0.
            positions: [row, max_atoms, 3] receives positions in Å, relative to the centre.
        """
        _copy_clusters(self._topology, centres, rows, numbers, positions)

    def extract_cluster(self, centre: int) -> Atoms | None:
        """Return the cluster of the atom with index `centre`, or None if it exceeds `max_atoms`."""
        if self.sizes[centre] > self.max_atoms:
            return None
        numbers = np.zeros((1, self.max_atoms), np.uint8)
        positions = np.zeros((1, self.max_atoms, 3), np.float32)
        self.copy_clusters(np.array([centre]), np.array([0]), numbers, positions)
        return unpad_cluster(numbers[0], positions[0])


def unpad_cluster(numbers: np.ndarray, positions: np.ndarray) -> Atoms:
    """Return the atoms with nonzero `numbers` [atom], with `positions` rounded to 1e-5 Å."""
    return Atoms(numbers[numbers > 0], positions[numbers > 0].astype(float).round(5))


def format_composition(cluster: Atoms) -> str:
    """Return the sorted formulas of the molecules of `cluster`, such as CH4+HO."""
    molecules = find_fragments(cluster, CLUSTER_BOND_RATIO)
    return "+".join(sorted(_format_formula(cluster.numbers[list(atoms)]) for atoms in molecules))


def _format_formula(numbers: np.ndarray) -> str:
    return format_hill_formula(Counter(chemical_symbols[number] for number in numbers))


@entry
def _build_topology(
    topology: _FrameTopology,
    centres: np.ndarray,
    hash_terms: np.ndarray,
    sizes: np.ndarray,
    classes: np.ndarray,
) -> None:
    """Fill `topology` and `sizes`, and add the bonded neighbours' `hash_terms` to `classes`."""
    for pair, centre in enumerate(centres):  # the pairs of each centre are contiguous
        if not topology.pair_ranges[centre, 1]:
            topology.pair_ranges[centre, 0] = pair
        topology.pair_ranges[centre, 1] = pair + 1
        if topology.is_bonded[pair]:
            classes[centre] += hash_terms[topology.numbers[topology.neighbours[pair]]]
    assigned_count = 0
    for atom in range(len(sizes)):
        if topology.molecule_ids[atom] < 0:
            assigned_count = _traverse_molecule(topology, atom, assigned_count)
    for atom in range(len(sizes)):
        sizes[atom] = _collect_molecules(topology, atom)[1]


@inline
def _traverse_molecule(topology: _FrameTopology, first_atom: int, start: int) -> int:
    """Search breadth-first from `first_atom`, into `molecule_atoms[start:stop]`; return `stop`."""
    queue, molecule_ids, offsets = topology.molecule_atoms, topology.molecule_ids, topology.offsets
    queue[start], molecule_ids[first_atom] = first_atom, start
    head, stop, is_infinite = start, start + 1, False
    while head < stop:
        atom = queue[head]
        head += 1
        for pair in range(topology.pair_ranges[atom, 0], topology.pair_ranges[atom, 1]):
            if not topology.is_bonded[pair]:
                continue
            partner, squared_mismatch = topology.neighbours[pair], 0.0
            for axis in range(3):
                offset = offsets[atom, axis] + topology.vectors[pair, axis]
                if molecule_ids[partner] < 0:
                    offsets[partner, axis] = offset
                squared_mismatch += (offsets[partner, axis] - offset) ** 2
            is_infinite |= squared_mismatch > _SQUARED_TOLERANCE
            if molecule_ids[partner] < 0:
                queue[stop], molecule_ids[partner] = partner, start
                stop += 1
    topology.molecule_sizes[start] = _INFINITE_SIZE if is_infinite else stop - start
    return stop


@inline
def _collect_molecules(topology: _FrameTopology, centre: int) -> tuple[int, int]:
    """Fill `cluster_molecules` and `cluster_shifts`; return the numbers of molecules and atoms."""
    molecules, shifts = topology.cluster_molecules, topology.cluster_shifts
    molecules[0] = topology.molecule_ids[centre]
    for axis in range(3):
        shifts[0, axis] = -topology.offsets[centre, axis]
    molecule_count, atom_count = 1, topology.molecule_sizes[molecules[0]]
    for pair in range(topology.pair_ranges[centre, 0], topology.pair_ranges[centre, 1]):
        if atom_count >= len(molecules):
            break
        if not topology.is_within_cutoff[pair]:
            continue
        atom = topology.neighbours[pair]
        molecules[molecule_count] = topology.molecule_ids[atom]
        for axis in range(3):
            shift = topology.vectors[pair, axis] - topology.offsets[atom, axis]
            shifts[molecule_count, axis] = shift
        if _is_new_image(topology, molecule_count):
            atom_count += topology.molecule_sizes[molecules[molecule_count]]
            molecule_count += 1
    return molecule_count, atom_count


@inline
def _is_new_image(topology: _FrameTopology, index: int) -> bool:
    """Whether molecule `index` of the cluster differs from all before it, in id or in shift."""
    molecules, shifts = topology.cluster_molecules, topology.cluster_shifts
    for previous in range(index):
        if molecules[previous] == molecules[index]:
            squared_distance = 0.0
            for axis in range(3):
                squared_distance += (shifts[previous, axis] - shifts[index, axis]) ** 2
            if squared_distance < _SQUARED_TOLERANCE:
                return False
    return True


@entry
def _copy_clusters(
    topology: _FrameTopology,
    centres: np.ndarray,
    rows: np.ndarray,
    numbers: np.ndarray,
    positions: np.ndarray,
) -> None:
    for index, row in enumerate(rows):
        column = 0
        for molecule in range(_collect_molecules(topology, centres[index])[0]):
            start = topology.cluster_molecules[molecule]
            for atom in topology.molecule_atoms[start : start + topology.molecule_sizes[start]]:
                numbers[row, column] = topology.numbers[atom]
                for axis in range(3):
                    positions[row, column, axis] = (
                        topology.offsets[atom, axis] + topology.cluster_shifts[molecule, axis]
                    )
                column += 1
        for padding in range(column, numbers.shape[1]):
            numbers[row, padding] = 0
