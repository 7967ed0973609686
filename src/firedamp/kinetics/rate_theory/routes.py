"""The ways in which a step can run: directly over saddle points, through a well, or by capture."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from firedamp.kinetics.master_equation.barrierless import compute_barrierless_rate
from firedamp.kinetics.master_equation.channels import SaddleExit
from firedamp.kinetics.master_equation.rate_table import RateTable
from firedamp.kinetics.master_equation.well_rates import compute_well_rate
from firedamp.kinetics.rate_theory.transition_state import TransitionState, sum_rate_constants
from firedamp.kinetics.rate_theory.wells import (
    build_exit,
    count_bond_changes,
    find_exit_states,
    iterate_competing_exits,
)
from firedamp.kinetics.stationary_points.characterization import UnboundSpeciesError
from firedamp.kinetics.stationary_points.context import TheoryContext

TST_METHOD = "variational TST"
MAX_EXIT_CHANGES = 3  # bonds, between an adduct and a side of the step


class Route(NamedTuple):
    """One way from the reactants to the products, with the saddle points that limit it."""

    table: RateTable
    states: Sequence[TransitionState] = ()


def add_routes(routes: Sequence[Route]) -> Route:
    """Return the sum of one or more parallel `routes`."""
    main = max(routes, key=lambda route: route.table.rate_constants.mean()).table
    table = replace(
        main,
        rate_constants=np.sum([route.table.rate_constants for route in routes], axis=0),
        method=max((route.table.method for route in routes), key=len),
    )
    return Route(table, [state for route in routes for state in route.states])


@dataclass(frozen=True)
class RouteSolver:
    """Computes the rate constants of one step along each kind of route.

    Attributes:
        context: The surface and the level of theory.
        reactants: SMILES strings.
        products: SMILES strings.
        temperatures: [temperature] in K.
        pressures: [pressure] in bar.
        bath: The SMILES string of the bath gas.
    """

    context: TheoryContext
    reactants: tuple[str, ...]
    products: tuple[str, ...]
    temperatures: np.ndarray
    pressures: np.ndarray
    bath: str

    @property
    def sides(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The reactants and the products."""
        return self.reactants, self.products

    def sum_saddles(self, states: Sequence[TransitionState]) -> Route:
        """Return the direct route over `states`, which does not depend on the pressure."""
        total = sum_rate_constants(states, self.temperatures)
        table = RateTable(np.outer(total, np.ones(len(self.pressures))), TST_METHOD, 1.0)
        return Route(table, states)

    def solve_falloff(self, states: Sequence[TransitionState]) -> Route:
        """Return an association, a dissociation or an isomerisation over `states`."""
        if len(self.reactants) == 1:
            (well,), other_side, outward = *self.sides, states
        else:
            other_side, (well,), outward = *self.sides, [state.reverse() for state in states]
        exits = [build_exit(outward, other_side, self.temperatures)]
        return Route(self._solve_well(well, exits), states)

    def skip_well(self, well: str, groups: Sequence[Sequence[TransitionState]]) -> Route:
        """Return the route through the adduct `well`.

        `groups` are its transition states to the reactants and to the products. One of them may be
        empty, for a barrierless exit. If that fission is exothermic, as of HOOCO to CO2 + OH, no
        capture reverses it. The adduct then counts as decaying at once.
        """
        saddles = [s.saddle.reverse() for s in groups[0]], [s.saddle for s in groups[1]]
        bottleneck = max(
            filter(None, saddles), key=lambda group: min(s.point.ground_energy for s in group)
        )
        sides = [tuple(map(self.context.get_species, side)) for side in self.sides]
        states = [TransitionState(saddle, *sides) for saddle in bottleneck]
        well_energy = self.context.get_species(well).ground_energy
        if any(
            not group and sum(point.ground_energy for point in side) < well_energy
            for group, side in zip(groups, sides, strict=True)
        ):
            return self.sum_saddles(states)
        exits = [
            build_exit(group, side, self.temperatures)
            for group, side in zip(groups, self.sides, strict=True)
            if group
        ]
        return Route(self._solve_well(well, exits), states)

    def run_trajectories(self) -> Route:
        """Return the route of reactants that meet without a barrier, or raise `NoPathError`."""
        conditions = self.temperatures, self.pressures, self.bath
        reactants, products = self.sides
        table = compute_barrierless_rate(
            self.context, reactants, products, *conditions, self._find_exits
        )
        return Route(table)

    def find_product_states(self, well: str) -> list[TransitionState]:
        """Return the transition states from the adduct `well` to the products; maybe none."""
        if count_bond_changes([well], self.products) <= MAX_EXIT_CHANGES:
            with suppress(UnboundSpeciesError):
                self.context.get_minimum(well)
                return find_exit_states(self.context, well, self.products)
        return []

    def _solve_well(self, well: str, exits: Sequence[SaddleExit]) -> RateTable:
        exits = [*exits, *self._find_competing_exits(well, exits)]
        conditions = self.temperatures, self.pressures, self.bath
        reactants, products = self.sides
        table = compute_well_rate(self.context, well, reactants, products, *conditions, exits)
        return replace(table, method=f"{TST_METHOD} + {table.method}")

    def _find_competing_exits(self, well: str, exits: Sequence[SaddleExit]) -> list[SaddleExit]:
        get_species = self.context.get_species
        energies = [sum(get_species(s).ground_energy for s in side) for side in self.sides]
        energies += [own_exit.saddle.ground_energy for own_exit in exits]
        threshold = max(energies) - get_species(well).ground_energy
        return list(
            iterate_competing_exits(self.context, well, self.sides, threshold, self.temperatures)
        )

    def _find_exits(self, well: str) -> list[SaddleExit]:
        """Return the saddle exits of an adduct that trajectories have formed."""
        exits = []
        if len(self.products) > 1 and (states := self.find_product_states(well)):
            exits.append(build_exit(states, self.products, self.temperatures))
        return exits + self._find_competing_exits(well, exits)
