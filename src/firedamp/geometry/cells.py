"""Cells of any shape, periodic along any subset of their three vectors."""

import numpy as np
from ase import Atoms

from firedamp.utils.errors import InputError

# In atoms/Å³: ten times diamond. Above it the length unit is wrong, and pairs would exhaust memory.
_MAX_NUMBER_DENSITY = 1.8
_MIN_THICKNESS = 0.1  # Å between opposite faces


def get_search_cell(atoms: Atoms) -> np.ndarray:
    """Return the invertible cell that a neighbour search uses.

    Returns:
        [3, 3] vectors as rows, in Å: the cell's own where it is periodic, and otherwise unit
        normals to those.

    Raises:
        InputError: The periodic vectors are not finite, degenerate, or too short for the atoms.
    """
    periodic = atoms.pbc
    cell = np.eye(3)
    if not periodic.any():
        return cell
    vectors = atoms.cell.array[periodic]
    if not np.isfinite(vectors).all():
        raise InputError("The cell holds a value that is not a finite number.")
    _, singular_values, directions = np.linalg.svd(vectors)
    if singular_values.min() < _MIN_THICKNESS:
        raise InputError(
            "The structure is periodic, but its cell is missing or flat. "
            "Give it a cell in Å, or switch periodicity off."
        )
    if periodic.all() and len(atoms) > _MAX_NUMBER_DENSITY * singular_values.prod():
        raise InputError(
            f"A cell of {singular_values.prod():.3g} Å³ cannot hold {len(atoms)} atoms. "
            "Check that its lengths are in Å."
        )
    cell[periodic] = vectors
    cell[~periodic] = directions[len(vectors) :]
    return cell


def apply_minimum_image(vectors: np.ndarray, cell: np.ndarray) -> np.ndarray:
    """Return `vectors` with their fractional coordinates wrapped into [-0.5, 0.5].

    Args:
        vectors: [..., 3] separations in Å.
        cell: The periodic vectors as rows, in Å; non-periodic ones are zero or omitted.
    """
    return vectors - np.rint(vectors @ np.linalg.pinv(cell)) @ cell


def check_positions(positions: np.ndarray) -> None:
    """Raise an `InputError` that names the first non-finite row of `positions` [atom, 3]."""
    if not np.isfinite(positions).all():
        atom = np.flatnonzero(~np.isfinite(positions).all(axis=1))[0]
        raise InputError(f"The position of atom {atom} (counting from 0) is not a finite number.")
