"""Selects the routes of a step from its molecularity, its radicals and its saddle points."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain

import numpy as np

from firedamp.analysis.frame_sampler import EventFrames
from firedamp.kinetics.rate_theory.results import NoPathError, NotElementaryError, ReactionRequest
from firedamp.kinetics.rate_theory.routes import (
    MAX_EXIT_CHANGES,
    TST_METHOD,
    Route,
    RouteSolver,
    add_routes,
)
from firedamp.kinetics.rate_theory.transition_state import (
    TransitionState,
    find_transition_states,
    sum_rate_constants,
)
from firedamp.kinetics.rate_theory.validation import build_equation
from firedamp.kinetics.rate_theory.wells import (
    count_bond_changes,
    count_unpaired_electrons,
    find_exit_states,
    is_radical_pair,
    list_adducts,
)
from firedamp.kinetics.saddles.search import find_saddles
from firedamp.kinetics.spin import count_radical_sites
from firedamp.kinetics.stationary_points.characterization import UnboundSpeciesError

# The route is chosen at one temperature in K, so that it does not depend on those requested.
_ROUTING_TEMPERATURE = np.array([1500.0])
_MIN_TRAJECTORY_RATE = 5e12  # cm³/mol/s; trajectories count a slower step poorly
_MAX_EXIT_EXCESS = 0.3  # eV; an adduct whose exit is further above the direct saddle is left out
_MAX_LISTED_INTERMEDIATES = 3


def select_route(solver: RouteSolver, frames: EventFrames | None) -> Route:
    """Return the sum of all routes of the step of `solver`, for which `frames` may give a guess.

    Raises:
        NotElementaryError: Its paths lead to other molecules, or none changes all of its bonds.
        NoPathError: It could be one step, but no route was found.
    """
    reactants, products = solver.sides
    if len(products) == 1 and is_radical_pair(reactants) and count_bond_changes(*solver.sides) == 1:
        with suppress(NoPathError):
            return solver.run_trajectories()
    request = ReactionRequest(reactants, products, frames)
    states = find_transition_states(solver.context, request)
    if 1 in (len(reactants), len(products)):
        routes = [solver.solve_falloff(states)] if states else []
    elif states and find_saddles(solver.context, *solver.sides, frames).has_barrierless_transfer:
        routes = [_include_trajectories(solver, solver.sum_saddles(states))]
    elif is_radical_pair(reactants):
        routes = [_select_radical_route(solver, states)] if states else []
    else:
        routes = _list_molecule_routes(solver, states)
    return add_routes(routes) if routes else _run_without_saddle(solver, request)


def _select_radical_route(solver: RouteSolver, states: Sequence[TransitionState]) -> Route:
    """Two radicals react directly over `states`, or through the adduct that they form."""
    direct = solver.sum_saddles(states)
    is_submerged = min(state.barrier for state in states) < 0
    is_fast = sum_rate_constants(states, _ROUTING_TEMPERATURE)[0] > _MIN_TRAJECTORY_RATE
    if is_submerged and is_fast:  # so loose a saddle point is far from harmonic
        with suppress(NoPathError):
            return solver.run_trajectories()
    if any(_has_low_exit(solver, well, states) for well in list_adducts(solver.reactants)):
        return _include_trajectories(solver, direct)
    return direct


def _include_trajectories(solver: RouteSolver, direct: Route) -> Route:
    """Return the larger rate, not the sum, since trajectories cross the saddle points too."""
    try:
        table = solver.run_trajectories().table
    except NoPathError:
        return direct
    is_larger = table.rate_constants > direct.table.rate_constants
    if is_larger.all() or not is_larger.any():
        return Route(table) if is_larger.all() else direct
    maxima = np.maximum(table.rate_constants, direct.table.rate_constants)
    method = f"{TST_METHOD} + {table.method}"
    return Route(replace(table, rate_constants=maxima, method=method), direct.states)


def _has_low_exit(solver: RouteSolver, well: str, states: Sequence[TransitionState]) -> bool:
    """Return whether the adduct `well` gives the products about as easily as `states` do."""
    (own,), counts = count_unpaired_electrons([well]), count_unpaired_electrons(solver.products)
    if not 2 * max(counts) - sum(counts) <= own <= sum(counts):
        return False  # that exit is spin-forbidden
    if count_bond_changes([well], solver.products) == 1:
        return True
    limit = min(state.saddle.point.ground_energy for state in states) + _MAX_EXIT_EXCESS
    return any(s.saddle.point.ground_energy < limit for s in solver.find_product_states(well))


def _list_molecule_routes(solver: RouteSolver, states: Sequence[TransitionState]) -> list[Route]:
    """A closed-shell molecule reacts directly over `states`, or by addition and elimination."""
    routes = [solver.sum_saddles(states)] if states else []
    if not any(count_unpaired_electrons(solver.reactants + solver.products)):
        return routes
    # An adduct's rearrangement is far slower than a direct abstraction, or than a scission.
    is_abstraction = any(state.saddle.mapping.is_hydrogen_transfer for state in states)
    max_changes: float = 1 if is_abstraction else MAX_EXIT_CHANGES
    wells = {
        well: [count_bond_changes([well], side) for side in solver.sides]
        for well in list_adducts(solver.reactants) + list_adducts(solver.products)
    }
    for well, changes in sorted(wells.items(), key=lambda item: max(item[1])):
        if max(changes) > max_changes:
            break
        with suppress(UnboundSpeciesError, NoPathError):
            solver.context.get_minimum(well)
            groups = [find_exit_states(solver.context, well, side) for side in solver.sides]
            is_open = all(group or n == 1 for group, n in zip(groups, changes, strict=True))
            # A direct descent may have passed through this well, if it is shallow.
            is_counted = any(
                a.saddle.is_equivalent(b.saddle) for a in states for b in chain(*groups)
            )
            if is_open and any(groups) and not is_counted:
                routes.append(solver.skip_well(well, groups))
                max_changes = max(changes)
    return routes


def _run_without_saddle(solver: RouteSolver, request: ReactionRequest) -> Route:
    """Run trajectories if a reactant can react without a barrier, or else explain the failure."""
    equation, count = build_equation(request), count_bond_changes(*solver.sides)
    names = find_saddles(solver.context, *solver.sides, request.frames).intermediates
    if len(equation.reactants) == 2 and any(map(count_radical_sites, equation.reactants)):
        try:
            return solver.run_trajectories()
        except NoPathError:
            if count <= MAX_EXIT_CHANGES and not names:
                raise
    text = str(equation).replace("=>", "<=>")  # it may be the reverse of the step as written
    subject = f"{text} is not an elementary step on this potential"
    if names:
        raise NotElementaryError(
            f"{subject}: no saddle point connects its sides, and the paths lead to "
            f"{' or '.join(names[:_MAX_LISTED_INTERMEDIATES])} instead."
        )
    if count > MAX_EXIT_CHANGES:
        raise NotElementaryError(
            f"{subject}: it changes {count} bonds, and no saddle point, adduct or trajectory was "
            "found that does so at once."
        )
    raise NoPathError(
        f"No saddle point was found for {text}, so it is either not an elementary step or "
        "beyond the potential."
    )
