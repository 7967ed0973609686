"""The values at the top of a run's report: cards, delays, the main route and the model's rating."""

from collections import Counter
from typing import Any

import numpy as np

from firedamp.analysis.model_deviation import WARNING_FRACTION
from firedamp.analysis.replica_groups import ReplicaGroup
from firedamp.kinetics.run_analysis import RunAnalysis
from firedamp.report.time_axis import format_duration

_MAX_CARDS = 6
# Of atoms with a high model deviation: a shipped model on small fuels, in docs/model.md.
USUAL_DEVIATION_RANGE = 0.001, 0.03


def list_cards(group: ReplicaGroup) -> list[dict[str, Any]]:
    """Return the species whose counts changed most, with the mean counts in a run of `group`."""
    initial = sum((run.initial for run in group.runs), Counter[str]())
    final = sum((run.final for run in group.runs), Counter[str]())
    names = sorted(initial + final, key=lambda name: -abs(final[name] - initial[name]))
    changed = [name for name in names if final[name] != initial[name]]
    return [
        {"name": name}
        | {
            key: f"{round(counts[name] / len(group.runs), 1):.10g}"
            for key, counts in (("initial", initial), ("final", final))
        }
        for name in (changed or names)[:_MAX_CARDS]
    ]


def describe_delays(group: ReplicaGroup) -> dict[str, Any]:
    """Return the row of ignition.csv, with `mean`, `interval` and `median` as text.

    A run that has not consumed half of its fuel makes a value a lower bound, such as "> 20 ps".
    """
    row: dict[str, Any] = group.summarize_ignition()
    row |= {"is_reliable": group.has_reliable_delays, "interval": ""}
    ends = group.end_times - group.times[0]
    bounds = [
        end if delay is None else delay for delay, end in zip(group.delays, ends, strict=True)
    ]
    for name, bound in ("mean", np.mean(bounds)), ("median", np.median(bounds)):
        value = row[f"{name}_ps"]
        text = f"> {format_duration(bound, 4)}" if value is None else format_duration(value)
        row[name] = text if group.has_reliable_delays else "unknown"
    if row["low_ps"] is not None:
        row["interval"] = f"{format_duration(row['low_ps'])} to {format_duration(row['high_ps'])}"
    return row


def describe_main_route(analysis: RunAnalysis) -> dict[str, Any] | None:
    """Return the first element's main pathway, and the net atoms that its last species gained."""
    for element, pathways in analysis.pathways.items():
        if pathways:
            product = pathways[0].species[-1]
            transfers = analysis.fluxes[element].atoms.items()
            gain = sum(count * ((b == product) - (a == product)) for (a, b), count in transfers)
            return {"element": element, "gain": gain, **pathways[0]._asdict()}
    return None


def rate_model_deviation(fraction: float) -> str:
    """Return "usual", "elevated" or "high" for the `fraction` of atoms with a high deviation."""
    if fraction <= USUAL_DEVIATION_RANGE[1]:
        return "usual"
    return "elevated" if fraction <= WARNING_FRACTION else "high"
