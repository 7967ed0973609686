"""Choosing the number of steps between evaluations of the full model."""

from firedamp.md.config import MDConfig
from firedamp.potential.model import Model
from firedamp.utils.errors import InputError

# The highest temperature in K for each interval, at a time step of up to `_MAX_TIMESTEP_FS`.
# `benchmarks/multiple_steps.py drift` measures the energy drift. An interval of 4 heats a burning
# gas even at 2000 K, and so does 2 at 4700 K.
_MAX_TEMPERATURES = {3: 3000.0, 2: 4000.0}
_MAX_TIMESTEP_FS = 0.5


def apply_force_interval[Config: MDConfig](
    config: Config, model: Model | None, requested: int | None
) -> Config:
    """Return `config` with the `requested` force interval, or for None with the longest safe one.

    Raises:
        InputError: `requested` is out of range, or above 1 in a run that cannot use it.
    """
    unmet_requirement = None
    if model is None or model.inner is None:
        unmet_requirement = "a model that has an inner model, such as the default one"
    elif config.hyperdynamics:
        unmet_requirement = "a run without `hyperdynamics`"
    if requested is None:
        requested = 1 if unmet_requirement else _choose_interval(config)
    config = config.from_options(**config.model_dump() | {"force_interval": requested})
    if unmet_requirement and config.force_interval > 1:
        raise InputError(
            f"`force_interval` cannot be {requested}: above 1, it needs {unmet_requirement}."
        )
    return config


def _choose_interval(config: MDConfig) -> int:
    if config.thermostat == "none":  # even a cold mixture may ignite, and pass every limit
        return 1
    temperature = max(config.temperature, config.ramp_to or 0)
    interval = max((n for n, limit in _MAX_TEMPERATURES.items() if temperature <= limit), default=1)
    return max(int(interval * min(_MAX_TIMESTEP_FS / config.timestep_fs, 1)), 1)
