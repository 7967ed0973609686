"""Which atoms are isotopic labels, and how a species' name writes them."""

import numpy as np
from ase.data import atomic_masses, chemical_symbols

_HYDROGEN_SYMBOLS = {2: "D", 3: "T"}
_MAX_MASS_NUMBER = 999


def get_isotopes(numbers: np.ndarray, masses: np.ndarray | None) -> np.ndarray:
    """Return each atom's mass number, or 0 if its mass is within 0.5 u of the standard weight.

    Args:
        numbers: [atom] atomic numbers.
        masses: [atom] in u, or None for standard weights.
    """
    if masses is None:
        return np.zeros(len(numbers), np.int16)
    is_labelled = abs(masses - atomic_masses[numbers]) >= 0.5
    return np.where(is_labelled, np.rint(masses).clip(1, _MAX_MASS_NUMBER), 0).astype(np.int16)


def get_symbol(number: int, isotope: int) -> str:
    """Return C, D, T or [13C] for an atomic number and a mass number (0 if unlabelled)."""
    if not isotope:
        return chemical_symbols[number]
    if number == 1 and isotope in _HYDROGEN_SYMBOLS:
        return _HYDROGEN_SYMBOLS[isotope]
    return f"[{isotope}{chemical_symbols[number]}]"
