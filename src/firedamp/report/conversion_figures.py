"""Figures of the fuel's consumption, and of its products by carbon number."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from firedamp.analysis.largest_cluster import RING_SIZES
from firedamp.analysis.lumps import CARBON_CLASSES, PRODUCT_LUMPS, CarbonRanges
from firedamp.analysis.statistics import compute_mean_interval
from firedamp.kinetics.run_analysis import RunAnalysis
from firedamp.report.chemical_text import format_chemical_text
from firedamp.report.figures import (
    AXIS_FROM_ZERO,
    COLOURS,
    LOG_AXIS,
    Figure,
    create_figure,
    create_log_axis,
    create_trace,
    get_line_style,
)
from firedamp.report.rate_figures import INVERSE_TEMPERATURE_TITLE, plot_arrhenius
from firedamp.report.species_figures import GroupPlotter
from firedamp.report.time_axis import TimeAxis

_MAX_YIELD_CURVES, _MAX_CARBON_TICKS = 8, 17
_MAX_LINEAR_DURATION_RATIO = 30  # of the longest group to the shortest, on one time axis


def plot_lumps(plotter: GroupPlotter, ranges: CarbonRanges) -> Figure:
    """Return the mean mass fraction in each of `ranges` that is ever occupied, over time."""
    group, lumps, traces = plotter.group, plotter.analysis.conversion.lumps, []
    runs = [lumps.compute_fractions(run, plotter.times, ranges) for run in group.runs]
    mask = group.get_coverage_mask(plotter.times)
    for index, label in enumerate(ranges):
        samples = np.where(mask, [fractions[label] for fractions in runs], np.nan)
        if np.nanmax(samples) > 0:
            curve = np.vstack([plotter.times, compute_mean_interval(samples).clip(0, 1).round(5)])
            traces += plotter.create_band_traces(
                curve, label, get_line_style(index), legendgroup=label
            )
    return plotter.axis.create_figure(traces, "Mass fraction", **plotter.get_legend())


def plot_carbon_distribution(plotter: GroupPlotter) -> Figure:
    """Return the final mass fraction of each carbon number, with all char in one bar."""
    counts = sum((run.final for run in plotter.group.runs), Counter[str]())
    fractions = plotter.analysis.conversion.lumps.compute_distribution(counts)
    char = max(CARBON_CLASSES.values())
    totals = np.bincount(np.minimum(list(fractions), char), list(fractions.values()))
    bars = create_trace(range(len(totals)), totals, "At the end", type="bar")
    ticks = list(range(0, len(totals), 1 if len(totals) <= _MAX_CARBON_TICKS else 5))
    xaxis = {"tickvals": ticks, "ticktext": [f"{n}+" if n == char else str(n) for n in ticks]}
    layout = plotter.get_legend()
    return create_figure([bars], "Carbon number", "Mass fraction", xaxis=xaxis, **layout)


def plot_yields(plotter: GroupPlotter) -> Figure:
    """Return the yields of the main products against the conversion of the fuel."""
    analysis, group = plotter.analysis, plotter.group
    conversions, yields = analysis.conversion.yields[analysis.condition_groups.index(group)]
    style: dict[str, Any] = {"chemical": True, "mode": "lines+markers", "marker": {"size": 4}}
    traces = [
        create_trace(100 * conversions, yields[name], name, line=get_line_style(index), **style)
        for index, name in enumerate(list(yields)[:_MAX_YIELD_CURVES])
    ]
    x = f"Conversion of {format_chemical_text(group.fuel)} (%)"
    y = "Yield (mol per mol of fuel)"
    return create_figure(traces, x, y, yaxis=AXIS_FROM_ZERO, **plotter.get_legend())


def plot_largest_cluster(plotter: GroupPlotter, columns: dict[str, str], title: str) -> Figure:
    """Return `columns` of largest_cluster.csv, given by legend entry, as means over the runs."""
    group, traces = plotter.group, []
    runs = [plotter.analysis.conversion.clusters[index] for index in group.run_indices]
    run_times = [np.array([row["time_ps"] for row in rows]) for rows in runs]
    times = max(run_times, key=lambda times: times[-1])
    indices = [np.searchsorted(own_times, times, side="right") - 1 for own_times in run_times]
    for index, (label, column) in enumerate(columns.items()):
        values = [np.array([row[column] for row in rows], float) for rows in runs]
        samples = np.array([run[rows] for run, rows in zip(values, indices, strict=True)])
        masked = np.ma.masked_invalid(np.where(group.get_coverage_mask(times), samples, np.nan))
        if masked.filled(0).any():
            mean = masked.mean(axis=0).filled(np.nan).round(4)
            traces.append(plotter.axis.create_trace(times, mean, label, line=get_line_style(index)))
    return plotter.create_figure(traces, title)


def build_carbon_figures(plotter: GroupPlotter) -> dict[str, Figure]:
    """Return the figures by carbon number and of the largest cluster, by name."""
    conversion = plotter.analysis.conversion
    if not conversion.has_carbon:
        return {}
    figures = {
        "lumps": plot_lumps(plotter, PRODUCT_LUMPS),
        "carbon-classes": plot_lumps(plotter, CARBON_CLASSES),
        "carbon-numbers": plot_carbon_distribution(plotter),
    }
    if max(conversion.lumps.carbon_counts.values()) > 1:
        sizes = {"All atoms": "atoms", "Carbon atoms": "carbon_atoms"}
        rings = {f"{size}-membered": f"rings_{size}" for size in RING_SIZES}
        figures |= {
            "cluster-size": plot_largest_cluster(plotter, sizes, "Size of largest cluster"),
            "cluster-ratio": plot_largest_cluster(
                plotter, {"Largest cluster": "c_h_ratio"}, "Atomic C/H ratio"
            ),
            "cluster-rings": plot_largest_cluster(plotter, rings, "Rings in largest cluster"),
        }
    return figures


def plot_fuel_decay(plotters: Sequence[GroupPlotter]) -> Figure:
    """Return the fuel's count in each group, with its first-order fit as a dashed line."""
    analysis, traces = plotters[0].analysis, []
    durations = [plotter.times[-1] for plotter in plotters]
    shared = GroupPlotter(analysis, plotters[int(np.argmax(durations))].group)
    rows = analysis.conversion.decay_rows
    for index, (plotter, row) in enumerate(zip(plotters, rows, strict=False)):
        group, times, line = plotter.group, plotter.times, get_line_style(index)
        name = group.label if plotter.is_pooled else format_chemical_text(group.fuel)
        curve = np.vstack([times, group.compute_mean_counts(group.fuel, times).round(6)])
        traces += shared.create_band_traces(curve, name, line, legendgroup=name)
        if "k" in row:
            fitted = curve[1, 0] * 0.5 ** ((times - times[0]) / row["half_life_ps"])
            style: dict[str, Any] = {
                "line": line | {"dash": "dash", "width": 1.5},
                "legendgroup": name,
            }
            style |= {"showlegend": len(plotters) == 1}
            traces.append(
                shared.axis.create_trace(times, fitted.round(4), "First-order fit", **style)
            )
    xaxis = LOG_AXIS if max(durations) > _MAX_LINEAR_DURATION_RATIO * min(durations) else {}
    title = "Molecules of fuel" + " in a run" * shared.is_pooled
    return shared.axis.create_figure(traces, title, xaxis=xaxis, showlegend=True)


