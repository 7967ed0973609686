"""Compiling a `Launch` to machine code. It needs no GPU, no C compiler and no PyTorch."""

import logging
import os
from collections.abc import Callable
from functools import cache
from typing import Any

import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

from firedamp.backends.cuda.device import WARP_SIZE, DeviceArray, Launch, flatten_with_paths
from firedamp.backends.loggers import COMPILE_LOGGER
from firedamp.utils.caches import get_cache_directory

if not {"TRITON_CACHE_DIR", "TRITON_HOME"} & os.environ.keys():  # the home may be read-only
    triton.knobs.cache.dir = str(get_cache_directory("triton"))


class _LoggingSource(ASTSource):
    def make_ir(self, *arguments: Any, **keywords: Any) -> Any:
        """Log the compilation. Triton calls this only on a cache miss."""
        logging.getLogger(COMPILE_LOGGER).info("Compiling %s.", self.name)
        module = super().make_ir(*arguments, **keywords)
        logging.getLogger(COMPILE_LOGGER).info("Optimising %s.", self.name)
        return module


def compile_launch(launch: Launch, capability: int) -> Any:
    """Return Triton's compiled kernel for `launch`. Triton caches it on disk.

    Args:
        launch: Gives the kernel, its argument types and its compile-time constants.
        capability: The compute capability as 10 × major + minor, such as 80.
    """
    values = launch.runtime_values
    constants = launch.arguments[len(values) :]
    types = _map_leaves(_get_triton_type, values)
    return _compile_kernel(launch.kernel, types, constants, launch.warps, capability)


def _map_leaves(function: Callable[[Any], str], value: Any) -> Any:
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(_map_leaves(function, item) for item in value)
    return function(value)


def _get_triton_type(value: DeviceArray | int) -> str:
    if isinstance(value, DeviceArray):
        return f"*{'fp' if value.dtype.kind == 'f' else 'i'}{8 * value.dtype.itemsize}"
    return "i32"


@cache
def _compile_kernel(
    kernel: Any, types: tuple, constants: tuple, warps: int, capability: int
) -> Any:
    signature = types + _map_leaves(lambda _: "constexpr", constants)
    pointer_paths = [path for path, type_name in flatten_with_paths(types) if "*" in type_name]
    source = _LoggingSource(
        kernel,
        signature=dict(zip(kernel.arg_names, signature, strict=True)),
        constexprs=dict(flatten_with_paths(((),) * len(types) + constants)),
        attrs={path: [["tt.divisibility", 16]] for path in pointer_paths},
    )
    options = {"num_warps": warps, "num_stages": 1, "enable_fp_fusion": True}
    return triton.compile(source, GPUTarget("cuda", capability, WARP_SIZE), options)
