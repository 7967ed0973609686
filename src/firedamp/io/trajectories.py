"""The frames of one run, streamed from any number of files in any format."""

import re
import sys
from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest
from pathlib import Path

import numpy as np

from firedamp.io.atom_order import AtomOrder, AtomsChangedError
from firedamp.io.cp2k_cell import CellTable
from firedamp.io.element_inference import parse_type_map
from firedamp.io.format_detection import ALL_FRAMES, make_no_frame_error, read_records
from firedamp.io.frames import Frame, FrameRecord, TruncatedFrame, build_cell
from firedamp.io.restart_merge import LocatedFrame, merge_restarts
from firedamp.io.segments import check_segments
from firedamp.io.text_reader import parse_tokens
from firedamp.io.topology_file import TopologyFile
from firedamp.io.trajectory_files import list_trajectory_files, read_first_step, sort_numbered_files
from firedamp.utils.errors import InputError
from firedamp.utils.formatting import format_count

__all__ = ["Frame", "Trajectory", "parse_frame_selection"]

_SLICE = re.compile(r"(-?\d{1,15})?:(-?\d{1,15})?(?::(\d{1,15})?)?")


class Trajectory:
    """An iterable of `Frame`s. Each iteration reads the files again, one frame at a time.

    Args:
        paths: The files of one run, or directories of H5MD segments.
        elements: The element of each atom type, as in "C,H,O" or "c3=C,hc=H".
        cell: For files without a cell: one edge in Å, three, three and three angles in degrees, or
            the path of a cell file of CP2K.
        topology: For files without elements: a structure file with the same atoms.
        frames: The frames to yield, counted from 0 after restarts are merged.
        allow_atom_changes: Whether atoms may be inserted or deleted; otherwise that is an error.
        with_net_charge: Also set `Frame.net_charge`, which costs time if atoms have charges.

    Attributes:
        paths: The files, in the order in which they are read.
        frame_indices: Those of the frames that are yielded; known after the first frame.
        uses_cell_option: Whether `cell` was needed; likewise.
        has_ids: Whether the files identify their atoms, other than by their order; likewise.
        notes: Warnings for the user; complete once all frames are read.
        fraction_read: The progress of the iteration, from 0 to 1.
    """

    def __init__(
        self,
        paths: Sequence[Path],
        *,
        elements: str | Sequence[str] | None = None,
        cell: str | Path | float | Sequence[float] | None = None,
        topology: Path | str | None = None,
        frames: slice = ALL_FRAMES,
        allow_atom_changes: bool = False,
        with_net_charge: bool = False,
    ) -> None:
        paths = [Path(path).expanduser() for path in paths]
        files = [file for path in paths for file in list_trajectory_files(path)]
        if not files:
            raise InputError("Name at least one trajectory file.")
        self.paths = sort_numbered_files(files)
        check_segments(paths, self.paths)
        self._is_reordered = self.paths != files
        self._type_map = None if elements is None else parse_type_map(elements)
        self._cell = None if cell is None else _parse_cell(cell)
        self._with_net_charge = with_net_charge
        self._topology = None if topology is None else TopologyFile(Path(topology).expanduser())
        self._selection, self._allow_atom_changes = frames, allow_atom_changes
        self.frame_indices = range(0)
        self.uses_cell_option = self.has_ids = False
        self.notes: list[str] = []
        self.fraction_read = 0.0

    def __iter__(self) -> Iterator[Frame]:
        selection, frame_count = self._selection, sys.maxsize
        if min(selection.start or 0, selection.stop or 0) < 0:
            frame_count = sum(1 for _ in merge_restarts(self._iterate_frames(), self._add_note))
        self.frame_indices = indices = range(frame_count)[selection]
        self.notes, self.fraction_read = [], 0.0
        if self._is_reordered:
            self._add_note("The files were read in the order of the numbers in their names.")
        frames = merge_restarts(self._iterate_frames(), self._add_note)
        selected = islice(frames, indices.start, indices.stop, indices.step)
        if (first := next(selected, None)) is None:
            raise InputError(f"`frames` selects no frame of {self.paths[0]}. They count from 0.")
        yield first
        yield from selected
        self.fraction_read = 1.0

    def _iterate_frames(self) -> Iterator[LocatedFrame]:
        atom_order, previous_file_index, reported_warnings = None, None, set()
        for record, file_index, location in self._iterate_records():
            if self._topology and record.labels:
                self._add_note(
                    "The trajectory has atom types of its own, so `topology` was not used."
                )
            elif self._topology:
                record = self._topology.attach_labels(record, location)
            if atom_order is None:
                self.has_ids = record.ids is not None
                file_name = str(self.paths[file_index])
                atom_order = AtomOrder(record, self._type_map, file_name, location)
                self._add_note(atom_order.warning)
                if record.unitless_time:
                    self._add_note(
                        f"{location} states `{record.unitless_time}` without a unit, so that time "
                        "was not used."
                    )
            if record.warning and record.warning not in reported_warnings:
                reported_warnings.add(record.warning)
                self._add_note(f"{location} {record.warning}.")
            try:
                frame = atom_order.make_frame(record, location)
            except AtomsChangedError:
                if not self._allow_atom_changes:
                    raise
                atom_order = AtomOrder(record, self._type_map, location, location)
                frame = atom_order.make_frame(record, location)
            is_first_in_file = file_index != previous_file_index
            yield LocatedFrame(self._apply_cell(frame, location), location, is_first_in_file)
            previous_file_index = file_index
        if atom_order is None:
            raise make_no_frame_error(self.paths[0])

    def _iterate_records(self) -> Iterator[tuple[FrameRecord, int, str]]:
        """Yield each record that belongs to the run, with its file's index and its location."""
        sizes = [path.stat().st_size for path in self.paths]
        total_bytes, completed_bytes = max(sum(sizes), 1), 0
        for file_index, (path, next_path) in enumerate(zip_longest(self.paths, self.paths[1:])):
            # Frames after a run's last checkpoint are superseded by those of its restart.
            restart_step = read_first_step(next_path) if next_path else None
            precedes_restart, superseded_count = False, 0
            records = read_records(path, with_metadata=self._with_net_charge)
            for number, (record, file_fraction) in enumerate(records, start=1):
                fraction = (completed_bytes + file_fraction * sizes[file_index]) / total_bytes
                self.fraction_read = max(self.fraction_read, min(fraction, 1.0))
                location = f"Frame {number} of {path}"
                if isinstance(record, TruncatedFrame):
                    self._add_note(f"{location} is truncated, and was left out.")
                    continue
                if restart_step is not None and record.step is not None:
                    precedes_restart = precedes_restart or record.step < restart_step
                    if precedes_restart and record.step > restart_step:
                        superseded_count += 1
                        continue
                yield record, file_index, location
            if superseded_count:
                self._add_note(
                    f"{next_path} restarts from step {restart_step}, so it replaces the "
                    f"{format_count(superseded_count, 'later frame')} of {path}."
                )
            completed_bytes += sizes[file_index]

    def _apply_cell(self, frame: Frame, location: str) -> Frame:
        if self._cell is None:
            return frame
        if not frame.pbc.any():
            self.uses_cell_option = True
            cell = (
                self._cell.get_cell(frame.step, location)
                if isinstance(self._cell, CellTable)
                else self._cell.copy()
            )
            return frame._replace(cell=cell, pbc=np.ones(3, bool))
        self._add_note("The trajectory has a cell of its own, so `cell` was not used.")
        return frame

    def _add_note(self, message: str | None) -> None:
        if message and message not in self.notes:
            self.notes.append(message)


