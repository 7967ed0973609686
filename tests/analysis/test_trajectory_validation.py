"""Cells, coordinates and atom labels that `analyze` must reject, and those it must accept."""

import re
from functools import cache

import ase.build
import ase.io
import numpy as np
import pytest
from ase import Atoms

import firedamp
from firedamp import InputError
from firedamp.analysis.duplicate_runs import find_duplicate_runs
from firedamp.analysis.trajectory_analysis import TrajectoryOptions, analyze_trajectory
from firedamp.chemistry.bond_criteria import DEFAULT_CRITERIA
from firedamp.io.trajectories import Trajectory
from firedamp.utils.progress import ignore_progress
from support.common import ROOT
from support.synthetic import ScriptedTrajectory

EDGE = 16.14255  # Å, of the fixture: 2 ps of burning methane, with frames 10 fs apart
SHEARED_CELL = EDGE * np.array([[1, 0, 0], [1, 1, 0], [0, 0, 1]])  # the same lattice


@cache
def load_run():
    """Return the atomic numbers and the wrapped and unwrapped positions [frame, atom, 3]."""
    frames = ase.io.read(ROOT / "tests" / "fixtures" / "methane_72_atoms.extxyz.gz", ":")
    wrapped = np.array([atoms.positions for atoms in frames])
    return frames[0].numbers, wrapped, np.unwrap(wrapped, period=EDGE, axis=0)


def write_xyz(path, labels, frames, comment=""):
    labels = labels if isinstance(labels[0], str) else Atoms(labels).get_chemical_symbols()
    template = f"{len(labels)}\n{comment}\n" + "".join(f"{s} %.4f %.4f %.4f\n" for s in labels)
    path.write_text("".join(template % tuple(np.ravel(frame)) for frame in frames))
    return path


@pytest.fixture
def read_history(tmp_path):
    def read(labels, frames, cell=None, frame_time_fs=10, comment="", elements=None):
        path = write_xyz(tmp_path / "run.xyz", labels, frames, comment)
        unset = dict.fromkeys(["timestep_fs", "temperature", "ramp_to"])
        thresholds = {
            "form_at": DEFAULT_CRITERIA.formation_ratio,
            "break_at": DEFAULT_CRITERIA.breaking_ratio,
            "lifetime_fs": DEFAULT_CRITERIA.lifetime,
        }
        options = TrajectoryOptions(frame_time_fs=frame_time_fs, **thresholds, **unset)
        trajectory = Trajectory([path], cell=cell, elements=elements)
        return analyze_trajectory(trajectory, path.name, options, 1, ignore_progress)

    return read


def count_events(history):
    return sum(not event.reaction.is_exchange for event in history.species_tracker.events)


@pytest.mark.parametrize("stride", [1, 10])
@pytest.mark.parametrize("cell", [None, 15.5, 30.5, "16.14,16.14,17"])
def test_wrong_cell_is_rejected_with_the_true_one(read_history, cell, stride):
    numbers, wrapped, _ = load_run()
    with pytest.raises(InputError, match="jumps imply `cell=") as caught:
        read_history(numbers, wrapped[::stride], cell, 10 * stride)
    implied = re.search(r'imply `cell="(\S+)"`\.$', str(caught.value))[1]
    np.testing.assert_allclose(np.array(implied.split(","), float), EDGE, atol=0.12)
    history = read_history(numbers, wrapped, implied)
    assert count_events(history) == count_events(read_history(numbers, wrapped, EDGE)) == 13


def test_missing_cell_is_inferred_and_gives_counts_only(tmp_path):
    numbers, wrapped, _ = load_run()
    path = write_xyz(tmp_path / "run.xyz", numbers, wrapped)
    inferred, given = (
        firedamp.analyze(path, frame_time="10fs", cell=cell, threads=1, out=tmp_path / str(cell))
        for cell in (None, EDGE)
    )
    assert inferred.events["equation"].equals(given.events["equation"])
    assert inferred.reactions["k"].isna().all()
    assert re.search(r'as with `cell="16\.1', " ".join(inferred.summary["notes"]))


