"""ASE calculators and a bias potential on the integrator of the fused kernels."""

from typing import get_args

import numpy as np
import pytest
from ase import Atoms, units
from ase.build import bulk
from ase.calculators.emt import EMT
from ase.md.verlet import VelocityVerlet

import firedamp
from firedamp.md.force_providers import (
    CalculatorForceProvider,
    ForceProvider,
    ModelForceProvider,
    SumForceProvider,
)
from firedamp.md.thermostats import ThermostatName
from support.common import make_box
from support.md_engines import assert_identical_state, create_engine, sample_thermo

RADICALS = "3 CH4 + 3 O2 + 4 OH + 4 H"


class HarmonicBias(ForceProvider):
    """A spring between atoms 0 and 1, whose rest length is stored in snapshots."""

    def __init__(self, rest_length, stiffness=40.0):
        self.rest_length, self.stiffness = np.array(rest_length), stiffness

    def compute_forces(self, positions, cell):
        vector, forces = positions[1] - positions[0], np.zeros_like(positions)
        self.length = np.linalg.norm(vector)
        self.tension = self.stiffness * (self.length - self.rest_length)
        forces[:2] = np.outer([1, -1], self.tension * vector / self.length)
        return self.tension**2 / (2 * self.stiffness), forces

    def compute_virial(self):
        return -self.tension * self.length

    def get_checkpoint_arrays(self):
        return {"rest_length": self.rest_length}

    def restore_state(self, arrays, cell):
        self.rest_length = arrays["rest_length"].copy()


def add_bias(model, atoms, rest_length):
    return SumForceProvider(ModelForceProvider(model, atoms), HarmonicBias(rest_length))


@pytest.mark.parametrize("thermostat", get_args(ThermostatName))
def test_model_as_a_provider_is_bitwise_identical_to_the_fused_loop(shipped_model, thermostat):
    atoms = make_box(RADICALS, 0.6)
    fused, provided = (
        create_engine(potential, atoms, thermostat, 4000, timestep=0.5)
        for potential in (shipped_model, ModelForceProvider(shipped_model, atoms))
    )
    expected_changes = fused.run_steps(600).tolist()
    assert expected_changes
    assert sorted(provided.run_steps(600).tolist()) == sorted(expected_changes)
    np.testing.assert_array_equal(provided.positions, fused.positions)
    assert provided.get_thermo() == fused.get_thermo()
    closest_approach = fused.take_snapshot().closest_approach
    assert provided.take_snapshot().closest_approach == pytest.approx(closest_approach, abs=1e-5)


def test_own_calculator_follows_the_native_trajectory(shipped_model):
    atoms = make_box(RADICALS, 0.6)
    provider = CalculatorForceProvider(firedamp.Calculator(), atoms)
    native, external = (create_engine(p, atoms, "bussi", 4000) for p in (shipped_model, provider))
    expected_changes = native.run_steps(800).tolist()
    assert expected_changes
    assert sorted(external.run_steps(800).tolist()) == sorted(expected_changes)
    np.testing.assert_allclose(external.positions, native.positions, atol=1e-6)
    assert external.get_thermo().pressure_bar == pytest.approx(native.get_thermo().pressure_bar)


def test_emt_conserves_energy_and_matches_ase():
    atoms = bulk("Cu", cubic=True).repeat((2, 1, 1))
    engine = create_engine(CalculatorForceProvider(EMT(), atoms), atoms, "none", 900, timestep=2)
    samples = sample_thermo(engine, 20, 3)
    assert np.ptp(samples["total_eV"]) < 0.005 * np.ptp(samples["potential_eV"])
    atoms.calc = EMT()
    VelocityVerlet(atoms, 2 * units.fs).run(60)
    np.testing.assert_allclose(engine.positions, atoms.positions, atol=1e-6)
    pressure = -atoms.get_stress(include_ideal_gas=True)[:3].mean() / units.bar
    assert engine.get_thermo().pressure_bar == pytest.approx(pressure, abs=1)


def test_bias_breaks_a_bond_and_conserves_the_total_energy(shipped_model):
    atoms = Atoms("O2", [[0, 0, 0], [1.2, 0, 0]], cell=[20, 20, 20], pbc=True)
    atoms.set_velocities(np.zeros((2, 3)))
    provider = SumForceProvider(ModelForceProvider(shipped_model, atoms), HarmonicBias(3.5, 10.0))
    engine = create_engine(provider, atoms, "none", 300)
    samples = sample_thermo(engine, 20, 10)
    assert np.ptp(samples["total_eV"]) < 1e-3 * np.ptp(samples["potential_eV"])
    damped = create_engine(provider, atoms, "langevin", 300, coupling=5)
    assert damped.run_steps(800)[:, 1:].tolist() == [[0, 1, 0]]
    assert damped.get_atoms().get_distance(0, 1) == pytest.approx(3.5, abs=0.3)


