"""Checkpoints of states with overbonded atoms, and of engines without a firedamp model."""

import numpy as np
import pytest
from ase.calculators.emt import EMT
from ase.cluster import Icosahedron

import firedamp
from firedamp.md.cpu.engine import CpuEngine
from firedamp.md.force_providers import CalculatorForceProvider
from firedamp.md.integrator import draw_thermal_velocities
from firedamp.md.state import MDEngine
from firedamp.simulation import recorder
from firedamp.simulation.run_directory import RunCheckpoint, RunDirectory
from firedamp.simulation.run_options import RunOptions
from firedamp.simulation.settings_file import write_options
from firedamp.utils.progress import ignore_progress
from support.runs import HOT, assert_same_run, prepare_overbonded_run, read_summary, read_trajectory


def test_overdue_checkpoint_never_holds_a_lasting_overbonded_state(tmp_path, monkeypatch):
    monkeypatch.setattr(recorder, "CHECKPOINT_INTERVAL_S", 1e-9)
    with pytest.raises(firedamp.UnphysicalError, match="stays bonded"):
        firedamp.burn(**prepare_overbonded_run(monkeypatch), time="2ps", out=tmp_path)
    assert read_summary(tmp_path)["final"] == {"H": 2}


def test_run_stopped_while_overbonded_fails_as_an_uninterrupted_one(tmp_path, monkeypatch):
    options = prepare_overbonded_run(monkeypatch) | {"save_every": "0.5fs"}
    with pytest.raises(firedamp.UnphysicalError, match="stays bonded"):
        firedamp.burn(**options, time="2ps", out=tmp_path / "expected")
    expected, directory = read_summary(tmp_path / "expected"), tmp_path / "actual"
    valid_fs = 1000 * expected["time_ps"]
    firedamp.burn(**options, time=f"{valid_fs + 100.5}fs", out=directory)
    for delay_fs in 101, 200:  # the first ends before the next update of the bonds
        assert firedamp.resume(directory, time=f"{valid_fs + delay_fs}fs").summary["final"] == {
            "H2": 1
        }
    with pytest.raises(firedamp.UnphysicalError):
        firedamp.resume(directory, time="2ps")
    actual = read_summary(directory)
    assert (actual["failure"], actual["final"]) == (expected["failure"], {"H": 2})
    assert_same_run(directory, tmp_path / "expected")


def test_run_that_always_has_overbonded_atoms_still_saves(tmp_path, monkeypatch):
    options = {"mixture": "6 CH4 + 6 O2 + 9 OH + 6 H", "temperature": 4500, "threads": 1}
    options |= {"time": "400fs", "save_every": "5fs"}
    expected = firedamp.burn(**options, out=tmp_path / "expected")
    monkeypatch.setattr(MDEngine, "is_valid", False)
    monkeypatch.setattr(recorder, "_MAX_BUFFERED_POSITIONS", 1000)
    saved_steps, directory = set(), RunDirectory(tmp_path / "actual")
    firedamp.burn(
        **options, out=directory.path, progress=lambda _: saved_steps.add(directory.read_step())
    )
    assert len(saved_steps) > 3 and expected.summary["events"] > 0
    assert_same_run(directory.path, expected.folder)


def test_fallback_is_discarded_once_the_atoms_have_recovered(tmp_path, monkeypatch):
    directory = RunDirectory(tmp_path / "actual")
    with monkeypatch.context() as patch:
        patch.setattr(MDEngine, "is_valid", False)
        firedamp.burn(**HOT, time="50fs", out=directory.path)
    assert directory.has_fallback
    firedamp.resume(directory.path, time="100fs")
    assert not directory.has_fallback
    expected = firedamp.burn(**HOT, time="100fs", out=tmp_path / "expected")
    assert_same_run(directory.path, expected.folder)


def record_copper_cluster(path, time):
    """Start or resume a run of EMT in `path`, and return its checkpoint."""
    options = RunOptions(
        temperature=900,
        time=time,
        timestep="2fs",
        thermostat="langevin",
        coupling="50fs",
        save_every="10fs",
        seed=3,
        keep_velocities=False,
    )
    directory, settings = RunDirectory(path), options.to_settings("Cu13")
    path.mkdir(exist_ok=True)
    write_options(directory / "settings.toml", options.to_stored_dict())
    if directory.is_initialized:
        checkpoint, settings = directory.read_checkpoint()
        provider = CalculatorForceProvider(EMT(), checkpoint.atoms)
        engine = CpuEngine(provider, checkpoint.atoms, settings, snapshot=checkpoint.snapshot)
    else:
        atoms = Icosahedron("Cu", 2)
        draw_thermal_velocities(atoms, 900, np.random.default_rng(3))
        engine = CpuEngine(CalculatorForceProvider(EMT(), atoms), atoms, settings)
        snapshot = engine.take_snapshot()
        checkpoint = RunCheckpoint(atoms, engine.initial_bonds, snapshot, 0, 0.0, options, None)
    run_recorder = recorder.Recorder(directory, settings, checkpoint, engine)
    if not directory.is_initialized:
        run_recorder.record_initial_state()
    recorder.run_recorders([run_recorder], ignore_progress, lambda: False)
    return directory.read_checkpoint()[0]


def test_ase_calculator_is_recorded_and_resumes(tmp_path):
    expected = record_copper_cluster(tmp_path / "expected", "60fs").snapshot
    record_copper_cluster(tmp_path / "actual", "26fs")
    actual = record_copper_cluster(tmp_path / "actual", "60fs").snapshot
    steps, positions = read_trajectory(tmp_path / "actual")
    assert steps == list(range(0, 31, 5)) and abs(positions[-1] - positions[0]).max() > 0.05
    # EMT's rounding depends on the age of its neighbour list.
    np.testing.assert_allclose(positions, read_trajectory(tmp_path / "expected")[1], atol=1e-6)
    np.testing.assert_allclose(
        actual.arrays["velocities"], expected.arrays["velocities"], atol=1e-9
    )
