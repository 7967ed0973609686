"""The forward and backward passes of one element's network, on activations [neuron, atom]."""

from math import e, log2
from typing import NamedTuple

from firedamp.backends.jit import inline, kernel
from firedamp.backends.simd import (
    LANES,
    WIDE_REGISTERS,
    Pointer,
    Rows,
    Vec,
    add_interleaved,
    add_scaled,
    concatenate_rows,
    exp2,
    interleave_rows,
    load,
    load_rows,
    pointer,
    splat,
    splat_rows,
    store,
    store_rows,
    zero_rows,
)
from firedamp.potential.cpu.packing import (
    ACTIVATION,
    INPUTS,
    LINEAR,
    OUTPUTS,
    PANEL,
    RESIDUAL,
    SILU,
    TANH,
    PackedModel,
    PackedNetwork,
)

_LOG2_E = log2(e)
_ACTIVATION_BATCH = 4 if WIDE_REGISTERS else 2  # neurons whose activations are computed together


class Activations(NamedTuple):
    """The buffers of one network.

    Consecutive layers' `outputs` and `gradients` are `pitch` floats apart. A force evaluation does
    not reuse them, so it sets `pitch` to 0 and all layers share one buffer.
    """

    outputs: Pointer
    gradients: Pointer
    pitch: int
    sums: Pointer  # [layer, max_width, atom] pre-activations, later their gradients
    derivatives: Pointer  # [layer, max_width, atom] for the backward pass; may alias `sums`


def get_derivatives_size(network: PackedNetwork) -> int:
    """Return the size of `Activations.derivatives` in floats. A final linear layer needs none."""
    return LANES * network.max_width * int((network.layers[0, :, ACTIVATION] != LINEAR).sum())


@inline
def _permute_accumulators(totals: Rows) -> Rows:
    """Interleave rows on wide registers only, where loads and not multiply-adds limit speed."""
    return interleave_rows(totals) if WIDE_REGISTERS else totals


@inline
def _add_input(totals: Rows, weights: Pointer, values: Vec) -> Rows:
    if WIDE_REGISTERS:
        return add_interleaved(totals, weights, values)
    return add_scaled(totals, splat_rows(totals, weights, 1), values)


@kernel
def _multiply_matrix(
    weights: Pointer,
    source: Pointer,
    input_count: int,
    target: Pointer,
    output_count: int,
    add_initial: int,
    initial: Pointer,
) -> Pointer:
    """Set target = weights @ source, plus `initial` if `add_initial`; return the weights' end."""
    for output in range(0, output_count, PANEL):
        totals = zero_rows(PANEL)
        if add_initial:
            totals = _permute_accumulators(load_rows(totals, initial + LANES * output, LANES))
        for row in range(input_count):
            totals = _add_input(totals, weights, load(source + LANES * row))
            weights += PANEL
        store_rows(target + LANES * output, LANES, _permute_accumulators(totals))
    return weights


@inline
def _compute_activation(x: Vec, activation: int) -> tuple[Vec, Vec]:
    """Return the value and derivative at `x` of the `activation`, TANH or SILU."""
    if activation == TANH:
        y = 2 / (1 + exp2(x * (-2 * _LOG2_E))) - 1
        return y, 1 - y * y
    sigmoid = 1 / (1 + exp2(x * -_LOG2_E))
    y = x * sigmoid
    return y, y + sigmoid * (1 - y)


@inline
def _load_neurons(layer: Pointer, neuron: int) -> Vec:
    return concatenate_rows(load_rows(zero_rows(_ACTIVATION_BATCH), layer + LANES * neuron, LANES))


@inline
def _broadcast_parameters(parameters: Pointer, neuron: int) -> Vec:
    return concatenate_rows(splat_rows(zero_rows(_ACTIVATION_BATCH), parameters + neuron, 1))


