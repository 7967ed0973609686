"""Saving, loading and validation of model files."""

import json

import numpy as np
import pytest

from firedamp.potential.architecture import Compact
from firedamp.potential.model import load_model
from firedamp.utils.errors import InputError
from support.common import make_random_model


@pytest.fixture(scope="module")
def model():
    return make_random_model(Compact())


@pytest.fixture
def path(model, tmp_path):
    model.save(tmp_path / "model")
    return tmp_path / "model"


def modify_archive(path, header=None, **changes):
    with np.load(path) as archive:
        arrays = dict(archive)
    text = json.dumps(json.loads(arrays["header"].tobytes()) | (header or {}))
    arrays |= {"header": np.frombuffer(text.encode(), "u1")}
    arrays |= {name: change(arrays[name]) for name, change in changes.items()}
    with path.open("wb") as file:
        np.savez(file, **arrays)


def test_model_round_trips_through_its_file(model, path):
    loaded = load_model(path)
    assert (loaded.card, loaded.fingerprint) == (model.card, model.fingerprint)


def test_corrupted_file_is_rejected_or_loads_unchanged(model, path):
    original, rng, rejected_count = path.read_bytes(), np.random.default_rng(0), 0
    for trial in range(300):
        data = bytearray(original)
        # includes the ZIP directory
        offset = rng.integers(len(data)) if trial % 3 else rng.integers(-1500, 200)
        data[offset] ^= 1 << rng.integers(8)
        path.write_bytes(data[: offset if trial % 10 == 0 else None])
        try:
            assert load_model(path).fingerprint == model.fingerprint
        except InputError:
            rejected_count += 1
    assert rejected_count > 200


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"header": {"format_version": 2}}, "version 2.*Upgrade"),
        ({"header": {"format": "firedamp checkpoint"}}, "checkpoint, not a model"),
        ({"header": {"elements": ["C", "H", "Qq"]}}, "chemical symbols"),
        ({"header": {"elements": ["C", "H"]}}, "wrong shape"),
        ({"table": lambda table: table[:, :, :-1]}, "table is missing or has the wrong shape"),
        ({"weights1": lambda weights: weights * np.nan}, "not finite"),
        ({"readout": lambda readout: readout.astype(object)}, "damaged.*pickle"),
    ],
)
def test_invalid_header_or_array_is_rejected(path, changes, cause):
    modify_archive(path, **changes)
    with pytest.raises(InputError, match=cause):
        load_model(path)


def test_bundled_model_is_loaded_by_name_and_saved_to_a_string_path(tmp_path):
    bundled = load_model("cho")
    bundled.save(str(tmp_path / "copy.npz"))
    assert load_model(str(tmp_path / "copy.npz")).fingerprint == bundled.fingerprint
    assert "C, H, O" in repr(bundled) and "array" not in repr(bundled)
    with pytest.raises(InputError, match=r"no model file chno.*: cho, chon"):
        load_model("chno")
