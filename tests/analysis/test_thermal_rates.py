"""Thermal rate constants from scripted runs whose prompt and thermal channels are known."""

import heapq
import itertools
from collections import Counter
from dataclasses import replace

import cantera as ct
import numpy as np
import pandas as pd
import pytest

import firedamp
from firedamp.analysis.exposure import Exposure
from firedamp.analysis.relaxation import CollisionBath
from firedamp.chemistry.species_parser import parse_species
from firedamp.kinetics.reference import ReferenceMechanism
from firedamp.kinetics.run_analysis import RunAnalysis
from support.histories import make_history, parse_reaction
from support.replica_pools import publish_analysis
from support.synthetic import AVOGADRO, ScriptedTrajectory

CAPTURE, RETURN, SKIP = "O2 + H => HO2", "HO2 => O2 + H", "O2 + H => OH + O"
SCAVENGE = "HO2 + H => H2 + O2"
CAPTURE_RATE, YIELDS = 1e13, {"stabilised": 0.3, "return": 0.5, "skip": 0.2}
REFERENCE = ReferenceMechanism("h2o2.yaml")


def simulate_adducts(seed, duration, decay_rate=0.0, scavenge_rate=0.0, prompt_time=200.0, **box):
    """400 H + 400 O2, whose adducts have `YIELDS`. Times are in fs, and rates in cm, mol and s.

    A hot adduct decays after an exponential `prompt_time`, and a stabilised one at `decay_rate`.
    """
    rng, order = np.random.default_rng(seed), itertools.count()
    box = {"volume": 150_000.0, "temperature": 2000.0} | box
    per_fs = 1e-15 / (box["volume"] * 1e-24 * AVOGADRO)
    hydrogens, oxygens = list(range(400)), list(range(400, 1200, 2))
    adducts, decays, changes, time = {}, [], [], 0.0
    while True:
        rates = np.multiply([CAPTURE_RATE * len(oxygens), scavenge_rate * len(adducts)], per_fs)
        following = time + rng.exponential(1 / (rates.sum() * len(hydrogens) + 1e-30))
        is_decay = decays and decays[0][0] < following
        time = decays[0][0] if is_decay else following
        if time > duration:
            return make_history(["H"] * 400 + ["O2"] * 400, changes, duration=duration, **box)
        time_index = int(time) + 1
        if is_decay:
            _, key, fate = heapq.heappop(decays)
            if key in adducts:
                hydrogen, oxygen, _ = adducts.pop(key)
                if fate == "skip":
                    changes.append([time_index, oxygen, oxygen + 1, 0])
                else:
                    changes.append([time_index, hydrogen, oxygen, 0])
                    hydrogens.append(hydrogen), oxygens.append(oxygen)
        elif rng.random() < rates[0] / rates.sum():
            key, fate = next(order), rng.choice(list(YIELDS), p=list(YIELDS.values()))
            adducts[key] = hydrogens.pop(0), oxygens.pop(0), time
            changes.append([time_index, *adducts[key][:2], 1])
            mean = 1e15 / (decay_rate or 1e-9) if fate == "stabilised" else prompt_time
            heapq.heappush(decays, (time + 5 + rng.exponential(mean), key, fate))
        elif time > adducts[key := rng.choice(list(adducts))][2] + 5:
            (hydrogen, oxygen, _), partner = adducts.pop(key), hydrogens.pop(0)
            changes += [
                [time_index, hydrogen, oxygen, 0],
                [time_index, *sorted([hydrogen, partner]), 1],
            ]
            oxygens.append(oxygen)


def get_rows(*histories):
    """The first window's row of rates.csv by equation."""
    rates = RunAnalysis(histories, REFERENCE).rates
    return {str(step): rows[0] for step, rows in rates.rows.items()}


def assert_rate(row, expected):
    """Within three standard errors of a Poisson count."""
    assert abs(np.log(row["k"] / expected)) < 3 / np.sqrt(row["count"])


