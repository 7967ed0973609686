"""Stochastic velocity rescaling, which samples the canonical ensemble.

Bussi, Donadio and Parrinello, J. Chem. Phys. 126, 014101 (2007).
"""

import numpy as np

from firedamp.backends.jit import inline
from firedamp.md.rng import derive_key, draw_chi_squared, draw_normal_pair
from firedamp.md.thermostats.base import (
    Coefficients,
    ThermostatState,
    build_rescaling_kernel,
    get_energy_inflow,
)

GPU_KERNEL = "rescale"


@inline
def draw_coefficients(
    thermostat: ThermostatState, degrees_of_freedom: int, step: int
) -> Coefficients:
    """Return the noise at `step`: the offset is along the velocity, the increment normal to it."""
    inflow, key = get_energy_inflow(thermostat, step), derive_key(thermostat.seed, step)
    offset = np.sqrt(inflow) * draw_normal_pair(key, 0)[0]
    return thermostat.decay, offset, inflow * draw_chi_squared(key, 1, degrees_of_freedom - 1)


apply_thermostat = build_rescaling_kernel(draw_coefficients)
