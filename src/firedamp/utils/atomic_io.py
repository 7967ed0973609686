"""Atomic writes, locks and archives: a crash leaves the old file or the new one, complete."""

import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from firedamp.utils.errors import DISK_FULL_ERRNOS, InputError, translate_errors


@contextmanager
def annotate_disk_errors(path: Path) -> Iterator[None]:
    """Set `path` as the file name of a disk-full `OSError`, which the system leaves unset."""
    try:
        yield
    except OSError as error:
        if error.errno in DISK_FULL_ERRNOS:
            error.filename = str(path)
        raise


@contextmanager
def replace_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path to write to, then flush that file to disk and rename it to `path`."""
    temporary_path = path.with_name(f".{path.name}.partial")
    try:
        with annotate_disk_errors(path):
            yield temporary_path
            with temporary_path.open("rb+") as file:
                os.fsync(file.fileno())
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)


def link_file(source: Path, destination: Path) -> None:
    """Make `destination` a hard link to `source`, or a copy on a file system without links."""
    with replace_atomically(destination) as temporary_path:
        temporary_path.unlink(missing_ok=True)  # a killed process may have left a link to `source`
        try:
            temporary_path.hardlink_to(source)
        except OSError:
            shutil.copyfile(source, temporary_path)


def append_bytes(path: Path, data: bytes) -> None:
    """Append `data` to an existing file. After an `OSError` the file has its original length."""
    original_size = path.stat().st_size
    try:
        with annotate_disk_errors(path), path.open("ab") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
    except OSError:
        os.truncate(path, original_size)
        raise


def write_text(path: Path, text: str) -> None:
    """Replace `path` atomically with `text` in UTF-8."""
    with replace_atomically(path) as temporary_path:
        # `text` may quote a file name that is not valid Unicode.
        temporary_path.write_text(text, encoding="utf-8", errors="replace")


@contextmanager
def lock_path(path: Path) -> Iterator[None]:
    """Hold an exclusive lock on a directory or file. The system releases it if this process dies.

    Raises:
        InputError: Another firedamp process holds the lock.
    """
    lock_file = path / ".lock" if path.is_dir() else path.with_name(f".{path.name}.lock")
    try:
        lock = FileLock(lock_file).acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"Another firedamp process is working in {path}. Wait for it, or stop it first."
        ) from None
    with lock:
        try:
            yield
        finally:
            if not path.is_dir():
                lock_file.unlink(missing_ok=True)


def save_archive(
    path: Path, file_type: str, version: int, header: Mapping[str, Any], arrays: Mapping[str, Any]
) -> None:
    """Write a NumPy archive atomically. It has checksums, and no pickled objects.

    Args:
        path: The file to replace.
        file_type: What it holds, such as "model" or "checkpoint".
        version: The version of that type's format.
        header: Values that JSON can serialize.
        arrays: Arrays by name.
    """
    text = json.dumps({"format": f"firedamp {file_type}", "format_version": version, **header})
    with replace_atomically(path) as temporary_path, temporary_path.open("wb") as file:
        np.savez(file, allow_pickle=False, header=np.frombuffer(text.encode(), "u1"), **arrays)


def load_archive(path: Path, file_type: str, version: int) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the header and arrays that `save_archive` wrote.

    Raises:
        InputError: The file is missing, corrupted, not a `file_type`, or newer than `version`.
    """
    if not path.is_file():
        raise InputError(f"There is no {file_type} file at {path}.")
    with report_corruption(path, file_type), path.open("rb") as file:
        with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            arrays = dict(archive)
        header = dict(json.loads(arrays.pop("header").tobytes()))
        stored_type, stored_version = header.pop("format"), int(header.pop("format_version"))
    if stored_type != f"firedamp {file_type}":
        raise InputError(f"{path} holds a {stored_type}, not a {file_type}.")
    check_version(path, stored_version, version)
    return header, arrays


def check_version(path: Path, stored_version: Any, max_version: int) -> None:
    """Raise `InputError` unless the `stored_version` of `path` is an integer ≤ `max_version`."""
    if not isinstance(stored_version, int | np.integer):
        raise InputError(f"{path} is damaged: its format version reads {stored_version!r}.")
    if stored_version > max_version:
        raise InputError(
            f"{path} has format version {stored_version}, and this firedamp reads up to "
            f"{max_version}. Upgrade firedamp."
        )


def report_corruption(path: Path, file_type: str) -> AbstractContextManager[None]:
    """Translate a missing or invalid entry in a file that firedamp wrote into an `InputError`."""
    return translate_errors(
        f"{path} is damaged, or is not a firedamp {file_type} file", "Restore it from a good copy."
    )
