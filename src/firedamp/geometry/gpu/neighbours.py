"""The neighbours of every atom in several boxes of any shape, searched again at each step.

Atoms are assigned to bins. A warp then scans the *stencil* of bins around its atom, one bin to
each lane. Along a non-periodic direction the bins repeat, so they need not follow the atoms.
"""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import triton
import triton.language as tl
from ase import Atoms

from firedamp.backends.cuda.device import BufferLayout
from firedamp.backends.cuda.triton_helpers import lane_indices, lane_sum, row_indices, row_sum
from firedamp.geometry.cells import get_search_cell

ROWS = tl.constexpr(8)  # pairs, or entries of a bin, that a warp processes at once
_WARP = tl.constexpr(32)
# Offsets into a box's `geometry`, whose rows have three numbers each: the periodic vectors, the
# matrix from a position to bins, the bin counts, their reciprocals, and the squared cutoff.
_CELL, _TO_BINS, _BINS, _PER_BIN, _CUTOFF_SQUARED = map(tl.constexpr, (0, 9, 18, 21, 24))
_GEOMETRY_SIZE = tl.constexpr(27)
_PAIR_CAPACITY, _BIN_CAPACITY = tl.constexpr(0), tl.constexpr(1)  # indices in `required_capacity`
_PADDING_DISTANCE = tl.constexpr(100.0)  # Å


class GpuNeighbourList(NamedTuple):
    """Atoms are indexed across all boxes. An atom's *code* is index × element count + type."""

    atom_count: int
    atoms_per_box: int
    bins_per_box: int
    bin_count: int
    bin_capacity: int  # atoms in one bin
    pair_capacity: int  # pairs of one atom
    stencil_size: int  # the bins that a search scans
    atom_types: Any  # [atom]
    geometry: Any  # [box, 27]
    offsets: Any  # [3, stencil_size] from an atom's bin to each bin of the stencil
    required_capacity: Any  # [2] the largest pair count and bin occupancy that have not fitted
    wrapped: Any  # [atom, 4] positions, wrapped into the cell
    atom_bins: Any  # [atom, 4] the bin along each direction, and its flat index
    bin_occupancy: Any  # [bin], zero between evaluations
    entries: Any  # [bin_capacity, bin] codes
    unsorted_pairs: Any  # [atom, 4, pair_capacity] the vector to each neighbour, and its code
    pairs: Any  # the same, sorted by code
    counts: Any  # [atom] pairs
    nearest: Any  # [atom] the squared distance to the nearest neighbour, Å²


def compute_bin_layout(boxes: Sequence[Atoms], cutoff: float) -> tuple[np.ndarray, np.ndarray, int]:
    """Return `geometry`, `offsets` and `bins_per_box` of a `GpuNeighbourList`.

    Args:
        boxes: Structures that are periodic in the same directions.
        cutoff: The search radius in Å.
    """
    geometry, spans, periodic = [], [], boxes[0].pbc
    for box in boxes:
        cell = get_search_cell(box)
        inverse = np.linalg.inv(cell)
        extent = np.where(periodic, 1, np.ptp(box.positions @ inverse, axis=0))
        thickness = extent / np.linalg.norm(inverse, axis=0) / cutoff  # in cutoffs
        bins, bin_budget = np.ones(3), 2.0 * len(box)  # a dilute gas gets wider bins, not more
        for rank, axis in enumerate(np.argsort(thickness)):
            axis_bins = int(min(thickness[axis], bin_budget ** (1 / (3 - rank))))
            bins[axis] = max(axis_bins, 1 if periodic[axis] else 3)
            bin_budget /= bins[axis]
        to_bins = inverse * np.where(periodic, bins, 1 / cutoff)
        geometry.append([*(cell * periodic[:, None]), *to_bins, bins, 1 / bins, [cutoff**2] * 3])
        spans.append(np.ceil(bins / np.where(periodic, thickness, bins)).astype(int))
    offsets = itertools.product(*(range(-span, span + 1) for span in np.max(spans, axis=0)))
    table = np.array(geometry).reshape(len(boxes), -1)
    bins_per_box = table[:, _BINS.value : _PER_BIN.value].prod(axis=1).max()
    return table, np.transpose(list(offsets)), int(bins_per_box)


def get_search_layout(
    atom_count: int, bin_count: int, bin_capacity: int, pair_capacity: int
) -> BufferLayout:
    """Return the arrays that a search writes, except `unsorted_pairs` and `required_capacity`."""
    return {
        "wrapped": ((atom_count, 4), "f8"),
        "atom_bins": ((atom_count, 4), "i4"),
        "bin_occupancy": ((bin_count,), "i4"),
        "entries": ((bin_capacity, bin_count), "i4"),
        "pairs": ((atom_count, 4, pair_capacity), "f4"),
        "counts": ((atom_count,), "i4"),
        "nearest": ((atom_count,), "f4"),
    }


