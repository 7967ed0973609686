"""Converting trajectories, one frame at a time."""

from collections import deque
from collections.abc import Callable, Iterator
from itertools import chain, islice

import numpy as np
from ase.data import chemical_symbols
from ase.geometry import wrap_positions

from firedamp.chemistry.type_map_validation import check_type_map
from firedamp.conversion.molecule_columns import (
    DUMP_COLUMNS,
    EXTXYZ_COLUMNS,
    ColumnNames,
    MoleculeColumns,
)
from firedamp.conversion.request import ConversionRequest, ConversionResult
from firedamp.io.extxyz_writer import format_extxyz_frame
from firedamp.io.h5md_writer import stream_to_h5md
from firedamp.io.lammps_writer import write_data_file, write_dump
from firedamp.io.trajectories import Frame, Trajectory
from firedamp.utils.atomic_io import replace_atomically
from firedamp.utils.errors import InputError
from firedamp.utils.formatting import format_count


class FrameStream:
    """A single-use iterable of the frames that a request selects, wrapped if it asks for that.

    Args:
        request: The sources and options.
        allow_charge: Whether a frame may have a net charge; otherwise it raises `InputError`.

    Attributes:
        first: The first frame, whose type map is validated on construction.
        frame_count: The number of frames yielded so far.
    """

    def __init__(self, request: ConversionRequest, *, allow_charge: bool = False) -> None:
        self._trajectory = Trajectory(
            request.sources, elements=request.elements, cell=request.cell, with_net_charge=True
        )
        self._request, self._allow_charge, self.frame_count = request, allow_charge, 0
        self._remaining = islice(self._trajectory, 0, None, request.every)
        self.first = next(self._remaining)
        self._trajectory.notes += check_type_map(self.first)

    def __iter__(self) -> Iterator[Frame]:
        for frame in chain([self.first], self._remaining):
            if not self._allow_charge:
                location = f"Frame {self.frame_count * self._request.every + 1} of the trajectory"
                check_no_charge_is_lost(frame.net_charge, location, self._request)
            positions = frame.get_positions()
            if self._request.wrap and frame.pbc.any():
                positions = wrap_positions(positions, frame.cell, frame.pbc, eps=0)
            self.frame_count += 1
            yield frame._replace(positions=positions)

    @property
    def notes(self) -> list[str]:
        """The warnings so far."""
        return self._trajectory.notes

    def warn_of_lost_isotopes(self) -> None:
        """Add a note if the frames have isotopes; for outputs with one type per element."""
        if self.first.masses is not None:
            self.notes.append("The isotopes' masses were not written. .extxyz and .h5md keep them.")

    def make_result(self, details: str = "") -> ConversionResult:
        """Return the counts of frames and atoms, followed by `details`, and the notes."""
        frames, atoms = (
            format_count(self.frame_count, "frame"),
            format_count(len(self.first.numbers), "atom"),
        )
        return ConversionResult(f"{frames} of {atoms}{details}", self.notes)


def check_no_charge_is_lost(net_charge: float, location: str, request: ConversionRequest) -> None:
    """Reject a `net_charge` (e) for an output that cannot state it, and would seem neutral."""
    if net_charge:
        raise InputError(
            f"{location} has a net charge of {net_charge:+g}, which {request.out.name} would not "
            "state. Convert it to .extxyz, which keeps the charge."
        )


def get_type_order(request: ConversionRequest, numbers: np.ndarray) -> list[str]:
    """Return the output's type map: `request.elements`, or else alphabetical as in a model.

    Args:
        request: The options.
        numbers: The atomic numbers that occur in the frames.
    """
    present = sorted(chemical_symbols[number] for number in np.unique(numbers))
    order = [chemical_symbols[number] for number in dict.fromkeys(request.type_numbers)] or present
    if missing := [element for element in present if element not in order]:
        raise InputError(f"There is {', '.join(missing)} in the frames. Add it to `elements`.")
    return order


def convert_to_extxyz(request: ConversionRequest) -> ConversionResult:
    """Write extended XYZ, with each frame's step, time, net charge and isotopes' masses."""
    frames = _open_trajectory(request, allow_charge=True)
    get_columns = _create_column_getter(request, EXTXYZ_COLUMNS, frames.notes)
    with request.open_text_output() as file:
        for frame in frames:
            keys = {
                "step": frame.step,
                "time_fs": frame.time_fs,
                "charge": frame.net_charge or None,
            }
            info = {key: value for key, value in keys.items() if value is not None}
            atoms, columns = frame.to_atoms(), get_columns(frame)
            if frame.masses is None:
                file.write(format_extxyz_frame(atoms, info, columns=columns).decode())
            else:
                import ase.io  # slow to import

                atoms.info = info
                atoms.arrays |= columns
                ase.io.write(file, atoms, format="extxyz")
    return frames.make_result()


def convert_to_dump(request: ConversionRequest) -> ConversionResult:
    """Write a LAMMPS text dump."""
    frames = _open_trajectory(request)
    elements = get_type_order(request, frames.first.numbers)
    get_columns = _create_column_getter(request, DUMP_COLUMNS, frames.notes)
    with request.open_text_output() as file:
        write_dump(file, frames, elements, is_wrapped=request.wrap, get_columns=get_columns)
    frames.warn_of_lost_isotopes()
    return frames.make_result(f", with the types {' '.join(elements)}")


def convert_to_lammps_data(request: ConversionRequest) -> ConversionResult:
    """Write the last frame as a LAMMPS data file."""
    request.check_options(
        "elements", "cell", "wrap", purpose="writing a data file of the last frame"
    )
    frames = FrameStream(request, allow_charge=True)
    elements = get_type_order(request, frames.first.numbers)
    (last_frame,) = deque(frames, maxlen=1)
    check_no_charge_is_lost(last_frame.net_charge, "The last frame", request)
    with request.open_text_output() as file:
        write_data_file(file, last_frame, elements)
    frames.warn_of_lost_isotopes()
    return ConversionResult(f"The last frame, with the types {' '.join(elements)}", frames.notes)


def convert_to_h5md(request: ConversionRequest) -> ConversionResult:
    """Write one H5MD file."""
    frames = _open_trajectory(request)
    with replace_atomically(request.out) as path:
        stream_to_h5md(path, frames.first, frames)
    return frames.make_result()


def _create_column_getter(
    request: ConversionRequest, names: ColumnNames, notes: list[str]
) -> Callable[[Frame], dict[str, np.ndarray]]:
    """Only a run's frames get molecule columns, since only it has stored its bonds."""
    try:
        tracker, is_biased = request.load_species() or (None, False)
    except InputError as error:  # the frames of a damaged run can still be converted
        tracker, is_biased = None, False
        notes.append(f"The molecule and species columns were not written. {error}")
    if is_biased:
        notes.append(
            f"{request.out.name} does not record that the run used hyperdynamics. For times and "
            "rate constants, analyse the run's directory instead."
        )
    return MoleculeColumns(tracker, names).get_columns if tracker else lambda _: {}


def _open_trajectory(request: ConversionRequest, *, allow_charge: bool = False) -> FrameStream:
    request.check_options("elements", "cell", "every", "wrap", purpose="writing a trajectory")
    return FrameStream(request, allow_charge=allow_charge)
