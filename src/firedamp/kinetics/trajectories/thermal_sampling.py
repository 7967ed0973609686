"""Classical canonical geometries of one molecule, with its full anharmonicity."""

from typing import NamedTuple

import numpy as np
from ase.data import atomic_masses

from firedamp.kinetics.trajectories.connectivity import find_bonds
from firedamp.kinetics.trajectories.propagation import (
    ForceFunction,
    PhasePoints,
    compute_distances,
    draw_velocities,
    propagate_trajectories,
)
from firedamp.utils.units import AMU, BOLTZMANN

_REPLICA_COUNT = 24  # per temperature
# Each cycle draws new velocities, and halves what the potential energy lacks of its thermal mean.
_EQUILIBRATION_CYCLES, _SAMPLING_CYCLES = 6, 8
_CYCLE_TIMES = 6.0, 18.0  # fs; the length is random, so that no vibration is resonant with it


class ThermalEnsemble(NamedTuple):
    """Geometries of one molecule at several temperatures.

    Attributes:
        numbers: [atom] atomic numbers.
        bonds: [atom, atom] the bond matrix.
        positions: [temperature, sample, atom, 3] in Å.
        energies: [temperature, sample] potential energies in eV.
    """

    numbers: np.ndarray
    bonds: np.ndarray
    positions: np.ndarray
    energies: np.ndarray


def get_masses(numbers: np.ndarray) -> np.ndarray:
    """Return the masses [atom] in eV fs²/Å² of the atomic `numbers`."""
    return AMU * atomic_masses[numbers]


def sample_thermal_ensemble(
    compute_forces: ForceFunction,
    numbers: np.ndarray,
    positions: np.ndarray,
    temperatures: np.ndarray,
    rng: np.random.Generator,
) -> ThermalEnsemble:
    """Sample by Andersen dynamics, rejecting each cycle that ends with other bonds.

    Args:
        compute_forces: The potential of this molecule.
        numbers: [atom] atomic numbers.
        positions: [atom, 3] its minimum, in Å.
        temperatures: [temperature] in K.
        rng: The source of random numbers.
    """
    bonds = find_bonds(numbers, compute_distances(positions[None], positions[None]))[0]
    replica_count = _REPLICA_COUNT if len(numbers) > 1 else 1
    cycle_count = _EQUILIBRATION_CYCLES + _SAMPLING_CYCLES if len(numbers) > 1 else 1
    thermal_energies = np.repeat(BOLTZMANN * temperatures, replica_count)
    masses, current = get_masses(numbers), np.tile(positions, (len(thermal_energies), 1, 1))
    samples = []
    for _ in range(cycle_count):
        start = PhasePoints(current, draw_velocities(masses, thermal_energies, rng))
        end, _ = propagate_trajectories(compute_forces, masses, start, rng.uniform(*_CYCLE_TIMES))
        new_bonds = find_bonds(numbers, compute_distances(end.positions, end.positions))
        is_intact = (new_bonds == bonds).all(axis=(1, 2))
        current = np.where(is_intact[:, None, None], end.positions, current)
        current -= current.mean(axis=1, keepdims=True)
        samples.append(current.copy())
    geometries = np.stack(samples[-_SAMPLING_CYCLES:], axis=1).reshape(-1, len(numbers), 3)
    return ThermalEnsemble(
        numbers,
        bonds,
        geometries.reshape(len(temperatures), -1, len(numbers), 3),
        compute_forces(geometries)[0].reshape(len(temperatures), -1),
    )
