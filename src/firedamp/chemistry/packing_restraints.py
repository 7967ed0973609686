"""The restraints that keep the molecules of a box intact while their overlaps are removed."""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import sparse

from firedamp.chemistry.bond_criteria import FORMATION_RATIO
from firedamp.chemistry.elements import get_tracking_radii
from firedamp.chemistry.topology import MoleculeTopology, create_adjacency, find_threading_bonds

# Atoms of different molecules start at least the sum of these apart, in Å: three quarters of the
# van der Waals radii, where the repulsion is still of the order of kT in a flame.
HYDROGEN_CLEARANCE, CLEARANCE = 0.85, 1.15
_BOND_MARGIN = 0.1  # Å; the clearance of a large atom exceeds its share of a bond by this

# Relative to the stiffness of a contact: of a 1,2 pair, a 1,3 pair, a 1,4 pair across a bond that
# does not rotate, and one across a bond that does.
BOND_STIFFNESS, _ANGLE_STIFFNESS, _RIGID_STIFFNESS, _TORSION_STIFFNESS = 12.0, 6.0, 2.0, 1.0
_VOLUME_STIFFNESS = 1.5  # divided by the fourth power of the bond length


def get_clearances(numbers: np.ndarray) -> np.ndarray:
    """Return the radii in Å at whose sum atoms with `numbers` are neither bonded nor strained."""
    bond_radii = FORMATION_RATIO * get_tracking_radii(numbers) + _BOND_MARGIN
    return np.where(numbers == 1, HYDROGEN_CLEARANCE, np.maximum(bond_radii, CLEARANCE))


