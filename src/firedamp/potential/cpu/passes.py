"""The sequence of stages for one tile, which dynamics and training share."""

from typing import NamedTuple

import numpy as np

from firedamp.backends.jit import inline, kernel, round_up
from firedamp.backends.simd import LANES, Pointer, Vec, load
from firedamp.potential.cpu.gates import backpropagate_gates, compute_radial_gradients
from firedamp.potential.cpu.invariants import compute_features, compute_moment_gradients
from firedamp.potential.cpu.moments import (
    compute_pair_gradients,
    sum_moments,
    transpose_to_atoms_first,
    transpose_to_atoms_last,
)
from firedamp.potential.cpu.network import Activations, evaluate_energy_network
from firedamp.potential.cpu.packing import INPUTS, PackedModel, PackedNetwork, get_moment_offsets
from firedamp.potential.cpu.pairs import BLOCK, Tile, compute_pair_forces, scatter_forces


class TileScratch(NamedTuple):
    """One thread's scratch buffers for a tile."""

    blocks: Pointer
    partials: Pointer  # [pair, 16]
    pair_forces: Pointer  # [pair, 4]
    atom_major: Pointer  # [atom, l, m, channel] the moments, later their gradients
    moments: Pointer
    moment_gradients: Pointer  # [l, m, channel, atom]; unused lanes stay zero
    features: Pointer
    feature_gradients: Pointer
    network: Pointer


def compute_scratch_offsets(
    model: PackedModel, pair_capacity: int, *, keep_layers: bool
) -> np.ndarray:
    """Return the offset in floats of each `TileScratch` buffer, and the total size.

    Args:
        model: The packed model.
        pair_capacity: The maximum number of pairs of a tile, including padding.
        keep_layers: Whether to keep the features for training. Otherwise their gradients overwrite
            them.
    """
    moments_size = LANES * (get_moment_offsets(model.layout)[-1] + LANES)
    features_size = LANES * round_up(model.network.layers[0, 0, INPUTS], LANES)
    network_size = 3 * max(get_layers_size(model.network), get_layers_size(model.gate_network))
    sizes = [
        BLOCK * pair_capacity // LANES,
        LANES * pair_capacity,
        4 * pair_capacity,
        moments_size,
        moments_size,
        moments_size,
    ]
    sizes += [features_size * keep_layers, features_size, network_size]
    return np.cumsum([0, *sizes])


def get_layers_size(network: PackedNetwork) -> int:
    """Return the floats for one value per neuron and atom, padded for reads of 16 rows."""
    return LANES * (network.layers.shape[1] * network.max_width + LANES)


@inline
def get_network_buffer_size(offsets: np.ndarray) -> int:
    """Return the size of each of the three buffers in `TileScratch.network`, for either network."""
    return (offsets[-1] - offsets[-2]) // 3


@inline
def get_scratch(address: Pointer, offsets: np.ndarray) -> TileScratch:
    """Return the buffers at `address`, given the `offsets` from `compute_scratch_offsets`."""
    return TileScratch(
        address + offsets[0],
        address + offsets[1],
        address + offsets[2],
        address + offsets[3],
        address + offsets[4],
        address + offsets[5],
        address + offsets[6],
        address + offsets[7],
        address + offsets[8],
    )


@kernel
def compute_tile_energies(
    model: PackedModel, tile: Tile, gates: Pointer, scratch: TileScratch, activations: Activations
) -> Vec:
    """Return the tile's atomic energies in eV, and leave dE/d(moments) in `scratch.atom_major`."""
    moments, gradients = scratch.moments, scratch.feature_gradients
    sum_moments(model, tile, gates, scratch.atom_major)
    transpose_to_atoms_last(model.layout, scratch.atom_major, moments)
    compute_features(model, moments, scratch.features)
    energies = evaluate_energy_network(
        model, tile.type_index, scratch.features, gradients, activations
    )
    if model.pair_channel >= 0:
        energies += load(moments + LANES * model.pair_channel)
    compute_moment_gradients(model, moments, gradients, scratch.moment_gradients)
    transpose_to_atoms_first(model.layout, scratch.moment_gradients, scratch.atom_major)
    return energies


@kernel
def add_direct_forces(
    model: PackedModel,
    tile: Tile,
    gates: Pointer,
    gate_gradients: Pointer,
    scratch: TileScratch,
    forces: Pointer,
) -> Vec:
    """After `compute_tile_energies`, add the forces at fixed gates; return their virial in eV."""
    compute_pair_gradients(model, tile, gates, gate_gradients, scratch.atom_major, scratch.partials)
    return _add_pair_forces(tile, scratch, 3 if model.layout.high_channels else 1, forces)


@kernel
def add_gate_forces(
    model: PackedModel,
    tile: Tile,
    gate_gradients: Pointer,
    activations: Activations,
    scratch: TileScratch,
    forces: Pointer,
) -> Vec:
    """Add the forces through the gates, once `gate_gradients` is complete; return their virial."""
    backpropagate_gates(model, tile, gate_gradients, activations, scratch.moments)
    compute_radial_gradients(model, tile, scratch.moments, scratch.partials)
    return _add_pair_forces(tile, scratch, 0, forces)


@kernel
def _add_pair_forces(tile: Tile, scratch: TileScratch, max_degree: int, forces: Pointer) -> Vec:
    virial = compute_pair_forces(tile, scratch.partials, max_degree, scratch.pair_forces)
    scatter_forces(tile, scratch.pair_forces, forces)
    return virial
