"""Collision limits, bounded fits and estimates, on GRI-Mech's species."""

import cantera as ct
import numpy as np
import pytest

from firedamp.kinetics.refinement.estimates import estimate_rate
from firedamp.kinetics.refinement.rate_limits import (
    StepThermo,
    compute_collision_rates,
    evaluate_rate,
    fit_within_limits,
)
from firedamp.kinetics.refinement.steps import MdRatePoint
from support.refinement import PRESSURES, TEMPERATURES, create_rate, create_step
from support.synthetic import split_equation

WIDE_GRID = np.geomspace(298.15, 3000, 67)


@pytest.fixture(scope="module")
def gas():
    return ct.Solution("gri30.yaml")


def get_thermo(gas, equation):
    return StepThermo(*([gas.species(name) for name in side] for side in split_equation(equation)))


@pytest.mark.parametrize("equation", ["H + O2 => O + OH", "CH3 + H => CH4", "H2O2 => OH + OH"])
def test_equilibrium_constants_are_canteras(gas, equation):
    thermo = get_thermo(gas, equation)
    reaction = ct.Reaction(equation=equation.replace("=>", "<=>"), rate=ct.ArrheniusRate(1, 0, 0))
    phase = ct.Solution(
        thermo="ideal-gas", kinetics="gas", species=gas.species(), reactions=[reaction]
    )
    phase.TP = 1234.0, 5e5
    expected = phase.equilibrium_constants[0] * 1e3 ** (
        len(thermo.reactants) - len(thermo.products)
    )
    assert thermo.compute_equilibrium_constants(np.array([1234.0])) == pytest.approx(expected)


def test_collision_rate_matches_the_diffusion_coefficient(gas):
    """Chapman and Enskog give D = 3 kT / (2 π μ n Z) in terms of the same collision integral."""
    gas.TP = 1500.0, 1e5
    pair = [gas.species("CH4"), gas.species("O2")]
    diffusion = gas.binary_diff_coeffs[gas.species_index("CH4"), gas.species_index("O2")]
    inverse_mass = sum(1 / one.molecular_weight for one in pair)
    expected = 3 * ct.gas_constant * gas.T * inverse_mass / (4 * gas.density_mole * diffusion)
    assert compute_collision_rates(pair, np.array([gas.T])) == pytest.approx(1e3 * expected, 0.01)


def test_rate_within_the_limits_is_fitted_unchanged(gas):
    k = 2e8 * TEMPERATURES**1.5 * np.exp(-1730 / TEMPERATURES)
    equation = "H2 + OH => H2O + H"
    fit = fit_within_limits(create_rate(equation, k), get_thermo(gas, equation))
    assert not fit.is_capped
    assert fit.rate(1234.0) * 1e3 == pytest.approx(2e8 * 1234**1.5 * np.exp(-1730 / 1234))


@pytest.mark.parametrize("seed", range(6))
def test_any_table_is_fitted_within_both_collision_limits(gas, seed):
    rng = np.random.default_rng(seed)
    equation = ["OH + O => O2 + H", "O2 + H => OH + O", "CH3 + H => CH4"][seed % 3]
    reduced = TEMPERATURES / 1500
    k = 10 ** rng.uniform(12, 16) * reduced ** rng.uniform(-3, 8)
    k *= np.exp(rng.uniform(-4, 10) * (1 / reduced - 1))
    low = k * 10 ** rng.uniform(2, 6) if "CH4" in equation else None
    thermo = get_thermo(gas, equation)
    fit = fit_within_limits(create_rate(equation, k, low), thermo)
    forward = evaluate_rate(fit.rate, 2, WIDE_GRID, PRESSURES)
    reverse = forward / thermo.compute_equilibrium_constants(WIDE_GRID)[:, None]
    assert (forward <= compute_collision_rates(thermo.reactants, WIDE_GRID)[:, None]).all()
    assert (reverse <= compute_collision_rates(thermo.products, WIDE_GRID)[:, None]).all()


def test_curvature_that_diverges_on_cooling_does_not_lower_the_hot_rate(gas):
    k = 1e12 * (TEMPERATURES / 1500) ** 4 * np.exp(5500 * (1 / TEMPERATURES - 1 / 1500))
    equation = "HO2 + OH => H2O + O2"
    assert fit_within_limits(create_rate(equation, k), get_thermo(gas, equation)).error_factor < 1.6


def test_estimate_is_for_the_exothermic_direction_and_falls_off(gas):
    equation = "HO2 => O2 + H"
    rate = estimate_rate(create_step(equation), get_thermo(gas, equation))
    assert len(rate.reactants) == 2
    assert rate.rate_constants[:, 2] == pytest.approx(10 * rate.rate_constants[:, 0], rel=0.05)


@pytest.mark.parametrize("is_reversed", [False, True])
def test_estimate_is_no_faster_than_the_md_allows(gas, is_reversed):
    equation = "CH3 + O2 => CH2O + OH"
    thermo, reactants, bound = get_thermo(gas, equation), ("CH3", "O2"), 1e9
    if is_reversed:
        reactants = ("CH2O", "OH")
        bound /= thermo.compute_equilibrium_constants(np.array([3000.0]))[0]
    point = MdRatePoint(reactants, 3000.0, 2000.0, None, None, bound)
    rate = estimate_rate(create_step(equation, md_points=(point,)), thermo)
    assert rate.rate_constants[-1, 0] == pytest.approx(1e9)
    assert (np.diff(rate.rate_constants[:, 0]) > 0).all()


def test_estimate_is_no_faster_than_unsuccessful_trajectories_allow(gas):
    equation = "CH3 + HCO => CH4 + CO"
    step, thermo = create_step(equation), get_thermo(gas, equation)
    assert estimate_rate(step, thermo).rate_constants.min() > 1e12
    assert estimate_rate(step, thermo, has_no_path=True).rate_constants.max() <= 1e11


def test_identical_molecules_collide_half_as_often(gas):
    methyl = gas.species("CH3")
    twin = ct.Species.from_dict(dict(methyl.input_data) | {"name": "twin"})
    identical, distinct = (
        compute_collision_rates([methyl, s], TEMPERATURES) for s in (methyl, twin)
    )
    assert identical == pytest.approx(distinct / 2)