def test_wrong_cell_in_the_file_is_rejected(read_history):
    numbers, wrapped, _ = load_run()
    with pytest.raises(InputError, match=r'Correct the cell in the file.*`cell="16\.[12]'):
        read_history(numbers, wrapped, comment='Lattice="17 0 0 0 17 0 0 0 17"')


def test_missing_triclinic_cell_is_rejected_and_the_true_one_accepted(read_history):
    numbers, wrapped, _ = load_run()
    frames = wrapped @ np.linalg.inv(SHEARED_CELL) % 1 @ SHEARED_CELL
    with pytest.raises(InputError, match="has no periodic cell"):
        read_history(numbers, frames)
    assert (
        count_events(read_history(numbers, frames, [EDGE, 2**0.5 * EDGE, EDGE, 90, 90, 45])) == 13
    )


@pytest.mark.parametrize("stride", [1, 3, 10, 40])
def test_true_cell_is_accepted_however_the_atoms_are_wrapped(read_history, stride):
    numbers, wrapped, unwrapped = load_run()
    images = np.repeat(np.floor(unwrapped[::20] / EDGE), 20, axis=0)  # as LAMMPS wraps: seldom
    counts = {
        count_events(read_history(numbers, frames[::stride], EDGE, 10 * stride))
        for frames in (wrapped, unwrapped, unwrapped - EDGE * images)
    }
    assert len(counts) == 1


@pytest.mark.parametrize(
    ("cell", "cause"),
    [(18, "overlap through periodic images"), (None, "bonded to periodic images")],
)
def test_wrong_cell_is_rejected_for_unwrapped_coordinates(read_history, cell, cause):
    numbers, _, unwrapped = load_run()
    with pytest.raises(InputError, match=cause):
        read_history(numbers, unwrapped, cell)


def test_one_molecule_that_crosses_a_face_needs_its_cell(read_history):
    water = ase.build.molecule("H2O")
    frames = [(water.positions + np.array([5, 8 + 0.1 * k, 5])) % 10 for k in range(40)]
    for cell in None, 12:
        with pytest.raises(InputError, match=r"\(0\.00, 10\.00, 0\.00\)"):
            read_history(water.numbers, frames, cell)
    assert count_events(read_history(water.numbers, frames, 10)) == 0


@pytest.mark.parametrize("frame_time_fs", [10, 500])
def test_open_system_that_flies_apart_needs_no_cell(read_history, frame_time_fs):
    rng = np.random.default_rng(0)
    centres = 4.0 * np.argwhere(np.ones((4, 4, 4)))
    axes = rng.normal(size=(64, 3))
    axes /= np.linalg.norm(axes, axis=1, keepdims=True)
    velocities = 0.002 * (centres - 6)  # Å/fs
    break_times = rng.uniform(0, 100 * frame_time_fs, (64, 1))
    frames = []
    for time in frame_time_fs * np.arange(100):
        offsets = axes * (0.37 + 0.01 * (time - break_times).clip(0))
        frames.append(np.vstack([centres + velocities * time + s * offsets for s in (-1, 1)]))
    assert count_events(read_history([1] * 128, frames, None, frame_time_fs)) >= 50


@pytest.mark.parametrize("seed", range(3))
def test_scripted_jumps_between_sites_are_not_taken_for_wrapping(read_history, seed):
    script = ScriptedTrajectory({"CH4": 1, "OH": 1, "O2": 1}, seed, sites=2)
    for equation in ["CH4 + OH => CH3 + H2O", "CH3 + H2O => CH4 + OH"] * 6:
        script.react(equation)
        script.add_frames(150)
    centred = [(frame - 0.05 * k + 3.5) % script.edge for k, frame in enumerate(script.frames)]
    assert count_events(read_history(script.numbers, script.frames, script.edge)) == 11
    assert count_events(read_history(script.numbers, centred)) == 11


@pytest.mark.parametrize("scale", [0.02, 1.0], ids=["hartree per bohr", "eV per Å"])
@pytest.mark.parametrize("cell", [None, 10])
def test_forces_are_rejected_as_positions(read_history, scale, cell):
    forces = np.random.default_rng(0).normal(0, scale, (3, 192, 3))
    with pytest.raises(InputError, match=r"overlap another.*forces"):
        read_history([8, 1, 1] * 64, forces, cell)


