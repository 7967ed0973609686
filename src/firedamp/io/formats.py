"""The table of readable formats, and the two protocols that a reader can implement.

To add a format, write a module in this package with a signature test and a reader, and add one
row to `FORMATS`. Every command then reads it, compressed or not, under any file name.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple, Protocol

from ase import Atoms

from firedamp.io.binary_trajectories import (
    is_dcd,
    is_netcdf,
    is_xdr,
    read_dcd,
    read_netcdf,
    read_xdr,
)
from firedamp.io.extxyz_reader import is_extxyz, is_standard_extxyz, read_extxyz
from firedamp.io.frames import FrameRecord, TruncatedFrame
from firedamp.io.gaussian import is_gaussian_log, read_gaussian_geometries, read_gaussian_labels
from firedamp.io.lammps_data import is_data_file, read_data_file
from firedamp.io.lammps_dump import is_dump, read_dump
from firedamp.io.reaxff_bonds import is_bonds_file, read_bonds_file
from firedamp.io.text_reader import TextReader
from firedamp.io.vasp import is_outcar, is_vasprun, read_outcar, read_vasprun
from firedamp.io.xyz import is_xyz, read_xyz

# Takes a file's first 64 kB, decompressed and without leading whitespace or a byte-order mark.
type SignatureTest = Callable[[bytes], bool]


class RecordReader(Protocol):
    """Reads a format whose frames may have steps, times, atom ids, numeric types or bonds."""

    def __call__(
        self, text: TextReader, /, *, with_metadata: bool
    ) -> Iterator[FrameRecord | TruncatedFrame]:
        """Yield each frame in file order, and raise `InputError` if one is malformed.

        Args:
            text: The open file, at its start. A binary format opens `text.path` itself.
            with_metadata: Whether the caller uses `net_charge` and `load_metadata`.
        """


class StructureReader(Protocol):
    """Reads a format that names its elements, such as a quantum-chemistry program's output."""

    def __call__(self, path: Path, /) -> Iterable[Atoms]:
        """Return the file's structures, in Å and eV.

        Energies and forces go in a calculator, or in `info["energy"]` and `arrays["forces"]`, and
        a net charge in `info["charge"]`. Any exception is reported as an unreadable file.
        """


class TrajectoryFormat(NamedTuple):
    """A row of `FORMATS` with a `RecordReader`."""

    name: str
    matches: SignatureTest
    read: RecordReader


class StructureFormat(NamedTuple):
    """A row of `FORMATS` with a `StructureReader`.

    A row that has ASE's name for its format also serves the files that ASE assigns to it.
    """

    name: str
    matches: SignatureTest
    read: StructureReader
    read_labels: StructureReader | None = None  # replaces `read` where results are required


type FileFormat = TrajectoryFormat | StructureFormat


def _is_hdf5(head: bytes) -> bool:
    return head.startswith(b"\x89HDF")


def _read_h5md(text: TextReader, *, with_metadata: bool) -> Iterator[FrameRecord]:
    from firedamp.io.h5md_reader import read_h5md  # h5py is slow to import

    return read_h5md(text.path)


_read_extxyz_with_calculators = partial(read_extxyz, with_calculators=True)

# The first row that matches is used, and ASE reads a file that none matches. `Trajectory` and
# `read_last_structure` try every `TrajectoryFormat` first.
FORMATS: list[FileFormat] = [
    # Training sets: this reader is faster than that of "xyz", and gives the same structures.
    StructureFormat(
        "standard-extxyz", is_standard_extxyz, _read_extxyz_with_calculators, read_extxyz
    ),
    TrajectoryFormat("lammps-data", is_data_file, read_data_file),
    TrajectoryFormat("xyz", is_xyz, read_xyz),
    TrajectoryFormat("lammps-dump", is_dump, read_dump),
    TrajectoryFormat("reaxff-bonds", is_bonds_file, read_bonds_file),
    TrajectoryFormat("dcd", is_dcd, read_dcd),
    TrajectoryFormat("xdr", is_xdr, read_xdr),
    TrajectoryFormat("netcdf", is_netcdf, read_netcdf),
    TrajectoryFormat("h5md", _is_hdf5, _read_h5md),
    StructureFormat("extxyz", is_extxyz, _read_extxyz_with_calculators, read_extxyz),
    StructureFormat(
        "gaussian-out", is_gaussian_log, read_gaussian_geometries, read_gaussian_labels
    ),
    StructureFormat("vasp-out", is_outcar, read_outcar),
    StructureFormat("vasp-xml", is_vasprun, read_vasprun),
]


def find_format(head: bytes) -> FileFormat | None:
    """Return the first row of `FORMATS` that matches `head`, the first bytes of a file."""
    return next((row for row in FORMATS if row.matches(head)), None)


def find_trajectory_format(head: bytes) -> TrajectoryFormat | None:
    """Return the first `TrajectoryFormat` that matches `head`, the first bytes of a file."""
    rows = (row for row in FORMATS if isinstance(row, TrajectoryFormat))
    return next((row for row in rows if row.matches(head)), None)


def find_structure_format(name: str) -> StructureFormat | None:
    """Return the `StructureFormat` called `name`, if there is one."""
    rows = (row for row in FORMATS if isinstance(row, StructureFormat))
    return next((row for row in rows if row.name == name), None)
