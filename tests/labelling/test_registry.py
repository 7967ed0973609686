"""A new labelling back end needs one class and one registration."""

import ase.io
import pytest

import firedamp
from firedamp import InputError
from firedamp.labelling.registry import BACKEND_CLASSES
from support.labels import make_waters

BACKEND_SOURCE = """
from firedamp.labelling.methods import LabellingMethod, SinglePointResult

class HarmonicMethod(LabellingMethod):
    level = "harmonic"
    estimated_seconds = 0.001

    def compute_label(self, cluster, name):
        return SinglePointResult((cluster.positions**2).sum() / 2, -cluster.positions, {})
"""


@pytest.fixture(autouse=True)
def register_backend(tmp_path, monkeypatch):
    (tmp_path / "harmonic_backend.py").write_text(BACKEND_SOURCE)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(BACKEND_CLASSES, "harmonic", "harmonic_backend:HarmonicMethod")
    monkeypatch.chdir(tmp_path)
    ase.io.write("in.xyz", make_waters(2))


def test_registered_backend_computes_labels():
    firedamp.label("in.xyz", out="out.xyz", backend="harmonic")
    for frame, expected in zip(ase.io.read("out.xyz", ":"), make_waters(2), strict=True):
        assert frame.info["level"] == "harmonic"
        assert frame.get_potential_energy() == pytest.approx((expected.positions**2).sum() / 2)
        assert frame.get_forces() == pytest.approx(-expected.positions, abs=1e-6)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"backend": "harmonic", "basis": "def2-SVP"}, "DFT `backend` only"),
        ({"backend": "unknown"}, "gaussian, harmonic, not 'unknown'"),
    ],
)
def test_options_are_validated_against_the_registry(options, cause):
    with pytest.raises(InputError, match=cause):
        firedamp.label("in.xyz", out="out.xyz", **options)
