"""Matching the atoms of two histories whose files list them in different orders."""

from dataclasses import replace

import numpy as np

from firedamp.analysis.bond_history import History
from firedamp.analysis.frame_sampler import FrameSampler, SampledFrame

_POSITION_TOLERANCE = 0.02  # Å; allows for coordinates with two decimals
_ELEMENT_SPACING = 1000.0  # Å along a fourth axis, so that only atoms of one element match


def renumber_like(history: History, template: History) -> History | None:
    """Return `history` with the atom order of `template`, or None if no frame gives the mapping.

    The mapping comes from a first or last frame that both hold, up to a translation.
    """
    if not history.frame_sampler.snapshots or not template.frame_sampler.snapshots:
        return None
    for select in min, max:
        snapshot, expected = (
            h.frame_sampler.snapshots[select(h.frame_sampler.snapshots)]
            for h in (history, template)
        )
        order = _match_atoms(history.numbers, snapshot, template.numbers, expected)
        if order is not None:
            return _reorder_atoms(history, order)
    return None


def _match_atoms(
    numbers: np.ndarray,
    snapshot: SampledFrame,
    expected_numbers: np.ndarray,
    expected: SampledFrame,
) -> np.ndarray | None:
    """Return the index in `snapshot` of each atom of `expected`, if all have a match."""
    from scipy.spatial import KDTree  # slow to import, and only pooling needs it

    cell = expected.cell
    is_periodic, inverse = cell.any(axis=1), np.linalg.pinv(cell)
    edges = np.linalg.norm(cell, axis=1)
    open_projection = np.eye(3) - inverse @ cell
    box_sizes = np.concatenate([edges, np.zeros(4)])  # zero for an axis that is not periodic

    def embed(atomic_numbers: np.ndarray, positions: np.ndarray) -> np.ndarray:
        wrapped = positions @ inverse % 1 % 1 * edges  # the first modulo can round up to 1
        along_open_axes = (positions - positions.mean(axis=0)) @ open_projection
        return np.column_stack([wrapped, along_open_axes, _ELEMENT_SPACING * atomic_numbers])

    positions, expected_positions = (s.positions.astype(float) for s in (snapshot, expected))
    # The structure factor's phase moves with a translation, whatever the order of the atoms.
    factor, expected_factor = (
        z @ np.exp(2j * np.pi * xyz @ inverse)
        for z, xyz in ((numbers, positions), (expected_numbers, expected_positions))
    )
    translation = np.angle(expected_factor * factor.conj()) / (2 * np.pi) * is_periodic @ cell
    tree = KDTree(embed(expected_numbers, expected_positions), boxsize=box_sizes)
    for shift in np.zeros(3), translation:
        points = embed(numbers, positions + shift)
        distances, targets = tree.query(points, distance_upper_bound=_POSITION_TOLERANCE)
        if np.isfinite(distances).all() and len(np.unique(targets)) == len(numbers):
            return np.argsort(targets)
    return None


def _reorder_atoms(history: History, order: np.ndarray) -> History:
    new_indices, changes = np.argsort(order), history.changes.copy()
    changes[:, 1:3] = np.sort(new_indices[changes[:, 1:3]], axis=1)
    sampler = FrameSampler(history.numbers[order], history.time_unit_fs)
    sampler.event_frames = history.frame_sampler.event_frames
    sampler.snapshots = {
        t: SampledFrame(s.positions[order], s.cell)
        for t, s in history.frame_sampler.snapshots.items()
    }
    return replace(
        history,
        numbers=history.numbers[order],
        ids=history.ids[order],
        isotopes=None if history.isotopes is None else history.isotopes[order],
        presence=None if history.presence is None else history.presence[order],
        initial_bonds=np.sort(new_indices[history.initial_bonds], axis=1),
        changes=changes,
        frame_sampler=sampler,
    )
