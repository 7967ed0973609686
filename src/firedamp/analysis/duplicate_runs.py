"""Detects one run twice in a pool, such as a run directory and its exported trajectory.

The two may differ in time scale, length, spacing, precision and the order of their atoms.
Replicas may share their first frame.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from firedamp.analysis.bond_history import History
from firedamp.analysis.frame_sampler import EventFrames
from firedamp.analysis.renumbering import renumber_like
from firedamp.geometry.cells import apply_minimum_image

_POSITION_TOLERANCE = 0.003  # Å; files round their coordinates
_MAX_COMPARED_CHANGES, _MAX_COMPARED_EVENTS, _MIN_BOND_COUNT = 100, 5, 5
_MAX_LAG = 2  # bond updates by which the formation time of one bond may differ

_FormationTimes = dict[tuple[int, int], float]


def find_duplicate_runs(histories: Sequence[History]) -> tuple[History, History] | None:
    """Return the first two `histories` that are the same run, or None."""
    formation_times = {history: _get_formation_times(history) for history in histories}
    for history_a, history_b in combinations(histories, 2):
        seeds = {h.metadata.replica for h in (history_a, history_b) if h.metadata} - {None}
        composition_a, composition_b = (np.bincount(h.numbers) for h in (history_a, history_b))
        if len(seeds) == 2 or not np.array_equal(composition_a, composition_b):
            continue
        has_same_order = np.array_equal(history_a.numbers, history_b.numbers)
        if has_same_order and (
            _has_same_changes(history_a, history_b) or _has_same_last_frame(history_a, history_b)
        ):
            return history_a, history_b
        # Runs by `burn` keep their time scale and atom order, so the exact tests suffice.
        if history_a.metadata and history_b.metadata:
            continue
        if (
            _has_same_event_frames(history_a, history_b)
            or (
                has_same_order
                and _has_correlated_formations(
                    formation_times[history_a], formation_times[history_b], history_a, history_b
                )
            )
            or _is_renumbered_copy(history_a, history_b)
        ):
            return history_a, history_b
    return None


def _is_renumbered_copy(history_a: History, history_b: History) -> bool:
    if not (history_a.frame_sampler.snapshots and history_b.frame_sampler.snapshots):
        return _has_same_change_times(history_a, history_b)
    renumbered = renumber_like(history_b, history_a)
    return renumbered is not None and (
        _has_same_changes(history_a, renumbered)
        or _has_same_last_frame(history_a, renumbered)
        or _has_correlated_formations(
            _get_formation_times(history_a), _get_formation_times(renumbered), history_a, renumbered
        )
    )


def _has_same_change_times(history_a: History, history_b: History) -> bool:
    """Whether bonds between the same elements change in the same frames, while both run."""
    tables = []
    for history in history_a, history_b:
        frame_indices = np.searchsorted(history.time_indices, history.changes[:, 0])
        elements = np.sort(history.numbers[history.changes[:, 1:3]], axis=1)
        tables.append(_sort_rows(np.column_stack([frame_indices, elements, history.changes[:, 3]])))
    shorter, longer = sorted(tables, key=len)
    has_enough = len(np.unique(shorter[:, 0])) >= _MIN_BOND_COUNT
    return has_enough and np.array_equal(shorter, longer[: len(shorter)])


def _sort_rows(table: np.ndarray) -> np.ndarray:
    return table[np.lexsort(table.T[::-1])]


def _sort_product_coordinates(frames: EventFrames) -> np.ndarray:
    """Return [frame, atom, 3] after the event, sorted along the atoms so that order is lost."""
    return np.sort(frames.positions[np.greater(frames.time_fs, 0)], axis=1)


def _has_same_changes(history_a: History, history_b: History) -> bool:
    shared = min(len(history_a.changes), len(history_b.changes), _MAX_COMPARED_CHANGES)
    a, b = (_sort_rows(history.changes)[:shared] for history in (history_a, history_b))
    return shared > 0 and np.array_equal(a, b)


def _has_same_last_frame(history_a: History, history_b: History) -> bool:
    snapshots_a, snapshots_b = (h.frame_sampler.snapshots for h in (history_a, history_b))
    if min(len(snapshots_a), len(snapshots_b)) < 2:
        return False
    a, b = snapshots_a[max(snapshots_a)], snapshots_b[max(snapshots_b)]
    displacements = a.positions - b.positions
    displacements = apply_minimum_image(displacements - displacements[0], a.cell)
    return bool(abs(displacements).max() < _POSITION_TOLERANCE)


def _has_same_event_frames(history_a: History, history_b: History) -> bool:
    """Return whether the products of one reaction have the same positions in some frame."""
    frames_a, frames_b = (h.frame_sampler.event_frames for h in (history_a, history_b))
    shared = [equation for equation in frames_a if equation in frames_b]
    for equation in shared[:_MAX_COMPARED_EVENTS]:
        a, b = map(_sort_product_coordinates, (frames_a[equation], frames_b[equation]))
        if (abs(a[:, None] - b).max(axis=(2, 3)) < _POSITION_TOLERANCE).any():
            return True
    return False


def _get_formation_times(history: History) -> _FormationTimes:
    """Return the first time (fs) at which each bond forms.

    Broken bonds would discriminate less, since replicas start with the same bonds.
    """
    formed = history.changes[history.changes[:, 3] == 1][::-1].tolist()
    return {(a, b): time_index * history.time_unit_fs for time_index, a, b, _ in formed}


def _has_correlated_formations(
    times_a: _FormationTimes,
    times_b: _FormationTimes,
    history_a: History,
    history_b: History,
) -> bool:
    """Whether, while both run, most bonds form in both at times that lie on one line."""
    shared = sorted((times_a[pair], times_b[pair]) for pair in times_a.keys() & times_b.keys())
    if len(shared) < _MIN_BOND_COUNT:
        return False
    times, half = np.array(shared), len(shared) // 2
    x_differences, y_differences = (times[half:] - times[:-half]).T
    lags = _MAX_LAG * history_a.spacing_fs, _MAX_LAG * history_b.spacing_fs
    if np.median(x_differences) <= 2 * lags[0] or np.median(y_differences) <= 2 * lags[1]:
        return False  # too close together for their order to show
    is_distinct = x_differences > 0
    # Theil's estimator, which is robust to outliers.
    slope = np.median(y_differences[is_distinct] / x_differences[is_distinct])
    offsets = times[:, 1] - slope * times[:, 0]
    offset = np.median(offsets)
    inlier_count = np.sum(abs(offsets - offset) <= slope * lags[0] + lags[1])
    formed_count = min(
        _count_within(slope * np.array(list(times_a.values())) + offset, history_b),
        _count_within((np.array(list(times_b.values())) - offset) / slope, history_a),
    )
    return bool(inlier_count >= max(formed_count / 2, _MIN_BOND_COUNT))


def _count_within(times_fs: np.ndarray, history: History) -> int:
    start, stop = history.time_indices[[0, -1]] * history.time_unit_fs
    return int(np.sum((start <= times_fs) & (times_fs <= stop)))
