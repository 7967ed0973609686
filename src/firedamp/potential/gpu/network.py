"""The energy networks and their gradients on tensor cores, for a tile of atoms of one element.

Activations are tuples of [atom, 64]. Each factor of a product is split into two float16 values, and
three of the four partial products are summed: plain float16 or TF32 would err by 1e-2 eV/Å.
"""

import math
from typing import Any, NamedTuple

import triton
import triton.language as tl

from firedamp.backends.cuda.triton_helpers import await_inputs
from firedamp.potential.gpu import packing
from firedamp.potential.gpu.packing import DeviceWeights
from firedamp.potential.gpu.pairs import KernelBuffers

WARPS = 8  # each computes eight neurons of a block
_BLOCK, _PREFETCH_DEPTH, _LOW_SCALE = map(
    tl.constexpr, (packing.BLOCK, packing.PREFETCH_DEPTH, packing.LOW_SCALE)
)
_MAX_UNROLLED_BLOCKS = tl.constexpr(4)  # blocks of features; more would take minutes to compile
_LOG2_E = tl.constexpr(math.log2(math.e))


class NetworkTiles(NamedTuple):
    """Groups of atoms of one element, one per program of `network_kernel`."""

    type_indices: Any  # [tile]
    atom_indices: Any  # [tile, atom] -1 for padding


@triton.jit
def _sigmoid(x: tl.tensor) -> tl.tensor:
    """`rsqrt` and `exp2` are one instruction each; `exp` and a division are nine."""
    root = tl.rsqrt(1 + tl.exp2(-x * _LOG2_E))
    return root * root


@triton.jit
def compute_activation(x: tl.tensor, is_tanh: tl.constexpr) -> tuple:
    """Return the value and derivative at `x` of tanh if `is_tanh`, else of SiLU."""
    if is_tanh:
        y = 2 * _sigmoid(2 * x) - 1
        derivative = 1 - y * y
    else:
        sigmoid = _sigmoid(x)
        y = x * sigmoid
        derivative = y + sigmoid * (1 - y)
    return y, derivative


