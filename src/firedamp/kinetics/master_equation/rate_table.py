"""The rate constants of one step on a grid of temperatures and pressures."""

from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True, eq=False)
class RateTable:
    """Rate constants in cm³, mol and s, of the order of the step without its third body.

    Attributes:
        rate_constants: [temperature, pressure].
        method: How they were computed.
        uncertainty_factor: The factor that this method contributes. For a step over a saddle
            point, it excludes the uncertainty of the high-pressure limit.
        deviation: The largest committee deviation of the species, in eV/Å.
        high_pressure_limit: [temperature], for an association, dissociation or isomerisation.
        low_pressure_limit: [temperature] k / [bath] at zero pressure, for those steps.
        efficiencies: The low-pressure limit in each collider over that in the bath gas, by
            SMILES string, for those steps.
    """

    rate_constants: np.ndarray
    method: str
    uncertainty_factor: float
    deviation: float = 0.0
    high_pressure_limit: np.ndarray | None = None
    low_pressure_limit: np.ndarray | None = None
    efficiencies: dict[str, float] = field(default_factory=dict)
