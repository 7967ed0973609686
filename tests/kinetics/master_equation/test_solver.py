"""The master equation against analytic results, an explicit solution and a published example."""

import numpy as np
import pytest

from firedamp.kinetics.master_equation.channels import SaddleExit, Well
from firedamp.kinetics.master_equation.solver import ENERGY_STEP, ExitChannel, MasterEquation
from firedamp.kinetics.stationary_points.constants import HBAR_SQUARED, PLANCK, WAVENUMBER
from firedamp.kinetics.stationary_points.point import HinderedRotor, StationaryPoint
from firedamp.kinetics.trajectories.sampled_rates import SampledRate
from firedamp.utils.units import BOLTZMANN

ENERGIES = np.arange(ENERGY_STEP / 2, 14, ENERGY_STEP)


def create_kassel_equation(mode_count, thresholds, inertia_ratios, temperature, energy_down):
    """Return a well of classical oscillators, and its channels' high-pressure rates."""
    densities = ENERGIES ** (mode_count - 1)
    rates = 1e14 * np.exp(-np.array(thresholds) / (BOLTZMANN * temperature))
    channels = [
        ExitChannel(threshold, densities, ratio, None)
        for threshold, ratio in zip(thresholds, inertia_ratios, strict=True)
    ]
    return MasterEquation(densities, channels, rates, temperature, energy_down), rates


@pytest.mark.parametrize("reduced_transfer", [0.2, 0.5, 2.0])
@pytest.mark.parametrize("threshold", [2.0, 7.0])
def test_low_pressure_limit_has_troes_collision_efficiency(reduced_transfer, threshold):
    # Troe, J. Chem. Phys. 66, 4745 (1977): β = (α / (α + kT))² for a constant density of states.
    thermal_energy = BOLTZMANN * 1000
    densities = np.zeros(len(ENERGIES))
    densities[:2] = 1  # with the rotation, the density is constant
    channel = ExitChannel(threshold, np.ones(len(ENERGIES)), 0.0, None)
    strong_limit = np.exp(-threshold / thermal_energy)
    rates = np.array([1e14 * strong_limit])
    equation = MasterEquation(densities, [channel], rates, 1000, reduced_transfer * thermal_energy)
    efficiency = equation.solve(1.0).falloff[0] * rates[0] / strong_limit
    assert efficiency == pytest.approx((reduced_transfer / (1 + reduced_transfer)) ** 2, rel=0.1)


@pytest.mark.parametrize("mode_count", [4, 12])
def test_falloff_rises_from_proportionality_to_the_high_pressure_limit(mode_count):
    equation, _ = create_kassel_equation(mode_count, [3.0], [0.6], 1200, 0.04)
    frequencies = 10.0 ** np.arange(-24, 20, 2)
    falloffs = np.array([equation.solve(frequency).falloff[0] for frequency in frequencies])
    assert falloffs[1] / falloffs[0] == pytest.approx(100, rel=0.02)
    assert (np.diff(falloffs) > 0).all()
    assert falloffs[-1] == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("frequency", [1e6, 1e9, 1e12])
def test_complexes_are_conserved_and_well_skipping_obeys_detailed_balance(frequency):
    equation, rates = create_kassel_equation(7, [2.4, 2.0, 2.7], [0.3, 1.0, 0.7], 1000, 0.03)
    falloff, yields = equation.solve(frequency)
    assert falloff + yields.sum(axis=1) == pytest.approx(1, abs=1e-3)
    fluxes = rates[:, None] * yields
    assert fluxes == pytest.approx(fluxes.T, rel=1e-6, abs=0)


@pytest.mark.parametrize("frequency", [1e4, 1e8, 1e12])
def test_well_skipping_stays_positive_where_the_well_is_too_hot_to_exist(frequency):
    equation, _ = create_kassel_equation(18, [0.9, 1.5], [0.9, 0.5], 3000, 0.1)
    assert (equation.solve(frequency).yields > 0).all()


