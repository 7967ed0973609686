"""The part of a periodic cell that a solid leaves to a fluid."""

from itertools import product

import numpy as np
from ase import Atoms
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from firedamp.chemistry.packing_restraints import get_clearances
from firedamp.chemistry.topology import create_adjacency

_PROBE_RADIUS = 1.35  # Å; a point is blocked within this distance of an atom's clearance
_GRID_SPACING, _MAX_GRID_POINTS = 0.7, 300_000  # Å; a large cell gets a coarser grid
# A region below this fraction of the largest is a closed cavity, such as a fullerene's.
_MIN_REGION_FRACTION = 0.1


class FreeVolume:
    """The open space around `solid`, which is periodic in all three directions.

    Attributes:
        solid: The atoms that occupy the rest of the cell.
        volume: In Å³, without closed cavities.
    """

    def __init__(self, solid: Atoms) -> None:
        self.solid, self._cell = solid, solid.cell.array
        radii = get_clearances(solid.numbers) + _PROBE_RADIUS
        fractional = solid.get_scaled_positions()
        self._trees = {
            radius: KDTree(self._add_images(fractional[radii == radius], radius) @ self._cell)
            for radius in np.unique(radii).tolist()
        }
        spacing = max(_GRID_SPACING, (solid.cell.volume / _MAX_GRID_POINTS) ** (1 / 3))
        self._shape = np.ceil(solid.cell.lengths() / spacing).astype(int)
        points = (np.indices(self._shape.tolist()).reshape(3, -1).T + 0.5) / self._shape
        self._is_open = _remove_cavities(self._is_clear(points).reshape(self._shape))
        self.volume = float(self._is_open.mean() * solid.cell.volume)

    def contains(self, positions: np.ndarray) -> np.ndarray:
        """Return whether each of `positions` [..., 3] in Å is in the open space."""
        fractional = positions @ np.linalg.inv(self._cell) % 1
        voxels = np.moveaxis((fractional * self._shape).astype(int) % self._shape, -1, 0)
        return self._is_open[tuple(voxels)] & self._is_clear(fractional)

    def draw_points(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Return [count, 3] positions in Å, uniform over the open voxels."""
        voxels = rng.choice(np.argwhere(self._is_open), count)
        return (voxels + rng.random((count, 3))) / self._shape @ self._cell

    def _add_images(self, fractional: np.ndarray, radius: float) -> np.ndarray:
        margins = radius * np.linalg.norm(np.linalg.inv(self._cell), axis=0)
        shifts = list(product(*(range(-n, n + 1) for n in np.ceil(margins).astype(int))))
        images = (fractional[:, None] + shifts).reshape(-1, 3)
        return images[(np.abs(images - 0.5) <= 0.5 + margins).all(axis=1)]

    def _is_clear(self, fractional: np.ndarray) -> np.ndarray:
        positions, is_clear = fractional @ self._cell, np.ones(fractional.shape[:-1], bool)
        for radius, tree in self._trees.items():
            is_clear &= np.isinf(tree.query(positions, distance_upper_bound=radius)[0])
        return is_clear


def _remove_cavities(is_clear: np.ndarray) -> np.ndarray:
    indices = np.arange(is_clear.size).reshape(is_clear.shape)
    pairs = np.concatenate(
        [np.stack([indices, np.roll(indices, 1, axis)], -1).reshape(-1, 2) for axis in range(3)]
    )
    pairs = pairs[is_clear.ravel()[pairs].all(axis=1)]
    labels = connected_components(create_adjacency(pairs, is_clear.size), directed=False)[1]
    sizes = np.bincount(labels, is_clear.ravel())
    return is_clear & (sizes >= _MIN_REGION_FRACTION * sizes.max())[labels].reshape(is_clear.shape)
