"""Validation of runs that are pooled into one analysis."""

from collections.abc import Sequence

import numpy as np

from firedamp.analysis.bond_history import History
from firedamp.analysis.duplicate_runs import find_duplicate_runs
from firedamp.analysis.rates import find_rate_blockers
from firedamp.chemistry.bond_criteria import DEFAULT_CRITERIA
from firedamp.utils.errors import InputError


def check_poolable(histories: Sequence[History]) -> None:
    """Raise `InputError` unless `histories` are distinct runs with compatible metadata."""
    names_by_missing_value = {
        "a time between frames; analyse its trajectory again with `timestep` or `frame_time`": [
            history.name for history in histories if not history.has_time
        ],
        "a temperature; give `temperature`": [
            history.name for history in histories if np.isnan(history.temperature).any()
        ],
    }
    if duplicates := find_duplicate_runs(histories):
        raise InputError(
            f"{duplicates[1].name} repeats {duplicates[0].name}, and would count its events twice. "
            "Give each run once, as its directory or as its trajectory, and pool only runs that "
            "have different seeds."
        )
    _check_thresholds(histories)
    for missing_value, names in names_by_missing_value.items():
        if 0 < len(names) < len(histories):
            raise InputError(
                f"{names[0]} cannot be pooled with the others without {missing_value}."
            )
    blocked = [history for history in histories if find_rate_blockers(history)]
    if 0 < len(blocked) < len(histories):
        raise InputError(
            f"{blocked[0].name} would leave the whole pool without rate constants, "
            f"since {find_rate_blockers(blocked[0])[0]}. Leave it out."
        )


def get_threshold_options(history: History) -> dict[str, float]:
    """Return the options `lifetime` (fs), `form_at` and `break_at` that `history` records."""
    # A run rounds the default lifetime to whole steps.
    lifetime_fs = (
        DEFAULT_CRITERIA.lifetime
        if history.metadata
        else round(history.lifetime * history.time_unit_fs, 3)
    )
    options = {"lifetime": lifetime_fs}
    if history.bond_thresholds:
        options["form_at"], options["break_at"] = history.bond_thresholds
    return options


def _check_thresholds(histories: Sequence[History]) -> None:
    """Event counts depend on the thresholds, so one rate constant cannot rest on two sets."""
    first_seen: dict[str, tuple[float, str]] = {}
    for history in histories:
        for option, value in get_threshold_options(history).items():
            expected, name = first_seen.setdefault(option, (value, history.name))
            if value != expected:
                template = '`{}="{:g}fs"`' if option == "lifetime" else "`{}={:g}`"
                raise InputError(
                    f"{history.name} was analysed with {template.format(option, value)} and "
                    f"{name} with {template.format(option, expected)}, so their events cannot be "
                    "pooled. Analyse their trajectories with the same thresholds."
                )
