"""Collision rates, and the energy that a collision removes from a hot molecule."""

from collections.abc import Collection

import numpy as np
from ase.data import atomic_masses

from firedamp.chemistry.graphs import MolecularGraph
from firedamp.kinetics.hard_spheres import compute_hard_sphere_rate
from firedamp.kinetics.master_equation.solver import MAX_INERTIA_RATIO, ExitChannel
from firedamp.kinetics.stationary_points.constants import WAVENUMBER
from firedamp.kinetics.stationary_points.context import TheoryContext, resolve_species
from firedamp.kinetics.trajectories.deactivation import compute_deactivation_rate
from firedamp.kinetics.trajectories.pair_rates import MOLAR_RATE_UNIT
from firedamp.utils.units import BOLTZMANN

# Those for which a fall-off reaction gets an efficiency.
COLLIDERS = "N#N", "[Ar]", "[He]", "[H][H]", "O=O", "O", "[C-]#[O+]", "O=C=O", "C", "CC"
EFFICIENCY_TEMPERATURE = 1500.0  # K; a mechanism's efficiencies are constants

# A summary of Jasper's trajectories of alkanes in N2 (Int. J. Chem. Kinet. 52, 387, 2020): methane
# loses 110 (T / 300 K)^0.85 cm⁻¹, and a chain with N effective heavy atoms N^0.45 times as much,
# up to a limit. He and H2 remove as much per collision as N2 does, and Ar a little less.
_METHANE_ENERGY_DOWN, _TEMPERATURE_EXPONENT = 110 * WAVENUMBER, 0.85
_SIZE_EXPONENT, _MAX_SIZE_FACTOR = 0.45, 1.9
# The others are from trajectories of CH4 in H2O and CO2, and of HO2 in H2O, which is a strong
# collider: see benchmarks/energy_transfer.py.
_COLLIDER_FACTORS = {"[Ar]": 0.85, "O": 3.3}
_POLYATOMIC_FACTOR, _HYDROGEN_BOND_FACTOR = 1.2, 17.0

TRAJECTORY_TEMPERATURE = 1250.0  # K
_MAX_MEASURED_ATOMS, _COLLISION_COUNT = 4, 800
_MAX_COLLISION_EFFICIENCY = 0.8


def compute_collision_rates(
    context: TheoryContext, species: str, collider: str, temperatures: np.ndarray
) -> np.ndarray:
    """Return the Lennard-Jones rate [temperature] in cm³/(mol s), for two SMILES strings."""
    first, second = context.get_transport(species), context.get_transport(collider)
    diameter = (first.diameter + second.diameter) / 2
    reduced = temperatures / np.sqrt(first.well_depth * second.well_depth)
    # Ω(2,2) by Neufeld, Janzen and Aziz, J. Chem. Phys. 57, 1100 (1972).
    integral = 1.16145 * reduced**-0.14874 + 0.52487 * np.exp(-0.7732 * reduced)
    integral += 2.16178 * np.exp(-2.43787 * reduced)
    masses = [
        atomic_masses[list(MolecularGraph.from_smiles(smiles).numbers)].sum()
        for smiles in (species, collider)
    ]
    # This is the frequency for one hot molecule, so a collider of its own species counts in full.
    return integral * compute_hard_sphere_rate(masses, diameter, temperatures, is_identical=False)


def compute_energy_down(
    context: TheoryContext,
    species: str,
    collider: str,
    channel: ExitChannel,
    temperatures: np.ndarray,
) -> np.ndarray:
    """Return the mean energy [temperature] in eV that a deactivating collision removes.

    The correlation does not hold for a molecule of three or four atoms, so it is scaled to
    trajectories of `select_measured_collider`. `species` and `collider` are SMILES strings, and
    `channel` is the lowest exit of `species`.
    """
    estimates = estimate_energy_down(species, collider, temperatures)
    elements = context.model.card.elements if context.model else ()
    if not (partner := select_measured_collider(species, collider, elements)):
        return estimates
    # Rounded, so that the steps of one well share their trajectories.
    conditions = max(round(4 * channel.threshold), 1) / 4, round(channel.inertia_ratio, 1)
    measured = context.surface_cache.get_or_compute(
        ("deactivation", species, partner, conditions),
        lambda: measure_energy_down(context, species, partner, *conditions),
    )
    reference = estimate_energy_down(species, partner, np.array([TRAJECTORY_TEMPERATURE]))[0]
    return estimates * (measured / reference if measured else 1.0)


