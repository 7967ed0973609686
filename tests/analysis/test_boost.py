"""Rates and delays on the clock of a hyperdynamics run."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from firedamp.analysis.history_io import load_histories, save_histories
from firedamp.analysis.thermal_exposure import BOOSTED
from firedamp.kinetics.bundled_references import GRI
from firedamp.kinetics.reference import ReferenceMechanism
from firedamp.kinetics.run_analysis import RunAnalysis
from firedamp.report.result_writer import write_tables
from support.histories import make_history


def analyze_boosted(boosts, inert_hydrogen_count=0):
    """One H2 splits at 4.5 ps of MD and the other at 6.5 ps; then an H adds to O2 at 8.5 ps."""
    changes = [(4500, 0, 1, 0), (6500, 2, 3, 0), (8500, 0, 4, 1)]
    steps, times_fs = np.arange(0, 10_001, 1000), np.append(0, np.cumsum(boosts)) * 1000.0
    history = replace(
        make_history(["H2", "H2", "O2", *["H2"] * inert_hydrogen_count], changes),
        time_indices=steps,
        steps=steps,
        volume=np.full(11, 500.0),
        temperature=np.full(11, 1500.0),
        physical_times_fs=times_fs,
    )
    analysis = RunAnalysis([history], ReferenceMechanism(GRI))
    return analysis, {row["equation"]: row for row in analysis.reaction_rows}


def test_scission_has_a_physical_rate_and_association_has_none(tmp_path):
    analysis, rows = analyze_boosted([1e6] * 10)
    assert rows["H2 => H + H"]["k"] == pytest.approx(2 / (4.5e-6 + 6.5e-6))
    assert "k" not in rows["O2 + H => HO2"]
    assert rows["O2 + H => HO2"]["k_blank_reason"] == BOOSTED
    summary = analysis.summary
    assert (summary["time_ps"], summary["md_time_ps"], summary["boost"]) == (1e7, 10, 1e6)
    assert summary["ignition_delay_ps"] == 4.5e6  # no radical was present before
    assert any("collisions of radicals" in note for note in summary["notes"])

    save_histories(tmp_path / "analysis.npz", analysis.histories)
    assert load_histories(tmp_path / "analysis.npz")[0].get_times(4500) == 4.5e6


def test_boost_before_the_first_radical_distorts_nothing():
    analysis, rows = analyze_boosted([1e6] * 4 + [1] * 6)
    assert rows["O2 + H => HO2"].get("k_blank_reason") != BOOSTED
    assert not any("collisions of radicals" in note for note in analysis.notes)


@pytest.mark.parametrize(("late_boost", "is_reliable"), [(1, True), (1e6, False)])
def test_run_length_bounds_the_delay_only_if_radicals_were_not_boosted(late_boost, is_reliable):
    analysis, _ = analyze_boosted([1e6] * 4 + [late_boost] * 6, inert_hydrogen_count=4)
    (group,) = analysis.condition_groups
    assert group.delays == [None]
    assert group.has_reliable_delays == is_reliable


def test_events_keep_their_intervals_after_a_long_boosted_wait(tmp_path):
    analysis, _ = analyze_boosted([1e9] * 4 + [1] * 6)
    write_tables(tmp_path, analysis)
    times_ps = pd.read_csv(tmp_path / "events.csv")["time_ps"]
    assert (times_ps - 4e9).tolist() == pytest.approx([0.5, 2.5, 4.5], abs=1e-5)


def test_relaxation_takes_md_time():
    (history,) = analyze_boosted([1] * 5 + [1e3] * 5)[0].histories
    assert history.convert_md_duration(4500, 1.0) == pytest.approx(0.5 + 500)
    assert history.convert_md_duration(9500, 1.0) == pytest.approx(500 + 0.5)
