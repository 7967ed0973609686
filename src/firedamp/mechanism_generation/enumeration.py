"""Systematic candidates: the steps that the valences of one or two molecules allow.

Hot MD rarely shows the slow steps that control ignition at 1000 to 1500 K, such as fuel + O2 or
fuel + HO2. Editing the molecular graphs finds all of them.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from itertools import combinations, product

import networkx as nx

from firedamp.chemistry.elements import VALENCES
from firedamp.chemistry.graphs import MolecularGraph
from firedamp.chemistry.species import Species, get_species_by_name, identify_species
from firedamp.kinetics.refinement.steps import ElementaryStep, sort_molecules
from firedamp.kinetics.spin import count_radical_sites

_HYDROGEN, _OXYGEN = 1, 8
# A larger adduct is stabilised by collisions before it decays, so it is a species of its own.
_MAX_TRANSIENT_HEAVY_ATOMS = 5
_MAX_REARRANGING_HEAVY_ATOMS = 4
_MAX_RING_SIZE = 7  # of the transition state of a hydrogen shift
_MAX_GROWN_CARBON_COUNT = 4  # growth beyond it forms soot, and does not affect ignition
_PEROXY_CHEMISTRY_BELOW = 1000.0  # K; a second addition of O2 matters only below it
# Those that combustion mechanisms carry. Others close a ring or dissociate at once.
_BIRADICALS = {"O", "O2", "C", "CH2", "COH", "HCOH", "C2", "H2CC", "CH3CH", "C2O"}
_BIRADICALS |= {"N", "NH", "HON", "NCN"}

type Bond = tuple[int, int]


class ReactionFamily(StrEnum):
    """How a candidate was found. Each family has its own screening estimate."""

    HYDROGEN_TRANSFER = "hydrogen transfer"
    ASSOCIATION = "association"
    STRAINED_SHIFT = "1,2- or 1,3-hydrogen shift"
    SHIFT = "hydrogen shift"
    RING_OPENING = "ring opening"
    ELIMINATION = "molecular elimination"
    PEROXY_ELIMINATION = "elimination of HO2"
    SUBSTITUTION = "addition-elimination"
    REARRANGEMENT = "addition-rearrangement"
    DYNAMICS = "molecular dynamics"
    COLLISION = "collision trajectories"


# Their steps exist even if no saddle point is found. Those of other families are then dropped.
_CERTAIN_FAMILIES = {ReactionFamily.HYDROGEN_TRANSFER, ReactionFamily.ASSOCIATION}


@dataclass(frozen=True, eq=False)
class Candidate:
    """A step that may belong in the mechanism."""

    step: ElementaryStep
    family: ReactionFamily

    @classmethod
    def from_molecules(
        cls, reactants: tuple[Species, ...], products: tuple[Species, ...], family: ReactionFamily
    ) -> "Candidate":
        """Return the candidate of a step that no MD event showed."""
        is_hypothetical, origin = family not in _CERTAIN_FAMILIES, f"candidate: {family}"
        step = ElementaryStep(reactants, products, origin=origin, is_hypothetical=is_hypothetical)
        return cls(step, family)

    @property
    def is_abstraction(self) -> bool:
        """Whether it is a hydrogen transfer with a closed-shell molecule on each side."""
        sides = self.step.reactants, self.step.products
        has_radical_pair = any(all(map(count_unpaired_electrons, side)) for side in sides)
        return self.family == ReactionFamily.HYDROGEN_TRANSFER and not has_radical_pair


@dataclass(frozen=True)
class SpeciesLimits:
    """The species that a mechanism may have.

    Attributes:
        max_counts: The largest number of atoms by element, hydrogen aside.
        fuels: Species that are admitted in any case.
    """

    max_counts: Mapping[str, int]
    fuels: frozenset[Species]

    @classmethod
    def from_fuels(cls, fuels: Iterable[Species], min_temperature: float) -> "SpeciesLimits":
        """Admit the recombination of small radicals, and the peroxides of `min_temperature` (K)."""
        fuels, counts = frozenset(fuels), Counter[str]()
        for fuel in fuels:
            counts |= fuel.composition
        limits = {element: max(count, 2) for element, count in counts.items() if element != "H"}
        limits["C"] = max(counts["C"], min(2 * counts["C"], _MAX_GROWN_CARBON_COUNT))
        limits["O"] = counts["O"] + (4 if min_temperature < _PEROXY_CHEMISTRY_BELOW else 2)
        return cls(limits, fuels)

    def admits(self, species: Species) -> bool:
        """Return whether `species` is small enough, and has a plausible electronic structure."""
        counts = species.composition
        is_small = all(n <= self.max_counts.get(e, 0) for e, n in counts.items() if e != "H")
        return species in self.fuels or (is_small and _is_plausible(species))


@cache
def count_unpaired_electrons(species: Species) -> int:
    """Return the number of radical sites, counting those of O2."""
    return 2 if species.name == "O2" else count_radical_sites(species)


def enumerate_candidates(reactants: tuple[Species, ...], limits: SpeciesLimits) -> list[Candidate]:
    """Return the candidate steps of one or two `reactants`, each once, in its first family."""
    enumerate_products = _enumerate_unimolecular if len(reactants) == 1 else _enumerate_bimolecular
    reactants, candidates = sort_molecules(reactants), {}
    for family, molecules in enumerate_products(*reactants):
        products = sort_molecules(molecules)
        is_new = products not in candidates and set(products).isdisjoint(reactants)
        if is_new and all(map(limits.admits, products)):
            candidates[products] = Candidate.from_molecules(reactants, products, family)
    return list(candidates.values())


type _Channel = tuple[ReactionFamily, tuple[Species, ...]]


def _enumerate_unimolecular(molecule: Species) -> Iterator[_Channel]:
    for fragments in break_bonds(molecule):
        is_fission = len(fragments) == 2
        yield ReactionFamily.ASSOCIATION if is_fission else ReactionFamily.RING_OPENING, fragments
    if count_unpaired_electrons(molecule):
        for ring_size, isomer in _shift_hydrogens(molecule):
            yield (
                ReactionFamily.SHIFT if ring_size > 4 else ReactionFamily.STRAINED_SHIFT,
                (isomer,),
            )
        for fragments in _eliminate_hydroperoxyl(molecule):
            yield ReactionFamily.PEROXY_ELIMINATION, fragments
    else:
        for fragments in _eliminate_molecules(molecule):
            yield ReactionFamily.ELIMINATION, fragments


def _enumerate_bimolecular(first: Species, second: Species) -> Iterator[_Channel]:
    unpaired_counts = count_unpaired_electrons(first), count_unpaired_electrons(second)
    if not any(unpaired_counts):
        return
    for donor, acceptor in (first, second), (second, first):
        for products in product(_remove_hydrogens(donor), _add_hydrogens(acceptor)):
            yield ReactionFamily.HYDROGEN_TRANSFER, products
    adducts = _join_molecules(first, second)
    yield from ((ReactionFamily.ASSOCIATION, (adduct,)) for adduct in adducts)
    heavy_count = sum(s.composition.total() - s.composition["H"] for s in (first, second))
    if heavy_count <= _MAX_TRANSIENT_HEAVY_ATOMS:
        for fragments in (f for adduct in adducts for f in break_bonds(adduct) if len(f) == 2):
            yield ReactionFamily.SUBSTITUTION, fragments
    # The adduct of O2 and a closed shell is too endothermic to compete with their abstraction.
    names, is_radical_pair = {first.name, second.name}, all(unpaired_counts)
    can_rearrange = "O" in names or ("O2" in names and is_radical_pair)
    if can_rearrange and heavy_count <= _MAX_REARRANGING_HEAVY_ATOMS:
        isomers = [isomer for adduct in adducts for _, isomer in _shift_hydrogens(adduct)]
        for fragments in (f for isomer in isomers for f in break_bonds(isomer) if len(f) == 2):
            yield ReactionFamily.REARRANGEMENT, fragments


@cache
def _is_plausible(species: Species) -> bool:
    """Exclude hypervalent atoms, trioxides, and biradicals other than `_BIRADICALS`."""
    graph = _get_graph(species)
    for number, neighbours in zip(graph.numbers, graph.get_adjacency_list(), strict=True):
        oxygen_count = sum(graph.numbers[atom] == _OXYGEN for atom in neighbours)
        if len(neighbours) > VALENCES.get(number, 0) or (number == _OXYGEN and oxygen_count == 2):
            return False
    return species.name in _BIRADICALS or count_unpaired_electrons(species) <= 1


@cache
def _get_graph(species: Species) -> MolecularGraph:
    return species.graph


def _edit_graph(
    graph: MolecularGraph, broken: Iterable[Bond] = (), formed: Iterable[Bond] = ()
) -> tuple[Species, ...]:
    """Return the molecules that `graph` consists of after these changes."""
    network = nx.empty_graph(len(graph.numbers))
    network.add_edges_from([*graph.bonds, *formed])
    network.remove_edges_from(broken)
    molecules = []
    for atoms in map(sorted, nx.connected_components(network)):
        bonds = tuple((atoms.index(a), atoms.index(b)) for a, b in network.edges(atoms))
        numbers = tuple(graph.numbers[atom] for atom in atoms)
        molecules.append(identify_species(MolecularGraph(numbers, bonds)))
    return tuple(molecules)


def _list_unsaturated_atoms(graph: MolecularGraph) -> list[int]:
    pairs = enumerate(zip(graph.numbers, graph.get_adjacency_list(), strict=True))
    return [atom for atom, (z, neighbours) in pairs if len(neighbours) < VALENCES.get(z, 0)]


def _list_hydrogen_bonds(graph: MolecularGraph) -> list[Bond]:
    """Return (atom, hydrogen) for one hydrogen of each atom that has any."""
    directed_bonds = [*graph.bonds, *(bond[::-1] for bond in graph.bonds)]
    return list({a: h for a, h in directed_bonds if graph.numbers[h] == _HYDROGEN}.items())


@cache
def break_bonds(molecule: Species) -> tuple[tuple[Species, ...], ...]:
    """Return the distinct products of one broken bond: two fragments, or one opened ring."""
    graph = _get_graph(molecule)
    bonds = [bond for bond in graph.bonds if min(graph.numbers[a] for a in bond) > _HYDROGEN]
    bonds += _list_hydrogen_bonds(graph)
    return tuple(dict.fromkeys(sort_molecules(_edit_graph(graph, [bond])) for bond in bonds))


@cache
def _remove_hydrogens(donor: Species) -> tuple[Species, ...]:
    hydrogen = get_species_by_name()["H"]
    return tuple(f[0] for f in break_bonds(donor) if len(f) == 2 and f[1] == hydrogen)


@cache
def _add_hydrogens(acceptor: Species) -> tuple[Species, ...]:
    """Return the products of a hydrogen atom's addition to a radical site."""
    products = _join_molecules(acceptor, get_species_by_name()["H"])
    unpaired_count = count_unpaired_electrons(acceptor)
    return tuple(s for s in products if count_unpaired_electrons(s) < unpaired_count)


