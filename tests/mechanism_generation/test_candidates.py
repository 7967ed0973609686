"""Enumerated candidates and their screening estimates, against GRI-Mech 3.0."""

import random
from collections import Counter

import cantera as ct
import pytest

from firedamp.chemistry.species_parser import parse_species
from firedamp.kinetics.refinement.steps import sort_molecules
from firedamp.mechanism_generation.enumeration import SpeciesLimits, enumerate_candidates
from firedamp.mechanism_generation.exploration import list_collision_channels
from firedamp.mechanism_generation.screening_rates import estimate_reaction
from support.refinement import create_step


def list_candidates(reactants, fuel="C2H6"):
    limits = SpeciesLimits.from_fuels([parse_species(fuel)], 1000)
    return {c.step.key: c for c in enumerate_candidates(tuple(reactants), limits)}


@pytest.mark.parametrize(
    "equation",
    [
        "H + O2 => OH + O",
        "HO2 + HO2 => H2O2 + O2",
        "H2O2 => OH + OH",
        "CH4 + O2 => CH3 + HO2",
        "CH4 + HO2 => CH3 + H2O2",
        "CH3 + O2 => CH3O + O",
        "CH3 + O2 => CH2O + OH",
        "CH3 + HO2 => CH3O + OH",
        "CH3 + CH3 => C2H5 + H",
        "CH3O => CH2O + H",
        "CH3O => CH2OH",
        "CH2O => CO + H2",
        "CO + OH => CO2 + H",
        "C2H4 + O => CH3 + HCO",
        "C2H5OH => C2H4 + H2O",
        "C2H5OO => C2H4 + HO2",
        "OCO[O] => CH2O + HO2",
    ],
)
def test_steps_that_control_ignition_are_enumerated(equation):
    step = create_step(equation)
    assert step.key in list_candidates(step.reactants)


def test_heptyl_has_its_beta_scission_and_its_five_membered_shift():
    candidates = list_candidates([parse_species("[CH2]CCCCCC")], "heptane")
    expected = "[CH2]CCCCCC => [CH2]CCCC + C2H4", "[CH2]CCCCCC => CCC[CH]CCC"
    assert all(create_step(equation).key in candidates for equation in expected)


def test_biradical_is_not_admitted_for_being_in_the_catalogue():
    limits = SpeciesLimits.from_fuels([parse_species("CCC#N")], 800)
    names = "CH2", "C3", "C4", "CO3", "NCN", "O4", "CH3NO2"
    assert [n for n in names if limits.admits(parse_species(n))] == ["CH2", "NCN", "CH3NO2"]


def test_candidates_balance_and_keep_to_the_limits():
    names = "H", "O", "OH", "O2", "HO2", "CH3", "CH2O", "C2H3", "C2H4", "CO", "CH3OO", "NH2", "NO"
    rng, count = random.Random(3), 0
    for _ in range(25):
        reactants = map(parse_species, rng.choices(names, k=rng.choice([1, 2])))
        for candidate in list_candidates(reactants, "CN").values():
            step, count = candidate.step, count + 1
            before, after = (
                sum((s.composition for s in side), Counter())
                for side in (step.reactants, step.products)
            )
            assert before == after
            assert all(s.composition["C"] <= 2 and s.composition["O"] <= 2 for s in step.products)
    assert count > 20


@pytest.mark.parametrize(
    "equation",
    [
        "CH4 + OH => CH3 + H2O",
        "CH3 + H => CH4",
        "H + O2 => HO2",
        "C2H4 + H => C2H5",
        "H + O2 => OH + O",
    ],
)
def test_estimate_is_within_a_factor_of_twenty_of_the_evaluated_rate(equation):
    step, source = create_step(equation), ct.Solution("gri30.yaml", transport_model=None)
    candidates = list_candidates(step.reactants)
    entries = {species: source.species(name) for name, species in step.species.items()}
    species = [*entries.values(), source.species("N2")]
    reactions = [estimate_reaction(candidates[step.key], entries)]
    estimated = ct.Solution(
        thermo="ideal-gas", kinetics="gas", species=species, reactions=reactions
    )
    for gas in source, estimated:
        gas.TPX = 1400, 5e5, {"N2": 1} | {s.name: 1e-6 for s in step.reactants}
    product = step.products[0].name
    actual, expected = (g.creation_rates[g.species_index(product)] for g in (estimated, source))
    assert 1 / 20 < actual / expected < 20


def test_hot_adducts_give_their_exothermic_fissions_and_hide_no_prompt_channel():
    def parse_side(text):
        return sort_molecules(map(parse_species, text.split(" + ")))

    counts = {"CH3CHO": 200, "CH2CO + H2": 5, "CH2 + CH2O": 2}
    candidates = list_collision_channels(
        parse_side("C2H4 + O"), Counter({parse_side(text): n for text, n in counts.items()})
    )
    expected = "CH3CHO", "CH3 + HCO", "CH3CO + H", "CH2CHO + H", "CH2CO + H2"
    assert {candidate.step.products for candidate in candidates} == set(map(parse_side, expected))


def test_oxygen_molecule_has_no_rearranging_adduct_with_a_closed_shell():
    step = create_step("CH2O + O2 => HCOOH + O")
    candidates = list_candidates(step.reactants)
    assert step.key not in candidates
    assert create_step("CH2O + O2 => HCO + HO2").key in candidates
