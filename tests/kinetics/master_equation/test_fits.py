"""Fitted rate objects, evaluated by Cantera."""

import cantera as ct
import numpy as np
import pytest

from firedamp.kinetics.master_equation.fits import FIT_PRESSURES, FIT_TEMPERATURES, fit_rate
from firedamp.utils.errors import InputError

TEMPERATURES, PRESSURES = np.array(FIT_TEMPERATURES), np.array(FIT_PRESSURES)
SPECIES = ct.Species.list_from_file("gri30.yaml")
REACTIONS = {reaction.equation: reaction for reaction in ct.Solution("gri30.yaml").reactions()}


def tabulate_rate(equation, rate, temperatures=TEMPERATURES, pressures=PRESSURES):
    """Return Cantera's k [temperature, pressure] in pure N2, in cm³, mol and s."""
    reaction = ct.Reaction(equation=equation, rate=rate)
    gas = ct.Solution(thermo="ideal-gas", kinetics="gas", species=SPECIES, reactions=[reaction])
    table = np.zeros((len(temperatures), len(pressures)))
    for row, column in np.ndindex(table.shape):
        gas.TPX = temperatures[row], 1e5 * pressures[column], "N2:1"
        table[row, column] = gas.forward_rate_constants[0]
    return table * 1e3 ** (sum(reaction.reactants.values()) - 1)


@pytest.mark.parametrize(
    ("equation", "order"),
    [("CH3 + H (+M) <=> CH4 (+M)", 2), ("C2H4 (+M) <=> C2H2 + H2 (+M)", 1)],
)
def test_troe_fit_reproduces_a_falloff_curve_between_its_grid_points(equation, order):
    original = REACTIONS[equation].rate
    limits = tabulate_rate(equation, original, pressures=[1e-12, 1e12])
    fit = fit_rate(
        TEMPERATURES,
        PRESSURES,
        tabulate_rate(equation, original),
        order,
        high_pressure_limit=limits[:, 1],
        low_pressure_limit=limits[:, 0] * 83.14 * TEMPERATURES / 1e-12,
    )
    assert isinstance(fit.rate, ct.TroeRate)
    assert fit.max_error_factor < 1.05
    grid = [870, 1450, 2800], [0.15, 5, 70]
    expected = tabulate_rate(equation, original, *grid)
    assert tabulate_rate(equation, fit.rate, *grid) == pytest.approx(expected, rel=0.05)


def test_plog_fit_reports_its_error_for_a_rate_that_falls_with_pressure():
    table = 3e13 / (1 + PRESSURES * (1000 / TEMPERATURES[:, None]) ** 4)
    fit = fit_rate(TEMPERATURES, PRESSURES, table, 2)
    assert isinstance(fit.rate, ct.PlogRate)
    ratios = tabulate_rate("CH3 + OH => CH2OH + H", fit.rate) / table
    assert fit.max_error_factor == pytest.approx(max(ratios.max(), 1 / ratios.min()))
    assert fit.max_error_factor < 1.25


def test_pressure_independent_rate_is_fitted_exactly_by_arrhenius():
    equation = "CH4 + OH <=> CH3 + H2O"
    original = REACTIONS[equation].rate
    rate = fit_rate(TEMPERATURES, PRESSURES, tabulate_rate(equation, original), 2).rate
    assert rate.input_data["rate-constant"] == pytest.approx(original.input_data["rate-constant"])


@pytest.mark.parametrize("value", [0.0, -1.0, np.nan])
def test_rate_that_has_no_logarithm_is_rejected(value):
    table = np.ones((len(TEMPERATURES), len(PRESSURES)))
    table[3, 2] = value
    with pytest.raises(
        InputError, match=f"`rate_constants` must be positive and finite, not {value}"
    ):
        fit_rate(TEMPERATURES, PRESSURES, table, 2)
