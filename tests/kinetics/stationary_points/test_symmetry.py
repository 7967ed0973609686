"""Symmetry numbers and optical isomers of ideal geometries, against textbook values."""

import numpy as np
import pytest
from ase.build import molecule
from scipy.spatial.transform import Rotation

from firedamp.chemistry.fragments import compute_bond_matrix
from firedamp.chemistry.species_parser import parse_species
from firedamp.kinetics.stationary_points.conformers import embed_species
from firedamp.kinetics.stationary_points.symmetry import RigidFrame
from firedamp.kinetics.stationary_points.topology import find_rotors

# The total symmetry number, and that of each rotor, of the G2 geometries that come with ASE.
TEXTBOOK_VALUES = {
    "H2": (2, []),
    "OH": (1, []),
    "H2O": (2, []),
    "CO2": (2, []),
    "N2O": (1, []),
    "NH3": (3, []),
    "CH3": (6, []),
    "CH4": (12, []),
    "CH3O": (3, []),
    "C2H2": (2, []),
    "C2H3": (1, []),
    "C2H4": (4, []),
    "C2H5": (6, [6]),
    "C2H6": (18, [3]),
    "H2O2": (2, [1]),
    "N2H4": (2, [1]),
    "H3CNH2": (3, [3]),
    "CH3NO2": (6, [6]),
    "CH3CH2OH": (3, [1, 3]),
    "C3H4_D2d": (4, []),
    "C3H6_D3h": (6, []),
    "2-butyne": (18, [3]),
    "butadiene": (2, [1]),
    "isobutane": (81, [3, 3, 3]),
    "cyclobutane": (4, []),
    "C6H6": (12, []),
}


def create_frame(numbers, positions, bonds):
    rotors = find_rotors(numbers, positions, bonds)
    return RigidFrame(numbers, positions, bonds, rotors), rotors


def create_distorted_frame(name, seed):
    """The atoms are shuffled, rotated and displaced by 0.01 Å."""
    rng, atoms = np.random.default_rng(seed), molecule(name)
    atoms = atoms[rng.permutation(len(atoms))]
    bonds = [tuple(pair) for pair in np.argwhere(np.triu(compute_bond_matrix(atoms), 1)).tolist()]
    positions = Rotation.random(rng=rng).apply(atoms.positions)
    return create_frame(atoms.numbers, positions + rng.uniform(-0.01, 0.01, positions.shape), bonds)


@pytest.mark.parametrize("name", TEXTBOOK_VALUES)
def test_symmetry_numbers_match_the_textbook_in_any_order_and_orientation(name):
    (frame, rotors), (other, _) = (create_distorted_frame(name, seed) for seed in (0, 1))
    periods = sorted(frame.count_periods(rotor) for rotor in rotors)
    assert (frame.count_symmetry_operations(), periods) == TEXTBOOK_VALUES[name]
    assert frame.count_optical_isomers() == 1  # a rotor reaches the mirror image of H2O2
    assert frame.is_equivalent(other)


def create_embedded_frame(smiles):
    graph, geometries = embed_species(parse_species(smiles))
    return create_frame(np.array(graph.numbers), geometries[0], graph.bonds)[0]


@pytest.mark.parametrize(("smiles", "expected"), [("CCC(C)O", 2), ("CC1CO1", 2), ("CC(C)O", 1)])
def test_stereocentre_has_two_optical_isomers(smiles, expected):
    assert create_embedded_frame(smiles).count_optical_isomers() == expected


def test_enantiomers_are_equivalent_and_diastereomers_are_not():
    chiral, mirrored, meso = map(
        create_embedded_frame,
        ["C[C@@H](O)[C@@H](C)O", "C[C@H](O)[C@H](C)O", "C[C@@H](O)[C@H](C)O"],
    )
    assert chiral.is_equivalent(mirrored)
    assert not chiral.is_equivalent(meso)
    assert (chiral.count_optical_isomers(), meso.count_optical_isomers()) == (2, 1)


def test_hydrogen_peroxide_without_its_rotor_is_chiral():
    atoms = molecule("H2O2")
    frame = RigidFrame(atoms.numbers, atoms.positions, [(0, 1), (0, 2), (1, 3)], [])
    assert (frame.count_symmetry_operations(), frame.count_optical_isomers()) == (2, 2)
