"""Trajectory rates on analytic potentials, their fits, and electronic degeneracy."""

import math

import numpy as np
import pytest
from ase.data import atomic_masses
from scipy.constants import N_A

from firedamp.kinetics.master_equation.atom_recombination import compute_phase_space_factors
from firedamp.kinetics.trajectories.collisions import run_collisions
from firedamp.kinetics.trajectories.degeneracy import (
    compute_reactant_degeneracy,
    count_reactive_states,
    is_spin_crossing,
)
from firedamp.kinetics.trajectories.dividing_surface import CollisionPair
from firedamp.kinetics.trajectories.sampled_rates import fit_sampled_rate
from firedamp.kinetics.trajectories.thermal_sampling import sample_thermal_ensemble
from firedamp.utils.units import AMU, BOLTZMANN

TEMPERATURES = np.array([900.0, 2400.0])
STIFFNESS, BOND_LENGTH = 35.0, 0.74  # eV/Å² and Å, of a harmonic H2


def compute_spring_forces(positions):
    vectors = positions[:, 1] - positions[:, 0]
    lengths = np.linalg.norm(vectors, axis=1)
    forces = (STIFFNESS * (1 - BOND_LENGTH / lengths))[:, None] * vectors
    return STIFFNESS * (lengths - BOND_LENGTH) ** 2 / 2, np.stack([forces, -forces], axis=1)


def compute_central_potential(distances, barrier):
    """Return the energy and slope of a deep well, with a barrier at 2.5 Å."""
    well = -6 * np.exp(-((distances / 1.6) ** 2))
    bump = barrier * np.exp(-(((distances - 2.5) / 0.3) ** 2))
    return well + bump, -2 * (well * distances / 1.6**2 + bump * (distances - 2.5) / 0.3**2)


def sample_spring_molecule(rng):
    positions = np.array([[0, 0, 0], [0, 0, BOND_LENGTH]])
    return sample_thermal_ensemble(
        compute_spring_forces, np.array([1, 1]), positions, TEMPERATURES, rng
    )


def test_thermal_geometries_obey_equipartition():
    energies = sample_spring_molecule(np.random.default_rng(0)).energies
    assert energies.mean(axis=1) == pytest.approx(BOLTZMANN * TEMPERATURES / 2, rel=0.3)


@pytest.mark.parametrize("barrier", [0.0, 0.7])
def test_capture_of_a_rotating_molecule_matches_quadrature(barrier):
    # Only the centre of mass of H2 feels the atom, so its capture is a two-body problem.
    def compute_forces(positions):
        energies, forces = compute_spring_forces(positions[:, :2])
        vectors = positions[:, 2] - positions[:, :2].mean(axis=1)
        distances = np.linalg.norm(vectors, axis=1)
        interactions, slopes = compute_central_potential(distances, barrier)
        pulls = ((slopes / distances)[:, None] * vectors)[:, None]
        return energies + interactions, np.concatenate([forces + pulls / 2, -pulls], axis=1)

    rng = np.random.default_rng(1)
    atom = sample_thermal_ensemble(
        lambda positions: (np.zeros(len(positions)), 0 * positions),
        np.array([8]),
        np.zeros((1, 3)),
        TEMPERATURES,
        rng,
    )
    pair = CollisionPair(compute_forces, sample_spring_molecule(rng), atom, TEMPERATURES)
    collisions, weights = run_collisions(pair, rng)
    counts = np.bincount([collision.temperature_index for collision in collisions])
    distances = np.linspace(0.05, 7, 1400)
    reduced_mass = 1 / (1 / (2 * atomic_masses[1]) + 1 / atomic_masses[8])
    expected, _ = compute_phase_space_factors(
        distances, compute_central_potential(distances, barrier)[0], reduced_mass, TEMPERATURES
    )
    errors = np.log(1e-9 * N_A * counts * weights / expected)
    assert (np.abs(errors) < 3 / np.sqrt(counts)).all()
    assert counts.sum() >= 200


