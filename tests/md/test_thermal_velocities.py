"""Initial velocities from the Maxwell-Boltzmann distribution."""

import numpy as np
import pytest

from firedamp.md.integrator import draw_thermal_velocities
from support.common import make_box


def test_thermal_velocities_have_temperature_and_no_net_momentum():
    atoms = make_box("500 CH4 + 1000 O2")
    draw_thermal_velocities(atoms, 3000, np.random.default_rng(0))
    np.testing.assert_allclose(atoms.get_momenta().sum(axis=0), 0, atol=1e-9)
    assert atoms.get_temperature() == pytest.approx(3000, rel=1e-3)
    for number in (1, 6, 8):
        assert atoms[atoms.numbers == number].get_temperature() == pytest.approx(3000, rel=0.12)
