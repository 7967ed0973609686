"""The CPU force kernel applied to a batch, and its gradients in the weights and the radial table.

A loss on forces needs the gradient of v·∂E/∂x in the weights, where v is the loss's gradient in the
forces. That is a central difference of two gradients of the energy alone, with the atoms displaced
along v and along -v.
"""

from typing import NamedTuple

import numpy as np
from numba import intp

from firedamp.backends.jit import aligned_zeros, entry, inline, kernel, round_up
from firedamp.backends.simd import LANES, Pointer, load, pointer, splat, store, store_quads
from firedamp.potential.cpu.gates import backpropagate_gates, compute_gates
from firedamp.potential.cpu.network import Activations
from firedamp.potential.cpu.packing import PackedModel, PackedNetwork
from firedamp.potential.cpu.pairs import Tile, compute_pair_basis
from firedamp.potential.cpu.passes import (
    TileScratch,
    add_direct_forces,
    add_gate_forces,
    compute_scratch_offsets,
    compute_tile_energies,
    get_layers_size,
    get_network_buffer_size,
    get_scratch,
)
from firedamp.training.gradients import (
    GradientBuffers,
    add_gate_table_gradients,
    add_network_gradients,
    add_table_gradients,
)

_MAX_DISPLACEMENT = 0.004  # Å; the rounding and truncation errors are then both under 0.1%
_TILE_HEADER_SIZE = 3 * LANES  # entries for a tile's slots and pair starts


class TiledBatch(NamedTuple):
    """A batch whose atoms are sorted by element, and whose pairs are sorted by centre."""

    atom_types: np.ndarray  # [atom]
    frame_indices: np.ndarray  # [atom]
    tiles: np.ndarray  # [tile, 2] first atom, atom count
    pairs: np.ndarray  # [atom, 2] first pair, pair count
    neighbour: np.ndarray  # [pair]
    vectors: np.ndarray  # [pair, 3] Å


class TrainingWorkspace(NamedTuple):
    """The buffers of the kernels."""

    offsets: np.ndarray  # of the parts of `scratch`
    scratch: np.ndarray
    knots: np.ndarray  # [pair]
    indices: np.ndarray  # [tile, all] slots, pair starts, neighbour slots
    quads: np.ndarray  # [tile, pair, 4]
    gate_layers: np.ndarray  # [tile, 4, all] the inputs, then the parts of `Activations`
    gates: np.ndarray  # [atom, column]
    gate_gradients: np.ndarray


def allocate_workspace(model: PackedModel, atom_count: int, max_pairs: int) -> TrainingWorkspace:
    """Return buffers for `atom_count` atoms, with up to `max_pairs` pairs in a tile."""
    pair_capacity = round_up(max_pairs + 2 * LANES, LANES)
    tile_count = atom_count // LANES + model.element_count
    offsets = compute_scratch_offsets(model, pair_capacity, keep_layers=True)
    return TrainingWorkspace(
        offsets=offsets,
        scratch=aligned_zeros((offsets[-1],)),
        knots=aligned_zeros((pair_capacity,), np.int32),
        indices=aligned_zeros((tile_count, _TILE_HEADER_SIZE + pair_capacity), np.int32),
        quads=aligned_zeros((tile_count, pair_capacity, 4)),
        gate_layers=aligned_zeros((tile_count, 4, get_layers_size(model.gate_network))),
        gates=aligned_zeros((atom_count, model.gate_count)),
        gate_gradients=aligned_zeros((atom_count, model.gate_count), np.int32),
    )


@inline
def _get_scratch(workspace: TrainingWorkspace) -> TileScratch:
    return get_scratch(pointer(workspace.scratch), workspace.offsets)


@inline
def _get_tile(batch: TiledBatch, index: int, workspace: TrainingWorkspace) -> Tile:
    slots = pointer(workspace.indices) + index * workspace.indices.shape[1]
    quads = pointer(workspace.quads) + 4 * index * workspace.quads.shape[1]
    type_index, size = intp(batch.atom_types[batch.tiles[index, 0]]), batch.tiles[index, 1]
    blocks, knots = _get_scratch(workspace).blocks, pointer(workspace.knots)
    return Tile(
        type_index, size, slots, slots + LANES, slots + _TILE_HEADER_SIZE, quads, blocks, knots
    )


@inline
def _get_activations(network: PackedNetwork, start: Pointer, buffer_size: int) -> Activations:
    sums = start + 2 * buffer_size
    return Activations(start, start + buffer_size, LANES * network.max_width, sums, sums)


@inline
def _get_energy_activations(model: PackedModel, workspace: TrainingWorkspace) -> Activations:
    return _get_activations(
        model.network, _get_scratch(workspace).network, get_network_buffer_size(workspace.offsets)
    )


@inline
def _get_gate_activations(
    model: PackedModel, index: int, workspace: TrainingWorkspace
) -> tuple[Pointer, Activations]:
    buffer_size = workspace.gate_layers.shape[2]
    sums = pointer(workspace.gate_layers) + 4 * buffer_size * index
    return sums, _get_activations(model.gate_network, sums + buffer_size, buffer_size)


