"""A Verlet list for any cell: triclinic, smaller than the cutoff, or partly non-periodic.

The list stores each candidate's separation at the time of the search. Later separations are that
plus the two atoms' displacements since, so no other kernel needs to know of cells or images, and
float32 keeps its full precision in a box of any size.

Atoms are sorted into *slots* by position, and grouped into *tiles* of up to 16 of one type, one
atom to each vector lane. Both depend on `origin` alone, so a list that is rebuilt from its origin
is identical.
"""

from typing import NamedTuple

import numpy as np
from ase import Atoms
from numba.cpython.unsafe.numbers import trailing_zeros

from firedamp.backends.jit import aligned_zeros, entry, inline, kernel, round_up
from firedamp.backends.simd import (
    LANES,
    add_scaled,
    as_quad,
    dot,
    lanes_below,
    load_quad,
    load_rows,
    narrow,
    pointer,
    splat,
    store,
    zero_rows,
)
from firedamp.geometry.cells import check_positions, get_search_cell
from firedamp.geometry.cluster_pairs import find_cluster_pairs, is_cluster
from firedamp.geometry.local_density import check_local_density
from firedamp.utils.memory import check_memory

_INITIAL_DENSITY = 0.03  # atoms/Å³ that a new list has capacity for; it grows on demand
_MIN_CANDIDATES = 12  # initial capacity for each atom
_CANDIDATE_BYTES = 40  # 20 in the list, and 20 in the force kernel's buffers or in `AtomPairs`
_SLOT_BATCH, _HIT_BATCH = 2 * LANES, 4  # slots that a search tests at once, and hits that it stores
# The rows of `grid`, with a value for each cell vector: the number of bins, the number that the
# search covers on each side of an atom's own, and whether the direction is periodic.
_BINS, _SPAN, _PERIODIC = range(3)
# The rows of `bounds`, in fractional coordinates.
_LOWER_BOUND, _EXTENT = range(2)


class NeighbourList(NamedTuple):
    """The candidates within `cutoff + skin` of each atom, and the search's buffers. In Å."""

    cutoff: float
    skin: float
    cell: np.ndarray  # [3, 3] from `get_search_cell`
    inverse_cell: np.ndarray  # [3, 3]
    grid: np.ndarray  # [3, 3] integers
    bounds: np.ndarray  # [2, 3]
    atom_types: np.ndarray  # [atom]
    origin: np.ndarray  # [atom, 3] positions at the search
    atom_bins: np.ndarray  # [atom, 4] the bin along each direction, and its flat index
    bin_start: np.ndarray  # [bin + 2] first slot
    slot_atoms: np.ndarray  # [slot] atom index
    wrapped: np.ndarray  # [slot, 4] origin, wrapped into the cell; and the type
    wrapped_float32: np.ndarray  # [3, slot + 32] the same position
    displacements: np.ndarray  # [slot, 4] since the search
    type_start: np.ndarray  # [2, type] first flat index in `tile_slots`, and a cursor
    tile_type: np.ndarray  # [tile]
    tile_size: np.ndarray  # [tile]
    tile_slots: np.ndarray  # [tile, 16] each lane's slot
    candidate_start: np.ndarray  # [tile, 17] each lane's first candidate, then the tile's count
    candidate_slots: np.ndarray  # [tile, capacity]
    separation: np.ndarray  # [tile, capacity, 4] from atom to candidate, and the candidate's type


def create_neighbour_list(
    atoms: Atoms, atom_types: np.ndarray, cutoff: float, skin: float
) -> NeighbourList:
    """Allocate an empty list, which `sort_atoms` and `search_tile` fill.

    Args:
        atoms: Gives the cell and the number of atoms.
        atom_types: [atom] type indices from 0.
        cutoff: The interaction range in Å.
        skin: The extra search range in Å, which lets atoms move between searches.
    """
    atom_count = len(atoms)
    cell = get_search_cell(atoms)
    grid = np.zeros((3, 3), np.int64)
    grid[_PERIODIC] = atoms.pbc
    tiles = [
        (type_index, min(LANES, type_count - start))
        for type_index, type_count in enumerate(np.bincount(atom_types))
        for start in range(0, type_count, LANES)
    ]
    tile_type, tile_size = np.array(tiles, np.int64).reshape(-1, 2).T.copy()
    type_start = LANES * np.searchsorted(tile_type, np.arange(atom_types.max(initial=0) + 1))
    expected_count = round(_INITIAL_DENSITY * 4 / 3 * np.pi * (cutoff + skin) ** 3)
    candidate_count = max(min(expected_count, atom_count), _MIN_CANDIDATES)
    candidate_arrays = _allocate_candidates(atom_count, len(tiles), LANES * candidate_count)
    return NeighbourList(
        cutoff=float(cutoff),
        skin=float(skin),
        cell=cell,
        inverse_cell=np.linalg.inv(cell),
        grid=grid,
        bounds=np.zeros((2, 3)),
        atom_types=atom_types.astype(np.int32),
        origin=np.zeros((atom_count, 3)),
        atom_bins=np.zeros((atom_count, 4), np.int32),
        bin_start=np.zeros(2 * atom_count + 32, np.int32),
        slot_atoms=np.zeros(atom_count, np.int32),
        wrapped=np.zeros((atom_count, 4)),
        wrapped_float32=np.zeros((3, atom_count + _SLOT_BATCH), np.float32),
        displacements=np.zeros((atom_count, 4), np.float32),
        type_start=np.array([type_start, type_start]),
        tile_type=tile_type,
        tile_size=tile_size,
        tile_slots=np.zeros((len(tiles), LANES), np.int32),
        candidate_start=np.zeros((len(tiles), LANES + 1), np.int32),
        **candidate_arrays,
    )


