"""The data that a run records between two checkpoints."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from firedamp.analysis.frame_sampler import EventFrames, SampledFrame
from firedamp.md.state import Thermo

# The tables of a segment by their stored names, with no rows. The first column is the step.
EMPTY_LOGS = {
    "bond_changes": np.zeros((0, 4), np.int64),
    "checks": np.zeros((0, 3)),
    "suspects": np.zeros((0, 3)),
    "past_sel": np.zeros((0, 2)),
    # The physical time (fs) and the volume (Å³) of each row, with a bias or a barostat.
    "conditions": np.zeros((0, 3)),
}


class TrajectoryFrame(NamedTuple):
    """One frame of the trajectory."""

    positions: np.ndarray  # [atom, 3] Å
    cell: np.ndarray  # [3, 3] Å
    time_fs: float  # physical


@dataclass
class HistorySegment:
    """The records of a range of steps.

    Attributes:
        frames: The trajectory, by step.
        rows: Thermodynamic data by step.
        logs: Blocks of rows for each table of `EMPTY_LOGS`.
        event_frames: The frames around one event of each reaction, by equation.
        snapshots: The frames for the report's viewer, by step.
    """

    frames: dict[int, TrajectoryFrame] = field(default_factory=dict)
    rows: dict[int, Thermo] = field(default_factory=dict)
    logs: dict[str, list[np.ndarray]] = field(
        default_factory=lambda: {name: [] for name in EMPTY_LOGS}
    )
    event_frames: dict[str, EventFrames] = field(default_factory=dict)
    snapshots: dict[int, SampledFrame] = field(default_factory=dict)

    def get_log(self, name: str) -> np.ndarray:
        """Return all rows of the table `name`."""
        return np.concatenate([EMPTY_LOGS[name], *self.logs[name]])

    def split_after(self, last_step: int) -> tuple["HistorySegment", "HistorySegment"]:
        """Return the records up to and including `last_step`, and the later ones.

        All `event_frames` go to the first part.
        """
        earlier = self._select_steps(lambda step: step <= last_step)
        earlier.event_frames = self.event_frames
        return earlier, self._select_steps(lambda step: step > last_step)

    def _select_steps(self, predicate: Callable[[Any], Any]) -> "HistorySegment":
        logs = {name: self.get_log(name) for name in EMPTY_LOGS}
        return HistorySegment(
            frames={step: frame for step, frame in self.frames.items() if predicate(step)},
            rows={step: row for step, row in self.rows.items() if predicate(step)},
            logs={name: [rows[predicate(rows[:, 0])]] for name, rows in logs.items()},
            snapshots={step: frame for step, frame in self.snapshots.items() if predicate(step)},
        )
