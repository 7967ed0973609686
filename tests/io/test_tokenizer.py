import ctypes
import mmap
import sys

import numba
import numpy as np
import pytest

from firedamp.io import reaxff_bonds
from firedamp.io.text_reader import parse_tokens
from firedamp.io.tokenizer import PADDING, decode_token, scan_rows
from firedamp.utils.errors import InputError
from support.mutation import generate_mutations
from support.trajectory_files import TRICLINIC_CELL, format_bonds_file, format_dump, format_xyz


def parse_words(words):
    return parse_tokens(" ".join(words).encode())


@pytest.mark.parametrize("style", ["{:g}", "{:.0f}", "{:+.3f}", "{:.8f}", "{:.7E}", "{:.15g}"])
def test_numbers_of_up_to_15_digits_are_exact(style):
    rng = np.random.default_rng(0)
    values = rng.uniform(-10, 10, 20_000) * 10.0 ** rng.integers(-3, 7, 20_000)
    words = [style.format(value) for value in values]
    np.testing.assert_array_equal(parse_words(words), [float(word) for word in words])


@pytest.mark.parametrize("style", ["{:.16e}", "{:.30f}", "{!r}"])
def test_longer_numbers_are_accurate_to_a_few_ulp(style):
    rng = np.random.default_rng(0)
    values = rng.normal(size=20_000) * 10.0 ** rng.integers(-200, 200, 20_000)
    words = [style.format(value) for value in values.tolist()]
    np.testing.assert_allclose(parse_words(words), [float(word) for word in words], rtol=3e-15)


def test_uncommon_number_formats_are_parsed():
    words = "1.5D+02 -.25d-1 5. +7 12345678 123456789. 00012 1e-999 1e999"
    assert parse_words([words]).tolist() == [150, -0.025, 5, 7, 12345678, 123456789, 12, 0, np.inf]


def test_non_numeric_tokens_are_encoded_as_words():
    words = ["C", "nan", "-inf", "-", ".", "-.", "1e", "1e+", "1,5", "1.5-2", "1.2.3", "*****", "Å"]
    assert np.isnan(parse_words(words)).all()
    assert [decode_token(value) for value in parse_words([*words, "hydrogen"])] == [
        *words,
        "hydrog",
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="needs mprotect")
def test_random_bytes_are_scanned_within_bounds_and_match_python_split():
    page = mmap.PAGESIZE
    memory = np.frombuffer(mmap.mmap(-1, 2 * page), np.uint8)
    guard_page = ctypes.c_void_p(memory.ctypes.data + page)
    assert ctypes.CDLL(None).mprotect(guard_page, ctypes.c_size_t(page), 0) == 0
    rng, end = np.random.default_rng(0), page - PADDING
    alphabets = b"0123456789", b"0123456789 .", b"0123456789  \n\t.-+eE", bytes(range(256))
    blanks = bytes(byte if byte > 32 or byte == 10 else 32 for byte in range(256))
    for trial in range(4000):
        memory[:page] = rng.choice(np.frombuffer(alphabets[trial % 4], np.uint8), page)
        memory[end - 1], start = ord("\n"), end - int(rng.integers(1, 200))
        table, widths, offsets = np.full((4, 5), -7.0), np.full(6, -7), np.full(7, -7)
        row_count = scan_rows(memory, start, end, 1, 999, np.arange(3), table[:3], widths, offsets)
        assert (table[3] == -7).all() and widths[5] == offsets[6] == -7
        text = memory[start:end].tobytes().translate(blanks)
        rows = [line.split() for line in text.split(b"\n") if line.split()][:5]
        assert widths[:row_count].tolist() == [len(row) for row in rows]
        if trial % 4 < 3:
            for values, row in zip(table.T, rows, strict=False):
                for value, token in zip(values, row[:3], strict=False):
                    assert_parsed_value(value, token)


def assert_parsed_value(value, token):
    try:
        expected = float(token)
    except ValueError:
        assert np.isnan(value), token
    else:
        assert not 1e-100 < abs(expected) < 1e100 or value == pytest.approx(expected, 1e-14), token


@pytest.mark.parametrize(
    "text",
    [
        "ITEM: UNITS\nreal\nITEM: TIME\n0\n"
        + format_dump(names="id type mass xs ys zs", cell=TRICLINIC_CELL),
        format_xyz(
            comment='Lattice="9 0 0 0 9 0 0 0 9" pbc="T T F" Properties=species:S:1:pos:R:3'
        ),
        format_xyz(comment="name {step} -390.89 9.00 10.00 11.00 90.00 90.00 90.00"),
        format_bonds_file(),
    ],
    ids=["dump", "extxyz", "xmolout", "bonds"],
)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_fuzzed_file_gives_valid_frames_or_input_error(read_run, monkeypatch, text):
    checked = numba.njit(boundscheck=True)(reaxff_bonds._collect_bonds.py_func)
    monkeypatch.setattr(reaxff_bonds, "_collect_bonds", checked)
    rejected_count = 0
    for data in generate_mutations(text, 600):
        try:
            frames, _ = read_run(data)
        except InputError:
            rejected_count += 1
            continue
        for frame in frames:
            assert frame.numbers.all() and np.isfinite(frame.cell).all()
            if frame.bonds is None:
                assert np.isfinite(frame.positions).all()
            else:
                assert ((frame.bonds >= 0) & (frame.bonds < len(frame.numbers))).all()
    assert 100 < rejected_count < 600
