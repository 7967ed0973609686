"""The boost of hyperdynamics runs, and the results that it distorts.

The bias vanishes where a bond breaks, so the physical clock is right for scissions. It does not
accelerate collisions, and it need not vanish where a bond forms.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any

import numpy as np
from ase.data import atomic_numbers

from firedamp.analysis.bond_history import History
from firedamp.analysis.events import Reaction
from firedamp.chemistry.elements import NOBLE_GASES
from firedamp.chemistry.species import Species
from firedamp.utils.units import PS

MAX_DISTORTION = 1.25  # the largest factor by which the boost may change a reported value


def summarize_boost(histories: Sequence[History]) -> dict[str, Any]:
    """Return the entries of summary.json for hyperdynamics; none if no history has a bias."""
    if not any(history.is_biased for history in histories):
        return {}
    md_times_fs = [float(np.ptp(h.time_indices)) * h.time_unit_fs for h in histories]
    total_fs = sum(history.duration_fs for history in histories)
    return {
        "md_time_ps": round(max(md_times_fs) / PS, 9),
        "boost": total_fs / sum(md_times_fs) if any(md_times_fs) else 1.0,
    }


def remove_boost(history: History) -> History:
    """Return a shallow copy of `history` whose times are those of its MD steps."""
    unboosted = copy(history)
    unboosted.physical_times_fs = None
    return unboosted


def find_scissions(histories: Sequence[History]) -> set[Reaction]:
    """Return the reactions in which most events only break bonds."""
    balance: Counter[Reaction] = Counter()
    for history in histories:
        for event in history.species_tracker.events:
            balance[event.reaction] += -1 if event.formed else 1
    return set(+balance)


def compute_time_distortion(history: History, time_ps: float) -> float:
    """Return the factor by which `time_ps`, on the clock of `history`, may be too long.

    While radicals are present, the true time lies between the MD time and the boosted time.
    """
    if history.physical_times_fs is None:
        return 1.0
    tracker = history.species_tracker
    radicals = {name for name, species in tracker.species.items() if _is_radical(species)}
    changes = [
        sum(name in radicals for name in event.reaction.products)
        - sum(name in radicals for name in event.reaction.reactants)
        for event in tracker.events
    ]
    counts = np.cumsum([sum(m.name in radicals for m in tracker.initial_molecules), *changes])
    event_indices = [event.time_index for event in tracker.events]
    has_radicals = counts[np.searchsorted(event_indices, history.time_indices[:-1], "right")] > 0
    md_intervals = np.diff(history.time_indices) * history.time_unit_fs
    intervals = np.where(has_radicals, md_intervals, np.diff(history.physical_times_fs))
    lower_bounds = np.append(0, intervals.cumsum())
    lower_bound = float(np.interp(time_ps * PS, history.physical_times_fs, lower_bounds))
    return min(time_ps * PS, history.duration_fs) / lower_bound if lower_bound else 1.0


def is_time_reliable(histories: Sequence[History], time_ps: float | None) -> bool:
    """Return whether the boost leaves `time_ps` right in all `histories`; True for None."""
    return time_ps is None or all(
        compute_time_distortion(history, time_ps) <= MAX_DISTORTION for history in histories
    )


def describe_time_distortion(histories: Sequence[History]) -> list[str]:
    """Return a note if the boost may have stretched the time axis of any of `histories`."""
    factor = max(compute_time_distortion(history, np.inf) for history in histories)
    if factor <= MAX_DISTORTION:
        return []
    return [
        "Hyperdynamics accelerates bond scissions, but not the collisions of radicals. Once "
        "radicals are present, scissions are therefore favoured, and the species curves may be "
        f"too slow by a factor of up to {factor:.2g}. Rate constants and ignition delays that "
        "this affects are left blank; `firedamp refine-mechanism` computes such rates."
    ]


def _is_radical(species: Species) -> bool:
    composition: Mapping[str, int] = species.composition
    electron_count = sum(atomic_numbers[symbol] * count for symbol, count in composition.items())
    is_atom = sum(composition.values()) == 1
    return bool(electron_count % 2) or (is_atom and electron_count not in NOBLE_GASES)
