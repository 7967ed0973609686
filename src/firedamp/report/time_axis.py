"""Time axes, in a unit that suits the length of the run."""

from typing import Any, NamedTuple

import numpy as np

from firedamp.report.figures import AXIS_FROM_ZERO, Figure, Trace, create_figure, create_trace

MAX_POINTS = 1500  # per curve
_UNITS = {"ps": 1.0, "ns": 1e3, "µs": 1e6, "ms": 1e9, "s": 1e12}  # in ps
_MAX_AXIS_VALUE = 5000


class TimeAxis(NamedTuple):
    """A unit of time and its size in ps; or "frames" and 1, if the time is unknown."""

    unit: str
    size: float

    @classmethod
    def from_duration(cls, duration_ps: float, *, has_time: bool = True) -> "TimeAxis":
        """Return the axis with the smallest unit in which `duration_ps` is at most 5000."""
        fitting = (unit for unit, size in _UNITS.items() if duration_ps <= _MAX_AXIS_VALUE * size)
        unit = next(fitting, "s")
        return cls(unit, _UNITS[unit]) if has_time else cls("frames", 1.0)

    def create_trace(self, times_ps: Any, y: Any, name: str, **style: Any) -> Trace:
        """Return `figures.create_trace` with the times in this unit; one point is a marker."""
        mode: dict[str, Any] = {"mode": "markers"} if len(times_ps) == 1 else {}
        return create_trace(np.divide(times_ps, self.size), y, name, **(mode | style))

    def create_figure(self, traces: list[Trace], y: str, **layout: Any) -> Figure:
        """Return `figures.create_figure` with this x axis. By default, y starts at zero."""
        title = "Frame" if self.unit == "frames" else f"Time ({self.unit})"
        return create_figure(traces, title, y, **({"yaxis": AXIS_FROM_ZERO} | layout))


def format_duration(time_ps: float, digits: int = 3) -> str:
    """Return `time_ps` to `digits` significant digits, with the unit of its `TimeAxis`."""
    unit, size = TimeAxis.from_duration(time_ps)
    return f"{float(f'{time_ps / size:.{digits}g}'):.10g} {unit}"


def get_subsample_indices(count: int, max_points: int = MAX_POINTS) -> np.ndarray:
    """Return at most `max_points` evenly spaced indices below `count`, including both ends."""
    return np.unique(np.linspace(0, count - 1, max_points).round().astype(int))
