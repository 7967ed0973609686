"""The run loop: it advances an engine, records its history, and writes checkpoints.

An atom with too many bonds may recover, or may prove to be an instability. A state is *valid* if it
has no such atom, or if each has recovered since. A failed run keeps its last valid state.
"""

import logging
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from firedamp.analysis.events import SpeciesTracker
from firedamp.analysis.frame_sampler import EVENT_FRAME_INTERVAL_FS, FrameSampler
from firedamp.chemistry.bond_criteria import DEFAULT_CRITERIA
from firedamp.chemistry.bonds import UPDATE_INTERVAL_FS
from firedamp.md.state import MDEngine, Snapshot
from firedamp.simulation.cold_start import (
    INACTIVITY_TIMEOUT_FS,
    describe_cold_start,
    describe_inactivity,
)
from firedamp.simulation.history_segment import HistorySegment, TrajectoryFrame
from firedamp.simulation.limits import DeviationMonitor, DriftMonitor
from firedamp.simulation.model_checks import (
    DEVIATION_CHECK_INTERVAL,
    ModelChecks,
    check_model_deviation,
)
from firedamp.simulation.run_directory import FAILURE_FILE, FINAL_FILE, RunCheckpoint, RunDirectory
from firedamp.simulation.settings import RunSettings
from firedamp.utils.errors import UnphysicalError
from firedamp.utils.signals import defer_stop_signals

CHECKPOINT_INTERVAL_S = 30.0
_MAX_BUFFERED_POSITIONS = 4_000_000  # 48 MB
_MAX_LISTED_SPECIES = 8
_INSTABILITY_HINT = (
    "Either the model has a hole here, or the time step is too long for this temperature."
)


class RunProgress(NamedTuple):
    """The argument of a single run's progress callback."""

    system: str
    time_fs: float
    total_fs: float
    ns_per_day: float
    temperature: float  # K
    most_common_species: list[tuple[str, int]]  # names and counts
    boost: float | None = None  # physical time over MD time, under hyperdynamics


class _CheckpointCandidate(NamedTuple):
    """A state with overbonded atoms, which is valid once each of them has recovered."""

    snapshot: Snapshot
    confirmed_step: int  # as `MDEngine.confirmed_step`
    change_count: int  # the length of `Recorder._uncommitted_changes` at that step


def get_next_pause(settings: RunSettings, step: int) -> int:
    """Return the first step after `step` at which there is something to record."""
    intervals = (
        settings.row_interval,
        settings.frame_interval,
        settings.count_steps(EVENT_FRAME_INTERVAL_FS),
        DEVIATION_CHECK_INTERVAL,
    )
    return min(settings.step_count, *(step + interval - step % interval for interval in intervals))


def run_recorders(
    recorders: Sequence["Recorder"],
    progress: Callable[[RunProgress], None],
    should_stop: Callable[[], bool],
) -> None:
    """Run to the end, or until a signal arrives or `should_stop` returns true. Then save.

    The runs must have the same time settings. They pause at the same steps.

    Raises:
        Stopped: After saving, if a signal arrived.
    """

    def stop_recorders() -> None:
        for recorder in recorders:
            recorder.stop()

    with defer_stop_signals(stop_recorders) as stop_request:
        for recorder in recorders:
            recorder.start()
        while (running := [r for r in recorders if r.is_running]) and not (
            stop_request.is_set() or should_stop()
        ):
            slowest = min(running, key=lambda recorder: recorder.engine.step)
            step = slowest.engine.step
            pause = min(get_next_pause(slowest.settings, step), step + slowest.engine.chunk_steps)
            for recorder in running:
                recorder.run_until(pause)
            progress(slowest.get_progress())


