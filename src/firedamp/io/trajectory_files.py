"""The files that a trajectory's paths stand for, and their order."""

import re
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from firedamp.io.format_detection import read_records
from firedamp.io.frames import FrameRecord
from firedamp.io.segments import CHECKPOINT_FILE
from firedamp.utils.errors import InputError

_DIGITS = re.compile(r"\d+")


def list_trajectory_files(path: Path) -> list[Path]:
    """Return `[path]` for a file, or the H5MD segments in a directory or in a run's directory."""
    if path.is_file():
        return [path]
    if not path.exists():
        raise InputError(f"There is no file {path}.")
    if not path.is_dir():
        raise InputError(f"{path} is a pipe or a device. Name a file; it may be compressed.")
    segments = [*path.glob("[!.]*.h5md")] or [*path.glob("trajectory/[!.]*.h5md")]
    if replicas := [] if segments else sorted(path.glob("replicas/*/trajectory")):
        raise InputError(f"{path} holds several runs. Name one, such as {replicas[0].parent}.")
    if not segments:
        raise InputError(f"The directory {path} holds no .h5md files. Name the trajectory's files.")
    return sorted(segments, key=lambda segment: (_find_name_numbers(segment), segment))


def sort_numbered_files(paths: list[Path]) -> list[Path]:
    """Return `paths` in numeric order if they are one numbered series, and otherwise unchanged.

    A shell lists dump.1000 before dump.200, but 3000K.dump may correctly precede 900K.dump. The
    files' first steps decide or, without steps, evenly spaced numbers do.
    """
    sorted_paths = sorted(paths, key=_find_name_numbers)
    if sorted_paths == paths or len({_DIGITS.sub("0", str(path)) for path in paths}) > 1:
        return paths
    steps = [step for path in sorted_paths if (step := read_first_step(path)) is not None]
    if len(set(steps)) > 1:
        return sorted_paths if steps == sorted(steps) else paths
    gaps = np.diff([sum(_find_name_numbers(path)) for path in sorted_paths])
    is_series = len(gaps) > 1 and (gaps == gaps[0]).all()
    return sorted_paths if is_series and paths == sorted(paths) else paths


def _find_name_numbers(path: Path) -> list[int]:
    return [int(digits) for digits in _DIGITS.findall(str(path))]


def read_first_record(path: Path) -> FrameRecord | None:
    """Return the first frame of a file, or None if that is missing or truncated."""
    with closing(read_records(path)) as records:
        record, _ = next(records, (None, 0))
    return record if isinstance(record, FrameRecord) else None


def read_first_step(path: Path) -> int | None:
    """Return the MD step of the first frame of a file, if it states one."""
    record = read_first_record(path)
    return None if record is None else record.step


def find_source_run(sources: Sequence[Path]) -> Path | None:
    """Return the run whose directory, trajectory directory or segments are `sources`, if any."""
    files = [file.resolve() for source in sources for file in list_trajectory_files(source)]
    directories = {file.parent for file in files}
    if len(directories) != 1 or any(file.suffix != ".h5md" for file in files):
        return None
    (directory,) = directories
    is_run = directory.name == "trajectory" and (directory.parent / CHECKPOINT_FILE).is_file()
    return directory.parent if is_run else None
