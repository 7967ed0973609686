"""Results load again as they were returned, and loading writes nothing."""

import shutil
from pathlib import Path

import cantera as ct
import pytest

import firedamp
from support.common import ROOT, read_all_files
from support.runs import HOT, prepare_overbonded_run, read_summary
from support.stored_files import rewrite_archive

STORED = ROOT / "tests" / "fixtures" / "stored" / "first"
HYDROGEN_MECHANISM = Path(ct.__file__).parent / "data" / "h2o2.yaml"
TABLES = "species", "reactions", "rates", "events", "flux", "runs", "ignition", "curves", "thermo"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return firedamp.burn(**HOT, time="300fs", threads=1, out=tmp_path_factory.mktemp("run"))


def assert_loads_as(directory, expected):
    before = read_all_files(directory)
    actual = firedamp.load_results(directory)
    assert actual.summary == expected.summary
    for name in TABLES:
        assert getattr(actual, name).equals(getattr(expected, name)), name
    assert (actual.report, actual.mechanism) == (expected.report, expected.mechanism)
    assert actual.figures.keys() == expected.figures.keys()
    assert read_all_files(directory) == before


def test_run_loads(run):
    assert len(run.events) > 0
    assert_loads_as(run.folder, run)
    assert (
        firedamp.load_results(run.folder, reference="h2o2.yaml").summary["reference"] == "h2o2.yaml"
    )


def test_ensemble_and_pooled_analysis_load(tmp_path):
    ensemble = firedamp.burn(**HOT, time="100fs", replicas=2, workers=1, out=tmp_path / "ensemble")
    assert_loads_as(ensemble.folder, ensemble)
    analysis = firedamp.analyze(ensemble.folder, reference="h2o2.yaml", out=tmp_path / "analysis")
    assert_loads_as(analysis.folder, analysis)


def test_failed_run_loads_with_its_message(tmp_path, monkeypatch):
    with pytest.raises(firedamp.UnphysicalError):
        firedamp.burn(**prepare_overbonded_run(monkeypatch), time="2ps", out=tmp_path)
    summary = firedamp.load_results(tmp_path).summary
    assert (summary["status"], summary["failure"]) == ("failed", read_summary(tmp_path)["failure"])


def test_analysis_keeps_a_reference_that_was_changed_or_deleted(run, tmp_path):
    path = Path(shutil.copy(HYDROGEN_MECHANISM, tmp_path / "mine.yaml"))
    expected = firedamp.analyze(run.folder / "trajectory", reference=path, out=tmp_path / "out")
    assert expected.summary["known_reactions"] > 0
    assert_loads_as(expected.folder, expected)
    shutil.copy(HYDROGEN_MECHANISM.with_name("air.yaml"), path)  # has no hydrogen
    assert_loads_as(expected.folder, expected)
    path.unlink()
    assert_loads_as(expected.folder, expected)
    rewrite_archive(tmp_path / "out/reference.npz", lambda h, _: h.update(format_version=99))
    with pytest.raises(firedamp.InputError, match=r"reference\.npz has format version 99"):
        firedamp.load_results(expected.folder)


@pytest.mark.parametrize("name", ["run", "ensemble", "analysis"])
def test_directory_of_the_first_release_loads(name, tmp_path):
    directory = shutil.copytree(STORED / name, tmp_path / name)
    before, expected = read_all_files(directory), read_summary(directory)
    results = firedamp.load_results(directory)
    for key in "status", "time_ps", "initial", "final", "reference":
        assert results.summary[key] == expected[key]
    assert results.mechanism is None and read_all_files(directory) == before


def test_analysis_of_the_first_release_finds_its_reference_by_name(tmp_path):
    directory = shutil.copytree(STORED / "analysis", tmp_path / "analysis")
    summary_path = directory / "summary.json"
    summary_path.write_text(summary_path.read_text().replace("gri30.yaml", "mine.yaml"))
    with pytest.raises(firedamp.InputError, match=r"mine\.yaml.*`reference`"):
        firedamp.load_results(directory)
    assert (
        firedamp.load_results(directory, reference="h2o2.yaml").summary["reference"] == "h2o2.yaml"
    )
    shutil.copy(HYDROGEN_MECHANISM, tmp_path / "mine.yaml")
    assert firedamp.load_results(directory).summary["reference"] == "mine.yaml"


def test_other_directory_is_rejected(tmp_path):
    with pytest.raises(firedamp.InputError, match="not a directory that `burn` or `analyze` made"):
        firedamp.load_results(tmp_path / "missing")
    assert not list(tmp_path.iterdir())
