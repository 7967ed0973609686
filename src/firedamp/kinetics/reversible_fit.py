"""One Arrhenius expression for both directions of a step, within physical bounds.

A run seldom determines an activation energy, so collision theory supplies it: a rate constant is
below the collision rate because of a barrier. docs/mechanisms.md gives the rules.
"""

import math
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import cantera as ct
import numpy as np

from firedamp.analysis.events import Reaction
from firedamp.analysis.statistics import GAS_CONSTANT, fit_arrhenius
from firedamp.chemistry.species import Species
from firedamp.kinetics.reference import KMOL_PER_M3
from firedamp.kinetics.species_matching import STANDARD_TEMPERATURE
from firedamp.kinetics.spin import count_radical_sites

_COLLISION_DIAMETER = 4e-8  # cm
_AVOGADRO = ct.avogadro / 1e3  # per mol
# A third molecule takes part in a collision from within two diameters.
_COLLISION_VOLUME = 4 / 3 * math.pi * (2 * _COLLISION_DIAMETER) ** 3 * _AVOGADRO  # cm³/mol
_MAX_FREQUENCY = 1e14  # 1/s; an O-H stretch
# Typical pre-exponential factors, as fractions of the limit: about 3e14 cm³/mol/s for an
# abstraction at 3000 K, and 2e13 for two radicals.
_STERIC_FACTOR, _RADICAL_PAIR_STERIC_FACTOR = 0.3, 0.02
_MAX_STERIC_FACTOR = 10.0  # A exceeds the limit where the Arrhenius plot is curved
_MIN_INITIATION_BARRIER = 40.0  # kcal/mol; about that of CH2O + O2, among the lowest
_MIN_BRANCHING_BARRIER = 17.0  # kcal/mol; that of H + O2 => OH + O
_PRIOR_WIDTH = 15.0  # kcal/mol; the standard deviation of the estimated Ea
_MIN_GRID_END, _GRID_SIZE = 3000.0, 12  # K, and points


class Observation(NamedTuple):
    """The events and the exposure (cm, mol, s) of one direction, in each slice of the runs."""

    counts: np.ndarray
    exposure: np.ndarray


class ReversibleFit(NamedTuple):
    """k = A exp(−Ea/RT) of `reaction`, in cm, mol, s and kcal/mol.

    `is_capped` says that A is below the counts' value, to keep within the collision limit.
    """

    reaction: Reaction
    A: float
    Ea: float
    is_capped: bool


def remove_spectators(reaction: Reaction) -> Reaction:
    """Return `reaction` without the molecules that are on both sides."""
    if set(reaction.reactants).isdisjoint(reaction.products):
        return reaction
    reactants, products = map(Counter, reaction)
    return Reaction(
        *(tuple((a - b).elements()) for a, b in [(reactants, products), (products, reactants)])
    )


