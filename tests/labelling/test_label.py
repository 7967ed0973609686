"""`firedamp label`: its file, its failures and its other back ends."""

import re
import subprocess
import sys
import time
from types import SimpleNamespace

import ase.io
import numpy as np
import psutil
import pytest
from ase import Atoms
from ase.build import molecule
from ase.calculators.emt import EMT
from tblite.ase import TBLite

import firedamp
from firedamp import CalculationError, InputError
from firedamp.active_learning.label_runner import LabelRunner
from firedamp.dataset.labels import read_labels
from firedamp.labelling.methods import DEFAULT_DFT, TightBinding
from firedamp.parallel.executor import IN_PROCESS_EXECUTOR
from support.common import build_cli_command, read_all_files, run_firedamp
from support.labels import make_waters


@pytest.fixture
def clusters(tmp_path):
    ase.io.write(tmp_path / "clusters.extxyz", make_waters(4))
    return tmp_path / "clusters.extxyz"


def test_label_records_its_level_spin_and_convergence(tmp_path):
    ase.io.write(tmp_path / "in.xyz", [molecule("O2"), molecule("H2")])
    result = run_firedamp("label", "in.xyz", "--out", "out.extxyz", cwd=tmp_path)
    assert result.returncode == 0 and "2 new labels" in result.stdout
    oxygen, hydrogen = ase.io.read(tmp_path / "out.extxyz", ":")
    assert (oxygen.info["level"], oxygen.info["converged"]) == ("MN15/6-31G**", True)
    assert (oxygen.info["multiplicity"], hydrogen.info["multiplicity"]) == (3, 1)
    assert (oxygen.info["S2"], hydrogen.info["S2"]) == pytest.approx((2, 0), abs=0.01)
    assert {path.name for path in tmp_path.iterdir()} == {"in.xyz", "out.extxyz"}


def test_xtb_labels_match_tblite(clusters, tmp_path):
    firedamp.label(clusters, out=tmp_path / "out.xyz", backend="xtb")
    for label in read_labels([tmp_path / "out.xyz"]):
        label.atoms.calc = TBLite(electronic_temperature=3000, verbosity=0)
        assert label.level == "GFN2-xTB"
        assert label.energy == pytest.approx(label.atoms.get_potential_energy(), abs=1e-3)
        assert label.forces == pytest.approx(label.atoms.get_forces(), abs=2e-3)


@pytest.mark.parametrize("calculator", ["ase.calculators.emt:EMT", EMT, EMT()])
def test_any_ase_calculator_labels_even_periodic_frames(calculator, tmp_path):
    frame = molecule("CO", vacuum=1.2, pbc=True)
    ase.io.write(tmp_path / "in.xyz", frame)
    firedamp.label(tmp_path / "in.xyz", out=tmp_path / "out.xyz", calculator=calculator)
    (label,), frame.calc = read_labels([tmp_path / "out.xyz"]), EMT()
    assert (label.level, label.energy) == ("EMT", pytest.approx(frame.get_potential_energy()))


def test_calculator_is_imported_from_the_working_directory(clusters, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if entry])
    (tmp_path / "mine.py").write_text(
        "from ase.calculators.emt import EMT\ndef make(): return EMT()"
    )
    labelled = firedamp.label(
        clusters, out="out.xyz", calculator="mine:make", level="mine", workers=2
    )
    assert (labelled.new, labelled.level) == (4, "mine")


def test_failed_cluster_is_listed_and_never_stored(tmp_path):
    overlapping = Atoms("H2", [[0, 0, 0], [0, 0, 0.05]])
    ase.io.write(tmp_path / "in.xyz", [overlapping, molecule("H2O"), molecule("HCl")])
    labelled = firedamp.label(tmp_path / "in.xyz", out=tmp_path / "out.xyz", calculator=EMT)
    assert list(labelled.failures) == [1, 3] and "overlap" in labelled.failures[1]
    assert [label.atoms.get_chemical_formula() for label in read_labels([labelled.path])] == ["H2O"]
    assert [f.info["number"] for f in ase.io.read(labelled.failures_path, ":")] == [1, 3]


def test_forces_that_are_not_finite_give_no_label(clusters, tmp_path):
    class NanForceCalculator(EMT):
        def get_forces(self, atoms):
            return super().get_forces(atoms) * np.nan

    labelled = firedamp.label(
        clusters, out=tmp_path / "out.xyz", calculator=NanForceCalculator, workers=1
    )
    assert list(labelled.failures.values()) == ["The energy or a force is not finite."] * 4
    assert not labelled.path.exists()


def test_clusters_whose_worker_always_dies_are_listed(tmp_path):
    results = [(0, CalculationError("Its worker died."))]
    failing_executor = SimpleNamespace(run_tasks=lambda tasks: results, is_in_process=False)
    labelled = LabelRunner(make_waters(2), tmp_path / "out.xyz", TightBinding()).compute_labels(
        failing_executor, print
    )
    failed_frames = ase.io.read(labelled.failures_path, ":")
    assert [frame.info["reason"] for frame in failed_frames] == ["Its worker died."] * 2
    assert not labelled.path.exists()