def test_virial_of_a_sum_is_the_derivative_of_its_energy(shipped_model):
    atoms = make_box("4 H2 + 2 O2", 0.5)
    provider, cell = add_bias(shipped_model, atoms, 1.2), atoms.cell.array
    larger, smaller, _ = (
        provider.compute_forces(scale * atoms.positions, scale * cell)[0]
        for scale in (1.001, 0.999, 1)
    )
    assert provider.compute_virial() == pytest.approx((smaller - larger) / 0.002, abs=0.02)


def test_biased_run_resumes_bit_for_bit_with_the_state_of_the_bias(shipped_model):
    atoms = make_box(RADICALS, 0.6)
    expected = create_engine(add_bias(shipped_model, atoms, 1.3), atoms, "langevin", 4000)
    expected.run_steps(203)
    snapshot = expected.take_snapshot()
    provider = add_bias(shipped_model, atoms, 0.0)
    resumed = create_engine(provider, atoms, "langevin", 4000, snapshot=snapshot)
    expected_changes = expected.run_steps(600)
    assert len(expected_changes)
    np.testing.assert_array_equal(resumed.run_steps(600), expected_changes)
    assert_identical_state(resumed, expected)


def test_step_in_which_the_provider_raises_is_undone(monkeypatch):
    def interrupt(provider, positions, cell):
        compute_forces(provider, positions, cell)
        raise KeyboardInterrupt

    atoms = Atoms("H2", [[0, 0, 0], [0.9, 0, 0]], cell=[9, 9, 9], pbc=True)
    actual, expected = (create_engine(HarmonicBias(0.8), atoms, "bussi", 300) for _ in range(2))
    compute_forces = HarmonicBias.compute_forces
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(HarmonicBias, "compute_forces", interrupt)
        actual.run_steps(5)
    for steps in 0, 10:
        actual.run_steps(steps), expected.run_steps(steps)
        assert_identical_state(actual, expected)


def test_contacts_and_invalid_forces_are_reported_for_any_provider():
    atoms = Atoms("O2", [[0, 0, 0], [3, 0, 0]])
    atoms.set_velocities([[2, 0, 0], [-2, 0, 0]])
    bias = HarmonicBias(1.0, stiffness=1e-6)
    with pytest.raises(firedamp.UnphysicalError, match=r"atoms O0, O1 are 0.\d+ Å apart"):
        create_engine(bias, atoms, "none", 300).run_steps(100)
    engine = create_engine(bias, atoms, "none", 300)
    bias.stiffness = np.nan
    with pytest.raises(firedamp.UnphysicalError, match="not finite, nor the force on atoms O0, O1"):
        engine.run_steps(1)
    with pytest.raises(firedamp.UnphysicalError, match="not finite"):
        create_engine(bias, atoms, "none", 300)
    bias.compute_forces = lambda positions, cell: (0.0, np.zeros(3))
    with pytest.raises(firedamp.InputError, match=r"shape \(3,\); expected \(2, 3\)"):
        create_engine(bias, atoms, "none", 300)


def test_sum_rejects_providers_with_the_same_checkpoint_key():
    with pytest.raises(firedamp.InputError, match="rest_length"):
        SumForceProvider(HarmonicBias(1.0), HarmonicBias(2.0))


def test_calculator_that_others_use_between_steps_gives_the_same_results():
    atoms, calculator = bulk("Cu", cubic=True), EMT()
    provider, rng = CalculatorForceProvider(calculator, atoms), np.random.default_rng(0)
    for step in range(8):
        atoms.positions += rng.normal(0, 0.05, (4, 3))
        atoms.cell *= 1.01 if step == 3 else 1
        if step == 6:
            calculator.get_forces(bulk("Au"))
        energy, forces = provider.compute_forces(atoms.positions, atoms.cell.array)
        atoms.calc = EMT()
        assert energy == pytest.approx(atoms.get_potential_energy())
        np.testing.assert_allclose(forces, atoms.get_forces(), atol=1e-12)
        assert provider.compute_virial() == pytest.approx(
            -atoms.get_stress()[:3].sum() * atoms.cell.volume
        )
        assert not calculator.check_state(atoms)


@pytest.mark.parametrize("speed", [0.3, 1.0, 5.0])
def test_closest_approach_between_bond_updates_is_exact(speed):
    atoms = Atoms("Ar2", [[0, 0, 0], [4, 1.9, 0]])
    atoms.set_velocities(np.array([[speed, 0, 0], [-speed, 0, 0]]) / units.fs)
    engines = [create_engine(HarmonicBias(1, 1e-9), atoms, "none", 300) for _ in range(2)]
    engines[0].run_steps(90)
    distances = []
    for _ in range(90):
        engines[1].run_steps(1)
        distances.append(engines[1].get_atoms().get_distance(0, 1))
    assert engines[0].take_snapshot().closest_approach == pytest.approx(min(distances), abs=1e-6)
