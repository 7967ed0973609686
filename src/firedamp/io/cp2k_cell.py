"""The table of cells that CP2K writes with MOTION/PRINT/CELL, as PROJECT-1.cell."""

from pathlib import Path

import numpy as np

from firedamp.io.text_reader import open_decoded
from firedamp.utils.errors import InputError, translate_errors

_COLUMN_COUNT = 12  # the step, the time, three vectors in Å and the volume in Å³


class CellTable:
    """The cell at each MD step, from the file `path`. Of a repeated step, the first row counts."""

    def __init__(self, path: Path) -> None:
        self._path = path
        hint = "Its rows must be a step, a time, nine components in Å and the volume."
        with (
            translate_errors(f"{path} is not a cell file of CP2K", hint),
            open_decoded(path) as file,
        ):
            rows = [words for line in file if (words := line.partition("#")[0].split())]
            if rows and len(rows[-1]) < _COLUMN_COUNT:  # the run was killed
                rows.pop()
            if (widths := set(map(len, rows))) != {_COLUMN_COUNT}:
                raise ValueError(f"a row has {min(widths - {_COLUMN_COUNT}, default=0)} values")
            table = np.array(rows, float).reshape(len(rows), _COLUMN_COUNT)
            self._steps, indices = np.unique(table[:, 0], return_index=True)
            self._cells = table[indices, 2:11].reshape(-1, 3, 3)
            volumes = abs(np.linalg.det(self._cells))
            if not (volumes.min() > 0 and np.allclose(volumes[:-1], table[indices[:-1], 11], 1e-3)):
                raise ValueError("its vectors do not span its volumes")
        self._interval = np.diff(self._steps).min() if len(self._steps) > 1 else 0

    def get_cell(self, step: int | None, location: str) -> np.ndarray:
        """Return the vectors [3, 3] in Å at `step`, for the frame that `location` names.

        CP2K may omit step 0, and a killed run its last row, so each end extends by one interval.
        """
        if step is None:
            raise InputError(f"{location} states no step, by which to find it in {self._path}.")
        first, last = self._steps[[0, -1]]
        nearest = np.clip(step, first, last)
        index = self._steps.searchsorted(nearest)
        if self._steps[index] != nearest or abs(step - nearest) > self._interval:
            raise InputError(
                f"{location} is at step {step}, for which {self._path} has no cell. Give the cell "
                "file of the same run, written at least as often as the positions."
            )
        return self._cells[index].copy()
