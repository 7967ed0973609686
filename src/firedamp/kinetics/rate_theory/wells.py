"""The adducts through which a bimolecular step can run, and the exits of a well."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product

import numpy as np

from firedamp.chemistry.elements import VALENCES
from firedamp.chemistry.graphs import MolecularGraph
from firedamp.chemistry.species import identify_species
from firedamp.kinetics.master_equation.channels import SaddleExit
from firedamp.kinetics.master_equation.fissions import list_fissions
from firedamp.kinetics.rate_theory.results import ReactionRequest
from firedamp.kinetics.rate_theory.transition_state import (
    TransitionState,
    find_transition_states,
    sum_rate_constants,
)
from firedamp.kinetics.saddles.mappings import enumerate_mappings, join_molecules
from firedamp.kinetics.stationary_points.characterization import UnboundSpeciesError
from firedamp.kinetics.stationary_points.context import TheoryContext, resolve_species
from firedamp.kinetics.stationary_points.electronic_states import get_electronic_state

# eV. An exit that opens further above the step of interest takes too few molecules to matter.
_COMPETITION_MARGIN = 0.3


def count_unpaired_electrons(molecules: Sequence[str]) -> list[int]:
    """Return the number in the ground state of each SMILES string of `molecules`."""
    return [get_electronic_state(resolve_species(s).graph).multiplicity - 1 for s in molecules]


def is_radical_pair(molecules: Sequence[str]) -> bool:
    """Return whether `molecules` are two that both have unpaired electrons, as O2 has."""
    return len(molecules) == 2 and all(count_unpaired_electrons(molecules))


def count_bond_changes(reactants: Sequence[str], products: Sequence[str]) -> float:
    """Return the fewest bonds that break and form; infinity if they are too many for one step."""
    mappings = next(enumerate_mappings(reactants, products), None)
    return len(mappings[0].reacting_bonds) if mappings else np.inf


def list_adducts(pair: Sequence[str]) -> list[str]:
    """Return the SMILES strings that one new bond between unsaturated atoms of `pair` gives."""
    if len(pair) != 2:
        return []
    graph = join_molecules(pair)
    first_size = len(resolve_species(pair[0]).graph.numbers)
    sites = [
        atom
        for atom, neighbours in enumerate(graph.get_adjacency_list())
        if len(neighbours) < VALENCES.get(graph.numbers[atom], 0)
    ]
    bonds = product([a for a in sites if a < first_size], [a for a in sites if a >= first_size])
    graphs = (MolecularGraph(graph.numbers, (*graph.bonds, bond)) for bond in bonds)
    return list(dict.fromkeys(identify_species(adduct).smiles for adduct in graphs))


def build_exit(
    states: Sequence[TransitionState], products: Sequence[str], temperatures: np.ndarray
) -> SaddleExit:
    """Return the exit to `products` over all of `states`, which start from the well."""
    lowest = min(states, key=lambda state: state.barrier)
    return SaddleExit(
        tuple(products), lowest.saddle.point, sum_rate_constants(states, temperatures)
    )


def find_exit_states(
    context: TheoryContext, well: str, products: Sequence[str]
) -> list[TransitionState]:
    """Return the transition states from `well` to `products`; none for a radical fission."""
    if is_radical_pair(products) and count_bond_changes([well], products) == 1:
        (own,), fragments = count_unpaired_electrons([well]), count_unpaired_electrons(products)
        if sum(fragments) > own:  # the bond pairs their electrons, which needs no barrier
            return []
    return find_transition_states(context, ReactionRequest((well,), tuple(products)))


def iterate_competing_exits(
    context: TheoryContext,
    well: str,
    sides: Sequence[Sequence[str]],
    threshold: float,
    temperatures: np.ndarray,
) -> Iterator[SaddleExit]:
    """Yield the scissions of a radical `well` that compete with the step of interest.

    Args:
        context: The level of theory.
        well: A SMILES string.
        sides: The step's own exits, which are left out.
        threshold: The energy at which that step opens, in eV above the well.
        temperatures: [temperature] in K.
    """
    screening = context if context.level == "model" else context.with_level("model")
    point = screening.get_species(well)
    excluded, limit = [sorted(side) for side in sides], threshold + _COMPETITION_MARGIN
    for products in list_fissions(point):
        is_scission = sum(count_unpaired_electrons(products)) == point.multiplicity - 1 > 0
        if not is_scission or sorted(products) in excluded:
            continue
        with suppress(UnboundSpeciesError):
            asymptote = sum(screening.get_species(smiles).ground_energy for smiles in products)
            if asymptote - point.ground_energy < limit and any(
                state.barrier < limit for state in find_exit_states(screening, well, products)
            ):
                yield build_exit(find_exit_states(context, well, products), products, temperatures)
