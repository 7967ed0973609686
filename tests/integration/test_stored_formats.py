"""Data stored by any release opens and resumes; a newer format version is rejected."""

import json
import re
import shutil

import h5py
import numpy as np
import pandas as pd
import pytest
from ase.build import molecule

import firedamp
from firedamp.dataset.labels import read_labels
from support.common import ROOT, read_all_files
from support.make_stored_fixtures import TRAINING_OPTIONS
from support.stored_files import rewrite_archive

STORED = ROOT / "tests" / "fixtures" / "stored"


@pytest.fixture(params=sorted(path.parent.name for path in STORED.glob("*/facts.json")))
def stored_directory(request, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED / request.param, tmp_path / "stored"))
    return tmp_path / "stored"


@pytest.fixture
def expected(stored_directory):
    return json.loads((stored_directory / "facts.json").read_text())


def test_stored_model_gives_the_same_energy_and_forces(expected):
    water = molecule("H2O", calculator=firedamp.Calculator("model.npz"))
    assert water.get_potential_energy() == pytest.approx(expected["water_energy"], abs=1e-4)
    np.testing.assert_allclose(water.get_forces(), expected["water_forces"], atol=1e-4)


def test_stored_run_resumes_with_its_history_and_settings(expected):
    thermo = firedamp.resume("run", time="30fs").thermo
    pd.testing.assert_frame_equal(thermo[:5], pd.DataFrame(expected["thermo"]))
    assert len(thermo) == 7 and np.ptp(thermo.conserved_eV) < 0.05
    rerun_summary = firedamp.burn("run/settings.toml", time="5fs", out="again").summary
    assert (rerun_summary["initial"], rerun_summary["settings"]["temperature"]) == (
        {"H2": 4, "O2": 2},
        1000,
    )
    assert firedamp.convert("run", "frames.extxyz").contents.startswith("7 frames")


def test_stored_analysis_can_be_analysed_again(expected):
    thermo = firedamp.analyze("analysis", out="again").thermo
    pd.testing.assert_frame_equal(thermo, pd.DataFrame(expected["thermo"]))


@pytest.mark.parametrize("name", ["run", "analysis", "ensemble", "ensemble/replicas/1000K-1"])
def test_load_results_matches_the_stored_summary_and_writes_nothing(stored_directory, name):
    original_files = read_all_files(stored_directory)
    results = firedamp.load_results(name)
    summary = json.loads((stored_directory / name / "summary.json").read_text())
    for key in "status", "atoms", "time_ps", "initial", "final", "reactions":
        assert results.summary[key] == summary[key], key
    assert len(results.runs) == (2 if name == "ensemble" else 1)
    assert results.species.iloc[-1].to_dict() == summary["final"]
    assert read_all_files(stored_directory) == original_files


@pytest.mark.parametrize("name", ["run", "analysis"])
def test_load_results_gives_the_stored_thermo_table(expected, name):
    pd.testing.assert_frame_equal(
        firedamp.load_results(name).thermo, pd.DataFrame(expected["thermo"])
    )


@pytest.mark.parametrize("name", ["campaign", "fit.npz.training", "model.npz"])
def test_load_results_rejects_other_stored_kinds_by_name(stored_directory, name):
    with pytest.raises(firedamp.InputError, match=name):
        firedamp.load_results(name)


def test_stored_ensemble_resumes_with_more_replicas(stored_directory):
    assert firedamp.resume("ensemble", replicas=3, time="25fs").runs.time_ps.tolist() == [0.025] * 3


@pytest.mark.parametrize("name", ["labels.extxyz", "deepmd.hdf5"])
def test_stored_labels_keep_their_level(stored_directory, name):
    assert [label.level for label in read_labels([stored_directory / name])] == ["GFN2-xTB"] * 32


def test_stored_training_resumes_from_its_checkpoint(stored_directory):
    steps = []
    firedamp.train(**TRAINING_OPTIONS, progress=lambda progress: steps.append(progress.step))
    assert steps == list(range(11, 21))


def test_stored_campaign_resumes(stored_directory):
    settings = stored_directory / "campaign.toml"
    before = firedamp.learn("campaign.toml", status=True)
    text = settings.read_text().replace("rounds = 1", "rounds = 2")
    settings.write_text(text.replace("labels = 3,", "labels = 3, tighten_to = 1e-3,"))
    first, second = firedamp.learn(settings).record.rounds
    assert first.validation == before.record.rounds[0].validation
    assert second.total_labels > first.total_labels


def set_future_version(path):
    if path.suffix == ".npz":
        rewrite_archive(path, lambda header, _: header.update(format_version=99))
    elif path.suffix == ".hdf5":
        with h5py.File(path, "r+") as file:
            for system in file.values():
                system["firedamp_level.raw"][0] = b"99"
    else:
        path.write_text(
            re.sub(r"((format_version|label_format)\W+)\d", r"\g<1>99", path.read_text())
        )


OPENERS = {
    "model.npz": lambda: firedamp.Calculator("model.npz"),
    "labels.extxyz": lambda: firedamp.test("labels.extxyz"),
    "deepmd.hdf5": lambda: firedamp.test("deepmd.hdf5"),
    "run/settings.toml": lambda: firedamp.resume("run"),
    "run/checkpoint.npz": lambda: firedamp.resume("run"),
    "run/history/000001.npz": lambda: firedamp.resume("run"),
    "analysis/analysis.npz": lambda: firedamp.trace("analysis", "H2"),
    "ensemble/ensemble.json": lambda: firedamp.resume("ensemble"),
    "campaign/campaign.json": lambda: firedamp.learn("campaign.toml"),
    "fit.npz.training/checkpoint-0.npz": lambda: firedamp.train(**TRAINING_OPTIONS),
}


@pytest.mark.parametrize("name", OPENERS)
def test_newer_format_version_is_rejected_with_the_file_name(stored_directory, name):
    set_future_version(stored_directory / name)
    with pytest.raises(firedamp.InputError, match=f"{name}.* has format version 99.*Upgrade"):
        OPENERS[name]()
