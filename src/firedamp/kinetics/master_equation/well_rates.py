"""k(T, P) of a step into, out of or through one well."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from firedamp.kinetics.master_equation.atom_recombination import compute_atom_recombination
from firedamp.kinetics.master_equation.channels import SaddleExit, Well
from firedamp.kinetics.master_equation.network import Side, WellNetwork
from firedamp.kinetics.master_equation.rate_table import RateTable
from firedamp.kinetics.rate_theory.results import NoPathError
from firedamp.kinetics.stationary_points.context import TheoryContext, resolve_species
from firedamp.kinetics.trajectories.pair_rates import check_temperatures, sort_molecules
from firedamp.kinetics.trajectories.sampled_rates import compute_uncertainty_factor

# Of the low-pressure limit, from the energy transfer and the density of states.
_LOW_PRESSURE_UNCERTAINTY = 2.0


def compute_well_rate(
    context: TheoryContext,
    well: str,
    reactants: Sequence[str],
    products: Sequence[str],
    temperatures: np.ndarray,
    pressures: np.ndarray,
    bath: str,
    exits: Sequence[SaddleExit] = (),
) -> RateTable:
    """Return the rate of an association, dissociation, isomerisation or well-skipping step.

    Args:
        context: The level of theory.
        well: The SMILES string of the well.
        reactants: SMILES strings: `well` alone, or the products of an exit.
        products: Likewise. A pair that none of `exits` leads to is taken to have no barrier.
        temperatures: [temperature] in K.
        pressures: [pressure] in bar.
        bath: The SMILES string of the bath gas.
        exits: The well's exits over saddle points, all of which compete.

    Raises:
        InputError: A barrierless exit is needed outside the temperatures that trajectories cover.
        NoPathError: No trajectory of such a pair forms the well.
    """
    temperatures, pressures = np.asarray(temperatures, float), np.asarray(pressures, float)
    inside, start, end = (sort_molecules(side) for side in ([well], reactants, products))
    if len(context.get_species(well).numbers) == 2:
        atoms = end if start == inside else start
        table = compute_atom_recombination(context, atoms, well, temperatures, pressures, bath)
        if start == atoms:
            return table
        molecule = Well(context.get_species(well), temperatures, 0.0)
        points = [context.get_species(atom) for atom in atoms]
        return _scale_rates(table, 1 / molecule.compute_equilibrium_constants(points))

    network = WellNetwork(context, inside[0], [start, end], exits, temperatures)
    outside = [side for side in (start, end) if side != inside]
    pairs = [side for side in outside if side not in network.channels]
    uncertainty = _add_barrierless_exits(network, pairs) if pairs else 1.0
    falloffs, yields, low_limits = network.solve(pressures, bath)
    indices = [list(network.channels).index(side) for side in outside]
    high_limit = network.channels[outside[0]].high_pressure_rates
    if start != inside:
        points = network.get_points(start)
        high_limit = high_limit * network.well.compute_equilibrium_constants(points)
    fractions = (
        yields[:, :, indices[0], indices[1]] if len(indices) == 2 else falloffs[..., indices[0]]
    )
    # The collisions matter as far as the rate is below its high-pressure limit.
    log_factors = np.log([uncertainty, _LOW_PRESSURE_UNCERTAINTY ** (1 - fractions.mean())])
    table = RateTable(
        high_limit[:, None] * fractions,
        "trajectories + master equation" if pairs else "RRKM + master equation",
        float(np.exp(np.linalg.norm(log_factors))),
        max(point.deviation for point in network.get_points(inside + start + end)),
    )
    if len(indices) == 2:
        return table
    return replace(
        table,
        high_pressure_limit=high_limit,
        low_pressure_limit=high_limit * low_limits[:, indices[0]],
        efficiencies=network.compute_efficiencies(bath),
    )


def _add_barrierless_exits(network: WellNetwork, pairs: Sequence[Side]) -> float:
    """Add `pairs` and what competes with them, and return the uncertainty factor of the first."""
    check_temperatures(network.well.temperatures)
    entrances = []
    for pair in pairs:
        if len(pair) != 2 or (rates := network.add_capture(pair)) is None:
            names = " + ".join(resolve_species(smiles).name for smiles in pair)
            raise NoPathError(
                f"No trajectory of {names} forms {resolve_species(network.smiles).name}, and no "
                "saddle point connects them."
            )
        entrances.append(rates)
    network.add_competing_exits(entrances[0])
    return compute_uncertainty_factor(entrances[0].fit_capture_rate(network.smiles).event_count)


def _scale_rates(table: RateTable, factors: np.ndarray) -> RateTable:
    """Return `table` with all of its rate constants multiplied by `factors` [temperature]."""
    high, low = table.high_pressure_limit, table.low_pressure_limit
    return replace(
        table,
        rate_constants=table.rate_constants * factors[:, None],
        high_pressure_limit=None if high is None else high * factors,
        low_pressure_limit=None if low is None else low * factors,
    )
