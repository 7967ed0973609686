"""Which reactions and species rest on high model deviation, by the committee's checks."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from firedamp.analysis.bond_history import History
from firedamp.analysis.events import Reaction
from firedamp.analysis.populations import Populations

_EVENT_FRACTION = 0.5  # of a reaction's checked events, with a high-deviation reacting atom
_ATOM_FRACTION = 0.25  # of a species' checked atoms


class DeviationMarks:
    """Statistics of the checks in `histories`, whose own populations are `populations`."""

    def __init__(self, histories: Sequence[History], populations: Sequence[Populations]) -> None:
        self.is_checked = any(len(history.deviation_checks) for history in histories)
        # Keyed by reaction for events, and by species name for atoms.
        self._checked: Counter[Reaction | str] = Counter()
        self._high: dict[Reaction | str, float] = defaultdict(float)
        for history, run_populations in zip(histories, populations, strict=True):
            if len(history.deviation_checks):
                self._add_run(history, run_populations)

    def has_high_deviation(self, reactions: Iterable[Reaction]) -> bool:
        """Whether any of `reactions`, or of their species, is past its limit."""
        return any(
            self._exceeds(reaction, _EVENT_FRACTION)
            or any(self._exceeds(name, _ATOM_FRACTION) for side in reaction for name in side)
            for reaction in reactions
        )

    def _exceeds(self, key: Reaction | str, fraction: float) -> bool:
        return self._checked[key] > 0 and self._high[key] >= fraction * self._checked[key]

    def _add_run(self, history: History, populations: Populations) -> None:
        time_indices, tracker = history.deviation_checks[:, 0], history.species_tracker
        listed: dict[float, set[int]] = defaultdict(set)
        entries = history.high_deviation_atoms[:, :2].tolist()
        molecule_maps = history.iterate_molecule_maps(history.high_deviation_atoms[:, 0])
        for (time_index, atom), molecule_by_atom in zip(entries, molecule_maps, strict=True):
            listed[time_index].add(int(atom))
            self._high[molecule_by_atom[int(atom)].name] += 1
        # A check lists only its highest deviations. The others are spread evenly over the rest.
        listed_counts = np.array([len(listed[time_index]) for time_index in time_indices.tolist()])
        unlisted_fractions = (history.deviation_checks[:, 2] - listed_counts) / np.maximum(
            len(history.numbers) - listed_counts, 1
        )
        times = history.get_times(time_indices)
        for name in populations.names:
            atom_counts = (
                populations.get_counts(name, times) * tracker.species[name].composition.total()
            )
            self._checked[name] += int(atom_counts.sum())
            self._high[name] += atom_counts @ unlisted_fractions
        for event in tracker.events:
            start = np.searchsorted(time_indices, event.start_time_index - history.lifetime)
            stop = np.searchsorted(time_indices, event.time_index + history.lifetime, side="right")
            if start == stop:
                continue
            atoms = {atom for bond in event.broken + event.formed for atom in bond}
            is_listed = any(
                atoms & listed[time_index] for time_index in time_indices[start:stop].tolist()
            )
            probability = 1 - (1 - unlisted_fractions[start:stop].max()) ** len(atoms)
            self._checked[event.reaction] += 1
            self._high[event.reaction] += 1 if is_listed else probability
