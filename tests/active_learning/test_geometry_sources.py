"""The geometry sources, with the shipped model and with GFN2-xTB."""

import zlib
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from ase import Atoms
from ase.build import molecule
from rdkit import Chem

from firedamp.active_learning.config import CampaignRun
from firedamp.active_learning.generation import GenerationTask
from firedamp.active_learning.geometry_sources.inputs import RejectedSample, SourceInputs
from firedamp.active_learning.geometry_sources.molecule_enumeration import (
    build_families,
    draw_molecule,
    get_colliders,
    is_held_out,
)
from firedamp.active_learning.geometry_sources.reaction_templates import TEMPLATES, ReactionGuess
from firedamp.active_learning.geometry_sources.registry import GEOMETRY_SOURCES
from firedamp.active_learning.geometry_sources.stationary_points import compute_restrained_energy
from firedamp.active_learning.settings import GenerationTable, SourcesTable
from firedamp.chemistry.mixtures import make_mixture
from firedamp.dataset.close_contacts import compute_min_distance_ratio
from firedamp.dataset.cluster_extraction import format_composition
from firedamp.md.config import MDConfig


@pytest.fixture(scope="module")
def inputs(shipped_model):
    return SourceInputs(
        model=shipped_model,
        use_xtb=False,
        elements=("H", "O"),
        species=("[H][H]", "O=O"),
        max_atoms=6,
        labelled=[molecule(name) for name in ("H", "H2", "O2", "OH", "H2O", "H2O2")],
        run=CampaignRun(make_mixture("8 H2 + 4 O2"), 4000, 0.25),
        md_config=MDConfig(
            temperature=4000, timestep_fs=0.5, thermostat="bussi", coupling_fs=100, seed=1
        ),
        time_fs=100,
    )


def generate_clusters(source, inputs, count, held_out=()):
    return GenerationTask(source, 0, count, inputs, held_out).generate_clusters()


def draw_molecules(family, attempt_count):
    rng, molecules = np.random.default_rng(0), []
    for _ in range(attempt_count):
        with suppress(RejectedSample):
            molecules.append(draw_molecule(family, rng))
    return molecules


def test_every_source_has_a_key():
    assert GEOMETRY_SOURCES.keys() == SourcesTable.model_fields.keys()
    assert GenerationTable().get_fractions().keys() <= GEOMETRY_SOURCES.keys()


@pytest.mark.parametrize("source", GEOMETRY_SOURCES)
def test_source_is_reproducible_and_respects_limits(source, inputs):
    clusters = generate_clusters(source, inputs, 8)
    assert 4 <= len(clusters) <= 8
    for cluster in clusters:
        assert set(cluster.symbols) <= {"H", "O"} and len(cluster) <= 6
        assert compute_min_distance_ratio(cluster) > 0.45 and not cluster.pbc.any()
    assert generate_clusters(source, inputs, 8) == clusters


@pytest.mark.parametrize("source", ["stationary_points", "collisions"])
def test_xtb_source_covers_elements_without_tabulated_molecules(source, inputs):
    sulfur = replace(inputs, model=None, elements=("H", "S"), species=("S",), max_atoms=4)
    clusters = generate_clusters(source, sulfur, 6)
    assert {symbol for cluster in clusters for symbol in cluster.symbols} == {"H", "S"}


def test_held_out_formula_is_removed(inputs):
    def get_formulas(held_out):
        return set(map(format_composition, generate_clusters("perturbed", inputs, 20, held_out)))

    assert get_formulas([]) - get_formulas(["H2O"]) == {"H2O"}


def test_held_out_rule():
    assert all(map(is_held_out, ["CCCC", "CC1CCCCC1", "CCOC(C)=O"]))
    alcohols = ["C" * count + "O" for count in range(1, 200)]
    expected = [smiles for smiles in alcohols[3:] if zlib.crc32(smiles.encode()) % 10 == 0]
    assert list(filter(is_held_out, alcohols)) == expected and 10 < len(expected) < 30


