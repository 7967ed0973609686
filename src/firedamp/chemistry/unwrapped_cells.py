"""Validation of a trajectory's cell where coordinates are unwrapped, as CP2K writes them.

No atom jumps, so the evidence is indirect. A wrong cell makes periodic images pass through each
other. Without a cell, a hydrogen atom that is bonded to an image vibrates in empty space.
"""

import numpy as np
from ase import Atoms

from firedamp.chemistry.overlaps import find_overlaps
from firedamp.chemistry.wrapped_cells import CellError
from firedamp.geometry.neighbours import find_pairs

_ATOMS_PER_SAMPLING_RATE, _MIN_SAMPLING_RATE, _MAX_SAMPLING_RATE = 8000, 4, 64
_MIN_OVERLAP_COUNT, _MIN_VIBRATING_COUNT = 3, 2  # distinct pairs; distinct atoms
_WINDOW_LENGTH, _WINDOW_SPACING_FS = 9, 8.0  # frames in a window, and the minimum time between them
_ISOLATION_DISTANCE = 3.5  # Å
_MIN_DEFLECTION, _MAX_STEP, _MIN_DEFLECTION_COUNT = 0.4, 2.0, 4  # Å, Å, and per window
# Of the coordinates' range on every axis, as molecules diffuse out of the cell.
_MIN_EXPANSION = 1.5


def _compute_next_sample(index: int, atom_count: int) -> int:
    """Samples thin out geometrically, and faster for many atoms, so they cost O(log frames)."""
    rate = min(max(_ATOMS_PER_SAMPLING_RATE // atom_count, _MIN_SAMPLING_RATE), _MAX_SAMPLING_RATE)
    return index + 1 + index // rate


class ImageOverlapValidator:
    """Raises `CellError` from `add_frame` if atoms overlap only through the assumed cell."""

    def __init__(self) -> None:
        self._next_index = 0
        self._image_pairs: set[tuple[int, int]] = set()
        self._direct_pairs: set[tuple[int, int]] = set()

    def add_frame(
        self, index: int, numbers: np.ndarray, positions: np.ndarray, cell: np.ndarray
    ) -> None:
        """Take `positions` [atom, 3] and the periodic `cell` [3, 3], in Å."""
        if index < self._next_index:
            return
        self._next_index = _compute_next_sample(index, len(numbers))
        pairs = find_overlaps(Atoms(numbers, positions, cell=cell, pbc=True))
        is_direct = np.linalg.norm(positions[pairs[:, 0]] - positions[pairs[:, 1]], axis=1) < 2
        self._direct_pairs.update(map(tuple, pairs[is_direct].tolist()))
        self._image_pairs.update(map(tuple, pairs[~is_direct].tolist()))
        count = len(self._image_pairs)
        if count >= max(_MIN_OVERLAP_COUNT, 2 * len(self._direct_pairs)):
            raise CellError(
                f"by frame {index + 1}, {count} pairs of atoms overlap through periodic images"
            )


class IsolatedAtomValidator:
    """Raises `CellError` from `add_frame` if hydrogen atoms without neighbours keep turning."""

    def __init__(self, numbers: np.ndarray, first_positions: np.ndarray) -> None:
        self._numbers, self._first_extent = numbers, np.ptp(first_positions, axis=0)
        self._window: list[np.ndarray] = []
        self._next_index, self._next_time_fs = 0, -np.inf
        self._vibrating: set[int] = set()

    def add_frame(self, index: int, time_fs: float, positions: np.ndarray) -> None:
        """Take the `positions` [atom, 3] in Å of a frame that has no cell."""
        if index < self._next_index or time_fs < self._next_time_fs:
            return
        self._next_time_fs = time_fs + _WINDOW_SPACING_FS
        self._window.append(positions)
        if len(self._window) < _WINDOW_LENGTH:
            return
        window, self._window = self._window, []
        self._next_index = _compute_next_sample(index, len(positions))
        if (np.ptp(positions, axis=0) > _MIN_EXPANSION * self._first_extent).all():
            self._vibrating.update(self._find_vibrating_atoms(window).tolist())
        if len(self._vibrating) >= _MIN_VIBRATING_COUNT:
            raise CellError(
                f"by frame {index + 1}, {len(self._vibrating)} hydrogen atoms vibrate with no atom "
                f"within {_ISOLATION_DISTANCE} Å, so they are bonded to periodic images"
            )

    def _find_vibrating_atoms(self, window: list[np.ndarray]) -> np.ndarray:
        atoms = np.flatnonzero(self._numbers == 1)
        for positions in window[:: _WINDOW_LENGTH // 2]:
            if len(atoms):
                pairs = find_pairs(Atoms(positions=positions), _ISOLATION_DISTANCE)
                atoms = np.setdiff1d(atoms, pairs.centre)
        steps = np.diff([positions[atoms] for positions in window], axis=0)
        is_deflected = np.linalg.norm(np.diff(steps, axis=0), axis=2) > _MIN_DEFLECTION
        is_resolved = (np.linalg.norm(steps, axis=2) < _MAX_STEP).all(axis=0)
        return atoms[is_resolved & (is_deflected.sum(axis=0) >= _MIN_DEFLECTION_COUNT)]
