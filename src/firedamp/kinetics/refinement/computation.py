"""Computes many species and steps side by side. The context's cache makes the work resumable."""

import math
import time
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from firedamp.chemistry.species import Species
from firedamp.kinetics.master_equation.fits import FIT_PRESSURES, FIT_TEMPERATURES
from firedamp.kinetics.rate_theory.reaction import compute_reaction
from firedamp.kinetics.rate_theory.results import (
    NoPathError,
    NotElementaryError,
    ReactionRate,
    ReactionRequest,
    SpinForbiddenError,
)
from firedamp.kinetics.refinement.levels import select_context
from firedamp.kinetics.refinement.steps import ElementaryStep, RefinedReaction
from firedamp.kinetics.stationary_points.context import TheoryContext
from firedamp.parallel.executor import IN_PROCESS_EXECUTOR, Executor
from firedamp.utils.errors import CalculationError, FiredampError
from firedamp.utils.progress import TaskProgress, ignore_progress

DEADLINE_FAILURE = "The time limit was reached before it was computed."
_OVERSIZED = "It is too large for a SMILES string."


def find_unbound_species(
    context: TheoryContext,
    species: Sequence[Species],
    executor: Executor = IN_PROCESS_EXECUTOR,
    progress: Callable[[TaskProgress], None] = ignore_progress,
) -> dict[str, str]:
    """Compute the minimum of each of `species`. Return the cause of each failure, by name."""
    causes = {one.name: _OVERSIZED for one in species if not one.smiles}
    pending = [one for one in species if one.smiles]
    tasks = [partial(_capture_error, _compute_minimum, context, one) for one in pending]
    for completed_count, (index, result) in enumerate(executor.run_tasks(tasks), start=1):
        if isinstance(result, FiredampError):
            causes[pending[index].name] = str(result)
        text = f"{completed_count} of {len(tasks)} species"
        progress(TaskProgress("Finding minima", completed_count / len(tasks), text))
    return causes


def refine_reactions(
    context: TheoryContext,
    steps: Sequence[ElementaryStep],
    executor: Executor = IN_PROCESS_EXECUTOR,
    deadline: float = math.inf,
    progress: Callable[[TaskProgress], None] = ignore_progress,
) -> list[RefinedReaction]:
    """Compute k(T, P) of each of `steps` in nitrogen, and return them in the same order.

    A step that fails, or that crashes its worker, has a `failure` instead of a rate.

    Args:
        context: The surface, the cache and the level. A step too large for it takes a lower one.
        steps: Those that come first are computed first.
        executor: Runs one task for each step.
        deadline: By `time.monotonic`. The steps that are left then get `DEADLINE_FAILURE`.
        progress: Called after each step.
    """
    refined = [RefinedReaction(step, failure=DEADLINE_FAILURE) for step in steps]
    contexts = [select_context(context, step.reactants) for step in steps]
    tasks = [
        partial(_capture_error, _compute_rate, step_context, step.request)
        for step_context, step in zip(contexts, steps, strict=True)
    ]
    results = executor.run_tasks(tasks if time.monotonic() < deadline else [])
    failure_count = 0
    for completed_count, (index, result) in enumerate(results, start=1):
        if isinstance(result, FiredampError):
            refined[index] = RefinedReaction(
                steps[index],
                failure=str(result),
                is_spin_forbidden=isinstance(result, SpinForbiddenError),
                is_composite=isinstance(result, NotElementaryError),
                has_no_path=isinstance(result, NoPathError | NotElementaryError),
            )
            failure_count += 1
        else:
            refined[index] = RefinedReaction(steps[index], result, level=contexts[index].level)
        text = f"{completed_count} of {len(tasks)} reactions, {failure_count} without a rate"
        progress(TaskProgress("Computing rates", completed_count / len(tasks), text))
        if time.monotonic() > deadline:
            break
    return refined


def _compute_minimum(context: TheoryContext, species: Species) -> None:
    select_context(context, [species]).check_species(species)
    context.get_minimum(species)


def _compute_rate(context: TheoryContext, request: ReactionRequest) -> ReactionRate:
    rate = compute_reaction(context, request, np.array(FIT_TEMPERATURES), np.array(FIT_PRESSURES))
    if not (np.isfinite(rate.rate_constants).all() and rate.rate_constants.max() > 0):
        raise CalculationError(f"The {rate.method} gave no positive, finite rate constant.")
    return rate


def _capture_error[T](function: Callable[..., T], *arguments: object) -> T | FiredampError:
    """Return the result or the error, since one failure must not end an hour of other work."""
    try:
        return function(*arguments)
    except FiredampError as error:
        return error
    except (OSError, MemoryError):  # these concern the machine, and the work can resume
        raise
    except Exception as error:  # a user's calculator can raise anything
        return CalculationError(f"The calculation raised {type(error).__name__}: {error}")
