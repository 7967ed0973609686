"""Every command reads a file in the same way, including the units and masses that it states."""

from pathlib import Path

import ase.io
import numpy as np
import pytest
from ase import Atoms
from ase.constraints import FixAtoms
from ase.units import Bohr

import firedamp
from firedamp.io.h5md_writer import write_h5md
from firedamp.io.structures import read_structures, read_with_results
from firedamp.io.trajectories import Trajectory
from firedamp.simulation.initial_structure import load_initial_structure
from firedamp.utils.errors import InputError
from support.trajectory_files import (
    NUMBERS,
    ORTHORHOMBIC_CELL,
    TRICLINIC_CELL,
    format_bonds_file,
    format_dump,
    format_rows,
    format_xyz,
    make_positions,
)

FIXTURES = Path(__file__).parents[1] / "fixtures" / "structures"
LATTICE = 'Lattice="9 0 0 0 10 0 0 0 11"'
FORCE_FIELD_LABELS = ["c3", "hc", "hc", "hc", "hc", "Os", "Os"]


@pytest.fixture
def write_file(tmp_path):
    def write(text, name="input.txt"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def read_start(path, **options):
    return load_initial_structure(path, **{"cell": None, "keep_velocities": False} | options)


def read_with_every_command(path, tmp_path):
    """Return the last frame as analyze and select, burn, label and convert read it."""
    converted = firedamp.convert(path, tmp_path / "converted.extxyz").path
    return [
        list(Trajectory([path]))[-1].to_atoms(),
        read_start(path),
        read_structures(path)[-1],
        ase.io.read(converted),
    ]


def make_ams_xyz(vectors):
    vector_lines = format_rows([f"VEC{index}", *row] for index, row in enumerate(vectors, start=1))
    return "".join(format_xyz([step], "Frame {step}") + vector_lines for step in (0, 10, 20))


def make_typed_xyz(symbols):
    rows = zip(symbols, *make_positions(20).T, [1, 2, 2, 2, 2, 3, 3], strict=True)
    return f"7\n{LATTICE} Properties=species:S:1:pos:R:3:type:I:1\n{format_rows(rows)}"


SAME_SYSTEM = {
    "shifted dump": (format_dump(names="id element xs ys zs", origin=(-4, 2, 9), shuffle=True), 1),
    "nano dump": ("ITEM: UNITS\nnano\n" + format_dump(names="id type element x y z"), 10),
    "type labels": (format_dump(names="id type typelabel x y z", typelabel="CHHHHOO"), 1),
    "labels alone": (format_dump(names="id typelabel x y z", typelabel="CHHHHOO"), 1),
    "masses over labels": (
        format_dump(
            names="id type typelabel mass x y z", typelabel=["C"] + ["Ho"] * 4 + ["Os"] * 2
        ),
        1,
    ),
    "CP2K": (format_xyz(comment=f" i = {{step}}, time = {{time}}, E = -1.5 {LATTICE}"), 1),
    "AMS": (make_ams_xyz(ORTHORHOMBIC_CELL), 1),
    "atomic numbers": (format_xyz(comment=LATTICE, labels=NUMBERS), 1),
    "numbered symbols": (
        format_xyz(
            comment=f"{LATTICE} Properties=species:S:1:pos:R:3",
            labels=["C1", "H1", "H2", "H3", "H4", "O1", "O2"],
        ),
        1,
    ),
    "type column": (make_typed_xyz("CHHHHOO"), 1),
    "length_unit": (
        format_xyz(comment=f"{LATTICE} Properties=species:S:1:pos:R:3 length_unit=bohr"),
        Bohr,
    ),
    "pos-unit": (format_xyz(comment=f"{LATTICE} pos-unit=nm"), 10),
    "i-PI": (
        format_xyz(
            comment="# CELL(abcABC): 9 10 11 90 90 90 Step: {step} Bead: 0 "
            "positions{{atomic_unit}} cell{{atomic_unit}}"
        ),
        Bohr,
    ),
}


@pytest.mark.parametrize("name", SAME_SYSTEM)
def test_every_command_reads_the_same_structure(write_file, tmp_path, name):
    text, length_factor = SAME_SYSTEM[name]
    for atoms in read_with_every_command(write_file(text), tmp_path):
        np.testing.assert_array_equal(atoms.numbers, NUMBERS)
        np.testing.assert_allclose(atoms.positions, make_positions(20) * length_factor, atol=1e-6)
        np.testing.assert_allclose(atoms.cell, ORTHORHOMBIC_CELL * length_factor, atol=1e-6)
        assert atoms.pbc.all()


@pytest.mark.parametrize(
    ("name", "formula"),
    [("box.data", "CH6O3"), ("gen.data", "H2O"), ("nano.dump", "H2O"), ("ams.xyz", "H3O2")],
)
def test_every_command_finds_the_water_molecule(tmp_path, name, formula):
    for atoms in read_with_every_command(FIXTURES / name, tmp_path):
        assert atoms.get_chemical_formula() == formula and atoms.pbc.all()
        distances = atoms.get_all_distances(mic=True)
        assert distances[distances > 0].min() == pytest.approx(0.96, abs=1e-3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (format_dump(names="id type element x y z", element="C" * 7), "types 1, 2, 3.*`elements"),
        (make_typed_xyz("C" * 7), "types 1, 2, 3.*`elements"),
        (
            format_dump(names="id type typelabel x y z", typelabel=FORCE_FIELD_LABELS),
            "c3.*`elements",
        ),
        (format_dump(names="id element x y z", id=[1] * 7), "two atoms with the id 1"),
        ("ITEM: UNITS\nlj\n" + format_dump(names="id element x y z"), "no length in Å"),
        (format_xyz(comment="length_unit=furlong"), "Line 2 .* length_unit=furlong"),
        (format_xyz(comment="# ORCA AIMD Force Step 1, t=1.00 fs"), "Line 2 .* 'Force'"),
        (make_ams_xyz(ORTHORHOMBIC_CELL).replace("VEC2", "VEC3"), "Line 11 .* VEC2"),
        ((FIXTURES / "species.out").read_text(), "reaxff/species.*dump, or the bonds file"),
        ("LAMMPS (22 Jul 2025)\nunits real\n", "a LAMMPS log"),
        ("#     Step Nr.          Time[fs]        Kin.[a.u.]\n0 0.0 0.1\n", "CP2K's tables"),
    ],
    ids=lambda value: value if len(value) < 50 else "",
)
def test_every_command_rejects_the_same_file(write_file, tmp_path, text, message):
    path = write_file(text)
    for read in (
        lambda: list(Trajectory([path])),
        lambda: read_start(path),
        lambda: read_structures(path),
        lambda: firedamp.convert(path, tmp_path / "converted.extxyz"),
    ):
        with pytest.raises(InputError, match=message):
            read()


