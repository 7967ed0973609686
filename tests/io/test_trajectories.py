import bz2
import gzip
import lzma
import subprocess
import sys
import tracemalloc

import ase.io
import h5py
import numpy as np
import pytest
from ase import Atoms
from ase.geometry import cellpar_to_cell

from firedamp.io.h5md_writer import write_h5md
from firedamp.io.trajectories import Trajectory
from firedamp.utils.errors import InputError
from support.trajectory_files import (
    NUMBERS,
    ORTHORHOMBIC_CELL,
    TRICLINIC_CELL,
    TYPES,
    assert_frames_match,
    format_bonds_file,
    format_dump,
    format_rows,
    format_xyz,
    make_positions,
)


@pytest.mark.parametrize("cell", [ORTHORHOMBIC_CELL, TRICLINIC_CELL])
@pytest.mark.parametrize(
    "dialect",
    [
        {},
        {"names": "id type xs ys zs"},
        {"names": "id type xu yu zu"},
        {"names": "id type xsu ysu zsu"},
        {"names": "z q type y xs id x"},
        {"names": "type x y z"},
        {"names": "id element x y z"},
        {"shuffle": True, "id": [3, 4, 10, 11, 500, 2**40, 2**40 + 1]},
    ],
)
def test_dump_dialects_give_identical_frames(read_run, cell, dialect):
    frames, _ = read_run(format_dump(cell=cell, origin=(-4, 2.5, 100), **dialect))
    assert_frames_match(frames, cell=cell)
    assert [frame.step for frame in frames] == [0, 10, 20]
    assert frames[2].ids.tolist() == dialect.get("id", frames[0].ids.tolist())
    assert frames[1].to_atoms().get_chemical_formula() == "CH4O2"


def test_columns_and_box_may_change_between_frames(read_run):
    frames, notes = read_run(
        format_dump([0])
        + format_dump([10], "type id xs y zu")
        + format_dump([20], cell=TRICLINIC_CELL)
    )
    assert_frames_match(frames)
    assert [frame.cell[1, 0] for frame in frames] == [0, 0, -2] and not notes


@pytest.mark.parametrize(("units", "length", "time"), [("metal", 1, 500.0), ("nano", 10, 5e5)])
def test_dump_units_apply_to_all_frames(read_run, units, length, time):
    format_timed_dump = (
        format_dump([0]).replace("pp pp pp", "pp fs pp") + "ITEM: TIME\n0.5\n" + format_dump([10])
    )
    (first, second), _ = read_run(f"ITEM: UNITS\n{units}\n{format_timed_dump}")
    np.testing.assert_allclose(second.positions, length * make_positions(10))
    np.testing.assert_allclose(second.cell, length * ORTHORHOMBIC_CELL)
    assert (second.time_fs, first.pbc.tolist()) == (time, [True, False, True])
    assert read_run(format_timed_dump)[0][1].time_fs is None


@pytest.mark.parametrize(
    "text", [format_dump(), format_xyz(), format_bonds_file()], ids=["dump", "xyz", "bonds"]
)
@pytest.mark.parametrize(
    "encode",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", " \t\n  "),
        lambda text: text.replace(" ", "\t"),
        lambda text: "\n" + text.replace("\n7\n\n", "\n\n7\n\n\n").replace(".1\n", ".1\n\n") + "\n",
        lambda text: text.rstrip(),
        lambda text: text + "\0" * 100,
        lambda text: gzip.compress(text[:99].encode()) + gzip.compress(text[99:].encode()),
        lambda text: bz2.compress(text.encode()),
        lambda text: lzma.compress(text.encode()),
    ],
)
def test_encoding_and_whitespace_variants_give_identical_frames(read_run, text, encode):
    np.testing.assert_equal(read_run(encode(text))[0], read_run(text)[0])