def compute_volumes(positions: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Return the triple products [centre] in Å³ of the bond vectors of `centres` [centre, 4]."""
    return np.linalg.det(positions[centres[:, 1:]] - positions[centres[:, :1]])


class Restraints(NamedTuple):
    """The intramolecular terms of all molecules in a box.

    Attributes:
        numbers: [atom] atomic numbers.
        bonds: [bond, 2] atom indices.
        pairs: [pair, 2] the atoms that are up to three bonds apart, which have no contact force.
        parameters: [pair, 6] as for `add_pair_forces`.
        centres: [centre, 4] an atom and three of its neighbours; twice if it has four.
        centre_parameters: [centre, 2] as for `add_volume_forces`.
        ring_systems: [atom] as in `MoleculeTopology`, and distinct between molecules.
        large_rings: As in `MoleculeTopology`.
    """

    numbers: np.ndarray
    bonds: np.ndarray
    pairs: np.ndarray
    parameters: np.ndarray
    centres: np.ndarray
    centre_parameters: np.ndarray
    ring_systems: np.ndarray
    large_rings: list[np.ndarray]

    def find_threaded_atoms(self, positions: np.ndarray, cell: np.ndarray) -> list[int]:
        """Return the atoms of each threaded ring, and of the bonds through it.

        `positions` [atom, 3] and the periodic `cell` [3, 3] are in Å.
        """
        heavy_bonds, atoms = self.bonds[(self.numbers[self.bonds] > 1).all(axis=1)], []
        for ring in self.large_rings:
            is_foreign = (self.ring_systems[heavy_bonds] != self.ring_systems[ring[0]]).all(axis=1)
            bonds = find_threading_bonds(ring, heavy_bonds[is_foreign], positions, cell)
            if len(bonds):
                atoms += [*ring.tolist(), *bonds.ravel().tolist()]
        return atoms


def create_restraints(molecules: list[tuple[MoleculeTopology, int]]) -> Restraints:
    """Return the restraints of a box that holds these numbers of each molecule, in this order."""
    parts, large_rings, first_atom = [], [], 0
    for topology, count in molecules:
        starts = first_atom + len(topology.atoms) * np.arange(count)[:, None, None]
        first_atom += len(topology.atoms) * count
        pairs, parameters = _list_springs(topology)
        neighbours = map(topology.get_neighbours, range(len(topology.atoms)))
        rows = [
            [atom, *row[start : start + 3]]
            for atom, row in enumerate(neighbours)
            if len(row) <= 4
            for start in range(len(row) - 2)
        ]
        centres, systems = np.array(rows, int).reshape(-1, 4), topology.ring_systems
        parts.append(
            (
                np.tile(topology.atoms.numbers, count),
                (topology.bonds + starts).reshape(-1, 2),
                (pairs + starts).reshape(-1, 2),
                np.tile(parameters, (count, 1)),
                (centres + starts).reshape(-1, 4),
                np.tile(_compute_centre_parameters(topology.atoms.positions, centres), (count, 1)),
                np.where(systems < 0, -1, systems + starts).ravel(),
            )
        )
        large_rings += [
            np.add(ring, start) for ring in topology.large_rings for start in starts.ravel()
        ]
    arrays = [np.concatenate(arrays) for arrays in zip(*parts, strict=True)]
    return Restraints._make([*arrays, large_rings])


def _compute_centre_parameters(positions: np.ndarray, centres: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(positions[centres[:, 1:]] - positions[centres[:, :1]], axis=2)
    stiffnesses = _VOLUME_STIFFNESS / lengths.mean(axis=1) ** 4
    return np.column_stack([compute_volumes(positions, centres), stiffnesses])


def _list_springs(topology: MoleculeTopology) -> tuple[np.ndarray, np.ndarray]:
    atoms, bonded = topology.atoms, topology.adjacency
    rotatable = create_adjacency(np.array([t[:2] for t in topology.torsions], int), len(atoms))
    rigid = bonded @ (bonded > rotatable) @ bonded
    stiffnesses = (BOND_STIFFNESS * bonded).maximum(_ANGLE_STIFFNESS * (bonded @ bonded))
    stiffnesses = sparse.triu(stiffnesses.maximum(_RIGID_STIFFNESS * rigid), k=1, format="coo")
    rigid_pairs = np.column_stack(stiffnesses.coords).astype(int)
    lengths = np.linalg.norm(np.diff(atoms.positions[rigid_pairs], axis=1)[:, 0], axis=1)
    torsion_pairs, gauche_lengths = _list_torsion_pairs(topology)
    parameters = np.zeros((len(rigid_pairs) + len(torsion_pairs), 6))
    parameters[:, 0], parameters[:, 1] = np.append(lengths, gauche_lengths), _TORSION_STIFFNESS
    parameters[: len(rigid_pairs), 1:3] = stiffnesses.data[:, None]
    return np.concatenate([rigid_pairs, torsion_pairs]), parameters


def _list_torsion_pairs(topology: MoleculeTopology) -> tuple[np.ndarray, np.ndarray]:
    """Return the 1,4 pairs across rotatable bonds, and the distances below which they repel.

    That is the gauche distance at a tetrahedral atom, which keeps the torsion staggered, and
    otherwise the cis distance.
    """
    get_neighbours, rows = topology.get_neighbours, []
    for parent, child, _, has_gauche in topology.torsions:
        for first, last in product(get_neighbours(parent), get_neighbours(child)):
            if first != child and last != parent:
                rows.append((first, parent, child, last, has_gauche))
    table = np.array(rows, int).reshape(-1, 5)
    before, axis, after = np.diff(topology.atoms.positions[table[:, :4]], axis=1).swapaxes(0, 1)
    direction = axis / np.linalg.norm(axis, axis=1, keepdims=True)
    axial = np.einsum("px,px->p", before + axis + after, direction)
    radii = np.linalg.norm(np.cross([before, after], direction), axis=2)
    cosines = np.where(table[:, 4], 0.5, 1.0)
    squared = axial**2 + (radii**2).sum(axis=0) - 2 * radii.prod(axis=0) * cosines
    return table[:, [0, 3]], np.sqrt(squared)
