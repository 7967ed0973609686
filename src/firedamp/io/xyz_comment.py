"""The cell, step, time and length unit that programs state in the comment line of an XYZ frame."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from ase import Atoms
from ase.units import Bohr

from firedamp.io.frames import build_cell
from firedamp.io.label_units import convert_lengths
from firedamp.io.text_reader import TextReader, parse_tokens
from firedamp.utils.errors import InputError
from firedamp.utils.units import PS

ASSIGNED_VALUE = rb"""\s*[=:]\s*("[^"]*"|'[^']*'|\{[^}]*\}|\[[^=]*\]|[^\s,]+)"""
_KEY_VALUE = re.compile(rb"\b(\w+)%b" % ASSIGNED_VALUE)
_UNIT_KEY_VALUE = re.compile(rb"(?<![\w-])(?=[\w-]*unit)([\w-]+)%b" % ASSIGNED_VALUE, re.IGNORECASE)
_PUNCTUATION = bytes.maketrans(b"\"'{}[],", b" " * 7)
_FLAGS = {b"t": True, b"true": True, b"1": True, b"f": False, b"false": False, b"0": False}
_STEP_KEYS = b"step", b"timestep", b"i"
_FS_PER_UNIT = {b"fs": 1.0, b"ps": PS, b"ns": 1e6}
_TIME_KEYS = {b"time_" + unit: factor for unit, factor in _FS_PER_UNIT.items()}
_ANGSTROMS_PER_UNIT = {b"angstrom": 1.0, b"bohr": Bohr, b"atomic_unit": Bohr, b"nanometer": 10.0}
_NUMBER = rb"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)"
_TIME_WITH_UNIT = re.compile(rb"\bt(?:ime)?\s*[=:]\s*%b\s*([fpn]s)\b(?!\s*=)" % _NUMBER, re.I)
# GPUMD and CP2K write a time in fs without its unit. LAMMPS and OVITO use the same key for other
# units, so these are recognised by the order of their keys and their number formats.
_TIME_IN_FS = re.compile(
    rb'^Time=(-?\d+\.\d{8}) pbc="'  # GPUMD
    rb'|" Step=\d+ Time=(-?\d*\.\d{3}) Energy='  # CP2K, FORMAT EXTXYZ
    rb"|^i\s*=\s*\d+,\s*time\s*=\s*%b" % _NUMBER  # CP2K, FORMAT XMOL
)
_ORCA = re.compile(rb"#\s*ORCA\s+AIMD\s+(\w+)\s+Step\s+(\d+)(?:.*Unit\s+is\s+(\S+))?")
_IPI_CELL = re.compile(rb"#\s*CELL[({]abcABC[)}]:((?:\s+[\d.eE+-]+){6}).*\b(?!cell)\w+\{\w+\}")
_IPI_UNIT = re.compile(rb"(\w+)\{(\w+)\}")
# Stand-alone ReaxFF: a name, the step, the energy, three edges and three angles.
_XMOLOUT = re.compile(rb"\S+\s+(\d+)\s*-?\d+\.\d+((?:\s+\d+\.\d+){6})")


class XyzComment(NamedTuple):
    """What a comment line states. A field is None where it states nothing."""

    keys: dict[bytes, bytes]  # lower-case key to raw value; empty for a program's free text
    cell: np.ndarray | None = None  # [3, 3] rows, in Å
    pbc: np.ndarray | None = None  # [3]
    step: int | None = None
    time_fs: float | None = None
    length_factor: float = 1.0  # Å per unit of the coordinates
    unitless_time: str | None = None  # the quoted key and value of a time that cannot be used


def parse_comment(text: TextReader, comment: bytes) -> XyzComment:
    """Parse `comment`, which must be the last line read from `text`, so that errors name it."""
    keys = {key.lower(): value for key, value in _KEY_VALUE.findall(comment)}
    if comment.startswith(b"#"):
        if match := _ORCA.match(comment):
            factor = _get_position_unit(text, match[1], match[3] or b"angstrom")
            return XyzComment({}, None, None, _parse_step(match[2]), find_time_fs(comment), factor)
        if match := _IPI_CELL.match(comment):
            return _parse_ipi_comment(text, comment, match[1], keys)
    if not keys and (match := _XMOLOUT.fullmatch(comment)):
        # ReaxFF lays c along z and b in the yz plane: the usual setting with the axes reversed.
        a, b, c, alpha, beta, gamma = parse_tokens(match[2])
        reversed_cell = _make_cell(text, [c, b, a, gamma, beta, alpha])
        return XyzComment(
            {}, reversed_cell[::-1, ::-1].copy(), np.ones(3, bool), _parse_step(match[1])
        )
    cell, pbc = _parse_lattice(text, keys)
    step = next((_parse_step(keys[key]) for key in _STEP_KEYS if key in keys), None)
    time_fs, unitless_time = _parse_time(text, comment, keys), None
    if time_fs is None and b"time" in keys:
        unitless_time = f"Time={keys[b'time'][:30].decode(errors='replace')}"
    length_factor = 1.0
    if b"unit" in b" ".join(keys):
        try:
            length_factor, cell_factor = _get_unit_factors(*_UNIT_KEY_VALUE.findall(comment))
        except InputError as error:
            raise text.make_line_error(f"cannot be used. {error}") from None
        cell = None if cell is None else cell * cell_factor
    return XyzComment(keys, cell, pbc, step, time_fs, length_factor, unitless_time)


