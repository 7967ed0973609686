"""The files of a run.

Trajectory and history are series of closed segments. Each is written before the checkpoint that
counts it, so a run that is killed at any moment leaves readable and consistent files.
"""

import json
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import ase.io
import numpy as np
from ase import Atoms
from ase.constraints import FixAtoms

from firedamp.analysis.frame_sampler import FrameSampler
from firedamp.analysis.history_io import pack_frames, unpack_frames
from firedamp.chemistry.isotopes import get_isotopes
from firedamp.io.h5md_writer import write_h5md
from firedamp.io.result_files import RESULT_FILES
from firedamp.io.segments import CHECKPOINT_FILE, CHECKPOINT_VERSION, get_history_path
from firedamp.md.hyperdynamics.bias import CLOCK_KEY
from firedamp.md.integrator import get_fixed_mask
from firedamp.md.state import Snapshot, Thermo
from firedamp.simulation.history_segment import EMPTY_LOGS, HistorySegment
from firedamp.simulation.run_inputs import SETTINGS_FILE, InputsDirectory
from firedamp.simulation.run_options import RunOptions
from firedamp.simulation.run_outcome import RunOutcome, load_outcome, save_outcome
from firedamp.simulation.settings import RunSettings
from firedamp.utils.atomic_io import (
    link_file,
    load_archive,
    replace_atomically,
    report_corruption,
    save_archive,
)
from firedamp.utils.errors import READ_ERRORS, InputError

FORMAT_VERSION = CHECKPOINT_VERSION  # of the history segments too
START_FILE, FINAL_FILE, FAILURE_FILE = "start.extxyz", "final.extxyz", "failure.extxyz"
_OUTCOME_FILE = "outcome.json"
_FALLBACK_FILE = "fallback.npz"


@dataclass(frozen=True)
class RunCheckpoint:
    """The state from which a run resumes.

    Attributes:
        atoms: The elements, masses, cell and fixed atoms.
        initial_bonds: [bond, 2] atom indices at step 0.
        snapshot: The state of the engine.
        segment_count: The number of history segments up to this state.
        wall_time_s: The time spent in the run loop.
        options: The options with which the run was started.
        model_fingerprint: None in a checkpoint of an earlier release.
    """

    atoms: Atoms
    initial_bonds: np.ndarray
    snapshot: Snapshot
    segment_count: int
    wall_time_s: float
    options: RunOptions
    model_fingerprint: str | None

    @property
    def isotopes(self) -> np.ndarray:
        """[atom] mass numbers, as `get_isotopes` returns them."""
        return get_isotopes(self.atoms.numbers, self.atoms.get_masses())

    @property
    def periodic_cell(self) -> np.ndarray:
        """[3, 3] cell vectors in Å, with zero rows for non-periodic directions."""
        return self.atoms.cell.array * self.atoms.pbc[:, None]


