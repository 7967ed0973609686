"""Compiled parsing of rows of text into rows of numbers, for every `TextReader`.

Bytes are processed eight at a time, as 64-bit integers. Token boundaries are found separately from
token values, so the processor overlaps the work on several tokens. A token that is not a number
becomes a NaN whose payload is its first six bytes: a column of symbols can then be compared and
sorted like any other.
"""

from typing import Any

import numpy as np
from numba import int64, uint64
from numba.cpython.unsafe.numbers import trailing_zeros

from firedamp.backends.jit import entry, inline, kernel
from firedamp.backends.simd import Pointer, pointer

type Bits = Any  # uint64

_BLOCK_BYTES = 64
PADDING = _BLOCK_BYTES + 8  # readable bytes, of any value, that must follow the text
SKIP = -1  # the slot of a column that is not parsed

_EACH_BYTE = np.uint64(0x0101010101010101)
_HIGH_BITS, _LOW_BITS = np.uint64(0x80) * _EACH_BYTE, np.uint64(0x7F) * _EACH_BYTE
_ASCII_ZEROS = np.uint64(ord("0")) * _EACH_BYTE
_NAN, _PAYLOAD_BYTES = np.uint64(0x7FF8 << 48), 6
_POWERS_OF_TEN = np.array([float(f"1e{power}") for power in range(309)])
_NEWLINE, _SPACE, _PLUS, _MINUS, _POINT, _NINE, _D, _E = b"\n +-.9de"
_LOWER_CASE_BIT = 0x20


def decode_token(value: float) -> str:
    """Return the token that `value` was parsed from; of a word, only the first six bytes."""
    if value == value:
        return f"{value:.15g}"
    return np.array(value, "<f8").tobytes()[:_PAYLOAD_BYTES].rstrip(b"\0").decode(errors="replace")


def encode_tokens(words: np.ndarray) -> np.ndarray:
    """Return an array of byte strings as the float64 NaNs that `scan_rows` gives for words."""
    return (words.astype(f"S{_PAYLOAD_BYTES}").astype("S8").view("<u8") | _NAN).view(np.float64)


@entry
def scan_rows(
    text: np.ndarray,
    start: int,
    stop: int,
    min_width: int,
    max_width: int,
    slots: np.ndarray,
    table: np.ndarray,
    widths: np.ndarray,
    offsets: np.ndarray,
) -> int:
    """Parse the non-blank lines of `text[start:stop]`, and return the number of valid rows.

    Args:
        text: uint8, with `PADDING` bytes after `stop`. `text[stop - 1]` must be a newline.
        start: The offset of the first line.
        stop: The offset after the last line.
        min_width: A row with fewer columns ends the scan, and is not counted.
        max_width: So does a row with more columns.
        slots: [column] the index in `table` that receives it, or `SKIP`.
        table: [slot, row] receives the values. The scan ends when it is full.
        widths: [row] receives the number of columns.
        offsets: [row + 1] receives `start`, and then the offset after each row.
    """
    data, column_slots, values = pointer(text), pointer(slots), pointer(table)
    row_count = table.shape[1]
    row = column = 0
    follows_blank = uint64(1)
    offsets[0] = start
    for block in range(start, stop, _BLOCK_BYTES):
        blanks, newlines = _classify_bytes(data + block)
        boundaries = ~blanks & (blanks << uint64(1) | follows_blank) | newlines
        follows_blank = blanks >> uint64(_BLOCK_BYTES - 1)
        if stop - block < _BLOCK_BYTES:
            boundaries &= (uint64(1) << uint64(stop - block)) - uint64(1)
        while boundaries:
            offset = block + int64(trailing_zeros(boundaries))
            boundaries &= boundaries - uint64(1)
            if data[offset] != _NEWLINE:
                if column < len(slots) and column_slots[column] != SKIP:
                    values[column_slots[column] * row_count + row] = _parse_token(data + offset)
                column += 1
            elif column:
                pointer(widths)[row] = column
                if not min_width <= column <= max_width:
                    return row
                row, column = row + 1, 0
                pointer(offsets)[row] = offset + 1
                if row == row_count:
                    return row
    return row


@entry
def transform_rows(table: np.ndarray, transform: np.ndarray, positions: np.ndarray) -> int:
    """Set `positions` [row, 3] to [x, y, z, 1] @ `transform` [4, 3], from `table` [slot, row].

    Returns:
        The index of the first row that is not finite, or -1.
    """
    for row in range(len(positions)):
        x, y, z, total = table[0, row], table[1, row], table[2, row], 0.0
        for axis in range(3):
            component = x * transform[0, axis] + y * transform[1, axis] + z * transform[2, axis]
            positions[row, axis] = component + transform[3, axis]
            total += component
        if not np.isfinite(total):
            return row
    return -1


@inline
def _load_eight_bytes(data: Pointer) -> Bits:
    bits = uint64(0)
    for byte in range(8):  # LLVM fuses this into one load
        bits |= uint64(data[byte]) << uint64(8 * byte)
    return bits


