"""Fast construction of `Atoms`, for data sets of hundreds of thousands of frames."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from ase import Atoms

_DEFAULT_ATTRIBUTES = vars(Atoms())
_MUTABLE_ATTRIBUTES = [
    (name, value.copy) for name, value in _DEFAULT_ATTRIBUTES.items() if hasattr(value, "copy")
]


def create_atoms_unchecked(numbers: np.ndarray, positions: np.ndarray) -> Atoms:
    """Return `Atoms(numbers, positions)` in a tenth of the time, without validation or copies.

    Args:
        numbers: [atom] atomic numbers.
        positions: [atom, 3] in Å.
    """
    atoms = Atoms.__new__(Atoms)
    for name, value in _DEFAULT_ATTRIBUTES.items():
        setattr(atoms, name, value)
    for name, copy in _MUTABLE_ATTRIBUTES:
        setattr(atoms, name, copy())
    atoms.arrays = {"numbers": numbers, "positions": positions}
    return atoms


@contextmanager
def disable_gc() -> Iterator[None]:
    """Pause the garbage collector, which would repeatedly traverse a growing list of frames."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
