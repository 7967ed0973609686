"""No thermostat: the microcanonical ensemble."""

from firedamp.backends.jit import inline
from firedamp.md.integrator import KINETIC_ENERGY, IntegratorState
from firedamp.md.thermostats.base import Coefficients, ThermostatState

GPU_KERNEL = "rescale"


@inline
def draw_coefficients(
    thermostat: ThermostatState, degrees_of_freedom: int, step: int
) -> Coefficients:
    """Return the coefficients that leave the kinetic energy unchanged."""
    return 1.0, 0.0, 0.0


@inline
def apply_thermostat(thermostat: ThermostatState, integrator: IntegratorState) -> float:
    """Return the unchanged kinetic energy in eV."""
    return integrator.accumulators[KINETIC_ENERGY]