class Recorder:
    """Holds the history of a run up to its checkpoint, and what the engine has done since.

    Args:
        directory: Where the history and the checkpoints are stored.
        settings: The duration and the recording intervals.
        checkpoint: The current state of `engine`.
        engine: An engine with any force provider.
        model_checks: None if the forces do not come from a firedamp model.

    Attributes:
        failure: The error message, once the run has failed.
    """

    def __init__(
        self,
        directory: RunDirectory,
        settings: RunSettings,
        checkpoint: RunCheckpoint,
        engine: MDEngine,
        model_checks: ModelChecks | None = None,
    ) -> None:
        self.directory, self.settings, self.checkpoint = directory, settings, checkpoint
        self.engine = engine
        self.failure: str | None = None
        self._model_checks, self._stop_time_fs = model_checks, settings.stop_time_fs
        self._has_conditions = settings.hyperdynamics or settings.pressure_bar is not None
        self._inactivity_step: int | None = settings.count_steps(INACTIVITY_TIMEOUT_FS)
        self._row_interval, self._frame_interval = settings.row_interval, settings.frame_interval
        self._sampler_interval = settings.count_steps(EVENT_FRAME_INTERVAL_FS)

        numbers = checkpoint.atoms.numbers
        lifetime = settings.count_steps(DEFAULT_CRITERIA.lifetime)
        self._frame_sampler = FrameSampler(numbers, settings.timestep_fs)
        self._species_tracker = SpeciesTracker(
            numbers, checkpoint.initial_bonds, lifetime, checkpoint.isotopes
        )
        self._drift_monitor = DriftMonitor(settings, numbers)
        self._deviation_monitor = DeviationMonitor(len(numbers), settings.timestep_fs)

        stored = directory.read_history(checkpoint.segment_count, self._frame_sampler)
        self._species_tracker.apply_changes(stored.get_log("bond_changes"))
        for step, row in stored.rows.items():
            self._drift_monitor.add_row(step, row)
        self._deviation_monitor.add_checks(stored.get_log("checks"))
        self._stored_equations = set(self._frame_sampler.event_frames)

        self._pending = HistorySegment()
        self._uncommitted_changes: list[np.ndarray] = []  # bond changes that a failure discards
        self._candidate: _CheckpointCandidate | None = None
        # A restored engine counts its overbonded atoms only at its next update of the bonds.
        self._min_valid_step = 0
        if directory.has_fallback:
            update_interval = settings.count_steps(UPDATE_INTERVAL_FS)
            self._min_valid_step = (engine.step // update_interval + 1) * update_interval

    @property
    def is_running(self) -> bool:
        """Whether the run has neither failed nor reached its end."""
        return not self.failure and self.engine.time_fs < self._stop_time_fs

    def record_initial_state(self) -> None:
        """Record step 0 of a new run, and write its first checkpoint."""
        self._record_step()
        self._write_checkpoint(self._confirm_state(), 0.0)

    def start(self) -> None:
        """Start the clock, and fail at once if the run is already outside a limit."""
        self._start_step, self._last_valid = self.engine.step, self.checkpoint.snapshot
        self._start_time = self._save_time = time.monotonic()
        self._start_time_fs, self.engine.stop_time_fs = self.engine.time_fs, self._stop_time_fs
        self.directory.clear_outcome()
        atoms, pairs = self.checkpoint.atoms, self.checkpoint.initial_bonds
        if not self._species_tracker.events and (
            warning := describe_cold_start(atoms, pairs, self.settings)
        ):
            logging.getLogger(__name__).warning(warning)
            self._inactivity_step = None
        if self.is_running and (failure := self._check_reactants() or self._check_limits()):
            self._record_failure(failure)

    def run_until(self, step: int) -> None:
        """Advance to `step`, record it, and write a checkpoint if one is due."""
        engine = self.engine
        if step <= engine.step:
            return
        try:
            self._uncommitted_changes.append(engine.run_steps(step - engine.step))
        except UnphysicalError as error:
            self._record_failure(f"{error} {_INSTABILITY_HINT}")
            return
        step = engine.step  # under hyperdynamics, the run may have ended earlier
        self._record_step()
        self._check_activity()
        if failure := self._check_limits():
            self._record_failure(failure)
            return
        is_save_due = (
            time.monotonic() - self._save_time >= CHECKPOINT_INTERVAL_S
            or len(self._pending.frames) * len(engine.positions) >= _MAX_BUFFERED_POSITIONS
        )
        if not self._is_state_valid():
            if is_save_due:
                self._save_candidate()
        elif is_save_due:
            self._save_state(self._confirm_state())
        elif step in self._pending.rows:
            self._last_valid = self._confirm_state()

    def stop(self) -> None:
        """Save the current state, unless the run has failed.

        If that state may yet prove invalid, the last valid checkpoint is kept as a fallback.
        """
        if self.failure:
            return
        if self.engine.step > self.checkpoint.snapshot.step:
            if is_provisional := not self._is_state_valid():
                self._keep_fallback()
            snapshot = self._confirm_state()
            self._species_tracker.finalize_events()
            self._frame_sampler.extract_event_frames(self._species_tracker.events)
            self._save_state(snapshot, is_provisional=is_provisional)
        self.directory.write_structure(FINAL_FILE, self.engine.get_atoms())

    def get_progress(self) -> RunProgress:
        """Return the current progress, with the mean speed since `start`."""
        time_fs, md_time_fs = self.engine.time_fs, self.engine.step * self.settings.timestep_fs
        elapsed_s = time.monotonic() - self._start_time
        most_common = self._species_tracker.counts.most_common(_MAX_LISTED_SPECIES)
        return RunProgress(
            system=self.settings.system,
            time_fs=min(time_fs, self._stop_time_fs),
            total_fs=self._stop_time_fs,
            ns_per_day=(time_fs - self._start_time_fs) / elapsed_s * 1e-6 * 86400,
            temperature=self.engine.temperature,
            most_common_species=[(name, count) for name, count in most_common if count],
            boost=time_fs / md_time_fs if self.settings.hyperdynamics and md_time_fs else None,
        )

    def _is_state_valid(self) -> bool:
        return self.engine.is_valid and self.engine.step >= self._min_valid_step

    def _check_reactants(self) -> str | None:
        if self.engine.step or self.settings.allow_extrapolation or not self._model_checks:
            return None
        tracker = self._species_tracker
        counts = Counter(tracker.species[molecule.name] for molecule in tracker.initial_molecules)
        return self._model_checks.check_reactants(counts)

    def _check_activity(self) -> None:
        if self._inactivity_step is None or self.engine.step < self._inactivity_step:
            return
        self._inactivity_step, pairs = None, self.checkpoint.initial_bonds
        if not self._species_tracker.events and (
            warning := describe_inactivity(pairs, self.settings, self.engine.step)
        ):
            logging.getLogger(__name__).warning(warning)

    def _check_limits(self) -> str | None:
        if (failure := self._drift_monitor.find_violation()) or self.settings.allow_extrapolation:
            return failure
        return self._deviation_monitor.find_violation()

    def _record_step(self) -> None:
        engine, step, checks = self.engine, self.engine.step, self._model_checks
        pending = self._pending
        if step % self._row_interval == 0:
            pending.rows[step] = row = engine.get_thermo()
            self._drift_monitor.add_row(step, row)
            if self._has_conditions:
                conditions = step, engine.time_fs, engine.state.volume
                pending.logs["conditions"].append(np.array([conditions]))
        if step % self._frame_interval == 0:
            positions, cell = engine.positions.astype(np.float32), engine.state.template.cell.array
            pending.frames[step] = TrajectoryFrame(positions, cell, engine.time_fs)
        if step % self._sampler_interval == 0:
            positions = engine.positions
            self._frame_sampler.add_frame(step, positions, engine.state.periodic_cell)
            if checks and (count := checks.count_sel_overflows(engine.state.template, positions)):
                pending.logs["past_sel"].append(np.array([[step, count]], float))
        if checks and checks.has_committee and step % DEVIATION_CHECK_INTERVAL == 0:
            check_row, atom_rows = check_model_deviation(engine)
            pending.logs["checks"].append(check_row)
            pending.logs["suspects"].append(atom_rows)
            self._deviation_monitor.add_checks(check_row)

    def _record_failure(self, failure: str) -> None:
        self.failure = failure
        self._save_last_valid_state()
        if self.directory.has_fallback and self.engine.step > self._start_step:
            self.directory.restore_fallback()
        self.directory.write_outcome(self.settings, failure, has_results=False)
        self.directory.write_structure(FAILURE_FILE, self.engine.get_atoms())

    def _confirm_state(self) -> Snapshot:
        """Commit all bond changes so far, and return the current state."""
        self._commit_changes(len(self._uncommitted_changes), self.engine.confirmed_step)
        return self.engine.take_snapshot()

    def _commit_changes(self, change_count: int, confirmed_step: int) -> None:
        for changes in filter(len, self._uncommitted_changes[:change_count]):
            self._species_tracker.apply_changes(changes)
            self._pending.logs["bond_changes"].append(changes)
        del self._uncommitted_changes[:change_count]
        self._candidate = None
        self._species_tracker.finalize_events(confirmed_step)
        self._frame_sampler.extract_event_frames(self._species_tracker.events)

    def _save_candidate(self) -> None:
        """Save a slightly earlier state, since a large box may always have an overbonded atom."""
        snapshot, candidate = self.engine.take_snapshot(), self._candidate
        if candidate is None:
            change_count = len(self._uncommitted_changes)
            self._candidate = _CheckpointCandidate(
                snapshot, self.engine.confirmed_step, change_count
            )
        elif _has_recovered_since(snapshot, candidate.snapshot.step):
            self._commit_changes(candidate.change_count, candidate.confirmed_step)
            self._save_state(candidate.snapshot)

    def _save_last_valid_state(self) -> None:
        if self._last_valid.step > self.checkpoint.snapshot.step:
            self._save_state(self._last_valid)

    def _keep_fallback(self) -> None:
        """Make the latest checkpoint that is known to be valid the fallback."""
        self._save_last_valid_state()
        snapshot, saved_step = self.engine.take_snapshot(), self.checkpoint.snapshot.step
        if not self.directory.has_fallback or _has_recovered_since(snapshot, saved_step):
            self.directory.keep_fallback()

    def _save_state(self, snapshot: Snapshot, *, is_provisional: bool = False) -> None:
        now = time.monotonic()
        if not is_provisional:
            self.directory.discard_fallback()
        self._write_checkpoint(snapshot, now - self._save_time)
        self._last_valid, self._save_time = snapshot, now

    def _write_checkpoint(self, snapshot: Snapshot, elapsed_s: float) -> None:
        """Store a segment with all that was recorded up to `snapshot`, and then `snapshot`."""
        pending, previous, sampler = self._pending, self.checkpoint, self._frame_sampler
        stored_step = previous.snapshot.step if previous.segment_count else -1
        pending.snapshots = {
            step: frame for step, frame in sampler.snapshots.items() if step > stored_step
        }
        pending.event_frames = {
            equation: frames
            for equation, frames in sampler.event_frames.items()
            if equation not in self._stored_equations
        }
        segment, remainder = pending.split_after(snapshot.step)
        self.directory.write_segment(
            previous.segment_count, segment, previous.atoms, self.settings.timestep_fs
        )
        checkpoint = replace(
            previous,
            snapshot=snapshot,
            segment_count=previous.segment_count + 1,
            wall_time_s=previous.wall_time_s + elapsed_s,
        )
        self.directory.write_checkpoint(checkpoint, self.settings)
        self.checkpoint, self._pending = checkpoint, remainder
        self._stored_equations.update(segment.event_frames)


def _has_recovered_since(snapshot: Snapshot, step: int) -> bool:
    """Whether every atom has had a possible number of bonds at `step` or later."""
    return bool(snapshot.arrays["sound_at"].min() >= step)
