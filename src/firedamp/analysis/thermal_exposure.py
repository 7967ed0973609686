"""Counts and exposures of thermal steps: those of thermalised reactants, up to relaxed products.

docs/rates.md describes the estimator.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
from scipy.special import bdtrc

from firedamp.analysis.bond_history import History
from firedamp.analysis.boost import MAX_DISTORTION, find_scissions, remove_boost
from firedamp.analysis.events import Reaction
from firedamp.analysis.exposure import SECONDS_PER_PS, SLICE_COUNT, Exposure, StepFunction
from firedamp.analysis.molecule_lifetimes import RunLifetimes, Transition
from firedamp.analysis.prompt_yields import PromptYields
from firedamp.analysis.relaxation import CollisionBath
from firedamp.analysis.statistics import estimate_rate_constant
from firedamp.chemistry.species import Species

UNRELAXED_PRODUCT = "its product is formed hot and none was followed until it had relaxed"
PROMPT_TAIL = "too few decays of relaxed molecules to tell them from late prompt decays"
BOOSTED = "it forms a bond, and the bias of hyperdynamics accelerates only bond scissions in full"
_AGE_EDGES = np.array([0, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1])  # in relaxation times
_SIGNIFICANCE = 0.01
_MAX_DOUBLINGS = 5  # of a species' relaxation time
_MAX_TAIL_AGE = 8  # relaxation times; no later decay is a prompt one
_TAIL_FRACTION = 0.01  # of prompt decays, allowed to come after the relaxation time


class ThermalExposure(Exposure):
    """As `Exposure`, but of thermalised molecules, and with counts that can be fractional.

    Args:
        apparent: The exposure of all molecules of `histories`.
        histories: The pooled runs.
        species: All their species, by name.
        enthalpies: The species' enthalpies of formation, in kcal/mol.

    Attributes:
        routes: For each step, the reactions of the events that make it up.
        thermal_reactions: The (reaction, window index) pairs with an event of relaxed reactants.
        rejections: Why a (step, window index) has no rate constant although it has a count.
        distorted_reactions: Those that the boost of hyperdynamics rejects in any window.
    """

    def __init__(
        self,
        apparent: Exposure,
        histories: Sequence[History],
        species: Mapping[str, Species],
        enthalpies: Mapping[str, float],
    ) -> None:
        self._apparent = apparent
        self.runs, self.windows = apparent.runs, apparent.windows
        self.temperature, self.seconds = apparent.temperature, apparent.seconds
        self._window_indices = np.zeros(len(self.seconds), int)
        for window_index, window in enumerate(self.windows):
            self._window_indices[window.slices] = window_index
        self.rejections: dict[tuple[Reaction, int], str] = {}
        self.routes: dict[Reaction, set[Reaction]] = defaultdict(set)
        self._counts: dict[Reaction, np.ndarray] = {}
        self._track_molecules(
            histories, [CollisionBath(run, species, enthalpies) for run in self.runs]
        )
        self._count_steps(species, self._separate_prompt_decays())
        self.distorted_reactions: set[Reaction] = set()
        if any(history.is_biased for history in histories):
            self._reject_distorted_steps(histories)

    @property
    def steps(self) -> list[Reaction]:
        """Every step that has a count, well-skipping ones included."""
        return list(self._counts)

    def get_reactant_exposure(self, reactants: tuple[str, ...]) -> np.ndarray:
        if reactants not in self._exposure_cache:
            bimolecular = len(reactants) > 1
            self._exposure_cache[reactants] = np.concatenate(
                [
                    run.integrate_populations(
                        reactants,
                        {
                            n: self._count_thermalised(i, n, bimolecular=bimolecular)
                            for n in reactants
                        },
                    )
                    for i, run in enumerate(self.runs)
                ]
            )
        return self._exposure_cache[reactants]

    def get_event_counts(self, reaction: Reaction) -> np.ndarray:
        return self._counts.get(reaction, 0.0) * self._mask_rejected(reaction)

    def get_reaction_exposure(self, reaction: Reaction) -> np.ndarray:
        return self.get_reactant_exposure(reaction.reactants) * self._mask_rejected(reaction)

    def compute_concentration(self, name: str) -> np.ndarray:
        """Of all molecules, in mol/cm³: a hot one is a collision partner too."""
        return self._apparent.compute_concentration(name)

    def _reject_distorted_steps(self, histories: Sequence[History]) -> None:
        """Reject every step but a scission, where its reactants' exposure was boosted."""
        unboosted, scissions = (
            Exposure(list(map(remove_boost, histories))),
            find_scissions(histories),
        )
        for step in {*self._counts, *(reaction for run in self.runs for reaction in run.counts)}:
            if self.routes.get(step, {step}) <= scissions:
                continue
            boosted_exposure, md_exposure = (
                exposure.get_reactant_exposure(step.reactants)
                for exposure in (self._apparent, unboosted)
            )
            for index, (slices, *_) in enumerate(self.windows):
                if boosted_exposure[slices].sum() > MAX_DISTORTION * md_exposure[slices].sum():
                    self.rejections[step, index] = BOOSTED
                    self.distorted_reactions.add(step)

    def _mask_rejected(self, reaction: Reaction) -> np.ndarray:
        valid = [(reaction, index) not in self.rejections for index in range(len(self.windows))]
        return np.array(valid)[self._window_indices]

    def _count_thermalised(self, run_index: int, name: str, *, bimolecular: bool) -> StepFunction:
        key = run_index, name, bimolecular
        if key not in self._populations:
            lifetimes = self._lifetimes[run_index]
            self._populations[key] = lifetimes.count_thermalised(name, bimolecular=bimolecular)
        return self._populations[key]

    def _track_molecules(
        self, histories: Sequence[History], baths: Sequence[CollisionBath]
    ) -> None:
        """Double a species' relaxation time while its decay rate still falls with age."""
        scale_factors: dict[str, float] = {}
        for _ in range(_MAX_DOUBLINGS + 1):
            self._exposure_cache = {}
            self._populations: dict[tuple[int, str, bool], StepFunction] = {}
            self._lifetimes = [
                RunLifetimes(history, run, bath, scale_factors)
                for history, run, bath in zip(histories, self.runs, baths, strict=True)
            ]
            self._transitions = {
                transition: SLICE_COUNT * run_index + transition.slice_index
                for run_index, lifetimes in enumerate(self._lifetimes)
                for transition in lifetimes.transitions
            }
            if not (names := self._find_unrelaxed_species()):
                break
            scale_factors = scale_factors | {n: 2 * scale_factors.get(n, 1) for n in names}

    def _group_decays(self) -> dict[str, dict[int, list[Transition]]]:
        """The unimolecular transitions by reactant name and window index."""
        decays: dict[str, dict[int, list[Transition]]] = defaultdict(lambda: defaultdict(list))
        for transition, slice_index in self._transitions.items():
            if len(transition.reactants) == 1:
                window_index = int(self._window_indices[slice_index])
                decays[transition.reactants[0].name][window_index].append(transition)
        return decays

    def _integrate_age_range(self, name: str, low: float, high: float) -> np.ndarray:
        """[slice] the exposure (s) of `name` at reduced ages from `low` to `high`."""
        return np.concatenate(
            [
                run.integrate_populations((name,), {name: one.count_in_age_range(name, low, high)})
                for run, one in zip(self.runs, self._lifetimes, strict=True)
            ]
        )

    def _find_unrelaxed_species(self) -> set[str]:
        """Those that decay significantly faster at reduced ages of 1 to 2 than later."""
        names = set()
        for name, by_window in self._group_decays().items():
            ages = {index: _compute_decay_ages(decays) for index, decays in by_window.items()}
            early_counts = {i: int(((a >= 1) & (a < 2)).sum()) for i, a in ages.items()}
            if not any(early_counts.values()):
                continue
            early = self._integrate_age_range(name, 1, 2)
            total = self.get_reactant_exposure((name,))
            for index, early_count in early_counts.items():
                slices, total_count = self.windows[index].slices, int((ages[index] >= 1).sum())
                if _is_excess(early_count, total_count, early[slices].sum(), total[slices].sum()):
                    names.add(name)
        return names

    def _separate_prompt_decays(self) -> dict[Transition, float]:
        """For each decay of an unrelaxed molecule, the probability that it is a thermal one.

        Thermal decay goes on at every age. Only the excess over it is prompt.
        """
        probabilities: dict[Transition, float] = {}
        for name, by_window in self._group_decays().items():
            age_exposures = None
            for window_index, decays in by_window.items():
                early = [decay for decay in decays if not decay.is_thermal]
                if not early or len(early) == len(decays):
                    continue
                if age_exposures is None:
                    ranges = pairwise(_AGE_EDGES)
                    age_exposures = np.array([self._integrate_age_range(name, *r) for r in ranges])
                slices = self.windows[window_index].slices
                exposures = (
                    age_exposures[:, slices].sum(axis=1),
                    self.get_reactant_exposure((name,))[slices].sum(),
                )
                for reaction, count in Counter(d.reaction for d in decays if d.is_thermal).items():
                    channel = [decay for decay in early if decay.reaction == reaction]
                    bins = np.searchsorted(_AGE_EDGES[1:-1], _compute_decay_ages(channel), "right")
                    early_counts = np.bincount(bins, minlength=len(_AGE_EDGES) - 1)
                    fractions = _compute_thermal_fractions(early_counts, count, *exposures)
                    prompt_counts = early_counts * (1 - fractions)
                    late_ages = _compute_decay_ages([d for d in decays if d.reaction == reaction])
                    tail = max(prompt_counts[-1] + _TAIL_FRACTION * early_counts.sum(), 1)
                    tail = min(tail, ((late_ages >= 1) & (late_ages < _MAX_TAIL_AGE)).sum())
                    tail += self._estimate_hot_initial_count(channel, fractions[bins], slices)
                    if estimate_rate_constant(count, 1.0)[1] > tail:
                        probabilities.update(zip(channel, fractions[bins].tolist(), strict=True))
                    else:
                        self.rejections[reaction, window_index] = PROMPT_TAIL
        return probabilities

    def _estimate_hot_initial_count(
        self, decays: list[Transition], thermal_fractions: np.ndarray, slices: np.ndarray
    ) -> float:
        """How many initial molecules would decay promptly, had the runs started in mid-reaction.

        That is the mean number of such molecules in a run, up to the number that it starts with.
        """
        if not decays:
            return 0.0
        reactants = [decay.reactants[0] for decay in decays]
        total_ps = np.array([one.end - one.start for one in reactants]) @ (1 - thermal_fractions)
        mean_count = total_ps * SECONDS_PER_PS / self.seconds[slices].sum()
        runs = (self.runs[index] for index in np.unique(slices // SLICE_COUNT))
        return sum(min(run.populations.initial[reactants[0].name], mean_count) for run in runs)

    def _count_steps(
        self, species: Mapping[str, Species], thermal_probabilities: Mapping[Transition, float]
    ) -> None:
        roots = {t: index for t, index in self._transitions.items() if t.is_thermal}
        window_indices = {t: int(self._window_indices[index]) for t, index in roots.items()}
        self.thermal_reactions = {(root.reaction, index) for root, index in window_indices.items()}
        yields = PromptYields(window_indices, thermal_probabilities)
        for key in yields.unresolved:
            self.rejections.setdefault(key, UNRELAXED_PRODUCT)
        sort_keys = {
            name: (-composition["C"], -composition.total(), name)
            for name, one in species.items()
            if (composition := one.composition)
        }
        for root, slice_index in roots.items():
            for names, probability in yields.outcomes[root].items():
                step = Reaction(
                    root.reaction.reactants, tuple(sorted(names, key=sort_keys.__getitem__))
                )
                if step.is_exchange:
                    continue
                if step not in self._counts:
                    self._counts[step] = np.zeros(len(self.seconds))
                self._counts[step][slice_index] += probability
                self.routes[step].add(root.reaction)
                if step != root.reaction:
                    self.routes[step] |= yields.prompt_reactions[root]


def _compute_decay_ages(decays: list[Transition]) -> np.ndarray:
    return np.array([d.reactants[0].compute_reduced_age(d.reactants[0].end) for d in decays])


def _is_excess(count: int, total_count: int, exposure: float, total_exposure: float) -> bool:
    """Whether `count` of `total_count` events significantly exceeds its part of the exposure."""
    if not count or total_exposure <= 0:
        return False
    return bdtrc(count - 1, total_count, min(exposure / total_exposure, 1)) < _SIGNIFICANCE


def _compute_thermal_fractions(
    counts: np.ndarray, relaxed_count: int, exposures: np.ndarray, relaxed_exposure: float
) -> np.ndarray:
    """[age bin] the fraction of the decays `counts` that the rate of relaxed molecules explains."""
    return np.array(
        [
            relaxed_count / relaxed_exposure * exposure / count
            if _is_excess(count, count + relaxed_count, exposure, exposure + relaxed_exposure)
            else 1.0
            for count, exposure in zip(counts.tolist(), exposures.tolist(), strict=True)
        ]
    )
