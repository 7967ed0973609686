"""Compiling with Numba: the decorators, the cache, threads and aligned arrays."""

import hashlib
import logging
import math
import os
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core import event
from numpy.typing import DTypeLike

from firedamp.backends.deferred_compilation import DeferredCompiler
from firedamp.backends.loggers import COMPILE_LOGGER
from firedamp.utils.caches import get_cache_directory
from firedamp.utils.errors import InputError

CACHE_LINE = 64  # bytes

# Kernels allocate nothing, so they need no reference counts; they are called from kernels only.
_NO_RUNTIME = {"_nrt": False, "error_model": "numpy"}
_NO_WRAPPERS = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
_KERNEL_OPTIONS: dict[str, Any] = {
    **_NO_RUNTIME,
    **_NO_WRAPPERS,
    "pipeline_class": DeferredCompiler,
}
_SOURCE_ROOT = Path(__file__).parents[2]
_IMPORT_STATEMENT = re.compile(r"^from (firedamp[\w.]*) import (\([^)]*|.*)", re.MULTILINE)
_IMPORTING_PID = os.getpid()


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that only compiled code calls."""
    return numba.njit(**_KERNEL_OPTIONS)(function)


def inline[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a kernel that is always inlined, so that its vectors stay in registers.

    A `kernel` that is first compiled as its callee inherits that, and so do all its own callees.
    """
    return numba.njit(forceinline=True, **_KERNEL_OPTIONS)(function)


def threaded[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a kernel whose `prange` runs on several threads."""
    return numba.njit(parallel=True, **_NO_WRAPPERS)(function)


def entry[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls, and cache its machine code on disk."""
    dispatcher = numba.njit(nogil=True, no_cfunc_wrapper=True, **_NO_RUNTIME)(function)
    directory = _get_module_cache_directory(function.__module__)
    configured_directory, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(directory)
    try:
        dispatcher.enable_caching()
    finally:
        numba.config.CACHE_DIR = configured_directory
    return dispatcher


class _CompileListener(event.Listener):
    """Logs each compilation. Numba starts this event only on a cache miss."""

    def on_start(self, compile_event: event.Event) -> None:
        function = compile_event.data["dispatcher"].py_func
        if function.__module__.startswith("firedamp."):
            logging.getLogger(COMPILE_LOGGER).info("Compiling %s.", function.__qualname__)

    def on_end(self, compile_event: event.Event) -> None:
        pass


event.register("numba:compile", _CompileListener())


@cache
def _get_module_cache_directory(module: str) -> Path:
    """Return a directory named by the digest of `module` and all that it imports from firedamp.

    Numba itself detects edits only in the file that defines an entry.
    """
    digest, modules = hashlib.sha256(numba.__version__.encode()), [module]
    for name in modules:
        source, imported = _read_source_and_imports(name)
        digest.update(source)
        modules += [other for other in imported if other not in modules]
    return get_cache_directory(digest.hexdigest()[:16], numba.config.CACHE_DIR)


@cache
def _read_source_and_imports(module: str) -> tuple[bytes, list[str]]:
    """Return a module's source, or b"" if it is no module, and the dotted names that it imports."""
    path = _SOURCE_ROOT.joinpath(*module.split(".")).with_suffix(".py")
    source = path.read_bytes() if path.is_file() else b""
    imported = []
    for package, names in _IMPORT_STATEMENT.findall(source.decode()):
        imported.append(package)
        package_path = _SOURCE_ROOT.joinpath(*package.split("."))
        for name in re.findall(r"\w+", names):
            imported.append(f"{package}.{name}")
            if package_path.is_dir():  # a package that is imported by name may load any module
                children = sorted((package_path / name).glob("*.py"))
                imported += [f"{package}.{name}.{child.stem}" for child in children]
    return source, imported


def resolve_thread_count(threads: int | None) -> int:
    """Return `threads`, limited to what this process may use; all of those if it is None."""
    if threads is not None and threads < 1:
        raise InputError(f"`threads` must be at least 1, not {threads}.")
    return min(threads or numba.config.NUMBA_NUM_THREADS, numba.config.NUMBA_NUM_THREADS)


def start_threads(count: int) -> int:
    """Prepare `count` threads for the next compiled call, and return how many it may use."""
    # GNU OpenMP aborts in a forked child, and a process pool already occupies the cores.
    if count == 1 or os.getpid() != _IMPORTING_PID:
        return 1
    numba.set_num_threads(count)
    return count


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> np.ndarray:
    """Return zeros that start on a cache line, so that no vector straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    buffer = np.zeros(size + CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, buffer, -buffer.ctypes.data % CACHE_LINE)


def aligned_copy(array: np.ndarray) -> np.ndarray:
    """Return a float32 copy of `array` that starts on a cache line."""
    copy = aligned_zeros(array.shape)
    copy[...] = array
    return copy


def round_up(count: int, multiple: int) -> int:
    """Return the smallest multiple of `multiple` that is at least `count`."""
    return -(-count // multiple) * multiple
