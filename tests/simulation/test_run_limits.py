"""A run stops when it is no longer physical, and only then."""

import numpy as np
import pytest

import firedamp
from firedamp.chemistry.mixtures import make_mixture
from firedamp.md.config import MDConfig
from firedamp.md.state import Thermo
from firedamp.simulation.limits import DeviationMonitor, DriftMonitor, find_unknown_reactant
from firedamp.utils.units import BOLTZMANN
from support.runs import assert_same_run, read_summary

HYDROGEN = {"mixture": "20 H2 + 10 O2", "temperature": 4000, "threads": 1}
DENSE = {"mixture": "16 CH4 + 32 O2", "density": 2.2, "time": "220fs", "threads": 1}


@pytest.mark.parametrize(
    "options",
    [
        {"allow_extrapolation": True},
        {"thermostat": "langevin"},
        {"thermostat": "none"},
        {"thermostat": "berendsen", "temperature": 2500, "ramp_to": 4500},
    ],
)
def test_energy_drift_stops_the_run_before_it_ignites(tmp_path, options):
    with pytest.raises(firedamp.UnphysicalError, match=r"conserved energy.*`timestep=.0\.5fs.`"):
        firedamp.burn(**HYDROGEN | options, timestep="1fs", time="5ps", out=tmp_path)
    summary = read_summary(tmp_path)
    assert (summary["status"], summary["ignition_delay_ps"]) == ("failed", None)


def test_resumed_run_stops_on_drift_at_the_same_step(tmp_path):
    options = HYDROGEN | {"timestep": "1fs", "save_every": "2fs"}
    with pytest.raises(firedamp.UnphysicalError, match="conserved energy"):
        firedamp.burn(**options, time="5ps", out=tmp_path / "whole")
    expected = read_summary(tmp_path / "whole")
    firedamp.burn(**options, time=f"{expected['time_ps']}ps", out=tmp_path / "parts")
    with pytest.raises(firedamp.UnphysicalError):
        firedamp.resume(tmp_path / "parts", time="5ps", threads=1)
    assert read_summary(tmp_path / "parts")["failure"] == expected["failure"]


def find_stop_time_ps(drift_rate, numbers, **options):
    """Feed 1 ns of rows at 3000 K that drift by `drift_rate` kT per picosecond."""
    defaults = {"temperature": 3000, "timestep_fs": 0.5, "coupling_fs": 100, "seed": 0}
    monitor = DriftMonitor(MDConfig(**defaults | options), np.array(numbers))
    for index in range(10_000):
        drift = drift_rate * BOLTZMANN * 3000 * index / 10
        monitor.add_row(200 * index, Thermo(3000, 0, 0, 0, drift - 500))
        if monitor.find_violation():
            return index / 10
    return None


@pytest.mark.parametrize("sign", [1, -1])
def test_slow_drift_stops_a_run_only_if_no_thermostat_removes_it(sign):
    rate, numbers = sign * 0.002 * 9000, [1] * 9000
    for thermostat in "bussi", "berendsen", "langevin":
        assert find_stop_time_ps(rate, numbers, thermostat=thermostat) is None
    expected = pytest.approx(0.25 / 0.002, rel=0.01)
    assert find_stop_time_ps(rate, numbers, thermostat="none") == expected
    assert find_stop_time_ps(rate, numbers, thermostat="bussi", coupling_fs=1e8) == expected


def test_argon_does_not_hide_drift():
    undiluted = find_stop_time_ps(10, [1] * 100, thermostat="bussi")
    assert undiluted < 2
    assert find_stop_time_ps(10, [1] * 100 + [18] * 9900, thermostat="bussi") == undiluted


def test_a_small_box_survives_collisions_that_involve_every_atom():
    monitor, rng = DeviationMonitor(6, 0.5), np.random.default_rng(0)
    for index in range(5000):
        monitor.add_checks(np.array([[400 * index, 1, 6 * (rng.random() < 0.4)]]))
        assert monitor.find_violation() is None
    monitor = DeviationMonitor(900, 0.5)
    monitor.add_checks(np.array([[0, 1, 747]]))
    assert "83% of the atoms" in monitor.find_violation()


def test_dense_gas_stops_and_resumes_exactly_once_extrapolation_is_allowed(tmp_path):
    with pytest.raises(firedamp.UnphysicalError, match=r"of the atoms.*`allow_extrapolation=True`"):
        firedamp.burn(**DENSE, out=tmp_path / "parts")
    assert 0 < read_summary(tmp_path / "parts")["time_ps"] < 0.22
    resumed = firedamp.resume(tmp_path / "parts", allow_extrapolation=True, threads=1)
    assert resumed.summary["status"] == "finished"
    assert any("extrapolating" in note for note in resumed.summary["notes"])
    uninterrupted = firedamp.burn(
        tmp_path / "parts" / "settings.toml", threads=1, out=tmp_path / "whole"
    )
    assert_same_run(resumed.folder, uninterrupted.folder)


@pytest.mark.parametrize(
    ("mixture", "name"),
    [("1 toluene + 9 O2 + 900 Ar", "C6H5CH3"), ("2 benzene + 80 CH4 + 200 O2", "C6H6")],
)
def test_an_aromatic_reactant_is_outside_the_range_of_cho_at_any_dilution(mixture, name):
    assert find_unknown_reactant(firedamp.load_model("cho"), make_mixture(mixture)).startswith(name)


@pytest.mark.parametrize(
    "fuel",
    [
        "H2",
        "CO",
        "CH4",
        "CH3OH",
        "C2H6",
        "C2H4",
        "C2H2",
        "ethanol",
        "COC",
        "propane",
        *("CH4 in air", "NH3", "n-heptane", "isooctane", "n-dodecane", "methyl butanoate"),
        *("toluene", "JP-10"),
    ],
)
def test_the_models_fuels_are_within_its_range(shipped_model, fuel):
    assert find_unknown_reactant(shipped_model, make_mixture(fuel)) is None


def test_an_ensemble_with_an_unknown_reactant_resumes_once_it_is_allowed(tmp_path):
    options = {"replicas": 1, "time": "5fs", "model": "cho", "threads": 1, "out": tmp_path}
    with pytest.raises(firedamp.UnphysicalError, match=r"C6H5CH3.*`allow_extrapolation=True`"):
        firedamp.burn("2 toluene + 18 O2", **options)
    summary = firedamp.resume(tmp_path, allow_extrapolation=True, threads=1).summary
    assert (summary["status"], summary["time_ps"]) == ("finished", 0.005)


def test_the_summary_has_the_measured_pressure(tmp_path):
    run = firedamp.burn(
        "20 CH4 + 40 O2", pressure="5kbar", time="100fs", save_every="2fs", threads=1, out=tmp_path
    )
    measured = run.summary["measured_pressure_bar"]
    assert measured == pytest.approx(run.thermo.pressure_bar.mean())
    assert 7000 < measured < 13_000
