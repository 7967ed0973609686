"""A conversion keeps a net charge or is rejected: its output never passes for a neutral system."""

import ase.io
import pytest
from ase import Atoms

import firedamp
from firedamp import InputError
from support.trajectory_files import NUMBERS, format_dump, format_xyz, make_positions

LATTICE = 'Lattice="9 0 0 0 10 0 0 0 11"'
CATION_CHARGES = [1 / 7] * 7


def make_text_writer(text):
    return lambda path: path.write_text(text)


def make_ase_writer(format_name, **options):
    atoms = Atoms(NUMBERS, make_positions(0), cell=[9, 10, 11], pbc=True, charges=CATION_CHARGES)
    return lambda path: ase.io.write(path, atoms, format_name, **options)


# A function that writes the source, and the options of the conversion.
CATIONS = {
    "xyz": (make_text_writer(format_xyz(comment="charge=1")), {}),
    "quoted total": (make_text_writer(format_xyz(comment='Total_Charge = "+1"')), {}),
    "isotopes": (make_text_writer(format_xyz(comment="charge=1", labels="CDHHHOO")), {}),
    "dump": (make_text_writer(format_dump(names="id element q x y z", q=CATION_CHARGES)), {}),
    "extxyz": (make_ase_writer("extxyz"), {}),
    "wrapped extxyz": (make_ase_writer("extxyz"), {"wrap": True}),
    "data file": (make_ase_writer("lammps-data", atom_style="charge"), {"elements": "C,H,O"}),
    "traj": (make_ase_writer("traj"), {"wrap": True}),
}


@pytest.mark.parametrize("name", CATIONS)
def test_converted_ion_is_still_rejected_by_burn(tmp_path, name):
    write_source, options = CATIONS[name]
    write_source(tmp_path / "source")
    converted = firedamp.convert(tmp_path / "source", tmp_path / "out.extxyz", **options).path
    with pytest.raises(InputError, match=r"net charge of \+1"):
        firedamp.burn(start=converted, time="1fs", out=tmp_path / "run")


@pytest.mark.parametrize("output_name", ["out.lammpstrj", "out.data", "out.h5md", "out.hdf5"])
@pytest.mark.parametrize("name", ["xyz", "dump", "extxyz"])
def test_ion_is_rejected_for_output_without_charges(tmp_path, name, output_name):
    CATIONS[name][0](tmp_path / "source")
    with pytest.raises(InputError, match=r"net charge of \+1.*Convert it to \.extxyz"):
        firedamp.convert(tmp_path / "source", tmp_path / output_name)
    assert [path.name for path in tmp_path.iterdir()] == ["source"]


def test_each_frame_keeps_its_own_charge(tmp_path):
    source = tmp_path / "source"
    source.write_text("".join(format_xyz([q + 2], f"{LATTICE} charge={q}") for q in (0, -2, 1)))
    frames = ase.io.read(firedamp.convert(source, tmp_path / "out.extxyz").path, ":")
    assert [atoms.info.get("charge") for atoms in frames] == [None, -2, 1]
    with pytest.raises(InputError, match=r"Frame 3 .* \+1"):
        firedamp.convert(source, tmp_path / "out.h5md", every=2)


def test_rounded_partial_charges_of_neutral_system_are_accepted(tmp_path):
    source = tmp_path / "source"
    source.write_text(format_dump(names="id element q x y z", q=[-0.41, *[0.1] * 4, 0.02, -0.02]))
    assert firedamp.convert(source, tmp_path / "out.h5md").contents == "3 frames of 7 atoms"
    assert "charge" not in firedamp.convert(source, tmp_path / "out.extxyz").path.read_text()
