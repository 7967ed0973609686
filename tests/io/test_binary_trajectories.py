"""DCD, XTC, TRR and NetCDF, and the cell file of CP2K."""

import ase.io
import numpy as np
import pytest
from ase import Atoms

from firedamp.io.trajectories import Trajectory
from firedamp.utils.errors import InputError
from support.lammps_runs import assert_same_positions, run_lammps
from support.trajectory_files import NUMBERS, TRICLINIC_CELL, format_xyz, make_positions

SCRIPT = """
units real
region box prism -3 9 2 15 0 14 2 -1 1.5
create_box 2 box
create_atoms 1 random 15 1 NULL overlap 2.5
create_atoms 2 random 15 2 NULL overlap 2.5
mass 1 12.011
mass 2 15.999
pair_style lj/cut 4
pair_coeff * * 0.1 2.5
velocity all create 3000 1
timestep 0.5
reset_timestep 40
fix 1 all nve
fix 2 all deform 1 x scale 1.1
write_data start.data
dump 1 all custom 20 run.dump id type x y z
dump 2 all dcd 20 run.dcd
dump 3 all xtc 20 run.xtc
dump 4 all netcdf 20 run.nc id type x y z
run 60
"""


@pytest.fixture(scope="module")
def lammps_run(tmp_path_factory):
    directory = tmp_path_factory.mktemp("binary")
    run_lammps(directory, SCRIPT)
    return directory


@pytest.mark.parametrize(
    ("name", "options", "has_steps", "has_times"),
    [
        ("run.dcd", {"topology": "start.data"}, True, False),
        ("run.xtc", {"topology": "start.data"}, True, True),
        ("run.nc", {"elements": "C,O"}, False, True),
    ],
)
def test_lammps_binary_dump_equals_its_text_dump(
    lammps_run, monkeypatch, name, options, has_steps, has_times
):
    monkeypatch.chdir(lammps_run)
    names_before = set(lammps_run.iterdir())
    expected_frames = Trajectory(["run.dump"], elements="C,O")
    for frame, expected in zip(Trajectory([name], **options), expected_frames, strict=True):
        np.testing.assert_array_equal(frame.numbers, expected.numbers)
        np.testing.assert_allclose(frame.cell, expected.cell, atol=1e-4)
        shift = frame.positions[0] - expected.positions[0]  # of the cell's origin
        assert_same_positions(frame, expected.positions + shift, tolerance=0.02)
        assert frame.step == (expected.step if has_steps else None)
        assert frame.time_fs == (pytest.approx(expected.step * 0.5) if has_times else None)
    assert set(lammps_run.iterdir()) == names_before


@pytest.mark.parametrize("name", ["run.dcd", "run.xtc", "run.nc"])
def test_truncated_frame_is_left_out_with_a_note(lammps_run, tmp_path, name):
    (tmp_path / name).write_bytes((lammps_run / name).read_bytes()[:-50])
    trajectory = Trajectory([tmp_path / name], topology=lammps_run / "start.data", elements="C,O")
    assert len(list(trajectory)) == 3
    assert any("Frame 4" in note and "truncated" in note for note in trajectory.notes)


def test_missing_or_wrong_topology_is_named(lammps_run, tmp_path):
    with pytest.raises(InputError, match=r"neither types nor elements.*`topology`"):
        list(Trajectory([lammps_run / "run.dcd"]))
    (tmp_path / "other.xyz").write_text(format_xyz())
    with pytest.raises(InputError, match=r"has 30 atoms, but `topology` .* has 7"):
        list(Trajectory([lammps_run / "run.xtc"], topology=tmp_path / "other.xyz"))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["run.dcd", "run.trr", "run.ncdf", "ase.nc"])
def test_files_of_other_writers_have_the_same_geometry(tmp_path, name):
    import MDAnalysis

    atoms = Atoms(NUMBERS, make_positions(0), cell=TRICLINIC_CELL, pbc=True)
    ase.io.write(tmp_path / "start.xyz", atoms)
    if name == "ase.nc":
        ase.io.write(tmp_path / name, atoms, format="netcdftrajectory")
    else:
        universe = MDAnalysis.Universe.empty(7, trajectory=True)
        universe.atoms.positions, universe.dimensions = atoms.positions, atoms.cell.cellpar()
        universe.atoms.write(tmp_path / name)
    topology = None if name == "ase.nc" else tmp_path / "start.xyz"
    (frame,) = Trajectory([tmp_path / name], topology=topology)
    np.testing.assert_array_equal(frame.numbers, NUMBERS)
    np.testing.assert_allclose(frame.cell, TRICLINIC_CELL, atol=1e-4)
    np.testing.assert_allclose(frame.positions, atoms.positions, atol=1e-4)


