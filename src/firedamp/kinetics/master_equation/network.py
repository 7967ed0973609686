"""One well with all of its exits, which gives the rate constant between any two of its sides."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from firedamp.kinetics.master_equation.channels import SaddleExit, Well
from firedamp.kinetics.master_equation.energy_transfer import (
    COLLIDERS,
    EFFICIENCY_TEMPERATURE,
    compute_collision_rates,
    compute_energy_down,
    estimate_energy_down,
)
from firedamp.kinetics.master_equation.fissions import list_fissions
from firedamp.kinetics.master_equation.fits import compute_concentrations
from firedamp.kinetics.master_equation.solver import ExitChannel, MasterEquation
from firedamp.kinetics.stationary_points.characterization import UnboundSpeciesError
from firedamp.kinetics.stationary_points.context import TheoryContext, resolve_species
from firedamp.kinetics.stationary_points.partition_functions import compute_thermal_functions
from firedamp.kinetics.stationary_points.point import StationaryPoint
from firedamp.kinetics.trajectories.degeneracy import get_ground_state
from firedamp.kinetics.trajectories.pair_rates import (
    SAMPLE_TEMPERATURES,
    PairRates,
    compute_pair_rates,
    sort_molecules,
)
from firedamp.utils.units import BOLTZMANN

type Side = tuple[str, ...]  # SMILES strings, from `sort_molecules`

_COMPETITION_MARGIN = 0.1  # eV; a fission further above the entrance does not compete with it
_THRESHOLD_MARGIN = 1.0  # eV; no barrierless channel opens further above its products
_LIMIT_CONCENTRATION = 1e-13  # mol/cm³, about 1e-8 bar, at which to take the low-pressure limit


class WellNetwork:
    """A well, to which exits are added before it is solved.

    Args:
        context: The level of theory.
        smiles: The well.
        sides: The reactants and products of interest, which bound the energies.
        saddle_exits: Its exits over saddle points.
        temperatures: [temperature] in K.

    Attributes:
        channels: The exits so far, by their products.
        observed_sides: The products of those that rest on the decays seen in trajectories.
    """

    def __init__(
        self,
        context: TheoryContext,
        smiles: str,
        sides: Sequence[Side],
        saddle_exits: Sequence[SaddleExit],
        temperatures: np.ndarray,
    ) -> None:
        self.context, self.smiles = context, smiles
        self._is_skipped = (smiles,) not in sides
        point = context.get_species(smiles)
        energies = [sum(p.ground_energy for p in self.get_points(side)) for side in sides]
        energies += [saddle_exit.saddle.ground_energy for saddle_exit in saddle_exits]
        max_threshold = max(max(energies) - point.ground_energy, 0) + _THRESHOLD_MARGIN
        self.well, self._fissions = Well(point, temperatures, max_threshold), list_fissions(point)
        self.channels: dict[Side, ExitChannel] = {
            sort_molecules(saddle_exit.products): self.well.create_saddle_channel(
                saddle_exit, self.get_points(saddle_exit.products)
            )
            for saddle_exit in saddle_exits
        }
        self.observed_sides: set[Side] = set()

    def get_points(self, side: Side) -> list[StationaryPoint]:
        """Return the minima of the molecules of `side`."""
        return [self.context.get_species(smiles) for smiles in side]

    def is_radical_fission(self, side: Side) -> bool:
        """Return whether breaking one bond gives `side`, and its two radicals can recombine."""
        if side not in self._fissions:
            return False
        first, second = (get_ground_state(smiles).multiplicity for smiles in side)
        is_allowed = abs(first - second) < self.well.point.multiplicity < first + second
        return is_allowed and min(first, second) > 1

    def add_capture(self, pair: Side) -> PairRates | None:
        """Add the barrierless exit to `pair`, and return its collisions; None without capture."""
        rates = compute_pair_rates(
            self.context, pair, lambda rates: rates.fit_capture_rate(self.smiles).event_count
        )
        capture = rates.fit_capture_rate(self.smiles)
        if not capture.event_count:
            return None
        moments = self._fissions.get(pair, self.well.point.moments_of_inertia)
        self.channels[pair] = self.well.create_capture_channel(
            self.get_points(pair), capture, moments
        )
        return rates

    def add_competing_exits(self, entrance: PairRates) -> None:
        """Add the exits that compete for the complexes that the collisions of `entrance` form.

        If most complexes outlive their trajectories, the lower barrierless fissions are treated
        statistically. Any other decay has the mean rate that the trajectories show.
        """
        complexes = [c for c in entrance.collisions if c.adduct == self.smiles]
        outcomes = Counter(c.products for c in complexes if c.products != entrance.reactants)
        reactants = self.get_points(entrance.reactants)
        asymptote = self.well.compute_asymptote(reactants)
        if outcomes.pop((self.smiles,), 0) > outcomes.total():
            for side in filter(self.is_radical_fission, self._fissions):
                with suppress(UnboundSpeciesError):
                    height = self.well.compute_asymptote(self.get_points(side)) - asymptote
                    if side not in self.channels and height < _COMPETITION_MARGIN:
                        self.add_capture(side)
        counts = {
            side: count for side, count in outcomes.items() if side and side not in self.channels
        }
        if not counts:
            return
        temperature = np.mean(
            [SAMPLE_TEMPERATURES[c.temperature_index] for c in complexes if c.products in counts]
        )
        # Less the pV of both molecules and the translation of the complex, plus kT/2 of the flux.
        energy = sum(compute_thermal_functions(p, temperature).enthalpy for p in reactants)
        energy += asymptote - 3 * BOLTZMANN * temperature
        self.observed_sides.update(counts)
        total = sum(counts.values())
        decay_rate = 1e15 * total / sum(c.lifetime for c in complexes)
        for side, count in counts.items():
            with suppress(UnboundSpeciesError):
                self.channels[side] = self.well.create_observed_channel(
                    self.well.compute_asymptote(self.get_points(side)),
                    energy,
                    decay_rate,
                    count / total,
                )

    def solve(self, pressures: np.ndarray, bath: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Solve the master equation, with axes in the order of `channels`.

        Returns:
            `WellSolution.falloff` [temperature, pressure, channel]; `WellSolution.yields`
            [temperature, pressure, entrance, exit]; and the low-pressure limit [temperature,
            channel] of the fall-off divided by the concentration of `bath`, in cm³/mol.
        """
        temperatures, falloffs, yields = self.well.temperatures, [], []
        for index, concentrations in enumerate(compute_concentrations(temperatures, pressures)):
            rates = np.array([c.high_pressure_rates[index] for c in self.channels.values()])
            equation, collision_rate = self._build_equation(temperatures[index], rates, bath)
            solutions = [
                equation.solve(collision_rate * concentration)
                for concentration in (*concentrations, _LIMIT_CONCENTRATION)
            ]
            falloffs.append([solution.falloff for solution in solutions])
            yields.append([solution.yields for solution in solutions[:-1]])
        result = np.array(falloffs)
        return result[:, :-1], np.array(yields), result[:, -1] / _LIMIT_CONCENTRATION

    def compute_efficiencies(self, bath: str) -> dict[str, float]:
        """Return the well's low-pressure rate constant in each collider, relative to `bath`."""
        # In this limit only the lowest threshold matters, whatever the rate above it.
        temperature = EFFICIENCY_TEMPERATURE
        thresholds = np.array([channel.threshold for channel in self.channels.values()])
        rates, limits = 1e15 * np.exp(-thresholds / (BOLTZMANN * temperature)), {}
        for collider in dict.fromkeys([bath, *COLLIDERS]):
            equation, collision_rate = self._build_equation(temperature, rates, collider)
            limits[collider] = equation.solve(collision_rate * _LIMIT_CONCENTRATION).falloff @ rates
        return {collider: float(limits[collider] / limits[bath]) for collider in COLLIDERS}

    def _build_equation(
        self, temperature: float, high_pressure_rates: np.ndarray, collider: str
    ) -> tuple[MasterEquation, float]:
        """Return the master equation in `collider`, and the collision rate in cm³/(mol s)."""
        temperatures = np.array([temperature])
        if self._is_skipped:  # a small adduct's yields hardly depend on collisions
            energy_down = estimate_energy_down(self.smiles, collider, temperatures)
        else:
            lowest = min(self.channels.values(), key=lambda channel: channel.threshold)
            energy_down = compute_energy_down(
                self.context, self.smiles, collider, lowest, temperatures
            )
        equation = MasterEquation(
            self.well.densities,
            list(self.channels.values()),
            high_pressure_rates,
            temperature,
            energy_down[0],
        )
        rates = compute_collision_rates(self.context, self.smiles, collider, temperatures)
        return equation, rates[0] * self._compute_anharmonicity()

    def _compute_anharmonicity(self) -> float:
        """Return Troe's factor for the density of states at threshold (J. Chem. Phys. 66, 4758).

        Each vibration that the lowest channel loses is a Morse oscillator. More states at the same
        reactive flux have the effect of that many more collisions.
        """
        side = min(self.channels, key=lambda side: self.channels[side].threshold)
        mode_count = len(self.well.point.frequencies) + len(self.well.point.rotors)
        sizes = [resolve_species(smiles).composition.total() for smiles in side]
        lost_count = mode_count - sum(max(3 * size - 6, size - 1) for size in sizes)
        return ((mode_count - 1) / (mode_count - 1.5)) ** lost_count
