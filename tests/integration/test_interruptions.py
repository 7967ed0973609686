"""The four long commands, interrupted by signals at random times and resumed to completion."""

import json
import signal
import subprocess
import sys
import time
import tomllib
from itertools import count, pairwise

import ase.io
import h5py
import numpy as np
import pytest

from firedamp.potential.model import load_model
from support.common import ROOT
from support.labels import make_waters
from support.runs import HOT, assert_same_run

pytestmark = pytest.mark.long

# With this checkpoint interval, many signals arrive while a checkpoint is being written.
LAUNCH_SCRIPT = """
import sys
from unittest.mock import patch
if sys.argv[1] in ("burn", "resume"):
    patch("firedamp.simulation.recorder.CHECKPOINT_INTERVAL_S", 0.02).start()
elif sys.argv[1] != "label":
    patch("firedamp.training.training_loop.CHECKPOINT_SECONDS", 0.02).start()
import firedamp.__main__
"""
CAMPAIGN = """
workers = 1
system = [{ mixture = "6 H2 + 3 O2", temperature = 4000 }]
sampling = { method = "xtb", time = "0.1ps" }
selection = { labels = 30, max_atoms = 4 }
labelling = { backend = "xtb" }
pretraining = { rounds = 0 }
start = { model = "cho" }
training = { committee = 2, retraining_steps = 100, learning_rate = 1e-4 }
exploration = { time = "0.4ps", labels = 10, agreement = 0, tighten_to = 0.02 }
check = { time = "0.1ps", labels = 5 }
budget = { labels = 45 }
"""


def prepare_burn(directory):
    if (directory / "out" / "checkpoint.npz").exists():
        return "resume", "out"
    options = "--temperature", "4500", "--save-every", "20fs", "--time", "8ps"
    return "burn", HOT["mixture"], *options, "--out", "out"


def prepare_label(directory):
    ase.io.write(directory / "in.xyz", make_waters(30))
    return "label", "in.xyz", "--out", "out.xyz", "--workers", "1"


def prepare_train(directory):
    if (directory / "out.npz").exists():  # the signal arrived after it had finished
        return ("--version",)
    options = "--committee", "2", "--steps", "400"
    return "train", str(ROOT / "data" / "test.extxyz.xz"), *options, "--out", "out.npz"


def prepare_learn(directory):
    (directory / "out.toml").write_text(CAMPAIGN)
    return "learn", "out.toml"


def assert_same_result(job, directory, expected_directory):
    if job is prepare_burn:
        return assert_same_run(directory / "out", expected_directory / "out")
    for path in *expected_directory.rglob("out.xyz"), *expected_directory.rglob("labels.extxyz"):
        assert (directory / path.relative_to(expected_directory)).read_bytes() == path.read_bytes()
    if job is not prepare_label:
        name = "out.npz" if job is prepare_train else "out/model.npz"
        assert (
            load_model(directory / name).fingerprint
            == load_model(expected_directory / name).fingerprint
        )
    return None


def read_saved_progress(directory):
    """Return each checkpoint's step and each data set's frame count. Every file must open."""
    saved_progress = {}
    for path in directory.rglob("[!.]*.*"):
        if path.suffix == ".npz":
            with np.load(path) as archive:
                header = json.loads(dict(archive)["header"].tobytes())
            saved_progress[path] = header.get("step", len(header.get("curve", ())))
        elif path.suffix in (".xyz", ".extxyz") and path.stat().st_size:
            frame_count = len(ase.io.read(path, ":"))
            saved_progress[path] = frame_count if path.stem in ("out", "labels") else 0
        elif path.suffix == ".h5md":
            with h5py.File(path) as file:
                assert np.isfinite(file["particles/all/position/value"]).all()
        elif path.suffix in (".json", ".toml"):
            (json if path.suffix == ".json" else tomllib).loads(path.read_text())
        elif path.suffix == ".html":
            assert path.read_text().rstrip().endswith("</html>")
    return saved_progress


def finishes_before_timeout(job, directory, timeout=600, signal_number=signal.SIGKILL):
    directory.mkdir(exist_ok=True)
    arguments = sys.executable, "-c", LAUNCH_SCRIPT, *job(directory)
    with subprocess.Popen(arguments, cwd=directory, stdout=subprocess.DEVNULL) as child:
        try:
            assert child.wait(timeout) == 0
        except subprocess.TimeoutExpired:
            child.send_signal(signal_number)
            assert child.wait(5) in (0, 130, -signal_number)
            return False
        finally:
            child.kill()
    return True