@pytest.mark.parametrize(
    ("comment", "cell", "step", "time_fs"),
    [
        ("Å, 7 atoms", None, None, None),
        (" energy: -1.5 gnorm: 0.04 xtb: 6.6.1", None, None, None),
        (" Atoms. Timestep: {step} Time: {time}", None, 20, None),
        (" i = {step}, time = {time}, E = -1.5", None, 20, 5.0),
        (" i = {step}, time = {time}", None, 20, 5.0),
        (
            "# ORCA AIMD Position Step {step}, t={time:.2f} fs, E_Pot=-1.5 Hartree, "
            "Unit is Angstrom",
            None,
            20,
            5.0,
        ),
        (
            'Time={time:.8f} pbc="T T T" Lattice="9 0 0 0 10 0 0 0 11" energy=-2',
            ORTHORHOMBIC_CELL,
            None,
            5.0,
        ),
        (
            'Lattice="9 0 0 0 10 0 0 0 11" Properties=species:S:1:pos:R:3 pbc="T T T" '
            "Step={step} Time={time:.3f} Energy=-1.5",
            ORTHORHOMBIC_CELL,
            20,
            5.0,
        ),
        (
            'Timestep={step} Time={time:.6f} pbc="T T T" Lattice="9 0 0 0 10 0 0 0 11"',
            ORTHORHOMBIC_CELL,
            20,
            None,
        ),
        ("Frame 3, Time: {time} ps", None, None, 5000.0),
        ("time={time} time_unit=ps", None, None, 5000.0),
        ("T=3000 time={time} ns=4", None, None, None),
        ("timestep=0.25 time_ps={time}", None, None, 5000.0),
        ('step={step} Lattice="9 0 0 -2 10 0 1.5 -3 11" flag', TRICLINIC_CELL, 20, None),
        ("lattice=[[9,0,0], [0,10,0], [0,0,11]] pbc=[T, T, T]", ORTHORHOMBIC_CELL, None, None),
        ("name {step} -390.89 9.00 10.00 11.00 90.00 90.00 90.00", ORTHORHOMBIC_CELL, 20, None),
    ],
)
def test_xyz_comment_gives_cell_step_and_time(read_run, comment, cell, step, time_fs):
    frames, _ = read_run(format_xyz(comment=comment), elements=None)
    assert_frames_match(frames, cell=cell)
    assert (frames[2].step, frames[2].time_fs) == (step, time_fs)
    assert frames[2].pbc.any() == frames[2].cell.any() == (cell is not None)


def test_xmolout_cell_has_c_along_z(read_run):
    (frame,), _ = read_run(format_xyz([0], "name 0 -390.89 9.00 10.00 11.00 80.00 70.00 100.00"))
    np.testing.assert_allclose(frame.to_atoms().cell.cellpar(), [9, 10, 11, 80, 70, 100])
    assert not np.tril(frame.cell, -1).any()


def test_extxyz_columns_follow_properties_key(read_run):
    text = ""
    for step in 0, 10, 20:
        rows = list(zip(range(7), "TFTFTFT", *make_positions(step).T, NUMBERS, strict=True))
        text += "7\nProperties=id:I:1:fixed:L:1:pos:R:3:Z:I:1\n"
        text += format_rows(rows[::-1] if step else rows)
    assert_frames_match(read_run(text, elements=None)[0])


@pytest.mark.parametrize("name", ["all.extxyz", "all.traj", "all.pdb", "XDATCAR"])
def test_all_elements_round_trip_through_ase_formats(tmp_path, name):
    rng = np.random.default_rng(0)
    written = [
        Atoms(range(1, 119), rng.uniform(0, 9, (118, 3)), cell=ORTHORHOMBIC_CELL, pbc=True)
        for _ in "ab"
    ]
    ase.io.write(tmp_path / name, written)
    for frame, atoms in zip(Trajectory([tmp_path / name]), written, strict=True):
        np.testing.assert_array_equal(frame.numbers, atoms.numbers)
        np.testing.assert_allclose(frame.positions, atoms.positions, atol=1e-3)
        np.testing.assert_allclose(frame.cell, ORTHORHOMBIC_CELL, atol=1e-9)


@pytest.mark.parametrize(
    ("cell_option", "parameters"),
    [
        (37.6, [37.6] * 3),
        ("37.6 Å", [37.6] * 3),
        ("9x10x11", [9, 10, 11]),
        ([9, 10, 11], [9, 10, 11]),
        ("9, 10, 11, 80, 70, 100", [9, 10, 11, 80, 70, 100]),
    ],
)
def test_cell_option_applies_only_to_files_without_cell(read_run, cell_option, parameters):
    assert_frames_match(
        read_run(format_xyz(), cell=cell_option)[0], cell=cellpar_to_cell(parameters)
    )
    frames, notes = read_run(format_dump(), cell=cell_option)
    assert_frames_match(frames, cell=ORTHORHOMBIC_CELL)
    assert "`cell` was not used" in notes


