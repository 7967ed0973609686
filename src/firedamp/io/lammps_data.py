"""LAMMPS data files, in every atom style and box form, with or without type labels.

ASE's reader is not used: it knows six atom styles, cannot infer `charge` (ReaxFF's style), rejects
type labels in `Masses`, and ignores the units that `write_data` states.
"""

import re
from collections.abc import Iterator

import numpy as np

from firedamp.io.frames import (
    MASS,
    TYPE,
    TYPE_LABEL,
    FrameRecord,
    TruncatedFrame,
    attach_charges,
)
from firedamp.io.lammps_units import DEFAULT_UNITS, NO_LENGTH_SCALE, UNIT_STYLES
from firedamp.io.text_reader import UNTERMINATED_LINE, TextReader, TruncatedFrameError, parse_tokens
from firedamp.io.tokenizer import encode_tokens
from firedamp.utils.errors import InputError

# The columns of `Atoms` after the id, from the manual of read_data. "_" is a column that is not
# used, and "..." any number of them. Three image flags may follow.
_ATOM_STYLES = {
    "atomic": "type x y z",
    "angle bond molecular": "molecule type x y z",
    "charge": "type q x y z",
    "full amoeba": "molecule type q x y z",
    "dipole": "type q x y z _ _ _",
    "body ellipsoid peri rheo sphere": "type _ _ x y z",
    "bpm/sphere line tri": "molecule type _ _ x y z",
    "dielectric": "type q x y z ...",
    "dpd mdpd": "type _ x y z",
    "edpd": "type _ _ x y z",
    "electron": "type q _ _ x y z",
    "hybrid spin tdpd": "type x y z ...",
    "rheo/thermal sph": "type _ _ _ x y z",
    "smd": "type _ _ _ _ _ _ _ _ x y z",
    "template": "type _ _ _ x y z",
    "wavepacket": "type q _ _ _ _ _ x y z",
}
_COLUMNS = {
    style: ["id", *names.split()]
    for styles, names in _ATOM_STYLES.items()
    for style in styles.split()
}
# Tried in this order if no style is named. A row that fits both `molecular` and `charge` would,
# as `charge`, make every atom a cation.
_INFERRED_STYLES = "atomic", "molecular", "charge", "full", "dipole"
_BOX_VALUE_COUNTS = {b"xlo xhi": 2, b"ylo yhi": 2, b"zlo zhi": 2, b"xy xz yz": 3}
_BOX_VALUE_COUNTS |= dict.fromkeys([b"avec", b"bvec", b"cvec", b"abc origin"], 3)
_HEADER_LINE = re.compile(rb"(.+?) (%b)" % b"|".join([b"atoms", b"atom types", *_BOX_VALUE_COUNTS]))
_ATOM_COUNT_LINE = re.compile(rb"^[ \t]*\d+[ \t]+atoms\b", re.MULTILINE)
_BOX_LINE = re.compile(rb"[\d.][ \t]+(xlo[ \t]+xhi|avec)\b")
_SECTION_TITLE = re.compile(rb"[A-Z][A-Za-z ]*(13 Coeffs)?")

type Row = list[bytes]


def is_data_file(head: bytes) -> bool:
    """Return whether `head`, the first bytes of a file, is the header of a LAMMPS data file."""
    has_box_keyword = b"xlo" in head or b"avec" in head
    return bool(has_box_keyword and _BOX_LINE.search(head) and _ATOM_COUNT_LINE.search(head))


def read_data_file(
    text: TextReader, *, with_metadata: bool = False
) -> Iterator[FrameRecord | TruncatedFrame]:
    """Yield the single frame of a data file, in Å and amu. Its metadata is always read."""
    try:
        yield _DataFileReader(text).read_frame()
    except TruncatedFrameError:
        yield TruncatedFrame()


