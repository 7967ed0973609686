"""Single runs: their inputs, files, stops and errors."""

import csv
import json
import re
import shutil
import signal
import subprocess
import sys
import time

import ase.io
import numpy as np
import pytest
from ase import Atoms
from ase.build import molecule
from ase.constraints import FixAtoms
from typer.testing import CliRunner

import firedamp
from firedamp.chemistry import bonds
from firedamp.cli.main import app
from firedamp.potential.model import Model
from firedamp.simulation import recorder
from support.common import build_cli_command, make_box, read_all_files
from support.runs import HOT, assert_same_run, prepare_overbonded_run, read_trajectory


def invoke_command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return firedamp.burn(**HOT, time="3ps", out=tmp_path_factory.mktemp("runs") / "é 1")


def test_tables_agree_and_conserve_atoms(run):
    summary = json.loads((run.folder / "summary.json").read_text())
    assert (summary["atoms"], summary["time_ps"], summary["status"]) == (70, 3.0, "finished")
    assert summary["initial"] == {"CH4": 6, "O2": 12, "OH": 6, "H": 4}
    assert summary["final"] != summary["initial"]
    rows = list(csv.DictReader((run.folder / "species.csv").read_text().splitlines()))
    assert [float(row.pop("time_ps")) for row in rows] == pytest.approx(np.arange(151) * 0.02)
    assert {name: int(n) for name, n in rows[-1].items() if n != "0"} == summary["final"]
    for row in rows:
        formulas = "".join(summary["species"][name]["formula"] * int(n) for name, n in row.items())
        assert Atoms(formulas).get_chemical_formula() == "C6H34O30"
    thermo = np.genfromtxt(run.folder / "thermo.csv", delimiter=",", names=True)
    assert thermo.dtype.names[:5] == (
        "time_ps",
        "temperature_K",
        "potential_eV",
        "total_eV",
        "pressure_bar",
    )
    assert thermo["temperature_K"][0] == pytest.approx(4500)


def test_mdanalysis_reads_the_trajectory(run):
    from MDAnalysis.coordinates.H5MD import H5MDReader

    start = ase.io.read(run.folder / "start.extxyz")
    first, *_, last = sorted(run.folder.glob("trajectory/*.h5md"))
    with H5MDReader(str(first)) as reader:
        np.testing.assert_allclose(reader[0].positions, start.positions, atol=1e-5)
        np.testing.assert_allclose(reader[0].dimensions, start.cell.cellpar(), rtol=1e-6)
    with H5MDReader(str(last)) as reader:
        assert reader[-1].time == pytest.approx(3.0)


@pytest.mark.parametrize("thermostat", ["bussi", "berendsen", "langevin", "none"])
def test_resumed_run_is_bitwise_identical_for_any_thread_count(tmp_path, thermostat):
    settings = HOT | {"mixture": "15 CH4 + 30 O2 + 20 OH + 10 H", "thermostat": thermostat}
    uninterrupted = firedamp.burn(**settings, time="1ps", threads=2, out=tmp_path / "whole")
    firedamp.burn(**settings, time="333.2fs", threads=1, out=tmp_path / "parts")
    firedamp.resume(tmp_path / "parts", time="0.6ps", threads=2)
    firedamp.resume(tmp_path / "parts", time="1ps", threads=1)
    assert len(uninterrupted.species.columns) > 4
    assert_same_run(tmp_path / "parts", uninterrupted.folder)


def test_another_seed_gives_another_run(run, tmp_path):
    other = firedamp.burn(**HOT, time="20fs", seed=2, out=tmp_path)
    assert abs(read_trajectory(other.folder)[1][0] - read_trajectory(run.folder)[1][0]).max() > 1


def test_crash_between_segment_and_checkpoint_duplicates_nothing(run, tmp_path, monkeypatch):
    monkeypatch.setattr(recorder, "CHECKPOINT_INTERVAL_S", 1e-6)
    firedamp.burn(**HOT, time="100fs", out=tmp_path)
    earlier = (tmp_path / "checkpoint.npz").read_bytes()
    firedamp.resume(tmp_path, time="120fs")
    (tmp_path / "checkpoint.npz").write_bytes(earlier)
    firedamp.resume(tmp_path, time="200fs")
    monkeypatch.undo()
    firedamp.resume(tmp_path, time="3ps")
    assert_same_run(tmp_path, run.folder)


