"""Explicit vectors for Numba, in portable LLVM IR, so that kernels read as formulas.

Vec    16 float32 lanes; LLVM splits it into whatever registers the machine has.
Half   8 float32 lanes, where 16 would be mostly padding.
Quad   4 lanes, float32 or float64: one atom's x, y, z and a fourth value.
Rows   a tuple of Vec or of Half. Its length is a constant, so it lives in registers.

Vectors take + - * / with each other and with numbers. Pointers take + and [], and check no bounds.
Each primitive below is written as the IR that it emits; callers omit the builder `b`.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils, codegen
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model, type_callable

from firedamp.backends.jit import inline

type Vec = Any
type Quad = Any
type Rows = Any
type Pointer = Any
type Builder = Any
type Value = Any

LANES, HALF = 16, 8
_FEATURES = codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
WIDE_REGISTERS = "+avx512f" in _FEATURES

_I32, _I64 = ir.IntType(32), ir.IntType(64)
_FLOATS, _INTS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(_I32, LANES)
_FMA_FLAGS = ("contract", "nsz")  # multiply-adds may fuse, but sums keep their order


class _Vector(types.Type):
    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"{dtype}x{lanes}")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _Vector) -> None:
        lane = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(lane, vector.lanes))


_VEC, _HALF = _Vector(types.float32, LANES), _Vector(types.float32, HALF)


def _shuffle(b: Builder, x: Value, y: Value, lanes: Iterable[int]) -> Value:
    indices = list(lanes)
    return b.shuffle_vector(x, y, ir.Constant(ir.VectorType(_I32, len(indices)), indices))


def _concatenate(b: Builder, parts: list[Value]) -> Value:
    while len(parts) > 1:
        pairs = zip(parts[::2], parts[1::2], strict=True)
        parts = [_shuffle(b, x, y, range(2 * x.type.count)) for x, y in pairs]
    return parts[0]


def _broadcast(b: Builder, number: Value, lanes: int = LANES) -> Value:
    first = b.insert_element(ir.VectorType(number.type, lanes)(ir.Undefined), number, _I32(0))
    return _shuffle(b, first, first, [0] * lanes)


def _as_vector(context: Any, b: Builder, value: Value, numba_type: Any, vector: _Vector) -> Value:
    if isinstance(numba_type, _Vector):
        return value
    return _broadcast(b, context.cast(b, value, numba_type, vector.dtype), vector.lanes)


def _primitive(
    result_type: Any, broadcast: Iterable[int] = ()
) -> Callable[..., Callable[..., Any]]:
    """Make a function that emits IR callable from kernels. Rows are passed and returned as lists.

    Args:
        result_type: Its Numba type, or a function that infers it from the arguments' types.
        broadcast: The indices of the arguments that are converted from numbers to vectors.
    """

    def define(emit: Callable[..., Any]) -> Callable[..., Any]:
        class Typing(AbstractTemplate):
            key = emit
            prefer_literal = True

            def generic(self, argument_types: Any, _: Any) -> Any:
                return (
                    result_type
                    if isinstance(result_type, types.Type)
                    else result_type(*argument_types)
                )(*argument_types)

        infer_global(emit, types.Function(Typing))

        @lower_builtin(emit, types.VarArg(types.Any))
        def lower(context: Any, b: Builder, signature: Any, values: Any) -> Value:
            arguments = []
            for index, (value, numba_type) in enumerate(zip(values, signature.args, strict=True)):
                if index in broadcast:
                    value = _as_vector(
                        context, b, value, numba_type, _get_vector_type(*signature.args)
                    )
                elif isinstance(numba_type, types.IntegerLiteral):
                    value = _I64(numba_type.literal_value)
                elif isinstance(numba_type, types.Array):
                    value = context.make_array(numba_type)(context, b, value)
                elif isinstance(numba_type, types.UniTuple):
                    value = cgutils.unpack_tuple(b, value)
                arguments.append(value)
            out = emit(b, *arguments)
            if isinstance(out, list):
                return context.make_tuple(b, signature.return_type, out)
            return context.get_dummy_value() if out is None else out

        return emit

    return define


def _get_first_type(numba_type: Any, *_: Any) -> Any:
    return numba_type


def _get_vector_type(numba_type: Any, *_: Any) -> Any:
    numba_type = numba_type.dtype if isinstance(numba_type, types.UniTuple) else numba_type
    return numba_type if isinstance(numba_type, _Vector) else _VEC


def _define_operator(operation: Callable[..., Any], instruction: str) -> None:
    def infer_type(x: Any, y: Any) -> Any:
        vector, other = (x, y) if isinstance(x, _Vector) else (y, x)
        is_valid = isinstance(vector, _Vector) and (
            other == vector or isinstance(other, types.Number)
        )
        return vector if is_valid else None

    def lower(context: Any, b: Builder, signature: Any, values: Any) -> Value:
        x, y = (
            _as_vector(context, b, value, numba_type, signature.return_type)
            for value, numba_type in zip(values, signature.args, strict=True)
        )
        return getattr(b, instruction)(x, y, flags=_FMA_FLAGS)

    type_callable(operation)(lambda _: infer_type)
    for operands in (_Vector, _Vector), (_Vector, types.Number), (types.Number, _Vector):
        lower_builtin(operation, *operands)(lower)


for _name, _instruction in ("add", "fadd"), ("sub", "fsub"), ("mul", "fmul"), ("truediv", "fdiv"):
    _define_operator(getattr(operator, _name), _instruction)
    _define_operator(getattr(operator, f"i{_name}"), _instruction)


# Pointers


def _type_offset(pointer: Any, offset: Any) -> Any:
    is_valid = isinstance(pointer, types.CPointer) and isinstance(offset, types.Integer)
    return pointer if is_valid else None


def _lower_offset(context: Any, b: Builder, signature: Any, values: Any) -> Value:
    return b.gep(values[0], [context.cast(b, values[1], signature.args[1], types.intp)])


for _operation in operator.add, operator.iadd:
    type_callable(_operation)(lambda _: _type_offset)
    lower_builtin(_operation, types.CPointer, types.Integer)(_lower_offset)


@_primitive(lambda array: types.CPointer(array.dtype))
def pointer(b: Builder, array: Value) -> Value:
    """Return the address of a contiguous array's first element."""
    return b.extract_value(array._getvalue(), array._datamodel.get_field_position("data"))


