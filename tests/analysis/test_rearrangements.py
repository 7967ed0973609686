"""1,2-shifts and ring openings, after which the atoms of the old bond are a 1,3 pair."""

from itertools import combinations

import numpy as np
import pytest
from ase import Atoms
from rdkit import Chem
from rdkit.Chem import AllChem

from firedamp.analysis.events import SpeciesTracker
from firedamp.chemistry.bond_criteria import DEFAULT_CRITERIA
from firedamp.chemistry.elements import get_tracking_radii
from firedamp.chemistry.trajectory_bonds import TrajectoryBondTracker, detect_bonds


def build_molecule(smiles):
    """Return an MMFF geometry and its bonds, with the atoms in the order of their map numbers."""
    options = Chem.SmilesParserParams()
    options.removeHs = False
    molecule = Chem.AddHs(Chem.MolFromSmiles(smiles, options))
    order = np.argsort([a.GetAtomMapNum() or 99 for a in molecule.GetAtoms()], kind="stable")
    molecule = Chem.RenumberAtoms(molecule, order.tolist())
    Chem.SanitizeMol(molecule)
    AllChem.EmbedMolecule(molecule, randomSeed=1)
    AllChem.MMFFOptimizeMolecule(molecule)
    numbers = [atom.GetAtomicNum() for atom in molecule.GetAtoms()]
    pairs = {tuple(sorted([b.GetBeginAtomIdx(), b.GetEndAtomIdx()])) for b in molecule.GetBonds()}
    return Atoms(numbers, molecule.GetConformer().GetPositions()), pairs


def track_bonds(frames, spacing_fs):
    """Return the final bonds and the events."""
    initial_bonds = detect_bonds(frames[0])
    tracker = TrajectoryBondTracker(frames[0].numbers, initial_bonds, DEFAULT_CRITERIA)
    species_tracker, pairs = (
        SpeciesTracker(frames[0].numbers, initial_bonds, 50),
        set(map(tuple, initial_bonds)),
    )
    for index, atoms in enumerate(frames):
        time = index * spacing_fs
        confirmed_time = min(time, time + spacing_fs - 51)
        changes = tracker.update_from_positions(
            atoms.positions, np.eye(3), atoms.pbc, time, confirmed_time
        )
        species_tracker.apply_changes(changes)
        pairs ^= set(map(tuple, changes[:, 1:3]))
    species_tracker.finalize_events()
    return pairs, species_tracker.events


REARRANGEMENTS = {
    "ethanol to dimethyl ether": ("[CH3:1][CH2:2][O:3][H:4]", "[CH3:1][O:3][CH2:2][H:4]"),
    "oxirane to carbonyl ylide": ("[CH2:1]1[CH2:2][O:3]1", "[CH2:1][O:3][CH2:2]"),
    "cyclopropyl to allyl": ("[CH2:1]1[CH2:2][CH:3]1", "[CH2:1][CH:3]=[CH2:2]"),
    "aziridine to ylide": ("[CH2:1]1[CH2:2][NH:3]1", "[CH2:1][NH:3][CH2:2]"),
    "nitromethane to methyl nitrite": ("[CH3:1][N+:2]([O-:3])=[O:4]", "[CH3:1][O:3][N:2]=[O:4]"),
    "bicyclobutane to cyclobutene": (
        "[CH:1]12[CH:2]([CH2:3]1)[CH:4]2[H:5]",
        "[CH:1]1=[CH:4][CH:2]([H:5])[CH2:3]1",
    ),
}


@pytest.mark.parametrize("spacing_fs", [2, 1000])
@pytest.mark.parametrize("name", REARRANGEMENTS)
def test_rearrangement_ends_with_the_bonds_of_the_product(name, spacing_fs):
    (reactant, old_pairs), (product, new_pairs) = map(build_molecule, REARRANGEMENTS[name])
    assert (0, 1) in old_pairs - new_pairs
    radii = get_tracking_radii(product.numbers)
    assert product.get_distance(0, 1) < DEFAULT_CRITERIA.breaking_ratio * (radii[0] + radii[1])
    for seed in range(6):  # a link is stored with its lower index, so vary the order
        order = np.random.default_rng(seed).permutation(len(product))
        pairs, events = track_bonds([reactant[order]] * 3 + [product[order]] * 40, spacing_fs)
        assert {tuple(sorted(order[list(pair)])) for pair in pairs} == new_pairs
        assert [event.time_index for event in events] == [3 * spacing_fs]


def make_triangle(symbols, leg, base):
    height = np.sqrt(leg**2 - base**2 / 4)
    return Atoms(symbols, [(-base / 2, 0, 0), (base / 2, 0, 0), (0, height, 0)])


@pytest.mark.parametrize(
    ("symbols", "leg", "base", "stretched", "opened"),
    [("CCC", 1.51, 1.51, 2.0, 2.45), ("CCO", 1.43, 1.47, 2.0, 2.3), ("OOC", 1.39, 1.51, 1.73, 2.1)],
)
def test_ring_survives_vibrations_and_opens_once(symbols, leg, base, stretched, opened):
    ring, vibrating, chain = (make_triangle(symbols, leg, r) for r in (base, stretched, opened))
    all_pairs = set(combinations(range(3), 2))
    assert track_bonds([ring, vibrating] * 10, 1000) == (all_pairs, [])
    assert track_bonds(([ring] * 2 + [chain] * 3) * 10, 10) == (all_pairs, [])
    path = [make_triangle(symbols, leg, r) for r in np.linspace(base, opened, 30)]
    pairs, (event,) = track_bonds(path + [chain] * 30, 2)
    assert (pairs, event.broken, event.formed) == (all_pairs - {(0, 1)}, ((0, 1),), ())


def test_stretched_bond_without_common_neighbour_keeps_the_breaking_distance():
    ethane, expected_pairs = build_molecule("[CH3:1][CH3:2]")
    stretched = ethane.copy()
    methyl = [1, *(b for a, b in expected_pairs if a == 1)]
    stretched.set_distance(0, 1, 2.45, fix=0, indices=methyl)
    assert track_bonds([ethane] + [stretched] * 10, 1000) == (expected_pairs, [])
