"""Reads another program's trajectory, one frame at a time, into a `History`."""

from array import array
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice, tee
from pathlib import Path
from typing import Any

import numpy as np
from ase import Atoms
from pydantic import Field

from firedamp.analysis.bond_history import History
from firedamp.analysis.events import RECROSSING_LIFETIMES
from firedamp.analysis.frame_timer import TIME_UNIT_FS, FrameTimer
from firedamp.analysis.history_builder import HistoryBuilder, detect_frame_bonds
from firedamp.analysis.trajectory_validation import (
    CellValidator,
    MissingCellError,
    validate_first_frame,
)
from firedamp.analysis.transfers import describe_transfers
from firedamp.chemistry.bond_criteria import BondCriteria
from firedamp.chemistry.trajectory_bonds import (
    drop_transient_pairs,
)
from firedamp.io.trajectories import Frame, Trajectory
from firedamp.utils.formatting import format_count
from firedamp.utils.memory import check_memory
from firedamp.utils.settings import Settings

_MAX_GAP_FRACTION = 0.05  # of a run's time may pass in gaps longer than `History.spacing_fs`
_ATOM_BYTES = 800  # the analysis's peak memory, measured on a box of methane and oxygen
_FRAMES_PER_REPORT, _ATOMS_PER_BATCH = 64, 50_000


class TrajectoryOptions(Settings):
    """The options of `analyze` for a trajectory. Temperatures are in K."""

    timestep_fs: float | None = Field(ge=TIME_UNIT_FS, le=20)
    frame_time_fs: float | None = Field(ge=TIME_UNIT_FS, le=1e9)
    temperature: float | None = Field(gt=0, le=100_000)
    ramp_to: float | None = Field(gt=0, le=100_000)
    form_at: float = Field(ge=0.8, le=2)
    break_at: float = Field(ge=0.8, le=3)
    lifetime_fs: float = Field(ge=TIME_UNIT_FS, le=1e5)
    is_biased: bool = False  # the frames state the physical time of a hyperdynamics run

    @property
    def bond_criteria(self) -> BondCriteria:
        """The distance ratios and the minimum lifetime of a bond."""
        return BondCriteria(self.form_at, self.break_at, self.lifetime_fs)

    def compute_temperatures(self, time_indices: np.ndarray) -> np.ndarray:
        """Return the linear ramp at the ascending `time_indices`; NaN without `temperature`."""
        initial = self.temperature or np.nan
        return np.interp(time_indices, time_indices[[0, -1]], [initial, self.ramp_to or initial])


def analyze_trajectory_files(
    paths: Sequence[Path],
    options: TrajectoryOptions,
    threads: int,
    progress: Callable[[float], None],
    **reader_options: Any,
) -> History:
    """Find the bond changes in the trajectory `paths`, with the options of `analyze`.

    If the cell is missing and wrapped coordinates imply it, they are read again in that cell.
    `reader_options` are keywords of `Trajectory`.
    """
    trajectory = Trajectory(paths, allow_atom_changes=True, **reader_options)
    name = " to ".join(dict.fromkeys([paths[0].name, paths[-1].name]))
    try:
        return analyze_trajectory(trajectory, name, options, threads, progress)
    except MissingCellError as error:
        implied_cell = error.cell
    reader_options["cell"] = implied_cell
    trajectory = Trajectory(paths, allow_atom_changes=True, **reader_options)
    history = analyze_trajectory(trajectory, name, options, threads, progress)
    history.volume[:] = np.nan  # a fit to some frames cannot show that the volume was constant
    history.notes.append(
        f"{name} has no periodic cell, but its atoms jump between frames as with "
        f'`cell="{implied_cell}"`. Bonds were found in that cell.'
    )
    return history