@pytest.mark.parametrize(
    "cell_option", ["", "37,6", "-5", "4nm", "nan", "9 9 9 10 10 170", "1e999"]
)
def test_invalid_cell_is_rejected(read_run, cell_option):
    with pytest.raises(InputError, match="`cell`"):
        read_run(format_xyz(), cell=cell_option)


@pytest.mark.parametrize("ids", [range(1, 8), [2, 3, 5, 7, 11, 13, 17]])
def test_bonds_file_gives_each_bond_once(read_run, ids):
    frames, notes = read_run(format_bonds_file(ids=ids))
    assert [frame.step for frame in frames] == [0, 10, 20] and not notes
    for frame in frames:
        assert frame.bonds.tolist() == [[0, 1], [0, 2], [0, 3], [0, 4], [5, 6]]
        assert frame.orders.tolist() == [0.95, 0.4, 0.9, 0.9, 1.5]
        assert frame.positions is None and frame.ids.tolist() == list(ids)
        np.testing.assert_array_equal(frame.numbers, NUMBERS)


def test_bonds_to_periodic_images_are_merged(read_run):
    text = format_bonds_file([0]).replace(" 6 3 1 7 0 1.5", " 6 3 3 7 6 7 0 0.5 0.7 1.5")
    np.testing.assert_equal(read_run(text)[0], read_run(format_bonds_file([0]))[0])


@pytest.mark.parametrize(
    ("text", "elements"),
    [
        (format_dump(), " c, h, o "),
        (format_dump(), ["C", "H", "O", "N"]),
        (format_dump(type=TYPES - 1), "C H O"),
        (format_dump(type=[1, 2, 3, 2, 3, 5, 5]), "C,H,H,N,O"),
        (format_dump(type=[9, 2, 2, 2, 2, 5, 5]), "9=C,2=H,5=O"),
        (
            format_dump(type=["ca", *["hydrogen"] * 3, "ho", "os", "os"]),
            "ca=C,hydrogen=H,ho=H,os=O",
        ),
        (format_dump(type="CHHHHOO"), None),
        (format_dump(names="id type mass x y z"), None),
        (
            format_dump(names="id mass x y z", mass=[12, 1.0, 1.008, 1.0079, 2.014, 16, 15.999]),
            None,
        ),
        (format_dump(names="id type element x y z"), "O,H"),
        (format_dump(names="id type element x y z", element="C" * 7), "C,H,O"),
        (
            format_dump(names="id type element x y z", element=["H", *["He"] * 4, "Li", "Li"]),
            "C,H,O",
        ),
        (format_xyz(labels=TYPES), "C,H,O"),
        (format_xyz(labels=NUMBERS), None),
        (format_xyz(labels=["c", "H1", "H2", "D", "h", "O_", "O12"]), None),
    ],
)
def test_elements_are_inferred_from_symbols_type_map_or_masses(read_run, text, elements):
    assert_frames_match(read_run(text, elements=elements)[0])


def test_types_are_kept_for_validation_only_with_element_list(read_run):
    np.testing.assert_array_equal(read_run(format_dump())[0][0].types, TYPES)
    assert read_run(format_dump(), elements="1=C,2=H,3=O")[0][0].types is None
    (frame, *_), notes = read_run(format_dump(names="id type element x y z"), elements="H,C,O")
    assert frame.types is None and "`elements` was not used" in notes


@pytest.mark.parametrize(
    ("text", "elements", "cause"),
    [
        (format_dump(), None, "types 1, 2, 3.*`elements"),
        (format_bonds_file(), None, "types 1, 2, 3.*`elements"),
        (format_xyz(labels=TYPES), None, "types 1, 2, 3.*`elements"),
        (format_xyz(labels=NUMBERS, comment="Atoms. Timestep: {step}"), None, "types 1, 6, 8"),
        (format_xyz(labels=["OW"] * 7), None, '`elements="OW='),
        (format_dump(type=["ca", "ho"] * 4), None, "types ca, ho"),
        (format_dump(names="id type element x y z", element="C" * 7), None, "`elements"),
        (format_dump(names="id type mass x y z", mass=[14.027] * 7), None, "`elements"),
        (format_dump(names="id type mass x y z"), "O,H,C", "type 1 O.*mass of C"),
        (format_dump(names="id x y z"), "C,H", "neither types nor elements"),
        (format_dump(), "C,H", "no element for 3"),
        (format_dump(), "C,H,Q", "not a list of element symbols"),
        (format_dump(), "C,2=H", "not a list of element symbols"),
        (format_dump(), "carbon1=C,carbon2=H", "first six characters"),
    ],
)
def test_undetermined_elements_are_rejected(read_run, text, elements, cause):
    with pytest.raises(InputError, match=cause):
        read_run(text, elements=elements)


