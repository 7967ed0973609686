"""The fuel's consumption: a first-order fit, its Arrhenius fit, and yields against conversion."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy.special import kolmogorov

from firedamp.analysis.bond_history import History
from firedamp.analysis.boost import is_time_reliable
from firedamp.analysis.exposure import CURVE_POINT_COUNT
from firedamp.analysis.populations import Populations
from firedamp.analysis.statistics import estimate_rate_constant, fit_arrhenius
from firedamp.chemistry.species import Species
from firedamp.utils.units import PS

MAX_FITTED_CONVERSION = 0.9  # the last of the fuel may be in equilibrium with its products
_MIN_CONSUMED_COUNT, _MIN_ARRHENIUS_COUNT = 3, 10
_MAX_TEMPERATURE_RATIO = 1.03  # of runs that count as isothermal
_MIN_P_VALUE = 0.01
_MAX_CONVERSION_LEVELS, _MAX_YIELD_SPECIES = 100, 20
_SECONDS_PER_PS = PS * 1e-15


def is_pyrolysis(populations: Populations, species: Mapping[str, Species], fuel: str) -> bool:
    """Return whether no initial species other than `fuel` is an oxidiser."""
    return all(species[name].oxygen_demand >= 0 for name in populations.initial if name != fuel)


def find_consumption_times(populations: Populations, fuel: str) -> np.ndarray:
    """Return [molecule] the first times at which the count of `fuel` is down by 1, 2 and so on."""
    change_times, counts = populations.steps[fuel]
    return np.repeat(change_times, -np.diff(np.minimum.accumulate(counts)))


class FuelDecay:
    """The maximum-likelihood fit of N = N0 exp(−kt) to runs with equal conditions.

    k is the net number of molecules consumed over the time integral of their count.

    Args:
        fuel: The name of the species.
        histories: The runs, which must have times.
        runs: The populations of each.

    Attributes:
        counts: [slice] the molecules consumed in each time slice of each run.
        exposures: [slice] the integral of the count, in s.
        temperatures: [slice] in K; NaN if unknown.
        blank_reason: Why the times of consumption give no rate constant; None if they do.
    """

    def __init__(self, fuel: str, histories: Sequence[History], runs: Sequence[Populations]):
        self.fuel = fuel
        self.blank_reason: str | None = None
        slices, fractions = [], []
        for history, run in zip(histories, runs, strict=True):
            times = find_consumption_times(run, fuel)
            limit = int(np.ceil(MAX_FITTED_CONVERSION * run.initial[fuel]))
            stop = times[limit - 1] if len(times) >= limit else run.times[-1]
            if not is_time_reliable([history], float(stop)):
                self.blank_reason = "hyperdynamics does not accelerate the reactions of radicals"
            if fuel in run.transferred:
                self.blank_reason = "the fuel is also inserted or deleted"
            change_times, counts = run.steps[fuel]
            # Molecules that dissociated and recombined were not consumed.
            times = times[: np.clip(counts[0] - run.get_counts(fuel, np.array(stop)), 0, limit)]
            knots = np.concatenate([run.times[:1], change_times, run.times[-1:]])
            integrals = np.append(0, (np.diff(knots) * counts).cumsum()) * _SECONDS_PER_PS
            edges = np.linspace(run.times[0], stop, CURVE_POINT_COUNT)
            exposures = np.diff(np.interp(edges, knots, integrals))
            row_times = history.get_times(history.time_indices)
            temperatures = np.interp((edges[1:] + edges[:-1]) / 2, row_times, history.temperature)
            slices.append([np.histogram(times, edges)[0], exposures, temperatures])
            fractions.append(np.interp(times, knots, integrals) / (exposures.sum() or 1))
        self.counts, self.exposures, self.temperatures = np.concatenate(slices, axis=1)
        self._exposure_fractions = np.sort(np.concatenate(fractions))  # of its run, at each event

    def summarize(self) -> dict[str, Any]:
        """Return the row of decay.csv: k in 1/s with its 90% interval, or why there is none."""
        count, exposure = int(self.counts.sum()), float(self.exposures.sum())
        row: dict[str, Any] = {"fuel": self.fuel, "consumed": count}
        if self.blank_reason:
            return row | {"k_blank_reason": self.blank_reason}
        if not exposure:
            return row | {"k_blank_reason": "no time has passed"}
        if _is_temperature_varying(self.temperatures):
            return row | {"k_blank_reason": "the temperature varies"}
        k, low, high = map(float, estimate_rate_constant(count, exposure))
        if count < _MIN_CONSUMED_COUNT:
            return row | {"k_high": high, "k_blank_reason": "too few molecules were consumed"}
        half_life = float(np.log(2) / k / _SECONDS_PER_PS)
        row |= {"k": k, "k_low": low, "k_high": high, "half_life_ps": half_life}
        return row | {"first_order": self._test_constant_rate()}

    def _test_constant_rate(self) -> bool:
        """At a constant k, a run's events are uniform in its exposure (Kolmogorov-Smirnov test)."""
        fractions, count = self._exposure_fractions, len(self._exposure_fractions)
        distance = abs(fractions - (np.arange(count) + 0.5) / count).max() + 0.5 / count
        return bool(kolmogorov(distance * np.sqrt(count)) >= _MIN_P_VALUE)


def _is_temperature_varying(temperatures: np.ndarray) -> bool:
    return bool(temperatures.max() > _MAX_TEMPERATURE_RATIO * temperatures.min())


def fit_decay_arrhenius(decays: Sequence[FuelDecay]) -> dict[str, float] | None:
    """Return A (1/s) and Ea (kcal/mol), with 90% intervals, of the first-order k in `decays`.

    Returns:
        None unless they have one fuel, several temperatures and enough molecules consumed.
    """
    decays = [decay for decay in decays if not decay.blank_reason]
    if len({decay.fuel for decay in decays}) != 1:
        return None
    counts, exposures, temperatures = np.concatenate(
        [[decay.counts, decay.exposures, decay.temperatures] for decay in decays], axis=1
    )
    if counts.sum() < _MIN_ARRHENIUS_COUNT or not _is_temperature_varying(temperatures):
        return None
    fit = fit_arrhenius(counts, exposures, temperatures)
    return fit._asdict() if fit else None


def compute_yields(
    fuel: str, runs: Sequence[Populations]
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Return conversions [level] from 0 to 1, and the main products' mean yields [level].

    A yield is the net number of molecules formed for each initial molecule of `fuel`, when a run
    first reaches that conversion. Only conversions that all `runs` reach are included, and no
    species that is also inserted or deleted.
    """
    transferred = {name for run in runs for name in run.transferred}
    initial_count = runs[0].initial[fuel]
    run_times = [np.append(-np.inf, find_consumption_times(run, fuel)) for run in runs]
    last_level = min(map(len, run_times)) - 1
    levels = np.unique(np.linspace(0, last_level, _MAX_CONVERSION_LEVELS + 1).round()).astype(int)
    totals: dict[str, Any] = Counter()
    for run, times in zip(runs, run_times, strict=True):
        for name in run.names:
            if name != fuel and run.formed[name] and transferred.isdisjoint([fuel, name]):
                totals[name] += run.get_counts(name, times[levels]) - run.initial[name]
    products = sorted(totals, key=lambda name: (-totals[name].sum(), name))[:_MAX_YIELD_SPECIES]
    scale = 1 / (initial_count * len(runs))
    yields = {name: scale * totals[name] for name in products if totals[name].max() > 0}
    return levels / initial_count, yields
