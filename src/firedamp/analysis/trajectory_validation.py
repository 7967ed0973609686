"""Validation of another program's trajectory while it is read: its coordinates and its cell."""

from collections.abc import Callable
from functools import partial

import numpy as np

from firedamp.chemistry.overlaps import check_overlaps
from firedamp.chemistry.type_map_validation import check_type_map
from firedamp.chemistry.unwrapped_cells import ImageOverlapValidator, IsolatedAtomValidator
from firedamp.chemistry.wrapped_cells import CellError, WrapValidator
from firedamp.io.frames import Frame
from firedamp.utils.errors import InputError

# Indirect evidence waits this long, since jumps that come meanwhile would also give the true cell.
_DEFERRED_FRAME_COUNT = 500


class MissingCellError(InputError):
    """A trajectory has no periodic cell, and its coordinates imply the `cell` option's value."""

    def __init__(self, message: str, cell: str) -> None:
        super().__init__(message)
        self.cell = cell


def validate_first_frame(frame: Frame, name: str) -> list[str]:
    """Raise `InputError` unless `frame` holds plausible elements and positions. Return notes."""
    notes = check_type_map(frame)  # first, since wrong elements also give overlaps
    if frame.positions is not None:
        check_overlaps(frame.to_atoms(), f"the first frame of {name}")
    return notes


class CellValidator:
    """Raises `InputError` if the frames of the trajectory `name` contradict their cell.

    Args:
        first: The first frame.
        name: The trajectory's name, for messages.
        get_linked_pairs: Returns the bonds [bond, 2] of the frame before the one being added.
        is_user_cell: Whether the cell comes from the `cell` option rather than from the file.
    """

    def __init__(
        self,
        first: Frame,
        name: str,
        get_linked_pairs: Callable[[], np.ndarray],
        *,
        is_user_cell: bool,
    ) -> None:
        self._first, self._name, self._is_user_cell = first, name, is_user_cell
        self._create_wrapping = partial(WrapValidator, get_linked_pairs)
        self._wrapping, self._ids, self._start_index = self._create_wrapping(), first.ids, 0
        self._images = ImageOverlapValidator() if is_user_cell else None
        self._deferred: CellError | None = None
        self._deadline = 0
        self._isolated = None
        if first.positions is not None and not first.cell.any():
            self._isolated = IsolatedAtomValidator(first.numbers, first.positions)

    def add_frame(self, index: int, time_fs: float, frame: Frame, cell: np.ndarray) -> None:
        """`cell` [3, 3] holds the periodic vectors of `frame` in Å, and zero rows for the rest."""
        if frame.positions is None:
            return
        try:
            if frame.ids is not self._ids:  # atoms were inserted or deleted
                self._wrapping.validate()
                self._wrapping, self._isolated = self._create_wrapping(), None
                self._ids, self._start_index = frame.ids, index
            self._wrapping.add_frame(index - self._start_index, frame.positions, cell)
        except CellError as error:
            raise self._create_error(error) from None
        if self._deferred is None:
            try:
                if self._images:
                    self._images.add_frame(index, frame.numbers, frame.positions, cell)
                if self._isolated:
                    self._isolated.add_frame(index, time_fs, frame.positions)
            except CellError as error:
                self._deferred, self._deadline = error, index + _DEFERRED_FRAME_COUNT
        elif index >= self._deadline:
            self.finish()

    def finish(self) -> None:
        """Test the evidence that remains after the last frame."""
        try:
            self._wrapping.validate()
        except CellError as error:
            raise self._create_error(error) from None
        if self._deferred:
            raise self._create_error(self._deferred)

    def _create_error(self, error: CellError) -> InputError:
        has_file_cell = self._first.pbc.any() and not self._is_user_cell
        if not self._first.pbc.any():
            problem = f"{self._name} has no periodic cell, but {error}"
        else:
            edges = ", ".join(f"{edge:.4g}" for edge in np.linalg.norm(self._first.cell, axis=1))
            source = "The stated cell" if has_file_cell else "`cell`"
            problem = f"{source}, with edges of {edges} Å, does not fit {self._name}: {error}"
        hint = "Correct the cell in the file" if has_file_cell else "Give the run's exact `cell`"
        if error.implied_cell:
            hint += f'; the jumps imply `cell="{error.implied_cell}"`'
        message = f"{problem}. Bonds across the faces would be wrong. {hint}."
        if error.implied_cell and not self._first.pbc.any():
            return MissingCellError(message, error.implied_cell)
        return InputError(message)