@triton.jit
def _prefetch_block(queue: tl.tuple) -> tuple:
    """Load one more matrix block into `queue`: (next block's address, pending blocks).

    Blocks are stored in the warps' register layout, so they bypass shared memory.
    """
    addresses = tl.arange(0, 2)[:, None, None] * _BLOCK + tl.arange(0, _BLOCK)[None, :, None]
    addresses = queue[0] + addresses * (_BLOCK // 2) + tl.arange(0, _BLOCK // 2)[None, None, :]
    block = tl.load(addresses), tl.load(addresses + _BLOCK * _BLOCK)
    return queue[0] + 2 * _BLOCK * _BLOCK, queue[1] + (block,)


@triton.jit
def _as_matrix(stored: tl.tensor) -> tl.tensor:
    return stored.reshape(2, _BLOCK, 4, 4, 2).permute(0, 3, 2, 4, 1).reshape(_BLOCK, _BLOCK)


@triton.jit
def _split_float16(block: tl.tensor) -> tuple:
    high = block.to(tl.float16)
    return high, ((block - high.to(tl.float32)) * _LOW_SCALE).to(tl.float16)


@triton.jit
def _create_accumulators(height: tl.constexpr, blocks: tl.constexpr) -> tuple:
    """Return zeros for each block's high × high product and its two mixed products."""
    zeros = tl.zeros((height, _BLOCK), tl.float32)
    return ((zeros, zeros, zeros),) * blocks


@triton.jit
def _add_products(sums: tl.tuple, inputs: tl.tuple, queue: tl.tuple) -> tuple:
    """Add the products of the split `inputs`, consuming one matrix block per input and sum."""
    updated = ()
    for block in tl.static_range(len(sums)):
        high_high, low_high, high_low = sums[block]
        for k in tl.static_range(len(inputs)):
            address, pending = _prefetch_block(queue)
            high, low = _as_matrix(pending[0][0]), _as_matrix(pending[0][1])
            high_high = tl.dot(inputs[k][0], high, high_high)
            low_high = tl.dot(inputs[k][1], high, low_high)
            high_low, queue = tl.dot(inputs[k][0], low, high_low), (address, pending[1:])
        updated += ((high_high, low_high, high_low),)
    return updated, queue


@triton.jit
def _combine_accumulators(sums: tl.tuple) -> tl.tensor:
    return sums[0] + (sums[1] + sums[2]) * (1 / _LOW_SCALE)


@triton.jit
def _split_blocks(blocks: tl.tuple) -> tuple:
    halves = ()
    for k in tl.static_range(len(blocks)):
        halves += (_split_float16(blocks[k]),)
    return halves


@triton.jit
def network_kernel(
    tiles: NetworkTiles,
    weights: DeviceWeights,
    buffers: KernelBuffers,
    height: tl.constexpr,
    shapes: tl.constexpr,
    tiling: tl.constexpr,
) -> None:
    """Store a tile's atomic energies, and overwrite its features with dE/d(features)."""
    type_index = tl.load(tiles.type_indices + tl.program_id(0))
    atom = tl.load(tiles.atom_indices + tl.program_id(0) * height + tl.arange(0, height)).to(
        tl.int64
    )
    queue = weights.matrices + type_index * weights.block_count * (2 * _BLOCK * _BLOCK), ()
    for _ in tl.static_range(
        _PREFETCH_DEPTH * 16 // height
    ):  # a taller tile leaves fewer registers
        queue = _prefetch_block(queue)
    pitch = weights.neuron_count // _BLOCK * _BLOCK  # tells the compiler that rows are aligned
    vectors = weights.vectors + type_index * len(shapes.networks[0]) * 2 * pitch
    network_index = tl.load(weights.network_indices + type_index)
    await_inputs(tiling)
    for network in tl.static_range(len(shapes.networks)):
        if network_index == network:
            _run_network(buffers, atom, queue, vectors, pitch, network, shapes)


@triton.jit
def _run_network(
    buffers: KernelBuffers,
    atom: tl.tensor,
    queue: tl.tuple,
    vectors: tl.tensor,
    pitch: tl.tensor,
    network: tl.constexpr,
    shapes: tl.constexpr,
) -> None:
    depth: tl.constexpr = len(shapes.residual)
    record, mask = buffers.records + atom[:, None] * shapes.record_pitch, atom[:, None] >= 0
    height: tl.constexpr = atom.shape[0]
    blocks: tl.constexpr = shapes.networks[network]
    unrolled: tl.constexpr = blocks[0] if blocks[0] <= _MAX_UNROLLED_BLOCKS else 1
    lane, hidden, derivatives = tl.arange(0, _BLOCK)[None, :], (), ()
    energy = tl.zeros(atom.shape, tl.float32) + tl.load(vectors + (2 * depth + 1) * pitch)
    if shapes.pair_channel >= 0:
        pair_term = atom * shapes.record_pitch + (shapes.moments[0] + shapes.pair_channel)
        energy += tl.load(buffers.records + pair_term, atom >= 0, 0.0)

    for layer in tl.static_range(depth):
        biases = _load_vector(vectors + 2 * layer * pitch, blocks[layer + 1])
        gains = _load_vector(vectors + (2 * layer + 1) * pitch, len(biases))
        sums = _create_accumulators(height, len(biases))
        if layer == 0:
            for start in tl.range(0, blocks[0] * _BLOCK, _BLOCK, loop_unroll_factor=unrolled):
                column = start + lane
                features = tl.load(record + column, mask & (column < shapes.moments[0]), 0.0)
                halves = _split_float16(tl.where(column < shapes.features, features, 0.0))
                sums, queue = _add_products(sums, (halves,), queue)
        else:
            sums, queue = _add_products(sums, _split_blocks(hidden), queue)
        outputs, layer_derivatives = (), ()
        for k in tl.static_range(len(sums)):
            value, derivative = compute_activation(
                _combine_accumulators(sums[k]) + biases[k], shapes.tanh
            )
            outputs = outputs + (gains[k] * value,)
            layer_derivatives = layer_derivatives + (gains[k] * derivative,)
        hidden = _add_residual(outputs, hidden, shapes.residual[layer])
        derivatives = derivatives + (layer_derivatives,)

    gradients, terms = _load_vector(vectors + 2 * depth * pitch, len(hidden)), 0.0
    for k in tl.static_range(len(hidden)):
        terms += hidden[k] * gradients[k]
    for layer in tl.static_range(depth - 1, -1, -1):
        inputs = ()
        for k in tl.static_range(len(gradients)):
            inputs += (_split_float16(gradients[k] * derivatives[layer][k]),)
        if layer > 0:
            sums, queue = _add_products(_create_accumulators(height, blocks[layer]), inputs, queue)
            input_gradients = ()
            for k in tl.static_range(len(sums)):
                input_gradients += (_combine_accumulators(sums[k]),)
            gradients = _add_residual(input_gradients, gradients, shapes.residual[layer])
    for start in tl.range(0, blocks[0] * _BLOCK, _BLOCK, loop_unroll_factor=unrolled):
        last_sums, queue = _add_products(_create_accumulators(height, 1), inputs, queue)
        selected = mask & (start + lane < shapes.moments[0])
        tl.store(record + start + lane, _combine_accumulators(last_sums[0]), selected)
    tl.store(buffers.energies + atom, energy + tl.sum(terms, 1), atom >= 0)


@triton.jit
def _load_vector(address: tl.tensor, blocks: tl.constexpr) -> tuple:
    parts = ()
    for k in tl.static_range(blocks):
        parts += (tl.load(address + k * _BLOCK + tl.arange(0, _BLOCK))[None, :],)
    return parts


@triton.jit
def _add_residual(outputs: tl.tuple, inputs: tl.tuple, is_residual: tl.constexpr) -> tuple:
    sums = ()
    for k in tl.static_range(len(outputs)):
        sums += (outputs[k] + inputs[k] if is_residual else outputs[k],)
    return sums
