"""The energy-grained master equation of one well, with angular momentum.

Its variable is the energy that is available to the lowest channel: the total energy less the
rotational energy which that transition state must keep. Collisions change it by the
exponential-down model. At each value they randomise the two-dimensional overall rotation, which is
conserved between collisions. That reduces the equation exactly to one dimension (Smith and
Gilbert, Int. J. Chem. Kinet. 20, 307, 1988; Miller, Klippenstein and Raffy, J. Phys. Chem. A 106,
4904, 2002). With the total energy as the variable, one collision could turn all rotation into
vibration, which makes a small molecule lose a hydrogen atom several times too fast.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_solve_banded, cholesky_banded

from firedamp.utils.units import BOLTZMANN

ENERGY_STEP = 0.004  # eV, of the tables of states
MAX_INERTIA_RATIO = 0.95  # of the available energy; it keeps the rotational energy bounded
_ROTATION_BIN_COUNT, _ROTATION_RANGE = 32, 14  # the range is in kT of the transition state
_KERNEL_RANGE = 12  # the largest transfer, in units of the mean downward one
_RESERVOIR_DEPTH = 16  # kT below the lowest threshold; deeper states stay in equilibrium
_NEGLIGIBLE_FRACTION = 1e-7  # of the largest population or flux; the grid ends there
_DIAGONAL_SHIFT = 1e-10  # of the collision frequency; it keeps the matrix positive definite
_MAX_ITERATIONS = 200


class ExitChannel(NamedTuple):
    """One way out of a well.

    Attributes:
        threshold: The lowest energy at which it is open, in eV above the well's ground state.
        state_counts: The sum of states of the transition state without its two-dimensional
            rotation, up to any factor. Entry i is for (i + ½) `ENERGY_STEP` above `threshold`.
        inertia_ratio: The moment of inertia of that rotation in the well, over that in the
            transition state.
        high_pressure_rates: [temperature] in 1/s, which fix the factor of `state_counts`.
    """

    threshold: float
    state_counts: np.ndarray
    inertia_ratio: float
    high_pressure_rates: np.ndarray


class WellSolution(NamedTuple):
    """Rate constants at one collision frequency, as fractions of their high-pressure limits.

    Attributes:
        falloff: [channel] k / k∞ of thermal decomposition. By detailed balance it is also the
            fraction of the complexes that enter by that channel and are stabilised.
        yields: [entrance, exit] the fraction that leaves by each channel instead.
    """

    falloff: np.ndarray
    yields: np.ndarray


class MasterEquation:
    """One well at one temperature, with one size of collisional energy transfer.

    Args:
        densities: The well's density of states without its two-dimensional rotation, up to any
            factor. Entry i is for (i + ½) `ENERGY_STEP` above the ground state.
        channels: The exits.
        high_pressure_rates: [channel] their rate constants at `temperature`, in 1/s.
        temperature: In K.
        energy_down: The mean energy in eV that a deactivating collision removes.
    """

    def __init__(
        self,
        densities: np.ndarray,
        channels: Sequence[ExitChannel],
        high_pressure_rates: np.ndarray,
        temperature: float,
        energy_down: float,
    ) -> None:
        thermal_energy = BOLTZMANN * temperature
        threshold = min(channel.threshold for channel in channels)
        # The ground state and the lowest threshold are on the edges of grains.
        width = threshold / np.ceil(threshold / min(energy_down / 2, thermal_energy / 6))
        edges = np.arange(0, len(densities) * ENERGY_STEP, width)
        weights, states, counts = _resolve_rotation(densities, channels, edges, thermal_energy)
        weights /= (weights * states).sum()
        populations = (weights * states).sum(axis=1)
        fluxes = (weights * counts).sum(axis=2)  # [channel, grain]
        is_relevant = (fluxes > _NEGLIGIBLE_FRACTION * fluxes.max(axis=1, keepdims=True)).any(
            axis=0
        )
        is_populated = populations > _NEGLIGIBLE_FRACTION * populations.max()
        start = max(
            np.searchsorted(edges, threshold - _RESERVOIR_DEPTH * thermal_energy),
            np.argmax(is_populated),
        )
        grains = slice(start, np.flatnonzero(is_relevant)[-1] + 1)
        self._populations, self._deep_population = populations[grains], populations[:start].sum()
        self._high_pressure_rates = high_pressure_rates
        self._rotation_probabilities = (weights * states)[grains] / populations[grains, None]
        scales = high_pressure_rates / fluxes.sum(axis=1)
        self._rates = scales[:, None, None] * counts[:, grains] / states[grains]  # [channel, E, J]
        self._relaxation = _build_relaxation_matrix(self._populations, width / energy_down)

    def solve(self, collision_frequency: float) -> WellSolution:
        """Return the solution for `collision_frequency` in 1/s.

        The slowest eigenvector gives thermal decomposition, and all others the well-skipping
        yields (Georgievskii et al., J. Phys. Chem. A 117, 12146, 2013).
        """
        rates, roots = self._rates / collision_frequency, np.sqrt(self._populations)
        weights = self._rotation_probabilities / (1 + rates.sum(axis=0))
        effective_rates = (rates * weights).sum(axis=2) / weights.sum(axis=1)
        matrix = self._relaxation.copy()
        matrix[0] += effective_rates.sum(axis=0) + _DIAGONAL_SHIFT
        factor = cholesky_banded(matrix, lower=True), True
        sources = effective_rates * roots

        # Unlike an eigensolver, inverse iteration resolves a rate of 1e-30 collision frequencies.
        mode, thermal_rates = roots, np.zeros(len(sources))
        for _ in range(_MAX_ITERATIONS):
            mode = cho_solve_banded(factor, mode, check_finite=False)
            mode /= np.linalg.norm(mode)
            population = mode @ roots + self._deep_population * mode[0] / roots[0]
            previous, thermal_rates = thermal_rates, sources @ mode / population
            if (np.abs(thermal_rates - previous) <= 1e-6 * thermal_rates).all():
                break

        sources -= np.outer(sources @ mode, mode)
        fluxes = sources @ cho_solve_banded(factor, sources.T)
        # A complex that decays before any collision leaves with the J that it entered with.
        cell_weights = (self._populations[:, None] * weights).ravel()
        deviations = (rates - effective_rates[..., None]).reshape(len(rates), -1)
        fluxes += deviations * cell_weights @ deviations.T
        # Such decays are a lower bound, which applies if the well is too hot to have a slow mode.
        cell_rates = rates.reshape(len(rates), -1)
        fluxes = np.maximum(fluxes, cell_rates * cell_weights @ cell_rates.T)
        limits = self._high_pressure_rates / collision_frequency
        return WellSolution(thermal_rates / limits, fluxes / limits[:, None])


def _resolve_rotation(
    densities: np.ndarray, channels: Sequence[ExitChannel], edges: np.ndarray, thermal_energy: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Split each grain of available energy, between `edges`, into bins of rotational energy.

    Returns:
        Each bin's width times its Boltzmann factor [grain, bin], the well's density of states
        [grain, bin], and the transition states' sums of states [channel, grain, bin].
    """
    ratio = min(min(channels, key=lambda c: c.threshold).inertia_ratio, MAX_INERTIA_RATIO)
    energies = (edges[1:, None] + edges[:-1, None]) / 2
    limits = 1 / np.maximum((1 - ratio) / energies, ratio / (_ROTATION_RANGE * thermal_energy))
    bin_edges = limits * np.linspace(0, 1, _ROTATION_BIN_COUNT + 1) ** 2
    rotational = (bin_edges[:, 1:] + bin_edges[:, :-1]) / 2
    totals = energies + ratio * rotational
    # The mean over each grain and bin, since a small molecule's density has sharp peaks.
    grid = ENERGY_STEP * np.arange(len(densities) + 1)
    sums = np.interp(edges, grid, np.append(0, densities.cumsum()))
    states = -np.diff(np.interp(energies - (1 - ratio) * bin_edges, edges, sums))
    states /= (1 - ratio) * np.diff(bin_edges)
    counts = [
        np.interp(
            totals - channel.threshold - channel.inertia_ratio * rotational,
            ENERGY_STEP * (np.arange(len(channel.state_counts)) + 0.5),
            channel.state_counts,
            left=0,
        )
        for channel in channels
    ]
    weights = np.diff(bin_edges) * np.exp(-totals / thermal_energy)
    return weights, states.clip(1e-3 * densities[densities > 0].min()), np.array(counts)


def _build_relaxation_matrix(populations: np.ndarray, reduced_width: float) -> np.ndarray:
    """Return the symmetrised collision operator at unit frequency, in lower banded storage.

    Args:
        populations: [grain] the Boltzmann distribution.
        reduced_width: The grain width divided by the mean downward transfer.
    """
    size = len(populations)
    offsets = range(1, min(int(_KERNEL_RANGE / reduced_width) + 1, size))
    # Upward steps follow from detailed balance, and count towards each grain's normalisation.
    norms = np.full(size, -1 / np.expm1(-reduced_width))
    for offset in offsets:
        ratios = populations[offset:] / populations[:-offset]
        norms[:-offset] += np.exp(-offset * reduced_width) * ratios
    matrix = np.zeros((len(offsets) + 1, size))
    for offset in offsets:
        ratios = populations[offset:] / populations[:-offset]
        downward = np.exp(-offset * reduced_width) / norms[offset:]
        matrix[0, offset:] += downward
        matrix[0, :-offset] += downward * ratios
        matrix[offset, :-offset] = -downward * np.sqrt(ratios)
    return matrix
