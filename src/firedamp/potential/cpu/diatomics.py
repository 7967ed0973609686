"""Tabulated energies and forces of lone atoms and isolated diatomics.

An *isolated diatomic* is two atoms, bonded or not, that have no other atom within the cut-off.
Their energies are functions of one distance, which are tabulated from the model itself. The other
atoms are packed into *active tiles*, and only those pass through the networks.
"""

from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from firedamp.backends.jit import aligned_zeros, inline, kernel
from firedamp.backends.simd import LANES, Pointer, Quad, length_squared, load_quad, pointer, store
from firedamp.geometry.neighbours import NeighbourList
from firedamp.potential.architecture import INNER_RADIUS, Architecture

# The values of `DiatomicTable.status`.
MISSING, REQUESTED, READY = range(3)
_MAX_SPACING = 0.0125  # Å; in the range of any bond, the error is then that of float32 rounding
# A table ends where its error exceeds these, as it can in the repulsive core. They are in eV for
# the energy and in eV/Å for its derivative, and then relative to either.
_TOLERANCES, _RELATIVE_TOLERANCE = np.array([1e-5, 1e-4]), 5e-6
# The samples of an interval, as fractions of it. A cubic passes through all but the middle one.
_SAMPLE_FRACTIONS, _NODES, _MIDPOINT = np.array([0, 1 / 4, 1 / 2, 3 / 4, 1]), [0, 1, 3, 4], 2
_SAMPLES_PER_INTERVAL = len(_SAMPLE_FRACTIONS) - 1
# An atom with more candidates is seldom isolated, so it is not worth testing.
_MAX_TESTED_CANDIDATES = 6
# Packing restarts after this many tiles, so that an active tile stays in its region of the box.
_PACKING_GROUP_TILES = 64
PAIR_PADDING = 2 * LANES  # entries after a tile's pairs, which its vector loads and stores reach
_NO_NEIGHBOUR, _MANY_NEIGHBOURS = -1, -2  # in `ActiveTiles.partners`


class DiatomicTable(NamedTuple):
    """Piecewise cubics in (cut-off - distance) for one committee member, filled on demand."""

    cutoff: float  # Å; the model's, which is at most the neighbour list's
    spacing: float  # Å; it divides the model's own, whose knots are not smooth
    status: np.ndarray  # [type, partner type]
    min_squared: np.ndarray  # [type, partner type] the least squared distance covered, in Å²
    # [type, partner type, interval, 2, power] the atom's energy in eV, and the derivative of the
    # pair's energy with respect to the distance in eV/Å
    coefficients: np.ndarray


class ActiveTiles(NamedTuple):
    """The atoms that the table does not cover. A tile has the type of the list's tile."""

    max_candidates: int  # of an atom that the table may cover
    sizes: np.ndarray  # [tile]
    slots: np.ndarray  # [tile, 16]
    list_lanes: np.ndarray  # [tile, 16] each atom's flat index in `NeighbourList.tile_slots`
    pair_offsets: np.ndarray  # [tile] its first entry in buffers that hold the pairs of all tiles
    partners: np.ndarray  # [slot] the slot of the only neighbour
    partner_quads: np.ndarray  # [slot, 4] the vector to that neighbour in Å, and its type
    table_energies: np.ndarray  # [slot] in eV, of the atoms that the table covers


def create_diatomic_table(architecture: Architecture, element_count: int) -> DiatomicTable:
    """Return a table in which every pair of `element_count` elements is MISSING."""
    subdivisions = ceil(architecture.spacing / _MAX_SPACING)
    shape = element_count, element_count, architecture.intervals * subdivisions, 2, len(_NODES)
    status = np.full(shape[:2], MISSING, np.uint8)
    spacing, min_squared = architecture.spacing / subdivisions, np.zeros(shape[:2])
    return DiatomicTable(architecture.cutoff, spacing, status, min_squared, aligned_zeros(shape))


def get_sample_distances(table: DiatomicTable) -> np.ndarray:
    """Return the distances [sample] in Å for `fill_table`, from the cut-off inwards."""
    indices = np.arange(_SAMPLES_PER_INTERVAL * table.coefficients.shape[2], -1, -1)
    return INNER_RADIUS + table.spacing * indices / _SAMPLES_PER_INTERVAL


