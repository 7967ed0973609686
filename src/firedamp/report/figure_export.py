"""Plotly figures that save as PDF, SVG and PNG without a browser."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import plotly.graph_objects as go

from firedamp.report.figures import Figure
from firedamp.utils.atomic_io import replace_atomically
from firedamp.utils.errors import InputError

_FORMATS = "pdf", "svg", "png"
_PIXELS_PER_INCH = 96  # of a figure's width and height
_DEFAULT_SCALE = 300 / _PIXELS_PER_INCH


class ExportableFigure(go.Figure):
    """A Plotly figure that Matplotlib draws to a file, with any changes made to it."""

    def save(
        self,
        file: str | PathLike[str],
        format: str | None = None,
        scale: float | None = None,
        width: float | None = None,
        height: float | None = None,
    ) -> None:
        """Write the figure as PDF, SVG or PNG. The arguments are those of Plotly's `write_image`.

        Args:
            file: The output path. An existing file is replaced.
            format: "pdf", "svg" or "png"; by default, the suffix of `file`.
            scale: The pixels of a PNG for each px; by default 3.125, which is 300 dpi.
            width: In px, of which 96 make an inch.
            height: In px.

        Raises:
            InputError: The format is another one, or the figure has a trace that is not drawn.
        """
        from firedamp.report.matplotlib_renderer import render_figure  # slow to import

        path = Path(file).expanduser()
        format = (format or path.suffix.removeprefix(".")).lower()
        if format not in _FORMATS:
            raise InputError(f"`file` must end in .pdf, .svg or .png, and is {path.name!r}.")
        figure = {
            "data": [trace.to_plotly_json() for trace in self.data],
            "layout": self.layout.to_plotly_json(),
        }
        figure["layout"] |= {k: v for k, v in [("width", width), ("height", height)] if v}
        content = render_figure(figure, format, (scale or _DEFAULT_SCALE) * _PIXELS_PER_INCH)
        with replace_atomically(path) as temporary_path:
            temporary_path.write_bytes(content)

    write_image = save


def convert_figure(figure: Figure) -> ExportableFigure:
    """Return `figure` as a Plotly figure with the method `save`."""
    layout: dict[str, Any] = figure["layout"] | {"template": "none"}
    return ExportableFigure(figure["data"], layout)


def convert_figures(figures: Mapping[str, Figure]) -> dict[str, ExportableFigure]:
    """Apply `convert_figure` to each of `figures`."""
    return {name: convert_figure(figure) for name, figure in figures.items()}
