"""The interface between kernels and a device: memory, and command lists that can be replayed."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import DTypeLike

from firedamp.utils.errors import InputError

WARP_SIZE = 32  # threads
_ALIGNMENT = 128  # bytes; a cache line

type BufferLayout = Mapping[str, tuple[tuple[int, ...], DTypeLike]]  # shape and dtype, by name


class GpuMemoryError(InputError):
    """The GPU has too little free memory; fewer atoms might fit."""


@dataclass(frozen=True)
class DeviceArray:
    """An array in device memory, which is freed when the last array with this `owner` is."""

    address: int
    shape: tuple[int, ...]
    dtype: np.dtype
    owner: Any

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    def view(self, offset: int, shape: tuple[int, ...], dtype: DTypeLike) -> "DeviceArray":
        """Return an array over the same memory that starts `offset` bytes in."""
        return DeviceArray(self.address + offset, shape, np.dtype(dtype), self.owner)


class Launch(NamedTuple):
    """A command that runs a Triton kernel."""

    kernel: Any
    grid: tuple[int, ...]
    arguments: tuple  # arrays, integers and named tuples of those; then the compile-time constants
    warps: int = 1

    @property
    def runtime_values(self) -> tuple:
        """The arguments that are not compile-time constants."""
        return self.arguments[: sum(not p.is_constexpr for p in self.kernel.params)]


class Copy(NamedTuple):
    """A command that copies an array. A NumPy array must come from `Device.allocate_pinned`."""

    source: DeviceArray | np.ndarray
    target: DeviceArray | np.ndarray


class Tiling(NamedTuple):
    """Every kernel's last argument."""

    atoms: int  # that one program processes, in the kernels over pairs
    overlap: bool  # whether a kernel may start while the previous one is still running


type WaitFunction = Callable[[], None]  # blocks until a replay has finished
type ReplayFunction = Callable[[], WaitFunction]  # starts the recorded commands


class Device(Protocol):
    """A GPU, or an emulator. Replays run asynchronously, in the order in which they start."""

    name: str
    tiling: Tiling

    def get_free_bytes(self) -> int:
        """Return the size of the unallocated device memory."""

    def allocate_zeros(self, nbytes: int) -> DeviceArray:
        """Return `nbytes` of zeroed device memory, as uint8."""

    def allocate_pinned(self, nbytes: int) -> np.ndarray:
        """Return `nbytes` of zeroed page-locked host memory, as uint8."""

    def upload(self, source: np.ndarray, target: DeviceArray) -> None:
        """Copy a contiguous array to the device, and wait for it."""

    def download(self, source: DeviceArray) -> np.ndarray:
        """Return a copy of `source`, after all earlier commands have finished."""

    def record(self, commands: Sequence[Launch | Copy]) -> ReplayFunction:
        """Compile `commands`, and return a function that runs them in order."""


def flatten_with_paths(
    value: Any, path: tuple[int, ...] = ()
) -> Iterator[tuple[tuple[int, ...], Any]]:
    """Yield each leaf of nested tuples after its index path, in a kernel's argument order."""
    if isinstance(value, tuple):
        for index, item in enumerate(value):
            yield from flatten_with_paths(item, (*path, index))
    else:
        yield path, value


def to_device(device: Device, values: Any, dtype: DTypeLike) -> DeviceArray:
    """Return a new device array with `values` converted to `dtype`."""
    values = np.ascontiguousarray(values, dtype)
    array = device.allocate_zeros(values.nbytes).view(0, values.shape, dtype)
    device.upload(values, array)
    return array


def get_layout_bytes(layout: BufferLayout) -> int:
    """Return the size of a buffer that holds the arrays of `layout`, each aligned."""
    return _compute_offsets(layout)[-1]


def split_buffer(buffer: Any, layout: BufferLayout) -> dict[str, Any]:
    """Return the arrays of `layout` as views of a device or NumPy buffer, which one copy moves."""
    entries = zip(layout.items(), _compute_offsets(layout), strict=False)
    if isinstance(buffer, DeviceArray):
        return {name: buffer.view(offset, *spec) for (name, spec), offset in entries}
    return {name: np.ndarray(*spec, buffer, offset) for (name, spec), offset in entries}


def allocate_arrays(device: Device, layout: BufferLayout) -> dict[str, Any]:
    """Return the arrays of `layout`, zeroed, in one new device buffer."""
    return split_buffer(device.allocate_zeros(get_layout_bytes(layout)), layout)


def _compute_offsets(layout: BufferLayout) -> list[int]:
    sizes = [math.prod(shape) * np.dtype(dtype).itemsize for shape, dtype in layout.values()]
    return np.cumsum([0, *(size + -size % _ALIGNMENT for size in sizes)]).tolist()
