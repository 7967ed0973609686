import numpy as np
import pytest
from ase.data import atomic_masses

from firedamp.analysis.frame_sampler import EventFrames
from firedamp.kinetics.saddles.coordinates import ReactionCoordinate
from firedamp.kinetics.saddles.dividing_surfaces import compute_dividing_surfaces
from firedamp.kinetics.saddles.event_frames import read_event
from firedamp.kinetics.saddles.mappings import AtomMapping, enumerate_mappings
from firedamp.kinetics.saddles.optimization import follow_eigenvector
from firedamp.kinetics.saddles.paths import find_connected_minima, trace_path
from firedamp.kinetics.saddles.search import find_saddles, order_guesses, search_mapping
from firedamp.kinetics.stationary_points.characterization import characterize_point
from firedamp.kinetics.stationary_points.constants import HBAR_SQUARED, WAVENUMBER
from firedamp.kinetics.stationary_points.context import TheoryContext
from firedamp.kinetics.stationary_points.surface import PotentialSurface

BARRIER, WIDTH, STRETCH_CONSTANT, BEND_CONSTANT, LENGTH_SUM = 0.5, 0.4, 10.0, 0.8, 2.5
TRANSFER = AtomMapping((8, 1, 6), frozenset({(0, 1)}), frozenset({(1, 2)}))


class TransferSurface(PotentialSurface):
    """A-H-B with an Eckart barrier in r1 - r2, and springs on r1 + r2 and on the angle."""

    def compute_energy(self, positions):
        first, second = (positions[..., end, :] - positions[..., 1, :] for end in (0, 2))
        r1, r2 = (np.sqrt((vector**2).sum(axis=-1)) for vector in (first, second))
        bend = BEND_CONSTANT * (1 + (first * second).sum(axis=-1) / (r1 * r2))
        stretch = STRETCH_CONSTANT * (r1 + r2 - LENGTH_SUM) ** 2 / 2
        return BARRIER / np.cosh((r1 - r2) / WIDTH) ** 2 + stretch + bend

    def evaluate(self, numbers, positions):
        steps = 1e-20j * np.eye(9).reshape(9, 3, 3)  # complex-step derivatives are exact
        slopes = self.compute_energy(positions[..., None, :, :] + steps).imag / 1e-20
        return self.compute_energy(positions), -slopes.reshape(positions.shape)


@pytest.fixture(scope="module")
def context():
    return TheoryContext()


@pytest.fixture(scope="module")
def analytic_saddle():
    guess = np.array([[-1.15, 0.0, 0.0], [0.0, 0.2, 0.1], [1.3, 0.0, 0.0]])
    positions = follow_eigenvector(TransferSurface(), TRANSFER, guess)
    return characterize_point(
        TransferSurface(), TRANSFER.numbers, positions, (), reacting_bonds=TRANSFER.reacting_bonds
    )


def test_eigenvector_following_reaches_the_analytic_saddle(analytic_saddle):
    distances = np.linalg.norm(np.diff(analytic_saddle.positions, axis=0), axis=1)
    assert distances == pytest.approx([LENGTH_SUM / 2] * 2, abs=1e-3)
    assert analytic_saddle.energy == pytest.approx(BARRIER, abs=1e-5)


def test_bending_frequencies_along_the_path_are_curvilinear(analytic_saddle):
    path = trace_path(TransferSurface(), TRANSFER, analytic_saddle.positions)
    surfaces = compute_dividing_surfaces(TransferSurface(), analytic_saddle, path)
    assert len(surfaces.energies) > 10
    masses = atomic_masses[list(TRANSFER.numbers)]
    for energy, frequencies in zip(surfaces.energies, surfaces.frequencies, strict=True):
        positions = path.positions[np.argmin(abs(path.energies - energy))]
        r1, r2 = np.linalg.norm(np.diff(positions, axis=0), axis=1)
        # Wilson's G element of a linear bend.
        inverse_inertia = np.array([1 / r1, 1 / r1 + 1 / r2, 1 / r2]) ** 2 @ (1 / masses)
        expected = np.sqrt(HBAR_SQUARED * BEND_CONSTANT * inverse_inertia)
        assert np.isclose(frequencies, expected, rtol=0.02).sum() == 2


def test_coordinate_hessian_matches_finite_differences():
    coordinate = ReactionCoordinate(np.array([[0, 1], [1, 2], [0, 3]]), np.array([0.7, -0.5, 0.2]))
    positions, steps = np.random.default_rng(0).normal(size=(4, 3)), 1e-5 * np.eye(12)
    upper, lower = (
        coordinate.evaluate(positions + s.reshape(12, 4, 3))[1] for s in (steps, -steps)
    )
    expected = (upper - lower).reshape(12, 12) / 2e-5
    assert coordinate.compute_hessian(positions) == pytest.approx(expected, abs=1e-6)