PSF = """PSF

       1 !NTITLE
 REMARKS water

       3 !NATOM
       1 W    1    TIP3 OH2  OT    -0.834000       15.9994           0
       2 W    1    TIP3 H1   HT     0.417000        1.0080           0
       3 W    1    TIP3 H2   HT     0.417000        1.0080           0

"""
GRO = """water
    3
    1SOL     OW    1   0.500   0.500   0.500
    1SOL    HW1    2   0.596   0.500   0.500
    1SOL    HW2    3   0.476   0.593   0.500
   1.00000   1.00000   1.00000

"""
PRMTOP = """%VERSION  VERSION_STAMP = V0001.000
%FLAG TITLE
%FORMAT(20a4)
WAT
%FLAG POINTERS
%FORMAT(10I8)
       3       2       0       0       0       0       0       0       0       0
       0       1       0       0       0       0       0       0       0       0
       0       0       0       0       0       0       0       0       3       0
       0
%FLAG ATOM_NAME
%FORMAT(20a4)
O   H1  H2
%FLAG ATOMIC_NUMBER
%FORMAT(10I8)
       8       1       1
%FLAG MASS
%FORMAT(5E16.8)
  1.19680000E+01  3.02400000E+00  3.02400000E+00
%FLAG RESIDUE_LABEL
%FORMAT(20a4)
WAT
%FLAG RESIDUE_POINTER
%FORMAT(10I8)
       1
""" + "".join(
    f"%FLAG {terms}_{subset}_HYDROGEN\n%FORMAT(10I8)\n\n"
    for terms in ("BONDS", "ANGLES", "DIHEDRALS")
    for subset in ("INC", "WITHOUT")
)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("name", "text"), [("a.psf", PSF), ("a.gro", GRO), ("a.prmtop", PRMTOP)])
def test_topology_of_a_force_field_names_the_atoms(tmp_path, name, text):
    import MDAnalysis

    universe = MDAnalysis.Universe.empty(3, trajectory=True)
    universe.atoms.positions = [[5, 5, 5], [5.96, 5, 5], [4.76, 5.93, 5]]
    universe.atoms.write(tmp_path / "run.dcd")
    (tmp_path / name).write_text(text)
    (frame,) = Trajectory([tmp_path / "run.dcd"], topology=tmp_path / name)
    assert frame.numbers.tolist() == [8, 1, 1]


def write_cp2k_run(directory, cell_steps):
    text = "#   Step   Time [fs]       Ax [Angstrom]       Ay [Angstrom]  ...\n"
    for step in cell_steps:
        cell = TRICLINIC_CELL * (1 + step / 100)
        text += " ".join(map(str, [step, step / 4, *cell.ravel(), np.linalg.det(cell)])) + "\n"
    (directory / "md-1.cell").write_text(text)
    (directory / "md-pos-1.xyz").write_text(format_xyz(comment="i = {step}, time = {time}, E = -1"))
    return Trajectory([directory / "md-pos-1.xyz"], cell=directory / "md-1.cell")


@pytest.mark.parametrize(
    ("cell_steps", "expected_steps"), [(range(0, 30, 5), [0, 10, 20]), (range(1, 21), [1, 10, 20])]
)
def test_cp2k_cells_are_matched_by_step(tmp_path, cell_steps, expected_steps):
    for frame, step in zip(write_cp2k_run(tmp_path, cell_steps), expected_steps, strict=True):
        np.testing.assert_allclose(frame.cell, TRICLINIC_CELL * (1 + step / 100))
        assert frame.pbc.all()


@pytest.mark.parametrize(("cell_steps", "step"), [((0, 20), 10), (range(12), 20)])
def test_frame_without_a_cp2k_cell_is_rejected(tmp_path, cell_steps, step):
    with pytest.raises(InputError, match=rf"at step {step}, for which .* has no cell"):
        list(write_cp2k_run(tmp_path, cell_steps))
