"""The gate network's forward and backward passes.

The energies need the gates of all atoms, and the backward pass needs the gate gradients from all
energies. So each is a separate pass over all tiles.
"""

from firedamp.backends.jit import kernel
from firedamp.backends.simd import (
    LANES,
    Pointer,
    dot,
    load,
    load_rows,
    splat,
    splat_rows,
    store,
    store_rows,
    take_integers,
    transpose,
    zero_rows,
)
from firedamp.potential.cpu.network import (
    Activations,
    get_output_gradients,
    run_backward,
    run_forward,
)
from firedamp.potential.cpu.packing import PackedModel
from firedamp.potential.cpu.pairs import (
    DERIVATIVES,
    WEIGHTS,
    Tile,
    get_pair_address,
    get_tile_table,
)

# Gate gradients are summed as fixed-point int32 with this many units per eV, so that the result
# does not depend on the assignment of tiles to threads. They stay far below the 1,024 eV limit.
GATE_GRADIENT_SCALE = 2.0**21


@kernel
def compute_gates(
    model: PackedModel, tile: Tile, sums: Pointer, activations: Activations, gates: Pointer
) -> None:
    """Fill the tile's rows of `gates` [slot, column]; `sums` [input, atom] keeps the inputs."""
    table, pitch = get_tile_table(model, tile) + model.gate_count, model.table.shape[2]
    for lane in range(LANES):
        total = splat(0)
        for pair in range(tile.pair_start[lane], tile.pair_start[lane + 1]):
            weights = splat_rows(zero_rows(4), get_pair_address(tile.blocks, pair) + WEIGHTS, LANES)
            total += dot(weights, load_rows(weights, table + tile.knots[pair], pitch))
        store(activations.outputs + LANES * lane, total)
    transpose(activations.outputs, LANES, sums, LANES)
    outputs = run_forward(model.gate_network, tile.type_index, sums, activations)
    store(outputs + LANES * model.pair_channel, 0)
    buffer = outputs + LANES * model.gate_count
    for column in range(0, model.gate_count, LANES):
        transpose(outputs + LANES * column, LANES, buffer, LANES)
        for lane in range(tile.size):
            store(gates + model.gate_count * tile.slots[lane] + column, load(buffer + LANES * lane))


@kernel
def backpropagate_gates(
    model: PackedModel, tile: Tile, gate_gradients: Pointer, activations: Activations, out: Pointer
) -> None:
    """Compute dE/d(neighbour sums) from the tile's `gate_gradients`, and reset those to zero.

    The result is `out` [atom, 16]. A further 16 × 16 floats after it are used as a buffer.
    """
    gradients, buffer = get_output_gradients(model.gate_network, activations), out + LANES * LANES
    store_rows(buffer, LANES, zero_rows(16))
    for column in range(0, model.gate_count, LANES):
        for lane in range(tile.size):
            fixed_point = take_integers(
                gate_gradients + model.gate_count * tile.slots[lane] + column
            )
            store(buffer + LANES * lane, fixed_point * (1 / GATE_GRADIENT_SCALE))
        transpose(buffer, LANES, gradients + LANES * column, LANES)
    store(gradients + LANES * model.pair_channel, 0)
    run_backward(model.gate_network, tile.type_index, activations, buffer)
    transpose(buffer, LANES, out, LANES)


@kernel
def compute_radial_gradients(
    model: PackedModel, tile: Tile, upstream: Pointer, out: Pointer
) -> None:
    """From `upstream` [atom, 16] = dE/d(neighbour sums), fill `out` [pair, 16] with dE/dr terms."""
    table, pitch = get_tile_table(model, tile) + model.gate_count, model.table.shape[2]
    for lane in range(tile.size):
        atom_gradient = load(upstream + LANES * lane)
        for pair in range(tile.pair_start[lane], tile.pair_start[lane + 1]):
            derivatives = splat_rows(
                zero_rows(4), get_pair_address(tile.blocks, pair) + DERIVATIVES, LANES
            )
            rows = load_rows(derivatives, table + tile.knots[pair], pitch)
            store(out + LANES * pair, atom_gradient * dot(derivatives, rows))
