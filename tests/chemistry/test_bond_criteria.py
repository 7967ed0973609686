"""The element table and the bond criteria, against RDKit's periodic table and G2 geometries."""

import numpy as np
import pytest
from ase import Atoms
from ase.collections import g2
from ase.data import chemical_symbols
from rdkit import Chem

from firedamp.chemistry import bond_criteria
from firedamp.chemistry.elements import INERT_GASES, NOBLE_GASES, VALENCES
from firedamp.chemistry.fragments import (
    assign_rule_spins,
    compute_bond_matrix,
    compute_distance_ratios,
    find_fragments,
)
from firedamp.chemistry.overlaps import find_overlaps
from firedamp.chemistry.trajectory_bonds import detect_bonds
from firedamp.dataset.cluster_extraction import format_composition


def test_valences_and_noble_gases_match_rdkit():
    table = Chem.GetPeriodicTable()
    assert {number: table.GetDefaultValence(number) for number in VALENCES} == VALENCES
    assert tuple(z for z in range(1, 87) if table.GetDefaultValence(z) == 0) == NOBLE_GASES
    assert [chemical_symbols[number] for number in INERT_GASES] == ["He", "Ne", "Ar"]


def test_criteria_agree_on_equilibrium_geometries():
    molecules = [atoms for atoms in g2 if len(atoms) > 1 and set(atoms.symbols) <= set("CHNO")]
    assert len(molecules) > 50
    for atoms in molecules:
        expected = np.argwhere(np.triu(compute_bond_matrix(atoms))).tolist()
        assert sorted(detect_bonds(atoms).tolist()) == expected, atoms.symbols
        assert len(find_fragments(atoms)) == len(assign_rule_spins(atoms)) == 1
        assert compute_distance_ratios(atoms).min() > bond_criteria.MIN_TRAINING_RATIO
        assert not len(find_overlaps(atoms))


@pytest.mark.parametrize(
    ("is_bonded", "max_length"),
    [
        pytest.param(lambda atoms: len(find_fragments(atoms)) == 1, 0.925, id="fragments"),
        pytest.param(lambda atoms: format_composition(atoms) == "H2", 0.999, id="clusters"),
        pytest.param(lambda atoms: len(assign_rule_spins(atoms)) == 1, 1.19, id="spin rule"),
        pytest.param(lambda atoms: len(detect_bonds(atoms)) == 1, 1.485, id="first frame"),
    ],
)
def test_hydrogen_bond_length_limit_of_each_criterion(is_bonded, max_length):
    assert is_bonded(Atoms("H2", [[0, 0, 0], [0, 0, max_length - 0.001]]))
    assert not is_bonded(Atoms("H2", [[0, 0, 0], [0, 0, max_length + 0.001]]))


def test_bridging_hydrogen_joins_fragments_only_if_allowed():
    atoms = Atoms("OHO", [[0, 0, 0], [0, 0, 1.1], [0, 0, 2.3]])
    assert find_fragments(atoms) == [(0, 1, 2)]
    assert find_fragments(atoms, allow_bridging_hydrogen=False) == [(0, 1), (2,)]