def analyze_trajectory(
    trajectory: Trajectory,
    name: str,
    options: TrajectoryOptions,
    threads: int,
    progress: Callable[[float], None],
) -> History:
    """Find the bond changes and the events of `trajectory` in one pass.

    Args:
        trajectory: The frames.
        name: The trajectory's name, for messages.
        options: The times, temperatures and bond criteria.
        threads: With more than one, frames are read in a second thread.
        progress: Receives the fraction of the input that has been read.

    Raises:
        InputError: If the times, the coordinates or the cell are inconsistent.
    """
    frames = iter(trajectory)
    first = next(frames)
    atom_count = len(first.numbers)
    check_memory(_ATOM_BYTES * atom_count, f"The analysis of {atom_count:,} atoms")
    map_notes = validate_first_frame(first, name)
    if threads > 1:
        frames = _read_ahead(frames, _ATOMS_PER_BATCH // len(first.numbers) + 1)
    timer = FrameTimer(first, name, options.timestep_fs, options.frame_time_fs)
    criteria, indices = options.bond_criteria, trajectory.frame_indices
    initial_bonds = detect_frame_bonds(first, criteria)
    if first.positions is not None:
        frames, lookahead = tee(frames)
        early_frames = _iterate_first_lifetime(first, lookahead, indices, options, name)
        initial_bonds = drop_transient_pairs(
            initial_bonds, first.to_atoms(), early_frames, criteria
        )
        del lookahead, early_frames  # or the tee would keep every frame
    builder = HistoryBuilder(first, initial_bonds, criteria, name, has_ids=trajectory.has_ids)
    validator = CellValidator(
        first, name, builder.bond_tracker.get_linked_pairs, is_user_cell=trajectory.uses_cell_option
    )
    time_indices, steps, volumes, stated_times_fs = array("q"), array("q"), array("d"), array("d")
    for index, (frame, cell, volume) in zip(
        indices, _attach_cells(chain([first], frames)), strict=False
    ):
        time_index = timer.get_time_index(frame, index)
        validator.add_frame(len(steps), time_index * TIME_UNIT_FS, frame, cell)
        builder.add_frame(frame, index, time_index, cell)
        time_indices.append(time_index)
        steps.append(index if frame.step is None else frame.step)
        volumes.append(volume)
        stated_times_fs.append(frame.time_fs or 0.0)
        if len(steps) % _FRAMES_PER_REPORT == 1:
            progress(trajectory.fraction_read)
    validator.finish()
    builder.finish(cell)
    time_notes, physical_times_fs = timer.notes, None
    if options.is_biased:
        time_notes, physical_times_fs = [], np.array(stated_times_fs) - stated_times_fs[0]
    history = History(
        name=name,
        numbers=builder.atoms.numbers,
        ids=builder.atoms.ids,
        time_unit_fs=TIME_UNIT_FS,
        has_time=timer.is_known,
        lifetime=builder.lifetime,
        spacing_fs=_compute_spacing(np.array(time_indices)),
        time_indices=np.array(time_indices),
        steps=np.array(steps),
        volume=np.array(volumes),
        temperature=options.compute_temperatures(np.array(time_indices)),
        initial_bonds=builder.initial_bonds,
        changes=builder.changes,
        frame_sampler=builder.frame_sampler,
        isotopes=builder.atoms.isotopes,
        presence=builder.atoms.presence,
        bond_thresholds=(options.form_at, options.break_at),
        notes=trajectory.notes + time_notes + _describe_cell(first, name) + map_notes,
        physical_times_fs=physical_times_fs,
    )
    history.species_tracker = builder.species_tracker  # fills the cache, so events are found once
    history.notes += describe_transfers(builder.species_tracker, name)
    history.notes += _describe_recrossings(history, options.lifetime_fs)
    return history


def _read_ahead(frames: Iterator[Frame], batch_size: int) -> Iterator[Frame]:
    """Yield `frames`, while a second thread decompresses and parses the next `batch_size`."""
    with ThreadPoolExecutor(1) as reader:
        future = reader.submit(lambda: list(islice(frames, batch_size)))
        while loaded := future.result():
            future = reader.submit(lambda: list(islice(frames, batch_size)))
            yield from loaded


def _iterate_first_lifetime(
    first: Frame,
    later_frames: Iterator[Frame],
    indices: range,
    options: TrajectoryOptions,
    name: str,
) -> Iterator[Atoms]:
    timer = FrameTimer(first, name, options.timestep_fs, options.frame_time_fs)
    end = timer.get_time_index(first, indices[0]) + options.lifetime_fs / TIME_UNIT_FS
    for index, frame in zip(indices[1:], later_frames, strict=False):
        if timer.get_time_index(frame, index) > end or frame.ids is not first.ids:
            return
        yield frame.to_atoms()


def _attach_cells(frames: Iterator[Frame]) -> Iterator[tuple[Frame, np.ndarray, float]]:
    """Yield each frame with its periodic vectors [3, 3] and its volume (Å³; NaN if unknown)."""
    cell_bytes = b""
    for frame in frames:
        if frame.cell.tobytes() != cell_bytes:
            cell_bytes, cell = frame.cell.tobytes(), frame.cell * frame.pbc[:, None]
            volume = abs(np.linalg.det(frame.cell)) or np.nan
        yield frame, cell, volume


def _describe_cell(frame: Frame, name: str) -> list[str]:
    if frame.pbc.all() or frame.positions is None:
        return []
    if not np.linalg.det(frame.cell):
        return [
            f"{name} has no cell. If the run was periodic, give `cell`: without it, a molecule "
            "that crosses a face seems to break."
        ]
    return [f"{name} is not periodic in all directions. Its box is taken for its volume."]


def _describe_recrossings(history: History, lifetime_fs: float) -> list[str]:
    """Return a note if frames are so sparse that dropped events may have been real reactions."""
    recrossings = history.species_tracker.recrossings
    dropped = [reaction for reaction, _ in recrossings.most_common() if not reaction.is_exchange]
    if not dropped or history.spacing_fs <= 1.001 * lifetime_fs:
        return []
    count, examples = sum(recrossings[r] for r in dropped), "; ".join(map(str, dropped[:3]))
    return [
        f"The recrossing rule dropped {format_count(count, 'brief event')} from {history.name}, "
        f"undone within {RECROSSING_LIFETIMES * lifetime_fs:g} fs, such as {examples}. To count "
        "species that show in one frame only, "
        f'give `lifetime="{0.4 * history.spacing_fs:.3g}fs"`.'
    ]


def _compute_spacing(time_indices: np.ndarray) -> float:
    """Return the longest interval between frames in fs, ignoring rare gaps."""
    gaps = np.sort(np.diff(time_indices))
    if not len(gaps):
        return 0.0
    index = np.searchsorted(gaps.cumsum(), (1 - _MAX_GAP_FRACTION) * gaps.sum())
    return float(gaps[index] * TIME_UNIT_FS)
