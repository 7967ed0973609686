"""`burn` and `Simulation` at constant pressure, with hyperdynamics, and when too cold to react."""

import shutil

import cantera as ct
import h5py
import numpy as np
import pandas as pd
import pytest
from ase.build import molecule
from ase.constraints import FixAtoms
from typer.testing import CliRunner

import firedamp
from firedamp.cli.main import app
from firedamp.simulation.cold_start import estimate_waiting_time
from firedamp.utils.errors import InputError
from support.runs import assert_same_run, read_summary

OPTIONS = {"mixture": "2 H2O2", "temperature": 2200, "pressure": "2000bar", "threads": 1}
OPTIONS |= {"barostat": True, "hyperdynamics": True, "allow_extrapolation": True}


@pytest.fixture(scope="module")
def biased_run(tmp_path_factory):
    return firedamp.burn(**OPTIONS, time="8ps", out=tmp_path_factory.mktemp("biased"))


def test_results_follow_the_physical_clock_and_the_volume(biased_run):
    summary, thermo = biased_run.summary, pd.read_csv(biased_run.folder / "thermo.csv")
    assert (summary["status"], summary["time_ps"]) == ("finished", 8)
    assert summary["md_time_ps"] == thermo["md_time_ps"].iloc[-1] < 8
    assert summary["boost"] == pytest.approx(8 / summary["md_time_ps"])
    assert (np.diff(thermo["time_ps"]) >= np.diff(thermo["md_time_ps"]) - 1e-6)[:-1].all()
    with h5py.File(biased_run.folder / "trajectory/000001.h5md") as file:
        edges, times_fs = (file[f"particles/all/box/edges/{key}"][:] for key in ("value", "time"))
    rows = thermo.iloc[1 : len(edges) + 1]
    np.testing.assert_allclose(np.linalg.det(edges), rows["volume_A3"], rtol=1e-6)
    np.testing.assert_allclose(times_fs / 1000, rows["time_ps"])
    assert rows["volume_A3"].std() > 0


def test_trajectory_is_analysed_on_both_clocks(biased_run, tmp_path):
    summary = firedamp.analyze(biased_run.folder / "trajectory", frames="5:", out=tmp_path).summary
    (run,) = summary["runs"]
    rows = biased_run.thermo.reset_index().iloc[[5, 4 + run["rows"]]]
    for name in "time_ps", "md_time_ps":
        assert summary[name] == pytest.approx(np.ptp(rows[name]))
    assert summary["boost"] > 1
    assert run["bonds_watched_every_fs"] == pytest.approx(100)


def test_conversion_warns_of_the_bias_and_needs_no_model(biased_run, tmp_path):
    (note,) = firedamp.convert(biased_run.folder, out=tmp_path / "a.dump").notes
    assert "used hyperdynamics" in note
    damaged = shutil.copytree(biased_run.folder, tmp_path / "run")
    (damaged / "model.npz").unlink()
    firedamp.convert(damaged, out=tmp_path / "b.dump")
    assert (tmp_path / "b.dump").read_text() == (tmp_path / "a.dump").read_text()
    (damaged / "history" / "000000.npz").unlink()
    (note,) = firedamp.convert(damaged, out=tmp_path / "c.dump").notes
    assert "columns were not written" in note


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"device": "cuda"}, "Fixed atoms are not implemented on a GPU"),
        ({"barostat": True, "pressure": "9bar"}, "would move the fixed atoms"),
    ],
)
def test_unsupported_fixed_atoms_write_nothing(tmp_path, options, message):
    atoms = molecule("CH4", cell=[9, 9, 9], pbc=True, constraint=FixAtoms([0]))
    with pytest.raises(InputError, match=message):
        firedamp.burn(start=atoms, out=tmp_path / "run", **options)
    assert not (tmp_path / "run").exists()


def test_extended_run_equals_an_uninterrupted_one(biased_run, tmp_path):
    firedamp.burn(**OPTIONS, time="5.03ps", out=tmp_path)
    with pytest.raises(InputError, match=r"already reached 5\.03 ps"):
        firedamp.resume(tmp_path, time="5ps")
    firedamp.resume(tmp_path, time="8ps")
    assert_same_run(tmp_path, biased_run.folder)


@pytest.mark.long
def test_command_runs_and_extends_replicas(tmp_path):
    options = "--hyperdynamics --barostat --pressure 900bar --replicas 2 --threads 1 --time 1ps"
    commands = ["burn", "4 O2", *options.split(), "--out", str(tmp_path)]
    for command in commands, ["resume", str(tmp_path), "--time", "3ps", "--threads", "1"]:
        result = CliRunner().invoke(app, command, catch_exceptions=False)
        assert result.exit_code == 0, result.output
    summary = read_summary(tmp_path)
    assert f"after 3 ps (boost {summary['boost']:.3g}) in 2 runs" in result.output
    assert [(run["status"], run["time_ps"]) for run in summary["runs"]] == [("finished", 3)] * 2


def test_simulation_runs_for_physical_time():
    atoms = molecule("CH4", cell=[9, 9, 9], pbc=True)
    simulation = firedamp.Simulation(atoms, temperature=1500, hyperdynamics=True)
    simulation.run_for("5ps")
    assert simulation.md_time_ps < 5 <= simulation.time_ps < 5.1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"hyperdynamics": True, "device": "cuda"}, "`hyperdynamics` is not implemented on a GPU"),
        ({"barostat": True, "pressure": "9bar", "device": "cuda"}, "`barostat` is not implemented"),
        ({"hyperdynamics": True, "device": "cuda", "replicas": 2}, "not implemented on a GPU"),
        ({"hyperdynamics": True, "thermostat": "none"}, "needs a thermostat"),
        ({"hyperdynamics": True, "ramp_to": 2000}, "constant temperature"),
        ({"barostat": True}, "requires `pressure`"),
        ({"time": "2s"}, "without `hyperdynamics`"),
    ],
)
def test_unsupported_combination_writes_nothing(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        firedamp.burn("2 O2", out=tmp_path / "run", **options)
    assert not (tmp_path / "run").exists()


def test_cold_run_warns_before_its_first_step(tmp_path, caplog):
    def check_warning(_):
        assert "too cold to react" in caplog.text

    results = firedamp.burn(
        "4 H2 + 2 O2",
        temperature=1500,
        pressure="20bar",
        time="20fs",
        out=tmp_path,
        progress=check_warning,
    )
    assert any("`hyperdynamics=True`" in note for note in results.summary["notes"])


@pytest.mark.parametrize("temperature", [1000, 1800])
def test_waiting_time_of_ethane_is_near_that_of_gri_mech(temperature):
    gas = ct.Solution("gri30.yaml", transport_model=None)
    gas.TPX = temperature, 1e9, "AR:1"
    index = next(i for i, r in enumerate(gas.reactions()) if r.equation.startswith("2 CH3 (+M)"))
    atoms = molecule("C2H6")
    pairs = np.argwhere(np.triu(atoms.get_all_distances() < 1.6, 1))
    rate = 1e15 / estimate_waiting_time(atoms, pairs, temperature)
    assert 0.1 < rate / gas.reverse_rate_constants[index] < 10


def test_radicals_have_no_waiting_time():
    assert estimate_waiting_time(molecule("OH"), np.array([[0, 1]]), 300) is None
