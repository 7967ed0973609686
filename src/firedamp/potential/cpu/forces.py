"""The loop over tiles and threads, from positions to the energy, forces and virial."""

from typing import NamedTuple

import numpy as np
from numba import intp, prange

from firedamp.backends.function_pointers import call_entry, get_kernel_address
from firedamp.backends.jit import aligned_zeros, entry, inline, kernel, round_up, threaded
from firedamp.backends.simd import (
    LANES,
    Pointer,
    address_of,
    fetch_and_increment,
    load,
    load_quad,
    move_integers,
    pointer,
    prefetch,
    store,
    store_rows,
)
from firedamp.geometry.neighbours import (
    NeighbourList,
    is_complete,
    search_tile,
    sort_atoms,
    update_displacements,
)
from firedamp.potential.cpu.diatomics import (
    PAIR_PADDING,
    ActiveTiles,
    DiatomicTable,
    copy_active_tiles,
    evaluate_table,
    find_partners,
    pack_active_tiles,
)
from firedamp.potential.cpu.gates import compute_gates
from firedamp.potential.cpu.network import Activations, get_derivatives_size
from firedamp.potential.cpu.packing import OUTPUTS, PackedModel
from firedamp.potential.cpu.pairs import Tile, compute_pair_basis, select_pairs
from firedamp.potential.cpu.passes import (
    add_direct_forces,
    add_gate_forces,
    compute_scratch_offsets,
    compute_tile_energies,
    get_network_buffer_size,
    get_scratch,
)

# Indices in `EvaluatorState.totals`. The virial has six components, in Voigt order.
ENERGY, MIN_DISTANCE, VIRIAL = range(3)
# Rows of `EvaluatorState.tile_totals`.
_ENERGIES, _DISTANCES, _VIRIALS = range(3)
# Indices in `EvaluatorState.control`. KERNEL_ADDRESS is that of `compute_forces`, for a caller in
# compiled code. Each thread's work counter follows, on its own cache line.
THREADS, LIST_IS_STALE, KERNEL_ADDRESS, _COUNTER_PITCH = 0, 1, 2, 8
# The passes over the tiles. A model without gates has no gate passes.
_SEARCH_PASS, _GATE_PASS, _ENERGY_PASS, _GATE_FORCE_PASS = range(4)
_MAX_REGION_TILES = 64  # so that a region's atoms stay in cache across its element types
_SLOT_BLOCK_BITS = 4  # a block of `dirty_blocks` has 2 ** 4 slots


class EvaluatorState(NamedTuple):
    """The inputs, scratch buffers and outputs of one force evaluation."""

    model: PackedModel
    table: DiatomicTable
    neighbours: NeighbourList
    active: ActiveTiles
    control: np.ndarray
    tile_order: np.ndarray  # [tile] spatial order, so that each thread stays in one region
    scratch_offsets: np.ndarray  # of the `TileScratch` buffers in a row of `scratch`
    scratch: np.ndarray  # [thread, floats]
    knots: np.ndarray  # [thread, pair]
    pair_starts: np.ndarray  # [tile, 32] `Tile.pair_start`, padded to whole cache lines
    # These two follow `ActiveTiles.pair_offsets`, so their unused ends take no memory.
    neighbour_slots: np.ndarray  # [pair]
    quads: np.ndarray  # [pair, 4]
    gate_derivatives: np.ndarray  # [tile, all] of the gate network's activations
    gates: np.ndarray  # [slot, column]
    gate_gradients: np.ndarray  # [thread, slot, column], zero between evaluations
    thread_forces: np.ndarray  # [thread, slot, 4], zero between evaluations
    dirty_blocks: np.ndarray  # [thread, block] whether the thread has added to those two arrays
    tile_totals: np.ndarray  # [tile, 3, 16]
    forces: np.ndarray  # [atom, 3] eV/Å
    totals: np.ndarray  # energy above isolated atoms (eV), minimum distance (Å), virial (eV)


