"""Writing HDF5 with error checks: the library may ignore a failed write, or crash after one."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import FileIO
from pathlib import Path
from typing import Any

import h5py


class _ErrorDeferringFile(FileIO):
    """Stores its first `OSError` instead of raising it into HDF5, and then writes nothing."""

    error: OSError | None = None

    def write(self, data: Any) -> int:
        remaining = memoryview(data).cast("B")
        try:
            while remaining and not self.error:
                remaining = remaining[super().write(remaining) :]
        except OSError as error:
            self.error = error
        return len(data)

    def truncate(self, size: int | None = None) -> int:
        return 0 if self.error else super().truncate(size)

    def raise_deferred_error(self) -> None:
        if self.error:
            raise self.error


class CheckedHdf5File(h5py.File):
    """A new HDF5 file.

    Attributes:
        check_written: Raises the first failed write's `OSError`. A long job calls it regularly,
            to stop as soon as the disk is full.
    """

    def __init__(self, raw_file: _ErrorDeferringFile) -> None:
        super().__init__(raw_file, "w")
        self.check_written = raw_file.raise_deferred_error


@contextmanager
def create_hdf5(path: Path) -> Iterator[CheckedHdf5File]:
    """Open a new HDF5 file at `path`. On exit, raise the `OSError` of any failed write."""
    with _ErrorDeferringFile(path, "w+") as raw_file:
        try:
            with CheckedHdf5File(raw_file) as file:
                yield file
        finally:
            raw_file.raise_deferred_error()