@pytest.mark.parametrize("index", [0, 1])
def test_coincident_atoms_are_rejected_in_any_frame(read_history, index):
    frames = [2.0 * np.argwhere(np.ones((20, 25, 40)))] * index + [np.zeros((20_000, 3))]
    with pytest.raises(InputError, match="atoms overlap"):
        read_history([1] * 20_000, frames, 100)


@pytest.mark.parametrize(
    ("molecule", "labels", "type_map", "expected"),
    [
        ("CH3OH", "C1 O1 H1 HO H2 H3", "HO=H", "CH3OH"),
        ("CH3OH", "C1 O1 HE HO HG H3", "HE=H,HO=H,HG=H", "CH3OH"),
        ("C2H6", "CA CD H1 H2 H3 H4 H5 H6", "CA=C,CD=C", "C2H6"),
        ("NH3", "NE H H H", "NE=N", "NH3"),
        ("H2O", "OS H H", "OS=O", "H2O"),
    ],
)
def test_atom_name_is_not_read_as_a_heavy_element(
    read_history, molecule, labels, type_map, expected
):
    frames = [ase.build.molecule(molecule).positions]
    with pytest.raises(InputError, match=f'`elements="{type_map}"`'):
        read_history(labels.split(), frames)
    history = read_history(labels.split(), frames, elements=type_map)
    assert dict(history.species_tracker.counts) == {expected: 1}


@pytest.mark.parametrize(
    ("labels", "distance", "expected"),
    [
        ("CA O", 1.82, 20),
        ("CL H", 1.27, 17),
        ("NA CL", 2.36, 11),
        ("CE O", 1.82, 58),
        ("HE H", 1.6, 2),
    ],
)
def test_upper_case_symbol_at_a_plausible_distance_is_kept(
    read_history, labels, distance, expected
):
    history = read_history(labels.split(), [[(0, 0, 0), (0, 0, distance)]])
    assert history.numbers[0] == expected


def test_masses_resolve_atom_names(tmp_path):
    path = tmp_path / "masses.dump"
    path.write_text(
        "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n3\nITEM: BOX BOUNDS pp pp pp\n0 9\n0 9\n0 9\n"
        "ITEM: ATOMS element x y z mass\nO 0 0 0 15.999\nHO 1 0 0 1.008\nCA 5 0 0 40.078\n"
    )
    assert next(iter(Trajectory([path]))).numbers.tolist() == [8, 1, 20]


def test_species_of_one_sparse_frame_is_reported_and_can_be_counted(tmp_path):
    frames = [[(5, 5, 5), (6.21, 5, 5), (6.5, y, 5)] for y in (9.75, 5.92, 9.75)]
    path = write_xyz(tmp_path / "run.xyz", [8, 8, 1], frames)
    options = {"frame_time": "100fs", "cell": 20, "threads": 1}
    notes = " ".join(firedamp.analyze(path, **options, out=tmp_path / "a").summary["notes"])
    assert re.search(r'dropped 1 brief event .* O2 \+ H => HO2.* `lifetime="40fs"`', notes)
    result = firedamp.analyze(path, **options, lifetime="40fs", out=tmp_path / "b")
    assert result.species["HO2"].tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    "window", [slice(None), slice(120), slice(60, None), slice(40, 170), slice(None, None, 3)]
)
def test_renumbered_and_translated_copy_is_a_duplicate(read_history, window):
    numbers, wrapped, _ = load_run()
    order = np.random.default_rng(0).permutation(len(numbers))
    frames = (wrapped[window][:, order] + (3, -7, 11)) % EDGE
    copy = read_history(numbers[order], frames, EDGE, 10 * (window.step or 1))
    original = read_history(numbers, wrapped, EDGE)
    assert find_duplicate_runs([original, copy]) == (original, copy)


def test_disjoint_parts_of_a_run_are_not_duplicates(read_history):
    numbers, wrapped, _ = load_run()
    order = np.random.default_rng(0).permutation(len(numbers))
    parts = (numbers, wrapped[:100]), (numbers[order], wrapped[100:, order])
    assert find_duplicate_runs([read_history(*part, EDGE) for part in parts]) is None
