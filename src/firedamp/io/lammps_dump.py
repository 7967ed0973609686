"""LAMMPS's text dumps, of the styles `atom` and `custom`."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from firedamp.io.frames import (
    ELEMENT,
    MASS,
    TYPE,
    TYPE_LABEL,
    FrameRecord,
    TruncatedFrame,
    attach_charges,
)
from firedamp.io.lammps_units import DEFAULT_UNITS, NO_LENGTH_SCALE, UNIT_STYLES
from firedamp.io.text_reader import ColumnSelection, TextReader, select_columns

# In order of preference: with six digits per number, wrapped coordinates are more precise.
_COORDINATE_SETS = [[axis + style for axis in "xyz"] for style in ("", "s", "u", "su")]
_NO_IDS_WARNING = "has no ids. Unless the dump was sorted, the atom order may vary between frames"
_ROLE_BY_COLUMN = {"element": ELEMENT, "typelabel": TYPE_LABEL, "type": TYPE, "mass": MASS}


class _DumpBox(NamedTuple):
    lines: list[bytes]
    cell: np.ndarray  # [3, 3] rows, in the file's units
    origin: list[float]
    pbc: np.ndarray  # [3]


class _DumpLayout(NamedTuple):
    line: bytes
    columns: ColumnSelection  # x, y and z, then the others
    slot_by_role: dict[str, int]
    is_scaled: list[bool]  # by axis


def is_dump(head: bytes) -> bool:
    """Return whether `head`, the first bytes of a file, has the header of a dump's frame."""
    return b"ITEM: TIMESTEP" in head or head.startswith(b"ITEM:")


def read_dump(
    text: TextReader, *, with_metadata: bool = False
) -> Iterator[FrameRecord | TruncatedFrame]:
    """Yield each frame. `with_metadata` also reads the column of charges."""
    return text.iterate_records(_DumpReader(text, with_metadata=with_metadata).read_frame)


