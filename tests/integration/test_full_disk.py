"""Write errors. A file size limit simulates a full disk."""

import errno
import resource
import shutil
import subprocess
from contextlib import contextmanager
from itertools import repeat
from operator import length_hint
from pathlib import Path

import ase.io
import pytest
from ase.calculators.emt import EMT

import firedamp
from firedamp.dataset.labels import read_labels
from firedamp.io.h5md_writer import stream_to_h5md
from firedamp.io.trajectories import Trajectory
from firedamp.potential.architecture import DeepPotSE
from support.common import ROOT, build_cli_command, make_random_model, read_all_files
from support.labels import make_waters
from support.runs import HOT, assert_same_run

LABELS = ROOT / "data" / "test.extxyz.xz"


@contextmanager
def expect_write_failure_at(size):
    with pytest.raises(OSError) as error_info:
        original_limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, original_limits[1]))
        try:
            yield error_info
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, original_limits)
    assert error_info.value.errno == errno.EFBIG


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """The directories of the same run after 20 fs and after 1 ps."""
    directory = tmp_path_factory.mktemp("runs")
    return [firedamp.burn(**HOT, time=t, out=directory / t).folder for t in ("20fs", "1ps")]


@pytest.mark.parametrize("size", [100, 1000, 10_000, 30_000, 1_000_000])
def test_run_keeps_its_checkpoint_and_resumes_after_a_full_disk(runs, tmp_path, size):
    directory = shutil.copytree(runs[0], tmp_path / "run")
    with expect_write_failure_at(size) as error_info:
        firedamp.resume(directory, time="1ps")
    assert Path(error_info.value.filename).is_relative_to(directory)
    assert not list(directory.rglob("*.partial"))
    assert_same_run(firedamp.resume(directory, time="1ps").folder, runs[1])


def test_cli_error_names_the_file_and_suggests_resume(runs, tmp_path):
    directory = shutil.copytree(runs[0], tmp_path / "run")
    limit_prefix = "bash", "-c", 'ulimit -f 10 && exec "$@"', "bash"  # in units of 1,024 bytes
    arguments = *limit_prefix, *build_cli_command("resume", directory, "--time", "1ps")
    process = subprocess.run(arguments, capture_output=True, text=True)
    message = process.stderr.splitlines()[-1]
    assert process.returncode == 2 and "Traceback" not in process.stderr
    assert message.startswith(f"Error: File too large: {directory}/trajectory/")
    assert "firedamp resume" in message


def test_mechanism_file_is_never_truncated(runs, tmp_path):
    mechanism = firedamp.analyze(runs[1], out=tmp_path / "results")._analysis.mechanism
    with expect_write_failure_at(500):
        mechanism.write(tmp_path / "mechanism.yaml")
    assert not (tmp_path / "mechanism.yaml").exists()


def test_failed_analysis_can_be_repeated(runs, tmp_path):
    with expect_write_failure_at(1_000_000):
        firedamp.analyze(runs[1], out=tmp_path)
    assert firedamp.analyze(runs[1], out=tmp_path).report.exists()


def test_label_file_keeps_only_complete_frames(tmp_path):
    clusters, out = tmp_path / "in.xyz", tmp_path / "out.xyz"
    ase.io.write(clusters, make_waters(3))
    firedamp.label(clusters, out=out, calculator=EMT)
    ase.io.write(clusters, make_waters(9))
    with expect_write_failure_at(out.stat().st_size + 100):
        firedamp.label(clusters, out=out, calculator=EMT)
    assert len(read_labels([out])) == 3
    assert firedamp.label(clusters, out=out, calculator=EMT).new == 6


@pytest.mark.parametrize("size", [100, 2000])
@pytest.mark.parametrize(
    "name", ["a.extxyz", "a.hdf5", "a", "run.h5md", "run.lammpstrj.gz", "model.dp", "model.npz"]
)
def test_failed_conversion_leaves_no_output(runs, tmp_path, name, size):
    make_random_model(DeepPotSE(hidden=(8,), embedding=(16,))).save(tmp_path / "mine")
    source = {"a": LABELS, "run": runs[1], "model": tmp_path / "mine"}[name.split(".")[0]]
    firedamp.convert(source, tmp_path / "first" / name)  # compiles the kernels
    before = read_all_files(tmp_path)
    with expect_write_failure_at(size) as error_info:
        firedamp.convert(source, tmp_path / name)
    assert (error_info.value.filename, read_all_files(tmp_path)) == (str(tmp_path / name), before)


def test_streaming_conversion_stops_soon_after_a_write_error(runs, tmp_path):
    frame = next(iter(Trajectory([runs[1]])))
    frames = repeat(frame, 100_000)
    with expect_write_failure_at(10_000):
        stream_to_h5md(tmp_path / "long.h5md", frame, frames)
    assert length_hint(frames) > 50_000
