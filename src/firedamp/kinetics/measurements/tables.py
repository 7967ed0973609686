"""Ignition delays in a CSV file, as spreadsheets save one."""

import csv
import io
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from firedamp.chemistry.species import Species
from firedamp.chemistry.species_parser import parse_species
from firedamp.kinetics.measurements.points import (
    UNITS,
    Measurement,
    convert_quantity,
    normalize_text,
)
from firedamp.utils.errors import InputError, translate_errors

_DELIMITERS = ",;\t|"
_HEADER_EXAMPLE = "temperature_K, pressure_bar, ignition_delay_us, composition"
# Column names without their units and separators; 5 is the state behind the reflected shock.
_COLUMN_NAMES = {
    "temperature": r"(initial)?(t|temp|temperature)[05]?",
    "pressure": r"(initial)?(p|press|pressure)[05]?",
    "delay": r"(ignition|ign)?delay(time)?|idt|(tau|τ)(ign|ig|id)?|tign?",
    "composition": r"composition|mixture|molefractions",
    "phi": r"phi|φ|equivalenceratio",
}
_NUMBER = r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?"
_COMPONENT = re.compile(rf"[\s,;+]*([^:=]+?)\s*[:=]\s*({_NUMBER})(?<!,)\s*%?")
_GROUPED_NUMBER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")

type MixtureFactory = Callable[[float], Mapping[Species, float]]


class _Column(NamedTuple):
    column_index: int
    unit: str


def read_table(path: Path, create_mixture: MixtureFactory) -> list[Measurement]:
    """Return the rows of the CSV file at `path`.

    Args:
        path: Its header names the temperature, pressure and delay with their units, and either
            the composition or the equivalence ratio. Other columns are ignored.
        create_mixture: Returns the composition for an equivalence ratio.

    Raises:
        InputError: The header or a row cannot be used. The message names the line.
    """
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    with translate_errors(f"{path} is not a CSV file", "Save it as CSV UTF-8.", (csv.Error,)):
        delimiter, columns, header, rows = _split_table(path, text)
    cells = [
        row[c.column_index]
        for _, row in rows
        for c in columns.values()
        if c.unit and c.column_index < len(row)
    ]
    decimal_mark = _detect_decimal_mark(cells, delimiter)
    measurements = []
    for line_number, row in rows:
        try:
            if any(cell.strip() for cell in row[len(header) :]):
                raise InputError(f"it has {len(row)} fields, and the header {len(header)}")
            padded = row + [""] * len(header)
            fields = {name: padded[column.column_index].strip() for name, column in columns.items()}
            values = {
                name: convert_quantity(name, _parse_number(name, fields[name], decimal_mark), unit)
                for name, (_, unit) in columns.items()
                if name in UNITS
            }
            if fields.get("composition") or "phi" not in fields:
                composition = _parse_composition(fields["composition"])
            else:
                phi = _parse_number("phi", fields["phi"], decimal_mark)
                composition = dict(create_mixture(phi))
        except InputError as error:
            raise InputError(f"Line {line_number} of {path}: {str(error).rstrip('.')}.") from None
        temperature, pressure, delay = (values[name] for name in UNITS)
        measurements.append(Measurement(path.name, temperature, pressure, composition, delay))
    return measurements


def _split_table(
    path: Path, text: str
) -> tuple[str, dict[str, _Column], list[str], list[tuple[int, list[str]]]]:
    """Return the delimiter, the columns, the header, and the data rows with their line numbers."""
    for delimiter in _DELIMITERS:
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        rows = [(reader.line_num, row) for row in reader if any(map(str.strip, row))]
        for index, (_, header) in enumerate(rows):
            if UNITS.keys() <= {_parse_heading(cell)[0] for cell in header}:
                data = [item for item in rows[index + 1 :] if _is_data(item[1], header)]
                if data and not re.search(r"\d", "".join(data[0][1])):  # a row of units
                    units = data.pop(0)[1] + [""] * len(header)
                    header = [_join_unit(*pair) for pair in zip(header, units, strict=False)]
                return delimiter, _locate_columns(path, header), header, data
    raise InputError(
        f"{path} has no header with a temperature, a pressure and an ignition delay. "
        f"Save it as CSV UTF-8, with columns such as {_HEADER_EXAMPLE}."
    )


