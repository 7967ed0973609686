"""A model's arrays, in the memory layout that the CPU kernels read."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from firedamp.backends.jit import aligned_copy, aligned_zeros, round_up
from firedamp.backends.simd import HALF, LANES, WIDE_REGISTERS
from firedamp.potential.architecture import GATE_INPUTS, LAYER_ARRAYS, Descriptor
from firedamp.potential.card import Member, ModelCard

# The outputs that a layer accumulates at once: enough to hide latency, and few enough to fit in
# registers. Without AVX-512, a Vec takes two or four registers.
PANEL = 16 if WIDE_REGISTERS else 4


SILU, TANH, LINEAR = range(3)
INPUTS, OUTPUTS, RESIDUAL, ACTIVATION = range(4)  # the columns of `PackedNetwork.layers`


class PackedNetwork(NamedTuple):
    """One network per element."""

    layers: np.ndarray  # [element, layer, 4]
    max_width: int  # the largest output count of any layer
    forward: np.ndarray  # [element, all] each layer's weights, bias and gain
    backward: np.ndarray  # [element, all] each layer's gain and transposed weights, last first


class ChannelLayout(NamedTuple):
    """Padded channel counts. Degrees 2 and 3 have few channels, so they use half-width vectors."""

    low_channels: int  # for l = 0 and for l = 1, padded to a multiple of LANES
    high_channels: int  # for l = 2 and for l = 3, padded to a multiple of HALF
    vector_column: int  # the table's first column for l = 1; those for l = 2 and l = 3 follow


def get_column_offsets(layout: ChannelLayout) -> tuple[int, int, int, int]:
    """Return the offsets of l = 1, 2 and 3 in a table row, and the end of l = 3."""
    quadrupole_column = layout.vector_column + layout.low_channels
    return (
        layout.vector_column,
        quadrupole_column,
        quadrupole_column + layout.high_channels,
        quadrupole_column + 2 * layout.high_channels,
    )


def get_moment_offsets(layout: ChannelLayout) -> tuple[int, int, int, int]:
    """Return the offsets of l = 1, 2 and 3 in an atom's moments [l, m, channel], and their end."""
    low, high, _ = layout
    return low, 4 * low, 4 * low + 5 * high, 4 * low + 12 * high


class PackedModel(NamedTuple):
    """One committee member, packed for the CPU kernels."""

    element_count: int
    spacing: float  # Å between knots
    table: np.ndarray  # [centre × neighbour element, knot, column]
    layout: ChannelLayout
    isolated_moments: np.ndarray  # [element, channel] of l = 0, for an atom with no neighbours
    scalars: int
    products: np.ndarray  # [block, all] moment offset, count, axis, channels, harmonics, ends
    cubic: int
    pair_channel: int  # -1 without a pair term
    network: PackedNetwork
    readout: np.ndarray  # [element, all] the bias, then the weights
    gate_count: int  # per atom, in table order; the gate inputs are the table columns after these
    gate_network: PackedNetwork


def pack_model(
    card: ModelCard, member: Member, descriptor: Descriptor | None = None
) -> PackedModel:
    """Pack `member`. For the result of `reduce_rank`, `descriptor` replaces that of `card`."""
    architecture, element_count = card.architecture, len(card.elements)
    descriptor = descriptor or architecture.descriptor
    column_indices, layout = compute_table_layout(descriptor)
    isolated_moments = aligned_zeros((element_count, layout.low_channels))
    isolated_moments[:, : descriptor.channels[0].size] = member.get("lone_moments", 0)
    feature_count = member["weights0"].shape[1]
    sizes = [(feature_count, *architecture.get_layer_widths(element)) for element in card.elements]
    activation = TANH if architecture.activation == "tanh" else SILU
    layer_options = [
        (architecture.is_residual(k), activation) for k in range(len(architecture.hidden))
    ]
    readouts = zip(member["readout_bias"], member["readout"], sizes, strict=True)
    end = get_column_offsets(layout)[-1]
    return PackedModel(
        element_count=element_count,
        spacing=architecture.spacing,
        table=aligned_copy(
            _scatter_columns(member["table"], column_indices, end + GATE_INPUTS * descriptor.gated)
        ),
        layout=layout,
        isolated_moments=isolated_moments,
        scalars=descriptor.scalars,
        products=_pack_products(descriptor, layout, member.get("product_ends")),
        cubic=descriptor.cubic,
        pair_channel=descriptor.channels[0].size - 1 if descriptor.pair_term else -1,
        network=_pack_network(member, "", sizes, layer_options),
        readout=_stack_rows(
            [
                [[bias], _pad_to_lanes(weights[: layer_sizes[-1]])]
                for bias, weights, layer_sizes in readouts
            ]
        ),
        gate_count=end * descriptor.gated,
        gate_network=_pack_gates(
            card, member, column_indices[: descriptor.moment_column_count], end
        ),
    )


