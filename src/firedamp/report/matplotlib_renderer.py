"""Draws a figure in Plotly's schema with Matplotlib.

It covers one pair of axes, scatter and bar traces, error bars, lines, paths and annotations.
"""

import html
import math
import re
from io import BytesIO
from itertools import cycle
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure as MatplotlibFigure
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from firedamp.report.chemical_text import SUBSCRIPTS, SUPERSCRIPTS
from firedamp.report.figures import COLOURS, Figure, Trace, format_tick, list_log_ticks
from firedamp.utils.errors import InputError

_PIXELS_PER_INCH, _POINTS_PER_PIXEL = 96, 0.75
_DEFAULT_WIDTH, _DEFAULT_HEIGHT = 624, 384  # px; 6.5 × 4 inches
_FONT_SIZE, _NARROW_FONT_SIZE = 10, 8  # pt
_MAX_NARROW_WIDTH = 450  # px; a single column of a journal
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",  # text stays text
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "text.parse_math": False,  # a file name may contain $
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
}
_LINE_STYLES = {"dash": "--", "longdash": "--", "dot": ":", "dashdot": "-."}
_MARKERS = {"square": "s", "diamond": "D", "cross": "P", "x": "X", "star": "*", "line-ew": "_"}
_MARKERS |= {"triangle-up": "^", "triangle-down": "v", "triangle-left": "<", "triangle-right": ">"}
_PATH_CODES = {"M": Path.MOVETO, "L": Path.LINETO, "Q": Path.CURVE3, "C": Path.CURVE4}
_SCRIPTS = {"sub": SUBSCRIPTS, "sup": SUPERSCRIPTS}
_LEGEND_CHARACTER_WIDTH, _LEGEND_HANDLE_WIDTH, _LEGEND_ROW_HEIGHT = 7.5, 52, 19  # px


def render_figure(figure: Figure, file_format: str, dpi: float) -> bytes:
    """Return the contents of a "pdf", "svg" or "png" file that shows `figure`."""
    with mpl.rc_context(_STYLE | {"font.size": _get_font_size(figure["layout"])}):
        buffer = BytesIO()
        draw_figure(figure).savefig(buffer, format=file_format, dpi=dpi)
    return buffer.getvalue()


def draw_figure(figure: Figure) -> MatplotlibFigure:
    """Return `figure` in Matplotlib. Hidden traces are left out, of the legend too."""
    layout = figure["layout"]
    width, height = layout.get("width", _DEFAULT_WIDTH), layout.get("height", _DEFAULT_HEIGHT)
    canvas = MatplotlibFigure((width / _PIXELS_PER_INCH, height / _PIXELS_PER_INCH))
    if layout.get("xaxis", {}).get("visible", True):
        canvas.set_layout_engine("constrained")
        axes = canvas.add_subplot()
    else:  # a diagram
        axes = canvas.add_axes((0, 0, 1, 1))
        axes.set_axis_off()
    for name, set_scale in ("xaxis", axes.set_xscale), ("yaxis", axes.set_yscale):
        if layout.get(name, {}).get("type") == "log":
            set_scale("log")
    entries = _draw_traces(axes, figure)
    for shape in layout.get("shapes", []):
        _draw_shape(axes, shape)
    for annotation in layout.get("annotations", []):
        _draw_annotation(axes, annotation, layout)
    _configure_axis(axes.xaxis, layout.get("xaxis", {}))
    _configure_axis(axes.yaxis, layout.get("yaxis", {}))
    if title := layout.get("title", {}).get("text"):
        axes.set_title(_convert_markup(title), fontsize="medium", wrap=True)
    if entries and layout.get("showlegend", len(figure["data"]) > 1):
        handles, labels = zip(*entries, strict=True)
        entry_width = _LEGEND_HANDLE_WIDTH + _LEGEND_CHARACTER_WIDTH * max(map(len, labels))
        max_columns = max(int(width / entry_width * _FONT_SIZE / _get_font_size(layout)), 1)
        row_count = math.ceil(len(labels) / max_columns)
        column_count = math.ceil(len(labels) / row_count)
        title = _convert_markup(layout.get("legend", {}).get("title", {}).get("text", ""))
        options: dict[str, Any] = {"ncols": column_count, "frameon": False, "title": title or None}
        options |= {"columnspacing": 1.2, "handlelength": 1.8, "handletextpad": 0.6}
        canvas.legend(handles, labels, loc="outside upper center", **options)
        if "height" not in layout:
            canvas.set_figheight((height + _LEGEND_ROW_HEIGHT * (row_count - 1)) / _PIXELS_PER_INCH)
    return canvas


