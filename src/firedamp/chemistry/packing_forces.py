"""The compiled terms of the soft force field with which flexible molecules are packed.

Each adds its forces to `forces` [atom, 3], in units of the stiffness of a contact times 1 Å.
"""

import numpy as np

from firedamp.backends.jit import entry


@entry
def add_pair_forces(
    positions: np.ndarray, pairs: np.ndarray, parameters: np.ndarray, forces: np.ndarray
) -> None:
    """Add harmonic springs between the atom indices `pairs` [pair, 2].

    `parameters` [pair, 6] has the rest length in Å, the stiffness under compression and under
    tension, and the lattice vector in Å of the second atom's image.
    """
    for row in range(len(pairs)):
        first, second = pairs[row, 0], pairs[row, 1]
        x = positions[second, 0] - positions[first, 0] + parameters[row, 3]
        y = positions[second, 1] - positions[first, 1] + parameters[row, 4]
        z = positions[second, 2] - positions[first, 2] + parameters[row, 5]
        squared, rest_length = x * x + y * y + z * z + 1e-12, parameters[row, 0]
        stiffness = parameters[row, 1 if squared < rest_length**2 else 2]
        if stiffness:
            factor = stiffness * (rest_length / np.sqrt(squared) - 1)
            forces[first, 0] -= factor * x
            forces[first, 1] -= factor * y
            forces[first, 2] -= factor * z
            forces[second, 0] += factor * x
            forces[second, 1] += factor * y
            forces[second, 2] += factor * z


@entry
def add_volume_forces(
    positions: np.ndarray,
    centres: np.ndarray,
    parameters: np.ndarray,
    forces: np.ndarray,
) -> None:
    """Restrain triple products of bond vectors, which keeps centres planar or of one handedness.

    `centres` [centre, 4] has an atom's index and those of three neighbours. `parameters`
    [centre, 2] has the rest volume in Å³, and the stiffness in Å⁻⁴.
    """
    for row in range(len(centres)):
        centre, volume = centres[row, 0], 0.0
        for is_force_pass in (False, True):
            for corner in range(3 if is_force_pass else 1):
                atom = centres[row, 1 + corner]
                left, right = centres[row, 1 + (corner + 1) % 3], centres[row, 1 + (corner + 2) % 3]
                for x, y, z in (0, 1, 2), (1, 2, 0), (2, 0, 1):
                    origin_y, origin_z = positions[centre, y], positions[centre, z]
                    gradient = (positions[left, y] - origin_y) * (positions[right, z] - origin_z)
                    gradient -= (positions[left, z] - origin_z) * (positions[right, y] - origin_y)
                    if is_force_pass:
                        force = parameters[row, 1] * (parameters[row, 0] - volume) * gradient
                        forces[atom, x] += force
                        forces[centre, x] -= force
                    else:
                        volume += (positions[atom, x] - positions[centre, x]) * gradient
