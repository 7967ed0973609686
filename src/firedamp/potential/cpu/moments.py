"""Each atom's moments, which are sums over its neighbours, and gradients. Lanes are channels.

Moments and their gradients are [atom, l, m, channel] here, and [l, m, channel, atom] in the next
stage. Padding channels are zero.
"""

from typing import NamedTuple

from numba import intp

from firedamp.backends.jit import inline, kernel
from firedamp.backends.simd import (
    HALF,
    LANES,
    Pointer,
    Rows,
    Vec,
    add_integers,
    add_scaled,
    dot,
    fold_rows,
    load,
    load_like,
    load_rows,
    pointer,
    prefetch,
    repeat_four,
    row_sums,
    splat,
    splat_rows,
    store,
    store_rows,
    transpose,
    zero_halves,
    zero_rows,
)
from firedamp.potential.cpu import packing
from firedamp.potential.cpu.gates import GATE_GRADIENT_SCALE
from firedamp.potential.cpu.packing import ChannelLayout, PackedModel
from firedamp.potential.cpu.pairs import (
    DERIVATIVES,
    WEIGHTS,
    Tile,
    get_pair_address,
    get_tile_table,
)

# The gradient kernel is specialised for the sizes of `compact` and of its inner model, which
# removes the channel loops.
_DEFAULT_LAYOUT, _INNER_LAYOUT = ChannelLayout(LANES, HALF, LANES), ChannelLayout(LANES, 0, LANES)
_DEFAULT_GATE_COUNT = packing.get_column_offsets(_DEFAULT_LAYOUT)[-1]
_PREFETCH_DISTANCE = 8  # pairs

get_column_offsets = inline(packing.get_column_offsets)
get_moment_offsets = inline(packing.get_moment_offsets)


@inline
def get_atom_pitch(layout: ChannelLayout) -> int:
    """Return the floats between consecutive atoms' moments; the padding avoids cache aliasing."""
    return get_moment_offsets(layout)[-1] + LANES


@kernel
def transpose_to_atoms_last(layout: ChannelLayout, source: Pointer, target: Pointer) -> None:
    """Copy `source` [atom, l, m, channel] to `target` [l, m, channel, atom]."""
    for moment in range(0, get_moment_offsets(layout)[-1], LANES):
        transpose(source + moment, get_atom_pitch(layout), target + LANES * moment, LANES)


@kernel
def transpose_to_atoms_first(layout: ChannelLayout, source: Pointer, target: Pointer) -> None:
    """Copy `source` [l, m, channel, atom] to `target` [atom, l, m, channel]."""
    for moment in range(0, get_moment_offsets(layout)[-1], LANES):
        transpose(source + LANES * moment, LANES, target + moment, get_atom_pitch(layout))


class PairColumns(NamedTuple):
    """The addresses of one pair's basis, table row and neighbour's gates, at column 0."""

    pair: Pointer
    row: Pointer
    pitch: int
    gate_count: int
    gates: Pointer
    gate_gradients: Pointer


@inline
def get_pair_columns(
    model: PackedModel,
    tile: Tile,
    index: int,
    gate_count: int,
    gates: Pointer,
    gate_gradients: Pointer,
) -> PairColumns:
    """Return the addresses for pair `index` of `tile`. `gate_count` is 0 without gates."""
    gate_offset = gate_count * tile.neighbour_slots[index]
    row = get_tile_table(model, tile) + tile.knots[index]
    pair, pitch = get_pair_address(tile.blocks, index), model.table.shape[2]
    return PairColumns(
        pair, row, pitch, gate_count, gates + gate_offset, gate_gradients + gate_offset
    )


@inline
def _prefetch_table_rows(model: PackedModel, tile: Tile, index: int, column: int) -> None:
    """Prefetch a later pair's columns for l = 0 and 1, since a wide table exceeds the cache."""
    row = get_tile_table(model, tile) + (tile.knots[index + _PREFETCH_DISTANCE] + column)
    for knot in range(4):
        prefetch(row + knot * model.table.shape[2])
        prefetch(row + (knot * model.table.shape[2] + model.layout.vector_column))


