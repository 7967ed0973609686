"""Bands, ignition delays and Arrhenius fits, on pools whose true rates are known."""

import cantera as ct
import numpy as np
import pytest
from scipy import stats

from firedamp.analysis.statistics import compute_mean_interval, fit_arrhenius
from firedamp.kinetics.reference import ReferenceMechanism
from firedamp.kinetics.run_analysis import RunAnalysis
from support.replica_pools import (
    EA,
    MOLECULE_COUNT,
    TEMPERATURES,
    A,
    compute_true_rate,
    make_dissociation_history,
    publish_analysis,
    publish_known_pool,
)


@pytest.fixture(scope="module")
def pool(tmp_path_factory):
    return publish_known_pool(tmp_path_factory.mktemp("pool"))


def test_arrhenius_fit_recovers_the_true_parameters_and_runs_in_cantera(pool):
    (fit,) = pool.reactions.itertuples()
    assert fit.Ea == pytest.approx(EA, abs=fit.Ea_high - fit.Ea_low)
    assert abs(np.log(fit.A / A)) < np.log(fit.A_high / fit.A_low) < 1.5
    gas = ct.Solution(pool.folder / "md_fit.yaml")
    for temperature in 2750, 3800:
        gas.TPX = temperature, ct.one_atm, "H2:1"
        reactor = ct.IdealGasReactor(gas, energy="off", clone=False)
        ct.ReactorNet([reactor]).advance(1 / compute_true_rate(temperature))
        assert reactor.phase.mass_fraction_dict()["H2"] == pytest.approx(np.exp(-1), rel=0.15)


def test_confidence_bands_contain_the_true_decay(pool):
    curves = pool.curves.query("species == 'H2' and time_ps > 0")
    expected = MOLECULE_COUNT * np.exp(
        -compute_true_rate(curves["temperature_K"]) * curves["time_ps"] * 1e-12
    )
    assert expected.between(curves["low"], curves["high"])[expected > 2].mean() > 0.75
    assert (curves["high"] - curves["low"]).max() < 0.25 * MOLECULE_COUNT


def test_ignition_delays_are_given_by_temperature(pool):
    assert pool.summary["ignition_delay_ps"] is None
    for row in pool.ignition[1:].itertuples():
        delays = pool.runs.query(f"temperature_K == {row.temperature_K}")["ignition_delay_ps"]
        interval = stats.t.interval(0.9, 5, delays.mean(), stats.sem(delays))
        assert (row.low_ps, row.high_ps, row.median_ps) == pytest.approx(
            (*interval, delays.median())
        )
        assert row.mean_ps == pytest.approx(
            1e12 * np.log(2) / compute_true_rate(row.temperature_K), rel=0.3
        )


def test_the_reference_is_fitted_as_the_events_are(pool, tmp_path):
    reanalysis = RunAnalysis(
        pool._analysis.histories, ReferenceMechanism(pool.folder / "md_fit.yaml")
    )
    (row,) = reanalysis.reaction_rows
    assert (row["A_reference"], row["Ea_reference"]) == pytest.approx(
        (row["A"], row["Ea"]), rel=1e-4
    )


@pytest.mark.parametrize(("end", "median"), [(9000, 2.0), (1500, None)])
def test_a_run_that_never_ignites_leaves_no_mean(end, median):
    runs = [
        make_dissociation_history([1000], 2),
        make_dissociation_history([2000], 2),
        make_dissociation_history([], 2, duration=end),
    ]
    analysis = RunAnalysis(runs, ReferenceMechanism("h2o2.yaml"))
    (row,) = analysis.summary["ignition"]
    assert (row["ignited"], row["mean_ps"], row["median_ps"]) == (2, None, median)
    assert analysis.groups[0].compute_mean_counts("H2", np.array([0.5, 10]))[0].tolist() == [2, 1]


def test_different_runs_are_not_averaged_and_names_are_escaped(tmp_path):
    runs = [
        make_dissociation_history([1000], 2),
        make_dissociation_history([2000], 2),
        make_dissociation_history([3000], 3),
    ]
    runs[2].name = "=1+1"
    results = publish_analysis(tmp_path, RunAnalysis(runs, ReferenceMechanism("h2o2.yaml")))
    assert results.ignition["runs"].tolist() == [2, 1]
    assert "\n3,'=1+1," in (tmp_path / "runs.csv").read_text()


def test_the_intervals_of_means_and_of_the_factor_cover_the_truth():
    rng, temperature = np.random.default_rng(0), np.array(TEMPERATURES, float)
    _, low, high = compute_mean_interval(rng.poisson(20, (5, 4000)).astype(float))
    assert np.mean((low < 20) & (high > 20)) == pytest.approx(0.9, abs=0.02)
    exposure = np.full(4, 5e-11)
    samples = rng.poisson(exposure * compute_true_rate(temperature), (1000, 4))
    fits = [fit_arrhenius(counts, exposure, temperature) for counts in samples]
    assert np.mean([fit.A_low < A < fit.A_high for fit in fits]) == pytest.approx(0.9, abs=0.03)
