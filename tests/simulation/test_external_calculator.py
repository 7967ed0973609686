"""Runs whose forces come from an ASE calculator."""

import sys

import ase.io
import numpy as np
import pytest
from ase import Atoms
from ase.build import bulk
from ase.calculators.calculator import Calculator, all_changes
from ase.calculators.emt import EMT

import firedamp
from firedamp.utils.calculators import load_calculator
from firedamp.utils.errors import InputError, UnphysicalError
from support.runs import HOT, assert_same_run, read_summary, read_trajectory

DIMER = Atoms("Cu2", [[0, 0, 0], [2.3, 0, 0]], magmoms=[1, -1], info={"spin": 3})
MODULE_SOURCE = """
from pathlib import Path
from ase.calculators.morse import MorsePotential

def make():
    Path(__file__).with_suffix(".called").touch()
    return MorsePotential(r0=2.2)
"""


class SpringCalculator(Calculator):
    """A spring between two atoms, which raises after `max_calls` evaluations."""

    implemented_properties = ("energy", "forces")

    def __init__(self, stiffness=5.0, max_calls=np.inf):
        super().__init__()
        self.stiffness, self.remaining_calls = stiffness, max_calls

    def calculate(self, atoms, properties=("energy",), system_changes=all_changes):
        super().calculate(atoms)
        self.remaining_calls -= 1
        if self.remaining_calls < 0:
            raise RuntimeError("SCF did not converge")
        vector = atoms.positions[1] - atoms.positions[0]
        length = np.linalg.norm(vector)
        force = self.stiffness * (length - 2.2) * vector / length
        energy = self.stiffness * (length - 2.2) ** 2 / 2
        self.results = {"energy": energy, "forces": np.array([force, -force])}


class HarmonicCrystal(Calculator):
    """Einstein's model: each atom is bound to its site."""

    implemented_properties = ("energy", "forces")

    def __init__(self, sites):
        super().__init__()
        self.sites = sites.copy()

    def calculate(self, atoms, properties=("energy",), system_changes=all_changes):
        super().calculate(atoms)
        offsets = atoms.positions - self.sites
        self.results = {"energy": 5 * (offsets**2).sum(), "forces": -10 * offsets}


@pytest.fixture(autouse=True)
def _forget_user_module():
    yield
    sys.modules.pop("user_potential", None)


@pytest.mark.parametrize("source", ["ase.calculators.emt:EMT", EMT, EMT(), lambda: EMT()])
def test_reference_class_instance_and_factory_give_a_calculator(source):
    assert isinstance(load_calculator(source), EMT)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("EMT", "expected MODULE:NAME"),
        ("ase.calculators.emt:EMT(asap_cutoff=True)", "To pass arguments"),
        ("ase.calculators.emt:emt", "Did you mean EMT"),
        ("no_such_module:make", "No module named 'no_such_module'"),
        ("no_such_file.py:make", "does not exist"),
        ("ase:Atoms", "expected an ASE calculator"),
        ("ase.build:molecule", "without arguments raised TypeError"),
    ],
)
def test_invalid_reference_is_rejected_with_its_cause(source, message):
    with pytest.raises(InputError, match=message):
        load_calculator(source)


def test_own_calculator_follows_the_native_trajectory(tmp_path):
    firedamp.burn(**HOT, time="100fs", out=tmp_path / "native")
    firedamp.burn(**HOT, time="100fs", calculator="firedamp:Calculator", out=tmp_path / "ase")
    expected, actual = (read_trajectory(tmp_path / name)[1] for name in ("native", "ase"))
    np.testing.assert_array_equal(actual, expected)
    native_events, ase_events = (
        (tmp_path / n / "events.csv").read_text() for n in ("native", "ase")
    )
    assert ase_events == native_events
    assert not (tmp_path / "ase/model.npz").exists()
    assert "firedamp:Calculator" in (tmp_path / "ase/report.html").read_text(encoding="utf-8")


