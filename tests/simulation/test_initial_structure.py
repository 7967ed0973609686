"""Mixtures around a structure, fixed atoms, and molecules from files."""

import ase.io
import numpy as np
import pytest
from ase import Atoms, units
from ase.build import fcc111, graphene, molecule
from ase.constraints import FixAtoms, FixBondLength, FixCartesian
from ase.neighborlist import neighbor_list
from rdkit import Chem

import firedamp
from firedamp.simulation.initial_structure import build_initial_atoms, load_initial_structure
from firedamp.simulation.mixture_files import read_mixture_files
from firedamp.simulation.run_options import RunOptions
from firedamp.utils.errors import InputError
from support.packed_boxes import build_bond_graph, count_molecules
from support.runs import assert_same_run, read_trajectory

OPTIONS = {
    **dict.fromkeys(["time", "timestep", "coupling", "save_every"], "2fs"),
    **{"keep_velocities": False, "temperature": 1000, "thermostat": "bussi", "seed": 0},
}


def build_atoms(start, mixture, **options):
    structure = start and load_initial_structure(start, cell=None, keep_velocities=False)
    mixture, molecules = read_mixture_files(mixture, options.pop("directory", None))
    run_options = RunOptions(**OPTIONS, mixture=mixture, **options)
    return build_initial_atoms(run_options, structure, molecules, None, np.random.default_rng(1))[1]


def test_gas_around_a_metal_slab_has_the_pressure_and_touches_no_atom():
    slab = fcc111("Pt", (4, 4, 3), vacuum=20)
    atoms = build_atoms(slab, "O2", pressure="500bar")
    np.testing.assert_array_equal(atoms.positions[: len(slab)], slab.positions)
    assert atoms.pbc.all()
    np.testing.assert_array_equal(atoms.cell, slab.cell)
    gas_volume = slab.cell.area(2) * (40 - 2 * 2.9)  # beyond the reach of the surface atoms
    expected_count = 500 * units.bar * gas_volume / (units.kB * 1000)
    assert atoms.symbols.count("O") / 2 == pytest.approx(expected_count, abs=1)
    first, second = neighbor_list("ij", atoms, 2.6)
    assert not ((first < len(slab)) & (second >= len(slab))).any()


def test_particle_gets_a_cell_at_the_density_and_nothing_in_its_cavity():
    atoms = build_atoms(molecule("C60"), "100 H2", density=0.05)
    assert count_molecules(atoms, build_bond_graph(atoms)) == {("C60", 90): 1, ("H2", 1): 100}
    gas_volume = atoms.get_volume() - 4 / 3 * np.pi * 5.85**3
    assert 201.6 * 1.66054 / gas_volume == pytest.approx(0.05, rel=0.03)
    offsets = atoms.positions[60:] - atoms.positions[:60].mean(axis=0)
    assert np.linalg.norm(offsets, axis=1).min() > 5


def test_liquid_chains_do_not_cross_a_sheet():
    sheet = graphene(size=(6, 6, 1))
    atoms = build_atoms(sheet, "3 (ethylene)10", density=0.75)
    assert count_molecules(atoms, build_bond_graph(atoms)) == {("C72", 108): 1, ("C20H42", 61): 3}
    layers = (atoms.positions[72:, 2] - atoms.positions[0, 2]) // atoms.cell[2, 2]
    assert not np.ptp(layers.reshape(3, -1), axis=1).any()


@pytest.mark.parametrize(
    ("mixture", "options", "message"),
    [
        ("10 O2", {"density": 0.1}, "fix its density"),
        ("O2", {"pressure": "1bar"}, "hold 0 atoms"),
        ("500 O2", {}, "cannot be packed"),
    ],
)
def test_impossible_amount_of_gas_is_rejected(mixture, options, message):
    with pytest.raises(InputError, match=message):
        build_atoms(graphene(size=(3, 3, 1), vacuum=6), mixture, **options)


@pytest.mark.parametrize(
    ("constraint", "message"),
    [(FixCartesian([1], [0, 0, 1]), "atom 1 .* some directions"), (FixBondLength(0, 1), "FixBond")],
)
def test_other_constraints_are_rejected(constraint, message):
    with pytest.raises(InputError, match=message):
        build_atoms(molecule("H2O", constraint=constraint), None)


@pytest.mark.parametrize("name", ["POSCAR", "slab.extxyz", "slab.traj"])
def test_fixed_atoms_are_read_from_a_file(tmp_path, name):
    slab = fcc111("Cu", (2, 2, 2), vacuum=6)
    slab.set_constraint(FixAtoms([0, 1]))
    ase.io.write(tmp_path / name, slab)
    assert build_atoms(tmp_path / name, "1 O2").constraints[0].index.tolist() == [0, 1]


def test_molecule_is_read_from_a_wrapped_cell_and_from_a_2d_drawing(tmp_path):
    wrapped = molecule("CH3CH2OH", cell=[9, 9, 9], pbc=True)
    wrapped.wrap()
    ase.io.write(tmp_path / "1,2 + ethanol.extxyz", wrapped)
    Chem.MolToMolFile(Chem.MolFromSmiles("C1CCCCC1"), str(tmp_path / "ring.mol"))
    mixture = '4 "1,2 + ethanol.extxyz" + 3 ring.mol+2 O2'
    atoms = build_atoms(None, mixture, density=0.7, directory=tmp_path)
    expected = {("C2H6O", 8): 4, ("C6H12", 18): 3, ("O2", 1): 2}
    assert count_molecules(atoms, build_bond_graph(atoms)) == expected


@pytest.mark.parametrize(
    ("atoms", "message"),
    [
        (Atoms("Ar2", [[0, 0, 0], [4, 0, 0]]), "several molecules"),
        (graphene(size=(3, 3, 1), vacuum=5), "own periodic image"),
        (Atoms("O2", [[0, 0, 0], [0.12, 0, 0]]), "overlap"),
    ],
)
def test_file_that_is_not_one_molecule_is_rejected(tmp_path, atoms, message):
    ase.io.write(tmp_path / "bad.traj", atoms)
    with pytest.raises(InputError, match=message):
        read_mixture_files("3 bad.traj", tmp_path)


def test_run_with_fixed_atoms_and_a_molecule_file_repeats_from_its_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ase.io.write("water.xyz", molecule("H2O"))
    start = molecule("C2H6", constraint=FixAtoms([0, 1]))
    results = firedamp.burn("20 water.xyz", start=start, density=0.1, time="10fs", out="first")
    assert results.summary["initial"] == {"H2O": 20, "C2H6": 1}
    (tmp_path / "water.xyz").unlink()
    firedamp.burn("first/settings.toml", time="5fs", save_every="100fs", out="second")
    firedamp.resume("second", time="10fs")
    assert_same_run(tmp_path / "first", tmp_path / "second")
    initial, final = read_trajectory(tmp_path / "first")[1][0], ase.io.read("first/final.extxyz")
    is_moved = np.linalg.norm(final.positions - initial, axis=1) > 1e-4
    assert is_moved.tolist() == [False] * 2 + [True] * 66
