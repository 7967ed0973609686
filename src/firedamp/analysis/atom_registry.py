"""The atoms of a trajectory that inserts or deletes some, under indices that never change."""

import numpy as np

from firedamp.analysis.transfers import NEVER
from firedamp.chemistry.isotopes import get_isotopes
from firedamp.io.frames import Frame
from firedamp.utils.errors import InputError


class AtomRegistry:
    """Every atom so far, in order of appearance. An id that returns is a new atom.

    Args:
        first: The first frame.
        has_ids: Whether the file identifies its atoms, other than by their order.

    Attributes:
        numbers: [atom] atomic numbers; likewise `ids` and `isotopes`, as in `History`.
        presence: As in `History`; None while no atom has been inserted or deleted.
        indices: The index of each atom of the current frame.
    """

    def __init__(self, first: Frame, *, has_ids: bool) -> None:
        self.numbers, self.ids, self._has_ids = first.numbers, first.ids, has_ids
        self.isotopes = get_isotopes(first.numbers, first.masses)
        self.presence: np.ndarray | None = None
        self.indices = np.arange(len(first.numbers))
        # A deleted atom keeps its last position.
        self._positions = np.zeros((len(first.numbers), 3))

    def change_atoms(
        self, previous: Frame, frame: Frame, time_index: int, location: str
    ) -> np.ndarray:
        """Make `frame`, which follows `previous` and is called `location`, the current one.

        Returns:
            The row in `frame` of each atom of `previous`; -1 if it was deleted.
        """
        rows = self._match_rows(previous, frame, location)
        if self.presence is None:
            self.presence = np.tile([-NEVER, NEVER], (len(self.numbers), 1))
        self.presence[self.indices[rows < 0], 1] = time_index
        if previous.positions is not None:
            self._positions[self.indices] = previous.positions
        indices = np.full(len(frame.ids), -1)
        indices[rows[rows >= 0]] = self.indices[rows >= 0]
        is_new = indices < 0
        new_count = int(is_new.sum())
        indices[is_new], self.indices = len(self.numbers) + np.arange(new_count), indices
        self.numbers = np.append(self.numbers, frame.numbers[is_new])
        self.ids = np.append(self.ids, frame.ids[is_new])
        self.isotopes = np.append(self.isotopes, get_isotopes(frame.numbers, frame.masses)[is_new])
        intervals = np.tile([time_index, NEVER], (new_count, 1))
        self.presence = np.concatenate([self.presence, intervals])
        self._positions = np.pad(self._positions, [(0, new_count), (0, 0)])
        return rows

    def expand_positions(self, positions: np.ndarray) -> np.ndarray:
        """Return the current frame's `positions` by index, valid until the next call."""
        if self.presence is None:
            return positions
        self._positions[self.indices] = positions
        return self._positions

    def convert_changes(self, changes: np.ndarray) -> np.ndarray:
        """Replace the current frame's rows in `changes` [change, 4] by indices, in place."""
        if self.presence is not None:
            changes[:, 1:3] = np.sort(self.indices[changes[:, 1:3]], axis=1)
        return changes

    def _match_rows(self, previous: Frame, frame: Frame, location: str) -> np.ndarray:
        counts = f"{location} has {len(frame.ids)} atoms, and the frame before {len(previous.ids)}"
        if not self._has_ids and len(frame.ids) < len(previous.ids):
            raise InputError(
                f"{counts}. Without atom ids, it cannot be known which were deleted. Write the "
                "ids, or select a range with `frames`."
            )
        rows = frame.ids.searchsorted(previous.ids).clip(max=len(frame.ids) - 1)
        is_kept = frame.ids[rows] == previous.ids
        if (frame.numbers[rows] != previous.numbers)[is_kept].any():
            raise make_renumbering_error(f"{counts}, and some ids change their element")
        return np.where(is_kept, rows, -1)


def make_renumbering_error(evidence: str) -> InputError:
    """Return the error for a frame whose ids belong to other atoms than before."""
    return InputError(
        f"{evidence}. The atoms were renumbered, so they cannot be followed. Keep their ids, as "
        "`delete_atoms ... compress no` does in LAMMPS, or select a range with `frames`."
    )
