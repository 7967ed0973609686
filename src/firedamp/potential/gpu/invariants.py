"""An atom's features and their gradients. `record` is its row of `KernelBuffers.records`."""

import triton
import triton.language as tl

from firedamp.backends.cuda.triton_helpers import (
    compile_for_triton,
    lane_indices,
    row_indices,
    row_sum,
)
from firedamp.geometry.gpu.neighbours import ROWS
from firedamp.potential import basis

_compute_quadrupole = compile_for_triton(basis.compute_quadrupole)
_apply_quadrupole = compile_for_triton(basis.apply_quadrupole)


@triton.jit
def _load_channels(
    record: tl.tensor,
    l: tl.constexpr,
    count: tl.constexpr,
    channel: tl.tensor,
    shapes: tl.constexpr,
) -> tuple:
    """Load `count` consecutive components, starting at the first of degree `l`."""
    components = ()
    for m in tl.static_range(count):
        components += (tl.load(record + (shapes.moments[l] + m * shapes.lanes[l]) + channel),)
    return components


@triton.jit
def _get_product_index(a: tl.tensor, b: tl.tensor, size: tl.constexpr) -> tl.tensor:
    """Return the index of a·b, or b·a, among the distinct products of `size` channels."""
    low = tl.minimum(a, b)
    return low * size - (low * (low + 1) >> 1) + tl.maximum(a, b)


@triton.jit
def _get_cubic_index(q: tl.tensor, v: tl.tensor, w: tl.tensor, shapes: tl.constexpr) -> tl.tensor:
    pairs_per_channel: tl.constexpr = shapes.cubic * (shapes.cubic + 1) // 2
    return (
        shapes.features
        + (q - shapes.cubic) * pairs_per_channel
        + _get_product_index(v, w, shapes.cubic)
    )


@triton.jit
def _get_cubic_channels(shapes: tl.constexpr) -> tuple:
    """Return two channel indices along the rows, one along the lanes, and their validity mask."""
    combined = row_indices(shapes.cubic_lanes * shapes.cubic_lanes)
    third = lane_indices(shapes.cubic_lanes)
    first, second = combined // shapes.cubic_lanes, combined % shapes.cubic_lanes
    return first, second, third, tl.maximum(tl.maximum(first, second), third) < shapes.cubic


@triton.jit
def store_features(record: tl.tensor, mask: tl.tensor, shapes: tl.constexpr) -> None:
    """Compute the features from the moments in `record`, and store them at its start."""
    channel = lane_indices(shapes.lanes[0])
    features = (
        (channel, channel < shapes.scalars, _load_channels(record, 0, 1, channel, shapes)[0]),
    )
    for block in tl.static_range(len(shapes.products)):
        for row_start in tl.static_range(0, shapes.products[block][2], ROWS):
            features += (_compute_products(record, row_start, block, shapes),)
    if shapes.cubic:
        v, w, q, in_range = _get_cubic_channels(shapes)
        transformed = _apply_quadrupole(
            _load_channels(record, 2, 5, q, shapes), _load_channels(record, 1, 3, v, shapes)
        )
        cubic = _dot(transformed, _load_channels(record, 1, 3, w, shapes))
        features += ((_get_cubic_index(q, v, w, shapes), in_range & (v <= w), cubic),)
    for part in tl.static_range(len(features)):  # last: loads cannot be reordered across stores
        index, selected, feature = features[part]
        tl.store(record + index, feature, mask & selected)


@triton.jit
def _dot(left: tl.tuple, right: tl.tuple) -> tl.tensor:
    total = left[0] * right[0]
    for m in tl.static_range(1, len(left)):
        total += left[m] * right[m]
    return total


@triton.jit
def _compute_products(
    record: tl.tensor, row_start: tl.constexpr, block: tl.constexpr, shapes: tl.constexpr
) -> tuple:
    l: tl.constexpr = shapes.products[block][0]
    count: tl.constexpr = shapes.products[block][1]
    a, b = row_start + row_indices(min(ROWS, shapes.lanes[l])), lane_indices(shapes.lanes[l])
    product = _dot(
        _load_channels(record, l, count, a, shapes), _load_channels(record, l, count, b, shapes)
    )
    selected = (a < shapes.products[block][2]) & (a <= b) & (b < shapes.sizes[l])
    return shapes.products[block][3] + _get_product_index(a, b, shapes.sizes[l]), selected, product


