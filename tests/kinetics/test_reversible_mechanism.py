"""mechanism.yaml in Cantera, far from the conditions of the runs that it comes from.

The fixtures are the bond histories of `firedamp burn` with `cho` and seed 1:
"40 H2 + 20 O2" for 60 ps, "16 CH4 + 32 O2" for 60 ps, and "40 CO + 20 O2" at 0.4 g/cm³ for 30 ps.
"""

from dataclasses import replace
from functools import cache
from itertools import combinations_with_replacement
from pathlib import Path

import cantera as ct
import numpy as np
import pytest
from cantera import ck2yaml, yaml2ck

from firedamp.analysis.events import Reaction
from firedamp.analysis.exposure import Exposure
from firedamp.analysis.history_io import load_histories
from firedamp.analysis.rates import MINOR_SURFACE, RateParameters
from firedamp.analysis.statistics import GAS_CONSTANT
from firedamp.chemistry.graphs import MolecularGraph
from firedamp.chemistry.species import identify_species
from firedamp.chemistry.species_parser import parse_species
from firedamp.kinetics.mechanism import Mechanism, SpeciesSet, create_reaction_entry
from firedamp.kinetics.reference import ReferenceMechanism
from firedamp.kinetics.reversible_fit import Observation, ReversibleFitter
from firedamp.kinetics.run_analysis import RunAnalysis
from firedamp.kinetics.thermochemistry import get_thermochemistry
from support.histories import add_run_metadata, make_history, parse_reaction

FIXTURES = Path(__file__).parents[1] / "fixtures" / "runs"
RUNS = ["H2-3000K", "H2-3000K,H2-4000K", "CO-6500K", "CH4-4000K", "CH4-3500K,CH4-4000K"]
HYDROGEN = {
    name: parse_species(name) for name in ("H", "H2", "O", "O2", "OH", "H2O", "HO2", "H2O2")
}


@cache
def load_reference(name="gri30.yaml"):
    return ReferenceMechanism(name)


def load_history(name):
    return add_run_metadata(load_histories(FIXTURES / f"{name}.npz")[0], {})


@cache
def analyze_runs(names, reference="gri30.yaml"):
    return RunAnalysis(list(map(load_history, names.split(","))), load_reference(reference))


def reload_gas(mechanism, tmp_path):
    mechanism.write(tmp_path / "mechanism.yaml")
    return ct.Solution(tmp_path / "mechanism.yaml")


def integrate(gas, state, duration):
    """The mole fractions after `duration` seconds at the temperature and pressure of `state`."""
    gas.TPX = state
    ct.ReactorNet([ct.IdealGasConstPressureReactor(gas, energy="off", clone=False)]).advance(
        duration
    )
    return gas.X


def equilibrate(gas, state):
    gas.TPX = state
    gas.equilibrate("TP")
    return gas.mole_fraction_dict(-1)


def get_notes(mechanism):
    return {step.equation: step.input_data["note"] for step in mechanism.gas.reactions()}


@pytest.mark.parametrize("names", RUNS)
def test_a_mixture_is_stable_when_cold_and_reaches_equilibrium_when_hot(names, tmp_path):
    gas = reload_gas(analyze_runs(names).mechanism, tmp_path)
    initial, mixture = gas.X, gas.mole_fraction_dict()
    assert all(step.reversible for step in gas.reactions())
    for pressure in 1e5, 2e7:
        assert integrate(gas, (300, pressure, mixture), 3600) == pytest.approx(initial, abs=1e-9)
    for state in (2500, 1e5, mixture), (3000, 2e8, mixture):
        actual = dict(zip(gas.species_names, integrate(gas, state, 100), strict=True))
        assert actual == pytest.approx(equilibrate(gas, state), abs=1e-3)
        published = equilibrate(load_reference().gas, state)
        assert actual == pytest.approx({n: published.get(n, 0) for n in actual}, abs=0.01)


