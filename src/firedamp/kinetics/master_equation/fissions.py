"""The pairs of fragments into which one bond of a molecule can break."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from firedamp.kinetics.stationary_points.point import StationaryPoint
from firedamp.kinetics.stationary_points.vibrations import compute_moments_of_inertia
from firedamp.kinetics.trajectories.connectivity import (
    compute_contact_distances,
    identify_molecules,
)

# Å beyond contact, where a barrierless bond has its bottleneck in a flame: C···H at 2.8 Å.
_BOTTLENECK_GAP = 1.3


def list_fissions(point: StationaryPoint) -> dict[tuple[str, ...], np.ndarray]:
    """Return the moments of inertia in amu Å² at each fission's bottleneck, by its products."""
    bonds = np.zeros((len(point.numbers),) * 2, bool)
    bonds[tuple(np.transpose(point.bonds))] = True
    bonds |= bonds.T
    lengths, fissions = compute_contact_distances(point.numbers) + _BOTTLENECK_GAP, {}
    for first, second in point.bonds:
        remaining = bonds.copy()
        remaining[first, second] = remaining[second, first] = False
        count, labels = connected_components(remaining, directed=False)
        if count == 2:
            vector = point.positions[second] - point.positions[first]
            shift = vector * (lengths[first, second] / np.linalg.norm(vector) - 1)
            positions = point.positions + np.outer(labels == labels[second], shift)
            products = identify_molecules(point.numbers, remaining)
            fissions[products] = compute_moments_of_inertia(point.numbers, positions)
    return fissions
