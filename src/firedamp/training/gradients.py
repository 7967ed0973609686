"""The kernels that only training needs: a tile's gradients in the weights and the radial table.

`coefficients` [lane] weight each atom's energy in the sum that is differentiated.
"""

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

import numpy as np

from firedamp.backends.jit import aligned_zeros, inline, kernel, round_up
from firedamp.backends.simd import (
    HALF,
    LANES,
    Pointer,
    Vec,
    add_scaled,
    load,
    load_rows,
    multiply_rows,
    pointer,
    prefetch,
    repeat_four,
    row_sums,
    scale_rows,
    splat_rows,
    store,
    store_rows,
    transpose,
    zero_halves,
    zero_rows,
)
from firedamp.potential.cpu.moments import (
    PairColumns,
    backpropagate_gating,
    contract_harmonics,
    get_atom_pitch,
    get_column_offsets,
    get_moment_offsets,
    get_pair_columns,
)
from firedamp.potential.cpu.network import Activations, get_layer_shape
from firedamp.potential.cpu.packing import (
    INPUTS,
    OUTPUTS,
    PANEL,
    RESIDUAL,
    PackedModel,
    PackedNetwork,
)
from firedamp.potential.cpu.pairs import WEIGHTS, Tile, get_pair_address
from firedamp.potential.cpu.passes import TileScratch

BIAS, GAIN, READOUT = range(3)  # the gradient in the gain is stored multiplied by the gain


class GradientBuffers(NamedTuple):
    """Accumulators for a network's gradients. The model's arrays may have unused neurons."""

    weights: np.ndarray  # [element, input, neuron] for one layer after another
    layers: np.ndarray  # [layer, 3] its start in `weights`, input count and neuron count
    vectors: np.ndarray  # [element, layer, 3, neuron]
    scratch: np.ndarray  # one layer's pre-activation gradients, then a [16, 16] block

    def get_layer_weights(self, layer: int) -> np.ndarray:
        """Return a view [element, input, neuron] of one layer's gradients."""
        start, input_count, neuron_count = self.layers[layer]
        shape = len(self.vectors), input_count, neuron_count
        return self.weights[start : start + prod(shape)].reshape(shape)


def allocate_gradient_buffers(
    network: PackedNetwork, shapes: Sequence[tuple[int, ...]]
) -> GradientBuffers:
    """Return zeroed buffers. `shapes` are those of the model's weights, layer by layer."""
    layers, end = np.zeros((len(shapes), 3), np.int64), 0
    for layer, (element_count, input_count, width) in enumerate(shapes):
        neuron_count = round_up(max(width, network.layers[:, layer, OUTPUTS].max()), LANES)
        layers[layer] = end, input_count, neuron_count
        end += element_count * input_count * neuron_count
    max_width = int(layers[:, 2].max(initial=0))
    return GradientBuffers(
        weights=aligned_zeros((end + PANEL * max_width,)),  # the last panel may overrun the end
        layers=layers,
        vectors=aligned_zeros((*network.layers.shape[:2], 3, max_width)),
        scratch=aligned_zeros((max_width + LANES, LANES)),
    )


@kernel
def add_network_gradients(
    network: PackedNetwork,
    type_index: int,
    source: Pointer,
    activations: Activations,
    coefficients: Vec,
    buffers: GradientBuffers,
) -> None:
    """Add to `buffers`, after the backward pass of the network whose inputs are at `source`."""
    rows, pitch, atom_major = zero_rows(16), buffers.vectors.shape[3], pointer(buffers.scratch)
    for layer in range(len(buffers.layers)):
        shape = get_layer_shape(network, type_index, layer)
        vectors = pointer(buffers.vectors) + (type_index * len(buffers.layers) + layer) * 3 * pitch
        for neuron in range(0, shape[OUTPUTS], LANES):
            offset, out = activations.pitch * layer + LANES * neuron, vectors + neuron
            deltas = scale_rows(load_rows(rows, activations.sums + offset, LANES), coefficients)
            _accumulate(out + BIAS * pitch, row_sums(deltas))
            store_rows(atom_major + LANES * pitch, LANES, deltas)
            transpose(atom_major + LANES * pitch, LANES, atom_major + LANES * neuron, LANES)
            outputs = load_rows(rows, activations.outputs + offset, LANES)
            _accumulate(out + READOUT * pitch, row_sums(scale_rows(outputs, coefficients)))
            if shape[RESIDUAL]:
                outputs = add_scaled(outputs, load_rows(rows, source + LANES * neuron, LANES), -1)
            gradients = load_rows(rows, activations.gradients + offset, LANES)
            _accumulate(
                out + GAIN * pitch,
                row_sums(scale_rows(multiply_rows(outputs, gradients), coefficients)),
            )

        start, input_count, neuron_count = (
            buffers.layers[layer, 0],
            buffers.layers[layer, 1],
            buffers.layers[layer, 2],
        )
        weights = pointer(buffers.weights) + (start + type_index * input_count * neuron_count)
        _add_products(
            source,
            min(input_count, shape[INPUTS]),
            atom_major,
            shape[OUTPUTS],
            weights,
            neuron_count,
        )
        source = activations.outputs + activations.pitch * layer