def test_families_respect_elements_sizes_and_held_out_molecules():
    families = build_families(("C", "H", "O"), ["CCCC"], 23)
    assert families.keys() == {"small", "chains", "rings", "large", "mixtures"}
    assert "CCCC" in draw_molecules(families.pop("mixtures"), 20)  # the campaign's own fuel
    for family in families.values():
        molecules = draw_molecules(family, 300)
        assert len(set(molecules)) > 20 and not any(map(is_held_out, molecules))
        assert max(Chem.AddHs(Chem.MolFromSmiles(s)).GetNumAtoms() for s in molecules) <= 23
    ammonia = draw_molecules(build_families(("H", "N"), ["N"], 10)["nitrogen"], 100)
    assert "NN" in ammonia and not set("".join(ammonia)) & set("CcO")
    assert get_colliders(("He", "N"), ["N#N"]).keys() == {"N#N", "[N]", "[He]"}


@pytest.mark.parametrize(
    ("template", "restraint_count", "has_partner"),
    [
        ("minimum", 0, False),
        ("abstraction", 2, True),
        ("addition", 1, True),
        ("scission", 1, False),
        ("shift", 2, False),
        ("closure", 1, False),
        ("elimination", 3, False),
    ],
)
def test_template_restrains_the_reacting_atoms(template, restraint_count, has_partner):
    family = replace(build_families(("C", "H", "O"), [], 20)["chains"], partners={"[F]": 1})
    guess = ReactionGuess("C=CCCOO", template, family, np.random.default_rng(1))
    assert len(guess.restraints) == restraint_count and template in TEMPLATES
    restrained = {guess.atoms.symbols[atom] for r in guess.restraints for atom in r[:2]}
    assert ("F" in restrained) == has_partner
    if restraint_count >= 2:  # a hydrogen atom between two others
        (donor, hydrogen, _), (acceptor, shared, _) = guess.restraints[-2:]
        assert hydrogen == shared and guess.atoms.symbols[hydrogen] == "H" and donor != acceptor
        assert guess.atoms.get_distance(donor, hydrogen) < 1.2
    assert all(1 < restraint.distance < 3.7 for restraint in guess.restraints)


def test_cycloreversion_stretches_two_ring_bonds_without_a_common_atom():
    family, rng = build_families(("C", "H"), [], 22)["rings"], np.random.default_rng(2)
    guess = ReactionGuess("CC1=CCCCC1", "cycloreversion", family, rng)
    atoms = {atom for restraint in guess.restraints for atom in restraint[:2]}
    assert len(atoms) == 4 and atoms <= set(range(1, 7))
    assert all(guess.atoms.get_distance(*r[:2]) < 1.6 < r.distance for r in guess.restraints)
    with pytest.raises(RejectedSample):
        ReactionGuess("CCCCCC", "cycloreversion", family, rng)


def test_restraint_gradient_matches_finite_differences(inputs):
    atoms = Atoms("H3", [[0, 0, 0], [0.8, 0, 0], [2, 0.4, 0]])
    arguments = inputs.create_energy_function(atoms), [(0, 1, 0.93), (1, 2, 0.93)], 50.0
    coordinates, steps = atoms.positions.ravel(), 1e-3 * np.eye(9)
    energies = [
        [compute_restrained_energy(*arguments, coordinates + sign * step)[0] for step in steps]
        for sign in (-1, 1)
    ]
    gradient = compute_restrained_energy(*arguments, coordinates)[1]
    np.testing.assert_allclose(gradient, np.diff(energies, axis=0)[0] / 2e-3, atol=0.01)


def test_stationary_points_include_the_h3_saddle(inputs):
    hydrogen = replace(inputs, elements=("H",), species=("[H][H]",), max_atoms=3)
    clusters = generate_clusters("stationary_points", hydrogen, 60)
    distances = [
        sorted(c.get_all_distances()[[0, 0, 1], [1, 2, 2]]) for c in clusters if len(c) > 2
    ]
    # The saddle of H + H2 is linear and symmetric, with bonds of 0.93 Å.
    assert (abs(np.array(distances) - [0.93, 0.93, 1.86]).max(axis=1) < 0.1).any()
