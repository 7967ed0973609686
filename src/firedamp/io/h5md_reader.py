"""Reading H5MD: firedamp's own segments, and the files of LAMMPS, MDAnalysis and others.

An *element* is H5MD's term for a stored quantity: a constant dataset, or a group with `value`,
`step` and `time`.
"""

import re
from collections.abc import Iterator
from itertools import repeat
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from ase.units import Bohr

from firedamp.io.frames import ELEMENT, MASS, SPECIES, TYPE, FrameRecord, check_finite_geometry
from firedamp.io.tokenizer import encode_tokens
from firedamp.utils.errors import InputError, translate_errors

_ANGSTROMS_PER_UNIT = dict.fromkeys(("angstrom", "ang", "a", "å"), 1.0)
_ANGSTROMS_PER_UNIT |= {"nm": 10, "pm": 0.01, "m": 1e10, "bohr": Bohr}
_FS_PER_UNIT = {"fs": 1, "ps": 1e3, "ns": 1e6, "us": 1e9, "s": 1e15}
_SPECIES_ROLE_BY_CREATOR = {"firedamp": ELEMENT, "znh5md": ELEMENT, "lammps": TYPE}
_VALUES_PER_READ = 1 << 17
_MAX_ATOM_COUNT = 10**8


def read_h5md(path: Path) -> Iterator[FrameRecord]:
    """Yield each frame of an H5MD file, with `fraction_read` set."""
    hint = "Check that it is complete, and that the program that writes it has closed it."
    with translate_errors(f"{path} cannot be read as H5MD", hint), h5py.File(path, "r") as file:
        yield from _iterate_records(path, file)


def _iterate_records(path: Path, file: h5py.File) -> Iterator[FrameRecord]:
    group = _find_particle_group(path, file)
    position = group["position"]
    values = position["value"] if isinstance(position, h5py.Group) else position[()][None]
    if values.ndim != 3 or values.shape[2] != 3 or not 0 < values.shape[1] <= _MAX_ATOM_COUNT:
        raise InputError(f"The positions in {path} have the shape {values.shape}, not frames×N×3.")
    frame_count, length_unit = len(values), _read_length_unit(path, position)
    creator = file["h5md/creator"].attrs.get("name", "") if "h5md/creator" in file else ""
    species_role = _SPECIES_ROLE_BY_CREATOR.get(_decode_attribute(creator).lower(), SPECIES)
    columns = {
        role: _iterate_element(group[name], position)
        for name, role in {"species": species_role, "mass": MASS, "id": "id"}.items()
        if name in group
    }
    boundaries = group["box"].attrs["boundary"]
    pbc = np.array([_decode_attribute(boundary) == "periodic" for boundary in boundaries])
    edges = _iterate_element(group["box/edges"], position) if "box/edges" in group else None
    cell_unit = _read_length_unit(path, group["box/edges"], length_unit) if edges else length_unit
    steps = _read_time_axis(position, "step", frame_count)
    times = _read_times_fs(position, frame_count)
    for index, positions in enumerate(_iterate_rows(values)):
        labels = {role: next(column) for role, column in columns.items()}
        if any(column.shape != (len(positions),) for column in labels.values()):
            raise InputError(f"{path} does not give one species, mass or id for each position.")
        cell = _build_cell_matrix(next(edges)) * cell_unit if edges else None
        check_finite_geometry(positions, cell, f"Frame {index + 1} of {path}")
        yield FrameRecord(
            labels,
            labels.pop("id", None),
            positions * length_unit,
            cell,
            None if cell is None else pbc.reshape(3),
            None if steps is None else int(steps[index]),
            None if times is None else float(times[index]),
            fraction_read=(index + 1) / frame_count,
        )


def _find_particle_group(path: Path, file: h5py.File) -> h5py.Group:
    groups = {
        name: group for name, group in file.get("particles", {}).items() if "position" in group
    }
    if "all" in groups or len(groups) == 1:
        return groups.get("all", next(iter(groups.values())))
    actual = f"several groups of particles ({', '.join(groups)})" if groups else "no H5MD positions"
    raise InputError(f"{path} holds {actual}. Write one group, with all atoms' positions.")


def _iterate_rows(values: Any) -> Iterator[np.ndarray]:
    rows_per_read = max(_VALUES_PER_READ // max(int(np.prod(values.shape[1:])), 1), 1)
    for start in range(0, len(values), rows_per_read):
        yield from _to_float64(values[start : start + rows_per_read])


def _to_float64(values: np.ndarray) -> np.ndarray:
    return encode_tokens(values) if values.dtype.kind in "SO" else values.astype(np.float64)


def _iterate_element(element: Any, position: Any) -> Iterator[np.ndarray]:
    """Yield an element's value at each frame of `position`: the latest, if it has fewer frames."""
    if isinstance(element, h5py.Dataset):
        return repeat(_to_float64(element[()]))
    values = element["value"]
    if len(values) == len(position["value"]):
        return _iterate_rows(values)
    element_steps = _read_time_axis(element, "step", len(values))
    frame_steps = _read_time_axis(position, "step", len(position["value"]))
    if element_steps is None or frame_steps is None:
        raise KeyError(f"{element.name} has no steps")
    rows = (element_steps.searchsorted(frame_steps, "right") - 1).clip(0)
    return (_to_float64(values[row]) for row in rows)


def _read_time_axis(element: Any, name: str, frame_count: int) -> np.ndarray | None:
    """Return an element's [frame] "step" or "time", in the file's unit."""
    if not isinstance(element, h5py.Group) or name not in element:
        return None
    dataset = element[name]
    if dataset.shape == ():  # a fixed interval
        return dataset.attrs.get("offset", 0) + dataset[()] * np.arange(frame_count)
    return dataset[()]


def _read_times_fs(position: Any, frame_count: int) -> np.ndarray | None:
    times = _read_time_axis(position, "time", frame_count)
    unit = None if times is None else _parse_unit(position["time"], _FS_PER_UNIT)
    return None if times is None or unit is None else times.astype(np.float64) * unit


def _read_length_unit(path: Path, element: Any, default: float = 1.0) -> float:
    values = element["value"] if isinstance(element, h5py.Group) else element
    unit = _parse_unit(values, _ANGSTROMS_PER_UNIT) if "unit" in values.attrs else default
    if unit is None:
        name = _decode_attribute(values.attrs["unit"])
        raise InputError(f"{path} has lengths in {name!r}. Write them in Angstrom or nm.")
    return unit


def _parse_unit(values: h5py.Dataset, factors: dict[str, float]) -> float | None:
    """Return the factor of a dataset's unit, which may start with a number, as in "0.1 nm"."""
    unit = _decode_attribute(values.attrs.get("unit", "")).lower()
    match = re.fullmatch(r"(?:([\d.]+) )?(\w+)", unit)
    return float(match[1] or 1) * factors[match[2]] if match and match[2] in factors else None


def _build_cell_matrix(edges: np.ndarray) -> np.ndarray:
    return np.diag(edges) if edges.shape == (3,) else edges.reshape(3, 3)


def _decode_attribute(value: Any) -> str:
    return (value.decode(errors="replace") if isinstance(value, bytes) else str(value)).strip()
