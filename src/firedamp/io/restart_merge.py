"""Merging the frames of a run's restarts, without duplicates and with monotonic steps and times."""

from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from firedamp.geometry.cells import apply_minimum_image
from firedamp.io.frames import Frame
from firedamp.utils.errors import InputError

_POSITION_TOLERANCE = 2e-3  # Å; six digits, or a round trip through a data file, change them less


class LocatedFrame(NamedTuple):
    """A frame, and its origin."""

    frame: Frame
    location: str  # such as "Frame 3 of a.dump"
    is_first_in_file: bool


def merge_restarts(frames: Iterator[LocatedFrame], warn: Callable[[str], None]) -> Iterator[Frame]:
    """Yield each distinct frame once, with steps and times that continue across resets.

    Args:
        frames: All frames of all files, in order. There must be at least one.
        warn: Receives a message about duplicates, and one for each reset.

    Raises:
        InputError: A frame goes back in time, and is neither a duplicate nor a restart.
    """
    timeline, duplicate_count, first_duplicate = None, 0, ""
    for located in _drop_constant_clock(frames):
        if timeline is None:
            timeline = _Timeline(located.frame, warn)
        elif not timeline.advance_to(located):
            duplicate_count += 1
            first_duplicate = first_duplicate or located.location
            continue
        yield timeline.apply_offsets(located.frame)
    if duplicate_count:
        others = f", as do {duplicate_count - 1} more" if duplicate_count > 1 else ""
        warn(f"{first_duplicate} repeats an earlier one{others}. A repeated frame counts once.")


def _drop_constant_clock(frames: Iterator[LocatedFrame]) -> Iterator[LocatedFrame]:
    """Unset a step or time that is equal in the first three frames, as some converters write it."""
    initial_frames = list(islice(frames, 3))
    first, *others = (located.frame for located in initial_frames)
    constant_fields = [
        field
        for field in ("step", "time_fs")
        if (value := getattr(first, field)) is not None
        and all(getattr(other, field) == value for other in others)
    ]
    frames = chain(initial_frames, frames)
    if not constant_fields or all(_is_same_state(first, other) for other in others):
        return frames

    def unset_fields(located: LocatedFrame) -> LocatedFrame:
        step = None if "step" in constant_fields else located.frame.step
        time_fs = None if "time_fs" in constant_fields else located.frame.time_fs
        return located._replace(frame=located.frame._replace(step=step, time_fs=time_fs))

    return map(unset_fields, frames)


class _Timeline:
    """Compares frames by the steps and times in their files, and offsets those after a reset."""

    def __init__(self, first: Frame, warn: Callable[[str], None]) -> None:
        self._warn = warn
        self._latest = first
        self._segment_start = first  # the first frame of the latest one's file, or of its reset
        self._segment_second: Frame | None = None
        self._step_offset, self._time_offset = 0, 0.0
        self._fs_per_step: float | None = None
        self._replay_count = 0  # frames since a file began at `_segment_start` again

    def apply_offsets(self, frame: Frame) -> Frame:
        if self._step_offset and frame.step is not None:
            frame = frame._replace(step=frame.step + self._step_offset)
        if self._time_offset and frame.time_fs is not None:
            frame = frame._replace(time_fs=frame.time_fs + self._time_offset)
        return frame

    def advance_to(self, located: LocatedFrame) -> bool:
        """Process the next frame, and return whether it is new to the run."""
        frame, latest = located.frame, self._latest
        interval = _compute_interval(latest, frame)
        if self._replay_count:
            self._check_replay(located, interval)
        if interval is None:
            is_new = not (located.is_first_in_file and _is_same_state(frame, latest))
        elif interval < 0:
            self._handle_rewind(located)
            return False
        else:
            is_new = interval > 0
        self._update_time_offset(located, is_new=is_new)
        if latest is self._segment_start:
            self._segment_second = frame
        self._latest = frame
        if located.is_first_in_file:
            self._segment_start = frame
        return is_new

    def _handle_rewind(self, located: LocatedFrame) -> None:
        frame, latest = located.frame, self._latest
        if (_compute_interval(self._segment_start, frame) or 0) > 0:  # a restart from a checkpoint
            return
        if _is_same_state(frame, latest):
            if frame.step is not None and latest.step is not None:
                self._step_offset += latest.step - frame.step
            self._update_time_offset(located, is_new=False)
            self._latest = self._segment_start = frame
            self._warn(
                f"{located.location} resets the step counter. Its steps were offset to continue "
                "from the previous frame."
            )
        elif _is_same_state(frame, self._segment_start):
            self._replay_count = 1
        else:
            raise self._make_order_error(located)

    def _check_replay(self, located: LocatedFrame, interval: float | None) -> None:
        """Reject a replica: like a duplicate file it starts from the same frame, but diverges."""
        if self._replay_count == 1:
            expected = self._segment_second
        else:
            expected = self._latest if interval == 0 else None
        frame = located.frame
        if expected and (_compute_interval(expected, frame) or not _is_same_state(expected, frame)):
            raise InputError(
                f"{located.location} belongs to another run from the same start. Analyse each run "
                "separately, and then give their directories together to pool them."
            )
        self._replay_count = self._replay_count + 1 if interval is not None and interval < 0 else 0

    def _update_time_offset(self, located: LocatedFrame, *, is_new: bool) -> None:
        """A restart may keep the step but reset the time."""
        frame, latest = located.frame, self._latest
        if frame.time_fs is None or latest.time_fs is None:
            return
        elapsed_fs = frame.time_fs - latest.time_fs
        if not is_new:
            self._time_offset -= elapsed_fs
        elif frame.step is not None and latest.step is not None:
            step_count = frame.step - latest.step
            if elapsed_fs > 0:
                self._fs_per_step = elapsed_fs / step_count
            elif self._fs_per_step is not None:
                self._time_offset += step_count * self._fs_per_step - elapsed_fs
            else:
                raise self._make_order_error(located)

    def _make_order_error(self, located: LocatedFrame) -> InputError:
        return InputError(
            f"{located.location} goes back from {_format_clock(self._latest)} to "
            f"{_format_clock(located.frame)}, and does not continue from the previous frame. Give "
            "the files of one run, in the order in which they were written."
        )


def _compute_interval(earlier: Frame, later: Frame) -> float | None:
    """Return the difference in steps, or else in fs, or None if the frames share neither."""
    if earlier.step is not None and later.step is not None:
        return later.step - earlier.step
    if earlier.time_fs is not None and later.time_fs is not None:
        return later.time_fs - earlier.time_fs
    return None


def _format_clock(frame: Frame) -> str:
    step = [] if frame.step is None else [f"step {frame.step}"]
    return " at ".join(step + ([] if frame.time_fs is None else [f"{frame.time_fs:g} fs"]))


def _is_same_state(first: Frame, second: Frame) -> bool:
    if len(first.ids) != len(second.ids):
        return False
    if first.positions is None or second.positions is None:
        return np.array_equal(np.asarray(first.bonds), np.asarray(second.bonds))
    displacements = apply_minimum_image(first.positions - second.positions, first.cell[first.pbc])
    return bool(abs(displacements).max() < _POSITION_TOLERANCE)