def _join_molecules(first: Species, second: Species) -> list[Species]:
    left, right = _get_graph(first), _get_graph(second)
    offset = len(left.numbers)
    bonds = left.bonds + tuple((a + offset, b + offset) for a, b in right.bonds)
    sites = product(_list_unsaturated_atoms(left), _list_unsaturated_atoms(right))
    graphs = (
        MolecularGraph(left.numbers + right.numbers, (*bonds, (a, b + offset))) for a, b in sites
    )
    return list(dict.fromkeys(map(identify_species, graphs)))


@cache
def _shift_hydrogens(molecule: Species) -> tuple[tuple[int, Species], ...]:
    """Return each isomer with the ring size of its transition state, the largest ring first."""
    graph, isomers = _get_graph(molecule), set()
    network = nx.Graph(graph.bonds)
    sites = product(_list_unsaturated_atoms(graph), _list_hydrogen_bonds(graph))
    for acceptor, (donor, hydrogen) in sites:
        ring_size = nx.shortest_path_length(network, acceptor, hydrogen) + 1
        if donor != acceptor and ring_size <= _MAX_RING_SIZE:
            (isomer,) = _edit_graph(graph, [(donor, hydrogen)], [(acceptor, hydrogen)])
            isomers.add((ring_size, isomer))
    return tuple(sorted(isomers, key=lambda item: (-item[0], item[1].key)))


