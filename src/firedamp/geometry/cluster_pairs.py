"""Pair search in small non-periodic structures, thousands at a time."""

from collections.abc import Sequence

import numpy as np
from ase import Atoms

from firedamp.backends.jit import entry
from firedamp.geometry.cells import check_positions

_MAX_CLUSTER_ATOMS = 48  # up to this size, testing all pairs is faster than a neighbour list


def is_cluster(atoms: Atoms) -> bool:
    """Return whether `atoms` is non-periodic, and small enough for `find_cluster_pairs`."""
    return 0 < len(atoms) <= _MAX_CLUSTER_ATOMS and not any(atoms.pbc.tolist())


def find_cluster_pairs(
    clusters: Sequence[Atoms], cutoff: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Find the pairs within `cutoff` (Å) in each cluster, in both directions.

    Returns:
        The centres [pair] and neighbours [pair], indexed within their own cluster; the vectors
        from centre to neighbour [pair, 3] in Å; and the number of pairs [cluster].
    """
    positions, sizes = _concatenate_positions(clusters)
    capacity = int(sizes @ (sizes - 1))
    centre, neighbour = np.empty(capacity, np.int32), np.empty(capacity, np.int32)
    vectors, counts = np.empty((capacity, 3), np.float32), np.empty_like(sizes)
    total = _test_all_pairs(positions, sizes, float(cutoff), centre, neighbour, vectors, counts)
    return centre[:total], neighbour[:total], vectors[:total], counts


def concatenate_clusters(clusters: Sequence[Atoms], gap: float) -> Atoms:
    """Return one structure with all the clusters lined up along z, at least `gap` (Å) apart."""
    positions, sizes = _concatenate_positions(clusters)
    starts = np.cumsum(sizes) - sizes
    corners = np.minimum.reduceat(positions, starts)
    lengths = np.maximum.reduceat(positions[:, 2], starts) - corners[:, 2] + gap
    corners[:, 2] -= np.cumsum(lengths) - lengths
    numbers = np.concatenate([cluster.numbers for cluster in clusters])
    return Atoms(numbers=numbers, positions=positions - np.repeat(corners, sizes, axis=0))


def _concatenate_positions(clusters: Sequence[Atoms]) -> tuple[np.ndarray, np.ndarray]:
    """Return all positions [atom, 3], checked to be finite, and the atom counts [cluster]."""
    arrays = [cluster.positions for cluster in clusters]
    positions = np.ascontiguousarray(np.concatenate(arrays), float)
    if not np.isfinite(positions).all():
        for array in arrays:
            check_positions(array)
    return positions, np.array([len(array) for array in arrays])


@entry
def _test_all_pairs(
    positions: np.ndarray,
    sizes: np.ndarray,
    cutoff: float,
    centre: np.ndarray,
    neighbour: np.ndarray,
    vectors: np.ndarray,
    counts: np.ndarray,
) -> int:
    first_atom = pair_count = 0
    for cluster in range(len(sizes)):
        first_pair = pair_count
        for i in range(sizes[cluster]):
            for j in range(sizes[cluster]):
                if j == i:
                    continue
                distance_squared = 0.0
                for axis in range(3):
                    delta = positions[first_atom + j, axis] - positions[first_atom + i, axis]
                    vectors[pair_count, axis] = delta
                    distance_squared += delta * delta
                centre[pair_count], neighbour[pair_count] = i, j
                pair_count += distance_squared < cutoff * cutoff
        counts[cluster] = pair_count - first_pair
        first_atom += sizes[cluster]
    return pair_count
