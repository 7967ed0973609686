"""Error messages about TOML files."""

from pathlib import Path

import pytest

from firedamp.utils.errors import InputError
from firedamp.utils.toml_config import attribute_errors_to


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("`save_every` exceeds `time`.", "save_every exceeds time."),
        ('Use `device="cpu"`.', 'Use device="cpu".'),
        ("Give `trust=True`.", "Give `trust=True`."),
        ("Run `firedamp select`, then set `out`.", "Run `firedamp select`, then set out."),
    ],
)
def test_parameters_are_spelled_as_keys(message, expected):
    with pytest.raises(InputError) as caught, attribute_errors_to(Path("run.toml")):
        raise InputError(message)
    assert str(caught.value) == f"In run.toml: {expected}"
