"""The checks of a reaction that need no calculation."""

from collections import Counter
from collections.abc import Sequence

from firedamp.analysis.events import Reaction
from firedamp.chemistry.species import Species
from firedamp.kinetics.rate_theory.equations import Equation
from firedamp.kinetics.rate_theory.results import (
    NotElementaryError,
    ReactionRequest,
    SpinForbiddenError,
)
from firedamp.kinetics.saddles.mappings import (
    MAX_BOND_CHANGES,
    MAX_BROKEN_BONDS,
    enumerate_mappings,
)
from firedamp.kinetics.spin import is_spin_forbidden
from firedamp.kinetics.stationary_points.context import TheoryContext, resolve_species
from firedamp.utils.errors import InputError

MAX_ATOM_COUNT = 60  # of one side; a saddle point of that size takes minutes


def build_equation(request: ReactionRequest) -> Equation:
    """Return `request` with species in place of its SMILES strings."""
    reactants = tuple(map(resolve_species, request.reactants))
    return Equation(reactants, tuple(map(resolve_species, request.products)))


def check_equation(context: TheoryContext, equation: Equation) -> None:
    """Check that `equation` can be one elementary step on the surface of `context`.

    Raises:
        InputError: It is unbalanced, too large, or has an element that the surface lacks.
        NotElementaryError: It has three reactants, or changes too many bonds or none.
        SpinForbiddenError: It changes the total spin.
    """
    sides = equation.reactants, equation.products
    before, after = map(_count_atoms, sides)
    if before != after:
        counts = ", ".join(
            f"{before[symbol]} {symbol} on the left and {after[symbol]} on the right"
            for symbol in sorted(before | after)
            if before[symbol] != after[symbol]
        )
        raise InputError(f"{equation} is not balanced: it has {counts}.")
    if before.total() > MAX_ATOM_COUNT:
        raise InputError(
            f"{equation} has {before.total()} atoms, and the limit is {MAX_ATOM_COUNT}. "
            "Use a smaller molecule with the same reacting site."
        )
    numbers = [number for species in equation.reactants for number in species.graph.numbers]
    context.check_molecule(numbers, str(equation))
    _check_elementary(equation)
    species = {one.name: one for side in sides for one in side}
    if is_spin_forbidden(Reaction(*(tuple(one.name for one in side) for side in sides)), species):
        raise SpinForbiddenError(
            f"{equation} is spin-forbidden: the ground states of its two sides have no total spin "
            "in common, so its rate depends on a crossing of two surfaces, which is not computed."
        )


def _count_atoms(molecules: Sequence[Species]) -> Counter[str]:
    return sum((species.composition for species in molecules), Counter())


def _check_elementary(equation: Equation) -> None:
    reactants, products = equation.get_smiles()
    if Counter(equation.reactants) == Counter(equation.products):
        cause = "both sides are the same species (conformers and stereoisomers count as one)"
    elif len(reactants) > 2:
        cause = f"it has {len(reactants)} reactant molecules, and a step has one or two"
    elif not any(enumerate_mappings(reactants, products)):
        cause = (
            f"it would have to break or form more than {MAX_BROKEN_BONDS} bonds, or change more "
            f"than {MAX_BOND_CHANGES} in all"
        )
    else:
        return
    raise NotElementaryError(f"{equation} is not an elementary step: {cause}.")
