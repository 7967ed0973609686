"""Overlapping atoms are rejected before a neighbour search, whose cost would be quadratic."""

import ase.io
import numpy as np
import pytest
from ase import Atoms
from ase.build import bulk

import firedamp
from firedamp import InputError
from firedamp.geometry.neighbours import find_pairs
from support.common import make_box


def make_overlapping_atoms(count):
    atoms = Atoms(numbers=np.resize([6, 1, 1, 8], count), positions=np.full((count, 3), 5.0))
    atoms.info["energy"], atoms.arrays["forces"] = -1.0, np.zeros((count, 3))
    return atoms


@pytest.fixture(scope="module")
def overlapping_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("overlapping") / "atoms.extxyz"
    ase.io.write(path, make_overlapping_atoms(20_000))
    return path


@pytest.mark.parametrize(
    "run_command",
    [
        lambda path, out: firedamp.burn(start=path, out=out),
        lambda path, out: firedamp.burn(start=path, cell=100, replicas=2, out=out),
        lambda path, out: firedamp.select(path, out=out),
        lambda path, out: firedamp.label(path, calculator="ase.calculators.emt:EMT", out=out),
        lambda path, out: firedamp.test(path, out=out),
    ],
    ids=["burn", "ensemble", "select", "label", "test"],
)
def test_commands_reject_coincident_atoms(overlapping_file, tmp_path, run_command):
    with pytest.raises(InputError, match="20,000 atoms overlap"):
        run_command(overlapping_file, tmp_path / "output.extxyz")
    assert not list(tmp_path.iterdir())


def test_calculator_rejects_coincident_atoms_and_stays_usable():
    atoms = make_box("150 CH4 + 300 O2")
    atoms.calc = firedamp.Calculator(threads=1)
    positions, expected_energy = atoms.positions.copy(), atoms.get_potential_energy()
    atoms.positions[200:] = 0
    with pytest.raises(InputError, match="atoms overlap"):
        atoms.get_potential_energy()
    atoms.positions = positions
    assert atoms.get_potential_energy() == pytest.approx(expected_energy)


@pytest.mark.parametrize("pbc", [True, (True, False, True)])
def test_atoms_that_coincide_through_periodic_images_are_rejected(pbc):
    rng, atoms = np.random.default_rng(0), make_overlapping_atoms(3000)
    atoms.cell, atoms.pbc = [[40, 0, 0], [11, 35, 0], [-7, 9, 50]], pbc
    images = rng.integers(-50, 50, (3000, 3)) * atoms.pbc
    atoms.positions += images @ atoms.cell.array + rng.normal(0, 0.01, (3000, 3))
    with pytest.raises(InputError, match="3,000 atoms overlap"):
        find_pairs(atoms, 2.0)


def test_compressed_diamond_is_accepted():
    atoms = bulk("C", a=2.0, cubic=True).repeat(6)  # 5.7 times its normal density
    assert len(find_pairs(atoms, 1.0).centre) == 4 * len(atoms)
