"""Names that spell out a structure, and their use as input."""

import re

import cantera as ct
import numpy as np
import pytest
from rdkit import Chem

from firedamp.analysis.frame_sampler import EventFrames
from firedamp.analysis.lineage import trace_molecule
from firedamp.chemistry.graphs import MolecularGraph, compute_canonical_key
from firedamp.chemistry.mixtures import make_mixture
from firedamp.chemistry.species import HASH_SUFFIX, identify_species, load_catalogue
from firedamp.chemistry.species_parser import parse_species
from firedamp.chemistry.structural_names import format_structural_name
from firedamp.utils.errors import InputError
from support.histories import make_history


def generate_smiles(rng):
    """Return a chain of up to 9 random groups, some of them rings."""
    groups = ["C"] * 8 + ["[CH]", "[C]", "O", "N", "C(C)", "C(C)(C)", "C(=O)", "C(O[O])", "[C](CC)"]
    groups += ["c1ccc(cc1)", "c1ccccc1", "C1CCC(C1)", "C1OC1", "C(c2ccccc2)"]
    groups += ["c1cc2ccccc2cc1", "C1=Cc2ccccc2C1", "C1C2CC12", "C1(CC1)", "C12CCC(CC1)C2"]
    ends = ["", "", "[CH2]", "[O]", "[C]", "c3ccccc3"]
    return (
        rng.choice(ends[:5]) + "".join(rng.choice(groups, rng.integers(1, 10))) + rng.choice(ends)
    )


@pytest.mark.parametrize(
    ("smiles", "name"),
    [
        ("CCCCC=C", "C6H12-1"),
        ("CCCCCCC=CC", "C9H18-2"),
        ("CCCCCCCCC[CH]CC", "C12H25-3"),
        ("C=CCCC=CCCCCCC", "C12H22-1-5"),
        ("CCCCC[CH]CC=CCCC", "C12H23-4-7yl"),
        ("C" * 13, "nC13H28"),
        ("CCCCCC(O[O])CCCCCC", "C5H11CH(OO)C6H13"),
        ("CCCCCCC[O]", "nC7H15O"),
        ("[CH2]CCCC[CH2]", "CH2C4H8CH2"),
        ("C=CCCCCC=C", "CH2CHC4H8CHCH2"),
        ("C[C](C)CC(C)(C)C", "tC4H9CH2C(CH3)2"),
        ("[CH2]c1ccc(C)cc1", "p-CH3C6H4CH2"),
        ("[O]OCc1ccccc1", "C6H5CH2OO"),
        ("CC1OC1C", "c-CH(CH3)CH(CH3)O"),
        ("CC[C]OO", "C2H5C(OOH)"),
        ("[C]O[O]", "CO2-COO"),
        ("c1ccc2ccccc2c1", "naphthalene"),
        ("Oc1cccc2ccccc12", "naphthalene-1-OH"),
        ("[CH2]c1ccc2ccccc2c1", "naphthalene-2-CH2"),
        ("C#Cc1cccc2ccc[c]c12", "naphthalene-1-CCH-8-yl"),
        ("CC1C=Cc2ccccc12", "indene-1-CH3"),
        ("C1[CH]C=Cc2ccccc12", "naphthalene-1-H"),
        ("Cc1cc2ccccc2c2ccccc12", "phenanthrene-9-CH3"),
        ("Cc1c2ccccc2cc2ccccc12", "anthracene-9-CH3"),
        ("Oc1ccc2ccc3cccc4ccc1c2c34", "pyrene-1-OH"),
        ("OC1c2ccccc2-c2ccccc12", "fluorene-9-OH"),
        ("Oc1cc(O)cc(O)c1", "benzene-1-OH-3-OH-5-OH"),
        ("c1ccccc1-c1cccc2ccccc12", "naphthalene-1-C6H5"),
        ("C1C2CC12", "c-CH2CH(r1)CH2CH(r1)"),
    ],
)
def test_structure_has_expected_name(smiles, name):
    assert identify_species(MolecularGraph.from_smiles(smiles)).name == name


def test_name_is_independent_of_atom_order_and_parses_back_in_mixture_and_cantera():
    rng, keys = np.random.default_rng(0), {}
    for _ in range(150):
        molecule = Chem.AddHs(Chem.MolFromSmiles(generate_smiles(rng)))
        species = identify_species(MolecularGraph.from_rdkit(molecule))
        shuffled = Chem.RenumberAtoms(molecule, rng.permutation(molecule.GetNumAtoms()).tolist())
        assert identify_species(MolecularGraph.from_rdkit(shuffled)).name == species.name
        assert keys.setdefault(species.name.upper(), species.key) == species.key
        if not HASH_SUFFIX.search(species.name):
            assert [s.key for s in make_mixture(f"2 {species.name}")] == [species.key]
            reaction = ct.Reaction(
                equation=f"{species.name} + Xe => 2 Kr", rate=ct.ArrheniusRate(1, 0, 0)
            )
            assert species.name in reaction.reactants
    assert sum(not HASH_SUFFIX.search(name.lower()) for name in keys) > 70


def test_straight_chain_has_one_name_from_both_ends_which_parses_back():
    rng = np.random.default_rng(0)
    for _ in range(50):
        counts = rng.choice([2, 2, 2, 2, 2, 1, 1, 0], rng.integers(7, 15))
        counts[[0, -1]] += 1
        atoms = [f"[CH{count}]" for count in counts]
        graphs = [MolecularGraph.from_smiles("".join(order)) for order in (atoms, atoms[::-1])]
        (name,) = set(map(format_structural_name, graphs))
        assert name is None or parse_species(name).key == compute_canonical_key(graphs[0])


def test_every_catalogue_name_parses_back_in_mixture():
    for species in load_catalogue().values():
        assert re.fullmatch(r"[A-Za-z][\w()-]{0,17}", species.name)
        for name in (species.name, *species.other_names):
            assert list(make_mixture(f"2 {name}")) == [species]


@pytest.mark.parametrize(
    "text",
    [
        *("C6H12", "C7H15O", "CH3CH2CH2COOH", "C6H12-9", "c-CH2", "CH3(CH2", "C9H9-0123abcd"),
        *("c-CH2CH(r1)CH2", "(r1)CH3", "naphthalene-9-OH", "benzene-1-OH-1-OH", "indene-1-Q"),
    ],
)
def test_ambiguous_or_malformed_name_is_rejected(text):
    with pytest.raises(InputError):
        parse_species(text)


def test_hashed_name_of_stored_results_finds_species_and_event_frames():
    assert parse_species("C6H12-15a2e880").name == "C6H12-1"
    history = make_history(["CCCCCCCCCCCC"], [[5, 4, 5, 0]])
    heptyl = parse_species("C7H15-1").systematic_names[0]
    frames = EventFrames(5, [0.0], [6], np.zeros((1, 1, 3)))
    history.frame_sampler.event_frames[f"nC12H26 => {heptyl} + CH3CH2CH2CH2CH2"] = frames
    assert "C7H15-1" in str(trace_molecule([history], heptyl, None, detours=False))
    assert list(history.frame_sampler.event_frames) == ["nC12H26 => C7H15-1 + CH3CH2CH2CH2CH2"]