@_primitive(types.CPointer)
def address_of(b: Builder, record: Value) -> Value:
    """Return the address of a stack copy of a named tuple, which `prange` cannot capture."""
    return cgutils.alloca_once_value(b, record)


@_primitive(types.int64)
def fetch_and_increment(b: Builder, counter: Value) -> Value:
    """Atomically add 1 to the int64 at `counter`, and return its previous value."""
    return b.atomic_rmw("add", counter, _I64(1), "monotonic")


@_primitive(types.void)
def prefetch(b: Builder, address: Value) -> None:
    """Start loading the cache line at any `address` into the L2 cache, without waiting."""
    line = b.bitcast(address, ir.IntType(8).as_pointer())
    function_type = ir.FunctionType(ir.VoidType(), [line.type, _I32, _I32, _I32])
    read_access, locality, data_cache = _I32(0), _I32(2), _I32(1)
    function = cgutils.get_or_insert_function(b.module, function_type, "llvm.prefetch.p0")
    b.call(function, [line, read_access, locality, data_cache])


# Single vectors


def _load(b: Builder, address: Value, lanes: int = LANES) -> Value:
    vector = ir.VectorType(address.type.pointee, lanes)
    return b.load(b.bitcast(address, vector.as_pointer()), align=4)


def _store(b: Builder, address: Value, vector: Value) -> None:
    b.store(vector, b.bitcast(address, vector.type.as_pointer()), align=4)


