"""The bias on bond strain, and the physical clock."""

import numpy as np
import pytest
from ase import Atoms
from ase.build import molecule

from firedamp.md.force_providers import ForceProvider, ModelForceProvider
from firedamp.md.hyperdynamics.kernels import ENERGY, VIRIAL
from firedamp.utils.units import BOLTZMANN
from support.md_engines import assert_identical_state, create_engine, sample_thermo


def create_biased_engine(potential, atoms, temperature, thermostat="bussi", **options):
    return create_engine(
        potential, atoms, thermostat, temperature, timestep=0.5, hyperdynamics=True, **options
    )


def create_methanol_and_oxygen():
    atoms = molecule("CH3OH", cell=[[8, 0, 0], [2, 8, 0], [1, 1, 8]], pbc=True)
    atoms += Atoms("O2", [[4, 4, 4], [4, 4, 5.2]])
    atoms.positions[4] += atoms.cell[1]  # so that its bond crosses a face of the cell
    return atoms


@pytest.fixture(scope="module")
def methanol_run(shipped_model):
    """A run of 4 ps, and its thermodynamic rows."""
    engine = create_biased_engine(shipped_model, create_methanol_and_oxygen(), 1500)
    return engine, sample_thermo(engine, 20, 400)


def test_energy_is_conserved_while_the_clock_gains(methanol_run):
    engine, thermo = methanol_run
    assert engine.time_fs > 1.5 * engine.step * 0.5
    assert np.ptp(thermo["conserved_eV"]) < 0.15


def restore_at_highest_level(model, methanol_run):
    snapshot = methanol_run[0].take_snapshot()
    snapshot.arrays["bias_ages"][:] = 1e30
    return create_biased_engine(model, create_methanol_and_oxygen(), 1500, snapshot=snapshot)


def compute_bias_energy(engine, positions, scale=1.0):
    engine._deform_system(create_methanol_and_oxygen().cell.array * scale, positions * scale)
    return engine._bias.state.totals[ENERGY]


def move_along_bond(positions, atom, distance, origin, end):
    """Return `positions` with `atom` at `distance` from `origin`, in the direction of `end`."""
    moved, vector = positions.copy(), positions[end] - positions[origin]
    moved[atom] = positions[origin] + distance * vector / np.linalg.norm(vector)
    return moved


def test_forces_and_virial_are_derivatives_of_the_bias(shipped_model, methanol_run):
    engine = restore_at_highest_level(shipped_model, methanol_run)
    positions = move_along_bond(create_methanol_and_oxygen().positions, 1, 1.75, 0, 1)
    without_contact = compute_bias_energy(engine, positions)
    for atom, distance in (6, 2.7), (7, 3.9):  # O2 at 1.6 Å from a hydrogen atom
        positions = move_along_bond(positions, atom, distance, 0, 2)
    assert 0 < compute_bias_energy(engine, positions) < without_contact - 0.01
    forces, virial = engine._bias.state.forces.copy(), engine._bias.state.totals[VIRIAL]
    shift = np.random.default_rng(0).normal(size=positions.shape) * 3e-4
    before, after = (compute_bias_energy(engine, positions + sign * shift) for sign in (-1, 1))
    assert (before - after) / 2 == pytest.approx(np.sum(forces * shift), rel=0.01)
    before, after = (compute_bias_energy(engine, positions, scale) for scale in (0.9999, 1.0001))
    assert (before - after) / 2e-4 == pytest.approx(virial, rel=0.01)


def test_highest_level_has_no_bias_at_any_breaking_distance(shipped_model, methanol_run):
    engine = restore_at_highest_level(shipped_model, methanol_run)
    rest = create_methanol_and_oxygen().positions
    assert compute_bias_energy(engine, rest) > 1
    for atom, partner, distance in (2, 0, 2.0), (3, 1, 1.84), (7, 6, 2.18):  # C-H, O-H and O=O
        stretched = move_along_bond(rest, atom, distance, partner, atom)
        assert compute_bias_energy(engine, stretched) == 0


def test_resumed_run_is_bitwise_identical_across_reactions(shipped_model):
    atoms = molecule("H2O2", cell=[6, 6, 6], pbc=True).repeat((2, 1, 1))
    engine = create_biased_engine(shipped_model, atoms, 6000, pressure_bar=3000)
    engine.run_steps(437)
    snapshot = engine.take_snapshot()
    resumed = create_biased_engine(shipped_model, atoms, 6000, pressure_bar=3000, snapshot=snapshot)
    changes = engine.run_steps(2000)
    assert len(changes)
    np.testing.assert_equal(np.concatenate([resumed.run_steps(n) for n in (7, 1993)]), changes)
    assert_identical_state(resumed, engine)


def test_force_provider_follows_the_fused_loop(shipped_model, methanol_run):
    atoms, snapshot = create_methanol_and_oxygen(), methanol_run[0].take_snapshot()
    fused, provided = (
        create_biased_engine(potential, atoms, 1500, snapshot=snapshot)
        for potential in (shipped_model, ModelForceProvider(shipped_model, atoms))
    )
    for engine in fused, provided:
        engine.stop_time_fs = engine.time_fs + 500
        engine.run_steps(1000)
    assert snapshot.step < provided.step == fused.step < snapshot.step + 1000
    np.testing.assert_allclose(provided.positions, fused.positions, atol=1e-6)


class MorseDimer(ForceProvider):
    DEPTH, WIDTH, LENGTH = 3.0, 2.2, 1.25

    @classmethod
    def compute_energy(cls, length):
        return cls.DEPTH * (1 - np.exp(cls.WIDTH * (cls.LENGTH - length))) ** 2

    def compute_forces(self, positions, cell):
        vector = positions[1] - positions[0]
        length = np.sqrt(vector @ vector)
        decay = np.exp(self.WIDTH * (self.LENGTH - length))
        force = 2 * self.DEPTH * self.WIDTH * decay * (1 - decay) * vector / length
        return self.compute_energy(length), np.array([force, -force])


@pytest.mark.long
def test_clock_gives_the_boltzmann_probability_of_a_rare_bond_length():
    """The fraction of physical time beyond 1.6 Å is 1e-5, which plain MD would not resolve."""
    atoms, lengths = Atoms("O2", [[0, 0, 0], [1.25, 0, 0]]), np.linspace(0.9, 2.1, 1201)
    weights = lengths**2 * np.exp(-MorseDimer.compute_energy(lengths) / (BOLTZMANN * 1000))
    engine = create_engine(
        MorseDimer(), atoms, "langevin", 1000, timestep=1, coupling=30, hyperdynamics=True
    )
    stretched_time_fs = 0.0
    for _ in range(40_000):
        start_time_fs = engine.time_fs
        engine.run_steps(1)
        if np.linalg.norm(engine.positions[1] - engine.positions[0]) > 1.6:
            stretched_time_fs += engine.time_fs - start_time_fs
    expected = weights[lengths > 1.6].sum() / weights.sum()
    assert stretched_time_fs / engine.time_fs == pytest.approx(expected, rel=0.3)