def fill_table(
    table: DiatomicTable, types: tuple[int, int], energies: np.ndarray, derivatives: np.ndarray
) -> None:
    """Interpolate one pair of elements, in both orders, find its range, and mark it READY.

    Args:
        table: Changed in place.
        types: The type indices of the two atoms.
        energies: [sample, 2] of each atom in eV, at `get_sample_distances`.
        derivatives: [sample] of their sum with respect to the distance, in eV/Å.
    """
    powers = np.vander(_SAMPLE_FRACTIONS, len(_NODES), increasing=True)
    is_accurate = np.ones(table.coefficients.shape[2], bool)
    is_accurate[-1] = False  # so that no rounding of a distance leads past the last interval
    for order, atom_energies in zip((types, types[::-1]), energies.T, strict=True):
        samples = np.column_stack([atom_energies, derivatives])
        windows = sliding_window_view(samples, len(powers), axis=0)[::_SAMPLES_PER_INTERVAL]
        table.coefficients[order] = coefficients = (
            windows[..., _NODES] @ np.linalg.inv(powers[_NODES]).T
        )
        expected = windows[..., _MIDPOINT]
        errors = np.abs(coefficients @ powers[_MIDPOINT] - expected)
        is_accurate &= (errors <= _TOLERANCES + _RELATIVE_TOLERANCE * np.abs(expected)).all(axis=1)
    min_distance = get_sample_distances(table)[_SAMPLES_PER_INTERVAL * is_accurate.argmin()]
    table.min_squared[types] = table.min_squared[types[::-1]] = min_distance**2
    table.status[types] = table.status[types[::-1]] = READY


def copy_active_tiles(active: ActiveTiles, cutoff_ratio: float) -> ActiveTiles:
    """Return a copy of `active` for a model whose cut-off is `cutoff_ratio` times as long."""
    return ActiveTiles(round(active.max_candidates / cutoff_ratio**3), *map(np.copy, active[1:]))


def create_active_tiles(neighbours: NeighbourList, *, use_table: bool) -> ActiveTiles:
    """Allocate the tiles for `neighbours`. Without `use_table`, every atom will be active."""
    atom_count = len(neighbours.atom_types)
    return ActiveTiles(
        max_candidates=_MAX_TESTED_CANDIDATES if use_table else -1,
        sizes=np.zeros_like(neighbours.tile_size),
        slots=np.zeros_like(neighbours.tile_slots),
        list_lanes=np.zeros_like(neighbours.tile_slots),
        pair_offsets=np.zeros_like(neighbours.tile_size),
        partners=np.zeros(atom_count, np.int32),
        partner_quads=aligned_zeros((atom_count, 4)),
        table_energies=np.zeros(atom_count, np.float32),
    )


@inline
def _load_separation(neighbours: NeighbourList, candidate: int, slot: int) -> Quad:
    displacements = pointer(neighbours.displacements)
    other_slot = pointer(neighbours.candidate_slots)[candidate]
    return load_quad(pointer(neighbours.separation) + 4 * candidate) + (
        load_quad(displacements + 4 * other_slot) - load_quad(displacements + 4 * slot)
    )


@kernel
def find_partners(neighbours: NeighbourList, active: ActiveTiles, table: DiatomicTable) -> None:
    """Fill `active.partners` and `active.partner_quads` at the current displacements."""
    partners, starts = pointer(active.partners), pointer(neighbours.candidate_start)
    tile_slots, capacity = pointer(neighbours.tile_slots), neighbours.candidate_slots.shape[1]
    cutoff_squared = np.float32(table.cutoff**2)
    for tile in range(len(active.sizes)):
        lane_start, row = starts + (LANES + 1) * tile, capacity * tile
        for lane in range(pointer(neighbours.tile_size)[tile]):
            slot = tile_slots[LANES * tile + lane]
            partners[slot] = _MANY_NEIGHBOURS
            if lane_start[lane + 1] - lane_start[lane] > active.max_candidates:
                continue
            count = index_sum = 0
            for candidate in range(row + lane_start[lane], row + lane_start[lane + 1]):
                squared = length_squared(_load_separation(neighbours, candidate, slot))
                count += squared < cutoff_squared
                index_sum += candidate * (squared < cutoff_squared)
            if count == 0:
                partners[slot] = _NO_NEIGHBOUR
            elif count == 1:
                vector = _load_separation(neighbours, index_sum, slot)
                store(pointer(active.partner_quads) + 4 * slot, vector)
                partner_type = int(pointer(active.partner_quads)[4 * slot + 3])
                if (
                    length_squared(vector)
                    > table.min_squared[neighbours.tile_type[tile], partner_type]
                ):
                    partners[slot] = pointer(neighbours.candidate_slots)[index_sum]


@inline
def _is_tabulated(partners: Pointer, slot: int) -> bool:
    partner = partners[slot]
    return partner == _NO_NEIGHBOUR or (partner >= 0 and partners[partner] == slot)


