"""The reaction network: element fluxes, pathways and ignition. Fluxes count single atoms."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from ase.data import chemical_symbols

from firedamp.analysis.bond_history import History
from firedamp.analysis.events import Reaction
from firedamp.analysis.populations import Populations
from firedamp.chemistry.species import Species

if TYPE_CHECKING:
    import networkx as nx

type Edge = tuple[str, str]
_MAX_PATHWAYS, _MAIN_PRODUCT_COUNT = 8, 3


class Pathway(NamedTuple):
    """A sequence of species names, and the net number of atoms that passed along it."""

    species: list[str]
    atoms: int


class ElementFlux:
    """The transfers of one element's atoms between species.

    Attributes:
        atoms: The number of atoms, by source and target species.
        carriers: The same, split by reaction.
    """

    def __init__(self) -> None:
        self.atoms: Counter[Edge] = Counter()
        self.carriers: dict[Edge, Counter[Reaction]] = defaultdict(Counter)

    def compute_net_flux(self) -> dict[Edge, int]:
        """Return the net atom count of each edge on which it is positive, the largest first."""
        net = Counter(
            {(a, b): atom_count - self.atoms[b, a] for (a, b), atom_count in self.atoms.items()}
        )
        return dict((+net).most_common())

    def find_pathways(self, source: str, products: Sequence[str]) -> list[Pathway]:
        """Decompose the net flux into pathways from `source` to species with a net gain.

        The few `products` that gained most atoms get their widest pathways, in that order, and
        the widest others follow.
        """
        residual: dict[str, dict[str, int]] = defaultdict(dict)
        gain: Counter[str] = Counter()
        for (a, b), atom_count in self.compute_net_flux().items():
            residual[a][b] = atom_count
            gain.update({a: -atom_count, b: atom_count})
        pathways: list[Pathway] = []
        gainers = (name for name in products if gain[name] > 0)
        main_products = heapq.nlargest(_MAIN_PRODUCT_COUNT, gainers, key=gain.__getitem__)
        while len(pathways) < _MAX_PATHWAYS and gain[source] < 0:
            widths, predecessors = _find_widest_paths(residual, source, -gain[source])
            ends = [name for name in main_products if name in widths][:1] or list(widths)
            end = max(ends, key=lambda name: min(widths[name], gain[name]))
            route, atom_count = [end], min(widths[end], gain[end])
            while route[-1] != source:
                route.append(predecessors[route[-1]])
            route.reverse()
            main_products = [name for name in main_products if name != end]
            if atom_count <= 0:
                break
            for a, b in pairwise(route):
                residual[a][b] -= atom_count
            gain.update({source: atom_count, end: -atom_count})
            pathways.append(Pathway(route, atom_count))
        return pathways


def _find_widest_paths(
    capacity: Mapping[str, Mapping[str, int]], source: str, supply: int
) -> tuple[dict[str, int], dict[str, str]]:
    """Return each reachable species' bottleneck in atoms, and its predecessor on that path.

    Ties go to the shorter path, then to the predecessor that was reached first.
    """
    widths, predecessors = dict[str, int](), dict[str, str]()
    queue = [(-supply, 0, 0, source, source)]
    while queue:
        negative_width, length, _, name, predecessor = heapq.heappop(queue)
        if name not in widths:
            widths[name], predecessors[name] = -negative_width, predecessor
            for successor, atom_count in capacity[name].items():
                if atom_count and successor not in widths:
                    priority = max(negative_width, -atom_count), length + 1, len(widths)
                    heapq.heappush(queue, (*priority, successor, name))
    return widths, predecessors


def compute_element_fluxes(histories: Sequence[History]) -> dict[str, ElementFlux]:
    """Return the fluxes of `histories` by element symbol: carbon first, hydrogen last."""
    transfer_counts: Counter[tuple[int, str, str, Reaction]] = Counter()
    for history in histories:
        numbers = history.numbers.tolist()
        for event in history.species_tracker.events:
            if not event.reaction.is_exchange:
                source_by_atom = {
                    atom: reactant.name for reactant in event.reactants for atom in reactant.atoms
                }
                transfer_counts.update(
                    (numbers[atom], source_by_atom[atom], product.name, event.reaction)
                    for product in event.products
                    for atom in product.atoms
                    if source_by_atom[atom] != product.name
                )
    elements = sorted(
        {key[0] for key in transfer_counts}, key=lambda number: (number != 6, -number)
    )
    fluxes = {chemical_symbols[number]: ElementFlux() for number in elements}
    for (number, before, after, reaction), atom_count in transfer_counts.items():
        flux = fluxes[chemical_symbols[number]]
        flux.atoms[before, after] += atom_count
        flux.carriers[before, after][reaction] += atom_count
    return fluxes


def find_main_pathways(
    fluxes: Mapping[str, ElementFlux],
    populations: Populations,
    species: Mapping[str, Species],
    fuel: str,
) -> dict[str, list[Pathway]]:
    """Return the pathways of each element in `fluxes`.

    They start from `fuel` if it lost that element, and otherwise from the species that lost most.
    """
    products = [name for name, _ in (populations.final - populations.initial).most_common()]
    pathways = {}
    for element, flux in fluxes.items():
        losses = {
            name: species[name].composition[element] * (count - populations.final[name])
            for name, count in populations.initial.items()
        }
        source = fuel if losses[fuel] > 0 else max(losses, key=losses.__getitem__)
        pathways[element] = flux.find_pathways(source, products)
    return pathways


def find_fuel(populations: Populations, species: Mapping[str, Species]) -> str:
    """Return the initial species with the largest oxygen demand, or else the most consumed."""

    def get_priority(name: str) -> tuple[float, int]:
        count = populations.initial[name]
        return count * max(species[name].oxygen_demand, 0), count - populations.final[name]

    return max(sorted(populations.initial), key=get_priority)


def compute_ignition_delay(populations: Populations, fuel: str) -> float | None:
    """Return the time (ps) until half of `fuel` is consumed, or None if that is not observed."""
    if fuel in populations.transferred:
        return None
    change_times, counts = populations.steps[fuel]
    below = np.flatnonzero(counts[1:] <= counts[0] / 2)
    return round(float(change_times[below[0]] - populations.times[0]), 9) if len(below) else None


def build_species_graph(rows: Sequence[Mapping], fluxes: Mapping[str, ElementFlux]) -> "nx.DiGraph":
    """Return the graph of network.graphml, with a node for each of the species `rows`.

    An edge has each element's atom count and net atom count in `fluxes`, and its main reaction.
    """
    import networkx as nx

    graph = nx.DiGraph()
    for row in rows:
        graph.add_node(
            row["name"], **{k: row[k] for k in ("formula", "smiles", "initial", "final")}
        )
    for element, flux in [*fluxes.items()][::-1]:
        for (a, b), atom_count in flux.atoms.items():
            attributes = {element: atom_count, f"net_{element}": atom_count - flux.atoms[b, a]}
            graph.add_edge(
                a, b, reaction=str(flux.carriers[a, b].most_common(1)[0][0]), **attributes
            )
    return graph
