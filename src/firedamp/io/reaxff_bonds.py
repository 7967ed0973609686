"""The output of LAMMPS's `fix reaxff/bonds`, and of its predecessor `fix reax/c/bonds`.

A row is: id, type, n, the ids of n partners, molecule, n bond orders, and three more numbers.
"""

import re
from collections.abc import Iterator
from functools import cache, partial

import numpy as np

from firedamp.backends.jit import entry, inline
from firedamp.io.frames import TYPE, FrameRecord, TruncatedFrame
from firedamp.io.text_reader import ColumnSelection, TextReader, select_columns

_STEP_LINE = re.compile(rb"#\s*Timestep\b(.*)")
_ATOM_COUNT_LINE = re.compile(rb"#\s*Number of particles(.*)")
_MAX_BONDS_LINE = re.compile(rb"#\s*Max\.? number of bonds per atom\s+(\d{1,2})\b")
_COLUMN_NAMES_LINE = re.compile(rb"#\s*id\s+type\s+nb")
_FIXED_WIDTH = 7  # the columns of an atom without bonds
_NO_ERROR, _MALFORMED_ROW, _UNKNOWN_PARTNER = range(3)
_EXPECTED_BY_ERROR = {
    _MALFORMED_ROW: "an id, a type, n, n partners, a molecule, n bond orders and 3 more numbers",
    _UNKNOWN_PARTNER: "partners that have rows of their own, as when the fix is on the group `all`",
}


def is_bonds_file(head: bytes) -> bool:
    """Return whether `head`, the first bytes of a file, has the header of a bonds file's frame."""
    return bool(re.search(rb"#\s*Timestep\s+\d", head))


def read_bonds_file(
    text: TextReader, *, with_metadata: bool = False
) -> Iterator[FrameRecord | TruncatedFrame]:
    """Yield each frame, with bonds and bond orders but no positions. None has metadata."""
    return text.iterate_records(partial(_read_frame, text))


def _read_frame(text: TextReader, line: bytes) -> FrameRecord | None:
    if line.startswith(b"#") and not line[1:].strip():  # the last line of a frame
        return None
    step = atom_count = max_bonds = None
    while not _COLUMN_NAMES_LINE.match(line):
        if not line.startswith(b"#"):
            raise text.make_parse_error("a frame's header, such as # Timestep 0")
        if match := _STEP_LINE.match(line):
            step = text.parse_integer(match[1].strip(), "the step")
        elif match := _ATOM_COUNT_LINE.match(line):
            atom_count = text.parse_atom_count(match[1].strip())
        elif match := _MAX_BONDS_LINE.match(line):
            max_bonds = int(match[1])
        line = text.read_nonblank_line()
    if atom_count is None or max_bonds is None:
        raise text.make_line_error(
            "comes before the numbers of particles and of bonds. Restore the header."
        )
    table = text.read_table(atom_count, _select_bond_columns(max_bonds), b"# Timestep")
    ids, id_order = table[0], table[0].argsort()
    capacity = atom_count * max_bonds
    bonds, orders = np.empty((capacity, 2), np.int64), np.empty(capacity)
    bond_count, error_code, row = _collect_bonds(
        table, text.row_widths, id_order, ids[id_order], bonds, orders
    )
    if error_code:
        raise text.make_row_error(row, _EXPECTED_BY_ERROR[error_code])
    return FrameRecord(
        {TYPE: table[1]}, ids, step=step, bonds=bonds[:bond_count], orders=orders[:bond_count]
    )


@cache
def _select_bond_columns(max_bonds: int) -> ColumnSelection:
    indices = list(range(4 + 2 * max_bonds))
    return select_columns(indices, _FIXED_WIDTH, _FIXED_WIDTH + 2 * max_bonds)


@entry
def _collect_bonds(
    table: np.ndarray,
    widths: np.ndarray,
    id_order: np.ndarray,
    sorted_ids: np.ndarray,
    bonds: np.ndarray,
    orders: np.ndarray,
) -> tuple[int, int, int]:
    """Fill `bonds` [bond, 2] and `orders` [bond] with each pair once, sorted by atom index.

    Returns:
        The number of bonds, an error code, and the row that has the error.
    """
    bond_count = 0
    for atom in range(len(id_order)):
        row, start = id_order[atom], bond_count
        partner_count = (widths[row] - _FIXED_WIDTH) >> 1
        if table[2, row] != partner_count or widths[row] != _FIXED_WIDTH + 2 * partner_count:
            return bond_count, _MALFORMED_ROW, row
        for bond in range(partner_count):
            partner = _find_atom_index(sorted_ids, table[3 + bond, row])
            order = table[4 + partner_count + bond, row]
            if partner < 0 or not np.isfinite(order):
                return bond_count, _UNKNOWN_PARTNER if partner < 0 else _MALFORMED_ROW, row
            if partner > atom:
                bonds[bond_count, 0] = atom
                bond_count += _insert_bond(bonds, orders, start, bond_count, partner, order)
    return bond_count, _NO_ERROR, 0


@inline
def _find_atom_index(sorted_ids: np.ndarray, atom_id: float) -> int:
    """Return the index of `atom_id` in `sorted_ids`, or -1."""
    low, high = 0, len(sorted_ids) - 1
    offset = atom_id - sorted_ids[0]
    if 0 <= offset <= high and sorted_ids[int(offset)] == atom_id:  # ids seldom have gaps
        return int(offset)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if sorted_ids[middle] < atom_id else (low, middle)
    return low if sorted_ids[low] == atom_id else -1


@inline
def _insert_bond(
    bonds: np.ndarray, orders: np.ndarray, start: int, stop: int, partner: int, order: float
) -> int:
    """Insert into `bonds[start:stop]`, one atom's sorted bonds, and return the number added.

    In a small cell an atom can bond to two images of one partner; the higher order is kept.
    """
    for bond in range(start, stop):
        if bonds[bond, 1] == partner:
            orders[bond] = max(orders[bond], order)
            return 0
    while stop > start and bonds[stop - 1, 1] > partner:
        bonds[stop, 1], orders[stop] = bonds[stop - 1, 1], orders[stop - 1]
        stop -= 1
    bonds[stop, 1], orders[stop] = partner, order
    return 1
