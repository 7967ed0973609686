"""A user's mechanism that is to be extended: what it has, and what cannot be matched with it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cantera as ct

from firedamp.chemistry.species import Species
from firedamp.kinetics.reference import ReferenceComparison, ReferenceMechanism
from firedamp.kinetics.refinement.collection import OmittedReaction
from firedamp.kinetics.refinement.steps import ElementaryStep
from firedamp.kinetics.species_matching import get_ground_state
from firedamp.utils.errors import InputError

_MAX_LISTED_CANDIDATES = 6


class StepPartition(NamedTuple):
    """Steps by their relation to a base mechanism.

    Attributes:
        missing: Those that it lacks.
        known: Those that it has, in either direction.
        ambiguous: Those with a species that it may or may not have, and why.
    """

    missing: list[ElementaryStep]
    known: list[ElementaryStep]
    ambiguous: list[OmittedReaction]


def load_base_mechanism(source: Path | str) -> ReferenceMechanism:
    """Load the mechanism that the parameter `extend` names, in any format of a reference.

    Raises:
        InputError: It cannot be read, or Cantera rejects some of its reactions.
    """
    try:
        base = ReferenceMechanism(source)
    except InputError as error:
        raise InputError(str(error).replace("`reference`", "`extend`")) from None
    if base.rejected_equations:
        raise InputError(
            f"Cantera rejects these entries of `extend` {source}, so an extension would lose "
            f"them: {'; '.join(base.rejected_equations)}. Correct them, or mark duplicates as such."
        )
    return base


def find_base_species(base: ReferenceMechanism, species: Species) -> ct.Species | None:
    """Return the entry of `base` for the ground state of `species`, or None if it has none."""
    states = base.species_index.find_states(species)
    return get_ground_state(states) if states else None


def partition_steps(base: ReferenceMechanism, steps: Sequence[ElementaryStep]) -> StepPartition:
    """Sort `steps` by whether `base` has them. Species are matched by their structure."""
    species = {name: one for step in steps for name, one in step.species.items()}
    comparison, partition = ReferenceComparison(base, species), StepPartition([], [], [])
    for step in steps:
        if name := next((name for name in step.species if name in comparison.candidates), None):
            candidates = " or ".join(comparison.candidates[name][:_MAX_LISTED_CANDIDATES])
            cause = (
                f"{base.name} does not show whether {candidates} is {name} "
                f"({species[name].smiles}). Add a `smiles` field to each of those species."
            )
            partition.ambiguous.append(OmittedReaction(step.reaction, step.event_count, cause))
        else:
            is_known = comparison.has_reaction(step.reaction)
            (partition.known if is_known else partition.missing).append(step)
    return partition
