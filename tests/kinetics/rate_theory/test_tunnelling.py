import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.special import expit

from firedamp.kinetics.rate_theory.tunnelling import (
    compute_log_transmission,
    compute_tunnelling_factor,
)
from firedamp.kinetics.stationary_points.constants import KILOJOULE_PER_MOLE, WAVENUMBER
from firedamp.utils.units import BOLTZMANN


@pytest.mark.parametrize(("barriers", "quantum"), [((0.3, 0.8), 0.2), ((0.02, 0.05), 0.25)])
@pytest.mark.parametrize("energy", [-0.01, 0.05])
def test_transmission_solves_the_schroedinger_equation(barriers, quantum, energy):
    """In units with ħ = m = 1, with the top of the barrier at zero."""
    offset, height = barriers[0] - barriers[1], np.sqrt(barriers).sum() ** 2
    width = np.sqrt(8 * barriers[0] * barriers[1] / height) / (2 * quantum)

    def compute_derivatives(x, state):
        step = expit(x / width)
        potential = offset * step + height * step * (1 - step) - barriers[0]
        return [state[1], 2 * (potential - energy) * state[0]]

    incoming, outgoing = np.sqrt(2 * (energy + np.array(barriers)))
    span = 20 * width, -20 * width
    solution = solve_ivp(compute_derivatives, span, [1, 1j * outgoing], "DOP853", rtol=1e-8)
    wave, slope = solution.y[:, -1]
    expected = outgoing / incoming / abs((wave + slope / (1j * incoming)) / 2) ** 2
    actual = np.exp(compute_log_transmission(np.array([energy]), barriers, quantum))
    assert actual == pytest.approx(expected, rel=1e-3)


def test_factor_matches_the_example_of_rmg():
    """The values are those of RMG-Py's test of its Eckart class."""
    barriers = tuple(KILOJOULE_PER_MOLE * np.array([282.8219, 251.0049]))
    temperatures = np.array([500, 1000, 2000])
    factors = compute_tunnelling_factor(temperatures, barriers, 2017.96 * WAVENUMBER)
    assert factors == pytest.approx([7.69349, 1.46551, 1.09858], rel=2e-3)


def test_high_barrier_is_parabolic():
    temperatures, quantum = np.array([300.0, 1000.0]), 0.06
    reduced = quantum / (2 * BOLTZMANN * temperatures)
    factors = compute_tunnelling_factor(temperatures, (5.0, 6.0), quantum)
    assert factors == pytest.approx(reduced / np.sin(reduced), rel=5e-3)


def test_submerged_barrier_has_no_tunnelling():
    assert compute_tunnelling_factor(np.array([300.0]), (-0.05, 0.5), 0.1) == [1]
