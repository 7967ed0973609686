"""Pooling, time scales, diluents and references, on boxes with scripted H2 dissociations."""

import numpy as np
import pytest

from firedamp import InputError
from firedamp.analysis.duplicate_runs import find_duplicate_runs
from support.histories import make_history
from support.pooling import (
    BREAK_FRAMES,
    OTHER_BREAK_FRAMES,
    generate_hydrogen_frames,
    run_analyze,
    write_dump,
)
from support.stored_files import rewrite_archive


@pytest.fixture(autouse=True)
def change_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("count", [61, 90])
def test_replicas_from_one_start_are_not_joined_into_one_run(count, tmp_path):
    files = (
        write_dump(tmp_path / "a", generate_hydrogen_frames(BREAK_FRAMES)),
        write_dump(tmp_path / "b", generate_hydrogen_frames(OTHER_BREAK_FRAMES, count)),
    )
    with pytest.raises(InputError, match="another run from the same start"):
        run_analyze(*files, out="both")


def test_pooled_runs_count_from_their_own_first_frames(tmp_path):
    run_analyze(write_dump(tmp_path / "a.dump", generate_hydrogen_frames(BREAK_FRAMES)), out="a")
    run_analyze(
        write_dump(
            tmp_path / "b.dump", generate_hydrogen_frames(OTHER_BREAK_FRAMES), first_step=10**6
        ),
        out="b",
    )
    summary = run_analyze("a", "b", out="both").summary
    assert (summary["time_ps"], summary["ignition_delay_ps"]) == pytest.approx((0.6, 0.42))


def test_a_run_is_not_pooled_with_its_own_start_or_with_sparse_frames(tmp_path):
    run_analyze(write_dump(tmp_path / "a.dump", generate_hydrogen_frames(BREAK_FRAMES)), out="a")
    with pytest.raises(InputError, match="twice"):
        run_analyze(
            "a",
            write_dump(tmp_path / "short.dump", generate_hydrogen_frames(BREAK_FRAMES, 30)),
            out="both",
        )
    with pytest.raises(InputError, match="whole pool"):
        run_analyze(
            "a",
            write_dump(
                tmp_path / "sparse.dump", generate_hydrogen_frames(OTHER_BREAK_FRAMES), stride=1000
            ),
            out="both",
        )


@pytest.mark.parametrize("count", [61, 30])
def test_copy_with_another_time_scale_is_a_duplicate(count, tmp_path):
    run_analyze(write_dump(tmp_path / "a.dump", generate_hydrogen_frames({0: 10, 1: 50})), out="a")
    copy = write_dump(
        tmp_path / "copy.dump", generate_hydrogen_frames({0: 10, 1: 50}, count), first_step=500
    )
    with pytest.raises(InputError, match=r"copy\.dump repeats a\.dump"):
        run_analyze("a", copy, out="both", timestep="0.12fs")


def test_a_run_without_events_is_not_counted_again(tmp_path):
    run_analyze(write_dump(tmp_path / "a.dump", generate_hydrogen_frames({})), out="a")
    with pytest.raises(InputError, match="twice"):
        run_analyze("a", "a", out="both")


def test_duplicate_without_positions_is_detected_by_formation_times():
    rng = np.random.default_rng(0)

    def make_pairing_history(time_indices):
        changes = sorted(
            [time_index, 2 * m, 2 * m + 1, 1] for m, time_index in enumerate(time_indices)
        )
        return make_history(["H"] * 24, changes)

    time_indices = rng.exponential(2000, (40, 12))
    replicas = [make_pairing_history(own_indices) for own_indices in time_indices]
    assert find_duplicate_runs(replicas) is None
    copy = make_pairing_history(1.5 * time_indices[7, :9] + 300)
    assert find_duplicate_runs([*replicas, copy]) == (replicas[7], copy)


def test_runs_at_nearly_one_temperature_share_a_window_beside_a_hotter_one(tmp_path):
    for delay, temperature in enumerate([3000, 3030, 4000]):
        dump = write_dump(tmp_path / "run.dump", generate_hydrogen_frames({0: 10 + delay}))
        run_analyze(dump, out=str(temperature), temperature=temperature)
    rates = run_analyze("3000", "3030", "4000", out="all").rates
    assert (list(rates["temperature_K"]), list(rates["count"])) == ([3015, 4000], [2, 1])


