"""Recognizing an unbiased run that is too cold to react."""

import numpy as np
from ase import Atoms

from firedamp.analysis.statistics import GAS_CONSTANT
from firedamp.chemistry.elements import VALENCES
from firedamp.md.bond_graph import build_bond_graph, has_radicals
from firedamp.simulation.settings import RunSettings
from firedamp.utils.units import format_time

INACTIVITY_TIMEOUT_FS = 50_000.0  # without an event, if the estimate has not warned already
_HINT = "`hyperdynamics=True` reaches such times; or raise `temperature`."
# The estimate is good to one or two orders of magnitude, so it must exceed both of these.
_MIN_WAITING_TIME_FS, _MIN_DURATION_RATIO = 2e7, 20
# kcal/mol; typical of weak single bonds, by atomic numbers.
_BOND_ENERGIES = {
    **{(1, 1): 104, (1, 6): 98, (1, 7): 100, (1, 8): 105, (6, 6): 83},
    **{(6, 7): 80, (6, 8): 83, (7, 7): 62, (7, 8): 42, (8, 8): 42},
}
_MULTIPLE_BOND_ENERGY, _HO2_BOND_ENERGY = 119, 49  # O=O, the weakest of its kind, and H-OO
_SCISSION_PREFACTOR = 10.0  # 1/fs
_ABSTRACTION_PREFACTOR = 0.17  # Å³/fs, or 1e14 cm³/mol/s, for each hydrogen atom


def describe_cold_start(atoms: Atoms, pairs: np.ndarray, settings: RunSettings) -> str | None:
    """Return a warning if `atoms` with the bonds `pairs` [bond, 2] cannot be expected to react."""
    if settings.hyperdynamics:
        return None
    temperature = max(settings.temperature, settings.ramp_to or 0)
    waiting_time = estimate_waiting_time(atoms, pairs, temperature)
    threshold = max(_MIN_WAITING_TIME_FS, _MIN_DURATION_RATIO * settings.time_fs)
    if waiting_time is None or waiting_time < threshold:
        return None
    estimate = f"roughly {format_time(float(f'{waiting_time:.0e}'))}"
    estimate = estimate if waiting_time < 1e16 else "over 10 s"
    return (
        f"At {temperature:g} K this mixture is too cold to react in {format_time(settings.time_fs)}"
        f": by typical bond energies, its first reaction takes {estimate}. {_HINT}"
    )


def describe_inactivity(pairs: np.ndarray, settings: RunSettings, step: int) -> str | None:
    """Return a warning for a run with the bonds `pairs` that has had no event up to `step`."""
    is_early = step < settings.count_steps(INACTIVITY_TIMEOUT_FS)
    if settings.hyperdynamics or is_early or not len(pairs):
        return None
    return (
        f"Nothing has reacted in {format_time(step * settings.timestep_fs)}, so this mixture may "
        f"be too cold to react within the time that plain MD can simulate. {_HINT}"
    )


def estimate_waiting_time(atoms: Atoms, pairs: np.ndarray, temperature: float) -> float | None:
    """Estimate the time in fs to the first bond scission, or hydrogen abstraction by O2.

    Args:
        atoms: The elements and the cell.
        pairs: [bond, 2] atom indices.
        temperature: In K.

    Returns:
        None if there are radicals, no bonds, or bonds between other elements than C, H, N and O.
    """
    numbers = atoms.numbers
    elements = np.sort(numbers[pairs], axis=1)
    keys, key_indices = np.unique(elements, axis=0, return_inverse=True)
    key_energies = [_BOND_ENERGIES.get((first, second)) for first, second in keys.tolist()]
    if not len(pairs) or None in key_energies:
        return None
    if has_radicals(numbers, build_bond_graph(pairs, len(atoms))):
        return None
    bond_counts = np.bincount(pairs.ravel(), minlength=len(atoms))
    is_unsaturated = bond_counts < np.array([VALENCES.get(number, 0) for number in numbers])
    is_multiple = is_unsaturated[pairs].all(axis=1)
    energies = np.where(is_multiple, _MULTIPLE_BOND_ENERGY, np.array(key_energies)[key_indices])
    thermal_energy = GAS_CONSTANT * temperature
    rate = _SCISSION_PREFACTOR * np.exp(-energies / thermal_energy).sum()
    if atoms.pbc.all():
        oxygen_count = np.sum((elements == 8).all(axis=1) & (bond_counts[pairs] == 1).all(axis=1))
        barriers = energies[elements[:, 0] == 1] - _HO2_BOND_ENERGY
        collision_rate = _ABSTRACTION_PREFACTOR * oxygen_count / atoms.cell.volume
        rate += collision_rate * np.exp(-barriers / thermal_energy).sum()
    return 1 / rate if rate > 1e-300 else np.inf