def _get_font_size(layout: dict[str, Any]) -> float:
    is_narrow = layout.get("width", _DEFAULT_WIDTH) <= _MAX_NARROW_WIDTH
    return _NARROW_FONT_SIZE if is_narrow else _FONT_SIZE


def _convert_markup(text: str) -> str:
    """Convert Plotly's subset of HTML to plain text."""
    text = re.sub(r"<(su[bp])>(.*?)</\1>", lambda tag: tag[2].translate(_SCRIPTS[tag[1]]), text)
    return html.unescape(re.sub(r"</?[a-z]+>", "", text.replace("<br>", "\n")))


def _convert_values(values: Any) -> Any:
    if any(isinstance(value, str) for value in values):
        return [_convert_markup(value) for value in values]
    return np.array(values, float)


def _draw_traces(axes: Axes, figure: Figure) -> list[tuple[Any, str]]:
    """Return the legend's handles and labels."""
    entries = []
    bars: list[Any] = []
    for trace, default in zip(figure["data"], cycle(figure["layout"].get("colorway", COLOURS))):
        if trace.get("visible", True) is not True:
            continue
        if trace["type"] not in ("scatter", "bar"):
            raise InputError(f"`save` draws scatter and bar traces, and not {trace['type']!r}.")
        colour = trace.get("line", {}).get("color", trace.get("marker", {}).get("color", default))
        points = _convert_values(trace["x"]), _convert_values(trace["y"])
        if trace["type"] == "bar":
            handle = _draw_bars(axes, trace, points, colour, bars, figure)
        elif trace.get("fill") == "toself":
            colour, opacity = trace.get("fillcolor", colour), trace.get("opacity", 0.5)
            (handle,) = axes.fill(*points, color=colour, alpha=opacity, linewidth=0)
        else:
            handle = _draw_scatter(axes, trace, points, colour)
        label = trace.get("meta", {}).get("label", trace.get("name"))
        if label and trace.get("showlegend", True):
            entries.append((handle, _convert_markup(label)))
    return entries


def _draw_bars(
    axes: Axes, trace: Trace, points: tuple, colour: Any, earlier: list, figure: Figure
) -> Any:
    """Draw bars beside, or on top of, the `earlier` traces' values, and append to that list."""
    is_horizontal = trace.get("orientation") == "h"
    positions, values = points[::-1] if is_horizontal else points
    axis = axes.yaxis if is_horizontal else axes.xaxis
    axis.update_units(positions)
    centres, size, base = np.array(axis.convert_units(positions), float), 0.8, 0
    if figure["layout"].get("barmode") in ("stack", "relative"):
        base = sum(earlier)
    else:
        size /= sum(other["type"] == "bar" for other in figure["data"])
        centres += size * (len(earlier) + 0.5) - 0.4
    earlier.append(values)
    return (axes.barh if is_horizontal else axes.bar)(centres, values, size, base, color=colour)


def _get_line_options(line: dict[str, Any]) -> dict[str, Any]:
    return {
        "linestyle": _LINE_STYLES.get(line.get("dash", ""), "-"),
        "linewidth": line.get("width", 2) * _POINTS_PER_PIXEL,
    }


def _draw_scatter(axes: Axes, trace: Trace, points: tuple, colour: Any) -> Any:
    mode, line, marker = trace.get("mode", "lines"), trace.get("line", {}), trace.get("marker", {})
    options = _get_line_options(line) | {"alpha": trace.get("opacity", marker.get("opacity"))}
    options["drawstyle"] = "steps-post" if line.get("shape") == "hv" else "default"
    options |= {} if "lines" in mode else {"linestyle": "none"}
    styles = np.broadcast_arrays(points[0], colour, marker.get("symbol", "circle"))[1:]
    point_styles = list(zip(*(style.tolist() for style in styles), strict=True))
    colour = point_styles[0][0] if point_styles else COLOURS[0]
    (handle,) = axes.plot(*points, color=colour, **options)
    if "markers" in mode:
        for index, style in enumerate(dict.fromkeys(point_styles)):
            indices = [k for k, other in enumerate(point_styles) if other == style]
            artist = axes.plot(*points, linestyle="none")[0] if index else handle
            artist.set(
                marker=_MARKERS.get(style[1].removesuffix("-open"), "o"),
                markevery=indices,
                markersize=marker.get("size", 6) * _POINTS_PER_PIXEL,
                markeredgewidth=marker.get("line", {}).get("width", 1.3) * _POINTS_PER_PIXEL,
                markeredgecolor=style[0],
                markerfacecolor="none" if style[1].endswith("-open") else style[0],
            )
    for direction in "xy":
        if bars := trace.get(f"error_{direction}"):
            lengths = np.array([bars.get("arrayminus", bars["array"]), bars["array"]], float)
            errors: dict[str, Any] = {f"{direction}err": lengths}
            x, y = points
            axes.errorbar(x, y, **errors, fmt="none", ecolor=bars.get("color", colour), lw=1)
    if "text" in mode:
        offset = -12 if str(trace.get("textposition")).startswith("bottom") else 5
        for x, y, text in zip(*points, trace["text"], strict=False):
            label = _convert_markup(text)
            axes.annotate(label, (x, y), (0, offset), textcoords="offset points", ha="center")
    return handle


