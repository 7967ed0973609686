"""Reading a text file, plain or compressed, as lines and tables through one buffer."""

import bz2
import codecs
import gzip
import io
import lzma
import math
import re
import zlib
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from firedamp.io.frames import FrameRecord, TruncatedFrame
from firedamp.io.tokenizer import PADDING, SKIP, scan_rows, transform_rows
from firedamp.utils.errors import InputError

ANY_WIDTH = 1 << 30
UNTERMINATED_LINE = "lacks its last line end: a number may be truncated"
_DECOMPRESSORS: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh": bz2, b"\xfd7zXZ": lzma}
_MIN_BUFFER_BYTES = 1 << 19  # the buffer grows to hold two frames
_HEAD_BYTES = 1 << 16
_MAX_LINE_BYTES = 1 << 24
_MAX_ATOM_COUNT = 10**9
_WHITESPACE = bytes(range(ord(" ") + 1))  # with all control codes
_NON_WHITESPACE = re.compile(rb"[^\x00- ]")


class ColumnSelection(NamedTuple):
    """Which columns of a table to read, and how many columns a row may have."""

    slots: np.ndarray  # [column] its index in the result, or `SKIP`
    selected_count: int
    min_width: int
    max_width: int


def select_columns(indices: list[int], min_width: int, max_width: int) -> ColumnSelection:
    """Select the columns at `indices`, in that order, of rows with the given range of widths."""
    slots = np.full(max(indices) + 1, SKIP)
    slots[indices] = range(len(indices))
    return ColumnSelection(slots, len(indices), min_width, max_width)


class TruncatedFrameError(Exception):
    """The frame being read is incomplete. `TextReader.iterate_records` handles it."""


