"""The DFT driver and the spin search, against plain PySCF and Gaussian."""

import ase.io
import numpy as np
import pytest
from ase import Atoms
from ase.build import molecule
from ase.data import chemical_symbols
from ase.units import Bohr, Hartree
from pyscf import dft, gto
from scipy.spatial.transform import Rotation
from threadpoolctl import threadpool_limits

from firedamp.labelling.methods import DensityFunctional
from firedamp.labelling.mn15.driver import FastMN15
from firedamp.labelling.pyscf_backend import PyscfKohnSham
from support.common import ROOT

LOWEST = DensityFunctional("MN15", "6-31G**", "lowest")
RULE = DensityFunctional("MN15", "6-31G**", "rule")


@pytest.fixture(autouse=True)
def limit_to_one_thread():
    with threadpool_limits(1):
        yield


def make_perturbed(name, seed=0):
    atoms = molecule(name)
    atoms.rattle(0.08, seed=seed)
    return atoms


def combine_molecules(first, second, distance):
    second = second.copy()
    second.translate([distance, 0.3, 0.2])
    return first + second


def run_pyscf_reference(atoms, multiplicity, functional="MN15", basis="6-31G**", cartesian=True):
    """Return the energy, forces and S² from PySCF's own SCF and guess, with exact integrals."""
    geometry = list(zip(atoms.get_chemical_symbols(), atoms.positions, strict=True))
    system = gto.M(atom=geometry, basis=basis, cart=cartesian, spin=multiplicity - 1, verbose=0)
    solver = dft.UKS(system, xc=functional).run(conv_tol=1e-9)
    assert solver.converged
    forces = -solver.nuc_grad_method().kernel() * Hartree / Bohr
    return solver.e_tot * Hartree, forces, solver.spin_square()[0]


@pytest.mark.parametrize(("name", "multiplicity"), [("H2O", 1), ("HCO", 2), ("O2", 3), ("HCl", 1)])
def test_label_matches_pyscf(name, multiplicity):
    atoms = make_perturbed(name)
    result = LOWEST.compute_label(atoms, "")
    energy, forces, spin_squared = run_pyscf_reference(atoms, multiplicity)
    assert result.spin["multiplicity"] == multiplicity
    assert result.spin["S2"] == pytest.approx(spin_squared, abs=1e-3)
    assert result.energy == pytest.approx(energy, abs=0.005)
    assert result.forces == pytest.approx(forces, abs=0.005)


@pytest.mark.parametrize(
    ("functional", "basis", "cartesian"), [("B3LYP", "def2-SVP", False), ("MN15", "6-31+G*", True)]
)
def test_other_functionals_and_basis_sets_match_pyscf(functional, basis, cartesian):
    atoms = make_perturbed("NH2")
    result = DensityFunctional(functional, basis, "lowest").compute_label(atoms, "")
    energy, forces, _ = run_pyscf_reference(atoms, 2, functional, basis, cartesian)
    assert result.energy == pytest.approx(energy, abs=0.005)
    assert result.forces == pytest.approx(forces, abs=0.005)


@pytest.mark.parametrize("counts", [(9,), (10, 8), (1, 0)])
def test_fock_matrix_of_arbitrary_orbitals_matches_libxc(counts):
    atoms, rng = Atoms("SH2", [[0, 0, 0], [1.3, 0, 0], [2.1, 2.4, 0.5]]), np.random.default_rng(1)
    compiled, reference = FastMN15(atoms, "6-31G**"), PyscfKohnSham(atoms, "6-31G**", "MN15")
    guess = (
        compiled.orthonormal.T
        @ compiled.compute_fock([compiled.atomic_orbitals], fine_grid=False)[1][0]
    )
    lowest = np.linalg.eigh(guess @ compiled.orthonormal)[1]
    occupied = [
        compiled.orthonormal
        @ np.linalg.qr(lowest + 0.01 * rng.normal(size=lowest.shape))[0][:, :count]
        for count in counts
    ]
    (energy, fock), (expected_energy, expected) = (
        s.compute_fock(occupied, fine_grid=True) for s in (compiled, reference)
    )
    assert energy == pytest.approx(expected_energy, abs=1e-4)
    for actual_fock, expected_fock, orbitals in zip(fock, expected, occupied, strict=True):
        assert actual_fock @ orbitals == pytest.approx(expected_fock @ orbitals, abs=5e-4)


def test_every_atom_from_h_to_ar_obeys_hunds_rule():
    result = [
        LOWEST.compute_label(Atoms(symbol), "").spin["multiplicity"]
        for symbol in chemical_symbols[1:19]
    ]
    assert result == [2, 1] + 2 * [2, 1, 2, 3, 4, 3, 2, 1]


def test_forces_match_finite_differences_in_a_broken_symmetry_state():
    atoms = Atoms("NH2O", [[0, 0, 0], [1, 0.2, 0], [-0.4, 0.9, 0.1], [-0.9, -1.7, 0.6]])
    result, direction = (
        LOWEST.compute_label(atoms, ""),
        np.random.default_rng(0).normal(size=(4, 3)),
    )
    assert result.spin["S2"] > 1 and result.spin["multiplicity"] == 2
    direction /= np.linalg.norm(direction)
    displaced = (Atoms(atoms.numbers, atoms.positions + h * direction) for h in (0.02, -0.02))
    forward, backward = (LOWEST.compute_label(geometry, "").energy for geometry in displaced)
    assert (backward - forward) / 0.04 == pytest.approx(np.vdot(result.forces, direction), abs=0.01)


