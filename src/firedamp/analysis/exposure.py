"""The exposure of a set of reactants: ∫ Π n(n−1)… (N_A V)^(1−r) dt, in cm, mol and s.

A rate constant is a count over an exposure. Each run is divided into slices of time, within which
the temperature and the mixture hardly change.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from firedamp.analysis.bond_history import History
from firedamp.analysis.events import Reaction
from firedamp.analysis.populations import Populations

# The times (ps) at which a count changes, and its value before the first and after each.
type StepFunction = tuple[np.ndarray, np.ndarray]

SLICE_COUNT = 50  # of each run
CURVE_POINT_COUNT = 4 * SLICE_COUNT + 1  # of a predicted or averaged population curve
SECONDS_PER_PS = 1e-12
_MOLAR_VOLUME = 6.02214076e23 * 1e-24  # cm³/mol of one Å³ for each molecule
_STEADY_TOLERANCE = 0.05  # a run's temperature is constant if its relative range is below this
_WINDOW_TOLERANCE = 0.02  # relative; steady runs within it, such as NVE replicas, share a window


class RunExposure:
    """The conditions and the event counts of one `history`, in slices of time.

    Attributes:
        populations: The populations of this run alone.
        edges: [slice + 1] the slices' bounds, in ps.
        seconds: [slice] durations.
        molecule_concentration: [slice] that of one molecule in the cell, in mol/cm³.
        temperature: [slice] in K; NaN if unknown.
        is_steady: Whether the temperature counts as constant.
        counts: [slice] the number of events, by reaction.
    """

    def __init__(self, history: History) -> None:
        self.populations = Populations([history])
        self._times = self.populations.times
        self._molar_volume = history.volume * _MOLAR_VOLUME
        self._volume_integrals: dict[int, np.ndarray] = {}
        # Rounded like the times of events.
        self.edges = np.linspace(self._times[0], self._times[-1], SLICE_COUNT + 1).round(9)
        self.seconds = np.diff(self.edges) * SECONDS_PER_PS
        self.molecule_concentration = self._average_over_slices(1 / self._molar_volume)  # mol/cm³
        self.temperature = self._average_over_slices(history.temperature)
        self.is_steady = not np.ptp(self.temperature) > _STEADY_TOLERANCE * self.temperature.mean()
        if self.is_steady:
            self.temperature[:] = self.temperature.mean().round(3)
        events = history.species_tracker.events
        slices = np.searchsorted(
            self.edges[1:-1], history.get_times([e.time_index for e in events])
        )
        self.counts: dict[Reaction, np.ndarray] = defaultdict(lambda: np.zeros(SLICE_COUNT, int))
        for event, index in zip(events, slices.tolist(), strict=True):
            self.counts[event.reaction][index] += 1

    def compute_exposure(self, reactants: tuple[str, ...]) -> np.ndarray:
        """Return the exposure [slice] of the species `reactants`."""
        return self.integrate_populations(reactants, self.populations.steps)

    def integrate_populations(
        self, reactants: tuple[str, ...], steps: Mapping[str, StepFunction]
    ) -> np.ndarray:
        """Return the exposure [slice] of `reactants`, whose counts by species name are `steps`."""
        order = len(reactants)
        if not all(name in steps for name in reactants):
            return np.zeros(SLICE_COUNT)
        # Only while all are present: a transient species must not cost all changes of a common one.
        start, stop = -np.inf, np.inf
        for change_times, counts in (steps[name] for name in reactants):
            if len(change_times):
                start = start if counts[0] else max(start, change_times[0])
                stop = stop if counts[-1] else min(stop, change_times[-1])
        changes = (steps[name][0] for name in reactants)
        relevant = (t[t.searchsorted(start) : t.searchsorted(stop, "right")] for t in changes)
        times = np.sort(np.concatenate([self.edges, *relevant]))
        combination_counts = np.ones(len(times) - 1)
        for name, multiplicity in Counter(reactants).items():
            change_times, counts = steps[name]
            current_counts = counts[np.searchsorted(change_times, times[:-1], side="right")]
            for offset in range(multiplicity):
                combination_counts *= np.maximum(current_counts - offset, 0)
        if order not in self._volume_integrals:
            self._volume_integrals[order] = self._integrate_cumulatively(
                self._molar_volume ** (1.0 - order)
            )
        integrals = combination_counts * np.diff(
            np.interp(times, self._times, self._volume_integrals[order])
        )
        return np.add.reduceat(integrals, np.searchsorted(times, self.edges[:-1])) * SECONDS_PER_PS

    def _integrate_cumulatively(self, values: np.ndarray) -> np.ndarray:
        return np.append(0, np.cumsum(np.diff(self._times) * (values[1:] + values[:-1]) / 2))

    def _average_over_slices(self, values: np.ndarray) -> np.ndarray:
        totals = np.interp(self.edges, self._times, self._integrate_cumulatively(values))
        return np.diff(totals) / np.diff(self.edges)


class TemperatureWindow(NamedTuple):
    """The indices of slices that share a rate constant, and their temperatures in K."""

    slices: np.ndarray
    temperature: float  # the mean; NaN if unknown
    lowest: float
    highest: float


class Exposure:
    """The concatenated slices of all `histories`.

    Attributes:
        runs: The slices of each run.
        temperature: [slice] in K; NaN if unknown.
        seconds: [slice] durations.
        windows: The slices, grouped by temperature.
    """

    def __init__(self, histories: Sequence[History]) -> None:
        self.runs = [RunExposure(history) for history in histories]
        self.temperature = np.concatenate([run.temperature for run in self.runs])
        self.seconds = np.concatenate([run.seconds for run in self.runs])
        self._molecule_concentration = np.concatenate(
            [run.molecule_concentration for run in self.runs]
        )
        self._exposure_cache: dict[tuple[str, ...], np.ndarray] = {}
        self.windows = self._group_slices()

    def get_reactant_exposure(self, reactants: tuple[str, ...]) -> np.ndarray:
        """Return the exposure [slice] of the species `reactants`. The result is cached."""
        if reactants not in self._exposure_cache:
            self._exposure_cache[reactants] = np.concatenate(
                [run.compute_exposure(reactants) for run in self.runs]
            )
        return self._exposure_cache[reactants]

    def get_reaction_exposure(self, reaction: Reaction) -> np.ndarray:
        """Return the exposure [slice] that corresponds to `get_event_counts(reaction)`."""
        return self.get_reactant_exposure(reaction.reactants)

    def get_event_counts(self, reaction: Reaction) -> np.ndarray:
        """Return the number of events [slice] of `reaction`."""
        return np.concatenate([run.counts[reaction] for run in self.runs])

    def compute_concentration(self, name: str) -> np.ndarray:
        """Return the mean concentration [slice] of the species `name`, in mol/cm³."""
        return self.get_reactant_exposure((name,)) / self.seconds * self._molecule_concentration

    def _group_slices(self) -> list[TemperatureWindow]:
        is_steady = np.repeat([run.is_steady for run in self.runs], SLICE_COUNT)
        labels = np.zeros(len(is_steady))
        min_temperature = -np.inf  # of the steady runs that share a label
        for temperature in np.unique(np.nan_to_num(self.temperature[is_steady])):
            min_temperature = (
                min_temperature
                if temperature <= min_temperature * (1 + _WINDOW_TOLERANCE)
                else temperature
            )
            labels[is_steady & (self.temperature == temperature)] = min_temperature
        if not is_steady.all():
            ramp_temperatures = self.temperature[~is_steady]
            widths = [step * 10**power for power in range(5) for step in (1, 2, 2.5, 5)]
            width = next(width for width in widths if np.ptp(ramp_temperatures) <= 8 * width)
            labels[~is_steady] = (ramp_temperatures // width + 0.5) * width
        windows = []
        for label in np.unique(labels):
            slices = np.flatnonzero(labels == label)
            temperatures = self.temperature[slices]
            mean = np.average(temperatures, weights=self.seconds[slices])
            windows.append(
                TemperatureWindow(
                    slices, *np.round([mean, temperatures.min(), temperatures.max()], 1).tolist()
                )
            )
        return windows
