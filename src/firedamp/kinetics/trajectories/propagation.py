"""Velocity Verlet for many isolated copies of one system, each with its own end."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

TIMESTEP = 0.5  # fs
# A batch is rebuilt without its finished trajectories once fewer than this fraction are running.
_MIN_RUNNING_FRACTION = 0.8

# From positions [batch, atom, 3] in Å to energies [batch] in eV and forces in eV/Å.
type ForceFunction = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]
# From trajectory indices [batch] and their positions to whether each has finished.
type StopCondition = Callable[[np.ndarray, np.ndarray], np.ndarray]


class PhasePoints(NamedTuple):
    """The states of a batch of trajectories.

    Attributes:
        positions: [trajectory, atom, 3] in Å.
        velocities: [trajectory, atom, 3] in Å/fs.
    """

    positions: np.ndarray
    velocities: np.ndarray

    def select(self, indices: np.ndarray) -> "PhasePoints":
        """Return a copy of the trajectories at `indices`, which may be a boolean mask."""
        return PhasePoints(self.positions[indices], self.velocities[indices])


def draw_velocities(
    masses: np.ndarray, thermal_energies: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Return Maxwell velocities [batch, atom, 3] in Å/fs.

    Args:
        masses: [atom] in eV fs²/Å².
        thermal_energies: [batch] kT in eV.
        rng: The source of random numbers.
    """
    widths = np.sqrt(thermal_energies[:, None] / masses)[..., None]
    return widths * rng.standard_normal((len(thermal_energies), len(masses), 3))


def compute_distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the distances [batch, m, n] between positions [batch, m, 3] and [batch, n, 3]."""
    vectors = first[:, :, None] - second[:, None]
    return np.sqrt(np.einsum("bijx,bijx->bij", vectors, vectors))


def propagate_trajectories(
    compute_forces: ForceFunction,
    masses: np.ndarray,
    start: PhasePoints,
    duration: float,
    is_finished: StopCondition | None = None,
    check_interval: int = 1,
    timestep: float = TIMESTEP,
) -> tuple[PhasePoints, np.ndarray]:
    """Integrate each trajectory until `is_finished` holds, or for `duration` fs.

    Args:
        compute_forces: The potential.
        masses: [atom] in eV fs²/Å².
        start: The initial states.
        duration: The longest time in fs.
        is_finished: The condition that ends a trajectory; None for no condition.
        check_interval: The number of steps between two calls of `is_finished`.
        timestep: In fs.

    Returns:
        The final states, and the time [trajectory] in fs at which each finished, which is
        infinite for one that ran for all of `duration`.
    """
    indices = np.arange(len(start.positions))
    end, end_times = start.select(indices), np.full(len(indices), np.inf)
    if not len(indices):
        return end, end_times
    positions, velocities = start.select(indices)
    half_kicks = 0.5 * timestep / masses[:, None] * np.ones_like(positions)
    kicks, is_running = half_kicks * compute_forces(positions)[1], np.ones(len(indices), bool)
    for step in range(1, round(duration / timestep) + 1):
        velocities += kicks
        positions += timestep * velocities
        kicks = half_kicks * compute_forces(positions)[1]
        velocities += kicks
        if is_finished is None or step % check_interval:
            continue
        rows = np.flatnonzero(is_running)
        rows = rows[is_finished(indices[rows], positions[rows])]
        if not len(rows):
            continue
        finished = indices[rows]
        end.positions[finished], end.velocities[finished] = positions[rows], velocities[rows]
        end_times[finished], is_running[rows] = step * timestep, False
        velocities[rows] = kicks[rows] = half_kicks[rows] = 0  # frozen until the batch is rebuilt
        if not is_running.any():
            break
        if is_running.mean() < _MIN_RUNNING_FRACTION:
            indices, positions, velocities, kicks, half_kicks, is_running = (
                array[is_running]
                for array in (indices, positions, velocities, kicks, half_kicks, is_running)
            )
    end.positions[indices[is_running]] = positions[is_running]
    end.velocities[indices[is_running]] = velocities[is_running]
    return end, end_times
