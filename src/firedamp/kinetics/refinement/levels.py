"""Lowers the level of theory for molecules that are too large for the requested one."""

from collections.abc import Sequence
from contextlib import suppress

from firedamp.chemistry.species import Species
from firedamp.kinetics.stationary_points.context import TheoryContext
from firedamp.kinetics.stationary_points.levels import LEVELS
from firedamp.utils.errors import InputError


def select_context(context: TheoryContext, molecules: Sequence[Species]) -> TheoryContext:
    """Return `context` at the highest level, up to its own, that can treat `molecules` together."""
    numbers = [number for one in molecules for number in one.graph.numbers]
    for level in reversed(LEVELS[1 : LEVELS.index(context.level) + 1]):
        candidate = context if level == context.level else context.with_level(level)
        with suppress(InputError):
            candidate.check_molecule(numbers, molecules[0].name)
            return candidate
    return context if context.level == LEVELS[0] else context.with_level(LEVELS[0])
