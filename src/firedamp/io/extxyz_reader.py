"""Data sets in extended XYZ, with all their keys and columns.

Frames with only symbols, positions and forces are parsed in batches, many times faster than ASE
parses them. ASE parses the others.
"""

import io
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from ase import Atoms
from ase.data import atomic_numbers, chemical_symbols

from firedamp.geometry.atoms_factory import create_atoms_unchecked
from firedamp.io.text_reader import open_decoded
from firedamp.io.xyz_comment import find_time_fs
from firedamp.utils.errors import InputError

_SIGNATURE = re.compile(rb"\s*\d+\s*\n.*\bProperties=", re.IGNORECASE)
_SYMBOLS_FIRST = re.compile(rb"\s*(\d{1,18})\s*\n.*\b(?i:properties)=species:S:1:pos:R:3.*\n")
_TYPE_COLUMN = re.compile(rb":(type|element):[SIR]:1", re.IGNORECASE)
_SYMBOLS = {symbol.encode() for symbol in chemical_symbols}

# ASE rejects six Voigt components under the key `stress`, and passes them on under another case.
_VOIGT_STRESS = re.compile(r'(?<!\S)stress(?=\s*=\s*"\s*(?:[^\s"]++\s*+){6}")')
_HUGE_COLUMN_COUNT = re.compile(r":[RISL]:\W*[\d_]{5}")  # ASE would create a name for each column
# ASE knows one spelling of each, and would silently drop a cell under any other.
_ASE_KEYS = {key.lower(): key for key in ("Lattice", "Properties", "pbc")}
_ASE_KEY = re.compile(r'(?<!\S)(?:(?:lattice|pbc)(?=\s*=\s*")|properties(?==\w+:))', re.I | re.A)
_FORTRAN_EXPONENT = re.compile(r"""(?<![^\s="])([-+]?\d*\.\d*)[dD](?=[-+]?\d+\b)""")

# The count of numbers in a row, for each `Properties` that is parsed in batches.
_ROW_WIDTHS = {"species:S:1:pos:R:3": 3, "species:S:1:pos:R:3:forces:R:3": 6}
_BATCH_ROW_COUNT = 10_000
_PAIR = r"""\w++=(?:"[^"\\]++"|[^\s"'\\{\[=]++)"""
_PAIRS, _SIMPLE_COMMENT = re.compile(_PAIR), re.compile(rf"\s*+(?:{_PAIR}\s++)++")
# Numbers differ from frame to frame, and miss the cache. ASE treats the excluded keys specially.
_KEY = r"(?!(?i:uid|lattice|virial|stress)=)(\w+)="
_NUMBER = re.compile(_KEY + r"(-?\d{1,15}(\.\d+(?:e-?\d+)?)?)", re.ASCII)
# These avoid importing ASE's readers. Text that starts like this is neither a number nor a flag.
_FLAGS = re.compile(_KEY + r'"?([TF](?: [TF])*)"?', re.ASCII)
_TEXT = re.compile(_KEY + r'"?((?!(?i:nan|inf|true|false))[A-Za-z][\w+][^"]*)"?', re.ASCII)

type _Batch = list[tuple[dict[str, Any], list[str]]]  # each frame's `info` and rows


def is_extxyz(head: bytes) -> bool:
    """Return whether `head` starts with an atom count and a comment that has `Properties`."""
    return bool(_SIGNATURE.match(head))


def is_standard_extxyz(head: bytes) -> bool:
    """Return whether `head` starts extended XYZ whose elements and cell need no interpretation.

    That is the form of training sets: rows start with an element's symbol, no column of types may
    contradict it, and no VEC lines follow.
    """
    match = _SYMBOLS_FIRST.match(head)
    if match is None or _TYPE_COLUMN.search(match[0]):
        return False
    rows = head[match.end() :].splitlines()[: int(match[1]) + 1]
    first_tokens = {row.split()[0] for row in rows if len(row.split()) > 1}
    return first_tokens <= _SYMBOLS


def read_extxyz(path: Path, *, with_calculators: bool = False) -> Iterator[Atoms]:
    """Return an iterator over the frames of a file; see `parse_extxyz_frames`."""
    with open_decoded(path) as file:
        lines = file.readlines()
    return parse_extxyz_frames(_split_frames(path, lines), with_calculators=with_calculators)


def parse_extxyz_frames(
    frames: Sequence[list[str]], *, with_calculators: bool = False
) -> Iterator[Atoms]:
    """Yield the structure of each frame, in the units of its text.

    Args:
        frames: The lines of each frame, with their line ends.
        with_calculators: Store all results in a calculator, as ASE does. Otherwise they may be in
            `info` and `arrays` instead.
    """
    for lines, atoms in zip(frames, _parse_simple_frames(frames), strict=True):
        if atoms is None:
            atoms = _parse_with_ase(lines)
        elif with_calculators:
            from ase.io.extxyz import set_calc_and_arrays  # slow to import

            forces = atoms.arrays.pop("forces", None)
            set_calc_and_arrays(atoms, {} if forces is None else {"forces": forces})
        yield atoms


