"""Collisional relaxation: the time that a newly formed molecule needs to thermalise.

A molecule of heat capacity C (in k_B) has thermal energy fluctuations σ = √C kT. Collisions at
the frequency ω, which transfer α on average, make its energy diffuse with D = ω α². An excess
energy therefore decays exponentially, with the time constant σ² / D = C (kT / α)² / ω.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import cantera as ct
import numpy as np
from ase.data import atomic_masses, atomic_numbers

from firedamp.analysis.exposure import SECONDS_PER_PS, RunExposure
from firedamp.analysis.statistics import GAS_CONSTANT
from firedamp.chemistry.species import Species

DEFAULT_TEMPERATURE = 2500.0  # K, for a trajectory whose own is unknown
# The usual exponential-down model of master equations: α = 200 cm⁻¹ (T / 300 K)^0.85.
_ENERGY_TRANSFER_300K = 200 / 349.755  # kcal/mol
_ENERGY_TRANSFER_EXPONENT = 0.85
# Contributions to the cube of a Lennard-Jones diameter, in Å³: O2 has 3.46 Å and H2 2.44 Å.
_HEAVY_ATOM_VOLUME, _HYDROGEN_VOLUME = 20.7, 7.3
_COLLISION_INTEGRAL = 0.75  # Ω(2,2) at kT of 10 to 30 Lennard-Jones well depths
_MAX_PACKING_FRACTION = 0.5  # hard spheres freeze here
_MIN_COLLISION_FREQUENCY = 1e-9  # 1/ps; keeps the relaxation time of an isolated molecule finite
_BOND_ENERGY = 100.0  # kcal/mol; a molecule with larger fluctuations is its own heat bath


class SpeciesProperties(NamedTuple):
    """The properties that determine relaxation."""

    mass: float  # g/mol
    diameter: float  # Å
    heat_capacity: float  # classical vibration and rotation, in k_B
    enthalpy: float  # of formation, in kcal/mol


class Relaxation(NamedTuple):
    """The cooling of one new molecule. Times are in ps from its formation."""

    excess_energy: float  # kcal/mol above the thermal mean
    time_constant: float
    hot_time: float  # until the excess is within σ; its bimolecular reactions count from then
    relaxation_time: float  # its unimolecular reactions count from then
    collision_time: float


THERMALISED = Relaxation(0.0, 1.0, 0.0, 0.0, 0.0)


def compute_properties(species: Species, enthalpy: float) -> SpeciesProperties:
    """Return the properties of `species`, whose enthalpy of formation is `enthalpy` (kcal/mol)."""
    composition = species.composition
    atom_count, hydrogen_count = composition.total(), composition["H"]
    volume = _HEAVY_ATOM_VOLUME * (atom_count - hydrogen_count) + _HYDROGEN_VOLUME * hydrogen_count
    return SpeciesProperties(
        mass=sum(atomic_masses[atomic_numbers[e]] * n for e, n in composition.items()),
        diameter=volume ** (1 / 3),
        heat_capacity={1: 0.0, 2: 2.0}.get(atom_count, 3 * atom_count - 4.5),
        enthalpy=enthalpy,
    )


class CollisionBath:
    """The gas of one run as a collision partner, in each slice of time.

    Args:
        run: The run's conditions and populations.
        species: Its species, by name.
        enthalpies: Their enthalpies of formation, in kcal/mol.
    """

    def __init__(
        self, run: RunExposure, species: Mapping[str, Species], enthalpies: Mapping[str, float]
    ) -> None:
        names = run.populations.names
        self.properties = {
            name: compute_properties(species[name], enthalpies[name]) for name in names
        }
        self._masses, self._diameters, *_ = np.transpose(list(self.properties.values()))
        self._temperature = np.nan_to_num(run.temperature, nan=DEFAULT_TEMPERATURE)
        midpoints = (run.edges[1:] + run.edges[:-1]) / 2
        self._counts = np.array(
            [run.populations.get_counts(name, midpoints) for name in names], float
        )
        self._per_volume = run.molecule_concentration * ct.avogadro * 1e-27  # 1/Å³ of one molecule
        # Enskog's correction for a dense gas, from the Carnahan–Starling equation of state.
        packing = np.pi / 6 * (self._diameters**3 @ self._counts) * self._per_volume
        packing = np.minimum(packing * _COLLISION_INTEGRAL**1.5, _MAX_PACKING_FRACTION)
        self._contact_factor = (1 - packing / 2) / (1 - packing) ** 3
        self._indices = {name: index for index, name in enumerate(names)}
        self._colliders = np.flatnonzero(self._counts.any(axis=1))  # most species are transient
        self._frequencies: dict[str, list[float]] = {}

    def compute_collision_frequency(self, name: str) -> list[float]:
        """[slice] Lennard-Jones collisions per ps of one molecule of `name` with all others."""
        if name not in self._frequencies:
            index = self._indices[name]
            rows = np.append(self._colliders, index)
            reduced_masses = 1 / (1 / self._masses[rows] + 1 / self._masses[index])
            speeds = np.sqrt(8 * ct.gas_constant / np.pi / reduced_masses) * 1e10 * SECONDS_PER_PS
            cross_sections = np.pi * ((self._diameters[rows] + self._diameters[index]) / 2) ** 2
            coefficients = _COLLISION_INTEGRAL * cross_sections * speeds  # Å³/ps at 1 K
            total = coefficients[:-1] @ self._counts[self._colliders]
            total -= coefficients[-1] * np.minimum(self._counts[index], 1)
            total *= np.sqrt(self._temperature) * self._per_volume * self._contact_factor
            self._frequencies[name] = np.maximum(total, _MIN_COLLISION_FREQUENCY).tolist()
        return self._frequencies[name]

    def compute_relaxation(
        self, name: str, excess_energy: float, slice_index: int, *, is_adduct: bool
    ) -> Relaxation:
        """The relaxation of a molecule of `name` formed with `excess_energy` (kcal/mol).

        Args:
            slice_index: The slice of the run in which it is formed.
            is_adduct: Whether it is its reaction's only product. It then starts above the
                barrier of the reverse reaction, and is hot until it has relaxed.
        """
        heat_capacity = self.properties[name].heat_capacity
        temperature = float(self._temperature[slice_index])
        if not heat_capacity or temperature <= 0:
            return THERMALISED
        thermal_energy = GAS_CONSTANT * temperature
        fluctuation = math.sqrt(heat_capacity) * thermal_energy
        transfer = _ENERGY_TRANSFER_300K * (temperature / 300) ** _ENERGY_TRANSFER_EXPONENT
        collision_time = 1 / self.compute_collision_frequency(name)[slice_index]
        time_constant = collision_time * heat_capacity * (thermal_energy / transfer) ** 2
        hot_time = time_constant * math.log(max(excess_energy / fluctuation, 1))
        # Even a thermal nascent distribution has a tail above the threshold, which the steady
        # state of a thermal decomposition lacks. It takes one time constant to deplete.
        relaxation_time = max(hot_time, time_constant if fluctuation < _BOND_ENERGY else 0)
        hot_time = relaxation_time if is_adduct else hot_time
        return Relaxation(excess_energy, time_constant, hot_time, relaxation_time, collision_time)