@inline
def _add_products(
    source: Pointer, input_count: int, deltas: Pointer, neuron_count: int, out: Pointer, pitch: int
) -> None:
    """Add `source` [input, atom] times `deltas` [vector, atom, 16] to `out` [input, neuron].

    A wide layer's gradients are not in cache, so this goes through them in order, a panel of
    rows at a time.
    """
    for start in range(0, input_count, PANEL):
        panel, next_panel = out + start * pitch, out + (start + PANEL) * pitch
        for neuron in range(0, neuron_count, LANES):
            for _ in range(PANEL):
                prefetch(next_panel)
                next_panel += LANES
            totals = load_rows(zero_rows(PANEL), panel + neuron, pitch)
            for atom in range(LANES):
                values = splat_rows(totals, source + (LANES * start + atom), LANES)
                totals = add_scaled(totals, values, load(deltas + LANES * (neuron + atom)))
            store_rows(panel + neuron, pitch, totals)


@inline
def _accumulate(target: Pointer, vector: Vec) -> None:
    store(target, load(target) + vector)


@kernel
def add_table_gradients(
    model: PackedModel,
    tile: Tile,
    gates: Pointer,
    gate_gradients: Pointer,
    scratch: TileScratch,
    coefficients: Pointer,
    table: np.ndarray,
) -> None:
    """Add to `table`, which has the layout of the model's, and to `gate_gradients`."""
    rows = pointer(table) + tile.type_index * (table.size // model.element_count)
    low, high, _ = layout = model.layout
    (m1, m2, m3, _), (c1, c2, c3, _) = get_moment_offsets(layout), get_column_offsets(layout)
    for lane in range(tile.size):
        g, coefficient = scratch.atom_major + get_atom_pitch(layout) * lane, coefficients[lane]
        for index in range(tile.pair_start[lane], tile.pair_start[lane + 1]):
            columns = get_pair_columns(model, tile, index, model.gate_count, gates, gate_gradients)
            row = rows + tile.knots[index]
            for c in range(0, low, LANES):
                g1 = load_rows(zero_rows(3), g + (m1 + c), low)
                _add_columns(columns, c, load(g + c), coefficient, row)
                _add_columns(columns, c1 + c, contract_harmonics(g1, columns), coefficient, row)
            for c in range(0, high, HALF):
                g2 = load_rows(zero_halves(5), g + (m2 + c), high)
                g3 = load_rows(zero_halves(7), g + (m3 + c), high)
                _add_columns(columns, c2 + c, contract_harmonics(g2, columns), coefficient, row)
                _add_columns(columns, c3 + c, contract_harmonics(g3, columns), coefficient, row)


@kernel
def add_gate_table_gradients(
    model: PackedModel, tile: Tile, upstream: Pointer, coefficients: Pointer, table: np.ndarray
) -> None:
    """Add to the columns of `table` from which the gate network's inputs are summed."""
    rows = pointer(table) + tile.type_index * (table.size // model.element_count) + model.gate_count
    for lane in range(tile.size):
        gradient = load(upstream + LANES * lane) * coefficients[lane]
        for index in range(tile.pair_start[lane], tile.pair_start[lane + 1]):
            _add_to_knots(
                rows + tile.knots[index],
                table.shape[2],
                get_pair_address(tile.blocks, index),
                gradient,
            )


@inline
def _add_columns(
    columns: PairColumns, column: int, gradient: Vec, coefficient: float, row: Pointer
) -> None:
    _add_to_knots(
        row + column,
        columns.pitch,
        columns.pair,
        backpropagate_gating(columns, column, gradient)[0] * coefficient,
    )


@inline
def _add_to_knots(row: Pointer, pitch: int, pair: Pointer, gradient: Vec) -> None:
    weights = splat_rows(repeat_four(gradient), pair + WEIGHTS, LANES)
    store_rows(row, pitch, add_scaled(load_rows(weights, row, pitch), weights, gradient))
