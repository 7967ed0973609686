"""Figures as dictionaries in Plotly's schema, with the common style.

A page draws such a figure with plotly.js, and `figure_export` draws it with Matplotlib.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from markupsafe import escape

from firedamp.report.chemical_text import SUPERSCRIPTS, format_chemical_text

type Figure = dict[str, Any]
type Trace = dict[str, Any]
type Values = np.ndarray | Sequence[Any]  # numbers, or the names of categories

# Okabe and Ito's palette, and three more colours that are distinguishable from it.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#222222"]
COLOURS += ["#882255", "#999933", "#7B68EE"]
DASHES = "solid", "dash", "dot", "dashdot"  # for each further cycle of `COLOURS`
AXIS_FROM_ZERO = {"rangemode": "tozero"}
LOG_AXIS = {"type": "log"}
_SIGNIFICANT_DIGITS = 10
_LEGEND_ABOVE = {"orientation": "h", "y": 1.01, "yanchor": "bottom", "maxheight": 0.7}


def create_figure(traces: list[Trace], x: str, y: str, **layout: Any) -> Figure:
    """Return a figure of `traces` with the axis titles `x` and `y`; `layout` overrides defaults."""
    axis = {"showline": True, "linecolor": "#888", "gridcolor": "#eee", "ticks": "outside"}
    axis |= {"zeroline": False, "automargin": True, "exponentformat": "power"}
    axis |= {"minorloglabels": "complete"}
    defaults = {
        "xaxis": {
            "title": {"text": x},
            **axis,
            **_add_log_ticks(layout.pop("xaxis", {}), traces, "x"),
        },
        "yaxis": {
            "title": {"text": y},
            **axis,
            **_add_log_ticks(layout.pop("yaxis", {}), traces, "y"),
        },
        "legend": _LEGEND_ABOVE | {"tracegroupgap": 0} | layout.pop("legend", {}),
        "margin": {"l": 64, "r": 16, "t": 28, "b": 56},
        "font": {"family": "system-ui, sans-serif", "size": 13, "color": "#222"},
        "colorway": COLOURS,
    }
    if title := layout.pop("title", None):
        text = title if isinstance(title, dict) else {"text": str(escape(title))}
        position = {"y": 1, "yanchor": "top", "pad": {"t": 6}, "automargin": True}
        defaults["title"] = {"font": {"size": 14}, "yref": "container", **position, **text}
    return {"data": traces, "layout": defaults | layout}


def create_trace(x: Values, y: Values, name: str, *, chemical: bool = False, **style: Any) -> Trace:
    """Return a line trace, or as `style` overrides. Text is escaped, as Plotly parses markup.

    Args:
        x: The values, in which NaN leaves a gap, or the names of categories.
        y: The same for the other axis.
        name: The legend entry.
        chemical: Whether `name` and the categories are species or equations. They are then drawn
            with subscripts, and the trace keeps `name` as given.
        style: Further keys of a Plotly trace.
    """
    trace = {"type": "scatter", "name": str(escape(name))}
    trace |= {} if style.get("type") == "bar" else {"mode": "lines"}
    label = {"meta": {"label": str(escape(format_chemical_text(name)))}} if chemical else {}
    points = {"x": list_values(x, chemical=chemical), "y": list_values(y, chemical=chemical)}
    return trace | points | label | style


def list_values(values: Values, *, chemical: bool = False) -> list:
    """Return `values` for JSON: rounded numbers with None for NaN, or escaped strings."""
    array = np.asarray(values)
    if array.dtype.kind == "U":
        return [str(escape(format_chemical_text(v) if chemical else v)) for v in array.tolist()]
    if array.dtype.kind in "iu":
        return array.tolist()
    array = array.astype(float)
    digits = 6 if np.asarray(values).dtype == np.float32 else _SIGNIFICANT_DIGITS
    if (abs(array) < 1e15).all() and (array == array.round()).all():
        return array.astype(int).tolist()
    return [
        float(f"{value:.{digits}g}") if is_finite else None
        for value, is_finite in zip(array.tolist(), np.isfinite(array).tolist(), strict=True)
    ]


def create_error_bars(value: Values, low: Values, high: Values) -> dict[str, Any]:
    """Return a trace's `error_x` or `error_y`, for intervals from `low` to `high`."""
    above, below = np.subtract(high, value), np.subtract(value, low)
    return {"array": list_values(above), "arrayminus": list_values(below), "width": 0}


def create_reference_line(
    *, x: float | None = None, y: float | None = None, **line: Any
) -> dict[str, Any]:
    """Return an entry of a figure's `shapes`: a line across the plot at either `x` or `y`."""
    along, across, position = ("x", "y", y) if x is None else ("y", "x", x)
    ends = {f"{along}ref": "paper", f"{along}0": 0, f"{along}1": 1}
    ends |= {f"{across}0": position, f"{across}1": position}
    return {"type": "line", **ends, "line": {"color": "#888", "width": 1} | line}


def get_line_style(index: int) -> dict[str, str]:
    """Return the colour and dash of curve number `index`, from 0."""
    cycle, position = divmod(index, len(COLOURS))
    return {"color": COLOURS[position], "dash": DASHES[cycle % len(DASHES)]}


def create_log_axis(values: Values) -> dict[str, Any]:
    """Return a logarithmic axis around the positive `values` that spans over a decade."""
    logarithms = np.log10([value for value in values if 0 < value < np.inf])
    low, high = logarithms.min(), logarithms.max()
    half_span = max(0.55 * (high - low), 0.55)
    limits = (low + high) / 2 + np.array([-half_span, half_span])
    return LOG_AXIS | {"range": list_values(limits)} | list_log_ticks(*10**limits)


def list_log_ticks(low: float, high: float) -> dict[str, list]:
    """Return at least three `tickvals`, with their `ticktext`, for a range of over a decade."""
    start, stop = int(np.floor(np.log10(low))), int(np.ceil(np.log10(high))) + 1
    factors = (1, 2, 5) if high < 2000 * low else (1,)
    powers = range(start, stop, (stop - start) // 10 + 1)
    values = [float(f"{factor}e{power}") for power in powers for factor in factors]
    return {"tickvals": values, "ticktext": [format_tick(value, low, high) for value in values]}


def format_tick(value: float, low: float, high: float) -> str:
    """Return "20" or "2×10¹³" for `value` on an axis from `low` to `high`."""
    if value == 0 or (low >= 1e-3 and high < 1e5):
        return f"{value:g}"
    mantissa, exponent = f"{value:.4e}".split("e")
    factor = "" if float(mantissa) == 1 else f"{float(mantissa):g}×"
    return f"{factor}10{str(int(exponent)).translate(SUPERSCRIPTS)}"


def _add_log_ticks(axis: dict[str, Any], traces: list[Trace], direction: str) -> dict[str, Any]:
    """Plotly would write 2 or 2×10 for 20. Within a decade, its own labels are complete."""
    if axis.get("type") != "log" or axis.keys() & {"tickvals", "dtick", "range"}:
        return axis
    values = [
        value for trace in traces for value in trace.get(direction, ()) if value and value > 0
    ]
    is_wide = values and max(values) >= 10 * min(values)
    return axis | list_log_ticks(min(values), max(values)) if is_wide else axis
