"""Reading DeePMD-kit's data: a tree of *systems*, in directories or in the groups of an HDF5 file.

A system has `type.raw`, and its frames either in `set.*/coord.npy` and so on, or in `coord.raw`.
"""

import os
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Protocol

import h5py
import numpy as np
from ase import Atoms
from ase.data import atomic_numbers

from firedamp.geometry.atoms_factory import create_atoms_unchecked
from firedamp.utils.atomic_io import check_version
from firedamp.utils.errors import InputError, translate_errors

# DeePMD-kit has no field for the level of theory, and ignores files that it does not know.
LEVEL_FILE, LEVEL_VERSION = "firedamp_level.raw", 1  # the file holds the version, then the level
_QUANTITIES = "coord", "box", "energy", "force", "virial", "real_atom_types"
_UNSUPPORTED_INPUTS = {"fparam": "frame parameters", "aparam": "atomic parameters", "spin": "spins"}


class _SystemStorage(Protocol):
    name: str

    def list_entries(self, directory: str = "") -> list[str]: ...

    def read_tokens(self, entry: str) -> list[str]: ...

    def read_array(self, entry: str) -> np.ndarray: ...


class _DirectoryStorage:
    def __init__(self, path: Path) -> None:
        self._path, self.name = path, str(path)

    def list_entries(self, directory: str = "") -> list[str]:
        return sorted(path.name for path in (self._path / directory).iterdir())

    def read_tokens(self, entry: str) -> list[str]:
        return (self._path / entry).read_text(encoding="utf-8-sig").split()

    def read_array(self, entry: str) -> np.ndarray:
        if entry.endswith(".npy"):
            return np.load(self._path / entry, allow_pickle=False)
        with warnings.catch_warnings(action="ignore"):  # an empty file is rejected later
            return np.loadtxt(self._path / entry, ndmin=2, encoding="utf-8-sig")


class _Hdf5Storage:
    def __init__(self, group: h5py.Group) -> None:
        self._group, self.name = group, f"{group.file.filename}#{group.name}"

    def list_entries(self, directory: str = "") -> list[str]:
        return sorted(self._group[directory or "."])

    def read_tokens(self, entry: str) -> list[str]:
        values = self.read_array(entry).ravel().tolist()
        return [value.decode() if isinstance(value, bytes) else str(value) for value in values]

    def read_array(self, entry: str) -> np.ndarray:
        return np.asarray(self._group[entry])


def is_deepmd_data(path: Path) -> bool:
    """Return whether `path` is a directory or an HDF5 file that holds at least one system."""
    if path.is_dir():
        return any(_find_system_directories(path))
    if not (path.is_file() and h5py.is_hdf5(path)):
        return False
    with _open_hdf5(path) as file:
        return bool(_find_system_groups(file))


def read_deepmd_data(
    path: Path, type_numbers: Sequence[int] = ()
) -> Iterator[tuple[str, list[Atoms]]]:
    """Yield each system's name and frames, with results in `info` and `arrays`, in eV and Å.

    Args:
        path: A directory or an HDF5 file.
        type_numbers: The atomic number of each type, for a system that names no elements.
    """
    if path.is_dir():
        for directory in _find_system_directories(path):
            yield _read_system(_DirectoryStorage(directory), type_numbers)
        return
    with _open_hdf5(path) as file:
        for group in _find_system_groups(file):
            yield _read_system(_Hdf5Storage(group), type_numbers)


def _open_hdf5(path: Path) -> h5py.File:
    with translate_errors(f"{path} cannot be read as HDF5", "Check that it is complete."):
        return h5py.File(path, "r")


def _find_system_directories(root: Path) -> Iterator[Path]:
    visited = set()  # DP-GEN makes several symbolic links to one system
    for directory, subdirectories, files in os.walk(root, followlinks=True):
        if (real_path := Path(directory).resolve()) in visited:
            subdirectories.clear()
            continue
        visited.add(real_path)
        subdirectories[:] = sorted(name for name in subdirectories if name[0] != ".")
        if "type.raw" in files:
            yield Path(directory)


def _find_system_groups(file: h5py.File) -> list[h5py.Group]:
    names: list[str] = []
    file.visit(names.append)
    return [file[name].parent for name in names if PurePosixPath(name).name == "type.raw"]