def test_a_run_with_too_few_steps_is_completed_from_the_reference(tmp_path):
    history = load_history("CH4-3500K")
    time_indices = np.array([0, 0.6 * history.time_indices[-1]], int)
    history = replace(
        history,
        time_indices=time_indices,
        changes=history.changes[history.changes[:, 0] < time_indices[1]],
    )
    mechanism = RunAnalysis([history], load_reference()).mechanism
    gas = reload_gas(mechanism, tmp_path)
    state = 3000, 1e5, gas.mole_fraction_dict()
    actual = dict(zip(gas.species_names, integrate(gas, state, 100), strict=True))
    assert actual == pytest.approx(equilibrate(gas, state), abs=1e-3)
    assert any("needed to reach equilibrium" in note for note in get_notes(mechanism).values())


@pytest.mark.parametrize("names", RUNS)
def test_measured_steps_are_bounded_in_both_directions(names):
    gas = analyze_runs(names).mechanism.gas
    steps = [(k, r) for k, r in enumerate(gas.reactions()) if "MD events" in r.input_data["note"]]
    constants = []
    for temperature in 300, 600, 1500, 3000:
        gas.TP = temperature, ct.one_atm
        constants.append([gas.forward_rate_constants, gas.reverse_rate_constants])
    for index, step in steps:
        assert step.rate.activation_energy >= 0
        for side, k in zip(
            (step.reactants, step.products), np.transpose(constants)[index], strict=True
        ):
            order = sum(side.values()) + bool(step.third_body)
            # An H atom and a heavy partner of 5 Å collide at 4e15 cm³/mol/s at 3000 K.
            assert k.max() < {1: 1.1e14, 2: 4e12}.get(order, np.inf)
            assert k[0] < 10 * k[-1]


def test_a_spin_forbidden_step_has_the_references_rate_or_none():
    analysis, published = analyze_runs("CO-6500K"), load_reference().gas
    assert analysis.reaction_counts[parse_reaction("CO + O => CO2")]
    assert "SPIN-FORBIDDEN" in get_notes(analysis.mechanisms.md_fit)["CO + O => CO2"]
    constants = []
    for gas in analysis.mechanism.gas, published:
        gas.TPX = 1500, 1e6, "CO:2, O2:1"
        constants.append(
            gas.forward_rate_constants[gas.reaction_equations().index("CO + O (+M) <=> CO2 (+M)")]
        )
    assert constants[0] == pytest.approx(constants[1])
    assert "CO + O <=> CO2" not in get_notes(analysis.mechanism)
    gas = analyze_runs("CO-6500K", "h2o2.yaml").mechanism.gas
    assert not any(
        set(step.reactants | step.products) == {"CO", "O", "CO2"} and not step.third_body
        for step in gas.reactions()
    )
    assert "(spin-forbidden)" in gas.write_yaml()


def test_steps_with_high_model_deviation_are_marked():
    analysis = analyze_runs("CH4-4000K")
    is_marked = analysis.rates.has_high_deviation
    counted = [
        reaction
        for reaction, (row,) in analysis.rates.rows.items()
        if row.get("k_blank_reason") in (None, MINOR_SURFACE)
    ]
    expected = {frozenset(map(frozenset, r)) for r in counted if is_marked(r)}
    marks = {
        frozenset(map(frozenset, (step.reactants, step.products))): "HIGH MODEL DEVIATION" in note
        for step in analysis.mechanism.gas.reactions()
        if "MD events" in (note := step.input_data["note"]) and not step.third_body
    }
    assert marks == {key: key in expected for key in marks}
    assert set(marks.values()) == {True, False}


