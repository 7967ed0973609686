"""Energy conventions, units, key spellings and charges in files of labels."""

import bz2
import gzip
import lzma
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import ase.io
import dpdata
import numpy as np
import pytest
from ase import Atoms
from ase.calculators.emt import EMT
from ase.calculators.singlepoint import SinglePointCalculator
from scipy import constants

import firedamp
from firedamp import InputError
from firedamp.dataset.labels import read_labels
from firedamp.io.structures import read_structures
from firedamp.labelling.methods import AseCalculatorMethod
from firedamp.utils.charges import check_neutral
from support.gaussian_mock import MOCK_G16_SOURCE

# From SciPy, since the source takes its constants from ASE.
HARTREE = constants.value("Hartree energy in eV")
BOHR = constants.value("Bohr radius") * 1e10
KCAL_PER_MOL = 4184 / constants.Avogadro / constants.eV
GPA = 1e-21 / constants.eV
LATTICE = 'Lattice="4 0 0 0 4 0 0 0 4"'
DIAGONAL = '"1 0 0 0 2 0 0 0 3"'


def write_frame(directory, comment, columns="forces:R:3", extra_values=("", "")):
    path = directory / "in.extxyz"
    rows = f"H 0 0 0 0 0 2 {extra_values[0]}\nH 0 0 1.5 0 0 -2 {extra_values[1]}\n"
    path.write_text(f"2\nProperties=species:S:1:pos:R:3:{columns} {comment}\n{rows}", "utf-8")
    return path


def convert_to_virial(path):
    output = firedamp.convert(path, path.parent / "out", format="raw").path
    return np.loadtxt(output / "virial.raw").reshape(3, 3)


@pytest.mark.parametrize(
    ("comment", "columns"),
    [
        ("energy=-1.0 free_energy=-1.5", "forces:R:3"),
        ("Free-Energy=-1.5 Energy=-1.0", "Force:R:3"),
        ("free_energy=-1.5", "forces:R:3"),
        ("energy=-1.0 TOTEN=-1.5", "forces:R:3"),
        ("energy=-7.0 REF_energy=-1.5", "REF_forces:R:3"),
        ("dft_energy=-1.0 dft_free_energy=-1.5", "dft_force:R:3"),
    ],
)
def test_label_takes_force_consistent_energy(tmp_path, comment, columns):
    path = write_frame(tmp_path, comment, columns)
    sources = [path, *(firedamp.convert(path, tmp_path / name).path for name in ("d", "o.xyz"))]
    for label in read_labels(sources):
        assert label.energy == -1.5
        assert label.forces[:, 2].tolist() == [2, -2]


@pytest.mark.parametrize("name", ["in.traj", "in.db", "in.extxyz.gz"])
def test_converted_extxyz_stores_free_energy_as_energy(tmp_path, name):
    atoms = Atoms("H2", [[0, 0, 0], [0, 0, 0.8]])
    atoms.calc = SinglePointCalculator(atoms, energy=-1, free_energy=-1.5, forces=np.ones((2, 3)))
    ase.io.write(tmp_path / name, atoms)
    output = firedamp.convert(tmp_path / name, tmp_path / "out.extxyz").path
    assert ase.io.read(output).get_potential_energy() == -1.5


class SmearedEMT(EMT):
    def calculate(self, *args, **kwargs):
        super().calculate(*args, **kwargs)
        self.results["energy"] = self.results["free_energy"] + self.atoms.get_distance(0, 1)


class UndeclaredFreeEnergyEMT(SmearedEMT):
    implemented_properties = ("energy", "forces")


class MissingFreeEnergyEMT(EMT):
    def calculate(self, *args, **kwargs):
        super().calculate(*args, **kwargs)
        del self.results["free_energy"]


@pytest.mark.parametrize("calculator", [SmearedEMT, UndeclaredFreeEnergyEMT, MissingFreeEnergyEMT])
def test_calculator_forces_are_gradient_of_label_energy(calculator):
    lower, middle, upper = (
        AseCalculatorMethod(calculator, None).compute_label(
            Atoms("OH", [[0, 0, 0], [0, 0, z]]), "OH"
        )
        for z in (1.2999, 1.3, 1.3001)
    )
    assert middle.forces[1, 2] == pytest.approx((lower.energy - upper.energy) / 2e-4, abs=1e-4)


