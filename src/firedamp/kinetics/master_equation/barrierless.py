"""k(T, P) of any step of two reactants that meet without a barrier."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from firedamp.kinetics.master_equation.channels import SaddleExit
from firedamp.kinetics.master_equation.network import Side, WellNetwork
from firedamp.kinetics.master_equation.rate_table import RateTable
from firedamp.kinetics.master_equation.well_rates import compute_well_rate
from firedamp.kinetics.rate_theory.results import NoPathError
from firedamp.kinetics.stationary_points.characterization import UnboundSpeciesError
from firedamp.kinetics.stationary_points.context import TheoryContext, resolve_species
from firedamp.kinetics.trajectories.pair_rates import (
    PairRates,
    check_temperatures,
    compute_pair_rates,
    sort_molecules,
)
from firedamp.kinetics.trajectories.sampled_rates import compute_uncertainty_factor

type ExitFinder = Callable[[str], Sequence[SaddleExit]]

_MIN_SURVIVOR_COUNT = 3  # fewer trajectories that end in a well are not worth a master equation


def compute_barrierless_rate(
    context: TheoryContext,
    reactants: Sequence[str],
    products: Sequence[str],
    temperatures: np.ndarray,
    pressures: np.ndarray,
    bath: str,
    find_exits: ExitFinder | None = None,
) -> RateTable:
    """Return the rate of an association, abstraction, disproportionation or well-skipping step.

    Trajectories that end as `products` count directly. Those that end in an adduct count with
    the yield of `products` that its master equation gives.

    Args:
        context: The level of theory.
        reactants: Two SMILES strings.
        products: One or more SMILES strings.
        temperatures: [temperature] in K.
        pressures: [pressure] in bar.
        bath: The SMILES string of the bath gas.
        find_exits: Gives the exits over saddle points of an adduct, from its SMILES string.

    Raises:
        InputError: A temperature is outside the range that trajectories cover.
        NoPathError: Neither a trajectory nor an exit of an adduct leads to `products`.
    """
    temperatures, pressures = np.asarray(temperatures, float), np.asarray(pressures, float)
    start, end = sort_molecules(reactants), sort_molecules(products)
    find_exits = find_exits or (lambda _: ())
    if len(end) == 1:
        exits = [found for found in find_exits(end[0]) if sort_molecules(found.products) != start]
        return compute_well_rate(context, end[0], start, end, temperatures, pressures, bath, exits)
    check_temperatures(temperatures)

    def count_events(rates: PairRates) -> float:
        """Count the survivors of an adduct too, if its exit to the products is statistical."""
        count = rates.fit_product_rate(end).event_count
        return count + sum(
            rates.fit_product_rate((network.smiles,)).event_count
            for network in networks
            if end not in network.observed_sides
        )

    networks = _build_networks(
        context, compute_pair_rates(context, start), end, temperatures, find_exits
    )
    rates = compute_pair_rates(context, start, count_events)
    direct = rates.fit_product_rate(end).evaluate(temperatures)
    rate_constants = np.repeat(direct[:, None], len(pressures), axis=1)
    for network in networks:
        sides = list(network.channels)
        yields = network.solve(pressures, bath)[1][..., sides.index(start), sides.index(end)]
        survivors = np.minimum(
            rates.fit_product_rate((network.smiles,)).evaluate(temperatures),
            rates.fit_capture_rate(network.smiles).evaluate(temperatures),
        )
        rate_constants += survivors[:, None] * yields
    if not rate_constants.all():
        names = [
            " + ".join(resolve_species(smiles).name for smiles in side) for side in (start, end)
        ]
        raise NoPathError(
            f"None of {len(rates.collisions)} close collisions of {names[0]} gives {names[1]}, "
            "and no saddle point connects them, so the step is slow or not elementary."
        )
    return RateTable(
        rate_constants,
        "trajectories + master equation" if networks else "trajectories",
        compute_uncertainty_factor(count_events(rates)),
        max(context.get_minimum(smiles).deviation for smiles in start + end),
    )


def _build_networks(
    context: TheoryContext,
    rates: PairRates,
    products: Side,
    temperatures: np.ndarray,
    find_exits: ExitFinder,
) -> list[WellNetwork]:
    """Return the adducts that outlive some trajectories of `rates`, and can reach `products`."""
    networks = []
    survivors = [c.adduct for c in rates.collisions if c.products == (c.adduct,)]
    for adduct in dict.fromkeys(survivors):
        if survivors.count(adduct) < _MIN_SURVIVOR_COUNT:
            continue
        with suppress(UnboundSpeciesError):  # a hot geometry need not belong to a minimum
            sides = [rates.reactants, products]
            network = WellNetwork(context, adduct, sides, find_exits(adduct), temperatures)
            is_observed = any(
                c.adduct == adduct and c.products == products for c in rates.collisions
            )
            if not (
                is_observed or products in network.channels or network.is_radical_fission(products)
            ):
                continue
            network.add_capture(rates.reactants)
            network.add_competing_exits(rates)
            if products in network.channels or network.add_capture(products):
                networks.append(network)
    return networks
