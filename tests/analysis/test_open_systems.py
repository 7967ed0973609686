"""Trajectories in which atoms are inserted or deleted, and selections of frames."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

import firedamp
from firedamp.analysis.exposure import Exposure
from firedamp.analysis.history_io import load_histories, save_histories
from firedamp.analysis.lineage import trace_molecule
from firedamp.analysis.populations import Populations
from firedamp.analysis.trajectory_analysis import TrajectoryOptions, analyze_trajectory_files
from firedamp.io.trajectories import parse_frame_selection
from firedamp.utils.errors import InputError
from support.common import ROOT

FIXTURE = ROOT / "tests/fixtures/deleted_h2.dump"
FRAME_FS = 20.0
OPTIONS = TrajectoryOptions(
    timestep_fs=None,
    frame_time_fs=FRAME_FS,
    temperature=3000,
    ramp_to=None,
    form_at=1.25,
    break_at=1.65,
    lifetime_fs=50,
)


def make_site(index, symbols, length):
    """Return the rows of up to two atoms on site `index` of a grid, with ids from that index."""
    x, y, z = 8.0 * np.array([index % 4, index // 4 % 4, index // 16]) + 1
    return [(2 * index + 1 + i, s, x + i * length, y, z) for i, s in enumerate(symbols)]


def read_history(directory, frames, selection=None, *, has_ids=True):
    text = ""
    for step, rows in enumerate(frames):
        if has_ids:
            text += f"ITEM: TIMESTEP\n{step}\nITEM: NUMBER OF ATOMS\n{len(rows)}\n"
            text += "ITEM: BOX BOUNDS pp pp pp\n" + "0 32\n" * 3 + "ITEM: ATOMS id element x y z\n"
        else:
            text += f"{len(rows)}\n\n"
        text += "".join(" ".join(map(str, row[not has_ids :])) + "\n" for row in rows)
    (path := directory / "run.txt").write_text(text)
    selection = parse_frame_selection(selection)
    return analyze_trajectory_files([path], OPTIONS, 1, lambda _: None, frames=selection)


def get_counts(history):
    populations = Populations([history])
    return {n: populations.get_counts(n, populations.times).tolist() for n in populations.names}


def test_deleted_hydrogen_leaves_the_populations_without_a_reaction(tmp_path):
    summary = firedamp.analyze(FIXTURE, timestep="0.1fs", out=tmp_path).summary
    assert (summary["initial"], summary["final"]) == ({"O2": 1, "H2": 1}, {"O2": 1})
    assert (summary["events"], summary["ignition_delay_ps"]) == (0, None)
    assert any("lost 1 H2" in note for note in summary["notes"])
    assert pd.read_csv(tmp_path / "species.csv")["H2"].tolist() == [1] * 6 + [0] * 6


@pytest.mark.parametrize("seed", range(3))
def test_populations_events_and_exposure_follow_random_transfers(tmp_path, seed):
    rng, frames, counts, reaction_count = np.random.default_rng(seed), [], [], 0
    geometries = {"": ("", 0), "H2": ("HH", 0.74), "O2": ("OO", 1.21), "H": ("HH", 4.0)}
    states = rng.choice(["", "H2", "O2"], 24).tolist()
    for index in range(80):
        for site in np.flatnonzero(rng.random(24) < 0.1) if 0 < index < 74 else ():
            if states[site] == "H2" and rng.random() < 0.5 and len(frames) > 1:
                states[site], reaction_count = "H", reaction_count + 1
            else:  # the ids of an empty site are used again, also for another element
                states[site] = "" if states[site] else str(rng.choice(["H2", "O2"]))
        frames.append([row for i, s in enumerate(states) for row in make_site(i, *geometries[s])])
        counts.append(Counter(states))
    history = read_history(tmp_path, frames)
    save_histories(tmp_path / "analysis.npz", [history])
    expected = {n: [(1 + (n == "H")) * row[n] for row in counts] for n in ("H2", "O2", "H")}
    for one in history, *load_histories(tmp_path / "analysis.npz"):
        assert get_counts(one) == expected
        equations = [str(event.reaction) for event in one.species_tracker.events]
        assert equations == ["H2 => H + H"] * reaction_count
        exposure = Exposure([one]).get_reactant_exposure(("H2",)).sum()
        assert exposure == pytest.approx(sum(expected["H2"][:-1]) * FRAME_FS * 1e-15, abs=1e-20)


def test_atom_that_is_deleted_from_a_molecule_is_no_dissociation(tmp_path):
    pair = make_site(0, "OH", 0.97)
    history = read_history(tmp_path, [pair] * 5 + [pair[:1]] * 5)
    assert get_counts(history) == {"OH": [1] * 5 + [0] * 5, "O": [0] * 5 + [1] * 5}
    assert not history.species_tracker.events


def test_product_that_is_deleted_at_once_is_counted_and_traced(tmp_path):
    argon, apart, bonded = make_site(1, ["Ar"], 0), make_site(0, "HH", 4), make_site(0, "HH", 0.74)
    history = read_history(tmp_path, [argon + apart] * 5 + [argon + bonded] + [argon] * 5)
    assert [str(event.reaction) for event in history.species_tracker.events] == ["H + H => H2"]
    assert get_counts(history)["H2"] == [0] * 5 + [1] + [0] * 5
    assert trace_molecule([history], "H2", None, detours=False).fate.equation == "H2 => (deleted)"


def test_renumbered_atoms_are_rejected(tmp_path):
    rows = [(0, "O", 28, 28, 28)] + [row for i in range(8) for row in make_site(i, "OO", 1.21)]
    frames = [[(i + 1, *row[1:]) for i, row in enumerate(rows[start:])] for start in (0, 0, 1, 1)]
    with pytest.raises(InputError, match=r"Frame 3 .* renumbered"):
        read_history(tmp_path, frames)


def test_without_ids_atoms_can_be_appended_but_not_deleted(tmp_path):
    frames = [make_site(0, "OO", 1.21)] * 3 + [make_site(0, "OO", 1.21) + make_site(1, "HH", 0.74)]
    assert get_counts(read_history(tmp_path, frames, has_ids=False))["H2"] == [0, 0, 0, 1]
    with pytest.raises(InputError, match=r"Frame 2 .* Without atom ids"):
        read_history(tmp_path, frames[::-1], has_ids=False)
    assert get_counts(read_history(tmp_path, frames[::-1], "1:", has_ids=False)) == {"O2": [1] * 3}


@pytest.mark.parametrize("selection", ["4:", ":7", "2:11:3", "-5:-1", " ::2"])
def test_selected_frames_keep_their_times_and_steps(tmp_path, selection):
    frames = [make_site(0, "HH", 0.74 if index < 6 else 4) for index in range(12)]
    history = read_history(tmp_path, frames, selection)
    indices = range(12)[slice(*(int(n) if n.strip() else None for n in selection.split(":")))]
    assert history.steps.tolist() == list(indices)
    np.testing.assert_allclose(history.get_times(history.time_indices), np.array(indices) * 0.02)
    assert Populations([history]).initial == ({"H2": 1} if indices[0] < 6 else {"H": 2})


@pytest.mark.parametrize(
    ("selection", "message"),
    [("5", "START:STOP"), ("::0", "positive"), ("::-1", "positive"), ("12:", "selects no frame")],
)
def test_invalid_selection_is_rejected(tmp_path, selection, message):
    with pytest.raises(InputError, match=message):
        firedamp.analyze(FIXTURE, frames=selection, out=tmp_path / "out")
