"""Names that spell out a structure, and their inverse.

| Form | Example | Meaning |
|---|---|---|
| Condensed formula | CH3CH(OH)CH2OO | The heavy atoms of a chain, with branches in parentheses |
| With groups | C5H11CH(OO)C6H13 | n-Alkyl, C6H5, CnH2n for (CH2)n and CnHn for (CH)n |
| Benzene ring in a chain | p-CH3C6H4CH2 | The prefix gives the positions on C6H4 |
| One other ring | c-CH2CH(CH3)O | The last ring atom is bonded to the first |
| Further rings | c-CH2CH(r1)CH2CH(r1) | The two atoms with each mark (r1), (r2), ... are bonded |
| Substituted aromatics | naphthalene-1-OH | See `parent_rings` |
| Straight chain | C6H12-1, C12H25-3, C12H23-1-5yl | The positions of π bonds and radical sites |
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from ase.data import atomic_numbers
from rdkit import Chem

from firedamp.chemistry.graphs import (
    MolecularGraph,
    compute_canonical_key,
    format_condensed_formula,
    format_graph_formula,
    format_hill_formula,
)
from firedamp.chemistry.parent_rings import format_parent_name, parse_parent_name

MAX_CONDENSED_LENGTH = 16  # CHEMKIN's limit; a longer condensed formula is abbreviated
_MAX_NAME_LENGTH, _MAX_HEAVY_ATOMS, _MAX_RINGS = 48, 60, 9
_POSITION_PREFIXES = {1: "o-", 2: "m-", 3: "p-"}  # by the distance between two ring atoms
_LEADING_GROUPS = {"tC4H9": ["CH3", "C(CH3)(CH3)"], "iC3H7": ["CH3", "CH(CH3)"]}
# Chemists read CH3COCH3 as a ketone and CH3COOH as an acid, but in a chain each is a carbene.
_CARBONYL_SPELLING = re.compile(r"(?<=[^(])CO(?=[A-GI-Z])|OOC(?=[A-GI-Z])")
_TOKEN = re.compile(r"\(r\d\)|\(|\)\d?|C(\d+)H(\d+)|([A-Z][a-z]?)(?:H(?![a-z])(\d?))?")
_STRAIGHT_CHAIN = re.compile(r"(?:n|(?=.*-))C(\d\d?)H(\d+)((?:-\d\d?(?:yl)?)*)")
_HYDROGEN_COUNTS = {"C": 0, "CH": 1, "CH2": 2, "CH3": 3}


def format_structural_name(graph: MolecularGraph) -> str | None:
    """Return a name that `parse_structural_name` inverts, for a graph without isotopes.

    Returns:
        None if `graph` has too many rings or a bridging hydrogen atom, or the name is too long.
    """
    name = format_condensed_formula(graph)
    if not name or len(name) > MAX_CONDENSED_LENGTH or _CARBONYL_SPELLING.search(name):
        if 1 < graph.ring_count <= _MAX_RINGS:  # the atom order selects the bonds to open
            graph = MolecularGraph.from_key(compute_canonical_key(graph))
        skeleton = _Skeleton.from_graph(graph)
        name = skeleton.format_name() if skeleton else None
    if name and len(graph.numbers) > 2 and 1 not in graph.numbers and "-" not in name:
        name = f"{format_graph_formula(graph)}-{name}"  # OCCO alone is the SMILES of glycol
    return name if name and len(name) <= _MAX_NAME_LENGTH else None


@dataclass
class _Skeleton:
    """The heavy atoms of a molecule as nodes. A phenyl or phenylene group is one node."""

    labels: dict[int, str]  # such as CH2
    neighbours: dict[int, list[int]]
    prefix: str = ""  # of the one C6H4 node
    ring: list[int] = field(default_factory=list)  # the remaining ring, in order
    opened_count: int = 0  # of the ring bonds that marks in the labels replace
    parent_name: str | None = None  # from `format_parent_name`

    @classmethod
    def from_graph(cls, graph: MolecularGraph) -> "_Skeleton | None":
        adjacency, symbols = graph.get_adjacency_list(), graph.get_symbols()
        heavy = {atom for atom, number in enumerate(graph.numbers) if number > 1}
        is_bridged = any(len(bonded) > 1 for a, bonded in enumerate(adjacency) if a not in heavy)
        if is_bridged or not 1 <= len(heavy) <= _MAX_HEAVY_ATOMS or graph.ring_count > _MAX_RINGS:
            return None
        neighbours = {atom: [a for a in adjacency[atom] if a in heavy] for atom in heavy}
        labels = {
            atom: symbols[atom]
            + format_hill_formula(Counter(H=len(adjacency[atom]) - len(neighbours[atom])))
            for atom in heavy
        }
        skeleton = cls(labels, neighbours)
        rings = skeleton._contract_benzene_rings(_find_rings(graph))
        ring_atoms = {atom for ring in rings for atom in ring}
        if len(ring_atoms) >= 6:
            skeleton.parent_name = format_parent_name(graph, ring_atoms, skeleton._format_branch)
        while len(rings) > 1 and not skeleton.parent_name:
            graph = skeleton._open_ring(graph, rings)
            rings = [ring for ring in _find_rings(graph) if ring_atoms.issuperset(ring)]
        skeleton.ring = rings[0] if rings else []
        return skeleton

    def _contract_benzene_rings(self, rings: list[list[int]]) -> list[list[int]]:
        """Return the other rings. C6H4 is contracted only if that leaves none."""
        ring_counts = Counter(atom for ring in rings for atom in ring)
        positions = [
            [] if any(ring_counts[a] > 1 for a in ring) else self._find_benzene_positions(ring)
            for ring in rings
        ]
        if sum(len(indices) != 1 for indices in positions) > 1:
            positions = [indices if len(indices) == 1 else [] for indices in positions]
        for ring, indices in zip(rings, positions, strict=True):
            if indices:
                self._contract_benzene_ring(ring, indices)
        return [ring for ring, indices in zip(rings, positions, strict=True) if not indices]

    def _open_ring(self, graph: MolecularGraph, rings: list[list[int]]) -> MolecularGraph:
        """Return `graph` without one bond, whose atoms get a mark such as (r1) instead.

        It is a bond that several rings share, or else one of the smallest ring.
        """
        sizes: dict[tuple[int, ...], list[int]] = {}
        for ring in rings:
            for bond in pairwise(ring + ring[:1]):
                sizes.setdefault(tuple(sorted(bond)), []).append(len(ring))
        opened = min(sizes, key=lambda bond: (-len(sizes[bond]), min(sizes[bond]), bond))
        self.opened_count += 1
        for atom, other in opened, opened[::-1]:
            self.neighbours[atom].remove(other)
            self.labels[atom] += f"(r{self.opened_count})"
        return graph._replace(bonds=tuple(b for b in graph.bonds if set(b) != set(opened)))

    def _find_benzene_positions(self, ring: list[int]) -> list[int]:
        """The indices in `ring` without hydrogen, if it is a substituted C6H5 or C6H4; else []."""
        sites = [(self.labels[atom], len(self.neighbours[atom])) for atom in ring]
        indices = [index for index, site in enumerate(sites) if site != ("CH", 2)]
        substituted = {sites[index] for index in indices}
        is_benzene = len(ring) == 6 and substituted - {("C", 2)} == {("C", 3)}
        return indices if is_benzene and len(indices) <= 2 else []

    def _contract_benzene_ring(self, ring: list[int], indices: list[int]) -> None:
        outside = [a for atom in ring for a in self.neighbours.pop(atom) if a not in ring]
        node = ring[indices[0]]  # so that a bond to a phenyl group keeps its atoms
        for atom in outside:
            self.neighbours[atom] = [node if a in ring else a for a in self.neighbours[atom]]
        self.neighbours[node], self.labels[node] = outside, f"C6H{6 - len(indices)}"
        if len(indices) == 2:
            distance = indices[1] - indices[0]
            self.prefix = _POSITION_PREFIXES[min(distance, 6 - distance)]

    def format_name(self) -> str:
        """Return the name with locants if it has at most one, or if that with groups is long."""
        if self.parent_name:
            return self.parent_name
        with_locants, with_groups = self._format_straight_chain(), self._format_with_groups()
        if with_locants is None:
            return with_groups
        is_long = len(with_groups) > max(MAX_CONDENSED_LENGTH, len(with_locants))
        return with_locants if is_long or with_locants.count("-") <= 1 else with_groups

    def _format_straight_chain(self) -> str | None:
        """Return the formula with locants, for an unbranched hydrocarbon; else None."""
        if self.ring or any(len(bonded) > 2 for bonded in self.neighbours.values()):
            return None
        chains = [self._list_chain(leaf, None) for leaf in self._get_leaves()]
        if not set(chains[0]) <= _HYDROGEN_COUNTS.keys() or "CH3" in chains[0][1:-1]:
            return None
        hydrogens = [[_HYDROGEN_COUNTS[group] for group in chain] for chain in chains]
        pi_bonds, radicals = min(map(_find_locants, hydrogens))
        formula = f"C{len(hydrogens[0])}H{sum(hydrogens[0])}"
        suffix = "yl" if len(pi_bonds + radicals) > 1 else ""
        locants = [f"-{site}" for site in pi_bonds] + [f"-{site}{suffix}" for site in radicals]
        return formula + "".join(locants) if locants else f"n{formula}"

    def _format_with_groups(self) -> str:
        """Return the conventional one of the spellings from each end or ring atom."""
        if self.ring:
            return "c-" + min(self._iterate_ring_spellings(), key=_rank_spelling)
        name = min(map(self._format_from_leaf, self._get_leaves()), key=_rank_spelling)
        is_formula = re.fullmatch(r"C\d+H\d+(?!C)([A-Z][a-z]?)", name) and name[:4] != "C6H5"
        return (self.prefix or "n" * bool(is_formula)) + name

    def _get_leaves(self) -> list[int]:
        return [atom for atom, bonded in self.neighbours.items() if len(bonded) <= 1]

    def _iterate_ring_spellings(self) -> Iterator[str]:
        groups = [
            self.labels[atom]
            + _format_branches(
                [self._format_branch(a, atom) for a in self.neighbours[atom] if a not in self.ring]
            )
            for atom in self.ring
        ]
        for order in groups, groups[::-1]:
            for start in range(len(order)):
                yield _abbreviate_runs(order[start:] + order[:start])

    def _format_from_leaf(self, leaf: int) -> str:
        groups = self._list_chain(leaf, None)
        for name, expanded in _LEADING_GROUPS.items():
            if [_merge_repeated_branches(group) for group in expanded] == groups[:2]:
                return name + _join_groups(groups[2:])
        length = _count_alkyl_atoms(groups)
        if length > 1:
            return f"C{length}H{2 * length + 1}{_join_groups(groups[length:])}"
        return re.sub(r"^O(H\d?)", r"\1O", groups[0]) + _join_groups(groups[1:])

    def _format_branch(self, atom: int, parent: int) -> str:
        return _join_groups(self._list_chain(atom, parent))

    def _list_chain(self, atom: int, parent: int | None) -> list[str]:
        """The groups, such as CH(OH), along the main chain from `atom`, away from `parent`."""
        label = self.labels[atom]
        chains = [self._list_chain(a, atom) for a in self.neighbours[atom] if a != parent]
        chains.sort(key=lambda chain: ("".join(chain).count("C"), len("".join(chain)), chain))
        is_carbene = parent is not None and label == "C" and len(chains) == 1
        is_repeated = len(chains) > 1 and chains[-1] == chains[-2]
        if not chains or is_repeated or (is_carbene and chains[0][0] == "O" and chains[0][1:]):
            return [label + _format_branches(list(map(_join_groups, chains)))]
        return [label + _format_branches(list(map(_join_groups, chains[:-1]))), *chains[-1]]


def _find_rings(graph: MolecularGraph) -> list[list[int]]:
    """The smallest rings, each with its atoms in order."""
    if not graph.ring_count:
        return []
    molecule = Chem.RWMol()
    for _ in graph.numbers:
        molecule.AddAtom(Chem.Atom(0))
    for bond in graph.bonds:
        molecule.AddBond(*bond, Chem.BondType.SINGLE)
    return [list(ring) for ring in Chem.GetSymmSSSR(molecule)]


def _list_alkane_hydrogens(carbon_count: int) -> list[int]:
    return [2 + (index in (0, carbon_count - 1)) for index in range(carbon_count)]


def _find_locants(hydrogen_counts: list[int]) -> tuple[list[int], list[int]]:
    """The positions, from 1, of the π bonds and of the unpaired electrons of a straight chain."""
    saturated = _list_alkane_hydrogens(len(hydrogen_counts))
    pi_bonds, radicals, used = list[int](), list[int](), 0
    deficits = [full - count for full, count in zip(saturated, hydrogen_counts, strict=True)]
    for site, (deficit, next_deficit) in enumerate(pairwise([*deficits, 0]), 1):
        free = deficit - used
        used = min(free, next_deficit)
        pi_bonds += [site] * used
        radicals += [site] * (free - used)
    return pi_bonds, radicals


def _expand_straight_chain(carbon_count: int, hydrogen_count: int, locants: str) -> str:
    """The condensed formula for a name such as C12H23-1-5yl; empty if it is impossible."""
    counts = _list_alkane_hydrogens(carbon_count)
    for position, suffix in re.findall(r"(\d+)(yl)?", locants):
        is_radical = suffix or hydrogen_count == 2 * carbon_count + 1
        for index in range(int(position) - 1, int(position) + (not is_radical)):
            if not 0 <= index < carbon_count or not counts[index]:
                return ""
            counts[index] -= 1
    groups = list(_HYDROGEN_COUNTS)
    return "".join(groups[count] for count in counts) if sum(counts) == hydrogen_count else ""


def _format_branches(branches: list[str]) -> str:
    ordered = sorted(branches, key=lambda branch: (len(branch), branch))
    return _merge_repeated_branches("".join(f"({branch})" for branch in ordered))


def _merge_repeated_branches(text: str) -> str:
    """Replace (CH3)(CH3) by (CH3)2."""
    return re.sub(
        r"(\([^()]+\))\1+(?!\d)", lambda match: f"{match[1]}{len(match[0]) // len(match[1])}", text
    )


def _count_alkyl_atoms(groups: list[str]) -> int:
    """The length of the CH3, CH2, CH2, ... at the start of `groups`."""
    if groups[:1] != ["CH3"]:
        return 0
    return next((index for index, g in enumerate(groups[1:], 1) if g != "CH2"), len(groups))


def _join_groups(groups: list[str]) -> str:
    """Return a chain with a final alkyl group abbreviated, and any other last group in full."""
    length = _count_alkyl_atoms(groups[::-1])
    if length > 1:
        return f"{_abbreviate_runs(groups[:-length])}C{length}H{2 * length + 1}"
    return _abbreviate_runs(groups[:-1]) + "".join(groups[-1:])


def _abbreviate_runs(groups: list[str]) -> str:
    """Join `groups`, with three or more CH2 as CnH2n, and three or more CH as CnHn."""
    parts = []
    for group, run in groupby(groups):
        count = len(list(run))
        hydrogen_count = count * {"CH2": 2, "CH": 1}.get(group, 0)
        parts.append(
            f"C{count}H{hydrogen_count}" if hydrogen_count and count > 2 else group * count
        )
    return "".join(parts)


def _rank_spelling(name: str) -> tuple:
    """The spelling that sorts first has few branches, and starts at an alkyl or phenyl group."""
    starts = r"[it]C|C6H5", r"C\d", "CH3", "CH2", "CH", "C", "H"
    return (
        bool(_CARBONYL_SPELLING.search(name)),
        name.count("("),
        len(name),
        [not re.match(start, name) for start in starts],
        name,
    )


def parse_structural_name(name: str) -> MolecularGraph | None:
    """Return the graph that `name` spells out, or None if it is malformed or reads two ways."""
    if len(name) > 4 * _MAX_NAME_LENGTH or _CARBONYL_SPELLING.search(name):
        return None
    if graph := parse_parent_name(name, lambda group: parse_structural_name(f"Xe{group}")):
        return graph
    if match := _STRAIGHT_CHAIN.fullmatch(name):
        name = _expand_straight_chain(int(match[1]), int(match[2]), match[3])
    prefix, _, name = name.removeprefix("n").rpartition("-")
    for group, expanded in _LEADING_GROUPS.items():
        name = re.sub(f"^{group}", "".join(expanded), name)
    name = re.sub(r"^(H\d?)O(?![a-z])", r"O\1", name)
    name = re.sub(r"(\([^()]+\))(\d)", lambda repeated: repeated[1] * int(repeated[2]), name)
    tokens = list(_TOKEN.finditer(name))
    if not tokens or "".join(token[0] for token in tokens) != name:
        return None
    return _build_graph(tokens, f"{prefix}-")


def _build_graph(tokens: list[re.Match[str]], prefix: str) -> MolecularGraph | None:
    numbers, bonds, attached_counts = list[int](), list[tuple[int, int]](), list[int]()
    tips: list[int | None] = [None]  # the atom that the next one is bonded to, at each depth
    marked_atoms: dict[str, int] = {}  # the first atom of each open ring bond
    for token in tokens:
        if token[0].startswith("(r") and tips[-1] is not None:
            if token[0] in marked_atoms:
                bonds.append((marked_atoms.pop(token[0]), tips[-1]))
            else:
                marked_atoms[token[0]] = tips[-1]
        elif token[0][0] == "(":
            tips.append(tips[-1])
        elif token[0][0] == ")":
            tips.pop()
            if not tips:
                return None
        elif group := _expand_token(token, prefix, is_first=not numbers):
            number, hydrogen_counts, exit_index, is_ring = group
            atoms = list(range(len(numbers), len(numbers) + len(hydrogen_counts)))
            numbers += [number] * len(atoms)
            attached_counts += hydrogen_counts
            bonds += pairwise(atoms + atoms[:1] * is_ring)
            bonds += [] if tips[-1] is None else [(tips[-1], atoms[0])]
            tips[-1] = atoms[exit_index]
        else:
            return None
    if marked_atoms or len(tips) != 1 or tips[0] is None or len(numbers) > _MAX_HEAVY_ATOMS:
        return None
    if prefix == "c-":
        bonds.append((0, tips[0]))
    if any(a == b for a, b in bonds) or len({frozenset(bond) for bond in bonds}) < len(bonds):
        return None
    for atom, count in enumerate(attached_counts):
        bonds += [(atom, len(numbers) + index) for index in range(count)]
        numbers += [1] * count
    graph = MolecularGraph(tuple(numbers), tuple(bonds))
    return graph if graph.ring_count >= 0 else None


def _expand_token(
    token: re.Match[str], prefix: str, *, is_first: bool
) -> tuple[int, list[int], int, bool] | None:
    """Return an atomic number, each atom's hydrogen count, the exit atom, and if it is a ring."""
    if symbol := token[3]:
        hydrogen_count = 0 if token[4] is None else int(token[4] or 1)
        number = atomic_numbers.get(symbol, 0)
        return (number, [hydrogen_count], 0, False) if number > 1 else None
    count, hydrogen_count = int(token[1]), int(token[2])
    distance = {text: distance for distance, text in _POSITION_PREFIXES.items()}.get(prefix)
    if token[0] == "C6H5":
        return 6, [0, 1, 1, 1, 1, 1], 0, True
    if token[0] == "C6H4" and distance:
        return 6, [int(index not in (0, distance)) for index in range(6)], distance, True
    if not 2 <= count <= _MAX_HEAVY_ATOMS:
        return None
    if hydrogen_count == 2 * count + 1:
        return 6, ([3] + [2] * (count - 1))[:: 1 if is_first else -1], -1, False
    if hydrogen_count in (count, 2 * count):
        return 6, [hydrogen_count // count] * count, -1, False
    return None
