"""The Arrhenius plot, the energy profile and the saddle point of one refined reaction."""

from typing import Any

import numpy as np
from scipy.interpolate import pchip_interpolate

from firedamp.analysis.rates import get_rate_units
from firedamp.kinetics.master_equation.fits import FIT_TEMPERATURES
from firedamp.kinetics.rate_theory.results import ReactionChannel, ReactionRate
from firedamp.kinetics.refinement.assembly import StepEntry
from firedamp.kinetics.refinement.rate_curves import RateCurve
from firedamp.kinetics.refinement.steps import ElementaryStep, identify_molecules
from firedamp.report.figures import (
    COLOURS,
    Figure,
    create_error_bars,
    create_figure,
    create_trace,
)
from firedamp.report.refinement.tables import KCAL_PER_MOL
from firedamp.report.viewer_data import Clip

PLOT_TEMPERATURES = 1 / np.linspace(1 / FIT_TEMPERATURES[0], 1 / FIT_TEMPERATURES[-1], 15)  # K
PLOT_PRESSURES = 1.0, 100.0  # bar
_MIN_PRESSURE_EFFECT = 1.1  # a smaller ratio between the pressures is drawn as one curve
_PATH_POINT_COUNT = 40
_MODE_AMPLITUDE, _MODE_FRAME_COUNT = 0.35, 13  # Å, and frames in one period


def create_arrhenius_figure(entry: StepEntry, curve: RateCurve, reference_name: str) -> Figure:
    """Return k against 1000/T in the direction of the step, with the reference's and the MD's.

    `curve` is on the grid of `PLOT_TEMPERATURES` and `PLOT_PRESSURES`.
    """
    step, traces = entry.refined.step, []
    tables: list[tuple[str, np.ndarray, str]] = [(entry.source, curve.mechanism, "solid")]
    if curve.reference is not None and entry.source != "reference":
        tables.append((reference_name, curve.reference, "dash"))
    for name, table, dash in tables:
        has_falloff = np.ptp(np.log(table), axis=1).max() > np.log(_MIN_PRESSURE_EFFECT)
        for index, pressure in enumerate(PLOT_PRESSURES if has_falloff else PLOT_PRESSURES[:1]):
            label = f"{name}, {pressure:g} bar" if has_falloff else name
            line = {"color": COLOURS[index], "dash": dash}
            traces.append(create_trace(1000 / PLOT_TEMPERATURES, table[:, index], label, line=line))
    y_title = f"k ({get_rate_units(len(step.reactants)).replace('cm3', 'cm³')})"
    traces += _create_md_traces(step)
    return create_figure(traces, "1000 / T (1/K)", y_title, yaxis={"type": "log"})


def _create_md_traces(step: ElementaryStep) -> list[dict]:
    reactants = tuple(sorted(step.reaction.reactants))
    rows = [
        (point.temperature, point.pressure, point.k, point.k_low, point.k_high)
        for point in step.md_points
        if point.k and point.reactants == reactants
    ]
    if not rows:
        return []
    temperatures, pressures, k, low, high = np.array(rows).T
    bounds = dict.fromkeys(f"{float(f'{p:.2g}'):,g}" for p in (pressures.min(), pressures.max()))
    style: dict[str, Any] = {
        "marker": {"color": COLOURS[6], "size": 8},
        "error_y": create_error_bars(k, low, high),
    }
    label = f"MD, {' to '.join(bounds)} bar"
    return [create_trace(1000 / temperatures, k, label, mode="markers", **style)]


def create_profile_figure(step: ElementaryStep, rate: ReactionRate) -> Figure:
    """Return the energies at 0 K in the direction of `step`, with the path over each saddle.

    The levels include zero-point energies, and the paths do not.
    """
    is_reversed = identify_molecules(rate.reactants) != step.reactants
    sign, offset = (-1, rate.reaction_energy) if is_reversed else (1, 0.0)
    half_width = max((abs(one.path_coordinates).max() for one in rate.channels), default=1.0)
    ends = 1.25 * half_width * np.array([-1.0, 1.0])
    traces = []
    for number, channel in enumerate(rate.channels or [None], start=1):
        colour = COLOURS[(number - 1) % len(COLOURS)]
        x, levels = ends, np.array([0.0, sign * rate.reaction_energy]) / KCAL_PER_MOL
        name = "no saddle point"
        if channel:
            x = np.insert(ends, 1, 0.0)
            levels = np.insert(levels, 1, (channel.barrier - offset) / KCAL_PER_MOL)
            name = f"saddle {number}, {channel.imaginary_wavenumber:.0f}i cm⁻¹"
            # The path has few points, and this interpolation keeps its maximum at the saddle.
            first, last = channel.path_coordinates[[0, -1]]
            grid = np.linspace(first, last, _PATH_POINT_COUNT)
            path = pchip_interpolate(channel.path_coordinates, channel.path_energies, grid)
            energies, line = (path - offset) / KCAL_PER_MOL, {"color": colour, "width": 1.5}
            traces.append(create_trace(sign * grid, energies, name, line=line, showlegend=False))
        style: dict[str, Any] = {
            "line": {"color": colour, "dash": "dot", "width": 1},
            "marker": {"color": colour, "size": 9},
            "text": [f"{level:.1f}" for level in levels],
            "textposition": "top center",
            "cliponaxis": False,
        }
        traces.append(create_trace(x, levels, name, mode="lines+markers+text", **style))
    x_title = (
        "Reaction coordinate (amu<sup>½</sup> Å)" if rate.channels else "Reactants to products"
    )
    xaxis = {"showticklabels": bool(rate.channels)}
    return create_figure(traces, x_title, "Energy (kcal/mol)", xaxis=xaxis, showlegend=True)


def create_saddle_clip(label: str, channel: ReactionChannel) -> Clip:
    """Return one period of motion along the imaginary mode, which starts at the saddle point."""
    phases = np.sin(np.linspace(0, 2 * np.pi, _MODE_FRAME_COUNT))
    frames = channel.positions + _MODE_AMPLITUDE * phases[:, None, None] * channel.imaginary_mode
    return Clip(label, channel.numbers.tolist(), frames)
