"""Steps and rate tables that need no potential energy surface."""

import numpy as np

from firedamp.chemistry.species_parser import parse_species
from firedamp.kinetics.master_equation.fits import (
    FIT_PRESSURES,
    FIT_TEMPERATURES,
    compute_concentrations,
)
from firedamp.kinetics.rate_theory.results import ReactionRate
from firedamp.kinetics.refinement.steps import ElementaryStep, sort_molecules
from support.synthetic import split_equation

TEMPERATURES, PRESSURES = np.array(FIT_TEMPERATURES), np.array(FIT_PRESSURES)


def create_step(equation, **attributes):
    sides = (sort_molecules(map(parse_species, side)) for side in split_equation(equation))
    return ElementaryStep(*sides, **attributes)


def create_rate(equation, k, low_pressure_limit=None, **attributes):
    """Return the table of `k` [temperature], with Lindemann's fall-off if there is a limit."""
    k = np.broadcast_to(k, TEMPERATURES.shape)
    table = np.tile(k[:, None], len(PRESSURES))
    if low_pressure_limit is not None:
        low = np.broadcast_to(low_pressure_limit, TEMPERATURES.shape)
        table = 1 / (
            1 / table + 1 / (low[:, None] * compute_concentrations(TEMPERATURES, PRESSURES))
        )
        attributes |= {"high_pressure_limit": k, "low_pressure_limit": low}
    request = create_step(equation).request
    return ReactionRate(
        request.reactants, request.products, TEMPERATURES, PRESSURES, table, "test", 2.0, 0.0,
        **attributes,
    )  # fmt: skip
