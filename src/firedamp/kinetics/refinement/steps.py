"""An elementary step of a mechanism, before and after its rate constant is computed."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from firedamp.analysis.events import Reaction
from firedamp.analysis.frame_sampler import EventFrames
from firedamp.chemistry.graphs import MolecularGraph
from firedamp.chemistry.species import Species, identify_species
from firedamp.kinetics.defaults import DEFAULT_LEVEL, Level
from firedamp.kinetics.rate_theory.results import ReactionRate, ReactionRequest
from firedamp.kinetics.spin import is_spin_forbidden

# The sorted species names of both sides, so equal for both directions.
type UndirectedKey = frozenset[tuple[str, ...]]


class MdRatePoint(NamedTuple):
    """A thermal rate constant that was counted in MD, in cm³, mol and s.

    Attributes:
        reactants: The sorted names of the reactants, which give the direction.
        temperature: In K.
        pressure: In bar, as an ideal gas.
        k: None if the counts give only the upper bound.
        k_low: The lower bound of the 90% interval.
        k_high: Its upper bound.
    """

    reactants: tuple[str, ...]
    temperature: float
    pressure: float
    k: float | None
    k_low: float | None
    k_high: float


@dataclass(frozen=True, eq=False)
class ElementaryStep:
    """Both directions of one step, with one or two molecules on each side and no third body.

    Attributes:
        reactants: One entry for each molecule.
        products: One entry for each molecule.
        event_count: The number of MD events, in both directions.
        frames: The frames around one of them.
        md_points: The rate constants that the MD gave.
        origin: Why a step without events is in the mechanism, as a phrase for the user.
        is_hypothetical: Whether it may not exist, so that it gets no estimate after a failure.
    """

    reactants: tuple[Species, ...]
    products: tuple[Species, ...]
    event_count: int = 0
    frames: EventFrames | None = None
    md_points: tuple[MdRatePoint, ...] = ()
    origin: str = ""
    is_hypothetical: bool = False

    @classmethod
    def from_smiles(
        cls, reactants: Iterable[str], products: Iterable[str], origin: str = ""
    ) -> "ElementaryStep":
        """Return the step between the molecules with these SMILES strings."""
        return cls(identify_molecules(reactants), identify_molecules(products), origin=origin)

    @property
    def species(self) -> dict[str, Species]:
        """The reactants and products, by name."""
        return {one.name: one for one in self.reactants + self.products}

    @property
    def reaction(self) -> Reaction:
        """The names on each side."""
        return Reaction(*(tuple(s.name for s in side) for side in (self.reactants, self.products)))

    @property
    def key(self) -> UndirectedKey:
        """Equal for both directions."""
        return get_undirected_key(self.reaction)

    @property
    def request(self) -> ReactionRequest:
        """The input of `compute_reaction`."""
        before, after = (tuple(s.smiles for s in side) for side in (self.reactants, self.products))
        return ReactionRequest(before, after, frames=self.frames)

    @property
    def is_spin_forbidden(self) -> bool:
        """Whether the ground states of the two sides differ in their total spin."""
        return is_spin_forbidden(self.reaction, self.species)


@dataclass(frozen=True, eq=False)
class RefinedReaction:
    """A step with its computed rate constant, or else with the cause of the failure.

    Attributes:
        step: What was requested.
        rate: In the exothermic direction; None after a failure.
        failure: A sentence with the cause; empty if there is a `rate`.
        is_spin_forbidden: Whether that cause is a change of spin, for which no estimate holds.
        level: The level of theory of the calculation.
        is_composite: Whether the cause is that the potential has no single step for it.
        has_no_path: Whether the cause is that no saddle point and no trajectory gave its products.
    """

    step: ElementaryStep
    rate: ReactionRate | None = None
    failure: str = ""
    is_spin_forbidden: bool = False
    level: Level = DEFAULT_LEVEL
    is_composite: bool = False
    has_no_path: bool = False


def get_undirected_key(reaction: Reaction) -> UndirectedKey:
    """Return a key that is equal for both directions, whatever the order of the species."""
    return frozenset(tuple(sorted(side)) for side in reaction)


def identify_molecules(smiles_strings: Iterable[str]) -> tuple[Species, ...]:
    """Return the species of `smiles_strings`, in the order of `sort_molecules`."""
    return sort_molecules(identify_species(MolecularGraph.from_smiles(s)) for s in smiles_strings)


def sort_molecules(molecules: Iterable[Species]) -> tuple[Species, ...]:
    """Sort as the analysis does: the most carbon atoms first, then the most atoms."""
    return tuple(
        sorted(molecules, key=lambda s: (-s.composition["C"], -s.composition.total(), s.name))
    )
