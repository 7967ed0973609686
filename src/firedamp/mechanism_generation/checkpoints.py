"""Stores a network in its `BuildRecord`, and restores it from that, the MD runs and the cache."""

from collections.abc import Callable
from pathlib import Path

from firedamp.kinetics.refinement.computation import refine_reactions
from firedamp.kinetics.refinement.steps import identify_molecules
from firedamp.kinetics.stationary_points.context import TheoryContext, resolve_species
from firedamp.mechanism_generation.enumeration import Candidate
from firedamp.mechanism_generation.exploration import collect_candidates, iterate_collision_channels
from firedamp.mechanism_generation.network import ReactionNetwork
from firedamp.mechanism_generation.state import BuildRecord, StepRecord
from firedamp.parallel.executor import Executor
from firedamp.utils.progress import TaskProgress


def store_network(network: ReactionNetwork, record: BuildRecord) -> None:
    """Replace the species and steps of `record` with the core of `network`."""
    record.species = [species.smiles for species in network.species]
    record.steps = [
        StepRecord(
            reactants=list(candidate.step.request.reactants),
            products=list(candidate.step.request.products),
            family=candidate.family,
            level=network.refined[key].level if key in network.attempted_levels else None,
        )
        for key, candidate in network.steps.items()
    ]


def restore_network(
    network: ReactionNetwork,
    record: BuildRecord,
    runs_path: Path,
    context: TheoryContext,
    executor: Executor,
    progress: Callable[[TaskProgress], None],
) -> None:
    """Add to `network` what `record` holds.

    Args:
        network: Without steps.
        record: As `store_network` left it.
        runs_path: The directory of its explorations.
        context: Its cache has the stationary points and trajectories of the refined steps.
        executor: Evaluates their rate constants again.
        progress: Called after each of them.
    """
    network.admit_species(map(resolve_species, record.species))
    observed = {
        candidate.step.key: candidate
        for names in reversed(record.explorations.values())  # the first event of a step was used
        for candidate in collect_candidates([runs_path / name for name in names])
    }
    stored = []
    for entry in record.steps:
        sides = identify_molecules(entry.reactants), identify_molecules(entry.products)
        candidate = Candidate.from_molecules(*sides, entry.family)
        event = observed.get(candidate.step.key)
        stored.append(event if event and event.family == entry.family else candidate)
    network.add_candidates([*stored, *observed.values()])
    for candidate in stored:
        network.admit_step(candidate)
    for level in dict.fromkeys(entry.level for entry in record.steps if entry.level):
        steps = [c.step for c, e in zip(stored, record.steps, strict=True) if e.level == level]
        for refined in refine_reactions(
            context.with_level(level), steps, executor, progress=progress
        ):
            network.record_outcome(refined, level)
            network.add_candidates(iterate_collision_channels(context, refined.step))
