"""Frames from isolated collisions of two or three hot molecules."""

from functools import partial

import numpy as np
from ase import Atoms, units
from scipy.spatial.distance import cdist

from firedamp.active_learning.geometry_sources.inputs import (
    RejectedSample,
    SourceInputs,
    collect_samples,
)
from firedamp.active_learning.geometry_sources.molecule_enumeration import (
    SmilesWeights,
    attach_partner,
    draw_weighted,
    embed_molecule,
    get_colliders,
)

_MAX_ATOMS = 10
_THREE_BODY_FRACTION = 0.25
_TEMPERATURE_RANGE = 1000.0, 7000.0  # K, of the internal motion
_COLLISION_ENERGY_RANGE = 0.2, 7.0  # eV
_START_DISTANCE_RANGE, _END_DISTANCE = (2.4, 3.6), 4.0  # Å
_TIMESTEP, _MAX_STEPS = 0.7 * units.fs, 90
_CONTACT_DECAY_LENGTH = 0.5  # Å, of a frame's sampling weight


def sample_collisions(inputs: SourceInputs, count: int, rng: np.random.Generator) -> list[Atoms]:
    """Return two frames from each collision: one near the closest contact, and one at random.

    Each cluster's `info` has the SMILES of the colliders as `molecules`.
    """
    colliders = get_colliders(inputs.elements, inputs.species)
    return collect_samples(partial(_simulate_collision, inputs, colliders, rng), count)


def _simulate_collision(
    inputs: SourceInputs, colliders: SmilesWeights, rng: np.random.Generator
) -> list[Atoms]:
    molecule_count = 3 if rng.random() < _THREE_BODY_FRACTION else 2
    smiles = [draw_weighted(colliders, rng) for _ in range(molecule_count)]
    molecules = [embed_molecule(text, rng)[0] for text in smiles]
    if sum(map(len, molecules)) > min(_MAX_ATOMS, inputs.max_atoms):
        raise RejectedSample
    atoms, velocities = _aim_molecules(molecules, rng)
    masses, compute_energy = atoms.get_masses()[:, None], inputs.create_energy_function(atoms)
    temperature = np.exp(rng.uniform(*np.log(_TEMPERATURE_RANGE)))
    velocities = rng.normal(velocities, np.sqrt(1.5 * units.kB * temperature / masses))
    molecule_indices = np.repeat(range(molecule_count), list(map(len, molecules)))
    is_intermolecular = molecule_indices[:, None] != molecule_indices

    positions, trajectory, separations = atoms.positions, [], []
    for _ in range(_MAX_STEPS):
        velocities += _TIMESTEP * compute_energy(positions)[1] / masses
        positions = positions + _TIMESTEP * velocities
        trajectory.append((positions - positions.mean(axis=0)).round(5))
        separations.append(cdist(positions, positions)[is_intermolecular].min())
        if separations[-1] > _END_DISTANCE:
            break
    weights = np.exp(-np.array(separations) / _CONTACT_DECAY_LENGTH)
    indices = {draw_weighted(dict(enumerate(weights)), rng), int(rng.integers(len(trajectory)))}
    info = {"kind": "collision", "molecules": ".".join(smiles)}
    return [Atoms(atoms.numbers, trajectory[index], info=info) for index in sorted(indices)]


def _aim_molecules(molecules: list[Atoms], rng: np.random.Generator) -> tuple[Atoms, np.ndarray]:
    """Return all the atoms, and velocities [atom, 3] that send the others at the first molecule."""
    target_molecule, *projectiles = molecules
    atoms, velocities = target_molecule, [np.zeros((len(target_molecule), 3))]
    for projectile in projectiles:
        shuffled = projectile[rng.permutation(len(projectile))]  # any atom may lead
        target = int(rng.integers(len(target_molecule)))
        atoms = attach_partner(atoms, target, shuffled, rng.uniform(*_START_DISTANCE_RANGE), rng)
        direction = rng.normal(atoms.positions[target] - atoms.positions[-len(projectile)], 0.4)
        reduced_mass = 1 / sum(1 / m.get_masses().sum() for m in (projectile, target_molecule))
        speed = np.sqrt(2 * np.exp(rng.uniform(*np.log(_COLLISION_ENERGY_RANGE))) / reduced_mass)
        velocity = speed * direction / np.linalg.norm(direction)
        velocities.append(np.tile(velocity, (len(projectile), 1)))
    return atoms, np.concatenate(velocities)
