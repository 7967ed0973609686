"""Whole campaigns, including a small real one that is killed at every stage."""

import json
import re
import shutil
import subprocess
import time

import ase.io
import numpy as np
import psutil
import pytest
from playwright.sync_api import sync_playwright

import firedamp
from firedamp import InputError
from firedamp.active_learning.candidate_selection import filter_by_category
from firedamp.dataset.labels import read_labels
from firedamp.potential.model import load_model
from support.campaigns import SYSTEM, TINY_CAMPAIGN, add_hole, write_campaign
from support.common import build_cli_command, run_firedamp


def test_time_budget_limits_training_exploration_and_check(tmp_path, monkeypatch):
    monkeypatch.setattr("firedamp.active_learning.context._MIN_STAGE_SECONDS", 0.3)
    text = f"""workers = 1
        {SYSTEM.replace("4000", "300")}
        [start]
        model = "cho"
        [sampling]
        time = "0.1ps"
        [selection]
        labels = 10
        [labelling]
        backend = "xtb"
        [training]
        committee = 2
        retraining_steps = 100_000_000
        learning_rate = 1e-6
        [exploration]
        time = "1000ns"
        labels = 1
        agreement = 1
        crowded = 0
        encounters = 0
        [check]
        time = "1000ns"
        labels = 2
        [budget]
        hours = 1e-6"""
    record = firedamp.learn(write_campaign(tmp_path, text)).record
    assert record.outcome.startswith("The budget of hours is spent. Time ran out in round-1: ")
    assert "training, exploration, check's burn" in record.outcome
    assert record.check.errors.frames == 2 and record.check.time_ps < 1000
    resumed = firedamp.learn(write_campaign(tmp_path, text)).record
    assert (resumed.rounds, resumed.checks) == (record.rounds, record.checks)


@pytest.fixture(scope="module")
def campaign(lammps_executable, tmp_path_factory):
    """Return the campaign file, the energies on disk at each kill, and the final process."""
    path = write_campaign(tmp_path_factory.mktemp("learn"), TINY_CAMPAIGN)
    directory, labels = path.with_suffix(""), set()

    def has_reached(stage):
        record = directory / "campaign.json"
        return record.exists() and json.loads(record.read_text())["stage"] == stage

    def wait_until(process, condition):
        while not condition():
            assert process.poll() is None
            time.sleep(0.01)

    for stage in (
        "pretraining-1: sampling by reaxff",
        "round-1: labelling",
        "round-2: training",
        "round-2: exploring",
    ):
        with subprocess.Popen(build_cli_command("learn", path)) as process:
            wait_until(process, lambda stage=stage: has_reached(stage))
            if "labelling" in stage:
                wait_until(process, (directory / "round-1/labels.extxyz").exists)
                psutil.Process(process.pid).children()[0].kill()
                wait_until(
                    process, lambda: len(read_labels([directory / "round-1/labels.extxyz"])) > 9
                )
            process.kill()
        labels |= (
            {x.energy for x in read_labels(result)}
            if (result := list(directory.glob("round-*/labels.extxyz")))
            else set()
        )
    return path, labels, run_firedamp("learn", path)


@pytest.mark.long
def test_campaign_killed_at_every_stage_keeps_all_labels(campaign):
    path, labels_at_kills, final_run = campaign
    assert final_run.returncode == 0, final_run.stderr
    assert "budget of labels is spent" in final_run.stdout
    record, directory = firedamp.learn(path, status=True).record, path.with_suffix("")
    assert [r.name for r in record.rounds] == ["pretraining-1", "round-1", "round-2"]
    labels = read_labels(sorted(directory.glob("round-*/labels.extxyz")))
    assert labels_at_kills == {label.energy for label in labels}
    assert len(labels) == 40 and record.labels_used == 45
    assert {label.level for label in labels} == {"MN15/6-31G**"}
    first = ase.io.read(directory / "round-1/labels.extxyz", ":")
    assert sum(len(f) == 1 for f in first) == 2 and any(
        f.info.get("molecules") == "crowded" for f in first
    )