class _DumpReader:
    """Caches the units, which only the first frame states, and the latest box and layout."""

    def __init__(self, text: TextReader, *, with_metadata: bool) -> None:
        self.text, self.units = text, DEFAULT_UNITS
        self.roles = {"id": "id", **_ROLE_BY_COLUMN} | ({"q": "q"} if with_metadata else {})
        self.box: _DumpBox | None = None
        self.layout: _DumpLayout | None = None
        self.transform: np.ndarray | None = None

    def read_frame(self, line: bytes) -> FrameRecord:
        text = self.text
        step = time = atom_count = None
        while not (item := line.removeprefix(b"ITEM:").lstrip()).startswith(b"ATOMS"):
            if item == b"TIMESTEP":
                step = text.parse_integer(text.read_nonblank_line().split()[0], "the step")
            elif item == b"NUMBER OF ATOMS":
                atom_count = text.parse_atom_count(text.read_nonblank_line())
            elif item.startswith(b"BOX BOUNDS"):
                self._read_box(item)
            elif item == b"TIME":
                (time,) = text.parse_floats(text.read_nonblank_line(), [1], "the time")
            elif item == b"UNITS":
                self._read_units()
            elif item == b"NUMBER OF ENTRIES":
                raise text.make_line_error(
                    "belongs to a `dump local`. Give a dump of the atoms instead."
                )
            else:
                raise text.make_parse_error("an item of a frame's header, such as ITEM: TIMESTEP")
            line = text.read_nonblank_line()
        if atom_count is None or self.box is None:
            raise text.make_line_error(
                "comes before the number of atoms or the box. Restore the header."
            )
        if self.layout is None or self.layout.line != item:
            self.layout, self.transform = self._parse_layout(item), None
        if self.transform is None:
            self.transform = _build_transform(self.box, self.layout.is_scaled) * self.units.length
        table = text.read_table(atom_count, self.layout.columns, b"ITEM:")
        labels = {role: table[slot] for role, slot in self.layout.slot_by_role.items()}
        if MASS in labels and self.units.mass != 1.0:
            labels[MASS] = labels[MASS] * self.units.mass
        ids, charges = labels.pop("id", None), labels.pop("q", None)
        record = FrameRecord(
            labels,
            ids,
            text.compute_positions(self.transform),
            self.box.cell * self.units.length,
            self.box.pbc,
            step,
            time * self.units.time if time is not None and self.units.time else None,
            warning=_NO_IDS_WARNING if ids is None else None,
            unitless_time=None if time is None or self.units.time else f"ITEM: TIME {time:g}",
        )
        if charges is None or not np.isfinite(charges).all():
            return record
        return attach_charges(record, charges)

    def _read_units(self) -> None:
        if (style := self.text.read_nonblank_line()) not in UNIT_STYLES:
            raise self.text.make_line_error(NO_LENGTH_SCALE)
        self.units, self.transform = UNIT_STYLES[style], None

    def _read_box(self, item: bytes) -> None:
        read_line = self.text.read_nonblank_line
        lines = [item, read_line(), read_line(), read_line()]
        if self.box is not None and self.box.lines == lines:
            return
        tokens = item.split()[2:]
        counts = [12] if b"abc" in tokens else [9] if b"xy" in tokens else [6, 9]
        expected = f"the last of the box's three lines, with {counts[0] // 3} numbers in each"
        bounds = self.text.parse_floats(b" ".join(lines[1:]), counts, expected)
        flags = [token for token in tokens if not token.strip(b"pfsm")]
        pbc = np.array([flag == b"pp" for flag in flags] if len(flags) == 3 else [True] * 3)
        self.box, self.transform = _DumpBox(lines, *_compute_cell_and_origin(bounds), pbc), None

    def _parse_layout(self, item: bytes) -> _DumpLayout:
        names = item.decode(errors="replace").lower().split()[1:]
        complete_sets = [style for style in _COORDINATE_SETS if set(style) <= set(names)]
        candidates = zip(*complete_sets or _COORDINATE_SETS, strict=True)
        axes = [next((name for name in axis if name in names), "") for axis in candidates]
        if not all(axes):
            raise self.text.make_line_error("names no complete coordinates. Dump `id type x y z`.")
        if not complete_sets and self.box and np.any(self.box.cell[~np.eye(3, dtype=bool)]):
            raise self.text.make_line_error(
                "mixes coordinate styles in a tilted box. Dump `x y z`."
            )
        name_by_role = {role: name for name, role in self.roles.items() if name in names}
        indices = [names.index(name) for name in [*axes, *name_by_role.values()]]
        return _DumpLayout(
            item,
            select_columns(indices, len(names), len(names)),
            {role: slot for slot, role in enumerate(name_by_role, start=3)},
            ["s" in name for name in axes],
        )


def _build_transform(box: _DumpBox, is_scaled: list[bool]) -> np.ndarray:
    """Return the [4, 3] map from a row's [x, y, z, 1] to a position from the box's origin."""
    transform = np.eye(4, 3)
    for axis in range(3):
        if is_scaled[axis]:
            transform[axis] = box.cell[axis]
        else:
            transform[3, axis] = -box.origin[axis]
    return transform


def _compute_cell_and_origin(bounds: list[float]) -> tuple[np.ndarray, list[float]]:
    """`bounds` holds the values of the box's three lines."""
    width = len(bounds) // 3
    if width == 4:  # a general triclinic box: each vector, then a component of the origin
        return np.reshape(bounds, (3, 4))[:, :3].copy(), bounds[3::4]
    xy, xz, yz = bounds[2::3] if width == 3 else (0.0, 0.0, 0.0)
    # The stated bounds enclose the tilted box.
    (x_low, y_low, z_low), (x_high, y_high, z_high) = bounds[::width], bounds[1::width]
    low = [x_low - min(0.0, xy, xz, xy + xz), y_low - min(0.0, yz), z_low]
    high = [x_high - max(0.0, xy, xz, xy + xz), y_high - max(0.0, yz), z_high]
    x, y, z = (upper - lower for lower, upper in zip(low, high, strict=True))
    return np.array([[x, 0.0, 0.0], [xy, y, 0.0], [xz, yz, z]]), low
