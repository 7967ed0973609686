"""Retains positions for the report: frames around one event of each reaction, and snapshots."""

from collections import deque
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from firedamp.analysis.events import Event
from firedamp.chemistry.species import Species
from firedamp.geometry.cells import apply_minimum_image

EVENT_FRAME_INTERVAL_FS = 10.0  # if the trajectory's frames are at least that frequent
_EVENT_MARGIN_FS = 100.0  # before and after the event
_BUFFER_DURATION_FS = 900.0  # an event may take 200 fs, and is final up to 600 fs later
_MIN_EVENT_FRAMES, _MAX_EVENT_ATOMS = 4, 80
# A larger frame is buffered half as often, and in 16 bits if that resolves the last value, in Å.
_MAX_UNPACKED_ATOMS, _MAX_PACKING_ERROR = 20_000, 0.01
_MAX_BUFFERED_ATOMS = 100_000  # whose buffer takes 28 MB
_MAX_SNAPSHOTS = 12


class SampledFrame(NamedTuple):
    """The positions and the cell of one frame, in Å."""

    positions: np.ndarray  # [atom, 3] float32
    cell: np.ndarray  # [3, 3] with zeros for a direction that is not periodic


class _BufferedFrame(NamedTuple):
    """A frame whose positions in Å are `offset + scale * values`."""

    values: np.ndarray  # [atom, 3] float32 or uint16
    offset: float
    scale: float
    cell: np.ndarray


def _pack_frame(frame: SampledFrame) -> _BufferedFrame:
    positions, cell = frame
    if len(positions) > _MAX_UNPACKED_ATOMS:
        offset, scale = float(positions.min()), float(np.ptp(positions)) / (2**16 - 2)
        if 0 < scale < 2 * _MAX_PACKING_ERROR:
            values = np.rint((positions - offset) / scale).astype(np.uint16)
            return _BufferedFrame(values, offset, scale, cell)
    return _BufferedFrame(positions, 0.0, 1.0, cell)


class EventFrames(NamedTuple):
    """The trajectory of the reacting atoms around one event."""

    time_index: int  # of the event
    time_fs: list[float]  # [frame] relative to the event
    numbers: list[int]
    positions: np.ndarray  # [frame, atom, 3] in Å, unwrapped, about the heavy atoms' centre


class FrameSampler:
    """Samples the frames of one trajectory, in bounded memory.

    Args:
        numbers: [atom] atomic numbers.
        time_unit_fs: The duration of one time index.
    """

    def __init__(self, numbers: np.ndarray, time_unit_fs: float) -> None:
        self.event_frames: dict[str, EventFrames] = {}  # by equation
        self.snapshots: dict[int, SampledFrame] = {}  # by time index
        self.numbers, self._time_unit_fs = numbers, time_unit_fs
        self._buffer: deque[tuple[int, _BufferedFrame]] = deque()
        self._processed_event_count = 0
        self._next_frame_time = self._next_snapshot_time = -np.inf

    def add_frame(self, time_index: int, positions: np.ndarray, cell: np.ndarray) -> None:
        """Buffer `positions` [atom, 3] if a frame is due. `cell` is as in `SampledFrame`."""
        if time_index < self._next_frame_time:
            return
        interval_fs = EVENT_FRAME_INTERVAL_FS * (2 if len(positions) > _MAX_UNPACKED_ATOMS else 1)
        self._next_frame_time = time_index + 0.8 * interval_fs / self._time_unit_fs
        snapshot = SampledFrame(positions.astype(np.float32), cell)
        if time_index >= self._next_snapshot_time:
            self.add_snapshot(time_index, snapshot)
        if len(positions) <= _MAX_BUFFERED_ATOMS:
            self._buffer.append((time_index, _pack_frame(snapshot)))
            while (time_index - self._buffer[0][0]) * self._time_unit_fs > _BUFFER_DURATION_FS:
                self._buffer.popleft()

    def add_snapshot(self, time_index: int, snapshot: SampledFrame) -> None:
        """Store `snapshot`, and drop another if needed, so that they stay evenly spaced."""
        self.snapshots[time_index] = snapshot
        time_indices = np.array(list(self.snapshots))
        self._next_snapshot_time = time_index + (time_index - time_indices[0]) / _MAX_SNAPSHOTS
        if len(time_indices) > _MAX_SNAPSHOTS:
            del self.snapshots[time_indices[1 + np.argmin(time_indices[2:] - time_indices[:-2])]]

    def pad_snapshots(self) -> None:
        """Extend each snapshot with zeros for the atoms that were appended to `numbers` later."""
        for time_index, (positions, cell) in self.snapshots.items():
            padding = (0, len(self.numbers) - len(positions)), (0, 0)
            self.snapshots[time_index] = SampledFrame(np.pad(positions, padding), cell)

    def extract_event_frames(self, events: Sequence[Event]) -> None:
        """Store frames for new reactions. `events` is the run's list, which only grows."""
        for event in events[self._processed_event_count :]:
            equation = str(event.reaction)
            is_needed = equation not in self.event_frames and not event.reaction.is_exchange
            if is_needed and (frames := self._extract_frames(event)):
                self.event_frames[equation] = frames
        self._processed_event_count = len(events)

    def update_equations(self, events: Sequence[Event], species: Mapping[str, Species]) -> None:
        """Key the frames by the equations of `events`, if they were stored under other names."""
        equations = {str(event.reaction) for event in events}
        if not (outdated := [key for key in self.event_frames if key not in equations]):
            return
        names = {alias: s.name for s in species.values() for alias in s.systematic_names}
        names |= {name: name for name in species}

        def sort_sides(equation: str) -> tuple[tuple[str, ...], ...]:
            sides = (side.split(" + ") for side in equation.split(" => "))
            return tuple(tuple(sorted(names.get(name, name) for name in side)) for side in sides)

        current = {sort_sides(equation): equation for equation in equations}
        for key in outdated:
            if equation := current.get(sort_sides(key)):
                self.event_frames[equation] = self.event_frames.pop(key)

    def _extract_frames(self, event: Event) -> EventFrames | None:
        margin, atoms = _EVENT_MARGIN_FS / self._time_unit_fs, event.atoms
        start, stop = event.start_time_index - margin, event.time_index + margin
        frames = [
            (index, frame)
            for index, frame in self._buffer
            if start <= index <= stop
            and len(frame.values) > atoms[-1]  # or an atom was not yet inserted
        ]
        if len(frames) < _MIN_EVENT_FRAMES or len(atoms) > _MAX_EVENT_ATOMS:
            return None
        time_fs = (np.array([index for index, _ in frames]) - event.time_index) * self._time_unit_fs
        if time_fs[0] >= 0:  # it happened before the run was resumed
            return None
        centre = int(np.argmin(abs(time_fs)))
        wrapped = np.array([f.offset + f.scale * f.values[atoms] for _, f in frames])
        cell = frames[centre][1].cell
        positions = apply_minimum_image(np.diff(wrapped, axis=0, prepend=wrapped[:1]), cell).cumsum(
            axis=0
        )
        site = atoms.index((event.broken + event.formed)[0][0])
        positions += (
            apply_minimum_image(wrapped[centre] - wrapped[centre, site], cell) - positions[centre]
        )
        numbers = self.numbers[atoms]
        positions -= np.average(positions, axis=1, weights=numbers, keepdims=True)
        return EventFrames(
            event.time_index, time_fs.round(1).tolist(), numbers.tolist(), positions.astype("f4")
        )
