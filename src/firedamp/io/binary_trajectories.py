"""DCD, XTC and TRR, through MDAnalysis, and AMBER's NetCDF convention, through netCDF4.

Only NetCDF can hold atom types. For the others, `Trajectory` takes them from a topology.
"""

import re
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from firedamp.io.frames import (
    ELEMENT,
    TYPE,
    FrameRecord,
    TruncatedFrame,
    build_cell,
    check_finite_geometry,
)
from firedamp.io.text_reader import TextReader
from firedamp.utils.errors import InputError, translate_errors
from firedamp.utils.optional_dependencies import require_extra
from firedamp.utils.units import PS

_NANOMETRE = 10.0  # Å
# A file's head lacks leading control codes, so these start at the last byte of a number.
_DCD_HEADER = re.compile(rb"T\0{0,7}CORD")
_TRR_HEADER = re.compile(rb"\xc9.{8}GMX_trn_file", re.DOTALL)
_XTC_HEADER = re.compile(rb"\xcb(.{4}).{44}\1", re.DOTALL)  # it states the atom count twice
_NETCDF_UNITS = {"angstrom": 1.0, "nanometer": _NANOMETRE, "femtosecond": 1.0, "picosecond": PS}


def is_dcd(head: bytes) -> bool:
    """Return whether a file that starts with `head` is a DCD file of coordinates."""
    return bool(_DCD_HEADER.match(head))


def is_xdr(head: bytes) -> bool:
    """Return whether a file that starts with `head` is in GROMACS's XTC or TRR format."""
    return bool(_XTC_HEADER.match(head) or _TRR_HEADER.match(head))


def is_netcdf(head: bytes) -> bool:
    """Return whether a file that starts with `head` is a NetCDF file of an MD trajectory."""
    is_version_4 = head.startswith(b"\x89HDF") and b"_Netcdf4Dimid" in head
    return is_version_4 or (head.startswith(b"CDF") and b"spatial" in head)


def read_dcd(text: TextReader, *, with_metadata: bool) -> Iterator[FrameRecord | TruncatedFrame]:
    """Yield the frames without a time, since each program writes the time step in its own unit."""
    with _prepare_reader(text, "DCD", "MDAnalysis"):
        from MDAnalysis.coordinates.DCD import DCDReader
        from MDAnalysis.lib.formats.libdcd import DCDFile

        with DCDFile(str(text.path)) as file:
            header, frame_count = file.header, len(file)
            size = file._header_size + file._firstframesize + (frame_count - 1) * file._framesize
        # Converters number the frames in place of the steps.
        has_steps = header["nsavc"] > 1 or any(n in header["remarks"] for n in ("LAMMPS", "CP2K"))
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            reader = DCDReader(str(text.path))  # it knows each program's convention for angles
        with reader:
            for index, frame in enumerate(reader):
                box = frame.dimensions
                cell = None if box is None else build_cell(box[:3].tolist(), box[3:].tolist())
                record = _create_record(
                    text, index, frame.positions, cell, (index + 1) / frame_count
                )
                step = header["istart"] + index * header["nsavc"]
                yield record._replace(step=step if has_steps else None)
    if text.path.stat().st_size > size:
        yield TruncatedFrame()


def read_xdr(text: TextReader, *, with_metadata: bool) -> Iterator[FrameRecord | TruncatedFrame]:
    """Yield the frames that have positions. MDAnalysis's own readers would write an index file."""
    is_trr, size = bool(_TRR_HEADER.match(text.get_head())), text.path.stat().st_size
    with _prepare_reader(text, "TRR" if is_trr else "XTC", "MDAnalysis"):
        from MDAnalysis.lib.formats.libmdaxdr import TRRFile, XTCFile

        with (TRRFile if is_trr else XTCFile)(str(text.path)) as file:
            completed_bytes = 0
            try:
                for index, frame in enumerate(file):
                    completed_bytes = file._bytes_tell()
                    if not is_trr or frame.hasx:
                        cell = frame.box * _NANOMETRE if np.linalg.det(frame.box) else None
                        positions, fraction = frame.x * _NANOMETRE, completed_bytes / size
                        record = _create_record(text, index, positions, cell, fraction)
                        yield record._replace(step=frame.step, time_fs=_to_decimal(frame.time) * PS)
            except OSError:
                if file._bytes_tell() < size:  # corrupted, and not merely truncated
                    raise
    if completed_bytes < size:
        yield TruncatedFrame()


