"""Validation of the elements that are given to atom types."""

from itertools import permutations

import numpy as np
import pytest
from ase import Atoms
from ase.build import add_adsorbate, bulk, fcc111, molecule
from ase.data import atomic_numbers
from ase.spacegroup import crystal

from firedamp.chemistry.type_map_validation import check_type_map
from firedamp.geometry.neighbours import find_pairs
from firedamp.io.structures import read_structures
from firedamp.io.trajectories import Frame, Trajectory
from firedamp.utils.errors import InputError
from support.common import ROOT, make_box


def check_elements(atoms, elements=None, true_elements=None, *, use_bond_orders=False):
    """Validate the type map `elements`, for the types whose correct map is `true_elements`."""
    true_elements = true_elements or sorted(set(atoms.symbols))
    atom_types = np.array([true_elements.index(symbol) for symbol in atoms.symbols])
    numbers = np.array([atomic_numbers[symbol] for symbol in elements or true_elements])[atom_types]
    if use_bond_orders:
        pairs = np.column_stack(find_pairs(atoms, 1.3)[:2])
        bonds = pairs[pairs[:, 0] < pairs[:, 1]]
        orders = np.where((atoms.numbers[bonds] == 8).all(axis=1), 1.6, 0.95)
        return check_type_map(build_frame(atoms, numbers, atom_types + 1, bonds, orders))
    return check_type_map(build_frame(atoms, numbers, atom_types + 1))


def build_frame(atoms, numbers, types, bonds=None, orders=None):
    geometry = atoms.positions, atoms.cell.array, atoms.pbc
    return Frame(numbers, np.arange(len(atoms)), types, *geometry, None, None, bonds, orders)


def build_gas(molecules, noise=0.0):
    gas = Atoms()
    for index, atoms in enumerate(molecules):
        gas += Atoms(atoms.numbers, atoms.positions - atoms.positions[0] + 20 * index)
    gas.rattle(noise)
    return gas


def build_ammonium_carbonate():
    ammonium, carbonate = molecule("CH4"), molecule("BF3")
    ions = [Atoms("NH4", 0.945 * ammonium.positions)] * 2
    return build_gas([*ions, Atoms("CO3", 0.98 * carbonate.positions)] * 4)


def build_hydrogen_on_platinum():
    slab = fcc111("Pt", (2, 2, 3), vacuum=6)
    for offset in (0, 0), (0, 1), (1, 0), (1, 1):
        add_adsorbate(slab, "H", 0.9, "fcc", offset=offset)
    return slab


def build_quartz():
    sites = [(0.4697, 0, 2 / 3), (0.4135, 0.2669, 0.7858)]
    return (
        crystal(["Si", "O"], sites, spacegroup=154, cellpar=[4.916, 4.916, 5.405, 90, 90, 120]) * 2
    )


@pytest.mark.parametrize("use_bond_orders", [False, True])
@pytest.mark.parametrize("mixture", ["10 CH4 + 20 O2", "20 H2O + 10 CO2 + 5 O2"])
@pytest.mark.parametrize("elements", list(permutations("CHO"))[1:])
def test_permuted_map_is_rejected_with_correct_map(mixture, elements, use_bond_orders):
    with pytest.raises(InputError, match=r'likely map is `elements="C,H,O"`\.'):
        check_elements(make_box(mixture), elements, use_bond_orders=use_bond_orders)


