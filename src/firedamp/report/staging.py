"""Publishing a set of result files so that an interruption never blocks a second attempt."""

import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from firedamp.io.result_files import check_no_outputs
from firedamp.utils.atomic_io import lock_path, write_text

_STAGING_NAME, _MANIFEST_NAME = ".results.partial", ".manifest.json"


def check_output_directory(directory: Path, names: Sequence[str], description: str) -> None:
    """Raise `InputError` if `directory` holds any of `names`, other than a killed attempt's."""
    leftovers = _find_leftovers(directory)
    check_no_outputs(directory, [name for name in names if name not in leftovers], description)


@contextmanager
def stage_outputs(directory: Path, names: Sequence[str], description: str) -> Iterator[Path]:
    """Yield a directory to write to, whose files move into `directory` if the block succeeds.

    Args:
        directory: The output directory, which is created and locked.
        names: The file names that `directory` must not hold yet.
        description: The subject of the error message if it does, such as "The analysis".
    """
    staging = directory / _STAGING_NAME
    directory.mkdir(parents=True, exist_ok=True)
    with lock_path(directory):
        _roll_back(directory)
        check_no_outputs(directory, names, description)
        try:
            staging.mkdir()
            yield staging
            manifest = {path.name: _get_signature(path) for path in staging.iterdir()}
            write_text(staging / _MANIFEST_NAME, json.dumps(manifest))
            for name in sorted(manifest):
                (staging / name).replace(directory / name)
            (staging / _MANIFEST_NAME).unlink()
        finally:
            _roll_back(directory)


def _get_signature(path: Path) -> list[int]:
    """The size and modification time, which a move keeps and any later write changes."""
    status = path.stat()
    return [status.st_size, status.st_mtime_ns]


def _find_leftovers(directory: Path) -> list[str]:
    """The files that an unfinished attempt moved into `directory`, if they are unchanged."""
    manifest_path = directory / _STAGING_NAME / _MANIFEST_NAME
    if not manifest_path.is_file():
        return []
    manifest = json.loads(manifest_path.read_text(encoding="utf-8"))
    paths = (path for path in directory.iterdir() if path.name in manifest)
    return [path.name for path in paths if _get_signature(path) == manifest[path.name]]


def _roll_back(directory: Path) -> None:
    for name in _find_leftovers(directory):
        (directory / name).unlink()
    if (directory / _STAGING_NAME).exists():
        shutil.rmtree(directory / _STAGING_NAME)
