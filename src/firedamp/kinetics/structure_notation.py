"""Read molecular graphs from SMILES, InChI, RMG adjacency lists and condensed formulas.

Each function returns canonical keys, and only those of graphs with the expected composition.
"""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import product

from ase.data import atomic_numbers, chemical_symbols
from rdkit import Chem, rdBase

from firedamp.chemistry.elements import VALENCES
from firedamp.chemistry.graphs import (
    MolecularGraph,
    build_lewis_structure,
    compute_canonical_key,
)

type Composition = Mapping[str, float]

# Groups at the start of a name, as condensed formulas; "@" stands for phenyl.
_LEADING_GROUPS = {
    "C2H5": "CH3CH2",
    "C2H3": "CH2CH",
    "C2HC": "CHCC",
    "NC3H7": "CH3CH2CH2",
    "IC3H7": "CH3CH(CH3)",
    "AC3H5": "CH2CHCH2",
    "PC4H9": "CH3CH2CH2CH2",
    "NC4H9": "CH3CH2CH2CH2",
    "SC4H9": "CH3CH2CH(CH3)",
    "IC4H9": "CH3CH(CH3)CH2",
    "TC4H9": "CH3C(CH3)(CH3)",
    "C6H5": "@",
}
_GROUP_SMILES = {"@": "[C]9([CH][CH][CH][CH][CH]9)", "NO2": "[N]([O])[O]"}
_TOKEN = re.compile(r"[()@]|(?<=.)NO2$|[CNOS](?:H\d?)?")
_MAX_OXYGEN_COUNT = 6  # each can be read in two ways


def parse_identifier(text: str, composition: Composition) -> set[str]:
    """Return the key of the SMILES or InChI in `text`, or nothing if it is neither."""
    with rdBase.BlockLogs():
        if not text.startswith("InChI="):
            molecule = Chem.MolFromSmiles(text, sanitize=False) if text.isascii() else None
        elif "N" in composition and "(H" in text:
            return set()  # a mobile hydrogen: the InChI covers several tautomers
        else:
            molecule = Chem.MolFromInchi(text, sanitize=False)
        if not molecule or any(atom.GetIsotope() for atom in molecule.GetAtoms()):
            return set()
        molecule.UpdatePropertyCache(strict=False)
        return _select_key(MolecularGraph.from_rdkit(Chem.AddHs(molecule)), composition)


def parse_adjacency_list(text: str, composition: Composition) -> set[str]:
    """Return the key of an RMG adjacency list that has explicit hydrogen atoms."""
    rows = re.findall(r"(?m)^\s*(\d+)\s+(?:\*\d*\s+)?([A-Z][a-z]?)\s+u\d(.*)", text)
    indices = {label: index for index, (label, _, _) in enumerate(rows)}
    bonds = tuple(
        (indices[label], indices[neighbour])
        for label, _, fields in rows
        for neighbour in set(re.findall(r"\{(\d+),", fields))
        if indices[label] < indices.get(neighbour, -1)
    )
    numbers = tuple(atomic_numbers.get(symbol, 0) for _, symbol, _ in rows)
    return _select_key(MolecularGraph(numbers, bonds), composition)


def parse_condensed_formula(name: str, composition: Composition) -> set[str]:
    """Return the keys that an upper-case name such as HOCH2O2, O2CHO or C2H3OO can mean.

    An oxygen is in the chain (CH3OCH3) or beside it (CH3COCH3). Of the readings that keep to the
    valences, those with the fewest unpaired electrons are returned.
    """
    tokens = _tokenize(name)
    if not tokens or composition.get("O", 0) > _MAX_OXYGEN_COUNT:
        return set()
    readings = []
    for previous, token in zip(["", *tokens], tokens, strict=False):
        smiles = _GROUP_SMILES.get(token, token if token in "()" else f"[{token}]")
        can_branch = token in {"O", "OH"} and previous[:1] in {"C", "S", ")"}
        readings.append([smiles, f"({smiles})"] if can_branch else [smiles])
    keys = set().union(*(parse_identifier("".join(r), composition) for r in product(*readings)))
    keys = {key for key in keys if not is_hypervalent(MolecularGraph.from_key(key))}
    if len(keys) <= 1:
        return keys
    unpaired_counts = {
        key: sum(atom.GetNumRadicalElectrons() for atom in build_lewis_structure(key).GetAtoms())
        for key in keys
    }
    return {key for key in keys if unpaired_counts[key] == min(unpaired_counts.values())}


def is_hypervalent(graph: MolecularGraph) -> bool:
    """Return whether an atom has more neighbours than its usual valence."""
    pairs = zip(graph.numbers, graph.get_adjacency_list(), strict=True)
    return any(len(bonded) > VALENCES.get(number, len(bonded)) for number, bonded in pairs)


def _tokenize(name: str) -> list[str]:
    """Split into parentheses and heavy atoms with their hydrogens; empty if that is impossible."""
    for group, expanded in _LEADING_GROUPS.items():
        name = re.sub(rf"^{group}(?!\d)", expanded, name)
    name = re.sub(r"^(H\d?)([CNOS])(?![H\d])", r"\2\1", name)  # H2NO to NH2O
    name = re.sub(r"^HO2", "OHO", name)
    name = re.sub(r"(?<!N)O2|^O2|O2(?!$)", "OO", name)
    tokens = _TOKEN.findall(name)
    return tokens if "".join(tokens) == name else []


def _select_key(graph: MolecularGraph, composition: Composition) -> set[str]:
    actual = Counter(chemical_symbols[number] for number in graph.numbers)
    return {compute_canonical_key(graph)} if dict(actual) == dict(composition) else set()