def _call_intrinsic(b: Builder, name: str, x: Value) -> Value:
    function_type, name = ir.FunctionType(x.type, [x.type]), f"llvm.{name}.v{x.type.count}f32"
    return b.call(cgutils.get_or_insert_function(b.module, function_type, name), [x])


@_primitive(_VEC, broadcast=[0])
def splat(b: Builder, number: Value) -> Value:
    """Return a Vec with `number` in every lane."""
    return number


@_primitive(_VEC)
def load(b: Builder, address: Value) -> Value:
    """Load 16 float32 as a Vec."""
    return _load(b, address)


@_primitive(_get_first_type)
def load_like(b: Builder, like: Value, address: Value) -> Value:
    """Load a vector with as many lanes as `like`."""
    return _load(b, address, like.type.count)


@_primitive(types.void, broadcast=[1])
def store(b: Builder, address: Value, vector: Value) -> None:
    """Store a vector of any length."""
    _store(b, address, vector)


@_primitive(types.void)
def store_integers(b: Builder, address: Value, vector: Value) -> None:
    """Truncate each lane of a Vec, and store the results as int32."""
    _store(b, address, b.fptosi(vector, _INTS))


@_primitive(types.void)
def add_integers(b: Builder, address: Value, vector: Value) -> None:
    """Truncate each lane to an integer, and add it to the int32 in memory."""
    previous = _load(b, address, vector.type.count)
    _store(b, address, b.add(previous, b.fptosi(vector, previous.type)))


@_primitive(types.void)
def move_integers(b: Builder, source: Value, target: Value) -> None:
    """Add the 16 int32 at `source` to those at `target`, and zero the source."""
    _store(b, target, b.add(_load(b, target), _load(b, source)))
    _store(b, source, _INTS(None))


@_primitive(_VEC)
def take_integers(b: Builder, address: Value) -> Value:
    """Load 16 int32 as a Vec, and zero them in memory."""
    vector = b.sitofp(_load(b, address), _FLOATS)
    _store(b, address, _INTS(None))
    return vector


@_primitive(_VEC)
def sqrt(b: Builder, x: Value) -> Value:
    """Return the square root of each lane."""
    return _call_intrinsic(b, "sqrt", x)


@_primitive(_VEC)
def floor(b: Builder, x: Value) -> Value:
    """Round each lane down."""
    return _call_intrinsic(b, "floor", x)


@_primitive(_get_first_type)
def nearest_integer(b: Builder, x: Value) -> Value:
    """Round each lane to the nearest integer, with ties to even."""
    return _call_intrinsic(b, "nearbyint", x)


@_primitive(_get_vector_type, broadcast=[0, 1])
def minimum(b: Builder, x: Value, limit: Value) -> Value:
    """Return the minimum in each lane; a NaN in `x` gives `limit`."""
    return b.select(b.fcmp_ordered("<", x, limit), x, limit)


@_primitive(_get_vector_type, broadcast=[0, 1])
def maximum(b: Builder, x: Value, limit: Value) -> Value:
    """Return the maximum in each lane; a NaN in `x` gives `limit`."""
    return b.select(b.fcmp_ordered(">", x, limit), x, limit)


@_primitive(types.int64, broadcast=[0, 1])
def lanes_below(b: Builder, x: Value, limit: Value) -> Value:
    """Return a bit mask of the lanes in which `x < limit`."""
    return b.zext(b.bitcast(b.fcmp_ordered("<", x, limit), ir.IntType(LANES)), _I64)


@_primitive(_get_first_type)
def _exp2_integer(b: Builder, exponent: Value) -> Value:
    integers = ir.VectorType(_I32, exponent.type.count)
    biased = b.add(b.fptosi(exponent, integers), integers([127] * integers.count))
    return b.bitcast(b.shl(biased, integers([23] * integers.count)), exponent.type)


