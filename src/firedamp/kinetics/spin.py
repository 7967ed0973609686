"""Detects spin-forbidden reactions, which MD on the lowest surface does not slow down."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import product

from rdkit import Chem

from firedamp.analysis.events import Reaction
from firedamp.chemistry.elements import VALENCES
from firedamp.chemistry.graphs import MolecularGraph
from firedamp.chemistry.species import Species, identify_species, load_catalogue
from firedamp.kinetics.stationary_points.electronic_states import (
    couple_multiplicities,
    get_electronic_state,
)

# The species whose reactivity differs from the number of unpaired electrons of their ground state.
_RADICAL_SITE_COUNTS = {"O2": 0, "COH": 3}
_RADICAL_SITE_COUNTS |= dict.fromkeys(["O3", "C2", "C3", "cC3H2", "HCOH", "H2CC"], 2)


def is_spin_forbidden(reaction: Reaction, species: Mapping[str, Species]) -> bool:
    """Return whether `reaction` must change the total spin; False if a ground state is unknown."""
    before, after = (_list_multiplicities(species[name] for name in side) for side in reaction)
    return bool(before and after) and before.isdisjoint(after)


def count_radical_sites(species: Species) -> int:
    """Return the number of free valences; 0 for a stable molecule, O2 and CO included."""
    if species.name in _RADICAL_SITE_COUNTS:
        return _RADICAL_SITE_COUNTS[species.name]
    counts = _get_unpaired_counts(species) or [0]
    # Lewis structures without charges make nitro groups diradicals.
    return counts[0] if "N" in species.composition else counts[-1]


def _list_multiplicities(molecules: Iterable[Species]) -> set[int]:
    """Return each 2S + 1 to which `molecules` can couple."""
    return {
        multiplicity
        for counts in product(*map(_get_unpaired_counts, molecules))
        for multiplicity in couple_multiplicities(count + 1 for count in counts)
    }


@lru_cache(maxsize=20_000)
def _get_unpaired_counts(species: Species) -> range:
    """Return the possible numbers of unpaired electrons: one for a species of the catalogue."""
    if species.has_isotopes and species.smiles:
        return _get_unpaired_counts(
            identify_species(MolecularGraph.from_key(species.key)._replace(isotopes=()))
        )
    if species.key in load_catalogue():
        multiplicity = get_electronic_state(species.graph).multiplicity
        return range(multiplicity - 1, multiplicity)
    atoms = list(Chem.MolFromSmiles(species.smiles, sanitize=False).GetAtoms())
    if not atoms or any(atom.GetAtomicNum() not in VALENCES for atom in atoms):
        return range(0)
    free_valences = 0
    for atom in atoms:
        atom.UpdatePropertyCache(strict=False)
        free_valences += abs(VALENCES[atom.GetAtomicNum()] - atom.GetTotalValence())
    return range(free_valences % 2, free_valences + 1, 2)
