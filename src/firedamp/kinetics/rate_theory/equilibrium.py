"""The reverse of a rate constant, by detailed balance."""

from dataclasses import replace

import numpy as np
from scipy import constants

from firedamp.kinetics.rate_theory.corrected_energies import CorrectedContext
from firedamp.kinetics.rate_theory.results import ReactionRate
from firedamp.kinetics.stationary_points.context import TheoryContext, resolve_species
from firedamp.utils.units import BOLTZMANN

_CM3_PER_M3 = 1e6


def compute_equilibrium_constants(
    context: TheoryContext,
    reactants: tuple[str, ...],
    products: tuple[str, ...],
    temperatures: np.ndarray,
) -> np.ndarray:
    """Return Kc [temperature] in mol and cm³, for SMILES strings and `temperatures` in K."""
    before, after = (
        sum(context.get_thermo(smiles).compute_gibbs_energy(temperatures) for smiles in side)
        for side in (reactants, products)
    )
    concentrations = constants.atm / (constants.R * temperatures * _CM3_PER_M3)
    factors = np.exp((before - after) / (BOLTZMANN * temperatures))
    return factors * concentrations ** (len(products) - len(reactants))


def orient_rate(
    context: TheoryContext, rate: ReactionRate, reactants: tuple[str, ...]
) -> ReactionRate:
    """Return `rate` for the direction that starts from `reactants`, which are one of its sides."""
    if sorted(resolve_species(smiles).smiles for smiles in reactants) == sorted(rate.reactants):
        return rate
    context = CorrectedContext(context, rate.reactants + rate.products)
    factors = compute_equilibrium_constants(
        context, rate.products, rate.reactants, rate.temperatures
    )
    before, after = (
        sum(context.get_species(smiles).energy for smiles in side)
        for side in (rate.reactants, rate.products)
    )
    channels = tuple(
        replace(
            channel,
            imaginary_mode=-channel.imaginary_mode,
            broken_bonds=channel.formed_bonds,
            formed_bonds=channel.broken_bonds,
            barrier=channel.barrier - rate.reaction_energy,
            path_coordinates=-channel.path_coordinates[::-1],
            path_energies=channel.path_energies[::-1] + before - after,
            rate_constants=channel.rate_constants * factors,
        )
        for channel in rate.channels
    )
    high_limit, low_limit = (
        None if limit is None else limit * factors
        for limit in (rate.high_pressure_limit, rate.low_pressure_limit)
    )
    return replace(
        rate,
        reactants=rate.products,
        products=rate.reactants,
        rate_constants=rate.rate_constants * factors[:, None],
        method=f"{rate.method}; from the reverse step",
        reaction_energy=-rate.reaction_energy,
        high_pressure_limit=high_limit,
        low_pressure_limit=low_limit,
        channels=channels,
    )