def grow_neighbour_list(neighbours: NeighbourList) -> NeighbourList:
    """Return the list with capacity for all that its last search counted. Search it again."""
    capacity = round_up(int(1.1 * neighbours.candidate_start[:, LANES].max()), LANES)
    atom_count, tile_count = len(neighbours.atom_types), len(neighbours.candidate_start)
    return neighbours._replace(**_allocate_candidates(atom_count, tile_count, capacity))


def _allocate_candidates(atom_count: int, tile_count: int, capacity: int) -> dict:
    check_memory(
        _CANDIDATE_BYTES * tile_count * capacity,
        f"A list of {capacity // LANES:,} neighbours for each of {atom_count:,} atoms",
    )
    return {
        "candidate_slots": np.zeros((tile_count, capacity), np.int32),
        "separation": aligned_zeros((tile_count, capacity, 4)),
    }


class AtomPairs(NamedTuple):
    """Every pair in both directions, once for each periodic image."""

    centre: np.ndarray  # [pair] atom index
    neighbour: np.ndarray  # [pair] atom index
    vectors: np.ndarray  # [pair, 3] from centre to neighbour, Å


def find_pairs(atoms: Atoms, cutoff: float) -> AtomPairs:
    """Return all pairs of atoms that are closer than `cutoff` (Å)."""
    check_positions(atoms.positions)
    if is_cluster(atoms):
        return AtomPairs(*find_cluster_pairs([atoms], cutoff)[:3])
    check_local_density(atoms)
    neighbours = create_neighbour_list(atoms, np.zeros(len(atoms), np.int32), cutoff, skin=0.0)
    while not _search_all_tiles(neighbours, np.ascontiguousarray(atoms.positions)):
        neighbours = grow_neighbour_list(neighbours)
    starts, slots = neighbours.candidate_start, neighbours.candidate_slots
    is_used = np.arange(slots.shape[1]) < starts[:, LANES:]
    centres = np.repeat(neighbours.tile_slots.ravel(), np.diff(starts).ravel())
    vectors = neighbours.separation[is_used][:, :3]
    in_range = np.einsum("px,px->p", vectors, vectors) < cutoff**2
    slot_atoms = neighbours.slot_atoms
    return AtomPairs(
        slot_atoms[centres[in_range]], slot_atoms[slots[is_used][in_range]], vectors[in_range]
    )


@entry
def _search_all_tiles(neighbours: NeighbourList, positions: np.ndarray) -> bool:
    sort_atoms(neighbours, positions)
    for tile in range(len(neighbours.candidate_start)):
        search_tile(neighbours, tile)
    return is_complete(neighbours)


@inline
def is_complete(neighbours: NeighbourList) -> bool:
    """Return whether every tile had capacity for its candidates in the last search."""
    complete = True
    for tile in range(len(neighbours.candidate_start)):
        complete &= has_capacity(neighbours, tile)
    return complete


@inline
def has_capacity(neighbours: NeighbourList, tile: int) -> bool:
    """Return whether the candidates of `tile` fitted. A search also writes one entry past them."""
    return neighbours.candidate_start[tile, LANES] < neighbours.candidate_slots.shape[1]


@kernel
def update_displacements(neighbours: NeighbourList, positions: np.ndarray) -> bool:
    """Store `positions - origin`, and return whether the list still holds every pair in range."""
    current, origin = pointer(positions), pointer(neighbours.origin)
    slot_atoms, displacements = pointer(neighbours.slot_atoms), pointer(neighbours.displacements)
    largest = second_largest = 0.0
    for slot in range(len(positions)):
        squared = 0.0
        for axis in range(3):
            index = 3 * slot_atoms[slot] + axis
            delta = current[index] - origin[index]
            displacements[4 * slot + axis] = delta
            squared += delta * delta
        if squared > second_largest:
            largest, second_largest = max(largest, squared), min(largest, squared)
    return np.sqrt(largest) + np.sqrt(second_largest) <= neighbours.skin


