"""Selecting a thermostat's module by name in Python, and by `type_index` in compiled code.

All thermostats are compiled into one step loop, so a change of thermostat compiles nothing.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any, get_args

import numpy as np

from firedamp.backends.jit import inline, kernel
from firedamp.md import thermostats  # this form makes the compile cache follow every module in it
from firedamp.md.config import MDConfig
from firedamp.md.integrator import ADDED_ENERGY, KINETIC_ENERGY, IntegratorState
from firedamp.md.thermostats.base import ThermostatState
from firedamp.utils.errors import InputError

_NAMES = get_args(thermostats.ThermostatName)
_MODULES = [import_module(f"{thermostats.__name__}.{name}") for name in _NAMES]


def create_thermostat(config: MDConfig) -> ThermostatState:
    """Return the state at step 0 of the thermostat that `config` names."""
    type_index = _NAMES.index(config.thermostat)
    return ThermostatState(
        type_index=type_index,
        initial_temperature=config.temperature,
        final_temperature=config.ramp_to or config.temperature,
        ramp_steps=config.count_steps(config.ramp_time_fs or 0),
        coupling=config.coupling_fs,
        decay=float(np.exp(-config.timestep_fs / config.coupling_fs)),
        seed=config.seed,
        variables=np.zeros(getattr(_MODULES[type_index], "VARIABLE_COUNT", 0)),
    )


def get_gpu_kernel(thermostat: ThermostatState) -> str:
    """Return "rescale" or "langevin". Raises `InputError` if the thermostat has no GPU form."""
    module = _MODULES[thermostat.type_index]
    if not hasattr(module, "GPU_KERNEL"):
        raise InputError(
            f'`thermostat="{_NAMES[thermostat.type_index]}"` is not implemented on a GPU. '
            'Use `device="cpu"`, or another thermostat.'
        )
    return module.GPU_KERNEL


def _build_switch(function_name: str, *, is_required: bool) -> Callable[..., Any]:
    """Return a kernel that calls that function of the module selected by its first argument."""
    (_, switch), *cases = [
        (type_index, getattr(module, function_name))
        for type_index, module in enumerate(_MODULES)
        if is_required or hasattr(module, function_name)
    ]
    for type_index, function in cases:
        switch = _add_case(type_index, function, switch)
    return switch


def _add_case(
    type_index: int, function: Callable[..., Any], default: Callable[..., Any]
) -> Callable[..., Any]:
    @inline
    def call_case(thermostat: ThermostatState, *arguments: Any) -> Any:
        if thermostat.type_index == type_index:
            return function(thermostat, *arguments)
        return default(thermostat, *arguments)

    return call_case


draw_coefficients = _build_switch("draw_coefficients", is_required=False)
_apply_selected = _build_switch("apply_thermostat", is_required=True)


@kernel
def apply_thermostat(thermostat: ThermostatState, integrator: IntegratorState) -> None:
    """Apply the selected thermostat to the velocities, and accumulate the energy that it adds."""
    old_energy = integrator.accumulators[KINETIC_ENERGY]
    new_energy = _apply_selected(thermostat, integrator)
    integrator.accumulators[KINETIC_ENERGY] = new_energy
    integrator.accumulators[ADDED_ENERGY] += new_energy - old_energy
