"""A frame as its file states it (`FrameRecord`), and as the rest of firedamp uses it (`Frame`)."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from ase import Atoms

from firedamp.geometry.atoms_factory import create_atoms_unchecked
from firedamp.utils.charges import get_net_charge
from firedamp.utils.errors import InputError

# The roles of a `FrameRecord`'s labels.
ELEMENT = "element"  # symbols or atomic numbers
TYPE = "type"  # numeric types, or a force field's type names
SPECIES = "species"  # either of those: the format does not say which
TYPE_LABEL = "type label"  # a LAMMPS type's name, beside its number
MASS = "mass"  # in amu; it may identify the element
ATOM_MASS = "atom mass"  # in amu, in a format that names its elements; it identifies isotopes only

type LabelColumns = dict[str, np.ndarray]  # role to [atom] float64 values


class Frame(NamedTuple):
    """One frame of a trajectory, with its atoms sorted by id.

    Successive frames with the same atoms share the arrays `numbers`, `ids` and `types`.
    """

    numbers: np.ndarray  # [atom] atomic numbers
    ids: np.ndarray  # [atom] the file's, or 0, 1, … if it has none
    types: np.ndarray | None  # [atom] the file's numeric types, if a list gave their elements
    positions: np.ndarray | None  # [atom, 3] Å from the cell's origin; None in a bonds file
    cell: np.ndarray  # [3, 3] rows, in Å; zeros if the file has no cell
    pbc: np.ndarray  # [3]
    step: int | None
    time_fs: float | None  # only if the file states a time in a known unit
    bonds: np.ndarray | None  # [bond, 2] atom indices, lower first; only from a bonds file
    orders: np.ndarray | None  # [bond]
    masses: np.ndarray | None = None  # [atom] amu; only if the file states isotopes
    net_charge: float = 0  # e; only read by `Trajectory(..., with_net_charge=True)`

    def get_positions(self) -> np.ndarray:
        """Return `positions`, or raise `InputError` for a frame of a bonds file."""
        if self.positions is None:
            raise InputError("A bonds file holds no positions. Give the run's dump instead.")
        return self.positions

    def to_atoms(self) -> Atoms:
        """Return a copy of the elements, positions, cell and masses."""
        atoms = create_atoms_unchecked(self.numbers.astype(int), self.get_positions().astype(float))
        atoms.cell, atoms.pbc = self.cell, self.pbc
        if self.masses is not None:
            atoms.set_masses(self.masses)
        return atoms


class FrameRecord(NamedTuple):
    """One frame as a reader yields it: in the file's atom order, in Å, fs and amu.

    `labels` and `ids` may be views of the reader's buffers, valid until it reads the next frame.
    Their values are float64, with any word encoded as by `tokenizer.encode_tokens`.
    """

    labels: LabelColumns  # whatever identifies the elements, by role, such as `ELEMENT`
    ids: np.ndarray | None = None  # [atom]
    positions: np.ndarray | None = None  # [atom, 3] float64, C order, from the cell's origin
    cell: np.ndarray | None = None  # [3, 3] rows
    pbc: np.ndarray | bool | None = None  # [3], or one for all directions; set it with `cell`
    step: int | None = None
    time_fs: float | None = None
    bonds: np.ndarray | None = None  # as in `Frame`: the indices refer to atoms sorted by id
    orders: np.ndarray | None = None
    warning: str | None = None  # completes a sentence that starts "Frame 3 of a.dump"
    unitless_time: str | None = None  # a time that cannot be used, as the file states it
    fraction_read: float | None = None  # only from a reader that opens the file itself
    # A reader need only set these two if it is called with `with_metadata=True`.
    net_charge: float = 0  # e
    load_metadata: Callable[[], Atoms] | None = None  # returns the other keys and columns


class TruncatedFrame:
    """Yielded in place of a frame that its writer did not complete."""


def find_net_charge(atoms: Atoms) -> float:
    """Return the net charge that `atoms` states, in e: an `int` if it is integral, 0 if absent."""
    if (charge := get_net_charge(atoms)) is None:
        return 0
    return int(charge.value) if charge.value.is_integer() else charge.value


def attach_charges(record: FrameRecord, charges: np.ndarray) -> FrameRecord:
    """Return `record` with a copy of [atom] `charges`, in e, as its metadata and net charge."""
    metadata = create_atoms_unchecked(np.zeros(len(charges), int), np.zeros((len(charges), 3)))
    metadata.arrays["initial_charges"] = charges.copy()
    return record._replace(net_charge=find_net_charge(metadata), load_metadata=lambda: metadata)


def check_finite_geometry(positions: np.ndarray, cell: np.ndarray | None, location: str) -> None:
    """Raise an `InputError` that starts with `location` unless all values are finite."""
    if not np.isfinite(positions).all() or (cell is not None and not np.isfinite(cell).all()):
        raise InputError(
            f"{location} has a position or cell that is not finite. Delete that frame."
        )


def build_cell(edges: Sequence[float], angles: Sequence[float]) -> np.ndarray | None:
    """Return the [3, 3] cell with a along x and b in the xy plane, or None if none exists.

    Args:
        edges: The lengths a, b and c, in Å.
        angles: α, β and γ, in degrees.
    """
    if not all(0 < edge < np.inf for edge in edges) or not all(0 < angle < 180 for angle in angles):
        return None
    cos_alpha, cos_beta, cos_gamma = np.sin(np.radians(90 - np.array(angles)))  # exactly 0 at 90°
    gram = np.array([[1, cos_gamma, cos_beta], [cos_gamma, 1, cos_alpha], [cos_beta, cos_alpha, 1]])
    if np.linalg.det(gram) < 1e-9:
        return None
    return np.array(edges)[:, None] * np.linalg.cholesky(gram)