@triton.jit
def assign_to_bins(
    neighbours: GpuNeighbourList,
    box: tl.tensor,
    atom: tl.tensor,
    exists: tl.tensor,
    position: tl.tuple,
    element_count: tl.constexpr,
) -> None:
    """Wrap each `position` (x, y, z in Å) into the cell, and append its atom's code to its bin."""
    geometry = neighbours.geometry + _GEOMETRY_SIZE * box
    code = atom.to(tl.int32) * element_count + tl.load(neighbours.atom_types + atom, exists)
    x, y, z = position
    index = tl.zeros(atom.shape, tl.int32)
    for axis in tl.static_range(3):
        column, vector = geometry + _TO_BINS + axis, geometry + _CELL + 3 * axis
        unwrapped_bin = position[0] * tl.load(column) + position[1] * tl.load(column + 3)
        unwrapped_bin, bins = (
            tl.floor(unwrapped_bin + position[2] * tl.load(column + 6)),
            tl.load(geometry + _BINS + axis),
        )
        image = tl.floor((unwrapped_bin + 0.5) * tl.load(geometry + _PER_BIN + axis))
        x, y, z = (
            x - image * tl.load(vector),
            y - image * tl.load(vector + 1),
            z - image * tl.load(vector + 2),
        )
        axis_bin = tl.minimum(
            tl.maximum((unwrapped_bin - image * bins).to(tl.int32), 0), bins.to(tl.int32) - 1
        )
        tl.store(neighbours.atom_bins + 4 * atom + axis, axis_bin, exists)
        index = index * bins.to(tl.int32) + axis_bin
    index += box * neighbours.bins_per_box
    entry = tl.atomic_add(neighbours.bin_occupancy + index, 1, exists, sem="relaxed")
    tl.store(neighbours.atom_bins + 4 * atom + 3, index, exists)
    for axis in tl.static_range(3):
        tl.store(neighbours.wrapped + 4 * atom + axis, (x, y, z)[axis], exists)
    fits = entry < neighbours.bin_capacity
    tl.store(
        neighbours.entries + entry.to(tl.int64) * neighbours.bin_count + index, code, exists & fits
    )
    tl.atomic_max(
        neighbours.required_capacity + _BIN_CAPACITY + 0 * entry,
        entry + 1,
        exists & ~fits,
        sem="relaxed",
    )


@triton.jit
def clear_bins(neighbours: GpuNeighbourList, atom: tl.tensor, exists: tl.tensor) -> None:
    """Reset the occupancy of these atoms' bins, for the next evaluation."""
    tl.store(
        neighbours.bin_occupancy + tl.load(neighbours.atom_bins + 4 * atom + 3, exists), 0, exists
    )


