"""The energy that collisions remove from a molecule at its reaction threshold.

What counts is the energy that is available to the reaction: the total energy less the rotational
energy that the transition state must keep at the same angular momentum.
"""

from functools import partial

import numpy as np
from scipy.spatial.transform import Rotation

from firedamp.kinetics.stationary_points.point import StationaryPoint
from firedamp.kinetics.stationary_points.surface import PotentialSurface
from firedamp.kinetics.trajectories.propagation import (
    PhasePoints,
    compute_distances,
    draw_velocities,
    propagate_trajectories,
)
from firedamp.kinetics.trajectories.thermal_sampling import get_masses
from firedamp.utils.units import BOLTZMANN

_MOLECULE_COUNT = 160
_SPEED_BIAS = 1.4  # fast collisions transfer the most and cost the least, so they are oversampled
_MIXING_TIME, _MAX_COLLISION_TIME = 100.0, 500.0  # fs
_CLEARANCE = 3.4  # Å between the two molecules' outermost atoms, at the start of a collision
_MAX_EXPANSION = 1.5  # Å; a molecule that has grown by more has dissociated


def compute_deactivation_rate(
    surface: PotentialSurface,
    molecule: StationaryPoint,
    collider: StationaryPoint,
    threshold: float,
    inertia_ratio: float,
    temperature: float,
    count: int,
) -> float:
    """Return the effective rate of strong collisions in Å³/fs; 0 if every molecule dissociates.

    A collision that removes ΔE counts as (1 - exp(-ΔE / kT))² of a strong one, which is exact both
    for large transfers and in the limit of diffusion.

    Args:
        surface: The potential.
        molecule: A minimum with at least three atoms.
        collider: The minimum of the bath gas.
        threshold: The available energy of `molecule`, in eV.
        inertia_ratio: Its moment of inertia over that of the transition state, from 0 to below 1.
        temperature: That of the bath gas and of the angular momenta, in K.
        count: The number of collisions.
    """
    rng, thermal_energy = np.random.default_rng(0), BOLTZMANN * temperature
    masses, collider_masses = get_masses(molecule.numbers), get_masses(collider.numbers)
    hot = _sample_hot_molecules(surface, molecule, threshold, inertia_ratio, thermal_energy, rng)
    if not len(hot.positions):
        return 0.0
    hot = hot.select(np.arange(count) % len(hot.positions))
    rotations, collider_rotations = (Rotation.random(count, rng=rng).as_matrix() for _ in range(2))
    geometries = [
        _centre(point.positions, get_masses(point.numbers)) for point in (molecule, collider)
    ]
    radius = _CLEARANCE + sum(np.linalg.norm(geometry, axis=1).max() for geometry in geometries)

    # The collider enters a sphere around the molecule, along -x, with flux-weighted velocities.
    reduced_mass = 1 / (1 / masses.sum() + 1 / collider_masses.sum())
    speed = np.sqrt(thermal_energy / reduced_mass)
    inward = rng.rayleigh(_SPEED_BIAS * speed, count)
    importance = _SPEED_BIAS**2 * np.exp((_SPEED_BIAS**-2 - 1) * (inward / speed) ** 2 / 2)
    approach = np.column_stack([-inward, rng.normal(0, speed, (count, 2))])
    thermal = draw_velocities(collider_masses, np.full(count, thermal_energy), rng)
    start = PhasePoints(
        np.hstack([hot.positions @ rotations, geometries[1] @ collider_rotations + [radius, 0, 0]]),
        np.hstack(
            [hot.velocities @ rotations, _centre(thermal, collider_masses) + approach[:, None]]
        ),
    )
    size = len(masses)
    weights = np.append(-masses / masses.sum(), collider_masses / collider_masses.sum())
    end, _ = propagate_trajectories(
        partial(surface.evaluate, np.append(molecule.numbers, collider.numbers)),
        np.append(masses, collider_masses),
        start,
        _MAX_COLLISION_TIME,
        lambda _, positions: np.linalg.norm(weights @ positions, axis=1) > radius,
        check_interval=2,
    )
    moment = np.sqrt(np.linalg.eigvalsh(_compute_inertia_tensor(geometries[0], masses))[1:].prod())

    def compute_unavailable_energy(states: PhasePoints) -> np.ndarray:
        """Unlike the hot molecule's own energy, these terms have little integration error."""
        translation = reduced_mass * ((weights @ states.velocities) ** 2).sum(axis=1) / 2
        internal = _centre(states.velocities[:, size:], collider_masses)
        kinetic = (internal**2).sum(axis=2) @ collider_masses / 2
        potential = surface.evaluate(collider.numbers, states.positions[:, size:])[0]
        momenta = masses @ np.cross(
            _centre(states.positions[:, :size], masses), states.velocities[:, :size]
        )
        rotation = inertia_ratio * (momenta**2).sum(axis=1) / (2 * moment)
        return translation + kinetic + potential + rotation

    losses = compute_unavailable_energy(end) - compute_unavailable_energy(start)
    flux = 4 * np.pi * radius**2 * speed / np.sqrt(2 * np.pi)
    return float(flux * np.mean(importance * np.expm1(-losses.clip(0) / thermal_energy) ** 2))


