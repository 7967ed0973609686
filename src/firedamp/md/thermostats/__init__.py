"""Thermostats. Each acts on the velocities once, before every step.

To add one, write the module `firedamp/md/thermostats/<name>.py` and add its name to
`ThermostatName`. `berendsen.py` is the shortest example. The module defines:

- `apply_thermostat(thermostat, integrator) -> float`, decorated with `inline`. It changes
  `integrator.velocities` in place, keeps the total momentum (or else the velocities of the fixed
  atoms) at zero, and returns the new kinetic energy in eV. The caller accumulates the change, so
  that the total energy minus the added energy is conserved with any thermostat. Random numbers
  come from `firedamp.md.rng`. `base.build_rescaling_kernel` makes one that scales all velocities.
- Optionally `VARIABLE_COUNT`, the length of `thermostat.variables`. These start at zero, persist
  between steps, and are stored in checkpoints.
- Optionally `GPU_KERNEL` and `draw_coefficients`, if one of the two GPU kernels that
  `base.Coefficients` describes can apply it. Without them, `device="cuda"` is refused.

The command line imports this file for its choices, so it must not import Numba.
"""

from typing import Literal

ThermostatName = Literal["bussi", "berendsen", "langevin", "none"]
