"""Sampling reactions in a short MD run with an expensive, non-periodic method such as GFN2-xTB."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
from ase import Atoms

from firedamp.md.config import MDConfig
from firedamp.md.cpu.engine import CpuEngine
from firedamp.md.force_providers import ForceProvider
from firedamp.utils.errors import CalculationError

# From positions [atom, 3] in Å to the energy in eV and the forces [atom, 3] in eV/Å.
type ForceFunction = Callable[[np.ndarray], tuple[float, np.ndarray]]

_PEAK_TEMPERATURE = 11_000.0  # K; needed to break strong bonds within a picosecond
_TIMESTEP_FS = 0.5
_COUPLING_FS = 15.0  # velocities decay in twice this time
_WALL_STIFFNESS = 2.0  # eV/Å²


class _WalledForceProvider(ForceProvider):
    """Harmonic walls replace the periodic images, which would need Ewald sums."""

    def __init__(self, force_function: ForceFunction, box: Atoms) -> None:
        self._force_function, self._edges = force_function, box.cell.lengths()
        self._energy, self._forces = 0.0, np.zeros_like(box.positions)

    def compute_forces(self, positions: np.ndarray, cell: np.ndarray) -> tuple[float, np.ndarray]:
        with suppress(CalculationError):  # the frames are only candidates, so stale forces suffice
            self._energy, self._forces = self._force_function(positions)
        depths = positions - positions.clip(0, self._edges)
        wall_energy = _WALL_STIFFNESS * (depths**2).sum() / 2
        return self._energy + wall_energy, self._forces - _WALL_STIFFNESS * depths


def run_quench(
    force_function: ForceFunction,
    box: Atoms,
    temperature: float,
    time_fs: float,
    save_every_fs: float,
    seed: int,
) -> list[Atoms]:
    """Heat a small box until it reacts, and cool it again, with Langevin's thermostat.

    That passes through the fuel, its radicals and its products in a few thousand steps.

    Args:
        force_function: Evaluates the atoms in a vacuum. If it raises `CalculationError`, the
            previous forces are used.
        box: The initial positions, in an orthorhombic cell whose faces become walls.
        temperature: The initial and final temperature in K.
        time_fs: The duration of the run.
        save_every_fs: The time between frames.
        seed: Seeds the thermostat.

    Returns:
        The frames, without a cell.
    """
    config = MDConfig(
        temperature=temperature,
        timestep_fs=_TIMESTEP_FS,
        thermostat="langevin",
        coupling_fs=_COUPLING_FS,
        seed=seed,
    )
    provider, atoms = _WalledForceProvider(force_function, box), Atoms(box.numbers, box.positions)
    engine = CpuEngine(provider, atoms, config, track_bonds=False)
    profile = [0, 0.3, 0.5, 1], [temperature, _PEAK_TEMPERATURE, _PEAK_TEMPERATURE, temperature]
    frames = []
    for fraction in np.linspace(0, 1, max(round(time_fs / save_every_fs), 1)):
        engine.set_temperature(np.interp(fraction, *profile))
        engine.run_steps(config.count_steps(save_every_fs))
        frames.append(Atoms(atoms.numbers, engine.positions))
    return frames