def test_capture_by_dispersion_matches_gorins_formula():
    coefficient, reduced_mass, distances = 600.0, 7.5, np.linspace(1.0, 14, 2600)
    potential = coefficient * (1.5**6 / distances**12 - 1 / distances**6) / 2
    actual, _ = compute_phase_space_factors(distances, potential, reduced_mass, TEMPERATURES)
    expected = 2 ** (11 / 6) * math.gamma(2 / 3) * np.sqrt(np.pi / (AMU * reduced_mass))
    expected *= (coefficient / 2) ** (1 / 3) * (BOLTZMANN * TEMPERATURES) ** (1 / 6)
    assert actual == pytest.approx(1e-9 * N_A * expected, rel=0.02)


@pytest.mark.parametrize(("exponent", "energy"), [(-1.0, 0.0), (0.5, 0.0), (0.5, 0.3)])
def test_fit_recovers_a_rate_from_poisson_counts(exponent, energy):
    def compute_rate(temperatures):
        return (
            1e13 * (temperatures / 1000) ** exponent * np.exp(-energy / (BOLTZMANN * temperatures))
        )

    temperatures, weights = np.array([850.0, 1250, 1850, 2750]), np.array([1, 2, 4, 3]) * 5e9
    counts = np.random.default_rng(2).poisson(compute_rate(temperatures) / weights)
    fit, grid = fit_sampled_rate(temperatures, counts, weights, counts.sum()), np.array([900, 3000])
    assert fit.evaluate(grid) == pytest.approx(compute_rate(grid), rel=0.15)


def test_single_event_gives_a_bounded_temperature_dependence():
    temperatures = np.array([850.0, 1250, 1850, 2750])
    for counts in np.eye(4):
        rates = fit_sampled_rate(temperatures, counts, np.full(4, 1e11), 1).evaluate([800, 3000])
        assert 1 / 12 < rates[1] / rates[0] < 12


@pytest.mark.parametrize(
    ("reactants", "adduct", "products", "expected"),
    [
        (["[CH3]", "[H]"], "C", ["C"], 1 / 4),
        (["[H]", "O=O"], "O[O]", ["O[O]"], 1 / 3),
        (["[H]", "O[O]"], "OO", ["[OH]", "[OH]"], 1 / 4),
        (["[H]", "O[O]"], "", ["[H][H]", "O=O"], 3 / 4),
        (["[O]", "[OH]"], "O[O]", ["[H]", "O=O"], 2 / (8.11 * 3.64)),
        (["[O]", "[CH3]"], "C[O]", ["[H]", "C=O"], 4 / (8.11 * 2)),
    ],
)
def test_reactive_fraction_at_1000_kelvin(reactants, adduct, products, expected):
    degeneracy = compute_reactant_degeneracy(reactants, np.array([1000.0]))[0]
    assert count_reactive_states(reactants, adduct, products) / degeneracy == pytest.approx(
        expected, rel=0.02
    )


def test_singlet_adduct_gives_singlet_oxygen_but_no_triplet_atom():
    hydroxyls = ["[OH]", "[OH]"]
    assert is_spin_crossing(hydroxyls, "OO", ["O", "[O]"])
    assert not is_spin_crossing(hydroxyls, "OO", hydroxyls)
    assert not is_spin_crossing(["[OH]", "O[O]"], "OOO", ["O", "O=O"])
    assert not is_spin_crossing(["[H]", "O=O"], "O[O]", ["[OH]", "[O]"])


def test_adduct_keeps_the_spin_of_reactants_that_cannot_form_its_ground_state():
    assert not is_spin_crossing(["[N]", "[N]=O"], "[N-]=[N+]=O", ["N#N", "[O]"])
    assert not is_spin_crossing(["[H][H]", "[O]"], "O", ["[H][H]", "[O]"])
