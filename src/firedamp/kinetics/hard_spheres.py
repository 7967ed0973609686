"""The collision rate of hard spheres, from which capture rates and collision limits follow."""

from collections.abc import Sequence

import numpy as np
from scipy import constants


def compute_hard_sphere_rate(
    masses: Sequence[float], diameter: float, temperatures: np.ndarray, *, is_identical: bool
) -> np.ndarray:
    """Return the rate constant [temperature] of collisions, in cm³/(mol s).

    Args:
        masses: Those of the two molecules, in amu.
        diameter: The distance of their centres at contact, in Å.
        temperatures: [temperature] in K.
        is_identical: Whether they are of one species, so that a collision is one event for two
            of its molecules. That halves the rate constant.
    """
    reduced_mass = constants.atomic_mass / sum(1 / mass for mass in masses)
    speeds = np.sqrt(8 * constants.k * temperatures / (np.pi * reduced_mass))
    cross_section = np.pi * (diameter * constants.angstrom) ** 2 / (2 if is_identical else 1)
    return constants.N_A * cross_section * speeds / constants.centi**3
