"""High-pressure rate constants by canonical variational transition-state theory."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import constants

from firedamp.kinetics.hard_spheres import compute_hard_sphere_rate
from firedamp.kinetics.rate_theory.corrected_energies import interpolate_correction
from firedamp.kinetics.rate_theory.results import ReactionChannel, ReactionRequest
from firedamp.kinetics.rate_theory.tunnelling import compute_tunnelling_factor
from firedamp.kinetics.saddles.search import Saddle, find_saddles
from firedamp.kinetics.stationary_points.constants import PLANCK, WAVENUMBER
from firedamp.kinetics.stationary_points.context import TheoryContext
from firedamp.kinetics.stationary_points.electronic_states import couple_multiplicities
from firedamp.kinetics.stationary_points.partition_functions import compute_partition_function
from firedamp.kinetics.stationary_points.point import StationaryPoint
from firedamp.utils.units import BOLTZMANN

_CAPTURE_DIAMETER = 5.0  # Å, between the centres of two small molecules that attract each other


def compute_conventional_rate_constants(
    saddle: StationaryPoint,
    reactants: Sequence[StationaryPoint],
    temperatures: np.ndarray,
    *,
    classical: bool = False,
) -> np.ndarray:
    """Return Eyring's k [temperature] in cm³, mol and s, without tunnelling.

    Args:
        saddle: The transition state.
        reactants: One point for each molecule.
        temperatures: [temperature] in K.
        classical: Use classical nuclei, without zero-point energy.
    """
    thermal_energies = BOLTZMANN * temperatures

    def compute_log_weight(point: StationaryPoint) -> np.ndarray:
        """Return ln Q per mol/cm³, with energies from the surface's origin."""
        partition_function = compute_partition_function(point, temperatures, classical=classical)
        energy = point.energy if classical else point.ground_energy
        return np.log(partition_function / constants.N_A) - energy / thermal_energies

    exponent = compute_log_weight(saddle) - sum(map(compute_log_weight, reactants))
    return thermal_energies / PLANCK * np.exp(exponent)


class TransitionState(NamedTuple):
    """A saddle point with both sides of its reaction, all at one level of theory.

    Attributes:
        saddle: Its `point` has the reaction's electronic state.
        reactants: One point for each molecule.
        products: One point for each molecule.
    """

    saddle: Saddle
    reactants: tuple[StationaryPoint, ...]
    products: tuple[StationaryPoint, ...]

    def reverse(self) -> "TransitionState":
        """Return it for the opposite direction."""
        return TransitionState(self.saddle.reverse(), self.products, self.reactants)

    @property
    def barrier(self) -> float:
        """The saddle point's ground state above the separated reactants', in eV."""
        return self.saddle.point.ground_energy - sum(p.ground_energy for p in self.reactants)

    @property
    def barrier_spread(self) -> float:
        """The standard deviation of the barrier over the committee's members, in eV."""
        energies = [point.member_energies for point in self.reactants]
        return float(np.std(self.saddle.point.member_energies - np.sum(energies, axis=0)))

    def compute_rate_constants(self, temperatures: np.ndarray) -> np.ndarray:
        """Return the high-pressure k [temperature] in cm³, mol and s, at `temperatures` in K."""
        point, sides = self.saddle.point, (self, self.reverse())
        barriers = sides[0].barrier, sides[1].barrier
        factor = self.saddle.dividing_surfaces.compute_variational_factor(temperatures)
        factor *= compute_tunnelling_factor(temperatures, barriers, point.imaginary_frequency)
        forward, reverse = (
            factor * compute_conventional_rate_constants(point, side.reactants, temperatures)
            for side in sides
        )
        # Capture into the complex is a second bottleneck, in series with a submerged one.
        resistance = np.ones(len(temperatures))
        for side, rate_constants in zip(sides, (forward, reverse), strict=True):
            if side.barrier < 0 and len(side.reactants) == 2:
                resistance += rate_constants / _compute_capture_rate(side.reactants, temperatures)
        return forward / resistance

    def compute_classical_rate_constants(self, temperatures: np.ndarray) -> np.ndarray:
        """Return the k [temperature] that MD would count: classical nuclei on a single surface."""
        saddle, *reactants = (
            replace(point, electronic_levels=((1, 0.0),))
            for point in (self.saddle.point, *self.reactants)
        )
        surfaces = self.saddle.dividing_surfaces
        factor = surfaces.compute_variational_factor(temperatures, classical=True)
        return factor * compute_conventional_rate_constants(
            saddle, reactants, temperatures, classical=True
        )

    def build_channel(self, temperatures: np.ndarray) -> ReactionChannel:
        """Return its description, with the rate constants at `temperatures` in K."""
        saddle, point = self.saddle, self.saddle.point
        return ReactionChannel(
            point.numbers,
            point.positions,
            saddle.mode,
            point.imaginary_frequency / WAVENUMBER,
            saddle.broken_bonds,
            saddle.formed_bonds,
            self.barrier,
            saddle.path_coordinates,
            saddle.path_energies + point.energy - sum(p.energy for p in self.reactants),
            self.compute_rate_constants(temperatures),
        )


