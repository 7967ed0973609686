"""Langevin's thermostat: an exact Ornstein-Uhlenbeck step.

It acts in the frame of the centre of mass, or in that of the fixed atoms if there are any.
"""

import numpy as np

from firedamp.backends.jit import inline
from firedamp.md.integrator import STEP, IntegratorState
from firedamp.md.rng import derive_key, draw_normal_pair
from firedamp.md.thermostats.base import Coefficients, ThermostatState, get_energy_inflow

GPU_KERNEL = "langevin"


@inline
def draw_coefficients(
    thermostat: ThermostatState, degrees_of_freedom: int, step: int
) -> Coefficients:
    """Return the coefficients for `step`. The increment is the noise's variance at unit mass."""
    return thermostat.decay, 0.0, get_energy_inflow(thermostat, step) * 2


@inline
def apply_thermostat(thermostat: ThermostatState, integrator: IntegratorState) -> float:
    """Apply friction and noise to the velocities in place, and return the kinetic energy in eV."""
    step, v, masses = integrator.counters[STEP], integrator.velocities, integrator.masses
    decay, _, variance = draw_coefficients(thermostat, integrator.degrees_of_freedom, step)
    key, damping, twice_kinetic_energy = derive_key(thermostat.seed, step), np.sqrt(decay), 0.0
    has_fixed_atoms = False
    for axis in range(3):
        momentum = total_mass = next_noise = 0.0
        for atom, mass in enumerate(masses):
            noise = next_noise
            if atom % 2 == 0:
                noise, next_noise = draw_normal_pair(key, 3 * atom + axis)
            if integrator.is_fixed[atom]:
                has_fixed_atoms = True
                continue
            v[atom, axis] = damping * v[atom, axis] + np.sqrt(variance / mass) * noise
            momentum += mass * v[atom, axis]
            total_mass += mass
        frame_velocity = 0.0 if has_fixed_atoms else momentum / total_mass
        for atom, mass in enumerate(masses):
            v[atom, axis] -= frame_velocity
            twice_kinetic_energy += mass * v[atom, axis] ** 2
    return twice_kinetic_energy / 2
