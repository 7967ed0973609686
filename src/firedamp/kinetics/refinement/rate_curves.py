"""The rate constants that an assembled mechanism and a reference give each step, in nitrogen."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from firedamp.analysis.events import Reaction
from firedamp.kinetics.master_equation.fits import compute_concentrations
from firedamp.kinetics.reactors.ignition import PASCALS_PER_BAR
from firedamp.kinetics.reference import KMOL_PER_M3, ReferenceComparison, ReferenceMechanism
from firedamp.kinetics.refinement.assembly import AssembledMechanism

_TRACE_FRACTION = 1e-10  # of every other species, so that each step has a rate of progress


class RateCurve(NamedTuple):
    """k [temperature, pressure] of one direction, in cm³, mol and s, without a third body.

    `reference` is None if the reference lacks the reaction.
    """

    mechanism: np.ndarray
    reference: np.ndarray | None


def compute_rate_curves(
    mechanism: AssembledMechanism,
    reference: ReferenceMechanism,
    temperatures: Sequence[float],
    pressures: Sequence[float],
) -> dict[Reaction, RateCurve]:
    """Return both directions of each step that is not omitted, as Cantera evaluates them.

    Args:
        mechanism: Its state is the same afterwards.
        reference: The mechanism to compare with.
        temperatures: In K.
        pressures: In bar.
    """
    gas, shape = mechanism.gas, (len(temperatures), len(pressures))
    species = {one.name: one for one in mechanism.names}
    fractions = np.full(gas.n_species, _TRACE_FRACTION)
    fractions[gas.species_index(mechanism.names[species["N2"]])] = 1.0
    original_state, progress = gas.state, np.zeros((2, gas.n_reactions, *shape))
    for row, column in np.ndindex(shape):
        gas.TPX = temperatures[row], pressures[column] * PASCALS_PER_BAR, fractions
        progress[..., row, column] = gas.forward_rates_of_progress, gas.reverse_rates_of_progress
    gas.state = original_state
    total = compute_concentrations(np.array(temperatures), np.array(pressures))
    constants = {}
    for entry in (entry for entry in mechanism.entries if entry.reaction_indices):
        for reaction in entry.refined.step.reaction, entry.refined.step.reaction.reverse:
            names = [mechanism.names[species[name]] for name in reaction.reactants]
            rate_of_progress = sum(
                progress[int(names[0] not in gas.reaction(index).reactants), index]
                for index in entry.reaction_indices
            )
            concentrations = [total * fractions[gas.species_index(name)] for name in names]
            constants[reaction] = rate_of_progress / KMOL_PER_M3 / np.prod(concentrations, axis=0)
    published = ReferenceComparison(reference, species).compute_mixture_rate_constants(
        list(constants), np.repeat(temperatures, len(pressures)), {"N2": total.ravel()}
    )
    return {
        reaction: RateCurve(
            k, published[reaction].reshape(shape) if reaction in published else None
        )
        for reaction, k in constants.items()
    }
