import cantera as ct
import numpy as np
import pytest
from scipy import constants

from firedamp.kinetics.rate_theory.corrected_energies import (
    CorrectedContext,
    interpolate_correction,
)
from firedamp.kinetics.rate_theory.results import ReactionRequest
from firedamp.kinetics.rate_theory.transition_state import (
    TransitionState,
    compute_conventional_rate_constants,
    find_transition_states,
)
from firedamp.kinetics.saddles.dividing_surfaces import DividingSurfaces
from firedamp.kinetics.saddles.search import Saddle
from firedamp.kinetics.stationary_points.constants import KILOJOULE_PER_MOLE, WAVENUMBER
from firedamp.kinetics.stationary_points.context import TheoryContext
from firedamp.kinetics.stationary_points.point import StationaryPoint
from firedamp.utils.units import BOLTZMANN

TEMPERATURES = np.array([500.0, 1000.0, 2000.0])


@pytest.fixture(scope="module")
def context():
    return TheoryContext()


def make_point(numbers, ground_energy=0.0, wavenumbers=(), moments=(), **fields):
    frequencies = WAVENUMBER * np.array(wavenumbers, float)
    energy, positions = ground_energy - frequencies.sum() / 2, np.zeros((len(numbers), 3))
    point = StationaryPoint(np.array(numbers), positions, (), energy, frequencies, **fields)
    vars(point)["moments_of_inertia"] = np.array(moments)  # examples state them, not a geometry
    return point


@pytest.mark.parametrize(("numbers", "symmetry_number"), [((1, 8), 1), ((8, 8), 2)])
def test_two_atoms_give_line_of_centres_collision_theory(numbers, symmetry_number):
    atoms, distance, barrier = [make_point([number]) for number in numbers], 2.5, 0.2
    reduced_mass = 1 / sum(1 / atom.mass for atom in atoms)
    moments = [reduced_mass * distance**2] * 2
    saddle = make_point(numbers, barrier, moments=moments, symmetry_number=symmetry_number)
    speeds = np.sqrt(8 * constants.R * TEMPERATURES / (np.pi * reduced_mass * 1e-3)) * 100
    collisions = constants.N_A * np.pi * (distance * 1e-8) ** 2 * speeds / symmetry_number
    expected = collisions * np.exp(-barrier / (BOLTZMANN * TEMPERATURES))
    actual = compute_conventional_rate_constants(saddle, atoms, TEMPERATURES)
    assert actual == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(("numbers", "symmetry_number"), [((1, 8), 1), ((8, 8), 2)])
def test_deeply_submerged_barrier_gives_the_hard_sphere_rate(numbers, symmetry_number):
    atoms = tuple(make_point([number]) for number in numbers)
    reduced_mass = 1 / sum(1 / atom.mass for atom in atoms)
    point = make_point(numbers, -2.0, moments=[1.0] * 2, symmetry_number=symmetry_number)
    surfaces = DividingSurfaces(np.zeros(1), np.full((1, 1), 0.1), np.ones(1))
    saddle = Saddle(point, (), ((0, 1),), *np.zeros((3, 1)), surfaces)
    state = TransitionState(saddle, atoms, (make_point(numbers, -5.0, [1500], [1.0] * 2),))
    speeds = np.sqrt(8 * constants.R * TEMPERATURES / (np.pi * reduced_mass * 1e-3)) * 100
    expected = constants.N_A * np.pi * 5e-8**2 * speeds / symmetry_number
    assert state.compute_rate_constants(TEMPERATURES) == pytest.approx(expected, rel=0.01)


def test_classical_unimolecular_rate_is_vineyards():
    well = make_point([8, 8, 1], 0.0, [3400, 1400, 1100], [1, 15, 16])
    saddle = make_point([8, 8, 1], 1.5, [2500, 900], [1, 15, 16])
    prefactor = 100 * constants.c * 3400 * 1400 * 1100 / (2500 * 900)
    expected = prefactor * np.exp((well.energy - saddle.energy) / (BOLTZMANN * TEMPERATURES))
    actual = compute_conventional_rate_constants(saddle, [well], TEMPERATURES, classical=True)
    assert actual == pytest.approx(expected, rel=1e-6)


