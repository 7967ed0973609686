"""The rounds of a build. Each explores, screens and refines to a lower threshold than the last."""

import math
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import get_args

import numpy as np

from firedamp.chemistry.species import Species, get_species_by_name
from firedamp.kinetics.defaults import Level
from firedamp.kinetics.refinement.computation import (
    DEADLINE_FAILURE,
    find_unbound_species,
    refine_reactions,
)
from firedamp.kinetics.refinement.steps import UndirectedKey
from firedamp.kinetics.species_thermo import find_evaluated_thermo
from firedamp.kinetics.stationary_points.context import TheoryContext
from firedamp.mechanism_generation.checkpoints import restore_network, store_network
from firedamp.mechanism_generation.core_simulation import CoreSimulation
from firedamp.mechanism_generation.exploration import (
    collect_candidates,
    create_run_options,
    create_seed_mixture,
    iterate_collision_channels,
    run_exploration,
)
from firedamp.mechanism_generation.network import ReactionNetwork
from firedamp.mechanism_generation.settings import BuildSettings
from firedamp.mechanism_generation.state import BuildDirectory, BuildRecord, BuildRoundRecord
from firedamp.mechanism_generation.time_budget import BudgetedExecutor, TimeBudget
from firedamp.parallel.executor import Executor
from firedamp.utils.errors import FiredampError
from firedamp.utils.progress import TaskProgress

# Of each round: an estimate is replaced if a delay has a higher sensitivity |∂ln τ/∂ln k| to it.
THRESHOLDS = 0.1, 0.03, 0.01, 0.003, 0.001
MIN_ROUND_COUNT = 4  # from this round on, every estimate is replaced
CONVERGED_CHANGE = 0.05  # relative, of every delay over a round
# In units of the threshold: the importance that admits a step, one that admits its new species,
# and one at which an insensitive estimate is replaced, since it sets the products.
_STEP_FACTOR, _SPECIES_FACTOR, _FLUX_FACTOR = 0.1, 3.0, 10.0
_ABSTRACTION_PRIORITY = 5.0  # its saddle point costs under a tenth of a pair's trajectories
_MAX_SPECIES_TOLERANCE = 0.05
_MAIN_PATH_IMPORTANCE = 0.2  # a step above it is admitted with its species even after the deadline
_SPECIES_SPREAD, _MIN_GROWTH_COUNT = 10.0, 4  # a ratio of importances, and a number of steps
# For each higher level, its threshold as a multiple of the round's, and the lowest one.
_LEVEL_THRESHOLDS: dict[Level, tuple[float, float]] = {"dft": (10, 0.03), "ccsd(t)": (30, 0.1)}
_LEVELS: tuple[Level, ...] = get_args(Level)
_SEED_SPECIES = "O2", "O", "H", "OH", "HO2", "H2", "H2O", "CO", "CO2", "N2"
_MAX_EXPLORATION_COUNT = 8  # runs in each round
_EXPLORATION_FRACTION = 0.05  # of the remaining time, in each round
_MIN_EXPLORATION_SECONDS = 5.0
_RESERVED_REACTOR_COUNT, _RESERVED_SECONDS = 600, 5.0  # for the reduction and the report


