"""Machine code is cached even when the user's cache directory is not writable."""

import os
import subprocess
import sys
import tempfile

import platformdirs
import pytest

from firedamp.utils.caches import get_cache_directory

COMPILE_SCRIPT = """
import numpy as np
from firedamp.io.tokenizer import transform_rows
transform_rows(np.ones((3, 1)), np.eye(4, 3), np.zeros((1, 3)))
print(transform_rows.stats.cache_misses.total(), transform_rows.stats.cache_path)
"""


@pytest.fixture
def fallback_directory(tmp_path, monkeypatch):
    """Make HOME a file, in which not even root can create a directory; return the fallback."""
    (tmp_path / "home").touch()
    for name in "XDG_CACHE_HOME", "NUMBA_CACHE_DIR":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path / f"firedamp-{os.getuid()}"


def test_unwritable_home_compiles_only_once(fallback_directory):
    for expected in "1", "0":
        output = subprocess.check_output([sys.executable, "-c", COMPILE_SCRIPT], text=True)
        assert output.startswith(f"{expected} {fallback_directory}/")


def test_missing_home_uses_the_fallback_directory(fallback_directory, monkeypatch):
    def raise_missing_home(_):
        raise RuntimeError("could not determine the home directory")

    monkeypatch.setattr(platformdirs, "user_cache_dir", raise_missing_home)
    assert get_cache_directory("kernels") == fallback_directory / "kernels"


@pytest.mark.parametrize("defect", ["world_writable", "symlink", "other_owner"])
def test_directory_writable_by_others_is_not_used(
    fallback_directory, tmp_path, monkeypatch, defect
):
    if defect == "symlink":
        fallback_directory.symlink_to(tempfile.mkdtemp())
    elif defect == "world_writable":
        fallback_directory.mkdir()
        fallback_directory.chmod(0o777)
    else:
        monkeypatch.setattr(os, "getuid", lambda: os.geteuid() + 1)
    directory = get_cache_directory("kernels")
    assert directory.is_dir() and not list(tmp_path.glob(f"firedamp-{os.getuid()}/*"))
