"""A device that runs the GPU's kernels in Triton's interpreter, on NumPy's memory."""

import ctypes
import os
import sys

assert "triton" not in sys.modules or os.environ.get("TRITON_INTERPRET")
os.environ["TRITON_INTERPRET"] = "1"  # read as each kernel is defined

import numpy as np  # noqa: E402
import triton.language as tl  # noqa: E402
from triton.runtime.interpreter import InterpreterBuilder, TensorHandle  # noqa: E402

from firedamp.backends.cuda.device import Copy, DeviceArray, Tiling  # noqa: E402


def _create_splat(builder, triton_type, value):
    """Triton's own version gives a numeric type to the comparison of two scalars."""
    return TensorHandle(np.full(triton_type.shape, value.data.flat[0]), value.dtype.scalar)


InterpreterBuilder.create_splat = _create_splat


def _convert_argument(value):
    if isinstance(value, DeviceArray):
        name = f"{'float' if value.dtype.kind == 'f' else 'int'}{8 * value.dtype.itemsize}"
        triton_type = tl.pointer_type(getattr(tl, name))
        return tl.tensor(
            TensorHandle(np.array([value.address], np.uint64), triton_type), triton_type
        )
    return value._make(map(_convert_argument, value)) if hasattr(value, "_make") else value


class InterpreterDevice:
    name = "interpreter"
    tiling = Tiling(atoms=64, overlap=False)  # run time grows with programs, not atoms

    def __init__(self, free_bytes=10**9):
        self._free_bytes = free_bytes

    def get_free_bytes(self):
        return self._free_bytes

    def allocate_pinned(self, nbytes):
        return np.zeros(nbytes, np.uint8)

    def allocate_zeros(self, nbytes):
        memory = self.allocate_pinned(nbytes)
        return DeviceArray(memory.ctypes.data, memory.shape, memory.dtype, memory)

    def upload(self, source, target):
        self._execute_command(Copy(source, target))

    def download(self, source):
        target = np.empty(source.shape, source.dtype)
        self._execute_command(Copy(source, target))
        return target

    def record(self, commands):
        def replay():
            for command in commands:
                self._execute_command(command)
            return lambda: None

        return replay

    def _execute_command(self, command):
        if isinstance(command, Copy):
            assert command.source.nbytes == command.target.nbytes
            source, target = (
                a.address if isinstance(a, DeviceArray) else a.ctypes.data for a in command
            )
            ctypes.memmove(target, source, command.source.nbytes)
        else:
            with np.errstate(all="ignore"):
                command.kernel[command.grid](*map(_convert_argument, command.arguments))
