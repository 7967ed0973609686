"""Writing DeePMD-kit's data, in the layouts of dpdata."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from ase import Atoms
from ase.data import chemical_symbols

from firedamp.io.deepmd_data import LEVEL_FILE, LEVEL_VERSION
from firedamp.utils.hdf5 import create_hdf5

type _Entries = dict[str, np.ndarray]  # by relative path


def write_deepmd_data(
    path: Path, frames: Sequence[Atoms], elements: Sequence[str], *, layout: str, hdf5: bool
) -> int:
    """Group frames into systems, write them, and return the number of systems.

    Args:
        path: The directory or file to create.
        frames: Periodic along all axes or none. They may have `forces` (eV/Å) in `arrays`, and
            `energy` (eV), `virial` (eV) and `level` in `info`.
        elements: The type map.
        layout: "npy", "raw" or "mixed".
        hdf5: Write one HDF5 file instead of directories.
    """
    systems = dict(_group_systems(frames, elements, layout))
    if len(systems) == 1:  # so that `path` can be given where DeePMD-kit expects a system
        entries = next(iter(systems.values()))
    else:
        entries = {
            f"{system_name}/{name}": array
            for system_name, system in systems.items()
            for name, array in system.items()
        }
    (_write_hdf5 if hdf5 else _write_directories)(path, entries)
    return len(systems)


def _group_systems(
    frames: Sequence[Atoms], elements: Sequence[str], layout: str
) -> Iterator[tuple[str, _Entries]]:
    type_by_number = np.array(
        [elements.index(symbol) if symbol in elements else -1 for symbol in chemical_symbols]
    )
    groups = defaultdict(list)
    for atoms in frames:
        counts = np.bincount(type_by_number[atoms.numbers], minlength=len(elements))
        formula = "".join(f"{element}{n}" for element, n in zip(elements, counts, strict=True))
        name = str(len(atoms)) if layout == "mixed" else formula
        groups[name, atoms.info.get("level"), tuple(_get_quantities(atoms))].append(atoms)
    name_counts: Counter[str] = Counter()
    for (name, *_), group in groups.items():
        name_counts[name] += 1
        types = np.array([type_by_number[atoms.numbers] for atoms in group])
        system = _build_system(group, types, layout)
        system["type_map.raw"] = np.array(elements, "S")
        yield name if name_counts[name] == 1 else f"{name}.{name_counts[name]}", system


def _get_quantities(atoms: Atoms) -> dict[str, Any]:
    quantities = {
        "coord": atoms.positions,
        "box": atoms.cell.array if atoms.pbc.all() else None,
        "energy": atoms.info.get("energy"),
        "force": atoms.arrays.get("forces"),
        "virial": atoms.info.get("virial"),
    }
    return {name: value for name, value in quantities.items() if value is not None}


def _build_system(frames: list[Atoms], types: np.ndarray, layout: str) -> _Entries:
    """`types` is [frame, atom]."""
    rows = [_get_quantities(atoms) for atoms in frames]
    arrays = {name: np.array([row[name] for row in rows], float) for name in rows[0]}
    if layout == "mixed":
        arrays["real_atom_types"], types = types, 0 * types
    elif (types != types[0]).any():  # a system has one order of elements for all its frames
        order = np.arange(len(types))[:, None], np.argsort(types, kind="stable")
        arrays |= {name: arrays[name][order] for name in ("coord", "force") if name in arrays}
        types = types[order]
    pattern = "{}.raw" if layout == "raw" else "set.000/{}.npy"
    system = {
        pattern.format(name): array.reshape(len(frames), -1) for name, array in arrays.items()
    }
    system["type.raw"] = types[0]
    if "box" not in arrays:
        system["nopbc"] = np.array(True)
    if level := frames[0].info.get("level"):
        system[LEVEL_FILE] = np.array([b"%d" % LEVEL_VERSION, level.encode()])
    return system


def _write_directories(root: Path, entries: _Entries) -> None:
    for name, array in entries.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".npy":
            np.save(buffer := BytesIO(), array)  # given a path, NumPy may not report a full disk
            path.write_bytes(buffer.getvalue())
        elif path.name == "nopbc":
            path.touch()
        elif array.dtype.kind == "S":
            path.write_bytes(b"\n".join(array) + b"\n")
        else:
            np.savetxt(path, array, fmt="%s")


def _write_hdf5(path: Path, entries: _Entries) -> None:
    with create_hdf5(path) as file:
        file.update(entries)
