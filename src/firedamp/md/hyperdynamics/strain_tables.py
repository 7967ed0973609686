"""Learning the strain energy of each class of bonds and contacts from the mean force along them.

As in the adaptive biasing force method (Darve and Pohorille, 2001), the mean tension at a given
length is the derivative of the free energy, whatever bias led there.
"""

import numpy as np

from firedamp.md.hyperdynamics.kernels import SAMPLE_COUNT, STRAIN, STRAIN_SLOPE, TENSION_SUM

KNOT_COUNT = 64  # from zero to the breaking distance
# The fraction of the strain energy that the bias cancels. The rest returns a bond to its minimum,
# where the clock advances.
_CANCELLED_FRACTION = 0.9
# A typical single bond and a typical contact, for lengths that have not been sampled.
_PRIOR_BOND_CONSTANT, _PRIOR_CONTACT_CONSTANT, _PRIOR_MAX_FORCE = 20.0, 5.0, 3.0  # eV/Å², eV/Å
_PRIOR_SAMPLE_COUNT = 30
_MAX_SAMPLE_COUNT = 5000  # of one knot; older samples fade, since the mixture changes


def update_strain_tables(
    tables: np.ndarray, knot_spacing: np.ndarray, is_contact: np.ndarray, thermal_energy: float
) -> None:
    """Recompute the strain energies in `tables` from the tensions sampled so far.

    Args:
        tables: [class, knot, 4] as in `BiasState`.
        knot_spacing: [class] in Å.
        is_contact: [class] whether it is a class of contacts, and not of bonds.
        thermal_energy: kT in eV.
    """
    sums, counts = tables[..., TENSION_SUM], tables[..., SAMPLE_COUNT]
    fading = _MAX_SAMPLE_COUNT / np.maximum(counts, _MAX_SAMPLE_COUNT)
    sums *= fading
    counts *= fading
    # A bond's rest length is where the sampled tensions turn from compressive to tensile. A contact
    # is at rest at its last knot, and is strained by compression.
    rest_knots = np.where(is_contact, KNOT_COUNT - 1, np.cumsum(sums, axis=1).argmin(axis=1))
    signs = np.where(is_contact, -1, 1)[:, None]
    strains = signs * (np.arange(KNOT_COUNT) - rest_knots[:, None]) * knot_spacing[:, None]
    force_constants = np.where(is_contact, _PRIOR_CONTACT_CONSTANT, _PRIOR_BOND_CONSTANT)
    prior = np.clip(force_constants[:, None] * strains, 0, _PRIOR_MAX_FORCE)
    forces = (signs * sums + _PRIOR_SAMPLE_COUNT * prior) / (counts + _PRIOR_SAMPLE_COUNT)
    is_strained = (strains > 0) & (rest_knots > 0)[:, None]  # not until the rest length is known
    slopes = signs * forces.clip(0) * is_strained
    slopes *= knot_spacing[:, None] * (_CANCELLED_FRACTION / thermal_energy)
    integrals = np.cumsum(slopes, axis=1) - slopes / 2
    tables[..., STRAIN_SLOPE] = slopes
    tables[..., STRAIN] = integrals - np.take_along_axis(integrals, rest_knots[:, None], axis=1)
