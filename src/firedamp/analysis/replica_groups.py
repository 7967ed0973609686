"""Groups pooled runs with equal conditions, for mean populations and ignition delays."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from ase.data import atomic_numbers

from firedamp.analysis.bond_history import History
from firedamp.analysis.boost import is_time_reliable
from firedamp.analysis.exposure import CURVE_POINT_COUNT
from firedamp.analysis.network import compute_ignition_delay, find_fuel
from firedamp.analysis.populations import Populations
from firedamp.analysis.statistics import compute_mean_interval
from firedamp.chemistry.species import Species


class ReplicaGroup:
    """Runs with equal conditions.

    Args:
        label: The group's name in tables and figures.
        temperature: The initial temperature in K, if known.
        fuel: The species whose consumption defines ignition.
        runs: Each run's populations, by its index in the pool.
        histories: All runs of the pool.
        species: All their species, by name.

    Attributes:
        end_times: [run] in ps.
        times: [time] an even grid up to the end of the longest run, in ps.
        delays: Each run's ignition delay in ps; None if it did not ignite.
        has_reliable_delays: False if hyperdynamics distorts any, or the fuel enters or leaves.
    """

    def __init__(
        self,
        label: str,
        temperature: float | None,
        fuel: str,
        runs: Mapping[int, Populations],
        histories: Sequence[History],
        species: Mapping[str, Species],
    ) -> None:
        self.label, self.temperature, self.fuel = label, temperature, fuel
        self.run_indices, self.runs = list(runs), list(runs.values())
        numbers = histories[self.run_indices[0]].numbers
        self._atom_counts = np.bincount(numbers, minlength=len(atomic_numbers))
        self._species = species
        self.end_times = np.array([run.times[-1] for run in self.runs])
        start, stop = self.runs[0].times[0], self.end_times.max()
        self.times = np.linspace(start, stop, CURVE_POINT_COUNT).round(9)
        self.delays = [compute_ignition_delay(run, fuel) for run in self.runs]
        # The length of a run that did not ignite is reported as a lower bound of its delay.
        self.has_reliable_delays = all(
            is_time_reliable([histories[index]], np.inf if delay is None else delay)
            and fuel not in runs[index].transferred
            for index, delay in zip(runs, self.delays, strict=True)
        )

    def get_coverage_mask(self, times: np.ndarray) -> np.ndarray:
        """Return [run, time] whether each run lasted until each of `times` (ps)."""
        return times <= self.end_times[:, None]

    def compute_mean_counts(self, name: str, times: np.ndarray) -> np.ndarray:
        """Return [3, time] the mean count of species `name`, and the bounds of its 90% interval.

        At each of `times` (ps), only the runs that lasted until then are included. The interval
        ends at the number of such molecules that the atoms of a run could form.
        """
        counts = [
            run.get_counts(name, times) if name in run.steps else 0 * times for run in self.runs
        ]
        composition = self._species[name].composition.items()
        limit = min(self._atom_counts[atomic_numbers[symbol]] // n for symbol, n in composition)
        samples = np.where(self.get_coverage_mask(times), counts, np.nan)
        return np.minimum(compute_mean_interval(samples), limit)

    def summarize_ignition(self) -> dict[str, Any]:
        """Return the row of ignition.csv. A missing delay is a long one, so it voids the mean."""
        delays = np.array([np.inf if delay is None else delay for delay in self.delays])
        ignited = np.isfinite(delays)
        mean, low, high = compute_mean_interval(delays) if ignited.all() else np.full(3, np.nan)
        # The median is known if no delay that the missing ones could have would move it.
        median = np.median(delays)
        if median != np.median(np.where(ignited, delays, self.end_times)):
            median = np.nan
        statistics = {"mean_ps": mean, "low_ps": low, "high_ps": high, "median_ps": median}
        if not self.has_reliable_delays:
            statistics = dict.fromkeys(statistics, np.nan)
        return {
            "group": self.label,
            "temperature_K": self.temperature,
            "fuel": self.fuel,
            "runs": len(delays),
            "ignited": int(ignited.sum()),
        } | {name: None if np.isnan(x) else round(float(x), 9) for name, x in statistics.items()}


def get_initial_temperature(history: History) -> float | None:
    """Return the requested initial temperature of `history` in K, or None if it is unknown."""
    temperature = (
        history.metadata.settings["temperature"] if history.metadata else history.temperature[0]
    )
    return None if np.isnan(temperature) else float(temperature)


def group_runs(
    histories: Sequence[History], runs: Sequence[Populations], species: Mapping[str, Species]
) -> list[ReplicaGroup]:
    """Group runs by temperatures, fuel, atoms, density and dynamics; the coldest first.

    Args:
        histories: The pooled runs.
        runs: The populations of each.
        species: All their species, by name.
    """
    runs_by_key: dict[tuple, dict[int, Populations]] = defaultdict(dict)
    for run_index, (history, run) in enumerate(zip(histories, runs, strict=True)):
        settings = history.metadata.settings if history.metadata else {}
        initial = get_initial_temperature(history)
        final = settings.get("ramp_to") if settings else initial and float(history.temperature[-1])
        label = f"{initial:g} K" if initial else "All runs"
        label = label if final in (None, initial) else f"{initial:g} to {final:g} K"
        other_settings = [settings.get(name) for name in ("density", "thermostat", "ramp_time_fs")]
        other_settings += [settings.get("pressure_bar"), history.is_biased]
        composition = np.bincount(history.numbers).tobytes()
        key = label, initial, find_fuel(run, species), composition, *other_settings
        runs_by_key[key][run_index] = run
    label_counts, groups = Counter(key[0] for key in runs_by_key), []
    for (label, initial, fuel, *_), group_members in runs_by_key.items():
        suffix = f", as {histories[min(group_members)].name}" if label_counts[label] > 1 else ""
        groups.append(
            ReplicaGroup(label + suffix, initial, fuel, group_members, histories, species)
        )
    return sorted(groups, key=lambda group: group.temperature or 0)
