"""Selecting a conversion from the contents of the sources and the suffix of the output."""

import re
from enum import StrEnum
from pathlib import Path

from firedamp.conversion import data, trajectories
from firedamp.conversion.request import ConversionRequest, ConversionResult
from firedamp.dataset.label_store import XYZ_SUFFIXES
from firedamp.io.atom_order import AtomOrder, UnknownElementsError
from firedamp.io.deepmd_data import is_deepmd_data
from firedamp.io.extxyz_reader import is_standard_extxyz
from firedamp.io.formats import find_trajectory_format
from firedamp.io.text_reader import open_text
from firedamp.io.trajectory_files import read_first_record
from firedamp.potential.deepmd import has_deepmd_suffix
from firedamp.potential.model import is_archive, list_bundled_models
from firedamp.utils.errors import InputError

_HDF5_SUFFIXES = ".hdf5", ".h5"
_DUMP_SUFFIXES = ".lammpstrj", ".dump"
_DATA_FILE_SUFFIXES = ".data", ".lmp"
_TEXT_SUFFIXES = *XYZ_SUFFIXES, *_DUMP_SUFFIXES, *_DATA_FILE_SUFFIXES
_SYMBOL_COLUMN = re.compile(rb"Properties=.*\b(species|element|Z):", re.IGNORECASE)


class _SourceCategory(StrEnum):
    MODELS = "models"
    DEEPMD_DATA = "DeePMD data"
    TRAJECTORIES = "trajectories"
    STRUCTURES = "structures"


def run_conversion(request: ConversionRequest) -> ConversionResult:
    """Validate `request`, and write its output completely or not at all."""
    output_path = request.out
    if output_path.exists() or output_path.is_symlink():
        raise InputError(f"{output_path} already exists. Give the name of a new file or directory.")
    if request.every < 1:
        raise InputError(f"`every` must be at least 1, not {request.every}.")
    categories = {_classify_source(path, request) for path in request.sources}
    if len(categories) != 1:
        actual = f", not {' and '.join(sorted(categories))}" if categories else ""
        raise InputError(f"Name sources of one kind{actual}. The last name is that of the output.")
    if request.is_compressed and request.suffix not in _TEXT_SUFFIXES:
        stem = output_path.name.split(".")[0]
        raise InputError(f"Only text can be compressed, as in {stem}.extxyz.gz.")
    output_path.parent.mkdir(parents=True, exist_ok=True)
    if (category := categories.pop()) is _SourceCategory.MODELS:
        return _convert_models(request)
    return _convert_frames(category, request)


def _classify_source(path: Path, request: ConversionRequest) -> _SourceCategory:
    if str(path) in list_bundled_models() or has_deepmd_suffix(path) or is_archive(path):
        return _SourceCategory.MODELS
    if not path.exists():
        raise InputError(f"There is no file or directory {path}.")
    if is_deepmd_data(path):
        return _SourceCategory.DEEPMD_DATA
    if request.cell or _needs_trajectory_reader(path):
        return _SourceCategory.TRAJECTORIES
    return _SourceCategory.STRUCTURES


def _needs_trajectory_reader(path: Path) -> bool:
    """Return whether a file must be converted as a trajectory rather than as a data set.

    A data set keeps its other columns, and its frames may differ; but it takes no type map.
    """
    if not path.is_file():
        return True
    with open_text(path) as text:
        head = text.get_head()
    if (file_format := find_trajectory_format(head)) is None:
        return False
    name = file_format.name
    if name == "lammps-data" or (name == "xyz" and _SYMBOL_COLUMN.search(head)):
        return not is_standard_extxyz(head) and _needs_type_map(path)
    return True


def _needs_type_map(path: Path) -> bool:
    if (record := read_first_record(path)) is not None:
        try:
            AtomOrder(record, None, str(path), f"Frame 1 of {path}")
        except UnknownElementsError:
            return True
    return False


def _convert_models(request: ConversionRequest) -> ConversionResult:
    from firedamp.conversion import models  # it imports SciPy, which is slow

    if has_deepmd_suffix(request.out):
        return models.convert_to_deepmd(request)
    if request.suffix in (".npz", ""):
        return models.convert_to_firedamp(request)
    raise InputError(
        f"A model cannot be written as {request.suffix}. Use .npz for firedamp, and .dp, .yaml, "
        ".pb or .pth for DeePMD-kit."
    )


def _convert_frames(category: _SourceCategory, request: ConversionRequest) -> ConversionResult:
    suffix, is_trajectory = request.suffix, category is _SourceCategory.TRAJECTORIES
    if suffix in ("", *_HDF5_SUFFIXES) or request.format:
        if suffix in (*_TEXT_SUFFIXES, ".h5md"):
            raise InputError("`format` is for DeePMD data: name a directory or an .hdf5 file.")
        hdf5 = suffix in _HDF5_SUFFIXES
        return data.convert_to_deepmd(request, from_trajectory=is_trajectory, hdf5=hdf5)
    if suffix in XYZ_SUFFIXES:
        if is_trajectory or (category is _SourceCategory.STRUCTURES and request.wrap):
            return trajectories.convert_to_extxyz(request)
        return data.convert_to_extxyz(request)
    if category is _SourceCategory.DEEPMD_DATA:
        raise InputError(f"DeePMD data cannot be written as {suffix}. Convert them to .extxyz.")
    if suffix in _DUMP_SUFFIXES:
        return trajectories.convert_to_dump(request)
    if suffix in _DATA_FILE_SUFFIXES:
        return trajectories.convert_to_lammps_data(request)
    if suffix == ".h5md":
        return trajectories.convert_to_h5md(request)
    raise InputError(
        f"Structures cannot be written as {suffix}. Use .extxyz, .lammpstrj, .h5md or .data; for "
        'DeePMD data, .hdf5 or a directory (with `format="npy"` if its name has a dot).'
    )