class MechanismBuilder:
    """Advances `network` from the state in `record`, which it updates and saves.

    Args:
        settings: The fuel, the ranges and the limits.
        context: At the level of the model, with the cache of `directory`.
        network: Empty.
        directory: The output directory.
        record: A new record, or that of an interrupted build.
        executor: Runs the MD and the rate theory.
        budget: The time that is left.
        progress: Called as each stage advances.
    """

    def __init__(
        self,
        settings: BuildSettings,
        context: TheoryContext,
        network: ReactionNetwork,
        directory: BuildDirectory,
        record: BuildRecord,
        executor: Executor,
        budget: TimeBudget,
        progress: Callable[[TaskProgress], None],
    ) -> None:
        self._settings, self._context, self._network = settings, context, network
        self._directory, self._record, self._budget = directory, record, budget
        self._executor, self._progress = BudgetedExecutor(executor, budget), progress
        self._points = settings.list_operating_points(temperature_count=4, pressure_count=2)
        self._simulation: CoreSimulation | None = None
        network.admit_species(self._list_seed_species())
        restore_network(network, record, directory.runs_path, context, executor, progress)

    def run_rounds(self, on_round: Callable[[], None]) -> None:
        """Work until the delays converge or the time is spent, and set the record's outcome.

        `on_round` is called whenever the network is a mechanism worth writing.
        """
        record = self._record
        is_converged = record.outcome == "converged"
        if is_converged and self._select_level_steps(threshold=0):  # the level has been raised
            is_converged = False
        record.outcome = None
        while not is_converged:
            threshold = THRESHOLDS[min(len(record.rounds), len(THRESHOLDS) - 1)]
            self._expand_core(threshold)
            self._prune_core(threshold)
            if not record.rounds:
                on_round()
            self._explore_chemistry()
            self._refine_rates(threshold)
            if self._is_exhausted:
                break
            record.rounds.append(summary := self._summarize_round(threshold))
            self._save_record()
            on_round()
            has_settled = summary.max_change is not None and summary.max_change < CONVERGED_CHANGE
            is_converged = has_settled and len(record.rounds) >= MIN_ROUND_COUNT
        record.outcome = "converged" if is_converged else "time limit"
        self._save_record()

    def _save_record(self) -> None:
        self._record.seconds = self._budget.spent_seconds
        store_network(self._network, self._record)
        self._directory.write_record(self._record)

    @property
    def _is_exhausted(self) -> bool:
        return self._executor.is_exhausted or self._budget.remaining_seconds <= 0

    def _report_stage(self, stage: str) -> None:
        network, budget = self._network, self._budget
        computed_count = sum(refined.rate is not None for refined in network.refined.values())
        text = f"{len(network.species)} species, {computed_count} of {len(network.steps)} rates"
        fraction = min(budget.spent_seconds / budget.total_seconds, 1)
        self._progress(
            TaskProgress(f"Round {len(self._record.rounds) + 1}: {stage}", fraction, text)
        )

    def _list_seed_species(self) -> list[Species]:
        fuels = self._settings.fuel_fractions
        elements = {"O"}.union(*(fuel.composition for fuel in self._settings.reactive_components))
        seeds = [get_species_by_name()[name] for name in _SEED_SPECIES]
        return [*fuels, *(species for species in seeds if species.composition.keys() <= elements)]

    def _simulate_core(self) -> CoreSimulation:
        """Return the reactors of the present core, which are cached until it changes."""
        if self._simulation is None:
            core, start = self._network.assemble_core(), time.monotonic()
            self._simulation = CoreSimulation(
                core, self._points, list(self._settings.fuel_fractions)
            )
            reactor_seconds = (time.monotonic() - start) / len(self._points)
            self._budget.reserve_seconds = (
                _RESERVED_SECONDS + _RESERVED_REACTOR_COUNT * reactor_seconds
            )
        return self._simulation

    def _expand_core(self, threshold: float) -> None:
        """Admit candidates until none is important or, after the deadline, none is a main path.

        Ignition alone does not make a core usable: a large fuel ignites by its fission long before
        the core has the hydrogen abstractions that consume most of it.
        """
        network = self._network
        while True:
            self._report_stage("screening")
            simulation = self._simulate_core()
            step_tolerance = _STEP_FACTOR * threshold
            species_tolerance = min(_SPECIES_FACTOR * threshold, _MAX_SPECIES_TOLERANCE)
            if self._is_exhausted and not np.isnan(simulation.delays).all():
                step_tolerance = _STEP_FACTOR * THRESHOLDS[0]
                species_tolerance = _MAIN_PATH_IMPORTANCE
            ranked = network.screen_edge(simulation.core, simulation.screen, step_tolerance)
            core_species = set(network.species)
            admitted = [c for c, _ in ranked if core_species.issuperset(c.step.species.values())]
            # An incomplete core accumulates radicals, which inflate every candidate's flux. So only
            # the leading candidates may bring new species before the next simulation.
            cutoff = max(species_tolerance, ranked[0][1] / _SPECIES_SPREAD) if ranked else math.inf
            growing = [c for c, importance in ranked if importance > cutoff and c not in admitted]
            del growing[max(_MIN_GROWTH_COUNT, len(core_species) // 4) :]
            molecules = dict.fromkeys(s for c in growing for s in c.step.species.values())
            if provisional := [s for s in molecules if not network.is_characterized(s)]:
                self._characterize_species(provisional)  # and screen again, with their enthalpies
                continue
            if not admitted and not growing:
                break
            for candidate in admitted + growing:
                network.admit_step(candidate)
            self._simulation = None
        self._save_record()

    def _prune_core(self, threshold: float) -> None:
        """Return to the edge the estimated steps that only an earlier core made important."""
        simulation = self._simulate_core()
        keys = [candidate.step.key for candidate in self._network.list_estimated_steps()]
        retained = self._rank_steps(keys, simulation.importance, _STEP_FACTOR * threshold / 3)
        if dismissed := set(keys) - set(retained):
            self._network.dismiss_steps(dismissed, self._list_seed_species())
            self._simulation = None

    def _characterize_species(self, molecules: Sequence[Species]) -> None:
        """Give `molecules` their final thermochemistry, unless the deadline passes meanwhile."""
        # A species with evaluated data exists, and needs its minimum only for rate theory.
        unknown = [species for species in molecules if not find_evaluated_thermo(species)]
        was_exhausted = self._is_exhausted
        unbound = set(find_unbound_species(self._context, unknown, self._executor))
        is_interrupted = self._is_exhausted and not was_exhausted
        for species in () if is_interrupted else molecules:
            try:
                if species.name not in unbound:
                    self._network.characterize_species(species)
            except FiredampError:
                unbound.add(species.name)
        self._network.reject_species(unbound)

    def _explore_chemistry(self) -> None:
        round_index, model = len(self._record.rounds), self._context.model
        max_seconds = _EXPLORATION_FRACTION * self._budget.remaining_seconds
        if round_index in self._record.explorations or max_seconds < _MIN_EXPLORATION_SECONDS:
            return
        assert model is not None  # a build takes no calculator
        self._report_stage("molecular dynamics")
        abundances = self._simulate_core().get_abundances()
        mixture = create_seed_mixture(
            {s: x for s, x in abundances.items() if self._network.is_reactive(s)}
        )
        run_count = min(self._executor.worker_count, _MAX_EXPLORATION_COUNT)
        paths = [self._directory.runs_path / f"{round_index + 1}-{n + 1}" for n in range(run_count)]
        seeds = np.random.SeedSequence([self._settings.seed, round_index]).generate_state(run_count)
        tasks = [
            partial(
                run_exploration, path, model, create_run_options(mixture, int(seed)), max_seconds
            )
            for path, seed in zip(paths, seeds, strict=True)
        ]
        results = self._executor.run_tasks(tasks)
        finished = sorted(paths[index] for index, error in results if error is None)
        self._network.add_candidates(collect_candidates(finished))
        self._record.explorations[round_index] = [path.name for path in finished]
        self._save_record()

    def _refine_rates(self, threshold: float) -> None:
        """Compute rates in batches, in the order of their importance in the latest mechanism."""
        while True:
            self._expand_core(threshold)
            if self._is_exhausted:
                return
            level: Level = "model"
            pending = self._select_estimated_steps(threshold)
            if not pending and (raised := self._select_level_steps(threshold)):
                level, pending = raised
            if not pending:
                return
            batch = pending[: max(3 * self._executor.worker_count, len(pending) // 2)]
            steps = [self._network.steps[key].step for key in batch]
            context = self._context if level == "model" else self._context.with_level(level)
            results = refine_reactions(
                context, steps, self._executor, progress=lambda _: self._report_stage("rate theory")
            )
            for refined in results:
                if refined.failure != DEADLINE_FAILURE:
                    self._network.record_outcome(refined, level)
                    self._network.add_candidates(iterate_collision_channels(context, refined.step))
            self._simulation = None

    def _select_estimated_steps(self, threshold: float) -> list[UndirectedKey]:
        simulation = self._simulate_core()
        fluxes = simulation.importance.clip(max=1) / _FLUX_FACTOR
        priorities = np.maximum(abs(simulation.sensitivities).max(axis=0), fluxes)
        keys = []
        for candidate in self._network.list_estimated_steps():
            keys.append(key := candidate.step.key)
            if candidate.is_abstraction:
                priorities[simulation.core.reaction_indices[key]] *= _ABSTRACTION_PRIORITY
        is_final = len(self._record.rounds) + 1 >= MIN_ROUND_COUNT
        return self._rank_steps(keys, priorities, -math.inf if is_final else threshold)

    def _select_level_steps(self, threshold: float) -> tuple[Level, list[UndirectedKey]] | None:
        """Return the lowest level above the model's at which sensitive steps are not computed."""
        for rank, level in enumerate(_LEVELS[: _LEVELS.index(self._settings.level)]):
            next_level = _LEVELS[rank + 1]
            factor, lowest = _LEVEL_THRESHOLDS[next_level]
            keys = [
                key
                for key, attempted in self._network.attempted_levels.items()
                if attempted == level and self._network.refined[key].rate
            ]
            sensitivities = abs(self._simulate_core().sensitivities).max(axis=0)
            if ranked := self._rank_steps(keys, sensitivities, max(factor * threshold, lowest)):
                return next_level, ranked
        return None

    def _rank_steps(
        self, keys: Sequence[UndirectedKey], priorities: np.ndarray, threshold: float
    ) -> list[UndirectedKey]:
        indices = self._simulate_core().core.reaction_indices
        selected = [key for key in keys if key in indices and priorities[indices[key]] > threshold]
        return sorted(selected, key=lambda key: -priorities[indices[key]])

    def _summarize_round(self, threshold: float) -> BuildRoundRecord:
        simulation, rounds = self._simulate_core(), self._record.rounds
        gas, delays, max_change = simulation.core.assembled.gas, simulation.delays, None
        if rounds:
            previous = np.array(rounds[-1].delays_s, float)
            # A point at which neither mechanism ignites has not changed.
            changes = np.where(np.isnan(delays) & np.isnan(previous), 0, abs(delays / previous - 1))
            max_change = None if np.isnan(changes).any() else float(changes.max())
        return BuildRoundRecord(
            threshold=threshold,
            species_count=gas.n_species,
            reaction_count=gas.n_reactions,
            computed_count=sum(e.source == "computed" for e in simulation.core.assembled.entries),
            delays_s=[None if math.isnan(delay) else delay for delay in delays.tolist()],
            max_change=max_change,
            seconds=self._budget.spent_seconds,
        )
