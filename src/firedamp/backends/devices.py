"""Choosing between the CPU and a GPU. `import firedamp` loads this, so slow imports are local."""

import threading
from functools import cache
from typing import TYPE_CHECKING, Literal, get_args

from firedamp.backends.loggers import DEVICE_LOGGER
from firedamp.utils.errors import InputError
from firedamp.utils.optional_dependencies import require_extra

if TYPE_CHECKING:
    from firedamp.backends.cuda.device import Device

DeviceName = Literal["auto", "cpu", "cuda"]
DEFAULT_DEVICE: DeviceName = "auto"


def check_device(device: str) -> str:
    """Return `device` as a lower-case `DeviceName`, or raise `InputError`."""
    if (name := str(device).strip().lower()) not in get_args(DeviceName):
        raise InputError(f"`device` must be auto, cpu or cuda, not {device!r}.")
    return name


def find_gpu(device: str) -> "Device | None":
    """Return this thread's GPU if `device` is "cuda", and otherwise None, for the CPU.

    "auto" selects the CPU until the GPU kernels have been tested on hardware.
    """
    if device == "auto":
        log_device_message("Running on the CPU.")
    if device != "cuda":
        return None
    gpu = _get_gpu()
    log_device_message(f"Running on the {gpu.name}.")
    return gpu


def log_device_message(message: str) -> None:
    """Log which device is in use, to `DEVICE_LOGGER`."""
    import logging

    logging.getLogger(DEVICE_LOGGER).info(message)


def _get_gpu() -> "Device":
    return _get_thread_gpu(threading.get_ident())


@cache
def _get_thread_gpu(thread_id: int) -> "Device":
    """Return one device for each thread, because each records into its own CUDA stream."""
    require_extra("cuda", "Running on a GPU", "triton", "cuda", "cuda.bindings")
    from firedamp.backends.cuda.driver import CudaDevice

    return CudaDevice()