def create_evaluator_state(
    model: PackedModel,
    table: DiatomicTable,
    neighbours: NeighbourList,
    active: ActiveTiles,
    thread_count: int,
) -> EvaluatorState:
    """Allocate the buffers for the current capacity of `neighbours` and `thread_count` threads."""
    atom_count = len(neighbours.atom_types)
    tile_count, capacity = neighbours.candidate_slots.shape
    pair_capacity = capacity + PAIR_PADDING
    offsets = compute_scratch_offsets(model, pair_capacity, keep_layers=False)
    control = aligned_zeros((_COUNTER_PITCH * (1 + thread_count),), np.int64)
    control[LIST_IS_STALE] = 1
    return EvaluatorState(
        model=model,
        table=table,
        neighbours=neighbours,
        active=active,
        control=control,
        tile_order=_order_tiles(neighbours.tile_type, thread_count),
        scratch_offsets=offsets,
        scratch=aligned_zeros((thread_count, offsets[-1])),
        knots=aligned_zeros((thread_count, pair_capacity), np.int32),
        pair_starts=aligned_zeros((tile_count, 2 * LANES), np.int32),
        neighbour_slots=aligned_zeros((tile_count * pair_capacity,), np.int32),
        quads=aligned_zeros((tile_count * pair_capacity, 4)),
        gate_derivatives=aligned_zeros((tile_count, get_derivatives_size(model.gate_network))),
        gates=aligned_zeros((atom_count, model.gate_count)),
        gate_gradients=aligned_zeros((thread_count, atom_count, model.gate_count), np.int32),
        thread_forces=aligned_zeros((thread_count, round_up(atom_count, 2), 4), np.float64),
        dirty_blocks=aligned_zeros(
            (thread_count, round_up((atom_count >> _SLOT_BLOCK_BITS) + 1, 64)), np.uint8
        ),
        tile_totals=aligned_zeros((tile_count, 3, LANES)),
        forces=np.zeros((atom_count, 3)),
        totals=np.zeros(VIRIAL + 6),
    )


def replace_model(
    state: EvaluatorState, model: PackedModel, table: DiatomicTable
) -> EvaluatorState:
    """Return a state for another `model` and `table`, which shares all large arrays.

    The new model must have no longer a cut-off, and either the same gates or none.
    """
    offsets = compute_scratch_offsets(model, state.knots.shape[1], keep_layers=False)
    return state._replace(
        model=model,
        table=table,
        active=copy_active_tiles(state.active, table.cutoff / state.table.cutoff),
        scratch_offsets=offsets,
        scratch=aligned_zeros((len(state.scratch), offsets[-1])),
        tile_totals=aligned_zeros(state.tile_totals.shape),
        forces=np.zeros_like(state.forces),
        totals=np.zeros_like(state.totals),
    )