def test_methane_abstraction_has_the_known_saddle(context):
    (saddle,) = find_saddles(context, ["C", "[H]"], ["[CH3]", "[H][H]"]).saddles
    lengths = [
        saddle.point.atoms.get_distance(*bond) for bond in saddle.broken_bonds + saddle.formed_bonds
    ]
    assert lengths == pytest.approx([1.40, 0.90], abs=0.04)  # CCSD(T)
    assert 1100 < saddle.point.imaginary_frequency / WAVENUMBER < 1600
    assert (saddle.point.symmetry_number, saddle.point.optical_isomers) == (3, 1)
    advanced = saddle.point.atoms
    advanced.positions += 0.1 * saddle.mode
    assert advanced.get_distance(*saddle.broken_bonds[0]) > lengths[0]
    (reverse,) = find_saddles(context, ["[H][H]", "[CH3]"], ["[H]", "C"]).saddles
    assert (reverse.point, reverse.formed_bonds) == (saddle.point, saddle.broken_bonds)


def test_descent_exposes_the_saddle_of_another_reaction(context):
    (saddle,) = find_saddles(context, ["C[O]"], ["C=O", "[H]"]).saddles
    scission, oxygen = saddle.mapping, int(np.argmax(saddle.point.numbers))
    hydrogen = next(atom for atom in saddle.broken_bonds[0] if scission.numbers[atom] == 1)
    shifted_bonds = scission.product_bonds | {tuple(sorted((oxygen, hydrogen)))}
    shift = AtomMapping(scission.numbers, scission.reactant_bonds, shifted_bonds)
    path = trace_path(context.surface, shift, saddle.point.positions)
    assert find_connected_minima(context.surface, shift, path) == scission


def test_barrierless_recombination_has_no_saddle(context):
    assert find_saddles(context, ["[CH3]", "[H]"], ["C"]).saddles == ()


def test_event_frames_give_the_same_saddle_as_the_equation(context):
    sides = ["C", "[H]"], ["[CH3]", "[H][H]"]
    (saddle,) = find_saddles(context, *sides).saddles
    rng, (bond,) = np.random.default_rng(2), saddle.formed_bonds
    transferred, attacker = sorted(bond, key=lambda atom: atom not in saddle.broken_bonds[0])
    axis = np.subtract(*saddle.point.positions[[attacker, transferred]]) / 0.9
    positions = saddle.point.positions + rng.normal(0, 0.04, (5, 6, 3))
    # From the products back to the reactants, since an event may run either way.
    positions[:, transferred] += np.outer([1.0, 0.4, 0.0, -0.3, -0.3], axis)
    positions[:, attacker] += np.outer([0.85, 0.25, 0.0, 0.3, 1.0], axis)
    frames = EventFrames(0, [-20, -10, 0, 10, 20], saddle.point.numbers.tolist(), positions)
    mapping, geometries = read_event(frames, *sides)
    assert mapping.key == next(enumerate_mappings(*sides))[0].key
    (from_frames,) = search_mapping(context.surface, mapping, geometries).saddles
    assert from_frames.point.energy == pytest.approx(saddle.point.energy, abs=1e-3)
    assert len(find_saddles(context, *sides, frames).saddles) == 1
    assert read_event(frames._replace(positions=positions[:2]), *sides) is None


@pytest.mark.long
@pytest.mark.parametrize(
    ("reactants", "products", "count"),
    [
        ("CCCC [H]", "CC[CH]C [H][H]", 1),  # the two hydrogen atoms give mirror images
        ("CCC(C)O [H]", "C[CH]C(C)O [H][H]", 2),  # here they give diastereomers
        ("CCCC[CH2]", "CCC[CH]C", 3),  # a 1,2 shift, and a 1,4 shift with CH3 axial or equatorial
    ],
)
def test_distinct_saddles_are_counted_once(context, reactants, products, count):
    assert len(find_saddles(context, reactants.split(), products.split()).saddles) == count


def test_abstraction_by_a_triplet_is_found_though_its_radicals_would_recombine():
    (saddle,) = find_saddles(TheoryContext("cho"), ("C=C", "[O]"), ("[CH]=C", "[OH]")).saddles
    assert saddle.mapping.is_hydrogen_transfer
    assert saddle.point.imaginary_frequency > 300 * WAVENUMBER


def test_distinct_guesses_are_tried_before_repeated_ones():
    energies = np.array([0.001, 0.03, 0.0, 0.002, 0.5, 0.031])
    assert order_guesses(energies).tolist() == [2, 1, 4, 0, 3, 5]


def test_saddle_of_the_higher_conformer_is_found(context):
    """HOCO loses H only from its cis form, and most guesses relax to the trans form."""
    saddle, *_ = find_saddles(context, ["O=[C]O"], ["[H]", "O=C=O"]).saddles
    assert 1.1 < saddle.point.energy - context.get_species("O=[C]O").energy < 1.7
