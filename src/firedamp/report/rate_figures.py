"""Figures of the rate constants that a run measured."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from markupsafe import escape

from firedamp.analysis.rates import Rates, Row
from firedamp.analysis.statistics import GAS_CONSTANT, estimate_rate_constant
from firedamp.report.chemical_text import format_chemical_text, format_units
from firedamp.report.figures import (
    COLOURS,
    Figure,
    create_error_bars,
    create_figure,
    create_log_axis,
    create_reference_line,
    create_trace,
)

INVERSE_TEMPERATURE_TITLE = "1000 K / T"
_MAX_COMPARED_REACTIONS = 25


def plot_rate_ratios(rates: Rates, reference_name: str) -> Figure:
    """Plot observed over expected event counts: the ratio of k for any order and temperatures."""
    compared = [r for r in rates.by_window.values() if all(row.get("k_reference") for row in r)]
    labels, estimates, symbols = [], [], []
    for windows in compared[:_MAX_COMPARED_REACTIONS]:
        count = sum(row["count"] for row in windows)
        expected = sum(row["k_reference"] * row["exposure"] for row in windows)
        labels.append(f"{windows[0]['equation']} ({max(round(count), 1)})")
        estimates.append(estimate_rate_constant(count, expected))
        symbols.append("circle-open" if any(row["extrapolated"] for row in windows) else "circle")
    if not labels:
        return create_figure([], "", "")
    ratio, low, high = np.transpose(estimates)
    points = create_trace(ratio, labels, "", chemical=True, mode="markers") | {
        "error_x": create_error_bars(ratio, low, high),
        "marker": {"size": 9, "symbol": symbols},
        "hovertemplate": "%{y}: %{x:.3g}<extra></extra>",
    }
    return create_figure(
        [points],
        f"k from MD / k in {escape(reference_name)}",
        "",
        xaxis=create_log_axis([1, *ratio, *high, *np.maximum(low, ratio / 20)]),
        yaxis={"range": [len(labels) - 0.5, -0.5], "dtick": 1},
        shapes=[create_reference_line(x=1)],
        height=130 + 22 * len(labels),
    )


def plot_fitted_reactions(rates: Rates, reference_name: str) -> dict[str, Figure]:
    """Return the Arrhenius plot of every reaction that has a fit, by its equation."""
    figures = {}
    for reaction, fit in rates.fits.items():
        if fit:
            rows, title = rates.by_window[reaction], format_chemical_text(str(reaction))
            units = rows[0]["k_units"]
            figures[str(reaction)] = plot_arrhenius(
                rows, fit.A, fit.Ea, units, title, reference_name
            )
    return figures


def plot_arrhenius(
    rows: Sequence[Row],
    factor: float,
    activation_energy: float,
    units: str,
    title: str,
    reference_name: str = "",
) -> Figure:
    """Return measured rate constants with their 90% intervals, and the fitted line.

    Args:
        rows: With `temperature_K` and `k_high`; `k` and `k_low`, unless only that upper limit is
            known; and `k_reference`, if there is one.
        factor: A, in `units`.
        activation_energy: Ea, in kcal/mol.
        units: Of k, such as "cm3/mol/s".
        title: Of the legend.
        reference_name: The source of `k_reference`.
    """
    temperatures, k, low, high, published = (
        np.array([row.get(name) or np.nan for row in rows])
        for name in ("temperature_K", "k", "k_low", "k_high", "k_reference")
    )
    x, is_measured = 1000 / temperatures, np.isfinite(k)
    limits = np.array([x.min(), x.max()]) * [0.99, 1.01]
    fitted = factor * np.exp(-activation_energy / GAS_CONSTANT * limits / 1000)
    marker = {"color": COLOURS[0], "size": 8}
    bars = create_error_bars(*(values[is_measured] for values in (k, low, high)))
    points: dict[str, Any] = {
        "mode": "markers",
        "marker": marker,
        "error_y": bars | {"color": COLOURS[0]},
    }
    bounds: dict[str, Any] = {
        "mode": "markers",
        "marker": marker | {"symbol": "triangle-down-open"},
    }
    dotted = {"color": COLOURS[1], "dash": "dot"}
    traces = [
        create_trace(x[is_measured], k[is_measured], "MD", **points),
        create_trace(x[~is_measured], high[~is_measured], "Upper limit", **bounds),
        create_trace(limits, fitted, "Arrhenius fit", line={"color": COLOURS[0]}),
        create_trace(x, published, reference_name, line=dotted),
    ]
    return create_figure(
        [trace for trace in traces if any(trace["y"])],
        INVERSE_TEMPERATURE_TITLE,
        f"k ({format_units(units)})",
        yaxis=create_log_axis([*k, *np.maximum(low, k / 20), *high, *published, *fitted]),
        legend={"title": {"text": str(escape(title)), "side": "top"}},
    )