@pytest.mark.long
def test_campaign_model_is_a_trained_committee(campaign):
    directory = campaign[0].with_suffix("")
    model = load_model(directory / "model.npz")
    assert (len(model.members), model.card.elements) == (2, ("H", "O"))
    check_labels = directory / "check-2/labels.extxyz"
    tested = firedamp.test(
        check_labels, model=directory / "model.npz", out=directory.parent / "errors.html"
    )
    size = np.abs(np.concatenate([label.forces for label in read_labels([check_labels])])).mean()
    assert tested.errors.force.mae < 0.3 * size
    assert f"force MAE {tested.errors.force.mae:.3f}" in campaign[2].stdout


@pytest.mark.long
def test_finished_campaign_is_idempotent_and_keeps_its_level(campaign):
    path = campaign[0]
    before = path.with_suffix("").joinpath("model.npz").stat().st_mtime_ns
    path.write_text(TINY_CAMPAIGN.replace("workers = 2", "workers = 1"))
    assert firedamp.learn(path).model.stat().st_mtime_ns == before
    path.write_text(TINY_CAMPAIGN + '[labelling]\nspin = "rule"')
    with pytest.raises(InputError, match="began with the level"):
        firedamp.learn(path)
    path.write_text(TINY_CAMPAIGN)


@pytest.mark.parametrize("in_thermalization", [False, True])
@pytest.mark.long
def test_failed_check_adds_candidates_and_new_settings_repeat_exploration(
    campaign, tmp_path, monkeypatch, in_thermalization
):
    if not in_thermalization:
        monkeypatch.setattr(
            "firedamp.md.cpu.engine.CpuEngine.thermalize_vibrations", lambda _: None
        )
    shutil.copytree(campaign[0].with_suffix(""), tmp_path / "campaign")
    record = json.loads((tmp_path / "campaign/campaign.json").read_text())
    (tmp_path / "campaign/campaign.json").write_text(json.dumps(record | {"checks": []}))
    shutil.rmtree(tmp_path / "campaign/check-2")
    add_hole(load_model(tmp_path / "campaign/model.npz")).save(tmp_path / "campaign/model.npz")
    text = TINY_CAMPAIGN.replace("workers = 2", "workers = 1").replace("0.1ps", "2ps")
    result = firedamp.learn(
        write_campaign(tmp_path, text.replace("labels = 10", "labels = 10\nagreement = 1"))
    )
    assert (
        result.record.rounds[-1].explored.settings != record["rounds"][-1]["explored"]["settings"]
    )
    assert (
        "unphysical" in result.record.check.failure and not result.record.rounds[-1].explored.agreed
    )
    candidates = ase.io.read(tmp_path / "campaign/round-2/candidates.extxyz", ":")
    assert in_thermalization or filter_by_category(candidates, "failure")
    assert "failed its check" in result.report.read_text(encoding="utf-8")


@pytest.mark.long
def test_nan_on_check_labels_fails_check(campaign, tmp_path, monkeypatch):
    shutil.copytree(campaign[0].with_suffix(""), tmp_path / "campaign")
    record = json.loads((tmp_path / "campaign/campaign.json").read_text())
    (tmp_path / "campaign/campaign.json").write_text(json.dumps(record | {"checks": []}))
    monkeypatch.setattr("firedamp.active_learning.validation.compute_mean_errors", lambda *_: None)
    result = firedamp.learn(
        write_campaign(tmp_path, TINY_CAMPAIGN.replace("workers = 2", "workers = 1"))
    )
    assert "not finite" in result.record.check.failure


@pytest.mark.long
def test_report_and_status_list_each_round(campaign, chromium):
    status = run_firedamp("learn", campaign[0], "--status").stdout
    assert re.search(r"round-2 +0.\d+ to 1 +10 +0 ", status)
    with sync_playwright() as playwright:
        page, errors = playwright.chromium.launch(executable_path=chromium).new_page(), []
        page.on("pageerror", errors.append)
        page.goto(campaign[0].with_suffix("").joinpath("report.html").as_uri())
        assert page.locator("#rounds tr").count() == 4
        assert page.locator("#deviations .scatterlayer .trace").count() == 3
        assert "test clusters" in page.inner_text(".cards") and not errors
