"""Reduces the events of an MD run to events of elementary steps.

In a dense gas, one event can hold several steps and a third body, and one step can appear as two
events with a short-lived complex between them.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from firedamp.analysis.bond_history import History
from firedamp.analysis.events import Event, Reaction, SpeciesTracker
from firedamp.chemistry.graphs import MolecularGraph
from firedamp.chemistry.species import Species
from firedamp.kinetics.reversible_fit import remove_spectators
from firedamp.kinetics.structure_notation import is_hypervalent

_MAX_MOLECULARITY = 2
_OXYGEN = 8

type _MoleculeKey = tuple[str, tuple[int, ...]]  # the name and the atom indices


@dataclass(eq=False)
class _EventChain:
    """Events that are linked by transient molecules."""

    reactants: list[str] = field(default_factory=list)
    products: list[str] = field(default_factory=list)
    transients: set[_MoleculeKey] = field(default_factory=set)  # formed, and not yet consumed


@lru_cache(maxsize=20_000)
def is_weak_complex(species: Species) -> bool:
    """Return whether the structure of `species` rules out a lifetime at flame temperatures.

    That holds if an atom exceeds its valence (H3O, CH4O), and for a chain of three oxygen atoms
    other than ozone (HO3, HO4, CH3OOOH).
    """
    if not species.smiles:
        return False
    graph = MolecularGraph.from_key(species.key)
    has_oxygen_chain = any(
        number == _OXYGEN and sum(graph.numbers[atom] == _OXYGEN for atom in neighbours) > 1
        for number, neighbours in zip(graph.numbers, graph.get_adjacency_list(), strict=True)
    )
    return is_hypervalent(graph) or (has_oxygen_chain and species.name != "O3")


def is_elementary(reaction: Reaction) -> bool:
    """Return whether each side has one or two molecules, and no species is on both."""
    has_spectator = not set(reaction.reactants).isdisjoint(reaction.products)
    return not has_spectator and all(0 < len(side) <= _MAX_MOLECULARITY for side in reaction)


def count_net_reactions(
    history: History, is_transient: Callable[[Species], bool]
) -> Counter[Reaction]:
    """Return the number of events of each net reaction, whose sides are sorted by name.

    An event that is not elementary is resolved into its successive bond changes. The events that
    form and consume a transient molecule are joined, and spectators are removed.

    Args:
        history: One run.
        is_transient: Whether a species is no species of a mechanism.
    """
    species = history.species_tracker.species
    persistent_names = {name for name, one in species.items() if not is_transient(one)}
    counts: Counter[Reaction] = Counter()
    chains: dict[_MoleculeKey, _EventChain] = {}
    for event in _iterate_resolved_events(history):
        keys = [(m.name, m.atoms) for m in event.reactants if m.name not in persistent_names]
        chain = _EventChain([m.name for m in event.reactants if m.name in persistent_names])
        for earlier in {chains[key] for key in keys if key in chains}:
            chain.reactants += earlier.reactants
            chain.products += earlier.products
            chain.transients |= earlier.transients
        # A transient molecule of the first frame stays open, so that its chain is never counted.
        chain.transients ^= set(keys)
        for key in keys:
            chains.pop(key, None)
        for molecule in event.products:
            if molecule.name in persistent_names:
                chain.products.append(molecule.name)
            else:
                chain.transients.add((molecule.name, molecule.atoms))
        chains |= dict.fromkeys(chain.transients, chain)
        if not chain.transients:
            sides = tuple(sorted(chain.reactants)), tuple(sorted(chain.products))
            counts[remove_spectators(Reaction(*sides))] += 1
    del counts[Reaction((), ())]
    return counts


def _iterate_resolved_events(history: History) -> Iterator[Event]:
    """Yield the events, with those of a tracker without a minimum lifetime for composite ones."""
    events = history.species_tracker.events
    if all(is_elementary(event.reaction) or event.reaction.is_exchange for event in events):
        yield from events
        return
    tracker = SpeciesTracker(history.numbers, history.initial_bonds, 0, history.isotopes)
    tracker.apply_changes(history.changes)
    tracker.finalize_events()
    time_indices = [event.time_index for event in tracker.events]
    for event in events:
        if is_elementary(event.reaction) or event.reaction.is_exchange:
            yield event
            continue
        start = bisect_left(time_indices, event.start_time_index)
        stop = bisect_right(time_indices, event.time_index)
        atoms = set(event.atoms)
        parts = [part for part in tracker.events[start:stop] if atoms.issuperset(part.atoms)]
        yield from parts if _sum_changes(parts) == _sum_changes([event]) else [event]


def _sum_changes(events: list[Event]) -> dict[_MoleculeKey, int]:
    """Return the net number of times that `events` form each molecule, without the zeros."""
    changes: Counter[_MoleculeKey] = Counter()
    for event in events:
        changes.update((molecule.name, molecule.atoms) for molecule in event.products)
        changes.subtract((molecule.name, molecule.atoms) for molecule in event.reactants)
    return {key: change for key, change in changes.items() if change}
