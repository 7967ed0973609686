"""Validation that a frame's coordinates can be positions of its elements, in Å."""

import numpy as np
from ase import Atoms
from ase.data import atomic_names, atomic_numbers, chemical_symbols, covalent_radii

from firedamp.chemistry.bond_criteria import (
    MAX_LIGHT_BOND_RATIO,
    MIN_HEAVY_BOND_RATIO,
    OVERLAP_RATIO,
)
from firedamp.chemistry.elements import NOBLE_GASES, get_bond_radii
from firedamp.geometry.neighbours import find_pairs
from firedamp.utils.errors import InputError

_MAX_VIOLATING_FRACTION = 0.25  # of the atoms; a few may be in collisions
_HINT = (
    "These are no positions in Å: check that the file holds neither forces nor velocities, and "
    "check its length unit and its cell."
)

# A force field's atom name starts with its element, and may spell another: HO, CA, NE, OS.
_LIGHT_SYMBOLS = "HCNOSP"


def find_overlaps(atoms: Atoms) -> np.ndarray:
    """Return the atom indices [pair, 2] of the pairs that are closer than any collision gets."""
    radii = OVERLAP_RATIO * covalent_radii[atoms.numbers]
    first, second, vectors = find_pairs(atoms, 2 * radii.max())
    is_overlap = np.linalg.norm(vectors, axis=1) < radii[first] + radii[second]
    return np.column_stack([first, second])[is_overlap & (first < second)]


def check_overlaps(atoms: Atoms, frame_name: str) -> None:
    """Raise `InputError` if too many of `atoms` overlap for collisions to explain it."""
    pairs = find_overlaps(atoms)
    count = len(np.unique(pairs))
    if count > _MAX_VIOLATING_FRACTION * len(atoms):
        distance = atoms.get_distance(*pairs[0], mic=True)
        raise InputError(
            f"In {frame_name}, {count:,} of the {len(atoms):,} atoms overlap another, as at "
            f"{distance:.2f} Å. {_HINT}"
        )


def check_atom_labels(atoms: Atoms) -> None:
    """Raise `InputError` if the atoms of a two-letter element are bonded like its first letter."""
    symbols = [chemical_symbols[number] for number in np.unique(atoms.numbers)]
    symbols = [symbol for symbol in symbols if len(symbol) == 2 and symbol[0] in _LIGHT_SYMBOLS]
    if not symbols:
        return
    radii = get_bond_radii(atoms.numbers)
    centres, neighbours, vectors = find_pairs(atoms, 2.0)
    distances, misread = np.linalg.norm(vectors, axis=1), {}
    for symbol in symbols:
        is_element = atoms.numbers == atomic_numbers[symbol]
        limits = MAX_LIGHT_BOND_RATIO * (
            get_bond_radii([atomic_numbers[symbol[0]]]) + radii[neighbours]
        )
        if atomic_numbers[symbol] not in NOBLE_GASES:
            limits = np.minimum(limits, MIN_HEAVY_BOND_RATIO * (radii[centres] + radii[neighbours]))
        is_short = is_element[centres] & (distances < limits)
        if len(np.unique(centres[is_short])) > _MAX_VIOLATING_FRACTION * is_element.sum():
            misread[symbol] = np.median(distances[is_short])
    if misread:
        evidence = "; ".join(
            f"{symbol.upper()} was read as {atomic_names[atomic_numbers[symbol]].lower()}, but "
            f"lies only {distance:.2f} Å from its neighbours"
            for symbol, distance in misread.items()
        )
        type_map = ",".join(f"{symbol.upper()}={symbol[0]}" for symbol in misread)
        raise InputError(
            f"The label {evidence}. For a force field's atom names, give their elements as the "
            f'file spells them, as in `elements="{type_map}"`. Otherwise check that lengths are '
            "in Å."
        )
