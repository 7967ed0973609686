"""JAX start-up, compiler options and the persistent compilation cache."""

import hashlib
import os
from collections.abc import Callable
from functools import cache
from typing import Any

import jax
import jax.numpy as jnp
from jax.experimental.compilation_cache import compilation_cache
from llvmlite.binding import get_host_cpu_features

from firedamp.utils.caches import get_cache_directory

# By default XLA delegates small reductions to a library that is slow at them.
_CPU_OPTIONS = {"xla_cpu_experimental_ynn_fusion_type": "LIBRARY_FUSION_TYPE_INDIVIDUAL_DOT"}
_MAX_CACHE_BYTES = 200_000_000
_MIN_CACHED_COMPILE_SECONDS = 0.1  # JAX scans the whole cache for each new entry
# On arrays as small as training's, more threads are slower. GPU memory is not preallocated, since
# dynamics and other workers need it.
_STARTUP_ENVIRONMENT = {"PJRT_NPROC": "1", "XLA_PYTHON_CLIENT_PREALLOCATE": "false"}


def jit_compile(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Return `jax.jit(function, **options)` with firedamp's compiler options and disk cache."""
    initialize_jax()
    _enable_compilation_cache()
    return jax.jit(function, compiler_options=_get_compiler_options(), **options)


@cache
def initialize_jax() -> str:
    """Start JAX, and return the name of its default backend.

    XLA reads its environment variables only at start-up, so a program that has already used JAX
    keeps its own settings.
    """
    added = {name: value for name, value in _STARTUP_ENVIRONMENT.items() if name not in os.environ}
    os.environ.update(added)
    try:
        return jax.default_backend()
    finally:
        for name in added:
            del os.environ[name]


@cache
def _enable_compilation_cache() -> None:
    """Compiling a training step takes longer than the fit of one active-learning round."""
    if jax.config.values["jax_compilation_cache_dir"] is not None:
        return
    # The nodes of a cluster share a home directory, but may have different processors.
    processor = hashlib.sha256(get_host_cpu_features().flatten().encode()).hexdigest()[:8]
    jax.config.update("jax_compilation_cache_dir", str(get_cache_directory(f"jax-{processor}")))
    jax.config.update("jax_compilation_cache_max_size", _MAX_CACHE_BYTES)
    jax.config.update("jax_persistent_cache_min_compile_time_secs", _MIN_CACHED_COMPILE_SECONDS)
    compilation_cache.reset_cache()


@cache
def _get_compiler_options() -> dict[str, str]:
    """Return `_CPU_OPTIONS` if supported: they are experimental, and XLA rejects unknown ones."""
    try:
        jax.jit(jnp.negative, compiler_options=_CPU_OPTIONS)(1.0)
    except jax.errors.JaxRuntimeError:
        return {}
    return _CPU_OPTIONS
