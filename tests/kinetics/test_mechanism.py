"""md_fit.yaml, reference rates, thermochemistry and spin, against Cantera."""

from collections import Counter

import cantera as ct
import numpy as np
import pytest
from cantera import ck2yaml, yaml2ck

import firedamp
from firedamp.analysis.exposure import Exposure
from firedamp.analysis.rates import RateParameters
from firedamp.chemistry.graphs import MolecularGraph
from firedamp.chemistry.species import identify_species, load_catalogue
from firedamp.chemistry.species_parser import parse_species
from firedamp.kinetics import thermochemistry
from firedamp.kinetics.mechanism import Mechanism, SpeciesSet, create_reaction_entry
from firedamp.kinetics.reference import ReferenceComparison, ReferenceMechanism
from firedamp.kinetics.run_analysis import RunAnalysis
from firedamp.kinetics.species_matching import get_aliases
from firedamp.kinetics.spin import is_spin_forbidden
from support.histories import make_history, parse_reaction
from support.synthetic import (
    AVOGADRO,
    FRAME_INTERVAL_FS,
    ScriptedTrajectory,
    simulate_gillespie,
    split_equation,
)

INITIAL_COUNTS = {"C2H6": 40, "CH4": 40, "O": 50, "HO2": 60}
TRUE_CONSTANTS = {
    "C2H6 => C2H4 + H2": 3e11,
    "CH4 + O => CH3 + OH": 6e14,
    "HO2 + HO2 => H2O2 + O2": 5e14,
}


