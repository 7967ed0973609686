"""Features [feature, atom] from moments [l, m, channel, atom], and gradients. Lanes are atoms."""

from typing import NamedTuple

from firedamp.backends.jit import inline, kernel
from firedamp.backends.simd import (
    LANES,
    Pointer,
    Rows,
    add_scaled,
    dot,
    load,
    load_rows,
    pointer,
    store,
    store_rows,
    zero_rows,
)
from firedamp.potential import basis
from firedamp.potential.cpu.moments import get_moment_offsets
from firedamp.potential.cpu.packing import PackedModel

_compute_quadrupole = inline(basis.compute_quadrupole)
_apply_quadrupole = inline(basis.apply_quadrupole)


class _DegreeView(NamedTuple):
    """The moments of one degree, or their gradients: [m, channel, atom]."""

    address: Pointer
    pitch: int  # floats between consecutive values of m


@inline
def _load_channel(template: Rows, view: _DegreeView, channel: int) -> Rows:
    return load_rows(template, view.address + LANES * channel, view.pitch)


@inline
def _store_channel(view: _DegreeView, channel: int, rows: Rows) -> None:
    store_rows(view.address + LANES * channel, view.pitch, rows)


@inline
def _get_product_view(row: Pointer, moments: Pointer) -> _DegreeView:
    return _DegreeView(moments + LANES * row[0], LANES * row[3])


@inline
def _get_cubic_views(model: PackedModel, moments: Pointer) -> tuple[_DegreeView, _DegreeView]:
    (low_channels, high_channels, _), offsets = model.layout, get_moment_offsets(model.layout)
    vectors = _DegreeView(moments + LANES * offsets[0], LANES * low_channels)
    return vectors, _DegreeView(moments + LANES * offsets[1], LANES * high_channels)


@inline
def _store_products(
    template: Rows, axis: int, ends: Pointer, moments: _DegreeView, out: Pointer
) -> None:
    for a in range(axis):
        left = _load_channel(template, moments, a)
        for b in range(a, ends[a]):
            store(out, dot(left, _load_channel(template, moments, b)))
            out += LANES


@inline
def _store_product_gradients(
    zero: Rows, axis: int, ends: Pointer, moments: _DegreeView, upstream: Pointer, out: _DegreeView
) -> None:
    for b in range(ends[0]):
        total, feature = zero, b
        for a in range(min(axis, b + 1)):  # the products a·b
            if b >= ends[a]:
                break
            total = add_scaled(
                total, _load_channel(zero, moments, a), load(upstream + LANES * feature)
            )
            feature += ends[a] - 1 - a
        if b < axis:  # the products b·c; b·b is added twice, for its two factors
            feature -= ends[b] - 1
            for c in range(b, ends[b]):
                weight = load(upstream + LANES * (feature + c))
                total = add_scaled(total, _load_channel(zero, moments, c), weight)
        _store_channel(out, b, total)


@inline
def _count_products(channels: int, axis: int) -> int:
    return axis * channels - axis * (axis - 1) // 2


@kernel
def compute_features(model: PackedModel, moments: Pointer, out: Pointer) -> None:
    """Fill `out` [feature, atom] from `moments` [l, m, channel, atom]."""
    for channel in range(model.scalars):
        store(out, load(moments + LANES * channel))
        out += LANES
    for block in range(len(model.products)):
        row = pointer(model.products) + model.products.shape[1] * block
        inputs, axis, ends = _get_product_view(row, moments), row[2], row + 5
        if row[4] == 3:
            _store_products(zero_rows(3), axis, ends, inputs, out)
        elif row[4] == 4:
            _store_products(zero_rows(4), axis, ends, inputs, out)
        elif row[4] == 5:
            _store_products(zero_rows(5), axis, ends, inputs, out)
        else:
            _store_products(zero_rows(7), axis, ends, inputs, out)
        out += LANES * row[1]

    vectors, quadrupoles = _get_cubic_views(model, moments)
    for q in range(model.cubic):
        quadrupole = _load_channel(zero_rows(5), quadrupoles, q)
        for v in range(model.cubic):
            transformed = _apply_quadrupole(quadrupole, _load_channel(zero_rows(3), vectors, v))
            for w in range(v, model.cubic):
                store(out, dot(transformed, _load_channel(transformed, vectors, w)))
                out += LANES


@kernel
def compute_moment_gradients(
    model: PackedModel, moments: Pointer, upstream: Pointer, out: Pointer
) -> None:
    """From `upstream` [feature, atom] = dE/d(features), fill `out` with dE/d(moments)."""
    for channel in range(model.scalars):
        store(out + LANES * channel, load(upstream))
        upstream += LANES
    if model.pair_channel >= 0:
        store(out + LANES * model.pair_channel, 1)
    for block in range(len(model.products)):
        row = pointer(model.products) + model.products.shape[1] * block
        axis, ends = row[2], row + 5
        inputs, gradients = _get_product_view(row, moments), _get_product_view(row, out)
        if row[4] == 3:
            _store_product_gradients(zero_rows(3), axis, ends, inputs, upstream, gradients)
        elif row[4] == 4:
            _store_product_gradients(zero_rows(4), axis, ends, inputs, upstream, gradients)
        elif row[4] == 5:
            _store_product_gradients(zero_rows(5), axis, ends, inputs, upstream, gradients)
        else:
            _store_product_gradients(zero_rows(7), axis, ends, inputs, upstream, gradients)
        upstream += LANES * row[1]
    _add_cubic_gradients(model, moments, upstream, out)


@inline
def _add_to_channel(view: _DegreeView, channel: int, rows: Rows) -> None:
    _store_channel(view, channel, add_scaled(_load_channel(rows, view, channel), rows, 1))


@inline
def _add_cubic_gradients(
    model: PackedModel, moments: Pointer, upstream: Pointer, out: Pointer
) -> None:
    count, (vectors, quadrupoles) = model.cubic, _get_cubic_views(model, moments)
    vector_gradients, quadrupole_gradients = _get_cubic_views(model, out)
    for q in range(count):
        quadrupole, total = _load_channel(zero_rows(5), quadrupoles, q), zero_rows(5)
        for v in range(count):
            # the energy is linear in v·Q(weighted_sum); v·Qv counts twice
            weighted_sum = zero_rows(3)
            for w in range(count):
                low, high = min(v, w), max(v, w)
                weight = load(upstream + LANES * (_count_products(count, low) + high - low))
                vector = _load_channel(weighted_sum, vectors, w)
                weighted_sum = add_scaled(weighted_sum, vector, weight * (2.0 if v == w else 1.0))
            _add_to_channel(vector_gradients, v, _apply_quadrupole(quadrupole, weighted_sum))
            vector = _load_channel(weighted_sum, vectors, v)
            total = add_scaled(total, _compute_quadrupole(vector, weighted_sum), 0.5)
        _add_to_channel(quadrupole_gradients, q, total)
        upstream += LANES * _count_products(count, count)
