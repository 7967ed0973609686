"""Detecting a file's format, and running its reader from `formats.FORMATS` or from ASE."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from ase import Atoms

from firedamp.io.ase_reader import detect_ase_format, read_cp2k_pdb_clocks, read_with_ase
from firedamp.io.formats import (
    StructureFormat,
    find_format,
    find_structure_format,
    find_trajectory_format,
)
from firedamp.io.frames import (
    ELEMENT,
    MASS,
    FrameRecord,
    TruncatedFrame,
    check_finite_geometry,
    find_net_charge,
)
from firedamp.io.label_units import convert_lengths
from firedamp.io.text_reader import open_text
from firedamp.io.unsupported import reject_unsupported_format
from firedamp.utils.errors import InputError, translate_errors

ALL_FRAMES, LAST_FRAME = slice(None), slice(-1, None)


def read_records(
    path: Path, *, with_metadata: bool = False
) -> Generator[tuple[FrameRecord | TruncatedFrame, float], None, None]:
    """Yield each frame of a file in any format, with the fraction of the file that has been read.

    Args:
        path: An existing file.
        with_metadata: Also set each record's `net_charge` and `load_metadata`, which costs time.
    """
    size = path.stat().st_size
    with open_text(path) as text:
        head = text.get_head()
        if b"\r" in head and b"\n" not in head and b"\0" not in head:
            raise InputError(f"The lines of {path} end in a bare CR. Save it with LF or CRLF.")
        if file_format := find_trajectory_format(head):
            for record in file_format.read(text, with_metadata=with_metadata):
                fraction_read = getattr(record, "fraction_read", None)
                yield record, fraction_read or text.stored_bytes_read / size
            return
    if head:
        for record in _read_structures_as_records(path, head, with_metadata=with_metadata):
            yield record, 0.0
    else:
        yield TruncatedFrame(), 1.0


def _read_structures_as_records(
    path: Path, head: bytes, *, with_metadata: bool
) -> Iterator[FrameRecord]:
    structures = map(convert_lengths, run_structure_reader(path, head, ALL_FRAMES))
    clocks = iter(read_cp2k_pdb_clocks(path, head))
    for number, atoms in enumerate(translate_reader_errors(path, structures), start=1):
        check_finite_geometry(atoms.positions, atoms.cell.array, f"Frame {number} of {path}")
        labels = {ELEMENT: atoms.numbers.astype(np.float64)}
        if atoms.has("masses"):
            labels[MASS] = atoms.get_masses()
        step, time_fs = next(clocks, (None, None))
        yield FrameRecord(
            labels,
            positions=np.array(atoms.positions, order="C"),
            cell=atoms.cell.array.copy(),
            pbc=atoms.pbc.copy(),
            step=step,
            time_fs=time_fs,
            net_charge=find_net_charge(atoms) if with_metadata else 0,
        )


def run_structure_reader(
    path: Path, head: bytes, selection: slice, *, as_labels: bool = False
) -> Iterator[Atoms]:
    """Yield structures, in the file's units, through a `StructureFormat` or else through ASE.

    Args:
        path: The file.
        head: Its first bytes, from `TextReader.get_head`.
        selection: The frames to yield.
        as_labels: Use the format's `read_labels`, if it has one.
    """
    file_format = find_format(head)
    if not isinstance(file_format, StructureFormat):
        reject_unsupported_format(path, head)
        format_name = detect_ase_format(path)
        if (file_format := find_structure_format(format_name)) is None:
            yield from read_with_ase(path, format_name, selection)
            return
    read = file_format.read_labels if as_labels and file_format.read_labels else file_format.read
    yield from select_frames(read(path), selection)


def select_frames[T](frames: Iterable[T], selection: slice) -> Iterable[T]:
    """Return `frames[selection]`. Only a negative bound other than `LAST_FRAME` stores them all."""
    if selection == LAST_FRAME:
        return deque(frames, maxlen=1)
    bounds = selection.start, selection.stop, selection.step
    if any(bound is not None and bound < 0 for bound in bounds):
        return list(frames)[selection]
    return islice(frames, *bounds)


def translate_reader_errors(path: Path, structures: Iterator[Atoms]) -> Iterator[Atoms]:
    """Yield `structures`, which are read lazily from `path`; any failure is an `InputError`."""
    if path.is_dir():
        raise InputError(f"{path} is a directory. Name a file, such as a run's final.extxyz.")
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    atom_count = 0
    with translate_errors(
        f"{path} cannot be read as a structure file",
        "Check that it is complete, that it has element symbols and decimal points, and that its "
        "suffix names its format, such as .extxyz, .pdb or .cif.",
        error_types=(Exception,),  # ASE's readers raise exceptions of every type
    ):
        for atoms in structures:
            if not (atom_count := len(atoms)):
                break
            yield atoms
    if not atom_count:
        raise InputError(f"{path} holds no atoms, or has a frame without any.")


def make_no_frame_error(path: Path) -> InputError:
    """Return the error for a file without a complete frame."""
    return InputError(
        f"{path} holds no complete frame. Check that it is neither empty nor truncated, and that "
        "it gives the right number of atoms."
    )
