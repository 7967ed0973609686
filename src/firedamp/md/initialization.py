"""Starting a run from a structure whose bonds are not known."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from ase import Atoms

from firedamp.chemistry import bonds
from firedamp.chemistry.bond_criteria import DEFAULT_CRITERIA
from firedamp.chemistry.trajectory_bonds import drop_transient_pairs
from firedamp.md.config import MDConfig
from firedamp.md.cpu.engine import CpuEngine
from firedamp.md.force_providers import ForceProvider
from firedamp.md.state import copy_checkpoint_arrays
from firedamp.potential.model import Model
from firedamp.utils.errors import UnphysicalError


def start_from_structure(
    potential: Model | ForceProvider, atoms: Atoms, config: MDConfig, threads: int | None
) -> tuple[CpuEngine, np.ndarray]:
    """Return a `CpuEngine` with these arguments at step 0, and its bonds [bond, 2].

    One frame cannot distinguish a stretched bond from a near miss. If there is such a pair, a
    trial run of up to one bond lifetime decides.
    """
    trial = CpuEngine(potential, atoms, config, threads=threads)
    snapshot, frames = trial.take_snapshot(), _iterate_trial_frames(trial, config)
    pairs = drop_transient_pairs(trial.initial_bonds, atoms, frames, DEFAULT_CRITERIA)
    if not trial.step:
        return trial, pairs
    del trial, frames  # or a large box would need the memory of two runs
    elements = np.unique(atoms.numbers).tolist()
    tracker = bonds.create_bond_tracker(elements, len(atoms), config.timestep_fs)
    bonds.set_bonds(tracker, pairs)
    snapshot.arrays.update(copy_checkpoint_arrays(bonds.get_checkpoint_arrays(tracker), tracker))
    return CpuEngine(potential, atoms, config, threads=threads, snapshot=snapshot), pairs


def _iterate_trial_frames(trial: CpuEngine, config: MDConfig) -> Iterator[Atoms]:
    interval = config.count_steps(bonds.UPDATE_INTERVAL_FS)
    with suppress(UnphysicalError):  # the run itself will raise it again
        for _ in range(config.count_steps(DEFAULT_CRITERIA.lifetime) // interval):
            trial.run_steps(interval)
            yield trial.get_atoms()
