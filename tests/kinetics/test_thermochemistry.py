"""The thermochemistry of an MD run's species, where NASA's database has none or an outdated one."""

import numpy as np
import pytest

from firedamp.chemistry.species_parser import parse_species
from firedamp.kinetics.nasa_polynomials import create_polynomials
from firedamp.kinetics.thermochemistry import (
    ESTIMATE,
    BondAdditivity,
    collect_additivity_examples,
    get_thermochemistry,
    load_bond_additivity,
)


def get_source_and_functions(name):
    source, entry = get_thermochemistry(parse_species(name), None)
    polynomials = create_polynomials(entry)
    return source, polynomials.h(298.15) / 1e6, polynomials.s(298.15) / 1e3


@pytest.mark.parametrize(
    ("name", "enthalpy", "entropy"),  # measured, in kJ/mol and J/mol/K; none is in the fit
    [("HOCO", -184, 252), ("CH3OCH2", 1, 283), ("C2H3OH", -124, 262), ("CH2CHO", 15, 261)],
)
def test_small_species_come_from_the_computed_table(name, enthalpy, entropy):
    source, actual_enthalpy, actual_entropy = get_source_and_functions(name)
    assert source == "firedamp's dft table"
    assert actual_enthalpy == pytest.approx(enthalpy, abs=12)
    assert actual_entropy == pytest.approx(entropy, abs=6)


def test_larger_species_are_estimated_within_the_documented_mean_error():
    measured = {"CCOCC": -252, "CCCCO": -275, "CCC(C)=O": -239, "CCOO": -162}  # kJ/mol
    sources, enthalpies, _ = zip(*map(get_source_and_functions, measured), strict=True)
    assert set(sources) == {ESTIMATE}
    assert abs(np.subtract(enthalpies, list(measured.values()))).mean() < 32


def test_bundled_increments_are_the_fit_to_the_current_tables():
    """If this fails, run `python benchmarks/thermochemistry_table.py --increments-only`."""
    expected, actual = (
        BondAdditivity.fit_examples(collect_additivity_examples()),
        load_bond_additivity(),
    )
    assert actual.names == expected.names
    np.testing.assert_allclose(actual.increments, expected.increments, rtol=1e-6)
