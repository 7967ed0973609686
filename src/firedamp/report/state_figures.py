"""Figures of a run's energy, temperature, pressure, volume, boost and model deviation."""

from collections.abc import Callable, Mapping
from itertools import cycle
from typing import Any

import numpy as np
from markupsafe import escape

from firedamp.analysis.bond_history import DEVIATION_THRESHOLD, History
from firedamp.kinetics.run_analysis import RunAnalysis
from firedamp.report.figures import COLOURS, Figure, create_log_axis, create_reference_line
from firedamp.report.time_axis import MAX_POINTS, TimeAxis, get_subsample_indices
from firedamp.utils.units import PS

type ColumnGetter = Callable[[History], np.ndarray | None]

_MIN_POINTS_PER_RUN = 100  # of each pooled run's curve


def build_state_figures(analysis: RunAnalysis) -> dict[str, Figure]:
    """Return the figures of the runs by `burn` in `analysis`, by name; some may be empty."""

    def plot_column(name: str, title: str) -> Figure:
        return _plot_columns(analysis, {"": lambda run: run.thermo.get(name)}, title)

    energies: dict[str, ColumnGetter] = {
        "Total": lambda run: run.thermo["total_eV"],
        "Potential": lambda run: run.thermo["potential_eV"],
    }
    return {
        "energy": plot_column("potential_eV", "Potential energy (eV)")
        if analysis.groups
        else _plot_columns(analysis, energies, "Energy (eV)"),
        "temperature": plot_column("temperature_K", "Temperature (K)"),
        "drift": _plot_columns(analysis, {"": _compute_drift}, "Drift (meV per atom)"),
        "pressure": plot_column("pressure_bar", "Pressure (bar)"),
        "volume": plot_column("volume_A3", "Volume (Å³)"),
        "boost": _plot_boost(analysis),
        "committee": _plot_model_deviation(analysis),
    }


def _compute_drift(run: History) -> np.ndarray:
    conserved = run.thermo["conserved_eV"]
    return 1000 * (conserved - conserved[0]) / len(run.numbers)


def _get_time_axis(analysis: RunAnalysis) -> TimeAxis:
    return TimeAxis.from_duration(analysis.populations.times[-1])


def _assign_run_styles(
    analysis: RunAnalysis, predicate: Callable[[History], Any]
) -> list[tuple[History, dict[str, Any]]]:
    """Pooled runs share the colour and the legend entry of their group."""
    if not analysis.groups:
        return [(run, {}) for run in analysis.histories if predicate(run)]
    styled = []
    for group, colour in zip(analysis.groups, cycle(COLOURS)):
        runs = filter(predicate, (analysis.histories[index] for index in group.run_indices))
        label = str(escape(group.label))
        style = {"name": label, "legendgroup": label, "line": {"color": colour, "width": 1}}
        style["marker"] = {"color": colour, "size": 4}
        for k, run in enumerate(runs):
            styled.append((run, style | {"showlegend": not k, "hovertext": str(escape(run.name))}))
    return styled


def _get_points_per_run(run_count: int) -> int:
    return max(MAX_POINTS // run_count, _MIN_POINTS_PER_RUN)


def _plot_columns(analysis: RunAnalysis, columns: Mapping[str, ColumnGetter], y: str) -> Figure:
    runs, axis = _assign_run_styles(analysis, lambda run: run.thermo), _get_time_axis(analysis)
    traces = []
    for run, style in runs:
        indices = get_subsample_indices(len(run.time_indices), _get_points_per_run(len(runs)))
        for label, get_values in columns.items():
            if (column := get_values(run)) is not None and np.isfinite(column).all():
                times = run.get_times(run.time_indices[indices])
                traces.append(axis.create_trace(times, column[indices].round(6), label) | style)
    return axis.create_figure(traces, y, yaxis={})


def _plot_boost(analysis: RunAnalysis) -> Figure:
    """Plot physical time over MD time, within windows of MD time."""
    runs = _assign_run_styles(analysis, lambda run: run.is_biased and len(run.time_indices) > 1)
    traces, axis = [], TimeAxis("ps of MD", 1.0)
    for run, style in runs:
        time_indices = run.time_indices[get_subsample_indices(len(run.time_indices), 200)]
        md_times = time_indices * run.time_unit_fs / PS
        boosts = np.diff(run.get_times(time_indices)) / np.diff(md_times)
        traces.append(axis.create_trace(md_times[1:], boosts, run.name) | style)
    yaxis = create_log_axis([1, *(boost for trace in traces for boost in trace["y"])])
    return axis.create_figure(traces, "Boost (physical / MD time)", yaxis=yaxis)


def _plot_model_deviation(analysis: RunAnalysis) -> Figure:
    runs = _assign_run_styles(analysis, lambda run: len(run.deviation_checks))
    traces, axis = [], _get_time_axis(analysis)
    for run, style in runs:
        window_count = min(len(run.deviation_checks), _get_points_per_run(len(runs)))
        windows = np.array_split(run.deviation_checks, window_count)
        time_indices, maxima, _ = np.transpose([rows[rows[:, 1].argmax()] for rows in windows])
        times, markers = run.get_times(time_indices), {"mode": "markers", "marker": {"size": 4}}
        traces.append(axis.create_trace(times, maxima.round(6), run.name, **markers) | style)
    limit = create_reference_line(y=DEVIATION_THRESHOLD, color=COLOURS[1], dash="dash")
    label = {"text": "Threshold", "xref": "paper", "x": 1, "y": DEVIATION_THRESHOLD}
    label |= {"xanchor": "right", "yanchor": "top", "showarrow": False}
    title = "Maximum deviation (eV/Å)"
    return axis.create_figure(traces, title, shapes=[limit], annotations=[label])