@pytest.mark.parametrize(
    ("units", "energy", "force", "length"),
    [
        ("energy-unit=Hartree force-unit=Hartree/Bohr", HARTREE, HARTREE / BOHR, 1),
        ("energy_units=a.u. forces_units=a.u. pos_unit=a.u.", HARTREE, HARTREE / BOHR, BOHR),
        ("unit_energy=Ry unit_length=bohr", HARTREE / 2, HARTREE / 2 / BOHR, BOHR),
        ('EnergyUnit=kcal/mol ForceUnit="kcal mol⁻¹ Å⁻¹"', KCAL_PER_MOL, KCAL_PER_MOL, 1),
        ("e_unit=meV f_unit=kJ/(mol*nm)", 1e-3, KCAL_PER_MOL / 41.84, 1),
        ('units="eV, nm"', 1, 0.1, 10),
        ('units="energy: Ha, forces: Ha/Å"', HARTREE, HARTREE, 1),
        (r'units="_JSON {\"energy\": \"Ha\", \"force\": \"eV/A\"}"', HARTREE, 1, 1),
        ('units="eV and Å"', 1, 1, 1),
        ("units=real", KCAL_PER_MOL, KCAL_PER_MOL, 1),
        ("units=au length_unit=angstrom", HARTREE, HARTREE / BOHR, 1),
        ('energy_unit=eV time_unit=fs dipole="1 2 3" dipole_unit=au unit_cell=cubic', 1, 1, 1),
    ],
)
def test_stated_units_are_converted_exactly_once(tmp_path, units, energy, force, length):
    path = write_frame(tmp_path, f"{LATTICE} energy=-3 {units}")
    sources = [path, *(firedamp.convert(path, tmp_path / name).path for name in ("d", "o.xyz"))]
    labels = read_labels(sources)
    for label in labels:
        assert label.energy == pytest.approx(-3 * energy)
        assert label.forces[0, 2] == pytest.approx(2 * force, rel=1e-6, abs=1e-8)
    for atoms in [*read_structures(path), *(label.atoms for label in labels)]:
        assert atoms.positions[1, 2] == pytest.approx(1.5 * length)
        assert atoms.cell.lengths() == pytest.approx([4 * length] * 3)


@pytest.mark.parametrize(
    ("comment", "message"),
    [
        ("energy_unit=hartree", "none for `forces`"),
        ("force_unit=hartree/bohr", "none for `energy`"),
        ("energy_unit=cm-1", "energy_unit=cm-1"),
        ("force_unit=GPa", "force_unit=GPa"),
        ("units=au", "length_unit"),
        ("units=si", "units=si"),
        ("energy_unit=eV e_unit=Ha", "two units"),
        (f"stress={DIAGONAL} GPa", "unit GPa"),
        (f"stress={DIAGONAL} stress_unit=psi", "stress_unit=psi"),
        (f"stress={DIAGONAL} energy_unit=Ha force_unit=Ha/bohr", "none for `stress`"),
        ('virials="1 2 3 4 5 6"', "9 finite numbers"),
        ('virial="nan 0 0 0 0 0 0 0 0"', "9 finite numbers"),
        ("scf_converged=False", "did not converge"),
        ("total_charge=-1", "total_charge=-1"),
        ("Net-Charge=0.5", "Net-Charge=0.5"),
    ],
)
def test_ambiguous_or_invalid_label_is_rejected(tmp_path, comment, message):
    with pytest.raises(InputError, match=f"Frame 1 of .*{message}"):
        firedamp.convert(write_frame(tmp_path, f"{LATTICE} energy=-3 {comment}"), tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("comment", "factor"),
    [
        (f"stress={DIAGONAL} stress-unit=GPa", -64 * GPA),
        (f"Stress={DIAGONAL} pressure_units=kbar", -6.4 * GPA),
        (f"stress={DIAGONAL} pressure=1 pressure_unit=bar", -64),
        (f"stresses={DIAGONAL} stress_unit=meV/Å³", -0.064),
        ('stress="1 2 3 0 0 0"', -64),
        (f"virials={DIAGONAL}", 1),
        (f"VIRIAL={DIAGONAL} virial_unit=kcal/mol", KCAL_PER_MOL),
        (f"virial={DIAGONAL} energy_unit=Ha force_unit=eV/A", HARTREE),
    ],
)
def test_virial_is_written_in_electronvolts(tmp_path, comment, factor):
    virial = convert_to_virial(write_frame(tmp_path, f"{LATTICE} energy=-3 {comment}"))
    assert virial == pytest.approx(factor * np.diag([1, 2, 3]))


