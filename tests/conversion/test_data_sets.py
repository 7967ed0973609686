"""Converting data sets, checked against dpdata and ASE."""

import ase.io
import dpdata
import numpy as np
import pytest
from ase import Atoms
from ase.build import molecule
from ase.calculators.singlepoint import SinglePointCalculator

import firedamp
from firedamp.dataset.labels import read_labels
from support.common import read_all_files, run_firedamp

CELL = np.array([[7.0, 0.5, -0.3], [-1.0, 8.0, 0.4], [0.6, -1.2, 9.0]])
LAYOUTS = [
    ("data", "npy", "deepmd/npy"),
    ("data", "raw", "deepmd/raw"),
    ("data", "mixed", "deepmd/npy/mixed"),
    ("data.hdf5", None, "deepmd/hdf5"),
    ("data.hdf5", "mixed", "deepmd/hdf5/mixed"),
]


def make_labelled_frames(names, *, periodic, seed=0):
    """Frames whose atoms come in any order. The energy identifies each."""
    rng, frames = np.random.default_rng(seed), []
    for name in names:
        atoms = molecule(name)
        atoms = Atoms(atoms.numbers, atoms.positions)[rng.permutation(len(atoms))]
        atoms.rattle(0.05, rng=rng)
        results = {"energy": rng.uniform(-3000, -1000), "forces": rng.normal(size=(len(atoms), 3))}
        if periodic:
            atoms.cell, atoms.pbc, results["stress"] = CELL, True, rng.normal(size=6) / 100
        atoms.info["level"] = "PBE/def2 (given spins)"
        atoms.calc = SinglePointCalculator(atoms, **results)
        frames.append(atoms)
    return frames


NAMES = "CH4", "H2O", "CH4", "CO2", "H2O", "CH4", "O"


@pytest.fixture(params=[False, True], ids=["clusters", "periodic"])
def frames(request):
    return make_labelled_frames(NAMES, periodic=request.param)


def write_labels(frames, directory):
    ase.io.write(directory / "labels.extxyz", frames)
    return directory / "labels.extxyz"


def assert_same_labels(actual, frames):
    """`actual` holds energy, numbers, positions, forces, cell and virial, in any frame order."""
    expected = sorted(frames, key=Atoms.get_potential_energy)
    for row, atoms in zip(sorted(actual, key=lambda row: row[0]), expected, strict=True):
        energy, numbers, positions, forces, cell, virial = row
        assert energy == pytest.approx(atoms.get_potential_energy(), abs=1e-9)
        table = np.column_stack([numbers, positions, forces])
        expected_table = np.column_stack([atoms.numbers, atoms.positions, atoms.get_forces()])
        np.testing.assert_allclose(
            sorted(table.tolist()), sorted(expected_table.tolist()), atol=1e-7
        )
        np.testing.assert_allclose(cell, atoms.cell.array)
        if atoms.pbc.all():
            np.testing.assert_allclose(virial, -atoms.get_volume() * atoms.get_stress(voigt=False))


def read_extxyz_rows(path):
    for a in ase.io.read(path, ":"):
        virial = a.info.get("virial")
        yield a.get_potential_energy(), a.numbers, a.positions, a.get_forces(), a.cell.array, virial


@pytest.mark.parametrize(("name", "layout", "dpdata_format"), LAYOUTS)
def test_dpdata_reads_converted_data(frames, tmp_path, name, layout, dpdata_format):
    out = firedamp.convert(write_labels(frames, tmp_path), tmp_path / name, format=layout).path
    actual = []
    for system in dpdata.MultiSystems.from_file(str(out), fmt=dpdata_format):
        assert system.nopbc != frames[0].pbc.all()
        numbers = Atoms([system["atom_names"][index] for index in system["atom_types"]]).numbers
        for k, energy in enumerate(system["energies"]):
            virial = system["virials"][k] if system.has_virial() else None
            arrays = (system[quantity][k] for quantity in ("coords", "forces", "cells"))
            actual.append((energy, numbers, *arrays, virial))
    assert_same_labels(actual, frames)
    assert {label.level for label in read_labels([out])} == {"PBE/def2 (given spins)"}


