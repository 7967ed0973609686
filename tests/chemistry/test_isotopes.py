"""Isotope labels, and the names of isotopologues."""

import numpy as np
import pytest

from firedamp.chemistry.graphs import MolecularGraph
from firedamp.chemistry.isotopes import get_isotopes
from firedamp.chemistry.species import identify_species


def test_rounded_and_most_abundant_masses_are_not_labels():
    numbers = np.array([1, 1, 1, 6, 6, 8, 8, 18])
    masses = np.array([1.0, 2.014, 3.016, 12.0, 13.003, 15.995, 17.999, 39.9])
    assert get_isotopes(numbers, masses).tolist() == [0, 2, 3, 0, 13, 0, 18, 0]


@pytest.mark.parametrize(
    ("smiles", "name"),
    [
        ("[2H][2H]", "D2"),
        ("[H][2H]", "HD"),
        ("[2H]O", "HDO"),
        ("[2H]O[O]", "DO2"),
        ("[2H]CO", "CH2DOH"),
        ("CO[2H]", "CH3OD"),
        ("O=[13C]=O", "[13C]O2"),
        ("[18O]=O", "O[18O]"),
    ],
)
def test_isotopologue_names(smiles, name):
    assert identify_species(MolecularGraph.from_smiles(smiles)).name == name


@pytest.mark.parametrize("smiles", ["CCO", "C1CO1", "[CH2]C=O", "OO"])
def test_isotopologues_share_a_name_exactly_if_they_share_a_graph(smiles):
    graph, rng, keys_by_name = MolecularGraph.from_smiles(smiles), np.random.default_rng(0), {}
    heavy_isotopes = np.array([{1: 2, 6: 13, 8: 18}[number] for number in graph.numbers])
    for _ in range(60):
        isotopes = (heavy_isotopes * rng.integers(2, size=len(heavy_isotopes))).tolist()
        species = identify_species(
            graph._replace(isotopes=tuple(isotopes) if any(isotopes) else ())
        )
        assert keys_by_name.setdefault(species.name, species.key) == species.key
    assert len(set(keys_by_name.values())) == len(keys_by_name) > 5