def test_loss_weights_are_not_scaled_with_units(tmp_path):
    path = write_frame(tmp_path, "energy=-3 config_energy_weight=2.0 units=real")
    output = firedamp.convert(path, tmp_path / "out.extxyz").path
    assert ase.io.read(output).info == {"config_energy_weight": 2}


def test_voigt_stress_with_shear_matches_dpdata(tmp_path):
    path = write_frame(tmp_path, f'{LATTICE} energy=-3 stress="1 2 3 4 5 6" stress-unit=kbar')
    expected = dpdata.MultiSystems.from_file(str(path), fmt="extxyz")[0]["virials"][0]
    assert convert_to_virial(path) == pytest.approx(expected)


def test_unused_tensor_is_reported(tmp_path):
    path = write_frame(tmp_path, f"{LATTICE} energy=-3 xtb_virial={DIAGONAL}")
    (note,) = firedamp.convert(path, tmp_path / "out").notes
    assert "Left out xtb_virial" in note


@pytest.mark.parametrize("column", ["initial_charges", "charges", "charge"])
def test_atomic_charges_must_sum_to_zero(tmp_path, column):
    columns = f"forces:R:3:{column}:R:1"
    assert read_labels([write_frame(tmp_path, "energy=-3", columns, (0.31, -0.3))])
    with pytest.raises(InputError, match="is an ion"):
        read_labels([write_frame(tmp_path, "energy=-3", columns, (0.5, 0.5))])


@pytest.mark.parametrize(
    ("comment", "atomic_charges", "is_neutral"),
    [
        ("Tot-Charge=-1", (0, 0), False),
        ("REF_charge=0.5", (0, 0), False),
        ("charge=1+", (0, 0), False),
        ("charge=1e-7", (0, 0), True),
        ("charge=0", (1, 1), True),  # a column of valence electrons
        ("", (1, 1), False),
    ],
)
def test_labels_and_structures_share_charge_rule(tmp_path, comment, atomic_charges, is_neutral):
    path = write_frame(tmp_path, f"energy=-3 {comment}", "forces:R:3:charges:R:1", atomic_charges)
    for check in lambda: read_labels([path]), lambda: check_neutral(ase.io.read(path), "H2"):
        with nullcontext() if is_neutral else pytest.raises(InputError, match="net charge"):
            check()


@pytest.fixture
def gaussian_log(tmp_path):
    (tmp_path / "job.gjf").write_text("0 1\nH 0 0 0\nH 1000.5 2000.25 0.7\n")
    subprocess.run([sys.executable, "-c", MOCK_G16_SOURCE, tmp_path / "job.gjf"], check=True)
    return tmp_path / "job.log"


@pytest.mark.parametrize("codec", [gzip, bz2, lzma])
def test_compressed_gaussian_log_keeps_labels(gaussian_log, tmp_path, codec):
    path = tmp_path / "job.compressed"
    path.write_bytes(codec.compress(gaussian_log.read_bytes()))
    (label,) = read_labels([firedamp.convert(path, tmp_path / "out").path])
    assert label.energy == pytest.approx(-2 * HARTREE)
    assert label.forces[1, 2] == pytest.approx(-0.7 * HARTREE / BOHR)
    assert read_structures(path) == [label.atoms]


def test_charged_gaussian_log_is_not_relabelled_as_neutral(gaussian_log, tmp_path):
    gaussian_log.write_text(gaussian_log.read_text().replace("Charge =  0", "Charge =  1"))
    with pytest.raises(InputError, match="charge=1"):
        firedamp.label(gaussian_log, out=tmp_path / "out.extxyz", calculator=EMT)


def test_gpaw_output_gives_free_energy(tmp_path):
    text = (Path(ase.__file__).parent / "test/testdata/gpaw_expected_text_output").read_text()
    path = tmp_path / "gpaw.txt"
    path.write_text(text.replace("Free energy:     -6.707307", "Free energy:     -6.9"))
    assert read_labels([path])[0].energy == pytest.approx(-6.9)


