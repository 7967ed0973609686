"""The state and the compiled functions that thermostats share."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from firedamp.backends.jit import inline
from firedamp.backends.simd import pointer
from firedamp.md.integrator import KINETIC_ENERGY, STEP, IntegratorState
from firedamp.utils.units import BOLTZMANN

# (decay, offset, increment): a thermostat's action at one step, independent of the atoms.
# The "rescale" GPU kernel takes the kinetic energy K to (√(decay K) + offset)² + increment.
# The "langevin" kernel takes a velocity v to √decay v + √(increment / m) ξ, with normal ξ.
type Coefficients = tuple[float, float, float]


class ThermostatState(NamedTuple):
    """The parameters and variables of any thermostat."""

    type_index: int  # into the names in `ThermostatName`
    initial_temperature: float  # K
    final_temperature: float  # K, from step `ramp_steps` on
    ramp_steps: int
    coupling: float  # τ in fs, the relaxation time of the kinetic energy
    decay: float  # exp(-Δt / τ), the fraction of the kinetic energy that a step retains
    seed: int
    variables: np.ndarray  # [VARIABLE_COUNT]


@inline
def get_thermal_energy(thermostat: ThermostatState, step: int) -> float:
    """Return kT in eV for the target temperature at `step`."""
    ramp_height = thermostat.final_temperature - thermostat.initial_temperature
    rise = ramp_height * min(step / thermostat.ramp_steps, 1.0)
    return BOLTZMANN * (thermostat.initial_temperature + rise)


@inline
def get_energy_inflow(thermostat: ThermostatState, step: int) -> float:
    """Return the mean energy per degree of freedom (eV) that balances `decay` at `step`."""
    return (1 - thermostat.decay) * get_thermal_energy(thermostat, step) / 2


def build_rescaling_kernel(
    draw_coefficients: Callable[[ThermostatState, int, int], Coefficients],
) -> Callable[[ThermostatState, IntegratorState], float]:
    """Return an `apply_thermostat` that scales all velocities as the "rescale" GPU kernel does."""

    @inline
    def rescale_velocities(thermostat: ThermostatState, integrator: IntegratorState) -> float:
        old_energy, step = integrator.accumulators[KINETIC_ENERGY], integrator.counters[STEP]
        if old_energy == 0:
            return old_energy
        degrees_of_freedom = integrator.degrees_of_freedom
        decay, offset, increment = draw_coefficients(thermostat, degrees_of_freedom, step)
        new_energy = (np.sqrt(decay * old_energy) + offset) ** 2 + increment
        velocities, factor = pointer(integrator.velocities), np.sqrt(new_energy / old_energy)
        for index in range(integrator.velocities.size):
            velocities[index] *= factor
        return new_energy

    return rescale_velocities
