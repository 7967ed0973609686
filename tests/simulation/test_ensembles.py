"""Ensembles: in this process, on local workers, and on an external scheduler."""

import errno
import json
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack

import numpy as np
import pandas as pd
import pytest
from plotly.offline import get_plotlyjs

import firedamp
from firedamp import InputError, UnphysicalError
from firedamp.md.cpu.engine import CpuEngine
from firedamp.simulation.ensemble_directory import derive_replica_seed
from firedamp.simulation.run_directory import RunDirectory
from support.common import build_cli_command, read_all_files
from support.runs import assert_same_run

HOT = {"mixture": "8 H2 + 5 O2 + 6 OH + 2 H", "temperature": [4000, 4500], "time": "0.6ps"}
POOLED = "summary.json", "events.csv", "rates.csv", "curves.csv", "mechanism.yaml"


@pytest.fixture(scope="module")
def ensemble(tmp_path_factory):
    return firedamp.burn(**HOT, replicas=2, workers=1, out=tmp_path_factory.mktemp("ensemble"))


@pytest.fixture
def copy(ensemble, tmp_path):
    return shutil.copytree(ensemble.folder, tmp_path / "copy")


def assert_same_ensemble(first, second):
    for replica in (second / "replicas").iterdir():
        assert_same_run(first / "replicas" / replica.name, replica)
    for name in POOLED:
        actual, expected = (
            (directory / name).read_text().splitlines() for directory in (first, second)
        )
        assert [line for line in actual if not line.startswith("date:")] == [
            line for line in expected if not line.startswith("date:")
        ]


def wait_until(condition, process):
    deadline = time.monotonic() + 200
    while not condition():
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.01)


def test_pool_is_the_sum_and_the_mean_of_its_replicas(ensemble):
    runs, replicas = ensemble.runs, ensemble.folder / "replicas"
    assert runs["name"].tolist() == ["4000K-1", "4000K-2", "4500K-1", "4500K-2"]
    assert runs["seed"].nunique() == 4
    events = [len(pd.read_csv(replicas / name / "events.csv")) for name in runs["name"]]
    assert ensemble.summary["events"] == sum(events) > 0
    assert set(ensemble.rates["temperature_K"]) == {4000, 4500}
    ends = [pd.read_csv(replicas / f"4500K-{n}" / "species.csv").iloc[-1] for n in (1, 2)]
    last = ensemble.curves.query("temperature_K == 4500 and time_ps == 0.6").set_index("species")
    assert last["mean"].to_dict() == {
        name: np.mean([end.get(name, 0) for end in ends]) for name in last.index
    }


def test_replica_seed_is_stable_and_its_settings_file_repeats_it(ensemble, tmp_path):
    assert ensemble.runs["seed"][0] == derive_replica_seed(1, 4000, 1) == 119421934091636
    replica = ensemble.folder / "replicas" / "4500K-2"
    assert_same_run(firedamp.burn(replica / "settings.toml", out=tmp_path).folder, replica)


def test_ensemble_extends_in_time_replicas_and_temperatures_without_dask(
    ensemble, tmp_path, monkeypatch
):
    monkeypatch.setattr("firedamp.parallel.executor._DASK_MODULES", ("no_such_module",))
    monkeypatch.setattr("firedamp.parallel.executor._WORKER_STARTUP_SECONDS", 0)
    firedamp.burn(**HOT | {"temperature": 4500, "time": "0.2ps"}, replicas=1, out=tmp_path)
    firedamp.resume(tmp_path, time="600fs")
    before = read_all_files(tmp_path / "replicas" / "4500K-1")
    firedamp.burn(tmp_path / "settings.toml", temperature="4500, 4000", out=tmp_path)
    firedamp.resume(tmp_path, replicas=2)
    assert read_all_files(tmp_path / "replicas" / "4500K-1") == before
    assert_same_ensemble(tmp_path, ensemble.folder)


def test_model_and_plotting_library_are_stored_once(ensemble):
    models = list(ensemble.folder.rglob("model.npz"))
    assert len(models) == 5 and all(path.samefile(models[0]) for path in models)
    report_sizes = [path.stat().st_size for path in ensemble.folder.glob("replicas/*/report.html")]
    assert len(report_sizes) == 4 and max(report_sizes) < 1e6