def test_object_resumes_exactly_with_its_magnetic_moments_and_info(tmp_path):
    options = {"start": DIMER, "temperature": 500, "save_every": "5fs"}
    firedamp.burn(**options, calculator=SpringCalculator(), time="20fs", out=tmp_path / "whole")
    firedamp.burn(**options, calculator=SpringCalculator(), time="10fs", out=tmp_path / "split")
    with pytest.raises(InputError, match="Give it again as `calculator`"):
        firedamp.resume(tmp_path / "split", time="20fs", trust=True)
    with pytest.raises(InputError, match="`calculator` is not the one"):
        firedamp.resume(tmp_path / "split", time="20fs", calculator=SpringCalculator(50))
    calculator = SpringCalculator()
    firedamp.resume(tmp_path / "split", time="20fs", calculator=calculator)
    assert_same_run(tmp_path / "whole", tmp_path / "split")
    assert calculator.atoms.get_initial_magnetic_moments().tolist() == [1, -1]
    assert calculator.atoms.info["spin"] == 3


def test_stored_reference_is_imported_only_with_trust(tmp_path, monkeypatch):
    (tmp_path / "user_potential.py").write_text(MODULE_SOURCE)
    marker, run = tmp_path / "user_potential.called", tmp_path / "run"
    monkeypatch.chdir(tmp_path)
    firedamp.burn(start=DIMER, calculator="user_potential:make", time="2fs", out=run)
    marker.unlink()
    monkeypatch.chdir(run)
    with pytest.raises(InputError, match="trust=True"):
        firedamp.resume(run, time="4fs")
    with pytest.raises(InputError, match="trust=True"):
        firedamp.burn(run / "settings.toml", out=tmp_path / "again")
    assert not marker.exists()
    assert firedamp.resume(run, time="4fs", trust=True).summary["time_ps"] == 0.004
    assert marker.exists()


def test_function_imports_modules_from_its_own_directory(tmp_path):
    (tmp_path / "sibling_module.py").write_text("from ase.calculators.emt import EMT")
    (tmp_path / "lazy_factory.py").write_text(
        "def create():\n    import sibling_module\n    return sibling_module.EMT()"
    )
    assert isinstance(load_calculator(f"{tmp_path}/lazy_factory.py:create"), EMT)


def test_ensemble_is_extended_only_with_the_same_calculator(tmp_path):
    options = {"start": DIMER, "temperature": 500, "time": "5fs", "out": tmp_path}
    firedamp.burn(**options, replicas=1, calculator=SpringCalculator())
    with pytest.raises(InputError, match="`calculator` is not the one"):
        firedamp.burn(**options, replicas=2, calculator=SpringCalculator(50))
    summary = firedamp.resume(tmp_path, replicas=2, calculator=SpringCalculator()).summary
    assert [replica["status"] for replica in summary["replicas"]] == ["finished"] * 2


def test_exception_in_the_calculator_keeps_the_run_so_far(tmp_path):
    calculator = SpringCalculator(max_calls=25)
    with pytest.raises(UnphysicalError, match="RuntimeError: SCF did not converge"):
        firedamp.burn(start=DIMER, calculator=calculator, save_every="5fs", out=tmp_path)
    assert read_summary(tmp_path)["time_ps"] == 0.01
    assert len(ase.io.read(tmp_path / "failure.extxyz")) == 2


def test_metal_oxide_is_not_stopped_for_its_valences(tmp_path):
    oxide = bulk("NiO", "rocksalt", a=4.17, cubic=True).repeat(2)
    options = {"temperature": 300, "timestep": "2fs", "time": "320fs"}
    calculator = HarmonicCrystal(oxide.positions)
    summary = firedamp.burn(start=oxide, calculator=calculator, **options, out=tmp_path).summary
    assert summary["status"] == "finished"
    assert [name.split("-")[0] for name in summary["final"]] == ["Ni32O32"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mixture": "4 [Fe]"}, "No EMT-potential for Fe"),
        ({"mixture": "4 H2", "model": "other.npz"}, "not both"),
        ({"mixture": "4 H2", "device": "cuda"}, "A calculator .* not implemented on a GPU"),
        ({"mixture": "4 H2", "device": "cuda", "replicas": 2}, "A calculator .* on a GPU"),
    ],
)
def test_bad_input_writes_nothing(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        firedamp.burn(**options, calculator=EMT(), out=tmp_path / "run")
    assert not (tmp_path / "run").exists()
