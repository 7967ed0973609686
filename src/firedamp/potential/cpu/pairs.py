"""A tile's first and last stages: pairs from the neighbour list, and forces from pairs.

Pairs are stored in *blocks* of 16. Each quantity of a block is one row of 16 floats.
"""

from typing import NamedTuple

import numpy as np

from firedamp.backends.jit import inline, kernel
from firedamp.backends.simd import (
    LANES,
    Pointer,
    Vec,
    add_scaled,
    dot,
    floor,
    length_squared,
    load,
    load_quad,
    load_quads,
    load_rows,
    maximum,
    minimum,
    nearest_integer,
    pointer,
    row_sums,
    scale_rows,
    splat,
    sqrt,
    store,
    store_integers,
    store_quads,
    store_rows,
    widen,
    zero_rows,
)
from firedamp.geometry.neighbours import NeighbourList
from firedamp.potential import basis
from firedamp.potential.architecture import INNER_RADIUS
from firedamp.potential.cpu.packing import PackedModel

# Row offsets in a block. Row lm >= 1 holds that harmonic, so rows 1 to 3 are the direction.
DISTANCE, DIRECTION, WEIGHTS, DERIVATIVES, BLOCK = (LANES * row for row in (0, 1, 16, 20, 24))

# Pair forces are rounded to multiples of this many eV/Å. Their float64 sums are then exact, so the
# result does not depend on the assignment of tiles to threads.
_FORCE_QUANTUM = 2.0**-26

_compute_harmonics = inline(basis.compute_harmonics)
_compute_harmonics_gradient = inline(basis.compute_harmonics_gradient)
_compute_spline_weights = inline(basis.compute_spline_weights)
_compute_spline_derivatives = inline(basis.compute_spline_derivatives)


class Tile(NamedTuple):
    """Up to 16 atoms of one element. Lane k has the pairs in `range(*pair_start[k : k + 2])`."""

    type_index: int
    size: int
    slots: Pointer  # [lane]
    pair_start: Pointer
    neighbour_slots: Pointer  # [pair]
    quads: Pointer  # [pair, 4] the vector to the neighbour in Å, and its type index
    blocks: Pointer  # filled by `compute_pair_basis`
    knots: Pointer  # [pair] offset in the table, filled by `compute_pair_basis`


@inline
def get_tile_table(model: PackedModel, tile: Tile) -> Pointer:
    """Return the address of the table [neighbour type, knot, column] for the tile's element."""
    _, knots, columns = model.table.shape
    return pointer(model.table) + tile.type_index * model.element_count * knots * columns


@inline
def get_pair_address(blocks: Pointer, pair: int) -> Pointer:
    """Return the address of the lane of `pair` in the first row of its block."""
    return blocks + ((pair >> 4) * BLOCK + (pair & 15))


@kernel
def select_pairs(neighbours: NeighbourList, cutoff: float, list_lanes: Pointer, tile: Tile) -> None:
    """Store the candidates that are within `cutoff` (Å) in `tile`.

    `list_lanes` [lane] has each atom's flat index in `neighbours.tile_slots`.
    """
    pair_start, neighbour_slots, quads = tile.pair_start, tile.neighbour_slots, tile.quads
    capacity, displacements = neighbours.candidate_slots.shape[1], pointer(neighbours.displacements)
    candidate_slots, separation = (
        pointer(neighbours.candidate_slots),
        pointer(neighbours.separation),
    )
    cutoff_squared, count = np.float32(cutoff**2), 0
    for lane in range(LANES):
        pair_start[lane] = count
        if lane >= tile.size:
            continue
        list_tile = list_lanes[lane] >> 4
        starts = pointer(neighbours.candidate_start) + (list_lanes[lane] + list_tile)
        centre_shift = load_quad(displacements + 4 * tile.slots[lane])
        for candidate in range(capacity * list_tile + starts[0], capacity * list_tile + starts[1]):
            slot = candidate_slots[candidate]
            vector = load_quad(separation + 4 * candidate) + (
                load_quad(displacements + 4 * slot) - centre_shift
            )
            store(quads + 4 * count, vector)
            neighbour_slots[count] = slot
            # branchless: a branch would be mispredicted
            count += length_squared(vector) < cutoff_squared
    pair_start[LANES] = count
    padding = splat(neighbours.cutoff)
    # pads the last block beyond the cut-off
    store_quads(quads + 4 * count, (padding, padding, padding))


