"""Scheduling and recovery use a run's outcome, and do not depend on its summary."""

import json
import shutil

import pytest

import firedamp
from firedamp.md.cpu.engine import CpuEngine
from firedamp.report import results
from firedamp.simulation.ensemble_directory import derive_replica_seed
from support.common import ROOT, read_all_files
from support.runs import read_summary

SMALL = {"mixture": "4 H2", "time": "10fs", "workers": 1, "threads": 1}


@pytest.mark.parametrize("summary_text", [None, "{", '{"status": "stopped", "failure": "Edited."}'])
def test_terminal_replicas_are_not_rerun_whatever_their_summaries(
    tmp_path, monkeypatch, summary_text
):
    run_steps = CpuEngine.run_steps

    def fail_first_replica(self, steps):
        if steps and self.state.thermostat.seed == derive_replica_seed(1, 3000, 1):
            raise firedamp.UnphysicalError("Atoms fused.")
        return run_steps(self, steps)

    with monkeypatch.context() as patch, pytest.raises(firedamp.UnphysicalError):
        patch.setattr(CpuEngine, "run_steps", fail_first_replica)
        firedamp.burn(**SMALL, replicas=2, out=tmp_path)
    for path in tmp_path.glob("replicas/*/summary.json"):
        path.unlink() if summary_text is None else path.write_text(summary_text)
    before = read_all_files(tmp_path / "replicas")
    with pytest.raises(firedamp.UnphysicalError, match="3000K-1: Atoms fused"):
        firedamp.resume(tmp_path, workers=1)
    assert read_all_files(tmp_path / "replicas") == before
    (tmp_path / "replicas/3000K-1/failure.extxyz").unlink()
    assert firedamp.resume(tmp_path, workers=1).summary["status"] == "finished"


def test_replica_interrupted_before_its_results_gets_them_on_resume(tmp_path, monkeypatch):
    def interrupt(*_):
        raise SystemExit

    firedamp.burn(**SMALL, replicas=1, out=tmp_path)
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(results, "write_analysis", interrupt)
        firedamp.resume(tmp_path, time="20fs", workers=1)
    firedamp.resume(tmp_path, workers=1)
    assert read_summary(tmp_path / "replicas/3000K-1")["time_ps"] == 0.02


def test_corrupted_outcome_is_recreated_and_a_newer_one_is_rejected(tmp_path):
    firedamp.burn(**SMALL, replicas=1, out=tmp_path)
    path = tmp_path / "replicas/3000K-1/outcome.json"
    original = path.read_text()
    path.write_text(original[:20])
    firedamp.resume(tmp_path, workers=1)
    assert path.read_text() == original
    path.write_text(original.replace('"format_version": 1', '"format_version": 99'))
    with pytest.raises(firedamp.InputError, match=r"outcome\.json has format version 99"):
        firedamp.resume(tmp_path, workers=1)


def test_failed_replica_of_the_first_release_keeps_its_files_and_message(tmp_path):
    directory = shutil.copytree(ROOT / "tests/fixtures/stored/first/ensemble", tmp_path / "copy")
    replica = directory / "replicas" / "1000K-1"
    (replica / "final.extxyz").rename(replica / "failure.extxyz")
    summary = read_summary(replica) | {"status": "failed", "failure": "Atoms fused."}
    (replica / "summary.json").write_text(json.dumps(summary))
    before = read_all_files(replica)
    with pytest.raises(firedamp.UnphysicalError, match=r"1 of 2 replicas.*1000K-1: Atoms fused"):
        firedamp.resume(directory, time="25fs", workers=1)
    assert read_all_files(replica) == before
    assert read_summary(directory)["time_ps"] == 0.025
    assert firedamp.resume(replica, time="25fs").summary["status"] == "finished"
