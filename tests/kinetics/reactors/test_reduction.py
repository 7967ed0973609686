"""Skeletal reduction of GRI-Mech, checked at conditions that it was not reduced for."""

import cantera as ct
import numpy as np
import pytest

from firedamp.kinetics.reactors.ignition import (
    IgnitionCondition,
    compute_ignition_delays,
    simulate_ignition,
)
from firedamp.kinetics.reactors.reduction import extract_submechanism, reduce_mechanism

METHANE_AIR = {"CH4": 1, "O2": 2, "N2": 7.52}


@pytest.fixture(scope="module")
def gas():
    complete = ct.Solution("gri30.yaml", transport_model=None)
    names = [s.name for s in complete.species() if "N" not in s.composition]
    return extract_submechanism(complete, [*names, "N2"])


@pytest.fixture(scope="module")
def histories(gas):
    return [simulate_ignition(gas, IgnitionCondition(t, 10, METHANE_AIR)) for t in (1200, 1800)]


def test_reduced_mechanism_is_small_and_keeps_intermediate_delays(gas, histories):
    reduction = reduce_mechanism(gas, histories, 0.1, retained=["AR"])
    assert 15 < len(reduction.species_names) < 28
    assert {"AR", "CO2", "CH3", "HO2"} <= set(reduction.species_names)
    assert 0 < reduction.max_error <= 0.1
    reduced = ct.Solution(yaml=extract_submechanism(gas, reduction.species_names).write_yaml())
    conditions = [IgnitionCondition(1450, 10, METHANE_AIR)]
    expected = compute_ignition_delays(gas, conditions)
    np.testing.assert_allclose(compute_ignition_delays(reduced, conditions), expected, rtol=0.15)


def test_expired_deadline_keeps_every_species(gas, histories):
    assert reduce_mechanism(gas, histories, 0.1, deadline=0) == (gas.species_names, 0)
