"""Tracks each molecule of a run from its formation, and classifies events by its age."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from firedamp.analysis.bond_history import History
from firedamp.analysis.events import Event, Molecule, Reaction
from firedamp.analysis.exposure import RunExposure, StepFunction
from firedamp.analysis.relaxation import THERMALISED, CollisionBath, Relaxation
from firedamp.analysis.transfers import is_transfer

_TRANSLATION = 1.5  # k_B: the heat capacity of each further product's relative motion


@dataclass(eq=False, slots=True)
class Lifetime:
    """The interval in which one molecule exists. Times are in ps."""

    name: str
    relaxation: Relaxation
    formed_at: float
    start: float  # later than `formed_at` if a prompt decay gave the molecule back
    end: float = math.inf
    decay: "Transition | None" = None  # the unimolecular event that ended it

    def compute_reduced_age(self, time: float) -> float:
        """Its age at `time` over its relaxation time; at least 1 once it is thermalised."""
        duration = self.relaxation.relaxation_time
        return (time - self.formed_at) / duration if duration else math.inf

    def compute_excess_energy(self, time: float) -> float:
        """In kcal/mol, at `time`."""
        relaxation = self.relaxation
        return relaxation.excess_energy * math.exp(
            (self.formed_at - time) / relaxation.time_constant
        )


@dataclass(eq=False, slots=True)
class Transition:
    """An event, with the lifetimes that it ends and starts."""

    reaction: Reaction
    slice_index: int  # within its run
    reactants: list[Lifetime]
    is_thermal: bool  # whether all reactants were thermalised
    products: list[Lifetime] = field(default_factory=list)


class RunLifetimes:
    """The lifetimes and transitions of one run. Initial molecules are taken as thermalised.

    Args:
        scale_factors: By species name, a factor on the relaxation times that `bath` gives.
    """

    def __init__(
        self,
        history: History,
        run: RunExposure,
        bath: CollisionBath,
        scale_factors: Mapping[str, float],
    ) -> None:
        self._history, self._bath, self._scale_factors = history, bath, scale_factors
        self.transitions: list[Transition] = []
        self.by_species: dict[str, list[Lifetime]] = defaultdict(list)
        self._origins: dict[Lifetime, Transition] = {}
        self._current: dict[Molecule, Lifetime] = {}
        start, end = run.edges[[0, -1]].tolist()
        for molecule in history.species_tracker.initial_molecules:
            self._register(molecule, Lifetime(molecule.name, THERMALISED, start, start))
        events = history.species_tracker.timeline
        times = history.get_times([event.time_index for event in events])
        slice_indices = np.searchsorted(run.edges[1:-1], times).tolist()
        for event, time, slice_index in zip(events, times.tolist(), slice_indices, strict=True):
            self._apply_event(event, time, slice_index)
        for lifetime in self._current.values():
            lifetime.end = end

    def count_thermalised(self, name: str, *, bimolecular: bool) -> StepFunction:
        """The molecules of `name` that count as reactants of a bimolecular or unimolecular step."""
        lifetimes = self.by_species[name]
        delays = [
            one.relaxation.hot_time if bimolecular else one.relaxation.relaxation_time
            for one in lifetimes
        ]
        return _count_in_intervals(lifetimes, delays, [math.inf] * len(delays))

    def count_in_age_range(self, name: str, low: float, high: float) -> StepFunction:
        """The molecules of `name` whose reduced age is from `low` to a finite `high`."""
        lifetimes = self.by_species[name]
        durations = np.array([one.relaxation.relaxation_time for one in lifetimes])
        return _count_in_intervals(lifetimes, low * durations, high * durations)

    def _register(self, molecule: Molecule, lifetime: Lifetime) -> Lifetime:
        self._current[molecule] = lifetime
        self.by_species[molecule.name].append(lifetime)
        return lifetime

    def _apply_event(self, event: Event, time: float, slice_index: int) -> None:
        reactants = [self._current.pop(molecule) for molecule in event.reactants]
        if is_transfer(event):  # it ends an observation, as the end of the run does
            for lifetime in reactants:
                lifetime.end = time
            for molecule in event.products:
                self._register(molecule, Lifetime(molecule.name, THERMALISED, time, time))
            return
        if event.reaction.is_exchange:  # such as the H shift within a hot HO2, which stays hot
            self._current.update(zip(event.products, reactants, strict=True))
            return
        first = reactants[0]
        if len(reactants) == 1:
            is_thermal = first.compute_reduced_age(time) >= 1
        else:
            is_thermal = all(time - one.formed_at >= one.relaxation.hot_time for one in reactants)
        transition = Transition(event.reaction, slice_index, reactants, is_thermal)
        self.transitions.append(transition)
        for lifetime in reactants:
            lifetime.end = time
        if len(reactants) == 1:
            first.decay = transition
        origin = self._origins.get(first)
        if (
            len(reactants) == 1
            and not is_thermal
            and origin
            and (origin.is_thermal or len(origin.reactants) > 1)
            and origin.reaction == event.reaction.reverse
        ):  # no net reaction, so the reactants come back as they were
            transition.products = [
                self._register(molecule, Lifetime(old.name, old.relaxation, old.formed_at, time))
                for molecule, old in zip(event.products, origin.reactants, strict=True)
            ]
            return
        relaxations = self._relax_products(transition, time)
        if self._history.is_biased:
            relaxations = [self._apply_boost(one, event.time_index) for one in relaxations]
        for molecule, relaxation in zip(event.products, relaxations, strict=True):
            lifetime = self._register(molecule, Lifetime(molecule.name, relaxation, time, time))
            transition.products.append(lifetime)
            self._origins[lifetime] = transition

    def _apply_boost(self, relaxation: Relaxation, time_index: int) -> Relaxation:
        """Collisions take MD time, so a boost lengthens relaxation on the physical clock."""
        excess_energy, *durations = relaxation
        return Relaxation(
            excess_energy, *(self._history.convert_md_duration(time_index, t) for t in durations)
        )

    def _relax_products(self, transition: Transition, time: float) -> Iterable[Relaxation]:
        """The heat of reaction and the reactants' excess energy are shared by equipartition."""
        properties, (reactants, products) = self._bath.properties, transition.reaction
        energy = sum(one.compute_excess_energy(time) for one in transition.reactants)
        energy += sum(properties[name].enthalpy for name in reactants)
        energy -= sum(properties[name].enthalpy for name in products)
        heat_capacity = sum(properties[name].heat_capacity for name in products)
        heat_capacity += _TRANSLATION * (len(products) - 1)
        for name in products:
            excess_energy = max(energy, 0) * properties[name].heat_capacity / heat_capacity
            relaxation = self._bath.compute_relaxation(
                name, excess_energy, transition.slice_index, is_adduct=len(products) == 1
            )
            if factor := self._scale_factors.get(name):
                relaxation = relaxation._replace(
                    relaxation_time=factor * relaxation.relaxation_time
                )
            yield relaxation


def _count_in_intervals(
    lifetimes: list[Lifetime], min_ages: Iterable[float], max_ages: Iterable[float]
) -> StepFunction:
    """The step function that counts each lifetime between its two ages (ps)."""
    changes: Counter[float] = Counter()
    for lifetime, min_age, max_age in zip(lifetimes, min_ages, max_ages, strict=True):
        start = max(lifetime.start, lifetime.formed_at + min_age)
        end = min(lifetime.end, lifetime.formed_at + max_age)
        if start < end:
            changes[start] += 1
            changes[end] -= 1
    times = sorted(changes)
    return np.array(times), np.cumsum([0, *(changes[time] for time in times)])