def parse_frame_selection(frames: str | slice | None) -> slice:
    """Return the slice for text such as "100:", ":-1" or "0:500:2"; None selects all frames."""
    selection = ALL_FRAMES if frames is None else frames
    if isinstance(frames, str) and (match := _SLICE.fullmatch(frames.replace(" ", ""))):
        selection = slice(*(int(bound) if bound else None for bound in match.groups()))
    if not isinstance(selection, slice) or (selection.step is not None and selection.step < 1):
        raise InputError(
            f"`frames` is {frames!r}; expected START:STOP or START:STOP:STRIDE with a positive "
            "stride, as in 100:, :500 or ::10."
        )
    return selection


def _parse_cell(cell: str | Path | float | Sequence[float]) -> np.ndarray | CellTable:
    text = str(cell) if isinstance(cell, str | Path) else " ".join(map(str, np.ravel(cell)))
    if (path := Path(text).expanduser()).is_file():
        return CellTable(path)
    values = parse_tokens(re.sub(r"[,;x×\[\]()]|[ÅA]\s*$", " ", text).encode()).tolist()
    edges = values * 3 if len(values) == 1 else values[:3]
    if len(values) in (1, 3, 6):
        vectors = build_cell(edges, values[3:] or [90.0] * 3)
        if vectors is not None:
            return vectors
    raise InputError(
        f"`cell` {text!r} is not a cell. Give one edge in Å, three edges, or three edges and "
        "three angles in degrees, as in 37.6 or 20,20,30,90,90,120; or a cell file of CP2K."
    )
