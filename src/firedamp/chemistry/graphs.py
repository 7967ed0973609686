"""Molecular graphs, and their formulas, canonical keys and Lewis structures."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
from ase.data import chemical_symbols
from rdkit import Chem, rdBase

from firedamp.chemistry.elements import VALENCES
from firedamp.chemistry.isotopes import get_symbol

# A larger graph is identified by a hash, since RDKit's ring search has no useful time bound.
MAX_SMILES_ATOMS, _MAX_SMILES_RINGS = 200, 12
_MAX_REFINEMENTS = 64  # Weisfeiler-Lehman iterations
_MAX_CONDENSED_HEAVY_ATOMS = 8


class MolecularGraph(NamedTuple):
    """The connectivity of one molecule. Bonds have no order.

    Attributes:
        numbers: Each atom's atomic number.
        bonds: Pairs of atom indices.
        isotopes: Each atom's mass number, 0 if unlabelled; empty if no atom is labelled.
    """

    numbers: tuple[int, ...]
    bonds: tuple[tuple[int, int], ...]
    isotopes: tuple[int, ...] = ()

    @classmethod
    def from_rdkit(cls, molecule: Chem.Mol) -> "MolecularGraph":
        """Return the graph of the explicit atoms of `molecule`."""
        # RDKit's own iterators are several times slower.
        atoms = list(map(molecule.GetAtomWithIdx, range(molecule.GetNumAtoms())))
        bonds = map(molecule.GetBondWithIdx, range(molecule.GetNumBonds()))
        isotopes = tuple(atom.GetIsotope() for atom in atoms)
        return cls(
            tuple(atom.GetAtomicNum() for atom in atoms),
            tuple((bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()) for bond in bonds),
            isotopes if any(isotopes) else (),
        )

    @classmethod
    def from_smiles(cls, smiles: str) -> "MolecularGraph":
        """Return the graph of a valid SMILES string, with its implicit hydrogen atoms."""
        with rdBase.BlockLogs():  # RDKit warns of an isolated hydrogen atom
            return cls.from_rdkit(Chem.AddHs(Chem.MolFromSmiles(smiles)))

    @classmethod
    def from_key(cls, key: str) -> "MolecularGraph":
        """Invert `compute_canonical_key`, for a graph that is not oversized."""
        return cls.from_rdkit(Chem.MolFromSmiles(key, sanitize=False))

    @property
    def ring_count(self) -> int:
        """The number of independent cycles."""
        return len(self.bonds) - len(self.numbers) + 1

    @property
    def is_oversized(self) -> bool:
        """Whether the graph has too many atoms or rings for a SMILES string."""
        return len(self.numbers) > MAX_SMILES_ATOMS or self.ring_count > _MAX_SMILES_RINGS

    def get_symbols(self) -> list[str]:
        """Return each atom's symbol, with its isotope."""
        pairs = zip_longest(self.numbers, self.isotopes, fillvalue=0)
        return [get_symbol(number, isotope) for number, isotope in pairs]

    def get_adjacency_list(self) -> list[list[int]]:
        """Return the indices of the atoms that are bonded to each atom."""
        adjacency: list[list[int]] = [[] for _ in self.numbers]
        for first, second in self.bonds:
            adjacency[first].append(second)
            adjacency[second].append(first)
        return adjacency


def format_hill_formula(counts: Counter[str]) -> str:
    """Return the formula in Hill order for `counts` of atoms by symbol."""
    leading = ["C", "H"] if "C" in counts else []
    order = dict.fromkeys([*leading, *sorted(counts)])
    return "".join(_format_term(symbol, counts[symbol]) for symbol in order)


def format_graph_formula(graph: MolecularGraph) -> str:
    """Return the formula of `graph` in Hill order, without isotopes."""
    return format_hill_formula(Counter(chemical_symbols[number] for number in graph.numbers))


def format_isotopic_formula(symbols: Iterable[str]) -> str:
    """Return the formula of atoms with these symbols, each isotope beside its element: CH3D."""
    counts = Counter(symbols)
    elements = {s: "H" if s in ("D", "T") else s.strip("[]0123456789") for s in counts}
    leading = ["C", "H"] if "C" in elements.values() else []
    get_rank = [*leading, *sorted(elements.values())].index
    order = sorted(counts, key=lambda s: (get_rank(elements[s]), s != elements[s], s))
    return "".join(_format_term(symbol, counts[symbol]) for symbol in order)


def _format_term(symbol: str, count: int) -> str:
    return f"{symbol}{count}" if count > 1 else symbol * count


def compute_short_hash(text: str) -> str:
    """Return the first 8 hexadecimal digits of the SHA-256 of `text`."""
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def compute_canonical_key(graph: MolecularGraph) -> str:
    """Return a key that is equal for isomorphic graphs.

    It is a SMILES string with single bonds only or, for an oversized graph, its formula and a
    Weisfeiler-Lehman hash.
    """
    if not graph.is_oversized:
        return Chem.MolToSmiles(_convert_to_rdkit(graph, Counter()))
    colours, (first, second) = np.array(graph.numbers, np.uint64), np.transpose(graph.bonds)
    if graph.isotopes:
        colours += np.array(graph.isotopes, np.uint64) << 8
    colour_count = 0
    for _ in range(_MAX_REFINEMENTS):
        hashes, colours = _mix_bits(colours), _mix_bits(~colours)
        np.add.at(colours, first, hashes[second])
        np.add.at(colours, second, hashes[first])
        previous_count, colour_count = colour_count, len(np.unique(colours))
        if colour_count == previous_count:
            break
    return f"{format_graph_formula(graph)}-{compute_short_hash(str(_mix_bits(colours).sum()))}"