class _DataFileReader:
    def __init__(self, text: TextReader) -> None:
        self.text = text
        self.units = DEFAULT_UNITS
        self.step: int | None = None
        self.atom_count = self.type_count = 0
        self.box: dict[bytes, list[float]] = {}
        self.label_by_type: dict[int, bytes] = {}
        self.type_by_label: dict[bytes, int] = {}
        self.mass_by_type: dict[int, float] = {}
        self.mass_comments: dict[int, bytes] = {}
        self.columns: dict[str, np.ndarray] = {}
        self.warning: str | None = None

    def read_frame(self) -> FrameRecord:
        self._read_title(self.text.read_line())
        while self.text.peek_byte():
            content, comment = self._read_line()
            if match := _HEADER_LINE.fullmatch(content):
                self._read_header_values(match[2], match[1])
            elif content == b"Atom Type Labels":
                self._read_type_labels()
            elif content == b"Masses":
                self._read_masses()
            elif content == b"Atoms":
                self._read_atoms(comment)
        if not self.columns:
            raise InputError(f"{self.text.path} is a LAMMPS data file without an Atoms section.")
        return self._make_record()

    def _read_line(self) -> tuple[bytes, bytes]:
        content, _, comment = self.text.read_nonblank_line().partition(b"#")
        return content.strip(), comment.strip()

    def _read_rows(self, row_count: int) -> Iterator[tuple[Row, bytes]]:
        """Yield the tokens and the comment of each row of a section."""
        if not row_count:
            raise self.text.make_line_error(
                "comes before the numbers of atoms and atom types. Add both."
            )
        for index in range(row_count):
            content = b""
            while not content:
                content, comment = self._read_line()
            if _SECTION_TITLE.fullmatch(content) and len(content.split()) == 1:
                raise self.text.make_line_error(
                    f"starts a section after {index} rows; the header announces {row_count}."
                )
            yield content.split(), comment
        if self.text.is_at_unterminated_end():
            self.warning = UNTERMINATED_LINE
        if self.text.peek_byte().isdigit():
            self.text.read_nonblank_line()
            raise self.text.make_line_error(
                f"is row {row_count + 1}; the header announces {row_count}."
            )

    def _read_title(self, title: bytes) -> None:
        if match := re.search(rb"\btimestep = (\d{1,18})\b", title):
            self.step = int(match[1])
        if match := re.search(rb"\bunits = (\w+)", title):
            if match[1] not in UNIT_STYLES:
                raise self.text.make_line_error(NO_LENGTH_SCALE)
            self.units = UNIT_STYLES[match[1]]

    def _read_header_values(self, keyword: bytes, values: bytes) -> None:
        if keyword == b"atoms":
            self.atom_count = self.text.parse_atom_count(values)
        elif keyword == b"atom types":
            self.type_count = self.text.parse_integer(values, "the number of atom types")
        else:
            count = _BOX_VALUE_COUNTS[keyword]
            expected = f"{count} numbers before `{keyword.decode()}`"
            self.box[keyword] = self.text.parse_floats(values, [count], expected)

    def _parse_type(self, token: bytes) -> int:
        """Return the numeric type that a number or label denotes, or 0 if there is none."""
        atom_type = int(token) if token.isdigit() else self.type_by_label.get(token, 0)
        return atom_type if atom_type <= self.type_count else 0

    def _read_type_labels(self) -> None:
        for row, _ in self._read_rows(self.type_count):
            if len(row) != 2 or not (atom_type := self._parse_type(row[0])):
                raise self.text.make_parse_error("an atom type and its label")
            self.label_by_type[atom_type], self.type_by_label[row[1]] = row[1], atom_type

    def _read_masses(self) -> None:
        expected = "an atom type and its mass"
        for row, comment in self._read_rows(self.type_count):
            if not (atom_type := self._parse_type(row[0])):
                raise self.text.make_parse_error(expected)
            (mass,) = self.text.parse_floats(b" ".join(row[1:]), [1], expected)
            self.mass_by_type[atom_type] = mass * self.units.mass
            if comment.isalpha():  # ASE, OVITO and Atomsk write the element there
                self.mass_comments[atom_type] = comment

    def _fits_style(self, row: Row, names: list[str]) -> bool:
        if names[-1] == "...":
            fits_width = len(row) >= len(names) - 1
        else:
            flags = row[len(names) :]
            fits_width = len(row) - len(names) in (0, 3) and all(map(_is_integer, flags))
        return (
            fits_width
            and self._parse_type(row[names.index("type")]) > 0
            and ("molecule" not in names or _is_integer(row[names.index("molecule")]))
        )

    def _read_atoms(self, comment: bytes) -> None:
        stated_style = comment.decode(errors="replace").partition(" ")[0].removesuffix("/kk")
        styles = [stated_style] if stated_style in _COLUMNS else list(_INFERRED_STYLES)
        rows: list[Row] = []
        for row, _ in self._read_rows(self.atom_count):
            fitting = [style for style in styles if self._fits_style(row, _COLUMNS[style])]
            if not fitting or (rows and len(row) != len(rows[0])):
                raise self.text.make_parse_error(
                    f"an atom of style {' or '.join(styles)}, with one of {self.type_count} types "
                    "and as many columns as the other rows",
                    " For another style, name it in the section's title, as in `Atoms # sphere`.",
                )
            styles = fitting
            rows.append(row)
        names = _COLUMNS[styles[0]]
        if names[-1] != "...":
            names = [*names, "ix", "iy", "iz"]
        for name, tokens in zip(names, zip(*rows, strict=True), strict=False):
            if name == "type":
                self.columns[name] = np.array([self._parse_type(token) for token in tokens])
            elif name not in ("_", "...", "molecule"):
                self.columns[name] = self._parse_column(name, tokens)

    def _parse_column(self, name: str, tokens: tuple[bytes, ...]) -> np.ndarray:
        values = parse_tokens(b" ".join(tokens)).copy()
        for index in np.flatnonzero(~np.isfinite(values))[:1]:
            raise InputError(
                f"Row {index + 1} of the Atoms section of {self.text.path} has {name} = "
                f"{tokens[index].decode(errors='replace')!r}; expected a finite number."
            )
        return values

    def _get_cell_and_origin(self) -> tuple[np.ndarray, np.ndarray]:
        is_general = b"avec" in self.box
        keywords = (
            [b"avec", b"bvec", b"cvec"] if is_general else [b"xlo xhi", b"ylo yhi", b"zlo zhi"]
        )
        for keyword in keywords:
            if keyword not in self.box:
                raise InputError(f"The header of {self.text.path} lacks `{keyword.decode()}`.")
        values = np.array([self.box[keyword] for keyword in keywords])
        if is_general:
            return values, np.array(self.box.get(b"abc origin", [0.0] * 3))
        lower, upper = values.T
        cell = np.diag(upper - lower)
        cell[[1, 2, 2], [0, 0, 1]] = self.box.get(b"xy xz yz", 0.0)
        return cell, lower

    def _make_record(self) -> FrameRecord:
        columns, (cell, origin) = self.columns, self._get_cell_and_origin()
        positions = np.column_stack([columns[axis] for axis in "xyz"]) - origin
        if "iz" in columns:
            positions += np.column_stack([columns[f"i{axis}"] for axis in "xyz"]) @ cell
        types, type_indices = np.unique(columns["type"], return_inverse=True)
        labels = {TYPE: columns["type"].astype(np.float64)}
        if self.mass_by_type.keys() >= set(types.tolist()):
            labels[MASS] = np.array([self.mass_by_type[atom_type] for atom_type in types])[
                type_indices
            ]
        names = self.label_by_type or self.mass_comments
        if names.keys() >= set(types.tolist()):
            labels[TYPE_LABEL] = encode_tokens(np.array([names[atom_type] for atom_type in types]))[
                type_indices
            ]
        record = FrameRecord(
            labels,
            columns["id"],
            positions * self.units.length,
            cell * self.units.length,
            np.ones(3, bool),  # `boundary` is in the input script; periodic is LAMMPS's default
            self.step,
            warning=self.warning,
        )
        return attach_charges(record, columns["q"]) if "q" in columns else record


def _is_integer(token: bytes) -> bool:
    return token.lstrip(b"+-").isdigit()
