"""The directory of a refinement: its cache, and result files that a repeat may replace."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from firedamp.analysis.rates import Row
from firedamp.kinetics.mechanism_set import MECHANISM_FILE
from firedamp.kinetics.refinement.mechanism_files import (
    MECHANISM_OUTPUTS,
    write_chemkin,
    write_yaml,
)
from firedamp.kinetics.refinement.pipeline import Refinement
from firedamp.report.csv_tables import write_table
from firedamp.report.refinement.page import write_refinement_report
from firedamp.report.refinement.tables import REFINEMENT_COLUMNS
from firedamp.report.staging import check_output_directory, stage_outputs
from firedamp.utils.atomic_io import write_text
from firedamp.utils.errors import READ_ERRORS

REPORT_FILE, CACHE_DIRECTORY = "report.html", "cache"
_CHECKSUM_FILE = ".checksums.json"
_OUTPUTS = *MECHANISM_OUTPUTS, *(f"{table}.csv" for table in REFINEMENT_COLUMNS), REPORT_FILE
_DESCRIPTION = "The refinement"


def check_refinement_directory(directory: Path) -> None:
    """Raise `InputError` if a result would replace a file that a refinement did not leave so."""
    replaceable = _list_unchanged_outputs(directory)
    check_output_directory(directory, [n for n in _OUTPUTS if n not in replaceable], _DESCRIPTION)


@contextmanager
def stage_refinement(directory: Path) -> Iterator[Path]:
    """Lock `directory`, and yield another whose files replace earlier results on success."""
    with stage_outputs(directory, (), _DESCRIPTION) as staging_directory:
        yield staging_directory
        check_refinement_directory(directory)  # the work can take hours
        checksums = {path.name: _compute_checksum(path) for path in staging_directory.iterdir()}
        write_text(staging_directory / _CHECKSUM_FILE, json.dumps(checksums))
        for name in _list_unchanged_outputs(directory):
            (directory / name).unlink()


def write_refinement(
    directory: Path, refinement: Refinement, tables: dict[str, list[Row]]
) -> list[str]:
    """Write the mechanism, `tables` and the report to `directory`. Return warnings for the user."""
    write_yaml(refinement.mechanism.gas, directory / MECHANISM_FILE)
    notes = refinement.notes + write_chemkin(refinement.mechanism.gas, directory)
    for name, rows in tables.items():
        write_table(directory / f"{name}.csv", REFINEMENT_COLUMNS[name], rows)
    write_refinement_report(directory / REPORT_FILE, refinement, tables, notes)
    return notes


def _list_unchanged_outputs(directory: Path) -> list[str]:
    with suppress(*READ_ERRORS):
        checksums = json.loads((directory / _CHECKSUM_FILE).read_bytes())
        paths = [directory / name for name in _OUTPUTS if (directory / name).is_file()]
        return [path.name for path in paths if _compute_checksum(path) == checksums.get(path.name)]
    return []


def _compute_checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
