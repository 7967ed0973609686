"""Multiple time steps, against a textbook integrator and against single steps."""

from dataclasses import replace

import numpy as np
import pytest
from ase import Atoms, units

import firedamp
from firedamp.md.config import MDConfig
from firedamp.md.force_interval import apply_force_interval
from firedamp.potential.evaluator import CpuEvaluator
from firedamp.potential.model import Model, load_model
from support.common import make_box
from support.md_engines import assert_identical_state, create_engine, sample_thermo

MIXTURE = "4 CH4 + 6 O2 + 4 N2 + 3 OH + 2 H + 1 Ar"


@pytest.fixture(scope="module")
def flame(shipped_model):
    engine = create_engine(shipped_model, make_box(MIXTURE, 0.4), "langevin", 3000, coupling=10)
    engine.run_steps(200)
    return engine.get_atoms()


def test_trajectory_matches_nested_verlet_loops(shipped_model, flame):
    full, inner = (CpuEvaluator(model, flame) for model in (shipped_model, shipped_model.inner))
    positions, velocities = flame.get_positions(), flame.get_velocities()
    timestep, masses = 0.5 * units.fs, flame.get_masses()[:, None]

    def compute_acceleration(evaluator):
        evaluator.evaluate(positions)
        return evaluator.forces / masses

    for _ in range(20):
        velocities += 1.5 * timestep * (compute_acceleration(full) - compute_acceleration(inner))
        for _ in range(3):
            velocities += timestep / 2 * compute_acceleration(inner)
            positions += timestep * velocities
            velocities += timestep / 2 * compute_acceleration(inner)
        velocities += 1.5 * timestep * (compute_acceleration(full) - compute_acceleration(inner))
    engine = create_engine(shipped_model, flame, "none", 3000, timestep=0.5, force_interval=3)
    engine.run_steps(60)
    np.testing.assert_allclose(engine.positions, positions, atol=1e-4)
    np.testing.assert_allclose(engine.get_atoms().get_velocities(), velocities, atol=1e-3)


@pytest.mark.parametrize("options", [{}, {"pressure_bar": 2000}])
def test_pauses_and_resumption_between_outer_steps_change_no_bit(shipped_model, flame, options):
    def start_engine(snapshot=None):
        settings = {"timestep": 0.5, "force_interval": 3, "snapshot": snapshot, **options}
        return create_engine(shipped_model, flame, "bussi", 3000, **settings)

    expected, actual = start_engine(), start_engine()
    expected.run_steps(250)
    for _ in range(50):
        actual.run_steps(1)
        actual.compute_deviation()
    for steps in 40, 110, 50:
        actual = start_engine(actual.take_snapshot())
        actual.run_steps(steps)
    assert_identical_state(actual, expected)


@pytest.mark.parametrize("steps", [7, 8])
def test_energy_and_forces_are_those_of_the_full_model(shipped_model, flame, steps):
    engine = create_engine(shipped_model, flame, "bussi", 3000, force_interval=4)
    engine.run_steps(steps)
    expected = CpuEvaluator(shipped_model, flame)
    expected.evaluate(engine.positions)
    np.testing.assert_allclose(engine.forces, expected.forces, atol=1e-3)
    energy = expected.energy - expected.isolated_energy
    assert engine.get_potential_and_virial() == pytest.approx(
        (energy, expected.virial[:3].sum()), abs=1e-3
    )


def test_inner_model_conserves_energy_where_one_long_step_does_not(shipped_model, flame):
    def measure_energy_range(timestep, interval):
        engine = create_engine(
            shipped_model, flame, "none", 3000, timestep=timestep, force_interval=interval
        )
        return np.ptp(sample_thermo(engine, 50, 2 * interval)["total_eV"])

    assert measure_energy_range(0.5, 3) < 2 * measure_energy_range(0.5, 1)
    assert measure_energy_range(0.5, 3) < measure_energy_range(1.0, 1) / 2


