"""All stages from MD histories to a refined mechanism."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import cantera as ct
import numpy as np

from firedamp.analysis.bond_history import History
from firedamp.chemistry.species import Species
from firedamp.kinetics.master_equation.fits import FIT_PRESSURES, FIT_TEMPERATURES
from firedamp.kinetics.reference import ReferenceMechanism
from firedamp.kinetics.reference_files import format_cantera_error
from firedamp.kinetics.refinement.assembly import AssembledMechanism, MechanismAssembler
from firedamp.kinetics.refinement.base_mechanism import StepPartition, partition_steps
from firedamp.kinetics.refinement.collection import (
    OmittedReaction,
    collect_reactions,
    list_persistent_species,
)
from firedamp.kinetics.refinement.completion import find_implied_steps, omit_resolved_sequences
from firedamp.kinetics.refinement.computation import find_unbound_species, refine_reactions
from firedamp.kinetics.refinement.ignition_effects import IgnitionRanking, rank_additions
from firedamp.kinetics.refinement.steps import ElementaryStep
from firedamp.kinetics.stationary_points.context import TheoryContext
from firedamp.parallel.executor import Executor
from firedamp.utils.errors import CalculationError, InputError
from firedamp.utils.formatting import format_count
from firedamp.utils.progress import TaskProgress

_INITIAL_STATE = 1000.0, ct.one_atm  # K and Pa, stored in the file with the runs' mixture
_MAX_LISTED_RUNS = 4


@dataclass(frozen=True)
class Refinement:
    """Everything from which the tables and the report are written.

    Attributes:
        run_names: Those of the runs.
        level: The level of theory of the energies.
        mechanism: The result, with an entry for each step that was attempted.
        reference: The mechanism to compare with.
        base: The mechanism that was extended, if any.
        known_steps: The steps that `base` already had.
        omitted: The reactions of the MD for which no rate was attempted.
        ranking: The effects of the additions to `base`.
    """

    run_names: list[str]
    level: str
    mechanism: AssembledMechanism
    reference: ReferenceMechanism
    base: ReferenceMechanism | None
    known_steps: list[ElementaryStep]
    omitted: list[OmittedReaction]
    ranking: IgnitionRanking | None

    @property
    def source_counts(self) -> Counter[str]:
        """The number of steps by `StepEntry.source`."""
        return Counter(entry.source for entry in self.mechanism.entries)

    @property
    def notes(self) -> list[str]:
        """Warnings for the user."""
        notes = list(self.base.notes) if self.base else []
        if count := self.source_counts["estimate"]:
            notes.append(
                f"{format_count(count, 'rate')} could not be computed. Each is replaced by an "
                "estimate, which is marked ESTIMATE; reactions.csv gives the causes."
            )
        computed = [entry.refined for entry in self.mechanism.entries if entry.source == "computed"]
        if count := sum(one.level != self.level for one in computed):
            notes.append(
                f"Too large for `level` {self.level}: {format_count(count, 'reaction')}, which "
                "reactions.csv lists with the lower level that was used."
            )
        if warned := [(one.step, w) for one in computed if one.rate for w in one.rate.warnings[:1]]:
            step, warning = warned[0]
            notes.append(
                f"reactions.csv has a warning on {format_count(len(warned), 'computed rate')}. "
                f"That on {step.reaction}: {warning}"
            )
        if self.ranking and self.ranking.effects and np.isnan(self.ranking.extended_delays).all():
            notes.append("The runs' mixture does not ignite, so the additions are not ranked.")
        return notes


def check_histories(context: TheoryContext, histories: Sequence[History]) -> None:
    """Raise `InputError` unless `histories` have reactions whose rates `context` can compute."""
    reacting = _list_reacting_species(histories)
    if not reacting:
        raise InputError(
            f"There is no reaction to refine in {_format_run_names(histories)}. Run for longer, or "
            "at a higher temperature."
        )
    if labelled := [one.name for one in list_persistent_species(histories) if one.has_isotopes]:
        raise InputError(
            f"`runs` have isotopologues such as {labelled[0]}, for which there is no "
            "thermochemistry. Refine a run with natural isotopes."
        )
    reacting_atoms = (h.numbers[e.atoms] for h in histories for e in h.species_tracker.events)
    context.surface.check_elements(np.unique(np.concatenate(list(reacting_atoms))))


def refine_histories(
    context: TheoryContext,
    histories: Sequence[History],
    executor: Executor,
    progress: Callable[[TaskProgress], None],
    *,
    reference: ReferenceMechanism,
    base: ReferenceMechanism | None = None,
) -> Refinement:
    """Collect the steps of `histories`, compute their rates, and assemble the mechanism.

    Args:
        context: The surface, the level and the cache.
        histories: Runs that pass `check_histories`.
        executor: Runs the calculations of species and steps.
        progress: Called as each of them ends.
        reference: Gives the rates of spin-forbidden steps.
        base: A mechanism to extend with the steps that it lacks.

    Raises:
        InputError: The species of the first frames or of `base` cannot form a Cantera phase.
        CalculationError: No species has a minimum, as when a calculator fails.
    """
    reacting = _list_reacting_species(histories)
    unbound = find_unbound_species(context, reacting, executor, progress)
    if len(unbound) == len(reacting):
        raise CalculationError(f"No species could be computed. {next(iter(unbound.values()))}")
    collected = collect_reactions(histories, unbound)
    if base:
        partition = partition_steps(base, collected.steps)
    else:
        partition = StepPartition([*collected.steps, *find_implied_steps(collected.steps)], [], [])
    assembler = MechanismAssembler(context, base=base, reference=reference)
    assemble = partial(
        assembler.assemble_mechanism,
        extra_species=collected.initial_counts,
        description=_describe_mechanism(context, histories, base),
    )
    try:
        assemble([])  # fails now instead of after the calculations
    except ct.CanteraError as error:  # such as an element that the base's file defines itself
        raise InputError(
            f"Cantera cannot hold the species: {format_cantera_error(error)}."
        ) from None
    refined = refine_reactions(context, partition.missing, executor, progress=progress)
    mechanism = assemble(omit_resolved_sequences(refined, partition.known))
    composition = {mechanism.names[one]: n for one, n in collected.initial_counts.items()}
    composition = composition or {mechanism.gas.species_name(0): 1}
    if base:
        progress(TaskProgress("Ranking the additions", 1.0, "by their effect on ignition"))
    ranking = rank_additions(mechanism, composition) if base else None
    mechanism.gas.TPX = *_INITIAL_STATE, composition
    return Refinement(
        run_names=[history.name for history in histories],
        level=context.level,
        mechanism=mechanism,
        reference=reference,
        base=base,
        known_steps=partition.known,
        omitted=[*partition.ambiguous, *collected.omitted],
        ranking=ranking,
    )


def _list_reacting_species(histories: Sequence[History]) -> list[Species]:
    reactions = {event.reaction for h in histories for event in h.species_tracker.events}
    names = {name for r in reactions if not r.is_exchange for side in r for name in side}
    return [one for one in list_persistent_species(histories) if one.name in names]


def _format_run_names(histories: Sequence[History]) -> str:
    names = ", ".join(history.name for history in histories[:_MAX_LISTED_RUNS])
    other_count = len(histories) - _MAX_LISTED_RUNS
    return f"{names} and {format_count(other_count, 'other run')}" if other_count > 0 else names


def _describe_mechanism(
    context: TheoryContext, histories: Sequence[History], base: ReferenceMechanism | None
) -> str:
    lines = [
        f"Reactions from molecular dynamics ({_format_run_names(histories)}), with rate",
        f"constants that firedamp computed by rate theory at level {context.level}, for",
        f"{FIT_TEMPERATURES[0]:g} to {FIT_TEMPERATURES[-1]:g} K and {FIT_PRESSURES[0]:g} to "
        f"{FIT_PRESSURES[-1]:g} bar. Each one's note gives its source.",
    ]
    if base:
        lines.append(
            f"They follow the {base.gas.n_reactions} reactions of {base.name}, which are unchanged."
        )
        lines.append(str(base.gas.input_header.get("description", "")))
    return "\n".join(lines).strip()
