"""Time-integrated fluxes of reactions, and of one element between species."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import product

import cantera as ct
import numpy as np

from firedamp.analysis.events import Reaction
from firedamp.analysis.network import ElementFlux
from firedamp.kinetics.reactors.ignition import IgnitionHistory


def compute_reaction_extents(
    gas: ct.Solution, history: IgnitionHistory, end_time: float = np.inf
) -> np.ndarray:
    """Return the net extent [reaction] up to `end_time` (s), in mol per mol of initial mixture."""
    count = int(np.searchsorted(history.times, end_time, side="right"))
    rates = [
        gas.net_rates_of_progress / gas.density for _ in history.iterate_states(gas, range(count))
    ]
    return np.trapezoid(rates, history.times[:count], axis=0) / history.amounts[0].sum()


def compute_element_flux(gas: ct.Solution, extents: np.ndarray, element: str) -> ElementFlux:
    """Return the transfers of `element` between species, each rounded to a number of atoms.

    Args:
        gas: The mechanism.
        extents: [reaction], from `compute_reaction_extents`, scaled to numbers of events.
        element: A symbol, such as "C".
    """
    compositions = {entry.name: Counter(entry.composition) for entry in gas.species()}
    flux = ElementFlux()
    for entry, extent in zip(gas.reactions(), extents, strict=True):
        sides = [
            Counter({n: round(c) for n, c in s.items()}) for s in (entry.reactants, entry.products)
        ]
        reaction = Reaction(*(tuple(side.elements()) for side in sides))
        for source, target, atom_count in _pair_species(entry, compositions, element):
            if count := round(abs(extent) * atom_count):
                edge = (source, target) if extent > 0 else (target, source)
                flux.atoms[edge] += count
                flux.carriers[edge][reaction if extent > 0 else reaction.reverse] += count
    return flux


def _pair_species(
    reaction: ct.Reaction, compositions: Mapping[str, Counter[str]], element: str
) -> Iterator[tuple[str, str, float]]:
    """Yield reactant, product and atoms transferred, pairing the most similar compositions first.

    A mechanism has no atom mapping. This rule gives C2H6 → C2H5 and CH3 → CH4 for an abstraction.
    """
    supply, demand = (
        {name: count * compositions[name][element] for name, count in side.items()}
        for side in (reaction.reactants, reaction.products)
    )

    def compute_distance(pair: tuple[str, str]) -> float:
        first, second = (compositions[name] for name in pair)
        differences = (first - second) + (second - first)
        return differences.total() - differences["H"] / 2

    for source, target in sorted(product(supply, demand), key=compute_distance):
        if atom_count := min(supply[source], demand[target]):
            supply[source] -= atom_count
            demand[target] -= atom_count
            yield source, target, atom_count
