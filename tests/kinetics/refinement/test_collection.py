"""From MD events to elementary steps."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from firedamp.analysis.history_io import load_histories
from firedamp.chemistry.graphs import MolecularGraph
from firedamp.chemistry.species import identify_species
from firedamp.chemistry.species_parser import parse_species
from firedamp.kinetics.refinement.collection import collect_reactions
from firedamp.kinetics.refinement.completion import find_implied_steps, omit_resolved_sequences
from firedamp.kinetics.refinement.elementary_events import is_weak_complex
from firedamp.kinetics.refinement.steps import RefinedReaction, get_undirected_key
from support.common import ROOT
from support.histories import make_history, parse_reaction
from support.refinement import create_rate, create_step


def count_steps(names, changes, rejected_species=None):
    history = replace(make_history(names, changes), lifetime=50)
    collected = collect_reactions([history], rejected_species)
    counts = {str(step.reaction): step.event_count for step in collected.steps}
    return counts, {str(one.reaction): one.cause for one in collected.omitted}


def get_keys(*equations):
    return {get_undirected_key(parse_reaction(equation)) for equation in equations}


def test_both_directions_are_one_step():
    changes = [(1000, 0, 2, 1), (3000, 0, 2, 0), (5000, 1, 2, 1)]
    assert count_steps(["O2", "H"], changes) == ({"O2 + H => HO2": 3}, {})


def test_events_through_a_weak_complex_are_joined():
    # HO2 is H2-O0-O1, and OH is O3-H4. HOOOH forms, and later gives H2O + O2.
    changes = [(1000, 1, 3, 1), (3000, 1, 3, 0), (3000, 0, 2, 0), (3000, 2, 3, 1)]
    steps, omitted = count_steps(["HO2", "OH"], changes)
    assert steps == {"HO2 + OH => H2O + O2": 1}
    assert len(omitted) == 2
    assert all("HOOOH is not a species" in cause for cause in omitted.values())


def test_complex_that_returns_or_outlives_the_run_is_no_step():
    changes = [(1000, 1, 2, 1), (2000, 1, 2, 0), (9000, 1, 2, 1)]
    steps, omitted = count_steps(["O2", "OH"], changes)
    assert (steps, list(omitted)) == ({}, ["O2 + OH => HOOO"])


def test_events_through_a_rejected_species_are_joined():
    changes = [(1000, 0, 2, 1), (3000, 0, 1, 0)]
    steps, omitted = count_steps(["O2", "H"], changes, {"HO2": "It has no minimum."})
    assert steps == {"O2 + H => OH + O": 1}
    assert omitted["HO2 => OH + O"].endswith("It has no minimum.")


def test_composite_event_is_resolved_into_its_steps():
    """H + H2 exchanges an atom, and the free one adds to O2 within the minimum lifetime."""
    changes = [(1000, 0, 1, 0), (1000, 1, 2, 1), (1020, 0, 3, 1)]
    history = replace(make_history(["H2", "H", "O2"], changes), lifetime=50)
    assert [str(e.reaction) for e in history.species_tracker.events] == ["H2 + O2 + H => HO2 + H2"]
    assert count_steps(["H2", "H", "O2"], changes) == ({"O2 + H => HO2": 1}, {})


def test_simultaneous_termolecular_event_is_listed_as_omitted():
    changes = [(1000, 0, 1, 0), (1000, 0, 2, 1), (1000, 1, 4, 1)]
    steps, omitted = count_steps(["H2", "O2", "O2"], changes)
    assert not steps
    assert "more than two molecules" in omitted["H2 + O2 + O2 => HO2 + HO2"]


@pytest.mark.parametrize("key", ["[H][O]([H])[H]", "[H][O][O][O][O]", "[H][O]([H])[O]"])
def test_overbonded_species_and_polyoxides_are_weak_complexes(key):
    assert is_weak_complex(identify_species(MolecularGraph.from_key(key)))


@pytest.mark.parametrize("text", ["O3", "CH3OO", "COOC", "NO2", "C[N+](=O)[O-]", "CO2", "Ar"])
def test_species_of_published_mechanisms_are_not_weak_complexes(text):
    assert not is_weak_complex(parse_species(text))


@pytest.mark.parametrize("name", ["H2-4000K", "CH4-4000K"])
def test_steps_of_a_real_run_are_balanced_distinct_and_elementary(name):
    histories = load_histories(ROOT / "tests" / "fixtures" / "runs" / f"{name}.npz")
    steps = collect_reactions(histories).steps
    assert len({step.key for step in steps}) == len(steps) > 15
    for step in steps:
        before, after = (
            sum((one.composition for one in side), Counter())
            for side in (step.reactants, step.products)
        )
        assert before == after
        assert max(map(len, step.reaction)) <= 2
        assert not any(map(is_weak_complex, step.species.values()))
    (abstraction,) = [step for step in steps if {step.key} == get_keys("H2 + OH => H2O + H")]
    events = histories[0].species_tracker.events
    assert abstraction.event_count >= sum(
        get_undirected_key(event.reaction) == abstraction.key for event in events
    )
    assert {point.temperature for step in steps for point in step.md_points} == {4000.0}


def test_run_without_a_temperature_gives_steps_without_md_rates():
    history = make_history(["O2", "H"], [(1000, 0, 2, 1)], temperature=np.nan)
    (step,) = collect_reactions([history]).steps
    assert (step.event_count, step.md_points) == (1, ())


def test_hydrogen_and_oxygen_imply_the_standard_hydrogen_mechanism():
    """The 19 steps of Ó Conaire et al. (2004), whose equations all later mechanisms share."""
    observed = create_step("H2 + OH => H2O + H")
    implied = find_implied_steps([observed])
    assert {step.key for step in [observed, *implied]} >= get_keys(
        *("O2 + H => OH + O", "H2 + O => OH + H", "H2 + OH => H2O + H", "H2O + O => OH + OH"),
        *("H2 => H + H", "O2 => O + O", "OH => O + H", "H2O => OH + H", "O2 + H => HO2"),
        *("HO2 + H => H2 + O2", "HO2 + H => OH + OH", "HO2 + O => OH + O2"),
        *("HO2 + OH => H2O + O2", "HO2 + HO2 => H2O2 + O2", "H2O2 => OH + OH"),
        *("H2O2 + H => H2O + OH", "H2O2 + H => H2 + HO2", "H2O2 + O => OH + HO2"),
        "H2O2 + OH => H2O + HO2",
    )
    assert observed.key not in {step.key for step in implied}


def test_two_channels_of_a_well_imply_the_well_skipping_step():
    steps = [create_step("CH3 + CH3 => C2H6"), create_step("C2H6 => C2H5 + H")]
    (implied,) = find_implied_steps(steps)
    assert str(implied.reaction) == "CH3 + CH3 => C2H5 + H"
    assert implied.is_hypothetical


def test_decay_through_an_isomer_gets_no_estimate_beside_its_two_steps():
    equations = "CH3O => CH2OH", "CH2OH => CH2O + H"
    parts = [RefinedReaction(create_step(e), create_rate(e, 1e6)) for e in equations]
    crashed = RefinedReaction(create_step("CH3O => CH2O + H"), failure="Cause.")
    composite = replace(crashed, is_composite=True)
    resolved = omit_resolved_sequences([composite, *parts])[0]
    assert resolved.step.is_hypothetical
    assert resolved.failure.endswith("by way of CH2OH.")
    assert omit_resolved_sequences([composite, parts[0]])[0] is composite
    assert omit_resolved_sequences([crashed, *parts])[0] is crashed
