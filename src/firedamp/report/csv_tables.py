"""Writing CSV files."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from firedamp.utils.atomic_io import replace_atomically


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    """Write the `columns` of `rows` to `path` atomically. A missing value is a blank cell."""
    formatters = [(name, _format_time if name == "time_ps" else format_cell) for name in columns]
    cells = ([format_value(row.get(name)) for name, format_value in formatters] for row in rows)
    write_csv(path, columns, cells)


def format_cell(value: Any) -> Any:
    """Return `value` as it is written: a float rounded, and text safe for a spreadsheet."""
    if isinstance(value, str) and value.startswith(("=", "+", "-", "@")):
        return f"'{value}"  # a spreadsheet would evaluate such a run name as a formula
    return f"{value:.{6 if abs(value) > 1e6 else 12}g}" if isinstance(value, float) else value


def _format_time(time_ps: float | None) -> str | None:
    """Keep every digit: under hyperdynamics, events are femtoseconds apart after milliseconds."""
    return None if time_ps is None else str(time_ps).removesuffix(".0")


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Write `header` and `rows`, whose cells are already formatted, to `path` atomically."""
    with (
        replace_atomically(path) as temporary_path,
        temporary_path.open("w", newline="", encoding="utf-8") as file,
    ):
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        writer.writerows(rows)
