"""The two matrix products that dominate a Fock build. Both skip screened rows."""

from firedamp.backends.jit import inline, kernel
from firedamp.backends.simd import (
    LANES,
    WIDE_REGISTERS,
    Pointer,
    add_scaled,
    load,
    load_rows,
    row_sums,
    splat_rows,
    store,
    store_rows,
    zero_rows,
)

WIDTH = 2 * LANES  # numbers in a row of `combine_rows`
GROUP = 8 if WIDE_REGISTERS else 2  # rows that it computes at once
TILE = 4  # `add_products` reads rows in multiples of this
_RIGHT_ROWS = TILE if WIDE_REGISTERS else 1


@inline
def combine_rows(
    out: Pointer,
    out_stride: int,
    rows: Pointer,
    row_starts: Pointer,
    weights: Pointer,
    weight_stride: int,
    functions: Pointer,
    count: int,
) -> None:
    """out[g] = Σ_k weights[functions[k], g] × the row at row_starts[k], for GROUP values of g."""
    low = high = zero_rows(GROUP)
    for k in range(count):
        factors = splat_rows(low, weights + functions[k] * weight_stride, 1)
        row = rows + row_starts[k]
        low = add_scaled(low, factors, load(row))
        high = add_scaled(high, factors, load(row + LANES))
    store_rows(out, out_stride, low)
    store_rows(out + LANES, out_stride, high)


@kernel
def add_products(
    total: Pointer,
    size: int,
    functions: Pointer,
    count: int,
    left: Pointer,
    right: Pointer,
    stride: int,
    length: int,
    scratch: Pointer,
) -> None:
    """total[functions[a], functions[b]] += left[a] · right[b]; only a ≥ b is complete."""
    for a in range(0, count, TILE):
        left_rows = left + a * stride
        for b in range(0, a + TILE, _RIGHT_ROWS):
            first = second = third = fourth = zero_rows(_RIGHT_ROWS)
            for k in range(0, length, LANES):
                right_rows = load_rows(first, right + b * stride + k, stride)
                first = add_scaled(first, right_rows, load(left_rows + k))
                second = add_scaled(second, right_rows, load(left_rows + stride + k))
                third = add_scaled(third, right_rows, load(left_rows + 2 * stride + k))
                fourth = add_scaled(fourth, right_rows, load(left_rows + 3 * stride + k))
            store(scratch, row_sums(first + second + third + fourth))
            for i in range(TILE):
                row = total + functions[a + i] * size
                for j in range(_RIGHT_ROWS):
                    row[functions[b + j]] += scratch[i * _RIGHT_ROWS + j]