def _compute_capture_rate(pair: Sequence[StationaryPoint], temperatures: np.ndarray) -> np.ndarray:
    """Return the hard-sphere collision rate constant [temperature] in cm³/mol/s."""
    masses = [point.mass for point in pair]
    is_identical = len({(tuple(point.numbers), point.bonds) for point in pair}) == 1
    return compute_hard_sphere_rate(
        masses, _CAPTURE_DIAMETER, temperatures, is_identical=is_identical
    )


def sum_rate_constants(states: Sequence[TransitionState], temperatures: np.ndarray) -> np.ndarray:
    """Return the total high-pressure k [temperature] of parallel `states`."""
    return np.sum([state.compute_rate_constants(temperatures) for state in states], axis=0)


def find_transition_states(
    context: TheoryContext, request: ReactionRequest
) -> list[TransitionState]:
    """Return the distinct transition states of `request`, at the level of `context`; maybe none.

    With a `CorrectedContext`, each saddle point's energy is corrected along with the species'.
    """
    sides = request.reactants, request.products
    saddles = find_saddles(context, *sides, request.frames).saddles
    if not saddles:
        return []
    reactants, products = (tuple(map(context.get_species, side)) for side in sides)
    uncorrected = [
        sum(context.correct_energy(context.get_minimum(smiles)).ground_energy for smiles in side)
        for side in sides
    ]
    corrected = [sum(point.ground_energy for point in side) for side in (reactants, products)]
    before, after = (
        couple_multiplicities(p.multiplicity for p in side) for side in (reactants, products)
    )
    states = []
    for saddle in saddles:
        multiplicity = min(before & after, default=saddle.point.multiplicity)
        levels = ((multiplicity * _count_orbital_states(saddle), 0.0),)
        point = context.correct_energy(
            replace(saddle.point, multiplicity=multiplicity, electronic_levels=levels)
        )
        correction = interpolate_correction(
            [point.ground_energy - energy for energy in uncorrected],
            np.subtract(corrected, uncorrected).tolist(),
            is_hydrogen_transfer=saddle.mapping.is_hydrogen_transfer,
        )
        point = replace(point, energy=point.energy + correction)
        states.append(TransitionState(replace(saddle, point=point), reactants, products))
    return states


def _count_orbital_states(saddle: Saddle) -> int:
    """Return 2 if an O(³P) atom takes a hydrogen atom, or the reverse; otherwise 1.

    One of the atom's two singly occupied orbitals points at the hydrogen atom. The other has two
    orientations, which give a Π state, or two nearly degenerate surfaces.
    """
    degrees = np.bincount(np.ravel(saddle.point.bonds))
    atoms = np.ravel(saddle.point.reacting_bonds)
    has_oxygen_atom = ((saddle.point.numbers[atoms] == 8) & (degrees[atoms] == 1)).any()
    return 2 if saddle.mapping.is_hydrogen_transfer and has_oxygen_atom else 1