_P0, _P1, _P2, _P3, _P4, _P5 = (
    np.polynomial.Chebyshev.interpolate(np.exp2, 5, domain=[-0.5, 0.5])
    .convert(kind=np.polynomial.Polynomial)
    .coef.round(10)
)


@inline
def exp2(x: Vec) -> Vec:
    """Return 2**x to float32 precision. It saturates at 2**±50, since denormals are slow."""
    x = minimum(maximum(x, -50.0), 50.0)
    integer_part = nearest_integer(x)
    f = x - integer_part
    return _exp2_integer(integer_part) * (
        _P0 + f * (_P1 + f * (_P2 + f * (_P3 + f * (_P4 + f * _P5))))
    )


@_primitive(types.UniTuple(_VEC, 2))
def _split_float(b: Builder, x: Value) -> list[Value]:
    """Return the exponent e and the mantissa m of x = m × 2**e, with m from √½ to √2."""
    bits, shift = b.bitcast(x, _INTS), _INTS([23] * LANES)
    root_half = _INTS([int(np.float32(0.5**0.5).view(np.int32))] * LANES)
    exponent = b.ashr(b.sub(bits, root_half), shift)
    return [b.sitofp(exponent, _FLOATS), b.bitcast(b.sub(bits, b.shl(exponent, shift)), _FLOATS)]


@inline
def log(x: Vec) -> Vec:
    """Return the natural logarithm of a positive, normal number, to float32 precision."""
    exponent, mantissa = _split_float(x)
    z = (mantissa - 1) / (mantissa + 1)
    zz = z * z
    return exponent * np.log(2) + z * (2 + zz * (2 / 3 + zz * (2 / 5 + zz * (2 / 7 + zz * 2 / 9))))


# Quads


@_primitive(lambda address: _Vector(address.dtype, 4))
def load_quad(b: Builder, address: Value) -> Value:
    """Load 4 numbers of the pointer's type."""
    return _load(b, address, 4)


@_primitive(_Vector(types.float64, 4))
def widen(b: Builder, quad: Value) -> Value:
    """Convert a Quad from float32 to float64."""
    return b.fpext(quad, ir.VectorType(ir.DoubleType(), 4))


@_primitive(_Vector(types.float32, 4))
def narrow(b: Builder, quad: Value) -> Value:
    """Convert a Quad from float64 to float32."""
    return b.fptrunc(quad, ir.VectorType(ir.FloatType(), 4))


@_primitive(lambda xyz: _Vector(xyz.dtype, 4))
def as_quad(b: Builder, xyz: list[Value]) -> Value:
    """Return a Quad of three numbers, with zero in the fourth lane."""
    quad = ir.VectorType(xyz[0].type, 4)(None)
    for lane, number in enumerate(xyz):
        quad = b.insert_element(quad, number, _I32(lane))
    return quad


@_primitive(lambda quad: quad.dtype)
def length_squared(b: Builder, quad: Value) -> Value:
    """Return x² + y² + z², ignoring the fourth lane."""
    squares = b.fmul(quad, quad)
    x, y, z = (b.extract_element(squares, _I32(lane)) for lane in range(3))
    return b.fadd(b.fadd(x, y), z)


@_primitive(types.UniTuple(_VEC, 4))
def load_quads(b: Builder, start: Value, stride: Value) -> list[Value]:
    """Load 16 Quads, transposed into four rows: x, y, z and the fourth value."""
    quads = [_load(b, address, 4) for address in _get_row_addresses(b, start, stride, LANES)]
    rows = [_concatenate(b, quads[first::4]) for first in range(4)]
    low, high = _transpose_step(b, rows[0], rows[1], 0), _transpose_step(b, rows[2], rows[3], 0)
    return [row for x, y in zip(low, high, strict=True) for row in _transpose_step(b, x, y, 1)]