@pytest.mark.parametrize(
    "signal_number",
    [signal.SIGKILL, pytest.param(signal.SIGTERM, marks=pytest.mark.long), signal.SIGINT],
)
def test_run_resumes_after_a_signal(tmp_path, signal_number):
    directory = tmp_path / "stopped"
    options = ["--temperature", 4500, "--save-every", "20fs", "--threads", 1, "--out", directory]
    with subprocess.Popen(
        build_cli_command("burn", HOT["mixture"], *options), stderr=subprocess.PIPE
    ) as child:
        try:
            assert any(b"ns/day" in line for line in child.stderr)
            with pytest.raises(firedamp.InputError, match="Another firedamp process"):
                firedamp.resume(directory)
            time.sleep(0.1)
            child.send_signal(signal_number)
            message = child.communicate(timeout=60)[1].decode()
        finally:
            child.kill()
    reached = 0.0
    if signal_number != signal.SIGKILL:
        assert (child.returncode, "firedamp resume" in message) == (130, True)
        reached = json.loads((directory / "summary.json").read_text())["time_ps"]
        assert reached > 0
    total = f"{reached + 0.2}ps"
    firedamp.resume(directory, time=total)
    assert_same_run(directory, firedamp.burn(**HOT, time=total, out=tmp_path / "whole").folder)


def test_ramp_keeps_its_slope_when_the_run_is_extended(tmp_path):
    options = {"thermostat": "berendsen", "coupling": "5fs", "save_every": "5fs"}
    firedamp.burn("20 CH4", temperature=500, ramp_to=1500, time="0.5ps", out=tmp_path, **options)
    temperatures = firedamp.resume(tmp_path, time="1ps").thermo["temperature_K"]
    assert temperatures[110:].mean() == pytest.approx(1500, rel=0.03)
    windows = json.loads((tmp_path / "summary.json").read_text())["conditions"]
    assert windows[0]["temperature_K"] < 700 and windows[-1]["temperature_K"] > 1400


@pytest.mark.parametrize("suffix", ["extxyz", "traj", "pdb", "cif", "vasp", "xyz.gz"])
def test_start_accepts_ase_formats(tmp_path, suffix):
    atoms = make_box("4 CH4 + 8 O2")
    atoms.set_cell(atoms.cell.array + np.array([[0, 0, 0], [1, 1, 0], [1, -1, 1]]))
    ase.io.write(tmp_path / f"box.{suffix}", atoms)
    path = (tmp_path / f"box.{suffix}").rename(tmp_path / f"box@1.{suffix}")
    run = firedamp.burn(start=path, time="10fs", out=tmp_path / "run")
    assert run.summary["initial"] == {"CH4": 4, "O2": 8}


def test_start_draws_velocities_from_temperature_and_seed(run, tmp_path):
    options = {"start": run.folder / "final.extxyz", "temperature": 900, "thermostat": "none"}
    first, second = (
        firedamp.burn(**options, time="9fs", seed=k, out=tmp_path / f"{k}") for k in (1, 2)
    )
    assert first.thermo["temperature_K"][0] == pytest.approx(900)
    assert first.thermo["potential_eV"].iloc[-1] != second.thermo["potential_eV"].iloc[-1]


def test_cell_applies_to_a_structure_without_one(tmp_path):
    atoms = make_box("4 CH4 + 8 O2")
    bare = Atoms(atoms.numbers, atoms.positions)
    run = firedamp.burn(start=bare, cell=atoms.cell[0, 0], time="1fs", out=tmp_path)
    assert run.summary["settings"]["density"] == pytest.approx(0.25)


@pytest.mark.parametrize("name", ["box.data", "data.box", "box.lmp"])
def test_lammps_data_needs_elements_and_gives_no_velocities(tmp_path, name):
    atoms, path = make_box("8 O2"), tmp_path / name
    atoms.set_velocities(atoms.positions / 100)
    ase.io.write(path, atoms, "lammps-data")
    with pytest.raises(firedamp.InputError, match=r"do not all name elements.*firedamp convert"):
        firedamp.burn(start=path, time="1fs", out=tmp_path / "run")
    ase.io.write(path, atoms, "lammps-data", masses=True, velocities=True, units="real")
    with pytest.raises(firedamp.InputError, match="no velocities in known units"):
        firedamp.burn(start=path, keep_velocities=True, time="1fs", out=tmp_path / "run")
    assert firedamp.burn(start=path, time="1fs", out=tmp_path / "run").summary["final"] == {"O2": 8}


def test_lammps_dump_needs_elements(tmp_path):
    head = "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS pp pp pp\n" + "0 9\n" * 3
    path = tmp_path / "o2.lammpstrj"
    path.write_text(head + "ITEM: ATOMS id type x y z\n1 1 0 0 0\n2 1 0 0 1.2\n")
    with pytest.raises(firedamp.InputError, match=r"do not all name elements.*firedamp convert"):
        firedamp.burn(start=path, time="1fs", out=tmp_path / "run")
    path.write_text(head + "ITEM: ATOMS id type element x y z\n1 1 O 0 0 0\n2 1 O 0 0 1.2\n")
    assert firedamp.burn(start=path, time="1fs", out=tmp_path / "run").summary["final"] == {"O2": 1}


