"""Cache directories for machine code. A cluster's home may be read-only, full or missing."""

import os
import stat
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs


def get_cache_directory(name: str, root: str = "") -> Path:
    """Return a writable cache directory, creating it if necessary.

    Args:
        name: The directory's own name.
        root: Its parent; by default the user's cache directory. If that is not writable, the
            parent is a private temporary directory.
    """
    with suppress(OSError, RuntimeError):  # RuntimeError: the user has no home directory
        return _ensure_writable(Path(root or platformdirs.user_cache_dir("firedamp"), name))
    return _ensure_writable(_get_temporary_root() / name)


def _ensure_writable(directory: Path) -> Path:
    directory.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=directory) as file:
        file.write(b"test")
    return directory


def _get_temporary_root() -> Path:
    """Return a directory that only this user can write to, because cached code is executed."""
    directory = Path(tempfile.gettempdir(), f"firedamp-{os.getuid()}")
    with suppress(OSError):
        directory.mkdir(0o700, exist_ok=True)
        status = directory.lstat()
        is_private = status.st_uid == os.getuid() and not status.st_mode & 0o77
        if stat.S_ISDIR(status.st_mode) and is_private:
            return directory
    return Path(_get_process_directory().name)


@cache
def _get_process_directory() -> tempfile.TemporaryDirectory:
    return tempfile.TemporaryDirectory(prefix="firedamp-")
