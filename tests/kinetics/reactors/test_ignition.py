"""Ignition delays, sensitivities and fluxes, against direct integration in Cantera."""

from dataclasses import replace

import cantera as ct
import numpy as np
import pytest

from firedamp.kinetics.reactors import ignition
from firedamp.kinetics.reactors.fluxes import compute_element_flux, compute_reaction_extents
from firedamp.kinetics.reactors.ignition import (
    IgnitionCondition,
    IgnitionDefinition,
    compute_ignition_delays,
    locate_feature,
    simulate_ignition,
)
from firedamp.kinetics.reactors.sensitivity import compute_sensitivities
from firedamp.utils.errors import InputError

HYDROGEN_AIR = IgnitionCondition(1100, 10, {"H2": 2, "O2": 1, "N2": 3.76})
DILUTE_HYDROGEN = IgnitionCondition(1400, 1, {"H2": 1, "O2": 0.5, "AR": 98.5})
METHANE_AIR = IgnitionCondition(1400, 20, {"CH4": 1, "O2": 2, "N2": 7.52}, "constant-pressure")


@pytest.fixture(scope="module")
def hydrogen():
    return ct.Solution("h2o2.yaml", transport_model=None)


@pytest.fixture(scope="module")
def methane():
    return ct.Solution("gri30.yaml", transport_model=None)


@pytest.mark.parametrize("condition", [HYDROGEN_AIR, DILUTE_HYDROGEN])
def test_delay_matches_the_steepest_rise_on_a_uniform_grid(hydrogen, condition):
    delay = simulate_ignition(hydrogen, condition).delay
    hydrogen.TPX = condition.temperature, condition.pressure * 1e5, condition.composition
    reactor = ct.IdealGasReactor(hydrogen, clone=True)
    network, times, temperatures = ct.ReactorNet([reactor]), np.linspace(0, 3 * delay, 3000), []
    for time in times[1:]:
        network.advance(time)
        temperatures.append(reactor.T)
    assert delay == pytest.approx(times[1:][np.argmax(np.gradient(temperatures))], rel=0.01)


@pytest.mark.parametrize(
    ("feature", "expected"),
    [
        ("max", 5),
        ("d/dt max", 4),
        ("d/dt max extrapolated", 3),
        ("1/2 max", 5 - np.sqrt(2 * np.log(2))),
    ],
)
def test_features_of_a_gaussian_signal(feature, expected):
    times = 10 * np.linspace(0, 1, 150) ** 1.3
    signal = np.exp(-((times - 5) ** 2) / 2)
    assert locate_feature(times, signal, feature) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("definition", [("pressure", "max"), ("H2O", "max"), ("O2", "min")])
def test_signal_without_a_peak_marks_ignition_by_its_steepest_change(hydrogen, definition):
    condition = replace(HYDROGEN_AIR, definition=IgnitionDefinition(*definition))
    actual, expected = compute_ignition_delays(hydrogen, [condition, HYDROGEN_AIR])
    assert actual == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize("reactor", ["constant-volume", "constant-pressure"])
def test_sparse_solver_of_large_mechanisms_gives_the_same_delay(monkeypatch, reactor):
    gas, condition = ct.Solution("h2o2.yaml"), replace(HYDROGEN_AIR, reactor=reactor)
    expected = simulate_ignition(gas, condition)
    monkeypatch.setattr(ignition, "_MAX_DENSE_SPECIES_COUNT", 0)
    actual = simulate_ignition(gas, condition)
    assert actual.delay == pytest.approx(expected.delay, rel=0.01)
    assert compute_sensitivities(gas, actual) == pytest.approx(
        compute_sensitivities(gas, expected), abs=0.05
    )


def test_inert_mixture_has_no_delay(hydrogen):
    inert = replace(HYDROGEN_AIR, composition={"H2": 1, "AR": 1})
    assert np.isnan(compute_ignition_delays(hydrogen, [inert])).all()


def test_missing_species_is_named(hydrogen):
    with pytest.raises(InputError, match="lacks CH,"):
        simulate_ignition(hydrogen, replace(HYDROGEN_AIR, definition=IgnitionDefinition("CH")))


@pytest.mark.parametrize(
    ("mechanism", "condition"),
    [("hydrogen", HYDROGEN_AIR), ("hydrogen", DILUTE_HYDROGEN), ("methane", METHANE_AIR)],
)
def test_adjoint_sensitivities_match_finite_differences(request, mechanism, condition):
    gas = request.getfixturevalue(mechanism)
    history = simulate_ignition(gas, condition)
    sensitivities = compute_sensitivities(gas, history)
    for index in np.argsort(-abs(sensitivities))[:4]:
        gas.set_multiplier(1.05, index)
        delay = simulate_ignition(gas, condition).delay
        gas.set_multiplier(1)
        expected = np.log(delay / history.delay) / np.log(1.05)
        assert sensitivities[index] == pytest.approx(expected, rel=0.12, abs=0.03)


def test_carbon_fluxes_balance_the_change_of_each_species(methane):
    history = simulate_ignition(methane, METHANE_AIR)
    extents = 1e6 * compute_reaction_extents(methane, history)
    fluxes = compute_element_flux(methane, extents, "C").compute_net_flux()
    changes = 1e6 * (history.amounts[-1] - history.amounts[0]) / history.amounts[0].sum()
    for name in "CH4", "CH3", "CO", "CO2":
        net_flux = sum(f * ((b == name) - (a == name)) for (a, b), f in fluxes.items())
        assert net_flux == pytest.approx(changes[methane.species_index(name)], abs=1e3)
    assert max(fluxes, key=fluxes.get) == ("CH4", "CH3")
    assert ("C2H6", "CH4") not in fluxes