def compute_table_layout(descriptor: Descriptor) -> tuple[np.ndarray, ChannelLayout]:
    """Return the padded table's column for each column of `descriptor`, and the layout."""
    scalars, vectors, *others = descriptor.channels
    low = round_up(max(scalars.size, vectors.size), LANES)
    high = round_up(max(channels.size for channels in others), HALF)
    layout = ChannelLayout(low, high, 0 if vectors == scalars else low)
    *starts, end = 0, *get_column_offsets(layout)
    column_indices = end + np.arange(descriptor.column_count) - descriptor.moment_column_count
    for (start, size), first_column in zip(descriptor.channels, starts, strict=True):
        column_indices[start : start + size] = range(first_column, first_column + size)
    return column_indices, layout


def _pack_products(
    descriptor: Descriptor, layout: ChannelLayout, ends: np.ndarray | None
) -> np.ndarray:
    """Channel a multiplies channels a to ends[a] - 1; without `ends`, all channels from a."""
    max_axis = max((block.axis for block in descriptor.products), default=0)
    rows = np.zeros((len(descriptor.products), 5 + max_axis), np.int64)
    for row, block in zip(rows, descriptor.products, strict=True):
        block_ends = row[5 : 5 + block.axis]
        block_ends[:] = descriptor.channels[block.degree].size if ends is None else ends
        product_count = (block_ends - np.arange(block.axis)).sum()
        width = layout.low_channels if block.degree < 2 else layout.high_channels
        row[:5] = (
            (0, *get_moment_offsets(layout))[block.degree],
            product_count,
            block.axis,
            width,
            block.components,
        )
    return rows


def _scatter_columns(array: np.ndarray, column_indices: np.ndarray, length: int) -> np.ndarray:
    scattered = np.zeros((*array.shape[:-1], length), np.float32)
    scattered[..., column_indices] = array
    return scattered


def _pack_gates(
    card: ModelCard, member: Member, column_indices: np.ndarray, gate_count: int
) -> PackedNetwork:
    sizes, element_count = card.architecture.gate_sizes, len(card.elements)
    if not sizes:
        return _pack_network(member, "gate_", [()] * element_count, [])
    hidden_count = len(sizes) - 2
    output_arrays = (f"gate_{name}{hidden_count}" for name in LAYER_ARRAYS)
    member = member | {
        name: _scatter_columns(member[name], column_indices, gate_count) for name in output_arrays
    }
    sizes = (*sizes[:-1], gate_count)
    return _pack_network(
        member, "gate_", [sizes] * element_count, [(0, SILU)] * hidden_count + [(0, LINEAR)]
    )


def _pack_network(
    member: Member,
    prefix: str,
    sizes: Sequence[Sequence[int]],
    layer_options: Sequence[tuple[int, int]],
) -> PackedNetwork:
    """Pack each element's layer `sizes`. `layer_options` holds each (RESIDUAL, ACTIVATION)."""
    layers = np.zeros((len(sizes), len(layer_options), 4), np.int64)
    forward: list[list] = [[] for _ in sizes]
    backward: list[list] = [[] for _ in sizes]
    for type_index, layer_sizes in enumerate(sizes):
        for layer, (inputs, width) in enumerate(pairwise(layer_sizes)):
            arrays = (
                member[f"{prefix}{name}{layer}"][type_index][..., :width] for name in LAYER_ARRAYS
            )
            weights, bias, gain = arrays
            padded = _pad_to_lanes(weights[:inputs])
            matrix = padded if layer else padded[:inputs]
            layers[type_index, layer] = *matrix.shape, *layer_options[layer]
            forward[type_index] += [
                _split_into_panels(matrix),
                _pad_to_lanes(bias),
                _pad_to_lanes(gain),
            ]
            backward[type_index][:0] = _pad_to_lanes(gain), _split_into_panels(padded.T)
    max_width = int(layers[..., OUTPUTS].max(initial=0))
    return PackedNetwork(layers, max_width, _stack_rows(forward), _stack_rows(backward))


def _stack_rows(parts: Sequence[Sequence]) -> np.ndarray:
    """Concatenate the `parts` of each row, and pad the rows to one aligned length."""
    joined = [np.concatenate([[], *row]) for row in parts]
    rows = aligned_zeros((len(joined), round_up(max(map(len, joined)), LANES)))
    for row, values in zip(rows, joined, strict=True):
        row[: len(values)] = values
    return rows


def _pad_to_lanes(array: np.ndarray) -> np.ndarray:
    return np.pad(array, [(0, -length % LANES) for length in array.shape])


def _split_into_panels(matrix: np.ndarray) -> np.ndarray:
    return matrix.reshape(len(matrix), -1, PANEL).swapaxes(0, 1).ravel()
