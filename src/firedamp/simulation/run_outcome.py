"""The record of how a run last ended, on which scheduling and recovery rely."""

import json
from pathlib import Path

from pydantic import BaseModel

from firedamp.utils.atomic_io import check_version, write_text
from firedamp.utils.errors import READ_ERRORS, InputError

FORMAT_VERSION = 1


class RunOutcome(BaseModel, frozen=True):
    """The contents of outcome.json, which a run deletes when it resumes.

    Attributes:
        failure: The error message, if the run failed.
        time_fs: The planned duration.
        allow_extrapolation: Whether the limit on the model deviation was disabled.
        has_results: Whether the tables and the report have been written since.
    """

    failure: str | None
    time_fs: float
    allow_extrapolation: bool
    has_results: bool


def save_outcome(path: Path, outcome: RunOutcome) -> None:
    """Replace `path` atomically."""
    entries = {"format_version": FORMAT_VERSION, **outcome.model_dump()}
    write_text(path, json.dumps(entries, indent=2) + "\n")


def load_outcome(path: Path) -> RunOutcome | None:
    """Return None if `path` is missing or corrupted, since resuming the run recreates it."""
    try:
        entries = json.loads(path.read_bytes())
        check_version(path, int(entries["format_version"]), FORMAT_VERSION)
        return RunOutcome(**entries)
    except InputError:
        raise
    except READ_ERRORS:
        return None