@pytest.mark.parametrize("job", [prepare_burn, prepare_label, prepare_train, prepare_learn])
def test_interrupted_job_resumes_to_the_same_result(job, tmp_path):
    for name in "compiling", "uninterrupted":
        start_time = time.monotonic()
        assert finishes_before_timeout(job, tmp_path / name)
    seconds, rng = time.monotonic() - start_time, np.random.default_rng(0)
    signals = [signal.SIGKILL] * 13 + [signal.SIGTERM, signal.SIGINT] * 2
    rng.shuffle(signals)
    for attempt in count():
        directory, previous_progress = tmp_path / str(attempt), {}
        while signals and not finishes_before_timeout(
            job, directory, rng.uniform(0.1, 0.8) * seconds, signals[-1]
        ):
            signals.pop()
            saved_progress = read_saved_progress(directory)
            assert all(
                saved_progress[path] >= previous_progress[path]
                for path in saved_progress.keys() & previous_progress.keys()
            )
            previous_progress = saved_progress
        assert signals or finishes_before_timeout(job, directory)
        assert_same_result(job, directory, tmp_path / "uninterrupted")
        if not signals:
            return


CHECKPOINT_INTERVAL_S = 0.5
# Each script prints the time and its position in the job, at every progress update.
PROGRESS_PREAMBLE = f"""
import os, time, firedamp
from unittest.mock import patch
INTERVAL, LABELS = {CHECKPOINT_INTERVAL_S}, {str(ROOT / "data" / "test.extxyz.xz")!r}
def report(position):
    print(time.monotonic(), position, flush=True)
"""
PROGRESS_SCRIPTS = {
    "burn": """
patch("firedamp.simulation.recorder.CHECKPOINT_INTERVAL_S", INTERVAL).start()
progress = lambda progress: report(progress.time_fs)
if os.path.exists("out"):
    firedamp.resume("out", progress=progress)
firedamp.burn("20 CH4 + 40 O2", temperature=1000, time="1us", out="out", progress=progress)
""",
    "train": """
patch("firedamp.training.training_loop.CHECKPOINT_SECONDS", INTERVAL).start()
firedamp.train(LABELS, steps=10**6, out="out.npz", progress=lambda progress: report(progress.step))
""",
    "label": """
import ase.io
from ase.calculators.emt import EMT
class SlowEMT(EMT):
    def calculate(self, atoms, *rest):
        time.sleep(0.02)
        super().calculate(atoms, *rest)
        report(atoms.get_distance(0, 1))
ase.io.write("in.xyz", [ase.Atoms("H2", [[0, 0, 0], [0, 0, 1 + k / 1000]]) for k in range(1000)])
firedamp.label("in.xyz", calculator=SlowEMT, out="out.xyz", workers=1)
""",
}


def read_progress_until_killed(job, directory, seconds):
    arguments = sys.executable, "-c", PROGRESS_PREAMBLE + PROGRESS_SCRIPTS[job]
    with subprocess.Popen(arguments, cwd=directory, stdout=subprocess.PIPE, text=True) as child:
        try:
            lines = [child.stdout.readline()]
            deadline = time.monotonic() + seconds
            while lines[-1] and time.monotonic() < deadline:
                lines.append(child.stdout.readline())
        finally:
            child.kill()
        lines += child.stdout
    assert child.returncode == -signal.SIGKILL
    return np.loadtxt([line for line in lines if line.endswith("\n")], ndmin=2)


@pytest.mark.parametrize("job", PROGRESS_SCRIPTS)
def test_kill_loses_at_most_one_checkpoint_interval_and_the_current_task(job, tmp_path):
    """The lost work is what the next process repeats."""
    reports = [
        read_progress_until_killed(job, tmp_path, n * CHECKPOINT_INTERVAL_S)
        for n in (1.8, 2.8, 3.8, 0)
    ]
    for killed, resumed in pairwise(reports):
        times, positions = killed[:-1].T
        lost_times = times[positions >= resumed[0, 1]]
        # Labels are stored as soon as they are computed.
        assert not len(lost_times) or (
            job != "label" and np.ptp(lost_times) < CHECKPOINT_INTERVAL_S
        )
