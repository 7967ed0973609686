"""Writing trajectories in H5MD 1.1 (de Buyl, Colberg and Höfling, 2014)."""

from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

import h5py
import numpy as np
from ase import Atoms

from firedamp.io.frames import Frame
from firedamp.utils.hdf5 import create_hdf5

_STEP, _TIME, _POSITIONS = "position/step", "position/time", "position/value"
_CELLS = "box/edges/value"
_UNITS = {_TIME: "fs", _POSITIONS: "0.1 nm", _CELLS: "0.1 nm"}  # H5MD's "SI" has no ångström
# MDAnalysis reads the first group in alphabetical order, and only variable-length unit strings.
_MDANALYSIS_GROUP = "MDAnalysis"
_MDANALYSIS_UNITS = {_TIME: "fs", _POSITIONS: "Angstrom", _CELLS: "Angstrom"}


def write_h5md(
    path: Path,
    atoms: Atoms,
    steps: np.ndarray,
    timestep: float,
    positions: np.ndarray,
    *,
    cells: np.ndarray | None = None,
    times_fs: np.ndarray | None = None,
) -> None:
    """Write frames that are all in memory.

    Args:
        path: The file to create.
        atoms: Gives the elements, masses and cell.
        steps: [frame] the MD steps.
        timestep: In fs.
        positions: [frame, atom, 3] in Å.
        cells: [frame, 3, 3] in Å, if the cell changes.
        times_fs: [frame] the times, if they are not `steps` times `timestep`.
    """
    with create_hdf5(path) as file:
        group = _write_header(file, atoms)
        group[_STEP], group[_POSITIONS] = steps, positions
        group[_TIME] = steps * timestep if times_fs is None else times_fs
        if atoms.pbc.any():
            group[_CELLS] = (
                np.tile(atoms.cell.array, (len(steps), 1, 1)) if cells is None else cells
            )
        _write_units_and_links(group)


def stream_to_h5md(path: Path, first: Frame, frames: Iterable[Frame]) -> None:
    """Write `frames`, which begin with `first`, one at a time. Positions become float32."""
    with create_hdf5(path) as file:
        group = _write_header(file, first.to_atoms())
        datasets = {
            name: group.create_dataset(name, (0, *v.shape), v.dtype, maxshape=(None, *v.shape))
            for name, v in _get_frame_values(first, 0).items()
        }
        for index, frame in enumerate(frames):
            values = _get_frame_values(frame, index)
            for name, dataset in list(datasets.items()):
                if name in values:
                    dataset.resize(index + 1, axis=0)
                    dataset[index] = values[name]
                else:  # known for some frames only
                    del group[name], datasets[name]
            file.check_written()
        _write_units_and_links(group)


def _get_frame_values(frame: Frame, index: int) -> dict[str, np.ndarray]:
    values = {
        _STEP: index if frame.step is None else frame.step,
        _TIME: frame.time_fs,
        _POSITIONS: np.asarray(frame.positions, np.float32),
        _CELLS: frame.cell if frame.pbc.any() else None,
    }
    return {name: np.asarray(value) for name, value in values.items() if value is not None}


def _write_header(file: h5py.File, atoms: Atoms) -> h5py.Group:
    """Write all time-independent data, and return the group of particles."""
    root = file.create_group("h5md")
    root.attrs["version"] = [1, 1]
    root.create_group("author").attrs["name"] = _to_ascii("unknown")
    creator = root.create_group("creator")
    creator.attrs.update(name=_to_ascii("firedamp"), version=_to_ascii(version("firedamp")))
    root.create_group("modules/units").attrs.update(version=[1, 0], system=_to_ascii("SI"))
    group = file.create_group("particles/all")
    group["species"], group["mass"] = atoms.numbers, atoms.get_masses()
    box = group.create_group("box")
    box.attrs["dimension"] = 3
    box.attrs["boundary"] = _to_ascii(["periodic" if pbc else "none" for pbc in atoms.pbc])
    return group


def _to_ascii(text: str | list[str]) -> np.ndarray:
    """Return fixed-length ASCII, the type of every string attribute in H5MD."""
    return np.array(text, np.bytes_)


def _write_units_and_links(group: h5py.Group) -> None:
    """Set the units of the finished `group`, and add a view of it for MDAnalysis."""
    view = group.parent.create_group(_MDANALYSIS_GROUP)
    view.create_group("box").attrs.update(group["box"].attrs)
    for name in "species", "mass", _STEP:
        view[name] = group[name]
    for name in filter(group.__contains__, _UNITS):
        dataset = group[name]
        dataset.attrs["unit"] = _to_ascii(_UNITS[name])
        layout = h5py.VirtualLayout(dataset.shape, dataset.dtype)  # shares the data, not the attrs
        layout[...] = h5py.VirtualSource(".", dataset.name, dataset.shape, dataset.dtype)
        view.create_virtual_dataset(name, layout).attrs["unit"] = _MDANALYSIS_UNITS[name]
    _link_box_time_axes(group)
    _link_box_time_axes(view)


def _link_box_time_axes(group: h5py.Group) -> None:
    for name in "step", "time":
        if _CELLS in group and name in group["position"]:
            group["box/edges"][name] = group["position"][name]  # a hard link, as H5MD requires
