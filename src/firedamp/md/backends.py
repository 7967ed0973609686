"""Moving MD engines to the device that is to run them."""

from collections.abc import Sequence
from typing import NamedTuple

from firedamp.backends.devices import find_gpu
from firedamp.md.cpu.engine import CpuEngine
from firedamp.md.state import MDEngine, PauseSchedule
from firedamp.md.thermostats.dispatch import get_gpu_kernel
from firedamp.potential.model import Model
from firedamp.utils.errors import InputError


class DeviceConfig(NamedTuple):
    """Where a run executes."""

    device: str  # "auto", "cpu" or "cuda"
    threads: int | None = None  # the maximum number of CPU threads; None for all


def check_device_support(device: str, engine: CpuEngine) -> None:
    """Raise an `InputError` that names any feature of `engine` that `device` lacks."""
    if device != "cuda":
        return
    get_gpu_kernel(engine.state.thermostat)
    features = {
        "A calculator or a bias potential is": not engine.is_fused,
        "`hyperdynamics` is": engine.config.hyperdynamics,
        "`barostat` is": engine.config.pressure_bar is not None,
        "Fixed atoms are": engine.state.integrator.is_fixed.any(),
    }
    for subject, is_used in features.items():
        if is_used:
            raise InputError(f'{subject} not implemented on a GPU. Use `device="cpu"`.')


def move_to_device(
    device: str,
    model: Model | None,
    engines: Sequence[CpuEngine],
    schedule: PauseSchedule | None = None,
) -> Sequence[MDEngine]:
    """Return engines that continue the runs of `engines` on `device`.

    On the CPU they are the same objects. On a GPU they form one `ReplicaBatch` with `model`, which
    runs ahead according to `schedule`.

    Raises:
        InputError: If a GPU is requested for a feature that its engine lacks.
    """
    for engine in engines:
        check_device_support(device, engine)
    if (gpu := find_gpu(device)) is None:
        return engines
    from firedamp.md.gpu.engine import GpuEngine
    from firedamp.md.gpu.replica_batch import ReplicaBatch

    assert model is not None  # an engine without one is not fused
    batch = ReplicaBatch(gpu, model, engines, schedule or PauseSchedule())
    return [GpuEngine(batch, index, engine.state) for index, engine in enumerate(engines)]
