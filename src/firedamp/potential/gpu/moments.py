"""Each atom's moments, and the forces at fixed gates from their gradients.

Moments and their gradients are tuples over lm of [atom, 1, channel].
"""

import triton
import triton.language as tl

from firedamp.backends.cuda.triton_helpers import (
    await_inputs,
    compile_for_triton,
    get_program_atoms,
    lane_indices,
    lane_sum,
    row_sum,
)
from firedamp.geometry.gpu.neighbours import ROWS, GpuNeighbourList
from firedamp.potential import basis
from firedamp.potential.gpu.gates import GATE_GRADIENT_SCALE
from firedamp.potential.gpu.invariants import compute_moment_gradients, store_features
from firedamp.potential.gpu.packing import DeviceWeights
from firedamp.potential.gpu.pairs import (
    KernelBuffers,
    PairBatch,
    accumulate_pair_forces,
    add_centre_forces,
    create_force_accumulators,
    evaluate_splines,
    load_pairs,
)

_compute_harmonics = compile_for_triton(basis.compute_harmonics)
_compute_harmonics_gradient = compile_for_triton(basis.compute_harmonics_gradient)


@triton.jit
def _get_gate_indices(pairs: PairBatch, l: tl.constexpr, shapes: tl.constexpr) -> tl.tensor:
    return pairs.neighbour * shapes.gate_count + shapes.columns[l] + lane_indices(shapes.lanes[l])


@triton.jit
def moments_kernel(
    neighbours: GpuNeighbourList,
    weights: DeviceWeights,
    buffers: KernelBuffers,
    shapes: tl.constexpr,
    tiling: tl.constexpr,
) -> None:
    """Store each atom's moments and features in `buffers.records`."""
    atom, mask = get_program_atoms(neighbours.atom_count, tiling)
    type_index = tl.load(neighbours.atom_types + atom)
    isolated = tl.load(
        weights.isolated_moments + type_index * shapes.lanes[0] + lane_indices(shapes.lanes[0])
    )
    await_inputs(tiling)
    count, sums = tl.load(neighbours.counts + atom), ()
    for l in tl.static_range(len(shapes.lanes)):
        for _ in tl.static_range(2 * l + 1):
            sums += (tl.zeros((tiling.atoms, ROWS, shapes.lanes[l]), tl.float32),)
    for start in range(0, tl.max(count), ROWS):
        pairs = load_pairs(neighbours, weights, atom, type_index, count, start, shapes)
        sums = _add_pairs(buffers, pairs, sums, shapes)
    record = buffers.records + atom * shapes.record_pitch
    for l in tl.static_range(len(shapes.lanes)):
        for m in tl.static_range(2 * l + 1):
            moment = row_sum(sums[l * l + m])
            if l == 0:
                moment += isolated
            offset = shapes.moments[l] + m * shapes.lanes[l] + lane_indices(shapes.lanes[l])
            tl.store(record + offset, moment, mask)
    tl.debug_barrier()
    store_features(record, mask, shapes)


@triton.jit
def _add_pairs(
    buffers: KernelBuffers, pairs: PairBatch, sums: tl.tuple, shapes: tl.constexpr
) -> tuple:
    harmonics, updated = (1.0,) + _compute_harmonics(pairs.x, pairs.y, pairs.z), ()
    for l in tl.static_range(len(shapes.lanes)):
        value = evaluate_splines(pairs, shapes.columns[l], shapes.lanes[l], shapes)[0]
        if shapes.gate_count:
            value *= tl.load(buffers.gates + _get_gate_indices(pairs, l, shapes), pairs.mask, 0.0)
        for lm in tl.static_range(l * l, (l + 1) * (l + 1)):
            updated += (sums[lm] + value * harmonics[lm],)
    return updated


@triton.jit
def gradients_kernel(
    neighbours: GpuNeighbourList,
    weights: DeviceWeights,
    buffers: KernelBuffers,
    with_virial: tl.tensor,
    shapes: tl.constexpr,
    tiling: tl.constexpr,
) -> None:
    """From dE/d(features), add the forces at fixed gates and the neighbours' gate gradients."""
    atom, mask = get_program_atoms(neighbours.atom_count, tiling)
    type_index = tl.load(neighbours.atom_types + atom)
    await_inputs(tiling)
    count, sums = tl.load(neighbours.counts + atom), create_force_accumulators(tiling)
    upstream = compute_moment_gradients(buffers.records + atom * shapes.record_pitch, shapes)
    for start in range(0, tl.max(count), ROWS):
        pairs = load_pairs(neighbours, weights, atom, type_index, count, start, shapes)
        sums = accumulate_pair_forces(
            buffers,
            atom,
            mask,
            pairs,
            _compute_pair_forces(buffers, mask, pairs, upstream, shapes),
            sums,
        )
    add_centre_forces(buffers, atom, mask, sums, with_virial, True)


@triton.jit
def _compute_pair_forces(
    buffers: KernelBuffers,
    mask: tl.tensor,
    pairs: PairBatch,
    upstream: tl.tuple,
    shapes: tl.constexpr,
) -> tuple:
    """Return the force on each pair's centre, and add to the neighbour's gate gradients."""
    x, y, z = pairs.x, pairs.y, pairs.z
    harmonics = (1.0,) + _compute_harmonics(x, y, z)
    radial_gradient = 0.0
    partials = ()
    gate_terms = ()
    for l in tl.static_range(len(shapes.lanes)):
        value, derivative = evaluate_splines(pairs, shapes.columns[l], shapes.lanes[l], shapes)
        gradient = tl.zeros_like(value)
        for lm in tl.static_range(l * l, (l + 1) * (l + 1)):
            gradient += upstream[lm] * harmonics[lm]
        if shapes.gate_count:
            gate_terms += (tl.floor(value * gradient * GATE_GRADIENT_SCALE + 0.5).to(tl.int32),)
            gate = tl.load(buffers.gates + _get_gate_indices(pairs, l, shapes), pairs.mask, 0.0)
            value, derivative = value * gate, derivative * gate
        radial_gradient += lane_sum(gradient * derivative)
        for lm in tl.static_range(max(l * l, 1), (l + 1) * (l + 1)):
            partials += (lane_sum(upstream[lm] * value),)
    for l in tl.static_range(len(gate_terms)):  # last: loads cannot be reordered across atomics
        addresses = buffers.gate_gradients + _get_gate_indices(pairs, l, shapes)
        used = mask & pairs.mask & (lane_indices(shapes.lanes[l]) < shapes.sizes[l])
        tl.atomic_add(addresses, gate_terms[l], used, sem="relaxed")
    for _ in tl.static_range(len(partials), 15):
        partials += (tl.zeros_like(x),)
    angular_x, angular_y, angular_z = _compute_harmonics_gradient(x, y, z, partials)
    inverse = pairs.inverse_distance
    radial_gradient -= inverse * (angular_x * x + angular_y * y + angular_z * z)
    return (
        inverse * angular_x + radial_gradient * x,
        inverse * angular_y + radial_gradient * y,
        inverse * angular_z + radial_gradient * z,
    )