@inline
def _activate_layer(
    activation: int,
    shape: Pointer,
    biases: Pointer,
    sums: Pointer,
    source: Pointer,
    derivatives: Pointer,
    outputs: Pointer,
) -> None:
    """Apply bias, activation, gain and skip connection. The gains are stored after `biases`."""
    width, residual = shape[OUTPUTS], shape[RESIDUAL]
    for neuron in range(0, width, _ACTIVATION_BATCH):
        row = LANES * neuron
        value = _load_neurons(sums, neuron) + _broadcast_parameters(biases, neuron)
        if activation != LINEAR:
            value, derivative = _compute_activation(value, activation)
            store(derivatives + row, derivative)
        skip = (
            _load_neurons(source, neuron)
            if residual
            else concatenate_rows(zero_rows(_ACTIVATION_BATCH))
        )
        store(outputs + row, _broadcast_parameters(biases + width, neuron) * value + skip)


@inline
def get_layer_shape(network: PackedNetwork, type_index: int, layer: int) -> Pointer:
    """Return the address of the row of `network.layers` for `type_index` and `layer`."""
    return pointer(network.layers) + 4 * (type_index * network.layers.shape[1] + layer)


@inline
def get_output_gradients(network: PackedNetwork, activations: Activations) -> Pointer:
    """Return the address from which `run_backward` reads the gradient of the outputs."""
    return activations.gradients + activations.pitch * (network.layers.shape[1] - 1)


@kernel
def run_forward(
    network: PackedNetwork, type_index: int, source: Pointer, activations: Activations
) -> Pointer:
    """Run the network on `source` [input, atom]; return the address of its outputs."""
    weights = pointer(network.forward) + type_index * network.forward.shape[1]
    for layer in range(network.layers.shape[1]):
        shape = get_layer_shape(network, type_index, layer)
        outputs = activations.outputs + activations.pitch * layer
        width, activation = shape[OUTPUTS], shape[ACTIVATION]
        offset = LANES * network.max_width * layer
        sums, derivatives = activations.sums + offset, activations.derivatives + offset
        weights = _multiply_matrix(weights, source, shape[INPUTS], sums, width, 0, source)
        if activation == SILU:
            _activate_layer(SILU, shape, weights, sums, source, derivatives, outputs)
        else:
            _activate_layer(activation, shape, weights, sums, source, derivatives, outputs)
        weights += 2 * width
        source = outputs
    return source


@kernel
def run_backward(
    network: PackedNetwork, type_index: int, activations: Activations, input_gradients: Pointer
) -> None:
    """Backpropagate from `get_output_gradients` to `input_gradients` [input, atom]."""
    weights = pointer(network.backward) + type_index * network.backward.shape[1]
    gradients = get_output_gradients(network, activations)
    for layer in range(network.layers.shape[1] - 1, -1, -1):
        shape = get_layer_shape(network, type_index, layer)
        width, offset = shape[OUTPUTS], LANES * network.max_width * layer
        sums = activations.sums + offset
        derivatives = activations.derivatives + offset
        linear = shape[ACTIVATION] == LINEAR
        for neuron in range(width):
            row = LANES * neuron
            derivative = splat(1) if linear else load(derivatives + row)
            store(sums + row, weights[neuron] * derivative * load(gradients + row))
        target = gradients + -activations.pitch if layer else input_gradients
        weights = _multiply_matrix(
            weights + width, sums, width, target, shape[INPUTS], shape[RESIDUAL], gradients
        )
        gradients = target


@kernel
def evaluate_energy_network(
    model: PackedModel,
    type_index: int,
    features: Pointer,
    feature_gradients: Pointer,
    activations: Activations,
) -> Vec:
    """Return the atomic energies in eV. Fills `feature_gradients`, which may alias `features`."""
    network, readout = model.network, pointer(model.readout) + type_index * model.readout.shape[1]
    outputs = run_forward(network, type_index, features, activations)
    gradients = get_output_gradients(network, activations)
    energies = splat(readout[0])
    for neuron in range(get_layer_shape(network, type_index, network.layers.shape[1] - 1)[OUTPUTS]):
        energies += readout[1 + neuron] * load(outputs + LANES * neuron)
        store(gradients + LANES * neuron, readout[1 + neuron])
    run_backward(network, type_index, activations, feature_gradients)
    return energies