@kernel
def _fill_tiles(
    model: PackedModel,
    batch: TiledBatch,
    displacements: Pointer,
    sign: float,
    workspace: TrainingWorkspace,
) -> None:
    """Fill the tiles with the pairs at `sign` times the displacements, and compute the gates."""
    for index in range(len(batch.tiles)):
        tile, count = _get_tile(batch, index, workspace), 0
        for lane in range(LANES):
            centre = batch.tiles[index, 0] + lane
            tile.pair_start[lane], tile.slots[lane] = count, centre
            if lane >= tile.size:
                continue
            start = batch.pairs[centre, 0]
            for pair in range(start, start + batch.pairs[centre, 1]):
                tile.neighbour_slots[count] = neighbour = batch.neighbour[pair]
                quad = tile.quads + 4 * count
                for axis in range(3):
                    shift = displacements[3 * neighbour + axis] - displacements[3 * centre + axis]
                    quad[axis] = batch.vectors[pair, axis] + np.float32(sign) * shift
                quad[3] = batch.atom_types[neighbour]
                count += 1
        tile.pair_start[LANES], padding = count, splat(100)
        store_quads(tile.quads + 4 * count, (padding, padding, padding))
        if model.gate_count:
            compute_pair_basis(model, tile, intp(0))
            sums, activations = _get_gate_activations(model, index, workspace)
            compute_gates(model, tile, sums, activations, pointer(workspace.gates))


@entry
def predict_batch(
    model: PackedModel,
    batch: TiledBatch,
    workspace: TrainingWorkspace,
    displacements: np.ndarray,
    energies: np.ndarray,
    forces: np.ndarray,
) -> None:
    """Fill `energies` [atom + 16] in eV, and add to `forces` [atom, 4] in eV/Å and float64."""
    scratch, gates, gradients = (
        _get_scratch(workspace),
        pointer(workspace.gates),
        pointer(workspace.gate_gradients),
    )
    _fill_tiles(model, batch, pointer(displacements), 0.0, workspace)
    for index in range(len(batch.tiles)):
        tile = _get_tile(batch, index, workspace)
        compute_pair_basis(model, tile, intp(1))
        tile_energies = compute_tile_energies(
            model, tile, gates, scratch, _get_energy_activations(model, workspace)
        )
        store(pointer(energies) + tile.slots[0], tile_energies)
        add_direct_forces(model, tile, gates, gradients, scratch, pointer(forces))
    for index in range(len(batch.tiles) if model.gate_count else 0):
        tile, activations = (
            _get_tile(batch, index, workspace),
            _get_gate_activations(model, index, workspace)[1],
        )
        compute_pair_basis(model, tile, intp(0))
        add_gate_forces(model, tile, gradients, activations, scratch, pointer(forces))


@inline
def _gather_coefficients(tile: Tile, coefficients: Pointer, out: Pointer) -> Pointer:
    for lane in range(LANES):
        out[lane] = coefficients[tile.slots[lane]] * (lane < tile.size)
    return out


@entry
def backpropagate(
    model: PackedModel,
    batch: TiledBatch,
    workspace: TrainingWorkspace,
    displacements: np.ndarray,
    coefficients: np.ndarray,
    table: np.ndarray,
    buffers: GradientBuffers,
    gate_buffers: GradientBuffers,
) -> None:
    """Add the gradient of Σ coefficient × atomic energy to `table` and the two buffers.

    `coefficients` [2, atom + 16] apply at plus and minus `displacements` [atom, 3]. The atoms of
    a frame must have the same coefficient.
    """
    scratch, gates, gradients = (
        _get_scratch(workspace),
        pointer(workspace.gates),
        pointer(workspace.gate_gradients),
    )
    for side in range(2):
        _fill_tiles(model, batch, pointer(displacements), 1.0 - 2 * side, workspace)
        side_coefficients = pointer(coefficients) + side * coefficients.shape[1]
        for index in range(len(batch.tiles)):
            tile, activations = (
                _get_tile(batch, index, workspace),
                _get_energy_activations(model, workspace),
            )
            by_lane = _gather_coefficients(tile, side_coefficients, scratch.pair_forces)
            compute_pair_basis(model, tile, intp(1))
            compute_tile_energies(model, tile, gates, scratch, activations)
            features = scratch.features
            add_network_gradients(
                model.network, tile.type_index, features, activations, load(by_lane), buffers
            )
            add_table_gradients(model, tile, gates, gradients, scratch, by_lane, table)
        for index in range(len(batch.tiles) if model.gate_count else 0):
            tile, network = _get_tile(batch, index, workspace), model.gate_network
            by_lane = _gather_coefficients(tile, side_coefficients, scratch.pair_forces)
            sums, activations = _get_gate_activations(model, index, workspace)
            compute_pair_basis(model, tile, intp(0))
            backpropagate_gates(model, tile, gradients, activations, scratch.moments)
            add_network_gradients(
                network, tile.type_index, sums, activations, load(by_lane), gate_buffers
            )
            add_gate_table_gradients(model, tile, scratch.moments, by_lane, table)


@entry
def compute_displacements(
    frame_indices: np.ndarray,
    energy_gradients: np.ndarray,
    force_gradients: np.ndarray,
    frame_scales: np.ndarray,
    displacements: np.ndarray,
    coefficients: np.ndarray,
) -> None:
    """Fill `displacements` and `coefficients` for `backpropagate`, from a loss's gradients.

    Those are in the energies [atom] and in the forces [atom, 3]. `frame_scales` [frame + 1] must
    hold zeros.
    """
    for atom in range(len(frame_indices)):
        for axis in range(3):
            frame_scales[frame_indices[atom]] = max(
                frame_scales[frame_indices[atom]],
                abs(force_gradients[atom, axis]) / _MAX_DISPLACEMENT,
            )
    for atom in range(len(frame_indices)):
        scale = frame_scales[frame_indices[atom]]
        coefficients[0, atom] = (energy_gradients[atom] - scale) / 2
        coefficients[1, atom] = (energy_gradients[atom] + scale) / 2
        for axis in range(3):
            displacements[atom, axis] = force_gradients[atom, axis] / scale if scale else 0.0
