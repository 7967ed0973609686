"""From bond histories to a directory with all result files."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from firedamp.analysis.bond_history import History, align_time_origins
from firedamp.kinetics.reference_selection import list_initial_species, load_mixture_reference
from firedamp.kinetics.run_analysis import RunAnalysis
from firedamp.report.result_writer import write_tables
from firedamp.report.run_page import write_run_report


def write_results(
    directory: Path, histories: Sequence[History], summary_entries: Mapping[str, Any] | None = None
) -> RunAnalysis:
    """Analyse `histories` against their fuel's reference mechanism, and write all result files.

    `simulation` may not import this package, and receives this function as a callback.

    Args:
        directory: An existing directory. Earlier result files in it are replaced.
        histories: One run, or several to pool.
        summary_entries: Additional entries for `summary.json`.

    Returns:
        The analysis that was written.
    """
    reference = load_mixture_reference(None, list_initial_species(histories))
    analysis = RunAnalysis(align_time_origins(list(histories)), reference, summary_entries)
    write_analysis(directory, analysis)
    return analysis


def write_analysis(directory: Path, analysis: RunAnalysis) -> None:
    """Write the tables, mechanisms, summary and `report.html` of `analysis` into `directory`."""
    write_tables(directory, analysis)
    write_run_report(directory / "report.html", analysis)