def test_worked_example_of_arkane():
    """H + C2H4 at CBS-QB3, with the molecular data and the fitted result that RMG-Py publishes."""
    doublet = {"electronic_levels": ((2, 0.0),)}
    hydrogen = make_point([1], 211.794 * KILOJOULE_PER_MOLE, **doublet)
    wavenumbers = [828.4, 970.7, 977.2, 1052.9, 1233.6, 1367.6, 1465.1, 1672.3]
    wavenumbers += [3098.5, 3111.7, 3165.8, 3193.5]
    moments, numbers = [3.41526, 16.6498, 20.065], [6, 6, 1, 1, 1, 1]
    energy = 44.7127 * KILOJOULE_PER_MOLE
    ethylene = make_point(numbers, energy, wavenumbers, moments, symmetry_number=4)
    wavenumbers = [412.8, 415.2, 821.5, 924.4, 982.7, 1024.2, 1224.2, 1326.4, 1455.1, 1600.4]
    wavenumbers += [3101.5, 3110.6, 3175.3, 3201.9]
    moments, energy = [6.78512, 22.1437, 22.2114], 266.694 * KILOJOULE_PER_MOLE
    saddle = make_point([*numbers, 1], energy, wavenumbers, moments, **doublet)
    expected = 2.26525e9 * TEMPERATURES**1.45419 * np.exp(-6645.24 / (constants.R * TEMPERATURES))
    actual = compute_conventional_rate_constants(saddle, [hydrogen, ethylene], TEMPERATURES)
    assert actual == pytest.approx(expected, rel=0.03)  # the error of that fit


def test_variational_factor_of_a_parabola_with_a_stiffening_mode():
    """V = -k s² / 2 and ω = ω₀ exp(a s) have their least flux at exp(-a² kT / 2k)."""
    offsets, curvature, slope = np.append(0, np.linspace(-1, 1, 401)), 2.0, 3.0
    frequencies = 0.1 * np.exp(slope * offsets)[:, None]
    surfaces = DividingSurfaces(-curvature * offsets**2 / 2, frequencies, np.ones(len(offsets)))
    expected = np.exp(-(slope**2) * BOLTZMANN * TEMPERATURES / (2 * curvature))
    actual = surfaces.compute_variational_factor(TEMPERATURES, classical=True)
    assert actual == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(
    ("reactants", "products", "equation"),
    [
        ("[H][H] [O]", "[H] [OH]", "H2 + O <=> H + OH"),
        ("C [OH]", "[CH3] O", "CH4 + OH <=> CH3 + H2O"),
        ("C=C [H]", "C[CH2]", "C2H4 + H (+M) <=> C2H5 (+M)"),
    ],
)
def test_both_directions_give_the_equilibrium_constant(context, reactants, products, equation):
    """Symmetry numbers and electronic states enter K, so a wrong one shows as a factor of 2."""
    request = ReactionRequest(tuple(reactants.split()), tuple(products.split()))
    corrected = CorrectedContext(context, request.reactants + request.products)
    temperatures = [1500.0]
    forward, reverse = (
        find_transition_states(corrected, side)[0].compute_rate_constants(np.array(temperatures))
        for side in (request, request.reverse())
    )
    gas = ct.Solution("gri30.yaml", transport_model=None)
    gas.TP = temperatures[0], ct.one_atm
    expected = gas.equilibrium_constants[gas.reaction_equations().index(equation)]
    expected *= 1e3 ** (len(request.reactants) - len(request.products))
    assert forward / reverse == pytest.approx(expected, rel=0.35)


def test_classical_rate_matches_the_count_in_dynamics(context):
    """`docs/methane.md` has 23 thermal events of CH4 + OH at 3000 K."""
    (state,) = find_transition_states(context, ReactionRequest(("C", "[OH]"), ("[CH3]", "O")))
    assert 0.5 < state.compute_classical_rate_constants(np.array([3000.0]))[0] / 5.8e13 < 2


def test_correction_follows_the_side_that_the_saddle_resembles():
    def correct(barriers, corrections, is_transfer=False):
        return interpolate_correction(barriers, corrections, is_hydrogen_transfer=is_transfer)

    assert correct([0.0, 2.0], [0.1, 0.5]) == pytest.approx(0.1)
    assert correct([0.1, 0.9], [0.1, 0.5]) == pytest.approx(0.2)
    assert correct([0.9, 0.1], [0.5, 0.1]) == pytest.approx(0.2)
    assert correct([0.5, 0.5], [0.1, 0.2], True) == pytest.approx(0.2)
    assert correct([0.0, 2.0], [0.0, 1.0], True) < 0.2  # one bad species does not set the barrier
