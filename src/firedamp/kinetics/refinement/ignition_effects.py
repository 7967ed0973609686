"""Ranks the steps that were added to a mechanism by their effect on its ignition delays."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from firedamp.kinetics.reactors.ignition import IgnitionCondition, compute_ignition_delays
from firedamp.kinetics.refinement.assembly import AssembledMechanism, StepEntry

# In K and bar: the regimes of HO2 and H2O2, of chain branching, and of dissociation.
RANKING_STATES = (1000.0, 20.0), (1400.0, 10.0), (1800.0, 1.0)


class StepEffect(NamedTuple):
    """The effect of one added step.

    Attributes:
        entry: The step.
        delay_ratios: [state] the delay with all additions, over the delay with all but this one.
            0 if the mixture ignites only with the step, and NaN if it does not ignite with it.
    """

    entry: StepEntry
    delay_ratios: np.ndarray

    @property
    def largest_ratio(self) -> float:
        """The ratio that is furthest from 1; NaN if the mixture never ignites."""
        ratios = [ratio for ratio in self.delay_ratios.tolist() if not np.isnan(ratio)]
        return min(ratios, key=_fold_ratio, default=np.nan)


class IgnitionRanking(NamedTuple):
    """The effects of all additions, in constant-volume reactors at `RANKING_STATES`.

    Attributes:
        composition: The mixture, as proportions by species name.
        base_delays: [state] in s, without any addition; NaN without ignition.
        extended_delays: [state] in s, with all of them.
        effects: The largest first.
    """

    composition: Mapping[str, float]
    base_delays: np.ndarray
    extended_delays: np.ndarray
    effects: list[StepEffect]


def rank_additions(
    mechanism: AssembledMechanism, composition: Mapping[str, float]
) -> IgnitionRanking:
    """Switch off each added step in turn, and compare the ignition delays of `composition`."""
    gas = mechanism.gas
    conditions = [IgnitionCondition(*state, composition) for state in RANKING_STATES]
    additions = [entry for entry in mechanism.entries if entry.reaction_indices]
    extended_delays = compute_ignition_delays(gas, conditions)
    is_ignited = np.isfinite(extended_delays)

    def compute_delays_without(entries: list[StepEntry], mask: np.ndarray) -> np.ndarray:
        delays = np.full(len(conditions), np.nan)
        for index in (index for entry in entries for index in entry.reaction_indices):
            gas.set_multiplier(0.0, index)
        delays[mask] = compute_ignition_delays(gas, [conditions[i] for i in np.flatnonzero(mask)])
        gas.set_multiplier(1.0)
        return delays

    effects = []
    for entry in additions:
        delays = np.nan_to_num(compute_delays_without([entry], is_ignited), nan=np.inf)
        effects.append(StepEffect(entry, extended_delays / delays))
    if is_ignited.any():
        effects.sort(key=lambda effect: _fold_ratio(effect.largest_ratio))
    base_delays = compute_delays_without(additions, np.ones_like(is_ignited))
    return IgnitionRanking(composition, base_delays, extended_delays, effects)


def _fold_ratio(ratio: float) -> float:
    """Return `ratio` or its inverse, whichever is at most 1."""
    return ratio if ratio <= 1 else 1 / ratio