@_primitive(types.void)
def store_quads(b: Builder, address: Value, xyz: list[Value]) -> None:
    """Store the rows x, y and z as 16 contiguous Quads, with zeros in the fourth lanes."""
    xy = _shuffle(b, xyz[0], xyz[1], range(2 * LANES))
    z0 = _shuffle(b, xyz[2], _FLOATS(None), range(2 * LANES))
    lane_order = (part * LANES + lane for lane in range(LANES) for part in range(4))
    _store(b, address, _shuffle(b, xy, z0, lane_order))


# Rows. An argument called `like` gives only their number and length; `stride` counts elements.


def _get_row_addresses(b: Builder, start: Value, stride: Value, count: int) -> list[Value]:
    return [b.gep(start, [b.mul(stride, _I64(row))]) for row in range(count)]


def _multiply_add(b: Builder, x: Value, y: Value, total: Value) -> Value:
    return b.fadd(b.fmul(x, y, flags=_FMA_FLAGS), total, flags=_FMA_FLAGS)


def _transpose_step(b: Builder, x: Value, y: Value, level: int) -> tuple[Value, Value]:
    """Emit one round of a transposition, in shuffles that are fast on every vector unit."""
    lanes = x.type.count
    quads = range(0, lanes, 4)
    first, step = (
        ([quad + lane for quad in quads for lane in (0, lanes, 1, lanes + 1)], 2),
        ([quad + lane for quad in quads for lane in (0, 1, lanes, lanes + 1)], 2),
        ([2 * quad + lane for quad in quads for lane in range(4)], 4),
    )[min(level, 2)]
    return _shuffle(b, x, y, first), _shuffle(b, x, y, [lane + step for lane in first])


@_primitive(lambda count: types.UniTuple(_VEC, count.literal_value))
def zero_rows(b: Builder, count: Value) -> list[Value]:
    """Return a constant `count` of zero Vec."""
    return [_FLOATS(None)] * count.constant


@_primitive(lambda count: types.UniTuple(_HALF, count.literal_value))
def zero_halves(b: Builder, count: Value) -> list[Value]:
    """Return a constant `count` of zero Half."""
    return [ir.VectorType(ir.FloatType(), HALF)(None)] * count.constant


@_primitive(_get_first_type)
def load_rows(b: Builder, like: list[Value], start: Value, stride: Value) -> list[Value]:
    """Load row i from `start + i * stride`."""
    return [
        _load(b, address, like[0].type.count)
        for address in _get_row_addresses(b, start, stride, len(like))
    ]


@_primitive(_get_first_type)
def splat_rows(b: Builder, like: list[Value], start: Value, stride: Value) -> list[Value]:
    """Fill all lanes of row i with the number at `start + i * stride`."""
    lanes = like[0].type.count
    return [
        _broadcast(b, b.load(address), lanes)
        for address in _get_row_addresses(b, start, stride, len(like))
    ]


@_primitive(lambda vector: types.UniTuple(vector, 4))
def repeat_four(b: Builder, vector: Value) -> list[Value]:
    """Return four rows that each equal `vector`."""
    return [vector] * 4


@_primitive(types.void)
def store_rows(b: Builder, start: Value, stride: Value, rows: list[Value]) -> None:
    """Store row i at `start + i * stride`."""
    for address, row in zip(_get_row_addresses(b, start, stride, len(rows)), rows, strict=True):
        _store(b, address, row)


@_primitive(lambda rows: _Vector(types.float32, LANES * len(rows)))
def concatenate_rows(b: Builder, rows: list[Value]) -> Value:
    """Return 1, 2, 4 or 8 rows as one long vector, for arithmetic, `exp2` and `store`.

    Their instructions then alternate, which hides the latency of a long formula.
    """
    return _concatenate(b, rows)


@_primitive(_get_first_type, broadcast=[1])
def scale_rows(b: Builder, rows: list[Value], factor: Value) -> list[Value]:
    """Return rows × factor, row by row."""
    return [b.fmul(row, factor, flags=_FMA_FLAGS) for row in rows]


