"""Exposures, rate constants and Arrhenius fits, against known values."""

from collections import Counter

import cantera as ct
import numpy as np
import pytest
from scipy import optimize, stats

import firedamp
from firedamp.analysis.exposure import Exposure
from firedamp.analysis.statistics import GAS_CONSTANT, estimate_rate_constant, fit_arrhenius
from support.histories import make_history, parse_reaction
from support.synthetic import (
    AVOGADRO,
    FRAME_INTERVAL_FS,
    ScriptedTrajectory,
    simulate_gillespie,
    split_equation,
)


def test_the_intervals_cover_known_rate_constants():
    true_constants = {"H2 => H + H": 6e10, "C + N => CN": 2e14, "O + O => O2": 1e14}
    start, rng = {"H2": 12, "C": 12, "N": 15, "O": 20}, np.random.default_rng(0)
    covered, total_counts, total_exposures = Counter(), Counter(), Counter()
    for _ in range(400):
        atoms = {"H2": iter(range(24)), "C": iter(range(24, 36)), "N": iter(range(36, 51))}
        atoms["O"], changes = iter(range(51, 71)), []
        for time, equation in simulate_gillespie(start, true_constants, 50_000, 10_000, rng):
            names = split_equation(equation)[0]
            pair = [next(atoms[name]) for name in (names[0], names[-1])]
            changes.append([np.ceil(time), *pair, len(names) == 2])
        exposure = Exposure([make_history(Counter(start).elements(), changes)])
        for equation, k in true_constants.items():
            count = exposure.get_event_counts(parse_reaction(equation)).sum()
            run_exposure = exposure.get_reactant_exposure(parse_reaction(equation).reactants).sum()
            _, low, high = estimate_rate_constant(count, run_exposure)
            covered[equation] += low <= k <= high
            total_counts[equation] += count
            total_exposures[equation] += run_exposure
    for equation, k in true_constants.items():
        assert 0.9 <= covered[equation] / 400 < 0.98
        assert total_counts[equation] / total_exposures[equation] == pytest.approx(k, rel=0.06)


def test_the_interval_is_the_exact_poisson_one():
    _, low, high = estimate_rate_constant(7, 1.0)
    assert [stats.poisson.sf(6, low), stats.poisson.cdf(7, high)] == pytest.approx([0.05, 0.05])
    assert estimate_rate_constant(0, 2.0) == pytest.approx((0, 0, -np.log(0.05) / 2))


def test_exposure_follows_the_volume_and_runs_past_the_last_event(tmp_path):
    script = ScriptedTrajectory({"CH4": 3, "OH": 2}, sites=3)
    script.add_frames(1000)
    script.react("CH4 + OH => CH3 + H2O")
    script.add_frames(3010)
    dump = script.write_dump(tmp_path / "a.dump", expansion=3)
    (row,) = firedamp.analyze(dump, timestep="0.25fs", out=tmp_path).reactions.itertuples()
    # V = V₀ (1 + t / 2 ps), with 3 × 2 pairs until 1 ps and 2 × 1 until 4 ps.
    exposure = 2e-12 * (6 * np.log(1.5) + 2 * np.log(2)) / (AVOGADRO * script.edge**3 * 1e-24)
    assert row.k == pytest.approx(1 / exposure, rel=1e-4)


def test_arrhenius_fit_maximizes_the_likelihood_and_covers_the_true_value():
    rng, temperature = np.random.default_rng(0), np.linspace(2000, 4000, 9)
    exposure, inverse = rng.uniform(1e-10, 1e-9, 9), 1 / (GAS_CONSTANT * temperature)
    samples = rng.poisson(exposure * 1e14 * np.exp(-50 * inverse), (400, 9))
    fits = [fit_arrhenius(counts, exposure, temperature) for counts in samples]
    assert np.mean([fit.Ea_low < 50 < fit.Ea_high for fit in fits]) == pytest.approx(0.9, abs=0.04)

    def compute_negative_log_likelihood(x):
        return -stats.poisson.logpmf(samples[0], exposure * np.exp(x[0] - x[1] * inverse)).sum()

    best = optimize.minimize(compute_negative_log_likelihood, [32, 50], method="Nelder-Mead").x
    assert [np.log(fits[0].A), fits[0].Ea] == pytest.approx(best, rel=1e-3)
    only_hottest = np.eye(9, dtype=int)[-1] * 20
    assert fit_arrhenius(only_hottest, exposure, temperature) is None
    assert 0 < fit_arrhenius(only_hottest, exposure, temperature, prior=50).Ea < 400


def test_a_ramp_gives_rates_by_window_and_their_slope(tmp_path):
    script, remaining = ScriptedTrajectory({"H2": 150}, sites=7), 150
    for temperature in np.linspace(2000, 4000, 300):
        for _ in range(
            script.rng.binomial(remaining, 1e-14 * 2e14 * np.exp(-40 / GAS_CONSTANT / temperature))
        ):
            script.react("H2 => H + H")
            remaining -= 1
        script.add_frames(FRAME_INTERVAL_FS)
    options = {"timestep": "0.25fs", "temperature": 2000, "ramp_to": 4000}
    results = firedamp.analyze(script.write_dump(tmp_path / "a.dump"), **options, out=tmp_path)
    (fit,) = results.reactions.itertuples()
    assert np.isnan(fit.k)
    assert fit.Ea == pytest.approx(40, abs=fit.Ea_high - fit.Ea_low)
    windows = results.rates
    assert windows["count"].sum() == fit.count
    expected = 2e14 * np.exp(-40 / GAS_CONSTANT / windows["temperature_K"])
    assert ((windows["k_low"] < expected) & (expected < windows["k_high"])).sum() >= 6
    energy = ct.Solution(tmp_path / "md_fit.yaml").reaction(0).rate.activation_energy
    assert energy == pytest.approx(fit.Ea * 4.184e6)
    assert "arrhenius" in results.figures


@pytest.mark.parametrize(("other", "windows"), [(3040, [3020]), (3100, [3000, 3100])])
def test_runs_share_a_window_only_at_nearly_one_temperature(other, windows):
    exposure = Exposure(
        [make_history(["H2"], temperature=temperature) for temperature in (3000, other)]
    )
    assert [window.temperature for window in exposure.windows] == windows