def _sample_hot_molecules(
    surface: PotentialSurface,
    molecule: StationaryPoint,
    threshold: float,
    inertia_ratio: float,
    thermal_energy: float,
    rng: np.random.Generator,
) -> PhasePoints:
    """Return molecules at rest at the origin, with the Boltzmann distribution at `threshold`."""
    masses = get_masses(molecule.numbers)
    geometry = _centre(molecule.positions, masses)
    moments, axes = np.linalg.eigh(_compute_inertia_tensor(geometry, masses))
    geometry, moments = geometry @ axes, moments[1:]  # the first axis is that of least inertia
    fractions = np.linspace(0, 1, 2000, endpoint=False)
    candidates = threshold * fractions / (1 - inertia_ratio)
    weights = (1 - fractions) ** (3 * len(masses) - 6.5)
    weights *= np.exp(-inertia_ratio * candidates / thermal_energy)
    rotational = rng.choice(candidates, _MOLECULE_COUNT, p=weights / weights.sum())

    def compute_rotation(angular_velocities: np.ndarray) -> np.ndarray:
        return np.cross(np.pad(angular_velocities, ((0, 0), (1, 0)))[:, None], geometry)

    velocities = _centre(draw_velocities(masses, np.ones(_MOLECULE_COUNT), rng), masses)
    velocities -= compute_rotation((masses @ np.cross(geometry, velocities))[:, 1:] / moments)
    active = threshold - (1 - inertia_ratio) * rotational
    velocities *= np.sqrt(2 * active / ((velocities**2).sum(axis=2) @ masses))[:, None, None]
    angles = rng.uniform(0, 2 * np.pi, _MOLECULE_COUNT)
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    velocities += compute_rotation(np.sqrt(2 * rotational[:, None] / moments) * directions)
    start = PhasePoints(np.tile(geometry, (_MOLECULE_COUNT, 1, 1)), velocities)
    end, _ = propagate_trajectories(
        partial(surface.evaluate, molecule.numbers), masses, start, _MIXING_TIME
    )
    before, after = (
        compute_distances(s.positions, s.positions).max(axis=(1, 2)) for s in (start, end)
    )
    return end.select(after < before + _MAX_EXPANSION)


def _centre(vectors: np.ndarray, masses: np.ndarray) -> np.ndarray:
    """Return `vectors` [..., atom, 3] relative to their mass-weighted mean."""
    return vectors - np.average(vectors, axis=-2, weights=masses, keepdims=True)


def _compute_inertia_tensor(geometry: np.ndarray, masses: np.ndarray) -> np.ndarray:
    second_moments = geometry.T * masses @ geometry
    return np.trace(second_moments) * np.eye(3) - second_moments
