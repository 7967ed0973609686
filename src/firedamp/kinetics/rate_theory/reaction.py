"""`compute_reaction`, the entry point for the rate constant of any elementary step."""

import math

import numpy as np

from firedamp.kinetics.rate_theory.corrected_energies import CorrectedContext
from firedamp.kinetics.rate_theory.results import (
    UNCERTAINTY_TEMPERATURE,
    ReactionRate,
    ReactionRequest,
)
from firedamp.kinetics.rate_theory.route_selection import select_route
from firedamp.kinetics.rate_theory.routes import Route, RouteSolver
from firedamp.kinetics.rate_theory.uncertainty import (
    PREFACTOR_UNCERTAINTY,
    combine_uncertainty_factors,
    describe_disagreement,
    estimate_barrier_uncertainty,
)
from firedamp.kinetics.rate_theory.validation import build_equation, check_equation
from firedamp.kinetics.rate_theory.wells import is_radical_pair
from firedamp.kinetics.stationary_points.context import TheoryContext
from firedamp.utils.units import BOLTZMANN


def compute_reaction(
    context: TheoryContext,
    request: ReactionRequest,
    temperatures: np.ndarray,
    pressures: np.ndarray,
    bath: str = "N#N",
) -> ReactionRate:
    """Return k(T, P) of one elementary step, by the theory that it needs.

    The direction is the exothermic one, unless that has three reactants. The stationary points and
    the trajectories are cached in `context`.

    Args:
        context: The surface and the level of theory.
        request: The step, in either direction.
        temperatures: [temperature] in K.
        pressures: [pressure] in bar.
        bath: The SMILES string of the bath gas.

    Raises:
        InputError: The step is unbalanced, or beyond the surface or the level.
        NotElementaryError: It is more than one step.
        SpinForbiddenError: It changes the total spin.
        NoPathError: No saddle point or trajectory was found for it.
        UnboundSpeciesError: One of its species is not a minimum of the surface.
    """
    if len(request.reactants) > 2 >= len(request.products):
        request = request.reverse()
    equation = build_equation(request)
    check_equation(context, equation)
    reactants, products = equation.get_smiles()
    context = CorrectedContext(context, reactants + products)
    is_fission = len(reactants) == 1 and is_radical_pair(products)
    is_endothermic = _compute_reaction_energy(context, reactants, products) > 0
    if len(products) <= 2 and (is_fission or is_endothermic):
        reactants, products = products, reactants
    grid = np.asarray(temperatures, float), np.asarray(pressures, float)
    solver = RouteSolver(context, reactants, products, *grid, bath)
    return _build_rate(solver, select_route(solver, request.frames))


def _compute_reaction_energy(context: TheoryContext, *sides: tuple[str, ...]) -> float:
    before, after = (sum(context.get_species(s).ground_energy for s in side) for side in sides)
    return after - before


def _build_rate(solver: RouteSolver, route: Route) -> ReactionRate:
    context, table = solver.context, route.table
    channels = [state.build_channel(solver.temperatures) for state in route.states]
    order = np.argsort([-channel.rate_constants.mean() for channel in channels])
    main_state = route.states[order[0]] if channels else None
    points = [context.get_minimum(smiles) for smiles in solver.reactants + solver.products]
    points += [main_state.saddle.point] if main_state else []
    deviation = max(table.deviation, *(point.deviation for point in points))
    barrier_uncertainty = estimate_barrier_uncertainty(context.level, main_state)
    return ReactionRate(
        *solver.sides,
        solver.temperatures,
        solver.pressures,
        table.rate_constants,
        table.method,
        combine_uncertainty_factors(
            table.uncertainty_factor,
            PREFACTOR_UNCERTAINTY if main_state else 1.0,
            math.exp(barrier_uncertainty / (BOLTZMANN * UNCERTAINTY_TEMPERATURE)),
        ),
        _compute_reaction_energy(context, *solver.sides),
        deviation,
        table.high_pressure_limit,
        table.low_pressure_limit,
        table.efficiencies,
        tuple(channels[index] for index in order),
        describe_disagreement(context.level, deviation, main_state),
        barrier_uncertainty,
    )
