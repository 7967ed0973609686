"""Packing rigid molecules into a periodic cube."""

import math

import numpy as np
from ase import Atoms
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from firedamp.chemistry.packing_restraints import CLEARANCE, create_restraints, get_clearances
from firedamp.chemistry.topology import MoleculeTopology

_MAX_SWEEPS, _MAX_STALLED_SWEEPS = 2000, 150


def pack_rigid_molecules(
    molecules: list[tuple[MoleculeTopology, int]], edge: float, rng: np.random.Generator
) -> np.ndarray | None:
    """Return positions [atom, 3] in Å without overlaps or threaded rings, or None on failure.

    Args:
        molecules: Each molecule, centred on the origin, with the number of its copies.
        edge: The edge of the periodic cube in Å.
        rng: The source of the positions and orientations.
    """
    geometries = [(topology.atoms, count) for topology, count in molecules]
    numbers = np.concatenate([np.tile(atoms.numbers, count) for atoms, count in geometries])
    max_diameter = max(atoms.get_all_distances().max() for atoms, _ in geometries)
    if edge < max_diameter + 2 * max(get_clearances(numbers).max(), CLEARANCE):
        return None  # a molecule could touch its own image
    positions = _pack_molecules(geometries, numbers, edge, rng)
    if positions is None or not any(topology.large_rings for topology, _ in molecules):
        return positions
    threaded_atoms = create_restraints(molecules).find_threaded_atoms(positions, np.eye(3) * edge)
    return None if threaded_atoms else positions


def _pack_molecules(
    molecules: list[tuple[Atoms, int]], numbers: np.ndarray, edge: float, rng: np.random.Generator
) -> np.ndarray | None:
    """Return positions [atom, 3] without overlaps in a cube of `edge` Å, or None on failure.

    The molecules start at random, and damped rigid-body motion then reduces their overlap.
    """
    sizes = np.concatenate([np.full(count, len(molecule)) for molecule, count in molecules])
    molecule_indices, starts = np.repeat(np.arange(len(sizes)), sizes), np.cumsum(sizes) - sizes
    offsets = np.concatenate([np.tile(m.positions, (count, 1)) for m, count in molecules])
    inertia = np.add.reduceat((offsets**2).sum(axis=1), starts)[:, None] + 1
    clearances = get_clearances(numbers)
    centres = rng.uniform(0, edge, (len(sizes), 3))
    rotations = Rotation.from_quat(rng.normal(size=(len(sizes), 4)))
    velocities, angular_velocities = np.zeros_like(centres), np.zeros_like(centres)
    min_overlap, improved_sweep = math.inf, 0
    for sweep in range(_MAX_SWEEPS):
        offsets = np.einsum("axy,ay->ax", rotations.as_matrix()[molecule_indices], offsets)
        positions = centres[molecule_indices] % edge + offsets
        forces, overlap = _compute_repulsion(positions, molecule_indices, clearances, edge)
        if not overlap:
            return positions
        if overlap < 0.9 * min_overlap:
            min_overlap, improved_sweep = overlap, sweep
        elif sweep - improved_sweep > _MAX_STALLED_SWEEPS:
            break
        torques = np.add.reduceat(np.cross(offsets, forces), starts)
        velocities = 0.8 * velocities + 0.5 * np.add.reduceat(forces, starts) / sizes[:, None]
        angular_velocities = 0.8 * angular_velocities + 0.3 * torques / inertia
        centres, rotations = centres + velocities, Rotation.from_rotvec(angular_velocities)
    return None


def _compute_repulsion(
    positions: np.ndarray, molecule_indices: np.ndarray, clearances: np.ndarray, edge: float
) -> tuple[np.ndarray, float]:
    """Return forces [atom, 3] equal to each pair's overlap plus a margin, and the total overlap."""
    margin = 0.1  # Å
    wrapped = positions % edge % edge  # twice, since -1e-17 % edge = edge
    tree = KDTree(wrapped, boxsize=edge, balanced_tree=False)
    cutoff = 2 * max(clearances.max(), CLEARANCE) + margin
    first, second = tree.query_pairs(cutoff, output_type="ndarray").T
    is_intermolecular = molecule_indices[first] != molecule_indices[second]
    first, second = first[is_intermolecular], second[is_intermolecular]
    vectors = positions[second] - positions[first]
    vectors -= edge * np.round(vectors / edge)
    distances = np.linalg.norm(vectors, axis=1)
    overlaps = clearances[first] + clearances[second] - distances
    pair_forces = vectors * ((overlaps + margin).clip(0) / distances)[:, None]
    forces = np.zeros_like(positions)
    np.add.at(forces, second, pair_forces)
    np.subtract.at(forces, first, pair_forces)
    return forces, float(overlaps.clip(0).sum())
