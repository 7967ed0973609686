"""The names of an analysis's result files, and the check that none would be overwritten."""

from collections.abc import Iterable
from pathlib import Path

from firedamp.utils.errors import InputError

_TABLES = "reactions", "rates", "events", "flux", "rare_species", "runs", "ignition", "curves"
_CONVERSION_TABLES = "lumps", "largest_cluster", "yields", "decay"
RESULT_FILES = (
    *(f"{table}.csv" for table in (*_TABLES, *_CONVERSION_TABLES, "species", "thermo")),
    *("network.graphml", "mechanism.yaml", "md_fit.yaml", "summary.json", "report.html"),
)


def check_no_outputs(directory: Path, names: Iterable[str], description: str) -> None:
    """Raise `InputError` if `directory` is a file or contains any of the files `names`.

    `description` is the subject of the error message, such as "The analysis".
    """
    if directory.exists() and not directory.is_dir():
        raise InputError(f"{directory} is a file. `out` must name a directory.")
    if existing := [name for name in names if (directory / name).exists()]:
        raise InputError(
            f"{description} would overwrite {', '.join(existing)} in {directory}. "
            "Choose another `out`."
        )
