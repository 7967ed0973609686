"""Reading a file in any format as independent structures, with all its keys and columns."""

from collections.abc import Iterator
from pathlib import Path

from ase import Atoms

from firedamp.geometry.atoms_factory import disable_gc
from firedamp.io.format_detection import (
    ALL_FRAMES,
    LAST_FRAME,
    run_structure_reader,
    translate_reader_errors,
)
from firedamp.io.formats import TrajectoryFormat, find_format, find_trajectory_format
from firedamp.io.label_units import convert_lengths, convert_units
from firedamp.io.record_structures import read_record_structures
from firedamp.io.text_reader import open_text


def read_structures(path: Path, index: str = ":") -> list[Atoms]:
    """Return the structures in a file, in Å.

    Args:
        path: The file.
        index: The frames to return, as a slice such as ":400" or "-1:".
    """
    selection = slice(*(int(bound) if bound else None for bound in index.split(":")))
    with disable_gc():
        structures = map(convert_lengths, _iterate_structures(path, selection))
        return list(translate_reader_errors(path, structures))


def read_last_structure(path: Path) -> Atoms:
    """Return the last complete frame of a file, in Å, as `analyze` would read it."""
    structures = _iterate_structures(path, LAST_FRAME, prefer_records=True)
    (atoms,) = translate_reader_errors(path, map(convert_lengths, structures))
    return atoms


def read_with_results(path: Path) -> list[Atoms]:
    """Return the structures in a file, with results in `info` and `arrays` and no calculator.

    The caller must apply any keys that state units, with `label_units.convert_units`.
    """
    structures = _iterate_structures(path, ALL_FRAMES, as_labels=True)
    return [_unpack_calculator(atoms) for atoms in translate_reader_errors(path, structures)]


def _iterate_structures(
    path: Path, selection: slice, *, as_labels: bool = False, prefer_records: bool = False
) -> Iterator[Atoms]:
    with open_text(path) as text:
        head = text.get_head()
    file_format = find_trajectory_format(head) if prefer_records else find_format(head)
    if isinstance(file_format, TrajectoryFormat):
        # A record's geometry is in Å, so the keys that state units must be applied and removed.
        convert = convert_units if as_labels else convert_lengths
        yield from read_record_structures(
            path, selection, lambda metadata: convert(_unpack_calculator(metadata))
        )
    else:
        yield from run_structure_reader(path, head, selection, as_labels=as_labels)


def _unpack_calculator(atoms: Atoms) -> Atoms:
    """Move a calculator's results to `info` and `arrays`, in place, and return `atoms`."""
    if atoms.calc:
        from ase.io.extxyz import per_atom_properties  # slow to import

        for name, value in atoms.calc.results.items():
            (atoms.arrays if name in per_atom_properties else atoms.info)[name] = value
        atoms.calc = None
    return atoms
