"""The parameters of an MD run."""

from pydantic import Field

from firedamp.md.thermostats import ThermostatName
from firedamp.utils.settings import Settings


class MDConfig(Settings):
    """The parameters of the integrator, the thermostat, the barostat and the bias.

    Attributes:
        temperature: The thermostat's target at step 0, in K.
        ramp_to: The target at the end of a linear ramp and after it, in K.
        ramp_time_fs: The duration of that ramp.
        timestep_fs: The duration of one step.
        thermostat: The name of a module in `firedamp.md.thermostats`.
        coupling_fs: The relaxation time of the kinetic energy.
        seed: Seeds the random numbers of the thermostat and the barostat.
        pressure_bar: The barostat's target; None for a constant volume.
        hyperdynamics: Whether a bias on bond strain accelerates the run.
        force_interval: The steps between evaluations of the full model on the CPU, from
            `apply_force_interval`. Its inner model gives the forces in between.
    """

    temperature: float = Field(gt=0, le=20_000)
    ramp_to: float | None = Field(default=None, gt=0, le=20_000)
    ramp_time_fs: float | None = Field(default=None, gt=0)
    timestep_fs: float = Field(ge=1e-3, le=2)
    thermostat: ThermostatName
    coupling_fs: float = Field(ge=2)
    seed: int = Field(ge=0, lt=2**62)
    pressure_bar: float | None = Field(default=None, gt=0)
    hyperdynamics: bool = False
    force_interval: int = Field(default=1, ge=1, le=4)

    def count_steps(self, time_fs: float) -> int:
        """Return the number of steps that is closest to `time_fs`, and at least 1."""
        return max(round(time_fs / self.timestep_fs), 1)
