"""The least distance between atoms, from a neighbour list of earlier positions."""

import numpy as np

from firedamp.backends.jit import entry
from firedamp.geometry.neighbours import NeighbourList, update_displacements

_ROUNDING_ERROR = 1e-3  # Å; far above that of the list's float32 separations


@entry
def compute_min_distance_bound(neighbours: NeighbourList, positions: np.ndarray) -> float:
    """Return a lower bound in Å on all distances at `positions` [atom, 3], without a search.

    It is within `_ROUNDING_ERROR` of the least distance, unless a pair that the list lacks may
    have come closer than that.
    """
    update_displacements(neighbours, positions)
    shifts, max_squared_shift, min_squared = neighbours.displacements, 0.0, np.inf
    for tile in range(len(neighbours.tile_size)):
        starts, vectors = neighbours.candidate_start[tile], neighbours.separation[tile]
        for lane in range(neighbours.tile_size[tile]):
            slot = neighbours.tile_slots[tile, lane]
            squared_shift = shifts[slot, 0] ** 2 + shifts[slot, 1] ** 2 + shifts[slot, 2] ** 2
            max_squared_shift = max(max_squared_shift, squared_shift)
            for pair in range(starts[lane], starts[lane + 1]):
                other, squared = neighbours.candidate_slots[tile, pair], 0.0
                for axis in range(3):
                    squared += (vectors[pair, axis] + shifts[other, axis] - shifts[slot, axis]) ** 2
                min_squared = min(min_squared, squared)
    unlisted_bound = neighbours.cutoff - 2 * np.sqrt(max_squared_shift)
    return min(np.sqrt(min_squared), unlisted_bound) - _ROUNDING_ERROR