def _read_system(system: _SystemStorage, type_numbers: Sequence[int]) -> tuple[str, list[Atoms]]:
    hint = "Check that its files are complete, and belong together."
    with translate_errors(f"{system.name} cannot be read as DeePMD data", hint):
        entries = system.list_entries()
        types = np.array(system.read_tokens("type.raw"), float)
        numbers = _read_type_map(system, type_numbers)
        info = {}
        if LEVEL_FILE in entries:
            version, *tokens = system.read_tokens(LEVEL_FILE)
            check_version(Path(system.name, LEVEL_FILE), int(version), LEVEL_VERSION)
            info = {"level": " ".join(tokens)}
        # Sets take precedence: the .raw files from which they were made often remain.
        sets = [(f"{entry}/", ".npy") for entry in entries if entry.startswith("set.")]
        frames: list[Atoms] = []
        for directory, suffix in sets or [("", ".raw")]:
            arrays = _read_arrays(system, directory, suffix, len(types))
            if "box" not in arrays and "nopbc" not in entries:
                raise ValueError(f"it has neither {directory}box{suffix} nor a file named nopbc")
            if "nopbc" in entries:
                arrays.pop("box", None)
            frames += _build_frames(arrays, types, numbers, info)
    return system.name, frames


def _read_type_map(system: _SystemStorage, default_numbers: Sequence[int]) -> np.ndarray:
    """Return the [type] atomic numbers."""
    names = system.read_tokens("type_map.raw") if "type_map.raw" in system.list_entries() else []
    numbers = [atomic_numbers.get(name.capitalize(), 0) for name in names]
    if numbers and all(numbers):
        return np.array(numbers)
    if default_numbers:
        return np.array(default_numbers)
    cause = f"calls its types {', '.join(names)}" if names else "has no type_map.raw"
    raise InputError(
        f"{system.name} {cause}. Put the element of each type in type_map.raw, one per line, "
        'or give `firedamp convert` the option `elements="C,H,O"`.'
    )


def _read_arrays(
    system: _SystemStorage, directory: str, suffix: str, atom_count: int
) -> dict[str, np.ndarray]:
    """Return [frame, value] for each of `_QUANTITIES` that is stored."""
    entries = system.list_entries(directory)
    for name, description in _UNSUPPORTED_INPUTS.items():
        if name + suffix in entries:
            raise InputError(
                f"The labels in {system.name} depend on {description} ({name}{suffix}), which are "
                "not inputs of firedamp's potential. Leave that system out."
            )
    if f"coord{suffix}" not in entries:
        raise ValueError(f"it has no {directory}coord{suffix}")
    arrays: dict[str, np.ndarray] = {}
    widths = 3 * atom_count, 9, 1, 3 * atom_count, 9, atom_count
    for name, width in zip(_QUANTITIES, widths, strict=True):
        if name + suffix not in entries:
            continue
        values = system.read_array(entry := directory + name + suffix).astype(float)
        frame_count = len(arrays.get("coord", np.atleast_2d(values)))
        if not values.size or values.size != frame_count * width:
            raise ValueError(
                f"{entry} has {values.size} numbers, and {frame_count} frames of {atom_count} "
                f"atoms need {frame_count * width}"
            )
        arrays[name] = values.reshape(frame_count, width)
    return arrays


def _build_frames(
    arrays: dict[str, np.ndarray], types: np.ndarray, numbers: np.ndarray, info: dict[str, str]
) -> Iterator[Atoms]:
    """`types` is [atom], unless `arrays` has mixed types; `numbers` is [type]."""
    frame_count = len(arrays["coord"])
    all_types = arrays.get("real_atom_types", np.broadcast_to(types, (frame_count, len(types))))
    if not np.isin(all_types, np.arange(-1, len(numbers))).all() or (all_types < 0).all(1).any():
        raise ValueError(f"its {len(numbers)} elements are for types 0 to {len(numbers) - 1} only")
    for index, frame_types in enumerate(all_types.astype(int)):
        is_real = frame_types >= 0  # the others pad a system of mixed types
        row = {name: values[index] for name, values in arrays.items()}
        atoms = create_atoms_unchecked(
            numbers[frame_types[is_real]], row["coord"].reshape(-1, 3)[is_real]
        )
        atoms.info |= info
        if "box" in row:
            atoms.cell, atoms.pbc = row["box"].reshape(3, 3), True
        if "energy" in row:
            atoms.info["energy"] = row["energy"].item()
        if "virial" in row:
            atoms.info["virial"] = row["virial"].reshape(3, 3)
        if "force" in row:
            atoms.arrays["forces"] = row["force"].reshape(-1, 3)[is_real]
        yield atoms