@pytest.mark.parametrize("elements", ["C,H,O", "1=C,2=H,3=O", "c3=C,hc=H,Os=O"])
def test_type_map_may_use_numbers_or_labels(write_file, elements):
    path = write_file(format_dump(names="id type typelabel x y z", typelabel=FORCE_FIELD_LABELS))
    for frame in Trajectory([path], elements=elements):
        np.testing.assert_array_equal(frame.numbers, NUMBERS)


def test_convert_and_select_validate_the_first_frame(write_file, tmp_path):
    hydroxyl = write_file("2\n\nO 0 0 0\nHO 0 0 0.97\n")
    with pytest.raises(InputError, match='`elements="HO=H'):
        firedamp.convert(hydroxyl, tmp_path / "out.extxyz")
    forces = write_file("2\n\nO 0 0 -0.01\nH 0 0 0.01\n")
    with pytest.raises(InputError, match="neither forces nor velocities"):
        firedamp.select(forces, out=tmp_path / "out.extxyz")


def test_start_rejects_a_bonds_file(write_file):
    with pytest.raises(InputError, match="bonds but no positions"):
        read_start(write_file(format_bonds_file()))


@pytest.mark.parametrize("dimension_count", [1, 2, 3])
def test_vec_lines_give_the_periodic_directions(write_file, dimension_count):
    path = write_file(make_ams_xyz(TRICLINIC_CELL[:dimension_count]))
    expected = ase.io.read(path, ":", "extxyz")
    assert [frame.to_atoms() for frame in Trajectory([path])] == expected == read_structures(path)


@pytest.mark.parametrize("last_bytes", ["VEC1", "VEC3", "11.0\n"])
def test_frame_truncated_within_its_vec_lines_is_left_out(write_file, last_bytes, caplog):
    text = make_ams_xyz(ORTHORHOMBIC_CELL)
    path = write_file(text[: text.rindex(last_bytes)])
    trajectory = Trajectory([path])
    assert [frame.pbc.all() for frame in trajectory] == [True, True]
    np.testing.assert_allclose(read_start(path).positions, make_positions(10))
    assert "Frame 3" in trajectory.notes[0] and caplog.messages == trajectory.notes


def test_start_keeps_momenta_and_masses_in_id_order(tmp_path):
    expected = Atoms(
        NUMBERS, make_positions(0), cell=TRICLINIC_CELL, pbc=True, momenta=make_positions(1)
    )
    expected.set_masses([13.003, 1.008, 2.014, 1.008, 3.016, 18, 16])
    expected.new_array("id", np.arange(1, 8))
    ase.io.write(tmp_path / "shuffled.extxyz", expected[[3, 0, 6, 1, 5, 2, 4]])
    atoms = read_start(tmp_path / "shuffled.extxyz", keep_velocities=True)
    for name in "numbers", "positions", "momenta", "masses":
        np.testing.assert_allclose(atoms.arrays[name], expected.arrays[name])


