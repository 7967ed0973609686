"""The steps that a mechanism needs at low pressure, and that a short run in a dense gas can miss.

Only their equations are added. Their rate constants are computed like any other.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, combinations_with_replacement, product

from firedamp.chemistry.species import Species, get_species_by_name
from firedamp.kinetics.refinement.elementary_events import is_elementary
from firedamp.kinetics.refinement.steps import ElementaryStep, RefinedReaction, sort_molecules

# Every single bond fission among the H/O species of a flame.
_POOL_FISSIONS = [
    ("H2", "H", "H"),
    ("O2", "O", "O"),
    ("OH", "O", "H"),
    ("H2O", "OH", "H"),
    ("HO2", "O2", "H"),
    ("HO2", "OH", "O"),
    ("H2O2", "HO2", "H"),
    ("H2O2", "OH", "OH"),
]
_POOL_ORIGIN = "not seen in the MD; a step of the H/O radical pool"


def find_implied_steps(steps: Sequence[ElementaryStep]) -> list[ElementaryStep]:
    """Return the spin-allowed steps that complete `steps`, and are not among them.

    Two channels of one well, A + B ⇌ W and W ⇌ C + D, imply the well-skipping step A + B ⇌ C + D.
    If `steps` involve both hydrogen and oxygen, they imply every bond fission and every transfer
    of an atom or of OH among H, O, OH, HO2, H2, O2, H2O and H2O2.
    """
    elements = {e for step in steps for one in step.species.values() for e in one.composition}
    pool_steps = list(_iterate_pool_steps()) if elements >= {"H", "O"} else []
    known_keys, implied = {step.key for step in steps}, []
    for step in [*pool_steps, *_iterate_well_skipping_steps(steps)]:
        if step.key not in known_keys and is_elementary(step.reaction):
            known_keys.add(step.key)
            implied.append(step)
    return [step for step in implied if not step.is_spin_forbidden]


def omit_resolved_sequences(
    refined: Sequence[RefinedReaction], known_steps: Sequence[ElementaryStep] = ()
) -> list[RefinedReaction]:
    """Return `refined`, in which a molecule's decay by way of an isomer gets no estimate.

    It would count twice if both of its steps have rates, or are among `known_steps`.
    """
    partners: dict[tuple[str, ...], set[tuple[str, ...]]] = defaultdict(set)
    for step in [*known_steps, *(one.step for one in refined if one.rate)]:
        first, second = step.key
        partners[first].add(second)
        partners[second].add(first)

    def resolve_sequence(one: RefinedReaction) -> RefinedReaction:
        first, second = one.step.key
        isomers = sorted(side[0] for side in partners[first] & partners[second] if len(side) == 1)
        if not (one.is_composite and isomers and 1 in (len(first), len(second))):
            return one
        failure = f"{one.failure} The mechanism has its two steps by way of {isomers[0]}."
        return replace(one, step=replace(one.step, is_hypothetical=True), failure=failure)

    return [resolve_sequence(one) for one in refined]


def _iterate_pool_steps() -> Iterator[ElementaryStep]:
    def create_step(reactants: Sequence[str], products: Sequence[str]) -> ElementaryStep:
        first, second = (
            sort_molecules(get_species_by_name()[name] for name in side)
            for side in (reactants, products)
        )
        return ElementaryStep(first, second, origin=_POOL_ORIGIN)

    for parent, *fragments in _POOL_FISSIONS:
        yield create_step(fragments, [parent])
    for (donor, *first), (adduct, *second) in combinations_with_replacement(_POOL_FISSIONS, 2):
        for (group, residue), (other_group, acceptor) in product(
            (first, first[::-1]), (second, second[::-1])
        ):
            if group == other_group:
                yield create_step([donor, acceptor], [residue, adduct])


def _iterate_well_skipping_steps(steps: Sequence[ElementaryStep]) -> Iterator[ElementaryStep]:
    channels: dict[Species, list[tuple[Species, ...]]] = defaultdict(list)
    for step in steps:
        well, fragments = sorted((step.reactants, step.products), key=len)
        if (len(well), len(fragments)) == (1, 2) and not step.is_spin_forbidden:
            channels[well[0]].append(fragments)
    for well_species, pairs in channels.items():
        origin = f"not seen in the MD as one event; it skips the well {well_species.name}"
        for reactants, products in combinations(pairs, 2):
            yield ElementaryStep(reactants, products, origin=origin, is_hypothetical=True)
