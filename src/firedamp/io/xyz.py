"""Trajectories in XYZ and extended XYZ, with the lattice vectors that AMS appends to a frame."""

import re
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from ase import Atoms

from firedamp.io.extxyz_reader import parse_extxyz_frames
from firedamp.io.frames import (
    ATOM_MASS,
    ELEMENT,
    MASS,
    SPECIES,
    TYPE,
    FrameRecord,
    TruncatedFrame,
    find_net_charge,
)
from firedamp.io.text_reader import (
    ANY_WIDTH,
    ColumnSelection,
    TextReader,
    TruncatedFrameError,
    parse_tokens,
    select_columns,
)
from firedamp.io.xyz_comment import ASSIGNED_VALUE, parse_comment

# A count, a comment and a row of four tokens, unless the file ends before that.
_SIGNATURE = re.compile(rb"\d+[ \t\r]*(\Z|\n.*(\Z|\n\s*(.*\Z|([^\s,;]+[ \t,;]+){3}\S)))")
_PROPERTY = re.compile(rb"([^:]+):([srilSRIL]):(\d{1,4})(?::|$)")
_DEFAULT_PROPERTIES = b"species:S:1:pos:R:3"
_ROLES = {b"id": "id", b"z": ELEMENT, b"element": ELEMENT, b"species": SPECIES, b"type": TYPE}
_ROLES |= {b"mass": ATOM_MASS, b"masses": ATOM_MASS}
_IDENTITY_TRANSFORM = np.eye(4, 3)
_GEOMETRY_KEYS = re.compile(rb"\b(?:lattice|pbc|properties)%b" % ASSIGNED_VALUE, re.IGNORECASE)
_PROPERTIES_KEY = re.compile(rb"\bproperties%b" % ASSIGNED_VALUE, re.IGNORECASE)
_CHARGE_WORD = re.compile(rb"charge|chrg", re.IGNORECASE)


class _XyzLayout(NamedTuple):
    columns: ColumnSelection  # x, y and z, then the labels, then any charges
    slot_by_role: dict[str, int]
    charge_slots: dict[str, int]  # by column name
    ase_properties: bytes  # the same columns, named so that ASE infers no elements from them


def is_xyz(head: bytes) -> bool:
    """Return whether `head`, the first bytes of a file, starts an XYZ frame."""
    return bool(_SIGNATURE.match(head))


def read_xyz(
    text: TextReader, *, with_metadata: bool = False
) -> Iterator[FrameRecord | TruncatedFrame]:
    """Yield each frame. `with_metadata` also reads its net charge, and keeps its text."""
    return text.iterate_records(_XyzReader(text, with_metadata=with_metadata).read_frame)


