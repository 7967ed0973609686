"""Microcanonical exit channels of a well: over a saddle point, barrierless, or as observed.

Every table leaves out the two-dimensional overall rotation, whose density of states is constant.
So a sum of states without it is proportional to the density of states with it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.constants import N_A

from firedamp.kinetics.master_equation.energy_transfer import EFFICIENCY_TEMPERATURE
from firedamp.kinetics.master_equation.solver import ENERGY_STEP, ExitChannel
from firedamp.kinetics.rate_theory.tunnelling import compute_log_transmission
from firedamp.kinetics.stationary_points.partition_functions import (
    compute_density_of_states,
    compute_partition_function,
    compute_sum_of_states,
)
from firedamp.kinetics.stationary_points.point import StationaryPoint
from firedamp.kinetics.trajectories.sampled_rates import SampledRate
from firedamp.utils.units import BOLTZMANN

_MIN_TRANSMISSION = 1e-4  # deeper tunnelling cannot compete with collisions
_MIN_THRESHOLD = 0.02  # eV
_TYPICAL_PREFACTOR = 1e14  # 1/s, of a channel of which only the mean rate is known


class SaddleExit(NamedTuple):
    """A way out of a well over one or more saddle points.

    Attributes:
        products: SMILES strings; one for an isomerisation.
        saddle: The lowest saddle point, at the level of theory of the well.
        rate_constants: [temperature] the high-pressure limit out of the well, in 1/s.
    """

    products: tuple[str, ...]
    saddle: StationaryPoint
    rate_constants: np.ndarray


@dataclass(frozen=True)
class Well:
    """A minimum at given temperatures, which builds its exit channels.

    Attributes:
        point: The minimum.
        temperatures: [temperature] in K.
        max_threshold: The highest threshold of any channel, in eV above its ground state.
    """

    point: StationaryPoint
    temperatures: np.ndarray
    max_threshold: float

    @cached_property
    def energies(self) -> np.ndarray:
        """The energies in eV of the tables of states, which cover every thermal flux."""
        mode_count = 3 * len(self.point.numbers) - 3
        reduced_range = mode_count + 5 * np.sqrt(mode_count) + 10
        temperature = max(self.temperatures.max(), EFFICIENCY_TEMPERATURE)
        end = self.max_threshold + reduced_range * BOLTZMANN * temperature
        return np.arange(ENERGY_STEP / 2, end, ENERGY_STEP)

    @cached_property
    def total_densities(self) -> np.ndarray:
        """The density of states at `energies`, with all overall rotations."""
        return compute_density_of_states(self.point, self.energies)

    @cached_property
    def densities(self) -> np.ndarray:
        """The density of states at `energies`, as `MasterEquation` takes it."""
        return np.diff(self.total_densities, prepend=0).clip(0)

    def compute_asymptote(self, molecules: Sequence[StationaryPoint]) -> float:
        """Return the ground state of the separate `molecules`, in eV above that of the well."""
        return sum(molecule.ground_energy for molecule in molecules) - self.point.ground_energy

    def compute_equilibrium_constants(self, pair: Sequence[StationaryPoint]) -> np.ndarray:
        """Return [well] / ([first] [second]) in cm³/mol, for each temperature."""
        ratios = compute_partition_function(self.point, self.temperatures)
        for molecule in pair:
            ratios = ratios / compute_partition_function(molecule, self.temperatures)
        return N_A * ratios * np.exp(self.compute_asymptote(pair) / (BOLTZMANN * self.temperatures))

    def create_saddle_channel(
        self, saddle_exit: SaddleExit, products: Sequence[StationaryPoint]
    ) -> ExitChannel:
        """Return the RRKM channel of `saddle_exit` to `products`, with Eckart tunnelling."""
        saddle = saddle_exit.saddle
        barrier = self.compute_asymptote([saddle])
        reverse_barrier = barrier - self.compute_asymptote(products)
        depth = min(barrier - _MIN_THRESHOLD, reverse_barrier)
        if depth > ENERGY_STEP:
            offsets = np.arange(ENERGY_STEP - depth, 3 * saddle.imaginary_frequency, ENERGY_STEP)
            transmissions = np.exp(
                compute_log_transmission(
                    offsets, (barrier, reverse_barrier), saddle.imaginary_frequency
                )
            )
            is_open = transmissions > _MIN_TRANSMISSION
            threshold = barrier + offsets[is_open][0]
            increments = np.diff(transmissions[is_open], prepend=0)
            counts = np.convolve(compute_density_of_states(saddle, self.energies), increments)
        else:  # a submerged saddle point opens with the higher side
            threshold = barrier - depth
            counts = compute_density_of_states(saddle, self.energies - depth)
        return ExitChannel(
            threshold,
            counts[: len(self.energies)],
            self.compute_inertia_ratio(saddle.moments_of_inertia),
            np.asarray(saddle_exit.rate_constants, float),
        )

    def create_capture_channel(
        self, pair: Sequence[StationaryPoint], capture: SampledRate, moments: np.ndarray
    ) -> ExitChannel:
        """Return the inverse Laplace transform of the rate `capture` at which `pair` associates.

        Davies, Green and Pilling, Chem. Phys. Lett. 126, 373 (1986). `moments` are the principal
        moments of inertia at the bottleneck, in amu Å².
        """
        centres = self.energies - ENERGY_STEP / 2  # so that a grain holds an atom's ground state
        first, second = (compute_density_of_states(molecule, centres) for molecule in pair)
        # A factor Tⁿ is an integral of fractional order n over the energy (Grünwald-Letnikov).
        order, steps = max(capture.exponent + 0.5, 0), np.arange(1, len(first))
        integrator = np.append(1, np.cumprod((steps - 1 + order) / steps))
        counts = np.convolve(np.convolve(first, second)[: len(first)], integrator)[: len(first)]
        return ExitChannel(
            max(self.compute_asymptote(pair) + capture.activation_energy, _MIN_THRESHOLD),
            counts,
            self.compute_inertia_ratio(moments),
            capture.evaluate(self.temperatures) / self.compute_equilibrium_constants(pair),
        )

    def create_observed_channel(
        self, asymptote: float, energy: float, decay_rate: float, branching_ratio: float
    ) -> ExitChannel:
        """Return a channel with a typical prefactor, and the threshold that gives an observed rate.

        Args:
            asymptote: The ground state of the products, which is the lowest possible threshold.
            energy: The mean energy of the observed complexes, in eV above the ground state.
            decay_rate: The rate in 1/s at which they decayed, by all such channels.
            branching_ratio: The fraction that took this channel.
        """
        sums = compute_sum_of_states(self.point, self.energies)
        target = np.interp(energy, self.energies, sums) * decay_rate / _TYPICAL_PREFACTOR
        threshold = float(energy - np.interp(target, sums, self.energies))
        threshold = min(max(threshold, asymptote, _MIN_THRESHOLD), self.max_threshold)
        factors = np.exp(-threshold / (BOLTZMANN * self.temperatures))
        rates = branching_ratio * _TYPICAL_PREFACTOR * factors
        return ExitChannel(threshold, self.densities, 1.0, rates)

    def compute_inertia_ratio(self, moments: np.ndarray) -> float:
        """Return `ExitChannel.inertia_ratio` for a transition state's principal `moments`."""
        own, other = (np.sort(values)[-2:] for values in (self.point.moments_of_inertia, moments))
        return float(np.sqrt(own.prod() / other.prod()))
