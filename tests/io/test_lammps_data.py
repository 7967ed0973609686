"""LAMMPS data files: as LAMMPS and ASE write them, and as users write them by hand."""

import ase.io
import numpy as np
import pytest
from ase import Atoms

import firedamp
from firedamp.io.trajectories import Trajectory
from firedamp.utils.errors import InputError
from support.lammps_runs import assert_same_positions, run_lammps
from support.trajectory_files import NUMBERS, TRICLINIC_CELL, TYPES, format_rows, make_positions

HEADER = "title\n\n7 atoms\n3 atom types\n0 9 xlo xhi\n0 10 ylo yhi\n0 11 zlo zhi\n"
HEADER += "-2 1.5 -3 xy xz yz\n\n"
MASSES = "Masses\n\n1 12.011\n2 1.008\n3 15.999\n\n"
LABELS = "Atom Type Labels\n\n1 C\n2 H\n3 O\n\n"


def make_atoms_section(row_format="{id} {type} 0.0 {xyz}", title="Atoms", types=TYPES):
    rows = [
        row_format.format(
            id=index + 1,
            type=types[index],
            xyz=format_rows([make_positions(0)[index]]).strip(),
        )
        for index in (4, 0, 6, 2, 1, 5, 3)
    ]
    return f"{title}\n\n" + "\n".join(rows) + "\n\n"


ATOMS = make_atoms_section()


def read_frame(tmp_path, text, elements=None):
    (tmp_path / "input").write_text(text)
    (frame,) = Trajectory([tmp_path / "input"], elements=elements)
    return frame


@pytest.mark.parametrize(
    "body",
    [
        MASSES + ATOMS,
        ATOMS + MASSES.rstrip(),
        MASSES + make_atoms_section("{id} {type} {xyz}"),
        MASSES + make_atoms_section("{id} {type} 0 {xyz} 0 0 0"),
        MASSES + make_atoms_section("{id} 1 {type} {xyz}"),
        MASSES + make_atoms_section("{id} {id} {type} {xyz}"),
        MASSES + make_atoms_section("{id} 9 {type} -0.0 {xyz} # comment", "Atoms # id mol type"),
        MASSES + make_atoms_section("{id} {type} 2 1 {xyz}", "Atoms # sphere"),
        MASSES + make_atoms_section(title="Atoms # charge/kk"),
        LABELS + ATOMS,
        LABELS + make_atoms_section(types="CHHHHOO"),
        LABELS + "Masses\n\nO 16\nC 12\nH 1\n\n" + make_atoms_section(types="CHHHHOO"),
        LABELS.replace("H", "Ho") + MASSES + ATOMS,
        "Masses\n\n1 13.003 # C\n2 1.008 # H\n3 17.999 # O\n\n" + ATOMS,
        MASSES + "Pair Coeffs # lj/cut\n\n1 1 1\n2 1 1\n3 1 1\n\n" + ATOMS + "Bonds\n\n1 1 1 2\n",
    ],
    ids=range(15),
)
def test_handwritten_variants_give_identical_frame(tmp_path, body):
    frame = read_frame(tmp_path, HEADER + body)
    np.testing.assert_array_equal(frame.numbers, NUMBERS)
    np.testing.assert_allclose(frame.positions, make_positions(0))
    np.testing.assert_allclose(frame.cell, TRICLINIC_CELL)


