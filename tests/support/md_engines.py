"""Creating and sampling MD engines in tests."""

import numpy as np
import pytest

from firedamp.md.backends import move_to_device
from firedamp.md.config import MDConfig
from firedamp.md.cpu.engine import CpuEngine
from firedamp.md.integrator import draw_thermal_velocities

on_each_device = pytest.mark.parametrize(
    "device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)]
)


def create_engine(
    potential,
    atoms,
    thermostat,
    temperature,
    *,
    device="cpu",
    timestep=0.25,
    coupling=100,
    snapshot=None,
    **options,
):
    """If `atoms` have no velocities, they get thermal ones in place."""
    if not atoms.has("momenta"):
        draw_thermal_velocities(atoms, temperature, np.random.default_rng(0))
    config = MDConfig(
        temperature=temperature,
        timestep_fs=timestep,
        thermostat=thermostat,
        coupling_fs=coupling,
        seed=1,
        **options,
    )
    engine = CpuEngine(potential, atoms, config, snapshot=snapshot)
    return move_to_device(device, potential, [engine])[0]


def sample_thermo(engine, sample_count, interval):
    """Return an array for each field of `Thermo`, with a sample every `interval` steps."""
    rows = []
    for _ in range(sample_count):
        engine.run_steps(interval)
        rows.append(engine.get_thermo())
    return dict(zip(rows[0]._fields, np.transpose(rows), strict=True))


def assert_identical_state(actual, expected):
    actual, expected = actual.take_snapshot(), expected.take_snapshot()
    np.testing.assert_equal(actual._asdict(), expected._asdict())
