"""`firedamp.load_results`."""

from pathlib import Path
from typing import TYPE_CHECKING

from firedamp.api.options import PathLike

if TYPE_CHECKING:
    from firedamp.api.results import Results


def load_results(directory: PathLike, *, reference: PathLike | None = None) -> "Results":
    """Load the results of a run, an ensemble or an analysis, without writing any file.

    The tables are computed from the stored bond history. A run that is in progress, stopped or
    failed is loaded up to its checkpoint; `summary["status"]` says which. For a directory of an
    earlier release the tables are those of this release, and may differ from its CSV files.

    Args:
        directory: The `out` of `burn` or `analyze`, or the directory of one replica.
        reference: A Cantera mechanism to compare with. By default an analysis's own, and for a run
            the one that `burn` selects for its fuel.

    Returns:
        What the function that wrote `directory` returned.

    Raises:
        InputError: `directory` holds no results or is corrupted, or its reference is not found.
    """
    from firedamp.analysis.bond_history import align_time_origins
    from firedamp.api.results import Results
    from firedamp.kinetics.reference_archive import load_stored_reference
    from firedamp.kinetics.reference_selection import list_initial_species, load_mixture_reference
    from firedamp.kinetics.run_analysis import RunAnalysis
    from firedamp.simulation.history_sources import ANALYSIS_FILE, load_directory_histories

    path = Path(directory).expanduser()
    histories, summary_entries = load_directory_histories(path)
    if reference is None and (path / ANALYSIS_FILE).is_file():
        mechanism = load_stored_reference(path)
    else:
        mechanism = load_mixture_reference(reference, list_initial_species(histories))
    return Results(path, RunAnalysis(align_time_origins(histories), mechanism, summary_entries))