def test_file_without_masses_takes_a_type_map(tmp_path):
    with pytest.raises(InputError, match="`elements"):
        read_frame(tmp_path, HEADER + ATOMS)
    converted = firedamp.convert(tmp_path / "input", tmp_path / "out.xyz", elements="1=C,2=H,3=O")
    np.testing.assert_array_equal(ase.io.read(converted.path).numbers, NUMBERS)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("7 atoms", "6 atoms", "Line 24 .* row 7; the header announces 6"),
        ("7 atoms", "8 atoms", "after 7 rows; the header announces 8"),
        ("Atoms", "Atoms # full", "Line 18 .* style full"),
        ("1 1 0.0", "1 4 0.0", "Line 19 .* one of 3 types"),
        ("1 1 0.0", "2 1 0.0", "two atoms with the id 2"),
        ("1 1 0.0", "1 1 0,0", "Row 2 .* q = '0,0'"),
        ("0 10 ylo yhi\n", "", "lacks `ylo yhi`"),
        ("title", "LAMMPS data file via write_data, units = lj", "no length in Å"),
        ("12.011", "14.027", "`elements"),
    ],
)
def test_malformed_file_is_rejected(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        read_frame(tmp_path, (HEADER + MASSES + ATOMS + "Velocities\n").replace(old, new))


def test_truncated_file_is_rejected_or_reported(tmp_path):
    text = (HEADER + MASSES + ATOMS).rstrip()
    with pytest.raises(InputError, match="no complete frame"):
        read_frame(tmp_path, text[:-30])
    (tmp_path / "input").write_text(text[:-3])
    trajectory = Trajectory([tmp_path / "input"])
    assert len(list(trajectory)) == 1 and "may be truncated" in trajectory.notes[-1]


@pytest.mark.parametrize("style", ["atomic", "charge", "full"])
def test_file_written_by_ase_is_read(tmp_path, style):
    atoms = Atoms(NUMBERS, 3 * make_positions(0), cell=TRICLINIC_CELL, pbc=True)
    options = {"atom_style": style, "masses": True, "write_image_flags": True}
    ase.io.write(tmp_path / "box", atoms, "lammps-data", **options)
    (frame,) = Trajectory([tmp_path / "box"])
    np.testing.assert_array_equal(frame.numbers, NUMBERS)
    np.testing.assert_allclose(frame.positions, atoms.positions, atol=1e-9)


def test_write_data_agrees_with_the_dump_for_each_style_and_unit(tmp_path):
    settings = [(style, "real", 1) for style in ("atomic", "charge", "molecular", "full", "dipole")]
    settings += [("sphere", "metal", 1), ("ellipsoid", "metal", 1), ("tri", "real", 1)]
    settings += [("hybrid charge bond", "real", 1), ("charge", "nano", 1.66053907e-6)]
    script = ""
    for index, (style, units, mass_unit) in enumerate(settings):
        masses = f"mass 1 {15.999 * mass_unit}\nmass 2 {1.008 * mass_unit}"
        per_atom_mass = style in ("sphere", "ellipsoid", "tri")
        script += f"""
            clear
            units {units}
            atom_style {style}
            lattice custom 9 a1 1 0.2 0.1 a2 -0.1 1 0.3 a3 0.2 -0.3 1 basis 0 0 0 triclinic/general
            create_box 2 NULL -1 1 1 2 0 1
            create_atoms 1 random 2 1 NULL
            create_atoms 2 random 3 2 NULL
            {"labelmap atom 1 O 2 H" if per_atom_mass else masses}
            write_data restricted.{index} types {"labels" if per_atom_mass else "numeric"}
            write_data general.{index} triclinic/general
            write_dump all custom dump.{index} id type x y z modify units yes format float %.12g
        """
    run_lammps(tmp_path, script)
    for index in range(len(settings)):
        (expected,) = Trajectory([tmp_path / f"dump.{index}"], elements="O,H")
        (restricted,), (general,) = (
            Trajectory([tmp_path / f"{name}.{index}"]) for name in ("restricted", "general")
        )
        assert restricted.numbers.tolist() == general.numbers.tolist() == [8, 8, 1, 1, 1]
        np.testing.assert_allclose(restricted.cell, expected.cell, atol=1e-9)
        assert_same_positions(restricted, expected.positions, 1e-7)
        assert general.cell[0, 1] > 1
        rotation = np.linalg.solve(expected.cell, general.cell)
        np.testing.assert_allclose(rotation @ rotation.T, np.eye(3), atol=1e-9)
        assert_same_positions(general, expected.positions @ rotation, 1e-7)
