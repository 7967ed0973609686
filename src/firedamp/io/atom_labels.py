"""The choice between numeric types and type labels, and the masses that a frame's labels imply."""

import numpy as np
from ase.data import atomic_masses, atomic_numbers

from firedamp.io.element_inference import TypeMap, infer_elements
from firedamp.io.frames import ATOM_MASS, ELEMENT, MASS, SPECIES, TYPE, TYPE_LABEL, LabelColumns
from firedamp.io.tokenizer import decode_token, encode_tokens
from firedamp.utils.errors import InputError

_HYDROGEN_ISOTOPE_MASSES = {b"D": 2.01410178, b"T": 3.01604928}  # amu
_ISOTOPE_MASS_DIFFERENCE = 0.3  # amu; a rounded atomic weight differs by less


def resolve_type_labels(
    labels: LabelColumns, type_map: TypeMap | None, source: str
) -> LabelColumns:
    """Return `labels` with a single column of types: the numeric types or their labels.

    The labels are used if `type_map` names them, or if they are all that identifies the elements.
    Masses take precedence, since a force field's `Ho` is a hydroxyl hydrogen.
    """
    if TYPE_LABEL not in labels:
        return labels
    numeric = {role: values for role, values in labels.items() if role != TYPE_LABEL}
    named = numeric | {TYPE: labels[TYPE_LABEL]}
    if TYPE not in numeric:
        return named
    unique_bits = np.unique(labels[TYPE_LABEL].view(np.int64))
    names = {decode_token(value) for value in unique_bits.view(np.float64)}
    if type_map is not None and type_map.by_name:
        return named if names & type_map.by_name.keys() else numeric
    if _identifies_elements(numeric, source):
        return numeric
    return named if type_map is None or names <= atomic_numbers.keys() else numeric


def _identifies_elements(labels: LabelColumns, source: str) -> bool:
    try:
        infer_elements(labels, len(labels[TYPE]), None, source)
    except InputError:
        return False
    return True


def get_stated_masses(labels: LabelColumns, numbers: np.ndarray) -> np.ndarray | None:
    """Return [atom] masses in amu from a mass column or the symbols D and T; None without either.

    Args:
        labels: A record's labels.
        numbers: [atom] atomic numbers, in the same order.
    """
    for role in ATOM_MASS, MASS:
        if role in labels:
            return labels[role].copy()
    masses = atomic_masses[numbers]
    for role in labels.keys() & {ELEMENT, SPECIES, TYPE}:
        for symbol, mass in _HYDROGEN_ISOTOPE_MASSES.items():
            (bits,) = encode_tokens(np.array([symbol])).view(np.int64)
            masses[(labels[role].view(np.int64) == bits) & (numbers == 1)] = mass
    return None if np.array_equal(masses, atomic_masses[numbers]) else masses


def has_isotopes(masses: np.ndarray, numbers: np.ndarray) -> bool:
    """Return whether any of the [atom] `masses` differs from its element's atomic weight."""
    return bool((abs(masses - atomic_masses[numbers]) > _ISOTOPE_MASS_DIFFERENCE).any())
