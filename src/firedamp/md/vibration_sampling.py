"""Thermal geometries for the molecules of a large gas, from the MD of a sample of them.

In the canonical ensemble, positions are independent of velocities, and the geometry of a gas
molecule is nearly independent of its neighbours. So a copy of a molecule may take the geometry of
any other copy that has been thermalized, and keep its own position, orientation and velocities.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from ase import Atoms
from scipy.spatial import KDTree

from firedamp.chemistry.packing_restraints import get_clearances

SAMPLE_ATOMS = 4_000
_MAX_SAMPLE_FRACTION = 0.25  # a larger sample saves too little time
_MAX_NUMBER_DENSITY = 0.03  # atoms/Å³; about a third of that of a liquid
_MAX_SPECIES = 100
_MAX_RADIUS = 10.0  # Å, of a molecule
_GEOMETRY_TOLERANCE = 1e-4  # Å²; between rigid copies, on squared radii and displacements
_MIN_CLEARANCE_FRACTION = 0.85  # of the packing's clearances; a closer contact is drawn again
_MAX_ROUNDS = 30


def sample_thermal_positions(
    atoms: Atoms,
    molecule_indices: np.ndarray,
    thermalize: Callable[[Atoms], np.ndarray],
    rng: np.random.Generator,
    sample_atoms: int = SAMPLE_ATOMS,
) -> np.ndarray | None:
    """Return the positions [atom, 3] in Å of `atoms`, with a thermal geometry for each molecule.

    Args:
        atoms: Molecules at their rest geometries.
        molecule_indices: [atom] the molecule of each atom.
        thermalize: Returns the unwrapped positions of some of the molecules after MD.
        rng: Assigns the sampled geometries to the molecules.
        sample_atoms: The approximate number of atoms that `thermalize` receives.

    Returns:
        None unless `atoms` is a large gas in a rectangular periodic cell, in which the rigid copies
        of each species are consecutive and have room for their vibrations.
    """
    fraction = sample_atoms / len(atoms)
    if (
        fraction > _MAX_SAMPLE_FRACTION
        or not (atoms.pbc.all() and atoms.cell.orthorhombic)
        or len(atoms) > _MAX_NUMBER_DENSITY * atoms.cell.volume
        or atoms.constraints
        or (groups := _group_rigid_copies(atoms, molecule_indices)) is None
    ):
        return None
    samples = [group[: int(np.ceil(fraction * len(group)))] for group in groups]
    sample_indices = np.concatenate([sample.ravel() for sample in samples])
    sampled_positions = atoms.positions.copy()
    sampled_positions[sample_indices] = thermalize(atoms[sample_indices])

    positions, is_pending = atoms.positions.copy(), np.ones(len(atoms), bool)
    for _ in range(_MAX_ROUNDS):
        for group, sample in zip(groups, samples, strict=True):
            targets = group[is_pending[group].any(axis=1)]
            sources = sample[rng.integers(len(sample), size=len(targets))]
            positions[targets] = _superpose(sampled_positions[sources], atoms.positions[targets])
            is_pending[targets] = True
        is_pending = _find_close_contacts(atoms, positions, molecule_indices, is_pending)
        if not is_pending.any():
            return positions
    return None


def _group_rigid_copies(atoms: Atoms, molecule_indices: np.ndarray) -> list[np.ndarray] | None:
    """Return the atom indices [molecule, atom] of each run of copies; None if unsuitable."""
    if (np.diff(molecule_indices) < 0).any():
        return None
    sizes = np.bincount(molecule_indices)
    starts = np.cumsum(sizes) - sizes
    centroids = np.add.reduceat(atoms.positions, starts) / sizes[:, None]
    squared_radii = np.square(atoms.positions - centroids[molecule_indices]).sum(axis=1)
    if squared_radii.max() > min(_MAX_RADIUS, atoms.cell.lengths().min() / 4) ** 2:
        return None  # a solid, a polymer, or a molecule that a face of the cell divides
    # Each atom is compared with the same atom of the previous molecule.
    previous = (np.arange(len(atoms)) - sizes[molecule_indices]).clip(0)
    is_different = np.abs(squared_radii - squared_radii[previous]) > _GEOMETRY_TOLERANCE
    for values in atoms.numbers, atoms.get_masses():
        is_different |= values != values[previous]
    is_first = np.logical_or.reduceat(is_different, starts) | (np.diff(sizes, prepend=0) != 0)
    if is_first.sum() > _MAX_SPECIES:
        return None
    bounds = pairwise([*starts[is_first], len(atoms)])
    groups = [
        np.arange(start, stop).reshape(-1, sizes[molecule_indices[start]]) for start, stop in bounds
    ]
    for group in groups:  # enantiomers have equal radii
        copies = atoms.positions[group]
        if np.square(_superpose(copies[:1], copies) - copies).max() > _GEOMETRY_TOLERANCE:
            return None
    return groups


def _superpose(geometries: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Translate and rotate `geometries` [molecule, atom, 3] onto `targets`, by Kabsch's method."""
    centroids = targets.mean(axis=1, keepdims=True)
    centred = geometries - geometries.mean(axis=1, keepdims=True)
    left, _, right = np.linalg.svd(centred.swapaxes(1, 2) @ (targets - centroids))
    left[..., 2] *= np.linalg.det(left @ right)[:, None]  # a reflection would invert a stereocentre
    return centred @ left @ right + centroids


def _find_close_contacts(
    atoms: Atoms, positions: np.ndarray, molecule_indices: np.ndarray, is_moved: np.ndarray
) -> np.ndarray:
    """Return the mask [atom] of both atoms of each close contact of a moved atom."""
    edges, moved = atoms.cell.lengths(), np.flatnonzero(is_moved)
    radii = _MIN_CLEARANCE_FRACTION * get_clearances(atoms.numbers)
    wrapped = positions % edges % edges  # twice, since -1e-17 % edge = edge
    moved_tree, tree = (
        KDTree(points, boxsize=edges, balanced_tree=False) for points in (wrapped[moved], wrapped)
    )
    pairs = moved_tree.sparse_distance_matrix(tree, 2 * radii.max(), output_type="ndarray")
    first, second = moved[pairs["i"]], pairs["j"]
    is_close = pairs["v"] < radii[first] + radii[second]
    is_close &= molecule_indices[first] != molecule_indices[second]
    in_contact = np.zeros(len(atoms), bool)
    in_contact[first[is_close]] = in_contact[second[is_close]] = True
    return in_contact
