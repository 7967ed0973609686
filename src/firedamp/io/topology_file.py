"""The structure file that names the atoms of a trajectory, such as a DCD file, that does not."""

import warnings
from pathlib import Path

import numpy as np
from ase.data import atomic_numbers

from firedamp.io.format_detection import make_no_frame_error
from firedamp.io.frames import ELEMENT, MASS, FrameRecord
from firedamp.io.trajectory_files import read_first_record
from firedamp.utils.errors import InputError, translate_errors
from firedamp.utils.optional_dependencies import require_extra

_FORCE_FIELD_SUFFIXES = ".psf", ".prmtop", ".parm7", ".tpr"  # these files are no structures


class TopologyFile:
    """The labels and ids in the first frame of `path`, in order of id, as LAMMPS writes a DCD."""

    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise InputError(f"There is no file {path}, which `topology` names.")
        is_force_field = path.suffix.lower() in _FORCE_FIELD_SUFFIXES
        record = _read_force_field_atoms(path) if is_force_field else read_first_record(path)
        if record is None:
            raise make_no_frame_error(path)
        if not record.labels:
            raise InputError(f"`topology` is {path}, which names no elements or types.")
        order = slice(None) if record.ids is None else record.ids.argsort()
        self._labels = {role: values[order].copy() for role, values in record.labels.items()}
        self._ids = None if record.ids is None else record.ids[order]
        self._path, self._atom_count = path, len(next(iter(self._labels.values())))

    def attach_labels(self, record: FrameRecord, location: str) -> FrameRecord:
        """Return `record`, the frame that `location` names, with these labels and ids."""
        assert record.positions is not None
        if len(record.positions) != self._atom_count:
            raise InputError(
                f"{location} has {len(record.positions):,} atoms, but `topology` {self._path} has "
                f"{self._atom_count:,}."
            )
        positions = record.positions
        if record.ids is not None:
            positions = positions[record.ids.argsort()]
        return record._replace(labels=self._labels, ids=self._ids, positions=positions)


def _read_force_field_atoms(path: Path) -> FrameRecord:
    """Return the elements, or else the masses, in a topology of CHARMM, AMBER or GROMACS."""
    require_extra("formats", f"Reading {path.name}", "MDAnalysis")
    from MDAnalysis import Universe

    hint = "Give a PDB or GRO file of the same atoms instead."
    with (
        translate_errors(f"{path} cannot be read as a topology", hint, (Exception,)),
        warnings.catch_warnings(action="ignore"),  # of the missing coordinates
    ):
        atoms = Universe(str(path), to_guess=()).atoms
    numbers = [atomic_numbers.get(symbol, 0) for symbol in getattr(atoms, "elements", [""])]
    if all(numbers):
        return FrameRecord({ELEMENT: np.array(numbers, np.float64)})
    return FrameRecord({MASS: np.array(atoms.masses, np.float64)})
