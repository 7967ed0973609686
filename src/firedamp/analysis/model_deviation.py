"""Summarizes the reactions and species in which the model deviation was high."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from firedamp.analysis.bond_history import DEVIATION_THRESHOLD, History

WARNING_FRACTION = 0.1  # of the checked atoms; if more have a high deviation, a run warns
_MAX_LOCATIONS = 15


def summarize_model_deviation(histories: Sequence[History]) -> dict[str, Any] | None:
    """Return the entry "committee" of summary.json; None unless one of `histories` has checks."""
    checked = [history for history in histories if len(history.deviation_checks)]
    if not checked:
        return None
    checks = np.concatenate([history.deviation_checks for history in checked])
    entries_by_location = defaultdict(list)
    for history in checked:
        for location, time, deviation in _locate_high_deviations(history):
            entries_by_location[location].append((deviation, time))
    ranked = sorted(entries_by_location.items(), key=lambda item: (-len(item[1]), -max(item[1])[0]))
    return {
        "threshold_eV_per_A": DEVIATION_THRESHOLD,
        "checks": len(checks),
        "checks_with_guesses": int((checks[:, 2] > 0).sum()),
        "share_of_atoms_guessed": checks[:, 2].sum()
        / sum(len(history.deviation_checks) * len(history.numbers) for history in checked),
        "largest_eV_per_A": checks[:, 1].max(),
        "places": [
            {
                "place": location,
                "checks": len({time for _, time in entries}),
                "largest_eV_per_A": max(entries)[0],
                "time_ps": max(entries)[1],
            }
            for location, entries in ranked[:_MAX_LOCATIONS]
        ],
    }


def _locate_high_deviations(history: History) -> Iterator[tuple[str, float, float]]:
    """Yield a location, a time (ps) and a deviation (eV/Å) for each high-deviation atom.

    The location is the reaction that the atom took part in, or else its species.
    """
    events, margin = history.species_tracker.events, history.lifetime
    time_indices = [event.time_index for event in events]
    entries = history.high_deviation_atoms.tolist()
    for (time_index, atom, deviation), molecule_by_atom in zip(
        entries, history.iterate_molecule_maps(history.high_deviation_atoms[:, 0]), strict=True
    ):
        start = bisect_left(time_indices, time_index - margin)
        stop = bisect_left(time_indices, time_index + 2 * margin)
        equations = (
            str(e.reaction)
            for e in events[start:stop]
            if e.start_time_index - margin <= time_index and atom in e.atoms
        )
        location = next(equations, molecule_by_atom[int(atom)].name)
        yield location, float(history.get_times(time_index)), deviation
