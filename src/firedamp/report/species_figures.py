"""Figures of populations over time: of one run, or pooled runs' means with 90% intervals."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from markupsafe import escape

from firedamp.analysis.replica_groups import ReplicaGroup
from firedamp.kinetics.run_analysis import RunAnalysis
from firedamp.report.chemical_text import format_chemical_text
from firedamp.report.figures import AXIS_FROM_ZERO, Figure, Trace, get_line_style, list_values
from firedamp.report.time_axis import MAX_POINTS, TimeAxis, get_subsample_indices

_MAIN_SPECIES_COUNT, _INTERMEDIATE_COUNT = 7, 7
_WINDOW_COUNT, _SAMPLES_PER_WINDOW = 100, 50
_MAX_TICK_COUNT = 6
_BAND_STYLE = {"fill": "toself", "opacity": 0.18, "line": {"width": 0}, "hoverinfo": "skip"}


def get_main_species(analysis: RunAnalysis) -> list[str]:
    """Return the names of the species that the main figure shows."""
    return analysis.populations.names[:_MAIN_SPECIES_COUNT]


class GroupPlotter:
    """Plots over time for `group`, which is one of `analysis.condition_groups`.

    Attributes:
        axis: The time axis.
        is_pooled: Whether a curve is a mean over runs.
        times: [time] in ps, at which curves are sampled.
    """

    def __init__(self, analysis: RunAnalysis, group: ReplicaGroup) -> None:
        self.analysis, self.group, self.is_pooled = analysis, group, bool(analysis.groups)
        self.axis = TimeAxis.from_duration(group.times[-1], has_time=analysis.has_time)
        rows = group.runs[0].times
        self.times = group.times if self.is_pooled else rows[get_subsample_indices(len(rows))]

    def get_legend(self) -> dict[str, Any]:
        """Return the layout of a legend, whose title names the group if there are several."""
        title = {"title": {"text": str(escape(self.group.label)), "side": "top"}}
        return {"showlegend": True, "legend": title if len(self.analysis.groups) > 1 else {}}

    def plot_species(self, names: Sequence[str]) -> Figure:
        """Return the counts of the species `names`."""
        return self._create_figure(self._create_curves(names))

    def plot_intermediates(self) -> Figure:
        """Return the most abundant species after the main ones, averaged over time windows."""
        populations, traces = self.analysis.populations, []
        minor = populations.names[_MAIN_SPECIES_COUNT:]
        minor.sort(key=populations.integrate_count, reverse=True)
        times = np.linspace(self.times[0], self.times[-1], _WINDOW_COUNT * _SAMPLES_PER_WINDOW)
        for index, name in enumerate(minor[:_INTERMEDIATE_COUNT]):
            samples = [times, self.group.compute_mean_counts(name, times)[0]]
            x, y = np.reshape(samples, (2, _WINDOW_COUNT, -1)).mean(axis=2).round(6)
            style = {"line": get_line_style(index), "legendgroup": name}
            traces.append(self.axis.create_trace(x, y, name, chemical=True, **style))
        return self._create_figure(traces)

    def plot_prediction(self) -> Figure:
        """Return the main species, with Cantera's mean prediction for the runs as dashed lines."""
        names = get_main_species(self.analysis)
        traces = self._create_curves(names, width=1)
        runs = [self.analysis.predicted[run_index] for run_index in self.group.run_indices]
        sample_times = max((times for times, _ in runs), key=lambda times: times[-1])
        for column, name in enumerate(names):
            samples = [np.interp(sample_times, t, y[:, column], right=np.nan) for t, y in runs]
            line = get_line_style(column) | {"dash": "dash"}
            style = {"line": line, "legendgroup": name, "showlegend": False, "chemical": True}
            mean = np.nanmean(samples, axis=0).round(6)
            traces.append(self.axis.create_trace(sample_times, mean, f"{name}, Cantera", **style))
        key = {"color": "#555", "dash": "dash"}
        no_points = self.times[[0, -1]], [np.nan] * 2
        traces.append(self.axis.create_trace(*no_points, "Fitted mechanism", line=key))
        return self._create_figure(traces)

    def create_figure(self, traces: list[Trace], title: str) -> Figure:
        """Return a figure with the y axis `title`. Small integers get no fractional ticks."""
        values = {value for trace in traces for value in trace["y"] if value is not None}
        layout = self.get_legend()
        if values and values <= set(range(_MAX_TICK_COUNT)):
            layout["yaxis"] = AXIS_FROM_ZERO | {"tickvals": list(range(_MAX_TICK_COUNT))}
        return self.axis.create_figure(traces, title, **layout)

    def create_count_traces(self, species: str, **line: Any) -> list[Trace]:
        """Return the curve of `species` in the style `line` and, for several runs, its band."""
        style = {"legendgroup": species, "chemical": True}
        return self.create_band_traces(self._sample_counts(species), species, line, **style)

    def create_band_traces(
        self, curve: np.ndarray, name: str, line: dict[str, Any], **style: Any
    ) -> list[Trace]:
        """Return traces for `curve` [4, time]: times in ps, means, and their bounds or NaN."""
        traces = [self.axis.create_trace(curve[0], curve[1], name, line=line, **style)]
        times, _, low, high = curve[:, np.isfinite(curve[2])]
        if len(times):
            outline = np.append(times, times[::-1]), np.append(high, low[::-1])
            style |= _BAND_STYLE | {"fillcolor": line["color"], "showlegend": False}
            traces.append(self.axis.create_trace(*outline, f"{name}, 90%", **style))
        return traces

    def list_curves(self, names: Sequence[str]) -> dict[str, list[list]]:
        """Return the curves of `names` for `species_plot.js`, without their constant stretches.

        Each has times in the axis's unit, counts and, if it has a band, lower and upper bounds.
        """
        curves = {}
        for name in names:
            if not self.is_pooled and len(self.group.runs[0].steps[name][0]) < MAX_POINTS:
                # Every change, since a molecule may live and die between two rows.
                change_times, counts = self.group.runs[0].steps[name]
                times = np.concatenate([self.times[:1], change_times.repeat(2), self.times[-1:]])
                curve = np.array([times, counts.repeat(2)])
            else:
                curve = self._sample_counts(name)
            curve = curve if np.isfinite(curve[2:]).any() else curve[:2]
            is_change = np.diff(np.nan_to_num(curve[1:], nan=-1)).any(axis=0)
            curve = curve[:, np.append(True, is_change) | np.append(is_change, True)]
            values = np.vstack([curve[0] / self.axis.size, curve[1:].round(3)])
            curves[name] = list(map(list_values, values))
        return curves

    def _sample_counts(self, name: str) -> np.ndarray:
        return np.vstack([self.times, self.group.compute_mean_counts(name, self.times).round(6)])

    def _create_curves(self, names: Sequence[str], **line: Any) -> list[Trace]:
        return [
            trace
            for index, name in enumerate(names)
            for trace in self.create_count_traces(name, **get_line_style(index), **line)
        ]

    def _create_figure(self, traces: list[Trace]) -> Figure:
        title = "Molecules in a run" if self.is_pooled else "Molecules"
        return self.axis.create_figure(traces, title, **self.get_legend())


def build_species_plot_data(
    plotters: Sequence[GroupPlotter], names: Sequence[str]
) -> dict[str, Any]:
    """Return what `species_plot.js` needs to add any of `names` to the main figure."""
    return {
        "labels": {name: format_chemical_text(name) for name in names},
        "lines": [get_line_style(index) for index in range(40)],
        "band": _BAND_STYLE,
        "curves": [plotter.list_curves(names) for plotter in plotters],
    }
