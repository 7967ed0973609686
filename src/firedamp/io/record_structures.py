"""Structures from a `RecordReader`, so that every command reads a file in the same way.

Unlike the frames of a `Trajectory`, structures are independent: their atoms may differ.
"""

import logging
import shlex
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from ase import Atoms

from firedamp.geometry.atoms_factory import create_atoms_unchecked
from firedamp.io.atom_order import AtomOrder, UnknownElementsError
from firedamp.io.element_inference import find_exact_symbols
from firedamp.io.format_detection import make_no_frame_error, read_records, select_frames
from firedamp.io.frames import SPECIES, FrameRecord, TruncatedFrame
from firedamp.io.text_reader import UNTERMINATED_LINE
from firedamp.utils.errors import InputError
from firedamp.utils.memory import check_memory

_METADATA_ATOM_BYTES = 400  # ASE's peak while it parses a frame's columns

type _Warnings = dict[str, None]  # an ordered set


def read_record_structures(
    path: Path, selection: slice, prepare_metadata: Callable[[Atoms], object]
) -> Iterator[Atoms]:
    """Yield the selected complete frames of a file, in Å and sorted by atom id.

    What `analyze` would report as a note, such as a truncated frame, is logged as a warning.

    Args:
        path: A file in a `TrajectoryFormat`.
        selection: The frames to yield.
        prepare_metadata: Called with each frame's other keys and columns, to modify them in place.
    """
    warnings: _Warnings = {}
    for record, location in select_frames(_read_complete_records(path, warnings), selection):
        atoms = _build_atoms(record, path, location, warnings)
        if record.load_metadata is not None:
            subject = f"{location}, with {len(atoms):,} atoms,"
            check_memory(_METADATA_ATOM_BYTES * len(atoms), subject)
            metadata = record.load_metadata()
            try:
                prepare_metadata(metadata)
            except InputError as error:
                raise InputError(f"{location}: {error}") from None
            if record.ids is not None:
                metadata = metadata[np.argsort(record.ids)]
            atoms.arrays = metadata.arrays | atoms.arrays
            atoms.info, atoms.constraints = metadata.info, metadata.constraints
            if record.pbc is None:  # periodic without a cell is an error, not a vacuum
                atoms.pbc = metadata.pbc
        elif record.net_charge:
            atoms.info["charge"] = record.net_charge
        yield atoms
    for warning in warnings:
        logging.getLogger(__name__).warning(warning)


def _build_atoms(record: FrameRecord, path: Path, location: str, warnings: _Warnings) -> Atoms:
    """Return the elements, positions, cell and stated masses of a record."""
    # A data set in plain XYZ has many small frames, and element inference would dominate its cost.
    if record.ids is None and record.labels.keys() == {SPECIES}:
        numbers = find_exact_symbols(record.labels[SPECIES])
        if numbers is not None and record.positions is not None:
            atoms = create_atoms_unchecked(numbers, record.positions)
            if record.cell is not None:
                atoms.cell, atoms.pbc = record.cell, record.pbc
            return atoms
    try:
        atom_order = AtomOrder(record, None, str(path), location)
    except UnknownElementsError as error:
        raise InputError(
            f"{error} This command has no such option, so first convert the file, naming its own "
            f"elements: firedamp convert {shlex.quote(str(path))} converted.extxyz "
            '`elements="C,H,O"`'
        ) from None
    if atom_order.warning:
        warnings[atom_order.warning] = None
    atoms = atom_order.make_frame(record, location).to_atoms()
    if atom_order.stated_masses is not None:
        atoms.set_masses(atom_order.stated_masses)
    return atoms


def _read_complete_records(path: Path, warnings: _Warnings) -> Iterator[tuple[FrameRecord, str]]:
    """Yield each record, with its own copy of the reader's buffers, and its location."""
    is_empty = True
    for number, (record, _) in enumerate(read_records(path, with_metadata=True), start=1):
        location = f"Frame {number} of {path}"
        if isinstance(record, TruncatedFrame):
            warnings[f"{location} is truncated, and was left out."] = None
            continue
        if record.positions is None:
            raise InputError(f"{path} holds bonds but no positions. Give the run's dump.")
        if record.warning == UNTERMINATED_LINE:
            warnings[f"{location} {record.warning}."] = None
        is_empty = False
        labels = {role: values.copy() for role, values in record.labels.items()}
        ids = None if record.ids is None else record.ids.copy()
        yield record._replace(labels=labels, ids=ids), location
    if is_empty:
        raise make_no_frame_error(path)