def _split_frames(path: Path, lines: list[str]) -> list[list[str]]:
    """Group `lines` by frame, skipping blank ones between frames, at which ASE would stop."""
    frames, start = [], 0
    while start < len(lines):
        atom_count = lines[start].strip()
        if not atom_count:
            start += 1
            continue
        if not atom_count.isdecimal():
            raise InputError(
                f"Line {start + 1} of {path} should give the number of atoms in a frame, "
                f"but reads {atom_count[:40]!r}. The file must be XYZ, saved as UTF-8."
            )
        stop = start + int(atom_count) + 2
        if stop > len(lines):
            raise InputError(
                f"{path} ends within the frame of {atom_count} atoms that starts at line "
                f"{start + 1}. Complete that frame, or delete it."
            )
        comment = _ASE_KEY.sub(lambda key: _ASE_KEYS[key[0].lower()], lines[start + 1])
        if "Time=" in comment and "time_fs=" not in comment:
            comment = _append_time_fs(comment)
        frames.append([lines[start], comment, *lines[start + 2 : stop]])
        start = stop
    return frames


def _append_time_fs(comment: str) -> str:
    """Name the unit of GPUMD's and CP2K's `Time`, which only the original comment line implies."""
    time_fs = find_time_fs(comment.encode())
    return comment if time_fs is None else f"{comment.rstrip()} time_fs={time_fs!r}\n"


def _parse_with_ase(lines: list[str]) -> Atoms:
    from ase.io.extxyz import read_xyz  # slow to import

    # ASE would take the words of a title, such as "pbc" or "stress", for keys.
    comment = _VOIGT_STRESS.sub("Stress", lines[1]) if "=" in lines[1] else "\n"
    if _HUGE_COLUMN_COUNT.search(comment):
        raise ValueError("Properties claims over 9,999 columns")
    text = _FORTRAN_EXPONENT.sub(r"\1e", "".join([lines[0], comment, *lines[2:]]))
    return next(read_xyz(io.StringIO(text), 0))


def _parse_simple_frames(frames: Sequence[list[str]]) -> Iterator[Atoms | None]:
    """Yield each frame with its results in `info` and `arrays`, or None if it needs ASE."""
    batch: _Batch = []
    batch_width = row_count = 0
    for lines in frames:
        info, width = _parse_header(lines)
        if batch and (width != batch_width or row_count > _BATCH_ROW_COUNT):
            yield from _try_parse_batch(batch, batch_width)
            batch, row_count = [], 0
        batch.append((info, lines[2:]))
        batch_width, row_count = width, row_count + len(lines)
    yield from _try_parse_batch(batch, batch_width)


def _parse_header(lines: list[str]) -> tuple[dict[str, Any], int]:
    """Return the comment's values and the count of numbers in a row, which is 0 if it needs ASE."""
    if len(lines) < 3 or lines[2].isspace() or not _SIMPLE_COMMENT.fullmatch(lines[1]):
        return {}, 0
    try:
        info = dict(map(_parse_pair, _PAIRS.findall(lines[1])))
        return info, _ROW_WIDTHS[info.pop("Properties")]
    except (KeyError, TypeError, ValueError):
        return {}, 0


def _try_parse_batch(batch: _Batch, width: int) -> Sequence[Atoms | None]:
    if not width:
        return [None] * len(batch)
    try:
        return list(_parse_batch(batch, width))
    except (KeyError, ValueError):
        if len(batch) == 1:
            return [None]
        return [_try_parse_batch([frame], width)[0] for frame in batch]


def _parse_batch(batch: _Batch, width: int) -> Iterator[Atoms]:
    lines = list(chain.from_iterable(rows for _, rows in batch))
    table = np.loadtxt(lines, [("symbol", "U3"), ("values", float, width)], comments=None, ndmin=1)
    if len(table) != len(lines):
        raise ValueError("a row is blank")
    numbers = np.array([atomic_numbers[symbol] for symbol in table["symbol"].tolist()])
    positions, forces = table["values"][:, :3].copy(), table["values"][:, 3:].copy()
    stop = 0
    for values, rows in batch:
        frame_rows, stop = slice(stop, stop + len(rows)), stop + len(rows)
        atoms = create_atoms_unchecked(numbers[frame_rows], positions[frame_rows])
        atoms.info = info = values.copy()
        if has_lattice := "Lattice" in info:
            atoms.cell = info.pop("Lattice").T
        atoms.pbc = info.pop("pbc", has_lattice)
        if forces.size:
            atoms.arrays["forces"] = forces[frame_rows]
        yield atoms


@lru_cache(maxsize=1 << 14)
def _parse_pair(text: str) -> tuple[str, Any]:
    """Return the key and value of `key=value`, with the type that ASE would give the value."""
    if match := _NUMBER.fullmatch(text):
        return match[1], (np.float64 if match[3] else np.int64)(match[2])
    if match := _FLAGS.fullmatch(text):
        flags = [flag == "T" for flag in match[2].split()]
        return match[1], flags if len(flags) > 1 else flags[0]
    if match := _TEXT.fullmatch(text):
        return match[1], match[2]
    from ase.io.extxyz import key_val_str_to_dict

    return key_val_str_to_dict(text).popitem()