def test_label_is_invariant_to_translation_rotation_and_permutation():
    atoms, rng = (
        combine_molecules(make_perturbed("OH"), make_perturbed("H2", 1), 1.6),
        np.random.default_rng(2),
    )
    rotation, order = Rotation.random(rng=rng), rng.permutation(len(atoms))
    transformed = Atoms(atoms.numbers[order], rotation.apply(atoms.positions[order]) + 500)
    first, second = LOWEST.compute_label(atoms, ""), LOWEST.compute_label(transformed, "")
    assert second.energy == pytest.approx(first.energy, abs=0.003)
    assert second.forces == pytest.approx(rotation.apply(first.forces[order]), abs=0.01)


@pytest.mark.parametrize("symbols", ["H2", "N2", "CO"])
def test_bond_dissociates_to_ground_state_atoms(symbols):
    pair = Atoms(symbols, [[0, 0, 0], [0, 0, 7]])
    atoms = sum(LOWEST.compute_label(Atoms(symbol), "").energy for symbol in pair.symbols)
    assert LOWEST.compute_label(pair, "").energy == pytest.approx(atoms, abs=0.02)


def test_h_plus_o2_curve_is_continuous_only_with_the_spin_search():
    distances = np.arange(1.2, 2.0, 0.1)
    frames = [Atoms("O2H", [[-0.42, -1.17, 0], [0, 0, 0], [d, 0, 0]]) for d in distances]

    def compute_max_discontinuity(method):
        results = [method.compute_label(frame, "") for frame in frames]
        energies, slopes = np.array([(r.energy, -r.forces[2, 0]) for r in results]).T
        return np.abs(np.diff(energies) - 0.1 * (slopes[1:] + slopes[:-1]) / 2).max()

    assert compute_max_discontinuity(LOWEST) < 0.01
    assert compute_max_discontinuity(RULE) > 1


@pytest.mark.parametrize("seed", range(3))
def test_oh_orients_its_unpaired_electron_towards_a_radical(seed):
    hydroxyl = Atoms("OH", [[0, 0, 0], [0.97, 0, 0]])
    rotation = Rotation.random(rng=np.random.default_rng(seed))
    pair = Atoms("OH2", rotation.apply([*hydroxyl.positions, [-0.4, 1.6, 0]]))
    separated_energy = (
        LOWEST.compute_label(hydroxyl, "").energy + LOWEST.compute_label(Atoms("H"), "").energy
    )
    result = LOWEST.compute_label(pair, "")
    assert result.spin["multiplicity"] == 1 and result.energy < separated_energy - 1


def test_spin_search_finds_radicals_bridged_by_hydrogen():
    atoms = Atoms("NO2H", [[0, 0, 0], [1.14, 0, 0], [2.33, 1.6, 0], [1.65, 1.13, 0.3]])
    assert LOWEST.compute_label(atoms, "").energy < RULE.compute_label(atoms, "").energy + 0.001
    assert LOWEST.compute_label(atoms, "").spin["S2"] > 0.5


def test_spin_rule_gives_the_published_multiplicities():
    def compute_multiplicity(atoms):
        return RULE.compute_label(atoms, "").spin["multiplicity"]

    assert compute_multiplicity(Atoms("O")) == 1
    assert compute_multiplicity(combine_molecules(molecule("O2"), molecule("OH"), 2.5)) == 4
    assert RULE.level != LOWEST.level


@pytest.mark.parametrize("basis", ["6-31G(d,p)", "6-31G(D,P)"])
def test_basis_aliases_give_the_same_level(basis):
    assert DensityFunctional("MN15", basis, "lowest").level == LOWEST.level


@pytest.mark.long
def test_spin_search_reaches_the_stored_energies_of_difficult_clusters():
    frames = ase.io.read(ROOT / "data/labels/starter.extxyz.xz", ":150")
    difficult = [
        f
        for f in frames
        if len(f) <= 6 and f.info["S2"] > 0.3 + (f.info["multiplicity"] ** 2 - 1) / 4
    ]
    assert len(difficult) >= 5
    for frame in difficult[:5]:
        assert LOWEST.compute_label(frame, "").energy < frame.get_potential_energy() + 0.02


def test_labels_match_published_gaussian_labels(reference_data):
    for frame in ase.io.read(reference_data / "zeng2020/intact-ch4-o2.extxyz", "::200"):
        result = LOWEST.compute_label(frame, "")
        assert result.energy == pytest.approx(frame.get_potential_energy(), abs=0.005)
        assert result.forces == pytest.approx(frame.get_forces(), abs=0.01)


@pytest.mark.parametrize("length", [1.28, 1.6])
@pytest.mark.long
def test_ozone_unpairs_its_pi_electrons_and_stays_a_singlet(length):
    ozone = Atoms("O3", [[0, 0, 0], [0, 0, length], [1.1, 0, -0.55]])
    reference = dft.UKS(
        gto.M(atom=[(8, p) for p in ozone.positions], basis="6-31g**", cart=True, verbose=0), "MN15"
    )
    reference = reference.density_fit("def2-universal-jkfit")
    state = LOWEST.solve_scf(ozone)
    start = [
        state.system.orthonormal @ d @ state.system.orthonormal.T for d in state.compute_densities()
    ]
    assert (state.multiplicity, state.spin_squared > 0.2) == (1, True)
    assert reference.kernel(np.array(start)) == pytest.approx(state.energy, abs=2e-4)