def test_atom_type_may_change_within_one_element(read_run):
    text = format_dump([0]) + format_dump([10, 20], type=[1, 4, 2, 2, 2, 3, 3], shuffle=True)
    assert_frames_match(read_run(text, elements="C,H,O,H")[0])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (format_dump() + format_dump([30], type=TYPES[::-1]), "Frame 4 .* id 1 O, but .* C"),
        (format_dump() + format_dump([30], id=range(2, 9)), "Frame 4 .* id 8"),
        (
            format_dump() + format_dump([30], id=[1, 2, 3, 3, 5, 6, 7]),
            "Frame 4 .* two atoms with the id 3",
        ),
        (format_dump(id=[1.5] * 7), "Frame 1 .* integers"),
        (format_xyz() + format_xyz([30], labels="HCHHHOO"), "Frame 4 .* number 1 H"),
        (format_xyz() + "1\n\nH 0 0 0\n", "Frame 4 .* 1 atoms, but the first frame has 7"),
        ("1\n\nC 0 0 0\n" + format_xyz(), "Frame 2 .* 7 atoms, but the first frame has 1"),
        (format_dump().replace("\n7\n", "\n1000000000000\n"), "Line 4 .* 1,000,000,000,000 atoms"),
        (format_xyz().replace("7\n\n", "1000000000000\n\n"), "Line 1 .* 1,000,000,000,000 atoms"),
        (
            format_bonds_file().replace("les 7", "les 1000000000000"),
            "Line 3 .* 1,000,000,000,000 atoms",
        ),
        (format_xyz().replace("7\n\n", "999999999\n\n"), "Line 10 .* atom 8 of 999999999"),
        (format_dump().replace("\n7\n", "\n8\n"), "no complete frame"),
        (format_dump().replace("\n7\n", "\n6\n"), "Line 16 .* header"),
        (format_dump(y=[0, 0, "nan", 0, 0, 0, 0]), "Line 12 .* finite coordinates"),
        (format_dump(y=["1.5-2.5"] * 7), "Line 10 .* finite coordinates"),
        (format_dump(y=["1 2"] * 7), "Line 10 .* 5 columns"),
        (format_xyz().replace(".", ","), "Line 3 .* decimal points"),
        (format_xyz().replace(" ", ";"), "Line 3 .* separated by whitespace"),
        (format_xyz(comment='Lattice="9 9 9"'), "Line 2 .* nine numbers"),
        (format_xyz(comment="Properties=species:S:1"), "Line 2 .* positions"),
        (format_dump().replace("0.0 9.0", "0.0"), "Line 8 .* box"),
        (format_dump(names="id type x y"), "Line 9 .* no complete coordinates"),
        (format_dump(names="id type xs y z", cell=TRICLINIC_CELL), "tilted"),
        (format_dump().replace("OF ATOMS", "OF ENTRIES"), "dump local"),
        ("ITEM: UNITS\nlj\n" + format_dump(), "Line 2 .* units"),
        (format_bonds_file().replace(" 6 3 1 7", " 6 3 1 8"), "partners that have rows"),
        (format_bonds_file().replace(" 6 3 1 7", " 6 3 2 7"), "n partners"),
        (gzip.compress(format_dump().encode())[:-8] + bytes(8), "damaged"),
        ("", "no complete frame"),
        (format_xyz().replace("\n", "\r"), "bare CR"),
        (format_dump().encode("utf-16"), "UTF-16"),
        ("Step Temp\n0 300\n", "cannot be read"),
    ],
    ids=lambda value: value if len(value) < 50 else "",
)
def test_malformed_file_error_names_the_cause(read_run, text, cause):
    with pytest.raises(InputError, match=cause):
        read_run(text)