class TextReader:
    """A cursor in a text file, opened by `open_text`.

    The `read_*` methods raise `TruncatedFrameError` at the end of the file. The `parse_*` and
    `make_*_error` methods name the last line read, and their `expected` completes the sentence
    "Line 7 of a.dump should give …".

    Attributes:
        path: The file.
        row_widths: [row] the number of columns in each row of the last table.
    """

    def __init__(self, path: Path, raw_file: Any, stream: Any) -> None:
        self.path, self._raw_file, self._stream = path, raw_file, stream
        self._buffer = bytearray()
        self._buffer_array = np.zeros(0, np.uint8)
        self._discarded_bytes = 0
        # Offsets in the buffer: the next byte, the start of the last line read, the end of the
        # last complete line, and the end of all data.
        self._cursor = self._line_start = self._lines_end = self._data_end = 0
        self._is_exhausted = self._is_stream_truncated = self._lacks_last_newline = False
        self._compression_ratio = 1.0  # stored bytes per byte of text
        self._table_bytes, self._uses_last_token = 0, False
        self._table = np.zeros((0, 0))
        self.row_widths = self._row_offsets = np.zeros(0, np.int64)
        self._refill_buffer()
        if self._buffer.startswith(codecs.BOM_UTF8):
            self._cursor = len(codecs.BOM_UTF8)

    @property
    def stored_bytes_read(self) -> float:
        """An estimate of the cursor's offset in the file as stored, which may be compressed."""
        return (self._discarded_bytes + self._cursor) * self._compression_ratio

    def get_head(self) -> bytes:
        """Return the file's first 64 kB, stripped of whitespace. Call it before any read."""
        head = self._buffer[self._cursor : min(self._data_end, _HEAD_BYTES)]
        return bytes(head).strip(_WHITESPACE)

    def iterate_records(
        self, read_frame: Callable[[bytes], FrameRecord | None]
    ) -> Iterator[FrameRecord | TruncatedFrame]:
        """Yield all frames of the file.

        Args:
            read_frame: Takes the first non-blank line of a frame and reads the rest from this
                reader. It returns None for a line that starts no frame.
        """
        record: FrameRecord | TruncatedFrame | None = None
        while True:
            try:
                line = self.read_nonblank_line()
            except TruncatedFrameError:
                break
            try:
                record = read_frame(line)
            except TruncatedFrameError:
                record = TruncatedFrame()
            if (
                isinstance(record, FrameRecord)
                and self._uses_last_token
                and self.is_at_unterminated_end()
            ):
                record = record._replace(warning=UNTERMINATED_LINE)
            if record:
                yield record
        if self._is_stream_truncated and not isinstance(record, TruncatedFrame):
            yield TruncatedFrame()

    def read_line(self) -> bytes:
        """Return the next line, stripped of whitespace."""
        while self._cursor == self._lines_end:
            if not self._refill_buffer():
                raise TruncatedFrameError
        self._line_start = self._cursor
        self._cursor = self._buffer.index(b"\n", self._cursor) + 1
        return bytes(self._buffer[self._line_start : self._cursor]).strip(_WHITESPACE)

    def read_nonblank_line(self) -> bytes:
        """Return the next line that is not blank, with one space between its tokens."""
        while not (line := self.read_line()):
            pass
        return b" ".join(line.split())

    def peek_byte(self) -> bytes:
        """Return the next byte that is not whitespace, without consuming it; b"" at the end."""
        while not (match := _NON_WHITESPACE.search(self._buffer, self._cursor, self._lines_end)):
            self._cursor = self._lines_end
            if not self._refill_buffer():
                return b""
        return bytes(match[0])

    def parse_floats(self, tokens: bytes, counts: Container[int], expected: str) -> list[float]:
        """Return the finite numbers in `tokens`, whose count must be one of `counts`."""
        values = parse_tokens(tokens).tolist()
        if len(values) not in counts or not math.isfinite(sum(values)):
            raise self.make_parse_error(expected)
        return values

    def parse_integer(self, token: bytes, expected: str) -> int:
        """Return the non-negative integer in `token`, which may be written as a float."""
        if token.isdigit() and len(token) < 19:
            return int(token)
        (value,) = self.parse_floats(token, [1], expected)
        if not 0 <= value < 1e18 or value % 1:
            raise self.make_parse_error(expected)
        return int(value)

    def parse_atom_count(self, token: bytes) -> int:
        """Return the number of atoms in `token`, from 1 to 10⁹."""
        count = self.parse_integer(token, "the number of atoms in a frame")
        if not 0 < count <= _MAX_ATOM_COUNT:
            raise self.make_line_error(f"claims {count:,} atoms. Correct it, or delete that frame.")
        return count

    def read_table(
        self, row_count: int, columns: ColumnSelection, frame_marker: bytes | None = None
    ) -> np.ndarray:
        """Return the next rows as [selected column, row] float64, valid until the next call.

        Args:
            row_count: The number of rows, one for each atom. Blank lines are skipped.
            columns: From `select_columns`. Words are encoded as by `tokenizer.encode_tokens`.
            frame_marker: The bytes that start a frame. They occur within a table if a run was
                killed and then appended to, and reading resumes there.
        """
        if self._lines_end - self._cursor < self._table_bytes:
            self._refill_buffer()
        while True:
            # Allocate no more rows than the buffered text can hold: `row_count` may be corrupt.
            max_rows = (self._lines_end - self._cursor) // (2 * columns.min_width) + 1
            scanned_count = self._scan_rows(min(row_count, max_rows), columns)
            stop = int(self._row_offsets[scanned_count])
            is_complete = scanned_count == row_count
            if is_complete or self.row_widths[scanned_count] or not self._refill_buffer():
                break
        self._table_bytes, self._cursor = stop - self._cursor, stop
        line = b"" if is_complete else self.read_nonblank_line()
        last_row = int(self._row_offsets[max(scanned_count - 1, 0)])
        if frame_marker and (start := self._buffer.find(frame_marker, last_row, self._cursor)) >= 0:
            self._cursor = start
            raise TruncatedFrameError
        if is_complete:
            self._uses_last_token = self.row_widths[row_count - 1] <= len(columns.slots)
            return self._table
        qualifier = "" if columns.max_width == columns.min_width else "at least "
        hint = " Columns are separated by whitespace." if b"," in line or b";" in line else ""
        raise self.make_parse_error(
            f"atom {scanned_count + 1} of {row_count}, in {qualifier}{columns.min_width} columns",
            hint,
        )

    def get_table_text(self) -> bytes:
        """Return the rows that `read_table` has just read."""
        return bytes(self._buffer[self._cursor - self._table_bytes : self._cursor])

    def compute_positions(self, transform: np.ndarray) -> np.ndarray:
        """Return [atom, 3] positions from the first three selected columns of the last table.

        Args:
            transform: [4, 3]; a position is [x, y, z, 1] @ transform. `np.eye(4, 3)` is the
                identity.
        """
        positions = np.empty((self._table.shape[1], 3))
        if (row := transform_rows(self._table, transform, positions)) >= 0:
            raise self.make_row_error(row, "three finite coordinates, with decimal points")
        return positions

    def make_row_error(self, row: int, expected: str) -> Exception:
        """Return the error for the row at index `row` of the last table."""
        saved_cursor, self._cursor = self._cursor, int(self._row_offsets[row])
        self.read_nonblank_line()
        error, self._cursor = self.make_parse_error(expected), saved_cursor
        return error

    def make_parse_error(self, expected: str, hint: str = "") -> Exception:
        """Return an error that quotes the last line read, followed by `hint`."""
        line = self._buffer[self._line_start : self._cursor].decode(errors="replace")
        excerpt = " ".join(line.split())[:80]
        return self.make_line_error(
            f"should give {expected}, but reads {excerpt!r}.{hint} "
            "Correct it, or delete that frame."
        )

    def make_line_error(self, message: str) -> Exception:
        """Return an `InputError` that reads "Line 7 of a.dump <message>" for the last line read.

        For an unterminated last line, return a `TruncatedFrameError` instead.
        """
        if self.is_at_unterminated_end():
            return TruncatedFrameError()
        # The file is read again, because counting lines while reading would slow every frame.
        line_number, remaining = 1, self._discarded_bytes + self._line_start
        with open_decompressed(self.path) as (_, stream):
            while remaining and (chunk := stream.read1(min(remaining, _MIN_BUFFER_BYTES))):
                line_number, remaining = line_number + chunk.count(b"\n"), remaining - len(chunk)
        return InputError(f"Line {line_number} of {self.path} {message}")

    def is_at_unterminated_end(self) -> bool:
        """Return whether the last line read ends the file and lacks its line end."""
        return self._lacks_last_newline and self._cursor == self._lines_end

    def _scan_rows(self, row_count: int, columns: ColumnSelection) -> int:
        if self._table.shape != (columns.selected_count, row_count):
            self._table = np.empty((columns.selected_count, row_count))
            self.row_widths = np.empty(row_count + 1, np.int64)
            self._row_offsets = np.empty(row_count + 1, np.int64)
        self.row_widths.fill(0)
        return scan_rows(
            self._buffer_array,
            self._cursor,
            self._lines_end,
            columns.min_width,
            columns.max_width,
            columns.slots,
            self._table,
            self.row_widths,
            self._row_offsets,
        )

    def _refill_buffer(self) -> bool:
        """Move the unread bytes to the start and append more. Return False at the file's end."""
        if self._is_exhausted:
            return False
        if self._data_end - self._lines_end > _MAX_LINE_BYTES:
            raise InputError(
                f"{self.path} has a line of over {_MAX_LINE_BYTES >> 20} MB. Check that it is text."
            )
        unread = self._buffer[self._cursor : self._data_end]
        capacity = max(_MIN_BUFFER_BYTES, 2 * len(unread), 2 * self._table_bytes)
        if len(self._buffer) <= capacity:
            self._buffer = bytearray(capacity + 1 + PADDING)
            self._buffer_array = np.frombuffer(self._buffer, np.uint8)
        self._buffer[: len(unread)] = unread
        self._discarded_bytes += self._cursor
        self._cursor, self._data_end = 0, len(unread)
        self._read_stream(len(self._buffer) - 1 - PADDING)
        text_bytes = self._discarded_bytes + self._data_end
        self._compression_ratio = self._raw_file.tell() / max(text_bytes, 1)
        self._lines_end = self._buffer.rfind(b"\n", 0, self._data_end) + 1
        last_line = self._buffer[self._lines_end : self._data_end]
        if last_line and self._is_exhausted and not self._is_stream_truncated:
            self._lacks_last_newline = bool(last_line.strip(_WHITESPACE))
            self._buffer[self._data_end] = ord("\n")
            self._lines_end = self._data_end = self._data_end + 1
        return True

    def _read_stream(self, stop: int) -> None:
        """Fill the buffer up to the offset `stop`, or until the file ends."""
        try:
            while self._data_end < stop and not self._is_exhausted:
                count = self._stream.readinto1(memoryview(self._buffer)[self._data_end : stop])
                self._data_end, self._is_exhausted = self._data_end + count, count == 0
        except EOFError:
            self._is_exhausted = self._is_stream_truncated = True
        except (OSError, zlib.error, lzma.LZMAError) as error:
            raise InputError(f"{self.path} is damaged ({error}). Copy it again.") from None


