"""The flux that a step would carry in the simulated reactors, as a measure of its importance."""

from collections.abc import Mapping, Sequence
from itertools import product

import cantera as ct
import numpy as np
from ase.data import atomic_numbers

from firedamp.kinetics.reactors.ignition import IgnitionHistory

_SAMPLE_COUNT = 40  # states of each history
_MAX_RATE_CONSTANT = 1e11  # m³/kmol/s; a bound on one channel of a collision
_RADICAL_RATE_CONSTANT = 1e10  # m³/kmol/s, with which radicals may consume an edge species
_TRACE_CONCENTRATION = 1e-60  # kmol/m³


class FluxScreen:
    """Sampled states of reactors, in which to evaluate steps that their mechanism may lack.

    The importance of a step is the larger of two fractions, in the reactor where it is largest:
    its mean rate until ignition relative to that of all chemistry, which finds the steps that
    start the radical pool; and its total extent relative to the fuel.

    Args:
        gas: The mechanism of `histories`.
        histories: Its reactors, whether they ignited or not.
        fuel_names: The species that are the fuel.
    """

    def __init__(
        self, gas: ct.Solution, histories: Sequence[IgnitionHistory], fuel_names: Sequence[str]
    ) -> None:
        self._names = gas.species_names
        fuel_indices = list(map(gas.species_index, fuel_names))
        shape = len(histories), _SAMPLE_COUNT
        self._temperatures, self._total_rates = np.zeros(shape), np.zeros(shape)
        self._induction_weights, self._extent_weights = np.zeros(shape), np.zeros(shape)
        self._concentrations = np.zeros((*shape, gas.n_species))
        self._losses = np.zeros(shape)  # 1/s, of an edge species, by steps that are not yet known
        electrons = [
            sum(atomic_numbers.get(e, 0) * n for e, n in s.composition.items())
            for s in gas.species()
        ]
        is_radical = np.remainder(electrons, 2) == 1
        for row, history in enumerate(histories):
            indices = _sample_steps(history)
            times, densities = history.times[indices], history.densities[indices]
            self._temperatures[row] = history.temperatures[indices]
            self._concentrations[row] = history.amounts[indices].clip(min=0) * densities[:, None]
            self._total_rates[row] = [
                np.linalg.norm(gas.net_production_rates)
                for _ in history.iterate_states(gas, indices)
            ]
            radicals = self._concentrations[row][:, is_radical].sum(axis=1) * ~(
                times > history.delay
            )
            self._losses[row] = 1 / times + _RADICAL_RATE_CONSTANT * radicals
            induction_intervals = np.gradient(np.fmin(times, history.delay))
            self._induction_weights[row] = induction_intervals / (induction_intervals.sum() or 1)
            fuel_amount = history.amounts[0, fuel_indices].sum()
            self._extent_weights[row] = np.gradient(times) / densities / fuel_amount

    def bound_pair_importance(self) -> Mapping[tuple[str, str], float]:
        """Return an upper bound on the importance of any step of each pair of species."""
        bounds = np.zeros((len(self._names),) * 2)
        for row, concentrations in enumerate(self._concentrations):
            induction = self._induction_weights[row] / self._total_rates[row].clip(min=1e-100)
            for weights in induction, self._extent_weights[row]:
                bounds = np.maximum(bounds, (concentrations.T * weights) @ concentrations)
        return {
            (self._names[first], self._names[second]): _MAX_RATE_CONSTANT * bounds[first, second]
            for first, second in product(range(len(self._names)), repeat=2)
        }

    def compute_importance(self, gas: ct.Solution) -> np.ndarray:
        """Return the importance [reaction] of the reactions of any `gas`.

        `gas` must have the species of the reactors. Its other species are put in a steady state,
        so that a fast equilibrium with a dead end carries no flux.
        """
        is_edge = np.isin(gas.species_names, self._names, invert=True)
        indices = list(map(gas.species_index, self._names))
        importance = np.zeros(gas.n_reactions)
        if not gas.n_reactions:
            return importance
        for row, temperatures in enumerate(self._temperatures):
            rates = np.zeros((_SAMPLE_COUNT, gas.n_reactions))
            for sample, temperature in enumerate(temperatures):
                concentrations = np.where(is_edge, _TRACE_CONCENTRATION, 0.0)
                concentrations[indices] = self._concentrations[row, sample]
                gas.TP = temperature, None
                gas.concentrations = concentrations
                rates[sample] = abs(gas.net_rates_of_progress)
                if is_edge.any():
                    losses = (
                        gas.destruction_rates / _TRACE_CONCENTRATION + self._losses[row, sample]
                    )
                    steady = np.minimum(gas.creation_rates / losses, concentrations.max() / 100)
                    gas.concentrations = np.where(is_edge, steady, concentrations)
                    rates[sample] = np.minimum(rates[sample], abs(gas.net_rates_of_progress))
            # A new mechanism has no chemistry yet, so its fastest candidate sets the scale.
            scales = np.maximum(self._total_rates[row], rates.max(axis=1)).clip(min=1e-100)
            for weights in self._induction_weights[row] / scales, self._extent_weights[row]:
                importance = np.maximum(importance, weights @ rates)
        return importance


def _sample_steps(history: IgnitionHistory) -> np.ndarray:
    """Return `_SAMPLE_COUNT` step indices, from a hundredth of the delay to the end."""
    start = max(np.searchsorted(history.times, np.fmin(history.delay, history.times[-1]) / 100), 1)
    last = len(history.times) - 1
    return np.linspace(min(start, max(last - 1, 1)), last, _SAMPLE_COUNT).round().astype(int)