@inline
def _compute_fraction(inverse: np.ndarray, positions: np.ndarray, atom: int, axis: int) -> float:
    """Return an atom's fractional coordinate along one cell vector."""
    return (
        positions[atom, 0] * inverse[0, axis]
        + positions[atom, 1] * inverse[1, axis]
        + positions[atom, 2] * inverse[2, axis]
    )


@inline
def _choose_bins(neighbours: NeighbourList, positions: np.ndarray) -> None:
    grid, bounds, inverse = neighbours.grid, neighbours.bounds, neighbours.inverse_cell
    bin_budget = len(neighbours.bin_start) - 2.0  # a dilute gas gets wider bins, not more of them
    for axis in range(3):
        lower, upper = 0.0, 1.0
        if not grid[_PERIODIC, axis]:
            lower, upper = np.inf, -np.inf
            for atom in range(len(positions)):
                fraction = _compute_fraction(inverse, positions, atom, axis)
                lower, upper = min(lower, fraction), max(upper, fraction + 1.0)
        bounds[_LOWER_BOUND, axis], bounds[_EXTENT, axis] = lower, max(upper - lower, 1.0)
        per_length = np.sqrt(inverse[0, axis] ** 2 + inverse[1, axis] ** 2 + inverse[2, axis] ** 2)
        # The thickness in units of the search radius.
        thickness = bounds[_EXTENT, axis] / per_length / (neighbours.cutoff + neighbours.skin)
        bin_count = max(int(min(thickness, bin_budget ** (1 / (3 - axis)))), 1)
        bin_budget /= bin_count
        grid[_BINS, axis] = bin_count
        grid[_SPAN, axis] = int(np.ceil(bin_count / thickness)) if grid[_PERIODIC, axis] else 1


@kernel
def sort_atoms(neighbours: NeighbourList, positions: np.ndarray) -> None:
    """Begin a search: make `positions` [atom, 3] the origin, and fill the slots and tiles."""
    _choose_bins(neighbours, positions)
    grid, bounds, inverse = neighbours.grid, neighbours.bounds, neighbours.inverse_cell
    bin_start, atom_bins = pointer(neighbours.bin_start), neighbours.atom_bins
    bin_count = grid[_BINS, 0] * grid[_BINS, 1] * grid[_BINS, 2]
    for index in range(bin_count + 2):
        bin_start[index] = 0
    for atom in range(len(positions)):
        index = 0
        for axis in range(3):
            neighbours.origin[atom, axis] = positions[atom, axis]
            fraction = (
                _compute_fraction(inverse, positions, atom, axis) - bounds[_LOWER_BOUND, axis]
            )
            if grid[_PERIODIC, axis]:
                fraction -= np.floor(fraction)
            axis_bin = int(fraction / bounds[_EXTENT, axis] * grid[_BINS, axis])
            atom_bins[atom, axis] = max(min(axis_bin, grid[_BINS, axis] - 1), 0)
            index = index * grid[_BINS, axis] + atom_bins[atom, axis]
        atom_bins[atom, 3] = index
        bin_start[index + 2] += 1
    for index in range(bin_count):
        bin_start[index + 2] += bin_start[index + 1]
    for atom in range(len(positions)):
        slot = bin_start[atom_bins[atom, 3] + 1]
        bin_start[atom_bins[atom, 3] + 1] += 1
        neighbours.slot_atoms[slot] = atom
        _wrap_position(neighbours, positions, atom, slot)
    _fill_tiles(neighbours)


@inline
def _wrap_position(neighbours: NeighbourList, positions: np.ndarray, atom: int, slot: int) -> None:
    cell = neighbours.cell
    x, y, z = positions[atom, 0], positions[atom, 1], positions[atom, 2]
    for axis in range(3):
        shift = neighbours.bounds[_LOWER_BOUND, axis]
        if neighbours.grid[_PERIODIC, axis]:
            shift = np.floor(_compute_fraction(neighbours.inverse_cell, positions, atom, axis))
        x, y, z = x - shift * cell[axis, 0], y - shift * cell[axis, 1], z - shift * cell[axis, 2]
    for axis, value in enumerate((x, y, z)):
        neighbours.wrapped[slot, axis] = neighbours.wrapped_float32[axis, slot] = value
        neighbours.displacements[slot, axis] = 0.0
    neighbours.wrapped[slot, 3] = neighbours.atom_types[atom]


@inline
def _fill_tiles(neighbours: NeighbourList) -> None:
    type_start, tile_slots = neighbours.type_start, pointer(neighbours.tile_slots)
    for type_index in range(type_start.shape[1]):
        type_start[1, type_index] = type_start[0, type_index]
    for slot in range(len(neighbours.slot_atoms)):
        type_index = neighbours.atom_types[neighbours.slot_atoms[slot]]
        tile_slots[type_start[1, type_index]] = slot
        type_start[1, type_index] += 1