class ReversibleFitter:
    """Fits the steps of one analysis.

    Args:
        species: The molecules, by name.
        entries: Their thermochemistry, by the same names.
        temperatures: [slice] in K.
        fit_slope: Whether the temperatures differ enough to bear on Ea.
    """

    def __init__(
        self,
        species: Mapping[str, Species],
        entries: Mapping[str, ct.Species],
        temperatures: np.ndarray,
        *,
        fit_slope: bool,
    ) -> None:
        self._species, self._entries, self._fit_slope = species, entries, fit_slope
        self._temperatures, self._indices = np.unique(temperatures, return_inverse=True)
        end = max(temperatures.max(), _MIN_GRID_END)
        self._grid = np.geomspace(STANDARD_TEMPERATURE, end, _GRID_SIZE)
        self._thermo_cache: dict[tuple[str, bytes], np.ndarray] = {}
        self._reaction_cache: dict[tuple[Reaction, bytes], tuple[np.ndarray, np.ndarray]] = {}

    def fit_step(self, observations: Mapping[Reaction, Observation]) -> ReversibleFit:
        """Fit the exothermic direction to the `observations` of one or both directions."""
        reaction = next(iter(observations))
        if self._compute_thermo(reaction, self._grid)[0][0] > 0:
            reaction = reaction.reverse
        counts, log_exposure = self._pool_directions(reaction, observations)
        temperature = counts.sum() / (counts @ (1 / self._temperatures))
        energies = GAS_CONSTANT * self._temperatures
        mean_energy = GAS_CONSTANT * temperature

        def estimate_log_factor(barrier: float) -> float:
            """The maximum-likelihood ln A at a given Ea."""
            return math.log(counts.sum()) - np.logaddexp.reduce(log_exposure - barrier / energies)

        log_limit = self._compute_log_limit(reaction.reactants, np.array([temperature]))[0]
        deficit = log_limit - estimate_log_factor(0.0)
        barrier = self._estimate_barrier(reaction, deficit, mean_energy)
        if self._fit_slope:
            weights = log_exposure - barrier / energies
            weights = np.exp(np.maximum(weights - weights.max(), -600))
            correction = fit_arrhenius(counts, weights, self._temperatures, _PRIOR_WIDTH)
            barrier += correction.Ea if correction else 0.0
        log_k = estimate_log_factor(barrier) - barrier / mean_energy
        barrier = min(barrier, mean_energy * (log_limit + math.log(_MAX_STERIC_FACTOR) - log_k))
        barrier = max(barrier, self._compute_min_barrier(reaction, log_k, temperature))
        log_factor = estimate_log_factor(barrier)
        grid_limits = self._compute_log_bound(reaction, self._grid)
        log_cap = np.min(grid_limits + barrier / (GAS_CONSTANT * self._grid))
        is_capped = bool(log_factor > log_cap + math.log(1.1))
        return ReversibleFit(reaction, math.exp(min(log_factor, log_cap)), barrier, is_capped)

    def _pool_directions(
        self, reaction: Reaction, observations: Mapping[Reaction, Observation]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return [temperature] counts and ln exposure of `reaction`.

        The reverse rate constant is k/Kc, so its events count with their exposure divided by Kc.
        """
        log_constant = self._compute_thermo(reaction, self._temperatures)[1]
        counts, log_exposures = np.zeros(len(self._temperatures)), []
        for direction, observation in observations.items():
            counts += np.bincount(self._indices, observation.counts)
            with np.errstate(divide="ignore"):
                log_exposure = np.log(np.bincount(self._indices, observation.exposure))
            log_exposures.append(log_exposure - (direction != reaction) * log_constant)
        return counts, np.logaddexp.reduce(log_exposures)

    def _estimate_barrier(self, reaction: Reaction, deficit: float, mean_energy: float) -> float:
        """Return Ea from `deficit`, which is ln(limit / k) where RT is `mean_energy`."""
        if self._is_radical_association(reaction):
            return 0.0
        radical_count = sum(count_radical_sites(self._species[n]) > 0 for n in reaction.reactants)
        steric_factor = _RADICAL_PAIR_STERIC_FACTOR if radical_count > 1 else _STERIC_FACTOR
        return max(mean_energy * (deficit + math.log(steric_factor)), 0.0)

    def _compute_min_barrier(self, reaction: Reaction, log_k: float, temperature: float) -> float:
        """Return the lowest physical Ea of a step whose ln k at `temperature` is `log_k`."""
        enthalpies = self._compute_thermo(reaction, self._grid)[0]
        bounds = [0.0, enthalpies.max()]  # neither direction speeds up on cooling
        if not self._is_radical_association(reaction):
            bounds.append(self._get_class_barrier(reaction))
            bounds.append(self._get_class_barrier(reaction.reverse) + enthalpies[0])
        # Neither direction exceeds its limit on cooling.
        log_k = min(log_k, self._compute_log_bound(reaction, np.array([temperature]))[0])
        is_colder = self._grid < 0.9 * temperature
        excess = log_k - self._compute_log_bound(reaction, self._grid)[is_colder]
        bounds += list(GAS_CONSTANT * excess / (1 / self._grid[is_colder] - 1 / temperature))
        return float(max(bounds))

    def _get_class_barrier(self, reaction: Reaction) -> float:
        before, after = (self._count_sites(side) for side in reaction)
        if not before:
            return _MIN_INITIATION_BARRIER
        return _MIN_BRANCHING_BARRIER if after > before else 0.0

    def _is_radical_association(self, reaction: Reaction) -> bool:
        """Return whether a radical and a partner become one molecule, with no new radical site."""
        reactants, products = remove_spectators(reaction)
        site_count = self._count_sites(reactants)
        is_association = (len(reactants), len(products)) == (2, 1)
        return is_association and site_count > 0 and site_count >= self._count_sites(products)

    def _count_sites(self, names: tuple[str, ...]) -> int:
        return sum(count_radical_sites(self._species[name]) for name in names)

    def _compute_log_bound(self, reaction: Reaction, temperatures: np.ndarray) -> np.ndarray:
        """Return the largest ln k at which both directions are within their limits."""
        forward, reverse = (self._compute_log_limit(side, temperatures) for side in reaction)
        return np.minimum(forward, reverse + self._compute_thermo(reaction, temperatures)[1])

    def _compute_log_limit(self, names: tuple[str, ...], temperatures: np.ndarray) -> np.ndarray:
        """Return ln k, in cm, mol and s, if every vibration or hard-sphere collision reacted."""
        if len(names) == 1:
            return np.full(len(temperatures), math.log(_MAX_FREQUENCY))
        masses = sorted(self._entries[name].molecular_weight for name in names)
        reduced_mass = 1 / (1 / masses[0] + 1 / masses[1])
        speed = 100 * np.sqrt(8 * ct.gas_constant * temperatures / (math.pi * reduced_mass))  # cm/s
        collision_rate = math.pi * _COLLISION_DIAMETER**2 * speed * _AVOGADRO
        return np.log(collision_rate) + (len(names) - 2) * math.log(_COLLISION_VOLUME)

    def _compute_thermo(
        self, reaction: Reaction, temperatures: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return ΔH in kcal/mol and ln Kc in mol and cm³, at `temperatures`."""
        key = reaction, temperatures.tobytes()
        if key not in self._reaction_cache:
            before, after = (
                sum(self._compute_species_thermo(name, temperatures) for name in side)
                for side in reaction
            )
            enthalpy, potential = np.subtract(after, before)
            self._reaction_cache[key] = enthalpy * GAS_CONSTANT, -potential
        return self._reaction_cache[key]

    def _compute_species_thermo(self, name: str, temperatures: np.ndarray) -> np.ndarray:
        """Return H/R and the chemical potential over RT at 1 mol/cm³; shape [2, temperature]."""
        key = name, temperatures.tobytes()
        if key not in self._thermo_cache:
            thermo = self._entries[name].thermo
            values = [(thermo.h(kelvin), thermo.s(kelvin)) for kelvin in temperatures]
            enthalpy, entropy = np.transpose(values) / ct.gas_constant
            concentration = thermo.reference_pressure / (ct.gas_constant * temperatures)
            potential = enthalpy / temperatures - entropy - np.log(concentration / KMOL_PER_M3)
            self._thermo_cache[key] = np.array([enthalpy, potential])
        return self._thermo_cache[key]
