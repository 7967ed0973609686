"""A model's compile-time sizes, and its arrays in the layout that the GPU kernels read."""

from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from firedamp.backends.cuda.device import Device, to_device
from firedamp.backends.jit import round_up
from firedamp.potential.architecture import (
    GATE_INPUTS,
    LAYER_ARRAYS,
    Descriptor,
    get_product_indices,
)
from firedamp.potential.card import Member, ModelCard
from firedamp.potential.low_rank import reduce_rank
from firedamp.utils.errors import InputError

BLOCK = 64  # the side of the square blocks into which a network's matrices are split
PREFETCH_DEPTH = 4  # blocks that are prefetched while one is multiplied
LOW_SCALE = 2048.0  # float32 = high + low / LOW_SCALE with two float16 values, to 22 bits
_MAX_BLOCKS = 400  # in one network; the kernel unrolls them all


class KernelShapes(NamedTuple):
    """Compile-time sizes. Channels are padded to a power of two of *lanes*; tuples run over l."""

    element_count: int
    intervals: int
    spacing: float
    sizes: tuple[int, ...]
    lanes: tuple[int, ...]
    columns: tuple[int, ...]  # each degree's offset in a row of the table or of the gates
    gate_count: int  # per atom; the gate inputs are the table columns after these; 0 without gates
    table_pitch: int
    moments: tuple[int, ...]  # each degree's offset in an atom's record, after the features
    record_pitch: int
    features: int
    scalars: int
    products: tuple[tuple[int, int, int, int], ...]  # degree, components, axis, first feature
    cubic: int
    cubic_lanes: int
    pair_channel: int  # -1 without a pair term
    gate_layers: tuple[int, ...]  # lanes of the gate network's inputs, then of each layer
    networks: tuple[tuple[int, ...], ...]  # distinct networks: blocks of inputs and of each layer
    residual: tuple[bool, ...]
    tanh: bool


class DeviceWeights(NamedTuple):
    """One committee member's arrays on the device."""

    table: Any  # [centre × neighbour element, knot, column]
    isolated_moments: Any  # [element, lane]
    gate_weights: Any  # [element, all] each layer's matrix, bias, gain and transposed matrix
    matrices: Any  # [element, block, high or low, all] forward pass, then backward pass
    block_count: int
    vectors: Any  # [element, layer, bias or gain, neuron]; last, the readout and its bias
    neuron_count: int
    network_indices: Any  # [element] index in `KernelShapes.networks`


def upload_model(
    device: Device, card: ModelCard, member: Member
) -> tuple[KernelShapes, DeviceWeights]:
    """Compress `member`, pack it and copy it to `device`.

    Raises:
        InputError: If its networks exceed `_MAX_BLOCKS` matrix blocks.
    """
    descriptor, member = reduce_rank(card, member)
    member = member | {"weights0": _expand_pruned_products(descriptor, member)}
    shapes, column_indices = _compute_shapes(card, descriptor)
    type_indices = range(len(card.elements))
    sizes = [
        (descriptor.feature_count, *card.architecture.get_layer_widths(name))
        for name in card.elements
    ]
    matrices = [
        _pack_matrix_blocks(member, type_index, sizes[type_index]) for type_index in type_indices
    ]
    block_count = max(map(len, matrices)) + PREFETCH_DEPTH
    neuron_count = round_up(max(card.architecture.hidden), BLOCK)
    if block_count > _MAX_BLOCKS:
        raise InputError(
            f"This model's networks are too wide for the GPU: they need {block_count} matrix "
            f'blocks, and the limit is {_MAX_BLOCKS}. Use `device="cpu"`.'
        )
    gate_weights = np.array(
        [
            _pack_gate_weights(shapes, member, type_index, column_indices)
            for type_index in type_indices
        ]
    )
    isolated = member.get("lone_moments", np.zeros((len(type_indices), 0)))
    return shapes, DeviceWeights(
        table=to_device(
            device, _scatter_columns(member["table"], column_indices, shapes.table_pitch), "f4"
        ),
        isolated_moments=to_device(
            device, _pad_to_shape(isolated, (len(type_indices), shapes.lanes[0])), "f4"
        ),
        gate_weights=to_device(device, gate_weights, "f4"),
        matrices=to_device(
            device, [_pad_to_shape(m, (block_count, *m.shape[1:])) for m in matrices], "f2"
        ),
        block_count=block_count,
        vectors=to_device(
            device, [_pack_vectors(member, k, sizes[k], neuron_count) for k in type_indices], "f4"
        ),
        neuron_count=neuron_count,
        network_indices=to_device(
            device, [shapes.networks.index(_count_blocks(s)) for s in sizes], "i4"
        ),
    )


def _count_lanes(size: int) -> int:
    return 1 << (max(size, 4) - 1).bit_length()


