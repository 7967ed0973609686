"""Per-run entries of an analysis's summary: the rows of runs.csv, and notes on unfinished runs."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from firedamp.analysis.bond_history import History
from firedamp.analysis.boost import is_time_reliable, summarize_boost
from firedamp.analysis.network import compute_ignition_delay, find_fuel
from firedamp.analysis.populations import Populations
from firedamp.analysis.replica_groups import get_initial_temperature
from firedamp.chemistry.species import Species

_UNFINISHED_NOTES = {
    "failed": "These runs failed, and count up to their last valid state",
    "stopped": "These runs have not reached their end, and count up to their last checkpoint",
}


def describe_run(
    history: History,
    populations: Populations,
    species: Mapping[str, Species],
    group_label: str | None,
) -> dict[str, Any]:
    """Return the row of runs.csv for `history`, without the run number.

    Args:
        history: One run.
        populations: The populations of that run alone.
        species: All its species, by name.
        group_label: The label of its `ReplicaGroup`; None if it is not pooled.
    """
    metadata, has_time = history.metadata, history.has_time
    delay = compute_ignition_delay(populations, find_fuel(populations, species))
    return {
        "name": history.name,
        "system": metadata.system if metadata else history.name,
        "group": group_label,
        "temperature_K": get_initial_temperature(history),
        "measured_pressure_bar": metadata.measured_pressure_bar if metadata else None,
        "seed": metadata.settings.get("seed") if metadata else None,
        "status": metadata.status if metadata else None,
        "atoms": len(history.numbers),
        "rows": len(history.time_indices),
        "time_ps": round(float(np.ptp(populations.times)), 9) if has_time else None,
        **summarize_boost([history]),
        "ignition_delay_ps": delay if has_time and is_time_reliable([history], delay) else None,
        "bonds_watched_every_fs": history.spacing_fs if has_time else None,
        "shortest_lifetime_fs": round(history.lifetime * history.time_unit_fs, 3),
    }


def describe_unfinished_runs(histories: Sequence[History]) -> list[str]:
    """Return one note that lists the failed `histories` and one for the stopped ones, if any."""
    return [
        f"{note}: {', '.join(names)}."
        for status, note in _UNFINISHED_NOTES.items()
        if (names := [h.name for h in histories if h.metadata and h.metadata.status == status])
    ]
