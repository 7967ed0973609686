"""The figures of a build's report."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from firedamp.report.figures import COLOURS, Figure, create_figure, create_trace
from firedamp.report.generation.summary import BuildSummary, DelaySweep, ReactorAnalysis

_DELAY_TITLE = "Ignition delay (µs)"
_MICROSECONDS = 1e6  # in one second
_DASHES = {"full": "solid", "reduced": "dot"}  # the reference is dashed
_SENSITIVITY_COUNT = 15
_BAR_HEIGHT = 28  # px


def build_figures(summary: BuildSummary) -> dict[str, Figure]:
    """Return the figures that `summary` has data for, by their element id."""
    figures = {
        "delay-temperature": _plot_sweep(summary.temperature_sweep, is_temperature_sweep=True),
        "delay-pressure": _plot_sweep(summary.pressure_sweep, is_temperature_sweep=False),
    }
    if summary.reactors:
        figures["sensitivities"] = _plot_sensitivities(summary.reactors)
    if rows := [row for row in summary.measurement_rows if not row["note"]]:
        figures |= _plot_measurements(rows, summary.reference_name)
    return figures


def _plot_sweep(sweep: DelaySweep, *, is_temperature_sweep: bool) -> Figure:
    """Colours distinguish the fixed quantity, and dashes the mechanisms."""
    if is_temperature_sweep:
        x, x_title = 1000 / np.array(sweep.temperatures), "1000 K / T"
        names = [f"{pressure:.3g} bar" for pressure in sweep.pressures]
    else:
        x, x_title = np.array(sweep.pressures), "Pressure (bar)"
        names = [f"{temperature:.0f} K" for temperature in sweep.temperatures]
    traces, mode = [], "lines" if len(x) > 1 else "markers"
    for label, grid in sweep.delays.items():
        curves = grid.T if is_temperature_sweep else grid
        for name, delays, colour in zip(names, curves, COLOURS, strict=False):
            style = {"color": colour, "dash": _DASHES.get(label, "dash")}
            traces.append(
                create_trace(x, _MICROSECONDS * delays, f"{name}, {label}", mode=mode, line=style)
            )
    x_axis = {} if is_temperature_sweep else {"type": "log"}
    return create_figure(
        traces, x_title, _DELAY_TITLE, xaxis=x_axis, yaxis={"type": "log"}, showlegend=True
    )


def _plot_sensitivities(reactors: Sequence[ReactorAnalysis]) -> Figure:
    def get_largest(equation: str) -> float:
        return max(abs(reactor.sensitivities[equation]) for reactor in reactors)

    equations = sorted(reactors[0].sensitivities, key=get_largest)[-_SENSITIVITY_COUNT:]
    traces = [
        create_trace(
            np.array([reactor.sensitivities[equation] for equation in equations]),
            equations,
            f"{reactor.temperature:.0f} K",
            type="bar",
            orientation="h",
            chemical=True,
        )
        for reactor in reactors
    ]
    height = 120 + _BAR_HEIGHT * len(equations)
    return create_figure(traces, "∂ln τ / ∂ln k", "", height=height, showlegend=True)


def _plot_measurements(rows: Sequence[dict[str, Any]], reference_name: str) -> dict[str, Figure]:
    def get_column(name: str) -> np.ndarray:
        return np.array([row[name] for row in rows], float)

    inverse_temperatures, measured = 1000 / get_column("temperature_K"), get_column("measured_us")
    series = {"full": get_column("predicted_us"), reference_name: get_column("reference_us")}
    markers = {"full": "circle", reference_name: "diamond-open"}
    arrhenius, parity = [], []
    for (label, delays), colour in zip(series.items(), COLOURS, strict=False):
        if np.isfinite(delays).any():
            marker = {"color": colour, "symbol": markers[label]}
            style: dict[str, Any] = {"mode": "markers", "marker": marker}
            arrhenius.append(create_trace(inverse_temperatures, delays, label, **style))
            parity.append(create_trace(measured, delays, label, **style))
    marker = {"color": "#222222", "symbol": "x"}
    arrhenius.append(
        create_trace(inverse_temperatures, measured, "measured", mode="markers", marker=marker)
    )
    ends = np.array([measured.min() / 2, measured.max() * 2])
    parity.append(create_trace(ends, ends, "equal", line={"color": "#888888", "width": 1}))
    axis = {"type": "log"}
    return {
        "measured-temperature": create_figure(
            arrhenius, "1000 K / T", _DELAY_TITLE, yaxis=axis, showlegend=True
        ),
        "measured-parity": create_figure(
            parity, "Measured (µs)", "Simulated (µs)", xaxis=axis, yaxis=axis, showlegend=True
        ),
    }
