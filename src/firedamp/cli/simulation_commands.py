"""The commands that run and analyse dynamics, and what each prints."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from firedamp.api.analyze import analyze
from firedamp.api.burn import burn
from firedamp.api.resume import resume
from firedamp.api.trace import trace
from firedamp.cli.command_factory import Invocation
from firedamp.utils.units import PS, format_time

if TYPE_CHECKING:
    from firedamp.api.results import Results

_INITIAL_TEXT = "Starting."
_MAX_LISTED_SPECIES = 10


def _run_simulation(invocation: Invocation) -> None:
    from firedamp.cli.progress import format_run_progress, show_progress

    with show_progress(format_run_progress, _INITIAL_TEXT) as progress:
        results = invocation.call_function(progress=progress)
    _print_results(invocation, results)


def _run_analyze(invocation: Invocation) -> None:
    from firedamp.cli.progress import format_reading_progress, show_progress

    with show_progress(format_reading_progress, _INITIAL_TEXT) as progress:
        results = invocation.call_function(progress=progress)
    _print_results(invocation, results)


def _run_trace(invocation: Invocation) -> None:
    print(invocation.translate(str(invocation.call_function())))


def _print_results(invocation: Invocation, results: "Results") -> None:
    summary = results.summary
    for note in summary["notes"]:
        print(f"Note: {invocation.translate(note)}", file=sys.stderr)
    most_common = list(summary["final"].items())[:_MAX_LISTED_SPECIES]
    composition = ", ".join(f"{count} {name}" for name, count in most_common)
    when = "at the end" if summary["time_ps"] is None else f"after {summary['time_ps']:g} ps"
    if summary.get("boost") is not None:
        when = f"after {format_time(summary['time_ps'] * PS, 6)} (boost {summary['boost']:.3g})"
    runs = f" in {len(summary['runs'])} runs together" if len(summary["runs"]) > 1 else ""
    print(f"{summary['system']}, {when}{runs}: {composition}")
    if (pressure := summary.get("measured_pressure_bar")) is not None:
        print(f"Mean measured pressure: {float(f'{pressure:.3g}'):,g} bar.")
    for group in summary["ignition"]:
        print(f"{group['group']}: {_format_delay(group, is_pyrolysis=summary['pyrolysis'])}")
    print(
        f"Species: {len(summary['species'])}. Reactions: {summary['reactions']}, of which "
        f"{summary['known_reactions']} in {summary['reference']}. Events: {summary['events']}."
    )
    print(f"Report: {results.report.resolve()}")


def _format_delay(group: dict[str, Any], *, is_pyrolysis: bool) -> str:
    if group["mean_ps"] is None:
        outcome = "consumed half of the fuel" if is_pyrolysis else "ignited"
        return f"{group['ignited']} of {group['runs']} {outcome}."
    interval = f" ({group['low_ps']:.4g} to {group['high_ps']:.4g})" if group["runs"] > 1 else ""
    name = "half-life" if is_pyrolysis else "ignition delay"
    return f"{name} {group['mean_ps']:.4g} ps{interval}."


COMMANDS: list[tuple[Callable[..., Any], Callable[[Invocation], None]]] = [
    (burn, _run_simulation),
    (resume, _run_simulation),
    (analyze, _run_analyze),
    (trace, _run_trace),
]
