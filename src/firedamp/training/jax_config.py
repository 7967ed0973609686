"""Selecting the JAX device that training runs on."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import jax
import jax.numpy as jnp

from firedamp.backends.devices import log_device_message
from firedamp.potential.jax.compilation import initialize_jax
from firedamp.utils.errors import InputError


def get_jax_platform() -> str:
    """Return the platform of the current default device: "cpu" or "gpu"."""
    initialize_jax()
    return jnp.zeros(()).devices().pop().platform


def get_training_device(device: str) -> Any:
    """Return the JAX device for auto, cpu or cuda, or raise `InputError` if there is none."""
    if initialize_jax() != "gpu" and device == "cuda":
        raise InputError(
            "JAX finds no GPU to train on. It needs an NVIDIA GPU and the train-cuda extra. In a "
            'clone: pip install ".[train-cuda]"'
        )
    jax_device = jax.devices("gpu" if device == "cuda" else "cpu")[0]
    if device != "cpu":
        name = jax_device.device_kind if device == "cuda" else "CPU"
        log_device_message(f"Training on the {name}.")
    return jax_device


@contextmanager
def use_training_device(device: str) -> Iterator[None]:
    """Make `device` JAX's default, with full float32 matrix products in place of a GPU's TF32."""
    precision = "highest" if device == "cuda" else None
    with jax.default_device(get_training_device(device)), jax.default_matmul_precision(precision):
        yield


def run_on_device[Result](device: str, task: Callable[[], Result]) -> Result:
    """Return `task()`, called under `use_training_device`."""
    with use_training_device(device):
        return task()