@pytest.mark.parametrize(
    ("atoms", "elements", "message"),
    [
        (molecule("CH4"), "HC", 'H atoms would have 4 bonds. The likely map is `elements="C,H"`'),
        (make_box("20 H2 + 10 O2"), "CH", 'C atoms would be bonded too tightly.* `elements="H,O"`'),
        (make_box("20 H2O"), "OH", 'H atoms would have 2 bonds.* `elements="H,O"`'),
        (build_quartz(), ["Si", "O"], 'likely map is `elements="O,Si"`'),
        (build_gas([molecule("CH3NO2")] * 8), "NHCO", 'N atoms would have 4 bonds.*"C,H,N,O"'),
        (make_box("5 CH4 + 10 O2 + 38 N2"), "CHON", 'O-O bonds would be only 1.1.*"C,H,N,O"'),
        (make_box("5 CH4 + 5 NH3 + 9 O2"), "NHCO", 'H-C bonds would be only 1.0.*"C,H,N,O"'),
        (make_box("3 CH4 + 6 O2 + 50 Ar"), ["O", "C", "H", "Ar"], 'overlap.*"Ar,C,H,O"'),
    ],
)
def test_error_names_violation_and_likely_map(atoms, elements, message):
    with pytest.raises(InputError, match=message):
        check_elements(atoms, elements)


def test_positions_in_nanometres_give_unit_hint():
    atoms = molecule("C6H6")
    atoms.positions /= 10
    with pytest.raises(InputError, match="lengths are in Å"):
        check_elements(atoms)


def test_likely_map_names_nonconsecutive_types():
    methane, types = molecule("CH4"), np.array([2, 5, 5, 7, 7])
    with pytest.raises(InputError, match=r'likely map is `elements="2=C,5=H,7=H"`\.'):
        check_type_map(build_frame(methane, np.array([1, 6, 6, 6, 6]), types))


@pytest.mark.parametrize(
    "atoms",
    [
        *(bulk(name) * 3 for name in ("Fe", "Cs", "C", "Si")),
        bulk("NaCl", "rocksalt", 5.64) * 3,
        bulk("LiH", "rocksalt", 4.08) * 3,
        bulk("BN", "zincblende", 3.62) * 3,
        bulk("UO2", "fluorite", 5.47) * 3,
        *(molecule(name) for name in ("CH3NO2", "N2O", "ClF3", "SO2", "C2H2", "CO", "H2", "H")),
        *(
            make_box(mixture)
            for mixture in ("30 CO + 5 H2", "20 N2 + 5 O2 + 5 Ar", "9 C + 9 H + 9 O")
        ),
        build_hydrogen_on_platinum(),
        build_quartz(),
        build_ammonium_carbonate(),
        *(build_gas([molecule(name)] * 20, 0.04) for name in ("O3", "N2O", "CH3NO2", "N2H4")),
        *(build_gas([molecule("N2")] * count + [molecule("O2")], 0.04) for count in (10, 100)),
    ],
    ids=lambda atoms: atoms.get_chemical_formula(),
)
def test_correct_map_is_accepted(atoms):
    assert check_elements(atoms)


def test_warning_states_composition_alternative_and_anomaly():
    (warning,) = check_elements(make_box("10 CH4 + 20 O2"))
    assert "the atoms are 10 C, 40 H, 40 O. Not every wrong map" in warning
    assert "The bonds fit C,H,O about as well" in check_elements(make_box("30 CO + 5 H2"), "OHC")[0]
    assert "O-O bonds would be only 1.1" in check_elements(make_box("20 H2 + 10 N2"), "HO")[0]


def test_hot_reacting_gas_is_accepted():
    """Clusters from combustion runs, combined into boxes of about 300 atoms."""
    clusters = read_structures(ROOT / "data" / "labels" / "burnt.extxyz.xz", ":400")
    for start in range(0, len(clusters), 40):
        assert check_elements(build_gas(clusters[start : start + 40]))


@pytest.mark.parametrize(
    ("name", "elements", "expected"),
    [
        ("cl20.lammpstrj", "C,H,N,O", "H,C,N,O"),
        ("cl20.lammpstrj", "H,N,C,O", "H,C,N,O"),
        ("silica-reaxff-npt.lammpstrj", "O,Si", "Si,O"),
    ],
)
def test_wrong_maps_of_reference_trajectories_are_rejected(
    reference_data, name, elements, expected
):
    frame = next(iter(Trajectory([reference_data / "trajectories" / name], elements=elements)))
    with pytest.raises(InputError, match=f'likely map is `elements="{expected}"`'):
        check_type_map(frame)
