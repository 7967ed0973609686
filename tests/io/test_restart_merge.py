import gzip

import numpy as np
import pytest

from firedamp.io.trajectories import Trajectory
from firedamp.utils.errors import InputError
from support.trajectory_files import assert_frames_match, format_bonds_file, format_dump, format_xyz

EACH_FORMAT = pytest.mark.parametrize("write", [format_dump, format_xyz, format_bonds_file])


def get_steps(frames):
    return [frame.step for frame in frames]


@EACH_FORMAT
def test_duplicate_frame_at_restart_counts_once(read_run, write):
    frames, notes = read_run(write([0, 10]), write([10, 20]), write([20]), write([30]))
    np.testing.assert_equal(frames, read_run(write([0, 10, 20, 30]))[0])
    assert "Frame 1 of" in notes and "part-b repeats an earlier one, as do 1 more" in notes


@EACH_FORMAT
def test_file_truncated_at_any_byte_gives_complete_frames(read_run, write):
    complete_text, last = write([0, 10]), write([20])
    expected, _ = read_run(complete_text + last)
    end_of_last_row = len(last.rstrip("# \n"))
    last_token = last.rindex(" ", 0, end_of_last_row) + 1
    for length in range(len("# T"), last_token + 1):
        frames, notes = read_run(complete_text + last[:length])
        np.testing.assert_equal(frames, expected[:2])
        assert "Frame 3 of" in notes and "is truncated" in notes


def test_truncation_within_last_number_is_reported(read_run):
    frames, notes = read_run(format_dump()[:-3])
    assert len(frames) == 3 and "Frame 3 of" in notes and "may be truncated" in notes


def test_truncated_compressed_file_gives_complete_frames(read_run):
    frames, notes = read_run(gzip.compress(format_dump().encode(), compresslevel=0)[:-30])
    assert_frames_match(frames, [0, 10])
    assert notes.count("is truncated") == 1


@pytest.mark.parametrize("write", [format_dump, format_bonds_file])
@pytest.mark.parametrize("lost_bytes", [5, 12, 40])
def test_restart_appended_after_truncated_frame_is_read(read_run, write, lost_bytes):
    frames, notes = read_run(write([0, 10, 20])[:-lost_bytes] + write([10, 20, 30]))
    np.testing.assert_equal(frames, read_run(write([0, 10, 20, 30]))[0])
    assert "is truncated" in notes and "repeats" in notes


@pytest.mark.parametrize("stub", ["", "ITEM: TIMESTEP\n20\nITEM: NUM"])
def test_restart_without_complete_frame_is_skipped(read_run, stub):
    frames, notes = read_run(format_dump([0, 10]), stub, format_dump([20]))
    assert_frames_match(frames)
    assert "part-b is truncated" in notes


def test_restart_from_checkpoint_supersedes_later_frames(read_run):
    superseded_text = format_dump([91, 92], shift=-70)
    frames, notes = read_run(format_dump([0, 10]) + superseded_text, format_dump([10, 20]))
    assert_frames_match(frames)
    assert "restarts from step 10, so it replaces the 2 later frames" in notes


def test_steps_are_offset_after_counter_reset(read_run):
    second, third = format_dump([10, 20, 30], shift=-10, shuffle=True), format_dump([40], shift=-10)
    frames, notes = read_run(format_dump([0, 10]), second, third)
    assert_frames_match(frames, [0, 10, 20, 30, 40])
    assert get_steps(frames) == [0, 10, 20, 30, 40] and "resets the step counter" in notes


@pytest.mark.parametrize("restart", [[10, 20, 30], [20, 30]])
def test_time_is_offset_when_restart_resets_it(read_run, restart):
    def format_timed_dump(steps):
        frames = (f"ITEM: TIME\n{(step - steps[0]) / 4}\n{format_dump([step])}" for step in steps)
        return "ITEM: UNITS\nreal\n" + "".join(frames)

    frames, _ = read_run(format_timed_dump([0, 10]), format_timed_dump(restart))
    assert [frame.time_fs for frame in frames] == [0, 2.5, 5, 7.5]


def test_duplicate_file_counts_once(read_run):
    assert_frames_match(read_run(format_dump(), format_dump())[0])


@pytest.mark.parametrize("second", [format_dump([0, 10]), format_dump([50, 60], shift=-30)])
def test_files_out_of_order_or_of_another_run_are_rejected(read_run, second):
    with pytest.raises(InputError, match=r"Frame 1 of .*part-b goes back from step 30"):
        read_run(format_dump([20, 30]), second)


def test_constant_step_is_ignored(read_run):
    frames, notes = read_run("".join(format_dump([step], shift=-step) for step in (0, 10, 20)))
    assert_frames_match(frames)
    assert get_steps(frames) == [None] * 3 and not notes


@pytest.mark.parametrize(
    ("write", "names", "reordered"),
    [
        (format_dump, ["ch4.0", "ch4.20", "ch4.100"], True),
        (format_xyz, ["part8", "part9", "part10"], True),
        (format_dump, ["2000K", "3000K", "900K"], False),
        (format_xyz, ["t0.25", "t0.5", "t0.75"], False),
    ],
)
def test_numbered_files_are_sorted_numerically(tmp_path, write, names, reordered):
    for name, step in zip(names, [0, 20, 100], strict=True):
        (tmp_path / name).write_text(write([step]))
    trajectory = Trajectory(sorted(tmp_path.iterdir()), elements="C,H,O")
    assert_frames_match(list(trajectory), [0, 20, 100])
    assert any("order of the numbers" in note for note in trajectory.notes) == reordered
