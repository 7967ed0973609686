"""The relaxed products that each thermal event leads to, once prompt decays are included.

A molecule is *censored* if the run ends or another molecule consumes it before it has relaxed.
As in the Kaplan–Meier estimator, it gets the mean outcome of the like molecules that outlived it.
"""

from collections import defaultdict
from collections.abc import Mapping
from itertools import groupby

from firedamp.analysis.events import Reaction
from firedamp.analysis.molecule_lifetimes import Lifetime, Transition

type Outcomes = dict[tuple[str, ...], float]  # probabilities by sorted product names
# Molecules formed alike: window index, thermal reaction, forming reaction and species name.
type CohortKey = tuple[int, Reaction, Reaction, str]

_MIN_PROBABILITY = 1e-3  # smaller outcomes are dropped, which bounds their number


class PromptYields:
    """The outcomes of the thermal transitions `roots`, which maps each to its window index.

    Args:
        thermal_probabilities: For decays of unrelaxed molecules, the probability that one is
            thermal all the same; 0 if absent.

    Attributes:
        outcomes: For each root, its products' probabilities.
        prompt_reactions: For each root, the reactions of the prompt decays that followed it.
        unresolved: The (reaction, window index) pairs whose stabilised yield is unknown.
    """

    def __init__(
        self, roots: Mapping[Transition, int], thermal_probabilities: Mapping[Transition, float]
    ) -> None:
        self._thermal_probabilities = thermal_probabilities
        self._outcomes: dict[Lifetime, Outcomes] = {}
        self.prompt_reactions: dict[Transition, set[Reaction]] = defaultdict(set)
        self.unresolved: set[tuple[Reaction, int]] = set()
        generations = self._group_cohorts(roots)
        for cohorts in reversed(generations):
            for cohort in cohorts.values():
                self._resolve_cohort(cohort)
        for (window_index, reaction, *_), cohort in generations[0].items() if roots else ():
            if self._is_unresolved(cohort, is_adduct=len(reaction.products) == 1):
                self.unresolved.add((reaction, window_index))
        self.outcomes = {root: self._combine_products(root) for root in roots}

    def _get_prompt_probability(self, lifetime: Lifetime) -> float:
        decay = lifetime.decay
        return (
            1 - self._thermal_probabilities.get(decay, 0) if decay and not decay.is_thermal else 0
        )

    def _group_cohorts(
        self, roots: Mapping[Transition, int]
    ) -> list[dict[CohortKey, list[Lifetime]]]:
        """For each number of prompt decays after the root, the cohorts of products."""
        generations, pending = [], [(root, root) for root in roots]
        while pending:
            cohorts: dict[CohortKey, list[Lifetime]] = defaultdict(list)
            following = []
            for root, transition in pending:
                for product in transition.products:
                    if product.start > product.formed_at:  # a reactant that came back
                        self._outcomes[product] = {(product.name,): 1.0}
                        continue
                    key = roots[root], root.reaction, transition.reaction, product.name
                    cohorts[key].append(product)
                    if product.decay and self._get_prompt_probability(product):
                        following.append((root, product.decay))
                        self.prompt_reactions[root].add(product.decay.reaction)
            generations.append(cohorts)
            pending = following
        return generations

    def _resolve_cohort(self, cohort: list[Lifetime]) -> None:
        """From the longest-lived down. At equal ages, decays precede the censoring of others."""
        stabilised: Outcomes = {(cohort[0].name,): 1.0}
        totals: Outcomes = defaultdict(float)
        older_count = 0
        for _, group in groupby(
            sorted(cohort, key=_compute_final_age, reverse=True), _compute_final_age
        ):
            members = list(group)
            censored = _normalise(totals) if older_count else stabilised
            for lifetime in members:
                if _compute_final_age(lifetime) >= 1:
                    outcomes = stabilised
                elif lifetime.decay is None:
                    outcomes = censored
                elif prompt := self._get_prompt_probability(lifetime):
                    outcomes = {
                        k: prompt * p for k, p in self._combine_products(lifetime.decay).items()
                    }
                    outcomes[lifetime.name,] = outcomes.get((lifetime.name,), 0) + 1 - prompt
                else:
                    outcomes = stabilised
                self._outcomes[lifetime] = outcomes
                for names, probability in outcomes.items():
                    totals[names] += probability
            older_count += len(members)

    def _combine_products(self, transition: Transition) -> Outcomes:
        combined: Outcomes = {(): 1.0}
        for product in transition.products:
            extended: Outcomes = defaultdict(float)
            for names, probability in combined.items():
                for more_names, factor in self._outcomes[product].items():
                    extended[tuple(sorted(names + more_names))] += probability * factor
            combined = _normalise(extended)
        return combined

    def _is_unresolved(self, cohort: list[Lifetime], *, is_adduct: bool) -> bool:
        """Whether none of `cohort` relaxed, and what was seen of them leaves their fate open."""
        if any(_compute_final_age(lifetime) >= 1 for lifetime in cohort):
            return False
        prompt_count = sum(map(self._get_prompt_probability, cohort))
        if not is_adduct:
            return prompt_count > len(cohort) / 2
        collided = any(one.end - one.formed_at >= one.relaxation.collision_time for one in cohort)
        return prompt_count > 0 or not collided


def _compute_final_age(lifetime: Lifetime) -> float:
    return min(lifetime.compute_reduced_age(lifetime.end), 1)


def _normalise(weights: Outcomes) -> Outcomes:
    """Without the outcomes that are negligible beside the likeliest."""
    threshold = _MIN_PROBABILITY * max(weights.values())
    total = sum(weight for weight in weights.values() if weight >= threshold)
    return {names: weight / total for names, weight in weights.items() if weight >= threshold}
