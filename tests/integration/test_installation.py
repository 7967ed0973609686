"""Installing as users do, each time into a clean environment outside the checkout."""

import os
import subprocess
import sys

import pytest

from support.common import ROOT

pytestmark = pytest.mark.long

# Root ignores file permissions unless it drops this capability.
UNPRIVILEGED_PREFIX = ("setpriv", "--bounding-set=-dac_override") if os.getuid() == 0 else ()


def run_process(*arguments, **options):
    return subprocess.run(list(map(str, arguments)), capture_output=True, text=True, **options)


def install_read_only(source, prefix):
    """Install `source` into a new virtual environment, read-only as on a cluster."""
    run_process(sys.executable, "-m", "venv", prefix, check=True)
    run_process(prefix / "bin/pip", "install", "--no-compile", source, check=True)
    run_process("chmod", "-R", "a-w", prefix, check=True)
    (package,) = prefix.glob("lib/*/site-packages/firedamp")
    assert (
        "Permission denied"
        in run_process(*UNPRIVILEGED_PREFIX, "touch", package / "a", env={}).stderr
    )


def build_wheel(directory):
    run_process(
        sys.executable,
        "-m",
        "pip",
        "wheel",
        "--no-deps",
        "--wheel-dir",
        directory,
        ROOT,
        check=True,
    )
    return next(directory.glob("*.whl"))


def get_git_url(_):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize(
    ("get_source", "home_mode"),
    [(get_git_url, 0o700), (build_wheel, 0o500)],
    ids=["from git", "a wheel, with a read-only home"],
)
def test_read_only_base_install_runs_md_and_compiles_once(get_source, home_mode, tmp_path):
    prefix, home, temporary_directory = tmp_path / "prefix", tmp_path / "home", tmp_path / "tmp"
    install_read_only(get_source(tmp_path), prefix)
    packages = run_process(prefix / "bin/pip", "freeze").stdout.lower()
    assert "numba" in packages and "jax" not in packages and "pyscf" not in packages
    home.mkdir(home_mode)
    temporary_directory.mkdir()

    def run_installed(*arguments):
        environment = {"HOME": home, "TMPDIR": temporary_directory, "LANG": "C"}
        return run_process(
            *UNPRIVILEGED_PREFIX, prefix / "bin/firedamp", *arguments, cwd=tmp_path, env=environment
        )

    for out, expect_compilation in ("first", True), ("second run é", False):
        process = run_installed("burn", "6 CH4 + 12 O2", "--time", "0.2ps", "--out", out)
        assert process.returncode == 0 and "Warning" not in process.stderr, process.stderr
        assert ("Compiling" in process.stderr) == expect_compilation
        assert "CH4" in (tmp_path / out / "report.html").read_text(encoding="utf-8")
    assert any((home if home_mode & 0o200 else temporary_directory).rglob("*.nbc"))

    labels = ROOT / "data" / "test.extxyz.xz"
    assert "the train extra" in run_installed("train", labels, "--out", "mine.npz").stderr
    assert "the quantum extra" in run_installed("label", labels, "--out", "mine.extxyz").stderr