def test_start_keeps_velocities_and_masses_in_a_vacuum(tmp_path):
    atoms = molecule("H2O")
    atoms.set_masses([16, 2.014, 2.014])
    atoms.set_momenta([[0, 0, 0], [0.3, 0, 0], [-0.3, 0, 0]])
    ase.io.write(tmp_path / "d2o.xyz", atoms)
    run = firedamp.burn(
        start=tmp_path / "d2o.xyz",
        keep_velocities=True,
        time="1fs",
        thermostat="none",
        out=tmp_path / "r",
    )
    kinetic = run.thermo["total_eV"][0] - run.thermo["potential_eV"][0]
    assert kinetic == pytest.approx(atoms.get_kinetic_energy())
    assert (run.folder / "thermo.csv").read_text().splitlines()[1].split(",")[4] == ""


def test_instability_stops_the_run_and_keeps_its_last_valid_state(shipped_model, tmp_path):
    member = dict(shipped_model.members[0])
    member["table"] = member["table"].copy()
    pair_column = shipped_model.card.architecture.channels[0]
    hydrogens = shipped_model.card.elements.index("H") * (len(shipped_model.card.elements) + 1)
    well = 40 * np.linspace(4, -16, member["table"].shape[1]).clip(0) ** 2
    member["table"][hydrogens, :, pair_column] -= well  # H is attracted to H without limit
    Model(shipped_model.card, (member,)).save(tmp_path / "hole.npz")
    atoms = Atoms("H2", [[0, 0, 0], [8, 0, 0]], velocities=[[0.2, 0, 0], [-0.2, 0, 0]])
    ase.io.write(tmp_path / "pair.xyz", atoms)
    options = ["--model", tmp_path / "hole.npz", "--thermostat", "none", "--timestep", "0.01fs"]
    options += ["--time", "1ps", "--keep-velocities"]
    result = invoke_command(
        "burn", "--start", tmp_path / "pair.xyz", "--out", tmp_path / "r", *options
    )
    assert result.exit_code == 1
    assert "atoms H0, H1 are 0." in result.stderr
    summary = json.loads((tmp_path / "r" / "summary.json").read_text())
    assert (summary["status"], summary["time_ps"]) == ("failed", 0.1)
    assert ase.io.read(tmp_path / "r" / "failure.extxyz").get_distance(0, 1) < 0.35


def test_lasting_impossible_valence_stops_the_run_and_keeps_earlier_steps(tmp_path, monkeypatch):
    with pytest.raises(firedamp.UnphysicalError, match="atom H1 stays bonded to H0") as stopped:
        firedamp.burn(**prepare_overbonded_run(monkeypatch), time="2ps", out=tmp_path)
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert (summary["status"], summary["final"]) == ("failed", {"H": 2})
    stopped_fs = float(re.search(r"at ([\d.]+) fs", str(stopped.value))[1])
    assert summary["time_ps"] > 0
    assert 0 <= stopped_fs - bonds.OVERBONDED_TIMEOUT_FS - 1000 * summary["time_ps"] < 100


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["10 H2S + 10 O2"], "does not know S: its elements are Ar, C, H, N, O."),
        (["30 C2H6O + 90 O2"], "dimethyl ether"),
        (["--density", "25"], "cannot be packed at a density of 25"),
        (["--time", "30"], "--time 30 needs a unit"),
        (["--model", "cut.npz"], "cut.npz is damaged"),
    ],
)
def test_input_error_prints_one_line_and_writes_nothing(
    shipped_model, tmp_path, monkeypatch, arguments, cause
):
    monkeypatch.chdir(tmp_path)
    shipped_model.save(tmp_path / "cut.npz")
    (tmp_path / "cut.npz").write_bytes((tmp_path / "cut.npz").read_bytes()[:-999])
    result = invoke_command("burn", *arguments, "--out", "run")
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr
    assert len(result.stderr.splitlines()) == 1
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(("speed", "initial"), [(0.3, {"O": 2}), (-0.3, {"O2": 1})])
def test_stretched_initial_pair_is_a_molecule_only_if_it_persists(tmp_path, speed, initial):
    pair = Atoms("O2", [[0, 0, 0], [2.0, 0, 0]], velocities=[[-speed, 0, 0], [speed, 0, 0]])
    options = {"start": pair, "keep_velocities": True, "coupling": "10fs", "temperature": 300}
    options |= {"thermostat": "langevin" if speed < 0 else "none", "save_every": "2fs"}
    run = firedamp.burn(**options, time="120fs", out=tmp_path / "run")
    assert (run.summary["initial"], run.summary["events"]) == (initial, 0)
    steps, positions = read_trajectory(run.folder)
    assert steps[0] == 0 and np.allclose(positions[0], pair.positions)