@_primitive(_get_first_type, broadcast=[2])
def add_scaled(b: Builder, totals: list[Value], rows: list[Value], factor: Value) -> list[Value]:
    """Return totals + rows × factor, row by row."""
    return [_multiply_add(b, row, factor, total) for total, row in zip(totals, rows, strict=True)]


@_primitive(_get_first_type)
def interleave_rows(b: Builder, rows: list[Value]) -> list[Value]:
    """Turn each two rows into one of their even lanes and one of their odd lanes. Self-inverse."""
    return [
        _shuffle(b, x, y, [lane - lane % 2 + odd + lane % 2 * LANES for lane in range(LANES)])
        for x, y in zip(rows[::2], rows[1::2], strict=True)
        for odd in (0, 1)
    ]


@_primitive(_get_first_type)
def add_interleaved(b: Builder, totals: list[Value], numbers: Value, vector: Value) -> list[Value]:
    """Add `vector` × `numbers[i]` to row i of `totals`, in the layout of `interleave_rows`.

    One load then serves two multiply-adds. With one for each, loads would be the bottleneck.
    """
    evens = [lane - lane % 2 for lane in range(LANES)]
    duplicated = [_shuffle(b, vector, vector, [lane + odd for lane in evens]) for odd in (0, 1)]
    sums = []
    for row in range(0, len(totals), 2):
        factor_pair = b.bitcast(_load(b, b.gep(numbers, [_I64(row)]), 2), ir.DoubleType())
        factor_pair = b.bitcast(_broadcast(b, factor_pair, LANES // 2), _FLOATS)
        sums += [
            _multiply_add(b, factor_pair, duplicated[odd], totals[row + odd]) for odd in (0, 1)
        ]
    return sums


@_primitive(_get_first_type)
def multiply_rows(b: Builder, left: list[Value], right: list[Value]) -> list[Value]:
    """Return left × right, row by row."""
    return [b.fmul(x, y, flags=_FMA_FLAGS) for x, y in zip(left, right, strict=True)]


@_primitive(_get_vector_type)
def dot(b: Builder, left: list[Value], right: list[Value]) -> Value:
    """Return the sum over rows of left × right, lane by lane."""
    total = b.fmul(left[0], right[0], flags=_FMA_FLAGS)
    for x, y in zip(left[1:], right[1:], strict=True):
        total = _multiply_add(b, x, y, total)
    return total


def _fold_halves(b: Builder, row: Value) -> Value:
    return b.fadd(*(_shuffle(b, row, row, range(first, first + HALF)) for first in (0, HALF)))


@_primitive(lambda rows: types.UniTuple(_HALF, len(rows)))
def fold_rows(b: Builder, rows: list[Value]) -> list[Value]:
    """Return each Vec as the sum of its two halves."""
    return [_fold_halves(b, row) for row in rows]


@_primitive(_VEC)
def row_sums(b: Builder, rows: list[Value]) -> Value:
    """Return a Vec whose lane i is the sum across row i, for up to 16 rows."""
    if rows[0].type.count == LANES and not WIDE_REGISTERS:
        rows = [_fold_halves(b, row) for row in rows]
    rows = rows + [rows[0].type(None)] * (LANES - len(rows))
    for level in range(rows[0].type.count.bit_length() - 1):
        pairs = zip(rows[::2], rows[1::2], strict=True)
        rows = [b.fadd(*_transpose_step(b, x, y, level)) for x, y in pairs]
    return _concatenate(b, rows)


@inline
def transpose(source: Pointer, source_stride: int, target: Pointer, target_stride: int) -> None:
    """Transpose a 16 × 16 block. `source` and `target` must not overlap."""
    for row in range(0, LANES, 4):
        columns = load_quads(source + row, source_stride)
        store_rows(target + row * target_stride, target_stride, columns)