@pytest.mark.parametrize("decay_rate", [3e10, 2e11])
def test_prompt_and_thermal_channels_both_give_their_rates(decay_rate):
    rows = get_rows(simulate_adducts(1, 80_000, decay_rate))
    assert_rate(rows[RETURN], decay_rate)
    assert_rate(rows[CAPTURE], YIELDS["stabilised"] * CAPTURE_RATE)
    assert_rate(rows[SKIP], YIELDS["skip"] * CAPTURE_RATE)
    assert "k" not in rows["HO2 => OH + O"]


def test_adducts_consumed_by_a_third_partner_do_not_bias_the_rates():
    rows = get_rows(*(simulate_adducts(seed, 30_000, scavenge_rate=6e13) for seed in range(4)))
    assert_rate(rows[CAPTURE], YIELDS["stabilised"] * CAPTURE_RATE)
    assert_rate(rows[SKIP], YIELDS["skip"] * CAPTURE_RATE)
    assert_rate(rows[SCAVENGE], 6e13)


def test_adducts_still_hot_at_the_end_are_not_counted_as_stabilised():
    rows = get_rows(*(simulate_adducts(seed, 5000, prompt_time=900) for seed in range(12)))
    assert_rate(rows[CAPTURE], YIELDS["stabilised"] * CAPTURE_RATE)
    assert_rate(rows[SKIP], YIELDS["skip"] * CAPTURE_RATE)


@pytest.mark.parametrize("prompt_time", [200, 2000, 6000])
def test_prompt_decays_never_give_a_thermal_rate_however_slow_the_relaxation(prompt_time):
    rows = get_rows(simulate_adducts(2, 100_000, prompt_time=prompt_time))
    for equation in RETURN, "HO2 => OH + O":
        assert "k" not in rows[equation] and rows[equation]["k_blank_reason"]


def test_an_association_is_blank_if_the_run_is_shorter_than_the_relaxation():
    rows = get_rows(simulate_adducts(3, 30_000, volume=5e6))
    assert "k" not in rows[CAPTURE] and "formed hot" in rows[CAPTURE]["k_blank_reason"]


def test_hot_molecules_at_the_start_of_a_trajectory_give_no_thermal_rate():
    history = simulate_adducts(4, 20_000, prompt_time=600)
    earlier = history.changes[:, 0] <= 5000
    net = Counter(map(tuple, history.initial_bonds.tolist()))
    for _, first, second, formed in history.changes[earlier].tolist():
        net[first, second] += 1 if formed else -1
    bonds, time_indices = np.array(list(+net)), np.array([5000, 20_000])
    later = replace(
        history, initial_bonds=bonds, changes=history.changes[~earlier], time_indices=time_indices
    )
    assert "k" not in get_rows(later)[RETURN]


def test_a_hot_product_of_an_abstraction_decays_as_part_of_it(tmp_path):
    script = ScriptedTrajectory({"CH2O": 6, "OH": 6, "N2": 30}, sites=4)
    for index in range(6):
        script.add_frames(300)
        script.react("CH2O + OH => HCO + H2O")
        script.add_frames(300)
        if index % 3 == 0:
            script.react("HCO => CO + H")
    script.add_frames(300)
    dump = script.write_dump(tmp_path / "a.dump")
    results = firedamp.analyze(dump, timestep="0.25fs", temperature=1500, out=tmp_path)
    rates, reactions = (table.set_index("equation") for table in (results.rates, results.reactions))
    assert rates["count"].to_dict() == pytest.approx(
        {"CH2O + OH => HCO + H2O": 4, "CH2O + OH => CO + H2O + H": 2, "HCO => CO + H": 0}
    )
    assert reactions["count"].to_dict() == {"CH2O + OH => HCO + H2O": 6, "HCO => CO + H": 2}
    assert np.isnan(reactions.loc["HCO => CO + H", "k"])
    report = results.report.read_text(encoding="utf-8")
    assert reactions.loc["HCO => CO + H", "k_blank_reason"] in report
    assert report.count(">well-skipping<") == 2  # the legend and the row


def test_the_apparent_rates_count_every_event():
    analysis = RunAnalysis([simulate_adducts(5, 20_000)], REFERENCE)
    (row,) = analysis.rates.apparent.by_window[parse_reaction(CAPTURE)]
    assert row["count"] == analysis.reaction_counts[parse_reaction(CAPTURE)]
    assert_rate(row, CAPTURE_RATE)


