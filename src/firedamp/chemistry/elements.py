"""The table of element data that firedamp adds to `ase.data` (symbols, masses, covalent radii)."""

from typing import NamedTuple

import numpy as np
from ase.data import covalent_radii


class ElementData(NamedTuple):
    """The bonding capacity of a light non-metal.

    Attributes:
        valence: Number of bonds in a neutral, closed-shell Lewis structure.
        typical_bond_order_sum: The usual sum of Pauling bond orders around an atom.
        max_bond_order_sum: A sum that only a collision exceeds, in any oxidation state.
        max_bonds: Most bonded neighbours that a stable MD run sustains; None for no limit.
        onium_bonds: Number of bonds in the onium cation (NH4+, H3O+).
        oxygen_demand: Molecules of O2 that one atom consumes on its way to CO2, H2O or SO2.
    """

    valence: int
    typical_bond_order_sum: float | None = None
    max_bond_order_sum: float | None = None
    max_bonds: int | None = None
    onium_bonds: int | None = None
    oxygen_demand: float = 0.0


# By atomic number. Metals are absent, since they take any number of neighbours.
ELEMENTS = {
    1: ElementData(1, 1, 1.7, max_bonds=2, oxygen_demand=0.25),  # H
    5: ElementData(3),  # B
    6: ElementData(4, 4, 5.6, max_bonds=5, oxygen_demand=1.0),  # C
    7: ElementData(3, 3.2, 5.2, max_bonds=4, onium_bonds=4),  # N
    8: ElementData(2, 2, 3.4, max_bonds=3, onium_bonds=3, oxygen_demand=-0.5),  # O
    9: ElementData(1, 1, 1.9),  # F
    14: ElementData(4, 4, 8),  # Si
    15: ElementData(3, 4, 8),  # P
    16: ElementData(2, 2, 9, oxygen_demand=1.0),  # S
    17: ElementData(1, 1, 12),  # Cl
}
VALENCES = {number: element.valence for number, element in ELEMENTS.items()}

NOBLE_GASES = 2, 10, 18, 36, 54, 86
INERT_GASES = NOBLE_GASES[:3]  # He, Ne and Ar; the heavier ones form fluorides and oxides

# Å, half of H2. The covalent radius would miss H-H bonds.
_HYDROGEN_BOND_RADIUS = 0.37
# Å, more than half of H2. Its hot vibrations would otherwise count as dissociation whenever the
# frames are in phase with them.
_HYDROGEN_TRACKING_RADIUS = 0.45
# Å, where the sum of covalent radii would miss a single bond, or the order of N2 or O2.
_SINGLE_BOND_LENGTHS = {
    (1, 1): 0.74,
    (7, 7): 1.5,
    (8, 8): 1.42,
    (8, 14): 1.62,
    (8, 15): 1.6,
    (8, 16): 1.57,
}


def get_bond_radii(numbers: np.ndarray | list[int]) -> np.ndarray:
    """Return the radii in Å, by which to find bonds in one frame, for atomic `numbers`."""
    return np.maximum(covalent_radii[numbers], _HYDROGEN_BOND_RADIUS)


def get_tracking_radii(numbers: np.ndarray | list[int]) -> np.ndarray:
    """Return the radii in Å, by which to track bonds, for atomic `numbers`; 0 for a noble gas."""
    radii = np.where(np.equal(numbers, 1), _HYDROGEN_TRACKING_RADIUS, covalent_radii[numbers])
    return np.where(np.isin(numbers, NOBLE_GASES), 0.0, radii)


def get_single_bond_length(first_number: int, second_number: int) -> float:
    """Return the length in Å of a bond of order 1 between two atomic numbers."""
    pair = min(first_number, second_number), max(first_number, second_number)
    radius_sum = covalent_radii[first_number] + covalent_radii[second_number]
    return _SINGLE_BOND_LENGTHS.get(pair, radius_sum)
