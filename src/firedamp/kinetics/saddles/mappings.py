"""Atom mappings of a reaction: which bonds break and which form, once per distinct channel.

Reactants without their broken bonds and products without their formed bonds are the same graph.
So both sides are cut in every way, and the remainders are matched by Weisfeiler-Lehman colours.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product

import networkx as nx
import numpy as np
from rdkit import Chem

from firedamp.chemistry.graphs import MolecularGraph, compute_canonical_key
from firedamp.kinetics.stationary_points.topology import build_network

type Bond = tuple[int, int]  # atom indices, the lower one first

MAX_BROKEN_BONDS = 3  # and as many formed ones
MAX_BOND_CHANGES = 5
_COLOUR_REFINEMENTS = 8
_CONSERVED, _BROKEN, _FORMED = 1, 2, 3  # a key is a SMILES string with these as bond orders


@dataclass(frozen=True)
class AtomMapping:
    """The bonds of both sides of a reaction, on the same atoms.

    Attributes:
        numbers: Each atom's atomic number.
        reactant_bonds: The bonds before the reaction.
        product_bonds: The bonds after it.
    """

    numbers: tuple[int, ...]
    reactant_bonds: frozenset[Bond]
    product_bonds: frozenset[Bond]

    @classmethod
    def from_key(cls, key: str) -> "AtomMapping":
        """Return the mapping that has this `key`, in a canonical order of its atoms."""
        molecule = Chem.MolFromSmiles(key, sanitize=False)
        labels = {
            (bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()): int(bond.GetBondType())
            for bond in molecule.GetBonds()
        }
        return cls(
            tuple(atom.GetAtomicNum() for atom in molecule.GetAtoms()),
            sort_bonds(bond for bond, label in labels.items() if label != _FORMED),
            sort_bonds(bond for bond, label in labels.items() if label != _BROKEN),
        )

    @property
    def broken_bonds(self) -> tuple[Bond, ...]:
        """The bonds of the reactants alone."""
        return tuple(sorted(self.reactant_bonds - self.product_bonds))

    @property
    def formed_bonds(self) -> tuple[Bond, ...]:
        """The bonds of the products alone."""
        return tuple(sorted(self.product_bonds - self.reactant_bonds))

    @property
    def reacting_bonds(self) -> tuple[Bond, ...]:
        """The broken bonds, followed by the formed ones."""
        return self.broken_bonds + self.formed_bonds

    @property
    def conserved_bonds(self) -> tuple[Bond, ...]:
        """The bonds of both sides."""
        return tuple(sorted(self.reactant_bonds & self.product_bonds))

    @property
    def is_hydrogen_transfer(self) -> bool:
        """Whether one hydrogen atom moves, and no other bond changes."""
        is_transfer = len(self.broken_bonds) == len(self.formed_bonds) == 1
        return is_transfer and any(self.numbers[atom] == 1 for atom in self.transferred_atoms)

    @property
    def transferred_atoms(self) -> set[int]:
        """The atoms that both lose and gain a bond."""
        return set().union(*self.broken_bonds) & set().union(*self.formed_bonds)

    @cached_property
    def key(self) -> str:
        """A string that is equal for mappings that differ only in the order of their atoms."""
        molecule = Chem.RWMol()
        for number in self.numbers:
            atom = Chem.Atom(number)
            atom.SetNoImplicit(True)
            molecule.AddAtom(atom)
        for bond, label in self.get_bond_labels().items():
            molecule.AddBond(*bond, Chem.BondType.values[label])
        molecule.UpdatePropertyCache(strict=False)
        return Chem.MolToSmiles(molecule)

    def get_bond_labels(self) -> dict[Bond, int]:
        """Return 1 for each conserved bond, 2 for each broken one and 3 for each formed one."""
        return (
            dict.fromkeys(self.conserved_bonds, _CONSERVED)
            | dict.fromkeys(self.broken_bonds, _BROKEN)
            | dict.fromkeys(self.formed_bonds, _FORMED)
        )

    def reverse(self) -> "AtomMapping":
        """Return the mapping of the opposite direction."""
        return AtomMapping(self.numbers, self.product_bonds, self.reactant_bonds)


def sort_bonds(bonds: Iterable[Sequence[int]]) -> frozenset[Bond]:
    """Return `bonds` as a set of pairs with the lower atom index first."""
    return frozenset((int(min(bond)), int(max(bond))) for bond in bonds)


def join_molecules(smiles: Iterable[str]) -> MolecularGraph:
    """Return one graph with the atoms of each SMILES string in turn."""
    numbers: list[int] = []
    bonds: list[Bond] = []
    for graph in map(MolecularGraph.from_smiles, smiles):
        bonds += [(first + len(numbers), second + len(numbers)) for first, second in graph.bonds]
        numbers += graph.numbers
    return MolecularGraph(tuple(numbers), tuple(sorted(sort_bonds(bonds))))


def split_molecules(numbers: Sequence[int], bonds: Iterable[Bond]) -> list[MolecularGraph]:
    """Return the connected components of a graph."""
    network = build_network(len(numbers), list(bonds))
    graphs = []
    for atoms in map(sorted, nx.connected_components(network)):
        edges = sort_bonds((atoms.index(a), atoms.index(b)) for a, b in network.edges(atoms))
        graphs.append(MolecularGraph(tuple(numbers[atom] for atom in atoms), tuple(sorted(edges))))
    return graphs


def compute_atom_colours(mapping: AtomMapping) -> list[int]:
    """Return an integer for each atom, which is equal for atoms that `mapping` treats alike."""
    labels = mapping.get_bond_labels()
    weights = np.array(list(labels.values()), np.uint64)[:, None]
    return _refine_colours(MolecularGraph(mapping.numbers, tuple(labels)), weights)[:, 0].tolist()


def compute_graph_key(numbers: Sequence[int], bonds: Iterable[Bond]) -> str:
    """Return the canonical key of a graph of one or several molecules."""
    return compute_canonical_key(MolecularGraph(tuple(numbers), tuple(sorted(bonds))))


def enumerate_mappings(
    reactants: Sequence[str], products: Sequence[str]
) -> Iterator[list[AtomMapping]]:
    """Yield the distinct mappings of a balanced reaction, grouped by their number of bond changes.

    The group with the fewest changes is first, and none has more than `MAX_BOND_CHANGES`.

    Args:
        reactants: SMILES strings. The atoms of each mapping are theirs, in order.
        products: SMILES strings.
    """
    before, after = join_molecules(reactants), join_molecules(products)
    for broken_count in range(MAX_BROKEN_BONDS + 1):
        formed_count = broken_count + len(after.bonds) - len(before.bonds)
        is_allowed = 0 < broken_count + formed_count <= MAX_BOND_CHANGES
        if is_allowed and 0 <= formed_count <= MAX_BROKEN_BONDS:
            mappings = _match_remainders(before, after, broken_count, formed_count)
            if distinct := {mapping.key: mapping for mapping in mappings}:
                yield [distinct[key] for key in sorted(distinct)]


def _match_remainders(
    before: MolecularGraph, after: MolecularGraph, broken_count: int, formed_count: int
) -> Iterator[AtomMapping]:
    product_key, bonds = compute_graph_key(after.numbers, after.bonds), frozenset(before.bonds)
    product_cuts = _cut_bonds(after, formed_count)
    for remainder, reactant_cuts in _cut_bonds(before, broken_count).items():
        for (broken, colours), (formed, product_colours) in product(
            reactant_cuts, product_cuts.get(remainder, ())
        ):
            ends = sorted({atom for bond in formed for atom in bond})
            images = [np.flatnonzero(colours == product_colours[atom]).tolist() for atom in ends]
            for atoms in product(*images):
                image = dict(zip(ends, atoms, strict=True))
                new_bonds = sort_bonds((image[first], image[second]) for first, second in formed)
                if len(set(atoms)) < len(atoms) or new_bonds & bonds:
                    continue
                product_bonds = bonds.difference(broken) | new_bonds
                if compute_graph_key(before.numbers, product_bonds) == product_key:
                    yield AtomMapping(before.numbers, bonds, product_bonds)


def _cut_bonds(
    graph: MolecularGraph, count: int
) -> dict[int, list[tuple[tuple[Bond, ...], np.ndarray]]]:
    """Return the distinct cuts of `count` bonds, with atom colours, by the remainder's hash."""
    cuts = list(combinations(range(len(graph.bonds)), count))
    if not cuts:
        return {}
    is_cut = np.zeros((len(graph.bonds), len(cuts)), np.uint64)
    np.put_along_axis(is_cut, np.array(cuts, int).reshape(len(cuts), count).T, 1, axis=0)
    colours = _refine_colours(graph, 1 - is_cut)
    cut_hashes = _refine_colours(graph, 1 + 2 * is_cut).sum(axis=0)
    remainders = colours.sum(axis=0).tolist()
    result: dict[int, list[tuple[tuple[Bond, ...], np.ndarray]]] = {}
    for index in np.unique(cut_hashes, return_index=True)[1]:
        bonds = tuple(graph.bonds[bond_index] for bond_index in cuts[index])
        result.setdefault(remainders[index], []).append((bonds, colours[:, index]))
    return result


def _refine_colours(graph: MolecularGraph, bond_weights: np.ndarray) -> np.ndarray:
    """Return colours [atom, variant] for `bond_weights` [bond, variant]; weight 0 is no bond."""
    colours = np.repeat(np.array(graph.numbers, np.uint64)[:, None], bond_weights.shape[1], axis=1)
    for _ in range(_COLOUR_REFINEMENTS):
        hashes, colours = _hash_integers(colours), _hash_integers(~colours)
        for (first, second), weights in zip(graph.bonds, bond_weights, strict=True):
            colours[first] += weights * hashes[second]
            colours[second] += weights * hashes[first]
    return _hash_integers(colours)


def _hash_integers(values: np.ndarray) -> np.ndarray:
    values = values * 0x9E3779B97F4A7C15
    return (values ^ values >> 29) * 0xD6E8FEB86659FD93 ^ values >> 32
