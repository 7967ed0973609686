"""Writing LAMMPS's text dumps, which OVITO and VMD also read, and its data files."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TextIO

import numpy as np
from ase.calculators.lammps import Prism
from ase.data import atomic_numbers

from firedamp.io.extxyz_writer import append_columns
from firedamp.io.frames import Frame

_MARGIN = 10.0  # Å between the atoms and the box faces that LAMMPS needs along a non-periodic axis


def write_dump(
    file: TextIO,
    frames: Iterable[Frame],
    elements: Sequence[str],
    *,
    is_wrapped: bool,
    get_columns: Callable[[Frame], Mapping[str, np.ndarray]] = lambda _: {},
) -> None:
    """Write a `custom` dump, in Å, with each cell rotated into LAMMPS's orientation.

    Args:
        file: The open output.
        frames: A frame without a step is given its index.
        elements: Type k is `elements[k - 1]`.
        is_wrapped: Whether to name the coordinates `x y z` rather than `xu yu zu`.
        get_columns: Returns a frame's further columns [atom], by name.
    """
    row_formats = {
        atomic_numbers[symbol]: f"%d {atom_type} {symbol} %.6f %.6f %.6f\n"
        for atom_type, symbol in enumerate(elements, start=1)
    }
    for index, frame in enumerate(frames):
        cell, origin, positions = _rotate_to_lammps_box(frame)
        (_, _, _), (xy, _, _), (xz, yz, _) = cell
        low = origin + np.array([min(0, xy, xz, xy + xz), min(0, yz), 0])
        high = origin + cell.diagonal() + [max(0, xy, xz, xy + xz), max(0, yz), 0]
        is_tilted = any((xy, xz, yz))
        bounds = np.column_stack([low, high, [xy, xz, yz]][: 2 + is_tilted])
        boundaries = " ".join("pp" if is_periodic else "ff" for is_periodic in frame.pbc)
        ids = frame.ids.astype(int) + (frame.ids.min() == 0)
        template = "".join(map(row_formats.__getitem__, frame.numbers.tolist()))
        columns = get_columns(frame)
        names = " ".join(["x y z" if is_wrapped else "xu yu zu", *columns])
        rows = template % tuple(np.column_stack([ids, positions]).ravel().tolist())
        lines = [
            f"ITEM: TIMESTEP\n{index if frame.step is None else frame.step}",
            f"ITEM: NUMBER OF ATOMS\n{len(ids)}",
            f"ITEM: BOX BOUNDS {'xy xz yz ' * is_tilted}{boundaries}",
            *(" ".join(map(repr, row)) for row in bounds.tolist()),
            f"ITEM: ATOMS id type element {names}",
            append_columns(rows, columns),
        ]
        file.write("\n".join(lines))


def write_data_file(file: TextIO, frame: Frame, elements: Sequence[str]) -> None:
    """Write a data file for `atom_style atomic`, in which type k is `elements[k - 1]`."""
    from ase.io.lammpsdata import write_lammps_data  # slow to import

    atoms = frame._replace(masses=None).to_atoms()  # a type has one mass
    atoms.cell, origin, positions = _rotate_to_lammps_box(frame)
    atoms.positions = positions - origin
    atoms.wrap()
    write_lammps_data(file, atoms, specorder=list(elements), masses=True)


def _rotate_to_lammps_box(frame: Frame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the cell with a along x and b in the xy plane, its origin, and the positions."""
    atoms = frame.to_atoms()
    atoms.cell = atoms.cell.array * atoms.pbc[:, None]
    cell = atoms.cell.complete().array  # with unit vectors for the non-periodic axes
    fractional = atoms.positions @ np.linalg.inv(cell)
    origin = np.where(atoms.pbc, 0, fractional.min(axis=0) - _MARGIN) @ cell
    cell = np.where(atoms.pbc, 1, np.ptp(fractional, axis=0) + 2 * _MARGIN)[:, None] * cell
    prism = Prism(cell)
    rotated = prism.vector_to_lammps(np.vstack([origin, atoms.positions]))
    return np.tril(prism.cell.round(12)) + 0.0, rotated[0], rotated[1:]
