"""Physical invariants of every preset, in JAX and in the CPU and GPU kernels."""

import os
import subprocess
import sys
from functools import cache

import numpy as np
import pytest
from ase import Atoms
from ase.build import molecule
from ase.stress import voigt_6_to_full_3x3_stress
from scipy.spatial.transform import Rotation

from firedamp.backends.devices import find_gpu
from firedamp.potential.architecture import PRESETS, Compact, DeepPotSE
from firedamp.potential.evaluator import CpuEvaluator
from firedamp.potential.jax import model as jax_model
from firedamp.potential.model import load_model
from support.common import make_box, make_random_model


@cache
def get_model(name):
    return load_model() if name == "shipped" else make_random_model(PRESETS[name])


def evaluate_jax(model, atoms):
    return jax_model.evaluate_reference(model.card, model.members[0], atoms)


def evaluate_cpu(model, atoms, threads=None):
    evaluator = CpuEvaluator(model, atoms, threads=threads)
    evaluator.evaluate(atoms.positions)
    return evaluator.energy, evaluator.forces, voigt_6_to_full_3x3_stress(evaluator.virial)


def evaluate_gpu(model, atoms):
    from firedamp.potential.gpu.evaluator import GpuEvaluator

    results = GpuEvaluator(find_gpu("cuda"), model, [atoms]).evaluate(atoms.positions[None])
    energies, forces, virials = (part[0].astype(float) for part in results)
    isolated = model.members[0]["atom_energies"][model.card.get_atom_types(atoms.numbers)]
    return (energies + isolated).sum(), forces, voigt_6_to_full_3x3_stress(virials.sum(axis=0))


IN_JAX = pytest.param(evaluate_jax, marks=pytest.mark.long)  # each shape compiles anew
ON_GPU = pytest.param(evaluate_gpu, marks=pytest.mark.gpu)


class ModelUnderTest:
    def __init__(self, name, engine):
        self.model, self._engine = get_model(name), engine
        exact = engine is evaluate_jax
        self.tolerance = 1e-8 if exact else 3e-4
        self.step, self.derivative_tolerance = (1e-5, 1e-5) if exact else (2e-3, 1e-2)

    def __call__(self, atoms):
        return self._engine(self.model, atoms)

    def assert_same(self, actual, expected):
        for one, other in zip(actual, expected, strict=True):
            np.testing.assert_allclose(one, other, rtol=0, atol=self.tolerance)


@pytest.fixture(params=PRESETS)
def preset(request):
    return request.param


@pytest.fixture(params=[IN_JAX, evaluate_cpu, ON_GPU])
def subject(request, preset):
    return ModelUnderTest(preset, request.param)


@pytest.fixture(params=[(True, True, True), (True, False, True), (False, False, False)], ids=str)
def atoms(request):
    """Methanol and O2, in a triclinic cell that is shorter than the cut-off."""
    atoms = molecule("CH3OH") + Atoms("O2", [[1.9, 1.5, 1.2], [2.1, 1.2, 2.4]])
    atoms.rattle(0.05, seed=1)
    atoms.set_cell([[4.4, 0.3, 0], [-1.1, 4.7, 0.2], [0.9, -0.6, 4.8]])
    atoms.pbc = request.param
    return atoms


@pytest.mark.parametrize("handedness", [1, -1])
def test_results_are_equivariant_under_rotation_and_reflection(subject, atoms, handedness):
    energy, forces, virial = subject(atoms)
    rotation = handedness * Rotation.from_rotvec([0.7, -1.1, 0.4]).as_matrix()
    atoms.set_cell(atoms.cell.array @ rotation.T, scale_atoms=True)
    subject.assert_same(
        subject(atoms), (energy, forces @ rotation.T, rotation @ virial @ rotation.T)
    )


def test_results_are_invariant_under_translation_and_wrapping(subject, atoms):
    before = subject(atoms)
    images = np.random.default_rng(0).integers(-50, 50, (len(atoms), 3)) * atoms.pbc
    atoms.positions += np.array([313.1, -7.7, 0.3]) + images @ atoms.cell.array
    subject.assert_same(subject(atoms), before)


def test_results_are_equivariant_under_permutation(subject, atoms):
    energy, forces, virial = subject(atoms)
    order = np.random.default_rng(0).permutation(len(atoms))
    subject.assert_same(subject(atoms[order]), (energy, forces[order], virial))


def test_forces_match_finite_differences(subject, atoms):
    forces, derivatives = subject(atoms)[1], np.zeros((len(atoms), 3))
    for index in np.ndindex(derivatives.shape):
        for sign in (1, -1):
            moved = atoms.copy()
            moved.positions[index] += sign * subject.step
            derivatives[index] += sign * subject(moved)[0] / (2 * subject.step)
    assert abs(forces).max() > 0.1
    np.testing.assert_allclose(
        forces, -derivatives, atol=subject.derivative_tolerance * abs(forces).max()
    )
    np.testing.assert_allclose(forces.sum(axis=0), 0, atol=1e-10)


def test_virial_is_the_strain_derivative(subject, atoms):
    virial, derivatives = subject(atoms)[2], np.zeros((3, 3))
    for index in np.ndindex(3, 3):
        for sign in (1, -1):
            strain, strained = np.eye(3), atoms.copy()
            strain[index] += sign * subject.step
            strained.set_cell(atoms.cell.array @ strain, scale_atoms=True)
            derivatives[index] += sign * subject(strained)[0] / (2 * subject.step)
    np.testing.assert_allclose(
        virial, -derivatives, atol=subject.derivative_tolerance * abs(virial).max()
    )