def plot_decay_arrhenius(analysis: RunAnalysis) -> Figure:
    """Return the first-order rate constants of the groups, with their Arrhenius fit."""
    conversion = analysis.conversion
    rows = [row for row in conversion.decay_rows if "k_high" in row and row["temperature_K"]]
    if not (fit := conversion.arrhenius_fit) or not rows:
        return create_figure([], "", "")
    title = f"First-order decay of {format_chemical_text(rows[0]['fuel'])}"
    return plot_arrhenius(rows, fit["A"], fit["Ea"], "1/s", title)


def plot_delays(analysis: RunAnalysis) -> Figure:
    """Return each run's ignition delay or half-life, or else its end time as a lower bound."""
    points: dict[str, list] = {"Run": [], "Longer than the run": [], "Mean": []}
    for group in analysis.groups:
        if group.temperature and group.has_reliable_delays:
            x = 1000 / group.temperature
            for delay, end in zip(group.delays, group.end_times, strict=True):
                points["Longer than the run" if delay is None else "Run"].append((x, delay or end))
            if mean := group.summarize_ignition()["mean_ps"]:
                points["Mean"].append((x, mean))
    times = [time for entries in points.values() for _, time in entries if time > 0]
    if not times:
        return create_figure([], "", "")
    axis = TimeAxis.from_duration(max(times))
    markers = (
        {"color": COLOURS[0], "size": 7, "opacity": 0.6},
        {"color": COLOURS[0], "size": 10, "symbol": "triangle-up-open"},
        {"color": COLOURS[1], "size": 22, "symbol": "line-ew-open", "line": {"width": 3}},
    )
    traces = []
    for (name, entries), marker in zip(points.items(), markers, strict=True):
        if entries:
            x, y = np.transpose(entries)
            traces.append(create_trace(x, y / axis.size, name, mode="markers", marker=marker))
    title = "Half-life" if analysis.conversion.is_pyrolysis else "Ignition delay"
    yaxis = create_log_axis(np.divide(times, axis.size))
    return create_figure(
        traces, INVERSE_TEMPERATURE_TITLE, f"{title} ({axis.unit})", yaxis=yaxis, showlegend=True
    )