def test_replica_moved_out_of_its_ensemble_resumes_with_a_standalone_report(tmp_path):
    directory = firedamp.burn("4 H2", time="2fs", replicas=1, out=tmp_path / "ensemble").folder
    replica = (directory / "replicas" / "3000K-1").rename(tmp_path / "moved")
    shutil.rmtree(directory)
    results = firedamp.resume(replica, time="4fs")
    assert results.summary["time_ps"] == 0.004
    assert get_plotlyjs() in results.report.read_text()


def test_model_is_copied_on_a_file_system_without_hard_links(tmp_path, monkeypatch):
    def reject_link(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr("pathlib.Path.hardlink_to", reject_link)
    firedamp.burn("4 H2", time="2fs", replicas=1, out=tmp_path)
    model, replica_model = tmp_path / "model.npz", tmp_path / "replicas/3000K-1/model.npz"
    assert not model.samefile(replica_model) and model.read_bytes() == replica_model.read_bytes()


def test_analyze_and_trace_accept_an_ensemble(ensemble, tmp_path):
    again = firedamp.analyze(ensemble.folder, out=tmp_path)
    assert again.rates.equals(ensemble.rates) and again.curves.equals(ensemble.curves)
    assert firedamp.trace(ensemble.folder, "O2").run in set(ensemble.runs["name"])
    with pytest.raises(InputError, match="twice"):
        firedamp.analyze([ensemble.folder, ensemble.folder], out=tmp_path / "twice")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"seed": 2}, "has seed = 1"),
        ({"mixture": "9 H2"}, "has mixture = '8 H2"),
        ({"ramp_to": 5000}, "has no ramp_to"),
        ({"temperature": 3000}, "at least `replicas=2` `temperature=.3000, 4000, 4500.`"),
        ({"replicas": 1}, "at least `replicas=2`"),
        ({"time": "0.3ps"}, "already reached 600 fs"),
        ({"replicas": None, "temperature": 4000}, "already holds an ensemble"),
    ],
)
def test_incompatible_options_are_rejected(ensemble, options, cause):
    before = read_all_files(ensemble.folder)
    with pytest.raises(InputError, match=cause):
        firedamp.burn(**HOT | {"replicas": 2} | options, out=ensemble.folder)
    assert read_all_files(ensemble.folder) == before


