"""Rotor levels, partition functions and state counts, against analytic and tabulated values."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import i0e, mathieu_a

from firedamp.chemistry.graphs import MolecularGraph
from firedamp.kinetics.stationary_points.constants import (
    HBAR_SQUARED,
    KILOJOULE_PER_MOLE,
    WAVENUMBER,
)
from firedamp.kinetics.stationary_points.electronic_states import get_electronic_state
from firedamp.kinetics.stationary_points.partition_functions import (
    compute_density_of_states,
    compute_internal_partition_function,
    compute_sum_of_states,
    compute_thermal_functions,
)
from firedamp.kinetics.stationary_points.point import HinderedRotor, StationaryPoint
from firedamp.kinetics.stationary_points.topology import Torsion
from firedamp.utils.units import BOLTZMANN


def create_rotor(barrier, moment):
    potential = barrier / 2 * (1 - np.cos(3 * np.linspace(0, 2 * np.pi, 24, endpoint=False)))
    return HinderedRotor(Torsion((0, 1), (), ()), moment, potential, 3)


def create_point(smiles, positions, wavenumbers, symmetry_number):
    graph = MolecularGraph.from_smiles(smiles)
    return StationaryPoint(
        np.array(graph.numbers),
        np.array(positions, float),
        graph.bonds,
        0.0,
        WAVENUMBER * np.array(wavenumbers, float),
        symmetry_number=symmetry_number,
        **get_electronic_state(graph)._asdict(),
    )


ORIGIN = [0, 0, 0]
WATER = create_point("O", [ORIGIN, [0.757, 0.587, 0], [-0.757, 0.587, 0]], [1595, 3657, 3756], 2)


@pytest.mark.parametrize(
    ("point", "entropy", "heat_capacity"),  # JANAF, at 298.15 K and 1 bar in J/mol/K
    [
        (create_point("[Ar]", [ORIGIN], [], 1), 154.845, 20.786),
        (create_point("[O]", [ORIGIN], [], 1), 161.058, 21.911),
        (create_point("[C]", [ORIGIN], [], 1), 158.100, 20.838),
        (create_point("[N]", [ORIGIN], [], 1), 153.300, 20.786),
        (create_point("O=O", [ORIGIN, [0, 0, 1.2075]], [1556], 2), 205.147, 29.376),
        (create_point("[N]=O", [ORIGIN, [0, 0, 1.151]], [1876], 1), 210.758, 29.845),
        (create_point("[OH]", [ORIGIN, [0, 0, 0.97]], [3570], 1), 183.708, 29.986),
        (WATER, 188.834, 33.590),
    ],
)
def test_spectroscopic_constants_give_the_janaf_functions(point, entropy, heat_capacity):
    functions = compute_thermal_functions(point, 298.15)
    actual = 1e3 / KILOJOULE_PER_MOLE * np.array([functions.entropy, functions.heat_capacity])
    assert actual == pytest.approx([entropy, heat_capacity], abs=0.25)


@pytest.mark.parametrize(
    ("smiles", "expected"),
    {
        "[CH2]": 3,
        "C[CH]": 3,
        "C[N]": 3,
        "[CH]=C=[CH]": 3,
        "[CH2]C[CH2]": 3,
        "[CH]O": 1,
        "[C]=C": 1,
        "[C]1C=C1": 1,
        "[C-]#[NH+]": 1,
        "[O-][O+]=O": 1,
        "C=[O+][O-]": 1,
        "C[N+](=O)[O-]": 1,
        "[N-]=[N+]=O": 1,
        "[C]C": 2,
    }.items(),
)
def test_ground_state_multiplicity(smiles, expected):
    assert get_electronic_state(MolecularGraph.from_smiles(smiles)).multiplicity == expected


def test_rotor_ground_level_solves_the_mathieu_equation():
    barrier, moment = 0.125, 1.57  # ethane
    scale = 9 / 4 * HBAR_SQUARED / (2 * moment)
    expected = scale * mathieu_a(0, barrier / (4 * scale)) + barrier / 2
    assert create_rotor(barrier, moment).levels[:3] == pytest.approx(expected, rel=5e-3)


@pytest.mark.parametrize(("barrier", "moment"), [(0.0, 0.8), (0.02, 3.0), (0.3, 40.0)])
def test_hot_rotor_reaches_the_classical_bessel_function(barrier, moment):
    thermal_energy, rotor = BOLTZMANN * 3000, create_rotor(barrier, moment)
    free_rotor = np.sqrt(2 * np.pi * moment * thermal_energy / HBAR_SQUARED)
    expected = free_rotor * i0e(barrier / (2 * thermal_energy))
    assert np.exp(-rotor.levels / thermal_energy).sum() == pytest.approx(expected, rel=2e-3)
    with_rotor, without_rotor = (
        compute_internal_partition_function(point, 3000, classical=True)
        for point in (replace(WATER, rotors=(rotor,)), WATER)
    )
    assert with_rotor / without_rotor == pytest.approx(expected, rel=2e-3)


def test_interpolation_makes_no_well_beside_a_wall():
    rotor = replace(create_rotor(0, 1), potential=np.array([0, 0.1, 0.1, 1.5, 0.1, 0.1]))
    assert rotor.interpolate_potential(60)[10:50].min() >= 0.05


@pytest.mark.parametrize("temperature", [500, 2000])
def test_laplace_transform_of_the_density_is_the_partition_function(temperature):
    point = replace(WATER, rotors=(create_rotor(0.1, 2.0),), electronic_levels=((2, 0), (2, 0.02)))
    energies = np.arange(0, 4, 0.002)
    weights = 0.002 * np.exp(-energies / (BOLTZMANN * temperature))
    expected = compute_internal_partition_function(point, temperature)
    assert compute_density_of_states(point, energies) @ weights == pytest.approx(expected, rel=5e-3)


def test_sum_of_states_counts_the_rotational_levels_of_a_diatomic():
    point = create_point("[C-]#[O+]", [ORIGIN, [0, 0, 1.128]], [2143], 1)
    v, j = np.mgrid[:10, :200]
    expected = ((2 * j + 1) * (2143 * v + 1.931 * j * (j + 1) < 10_000)).sum()
    assert compute_sum_of_states(point, [-1, 10_000 * WAVENUMBER]) == pytest.approx(
        [0, expected], rel=0.01
    )