@pytest.fixture(scope="module")
def scripted_run(tmp_path_factory):
    script = ScriptedTrajectory(INITIAL_COUNTS, sites=7)
    directory = tmp_path_factory.mktemp("scripted")
    for time, equation in simulate_gillespie(
        INITIAL_COUNTS, TRUE_CONSTANTS, script.edge**3, 5000, script.rng
    ):
        script.add_frames(FRAME_INTERVAL_FS * (time // FRAME_INTERVAL_FS + 1 - len(script.frames)))
        script.react(equation)
    script.add_frames(5100 - FRAME_INTERVAL_FS * len(script.frames))
    options = {"timestep": "0.25fs", "temperature": 2500}
    return script, firedamp.analyze(
        script.write_dump(directory / "a.dump"), **options, out=directory
    )


def test_cantera_reproduces_the_curves_from_the_md_fit(scripted_run):
    script, results = scripted_run
    rows = results.reactions.set_index("equation")
    assert rows["count"].to_dict() == Counter(equation for _, equation, _ in script.true_events)
    for equation, k in TRUE_CONSTANTS.items():
        assert abs(np.log(rows.loc[equation, "k"] / k)) < 3 / np.sqrt(rows.loc[equation, "count"])
    gas = ct.Solution(results.folder / "md_fit.yaml")
    assert "2500 K and" in gas.input_header["description"]
    assert gas.T == 2500
    reactor = ct.IdealGasReactor(gas, energy="off", clone=False)
    network, per_concentration = ct.ReactorNet([reactor]), 1e3 * AVOGADRO * script.edge**3 * 1e-30
    traces = {t.name: t for t in results.figures["mechanism"].data}
    for time in 0.0, 1.0, 2.0, 5.0:
        network.advance(time * 1e-12)
        for name in results.species.columns[:7]:
            predicted = gas.concentrations[gas.species_index(name)] * per_concentration
            assert predicted == pytest.approx(
                results.species.loc[time, name], abs=7 if time else 1e-4
            )
            curve = traces[f"{name}, Cantera"]
            assert np.interp(time, curve.x, curve.y) == pytest.approx(predicted, abs=0.05)


def test_mechanism_with_long_species_names_survives_a_chemkin_round_trip(tmp_path):
    names = ["CC(C)(O)C(C)(O)C", "OC" * 11 + "O", "CH4"]
    changes = [[100, 0, 1, 0], [300, 23, 24, 0], [500, 0, 1, 1]]
    analysis = RunAnalysis([make_history(names, changes)], ReferenceMechanism("gri30.yaml"))
    analysis.mechanisms.md_fit.write(tmp_path / "m.yaml")
    yaml2ck.convert(tmp_path / "m.yaml", mechanism_path=tmp_path / "chem.inp")
    ck2yaml.convert(tmp_path / "chem.inp", out_name=tmp_path / "back.yaml", quiet=True)
    one, other = ct.Solution(tmp_path / "m.yaml"), ct.Solution(tmp_path / "back.yaml")
    other.TP = one.TP
    assert one.n_reactions == 3
    np.testing.assert_allclose(other.forward_rate_constants, one.forward_rate_constants, rtol=1e-6)


def test_the_reference_is_read_at_the_runs_pressure_with_its_colliders_and_states():
    mixture = {"CH4": 100, "O2": 150, "H2O": 50} | dict.fromkeys(
        ["H", "HO2", "CH3", "CH2", "OH"], 1
    )
    exposure = Exposure([make_history(Counter(mixture).elements(), volume=53_160)])
    comparison = ReferenceComparison(
        ReferenceMechanism("gri30.yaml"), {n: parse_species(n) for n in mixture}
    )
    gas = ct.Solution("gri30.yaml")
    gas.TPX = 3000, sum(mixture.values()) * ct.boltzmann * 3000 / 53_160e-30, mixture
    indices = {equation: k for k, equation in enumerate(gas.reaction_equations())}

    def get_forward_constant(equation):  # in cm, mol and s, for two reactants
        return 1e3 * gas.forward_rate_constants[indices[equation]]

    def get_reverse_constant(equation):
        return gas.reverse_rate_constants[indices[equation]]

    colliders = gas.third_body_concentrations
    with_colliders = [e for e in indices if e.startswith(("H + O2 + ", "H + 2 O2"))]
    assert len(with_colliders) == 5
    singlet, triplet = (gas.species_index(name) for name in ("CH2(S)", "CH2"))
    gibbs = gas.standard_gibbs_RT[singlet] - gas.standard_gibbs_RT[triplet]
    singlet = 1 / (1 + np.exp(gibbs))
    expected = {
        "CH4 + OH => CH3 + H2O": get_forward_constant("CH4 + OH <=> CH3 + H2O"),
        "CH3 + H => CH4": get_forward_constant("CH3 + H (+M) <=> CH4 (+M)"),
        "CH4 => CH3 + H": get_reverse_constant("CH3 + H (+M) <=> CH4 (+M)"),
        "O2 + H => HO2": sum(
            get_forward_constant(e) * colliders[indices[e]] for e in with_colliders
        ),
        "CH3 + OH => CH2 + H2O": get_forward_constant("CH3 + OH <=> CH2 + H2O")
        + get_forward_constant("CH3 + OH <=> CH2(S) + H2O"),
        "CH4 + CH2 => CH3 + CH3": (1 - singlet) * get_forward_constant("CH2 + CH4 <=> 2 CH3")
        + singlet * get_forward_constant("CH2(S) + CH4 <=> 2 CH3"),
    }
    constants = comparison.compute_rate_constants(list(map(parse_reaction, expected)), exposure)
    assert {str(r): k.mean() for r, k in constants.items()} == pytest.approx(expected, rel=2e-3)
    assert not comparison.has_reaction(parse_reaction("H2O + CH4 => CH3 + H + H2O"))
    flame = parse_reaction("CH4 + OH => CH3 + H2O")
    assert [comparison.is_extrapolated(flame, temperature) for temperature in (3500, 3600)] == [
        False,
        True,
    ]


def test_every_species_of_gri_mech_is_one_known_structure():
    reference = ReferenceMechanism("gri30.yaml")
    known = [
        identify_species(MolecularGraph.from_key(key))
        for key in {*load_catalogue(), *get_aliases()}
    ]
    matched = [state.name for s in known for state in reference.species_index.find_states(s)]
    assert sorted(matched) == sorted(reference.gas.species_names)


def test_md_fit_can_be_used_as_a_reference(scripted_run, tmp_path):
    md_fit = scripted_run[1].folder / "md_fit.yaml"
    reanalysed = firedamp.analyze(scripted_run[1].folder, reference=md_fit, out=tmp_path)
    rates = reanalysed._analysis.rates.apparent
    for (row,) in rates.by_window.values():
        assert row["k_reference"] == pytest.approx(row["k"])
    assert len(rates.by_window) == len(TRUE_CONSTANTS)
    with pytest.raises(firedamp.InputError, match="not a mechanism that Cantera loads"):
        firedamp.analyze(tmp_path, reference=tmp_path / "events.csv", out=tmp_path / "other")


def test_thermochemistry_comes_from_the_reference_then_nasa_then_an_estimate():
    reference, sources, enthalpies = ReferenceMechanism("gri30.yaml"), [], []
    for name in "CH2", "HCOOH", "acetone":
        source, entry = thermochemistry.get_thermochemistry(parse_species(name), reference)
        sources.append(source)
        species = ct.Species.from_dict({"name": name, "composition": {"C": 1}, "thermo": entry})
        enthalpies.append(species.thermo.h(298.15) / 1e6)
    assert sources == ["gri30.yaml", "nasa_gas.yaml", "estimate"]
    assert enthalpies == pytest.approx([391, -379, -217], abs=35)  # kJ/mol, as measured


def test_equations_with_spectators_and_duplicates_keep_their_rates(tmp_path):
    equations = ["NO => N + O", "NO + NO => N + N + O + O", "NO + O2 => N + O + O2"]
    equations += ["NO + N => N + N + O", "O2 + O2 => O2 + O + O", "NO + O2 + N => O2 + N + N + O"]
    equations += ["O2 + O + N + N => NO + NO + O"]
    species = {name: parse_species(name) for name in ("NO", "N", "O", "O2")}
    (run,) = Exposure([make_history(species)]).runs
    entries = SpeciesSet(species, ReferenceMechanism("h2o2.yaml")).entries
    for k in range(len(equations)):  # each with the others, as the one that has a rate
        steps = {
            parse_reaction(e): RateParameters(float(e == equations[k]), 0.0, "") for e in equations
        }
        reactions = [create_reaction_entry(*item, reversible=False) for item in steps.items()]
        Mechanism(entries, reactions, run, "").write(tmp_path / "m.yaml")
        gas = ct.Solution(tmp_path / "m.yaml")
        reactants = [gas.species_index(name) for name in split_equation(equations[k])[0]]
        expected = np.prod(gas.concentrations[reactants] / 1e3)
        assert gas.forward_rates_of_progress.sum() / 1e3 == pytest.approx(expected, rel=1e-6, abs=0)


@pytest.mark.parametrize(
    ("equation", "forbidden"),
    [
        ("CO + O => CO2", True),
        ("CH4 => CH2 + H2", True),
        ("CH4 + O2 => CH3 + HO2", False),
        ("CH3 + O2 => CH3OO", False),
        ("CO + O2 => CO2 + O", False),
        ("O2 + O => O3", False),
        ("HON => HNO", True),
        ("CH3NO2 => CH3NO + O", True),
        ("C3 => C2 + C", True),
        ("CH + N2 => NCN + H", False),
        ("N + NO => N2 + O", False),
    ],
)
def test_steps_that_change_the_spin_are_marked(equation, forbidden):
    species = {name: parse_species(name) for side in split_equation(equation) for name in side}
    assert is_spin_forbidden(parse_reaction(equation), species) == forbidden
