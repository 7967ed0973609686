"""A cell list for the pairs within bonding distance, several times faster than a neighbour list.

Space is divided into bins. A *patch* is a bin with a margin of one cutoff on its three upper faces,
so any close pair lies entirely within some patch, and no patch is compared with another. A pair in
the margins is classified more than once, which gives the same result.
"""

from typing import NamedTuple

import numpy as np
from ase import Atoms
from numba.cpython.unsafe.numbers import trailing_zeros

from firedamp.backends.jit import inline, kernel
from firedamp.backends.simd import LANES, lanes_below, load, pointer
from firedamp.chemistry.bonds import (
    BREAKING_LIMIT,
    ERROR_CODE,
    NO_ERROR,
    BondTracker,
    classify_pair,
)
from firedamp.geometry.cells import get_search_cell

_BIN_WIDTH = 3.5  # in cutoffs
# The rows of `CellList.grid`: number of bins, bins per cell vector, and the margin in bins.
_BIN_COUNT, _SCALE, _MARGIN = range(3)


class CellList(NamedTuple):
    """The buffers of the search. An atom has one *copy* for every patch that contains it."""

    radii: np.ndarray  # [type] Å; the cutoff of a pair is the sum of its radii
    atom_types: np.ndarray  # [atom]
    periodic: np.ndarray  # [3]
    cell: np.ndarray  # [3, 3] Å
    inverse_cell: np.ndarray  # [3, 3]
    grid: np.ndarray  # [3, axis]
    bin_coordinates: np.ndarray  # [atom, 3] in bins
    patch_start: np.ndarray  # [patch + 2] the first entry of each patch
    copy_patches: np.ndarray  # [copy]
    copy_positions: np.ndarray  # [copy, 3] Å from the patch's corner
    copy_atoms: np.ndarray  # [copy]
    entries: np.ndarray  # [4, entry + LANES] the copies sorted by patch: x, y, z and radius
    entry_atoms: np.ndarray  # [entry]


def create_cell_list(atoms: Atoms, atom_types: np.ndarray, tracker: BondTracker) -> CellList:
    """Allocate a cell list for `atoms` of `atom_types` [atom], with `tracker`'s cutoffs."""
    cell = get_search_cell(atoms)
    return CellList(
        radii=np.sqrt(tracker.squared_limits[BREAKING_LIMIT].diagonal()) / 2,
        atom_types=atom_types,
        periodic=atoms.pbc.copy(),
        cell=cell,
        inverse_cell=np.linalg.inv(cell),
        grid=np.zeros((3, 3)),
        bin_coordinates=np.zeros((len(atoms), 3)),
        patch_start=np.zeros(len(atoms) + 32, np.int64),
        **_allocate_copy_arrays(3 * len(atoms)),
    )


def grow_cell_list(cell_list: CellList) -> CellList:
    """Return `cell_list` with capacity for twice as many copies."""
    return cell_list._replace(**_allocate_copy_arrays(2 * len(cell_list.entry_atoms)))


def _allocate_copy_arrays(capacity: int) -> dict:
    return {
        "copy_patches": np.zeros(capacity, np.int32),
        "copy_positions": np.zeros((capacity, 3), np.float32),
        "copy_atoms": np.zeros(capacity, np.int32),
        "entries": np.zeros((4, capacity + LANES), np.float32),
        "entry_atoms": np.zeros(capacity, np.int32),
    }


@kernel
def classify_close_pairs(tracker: BondTracker, cell_list: CellList, positions: np.ndarray) -> bool:
    """Pass every pair of `positions` [atom, 3] in Å that is within its cutoff to `tracker`.

    Returns:
        False if `cell_list` needs more capacity; `tracker` is then unchanged.
    """
    for axis in range(3):
        _compute_bin_coordinates(cell_list, positions, axis)
    grid, patch_start = cell_list.grid, cell_list.patch_start
    patch_count = int(grid[_BIN_COUNT, 0] * grid[_BIN_COUNT, 1] * grid[_BIN_COUNT, 2])
    for patch in range(patch_count + 2):
        patch_start[patch] = 0
    copy_count = _copy_atoms_to_patches(cell_list)
    if copy_count < 0:
        return False
    for patch in range(patch_count):  # a counting sort by patch
        patch_start[patch + 2] += patch_start[patch + 1]
    for copy in range(copy_count):
        entry, atom = patch_start[cell_list.copy_patches[copy] + 1], cell_list.copy_atoms[copy]
        patch_start[cell_list.copy_patches[copy] + 1] += 1
        for axis in range(3):
            cell_list.entries[axis, entry] = cell_list.copy_positions[copy, axis]
        cell_list.entries[3, entry] = cell_list.radii[cell_list.atom_types[atom]]
        cell_list.entry_atoms[entry] = atom
    for patch in range(patch_count):
        _classify_patch_pairs(tracker, cell_list, patch_start[patch], patch_start[patch + 1])
    return True


