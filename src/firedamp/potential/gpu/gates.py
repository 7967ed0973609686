"""The first kernel, which finds an atom's pairs and gates, and the gates' backward pass."""

import triton
import triton.language as tl

from firedamp.backends.cuda.triton_helpers import (
    await_inputs,
    get_program_atoms,
    lane_indices,
    lane_sum,
    row_indices,
    row_sum,
)
from firedamp.geometry.gpu.neighbours import ROWS, GpuNeighbourList, search_neighbours
from firedamp.potential.cpu import gates
from firedamp.potential.gpu.network import compute_activation
from firedamp.potential.gpu.packing import DeviceWeights
from firedamp.potential.gpu.pairs import (
    KernelBuffers,
    accumulate_pair_forces,
    add_centre_forces,
    create_force_accumulators,
    evaluate_splines,
    load_pairs,
)

GATE_GRADIENT_SCALE = tl.constexpr(gates.GATE_GRADIENT_SCALE)


@triton.constexpr_function
def _get_weight_offset(layers: tuple[int, ...], layer: int) -> int:
    return sum((2 * layers[k] + 2) * layers[k + 1] for k in range(layer))


@triton.constexpr_function
def _get_derivative_offset(layers: tuple[int, ...], layer: int) -> int:
    return sum(layers[k + 1] for k in range(layer))


@triton.jit
def _load_layer(
    weights: DeviceWeights, type_index: tl.tensor, layer: tl.constexpr, shapes: tl.constexpr
) -> tuple:
    """Return the layer's matrix [atom, input, output], bias, gain and transposed matrix."""
    input_count: tl.constexpr = shapes.gate_layers[layer]
    width: tl.constexpr = shapes.gate_layers[layer + 1]
    address = weights.gate_weights + _get_weight_offset(shapes.gate_layers, layer)
    address += type_index * _get_weight_offset(shapes.gate_layers, len(shapes.gate_layers) - 1)
    matrix = address + row_indices(input_count) * width + lane_indices(width)
    bias = address + input_count * width + lane_indices(width)
    transposed = (
        address
        + (input_count + 2) * width
        + row_indices(width) * input_count
        + lane_indices(input_count)
    )
    return tl.load(matrix), tl.load(bias), tl.load(bias + width), tl.load(transposed)


@triton.jit
def _multiply_vector(vector: tl.tensor, matrix: tl.tensor) -> tl.tensor:
    """Multiply by a sum over rows, which unlike one over lanes stays mostly within a thread."""
    return row_sum(tl.permute(vector, (0, 2, 1)) * matrix)


@triton.jit
def _get_derivative_addresses(
    buffers: KernelBuffers, atom: tl.tensor, layer: tl.constexpr, shapes: tl.constexpr
) -> tl.tensor:
    address = buffers.gate_derivatives + atom * _get_derivative_offset(
        shapes.gate_layers, len(shapes.gate_layers) - 2
    )
    return (
        address
        + _get_derivative_offset(shapes.gate_layers, layer)
        + lane_indices(shapes.gate_layers[layer + 1])
    )


@triton.jit
def search_kernel(
    neighbours: GpuNeighbourList,
    weights: DeviceWeights,
    buffers: KernelBuffers,
    shapes: tl.constexpr,
    tiling: tl.constexpr,
) -> None:
    """Find each atom's pairs and, for a gated model, fill `buffers.gates`."""
    atom, mask = get_program_atoms(neighbours.atom_count, tiling)
    type_index = tl.load(neighbours.atom_types + atom)
    await_inputs(tiling)
    count = search_neighbours(neighbours, atom, mask, shapes.element_count)
    if shapes.gate_count:
        sums = tl.zeros((tiling.atoms, ROWS, shapes.gate_layers[0]), tl.float32)
        for start in range(0, tl.max(count), ROWS):
            pairs = load_pairs(neighbours, weights, atom, type_index, count, start, shapes)
            sums += evaluate_splines(pairs, shapes.gate_count, shapes.gate_layers[0], shapes)[0]
        hidden = row_sum(sums)
        for layer in tl.static_range(len(shapes.gate_layers) - 1):
            matrix, bias, gain, _ = _load_layer(weights, type_index, layer, shapes)
            hidden = _multiply_vector(hidden, matrix) + bias
            if layer < len(shapes.gate_layers) - 2:
                hidden, derivative = compute_activation(hidden, False)
                tl.store(
                    _get_derivative_addresses(buffers, atom, layer, shapes), gain * derivative, mask
                )
                hidden *= gain
        column = lane_indices(shapes.gate_layers[-1])
        tl.store(
            buffers.gates + atom * shapes.gate_count + column,
            1 + hidden,
            mask & (column < shapes.gate_count),
        )


@triton.jit
def gates_kernel(
    neighbours: GpuNeighbourList,
    weights: DeviceWeights,
    buffers: KernelBuffers,
    with_virial: tl.tensor,
    shapes: tl.constexpr,
    tiling: tl.constexpr,
) -> None:
    """Add the forces that act through the gates, and reset `buffers.gate_gradients` to zero."""
    atom, mask = get_program_atoms(neighbours.atom_count, tiling)
    type_index, column = tl.load(neighbours.atom_types + atom), lane_indices(shapes.gate_layers[-1])
    await_inputs(tiling)
    count = tl.load(neighbours.counts + atom)
    gradient_addresses = buffers.gate_gradients + atom * shapes.gate_count + column
    gradient = tl.load(gradient_addresses, column < shapes.gate_count, 0).to(tl.float32) * (
        1 / GATE_GRADIENT_SCALE
    )
    for layer in tl.static_range(len(shapes.gate_layers) - 2, -1, -1):
        if layer < len(shapes.gate_layers) - 2:  # first, so that the matrix sets the layout
            gradient *= tl.load(_get_derivative_addresses(buffers, atom, layer, shapes))
        gradient = _multiply_vector(gradient, _load_layer(weights, type_index, layer, shapes)[3])
    sums = create_force_accumulators(tiling)
    for start in range(0, tl.max(count), ROWS):
        pairs = load_pairs(neighbours, weights, atom, type_index, count, start, shapes)
        radial_gradient = lane_sum(
            gradient * evaluate_splines(pairs, shapes.gate_count, shapes.gate_layers[0], shapes)[1]
        )
        sums = accumulate_pair_forces(
            buffers,
            atom,
            mask,
            pairs,
            (radial_gradient * pairs.x, radial_gradient * pairs.y, radial_gradient * pairs.z),
            sums,
        )
    add_centre_forces(buffers, atom, mask, sums, with_virial, False)
    tl.debug_barrier()
    tl.store(gradient_addresses, 0, mask & (column < shapes.gate_count))