def test_start_keeps_fixed_atoms_and_rejects_charges_and_a_missing_cell(write_file, tmp_path):
    ase.io.write(
        tmp_path / "fixed.extxyz", Atoms(NUMBERS, make_positions(0), constraint=FixAtoms([2]))
    )
    assert read_start(tmp_path / "fixed.extxyz").constraints[0].index.tolist() == [2]
    for text in (
        format_xyz(comment="charge=1"),
        format_dump(names="id element q x y z", q=[1 / 7] * 7),
        (FIXTURES / "box.data").read_text().replace("1 1 0.0", "1 1 1.0"),
    ):
        with pytest.raises(InputError, match=r"net charge of \+1"):
            read_start(write_file(text))
    path = write_file(format_xyz(comment='pbc="T T T"'))
    with pytest.raises(InputError, match="cell"):
        read_start(path)
    assert read_start(path, cell=12).cell.volume == pytest.approx(12**3)


@pytest.mark.parametrize("source", ["symbols", "dump", "h5md"])
def test_isotopes_are_preserved_by_every_command(write_file, tmp_path, source):
    masses = np.array([12.011, 2.014, 1.008, 1.008, 3.016, 15.999, 15.999])
    if source == "symbols":
        path = write_file(format_xyz(labels="CDHHTOO"))
    elif source == "dump":
        attograms = masses * 1.66053907e-6
        path = write_file(
            "ITEM: UNITS\nnano\n" + format_dump(names="id mass x y z", mass=attograms)
        )
    else:
        path, atoms = tmp_path / "run.h5md", Atoms(NUMBERS, masses=masses)
        write_h5md(path, atoms, np.arange(1), 0.5, make_positions(0)[None])
    for atoms in read_with_every_command(path, tmp_path):
        np.testing.assert_allclose(atoms.get_masses(), masses, atol=1e-3)
    assert "masses were not written" in firedamp.convert(path, tmp_path / "out.dump").notes[-1]


def test_structures_may_differ_and_keep_their_results(write_file):
    header = "Properties=species:S:1:pos:R:3:forces:R:3 energy=-2 energy_unit=hartree"
    header += " force_unit=hartree/bohr length_unit=bohr"
    path = write_file(f"1\n{header}\nO1 0 0 2 0 0 1\n2\n{header}\nH1 0 0 0 0 0 1\nH2 0 0 2 0 0 3\n")
    oxygen, hydrogen = read_with_results(path)
    assert (str(oxygen.symbols), str(hydrogen.symbols)) == ("O", "H2")
    assert hydrogen.info == {"energy": pytest.approx(-54.42277)}
    assert hydrogen.arrays["forces"][1, 2] == pytest.approx(3 * 51.42207)
    assert hydrogen.positions[1, 2] == pytest.approx(2 * Bohr)


@pytest.mark.parametrize("columns", ["properties=species", "Properties=element"])
def test_conversion_keeps_forces_under_any_spelling_of_the_columns(write_file, tmp_path, columns):
    path = write_file(f"1\n{columns}:S:1:pos:R:3:forces:R:3 energy=-2\nO 0 0 0 0 0 1\n")
    atoms = ase.io.read(firedamp.convert(path, tmp_path / "out.extxyz").path)
    assert (atoms.numbers[0], atoms.get_potential_energy(), atoms.get_forces()[0, 2]) == (8, -2, 1)


def test_time_without_a_unit_is_quoted_and_not_used(write_file):
    trajectory = Trajectory([write_file(format_xyz([10, 20], f"{LATTICE} Time={{time}}"))])
    assert [frame.time_fs for frame in trajectory] == [None, None]
    (note,) = trajectory.notes
    assert "`Time=2.5` without a unit" in note


def test_conversion_preserves_gpumd_time(write_file, tmp_path):
    comment = f'Time={{time:.8f}} pbc="T T T" {LATTICE} Properties=species:S:1:pos:R:3'
    converted = firedamp.convert(
        write_file(format_xyz(comment=comment)), tmp_path / "out.extxyz"
    ).path
    assert [frame.time_fs for frame in Trajectory([converted])] == [0, 2.5, 5]


def test_cp2k_pdb_gives_steps_and_times(write_file):
    text = "TITLE     PDB file created by CP2K\n"
    for step, time in (0, ".000"), (20, "10.000"):
        text += f"REMARK    Step {step}, time = {time}, E = -1.1000000000\n"
        text += "CRYST1    9.000   10.000   11.000  90.00  90.00  90.00\n"
        text += f"ATOM      1 H{'':17}{step / 10:8.3f}   0.000   0.000  0.00  0.00{'H':>12}\nEND\n"
    frames = Trajectory([write_file(text, "run-pos-1.pdb")])
    assert [(f.step, f.time_fs, f.positions[0, 0]) for f in frames] == [(0, 0, 0), (20, 10, 2)]