def test_an_event_on_the_edge_of_a_slice_keeps_its_exposure(tmp_path):
    frames = ([("H", 0, 0, 0), ("H", 4 if k >= 90 else 0.74, 0, 0)] for k in range(151))
    rates = run_analyze(write_dump(tmp_path / "run.dump", frames), out="ramp", ramp_to=4000).rates
    assert rates["count"].sum() == 1 and rates["k"].max() < 1e14


def test_transient_contact_in_the_first_frame_is_no_bond(tmp_path):
    def frames(distances):
        return ([("O", 0, 0, 0), ("O", 1.2, 0, 0), ("H", -d, 0, 0)] for d in distances)

    passing = run_analyze(
        write_dump(tmp_path / "a.dump", frames(1.75 + 0.3 * np.arange(20))), out="a"
    )
    assert passing.summary["initial"] == {"O2": 1, "H": 1} and not passing.summary["events"]
    vibrating = run_analyze(write_dump(tmp_path / "b.dump", frames([1.75] + [1] * 19)), out="b")
    assert vibrating.summary["initial"] == {"HO2": 1} and not vibrating.summary["events"]


@pytest.mark.parametrize(("spacing", "has_rates"), [(50, True), (60, False)])
def test_rate_constants_stop_past_frames_50_fs_apart(tmp_path, spacing, has_rates):
    results = run_analyze(
        write_dump(
            tmp_path / "a.dump", generate_hydrogen_frames(BREAK_FRAMES), stride=10 * spacing
        ),
        out="a",
    )
    (row,) = results.reactions.itertuples()
    assert (row.count, np.isfinite(row.k), bool(results.mechanism)) == (4, has_rates, has_rates)
    assert any(f"{spacing} fs apart" in note for note in results.summary["notes"]) != has_rates


@pytest.mark.parametrize(
    ("missing", "option"), [("frame_time", "`frame_time`"), ("cell", "`cell`")]
)
def test_either_a_missing_time_or_a_missing_cell_leaves_counts_only(tmp_path, missing, option):
    frames = (
        "".join(f"{s} {x} {y} {z}\n" for s, x, y, z in rows)
        for rows in generate_hydrogen_frames(BREAK_FRAMES)
    )
    (tmp_path / "a.xyz").write_text("".join(f"18\n\n{frame}" for frame in frames))
    options = {"timestep": None, "frame_time": "10fs", "cell": 60} | {missing: None}
    results = run_analyze("a.xyz", out="a", **options)
    (row,) = results.reactions.itertuples()
    assert (row.count, np.isnan(row.k), results.mechanism) == (4, True, None)
    assert any("counts only" in note and option in note for note in results.summary["notes"])


def test_restarted_run_gives_the_same_rates_and_reports_dropped_frames(tmp_path):
    frames = list(generate_hydrogen_frames(BREAK_FRAMES, 62))
    complete = run_analyze(write_dump(tmp_path / "whole.dump", frames[:-1]), out="whole")
    parts = (
        write_dump(tmp_path / "a.dump", frames[:21]),
        write_dump(tmp_path / "b.dump", frames[20:], 2000),
    )
    parts[1].write_text(parts[1].read_text()[:-50])
    joined = run_analyze(*parts, out="joined")
    assert joined.reactions.equals(complete.reactions)
    notes = " ".join(joined.summary["notes"])
    assert "b.dump repeats an earlier one" in notes and "b.dump is truncated" in notes


def test_fluctuating_bond_orders_make_no_events(tmp_path):
    with (tmp_path / "run.bonds").open("w") as file:
        for frame, order in enumerate(np.repeat([1.9, 0.9, 1.4, 0.6], 10)):
            file.write(f"# Timestep {100 * frame}\n# Number of particles 2\n")
            file.write("# Max number of bonds per atom 1 with coarse bond order cutoff 0.300\n")
            file.write("# id type nb id_1...id_nb mol bo_1...bo_nb abo nlp q\n")
            file.writelines(f"{n} 1 1 {3 - n} 0 {order} {order} 2 0\n" for n in (1, 2))
    summary = run_analyze("run.bonds", out="out", elements="O", cell="20").summary
    assert (summary["final"], summary["events"]) == ({"O2": 1}, 0)
    assert 'With `elements="O"`, the atoms are 2 O.' in summary["notes"][0]