def test_solution_matches_an_explicit_equation_in_energy_and_rotation():
    temperature, energy_down, frequency, mode_count = 1500, 0.08, 2e9, 5
    thresholds, ratios = [1.6, 1.9], [0.4, 1.0]
    thermal_energy, width = BOLTZMANN * temperature, 0.025
    available, fractions = np.arange(width / 2, 4.5, width), (np.arange(400) + 0.5) / 400
    rotational = available[:, None] * fractions / (1 - ratios[0])
    totals = available[:, None] + ratios[0] * rotational
    states = (totals - rotational) ** (mode_count - 1)
    boltzmann = states * available[:, None] * np.exp(-totals / thermal_energy)
    boltzmann /= boltzmann.sum()
    equation, limits = create_kassel_equation(
        mode_count, thresholds, ratios, temperature, energy_down
    )
    rates = np.array(
        [
            (totals - threshold - ratio * rotational).clip(0) ** (mode_count - 1) / states
            for threshold, ratio in zip(thresholds, ratios, strict=True)
        ]
    )
    rates *= (limits / (rates * boltzmann).sum(axis=(1, 2)))[:, None, None]
    populations, kernel = boltzmann.sum(axis=1), np.zeros((len(totals),) * 2)
    for source in reversed(range(len(totals))):  # normalised exactly, from the top down
        downward = np.exp((available[: source + 1] - available[source]) / energy_down)
        kernel[: source + 1, source] = (
            downward * max(1 - kernel[:, source].sum(), 0) / downward.sum()
        )
        kernel[source, :source] = (
            kernel[:source, source] * populations[source] / populations[:source]
        )
    # Follow complexes from the upper channel, one collision at a time, until they are far down.
    current, actual = boltzmann * rates[1] / limits[1], equation.solve(frequency)
    escapes, expected_yields = rates / (frequency + rates.sum(axis=0)), np.zeros(2)
    for _ in range(150):
        expected_yields += (escapes * current).sum(axis=(1, 2))
        arrivals = kernel @ (current * (1 - escapes.sum(axis=0))).sum(axis=1)
        current = boltzmann * (arrivals * (available > 0.7) / populations)[:, None]
    assert actual.yields[1] == pytest.approx(expected_yields, rel=0.03)
    assert actual.falloff[1] == pytest.approx(1 - expected_yields.sum(), rel=0.15)


def create_point(wavenumbers, rotational_constants, rotor_count=0, energy=0.0, **fields):
    """Return a point with the given spectroscopic constants, and methyl rotors of 12.4 kJ/mol."""
    potential = 0.0643 * (1 - np.cos(3 * np.linspace(0, 2 * np.pi, 36, endpoint=False)))
    atom_count = (len(wavenumbers) + rotor_count + 6) // 3 if wavenumbers else 1
    point = StationaryPoint(
        np.ones(atom_count, int),
        np.zeros((atom_count, 3)),
        (),
        energy,
        WAVENUMBER * np.array(wavenumbers, float),
        (HinderedRotor(None, 2.9, potential, 3),) * rotor_count,
        **fields,
    )
    moments = HBAR_SQUARED / (2 * WAVENUMBER * np.array(rotational_constants, float))
    vars(point)["moments_of_inertia"] = moments
    return point


def test_isopropyl_falloff_matches_the_example_of_mesmer():
    # The data of Seakins et al., J. Phys. Chem. 97, 4450 (1993), with which MESMER (Glowacki et
    # al., J. Phys. Chem. A 116, 9545, 2012) gives 18.7/s at 720 K in 3e17 He/cm³, and k∞ = 49/s.
    propyl_modes = [3052, 2968, 2968, 2968, 2920, 2887, 2850, 1468, 1464, 1462, 1440]
    propyl_modes += [1378, 1338, 1292, 1200, 1165, 1054, 922, 879, 748, 369, 364]
    propyl = create_point(propyl_modes, [1.528, 0.2645, 0.2645], rotor_count=2)
    propene_modes = [3091, 3022, 2991, 2973, 2953, 2931, 1653, 1459, 1443, 1414]
    propene_modes += [1378, 1298, 1178, 1045, 990, 935, 919, 912, 575, 428]
    offset = propyl.ground_energy - create_point(propene_modes, [1] * 3, 1).ground_energy
    propene = create_point(propene_modes, [0.369, 0.0808, 0.0737], 1, offset + 13000 * WAVENUMBER)
    well = Well(propyl, np.array([720.0]), 2.0)
    channel = well.create_capture_channel(
        [propene, create_point([], [])],
        SampledRate(1.0, 0.0, 546 * WAVENUMBER, 1.0),
        propyl.moments_of_inertia,
    )
    equation = MasterEquation(well.densities, [channel], np.array([49.0]), 720, 190 * WAVENUMBER)
    frequency = 3e17 * 7.0e-10  # Lennard-Jones, with σ = 3.745 Å and ε = 52.4 K
    assert 49.0 * equation.solve(frequency).falloff[0] == pytest.approx(18.7, rel=0.15)


def test_tunnelling_opens_a_channel_below_its_barrier():
    modes = [2900, 1800, 1100]
    minimum, product = (
        create_point(modes, [20, 1.5, 1.4]),
        create_point(modes, [20, 1.5, 1.4], 0, 0.5),
    )
    well, falloffs = Well(minimum, np.array([900.0]), 1.5), []
    for wavenumber in (50, 1500):
        saddle = create_point(
            [2100, 500], [10, 1.4, 1.3], 0, 1.2, imaginary_frequency=wavenumber * WAVENUMBER
        )
        rates = np.array([BOLTZMANN * 900 / PLANCK * np.exp(-1 / (BOLTZMANN * 900))])
        channel = well.create_saddle_channel(SaddleExit((), saddle, rates), [product])
        assert well.compute_asymptote([product]) <= channel.threshold
        assert channel.threshold <= well.compute_asymptote([saddle])
        falloffs.append(
            MasterEquation(well.densities, [channel], rates, 900, 0.03).solve(1e8).falloff
        )
    assert falloffs[1] > 2 * falloffs[0]