@kernel
def compute_pair_basis(model: PackedModel, tile: Tile, angular: int) -> Vec:
    """Fill `tile.blocks` and `tile.knots`; harmonics above l = 1 only if `angular` is nonzero.

    Returns:
        The minimum pair distance in each lane, in Å.
    """
    count, quads, blocks, knots = tile.pair_start[LANES], tile.quads, tile.blocks, tile.knots
    intervals, columns = model.table.shape[1] - 3, model.table.shape[2]
    inverse_spacing, min_distance = 1 / model.spacing, splat(1e6)
    for pair in range(0, count, LANES):
        block = get_pair_address(blocks, pair)
        x, y, z, neighbour_type = load_quads(quads + 4 * pair, 4)
        distance = sqrt(x * x + y * y + z * z)
        min_distance = minimum(distance, min_distance)
        x, y, z = scale_rows((x, y, z), 1 / distance)
        store(block + DISTANCE, distance)
        if angular and model.layout.high_channels:
            store_rows(block + DIRECTION, LANES, _compute_harmonics(x, y, z))
        else:
            store_rows(block + DIRECTION, LANES, (x, y, z))

        knot_coordinate = (distance - INNER_RADIUS) * inverse_spacing
        clamped = minimum(maximum(knot_coordinate, 0), intervals)
        knot = minimum(floor(clamped), intervals - 1)
        derivatives = _compute_spline_derivatives(clamped - knot)
        weights = add_scaled(
            _compute_spline_weights(clamped - knot), derivatives, minimum(knot_coordinate, 0)
        )
        store_rows(block + WEIGHTS, LANES, weights)
        store_rows(block + DERIVATIVES, LANES, scale_rows(derivatives, inverse_spacing))
        store_integers(knots + pair, (neighbour_type * (intervals + 3) + knot) * columns)
    return min_distance


@kernel
def compute_pair_forces(tile: Tile, gradients: Pointer, max_degree: int, quads: Pointer) -> Vec:
    """Fill `quads` [pair, 4] with the force on each pair's centre, in eV/Å.

    `gradients` [pair, 16] holds dE/dr and dE/dY up to `max_degree`, which is 1 or 3. With a
    `max_degree` of 0, it holds terms of dE/dr.

    Returns:
        The virial in eV, in lanes 0 to 5 in Voigt order.
    """
    virial, count = zero_rows(6), tile.pair_start[LANES]
    store_rows(gradients + LANES * count, LANES, zero_rows(16))  # for the padding pairs
    for pair in range(0, count, LANES):
        block = get_pair_address(tile.blocks, pair)
        rows = gradients + LANES * pair
        distance, direction = load(block + DISTANCE), load_rows(zero_rows(3), block + DIRECTION, 16)
        x, y, z = direction
        if max_degree:
            low = load_quads(rows, LANES)
            gradient = low[1:]
            if max_degree > 1:
                high = load_quads(rows + 8, LANES) + load_quads(rows + 12, LANES)
                partials = gradient + load_quads(rows + 4, LANES) + high
                gradient = _compute_harmonics_gradient(x, y, z, partials)
            angular_force = scale_rows(gradient, 1 / distance)
            force = add_scaled(angular_force, direction, low[0] - dot(angular_force, direction))
        else:
            force = scale_rows(direction, row_sums(load_rows(zero_rows(16), rows, LANES)))
        fx, fy, fz = force
        store_quads(
            quads + 4 * pair, (_quantise_force(fx), _quantise_force(fy), _quantise_force(fz))
        )
        outer = (x * fx, y * fy, z * fz, y * fz, x * fz, x * fy)
        virial = add_scaled(virial, outer, 0 - distance)
    return row_sums(virial)


@inline
def _quantise_force(force: Vec) -> Vec:
    return nearest_integer(force * (1 / _FORCE_QUANTUM)) * _FORCE_QUANTUM


@kernel
def scatter_forces(tile: Tile, quads: Pointer, forces: Pointer) -> None:
    """Add the pair forces `quads` to both atoms of each pair, in float64 `forces` [slot, 4]."""
    pair_start, neighbour_slots = tile.pair_start, tile.neighbour_slots
    for lane in range(tile.size):
        centre = forces + 4 * tile.slots[lane]
        total = load_quad(centre) * 0
        for pair in range(pair_start[lane], pair_start[lane + 1]):
            force = widen(load_quad(quads + 4 * pair))
            neighbour = forces + 4 * neighbour_slots[pair]
            store(neighbour, load_quad(neighbour) - force)
            total += force
        store(centre, load_quad(centre) + total)
