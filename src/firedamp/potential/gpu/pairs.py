"""An atom's pairs, eight at a time: their radial functions, and forces from their gradients."""

from typing import Any, NamedTuple

import triton
import triton.language as tl

from firedamp.backends.cuda.triton_helpers import (
    compile_for_triton,
    lane_indices,
    row_indices,
    row_sum,
)
from firedamp.geometry.gpu.neighbours import ROWS, GpuNeighbourList, load_pair_rows
from firedamp.potential import basis
from firedamp.potential.architecture import INNER_RADIUS
from firedamp.potential.gpu.packing import DeviceWeights

# Forces are summed as fixed-point int64 with this many units per eV/Å. A pair force above the limit
# counts as not finite.
FORCE_SCALE, _FORCE_LIMIT = tl.constexpr(2.0**32), tl.constexpr(2.0**24)
_INNER_RADIUS = tl.constexpr(INNER_RADIUS)

_compute_spline_weights = compile_for_triton(basis.compute_spline_weights)
_compute_spline_derivatives = compile_for_triton(basis.compute_spline_derivatives)


class KernelBuffers(NamedTuple):
    """The device arrays that pass data between the kernels."""

    records: Any  # [atom, all] features, later overwritten by their gradients; then moments
    gates: Any  # [atom, column]
    gate_gradients: Any  # [atom, column] int32, zero between evaluations
    gate_derivatives: Any  # [atom, all] of the gate network's hidden activations
    force_sums: Any  # [atom, 4] int64, zero between evaluations; the last flags a non-finite force
    energies: Any  # [atom]
    virials: Any  # [atom, 8] in Voigt order


class PairBatch(NamedTuple):
    """Tensors [atom, pair, 1]. Pairs outside `mask` are padding beyond the cut-off."""

    mask: Any
    neighbour: Any
    distance: Any
    inverse_distance: Any
    x: Any  # the direction
    y: Any
    z: Any
    knot: Any  # the address of its first row in the table
    weights: Any  # of four rows
    derivatives: Any


@triton.jit
def load_pairs(
    neighbours: GpuNeighbourList,
    weights: DeviceWeights,
    atom: tl.tensor,
    type_index: tl.tensor,
    count: tl.tensor,
    start: tl.tensor,
    shapes: tl.constexpr,
) -> PairBatch:
    """Load `ROWS` of the `count` pairs of `atom`, from index `start`, with their spline weights."""
    pair_mask = start + row_indices(ROWS) < count
    x, y, z, neighbour, neighbour_type = load_pair_rows(
        neighbours, atom, start, pair_mask, shapes.element_count
    )
    distance = tl.sqrt(x * x + y * y + z * z)
    inverse = tl.rsqrt(x * x + y * y + z * z)
    knot_coordinate = (distance - _INNER_RADIUS) * (1 / shapes.spacing)
    clamped = tl.minimum(tl.maximum(knot_coordinate, 0.0), shapes.intervals)
    knot = tl.minimum(tl.floor(clamped), shapes.intervals - 1)
    values = _compute_spline_weights(clamped - knot)
    derivatives = _compute_spline_derivatives(clamped - knot)
    extrapolation = tl.minimum(knot_coordinate, 0.0)
    row = (type_index * shapes.element_count + neighbour_type) * (shapes.intervals + 3) + knot.to(
        tl.int32
    )
    return PairBatch(
        pair_mask,
        neighbour,
        distance,
        inverse,
        x * inverse,
        y * inverse,
        z * inverse,
        weights.table + row * shapes.table_pitch,
        (
            values[0] + extrapolation * derivatives[0],
            values[1] + extrapolation * derivatives[1],
            values[2] + extrapolation * derivatives[2],
            values[3] + extrapolation * derivatives[3],
        ),
        derivatives,
    )


@triton.jit
def evaluate_splines(
    pairs: PairBatch, column: tl.constexpr, width: tl.constexpr, shapes: tl.constexpr
) -> tuple:
    """Return `width` table columns from `column` as [atom, pair, lane], and their d/dr."""
    value, derivative = 0.0, 0.0
    for shift in tl.static_range(4):
        row = tl.load(pairs.knot + (shift * shapes.table_pitch + column) + lane_indices(width))
        value = value + pairs.weights[shift] * row
        derivative = derivative + pairs.derivatives[shift] * row
    return tl.where(pairs.mask, value, 0.0), derivative * (1 / shapes.spacing)


@triton.jit
def create_force_accumulators(tiling: tl.constexpr) -> tuple:
    """Return zeros for `accumulate_pair_forces`: three force and six virial components."""
    integer_zeros = tl.zeros((tiling.atoms, ROWS, 1), tl.int64)
    float_zeros = tl.zeros((tiling.atoms, ROWS, 1), tl.float32)
    return (integer_zeros, integer_zeros, integer_zeros), (
        float_zeros,
        float_zeros,
        float_zeros,
        float_zeros,
        float_zeros,
        float_zeros,
    )


@triton.jit
def accumulate_pair_forces(
    buffers: KernelBuffers,
    atom: tl.tensor,
    mask: tl.tensor,
    pairs: PairBatch,
    force: tl.tuple,
    sums: tl.tuple,
) -> tuple:
    """Subtract each pair's `force` (eV/Å) from its neighbour; return `sums` with it added."""
    pair_mask, centre_sums = pairs.mask & mask, ()
    for axis in tl.static_range(3):
        fixed_point = tl.where(pair_mask, force[axis] * FORCE_SCALE, 0.0).to(tl.int64)
        tl.atomic_add(
            buffers.force_sums + 4 * pairs.neighbour + axis, -fixed_point, pair_mask, sem="relaxed"
        )
        centre_sums += (sums[0][axis] + fixed_point,)
    is_finite = tl.abs(force[0]) + tl.abs(force[1]) + tl.abs(force[2]) < _FORCE_LIMIT
    tl.store(buffers.force_sums + 4 * atom + 3 + 0 * pairs.neighbour, 1, pair_mask & ~is_finite)
    length, virial = tl.where(pair_mask, pairs.distance, 0.0), sums[1]
    x, y, z = length * pairs.x, length * pairs.y, length * pairs.z
    fx, fy, fz = force
    return centre_sums, (
        virial[0] - x * fx,
        virial[1] - y * fy,
        virial[2] - z * fz,
        virial[3] - y * fz,
        virial[4] - x * fz,
        virial[5] - x * fy,
    )


@triton.jit
def add_centre_forces(
    buffers: KernelBuffers,
    atom: tl.tensor,
    mask: tl.tensor,
    sums: tl.tuple,
    with_virial: tl.tensor,
    is_first: tl.constexpr,
) -> None:
    """Add the accumulated `sums` to `atom`. If `is_first`, its virial is overwritten instead."""
    for axis in tl.static_range(3):
        total = row_sum(sums[0][axis])
        tl.atomic_add(buffers.force_sums + 4 * atom + axis, total, mask, sem="relaxed")
    if with_virial != 0:
        for component in tl.static_range(6):
            address, virial = buffers.virials + 8 * atom + component, row_sum(sums[1][component])
            if not is_first:
                virial += tl.load(address)
                tl.debug_barrier()
            tl.store(address, virial, mask)