@inline
def _mask_bytes_at_least(bits: Bits, threshold: int) -> Bits:
    """Return the high bit of each byte that is `threshold` or more."""
    return ((bits & _LOW_BITS) + uint64(0x80 - threshold) * _EACH_BYTE | bits) & _HIGH_BITS


@inline
def _classify_bytes(data: Pointer) -> tuple[Bits, Bits]:
    """Return bit masks of a block's blanks, which include all control codes, and its newlines."""
    blanks = newlines = uint64(0)
    for byte in range(_BLOCK_BYTES):
        blanks |= uint64(data[byte] <= _SPACE) << uint64(byte)
        newlines |= uint64(data[byte] == _NEWLINE) << uint64(byte)
    return blanks, newlines


@inline
def _count_leading_digits(bits: Bits) -> int:
    return int64(trailing_zeros(_mask_bytes_at_least(bits ^ _ASCII_ZEROS, 10))) >> 3


@inline
def _parse_integer(bits: Bits, digit_count: int) -> int:
    """Return the value of the first digits, by merging them into groups of 2, 4 and 8."""
    bits = (bits ^ _ASCII_ZEROS) << uint64(64 - 8 * digit_count) if digit_count else uint64(0)
    bits = (bits * uint64(10 << 8 | 1) >> uint64(8)) & uint64(0x00FF00FF00FF00FF)
    bits = (bits * uint64(100 << 16 | 1) >> uint64(16)) & uint64(0x0000FFFF0000FFFF)
    return int64(bits * uint64(10000 << 32 | 1) >> uint64(32))


@inline
def _append_digits(data: Pointer, number: float) -> tuple[float, int]:
    """Return `number` with the digits at `data` appended, and the count of those digits."""
    total_count, count = 0, 8
    while count == 8:
        bits = _load_eight_bytes(data + total_count)
        count = _count_leading_digits(bits)
        number = number * pointer(_POWERS_OF_TEN)[count] + _parse_integer(bits, count)
        total_count += count
    return number, total_count


@inline
def _parse_sign(data: Pointer) -> tuple[float, int]:
    """Return ±1, and the length of the sign in bytes."""
    is_negative = int64(data[0] == _MINUS)
    return 1.0 - 2 * is_negative, is_negative | int64(data[0] == _PLUS)


@inline
def _parse_token(token: Pointer) -> float:
    """Parse a token, with fast paths for words, short integers and decimals with no exponent."""
    if token[0] > _NINE:
        return _encode_word(token)
    bits = _load_eight_bytes(token)
    integer_digits = _count_leading_digits(bits)
    if token[integer_digits] <= _SPACE:
        return float(_parse_integer(bits, integer_digits))
    sign, sign_length = _parse_sign(token)
    start = token + sign_length
    bits = _load_eight_bytes(start)
    integer_digits = _count_leading_digits(bits)
    if start[integer_digits] == _POINT and integer_digits < 8:
        integer_mask = (uint64(1) << uint64(8 * integer_digits)) - uint64(1)
        bits = bits & integer_mask | _load_eight_bytes(start + 1) & ~integer_mask  # drop the point
        count = _count_leading_digits(bits)
        number = float(_parse_integer(bits, count))
        if start[count + 1] > _SPACE and count == 8:
            number, extra_count = _append_digits(start + 9, number)
            count += extra_count
        if start[count + 1] <= _SPACE and 0 < count < len(_POWERS_OF_TEN):
            return sign * number / pointer(_POWERS_OF_TEN)[count - integer_digits]
    return _parse_general_token(token)


@kernel
def _parse_general_token(token: Pointer) -> float:
    """Parse any token. Rounding is exact up to 15 digits and 10^±22, else within a few ulp."""
    sign, offset = _parse_sign(token)
    number, integer_digits = _append_digits(token + offset, 0.0)
    offset, decimals, power = offset + integer_digits, 0, 0.0
    if token[offset] == _POINT:
        number, decimals = _append_digits(token + offset + 1, number)
        offset += decimals + 1
    is_valid = integer_digits + decimals > 0
    letter = token[offset] | _LOWER_CASE_BIT
    if letter == _E or letter == _D:  # noqa: SIM109  # Fortran writes D
        exponent_sign, sign_length = _parse_sign(token + offset + 1)
        exponent, count = _append_digits(token + offset + 1 + sign_length, 0.0)
        offset += 1 + sign_length + count
        power, is_valid = exponent_sign * exponent, is_valid and count > 0
    if not is_valid or token[offset] > _SPACE:
        return _encode_word(token)
    magnitude = abs(power - decimals)
    scale = pointer(_POWERS_OF_TEN)[int(magnitude)] if magnitude < len(_POWERS_OF_TEN) else np.inf
    return sign * (number / scale if power < decimals else number * scale)


@inline
def _encode_word(token: Pointer) -> float:
    bits = _load_eight_bytes(token)
    blanks = _mask_bytes_at_least(bits, _SPACE + 1) ^ _HIGH_BITS
    blanks |= uint64(0x80 << 8 * _PAYLOAD_BYTES)
    end_bit = (blanks & ~(blanks - uint64(1))) >> uint64(7)
    return np.uint64(bits & (end_bit - uint64(1)) | _NAN).view(np.float64)
