"""Detection of atoms with more than `sel` neighbours, which DeePMD-kit would truncate."""

import numpy as np
from ase import Atoms

from firedamp.geometry.neighbours import find_pairs
from firedamp.potential.architecture import Imported
from firedamp.potential.card import ModelCard

SEL_OVERFLOW_MESSAGE = (
    "more neighbours than the model's `sel`. DeePMD-kit would drop the furthest and firedamp "
    "keeps them, so the two differ there, and the model was not trained for such densities."
)


def count_sel_overflows(card: ModelCard, atoms: Atoms) -> int:
    """Return how many of `atoms` exceed `sel` for some element; 0 unless the model is imported."""
    architecture = card.architecture
    if not isinstance(architecture, Imported):
        return 0
    pairs, element_count = find_pairs(atoms, architecture.cutoff), len(card.elements)
    bins = pairs.centre * element_count + card.get_atom_types(atoms.numbers)[pairs.neighbour]
    neighbour_counts = np.bincount(bins, minlength=len(atoms) * element_count).reshape(
        -1, element_count
    )
    return int((neighbour_counts > architecture.sel).any(axis=1).sum())