def _draw_shape(axes: Axes, shape: dict[str, Any]) -> None:
    line = shape.get("line", {})
    colour, options = line.get("color", "#444"), _get_line_options(line)
    if shape["type"] == "path":
        fill = shape.get("fillcolor", "none")
        axes.add_artist(PathPatch(_parse_path(shape["path"]), ec=colour, fc=fill, **options))
    elif shape["type"] != "line":
        raise InputError(f"`save` draws line and path shapes, and not {shape['type']!r}.")
    elif shape.get("xref", "x") != "x":
        axes.axhline(shape["y0"], color=colour, **options)
    elif shape.get("yref", "y") != "y":
        axes.axvline(shape["x0"], color=colour, **options)
    else:
        axes.plot([shape["x0"], shape["x1"]], [shape["y0"], shape["y1"]], color=colour, **options)


def _parse_path(text: str) -> Path:
    """Parse an SVG path of the absolute commands M, L, Q, C and Z."""
    vertices, codes = [], []
    for command, arguments in re.findall(r"([MLQCZ])([^MLQCZ]*)", text):
        points = np.array(arguments.replace(",", " ").split() or [0, 0], float).reshape(-1, 2)
        vertices += points.tolist()
        codes += [_PATH_CODES.get(command, Path.CLOSEPOLY)] * len(points)
    return Path(vertices, codes)


def _draw_annotation(axes: Axes, annotation: dict[str, Any], layout: dict[str, Any]) -> None:
    position, systems = [], []
    for name in "xy":
        is_data = annotation.get(f"{name}ref", name) == name
        is_log = is_data and layout.get(f"{name}axis", {}).get("type") == "log"
        position.append(10 ** annotation[name] if is_log else annotation[name])
        systems.append("data" if is_data else "axes fraction")
    font, background = annotation.get("font", {}), annotation.get("bgcolor")
    axes.annotate(
        _convert_markup(annotation["text"]),
        (position[0], position[1]),
        (
            annotation.get("xshift", 0) * _POINTS_PER_PIXEL,
            annotation.get("yshift", 0) * _POINTS_PER_PIXEL,
        ),
        xycoords=(systems[0], systems[1]),
        textcoords="offset points",
        ha=annotation.get("xanchor", "center"),
        va=annotation.get("yanchor", "middle").replace("middle", "center"),
        fontsize=font.get("size", 13) * _POINTS_PER_PIXEL,
        fontweight=font.get("weight", "normal"),
        bbox=background and {"facecolor": background, "linewidth": 0, "pad": 0.5},
    )


def _configure_axis(axis: Axis, options: dict[str, Any]) -> None:
    is_log, axes = options.get("type") == "log", axis.axes
    is_x = axis is axes.xaxis
    set_limits = axes.set_xlim if is_x else axes.set_ylim
    axis.set_label_text(_convert_markup(options.get("title", {}).get("text", "")))
    if "range" in options:
        set_limits(*(10**limit if is_log else limit for limit in options["range"]))
    elif is_x and not is_log and all(line.get_marker() == "None" for line in axes.lines):
        axes.margins(x=0.05 if axes.containers or axes.texts else 0)
    axes.autoscale_view()
    low, high = sorted(axis.get_view_interval())
    if options.get("rangemode") == "tozero" and "range" not in options and not is_log:
        set_limits(low if axis.get_data_interval()[0] < 0 else 0, high)
    if options.get("autorange") == "reversed":
        axis.set_inverted(True)
    if is_log and high >= 10 * low and "tickvals" not in options:
        options = options | list_log_ticks(low, high)
    if is_log:
        axis.set_minor_formatter(ticker.NullFormatter())
    if "tickvals" in options:
        axis.set_major_locator(ticker.FixedLocator(options["tickvals"]))
        if labels := options.get("ticktext"):
            axis.set_major_formatter(ticker.FixedFormatter(list(map(_convert_markup, labels))))
    elif is_log or (axis.units is None and not 1e-3 < max(-low, high) < 1e6):
        axis.set_major_locator(ticker.MaxNLocator(5, steps=[1, 2, 5, 10], min_n_ticks=3))
        axis.set_major_formatter(lambda value, _: format_tick(value, low, high))
    if not options.get("showticklabels", True):
        axis.set_ticks([])
