"""Parsing of times and pressures with units."""

import pytest

from firedamp.utils.errors import InputError
from firedamp.utils.units import format_time, parse_pressure, parse_time


@pytest.mark.parametrize(
    "text", ["30ps", "30 PS", " 0.03ns ", "3e4fs", "3D1ps", "3e-5µs", "3e-11s"]
)
def test_equivalent_spellings_give_same_time(text):
    assert parse_time(text, "time") == pytest.approx(30_000)


@pytest.mark.parametrize(
    "text", ["30", 30, "30h", "ps", "-1ps", "0fs", "1,5ps", "1e999ps", "nanps"]
)
def test_invalid_time_error_names_parameter(text):
    with pytest.raises(InputError, match="`time`"):
        parse_time(text, "time")


@pytest.mark.parametrize("text", ["0.5 fs", "30 ps", "999 ns", "1 us", "57 ms", "39 s"])
def test_formatted_time_parses_to_the_same_text(text):
    assert format_time(parse_time(text, "time")) == text


def test_pressure_is_converted_to_bar():
    assert [parse_pressure(text, "") for text in ("10MPa", "100 bar", "1atm")] == [
        100,
        100,
        1.01325,
    ]
