"""A trajectory of any program as a stream of validated structures."""

from collections.abc import Iterator

from ase import Atoms

from firedamp.analysis.trajectory_validation import validate_first_frame
from firedamp.io.trajectories import Trajectory
from firedamp.utils.errors import InputError


def iterate_structures(trajectory: Trajectory) -> Iterator[Atoms]:
    """Yield each frame. Warnings about the first are added to `trajectory.notes`."""
    path = trajectory.paths[0]
    for index, frame in enumerate(trajectory):
        if frame.positions is None:
            raise InputError(f"{path} holds bonds but no positions. Give the run's dump.")
        if index == 0:
            trajectory.notes += validate_first_frame(frame, str(path))
        yield frame.to_atoms()
