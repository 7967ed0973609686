"""Extraction and classification of clusters."""

from collections import Counter
from itertools import product

import numpy as np
import pytest
from ase import Atoms
from ase.build import bulk, molecule

from firedamp.chemistry.bond_criteria import CLUSTER_BOND_RATIO
from firedamp.chemistry.fragments import find_fragments
from firedamp.dataset.cluster_extraction import ClusterExtractor
from support.common import make_box


@pytest.mark.parametrize(
    ("mixture", "pbc", "cutoff"),
    [("3 CH4 + 3 O2", True, 3.5), ("1 CH3OH + 1 O2", True, 5), ("2 H2S + 3 O2", (1, 0, 1), 4)],
)
def test_clusters_match_explicit_supercell(mixture, pbc, cutoff):
    atoms = make_box(mixture, density=0.4)
    atoms.set_cell(atoms.cell.array + np.tri(3, k=-1) * 0.4)
    atoms.pbc = pbc
    atoms.wrap()
    shifts = np.array(list(product(*([0, -2, -1, 1, 2] if p else [0] for p in atoms.pbc))))
    positions = (atoms.positions + (shifts @ atoms.cell)[:, None]).reshape(-1, 3)
    images = Atoms(np.tile(atoms.numbers, len(shifts)), positions)
    molecules = find_fragments(images, CLUSTER_BOND_RATIO)
    extractor = ClusterExtractor(atoms, cutoff, 200)
    for centre in range(len(atoms)):
        is_near = np.linalg.norm(positions - positions[centre], axis=1) < cutoff
        expected = images[[atom for m in molecules if is_near[list(m)].any() for atom in m]]
        actual = extractor.extract_cluster(centre)
        assert len(actual) == len(expected) == extractor.sizes[centre]
        distances = np.linalg.norm(
            actual.positions[:, None] - expected.positions + positions[centre], axis=2
        )
        assert distances.min(axis=1).max() < 1e-4
        assert (expected.numbers[distances.argmin(axis=1)] == actual.numbers).all()


def test_infinite_molecule_gives_no_cluster():
    assert ClusterExtractor(bulk("C"), 1.0, 500).extract_cluster(0) is None


def test_class_depends_on_element_and_bonded_elements():
    atoms = molecule("CH3OH") + Atoms("H", [[5, 0, 0]])
    extractor = ClusterExtractor(atoms, 3.5, 20)
    names = [extractor.get_class_name(atom) for atom in range(len(atoms))]
    assert Counter(names) == {"H(C)": 3, "H(O)": 1, "C(H3O)": 1, "O(CH)": 1, "H": 1}
    assert len(set(zip(names, extractor.classes, strict=True))) == len(set(extractor.classes)) == 5