class _XyzReader:
    def __init__(self, text: TextReader, *, with_metadata: bool) -> None:
        self.text, self.with_metadata = text, with_metadata
        self.previous_counts = 0, 0  # the atoms and VEC lines of the previous frame

    def read_frame(self, line: bytes) -> FrameRecord:
        text = self.text
        atom_count = text.parse_atom_count(line)
        comment_line = text.read_line()
        comment = parse_comment(text, comment_line)
        properties = comment.keys.get(b"properties", _DEFAULT_PROPERTIES)
        layout = _parse_properties(properties, with_charges=self.with_metadata)
        if layout is None:
            raise text.make_parse_error(
                f"Properties with positions, such as {_DEFAULT_PROPERTIES.decode()}"
            )
        table = text.read_table(atom_count, layout.columns)
        positions = text.compute_positions(_IDENTITY_TRANSFORM)
        load_metadata, net_charge = None, 0.0
        if self.with_metadata and comment.keys and b"=" in comment_line:
            load_metadata = partial(
                _parse_metadata,
                comment_line,
                layout,
                text.get_table_text(),
                has_cell=comment.cell is not None,
            )
            if _CHARGE_WORD.search(comment_line):
                net_charge = _compute_net_charge(comment.keys, layout, table)
        cell, pbc = comment.cell, comment.pbc
        if vectors := self._read_lattice_vectors(atom_count):
            cell, pbc = np.zeros((3, 3)), np.arange(3) < len(vectors)
            cell[pbc] = np.array(vectors) * comment.length_factor
        if comment.length_factor != 1.0:
            positions *= comment.length_factor
        labels = {role: table[slot] for role, slot in layout.slot_by_role.items()}
        if b"timestep" in comment.keys and TYPE not in labels and SPECIES in labels:
            labels[TYPE] = labels.pop(SPECIES)  # LAMMPS's `dump xyz` and `dump extxyz`
            if ATOM_MASS in labels:
                labels[MASS] = labels.pop(ATOM_MASS)
        return FrameRecord(
            labels,
            labels.pop("id", None),
            positions,
            cell,
            pbc,
            comment.step,
            comment.time_fs,
            unitless_time=comment.unitless_time,
            net_charge=net_charge,
            load_metadata=load_metadata,
        )

    def _read_lattice_vectors(self, atom_count: int) -> list[list[float]]:
        """Read the lines VEC1 to VEC3 after the atoms: one for each periodic direction."""
        text = self.text
        vectors: list[list[float]] = []
        while (first_byte := text.peek_byte()) in (b"V", b"v"):
            name, _, values = text.read_nonblank_line().partition(b" ")
            expected = f"VEC{len(vectors) + 1} and three numbers"
            if len(vectors) == 3 or name.upper() != b"VEC%d" % (len(vectors) + 1):
                raise text.make_parse_error("the next frame" if len(vectors) == 3 else expected)
            vectors.append(text.parse_floats(values, [3], expected))
        previous_atom_count, previous_vector_count = self.previous_counts
        self.previous_counts = atom_count, len(vectors)
        is_last_frame = not first_byte and atom_count == previous_atom_count
        if is_last_frame and len(vectors) < previous_vector_count:
            raise TruncatedFrameError
        return vectors


@lru_cache(maxsize=16)
def _parse_properties(properties: bytes, *, with_charges: bool) -> _XyzLayout | None:
    """Return the layout that the value of `Properties` describes, or None without positions."""
    width, axes, label_columns, charge_columns = 0, [], {}, {}
    ase_properties: list[bytes] = []
    for name, dtype, count in _PROPERTY.findall(properties.strip(b"\"'")):
        if name.lower() in (b"pos", b"positions") and count == b"3":
            axes, name = [width, width + 1, width + 2], b"pos"
        elif name.lower() in _ROLES and count == b"1":
            role = _ROLES[name.lower()]
            label_columns[role] = width
            if role in (ELEMENT, SPECIES):
                name, dtype = b"_label%d" % width, b"S"
        elif with_charges and count == b"1" and _CHARGE_WORD.search(name):
            charge_columns[name.decode(errors="replace")] = width
        ase_properties += name, dtype.upper(), count
        width += int(count)
    if not axes:
        return None
    indices = [*axes, *label_columns.values(), *charge_columns.values()]
    return _XyzLayout(
        select_columns(indices, width, ANY_WIDTH),
        {role: slot for slot, role in enumerate(label_columns, start=3)},
        {name: slot for slot, name in enumerate(charge_columns, start=3 + len(label_columns))},
        b":".join(ase_properties),
    )


def _compute_net_charge(keys: dict[bytes, bytes], layout: _XyzLayout, table: np.ndarray) -> float:
    """Return the charge that `_parse_metadata` would give, without parsing the frame again."""
    info = {key.decode(): parse_tokens(value.strip(b"\"'[]{}")) for key, value in keys.items()}
    metadata = Atoms(info=info)
    metadata.arrays |= {name: table[slot] for name, slot in layout.charge_slots.items()}
    return find_net_charge(metadata)


def _parse_metadata(
    comment: bytes, layout: _XyzLayout, table_text: bytes, *, has_cell: bool
) -> Atoms:
    """Parse a frame's remaining keys and columns with ASE. Elements and cell are left unset."""
    parsed_keys = _GEOMETRY_KEYS if has_cell else _PROPERTIES_KEY
    comment = b"Properties=%b %b" % (layout.ase_properties, parsed_keys.sub(b"", comment))
    rows = [row for row in table_text.splitlines() if row.strip()]
    lines = [line.decode(errors="replace") + "\n" for line in (b"%d" % len(rows), comment, *rows)]
    (atoms,) = parse_extxyz_frames([lines])
    atoms.arrays = {key: array for key, array in atoms.arrays.items() if key[:6] != "_label"}
    return atoms
