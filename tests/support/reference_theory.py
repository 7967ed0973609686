"""A stand-in for rate theory that looks rates up, so that a build takes seconds."""

import numpy as np

from firedamp.chemistry.species_parser import parse_species
from firedamp.kinetics.rate_theory.equations import Equation
from firedamp.kinetics.rate_theory.reference_rates import compute_reference_rate_constants
from firedamp.kinetics.rate_theory.results import ReactionRate
from firedamp.kinetics.reference import ReferenceMechanism
from firedamp.kinetics.refinement.steps import identify_molecules
from firedamp.kinetics.thermochemistry import compute_formation_enthalpy


class ReferenceTheory:
    """Called like `compute_reaction`. A step that the mechanism `source` lacks is very slow."""

    def __init__(self, source):
        self.reference, self.calls = ReferenceMechanism(source), []

    def __call__(self, context, request, temperatures, pressures):
        self.calls.append((context.level, request))
        reactants, products = sorted(
            map(identify_molecules, (request.reactants, request.products)),
            key=lambda side: (-len(side), -sum(map(compute_formation_enthalpy, side))),
        )
        table = compute_reference_rate_constants(
            self.reference,
            Equation(reactants, products),
            temperatures,
            pressures,
            parse_species("N2"),
        )
        table = np.full((len(temperatures), len(pressures)), 1e-3) if table is None else table
        sides = (tuple(species.smiles for species in side) for side in (reactants, products))
        return ReactionRate(*sides, temperatures, pressures, table, "look-up", 2.0, 0.0)