def _eliminate_molecules(molecule: Species) -> Iterator[tuple[Species, ...]]:
    """Yield two closed-shell fragments: of 1,1-loss of H2, and of 1,2-loss of HX such as H2O."""
    graph = _get_graph(molecule)
    neighbours, edits = graph.get_adjacency_list(), []
    for atom, hydrogen in _list_hydrogen_bonds(graph):
        hydrogens = [a for a in neighbours[atom] if graph.numbers[a] == _HYDROGEN]
        for pair in list(combinations(hydrogens, 2))[:1]:
            edits.append(([(atom, pair[0]), (atom, pair[1])], [pair]))
        for centre in neighbours[atom]:
            for leaving in neighbours[centre]:
                if leaving != atom and graph.numbers[leaving] > 6:
                    edits.append(([(atom, hydrogen), (centre, leaving)], [(leaving, hydrogen)]))
    for broken, formed in edits:
        fragments = _edit_graph(graph, broken, formed)
        if len(fragments) == 2 and all(_is_singlet(fragment) for fragment in fragments):
            yield fragments


def _eliminate_hydroperoxyl(radical: Species) -> Iterator[tuple[Species, ...]]:
    """Yield HO2 and the unsaturated molecule that a peroxy radical forms in one step."""
    graph = _get_graph(radical)
    neighbours = graph.get_adjacency_list()
    for outer, inner in [*graph.bonds, *(bond[::-1] for bond in graph.bonds)]:
        is_peroxy = graph.numbers[outer] == graph.numbers[inner] == _OXYGEN
        if not (is_peroxy and len(neighbours[outer]) == 1):
            continue
        for centre, (donor, hydrogen) in product(neighbours[inner], _list_hydrogen_bonds(graph)):
            if donor != inner and donor in neighbours[centre]:
                yield _edit_graph(graph, [(centre, inner), (donor, hydrogen)], [(outer, hydrogen)])


def _is_singlet(species: Species) -> bool:
    return not count_unpaired_electrons(species) or species.name in {"H2CC", "HCOH"}
