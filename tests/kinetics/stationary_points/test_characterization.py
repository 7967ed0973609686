"""Minima and saddle points of the shipped model, and the cache that holds them."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from ase.build import molecule
from ase.calculators.morse import MorsePotential
from ase.vibrations import VibrationsData

import firedamp
from firedamp.chemistry.species_parser import parse_species
from firedamp.kinetics.stationary_points.cache import ResultCache
from firedamp.kinetics.stationary_points.characterization import (
    UnboundSpeciesError,
    characterize_point,
    characterize_species,
)
from firedamp.kinetics.stationary_points.conformers import embed_species
from firedamp.kinetics.stationary_points.constants import HBAR_SQUARED, WAVENUMBER
from firedamp.kinetics.stationary_points.context import TheoryContext
from firedamp.kinetics.stationary_points.minimization import minimize_geometries
from firedamp.kinetics.stationary_points.partition_functions import compute_partition_function
from firedamp.kinetics.stationary_points.restraints import PairDistanceRestraint, compute_dihedrals
from firedamp.kinetics.stationary_points.surface import CalculatorSurface
from firedamp.kinetics.stationary_points.vibrations import compute_normal_modes

METHYL = [[0, 0, 0], [1.05, 0, -0.25], [-0.52, 0.91, -0.25], [-0.52, -0.91, -0.25]]
METHYL_BONDS = [(0, 1), (0, 2), (0, 3)]


@pytest.fixture(scope="module")
def context(shipped_model):
    return TheoryContext(shipped_model)


def test_batch_matches_the_calculator_on_each_geometry(context, shipped_model):
    atoms = molecule("CH3OH")
    geometries = atoms.positions + np.random.default_rng(0).normal(0, 0.05, (170, 6, 3))
    energies, forces = context.surface.evaluate(atoms.numbers, geometries)
    other = CalculatorSurface(firedamp.Calculator(shipped_model), "")
    expected_energies, expected_forces = other.evaluate(atoms.numbers, geometries[::13])
    assert np.diff(energies[::13]) == pytest.approx(np.diff(expected_energies), abs=1e-4)
    assert forces[::13] == pytest.approx(expected_forces, abs=1e-3)


def test_each_geometry_follows_its_own_restraint(context):
    atoms, targets = molecule("H2O"), np.array([[0.9], [1.1], [1.3]])
    restraint = PairDistanceRestraint(np.array([[0, 1]]), targets, 2000.0)
    result = minimize_geometries(context.surface, atoms.numbers, [atoms.positions] * 3, [restraint])
    lengths = np.linalg.norm(result.positions[:, 0] - result.positions[:, 1], axis=1)
    assert result.is_converged.all()
    assert lengths == pytest.approx(targets.ravel(), abs=0.005)


def test_dihedral_angle_and_gradient_match_ase():
    atoms, step = (
        molecule("H2O2")[[2, 0, 1, 3]],
        1e-6 * np.random.default_rng(0).normal(size=(4, 3)),
    )
    angle, gradient = compute_dihedrals(atoms.positions)
    expected = np.radians(atoms.get_dihedral(0, 1, 2, 3))
    atoms.positions += step
    assert angle % (2 * np.pi) == pytest.approx(expected)
    change = np.radians(atoms.get_dihedral(0, 1, 2, 3)) - expected
    assert np.vdot(gradient, step) == pytest.approx(change, rel=1e-3)


def test_frequencies_match_ase(context):
    point = context.get_minimum("C=O")
    hessian = context.surface.compute_hessian(point.numbers, point.positions)
    expected = VibrationsData.from_2d(point.atoms, hessian).get_energies()[6:].real
    assert point.frequencies == pytest.approx(expected, rel=1e-3)


def test_calculator_gives_the_analytic_morse_frequency():
    surface = CalculatorSurface(MorsePotential(epsilon=9.9, r0=1.1, rho0=3.0), "")
    point = characterize_species(surface, parse_species("N2"))
    expected = np.sqrt(HBAR_SQUARED * 2 * 9.9 * (3.0 / 1.1) ** 2 / (point.mass / 4))
    assert point.frequencies == pytest.approx([expected], rel=1e-3)


def test_slightly_bent_molecule_keeps_the_modes_of_a_linear_one(context):
    point = context.get_minimum("O=C=O")
    carbon, axis = np.argmin(point.numbers), np.linalg.svd(point.positions - point.positions[0])[2]
    bent = replace(point, positions=point.positions + 0.02 * np.outer(np.eye(3)[carbon], axis[1]))
    hessian = context.surface.compute_hessian(bent.numbers, bent.positions)
    frequencies = compute_normal_modes(bent.numbers, bent.positions, hessian).frequencies
    assert len(bent.moments_of_inertia) == 2
    assert frequencies == pytest.approx(point.frequencies, rel=0.02)


def test_rotor_of_ethane_has_half_the_moment_of_a_methyl_group(context):
    point = context.get_minimum("CC")
    (rotor,) = point.rotors
    assert (point.symmetry_number, rotor.symmetry_number, len(point.frequencies)) == (18, 3, 17)
    assert rotor.moment == pytest.approx(point.moments_of_inertia[0] / 4, rel=1e-3)


def test_start_in_a_higher_conformer_ends_in_the_lowest(context):
    point = context.get_minimum("OC=O")
    start = point.rotors[0].torsion.rotate_top(point.positions, np.array([np.pi]))[0]
    arguments = context.surface, point.numbers, start, point.bonds
    higher = characterize_point(*arguments, search_conformers=False)
    assert higher.energy > point.energy + 0.1  # the anti conformer is 0.17 eV up
    assert characterize_point(*arguments).energy == pytest.approx(point.energy, abs=1e-4)


def test_symmetric_start_leaves_a_point_of_higher_order(context):
    linear_water = np.array([[0, 0, 0], [0, 0, 0.94], [0, 0, -0.94]])
    point = characterize_point(context.surface, [8, 1, 1], linear_water, [(0, 1), (0, 2)])
    assert point.energy == pytest.approx(context.get_minimum("O").energy, abs=1e-4)


def test_saddle_of_methane_and_hydrogen_has_a_threefold_axis(context):
    positions = np.array([*METHYL, [0, 0, 1.4], [0.05, 0, 2.3]])
    saddle = characterize_point(
        context.surface,
        [6, 1, 1, 1, 1, 1],
        positions,
        METHYL_BONDS,
        reacting_bonds=[(0, 4), (4, 5)],
    )
    assert (saddle.symmetry_number, saddle.optical_isomers, saddle.multiplicity) == (3, 1, 2)
    assert (len(saddle.rotors), len(saddle.frequencies)) == (0, 11)
    assert 1000 < saddle.imaginary_frequency / WAVENUMBER < 1800


def test_saddle_of_methane_and_hydroxyl_has_a_free_rotor_in_any_atom_order(context):
    numbers = np.array([6, 1, 1, 1, 1, 8, 1])
    positions = np.array([*METHYL, [0, 0, 1.21], [0.1, 0, 2.52], [-0.8, 0, 2.8]])
    saddles = []
    for order in np.arange(7), np.array([5, 3, 6, 0, 2, 4, 1]):
        bonds = np.argsort(order)[np.array([*METHYL_BONDS, (5, 6), (0, 4), (4, 5)])].tolist()
        arguments = context.surface, numbers[order], positions[order], bonds[:4]
        saddles.append(characterize_point(*arguments, reacting_bonds=bonds[4:]))
    first, second = (compute_partition_function(saddle, 1000) for saddle in saddles)
    assert first == pytest.approx(second, rel=0.02)
    assert saddles[0].is_equivalent(saddles[1])
    assert (saddles[0].symmetry_number, saddles[0].optical_isomers) == (3, 1)
    assert [rotor.potential.max() < 0.02 for rotor in saddles[0].rotors] == [True]


def test_strained_ring_survives_a_poor_starting_geometry(context):
    assert context.get_minimum("[C]1C=C1").symmetry_number == 2
    assert len(embed_species(parse_species("C1#CCC1"))[1])


def test_unbound_species_is_an_error(context):
    with pytest.raises(UnboundSpeciesError, match="not a minimum"):
        context.get_minimum("[C]OO")


def test_pickled_context_reads_the_cache_and_replaces_a_damaged_file(tmp_path, monkeypatch):
    context = TheoryContext(cache_directory=tmp_path)
    expected = context.get_species("OO")
    with monkeypatch.context() as patch:
        patch.delattr(type(context.surface), "_evaluate_member")
        actual = pickle.loads(pickle.dumps(context)).get_species("OO")
    assert (actual.ground_energy, actual.bonds) == (expected.ground_energy, expected.bonds)
    assert actual.rotors[0].torsion == expected.rotors[0].torsion
    (path,) = tmp_path.iterdir()
    path.write_bytes(path.read_bytes()[:100])
    assert TheoryContext(cache_directory=tmp_path).get_species("OO").energy == expected.energy


def test_cache_separates_namespaces_and_builds_only_records(tmp_path):
    ResultCache(tmp_path, "first").get_or_compute("key", lambda: {(1, 2): np.eye(2)})
    assert (ResultCache(tmp_path, "first").get("key")[1, 2] == np.eye(2)).all()
    assert ResultCache(tmp_path, "second").get("key") is None
    (path,) = tmp_path.iterdir()
    path.write_text('{"type": "fractions:Fraction", "data": [["numerator", 1]]}')
    assert ResultCache(tmp_path, "first").get("key") is None