def _is_data(row: list[str], header: list[str]) -> bool:
    """Exclude a repeated header and a comment, but not a spreadsheet's error such as #N/A."""
    return row != header and not re.match(r"#(?!N/A|[A-Z/0]+[!?])", row[0])


def _join_unit(heading: str, unit: str) -> str:
    return f"{heading} {unit}" if _parse_heading(f"{heading} {unit}")[0] else heading


def _parse_heading(cell: str) -> tuple[str, str]:
    """Return the quantity that a heading such as "P5 (atm)" names, and its unit; or empty text."""
    words = re.findall(r"[^\s_()\[\]/,.#-]+", normalize_text(cell))
    for quantity, pattern in _COLUMN_NAMES.items():
        if re.fullmatch(pattern, "".join(words)):
            return quantity, "k" * (quantity == "temperature")
        has_unit = words and words[-1] in UNITS.get(quantity, ())
        if has_unit and re.fullmatch(f"({pattern})(in)?", "".join(words[:-1])):
            return quantity, words[-1]
    return "", ""


def _locate_columns(path: Path, header: list[str]) -> dict[str, _Column]:
    columns: dict[str, _Column] = {}
    for index, (quantity, unit) in enumerate(map(_parse_heading, header)):
        if quantity in columns:
            first = header[columns[quantity].column_index]
            raise InputError(
                f"{path} has two columns for the {quantity}, {first!r} and {header[index]!r}. "
                "Remove or rename one."
            )
        if quantity in UNITS and not unit:
            raise InputError(
                f"The column {header[index]!r} of {path} needs its unit, as in {_HEADER_EXAMPLE}."
            )
        if quantity:
            columns[quantity] = _Column(index, unit)
    if not {"composition", "phi"} & columns.keys():
        raise InputError(
            f"{path} needs a column composition, such as CH4:0.05 O2:0.1 Ar:0.85, or a column phi "
            "for the fuel in air."
        )
    return columns


def _detect_decimal_mark(cells: list[str], delimiter: str) -> str:
    """Return "." or ",", or empty text if every mark may as well separate thousands."""
    for cell in map(str.strip, cells):
        marks = re.findall("[.,]", cell)
        if marks and not _GROUPED_NUMBER.fullmatch(cell) and len(marks) <= len(set(marks)):
            return marks[-1]
    return "" if delimiter == ";" else "."


def _parse_number(quantity: str, text: str, decimal_mark: str) -> float:
    digits = re.sub(r"[\s']", "", normalize_text(text))
    if not decimal_mark and _GROUPED_NUMBER.fullmatch(digits):
        raise InputError(f"the {quantity} {text} may have a decimal mark or a thousands separator")
    if decimal_mark:
        separator = "," if decimal_mark == "." else r"\."
        digits = (
            re.sub(rf"(?<=\d){separator}(?=\d{{3}}(?!\d))", "", digits)
            if digits[:1] != "0"
            else digits
        )
    if not re.fullmatch(_NUMBER, digits):
        raise InputError(f"the {quantity} {text!r} is not a number")
    return float(digits.replace(",", "."))


def _parse_composition(text: str) -> dict[Species, float]:
    amounts: dict[Species, float] = {}
    for name, number in _COMPONENT.findall(text):
        if (amount := float(number.replace(",", "."))) < 0:
            raise InputError(f"the amount of {name} is negative: {number}")
        if amount:
            species = parse_species(name)
            amounts[species] = amounts.get(species, 0.0) + amount
    if not amounts or _COMPONENT.sub("", text).strip(" ,;"):
        raise InputError(f"the composition {text!r} is not written like CH4:0.05 O2:0.1 Ar:0.85")
    return amounts