@kernel
def pack_active_tiles(neighbours: NeighbourList, active: ActiveTiles, table: DiatomicTable) -> bool:
    """After `find_partners`, fill the tiles in list order, with at most the list's capacity.

    Returns:
        False if an atom needs a pair of elements that is not READY. That pair is then REQUESTED.
    """
    sizes, partners, quads = pointer(active.sizes), pointer(active.partners), active.partner_quads
    capacity, types = neighbours.candidate_slots.shape[1], pointer(neighbours.tile_type)
    target, candidate_count, pair_offset, is_ready = 0, 0, 0, True
    for tile in range(len(active.sizes)):
        sizes[tile] = 0
        if tile % _PACKING_GROUP_TILES == 0 or types[tile] != types[tile - 1]:
            target, candidate_count = tile, 0
        lane_start = pointer(neighbours.candidate_start) + (LANES + 1) * tile
        statuses = pointer(table.status) + len(table.status) * types[tile]
        for lane in range(pointer(neighbours.tile_size)[tile]):
            slot = pointer(neighbours.tile_slots)[LANES * tile + lane]
            if _is_tabulated(partners, slot):
                is_lone = partners[slot] == _NO_NEIGHBOUR
                partner_type = types[tile] if is_lone else int(pointer(quads)[4 * slot + 3])
                if statuses[partner_type] != READY:
                    statuses[partner_type], is_ready = REQUESTED, False
                continue
            lane_count = lane_start[lane + 1] - lane_start[lane]
            if sizes[target] == LANES or candidate_count + lane_count >= capacity:
                target, candidate_count = target + 1, 0  # never past `tile`, whose atoms all fit
            if sizes[target] == 0:  # aligned, so that no vector straddles two cache lines
                pair_offset += -pair_offset % LANES
                pointer(active.pair_offsets)[target] = pair_offset
                pair_offset += PAIR_PADDING
            pair_offset += lane_count
            pointer(active.slots)[LANES * target + sizes[target]] = slot
            pointer(active.list_lanes)[LANES * target + sizes[target]] = LANES * tile + lane
            sizes[target] += 1
            candidate_count += lane_count
    return is_ready


@inline
def _evaluate_cubic(coefficients: Pointer, x: float) -> float:
    return coefficients[0] + x * (coefficients[1] + x * (coefficients[2] + x * coefficients[3]))


@kernel
def evaluate_table(
    neighbours: NeighbourList,
    active: ActiveTiles,
    table: DiatomicTable,
    forces: Pointer,
    virial: Pointer,
) -> tuple[float, float]:
    """Fill `table_energies` and `forces` [slot, 4] in eV/Å for the atoms that are not active.

    Also sets `virial` [6] to their virial, in eV and Voigt order.

    Returns:
        Their energy in eV, and their minimum distance in Å, which is at most the list's cut-off.
    """
    element_count, _, interval_count, _, _ = table.coefficients.shape
    partners, inverse_spacing = pointer(active.partners), 1 / table.spacing
    total_energy, min_distance = 0.0, neighbours.cutoff
    xx = yy = zz = yz = xz = xy = 0.0
    for slot in range(len(active.partners)):
        if not _is_tabulated(partners, slot):
            continue
        atom_type = pointer(neighbours.atom_types)[pointer(neighbours.slot_atoms)[slot]]
        rows = pointer(table.coefficients) + 8 * interval_count * element_count * atom_type
        if partners[slot] == _NO_NEIGHBOUR:
            energy = rows[8 * interval_count * atom_type]  # a pair at the cut-off
        else:
            quad = pointer(active.partner_quads) + 4 * slot
            x, y, z = np.float64(quad[0]), np.float64(quad[1]), np.float64(quad[2])
            distance = np.sqrt(x * x + y * y + z * z)
            coordinate = (table.cutoff - distance) * inverse_spacing
            interval = int(coordinate)
            row = rows + 8 * (interval_count * int(quad[3]) + interval)
            energy = _evaluate_cubic(row, coordinate - interval)
            factor = _evaluate_cubic(row + 4, coordinate - interval) / distance
            fx, fy, fz = factor * x, factor * y, factor * z
            forces[4 * slot], forces[4 * slot + 1], forces[4 * slot + 2] = fx, fy, fz
            xx, yy, zz = xx + x * fx, yy + y * fy, zz + z * fz
            yz, xz, xy = yz + y * fz, xz + x * fz, xy + x * fy
            min_distance = min(min_distance, distance)
        pointer(active.table_energies)[slot] = energy
        total_energy += energy
    for component, value in enumerate((xx, yy, zz, yz, xz, xy)):
        virial[component] = -value / 2  # each pair was counted from both ends
    return total_energy, min_distance