def parse_tokens(line: bytes) -> np.ndarray:
    """Return the [token] float64 values of a line; a word is a NaN, as in `tokenizer`."""
    max_count = len(line) // 2 + 1
    text = np.frombuffer(bytearray(line + b"\n" + bytes(PADDING)), np.uint8)
    table, widths, offsets = np.empty((max_count, 1)), np.zeros(1, np.int64), np.zeros(2, np.int64)
    scan_rows(text, 0, len(line) + 1, 0, max_count, np.arange(max_count), table, widths, offsets)
    return table[: widths[0], 0]


@contextmanager
def open_text(path: Path) -> Iterator[TextReader]:
    """Open a plain or compressed file as a `TextReader`."""
    with open_decompressed(path) as (raw_file, stream):
        yield TextReader(path, raw_file, stream)


@contextmanager
def open_decoded(path: Path) -> Iterator[io.TextIOWrapper]:
    """Open a plain or compressed file as UTF-8 text, without any byte-order mark.

    ASE's readers would skip a first line that has such a mark, and with it the cell.
    """
    with (
        open_decompressed(path) as (_, stream),
        io.TextIOWrapper(stream, "utf-8-sig", "replace") as file,
    ):
        yield file


@contextmanager
def open_decompressed(path: Path) -> Iterator[tuple[Any, Any]]:
    """Open a file that may be gzip, bzip2 or xz. Yield the raw file and the unpacked stream."""
    with path.open("rb") as raw_file:
        head = raw_file.peek()
        if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # PowerShell's `>`
            raise InputError(f"{path} is UTF-16 text. Save it as UTF-8.")
        modules = [module for magic, module in _DECOMPRESSORS.items() if head.startswith(magic)]
        with modules[0].open(raw_file) if modules else raw_file as stream:
            yield raw_file, stream