def test_a_cell_smaller_than_the_cutoff_counts_every_image(subject):
    atoms = Atoms("CHO", [[0, 0, 0], [1.0, 0.3, 0.2], [-0.4, 1.1, 0.5]], pbc=True)
    atoms.set_cell([[2.9, 0, 0], [0.8, 3.1, 0], [-0.5, 0.7, 2.7]])
    copies = 5**3  # more than twice the cut-off across
    energy, forces, virial = subject(atoms.repeat(5))
    subject.assert_same(subject(atoms), (energy / copies, forces[:3], virial / copies))


def test_energy_and_force_are_smooth_at_the_cutoff(subject):
    cutoff = subject.model.card.architecture.cutoff

    def evaluate_at_distance(distance):
        return subject(Atoms("OCH", [[-1.2, 0, 0], [0, 0, 0], [distance, 0, 0]]))

    outside = evaluate_at_distance(cutoff + 1e-4)
    assert not outside[1][2].any()
    subject.assert_same(evaluate_at_distance(cutoff - 1e-4), outside)
    force_magnitudes = [
        abs(evaluate_at_distance(cutoff - gap)[1][2, 0]) for gap in (0.005, 0.05, 0.5)
    ]
    assert (
        30 * force_magnitudes[0] <= force_magnitudes[1] < force_magnitudes[2] / 10
    )  # it fades as the square of the gap


def test_isolated_atoms_have_their_reference_energy(subject):
    isolated = subject.model.members[0]["atom_energies"]
    for element, expected in zip(subject.model.card.elements, isolated, strict=True):
        energy, forces, virial = subject(Atoms(element))
        assert energy == pytest.approx(expected, abs=1e-5)
        assert not forces.any()
        assert not virial.any()


def test_distant_molecules_are_additive(subject):
    methane, water = molecule("CH4"), molecule("H2O")
    water.translate([40, 0, 0])
    (e1, f1, v1), (e2, f2, v2) = subject(methane), subject(water)
    subject.assert_same(subject(methane + water), (e1 + e2, np.vstack([f1, f2]), v1 + v2))


def assert_kernel_matches_jax(model, atoms, engine=evaluate_cpu):
    (energy, forces, virial), expected = engine(model, atoms), evaluate_jax(model, atoms)
    assert abs(energy - expected[0]) < 1e-5 * len(atoms)
    assert abs(forces - expected[1]).max() < 1e-3
    assert abs(virial - expected[2]).max() < 1e-4 * len(atoms)


@pytest.mark.parametrize("name", [*PRESETS, "shipped"])
@pytest.mark.parametrize("density", [0.25, 1.2])
@pytest.mark.parametrize("engine", [evaluate_cpu, ON_GPU])
def test_kernel_matches_jax_in_float64(name, density, engine):
    atoms = make_box("40 CH4 + 80 O2 + 10 ethanol", density)
    atoms.rattle(0.1, seed=2)
    assert_kernel_matches_jax(get_model(name), atoms, engine)


@pytest.mark.parametrize(
    "architecture",
    [
        Compact(channels=(20, 18, 3, 0), cubic=2, hidden=(24, 24, 10), cutoff=4.0),
        Compact(channels=(3, 2, 0, 17), cubic=0, hidden=(7,)),
        DeepPotSE(embedding=(3, 6, 12), axis=12, hidden=(10, 10)),
    ],
)
@pytest.mark.long
def test_kernel_matches_jax_for_any_sizes_and_elements(architecture):
    model = make_random_model(architecture, ("Ar", "C", "H", "N", "O"))
    assert_kernel_matches_jax(model, make_box("3 NH3 + 5 Ar + 20 H2 + 2 CO2", 0.5))


def test_repulsion_is_monotonic_below_the_first_knot():
    model, distances = get_model("compact"), [0.6, 0.4, 0.26, 0.24, 0.1, 0.01]
    pairs = [Atoms("CO", [[0, 0, 0], [0, 0, distance]]) for distance in distances]
    energies, forces, _ = zip(*(evaluate_cpu(model, pair) for pair in pairs), strict=True)
    assert (np.diff(energies) > 0).all()
    np.testing.assert_allclose(forces, [evaluate_jax(model, pair)[1] for pair in pairs], rtol=1e-4)


@pytest.mark.parametrize("copies", [1, 3])  # a large box is taken in several regions
def test_results_are_bitwise_identical_for_any_thread_count(copies):
    atoms = make_box("100 CH4 + 200 O2").repeat((copies, 1, 1))
    one, two = (evaluate_cpu(get_model("compact"), atoms, threads) for threads in (1, 2))
    for actual, expected in zip(one, two, strict=True):
        np.testing.assert_array_equal(actual, expected)


@pytest.mark.long
def test_kernel_matches_jax_without_wide_vector_instructions():
    target = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    test = f"{__file__}::test_kernel_matches_jax_in_float64[evaluate_cpu-0.25-shipped]"
    process = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", test], env=os.environ | target, capture_output=True
    )
    assert process.returncode == 0, process.stdout.decode()