def test_existing_files_are_not_overwritten(run, tmp_path):
    before = read_all_files(run.folder)
    result = invoke_command("burn", "--out", run.folder)
    assert (result.exit_code, "already holds a run" in result.stderr) == (2, True)
    with pytest.raises(firedamp.InputError, match="already reached 3 ps"):
        firedamp.resume(run.folder, time="1ps")
    assert read_all_files(run.folder) == before
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(firedamp.InputError, match=r"overwrite report\.html"):
        firedamp.burn(out=tmp_path)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"temperature": -5}, "`temperature` cannot be -5"),
        ({"temperature": float("nan")}, "`temperature`"),
        ({"timestep": "0.25ps"}, "`timestep` cannot be 250.0 fs"),
        ({"thermostat": "nose"}, "`thermostat`.*bussi"),
        ({"ramp_to": 4000, "thermostat": "none"}, "needs a thermostat"),
        ({"density": 0.1, "pressure": "1bar"}, "not both"),
        ({"pressure": "100"}, "needs a unit"),
        ({"threads": 0}, "`threads`"),
        ({"model": "nowhere"}, "come with firedamp are: cho"),
        ({"start": "nowhere.xyz"}, "There is no file"),
        ({"start": "box.xyz", "density": 0.1}, "cannot go with"),
    ],
)
def test_invalid_options_are_rejected(tmp_path, options, cause):
    with pytest.raises(firedamp.InputError, match=cause):
        firedamp.burn(out=tmp_path / "run", **options)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("atoms", "cause"),
    [
        (Atoms("O2"), "O0, O1 are 0.00 Å apart"),
        (Atoms("O2", [[0, 0, 0], [0.12, 0, 0]]), "0.12 Å apart"),
        (Atoms("O2", [[0, 0, 0], [1.2, 0, 0]], constraint=FixAtoms([0, 1])), "Every atom"),
        (Atoms("O2", [[0, 0, 0], [0, 3, 0]], cell=[0.4, 9, 9], pbc=True), "impossible"),
        (Atoms("F2", [[0, 0, 0], [1.4, 0, 0]]), "does not know F"),
    ],
)
def test_invalid_initial_structures_are_rejected(tmp_path, atoms, cause):
    ase.io.write(tmp_path / "start.traj", atoms)
    with pytest.raises(firedamp.InputError, match=cause):
        firedamp.burn(start=tmp_path / "start.traj", out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("checkpoint.npz", lambda data: data[:500], "damaged"),
        ("history/000001.npz", lambda data: data[:500], "damaged"),
        ("settings.toml", lambda data: data.replace(b"version = 2", b"version = 9"), "Upgrade"),
        (
            "settings.toml",
            lambda data: data.replace(b'timestep = "0.', b'timestep = "1.'),
            "put",
        ),
    ],
)
def test_corrupted_run_directory_is_rejected(run, tmp_path, name, change, cause):
    copy = shutil.copytree(run.folder, tmp_path / "copy")
    (copy / name).write_bytes(change((copy / name).read_bytes()))
    with pytest.raises(firedamp.InputError, match=cause):
        firedamp.resume(copy, time="4ps")


def test_burn_does_not_import_jax(tmp_path):
    script = (
        "import firedamp, sys; firedamp.burn('20 H2', time='1fs', out=sys.argv[1]);"
        "firedamp.Calculator(); sys.exit('jax' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script, tmp_path]).returncode == 0


@pytest.mark.long
def test_new_box_starts_in_thermal_equilibrium(tmp_path):
    options = {"temperature": 4000, "thermostat": "none", "save_every": "10fs"}
    run = firedamp.burn(time="1ps", out=tmp_path, **options)
    assert run.summary["initial"] == {"O2": 200, "CH4": 100}
    assert run.thermo["temperature_K"].mean() == pytest.approx(4000, rel=0.06)
    assert np.ptp(run.thermo["total_eV"]) / 900 < 1e-3


def test_first_row_is_the_mixture_even_if_it_reacts_at_once(tmp_path):
    run = firedamp.burn("60 H + 60 OH", density=0.8, time="100fs", save_every="1fs", out=tmp_path)
    assert run.summary["initial"] == {"H": 60, "OH": 60}
    assert run.species["H"].iloc[1] < 60


def test_error_for_an_element_names_a_bundled_model_that_has_it(tmp_path):
    with pytest.raises(firedamp.InputError, match=r'does not know N.*"chon".*its errors\.$'):
        firedamp.burn("4 NH3 + 3 O2 + 11 N2", model="cho", out=tmp_path / "run")
    with pytest.raises(firedamp.InputError, match=r"does not know S.*learn`\.$"):
        firedamp.burn("4 H2S + 6 O2", out=tmp_path / "run")