def _order_tiles(tile_types: np.ndarray, thread_count: int) -> np.ndarray:
    """Sort the tiles by region, then by element, so that each network's weights stay in cache."""
    rank_in_type = np.arange(len(tile_types)) + 0.5 - tile_types.searchsorted(tile_types)
    fraction = rank_in_type / np.bincount(tile_types)[tile_types]
    region_count = round_up(len(tile_types) // _MAX_REGION_TILES + 1, thread_count)
    return np.floor(fraction * region_count).argsort(kind="stable")


def get_atomic_energies(state: EvaluatorState) -> np.ndarray:
    """Return the energies [atom] of the last evaluation, in eV relative to isolated atoms."""
    active, slot_atoms = state.active, state.neighbours.slot_atoms
    occupied = np.arange(LANES) < active.sizes[:, None]
    energies = np.empty(len(state.forces))
    energies[slot_atoms] = active.table_energies
    energies[slot_atoms[active.slots[occupied]]] = state.tile_totals[:, _ENERGIES][occupied]
    return energies


@inline
def _get_row(array: np.ndarray, index: int) -> Pointer:
    return pointer(array) + index * (array.strides[0] // array.itemsize)


@kernel
def _process_tile(state_pointer: Pointer, pass_index: int, thread: int, tile_index: int) -> None:
    """Run one pass on one active tile, with the scratch buffers and accumulators of `thread`."""
    state = state_pointer[0]
    model, neighbours, gates = state.model, state.neighbours, pointer(state.gates)
    scratch = get_scratch(_get_row(state.scratch, thread), state.scratch_offsets)
    pair_offset = state.active.pair_offsets[tile_index]
    derivatives = _get_row(state.gate_derivatives, tile_index)
    tile = Tile(
        neighbours.tile_type[tile_index],
        state.active.sizes[tile_index],
        _get_row(state.active.slots, tile_index),
        _get_row(state.pair_starts, tile_index),
        pointer(state.neighbour_slots) + pair_offset,
        pointer(state.quads) + 4 * pair_offset,
        scratch.blocks,
        _get_row(state.knots, thread),
    )
    if pass_index == _get_first_pass(model):
        list_lanes = _get_row(state.active.list_lanes, tile_index)
        select_pairs(neighbours, state.table.cutoff, list_lanes, tile)
    min_distance = compute_pair_basis(model, tile, intp(pass_index == _ENERGY_PASS))
    forces, totals = _get_row(state.thread_forces, thread), _get_row(state.tile_totals, tile_index)
    sums = scratch.network + get_network_buffer_size(state.scratch_offsets)
    gate_activations = Activations(scratch.network, scratch.network, 0, sums, derivatives)
    if pass_index == _GATE_PASS:
        compute_gates(model, tile, scratch.moments, gate_activations, gates)
        return
    if pass_index == _ENERGY_PASS:
        activations = Activations(scratch.network, scratch.network, 0, sums, sums)
        energies = compute_tile_energies(model, tile, gates, scratch, activations)
        gradients = _get_row(state.gate_gradients, thread)
        virial = add_direct_forces(model, tile, gates, gradients, scratch, forces)
        store_rows(totals, LANES, (energies, min_distance, virial))
    else:
        _reduce_gate_gradients(state, tile)
        gradients = pointer(state.gate_gradients)
        virial = add_gate_forces(model, tile, gradients, gate_activations, scratch, forces)
        store(totals + LANES * _VIRIALS, load(totals + LANES * _VIRIALS) + virial)
    if thread:
        _mark_dirty_blocks(tile, _get_row(state.dirty_blocks, thread))


@inline
def _get_first_pass(model: PackedModel) -> int:
    return _GATE_PASS if model.gate_count else _ENERGY_PASS


@inline
def _prefetch_range(address: Pointer, count: int) -> None:
    for offset in range(0, count, LANES):
        prefetch(address + offset)


@inline
def _prefetch_rows(rows: Pointer, width: int, slots: Pointer, count: int) -> None:
    for offset in range(0, width, LANES):
        for index in range(count):
            prefetch(rows + (width * slots[index] + offset))


@kernel
def _prefetch_tiles(state_pointer: Pointer, pass_index: int, thread: int, order_index: int) -> None:
    """Prefetch the data of the tile at `order_index` and of the two tiles after it.

    A large system exceeds the cache, and a tile's rows are too short for the hardware prefetcher.
    There are three levels, each addressed by the one before: a tile's sizes, its rows, and its
    neighbours' rows.
    """
    state = state_pointer[0]
    neighbours, width, network = state.neighbours, state.model.gate_count, state.model.gate_network
    active, tile_index = state.active, state.tile_order[order_index]
    next_tile = state.tile_order[order_index + 1]
    tile_after_next = state.tile_order[order_index + 2]
    prefetch(_get_row(active.slots, tile_after_next))
    prefetch(_get_row(active.list_lanes, tile_after_next))
    prefetch(_get_row(state.pair_starts, tile_after_next) + LANES)

    pair_start, pair_offset = _get_row(state.pair_starts, next_tile), active.pair_offsets[next_tile]
    if pass_index == _get_first_pass(state.model):
        list_tile = active.list_lanes[next_tile, LANES - 1] >> 4
        candidate_count = neighbours.candidate_start[list_tile, LANES]
        _prefetch_range(_get_row(neighbours.candidate_slots, list_tile), candidate_count)
        _prefetch_range(_get_row(neighbours.separation, list_tile), 4 * candidate_count)
    prefetch(pair_start)
    _prefetch_range(pointer(state.neighbour_slots) + pair_offset, pair_start[LANES] + LANES)
    _prefetch_range(pointer(state.quads) + 4 * pair_offset, 4 * (pair_start[LANES] + LANES))

    gates, gradients = pointer(state.gates), _get_row(state.gate_gradients, thread)
    if pass_index == _ENERGY_PASS:
        neighbour_slots = pointer(state.neighbour_slots) + active.pair_offsets[tile_index]
        pair_count = state.pair_starts[tile_index, LANES]
        _prefetch_rows(gates, width, neighbour_slots, pair_count)
        _prefetch_rows(gradients, width, neighbour_slots, pair_count)
        return
    cache = _get_row(state.gate_derivatives, next_tile)
    for layer in range(network.layers.shape[1] - 1):  # the last layer stores no derivatives
        _prefetch_range(
            cache + LANES * network.max_width * layer, LANES * network.layers[0, layer, OUTPUTS]
        )
    if pass_index == _GATE_PASS:
        _prefetch_rows(gates, width, _get_row(active.slots, next_tile), LANES)
    else:
        _prefetch_rows(gradients, width, _get_row(active.slots, next_tile), LANES)


@inline
def _mark_dirty_blocks(tile: Tile, dirty_blocks: Pointer) -> None:
    for lane in range(tile.size):
        dirty_blocks[tile.slots[lane] >> _SLOT_BLOCK_BITS] = 1
    for pair in range(tile.pair_start[LANES]):
        dirty_blocks[tile.neighbour_slots[pair] >> _SLOT_BLOCK_BITS] = 1


@inline
def _reduce_gate_gradients(state: EvaluatorState, tile: Tile) -> None:
    """Move the other threads' gate gradients for the atoms of `tile` into those of thread 0."""
    width, total = state.model.gate_count, pointer(state.gate_gradients)
    for thread in range(1, state.control[THREADS]):
        thread_row = _get_row(state.gate_gradients, thread)
        for lane in range(tile.size):
            slot = tile.slots[lane]
            if state.dirty_blocks[thread, slot >> _SLOT_BLOCK_BITS]:
                for offset in range(width * slot, width * (slot + 1), LANES):
                    move_integers(thread_row + offset, total + offset)


@kernel
def _process_tiles(state_pointer: Pointer, pass_index: int, thread: int) -> int:
    """Process the thread's own tiles, then steal work, so that a slow core delays no other."""
    state = state_pointer[0]
    thread_count, tile_count = state.control[THREADS], len(state.tile_order)
    for shift in range(thread_count):
        owner = (thread + shift) % thread_count
        counter = pointer(state.control) + _COUNTER_PITCH * (1 + owner)
        while True:
            order_index = owner * tile_count // thread_count + fetch_and_increment(counter)
            if order_index >= (owner + 1) * tile_count // thread_count:
                break
            tile_index = state.tile_order[order_index]
            if pass_index == _SEARCH_PASS:
                search_tile(state.neighbours, tile_index)
            elif state.active.sizes[tile_index]:
                if tile_count > _MAX_REGION_TILES and order_index + 2 < tile_count:
                    _prefetch_tiles(state_pointer, pass_index, thread, order_index)
                _process_tile(state_pointer, pass_index, thread, tile_index)
    return thread  # `call_entry` needs an int64


@threaded
def _call_in_parallel(address: int, state_pointer: Pointer, pass_index: int, count: int) -> None:
    """Numba compiles the body of a `prange` several times, so it holds only an indirect call."""
    for thread in prange(count):
        call_entry(address, (state_pointer, pass_index, intp(thread)))


@kernel
def _run_pass(state_pointer: Pointer, control: np.ndarray, pass_index: int) -> None:
    for thread in range(control[THREADS]):
        control[_COUNTER_PITCH * (1 + thread)] = 0
    arguments = state_pointer, pass_index, intp(0)
    address = get_kernel_address(_process_tiles, arguments)
    if control[THREADS] == 1:
        call_entry(address, arguments)
    else:
        _call_in_parallel(address, state_pointer, pass_index, control[THREADS])


@inline
def _reduce_forces(state: EvaluatorState) -> None:
    atom_count, total = len(state.forces), pointer(state.thread_forces)
    for thread in range(1, state.control[THREADS]):
        thread_row = _get_row(state.thread_forces, thread)
        dirty_blocks = _get_row(state.dirty_blocks, thread)
        for block in range((atom_count >> _SLOT_BLOCK_BITS) + 1):
            if dirty_blocks[block]:
                dirty_blocks[block] = 0
                for slot in range(
                    block << _SLOT_BLOCK_BITS, min(block + 1 << _SLOT_BLOCK_BITS, atom_count)
                ):
                    quad = thread_row + 4 * slot
                    store(total + 4 * slot, load_quad(total + 4 * slot) + load_quad(quad))
                    quad[0] = quad[1] = quad[2] = quad[3] = 0.0
    forces, slot_atoms = pointer(state.forces), pointer(state.neighbours.slot_atoms)
    for slot in range(atom_count):
        for axis in range(3):
            forces[3 * slot_atoms[slot] + axis] = total[4 * slot + axis]
            total[4 * slot + axis] = 0.0


@inline
def _reduce_totals(state: EvaluatorState, energy: float, min_distance: float) -> None:
    """Add the active tiles to the table's `energy`, `min_distance` and virial."""
    totals = state.totals
    for tile in range(len(state.tile_totals)):
        if not state.active.sizes[tile]:
            continue
        for lane in range(state.active.sizes[tile]):
            energy += state.tile_totals[tile, _ENERGIES, lane]
        for lane in range(LANES):
            min_distance = min(min_distance, state.tile_totals[tile, _DISTANCES, lane])
        for component in range(6):
            totals[VIRIAL + component] += state.tile_totals[tile, _VIRIALS, component]
    totals[ENERGY], totals[MIN_DISTANCE] = energy, min_distance


@entry
def compute_forces(state: EvaluatorState, positions: np.ndarray) -> int:
    """Fill `state.forces` and `state.totals` for `positions` [atom, 3] in Å, C-contiguous float64.

    Returns:
        1 on success. 0 if the neighbour list overflowed, or if a pair of elements in `state.table`
        was requested; the caller must then provide that, and call again.
    """
    state_pointer, control, neighbours = address_of(state), state.control, state.neighbours
    if control[LIST_IS_STALE] or not update_displacements(neighbours, positions):
        control[LIST_IS_STALE] = 1
        sort_atoms(neighbours, positions)
        _run_pass(state_pointer, control, intp(_SEARCH_PASS))
        if not is_complete(neighbours):
            return 0
        control[LIST_IS_STALE] = 0
    find_partners(neighbours, state.active, state.table)
    if not pack_active_tiles(neighbours, state.active, state.table):
        return 0
    last_pass = _GATE_FORCE_PASS if state.model.gate_count else _ENERGY_PASS
    for pass_index in range(_get_first_pass(state.model), last_pass + 1):
        _run_pass(state_pointer, control, pass_index)
    forces, virial = pointer(state.thread_forces), pointer(state.totals) + VIRIAL
    energy, min_distance = evaluate_table(neighbours, state.active, state.table, forces, virial)
    _reduce_forces(state)
    _reduce_totals(state, energy, min_distance)
    return 1
