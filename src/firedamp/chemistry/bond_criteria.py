"""Every criterion for whether two atoms are bonded or too close, each with its reason.

A *ratio* is a distance divided by the sum of the two atoms' radii. The radii are ASE's covalent
radii, or a variant from `firedamp.chemistry.elements`:

| Radii                | Hydrogen | Used for                                         |
|----------------------|----------|--------------------------------------------------|
| `covalent_radii`     | 0.31 Å   | equilibrium geometries, overlaps in files        |
| `get_bond_radii`     | 0.37 Å   | a single frame, which has no history             |
| `get_tracking_radii` | 0.45 Å   | bonds that are tracked through a hot trajectory  |

The criteria differ because a missed bond and a false bond cost each task differently.

This module must not import NumPy, since the command line's signatures read its defaults.
"""

from typing import NamedTuple

# --- Bonds in a trajectory (tracking radii) ---

FORMATION_RATIO = 1.25


class BondCriteria(NamedTuple):
    """The hysteresis by which bonds are tracked.

    Attributes:
        formation_ratio: Two atoms become linked below this ratio.
        breaking_ratio: They stay linked up to this ratio.
        lifetime: Time in fs that a bond or a molecule must last. The default is two vibrations
            of O2.
    """

    formation_ratio: float = FORMATION_RATIO
    breaking_ratio: float = 1.65
    lifetime: float = 50.0


DEFAULT_CRITERIA = BondCriteria()

# A 1,3 pair separates at this fraction of the way from the formation to the breaking distance.
# For C-C that is 2.02 Å: above a hot ring's vibrations, and below cyclobutene's diagonal of 2.1 Å.
RING_OPENING_FRACTION = 0.2

# The same hysteresis for a file that lists ReaxFF bond orders.
FORMATION_ORDER, BREAKING_ORDER = 0.5, 0.3

# --- Bonds in a single frame (bond radii; the default is FORMATION_RATIO) ---

# Cluster extraction. It is generous, since a cut bond would create two false radicals.
CLUSTER_BOND_RATIO = 1.35

# The search for the lowest spin state treats a stretched bond both as broken and as intact.
SPIN_SEARCH_RATIOS = FORMATION_RATIO, 1.4

# The paper's spin rule takes Open Babel's bonds: the sum of the radii plus this length in Å.
OPEN_BABEL_TOLERANCE = 0.45

# --- Bonds in an equilibrium geometry (covalent radii) ---

# Nothing vibrates there, so H2 at 0.74 Å needs no larger radius.
EQUILIBRIUM_BOND_RATIO = 1.25

# --- Validation of the elements that a file is said to hold ---

# A pair adds to an atom's bond order sum below this multiple of `get_single_bond_length`. It is
# strict, so that collisions do not count against a correct type map.
TYPE_MAP_BOND_RATIO = 1.2
# An inert gas has no bond that could bring a neighbour within this multiple of that length.
INERT_OVERLAP_RATIO = 0.9

# Å, the shortest bond of each pair of elements. Heat only lengthens the mean of a bond.
SHORTEST_BOND_LENGTHS = {
    (1, 1): 0.74,  # H2
    (1, 6): 1.06,  # C2H2
    (1, 7): 1.01,  # NH3
    (1, 8): 0.96,  # H2O
    (6, 6): 1.2,  # C2H2
    (6, 7): 1.15,  # HCN
    (6, 8): 1.13,  # CO
    (7, 7): 1.1,  # N2
    (7, 8): 1.15,  # NO
    (8, 8): 1.21,  # O2
}

# An atom name such as CA may be a light element (C) or a heavy one (Ca). In bond radii, a bond
# of the light one is below the first ratio, and a bond of the heavy one above the second, except
# in some metal oxo groups.
MAX_LIGHT_BOND_RATIO, MIN_HEAVY_BOND_RATIO = 1.12, 0.7

# --- Close contacts ---

# Atoms in a file overlap (covalent radii). This is 0.34 Å for H2 and 0.78 Å for N2, which is
# inside the turning point of a molecule that has enough energy to dissociate.
OVERLAP_RATIO = 0.55

# The closest generated training geometry (bond radii). Below it, the potential's ZBL wall holds.
MIN_TRAINING_RATIO = 0.5

# MD has become unstable (bond radii). Reaching this takes over 10 eV for any pair of C, H and O.
IMPOSSIBLE_CONTACT_RATIO = 0.42

# A geometry from an unstable run is not worth a label below this ratio (bond radii).
MIN_CANDIDATE_RATIO = 0.4

# Å. Closer atoms in a labelled structure are a mistake in the file, whatever their elements.
MIN_LABEL_DISTANCE = 0.2
