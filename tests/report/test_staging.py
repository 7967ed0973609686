"""An interrupted analysis leaves nothing that blocks a retry, and deletes no other file."""

import os
import signal
import subprocess
import sys

import pytest

from firedamp import InputError
from firedamp.io.result_files import RESULT_FILES
from firedamp.report import results
from firedamp.utils.errors import Stopped
from support.pooling import BREAK_FRAMES, generate_hydrogen_frames, run_analyze, write_dump

# Stages two files, and is killed while it writes them or after it has moved the first.
KILLED_WRITER = """
import os, signal, sys
from pathlib import Path
from firedamp.report.staging import stage_outputs

def kill_after_first_move(event, arguments):
    if event == "os.rename" and str(arguments[1]).endswith("events.csv"):
        os.kill(os.getpid(), signal.SIGKILL)

with stage_outputs(Path(sys.argv[1]), [], "The analysis") as staging:
    for name in "analysis.npz", "events.csv":
        (staging / name).write_text("incomplete")
    if sys.argv[2] == "writing":
        os.kill(os.getpid(), signal.SIGKILL)
    sys.addaudithook(kill_after_first_move)
"""


@pytest.fixture
def dump(tmp_path):
    return write_dump(tmp_path / "run.dump", generate_hydrogen_frames(BREAK_FRAMES))


def kill_writer(directory, phase):
    process = subprocess.run([sys.executable, "-c", KILLED_WRITER, directory, phase])
    assert process.returncode == -signal.SIGKILL


def test_sigterm_while_writing_leaves_no_results(dump, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(results, "write_run_report", lambda *_: os.kill(os.getpid(), signal.SIGTERM))
        with pytest.raises(Stopped, match="same command again"):
            run_analyze(dump, out=tmp_path / "out")
    assert {path.name for path in (tmp_path / "out").iterdir()} <= {".lock"}
    assert run_analyze(dump, out=tmp_path / "out").summary["events"] == 4


@pytest.mark.parametrize("phase", ["writing", "moving"])
def test_sigkill_does_not_block_the_repeat(dump, tmp_path, phase):
    output_directory = tmp_path / "out"
    kill_writer(output_directory, phase)
    assert (output_directory / "analysis.npz").exists() == (phase == "moving")
    if phase == "moving":
        (output_directory / "events.csv").write_text("the user's own")
        with pytest.raises(InputError, match=r"would overwrite events\.csv in"):
            run_analyze(dump, out=output_directory)
        (output_directory / "events.csv").unlink()
    assert run_analyze(dump, out=output_directory).report.is_file()
    assert {path.name for path in output_directory.iterdir()} <= {
        *RESULT_FILES,
        "analysis.npz",
        "reference.npz",
        ".lock",
    }
    assert run_analyze(output_directory, out=tmp_path / "again").summary["events"] == 4