def select_measured_collider(species: str, collider: str, elements: Collection[str]) -> str | None:
    """Return the collider whose trajectories stand for `collider`; None to use the correlation.

    That is argon, or N2 for a triatomic `species` in a molecular gas. Its fast rotation exchanges
    energy with that of a molecule, so water loses twice as much in N2 as in argon.

    Args:
        species: The SMILES string of the hot molecule.
        collider: That of the bath gas.
        elements: The symbols that the model covers.
    """
    size, collider_size = (resolve_species(s).composition.total() for s in (species, collider))
    if size > _MAX_MEASURED_ATOMS or _is_hydrogen_bonded(species, collider):
        return None
    if size == 3 and collider_size > 1 and "N" in elements:
        return "N#N"
    return "[Ar]" if "Ar" in elements else None


def estimate_energy_down(species: str, collider: str, temperatures: np.ndarray) -> np.ndarray:
    """Return the general correlation's mean downward transfer [temperature] in eV."""
    graph, collider_species = MolecularGraph.from_smiles(species), resolve_species(collider)
    bonded_elements = [{graph.numbers[a], graph.numbers[b]} for a, b in graph.bonds]
    size = 1 + sum(1 if pair == {6} else 1 / 3 for pair in bonded_elements if 1 not in pair)
    default = _POLYATOMIC_FACTOR if collider_species.composition.total() > 2 else 1.0
    factor = _COLLIDER_FACTORS.get(collider_species.smiles, default)
    if _is_hydrogen_bonded(species, collider):
        factor = _HYDROGEN_BOND_FACTOR
    factor *= min(size**_SIZE_EXPONENT, _MAX_SIZE_FACTOR)
    return factor * _METHANE_ENERGY_DOWN * (temperatures / 300) ** _TEMPERATURE_EXPONENT


def measure_energy_down(
    context: TheoryContext, species: str, collider: str, threshold: float, inertia_ratio: float
) -> float:
    """Return the mean downward transfer in eV that matches trajectories; 0 if `species` decays.

    At the Lennard-Jones collision rate and `TRAJECTORY_TEMPERATURE`, the exponential-down model
    then deactivates as fast as the trajectories do. The other arguments are as in `ExitChannel`.
    """
    rate = compute_deactivation_rate(
        context.surface,
        context.get_minimum(species),
        context.get_minimum(collider),
        threshold,
        min(inertia_ratio, MAX_INERTIA_RATIO),
        TRAJECTORY_TEMPERATURE,
        _COLLISION_COUNT,
    )
    temperatures = np.array([TRAJECTORY_TEMPERATURE])
    collision_rate = compute_collision_rates(context, species, collider, temperatures)[0]
    # Invert Troe's collision efficiency, β = (α / (α + kT))².
    root = np.sqrt(min(MOLAR_RATE_UNIT * rate / collision_rate, _MAX_COLLISION_EFFICIENCY))
    return float(BOLTZMANN * TRAJECTORY_TEMPERATURE * root / (1 - root))


def _is_hydrogen_bonded(species: str, collider: str) -> bool:
    """Return whether `collider` is water, and `species` has a hydroxyl group to bind it with."""
    graph = MolecularGraph.from_smiles(species)
    has_hydroxyl = any({graph.numbers[a], graph.numbers[b]} == {1, 8} for a, b in graph.bonds)
    return has_hydroxyl and resolve_species(collider).smiles == "O"
