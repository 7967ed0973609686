"""The table of lone atoms and isolated diatomics, against the networks that it replaces."""

from itertools import combinations_with_replacement

import numpy as np
import pytest
from ase import Atoms

from firedamp import load_model
from firedamp.chemistry.mixtures import make_mixture
from firedamp.chemistry.packing import build_box
from firedamp.md.config import MDConfig
from firedamp.md.cpu.engine import CpuEngine
from firedamp.md.integrator import draw_thermal_velocities
from firedamp.potential.evaluator import CpuEvaluator


@pytest.fixture(scope="module")
def model():
    return load_model("cho")


@pytest.fixture(scope="module")
def thin_gas():
    rng = np.random.default_rng(3)
    mixture = make_mixture("6 CH4 + 70 O2 + 10 H2 + 5 CO + 5 Ar + 5 [H]")
    atoms = build_box(mixture, 0.04, rng)
    draw_thermal_velocities(atoms, 2500, rng)
    return atoms


def evaluate_both_ways(model, atoms, **options):
    evaluators = [CpuEvaluator(model, atoms, use_table=flag, **options) for flag in (True, False)]
    for evaluator in evaluators:
        evaluator.evaluate(atoms.positions)
    return evaluators


def count_active_atoms(evaluator):
    return evaluator.state.active.sizes.sum()


def test_table_matches_networks_for_every_pair_of_elements(model):
    rng = np.random.default_rng(0)
    distances = np.r_[rng.uniform(0.26, 4.3, 100), 4.2 - 1e-6, 4.2]
    directions = rng.normal(size=(len(distances), 3))
    positions = np.zeros((len(distances), 2, 3))
    positions[:, 1] = directions * (distances / np.linalg.norm(directions, axis=1))[:, None]
    positions[..., 2] += 20 * np.arange(len(distances))[:, None]
    for pair in combinations_with_replacement(model.card.elements, 2):
        atoms = Atoms(list(pair) * len(distances), positions.reshape(-1, 3))
        table, networks = evaluate_both_ways(model, atoms)
        assert count_active_atoms(table) <= 2 * (distances < 1.2).sum(), pair
        assert count_active_atoms(networks) == len(atoms)
        errors = np.linalg.norm(table.forces - networks.forces, axis=1)
        assert (errors < 3e-4 + 2e-5 * np.linalg.norm(networks.forces, axis=1)).all(), pair
        np.testing.assert_allclose(table.energies, networks.energies, rtol=2e-5, atol=3e-5)


@pytest.mark.parametrize("member", [0, 2])
def test_thin_gas_matches_networks(model, thin_gas, member):
    atoms = thin_gas.copy()
    atoms.rattle(0.05, seed=1)
    table, networks = evaluate_both_ways(model, atoms, member=member)
    assert 30 < count_active_atoms(table) < len(atoms) / 2
    np.testing.assert_allclose(table.forces, networks.forces, rtol=0, atol=2e-4)
    np.testing.assert_allclose(table.energies, networks.energies, rtol=0, atol=2e-5)
    np.testing.assert_allclose(table.virial, networks.virial, rtol=0, atol=1e-3)
    assert table.energy == pytest.approx(networks.energy, abs=2e-4)
    assert table.min_distance == pytest.approx(networks.min_distance, rel=1e-6)
    first_member = CpuEvaluator(model, atoms)
    first_member.evaluate(atoms.positions)
    assert np.array_equal(first_member.compute_member_forces(member, atoms.positions), table.forces)


@pytest.mark.parametrize(
    ("atoms", "expected_active_count"),
    [
        (Atoms("O2", [[0.3, 0, 0], [19.1, 0, 0]], cell=[20, 20, 20], pbc=True), 0),
        (Atoms("O2", [[0, 0, 0], [1.2, 0, 0]], cell=[5, 20, 20], pbc=True), 2),  # and an image
        (Atoms("H", cell=[3, 20, 20], pbc=True), 1),  # its own images
        (Atoms("O2H", [[0, 0, 0], [1.2, 0, 0], [4.5, 0, 0]]), 3),  # only one O is near H
        (Atoms("H2", [[0, 0, 0], [0.2, 0, 0]]), 2),  # below the table's range
    ],
)
def test_only_isolated_pairs_are_tabulated(model, atoms, expected_active_count):
    table, networks = evaluate_both_ways(model, atoms)
    assert count_active_atoms(table) == expected_active_count
    np.testing.assert_allclose(table.forces, networks.forces, rtol=0, atol=2e-4)


def test_active_tiles_respect_the_list_capacity(model):
    """Lone atoms dilute the list's tiles, so the active atoms of several would overflow one."""
    cluster = 1.6 * np.indices((4, 4, 4)).reshape(3, -1).T
    lone_atoms = np.c_[np.zeros((200, 2)), 8.0 * np.arange(2, 202)]
    atoms = Atoms("H264", np.r_[cluster, lone_atoms])
    atoms.rattle(0.05, seed=2)
    table, networks = evaluate_both_ways(model, atoms)
    assert count_active_atoms(table) == len(cluster)
    assert np.array_equal(table.forces, networks.forces)


def test_thin_gas_conserves_energy_and_resumes_exactly(model, thin_gas):
    config = MDConfig(
        temperature=2500, timestep_fs=0.25, thermostat="none", coupling_fs=100, seed=1
    )
    engine = CpuEngine(model, thin_gas, config, threads=1)
    initial_energy = engine.get_thermo().total_eV
    engine.run_steps(401)
    resumed = CpuEngine(model, thin_gas, config, threads=2, snapshot=engine.take_snapshot())
    for run in engine, resumed:
        run.run_steps(400)
    assert np.array_equal(engine.positions, resumed.positions)
    assert engine.get_thermo() == resumed.get_thermo()
    assert abs(engine.get_thermo().total_eV - initial_energy) / len(thin_gas) < 3e-4
