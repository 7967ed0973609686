"""Default values of public parameters. `import firedamp` loads this, so it imports no library."""

from firedamp.md.thermostats import ThermostatName

DEFAULT_TEMPERATURE = 3000.0  # K
DEFAULT_TIMESTEP = "0.5fs"
DEFAULT_THERMOSTAT: ThermostatName = "bussi"
DEFAULT_COUPLING = "100fs"
DEFAULT_SEED = 1
DEFAULT_FORCE_FIELD = "ffield.reax.cho"  # Chenoweth, van Duin and Goddard (2008)
