"""Rejecting many overlapping atoms, on which a neighbour search is quadratic."""

import numpy as np
from ase import Atoms

from firedamp.geometry.cells import get_search_cell
from firedamp.utils.errors import InputError

_BIN_EDGE = 2.0  # Å
_MAX_BIN_ATOMS = 64  # diamond has 1.4
# Up to this size even all pairs are cheap, and the caller's own check names the closest two atoms.
_MAX_UNCHECKED_ATOMS = 1000
_BIN_STRIDES = 2.0 ** np.array([0, 17, 34])  # bin keys are exact in float64 over 260,000 Å


def check_local_density(atoms: Atoms) -> None:
    """Apply `check_bin_counts` to a structure with finite positions."""
    if len(atoms) > _MAX_UNCHECKED_ATOMS:
        check_bin_counts(atoms.positions, get_search_cell(atoms), atoms.pbc)


def check_bin_counts(positions: np.ndarray, cell: np.ndarray, pbc: np.ndarray) -> None:
    """Raise `InputError` if a 2 Å cube holds more atoms than any matter could, in O(N log N).

    Args:
        positions: [atom, 3] finite values in Å.
        cell: [3, 3] vectors from `get_search_cell`.
        pbc: [3] the periodic directions, along which positions are wrapped first.
    """
    if len(positions) <= _MAX_UNCHECKED_ATOMS:
        return
    positions = positions - np.floor(positions @ (np.linalg.inv(cell) * pbc)) @ cell
    keys = np.floor(positions / _BIN_EDGE) @ _BIN_STRIDES
    sorted_keys = np.sort(keys)
    is_overfull = sorted_keys[_MAX_BIN_ATOMS:] == sorted_keys[:-_MAX_BIN_ATOMS]
    if is_overfull.any():
        indices = np.flatnonzero(keys == sorted_keys[is_overfull.argmax()])
        raise InputError(
            f"{len(indices):,} atoms overlap within one cube of {_BIN_EDGE:g} Å, among them atoms "
            f"{indices[0]} and {indices[1]} (counting from 0). Check that the positions are set, "
            "and that they are in Å, not in nm or fractions of the cell."
        )
