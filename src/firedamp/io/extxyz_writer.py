"""Writing extended XYZ. ASE's writer would take longer than selecting the clusters does."""

import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import chain, starmap
from typing import Any

import numpy as np
from ase import Atoms
from ase.data import chemical_symbols

# By the count of numbers in a row, and then by atomic number.
_ROW_FORMATS = {
    width: [f"{symbol:<2}" + " %15.8f" * width + "\n" for symbol in chemical_symbols]
    for width in (3, 6)
}


def format_extxyz_frame(
    atoms: Atoms,
    info: Mapping[str, Any],
    forces: np.ndarray | None = None,
    columns: Mapping[str, np.ndarray] | None = None,
) -> bytes:
    """Return one frame as UTF-8 text.

    Args:
        atoms: Only its elements, positions, cell and periodicity are written.
        info: The keys of the comment line: numbers, flags, text and 3 × 3 tensors.
        forces: [atom, 3] in eV/Å.
        columns: Further columns [atom] by name, of integers or of strings without spaces.
    """
    properties, table, pbc = "species:S:1:pos:R:3", atoms.positions, atoms.pbc.tolist()
    if forces is not None:
        properties, table = f"{properties}:forces:R:3", np.concatenate([table, forces], axis=1)
    for name, column in (columns or {}).items():
        properties += f":{name}:{'I' if column.dtype.kind == 'i' else 'S'}:1"
    keys = {"Properties": properties, **info, "pbc": " ".join(["FT"[flag] for flag in pbc])}
    if any(pbc):
        keys = {"Lattice": " ".join(map(repr, atoms.cell.array.ravel().tolist())), **keys}
    comment = " ".join([f"{key}={_format_value(value)}" for key, value in keys.items()])
    template = "".join(map(_ROW_FORMATS[table.shape[1]].__getitem__, atoms.numbers.tolist()))
    rows = append_columns(template % tuple(table.ravel().tolist()), columns)
    return f"{len(table)}\n{comment}\n{rows}".encode(errors="replace")


def append_columns(rows: str, columns: Mapping[str, np.ndarray] | None) -> str:
    """Return the lines of `rows`, each followed by its value in each of `columns` [row]."""
    if not columns:
        return rows
    values = zip(*(column.tolist() for column in columns.values()), strict=True)
    template = rows.replace("\n", " %s" * len(columns) + "\n")
    return template % tuple(chain.from_iterable(values))


def is_simple_frame(atoms: Atoms) -> bool:
    """Return whether `format_extxyz_frame` loses nothing, given the frame's `info` and forces."""
    forces = atoms.arrays.get("forces", atoms.positions)
    return (
        atoms.arrays.keys() <= {"numbers", "positions", "forces"}
        and (forces.shape, forces.dtype) == (atoms.positions.shape, float)
        and not atoms.constraints
        and any(atoms.pbc.tolist()) == atoms.cell.array.any()
        and all(starmap(_is_simple_value, atoms.info.items()))
    )


def _is_simple_value(key: str, value: Any) -> bool:
    if key in ("virial", "stress"):
        return isinstance(value, np.ndarray) and value.shape == (3, 3)
    if isinstance(value, str):
        return key.isidentifier() and " ".join(value.split()) == value != ""
    return key.isidentifier() and isinstance(value, (int, float, np.integer))


def _format_value(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return '"' + " ".join(map(repr, value.ravel("F").tolist())) + '"'
    if isinstance(value, (bool, np.bool_)):
        return "T" if value else "F"
    return str(value) if isinstance(value, (float, int)) else _quote_text(str(value))


@lru_cache(maxsize=1 << 12)
def _quote_text(text: str) -> str:
    text = " ".join(text.split())
    if re.fullmatch(r"[\w.:+*/()-]+", text):
        return text
    return '"' + re.sub(r'(["\\])', r"\\\1", text) + '"'