@triton.jit
def compute_moment_gradients(record: tl.tensor, shapes: tl.constexpr) -> tuple:
    """Return dE/d(moments) as a tuple over lm, from dE/d(features) in `record`."""
    channel, gradients = lane_indices(shapes.lanes[0]), ()
    if shapes.pair_channel >= 0:
        direct = tl.load(record + channel)
        direct = tl.where(
            channel < shapes.scalars, direct, (channel == shapes.pair_channel).to(tl.float32)
        )
        gradients += (direct,)
    for block in tl.static_range(len(shapes.products)):
        for l in tl.static_range(shapes.products[block][0]):  # a degree without channels
            for _ in tl.static_range(len(gradients), (l + 1) * (l + 1)):
                gradients += (tl.zeros((record.shape[0], 1, shapes.lanes[l]), tl.float32),)
        gradients += _compute_product_gradients(record, block, shapes)
    if shapes.cubic:
        gradients = _add_cubic_gradients(record, gradients, shapes)
    return gradients


@triton.jit
def _compute_product_gradients(
    record: tl.tensor, block: tl.constexpr, shapes: tl.constexpr
) -> tuple:
    l: tl.constexpr = shapes.products[block][0]
    count: tl.constexpr = shapes.products[block][1]
    size: tl.constexpr = shapes.sizes[l]
    height: tl.constexpr = min(ROWS, shapes.lanes[l])
    b, sums = lane_indices(shapes.lanes[l]), ()
    for _ in tl.static_range(count):
        sums += (0.0,)
    for row_start in tl.static_range(0, size, height):
        a, updated = row_start + row_indices(height), ()
        selected = (tl.minimum(a, b) < shapes.products[block][2]) & (tl.maximum(a, b) < size)
        weight = tl.load(
            record + shapes.products[block][3] + _get_product_index(a, b, size), selected, 0.0
        )
        weight = tl.where(a == b, 2 * weight, weight)
        others = _load_channels(record, l, count, a, shapes)
        for m in tl.static_range(count):
            updated += (sums[m] + weight * others[m],)
        sums = updated
    gradients = ()
    for m in tl.static_range(count):
        gradients += (row_sum(sums[m]),)
    return gradients


@triton.jit
def _add_cubic_gradients(record: tl.tensor, gradients: tl.tuple, shapes: tl.constexpr) -> tuple:
    """Add the gradients of the features v·Qw, with the lanes first over v and then over Q."""
    first, second, third, in_range = _get_cubic_channels(shapes)
    second_vectors = _load_channels(record, 1, 3, second, shapes)
    vector_gradients = _apply_quadrupole(
        _load_channels(record, 2, 5, first, shapes), second_vectors
    )
    quadrupole_gradients = _compute_quadrupole(
        _load_channels(record, 1, 3, first, shapes), second_vectors
    )
    weight = tl.load(record + _get_cubic_index(first, third, second, shapes), in_range, 0.0)
    vector_weight = tl.where(third == second, 2 * weight, weight)
    weight = tl.load(
        record + _get_cubic_index(third, first, second, shapes), in_range & (first <= second), 0.0
    )
    updated = ()
    for lm in tl.static_range(len(gradients)):
        gradient = gradients[lm]
        if lm >= 1 and lm < 4:
            gradient = _add_to_leading_lanes(
                gradient, row_sum(vector_weight * vector_gradients[lm - 1])
            )
        if lm >= 4 and lm < 9:
            gradient = _add_to_leading_lanes(
                gradient, row_sum(weight * quadrupole_gradients[lm - 4])
            )
        updated += (gradient,)
    return updated


@triton.jit
def _add_to_leading_lanes(target: tl.tensor, addend: tl.tensor) -> tl.tensor:
    """Return `target` with the narrower `addend` added to its first lanes."""
    lane = tl.broadcast_to(lane_indices(target.shape[2]), target.shape)
    return target + tl.where(
        lane < addend.shape[2], tl.gather(addend, lane % addend.shape[2], 2), 0.0
    )