@triton.jit
def search_neighbours(
    neighbours: GpuNeighbourList, atom: tl.tensor, exists: tl.tensor, element_count: tl.constexpr
) -> tl.tensor:
    """Fill `pairs` for these atoms [atom, 1, 1], and return their pair counts."""
    box = atom.to(tl.int32) // neighbours.atoms_per_box
    geometry, count = neighbours.geometry + _GEOMETRY_SIZE * box, tl.zeros(atom.shape, tl.int32)
    cutoff_squared = tl.load(geometry + _CUTOFF_SQUARED).to(tl.float32)
    unsorted, capacity = (
        neighbours.unsorted_pairs + atom * 4 * neighbours.pair_capacity,
        neighbours.pair_capacity,
    )
    for first_lane in range(0, neighbours.stencil_size, _WARP):
        lane = first_lane + lane_indices(_WARP)
        index, shift = _get_stencil_bins(neighbours, geometry, atom, lane)
        index += box * neighbours.bins_per_box
        occupancy = tl.load(neighbours.bin_occupancy + index, lane < neighbours.stencil_size, 0)
        occupancy = tl.minimum(occupancy, neighbours.bin_capacity)
        for first_entry in range(0, tl.max(occupancy), ROWS):
            entry = first_entry + row_indices(ROWS)
            is_used = entry < occupancy
            code = tl.load(
                neighbours.entries + entry.to(tl.int64) * neighbours.bin_count + index, is_used, 0
            )
            candidate, vector = code // element_count, ()
            for axis in tl.static_range(3):
                end = tl.load(neighbours.wrapped + 4 * candidate + axis, is_used, 0.0)
                start = tl.load(neighbours.wrapped + 4 * atom + axis)
                vector += ((end - start + shift[axis]).to(tl.float32),)
            x, y, z = vector
            is_self = (candidate == atom.to(tl.int32)) & (lane == neighbours.stencil_size // 2)
            in_range = is_used & (x * x + y * y + z * z < cutoff_squared) & ~is_self
            hits = row_sum(in_range.to(tl.int32))
            slot = count + tl.cumsum(hits, 2) - hits + tl.cumsum(in_range.to(tl.int32), 1) - 1
            fields = x, y, z, code.to(tl.float32, bitcast=True)
            for field in tl.static_range(4):
                tl.store(
                    unsorted + field * capacity + slot,
                    fields[field],
                    exists & in_range & (slot < capacity),
                )
            count += lane_sum(hits)
    tl.atomic_max(
        neighbours.required_capacity + _PAIR_CAPACITY + 0 * count,
        count,
        count > capacity,
        sem="relaxed",
    )
    count = tl.minimum(count, capacity)
    tl.store(neighbours.counts + atom, count, exists)
    tl.debug_barrier()
    _sort_pairs(neighbours, atom, exists, count)
    tl.debug_barrier()
    return count


@triton.jit
def _get_stencil_bins(
    neighbours: GpuNeighbourList, geometry: tl.tensor, atom: tl.tensor, lane: tl.tensor
) -> tuple:
    """Return each lane's bin index within the box, and the shift (Å) to its periodic image."""
    index, x, y, z = 0, 0.0, 0.0, 0.0
    for axis in tl.static_range(3):
        offset = tl.load(
            neighbours.offsets + axis * neighbours.stencil_size + lane,
            lane < neighbours.stencil_size,
            0,
        )
        unwrapped_bin = tl.load(neighbours.atom_bins + 4 * atom + axis) + offset
        bins, vector = tl.load(geometry + _BINS + axis).to(tl.int32), geometry + _CELL + 3 * axis
        image = tl.floor((unwrapped_bin + 0.5) * tl.load(geometry + _PER_BIN + axis).to(tl.float32))
        index = index * bins + unwrapped_bin - image.to(tl.int32) * bins
        cells = image.to(tl.float64)
        x, y, z = (
            x + cells * tl.load(vector),
            y + cells * tl.load(vector + 1),
            z + cells * tl.load(vector + 2),
        )
    return index, (x, y, z)


@triton.jit
def _sort_pairs(
    neighbours: GpuNeighbourList, atom: tl.tensor, exists: tl.tensor, count: tl.tensor
) -> None:
    """Sort by code: the order within a bin varies, and would change the rounding of every sum."""
    capacity, nearest = neighbours.pair_capacity, tl.full(atom.shape, _PADDING_DISTANCE, tl.float32)
    unsorted, pairs = (
        neighbours.unsorted_pairs + atom * 4 * capacity,
        neighbours.pairs + atom * 4 * capacity,
    )
    for first_slot in range(0, tl.max(count), _WARP):
        slot, fields = first_slot + lane_indices(_WARP), ()
        for field in tl.static_range(4):
            fields += (
                tl.load(unsorted + field * capacity + slot, slot < count, _PADDING_DISTANCE),
            )
        code, rank = fields[3].to(tl.int32, bitcast=True), tl.zeros(fields[3].shape, tl.int32)
        for first_other in range(0, tl.max(count), ROWS):
            other_slot = first_other + row_indices(ROWS)
            other_code = tl.load(
                unsorted + 3 * capacity + other_slot, other_slot < count, _PADDING_DISTANCE * 1e36
            )
            rank += row_sum(
                (other_code.to(tl.int32, bitcast=True) < code + (other_slot < slot)).to(tl.int32)
            )
        for field in tl.static_range(4):
            tl.store(pairs + field * capacity + rank, fields[field], exists & (slot < count))
        squared = fields[0] * fields[0] + fields[1] * fields[1] + fields[2] * fields[2]
        nearest = tl.minimum(nearest, tl.min(squared, 2)[:, :, None])
    tl.store(neighbours.nearest + atom, nearest, exists)


@triton.jit
def load_pair_rows(
    neighbours: GpuNeighbourList,
    atom: tl.tensor,
    first_pair: tl.tensor,
    mask: tl.tensor,
    element_count: tl.constexpr,
) -> tuple:
    """Load `ROWS` pairs: x, y, z (Å), the neighbour and its type, each [atom, pair, ...].

    Where `mask` is false, the pair is padding that lies beyond any cutoff.
    """
    capacity = neighbours.pair_capacity
    address = neighbours.pairs + atom * 4 * capacity + first_pair + row_indices(ROWS)
    x, y, z = (
        tl.load(address, mask, _PADDING_DISTANCE),
        tl.load(address + capacity, mask, 0.0),
        tl.load(address + 2 * capacity, mask, 0.0),
    )
    code = tl.load(address + 3 * capacity, mask, 0.0).to(tl.uint32, bitcast=True)
    return x, y, z, (code // element_count).to(tl.int32), (code % element_count).to(tl.int32)