def format_orca_step(distance, *, charge=0, energy_note="", has_gradient=True):
    gradient = "CARTESIAN GRADIENT\n---\n\n 1 H : 0 0 0.1\n 2 H : 0 0 -0.1\n"
    return (
        f"CARTESIAN COORDINATES (ANGSTROEM)\n---\n H 0 0 0\n H 0 0 {distance}\n\n"
        f"Number of atoms ... 2\n Total Charge           Charge          ....    {charge}\n"
        f"FINAL SINGLE POINT ENERGY -1.1 {energy_note}\n{gradient * has_gradient}"
    )


def write_orca_output(directory, *steps):
    body = "ORCA GEOMETRY RELAXATION STEP\n".join(steps)
    (directory / "job.out").write_text(f"* O   R   C   A *\n{body}ORCA TERMINATED NORMALLY\n")
    return directory / "job.out"


def test_orca_steps_without_valid_labels_are_excluded(tmp_path):
    path = write_orca_output(
        tmp_path,
        format_orca_step(0.9, energy_note="(Wavefunction not fully converged!)"),
        format_orca_step(0.8),
        format_orca_step(0.7, has_gradient=False),
    )
    converted = firedamp.convert(path, tmp_path / "out")
    assert "1 unconverged step (frame 1) and 1 incomplete step (frame 3)" in converted.notes[0]
    assert [label.atoms.positions[1, 2] for label in read_labels([converted.path])] == [0.8]


def test_charged_orca_output_is_rejected(tmp_path):
    with pytest.raises(InputError, match="charge=-1"):
        read_labels([write_orca_output(tmp_path, format_orca_step(0.8, charge=-1))])


ESPRESSO_OUTPUT = """
     Program PWSCF v.7.2 starts
     number of atoms/cell      =            2
     number of atomic types    =            2
     number of electrons       =         {electron_count}
     celldm(1)=  20.000000  celldm(2)=   0.000000  celldm(3)=   0.000000
     crystal axes: (cart. coord. in units of alat)
               a(1) = (   1.000000   0.000000   0.000000 )
               a(2) = (   0.000000   1.000000   0.000000 )
               a(3) = (   0.000000   0.000000   1.000000 )

     atomic species   valence    mass     pseudopotential
        O              6.00    15.99900     O ( 1.00)
        H1             1.00     1.00800     H ( 1.00)

     site n.     atom                  positions (alat units)
         1           O   tau(   1) = (   0.0000000   0.0000000   0.0000000  )
         2           H1  tau(   2) = (   0.0000000   0.0000000   0.1000000  )

!    total energy              =     -32.00000000 Ry
     Forces acting on atoms (cartesian axes, Ry/au):

     atom    1 type  1   force =     0.00000000    0.00000000    0.10000000
     atom    2 type  2   force =     0.00000000    0.00000000   -0.10000000
"""


def test_espresso_charge_follows_from_electron_count(tmp_path):
    path = tmp_path / "pw.out"
    path.write_text(ESPRESSO_OUTPUT.format(electron_count="7.00"))
    assert read_labels([path])[0].energy == pytest.approx(-16 * HARTREE)
    path.write_text(ESPRESSO_OUTPUT.format(electron_count="8.00"))
    with pytest.raises(InputError, match="charge=-1"):
        read_labels([path])


def test_select_skips_clusters_stored_as_deepmd_data(tmp_path):
    ase.io.write(tmp_path / "run.extxyz", Atoms("H2O2", [[0, 0, z] for z in (0, 0.7, 9, 10.2)]))
    first = firedamp.select(tmp_path / "run.extxyz", out=tmp_path / "first.extxyz")
    firedamp.convert(first.path, tmp_path / "data")
    ase.io.write(tmp_path / "new.extxyz", Atoms("H2O2", [[0, 0, z] for z in (0, 0.7, 9, 10.4)]))
    second = firedamp.select(
        tmp_path / "new.extxyz", out=tmp_path / "b.xyz", skip=tmp_path / "data"
    )
    assert [atoms.get_chemical_formula() for atoms in ase.io.read(second.path, ":")] == ["O2"]
