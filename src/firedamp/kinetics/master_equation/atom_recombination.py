"""Recombination of two atoms, whose molecule has no other modes to hold the energy."""

import numpy as np
from scipy.constants import N_A

from firedamp.kinetics.master_equation.energy_transfer import (
    COLLIDERS,
    EFFICIENCY_TEMPERATURE,
    compute_collision_rates,
    estimate_energy_down,
)
from firedamp.kinetics.master_equation.fits import compute_concentrations
from firedamp.kinetics.master_equation.rate_table import RateTable
from firedamp.kinetics.stationary_points.constants import HBAR_SQUARED, PLANCK
from firedamp.kinetics.stationary_points.context import TheoryContext
from firedamp.kinetics.stationary_points.partition_functions import (
    compute_translational_partition_function,
)
from firedamp.kinetics.trajectories.degeneracy import compute_reactant_degeneracy
from firedamp.utils.units import BOLTZMANN

_DISTANCES = np.linspace(0.4, 6.0, 561)  # Å
_MOMENTUM_COUNT = 400
_UNCERTAINTY_FACTOR = 2.5


def compute_phase_space_factors(
    distances: np.ndarray, potential: np.ndarray, reduced_mass: float, temperatures: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Sum over the classical orbits of two structureless atoms, by angular momentum.

    Args:
        distances: [distance] equally spaced, in Å.
        potential: [distance] in eV above the separate atoms.
        reduced_mass: In amu.
        temperatures: [temperature] in K.

    Returns:
        The rate [temperature] of capture over the centrifugal barrier, in cm³/(mol s); and the
        equilibrium constant [temperature] in cm³/mol of the states above that barrier, if they
        were as dense as those within kT below it.
    """
    constant = HBAR_SQUARED / (2 * reduced_mass)
    bottom = np.argmin(potential)
    # Above this J², the centrifugal force exceeds the attraction everywhere.
    max_square = (np.gradient(potential, distances) * distances**3)[bottom:].max() / (2 * constant)
    edges = max_square * np.linspace(0, 1, _MOMENTUM_COUNT + 1) ** 2
    effective = potential + constant * (edges[1:] + edges[:-1])[:, None] / (2 * distances**2)
    is_rising = np.diff(effective, axis=1) > 0
    is_past_minimum = np.logical_or.accumulate(is_rising, axis=1)
    tops = np.where(is_past_minimum, effective[:, 1:], -np.inf).argmax(axis=1) + 1
    barriers = effective[np.arange(len(tops)), tops]
    depths = (barriers[:, None] - effective) * (np.arange(len(distances)) < tops[:, None])
    thermal_energies = BOLTZMANN * temperatures[:, None]
    speeds = np.sqrt(depths.clip(0)) - np.sqrt((depths - thermal_energies[..., None]).clip(0))
    state_counts = speeds.sum(axis=2) * (distances[1] - distances[0]) / (np.pi * np.sqrt(constant))
    weights = np.diff(edges) * is_rising.any(axis=1) * np.exp(-barriers / thermal_energies)
    weights *= N_A / compute_translational_partition_function(reduced_mass, temperatures)[:, None]
    return (weights * thermal_energies).sum(axis=1) / PLANCK, (weights * state_counts).sum(axis=1)


def compute_atom_recombination(
    context: TheoryContext,
    atoms: tuple[str, ...],
    molecule: str,
    temperatures: np.ndarray,
    pressures: np.ndarray,
    bath: str,
) -> RateTable:
    """Return the second-order rate at which two `atoms` form `molecule`, all as SMILES strings.

    The low-pressure limit is Troe's solution of the master equation (J. Chem. Phys. 66, 4745,
    1977) on the surface's own potential curve. Every low electronic state of the molecule counts.
    """
    minimum, points = context.get_minimum(molecule), [context.get_minimum(atom) for atom in atoms]
    geometries = _DISTANCES[:, None, None] * np.array([[0, 0, 0], [1, 0, 0]])
    potential = context.surface.evaluate(minimum.numbers, geometries)[0]
    extended = np.append(temperatures, EFFICIENCY_TEMPERATURE)
    state_count = sum(degeneracy for degeneracy, _ in minimum.electronic_levels)
    factors = state_count / minimum.symmetry_number / compute_reactant_degeneracy(atoms, extended)
    captures, volumes = factors * np.array(
        compute_phase_space_factors(
            _DISTANCES,
            potential - potential[-1],
            points[0].mass * points[1].mass / minimum.mass,
            extended,
        )
    )

    def compute_low_limit(collider: str) -> np.ndarray:
        energy_down = estimate_energy_down(molecule, collider, extended)
        efficiency = (energy_down / (energy_down + BOLTZMANN * extended)) ** 2
        return volumes * efficiency * compute_collision_rates(context, molecule, collider, extended)

    high, low = captures[:-1], compute_low_limit(bath)
    third_order = low[:-1, None] * compute_concentrations(temperatures, pressures)
    return RateTable(
        1 / (1 / third_order + 1 / high[:, None]),
        "phase-space theory + weak collisions",
        _UNCERTAINTY_FACTOR,
        minimum.deviation,
        high,
        low[:-1],
        {collider: float(compute_low_limit(collider)[-1] / low[-1]) for collider in COLLIDERS},
    )
