"""The ASE calculator, in ASE's own optimizers, dynamics and file formats."""

import multiprocessing
import pickle
import runpy
import sys

import ase.io
import numpy as np
import pytest
from ase import Atoms, units
from ase.build import molecule
from ase.calculators.calculator import PropertyNotImplementedError
from ase.calculators.fd import calculate_numerical_stress
from ase.md.verlet import VelocityVerlet
from ase.optimize import BFGS
from ase.vibrations import Vibrations

import firedamp
from firedamp.potential.architecture import Compact
from firedamp.potential.model import Model
from support.common import ROOT, make_box, make_random_model


def compute_uncached_forces(atoms):
    copy = atoms.copy()
    copy.calc = firedamp.Calculator()
    return copy.get_forces()


def test_every_change_of_the_atoms_invalidates_the_results():
    atoms = make_box("6 CH4 + 12 O2", 0.6)
    atoms.calc = firedamp.Calculator()
    changes = [
        lambda: atoms.rattle(0.02),
        lambda: atoms.translate([9, 0, 0]),
        atoms.wrap,
        lambda: atoms.set_cell(atoms.cell * 0.97),
        lambda: atoms.set_pbc([True, False, True]),
        lambda: atoms.numbers.put(0, 8),
        atoms.pop,
    ]
    for change in changes:
        earlier = atoms.get_forces()
        saved = earlier.copy()
        change()
        np.testing.assert_allclose(atoms.get_forces(), compute_uncached_forces(atoms), atol=2e-4)
        np.testing.assert_array_equal(earlier, saved)


def test_evaluator_is_reused_when_only_positions_change():
    atoms = make_box("6 CH4 + 12 O2")
    atoms.calc = firedamp.Calculator()
    atoms.get_forces()
    evaluator = atoms.calc._evaluator
    atoms.rattle(0.01)
    atoms.get_forces()
    assert atoms.calc._evaluator is evaluator


def test_stress_follows_ases_convention():
    atoms = make_box("6 CH4 + 12 O2", 0.8)
    atoms.calc = firedamp.Calculator()
    expected = calculate_numerical_stress(atoms, eps=1e-3)
    np.testing.assert_allclose(atoms.get_stress(), expected, atol=0.01 * abs(expected).max())


def test_a_molecule_has_no_stress():
    with pytest.raises(PropertyNotImplementedError):
        firedamp.Calculator().get_stress(molecule("H2O"))


def test_water_relaxes_to_its_experimental_geometry():
    water = molecule("H2O")
    water.rattle(0.1, seed=1)
    water.calc = firedamp.Calculator()
    assert BFGS(water, logfile=None).run(fmax=0.005, steps=50)
    assert water.get_distance(0, 1) == pytest.approx(0.958, abs=0.015)
    assert water.get_angle(1, 0, 2) == pytest.approx(104.5, abs=2.5)


def test_water_vibrates_near_its_harmonic_wavenumbers(tmp_path):
    water = molecule("H2O", calculator=firedamp.Calculator())
    BFGS(water, logfile=None).run(fmax=0.002, steps=50)
    vibrations = Vibrations(water, name=tmp_path / "water")
    vibrations.run()
    np.testing.assert_allclose(
        vibrations.get_frequencies()[-3:].real, [1649, 3832, 3943], rtol=0.08
    )


def test_ase_dynamics_conserve_energy_and_can_be_saved(tmp_path):
    atoms = make_box("2 CH4 + 4 O2")
    atoms.rattle(0.05, seed=1)
    atoms.calc = firedamp.Calculator()
    with VelocityVerlet(atoms, 0.1 * units.fs, trajectory=str(tmp_path / "md.traj")) as dynamics:
        dynamics.run(100)
    frames = ase.io.read(tmp_path / "md.traj", ":")
    assert np.ptp([frame.get_total_energy() for frame in frames]) < 0.01
    assert np.ptp([frame.get_kinetic_energy() for frame in frames]) > 0.5
    energies = atoms.get_potential_energies()
    ase.io.write(tmp_path / "last.extxyz", atoms)
    np.testing.assert_allclose(
        ase.io.read(tmp_path / "last.extxyz").get_potential_energies(), energies
    )


def test_the_neb_example_finds_the_saddle_point(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "argv", ["neb_barrier.py", "5"])
    namespace = runpy.run_path(ROOT / "examples" / "neb_barrier.py")
    assert 0.2 < namespace["energies"].max() < 1.0  # experiment puts it near 0.6 eV
    vibrations = Vibrations(namespace["top"], name=tmp_path / "top")
    vibrations.run()
    assert (vibrations.get_frequencies().imag > 400).sum() == 1


def test_atomic_energies_sum_to_each_distant_molecules_energy():
    parts = [molecule(name) for name in ("H2O", "CH4", "O2", "CH3OH") * 6]
    combined, calculator = Atoms(), firedamp.Calculator()
    for index, part in enumerate(parts):
        part.rattle(0.05, seed=index)
        part.translate([20 * (index % 5), 20 * (index // 5), 0])
        combined += part
    order = np.random.default_rng(0).permutation(len(combined))
    energies = calculator.get_potential_energies(combined[order])[np.argsort(order)]
    contributions = np.split(energies, np.cumsum([len(part) for part in parts])[:-1])
    for part, contribution in zip(parts, contributions, strict=True):
        assert contribution.sum() == pytest.approx(calculator.get_potential_energy(part), abs=1e-4)


def test_deviation_is_recomputed_when_the_atoms_change():
    one = make_random_model(Compact())
    other = one.members[0] | {"readout": 2 * one.members[0]["readout"]}
    committee = firedamp.Calculator(Model(one.card, (one.members[0], other)))
    first, second = firedamp.Calculator(one), firedamp.Calculator(Model(one.card, (other,)))
    for atoms in molecule("CH4"), molecule("CH3OH"), molecule("CH3OH")[::-1]:
        for _ in range(2):
            atoms.rattle(0.05)
            difference = np.linalg.norm(first.get_forces(atoms) - second.get_forces(atoms), axis=1)
            np.testing.assert_allclose(committee.get_deviation(atoms), difference / 2, atol=1e-4)
    with pytest.raises(firedamp.InputError, match="one member"):
        first.get_deviation(atoms)


def test_an_error_leaves_no_stale_result():
    calculator, good = firedamp.Calculator(), molecule("O2")
    energy = calculator.get_potential_energy(good)
    for bad, error in (
        (molecule("F2"), firedamp.InputError),
        (Atoms("O2"), firedamp.UnphysicalError),
    ):
        for _ in range(2):
            with pytest.raises(error):
                calculator.get_potential_energy(bad)
        assert calculator.get_potential_energy(good) == energy


def test_empty_structure_has_zero_energy():
    assert firedamp.Calculator().get_potential_energy(Atoms()) == 0


def test_forked_and_pickled_calculators_give_the_same_forces():
    atoms = make_box("40 CH4 + 80 O2")
    atoms.calc = firedamp.Calculator()
    expected = atoms.get_forces()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        np.testing.assert_array_equal(
            pool.apply_async(compute_uncached_forces, [atoms]).get(60), expected
        )
    copy = pickle.loads(pickle.dumps(atoms))
    copy.rattle(0.01)
    np.testing.assert_allclose(copy.get_forces(), compute_uncached_forces(copy), atol=2e-4)