class RunDirectory(InputsDirectory):
    """The directory of a single run or of one replica."""

    description, completion_marker = "a run", CHECKPOINT_FILE
    initial_files = (*InputsDirectory.initial_files, START_FILE, "trajectory", "history")
    output_files = (FINAL_FILE, FAILURE_FILE, _OUTCOME_FILE, _FALLBACK_FILE, *RESULT_FILES)

    @property
    def has_failed(self) -> bool:
        """Whether the run last ended in a failure. Deleting failure.extxyz resets this."""
        return (self / FAILURE_FILE).exists()

    @property
    def has_fallback(self) -> bool:
        """Whether the checkpoint is provisional, and an earlier valid one is kept beside it."""
        return (self / _FALLBACK_FILE).is_file()

    def write_structure(self, name: str, atoms: Atoms) -> None:
        """Write `atoms` as the extended XYZ file `name`."""
        with replace_atomically(self / name) as temporary_path:
            ase.io.write(temporary_path, atoms, format="extxyz")

    def write_outcome(
        self, settings: RunSettings, failure: str | None, *, has_results: bool
    ) -> None:
        """Record how the run with `settings` ended; see `RunOutcome`."""
        outcome = RunOutcome(
            failure=failure,
            time_fs=settings.time_fs,
            allow_extrapolation=settings.allow_extrapolation,
            has_results=has_results,
        )
        save_outcome(self / _OUTCOME_FILE, outcome)

    def read_outcome(self) -> RunOutcome | None:
        """Return None while the run is in progress, and for a run of the first release."""
        return load_outcome(self / _OUTCOME_FILE)

    def clear_outcome(self) -> None:
        """Delete the files that describe how the run last ended."""
        for name in FINAL_FILE, FAILURE_FILE, _OUTCOME_FILE:
            (self / name).unlink(missing_ok=True)

    def read_failure(self) -> str | None:
        """Return the error message, if the run has failed."""
        if not self.has_failed:
            return None
        outcome, message = self.read_outcome(), None
        if outcome:
            message = outcome.failure
        else:  # the first release kept the message only among its results
            with suppress(*READ_ERRORS):
                message = json.loads((self / "summary.json").read_bytes())["failure"]
        return str(message or f"The run became unphysical; {FAILURE_FILE} has the frame.")

    def read_step(self) -> int:
        """Return the step of the checkpoint, or 0 if there is no readable one."""
        with suppress(InputError):
            header, _ = load_archive(self / CHECKPOINT_FILE, "checkpoint", FORMAT_VERSION)
            return header.get("step", 0)
        return 0

    def read_time_fs(self, settings: RunSettings) -> float:
        """Return the physical time of the checkpoint, or 0 if there is no readable one."""
        with suppress(InputError):
            header, _ = load_archive(self / CHECKPOINT_FILE, "checkpoint", FORMAT_VERSION)
            return header.get("time_fs", header.get("step", 0) * settings.timestep_fs)
        return 0.0

    def write_checkpoint(self, checkpoint: RunCheckpoint, settings: RunSettings) -> None:
        """Replace the checkpoint. Its segments must have been written."""
        atoms, snapshot = checkpoint.atoms, checkpoint.snapshot
        header = {
            "step": snapshot.step,
            "thermo": snapshot.thermo,
            "closest_approach": snapshot.closest_approach,
            "segments": checkpoint.segment_count,
            "seconds": checkpoint.wall_time_s,
            "settings": settings.model_dump(exclude={"time_fs", "allow_extrapolation"}),
            "model_fingerprint": checkpoint.model_fingerprint,
            "recipe": checkpoint.options.to_stored_dict(),
        }
        if settings.hyperdynamics:  # the last step passes the stop time
            header["time_fs"] = min(float(snapshot.arrays[CLOCK_KEY]), settings.time_fs)
        arrays = {
            "numbers": atoms.numbers,
            "masses": atoms.get_masses(),
            "cell": atoms.cell.array,
            "pbc": atoms.pbc,
            "first_bonds": checkpoint.initial_bonds,
            **snapshot.arrays,  # its cell is the current one
        }
        if (is_fixed := get_fixed_mask(atoms)).any():
            arrays["is_fixed"] = is_fixed
        save_archive(self / CHECKPOINT_FILE, "checkpoint", FORMAT_VERSION, header, arrays)
        self.mark_initialized()

    def read_checkpoint(self) -> tuple[RunCheckpoint, RunSettings]:
        """Return the checkpoint, and its settings with the duration in settings.toml."""
        path = self / CHECKPOINT_FILE
        header, arrays = load_archive(path, "checkpoint", FORMAT_VERSION)
        with report_corruption(path, "checkpoint"):
            atoms = Atoms(**{key: arrays.pop(key) for key in ("numbers", "masses", "cell", "pbc")})
            if "is_fixed" in arrays:
                atoms.set_constraint(FixAtoms(mask=arrays.pop("is_fixed")))
            initial_bonds = arrays.pop("first_bonds")
            arrays["positions"] = arrays["positions"].reshape(len(atoms), 3)
            thermo = Thermo(*header["thermo"])
            checkpoint = RunCheckpoint(
                atoms=atoms,
                initial_bonds=initial_bonds,
                snapshot=Snapshot(header["step"], thermo, header["closest_approach"], arrays),
                segment_count=header["segments"],
                wall_time_s=header["seconds"],
                options=RunOptions(**header["recipe"]),
                model_fingerprint=header.get("model_fingerprint"),
            )
            settings = RunSettings(**header["settings"], time_fs=1)
        current = self._read_current_options(checkpoint.options)
        settings = settings.model_copy(update={"allow_extrapolation": current.allow_extrapolation})
        return checkpoint, settings.with_duration(current.get_value("time"))

    def keep_fallback(self) -> None:
        """Keep the current checkpoint as the fallback for a provisional one that follows."""
        link_file(self / CHECKPOINT_FILE, self / _FALLBACK_FILE)

    def discard_fallback(self) -> None:
        """Delete the fallback checkpoint, if there is one."""
        (self / _FALLBACK_FILE).unlink(missing_ok=True)

    def restore_fallback(self) -> None:
        """Roll the run back to the fallback checkpoint, and delete the later segments."""
        header, _ = load_archive(self / _FALLBACK_FILE, "checkpoint", FORMAT_VERSION)
        (self / _FALLBACK_FILE).replace(self / CHECKPOINT_FILE)
        for index in count(header["segments"]):
            trajectory_path, history_path = self._get_segment_paths(index)
            if not history_path.exists():
                break
            trajectory_path.unlink(missing_ok=True)
            history_path.unlink()

    def write_segment(
        self, index: int, segment: HistorySegment, atoms: Atoms, timestep_fs: float
    ) -> None:
        """Write the history file number `index`, and a trajectory file if there are frames."""
        trajectory_path, history_path = self._get_segment_paths(index)
        trajectory_path.parent.mkdir(exist_ok=True)
        history_path.parent.mkdir(exist_ok=True)
        trajectory_path.unlink(missing_ok=True)  # of a run that was killed before its checkpoint
        if segment.frames:
            steps = np.array(list(segment.frames))
            positions, cells, times_fs = map(np.array, zip(*segment.frames.values(), strict=True))
            with replace_atomically(trajectory_path) as temporary_path:
                write_h5md(
                    temporary_path,
                    atoms,
                    steps,
                    timestep_fs,
                    positions,
                    cells=cells,
                    times_fs=times_fs,
                )
        header, arrays = pack_frames(segment.event_frames, segment.snapshots)
        arrays |= {name: segment.get_log(name) for name in EMPTY_LOGS}
        arrays["steps"] = np.array(list(segment.rows), np.int64)
        arrays["thermo"] = np.reshape(list(segment.rows.values()), (-1, len(Thermo._fields)))
        save_archive(history_path, "history", FORMAT_VERSION, header, arrays)

    def read_history(self, segment_count: int, frame_sampler: FrameSampler) -> HistorySegment:
        """Return the joined rows and logs of the first `segment_count` segments.

        Their event frames and snapshots are added to `frame_sampler`.
        """
        joined = HistorySegment()
        for index in range(segment_count):
            _, path = self._get_segment_paths(index)
            header, arrays = load_archive(path, "history", FORMAT_VERSION)
            with report_corruption(path, "history"):
                rows = zip(arrays["steps"].tolist(), arrays["thermo"].tolist(), strict=True)
                joined.rows |= {step: Thermo(*row) for step, row in rows}
                arrays.setdefault("conditions", EMPTY_LOGS["conditions"])  # optional in version 1
                for name in EMPTY_LOGS:
                    joined.logs[name].append(arrays[name])
                unpack_frames(frame_sampler, header, arrays)
        return joined

    def _read_current_options(self, initial: RunOptions) -> RunOptions:
        """Only `time` and `allow_extrapolation` may differ from the `initial` options."""
        current = self.read_run_options()
        if difference := initial.find_difference(current, "time"):
            raise InputError(
                f"This run has {difference}; put that back in {self / SETTINGS_FILE}. "
                f"For other settings, start a new run from its {FINAL_FILE} with `start`."
            )
        return current

    def _get_segment_paths(self, index: int) -> tuple[Path, Path]:
        return self / "trajectory" / f"{index:06}.h5md", get_history_path(self.path, index)
