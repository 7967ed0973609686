"""Collects the elementary steps of MD runs, with their counts, frames and thermal rates."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from firedamp.analysis.bond_history import History
from firedamp.analysis.events import Reaction
from firedamp.analysis.exposure import Exposure
from firedamp.analysis.frame_sampler import EventFrames
from firedamp.analysis.rates import ThermalRates, find_rate_blockers
from firedamp.chemistry.species import Species
from firedamp.kinetics.refinement.elementary_events import (
    count_net_reactions,
    is_elementary,
    is_weak_complex,
)
from firedamp.kinetics.refinement.steps import (
    ElementaryStep,
    MdRatePoint,
    UndirectedKey,
    get_undirected_key,
    sort_molecules,
)
from firedamp.kinetics.thermochemistry import compute_formation_enthalpy

_COMPOSITE = "It has more than two molecules on a side, so it is a sequence of steps."
_WEAK_COMPLEX = "It is a short-lived complex."
_WELL_SKIPPING = "seen in the MD as the prompt decay of a hot adduct"


class OmittedReaction(NamedTuple):
    """A reaction of the MD that is no step of the mechanism, with a sentence that says why."""

    reaction: Reaction
    event_count: int
    cause: str


@dataclass(frozen=True)
class CollectedReactions:
    """The chemistry of a set of runs.

    Attributes:
        steps: The elementary steps, the most frequent first.
        omitted: The other reactions. Their events count towards the steps that they are part of.
        initial_counts: The number of molecules in the first frames, of each species of a mechanism.
    """

    steps: list[ElementaryStep]
    omitted: list[OmittedReaction]
    initial_counts: dict[Species, int]


class _NoReference:
    """`ReferenceRates` without any rate."""

    def compute_rate_constants(
        self, reactions: list[Reaction], exposure: Exposure
    ) -> dict[Reaction, np.ndarray]:
        return {}

    def is_extrapolated(self, reaction: Reaction, temperature: float) -> bool:
        return False


def list_persistent_species(histories: Sequence[History]) -> list[Species]:
    """Return the species of `histories`, other than weak complexes."""
    return [one for one in _merge_species(histories).values() if not is_weak_complex(one)]


def collect_reactions(
    histories: Sequence[History], rejected_species: Mapping[str, str] | None = None
) -> CollectedReactions:
    """Return the elementary steps of `histories`. Both directions of a reaction are one step.

    Args:
        histories: Any runs; they may differ in their mixtures and conditions.
        rejected_species: For each species that cannot be in a mechanism, by name, a sentence with
            the cause. The events that form and consume one are joined, as for a weak complex.
    """
    species = _merge_species(histories)
    causes = {name: _WEAK_COMPLEX for name, one in species.items() if is_weak_complex(one)}
    causes |= rejected_species or {}
    net_counts: Counter[Reaction] = Counter()
    for history in histories:
        net_counts += count_net_reactions(history, lambda one: one.name in causes)
    md_points = _measure_rates(histories, species)
    frames = _index_frames(histories)

    def create_step(reaction: Reaction, event_count: int) -> ElementaryStep:
        key = get_undirected_key(reaction)
        reactants, products = (sort_molecules(species[n] for n in side) for side in reaction)
        points, origin = tuple(md_points.get(key, ())), "" if event_count else _WELL_SKIPPING
        return ElementaryStep(reactants, products, event_count, frames.get(key), points, origin)

    step_counts = _merge_directions(net_counts)
    counted_keys = set(map(get_undirected_key, step_counts))
    for key, points in md_points.items():
        is_well_skipping = all(len(side) == 2 for side in key) and any(p.k for p in points)
        if is_well_skipping and key not in counted_keys and not causes.keys() & set().union(*key):
            step_counts[Reaction(*sorted(key))] = 0
    steps = [create_step(r, count) for r, count in step_counts.items() if is_elementary(r)]
    omitted = [
        OmittedReaction(reaction, count, _COMPOSITE)
        for reaction, count in step_counts.items()
        if not is_elementary(reaction)
    ]
    for reaction, count in _merge_directions(_count_events(histories)).items():
        if name := next((n for side in reaction for n in side if n in causes), None):
            cause = f"{name} is not a species of the mechanism. {causes[name]}"
            omitted.append(OmittedReaction(reaction, count, cause))
    initial_counts = Counter(
        species[molecule.name]
        for history in histories
        for molecule in history.species_tracker.initial_molecules
        if molecule.name not in causes
    )
    return CollectedReactions(steps, omitted, dict(initial_counts.most_common()))


def _merge_species(histories: Sequence[History]) -> dict[str, Species]:
    """Return the species of the first frames and of the final events, by name."""
    merged: dict[str, Species] = {}
    for tracker in (history.species_tracker for history in histories):
        molecules = [*tracker.initial_molecules, *(m for e in tracker.events for m in e.products)]
        merged |= {molecule.name: tracker.species[molecule.name] for molecule in molecules}
    return merged


def _count_events(histories: Sequence[History]) -> Counter[Reaction]:
    reactions = (event.reaction for h in histories for event in h.species_tracker.events)
    return Counter(reaction for reaction in reactions if not reaction.is_exchange)


def _merge_directions(counts: Counter[Reaction]) -> dict[Reaction, int]:
    """Return the count of both directions under the more frequent one, the largest first."""
    directions: dict[UndirectedKey, Reaction] = {}
    totals: Counter[Reaction] = Counter()
    for reaction in sorted(counts, key=lambda reaction: (-counts[reaction], reaction)):
        totals[directions.setdefault(get_undirected_key(reaction), reaction)] += counts[reaction]
    return dict(totals.most_common())


def _index_frames(histories: Sequence[History]) -> dict[UndirectedKey, EventFrames]:
    frames: dict[UndirectedKey, EventFrames] = {}
    for history in histories:
        stored = history.frame_sampler.event_frames
        for reaction in _count_events([history]):
            if event_frames := stored.get(str(reaction)):
                frames.setdefault(get_undirected_key(reaction), event_frames)
    return frames


def _measure_rates(
    histories: Sequence[History], species: Mapping[str, Species]
) -> dict[UndirectedKey, list[MdRatePoint]]:
    """Return the thermal rate constants from the runs with a known time, volume and temperature."""
    rated = [h for h in histories if not find_rate_blockers(h) and np.isfinite(h.temperature).all()]
    if not rated:
        return {}
    enthalpies = {name: compute_formation_enthalpy(one) for name, one in species.items()}
    rates = ThermalRates(rated, list(_count_events(rated)), _NoReference(), species, enthalpies)
    pressures = {row["temperature_K"]: row["pressure_bar"] for row in rates.compute_conditions()}
    points = defaultdict(list)
    for reaction in filter(is_elementary, rates.rows):
        for row in rates.rows[reaction]:
            if "k_high" in row:
                temperature, has_events = row["temperature_K"], bool(row.get("k"))
                point = MdRatePoint(
                    reactants=tuple(sorted(reaction.reactants)),
                    temperature=temperature,
                    pressure=pressures[temperature],
                    k=row["k"] if has_events else None,
                    k_low=row["k_low"] if has_events else None,
                    k_high=row["k_high"],
                )
                points[get_undirected_key(reaction)].append(point)
    return points