def format_key_formula(key: str) -> str:
    """Return the Hill formula of the canonical `key` of a graph that is not oversized."""
    return format_hill_formula(Counter(re.findall("[A-Z][a-z]?", key)))


def _mix_bits(values: np.ndarray) -> np.ndarray:
    """The output function of SplitMix64."""
    values = (values ^ values >> 30) * 0xBF58476D1CE4E5B9
    values = (values ^ values >> 27) * 0x94D049BB133111EB
    return values ^ values >> 31


def format_lewis_smiles(key: str) -> str:
    """Return the SMILES string of `build_lewis_structure(key)`, with implicit hydrogen atoms."""
    with rdBase.BlockLogs():
        molecule = build_lewis_structure(key)
        return Chem.MolToSmiles(Chem.RemoveHs(molecule, updateExplicitCount=True, sanitize=False))


def build_lewis_structure(key: str) -> Chem.Mol:
    """Return the molecule with the canonical `key`, with explicit hydrogen atoms.

    It has no formal charges, and as many multiple bonds as the valences allow.
    """
    molecule = _convert_to_rdkit(*_assign_pi_bonds(key))
    Chem.AssignRadicals(molecule)
    return molecule


@lru_cache(maxsize=20_000)
def _assign_pi_bonds(key: str) -> tuple[MolecularGraph, Counter[frozenset[int]]]:
    """Return the graph of `key`, and the number of π bonds of each bonded pair."""
    import networkx as nx  # slow to import, and most species are in the catalogue

    graph = MolecularGraph.from_key(key)  # the key fixes the order of the atoms
    unpaired = [
        range(VALENCES.get(number, 0) - len(neighbours))
        for number, neighbours in zip(graph.numbers, graph.get_adjacency_list(), strict=True)
    ]
    # Nodes are integers so that the matching is the same in every process.
    electrons = nx.Graph(
        (4 * a + i, 4 * b + j) for a, b in graph.bonds for i in unpaired[a] for j in unpaired[b]
    )
    matching = nx.max_weight_matching(electrons, maxcardinality=True)
    return graph, Counter(frozenset((first // 4, second // 4)) for first, second in matching)


def _convert_to_rdkit(graph: MolecularGraph, pi_bonds: Counter[frozenset[int]]) -> Chem.Mol:
    molecule, bond_types = Chem.RWMol(), Chem.BondType.values
    for number, isotope in zip_longest(graph.numbers, graph.isotopes, fillvalue=0):
        atom = Chem.Atom(number)
        atom.SetIsotope(isotope)
        atom.SetNoImplicit(True)
        molecule.AddAtom(atom)
    for bond in graph.bonds:
        molecule.AddBond(*bond, bond_types[min(1 + pi_bonds.get(frozenset(bond), 0), 3)])
    molecule.UpdatePropertyCache(strict=False)
    return molecule


def format_condensed_formula(graph: MolecularGraph) -> str | None:
    """Return a name such as CH3CH(OH)CH2OO.

    Returns:
        None if `graph` has a ring, a bridging hydrogen atom, no heavy atom or more than 8.
    """
    neighbours, symbols = graph.get_adjacency_list(), graph.get_symbols()
    heavy_atoms = [atom for atom, number in enumerate(graph.numbers) if number > 1]
    is_bridged = any(len(neighbours[a]) > 1 for a, z in enumerate(graph.numbers) if z == 1)
    if graph.ring_count or is_bridged or not 1 <= len(heavy_atoms) <= _MAX_CONDENSED_HEAVY_ATOMS:
        return None

    def format_subtree(atom: int, parent: int | None) -> str:
        children = [a for a in neighbours[atom] if a != parent and a in heavy_atoms]
        hydrogens = format_isotopic_formula(
            symbols[a] for a in neighbours[atom] if a not in heavy_atoms
        )
        is_leading_oxygen = parent is None and graph.numbers[atom] == 8
        group = hydrogens + symbols[atom] if is_leading_oxygen else symbols[atom] + hydrogens
        branches = sorted((format_subtree(child, atom) for child in children), key=_rank_branch)
        return group + "".join(f"({branch})" for branch in branches[:-1]) + "".join(branches[-1:])

    leaves = [atom for atom in heavy_atoms if sum(a in heavy_atoms for a in neighbours[atom]) <= 1]
    return min((format_subtree(leaf, None) for leaf in leaves), key=_rank_condensed_formula)


def _rank_branch(branch: str) -> tuple[int, int, str]:
    """The branch that sorts last continues the main chain."""
    return branch.count("C"), len(branch), branch


def _rank_condensed_formula(name: str) -> tuple[int, list[bool], str]:
    """The conventional spelling sorts first: it has the fewest branches, and starts at a carbon."""
    unlabelled = re.sub(r"\[\d+|\]", "", name).replace("D", "H")
    prefixes = "CH3", "CH2", "CH", "C", "H"
    return name.count("("), [not unlabelled.startswith(prefix) for prefix in prefixes], name
