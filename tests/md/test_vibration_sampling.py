"""Thermal geometries for a large gas, from the MD of a sample of its molecules."""

from functools import partial

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from firedamp import load_model
from firedamp.chemistry.mixtures import make_mixture
from firedamp.chemistry.packing import build_box
from firedamp.chemistry.trajectory_bonds import detect_bonds
from firedamp.geometry.neighbours import find_pairs
from firedamp.md.bond_graph import build_bond_graph
from firedamp.md.config import MDConfig
from firedamp.md.cpu import engine as engine_module
from firedamp.md.integrator import draw_thermal_velocities
from firedamp.md.vibration_sampling import sample_thermal_positions
from firedamp.utils.units import BOLTZMANN

CHIRAL = "N[C@H](C)O"


def build_gas(mixture, density=0.25):
    atoms = build_box(make_mixture(mixture), density, np.random.default_rng(0))
    return atoms, build_bond_graph(detect_bonds(atoms), len(atoms)).molecule_indices


def sample_with_noise(atoms, molecule_indices, amplitude=0.1):
    """Return the new positions, and those of the sample, whose MD is replaced by noise."""
    rng, samples = np.random.default_rng(1), []

    def add_noise(sample):
        samples.append(sample.positions + rng.normal(0, amplitude, sample.positions.shape))
        return samples[-1]

    return sample_thermal_positions(
        atoms, molecule_indices, add_noise, rng, len(atoms) // 5
    ), samples


def test_molecules_take_sampled_geometries_without_close_contacts():
    atoms, molecule_indices = build_gas(f"100 {CHIRAL}", density=0.2)
    positions, (sample,) = sample_with_noise(atoms, molecule_indices, amplitude=0.2)
    before, after = atoms.positions.reshape(100, -1, 3), positions.reshape(100, -1, 3)
    sampled = sample.reshape(20, -1, 3)
    np.testing.assert_allclose(after.mean(axis=1), before.mean(axis=1), atol=1e-10)
    assert abs(after - before).max() < 1.2  # so the orientations are kept
    for geometry in after:
        (source,) = [other for other in sampled if np.allclose(pdist(other), pdist(geometry))]
        volumes = [np.linalg.det(points[1:4] - points[0]) for points in (source, geometry)]
        assert volumes[0] == pytest.approx(volumes[1])  # not its mirror image
    atoms.positions = positions
    pairs = find_pairs(atoms, 1.44)
    assert np.array_equal(molecule_indices[pairs.centre], molecule_indices[pairs.neighbour])


def test_enantiomers_are_not_treated_as_copies():
    atoms, molecule_indices = build_gas("100 ethanol", density=0.01)
    atoms.positions[:9] += np.random.default_rng(2).normal(0, 0.1, (9, 3))  # chiral
    geometry = atoms.positions[:9] - atoms.positions[:9].mean(axis=0)
    centroids = 10.0 * np.indices((5, 5, 4)).reshape(3, -1, 1).transpose(1, 2, 0)
    atoms.positions = (centroids + geometry).reshape(-1, 3)
    assert sample_with_noise(atoms, molecule_indices)[0] is not None
    atoms.positions[-9:] = centroids[-1] - geometry
    assert sample_with_noise(atoms, molecule_indices) == (None, [])


def test_wrapped_molecule_is_not_sampled():
    atoms, molecule_indices = build_gas("200 O2")
    assert sample_with_noise(atoms, molecule_indices)[0] is not None
    atoms.positions[0] += atoms.cell[0]
    assert sample_with_noise(atoms, molecule_indices) == (None, [])


def test_liquid_is_not_sampled():
    assert sample_with_noise(*build_gas("100 H2O", density=0.9)) == (None, [])


def test_sampling_gives_the_potential_energy_of_full_thermalization(monkeypatch):
    atoms, _ = build_gas("150 CH4 + 300 O2")
    config = MDConfig(temperature=2000, timestep_fs=0.5, thermostat="none", coupling_fs=100, seed=1)
    draw_thermal_velocities(atoms, config.temperature, np.random.default_rng(1))
    energies = []
    for sample_atoms in len(atoms), len(atoms) // 4:
        function = partial(sample_thermal_positions, sample_atoms=sample_atoms)
        monkeypatch.setattr(engine_module, "sample_thermal_positions", function)
        engine = engine_module.CpuEngine(load_model("cho"), atoms, config)
        engine.thermalize_vibrations()
        assert engine.temperature == pytest.approx(config.temperature)
        energies.append(engine.get_thermo().potential_eV)
        assert len(engine.run_steps(1)) == 0
    vibrational_energy = (150 * 9 + 300) * BOLTZMANN * config.temperature / 2
    # The standard error of a sample with 410 vibrations is 7%.
    assert 0 < abs(energies[1] - energies[0]) < 0.2 * vibrational_energy
