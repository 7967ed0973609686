"""Assigns a time index to each frame of another program's trajectory."""

import numpy as np

from firedamp.io.trajectories import Frame
from firedamp.utils.errors import InputError

TIME_UNIT_FS = 1e-3
# If the time is unknown, these only determine how many frames a bond must last.
_ASSUMED_TIMESTEP_FS, _ASSUMED_SPACING_FS = 0.25, 10.0


class FrameTimer:
    """Converts frames to time indices. The user's options take precedence over the file's times.

    Args:
        first: The first frame.
        name: The trajectory's name, for messages.
        timestep_fs: The duration of one MD step, if given.
        frame_time_fs: The interval between frames, if given.

    Attributes:
        is_known: Whether the options or the file determine the time.
        notes: Warnings for the summary.
    """

    def __init__(
        self, first: Frame, name: str, timestep_fs: float | None, frame_time_fs: float | None
    ) -> None:
        self._name, self._frame_time = name, frame_time_fs
        self._timestep = None if first.step is None else timestep_fs
        self.is_known = bool(self._timestep or self._frame_time) or first.time_fs is not None
        self.notes: list[str] = []
        self._previous, self._time, self._stride = first, 0.0, 0
        self._frame_count = self._index = 0
        if timestep_fs and first.step is None:
            self.notes.append(f"{name} does not number its MD steps, so `timestep` was not used.")

    def get_time_index(self, frame: Frame, index: int) -> int:
        """Return the time of `frame` in `TIME_UNIT_FS`. Its `index` must rise from call to call."""
        previous, self._previous = self._previous, frame
        earlier_count, index_step = self._frame_count, index - self._index
        self._frame_count, self._index = earlier_count + 1, index
        stride = (frame.step or 0) - (previous.step or 0)
        if self._timestep and frame.step is not None:
            time = frame.step * self._timestep
        elif self._frame_time and not self._timestep:
            self._check_constant_stride(stride, index)
            time = index * self._frame_time
        elif frame.time_fs is not None and not self._timestep:
            time = frame.time_fs
        elif self.is_known:
            raise InputError(f"Frame {index + 1} of {self._name} has no time, but others do.")
        else:
            interval = max(stride * _ASSUMED_TIMESTEP_FS, index_step * _ASSUMED_SPACING_FS)
            time = earlier_count and self._time + interval
        if earlier_count == 1:
            self._check_interval((time - self._time) / index_step, frame, previous, index_step)
        if earlier_count and round(time / TIME_UNIT_FS) <= round(self._time / TIME_UNIT_FS):
            raise InputError(
                f"Frame {index + 1} of {self._name} comes under {TIME_UNIT_FS} fs after the one "
                "before. Give the true time between frames with `frame_time`."
            )
        self._time = time
        return round(time / TIME_UNIT_FS)

    def _check_constant_stride(self, stride: int, index: int) -> None:
        self._stride = self._stride or stride
        if stride != self._stride:
            raise InputError(
                f"Frame {index + 1} of {self._name} comes after {stride} steps, and others after "
                f"{self._stride}, so one `frame_time` cannot hold. Give `timestep` instead."
            )

    def _check_interval(
        self, interval_fs: float, frame: Frame, previous: Frame, index_step: int
    ) -> None:
        if self._frame_time and not np.isclose(interval_fs, self._frame_time, rtol=1e-3):
            raise InputError(
                f"`timestep` puts the frames of {self._name} {interval_fs:g} fs apart, and "
                f"`frame_time` {self._frame_time:g} fs. Give only one. `timestep` is one MD step."
            )
        if frame.time_fs is not None and previous.time_fs is not None:
            stated_fs = (frame.time_fs - previous.time_fs) / index_step
            if not np.isclose(interval_fs, stated_fs, rtol=1e-3):
                self.notes.append(
                    f"{self._name} says that its frames are {stated_fs:g} fs apart. "
                    f"They were taken as {interval_fs:g} fs apart, as requested."
                )
