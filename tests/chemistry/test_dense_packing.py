"""Polymers and dense liquids."""

import numpy as np
import pytest
from ase import Atoms
from ase.build import molecule
from rdkit import Chem

from firedamp.chemistry.embedding import embed_by_fragments
from firedamp.chemistry.mixtures import make_mixture
from firedamp.chemistry.packing import build_topology
from firedamp.chemistry.species_parser import parse_species
from firedamp.chemistry.topology import find_threading_bonds
from firedamp.utils.errors import InputError
from support.common import make_box
from support.packed_boxes import build_bond_graph, count_molecules, count_threaded_rings

LONG = pytest.mark.long


def read_smiles_from_geometry(smiles, positions):
    """Return the canonical SMILES of this graph with the stereochemistry of `positions`."""
    result = Chem.AddHs(Chem.MolFromSmiles(smiles))
    Chem.RemoveStereochemistry(result)
    conformer = Chem.Conformer(len(positions))
    conformer.SetPositions(np.ascontiguousarray(positions))
    result.AddConformer(conformer)
    Chem.AssignStereochemistryFrom3D(result)
    return Chem.MolToSmiles(Chem.RemoveHs(result))


@pytest.mark.parametrize(
    ("polymer", "smiles"),
    [
        ("(ethylene)3", "CCCCCC"),
        ("([*]CC[*])3", "CCCCCC"),
        ("(Ethylene oxide) 2", "CCOCCO"),
        ("(styrene)2", "CC(c1ccccc1)CCc1ccccc1"),
        ("(butadiene)2", "C/C=C\\CC/C=C\\C"),
    ],
)
def test_repeat_unit_gives_the_same_species_as_its_smiles(polymer, smiles):
    assert make_mixture(f"2 {polymer} + 3 O2") == make_mixture(f"2 {smiles} + 3 O2")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("polyethylene", r"\(ethylene\)25"),
        ("*CC*", "repeat unit and length"),
        ("(ethylen)5", "Did you mean ethylene"),
        ("(*CC)5", "two singly bonded"),
        ("(*=CC*)5", "two singly bonded"),
        ("(ethylene)0", "at least one unit"),
        ("(ethylene)999999999", "at most 10,000 atoms"),
    ],
)
def test_invalid_polymer_is_rejected(text, message):
    with pytest.raises(InputError, match=message):
        parse_species(text)


@pytest.mark.parametrize(
    ("mixture", "density", "expected"),
    [
        ("1 (ethylene)40", 0.9, {("C80H162", 241): 1}),  # 12 Å wide, so it meets its own images
        ("2 (styrene)13 + 4 O2", 1.05, {("C104H106", 222): 2, ("O2", 1): 4}),
        pytest.param("12 (ethylene)25", 0.9, {("C50H102", 151): 12}, marks=LONG),
        pytest.param("3 (isobutylene)20", 0.92, {("C80H162", 241): 3}, marks=LONG),
        pytest.param("3 (ethylene terephthalate)12", 1.4, {("C120H98O48", 277): 3}, marks=LONG),
        pytest.param("3 (*OC1C(O)C(O)C(C(CO)O1)*)12", 1.5, {("C72H122O60", 265): 3}, marks=LONG),
        pytest.param(
            f"10 C1{'C' * 22}C1 + 3 (ethylene)40",
            0.85,
            {("C24H48", 72): 10, ("C80H162", 241): 3},
            marks=LONG,
        ),
    ],
)
def test_dense_box_has_intact_molecules_and_no_threaded_ring(mixture, density, expected):
    atoms = make_box(mixture, density, seed=3)
    graph = build_bond_graph(atoms)
    assert count_molecules(atoms, graph) == expected
    assert count_threaded_rings(atoms, graph) == 0
    assert atoms.get_masses().sum() * 1.66054 / atoms.get_volume() == pytest.approx(density, 1e-4)


def test_packing_keeps_stereocentres_and_double_bonds():
    (species,) = make_mixture("1 (*C[C@H](C)C/C=C\\C[C@@H](O)*)10")
    chain = make_box("1 (*C[C@H](C)C/C=C\\C[C@@H](O)*)10", 0.9)
    assert species.smiles.count("@") > 18
    assert read_smiles_from_geometry(species.smiles, chain.positions) == Chem.CanonSmiles(
        species.smiles
    )


def test_unspecified_stereocentres_make_an_atactic_chain():
    smiles = parse_species("(propylene)60").smiles
    atoms, _ = embed_by_fragments(Chem.AddHs(Chem.MolFromSmiles(smiles)))
    tagged = read_smiles_from_geometry(smiles, atoms.positions)
    assert 15 < tagged.count("[C@H]") < 45


def test_coils_have_the_characteristic_ratio_of_independent_torsions():
    topology = build_topology(parse_species("(ethylene)50"))
    carbons = np.flatnonzero(topology.atoms.numbers == 6)
    ends = [c for c in carbons if np.isin(topology.get_neighbours(c), carbons).sum() == 1]
    conformers = topology.draw_conformers(300, np.random.default_rng(0))
    mean_square = (np.diff(conformers[:, ends], axis=1) ** 2).sum(axis=2).mean()
    # Flory: (1 + cos θ) / (1 - cos θ) × (1 + <cos φ>) / (1 - <cos φ>), with 60% trans.
    assert mean_square / (99 * 1.52**2) == pytest.approx(2 * 1.4 / 0.6, rel=0.2)


@pytest.mark.parametrize(("offset", "count"), [(0.5, 1), (10.5, 1), (2.0, 0)])
def test_bond_through_a_ring_is_found_in_any_image(offset, count):
    atoms = molecule("C6H6") + Atoms("C2", [[offset, 0.1, -0.7], [offset, 0.2, 0.8]])
    atoms.cell, atoms.pbc = [10, 10, 10], True
    bonds = find_threading_bonds(np.arange(6), np.array([[12, 13]]), atoms.positions, atoms.cell)
    graph = build_bond_graph(molecule("C6H6"))
    graph.add_edge(12, 13)
    assert len(bonds) == count_threaded_rings(atoms, graph) == count


def test_box_of_small_molecules_is_the_same_as_in_the_first_release():
    atoms = make_box("10 CH4 + 20 O2 + 2 heptane", 0.5, seed=7)
    expected = [[9.99784903, 11.6005814, 11.21235475], [6.3566317, 6.68840928, 13.17209791]]
    np.testing.assert_allclose(atoms.positions[[0, -1]], expected, atol=1e-8)