@inline
def _wrap_bin(index: int, bin_count: int) -> tuple[int, int]:
    """Return the periodic image and the bin: `divmod`, without a division in the common case."""
    return (0, index) if 0 <= index < bin_count else divmod(index, bin_count)


@kernel
def search_tile(neighbours: NeighbourList, tile: int) -> None:
    """Find one tile's candidates, after `sort_atoms`. Those past the capacity are only counted."""
    grid, cell, bin_start = neighbours.grid, neighbours.cell, pointer(neighbours.bin_start)
    count = 0
    for lane in range(LANES):
        neighbours.candidate_start[tile, lane] = count
        if lane >= neighbours.tile_size[tile]:
            continue
        slot = neighbours.tile_slots[tile, lane]
        bins = pointer(neighbours.atom_bins) + 4 * neighbours.slot_atoms[slot]
        position = pointer(neighbours.wrapped) + 4 * slot
        for index_a in range(bins[0] - grid[_SPAN, 0], bins[0] + grid[_SPAN, 0] + 1):
            a, bin_a = _wrap_bin(index_a, grid[_BINS, 0])
            for index_b in range(bins[1] - grid[_SPAN, 1], bins[1] + grid[_SPAN, 1] + 1):
                b, bin_b = _wrap_bin(index_b, grid[_BINS, 1])
                if (a and not grid[_PERIODIC, 0]) or (b and not grid[_PERIODIC, 1]):
                    continue
                row = bin_start + (bin_a * grid[_BINS, 1] + bin_b) * grid[_BINS, 2]
                index_c, stop_c = bins[2] - grid[_SPAN, 2], bins[2] + grid[_SPAN, 2] + 1
                while index_c < stop_c:  # a row of bins has contiguous slots, up to the cell's face
                    c, bin_c = _wrap_bin(index_c, grid[_BINS, 2])
                    length = min(grid[_BINS, 2] - bin_c, stop_c - index_c)
                    index_c += length
                    if c and not grid[_PERIODIC, 2]:
                        continue
                    shift = (
                        a * cell[0, 0] + b * cell[1, 0] + c * cell[2, 0] - position[0],
                        a * cell[0, 1] + b * cell[1, 1] + c * cell[2, 1] - position[1],
                        a * cell[0, 2] + b * cell[1, 2] + c * cell[2, 2] - position[2],
                    )
                    excluded_slot = -1 if a or b or c else slot
                    slot_range = row[bin_c], row[bin_c + length]
                    count = _search_slots(neighbours, tile, slot_range, shift, excluded_slot, count)
    neighbours.candidate_start[tile, LANES] = count


@inline
def _search_slots(
    neighbours: NeighbourList,
    tile: int,
    slot_range: tuple[int, int],
    shift: tuple[float, float, float],
    excluded_slot: int,
    count: int,
) -> int:
    """Append the slots whose `wrapped + shift` is in range, and return the tile's new `count`."""
    capacity, approximate = neighbours.candidate_slots.shape[1], neighbours.wrapped_float32
    candidate_slots = pointer(neighbours.candidate_slots) + tile * capacity
    separation = pointer(neighbours.separation) + 4 * tile * capacity
    rounding = 1e-6 * (abs(shift[0]) + abs(shift[1]) + abs(shift[2]))  # of the float32 test below
    radius = neighbours.cutoff + neighbours.skin + rounding
    shifts = splat(shift[0]), splat(shift[1]), splat(shift[2])
    wrapped, exact_shift = pointer(neighbours.wrapped), as_quad(shift)
    for base in range(slot_range[0], slot_range[1], _SLOT_BATCH):
        hits = 0
        for lane in range(0, _SLOT_BATCH, LANES):
            xyz = load_rows(
                zero_rows(3), pointer(approximate) + (base + lane), approximate.shape[1]
            )
            vectors = add_scaled(shifts, xyz, 1.0)
            hits |= lanes_below(dot(vectors, vectors), radius * radius) << lane
        hits &= (1 << min(slot_range[1] - base, _SLOT_BATCH)) - 1
        hits &= ~(int(excluded_slot >= base) << min(abs(excluded_slot - base), _SLOT_BATCH))
        while True:  # a branch on each hit would be mispredicted, so misses are stored as well
            for _ in range(_HIT_BATCH):
                slot, index = base + trailing_zeros(hits) % _SLOT_BATCH, min(count, capacity - 1)
                candidate_slots[index] = slot
                store(separation + 4 * index, narrow(load_quad(wrapped + 4 * slot) + exact_shift))
                count += hits != 0
                hits &= hits - 1
            if not hits:
                break
    return count
