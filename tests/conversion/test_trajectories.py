"""Converting trajectories, checked against dpdata, MDAnalysis, ASE and LAMMPS."""

import gzip
import subprocess

import ase.io
import dpdata
import MDAnalysis
import numpy as np
import pytest
from ase.build import molecule

import firedamp
from firedamp.io.h5md_writer import write_h5md
from firedamp.io.trajectories import Trajectory

CELL = np.array([[7.0, 0.5, -0.3], [-1.0, 8.0, 0.4], [0.6, -1.2, 9.0]])
STEPS = np.arange(0, 500, 100)


@pytest.fixture
def methanol_run(tmp_path):
    """A run directory with two segments, in which methanol drifts out of a triclinic cell."""
    atoms = molecule("CH3OH", cell=CELL, pbc=True)
    positions = atoms.positions + np.arange(5)[:, None, None] * [3.1, -2.7, 0.4]
    (tmp_path / "run" / "trajectory").mkdir(parents=True)
    for index, part in enumerate([slice(0, 3), slice(3, 5)]):
        path = tmp_path / "run" / "trajectory" / f"{index:06}.h5md"
        write_h5md(path, atoms, STEPS[part], 0.25, positions[part].astype(np.float32))
    return tmp_path / "run", atoms, positions


def read_with_mdanalysis(path, **options):
    universe = MDAnalysis.Universe.empty(6).load_new(str(path), **options)
    return [step.copy() for step in universe.trajectory]


def test_mdanalysis_reads_a_segment_and_the_joined_trajectory(methanol_run, tmp_path):
    directory, atoms, positions = methanol_run
    merged = firedamp.convert(directory, tmp_path / "all.h5md").path
    for path, count in (directory / "trajectory" / "000000.h5md", 3), (merged, 5):
        steps = read_with_mdanalysis(path)
        np.testing.assert_allclose([step.positions for step in steps], positions[:count], atol=1e-5)
        np.testing.assert_allclose([step.time for step in steps], STEPS[:count] * 0.25e-3)
        np.testing.assert_allclose(steps[-1].dimensions, atoms.cell.cellpar(), rtol=1e-6)


@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.parametrize("name", ["t.extxyz", "t.lammpstrj"])
def test_ase_reads_the_trajectory(methanol_run, tmp_path, name, wrap):
    directory, atoms, positions = methanol_run
    actual = ase.io.read(firedamp.convert(directory, tmp_path / name, every=2, wrap=wrap).path, ":")
    for frame, expected in zip(actual, positions[::2] @ np.linalg.inv(CELL), strict=True):
        assert list(frame.symbols) == list(atoms.symbols)
        np.testing.assert_allclose(frame.cell.cellpar(), atoms.cell.cellpar())
        fractions = frame.get_scaled_positions(wrap=False)
        np.testing.assert_allclose(fractions, expected % 1 if wrap else expected, atol=1e-5)


@pytest.mark.parametrize("name", ["t.extxyz.gz", "t.lammpstrj", "t.h5md"])
def test_steps_and_non_periodic_axes_are_preserved(methanol_run, tmp_path, name):
    _, atoms, positions = methanol_run
    atoms.pbc = False
    write_h5md(tmp_path / "open.h5md", atoms, STEPS, 0.25, positions)
    frames = list(Trajectory([firedamp.convert(tmp_path / "open.h5md", tmp_path / name).path]))
    assert [frame.step for frame in frames] == list(STEPS)
    assert not frames[-1].pbc.any()
    np.testing.assert_allclose(
        frames[-1].to_atoms().get_all_distances(), atoms.get_all_distances(), atol=1e-5
    )


def test_dump_with_numeric_types_requires_valid_elements(tmp_path):
    atoms = molecule("CH4", vacuum=5, pbc=True).repeat(2)
    ase.io.write(tmp_path / "gas.extxyz", atoms)
    text = firedamp.convert(tmp_path / "gas.extxyz", tmp_path / "gas.dump").path.read_text()
    numeric_dump = tmp_path / "bare.gz"
    numeric_dump.write_bytes(
        gzip.compress(text.replace(" element", "").replace(" C ", " ").replace(" H ", " ").encode())
    )
    for elements, cause in (None, "`elements"), ("H,C", 'likely map is `elements="C,H'):
        with pytest.raises(firedamp.InputError, match=cause):
            firedamp.convert(numeric_dump, tmp_path / "d", elements=elements)
    converted = firedamp.convert(numeric_dump, tmp_path / "d", elements="C,H")
    assert dpdata.System(converted.path, fmt="deepmd/npy").formula == "C8H32"
    assert "8 C, 32 H" in converted.notes[0] and "without energies" in converted.notes[1]


def test_lammps_reads_the_data_file_and_reruns_the_dump(methanol_run, tmp_path, lammps_executable):
    directory, atoms, _ = methanol_run
    for name in "last.data", "t.lammpstrj":
        firedamp.convert(directory, tmp_path / name, elements="O,H,C")
    script = """units metal
        read_data last.data
        pair_style soft 3.0
        pair_coeff * * 0
        pair_coeff 1 3 1
        thermo_style custom step pe
        thermo_modify format 1 "SEEN %d"
        thermo 1
        run 0
        rerun t.lammpstrj dump x y z"""
    process = subprocess.run(
        [lammps_executable, "-log", "none"],
        input=script,
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    rows = np.array([x.split()[1:] for x in process.stdout.splitlines() if x[:4] == "SEEN"], float)
    assert list(rows[:, 0]) == [0, *STEPS], process.stdout
    np.testing.assert_allclose(rows[:, 1], 1 + np.cos(np.pi * atoms.get_distance(0, 1) / 3), 1e-4)