@lru_cache(maxsize=16)
def _get_unit_factors(*unit_keys: tuple[bytes, bytes]) -> tuple[float, float]:
    """Return the units of the positions and of the cell in Å, from keys such as `length_unit`."""
    info = {key.decode(): unit.decode(errors="replace").strip("\"'") for key, unit in unit_keys}
    unit_lengths = convert_lengths(Atoms("X", [[1, 1, 1]], cell=[1, 1, 1], info=info))
    return unit_lengths.positions[0, 0], unit_lengths.cell[0, 0]


def find_time_fs(comment: bytes) -> float | None:
    """Return the time in fs if a unit follows it, or if GPUMD or CP2K wrote it; otherwise None."""
    if match := _TIME_WITH_UNIT.search(comment):
        return float(match[1]) * _FS_PER_UNIT[match[2].lower()]
    if match := _TIME_IN_FS.search(b" ".join(comment.split())):
        return float(next(filter(None, match.groups())))
    return None


def _parse_time(text: TextReader, comment: bytes, keys: dict[bytes, bytes]) -> float | None:
    for key, factor in _TIME_KEYS.items():
        if key in keys:
            return factor * text.parse_floats(keys[key], [1], "the time as a number")[0]
    if b"time" not in keys and b"t" not in keys:
        return None
    unit = keys.get(b"time_unit", keys.get(b"time_units", b"")).strip(b"\"'").lower()
    if b"time" in keys and unit in _FS_PER_UNIT:
        return _FS_PER_UNIT[unit] * text.parse_floats(keys[b"time"], [1], "the time as a number")[0]
    return find_time_fs(comment)


def _parse_step(token: bytes) -> int | None:
    return int(token) if token.isdigit() and len(token) < 19 else None


def _parse_lattice(
    text: TextReader, keys: dict[bytes, bytes]
) -> tuple[np.ndarray | None, np.ndarray | None]:
    if b"lattice" not in keys:
        return None, None
    vectors = keys[b"lattice"].translate(_PUNCTUATION)
    cell = np.array(text.parse_floats(vectors, [9], "a Lattice of nine numbers in quotes"))
    flags = keys.get(b"pbc", b"T T T").translate(_PUNCTUATION).lower().split()
    if len(flags) not in (1, 3) or not _FLAGS.keys() >= set(flags):
        raise text.make_parse_error('pbc as three flags, such as "T T F"')
    return cell.reshape(3, 3), np.array([_FLAGS[flag] for flag in flags * (3 // len(flags))])


def _parse_ipi_comment(
    text: TextReader, comment: bytes, cell_parameters: bytes, keys: dict[bytes, bytes]
) -> XyzComment:
    """i-PI writes `positions{angstrom} cell{angstrom}`. A cell without a unit is in bohr."""
    units = dict(_IPI_UNIT.findall(comment.partition(b":")[2]))
    cell_factor = _get_position_unit(text, b"position", units.pop(b"cell", b"atomic_unit"))
    factor = _get_position_unit(text, *units.popitem())
    parameters = text.parse_floats(cell_parameters, [6], "three edges and three angles")
    cell = _make_cell(text, parameters) * cell_factor
    return XyzComment({}, cell, np.ones(3, bool), _parse_step(keys.get(b"step", b"")), None, factor)


def _get_position_unit(text: TextReader, quantity: bytes, unit: bytes) -> float:
    if quantity.lower() not in (b"position", b"positions", b"x_centroid"):
        name = quantity.decode(errors="replace")
        raise text.make_line_error(
            f"says that the frame holds {name!r}. Give the run's positions instead."
        )
    if unit.lower() not in _ANGSTROMS_PER_UNIT:
        raise text.make_parse_error("lengths in angstrom, bohr or nanometer")
    return _ANGSTROMS_PER_UNIT[unit.lower()]


def _make_cell(text: TextReader, parameters: list[float]) -> np.ndarray:
    cell = build_cell(parameters[:3], parameters[3:])
    if cell is None:
        raise text.make_parse_error("the edges and angles of a possible cell")
    return cell
