"""Berendsen's thermostat: the kinetic energy relaxes exponentially, with too little variance."""

from firedamp.backends.jit import inline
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
    """Return the coefficients for `step`, which are not random."""
    return thermostat.decay, 0.0, get_energy_inflow(thermostat, step) * degrees_of_freedom


apply_thermostat = build_rescaling_kernel(draw_coefficients)
