"""Electronic degeneracy in the rate tables and in mechanism.yaml."""

import pytest

from firedamp.analysis.rates import MINOR_SURFACE
from firedamp.chemistry.graphs import MolecularGraph
from firedamp.chemistry.species import identify_species
from firedamp.chemistry.species_parser import parse_species
from firedamp.kinetics.reference import ReferenceMechanism
from firedamp.kinetics.run_analysis import RunAnalysis
from firedamp.kinetics.surface_fractions import compute_surface_fraction
from support.histories import add_run_metadata, make_history, parse_reaction

OXYGEN, HYDROXYL = 8.38, 3.75  # the electronic partition functions at 1500 K


def compute_fraction(equation):
    reaction = parse_reaction(equation)
    species = {name: parse_species(name) for side in reaction for name in side}
    return compute_surface_fraction(species, reaction, 1500.0)


@pytest.mark.parametrize(
    ("equation", "expected"),
    [
        ("CH3 + H => CH4", 1 / 4),
        ("CH4 => CH3 + H", 1),
        ("H + H + OH => H2 + OH", 1 / 4),
        ("CH4 + H => CH3 + H2", 1),
        ("CH4 + O2 => CH3 + HO2", 1),
        ("CH4 + OH => CH3 + H2O", 2 / HYDROXYL),
        ("O2 + H => OH + O", 1 / 3),
        ("OH + O => O2 + H", 2 / (HYDROXYL * OXYGEN)),
        ("HO2 + O => O2 + OH", 1 / OXYGEN),
        ("HO2 + H => H2 + O2", 3 / 4),
        ("HO2 + H => H2O + O", 0),
        ("H2O + O => HO2 + H", 0),
        ("OH + OH => H2O + O", 6 / HYDROXYL**2),
        ("H2 + O => OH + H", 6 / OXYGEN),
        ("OH + H => H2 + O", 3 / HYDROXYL),
        ("NH2 + NO => N2 + H2O", 1 / (2 * 3.78)),
    ],
)
def test_fraction_follows_from_the_terms_of_the_reactants(equation, expected):
    assert compute_fraction(equation) == pytest.approx(expected, rel=0.02)


def test_a_spin_forbidden_step_or_a_hypervalent_complex_has_no_fraction():
    assert compute_fraction("CO + O => CO2") is None
    graph = MolecularGraph((6, 1, 1, 1, 1, 1), tuple((0, atom) for atom in range(1, 6)))
    species = {"CH5": identify_species(graph), "CH4": parse_species("CH4"), "H": parse_species("H")}
    assert compute_surface_fraction(species, parse_reaction("CH4 + H => CH5"), 1500.0) is None


def analyze_oxygen_attack(settings):
    """20 of 40 OH + 40 O become O2 + H. Without `settings`, it is another program's trajectory."""
    changes = [
        [400 * (index + 1), 2 * index, partner, is_formed]
        for index in range(20)
        for partner, is_formed in [(2 * index + 1, 0), (80 + index, 1)]
    ]
    history = make_history(["OH"] * 40 + ["O"] * 40, changes, volume=2e5, temperature=1500.0)
    if settings is not None:
        history = add_run_metadata(history, settings)
    analysis = RunAnalysis([history], ReferenceMechanism("h2o2.yaml"))
    gas = analysis.mechanism.gas
    gas.TP = 1500, 1e5
    (index,) = [i for i, r in enumerate(gas.reactions()) if "MD events" in r.input_data["note"]]
    (row,) = analysis.rates.rows[parse_reaction("OH + O => O2 + H")]
    return row, 1e3 * gas.forward_rate_constants[index]


def test_a_minor_surface_is_blank_in_the_table_and_corrected_in_the_mechanism():
    row, mechanism_k = analyze_oxygen_attack({})
    assert "k" not in row and row["k_blank_reason"] == MINOR_SURFACE
    assert row["count"] == 20
    expected = 20 / row["exposure"] * 2 / (HYDROXYL * OXYGEN)
    assert mechanism_k == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize("settings", [None, {"calculator": "tblite.ase:TBLite"}])
def test_an_unknown_surface_keeps_its_counted_rate(settings):
    row, mechanism_k = analyze_oxygen_attack(settings)
    assert "surface_fraction" not in row
    assert row["k"] == pytest.approx(20 / row["exposure"])
    assert mechanism_k == pytest.approx(row["k"], rel=0.02)
