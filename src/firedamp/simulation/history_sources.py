"""Loads the histories in the directory of a run, an ensemble or an analysis."""

from pathlib import Path
from typing import Any, NamedTuple

from firedamp.analysis.bond_history import History
from firedamp.analysis.history_io import load_histories
from firedamp.io.segments import CHECKPOINT_FILE
from firedamp.simulation import ENSEMBLE_FILE
from firedamp.utils.errors import InputError

ANALYSIS_FILE = "analysis.npz"
COMPLETION_MARKERS = ANALYSIS_FILE, ENSEMBLE_FILE, CHECKPOINT_FILE


class StoredHistories(NamedTuple):
    """The histories of a directory, and the extra entries of an ensemble's summary."""

    histories: list[History]
    summary_entries: dict[str, Any] | None = None


def contains_history(path: Path) -> bool:
    """Return whether `path` is the directory of a run, an ensemble or an analysis."""
    return any((path / name).is_file() for name in COMPLETION_MARKERS)


def load_directory_histories(directory: Path) -> StoredHistories:
    """Load every history in `directory` that can be pooled. Nothing is written."""
    if not contains_history(directory):
        raise InputError(f"{directory} is not a directory that `burn` or `analyze` made.")
    if (directory / ANALYSIS_FILE).is_file():
        return StoredHistories(load_histories(directory / ANALYSIS_FILE))
    # These import the MD engine, which the analysis of other programs' files does not need.
    from firedamp.simulation.ensemble_directory import EnsembleDirectory
    from firedamp.simulation.history_loader import load_run_history
    from firedamp.simulation.run_directory import RunDirectory

    if not (directory / ENSEMBLE_FILE).is_file():
        return StoredHistories([load_run_history(RunDirectory(directory))])
    pool = EnsembleDirectory(directory).read_replicas()
    if not pool.histories:
        causes = " ".join(pool.describe_excluded_replicas())
        raise InputError(f"{directory} has no replica to analyse. {causes}")
    return StoredHistories(pool.histories, pool.get_summary_entries())