def _count_blocks(sizes: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(round_up(size, BLOCK) // BLOCK for size in sizes)


def _compute_shapes(card: ModelCard, descriptor: Descriptor) -> tuple[KernelShapes, np.ndarray]:
    """Return the sizes, and the padded table's column for each column of `descriptor`."""
    architecture = card.architecture
    used = descriptor.channels[: max(l for l, c in enumerate(descriptor.channels) if c.size) + 1]
    lanes = tuple(_count_lanes(channels.size) for channels in used)
    distinct = list(dict.fromkeys(used))
    *starts, end = accumulate((_count_lanes(channels.size) for channels in distinct), initial=0)
    end = round_up(end, 16)
    column_indices = [start + np.arange(c.size) for start, c in zip(starts, distinct, strict=True)]
    *moments, record_size = accumulate(
        ((2 * l + 1) * count for l, count in enumerate(lanes)),
        initial=round_up(descriptor.feature_count, 16),
    )
    counts = (len(get_product_indices(p.axis, used[p.degree].size)) for p in descriptor.products)
    block_offsets = zip(
        descriptor.products, accumulate(counts, initial=descriptor.scalars), strict=False
    )
    networks = (
        _count_blocks((descriptor.feature_count, *architecture.get_layer_widths(e)))
        for e in card.elements
    )
    gate_inputs = GATE_INPUTS * descriptor.gated
    shapes = KernelShapes(
        element_count=len(card.elements),
        intervals=architecture.intervals,
        spacing=architecture.spacing,
        sizes=tuple(channels.size for channels in used),
        lanes=lanes,
        columns=tuple(starts[distinct.index(channels)] for channels in used),
        gate_count=end * descriptor.gated,
        table_pitch=end + gate_inputs,
        moments=tuple(moments),
        record_pitch=round_up(record_size, 16),
        features=descriptor.feature_count,
        scalars=descriptor.scalars,
        products=tuple((p.degree, p.components, p.axis, first) for p, first in block_offsets),
        cubic=descriptor.cubic,
        cubic_lanes=_count_lanes(descriptor.cubic),
        pair_channel=used[0].size - 1 if descriptor.pair_term else -1,
        gate_layers=tuple(map(_count_lanes, (*architecture.gate_sizes[:-1], end))),
        networks=tuple(dict.fromkeys(networks)),
        residual=tuple(map(architecture.is_residual, range(len(architecture.hidden)))),
        tanh=architecture.activation == "tanh",
    )
    return shapes, np.concatenate([*column_indices, end + np.arange(gate_inputs)])


def _expand_pruned_products(descriptor: Descriptor, member: Member) -> np.ndarray:
    """Return the first layer's weights, with zeros for the products that `reduce_rank` pruned."""
    weights, ends = member["weights0"], member.get("product_ends")
    if ends is None:
        return weights
    rank = descriptor.channels[0].size
    expanded = np.zeros((len(weights), descriptor.feature_count, weights.shape[2]))
    expanded[:, (np.arange(rank) < ends[:, None]).ravel()[get_product_indices(len(ends), rank)]] = (
        weights
    )
    return expanded


def _pad_to_shape(array: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    return np.pad(
        array,
        [(0, padded_size - size) for size, padded_size in zip(array.shape, shape, strict=True)],
    )


def _scatter_columns(array: np.ndarray, column_indices: np.ndarray, length: int) -> np.ndarray:
    scattered = np.zeros((*array.shape[:-1], length))
    scattered[..., column_indices[: array.shape[-1]]] = array
    return scattered


def _pack_gate_weights(
    shapes: KernelShapes, member: Member, type_index: int, column_indices: np.ndarray
) -> np.ndarray:
    parts = [np.zeros(0)]
    for layer, (inputs, width) in enumerate(pairwise(shapes.gate_layers)):
        weights, bias, gain = (member[f"gate_{name}{layer}"][type_index] for name in LAYER_ARRAYS)
        rows = np.vstack([_pad_to_shape(weights, (inputs, len(bias))), bias, gain])
        if layer == len(shapes.gate_layers) - 2:
            rows = _scatter_columns(rows, column_indices, width)
            rows[:, shapes.pair_channel] = 0
            rows[:-1] *= rows[-1]  # the layer is linear, so it can absorb its gain
        rows = _pad_to_shape(rows, (inputs + 2, width))
        parts += [rows.ravel(), rows[:inputs].T.ravel()]
    return np.concatenate(parts)


def _pack_vectors(
    member: Member, type_index: int, sizes: tuple[int, ...], neuron_count: int
) -> np.ndarray:
    vectors = np.zeros((len(sizes), 2, neuron_count))
    for layer, width in enumerate(sizes[1:]):
        for row, name in enumerate(("bias", "gain")):
            vectors[layer, row, :width] = member[f"{name}{layer}"][type_index][:width]
    vectors[-1, 0, : sizes[-1]] = member["readout"][type_index][: sizes[-1]]
    vectors[-1, 1, 0] = member["readout_bias"][type_index]
    return vectors


def _pack_matrix_blocks(member: Member, type_index: int, sizes: tuple[int, ...]) -> np.ndarray:
    """Return [block, high or low, all], in order of use and in tensor-core register layout."""
    layers = [
        _pad_to_shape(
            member[f"weights{k}"][type_index][:rows, :width], tuple(BLOCK * n for n in blocks)
        )
        for k, ((rows, width), blocks) in enumerate(
            zip(pairwise(sizes), pairwise(_count_blocks(sizes)), strict=True)
        )
    ]
    grids = [
        matrix.reshape(-1, 2, 4, 4, 2, matrix.shape[1] // BLOCK, BLOCK).transpose(
            5, 0, 1, 6, 3, 2, 4
        )
        for matrix in (*layers, *(matrix.T for matrix in reversed(layers)))
    ]
    grids[0] = grids[0].swapaxes(0, 1)  # the first layer iterates over feature blocks outermost
    flat_blocks = np.concatenate([grid.reshape(-1, BLOCK * BLOCK) for grid in grids])
    high = flat_blocks.astype(np.float16)
    return np.stack([high, (flat_blocks - high) * LOW_SCALE], axis=1)