def test_another_model_an_edit_or_a_newer_format_is_rejected(copy, shipped_model, tmp_path):
    type(shipped_model)(shipped_model.card, shipped_model.members * 2).save(tmp_path / "other.npz")
    with pytest.raises(InputError, match="another model"):
        firedamp.burn(**HOT, replicas=2, model=tmp_path / "other.npz", out=copy)
    for name, old, new, cause in (
        ("settings.toml", "bussi", "langevin", "has thermostat = 'bussi'"),
        ("ensemble.json", '"seed"', '"weed"', "damaged"),
        ("ensemble.json", '"format_version": 1', '"format_version": 2', "Upgrade"),
    ):
        (copy / name).write_text((copy / name).read_text().replace(old, new))
        with pytest.raises(InputError, match=cause):
            firedamp.resume(copy)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"density": 25}, "cannot be packed"),
        ({"temperature": [3000, 30_000]}, "`temperature` cannot be 30000"),
        ({"cluster": "nowhere"}, "`cluster`"),
        ({"start": "any.xyz", "keep_velocities": True}, "velocities of their own"),
    ],
)
def test_invalid_input_creates_no_directory(tmp_path, options, cause):
    with pytest.raises(InputError, match=cause):
        firedamp.burn(**options, replicas=2, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_failed_replica_is_reported_and_excluded(ensemble, tmp_path, monkeypatch):
    run_steps = CpuEngine.run_steps

    def fail_one_replica(self, steps):
        if self.state.thermostat.seed == derive_replica_seed(1, 4500, 1) and self.step > 960:
            raise UnphysicalError("Atoms fused.")
        return run_steps(self, steps)

    monkeypatch.setattr(CpuEngine, "run_steps", fail_one_replica)
    with pytest.raises(UnphysicalError, match=r"1 of 2 replicas failed.*4500K-1: Atoms fused"):
        firedamp.burn(**HOT | {"temperature": 4500}, replicas=2, workers=1, out=tmp_path / "all")
    summary = json.loads((tmp_path / "all" / "summary.json").read_text())
    finished = json.loads((ensemble.folder / "replicas/4500K-2/summary.json").read_text())
    assert (summary["status"], summary["final"]) == ("failed", finished["final"])
    assert [replica["status"] for replica in summary["replicas"]] == ["failed", "finished"]
    assert "4500K-1: Atoms fused" in (tmp_path / "all" / "report.html").read_text()
    named = firedamp.analyze(sorted(tmp_path.glob("all/replicas/*")), out=tmp_path / "named")
    assert "last valid state: 4500K-1" in named.summary["notes"][0]


def test_corrupted_replica_is_excluded_and_reruns_once_deleted(ensemble, copy, tmp_path):
    (copy / "replicas/4000K-2/checkpoint.npz").write_bytes(b"corrupted")
    actual = firedamp.analyze(copy, out=tmp_path / "rest")
    assert len(actual.runs) == 3 and "checkpoint.npz is damaged" in actual.summary["notes"][0]
    shutil.rmtree(copy / "replicas/4000K-2")
    assert_same_ensemble(firedamp.resume(copy).folder, ensemble.folder)


@pytest.mark.parametrize(("signal_number", "workers"), [(signal.SIGINT, 1), (signal.SIGTERM, 2)])
@pytest.mark.long
def test_signal_checkpoints_the_running_replicas(tmp_path, signal_number, workers):
    options = "--replicas", 3, "--workers", workers, "--time", "1us", "--out", tmp_path
    with subprocess.Popen(
        build_cli_command("burn", "8 H2", *options), stderr=subprocess.PIPE
    ) as child:
        try:
            wait_until(lambda: len(list(tmp_path.glob("*/*/.progress"))) == workers, child)
            child.send_signal(signal_number)
            message = child.communicate(timeout=200)[1].decode()
        finally:
            child.kill()
    assert (child.returncode, "firedamp resume" in message) == (130, True)
    states = [r["status"] for r in json.loads((tmp_path / "summary.json").read_text())["replicas"]]
    assert sorted(states) == ["stopped"] * workers + ["waiting"] * (3 - workers)


# The first worker to get past a checkpoint is killed there. Each logs the step at which it starts.
WORKER_PRELOAD = """
import os, pathlib
from firedamp.simulation import recorder
start, run_until = recorder.Recorder.start, recorder.Recorder.run_until
def log_start(self):
    with open("starts", "a") as log:
        print(self.directory.path.name, self.engine.step, file=log)
    start(self)
def run_and_kill(self, step):
    run_until(self, step)
    if self.checkpoint.snapshot.step > 50 and recorder.CHECKPOINT_INTERVAL_S < 1:
        recorder.CHECKPOINT_INTERVAL_S = 30
        try:
            pathlib.Path("killed").touch(exist_ok=False)
            os.kill(os.getpid(), 9)
        except FileExistsError:
            pass
def dask_setup(worker):
    recorder.CHECKPOINT_INTERVAL_S = 1e-6
    recorder.Recorder.start, recorder.Recorder.run_until = log_start, run_and_kill
"""


@pytest.mark.long
def test_external_scheduler_gives_the_same_results_when_a_worker_is_killed(
    ensemble, tmp_path, monkeypatch
):
    (tmp_path / "preload.py").write_text(WORKER_PRELOAD)
    shared = "--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0 --scheduler-file at"
    with ExitStack() as stack:

        def start_process(kind, options):
            line = [sys.executable, "-m", "dask", kind, *f"{shared} {options}".split()]
            process = stack.enter_context(subprocess.Popen(line, cwd=tmp_path))
            stack.callback(process.kill)
            return process

        scheduler = start_process("scheduler", "--port 0")
        workers = [
            start_process("worker", "--nthreads 1 --no-nanny --preload preload.py")
            for _ in range(2)
        ]
        address_path = tmp_path / "at"
        wait_until(
            lambda: address_path.exists() and address_path.read_text().endswith("}"), scheduler
        )
        (tmp_path / "elsewhere").mkdir()
        monkeypatch.chdir(tmp_path / "elsewhere")
        address = json.loads(address_path.read_text())["address"]
        actual = firedamp.burn(**HOT, replicas=2, cluster=address, out="run")
        assert {worker.poll() for worker in workers} == {None, -9}
    starts = [line.split() for line in (tmp_path / "starts").read_text().splitlines()]
    ((name, step),) = [start for start in starts if start[1] != "0"]
    assert len(starts) == 5 and 50 < int(step) < RunDirectory(f"run/replicas/{name}").read_step()
    assert_same_ensemble(actual.folder, ensemble.folder)
