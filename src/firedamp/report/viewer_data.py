"""The data for the report's 3D viewer: snapshots of the box, and animations of reactions."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from ase.data import chemical_symbols
from ase.data.colors import jmol_colors

from firedamp.analysis.bond_history import History
from firedamp.analysis.events import Molecule
from firedamp.analysis.frame_sampler import SampledFrame
from firedamp.chemistry.elements import get_bond_radii
from firedamp.geometry.cells import apply_minimum_image
from firedamp.kinetics.run_analysis import RunAnalysis
from firedamp.report.chemical_text import format_chemical_text
from firedamp.report.figures import COLOURS
from firedamp.report.species_figures import get_main_species
from firedamp.report.time_axis import format_duration

_SNAPSHOT_COUNT, _MAX_ATOMS, _MAX_ANIMATIONS = 5, 1500, 24
_OTHER_SPECIES_COLOUR = "#a0a6ad"


class Clip(NamedTuple):
    """An animation of a few atoms.

    Attributes:
        label: Its entry in the selector, in which species get subscripts.
        numbers: [atom] atomic numbers.
        frames: [frame, atom, 3] positions in Å, at least one frame.
        times_fs: [frame] times, if it has any.
    """

    label: str
    numbers: Sequence[int] | np.ndarray
    frames: np.ndarray
    times_fs: Sequence[float] | None = None


def build_clip_data(clips: Sequence[Clip]) -> dict[str, Any]:
    """Return the data for the macro `render_viewer`, which shows one of `clips` at a time."""
    return {
        "elements": _describe_elements(number for clip in clips for number in clip.numbers),
        "clips": [
            {
                "label": format_chemical_text(clip.label),
                "times": None if clip.times_fs is None else list(map(float, clip.times_fs)),
                "numbers": list(map(int, clip.numbers)),
                "frames": _round_coordinates(clip.frames - np.mean(clip.frames, axis=(0, 1))),
            }
            for clip in clips
        ],
    }


def select_event_clips(analysis: RunAnalysis) -> list[Clip]:
    """Return one event of each of the most frequent reactions that have stored frames."""
    clips: list[Clip] = []
    for equation in map(str, analysis.reaction_counts):
        runs = (run for run in analysis.histories if equation in run.frame_sampler.event_frames)
        if len(clips) < _MAX_ANIMATIONS and (run := next(runs, None)):
            frames = run.frame_sampler.event_frames[equation]
            label = f"{equation}, at {_format_time(run, frames.time_index)}"
            times = frames.time_fs if run.has_time else None
            clips.append(Clip(label, frames.numbers, frames.positions, times))
    return clips


def build_snapshot_data(analysis: RunAnalysis) -> dict[str, Any]:
    """Return the snapshots of the first run's box for `templates/viewer.js`. Lengths are in Å."""
    history, main = analysis.histories[0], get_main_species(analysis)
    groups = zip(map(format_chemical_text, main), COLOURS, strict=False)
    return {
        "elements": _describe_elements(history.numbers),
        "groups": [*groups, ("others", _OTHER_SPECIES_COLOUR)],
        "snapshots": _select_snapshots(history, main),
    }


def _describe_elements(numbers: Iterable[int]) -> dict[int, dict[str, Any]]:
    return {
        int(number): {
            "symbol": chemical_symbols[number],
            "radius": get_bond_radii([number])[0],
            "colour": "rgb({:.0f},{:.0f},{:.0f})".format(*225 * jmol_colors[number]),
        }
        for number in sorted(set(numbers))
    }


def _format_time(history: History, time_index: int) -> str:
    time = history.get_times(time_index)
    return format_duration(float(time), 5) if history.has_time else f"frame {time}"


def _round_coordinates(positions: np.ndarray) -> list:
    return positions.astype(float).round(2).tolist()


def _select_snapshots(history: History, main: Sequence[str]) -> list[dict[str, Any]]:
    stored = np.array(list(history.frame_sampler.snapshots))
    if not len(stored):
        return []
    targets = np.linspace(stored[0], stored[-1], _SNAPSHOT_COUNT)
    time_indices = np.unique(stored[abs(stored - targets[:, None]).argmin(axis=1)]).tolist()
    return [
        {"time_label": _format_time(history, time_index)}
        | _serialize_snapshot(
            history.frame_sampler.snapshots[time_index], history.numbers, molecule_by_atom, main
        )
        for time_index, molecule_by_atom in zip(
            time_indices, history.iterate_molecule_maps(time_indices), strict=True
        )
    ]


def _serialize_snapshot(
    snapshot: SampledFrame,
    numbers: np.ndarray,
    molecule_by_atom: dict[int, Molecule],
    main: Sequence[str],
) -> dict[str, Any]:
    """Small molecules are unwrapped. Only the central `_MAX_ATOMS` atoms are included."""
    indices = sorted(molecule_by_atom)  # without atoms that are deleted or not yet inserted
    cell, molecules = snapshot.cell, [molecule_by_atom[atom] for atom in indices]
    anchors = [
        m.atoms[0] if len(m.atoms) <= 50 else a for a, m in zip(indices, molecules, strict=True)
    ]
    numbers, unshifted = numbers[indices], snapshot.positions[indices]
    centre = cell.sum(axis=0) / 2 if cell.any() else np.median(unshifted, axis=0)
    anchored = apply_minimum_image(snapshot.positions[anchors] - centre, cell)
    positions = anchored + apply_minimum_image(unshifted - snapshot.positions[anchors], cell)
    visible = np.argsort(abs(anchored).max(axis=1), kind="stable")[:_MAX_ATOMS]
    group = {name: index for index, name in enumerate(main)}
    return {
        "cell": _round_coordinates(cell)
        if len(visible) == len(numbers) and np.linalg.det(cell)
        else None,
        "numbers": numbers[visible].tolist(),
        "positions": _round_coordinates(positions[visible]),
        "groups": [group.get(molecules[atom].name, len(main)) for atom in visible],
    }
