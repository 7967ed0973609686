"""Molecular geometries and packed boxes."""

import numpy as np
import pytest
from ase import units
from ase.neighborlist import neighbor_list

from firedamp.chemistry.mixtures import make_mixture
from firedamp.chemistry.packing import build_box, build_geometry, compute_ideal_gas_density
from firedamp.chemistry.species import load_catalogue
from firedamp.utils.errors import InputError
from support.common import make_box


def test_geometry_preserves_cis_trans_stereochemistry():
    geometries = [build_geometry(species) for species in make_mixture("1 C/C=C/C + 1 C/C=C\\C")]
    assert [round(geometry.get_dihedral(0, 1, 2, 3) / 180) % 2 for geometry in geometries] == [1, 0]


def test_geometry_of_each_catalogue_species_matches_its_graph():
    for species in load_catalogue().values():
        geometry = build_geometry(species)
        assert sorted(geometry.numbers) == sorted(species.graph.numbers)
        radii = {1: 0.55}
        bond_count = (
            len(neighbor_list("i", geometry, [radii.get(z, 0.88) for z in geometry.numbers])) // 2
        )
        assert bond_count == len(species.graph.bonds), species.name


@pytest.mark.parametrize(
    ("mixture", "density"),
    [("100 CH4 + 200 O2", 0.25), ("200 H2O", 1.0), ("20 heptane", 0.68), ("2 H2 + 1 O2", 1e-4)],
)
def test_box_has_requested_density_and_no_overlaps(mixture, density):
    atoms = make_box(mixture, density)
    grams = atoms.get_masses().sum() / units.mol
    assert grams / (atoms.get_volume() * 1e-24) == pytest.approx(density, rel=1e-6)
    sizes = [len(s.graph.numbers) for s, n in make_mixture(mixture).items() for _ in range(n)]
    molecule_indices = np.repeat(np.arange(len(sizes)), sizes)
    first, second = neighbor_list("ij", atoms, 1.69)
    assert len(first)
    assert (molecule_indices[first] == molecule_indices[second]).all()


def test_ideal_gas_density_matches_standard_atmosphere():
    air = make_mixture("7808 N2 + 2095 O2 + 93 Ar + 4 CO2")
    assert compute_ideal_gas_density(air, 1.01325, 288.15) == pytest.approx(1.225e-3, rel=1e-3)


@pytest.mark.parametrize("density", [0, -1, 2.9, 250, float("nan"), float("inf")])
def test_impossible_density_is_rejected(density):
    with pytest.raises(InputError, match="density"):
        build_box(make_mixture("40 CH4"), density, np.random.default_rng(0))