@pytest.mark.parametrize(("name", "layout", "dpdata_format"), LAYOUTS)
def test_data_written_by_dpdata_is_read(frames, tmp_path, name, layout, dpdata_format):
    systems = dpdata.MultiSystems()
    for atoms in frames:
        names, types, counts = np.unique(list(atoms.symbols), False, True, True)
        data = {"atom_names": names.tolist(), "atom_types": types, "atom_numbs": counts.tolist()}
        data |= {"coords": atoms.positions[None], "cells": atoms.cell.array[None]}
        data |= {"energies": np.array([atoms.get_potential_energy()]), "orig": np.zeros(3)}
        data |= {"forces": atoms.get_forces()[None], "nopbc": not atoms.pbc.any()}
        if atoms.pbc.any():
            data["virials"] = -atoms.get_volume() * atoms.get_stress(voigt=False)[None]
        systems.append(dpdata.LabeledSystem(data=data))
    options = {"prec": np.float64, "comp_prec": np.float64, "set_size": 2}
    systems.to(dpdata_format, str(tmp_path / name), **options, atom_numb_pad=4)
    out = firedamp.convert(tmp_path / name, tmp_path / "out.extxyz.xz").path
    assert_same_labels(read_extxyz_rows(out), frames)


def test_published_deepmd_directories_match_extxyz(reference_data):
    published = read_labels([reference_data / "zeng2020" / "deepmd"])
    derived = read_labels([reference_data / "zeng2020" / "frames.extxyz"])
    for one, other in zip(published, derived, strict=True):
        assert list(one.atoms.numbers) == list(other.atoms.numbers)
        assert not one.atoms.pbc.any()
        assert np.float32(one.energy) == np.float32(other.energy)
        assert abs(one.forces - other.forces).max() < 1e-5


def test_single_system_is_written_at_root_with_requested_type_map(tmp_path):
    source = write_labels(make_labelled_frames(["H2O"] * 5, periodic=False), tmp_path)
    output = run_firedamp("convert", source, tmp_path / "d", "--elements", "O,H,C", "--every", 2)
    assert output.stdout.startswith("3 frames in 1 system, with type_map O H C")
    system = dpdata.LabeledSystem(tmp_path / "d", fmt="deepmd/npy")
    assert (system["atom_names"], system["atom_numbs"]) == (["O", "H", "C"], [1, 2, 0])


def test_levels_and_cells_never_share_a_system(tmp_path):
    frames = make_labelled_frames(["CH4"] * 2, periodic=False) + make_labelled_frames(
        ["CH4"], periodic=True, seed=1
    )
    del frames[0].info["level"]
    out = firedamp.convert(write_labels(frames, tmp_path), tmp_path / "d", level="HF").path
    actual = [(label.level[:3], label.atoms.pbc.all()) for label in read_labels([out])]
    assert actual == [("HF", False), ("PBE", False), ("PBE", True)]


def test_evaluation_agrees_for_deepmd_data_and_extxyz(tmp_path):
    source = write_labels(make_labelled_frames(NAMES, periodic=False), tmp_path)
    directory = firedamp.convert(source, tmp_path / "d").path
    one, other = (firedamp.test(p, out=f"{p}.html").errors.force.mae for p in (source, directory))
    assert one == pytest.approx(other, rel=1e-5)


def test_extxyz_keeps_all_its_values(tmp_path):
    frames = make_labelled_frames(NAMES, periodic=True)
    frames[0].arrays["spins"] = np.arange(5.0)
    frames[1].calc, frames[1].info = None, {"centre": 2}
    source = write_labels(frames, tmp_path)
    out = firedamp.convert(source, tmp_path / "copy.extxyz.gz").path
    for actual, expected in zip(ase.io.read(out, ":"), ase.io.read(source, ":"), strict=True):
        assert actual == expected
        for part in (lambda a: a.info, lambda a: a.arrays, lambda a: a.calc and a.calc.results):
            np.testing.assert_equal(part(actual), part(expected))