def read_netcdf(text: TextReader, *, with_metadata: bool) -> Iterator[FrameRecord | TruncatedFrame]:
    """Yield the frames of AMBER, LAMMPS, ASE or another writer of that convention."""
    with _prepare_reader(text, "NetCDF", "netCDF4"):
        from netCDF4 import Dataset

        with Dataset(text.path) as file:
            variables, frame_count = file.variables, len(file.dimensions["frame"])
            coordinates = variables.get("unwrapped_coordinates") or variables["coordinates"]
            if (scale := _get_unit(coordinates, default="angstrom")) is None:
                raise InputError(f"The coordinates in {text.path} are in {coordinates.units!r}.")
            for index in range(frame_count):
                positions = coordinates[index] * scale
                # The library pads a truncated file with zeros.
                if np.ma.is_masked(positions) or (
                    index == frame_count - 1 and not positions[-2:].any()
                ):
                    yield TruncatedFrame()
                    continue
                record = _create_record(text, index, positions, None, (index + 1) / frame_count)
                yield _add_netcdf_fields(record, variables, index, scale)


def _add_netcdf_fields(
    record: FrameRecord, variables: dict[str, Any], index: int, scale: float
) -> FrameRecord:
    def read_values(name: str) -> np.ndarray | None:
        if (variable := variables.get(name)) is None:
            return None
        values = variable[index] if "frame" in variable.dimensions else variable[:]
        return None if np.ma.is_masked(values) else np.array(values, np.float64)

    lengths, angles = read_values("cell_lengths"), read_values("cell_angles")
    if lengths is not None and angles is not None and (pbc := lengths > 0).any():
        cell = build_cell(np.where(pbc, lengths * scale, 1).tolist(), angles.tolist())
        record = record._replace(cell=None if cell is None else cell * pbc[:, None], pbc=pbc)
    if (time := read_values("time")) is not None and (unit := _get_unit(variables["time"])):
        record = record._replace(time_fs=_to_decimal(time) * unit)
    # LAMMPS stores numeric types, and ASE atomic numbers.
    columns = {TYPE: read_values("type"), ELEMENT: read_values("atom_types")}
    labels = {role: values for role, values in columns.items() if values is not None}
    return record._replace(labels=labels, ids=read_values("id"))


def _get_unit(variable: Any, default: str = "") -> float | None:
    """Return the variable's unit in Å or fs, or None if it is unknown."""
    return _NETCDF_UNITS.get(getattr(variable, "units", default).lower().removesuffix("s"))


def _to_decimal(value: float | np.ndarray) -> float:
    """Return the shortest decimal that rounds to `value` as a float32, such as 0.01."""
    return float(str(np.float32(value)))


def _prepare_reader(text: TextReader, name: str, module: str) -> AbstractContextManager[None]:
    require_extra("formats", f"Reading {name}", module)
    hint = "Check that it is complete and not compressed."
    return translate_errors(f"{text.path} cannot be read as a {name} trajectory", hint)


def _create_record(
    text: TextReader, index: int, positions: np.ndarray, cell: np.ndarray | None, fraction: float
) -> FrameRecord:
    check_finite_geometry(positions, cell, f"Frame {index + 1} of {text.path}")
    return FrameRecord(
        {},
        positions=np.array(positions, np.float64, order="C"),
        cell=None if cell is None else np.array(cell, np.float64),
        pbc=cell is not None,
        fraction_read=fraction,
    )
