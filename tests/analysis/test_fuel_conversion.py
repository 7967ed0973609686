"""Lumps, the largest cluster, yields and the fuel's decay, against independent values."""

from collections import Counter

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from ase.data import atomic_masses
from ase.formula import Formula
from ase.symbols import Symbols

from firedamp.analysis.events import Molecule
from firedamp.analysis.fuel_decay import FuelDecay
from firedamp.analysis.largest_cluster import RingTracker, track_largest_cluster
from firedamp.analysis.populations import Populations
from firedamp.kinetics.reference import ReferenceMechanism
from firedamp.kinetics.run_analysis import RunAnalysis
from support.histories import make_history
from support.pyrolysis import EA, compute_true_rate, make_pyrolysis_history
from support.replica_pools import make_dissociation_history, publish_analysis


def analyze_histories(*histories):
    return RunAnalysis(histories, ReferenceMechanism("h2o2.yaml"))


def fit_decay(history):
    return FuelDecay("H2", [history], [Populations([history])]).summarize()


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    history = make_pyrolysis_history(2700, 3, "hexadecane", molecule_count=8, later_steps=20)
    return publish_analysis(tmp_path_factory.mktemp("pyrolysis"), analyze_histories(history))


def test_lumps_are_the_mass_fractions_of_species_csv(results):
    lumps = pd.read_csv(results.folder / "lumps.csv", index_col="time_ps")
    assert list(lumps) == ["C0", "C1", "C2", "C3", "C4", "C5-C13", "C14-C39", "C40+"]
    expected = 0 * lumps
    for name, counts in results.species.items():
        formula = results.summary["species"][name]["formula"]
        column = np.searchsorted([0, 1, 2, 3, 4, 13, 39], Formula(formula).count().get("C", 0))
        mass = atomic_masses[Symbols.fromsymbols(formula).numbers].sum()
        expected.iloc[:, column] += mass * counts.to_numpy()
    assert np.allclose(lumps, expected / expected.iloc[0].sum(), atol=1e-8)
    assert lumps["C14-C39"].iloc[0] == 1 > lumps["C14-C39"].iloc[-1]


def test_yields_are_the_counts_when_each_conversion_is_reached():
    history = make_dissociation_history([100, 200, 300], molecules=4)
    rows = list(analyze_histories(history).conversion.iterate_yield_rows())
    assert [row["conversion"] for row in rows] == [0, 0.25, 0.5, 0.75]
    assert [row["molar_yield"] for row in rows] == [0, 0.5, 1, 1.5]
    assert [row["mass_yield"] for row in rows] == pytest.approx([0, 0.25, 0.5, 0.75])


def test_run_without_oxidiser_has_a_half_life(results):
    assert results.summary["pyrolysis"] and results.summary["half_life_ps"] > 0
    assert "ignition delay" not in results.report.read_text().lower()
    assert not analyze_histories(make_history(["CH4", "N2O"])).summary["pyrolysis"]
    assert analyze_histories(make_history(["CH4", "Ar", "H2O"])).summary["pyrolysis"]


def test_first_order_interval_covers_the_true_rate_and_rarely_rejects_it():
    rng, covered, accepted = np.random.default_rng(0), 0, 0
    for _ in range(100):
        times = np.sort(np.ceil(rng.exponential(6000, 30)))
        row = fit_decay(make_dissociation_history(times[times < 10_000], molecules=30))
        covered += row["k_low"] < 1e15 / 6000 < row["k_high"]
        accepted += row["first_order"]
    assert 85 <= covered <= 98 and accepted >= 96


def test_decay_after_an_induction_period_is_not_first_order():
    assert not fit_decay(make_dissociation_history(np.arange(5000, 5400, 10)))["first_order"]


def test_decay_without_events_or_on_a_ramp_has_no_rate_constant():
    assert fit_decay(make_dissociation_history([])).keys() & {"k", "k_high"} == {"k_high"}
    ramp = make_dissociation_history([100, 200, 300, 400])
    ramp.temperature = np.array([2000.0, 3000.0])
    assert fit_decay(ramp)["k_blank_reason"] == "the temperature varies"


def test_arrhenius_fit_recovers_the_activation_energy():
    histories = [make_pyrolysis_history(t, t, "ethane", 150) for t in (2100, 2500, 2900)]
    conversion = analyze_histories(*histories).conversion
    fit = conversion.arrhenius_fit
    assert abs(fit["Ea"] - EA) < fit["Ea_high"] - fit["Ea_low"] < 15
    assert conversion.decay_rows[1]["k"] == pytest.approx(compute_true_rate(2500), rel=0.25)


@pytest.mark.parametrize(
    ("name", "expected"),
    [("pyrene", {6: 4}), ("fluoranthene", {5: 1, 6: 3}), ("azulene", {5: 1, 7: 1}), ("nC8H18", {})],
)
def test_largest_cluster_has_the_known_rings(name, expected):
    history = make_history(["benzene", name, "CH4"])
    row = track_largest_cluster(history)[-1]
    assert {size: row[f"rings_{size}"] for size in range(3, 8) if row[f"rings_{size}"]} == expected
    assert row["c_h_ratio"] == row["carbon_atoms"] / (row["atoms"] - row["carbon_atoms"])


def test_incremental_ring_counts_equal_a_full_search():
    rng, graph, rings = np.random.default_rng(0), nx.empty_graph(14), RingTracker(np.full(14, 6))
    molecule, total = Molecule("", tuple(graph)), 0
    for step in range(240):
        bond = tuple(rng.choice(14, 2, replace=False).tolist())
        if graph.number_of_edges() > 20:
            bond = list(graph.edges)[rng.integers(21)]
        (graph.remove_edge if graph.has_edge(*bond) else graph.add_edge)(*bond)
        rings.toggle_bond(bond)
        if step % 4 == 0:
            expected = Counter(map(len, nx.chordless_cycles(graph, 7)))
            assert rings.count_rings(molecule) == expected
            total += expected.total()
    assert total > 100