@inline
def _load_harmonics(template: Rows, columns: PairColumns) -> Rows:
    """Broadcast the pair's harmonics of the degree l for which 2l + 1 is `len(template)`."""
    return splat_rows(template, columns.pair + (len(template) // 2) ** 2 * LANES, LANES)


@inline
def _evaluate_spline(template: Vec, columns: PairColumns, column: int, weights: int) -> Vec:
    rows = load_rows(repeat_four(template), columns.row + column, columns.pitch)
    return dot(splat_rows(rows, columns.pair + weights, LANES), rows)


@inline
def _evaluate_gated_spline(template: Vec, columns: PairColumns, column: int) -> Vec:
    value = _evaluate_spline(template, columns, column, WEIGHTS)
    return (
        value + value * load_like(template, columns.gates + column) if columns.gate_count else value
    )


@inline
def _add_pair(totals: Rows, columns: PairColumns, column: int) -> Rows:
    return add_scaled(
        totals, _load_harmonics(totals, columns), _evaluate_gated_spline(totals[0], columns, column)
    )


@kernel
def sum_moments(model: PackedModel, tile: Tile, gates: Pointer, moments: Pointer) -> None:
    """Fill `moments` [atom, l, m, channel], given `gates` [slot, column].

    Each loop over pairs has only as many accumulators as fit in registers.
    """
    low, high, _ = layout = model.layout
    (m1, m2, m3, _), (c1, c2, c3, _) = get_moment_offsets(layout), get_column_offsets(layout)
    isolated = pointer(model.isolated_moments) + tile.type_index * low
    for lane in range(LANES):
        out, pair_range = moments + get_atom_pitch(layout) * lane, tile.pair_start + lane
        for c in range(0, low, LANES):
            t0, t1 = load(isolated + c), zero_rows(3)
            for index in range(pair_range[0], pair_range[1]):
                columns = get_pair_columns(model, tile, index, model.gate_count, gates, gates)
                if low > LANES:
                    _prefetch_table_rows(model, tile, index, c)
                t0, t1 = t0 + _evaluate_gated_spline(t0, columns, c), _add_pair(t1, columns, c1 + c)
            store(out + c, t0)
            store_rows(out + (m1 + c), low, t1)
        for c in range(0, high, HALF):
            t2, t3 = zero_halves(5), zero_halves(7)
            for index in range(pair_range[0], pair_range[1]):
                columns = get_pair_columns(model, tile, index, model.gate_count, gates, gates)
                t2, t3 = _add_pair(t2, columns, c2 + c), _add_pair(t3, columns, c3 + c)
            store_rows(out + (m2 + c), high, t2)
            store_rows(out + (m3 + c), high, t3)


@inline
def contract_harmonics(upstream: Rows, columns: PairColumns) -> Vec:
    """Return dE/d(gated radial functions) of a pair, from dE/d(moments) of one degree."""
    return dot(upstream, _load_harmonics(upstream, columns))


@inline
def backpropagate_gating(columns: PairColumns, column: int, gradient: Vec) -> tuple[Vec, Vec]:
    """Backpropagate through the gates of one vector of columns, starting at `column`.

    Adds to the neighbour's gate gradients. `gradient` is dE/d(gated radial functions).

    Returns:
        dE/d(ungated radial functions), and the gated radial functions.
    """
    value = _evaluate_spline(gradient, columns, column, WEIGHTS)
    if not columns.gate_count:
        return gradient, value
    add_integers(columns.gate_gradients + column, value * gradient * GATE_GRADIENT_SCALE)
    gate = load_like(gradient, columns.gates + column)
    return gradient + gradient * gate, value + value * gate


@inline
def _add_radial_gradient(
    columns: PairColumns, column: int, gradient: Vec, total: Vec
) -> tuple[Vec, Vec]:
    """Return `total` plus one vector of columns' terms of dE/dr, and their radial functions."""
    derivative = _evaluate_spline(gradient, columns, column, DERIVATIVES)
    gradient, value = backpropagate_gating(columns, column, gradient)
    return total + derivative * gradient, value


@inline
def _add_degree_gradients(
    columns: PairColumns, column: int, upstream: Pointer, width: int, dr: Vec, dy: Rows
) -> tuple[Vec, Rows]:
    """Return `dr` (dE/dr) and `dy` (dE/dY) plus the terms of one vector of a degree's columns."""
    rows = load_rows(dy, upstream, width)
    dr, value = _add_radial_gradient(columns, column, contract_harmonics(rows, columns), dr)
    return dr, add_scaled(dy, rows, value)


@kernel
def compute_pair_gradients(
    model: PackedModel,
    tile: Tile,
    gates: Pointer,
    gate_gradients: Pointer,
    upstream: Pointer,
    out: Pointer,
) -> None:
    """From `upstream` = dE/d(moments), fill `out` [pair, 16] with dE/dr and the 15 dE/dY."""
    if model.layout == _DEFAULT_LAYOUT and model.gate_count:
        _compute_layout_gradients(
            model, tile, _DEFAULT_LAYOUT, _DEFAULT_GATE_COUNT, gates, gate_gradients, upstream, out
        )
    elif model.layout == _INNER_LAYOUT and not model.gate_count:
        no_gates = intp(0)  # a literal would compile the callee again
        _compute_layout_gradients(
            model, tile, _INNER_LAYOUT, no_gates, gates, gate_gradients, upstream, out
        )
    else:
        _compute_layout_gradients(
            model, tile, model.layout, model.gate_count, gates, gate_gradients, upstream, out
        )


@inline
def _compute_layout_gradients(
    model: PackedModel,
    tile: Tile,
    layout: ChannelLayout,
    gate_count: int,
    gates: Pointer,
    gate_gradients: Pointer,
    upstream: Pointer,
    out: Pointer,
) -> None:
    low, high, _ = layout
    (m1, m2, m3, _), (c1, c2, c3, _) = get_moment_offsets(layout), get_column_offsets(layout)
    for lane in range(LANES):
        atom_gradients = upstream + get_atom_pitch(layout) * lane
        for index in range(tile.pair_start[lane], tile.pair_start[lane + 1]):
            columns = get_pair_columns(model, tile, index, gate_count, gates, gate_gradients)
            full_dr, y1 = splat(0), zero_rows(3)
            for c in range(0, low, LANES):
                full_dr = _add_radial_gradient(columns, c, load(atom_gradients + c), full_dr)[0]
                full_dr, y1 = _add_degree_gradients(
                    columns, c1 + c, atom_gradients + (m1 + c), low, full_dr, y1
                )
            folded_rows = fold_rows((full_dr,) + y1)  # noqa: RUF005
            if not high:
                store(out + LANES * index, row_sums(folded_rows))
                continue
            dr, y2, y3 = folded_rows[0], zero_halves(5), zero_halves(7)
            for c in range(0, high, HALF):
                dr, y2 = _add_degree_gradients(
                    columns, c2 + c, atom_gradients + (m2 + c), high, dr, y2
                )
                dr, y3 = _add_degree_gradients(
                    columns, c3 + c, atom_gradients + (m3 + c), high, dr, y3
                )
            store(out + LANES * index, row_sums((dr,) + folded_rows[1:] + y2 + y3))  # noqa: RUF005
