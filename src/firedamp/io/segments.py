"""Checking that the H5MD segments of a run's trajectory are complete.

A checkpoint interval without a frame has no trajectory file, so a gap in the files' numbers proves
nothing. The steps of the frames do.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from firedamp.utils.atomic_io import load_archive
from firedamp.utils.errors import READ_ERRORS, InputError

CHECKPOINT_FILE, CHECKPOINT_VERSION = "checkpoint.npz", 1
_SEGMENT_NAME = re.compile(r"\d{6,}\.h5md")


def get_history_path(run_directory: Path, index: int) -> Path:
    """Return the file of the bond changes and rows of the checkpoint interval `index`."""
    return run_directory / "history" / f"{index:06}.npz"


def check_segments(paths: Sequence[Path], files: Sequence[Path]) -> None:
    """Raise an `InputError` if frames are missing from a run's segments.

    Args:
        paths: As the user named them. A directory must have every frame up to the run's checkpoint;
            segments that are named one by one need only be contiguous.
        files: The files that `paths` stand for. Those that are not segments are ignored.
    """
    segments = defaultdict(list)
    for file in files:
        if _SEGMENT_NAME.fullmatch(file.name):
            segments[file.parent].append(file)
    for directory, selected in segments.items():
        expected = _read_expected_steps(directory.resolve().parent / CHECKPOINT_FILE)
        is_complete_run = expected is not None and not set(selected) & set(paths)
        if is_complete_run:  # list them after reading the checkpoint: the run may still be writing
            selected = [f for f in directory.iterdir() if _SEGMENT_NAME.fullmatch(f.name)]
        if (steps := _read_steps(selected)) is None:
            continue
        if expected is None:
            indices = {int(file.stem) for file in selected}
            if len(indices) > max(indices) - min(indices) or len(steps) < 3:
                continue
            interval = np.diff(steps).min()
        else:
            interval = expected.step
        required = expected if is_complete_run else range(steps[0], steps[-1], interval)
        if len(missing := np.setdiff1d(np.asarray(required), steps)):
            raise InputError(
                f"A segment is missing from {directory}: {len(missing)} of the run's frames are "
                f"absent, the first at step {missing[0]}. Restore the file from a copy, or name "
                "only the consecutive .h5md files on one side of the gap."
            )


def _read_expected_steps(checkpoint: Path) -> range | None:
    with suppress(*READ_ERRORS):  # the segments may have been copied without their run
        header, _ = load_archive(checkpoint, "checkpoint", CHECKPOINT_VERSION)
        settings = header["settings"]
        interval = max(round(settings["save_every_fs"] / settings["timestep_fs"]), 1)
        return range(0, header["step"] + 1, interval)
    return None


def _read_steps(segments: Iterable[Path]) -> np.ndarray | None:
    """Return the sorted steps, or None if a file is unreadable, which its reader reports."""
    import h5py  # slow to import

    steps = []
    with suppress(*READ_ERRORS):
        for segment in segments:
            with h5py.File(segment, "r") as file:
                steps += file["particles/all/position/step"][:].tolist()
        return np.unique(steps) if steps else None
    return None