def test_non_trajectory_input_is_rejected(read_run, tmp_path):
    (tmp_path / "run.bin").write_bytes(b"\0\0\x07\xcb")
    for name, cause in ("none", "no file"), (".", "no .h5md"), ("run.bin", "names no elements"):
        with pytest.raises(InputError, match=cause):
            list(Trajectory([tmp_path / name]))
    with pytest.raises(InputError, match="either the dumps or the bonds"):
        read_run(format_dump(), format_bonds_file([30]))


def test_run_directory_segments_form_one_trajectory(tmp_path):
    (tmp_path / "trajectory").mkdir()
    for name, steps in ("000001", [20]), ("000000", [0, 10]):
        positions = np.array([make_positions(step) for step in steps], np.float32)
        atoms = Atoms(NUMBERS, cell=TRICLINIC_CELL, pbc=True)
        write_h5md(tmp_path / f"trajectory/{name}.h5md", atoms, np.array(steps), 0.25, positions)
    for path in tmp_path, tmp_path / "trajectory":
        frames = list(Trajectory([path]))
        assert_frames_match(frames, cell=TRICLINIC_CELL)
        assert [(frame.step, frame.time_fs) for frame in frames] == [(0, 0), (10, 2.5), (20, 5)]


def test_h5md_may_have_other_units_fixed_intervals_and_ids(tmp_path):
    orders = [np.random.default_rng(step).permutation(7) for step in (0, 10, 20)]
    with h5py.File(tmp_path / "other.h5", "w") as file:
        group = file.create_group("particles/gas")
        group["position/value"] = [
            make_positions(10 * n)[order] / 10 for n, order in enumerate(orders)
        ]
        group["position/step"], group["position/time"] = 10, 0.5
        group["position/step"].attrs["offset"] = 100
        group["position/time"].attrs["unit"], group["position/value"].attrs["unit"] = "ps", "nm"
        group["id/value"], group["species/value"] = orders, TYPES[orders] - 1
        group["box/edges"] = ORTHORHOMBIC_CELL.diagonal() / 10
        group["box"].attrs["boundary"] = [b"periodic"] * 3
    frames = list(Trajectory([tmp_path / "other.h5"], elements="C,H,O"))
    assert_frames_match(frames, cell=ORTHORHOMBIC_CELL)
    assert (frames[2].step, frames[2].time_fs) == (120, 1000)
    (tmp_path / "cut.h5").write_bytes((tmp_path / "other.h5").read_bytes()[:3000])
    with pytest.raises(InputError, match="cannot be read as H5MD"):
        list(Trajectory([tmp_path / "cut.h5"]))


def test_frames_larger_than_the_buffer_are_complete(read_run):
    positions = np.random.default_rng(0).uniform(-99, 99, (2, 40_000, 3)).round(9)
    text = "".join("40000\n\n" + format_rows(["Ar", *row] for row in frame) for frame in positions)
    np.testing.assert_array_equal([frame.positions for frame in read_run(text)[0]], positions)


@pytest.mark.parametrize("encode", [bytes, lambda data: gzip.compress(data, compresslevel=0)])
def test_frames_stream_in_constant_memory_and_report_progress(tmp_path, encode):
    frame, peaks = format_dump([0]).replace("\n0\n", "\n{}\n") + " " * 1500, []
    for count in 400, 400, 2000:  # the first loads the kernels
        (tmp_path / "long").write_bytes(encode("".join(map(frame.format, range(count))).encode()))
        trajectory, fractions = Trajectory([tmp_path / "long"], elements="C,H,O"), np.zeros(count)
        tracemalloc.start()
        for frame_read in trajectory:
            fractions[frame_read.step] = trajectory.fraction_read
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.2 * peaks[1]
    np.testing.assert_allclose(fractions, np.linspace(0, 1, count), atol=0.1)
    assert next(iter(trajectory)).step == 0 and trajectory.fraction_read < 0.1


def test_text_is_read_without_the_slow_imports(tmp_path):
    (tmp_path / "run.xyz").write_text(format_xyz())
    script = (
        "import sys; from firedamp.io.trajectories import Trajectory;"
        "print(len(list(Trajectory(sys.argv[1:]))), {'ase.io', 'h5py'} & set(sys.modules))"
    )
    output = subprocess.check_output(
        [sys.executable, "-c", script, tmp_path / "run.xyz"], text=True
    )
    assert output.strip() == "3 set()"
