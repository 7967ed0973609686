"""Molecules that enter or leave a trajectory. That changes the populations, but is no reaction.

A `SpeciesTracker` sees a closed system, in which a molecule is inert before its insertion and after
its deletion. `separate_transfers` turns that into the events of the open system.
"""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from firedamp.analysis.events import Event, Molecule, Reaction, SpeciesTracker

NEVER = 2**62  # time indices; beyond any trajectory
_MAX_LISTED_SPECIES = 6


def separate_transfers(tracker: SpeciesTracker, changes: np.ndarray, presence: np.ndarray) -> None:
    """Add the transfers to `timeline` of a finalized `tracker`, and prune its other lists.

    An event that cuts a deleted atom from its molecule, or joins a new atom to one at once, is also
    a transfer.

    Args:
        tracker: It has seen `changes`, with all atoms among its initial molecules.
        changes: As in `History`; so is `presence`.
    """
    starts, stops = presence.T.tolist()
    bounds = presence[changes[:, 1:3], 1 - changes[:, 3:]]  # insertions if formed, else deletions
    is_cut = (bounds == changes[:, :1]).sum(axis=1) == 1
    cut_times = {(first, second): time for time, first, second, _ in changes[is_cut].tolist()}

    initial = tracker.initial_molecules
    formation_times = {molecule: starts[molecule.atoms[0]] for molecule in initial}
    tracker.initial_molecules = [m for m, time in formation_times.items() if time == -NEVER]
    timeline = [_create_transfer(t, (), [m]) for m, t in formation_times.items() if t > -NEVER]
    reactions = []
    for event in tracker.events:
        times = (cut_times.get(bond, NEVER) for bond in event.broken + event.formed)
        if any(event.start_time_index <= time <= event.time_index for time in times):
            products = [m for m in event.products if stops[m.atoms[0]] > event.time_index]
            timeline.append(_create_transfer(event.time_index, event.reactants, products))
        else:
            timeline.append(event)
            reactions.append(event)
        for molecule in event.reactants:
            del formation_times[molecule]
        formation_times |= dict.fromkeys(timeline[-1].products, event.time_index)
    for molecule, formation_time in formation_times.items():
        if (stop := max(stops[atom] for atom in molecule.atoms)) < NEVER:
            timeline.append(_create_transfer(max(stop, formation_time), [molecule], ()))
    tracker.events, tracker.timeline = reactions, sorted(timeline, key=lambda e: e.time_index)


def is_transfer(event: Event) -> bool:
    """Return whether an entry of `SpeciesTracker.timeline` is a transfer, and not a reaction."""
    return not (event.broken or event.formed)


def describe_transfers(tracker: SpeciesTracker, name: str) -> list[str]:
    """Return a note on the molecules that entered or left the trajectory `name`, if any did."""
    net_counts: dict[str, Counter[str]] = {"lost": Counter(), "gained": Counter()}
    for event in filter(is_transfer, tracker.timeline):
        net_counts["lost"].update(event.reaction.reactants)
        net_counts["gained"].update(event.reaction.products)
    phrases = [
        f"{verb} {', '.join(f'{n} {s}' for s, n in counts.most_common(_MAX_LISTED_SPECIES))}"
        + " and others" * (len(counts) > _MAX_LISTED_SPECIES)
        for verb, counts in net_counts.items()
        if counts
    ]
    note = (
        f"By insertion or deletion of atoms, {name} {', and '.join(phrases)}. The populations and "
        "exposures follow that, and it counts as no reaction."
    )
    return [note] if phrases else []


def _create_transfer(
    time_index: int, before: Iterable[Molecule], after: Iterable[Molecule]
) -> Event:
    reactants, products = tuple(before), tuple(after)
    reaction = Reaction(tuple(m.name for m in reactants), tuple(m.name for m in products))
    return Event(time_index, time_index, reaction, reactants, products, (), ())
