"""Thermostats. Tests marked `for_each_thermostat` cover a new one as soon as it is registered."""

from typing import get_args

import numpy as np
import pytest
from scipy import stats

from firedamp.md.thermostats import ThermostatName
from support.common import make_box
from support.md_engines import (
    assert_identical_state,
    create_engine,
    on_each_device,
    sample_thermo,
)

for_each_thermostat = pytest.mark.parametrize(
    "thermostat", [name for name in get_args(ThermostatName) if name != "none"]
)


@for_each_thermostat
def test_heats_to_the_target_with_a_conserved_quantity(shipped_model, thermostat):
    atoms = make_box("4 CH4 + 6 O2", 0.4)
    atoms = create_engine(shipped_model, atoms, "none", 500).get_atoms()  # velocities for 500 K
    engine = create_engine(shipped_model, atoms, thermostat, 1500, coupling=10)
    samples = sample_thermo(engine, 300, 20)
    assert samples["temperature_K"][100:].mean() == pytest.approx(1500, rel=0.1)
    assert np.ptp(samples["conserved_eV"]) < 0.01 * np.ptp(samples["total_eV"])
    np.testing.assert_allclose(engine.get_atoms().get_momenta().sum(axis=0), 0, atol=1e-8)


@for_each_thermostat
def test_resumes_bit_for_bit(shipped_model, thermostat):
    atoms = make_box("4 CH4 + 6 O2", 0.4)
    expected = create_engine(shipped_model, atoms, thermostat, 3000, coupling=10)
    expected.run_steps(101)
    snapshot = expected.take_snapshot()
    resumed = create_engine(shipped_model, atoms, thermostat, 3000, coupling=10, snapshot=snapshot)
    np.testing.assert_array_equal(resumed.run_steps(100), expected.run_steps(100))
    assert_identical_state(resumed, expected)


@on_each_device
@pytest.mark.parametrize(
    "thermostat", ["bussi", pytest.param("berendsen", marks=pytest.mark.long), "langevin"]
)
def test_temperature_has_the_expected_distribution(shipped_model, device, thermostat):
    atoms = make_box("4 CH4 + 6 O2", 0.4)
    engine = create_engine(shipped_model, atoms, thermostat, 1500, coupling=10, device=device)
    engine.run_steps(4000)
    samples = sample_thermo(engine, 2000, 60)
    temperatures, degrees = samples["temperature_K"], 3 * len(atoms) - 3
    assert temperatures.mean() == pytest.approx(1500, rel=0.02)
    variance_ratio = temperatures.var() / (2 * 1500**2 / degrees)
    if thermostat == "berendsen":
        assert variance_ratio < 0.6
    else:
        assert variance_ratio == pytest.approx(1, abs=0.12)
        canonical = stats.gamma(degrees / 2, scale=2 * 1500 / degrees)
        assert stats.kstest(temperatures[::2], canonical.cdf).pvalue > 1e-4
    assert np.ptp(samples["conserved_eV"]) < 0.1 * np.ptp(samples["total_eV"])
    np.testing.assert_allclose(engine.get_atoms().get_momenta().sum(axis=0), 0, atol=1e-8)


@on_each_device
def test_langevin_gives_equipartition_between_light_and_heavy_atoms(shipped_model, device):
    atoms, temperatures = make_box("10 H2 + 10 O2"), []
    engine = create_engine(shipped_model, atoms, "langevin", 1000, coupling=20, device=device)
    for _ in range(400):
        engine.run_steps(80)
        atoms = engine.get_atoms()
        temperatures.append([atoms[atoms.numbers == z].get_temperature() for z in (1, 8)])
    np.testing.assert_allclose(np.mean(temperatures, axis=0), 1000, rtol=0.07)


@on_each_device
def test_ramp_is_linear_and_then_constant(shipped_model, device):
    options = {"ramp_to": 2500, "ramp_time_fs": 2000, "coupling": 10, "device": device}
    engine = create_engine(shipped_model, make_box("20 CH4 + 40 O2"), "berendsen", 500, **options)
    actual = sample_thermo(engine, 600, 20)["temperature_K"].reshape(6, -1).mean(axis=1)
    np.testing.assert_allclose(actual, [750, 1250, 1750, 2250, 2500, 2500], rtol=0.04)