@inline
def _compute_bin_coordinates(cell_list: CellList, positions: np.ndarray, axis: int) -> None:
    """Fill column `axis` of `cell_list.grid` and of `cell_list.bin_coordinates`."""
    inverse, coordinates, grid = cell_list.inverse_cell, cell_list.bin_coordinates, cell_list.grid
    a, b, c = inverse[0, axis], inverse[1, axis], inverse[2, axis]
    lower, upper = np.inf, -np.inf
    for atom in range(len(positions)):
        fraction = a * positions[atom, 0] + b * positions[atom, 1] + c * positions[atom, 2]
        coordinates[atom, axis] = fraction - np.floor(fraction) * cell_list.periodic[axis]
        lower, upper = min(lower, fraction), max(upper, fraction + 1.0)
    if cell_list.periodic[axis]:
        lower, upper = 0.0, 1.0
    cutoff = 0.0  # in cell vectors
    for radius in cell_list.radii:
        cutoff = max(cutoff, 2 * radius * np.sqrt(a * a + b * b + c * c))
    bin_budget = len(cell_list.patch_start) - 2.0  # a dilute gas gets wider bins, not more
    for previous_axis in range(axis):
        bin_budget /= grid[_BIN_COUNT, previous_axis]
    max_bin_count = bin_budget ** (1 / (3 - axis))
    bin_count = max(int(min((upper - lower) / cutoff / _BIN_WIDTH, max_bin_count)), 1)
    scale = bin_count / (upper - lower)
    grid[_BIN_COUNT, axis], grid[_SCALE, axis] = bin_count, scale
    grid[_MARGIN, axis] = cutoff * scale
    for atom in range(len(positions)):
        coordinates[atom, axis] = min((coordinates[atom, axis] - lower) * scale, bin_count - 1e-9)


@inline
def _get_patch_range(cell_list: CellList, atom: int, axis: int) -> range:
    """Return the patches along `axis` that contain `atom`; negative ones contain its images."""
    coordinate = cell_list.bin_coordinates[atom, axis]
    start = int(np.floor(coordinate - cell_list.grid[_MARGIN, axis]))
    return range(start if cell_list.periodic[axis] else max(start, 0), int(coordinate) + 1)


@inline
def _wrap_index(index: int, bin_count: int) -> int:
    return index if index >= 0 else index % bin_count


@inline
def _copy_atoms_to_patches(cell_list: CellList) -> int:
    """Return the number of copies, or -1 if they exceed the capacity."""
    grid, cell, coordinates = cell_list.grid, cell_list.cell, cell_list.bin_coordinates
    shape = int(grid[_BIN_COUNT, 0]), int(grid[_BIN_COUNT, 1]), int(grid[_BIN_COUNT, 2])
    width = 1 / grid[_SCALE, 0], 1 / grid[_SCALE, 1], 1 / grid[_SCALE, 2]
    count = 0
    for atom in range(len(coordinates)):
        for i in _get_patch_range(cell_list, atom, 0):
            u = (coordinates[atom, 0] - i) * width[0]
            for j in _get_patch_range(cell_list, atom, 1):
                v = (coordinates[atom, 1] - j) * width[1]
                column = (_wrap_index(i, shape[0]) * shape[1] + _wrap_index(j, shape[1])) * shape[2]
                for k in _get_patch_range(cell_list, atom, 2):
                    if count == len(cell_list.copy_atoms):
                        return -1
                    w = (coordinates[atom, 2] - k) * width[2]
                    patch = column + _wrap_index(k, shape[2])
                    for axis in range(3):
                        cell_list.copy_positions[count, axis] = (
                            u * cell[0, axis] + v * cell[1, axis] + w * cell[2, axis]
                        )
                    cell_list.copy_patches[count], cell_list.copy_atoms[count] = patch, atom
                    cell_list.patch_start[patch + 2] += 1
                    count += 1
    return count


@inline
def _classify_patch_pairs(tracker: BondTracker, cell_list: CellList, start: int, stop: int) -> None:
    """Test all pairs of the entries from `start` to `stop`."""
    x, stride = pointer(cell_list.entries), cell_list.entries.shape[1]
    y, z, radius = x + stride, x + 2 * stride, x + 3 * stride
    entry_atoms, atom_types = pointer(cell_list.entry_atoms), pointer(cell_list.atom_types)
    for i in range(start, stop - 1):
        if tracker.status[ERROR_CODE] != NO_ERROR:  # the links are full; the search is repeated
            return
        for base in range(i + 1, stop, LANES):
            dx, dy, dz = load(x + base) - x[i], load(y + base) - y[i], load(z + base) - z[i]
            cutoff = load(radius + base) + radius[i]
            mask = lanes_below(dx * dx + dy * dy + dz * dz, cutoff * cutoff)
            mask &= (1 << min(stop - base, LANES)) - 1
            while mask:
                j = base + trailing_zeros(mask)
                mask &= mask - 1
                squared = (x[j] - x[i]) ** 2 + (y[j] - y[i]) ** 2
                squared += (z[j] - z[i]) ** 2
                atom, partner = entry_atoms[i], entry_atoms[j]  # a patch is sorted by atom index
                classify_pair(
                    tracker, atom, partner, atom_types[atom], atom_types[partner], squared
                )