def test_a_diluent_that_the_reference_lacks_collides_as_nitrogen(tmp_path):
    def compute_reference_rate(diluent):
        water = [("O", 0, 9, 9), ("H", 1, 9, 9), ("H", 0, 10, 9)]
        gas = water + [
            (e, x + 1.1 * k, 20, 20) for x in range(0, 50, 5) for k, e in enumerate(diluent)
        ]
        oxygen = [("O", 0, 0, 0), ("O", 1.2, 0, 0)]
        frames = ([*gas, *oxygen, ("H", -1 if k > 9 else -4, 0, 0)] for k in range(30))
        results = run_analyze(write_dump(tmp_path / "run.dump", frames), out=diluent[0])
        return results.reactions["k_reference"][0]

    assert compute_reference_rate(["He"]) == pytest.approx(
        compute_reference_rate(["N", "N"]), rel=1e-3
    )


def test_invalid_reference_is_rejected_with_its_cause(tmp_path):
    dump = write_dump(tmp_path / "run.dump", generate_hydrogen_frames(BREAK_FRAMES))
    text = run_analyze(dump, out="good").mechanism.read_text(encoding="utf-8")
    latin = text.replace("model: NASA7", "model: NASA7\n    source: Müller")
    (tmp_path / "latin.yaml").write_bytes(latin.encode("latin-1"))
    for reference, cause in ("gri30", "gri30.yaml"), ("good", "neither"), ("latin.yaml", "UTF-8"):
        with pytest.raises(InputError, match=cause):
            run_analyze(dump, out="bad", reference=reference)


def test_renumbered_copy_without_positions_is_a_duplicate():
    time_indices = np.random.default_rng(0).integers(1, 1000, (2, 12))

    def make_copy(own_indices, order):
        changes = [
            [time_index, *sorted(order[2 * m : 2 * m + 2]), 1]
            for m, time_index in enumerate(own_indices)
        ]
        history = make_history(["H"] * 24, sorted(changes))
        history.time_indices = np.arange(1001)
        return history

    original, replica = (make_copy(own_indices, list(range(24))) for own_indices in time_indices)
    copy = make_copy(time_indices[0], np.random.default_rng(1).permutation(24).tolist())
    assert find_duplicate_runs([original, replica, copy]) == (original, copy)


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ({"lifetime": "30fs"}, '`lifetime="50fs"` and a.dump with `lifetime="30fs"`'),
        ({"form_at": 1.3}, "`form_at=1.25` and a.dump with `form_at=1.3`"),
        ({"break_at": 1.8}, "`break_at=1.65` and a.dump with `break_at=1.8`"),
    ],
)
def test_only_analyses_with_equal_thresholds_are_pooled(tmp_path, option, cause):
    run_analyze(
        write_dump(tmp_path / "a.dump", generate_hydrogen_frames(BREAK_FRAMES)), out="a", **option
    )
    other = write_dump(tmp_path / "b.dump", generate_hydrogen_frames(OTHER_BREAK_FRAMES))
    with pytest.raises(InputError, match=cause):
        run_analyze("a", other, out="both")
    assert run_analyze("a", other, out="both", **option).summary["events"] == 8


def test_analysis_without_stored_thresholds_is_pooled_with_a_note(tmp_path):
    run_analyze(write_dump(tmp_path / "a.dump", generate_hydrogen_frames(BREAK_FRAMES)), out="a")
    rewrite_archive(
        tmp_path / "a/analysis.npz", lambda header, _: header["runs"][0].pop("bond_thresholds")
    )
    summary = run_analyze(
        "a",
        write_dump(tmp_path / "b.dump", generate_hydrogen_frames(OTHER_BREAK_FRAMES)),
        out="both",
    ).summary
    assert summary["events"] == 8
    assert any("a.dump does not record `form_at`" in note for note in summary["notes"])
