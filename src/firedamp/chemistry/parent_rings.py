"""Names of substituted aromatic ring systems, such as naphthalene-1-OH, and their inverse.

After a locant, a group replaces a hydrogen atom of the parent, `yl` removes one, and `H` adds one.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from rdkit import Chem

from firedamp.chemistry.graphs import MolecularGraph

# The SMILES string of each parent, and the IUPAC locants of its atoms in that order.
_PARENTS = {
    "benzene": ("c1ccccc1", "1 2 3 4 5 6"),
    "indene": ("C1C=Cc2ccccc12", "1 2 3 3a 4 5 6 7 7a"),
    "indane": ("C1CCc2ccccc12", "1 2 3 3a 4 5 6 7 7a"),
    "benzofuran": ("o1ccc2ccccc12", "1 2 3 3a 4 5 6 7 7a"),
    "naphthalene": ("c1cccc2ccccc12", "1 2 3 4 4a 5 6 7 8 8a"),
    "tetralin": ("C1CCCc2ccccc12", "1 2 3 4 4a 5 6 7 8 8a"),
    "decalin": ("C1CCCC2CCCCC12", "1 2 3 4 4a 5 6 7 8 8a"),
    "azulene": ("c1ccc2cccccc12", "1 2 3 3a 4 5 6 7 8 8a"),
    "acenaphthylene": ("C1=Cc2cccc3cccc1c23", "1 2 2a 3 4 5 5a 6 7 8 8a 8b"),
    "fluorene": ("c1cccc2c3ccccc3Cc12", "1 2 3 4 4a 4b 5 6 7 8 8a 9 9a"),
    "phenanthrene": ("c1cccc2c3ccccc3ccc12", "1 2 3 4 4a 4b 5 6 7 8 8a 9 10 10a"),
    "anthracene": ("c1cccc2cc3ccccc3cc12", "1 2 3 4 4a 10 10a 5 6 7 8 8a 9 9a"),
    "pyrene": ("c1ccc2ccc3cccc4ccc1c2c34", "1 2 3 3a 4 5 5a 6 7 8 8a 9 10 10a 10b 10c"),
}
_MAX_ADDED_HYDROGENS = 2  # to a fused parent; with any, a single ring is no longer benzene
_SUBSTITUENT = r"-(\d\d?[a-c]?)-(yl|[A-Z][\w()]*)"
_NAME = re.compile(rf"([a-z]+)((?:{_SUBSTITUENT})+)")


class _Parent(NamedTuple):
    skeleton: MolecularGraph  # without hydrogen
    hydrogen_counts: list[int]
    locants: list[str]


@cache
def _load_parent(name: str) -> _Parent:
    smiles, locants = _PARENTS[name]
    molecule = Chem.MolFromSmiles(smiles)
    hydrogen_counts = [atom.GetTotalNumHs() for atom in molecule.GetAtoms()]
    return _Parent(MolecularGraph.from_rdkit(molecule), hydrogen_counts, locants.split())


def format_parent_name(
    graph: MolecularGraph, ring_atoms: set[int], format_branch: Callable[[int, int], str]
) -> str | None:
    """Return the name of `graph` if its `ring_atoms` are the skeleton of a parent, or else None.

    Args:
        graph: The molecule.
        ring_atoms: The atoms of all rings that `format_branch` cannot spell.
        format_branch: Spells the group that starts at an atom, given that and its ring atom.
    """
    adjacency, candidates = graph.get_adjacency_list(), []
    for name, atoms in _match_parents(graph, ring_atoms):
        parent, entries = _load_parent(name), []
        for atom, locant, parent_count in zip(
            atoms, parent.locants, parent.hydrogen_counts, strict=True
        ):
            attached = [other for other in adjacency[atom] if other not in ring_atoms]
            excess = len(attached) - parent_count
            groups = [format_branch(a, atom) for a in attached if graph.numbers[a] > 1]
            groups += ["H"] * excess + ["yl"] * -excess
            entries += [(int(locant.rstrip("abc")), locant, group) for group in groups]
        entries.sort(key=lambda entry: (entry[:2], entry[2] != "H", entry[2]))
        added_count = sum(group == "H" for *_, group in entries)
        if added_count <= _MAX_ADDED_HYDROGENS * (name != "benzene"):
            text = name + "".join(f"-{locant}-{group}" for _, locant, group in entries)
            candidates.append((len(entries), [entry[:2] for entry in entries], text))
    return min(candidates)[-1] if candidates else None


def _match_parents(graph: MolecularGraph, ring_atoms: set[int]) -> Iterator[tuple[str, list[int]]]:
    """Yield a parent's name and the atoms of `graph` in its order, for each isomorphism."""
    import networkx as nx  # slow to import

    bonds = [bond for bond in graph.bonds if ring_atoms.issuperset(bond)]
    for name in _PARENTS:
        skeleton = _load_parent(name).skeleton
        if (len(skeleton.numbers), len(skeleton.bonds)) == (len(ring_atoms), len(bonds)):
            for mapping in nx.vf2pp_all_isomorphisms(nx.Graph(skeleton.bonds), nx.Graph(bonds)):
                atoms = [mapping[index] for index in range(len(ring_atoms))]
                if tuple(graph.numbers[atom] for atom in atoms) == skeleton.numbers:
                    yield name, atoms


def parse_parent_name(
    name: str, parse_branch: Callable[[str], MolecularGraph | None]
) -> MolecularGraph | None:
    """Return the graph that `name` spells out, or None if it is no name of this form.

    Args:
        name: As from `format_parent_name`.
        parse_branch: Returns the graph of a group, in which atom 0 stands for its ring atom.
    """
    if not (match := _NAME.fullmatch(name)) or match[1] not in _PARENTS:
        return None
    parent = _load_parent(match[1])
    numbers, bonds = list(parent.skeleton.numbers), list(parent.skeleton.bonds)
    hydrogen_counts = dict(zip(parent.locants, parent.hydrogen_counts, strict=True))
    for locant, group in re.findall(_SUBSTITUENT, match[2]):
        if locant not in hydrogen_counts:
            return None
        hydrogen_counts[locant] += 1 if group == "H" else -1
        if group not in ("H", "yl"):
            if not (branch := parse_branch(group)):
                return None
            start = len(numbers)
            numbers += branch.numbers[1:]
            indices = [parent.locants.index(locant), *range(start, len(numbers))]
            bonds += [(indices[first], indices[second]) for first, second in branch.bonds]
    for atom, count in enumerate(hydrogen_counts.values()):
        bonds += [(atom, len(numbers) + index) for index in range(count)]
        numbers += [1] * count
    is_valid = min(hydrogen_counts.values()) >= 0
    return MolecularGraph(tuple(numbers), tuple(bonds)) if is_valid else None
