"""No Ctrl-C or SIGTERM is lost, wherever the program is when it comes."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest

import firedamp
from firedamp.simulation.recorder import Recorder
from firedamp.training.training_loop import TrainingLoop
from support.common import ROOT, build_cli_command


def inject_signal(monkeypatch, owner, name):
    method = getattr(owner, name)

    def signal_and_call(*arguments):
        os.kill(os.getpid(), signal.SIGTERM)
        method(*arguments)

    monkeypatch.setattr(owner, name, signal_and_call)


def test_signal_during_the_last_checkpoint_of_a_run_reaches_the_caller(tmp_path, monkeypatch):
    inject_signal(monkeypatch, Recorder, "stop")
    with pytest.raises(KeyboardInterrupt, match="Stopped at 10 fs"):
        firedamp.burn("4 H2", time="10fs", out=tmp_path)
    assert json.loads((tmp_path / "summary.json").read_text())["status"] == "finished"


def test_signal_at_the_end_of_a_replica_stops_the_next(tmp_path, monkeypatch):
    inject_signal(monkeypatch, Recorder, "stop")
    with pytest.raises(KeyboardInterrupt, match="continues the ensemble"):
        firedamp.burn("4 H2", time="10fs", replicas=2, workers=1, out=tmp_path)
    replicas = json.loads((tmp_path / "summary.json").read_text())["replicas"]
    assert [replica["status"] for replica in replicas] == ["finished", "waiting"]
    monkeypatch.undo()
    firedamp.resume(tmp_path)
    assert len(list(tmp_path.glob("replicas/*/report.html"))) == 2


def test_signal_during_the_last_checkpoint_of_a_fit_reaches_the_caller(tmp_path, monkeypatch):
    inject_signal(monkeypatch, TrainingLoop, "_save_checkpoint")
    with pytest.raises(KeyboardInterrupt, match="same command"):
        firedamp.train(ROOT / "data" / "test.extxyz.xz", steps=2, out=tmp_path / "model.npz")
    assert (tmp_path / "model.npz.training" / "checkpoint-0.npz").exists()


# Each function replaces a method of the recorder, and sends the signal while it runs.
SCRIPT = """
import contextlib, hashlib, os, sys, threading, time
from firedamp.cli import watchdog
from firedamp.simulation.recorder import Recorder
from firedamp.report import results
write_analysis = results.write_analysis
watchdog._STOP_TIMEOUT_S, stop = 0.5, Recorder.stop
def send_signal():
    os.kill(os.getpid(), int(os.environ["SIGNAL"]))
def block_in_native_code(*_):
    threading.Timer(0.1, send_signal).start()
    hashlib.pbkdf2_hmac("sha512", b"", b"", 2 * 10**9)
def signal_in_finalizer(*_):
    class Finalized:
        def __del__(self):
            send_signal()
            time.sleep(1)
    Finalized()
    time.sleep(1000)
def suppress_interrupt(*_):
    with contextlib.suppress(KeyboardInterrupt):
        send_signal()
        time.sleep(1)
    time.sleep(1000)
def convert_interrupt(*_):
    try:
        send_signal()
        time.sleep(1)
    except KeyboardInterrupt:
        raise ImportError("initialization failed") from None
def signal_only(*_):
    send_signal()
def run_and_signal(self, step, run_until=Recorder.run_until):
    run_until(self, step)
    send_signal()
def write_slowly(*arguments):
    time.sleep(1.5)
    write_analysis(*arguments)
def stop_slowly(self):
    time.sleep(1.5)
    stop(self)
%s
import firedamp.__main__
"""


def run_patched_burn(replacement, signal_number, directory, *options):
    arguments = "burn", "4 H2", "--time", "1us", "--out", directory, *options
    return subprocess.run(
        [sys.executable, "-c", SCRIPT % replacement, *arguments],
        env=os.environ | {"SIGNAL": str(int(signal_number))},
        capture_output=True,
        text=True,
        timeout=200,
    )


@pytest.mark.parametrize(
    ("replacement", "signal_number"),
    [
        ("Recorder.run_until = block_in_native_code", signal.SIGTERM),
        ("Recorder.record_initial_state = block_in_native_code", signal.SIGINT),
        ("Recorder.record_initial_state = suppress_interrupt", signal.SIGINT),
        ("Recorder.record_initial_state = signal_in_finalizer", signal.SIGINT),
        ("Recorder.record_initial_state = convert_interrupt", signal.SIGINT),
    ],
)
@pytest.mark.long
def test_unresponsive_command_is_terminated(replacement, signal_number, tmp_path):
    result = run_patched_burn(replacement, signal_number, tmp_path)
    assert result.returncode == 130 and "Traceback" not in result.stderr
    assert result.stderr.endswith("Stopped. All that was saved is intact.\n")
    assert firedamp.resume(tmp_path, time="10fs").summary["status"] == "finished"


def test_watchdog_waits_for_a_slow_checkpoint(tmp_path):
    result = run_patched_burn(
        "Recorder.run_until, Recorder.stop = signal_only, stop_slowly", 15, tmp_path
    )
    assert (result.returncode, "`firedamp resume` continues" in result.stderr) == (130, True)
    assert (tmp_path / "report.html").exists()


def test_watchdog_waits_for_the_report_of_a_stopped_ensemble(tmp_path):
    replacement = "Recorder.run_until, results.write_analysis = run_and_signal, write_slowly"
    result = run_patched_burn(replacement, 15, tmp_path, "--replicas", "1")
    assert (result.returncode, "continues the ensemble" in result.stderr) == (130, True)
    assert (tmp_path / "report.html").exists()


@pytest.mark.long
@pytest.mark.parametrize(
    ("seconds", "signal_number"), [(3, signal.SIGINT), (8, signal.SIGTERM), (15, signal.SIGINT)]
)
@pytest.mark.parametrize("job", [["burn"], ["train", ROOT / "data" / "test.extxyz.xz"]])
def test_first_run_stops_while_it_compiles(job, seconds, signal_number, tmp_path):
    empty_cache_environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    with subprocess.Popen(
        build_cli_command(*job, "--out", tmp_path / "out"), env=empty_cache_environment
    ) as child:
        try:
            time.sleep(seconds)
            child.send_signal(signal_number)
            assert child.wait(5) in (130, -signal_number)
        finally:
            child.kill()
