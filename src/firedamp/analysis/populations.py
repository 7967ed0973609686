"""The number of molecules of each species, as step functions of time."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from firedamp.analysis.bond_history import History
from firedamp.analysis.transfers import is_transfer


class Populations:
    """Counts summed over `histories`. Outside its own time range, a run's counts are constant.

    Times are those of `History.get_times`.

    Attributes:
        names: The species, the most abundant first.
        times: [row] the sorted row times of all runs.
        steps: For each species, the times of its changes, and its count before the first change
            and after each.
        initial: The counts at the start.
        final: The counts at the end.
        formed: The number of molecules that events formed.
        consumed: The number of molecules that events consumed.
        transferred: The species whose counts also change by insertion or deletion of atoms.
    """

    def __init__(self, histories: Sequence[History]) -> None:
        self.initial = Counter(
            m.name for history in histories for m in history.species_tracker.initial_molecules
        )
        self.times = np.unique(np.concatenate([h.get_times(h.time_indices) for h in histories]))
        self.formed: Counter[str] = Counter()
        self.consumed: Counter[str] = Counter()
        self.transferred: set[str] = set()
        changes: dict[str, list] = defaultdict(list, {name: [] for name in self.initial})
        for history in histories:
            events = history.species_tracker.timeline
            times = history.get_times([event.time_index for event in events]).tolist()
            for time, event in zip(times, events, strict=True):
                reactants, products = event.reaction
                for name in dict.fromkeys(reactants + products):
                    if change := products.count(name) - reactants.count(name):
                        changes[name].append((time, change))
                        if is_transfer(event):
                            self.transferred.add(name)
                        else:
                            (self.formed if change > 0 else self.consumed)[name] += abs(change)
        self.steps: dict[str, tuple[np.ndarray, np.ndarray]] = {}
        for name, species_changes in changes.items():
            change_times, sizes = np.reshape(
                sorted(species_changes, key=lambda change: change[0]), (-1, 2)
            ).T
            self.steps[name] = (
                change_times,
                np.cumsum([self.initial[name], *sizes.tolist()], dtype=int),
            )
        abundance = {name: c[0] + c.max() + c[-1] for name, (_, c) in self.steps.items()}
        self.names = sorted(self.steps, key=lambda name: (-abundance[name], name))
        self.final = +Counter({name: int(self.steps[name][1][-1]) for name in self.names})

    def get_counts(self, name: str, times: np.ndarray) -> np.ndarray:
        """Return the count of species `name` at each of `times`."""
        change_times, counts = self.steps[name]
        return counts[np.searchsorted(change_times, times, side="right")]

    def iterate_constant_intervals(
        self, names: Sequence[str]
    ) -> Iterator[tuple[np.ndarray, dict[str, int]]]:
        """Yield each block of `times` in which `names` are constant, with the new counts."""
        counts_by_row: dict[int, dict[str, int]] = defaultdict(dict, {0: {}})
        for name in names:
            change_times, counts = self.steps[name]
            rows = [0, *np.searchsorted(self.times, change_times).tolist()]
            for row, count in zip(rows, counts.tolist(), strict=True):
                counts_by_row[row][name] = count
        for start, stop in pairwise([*sorted(counts_by_row), len(self.times)]):
            yield self.times[start:stop], counts_by_row[start]

    def integrate_count(self, name: str) -> float:
        """Return the integral over time of the count of species `name`."""
        change_times, counts = self.steps[name]
        return float(np.diff([self.times[0], *change_times.tolist(), self.times[-1]]) @ counts)

    def get_first_time(self, name: str) -> float:
        """Return the first time at which species `name` is present."""
        return float(self.times[0] if self.initial[name] else self.steps[name][0][0])