def test_neighbour_list_grows_between_outer_steps(shipped_model):
    atoms = Atoms("O2", [[0, 0, 0], [0.7, 0.7, 0.7]], cell=[8, 8, 8]).repeat(5)
    inwards = atoms.positions.mean(axis=0) - np.repeat(atoms.positions[::2], 2, axis=0)
    atoms.set_velocities(inwards / (270 * units.fs))
    actual, expected = (
        create_engine(shipped_model, atoms, "none", 300, force_interval=n) for n in (4, 1)
    )
    capacity = actual._loop.neighbours.candidate_slots.size
    for engine in actual, expected:
        engine.run_steps(600)
    assert actual._loop.neighbours.candidate_slots.size > capacity
    np.testing.assert_allclose(actual.positions, expected.positions, atol=0.02)


def test_closest_approach_is_seen_beyond_the_inner_cutoff(shipped_model):
    atoms = Atoms("Ar2", [[0, 0, 0], [-1, 4, 0]])
    atoms.set_velocities([[-0.1, 0, 0], [0.1, 0, 0]])
    engine = create_engine(shipped_model, atoms, "none", 300, timestep=0.5, force_interval=4)
    engine.run_steps(200)
    assert engine.take_snapshot().closest_approach == pytest.approx(4, abs=0.05)  # from 4.12


def test_non_finite_force_of_the_full_model_stops_the_run(shipped_model):
    table, elements = shipped_model.members[0]["table"].copy(), shipped_model.card.elements
    table[elements.index("H") * (len(elements) + 1), : table.shape[1] // 2] = np.nan
    atoms = Atoms("OH2", [[0, 30, 0], [0, 0, 0], [8, 0, 0]])
    atoms.set_velocities([[0, 0, 0], [1, 0, 0], [-1, 0, 0]])
    model = replace(shipped_model, members=(shipped_model.members[0] | {"table": table},))
    engine = create_engine(model, atoms, "none", 1, force_interval=3)
    with pytest.raises(firedamp.UnphysicalError, match="not finite, nor the force on atoms H1, H2"):
        engine.run_steps(400)


def make_config(**options):
    defaults = {"temperature": 3000, "timestep_fs": 0.5, "thermostat": "bussi"}
    return MDConfig(**defaults | options, coupling_fs=100, seed=1)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"temperature": 1500}, 3),
        ({"temperature": 1500, "timestep_fs": 0.75}, 2),
        ({"temperature": 1500, "ramp_to": 4000}, 2),
        ({"temperature": 1500, "thermostat": "none"}, 1),
        ({"temperature": 1500, "hyperdynamics": True}, 1),
        ({}, 3),
        ({"timestep_fs": 0.25}, 3),
        ({"timestep_fs": 2}, 1),
        ({"temperature": 4400}, 1),
    ],
)
def test_default_interval_follows_the_highest_temperature(shipped_model, options, expected):
    config = apply_force_interval(make_config(**options), shipped_model, None)
    assert config.force_interval == expected


def test_interval_needs_an_inner_model_and_a_valid_range(shipped_model):
    plain = Model(shipped_model.card, shipped_model.members)
    assert apply_force_interval(make_config(), plain, None).force_interval == 1
    for model, options, interval, message in [
        (plain, {}, 2, "an inner model"),
        (None, {}, 2, "an inner model"),
        (shipped_model, {"hyperdynamics": True}, 2, "without `hyperdynamics`"),
        (shipped_model, {}, 0, "`force_interval` cannot be 0"),
        (shipped_model, {}, 5, "`force_interval` cannot be 5"),
    ]:
        with pytest.raises(firedamp.InputError, match=message):
            apply_force_interval(make_config(**options), model, interval)


def test_saved_model_keeps_its_inner_model(shipped_model, tmp_path):
    shipped_model.save(tmp_path / "chon.npz")
    loaded = load_model(tmp_path / "chon.npz")
    assert loaded.fingerprint == shipped_model.fingerprint
    assert loaded.inner.fingerprint == shipped_model.inner.fingerprint
    replace(shipped_model, inner=None).save(tmp_path / "chon.npz")
    assert load_model(tmp_path / "chon.npz").inner is None


def test_inner_model_that_cannot_share_the_buffers_is_refused(shipped_model):
    for inner in load_model("cho"), shipped_model:  # other elements; gates
        with pytest.raises(firedamp.InputError, match="`inner` must have"):
            replace(shipped_model, inner=inner)


def test_bundled_inner_model_is_fitted_to_the_bundled_weights():
    """One that was fitted to other weights drifts several times as fast."""
    model = load_model("chon")
    assert model.inner.card.training["model"] == model.fingerprint
