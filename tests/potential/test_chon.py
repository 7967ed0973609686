"""The bundled model with nitrogen, against measured properties."""

import pytest
from ase import Atoms
from ase.build import molecule
from ase.optimize import BFGS

import firedamp


@pytest.mark.parametrize(
    ("name", "bond_length"), [("N2", 1.098), ("NO", 1.151), ("NH3", 1.012), ("C6H6", 1.397)]
)
def test_bond_lengths_match_experiment(name, bond_length):
    atoms = molecule(name, calculator=firedamp.Calculator("chon"))
    BFGS(atoms, logfile=None).run(fmax=0.01, steps=100)
    assert atoms.get_distance(0, 1) == pytest.approx(bond_length, abs=0.015)


def test_n2_well_depth_matches_experiment():
    get_energy = firedamp.Calculator("chon").get_potential_energy
    depth = 2 * get_energy(Atoms("N")) - get_energy(molecule("N2"))
    assert depth == pytest.approx(9.90, abs=0.4)  # eV