@pytest.mark.parametrize("workers", [1, pytest.param(None, marks=pytest.mark.long)])
def test_crash_of_a_single_worker_fails_only_its_cluster(workers, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / f"crashing{workers}.py").write_text(
        "import os\n"
        "class Crashing:\n"
        "    def get_potential_energy(self, atoms): return -1.0 * len(atoms)\n"
        "    def get_forces(self, atoms):\n"
        "        if len(atoms) == 3:\n"
        f"            with open({str(tmp_path / 'attempts')!r}, 'a') as file: file.write('x')\n"
        "            os.kill(os.getpid(), 9)\n"
        "        return 0 * atoms.positions\n"
    )
    ase.io.write("in.xyz", [molecule(name) for name in ("H2", "H2O", "CH4")])
    options = {"calculator": f"crashing{workers}:Crashing", "workers": workers}
    children = psutil.Process().children()
    labelled = firedamp.label("in.xyz", out="out.xyz", **options)
    assert labelled.failures == {2: "Its worker died each time, possibly for lack of memory."}
    assert (tmp_path / "attempts").read_text() == "xxx"
    assert [frame.get_potential_energy() for frame in ase.io.read("out.xyz", ":")] == [-2, -5]
    assert psutil.Process().children() == children


def test_unconverged_scf_gives_no_label(tmp_path, monkeypatch):
    monkeypatch.setattr("firedamp.labelling.orbital_optimizer._MAX_ITERATIONS", 1)
    patched_executor = SimpleNamespace(run_tasks=IN_PROCESS_EXECUTOR.run_tasks, is_in_process=False)
    labelled = LabelRunner(make_waters(2), tmp_path / "out.xyz", DEFAULT_DFT).compute_labels(
        patched_executor, print
    )
    assert set(labelled.failures.values()) == {"The SCF did not converge."}
    assert not labelled.path.exists()


def test_file_truncated_at_any_byte_resumes_to_the_same_file(clusters, tmp_path):
    out = tmp_path / "out.xyz"
    firedamp.label(clusters, out=out, calculator=EMT)
    complete = out.read_bytes()
    first_frame_size = len(b"".join(complete.splitlines(keepends=True)[:5]))
    for length in [
        first_frame_size,
        first_frame_size + 1,
        len(complete) - 1,
        *np.random.default_rng(0).integers(first_frame_size, len(complete), 20),
    ]:
        out.write_bytes(complete[:length])
        labelled = firedamp.label(clusters, out=out, calculator=EMT)
        assert labelled.reused == complete[:length].count(b"\n") // 5
        assert out.read_bytes() == complete


@pytest.mark.long
def test_killing_the_command_loses_no_label(tmp_path):
    ase.io.write(tmp_path / "in.xyz", make_waters(24))
    arguments, out = ("label", "in.xyz", "--out", "out.xyz", "--workers", 2), tmp_path / "out.xyz"
    with subprocess.Popen(build_cli_command(*arguments), cwd=tmp_path) as process:
        while process.poll() is None and not (out.exists() and out.read_text().count("\n") > 10):
            time.sleep(0.02)
        process.kill()
    stored_count = len(read_labels([out]))
    assert 2 <= stored_count < 24
    assert f"and {stored_count} from before" in run_firedamp(*arguments, cwd=tmp_path).stdout
    for label, frame in zip(read_labels([out]), make_waters(24), strict=True):
        assert label.atoms.positions == pytest.approx(frame.positions, abs=1e-7)


def test_unrelated_output_file_is_left_unchanged(clusters, tmp_path):
    firedamp.label(clusters, out=tmp_path / "xtb.xyz", backend="xtb")
    (tmp_path / "notes.xyz").write_text("12\nmonkeys")
    original_contents = read_all_files(tmp_path)
    for out, cause in (clusters, "already exists"), ("notes.xyz", "exists"), ("xtb.xyz", "GFN2"):
        with pytest.raises(InputError, match=cause):
            firedamp.label(clusters, out=tmp_path / out, calculator=EMT)
    assert read_all_files(tmp_path) == original_contents


def test_labels_of_a_newer_format_are_rejected(clusters, tmp_path):
    out = firedamp.label(clusters, out=tmp_path / "out.xyz", calculator=EMT).path
    out.write_text(out.read_text().replace("label_format=1", "label_format=2"))
    with pytest.raises(InputError, match="format version 2"):
        read_labels([out])


@pytest.mark.parametrize(
    ("frame", "options", "cause"),
    [
        (molecule("H2", vacuum=3, pbc=True), {}, "periodic"),
        (Atoms("Fe"), {}, "H to Ar"),
        (Atoms("O", info={"Charge": -1}), {}, "ion"),
        (molecule("C60"), {}, "limit is 450"),
        (Atoms("H"), {"functional": "B3LIP"}, "functional 'B3LIP'"),
        (Atoms("H"), {"basis": "def2-nothing"}, "no basis set"),
        (Atoms("H"), {"backend": "gaussian", "basis": "sto-3g\n%mem=1"}, "not the name"),
        (Atoms("H"), {"backend": "xtb", "functional": "PBE"}, "DFT `backend` only"),
        (Atoms("H"), {"calculator": "ase.calculators.emt:ETM"}, "has no attribute ETM"),
        (Atoms("Cl"), {"basis": "lanl2dz"}, "omits the core"),
        (Atoms("H"), {"calculator": "ase.calculators.orca:ORCA"}, "without arguments raised"),
        (Atoms("H"), {"cluster": "sge"}, "local, slurm, pbs"),
        (Atoms("H"), {"queue": "cores=2"}, "slurm or pbs"),
        (Atoms("H"), {"workers": 0}, "`workers`"),
    ],
)
def test_invalid_input_is_rejected_before_any_calculation(frame, options, cause, tmp_path):
    ase.io.write(tmp_path / "in.xyz", [molecule("H2"), frame])
    with pytest.raises(InputError, match=re.escape(cause)):
        firedamp.label(tmp_path / "in.xyz", out=tmp_path / "out.xyz", **options)
    assert not (tmp_path / "out.xyz").exists()