@pytest.mark.parametrize(("name", "bath_gas"), [("HO2", "N2"), ("C3H8", "O2"), ("CH4", "H2")])
def test_collision_frequencies_agree_with_lennard_jones_transport_data(name, bath_gas):
    temperature, volume = 1800.0, 1e6
    history = make_history([name] + [bath_gas] * 100, volume=volume, temperature=temperature)
    species = {n: parse_species(n) for n in (name, bath_gas)}
    bath = CollisionBath(Exposure([history]).runs[0], species, dict.fromkeys(species, 0.0))
    pair = [s for s in ct.Species.list_from_file("gri30.yaml") if s.name in (name, bath_gas)]
    diameter = np.mean([s.transport.diameter for s in pair])
    reduced = ct.boltzmann * temperature / np.sqrt(np.prod([s.transport.well_depth for s in pair]))
    mass = 1 / sum(1 / s.molecular_weight for s in pair)
    speed = np.sqrt(8 * ct.gas_constant * temperature / np.pi / mass)
    integral = 1.16145 * reduced**-0.14874  # Neufeld's fit
    expected = np.pi * diameter**2 * speed * integral * 100 / (volume * 1e-30) * 1e-12
    assert bath.compute_collision_frequency(name)[0] == pytest.approx(expected, rel=0.25)


def test_rates_that_rest_on_high_deviation_are_marked(tmp_path):
    changes = [[1000, 0, 1, 0], [2000, 2, 3, 0], [3000, 4, 5, 0]]
    history = make_history(["H2", "H2", "O2"] + ["N2"] * 20, changes)
    assert get_rows(history)["H2 => H + H"]["high_deviation"] is None
    history.deviation_checks = np.array(
        [[t, 0.1, t in (1000, 2000)] for t in range(0, 10_001, 100)]
    )
    history.high_deviation_atoms = np.array([[1000, 0, 0.4], [2000, 3, 0.3]])
    report = publish_analysis(tmp_path, RunAnalysis([history], REFERENCE)).report.read_text(
        encoding="utf-8"
    )
    for table in "reactions.csv", "rates.csv":
        marks = pd.read_csv(tmp_path / table, index_col="equation")["high_deviation"]
        assert marks.to_dict() == {"H2 => H + H": True, "O2 => O + O": False}
    assert report.count(">deviation<") == 2  # the legend and the row
    history.deviation_checks[:, 2] = 30  # more atoms than a check lists
    assert get_rows(history)["O2 => O + O"]["high_deviation"]


def test_rare_large_species_are_listed_as_changes_instead_of_columns(tmp_path, monkeypatch):
    monkeypatch.setattr("firedamp.analysis.rare_species._MAX_LARGE_COLUMNS", 5)
    graph = parse_species("C" * 12).graph
    bonds = [sorted(bond) for bond in graph.bonds if 1 in (graph.numbers[a] for a in bond)]
    changes = [[1000 * (index + 1), *bond, 0] for index, bond in enumerate(bonds[:7])]
    history, time_indices = make_history(["C" * 12], changes), np.arange(0, 10_001, 500)
    state = {
        name: getattr(history, name)[[0] * len(time_indices)] for name in ("volume", "temperature")
    }
    history = replace(history, time_indices=time_indices, steps=time_indices, **state)
    results = publish_analysis(tmp_path, RunAnalysis([history], REFERENCE))
    columns = pd.read_csv(tmp_path / "species.csv", index_col="time_ps")
    rare = pd.read_csv(tmp_path / "rare_species.csv")
    assert list(columns) == list(results.species) and len(list(columns)) == 2
    pd.testing.assert_frame_equal(rare, results.rare_species, check_dtype=False)
    rare_columns = rare.pivot(index="time_ps", columns="species", values="count")
    counts = columns.join(rare_columns).ffill().fillna(0)
    hydrogens = {name: s.composition["H"] for name, s in history.species_tracker.species.items()}
    assert set(counts @ pd.Series(hydrogens)) == {26}
