"""Writing all result files of an analysis."""

import json

from firedamp.io.result_files import RESULT_FILES
from firedamp.kinetics.mechanism_set import MECHANISM_FILES
from firedamp.report.result_writer import COLUMNS
from firedamp.report.results import write_results
from support.histories import make_history


def test_overwrite_check_covers_every_table_and_mechanism():
    assert {*(f"{table}.csv" for table in COLUMNS), *MECHANISM_FILES} <= set(RESULT_FILES)


def test_results_of_a_history_are_written_with_the_summary_entries(tmp_path):
    history = make_history(["H2O", "H2O", "CH4"], volume=1e4)
    analysis = write_results(tmp_path, [history], {"status": "stopped"})
    assert set(analysis.species) == {"H2O", "CH4"}
    summary = json.loads((tmp_path / "summary.json").read_text(encoding="utf-8"))
    assert (summary["status"], summary["species"]["H2O"]["final"]) == ("stopped", 2)
    assert "firedamp resume" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert {path.name for path in tmp_path.iterdir()} <= set(RESULT_FILES)