def test_copied_and_measured_steps_survive_yaml2ck(tmp_path):
    gas = reload_gas(analyze_runs("CH4-4000K").mechanism, tmp_path)
    yaml2ck.convert(tmp_path / "mechanism.yaml", mechanism_path=tmp_path / "chem.inp")
    ck2yaml.convert(tmp_path / "chem.inp", out_name=tmp_path / "back.yaml", quiet=True)
    converted = ct.Solution(tmp_path / "back.yaml")
    gas.TPX = converted.TPX = 1500, 1e6, dict.fromkeys(gas.species_names, 1)
    assert converted.net_rates_of_progress == pytest.approx(gas.net_rates_of_progress, rel=1e-4)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"temperature": np.full(2, np.nan)}, "`temperature`"),
        ({"isotopes": np.full(2, 2)}, "isotop"),
    ],
)
def test_without_a_temperature_or_with_isotopes_only_the_md_fit_is_written(
    tmp_path, changes, cause
):
    history = replace(make_history(["H2"], [[5000, 0, 1, 0]]), **changes)
    analysis = RunAnalysis([history], load_reference())
    analysis.mechanisms.write_files(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["md_fit.yaml"]
    assert any("no mechanism.yaml" in note and cause in note for note in analysis.notes)


def test_both_directions_together_give_back_a_known_step():
    gas, temperatures = load_reference().gas, np.array([2000.0, 3000.0, 4000.0])
    index, rng = gas.reaction_equations().index("H + O2 <=> O + OH"), np.random.default_rng(0)
    forward = 1e14 * np.exp(-25 / GAS_CONSTANT / temperatures)
    constants = []
    for temperature in temperatures:
        gas.TP = temperature, ct.one_atm
        constants.append(gas.equilibrium_constants[index])
    step = parse_reaction("O2 + H => OH + O")
    observations = {
        step: Observation(rng.poisson([0, 0, 500]), [0, 0, 500] / forward),
        step.reverse: Observation(rng.poisson([500, 500, 0]), [500, 500, 0] / forward * constants),
    }
    entries = SpeciesSet(HYDROGEN, load_reference()).entries
    fit = ReversibleFitter(HYDROGEN, entries, temperatures, fit_slope=True).fit_step(observations)
    assert fit.reaction == step.reverse
    actual = fit.A * np.exp(-fit.Ea / GAS_CONSTANT / temperatures)
    assert actual == pytest.approx(forward / constants, rel=0.15)


@pytest.mark.parametrize("seed", range(5))
def test_hydrogen_stays_unburnt_at_room_temperature_for_random_counts(seed):
    rng, temperatures = np.random.default_rng(seed), np.array([2500.0, 3500.0])
    groups = [g for n in (1, 2) for g in combinations_with_replacement(HYDROGEN, n)]
    atoms = {
        group: sum(
            (HYDROGEN[name].composition for name in group[1:]), HYDROGEN[group[0]].composition
        )
        for group in groups
    }
    steps = [Reaction(a, b) for a in groups for b in groups if a < b and atoms[a] == atoms[b]]
    entries = SpeciesSet(HYDROGEN, load_reference()).entries
    fitter = ReversibleFitter(HYDROGEN, entries, temperatures, fit_slope=True)
    reactions = []
    for step in steps:
        direction = step if rng.random() < 0.5 else step.reverse
        # A run has about 30 times more of each starting molecule than of a radical.
        abundance = 30 ** sum(name in {"H2", "O2"} for name in direction.reactants)
        exposure = np.full(2, abundance * 10 ** rng.uniform(-14, -10))
        counts = rng.permutation([rng.integers(1, 30), 0])
        fit = fitter.fit_step({direction: Observation(counts, exposure)})
        reactions.append(
            create_reaction_entry(fit.reaction, RateParameters(fit.A, fit.Ea, ""), reversible=True)
        )
    (run,) = Exposure([make_history(HYDROGEN)]).runs
    gas = Mechanism(entries, reactions, run, "").gas
    final = integrate(gas, (300, 1e5, "H2:2, O2:1"), 3600)
    assert final[gas.species_index("H2")] == pytest.approx(2 / 3, abs=0.01)


def test_a_hypervalent_complex_is_no_more_stable_than_its_fragments():
    def compute_enthalpy(species):
        entry = {
            "name": "X",
            "composition": {"H": 1},
            "thermo": get_thermochemistry(species, None)[1],
        }
        return ct.Species.from_dict(entry).thermo.h(298.15) / 1e6

    hydronium_radical = identify_species(MolecularGraph((8, 1, 1, 1), ((0, 1), (0, 2), (0, 3))))
    assert compute_enthalpy(hydronium_radical) == pytest.approx(218 - 241.8, abs=1)