@pytest.mark.parametrize(
    "comment",
    [
        'Lattice="5 1 0 0 6 2 0 0 7" virial="1 2 3 4 5 6 7 8 9" stress="1 2 3 2 5 6 3 6 9"',
        'Lattice="5 1 0 0 6 2 0 0 7" pbc="F F F"',
        'energy=-1e-07 note="a=b  c" flag=T count=3',
        'level="HF (given spins)" dipole="1 2 3" "two words"=1',
    ],
)
def test_extxyz_keeps_any_comment(tmp_path, comment):
    source = tmp_path / "frame.extxyz"
    source.write_text(f"1\nProperties=species:S:1:pos:R:3:forces:R:3 {comment}\nO 0 0 1 4 5 6\n")
    actual, expected = map(ase.io.read, [firedamp.convert(source, tmp_path / "o.xyz").path, source])
    assert actual == expected
    np.testing.assert_equal(actual.info, expected.info)
    np.testing.assert_equal(actual.calc.results, expected.calc.results)


@pytest.fixture
def system(tmp_path):
    return firedamp.convert(
        write_labels(make_labelled_frames(["CH4"] * 3, periodic=True), tmp_path), tmp_path / "d"
    ).path


def make_array_writer(name, array):
    return lambda system: np.save(system / "set.000" / name, array)


@pytest.mark.parametrize(
    ("corrupt_system", "cause"),
    [
        (lambda d: (d / "type_map.raw").unlink(), "no type_map.raw.*`elements"),
        (lambda d: (d / "type_map.raw").write_text("Type_0 Type_1"), "calls its types Type_0"),
        (lambda d: (d / "type_map.raw").write_text("C"), "for types 0 to 0 only"),
        (lambda d: (d / "type.raw").write_text("0 1 1 1"), "coord.npy has 45 numbers"),
        (lambda d: (d / "type.raw").unlink(), "no DeePMD data"),
        (lambda d: (d / "set.000/box.npy").unlink(), "neither set.000/box.npy nor .* nopbc"),
        (lambda d: (d / "set.000/force.npy").unlink(), "Frame 1 of .*d: It has no usable forces"),
        (lambda d: (d / "set.000/force.npy").write_text(""), "cannot be read as DeePMD data"),
        (lambda d: (d / "firedamp_level.raw").write_text("2 PBE"), "version 2"),
        (make_array_writer("energy", np.zeros(2)), "energy.npy has 2 numbers"),
        (make_array_writer("energy", [0, np.nan, 0]), "Frame 2 .* not a finite"),
        (make_array_writer("energy", np.zeros(3, object)), "cannot be read.*pickle"),
        (make_array_writer("fparam", np.zeros(3)), "frame parameters"),
    ],
)
def test_malformed_deepmd_data_error_names_the_cause(system, corrupt_system, cause):
    corrupt_system(system)
    with pytest.raises(firedamp.InputError, match=cause):
        read_labels([system])


def test_elements_option_replaces_missing_type_map(system, tmp_path):
    (system / "type_map.raw").unlink()
    out = firedamp.convert(system, tmp_path / "named.extxyz", elements="C,H").path
    assert ase.io.read(out).get_chemical_formula() == "CH4"


@pytest.mark.parametrize(
    ("change", "name", "options", "cause"),
    [
        (lambda a: a.info.update(converged=False), "d", {}, "Frame 2 .* did not converge"),
        (lambda a: a.set_pbc([1, 1, 0]), "d", {}, "Frame 2 .* some directions only"),
        (id, "d", {"elements": "C,H"}, "There is O in the frames"),
        (id, "d.hdf5", {"format": "raw"}, "raw for a directory"),
        (id, "d.extxyz", {"format": "raw"}, "`format` is for DeePMD data"),
        (id, "d", {"sel": 40}, "`sel` has no use"),
        (id, "d", {"every": 0}, "at least 1"),
        (id, "d.dp", {}, "cannot be written as .dp"),
        (id, "d.h5md", {}, "Frame 2"),
        (id, "d.hdf5.gz", {}, "Only text"),
        (id, "labels.extxyz", {}, "already exists"),
    ],
)
def test_rejected_conversion_leaves_directory_unchanged(tmp_path, change, name, options, cause):
    frames = make_labelled_frames(NAMES, periodic=True)
    change(frames[1])
    source, before = write_labels(frames, tmp_path), read_all_files(tmp_path)
    with pytest.raises(firedamp.InputError, match=cause):
        firedamp.convert(source, tmp_path / name, **options)
    assert read_all_files(tmp_path) == before
