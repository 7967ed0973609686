"""The rounds of a campaign: select, label, train, explore.

Each stage writes its files and then its record, so a stage that has no record is run again.
"""

import math
import shutil
import time
from collections.abc import Callable
from functools import partial

import numpy as np

from firedamp.active_learning.campaign_state import ExplorationRecord, RoundRecord
from firedamp.active_learning.context import (
    CampaignContext,
    compute_mean_errors,
    get_checkpoint_directory,
    to_wall_clock,
)
from firedamp.active_learning.distillation import run_distillation
from firedamp.active_learning.exploration import (
    DEVIATION_EDGES,
    ExplorationResult,
    rotate_members,
    run_exploration,
    search_holes,
)
from firedamp.active_learning.reaction_path_sampling import search_reaction_paths
from firedamp.active_learning.sampling import TrajectorySampler
from firedamp.active_learning.selection import select_round_clusters
from firedamp.active_learning.settings import VALIDATION_FRACTION
from firedamp.active_learning.validation import validate_final_model
from firedamp.dataset.label_store import write_frames
from firedamp.dataset.labels import compute_label_fingerprint, split_labels
from firedamp.labelling.methods import TightBinding
from firedamp.parallel.executor import IN_PROCESS_EXECUTOR
from firedamp.parallel.tasks import Task
from firedamp.potential.model import Model, load_model
from firedamp.training.batches import estimate_capacity
from firedamp.training.config import TrainingConfig
from firedamp.training.element_transfer import transfer_members
from firedamp.training.jax_config import run_on_device
from firedamp.training.training_loop import train_member_group
from firedamp.utils.errors import CalculationError

_RETRAINING_EPOCHS, _MIN_RETRAINING_STEPS = 30, 1000
_PRETRAINING_FRAME_INTERVAL_FS = 50.0
_MAX_HOLE_STARTS, _MAX_SEARCH_CLUSTERS = 400, 1000  # per member
_PATH_TRIALS_PER_LABEL = 4


def run_rounds(
    context: CampaignContext, sampler: TrajectorySampler, after_each: Callable[[], None]
) -> str:
    """Run rounds until there is a reason to stop; distil and check the model; return the reason."""
    rounds = context.record.rounds
    if rounds and (explored := rounds[-1].explored):
        has_time = context.has_time(pretraining=rounds[-1].pretraining)
        is_unfinished = "exploration" in rounds[-1].cut_short and has_time
        if is_unfinished or explored.settings != context.config.exploration_hash:
            rounds[-1].explored = None
    while True:
        if not rounds or rounds[-1].explored:
            if _get_stop_reason(context):
                run_distillation(context)
                validate_final_model(context)  # a failure resets `explored.agreed`
            if reason := _get_stop_reason(context):
                if stages := ", ".join(rounds[-1].cut_short):
                    reason += f" Time ran out in {rounds[-1].name}: {stages}."
                return reason
            rounds.append(_create_next_round(context))
        index, current = len(rounds) - 1, rounds[-1]
        if current.clusters is None:
            clusters = select_round_clusters(context, sampler, index)
            write_frames(context.get_round_path(index, "clusters.extxyz"), clusters)
            current.clusters = len(clusters)
        if current.labels is None:
            _label_round(context, index)
        if current.total_labels is None:
            _train_round(context, index)
        _explore_round(context, index)
        context.save_record()
        after_each()


def _create_next_round(context: CampaignContext) -> RoundRecord:
    rounds = context.record.rounds
    number = 1 + sum(not earlier.pretraining for earlier in rounds)
    has_time = context.has_time(pretraining=True)
    if number == 1 and len(rounds) < context.config.pretraining_rounds and has_time:
        name = f"pretraining-{len(rounds) + 1}"
        return RoundRecord(name=name, level=TightBinding.level, pretraining=True)
    return RoundRecord(name=f"round-{number}", level=context.config.method.level, pretraining=False)


def _get_stop_reason(context: CampaignContext) -> str | None:
    rounds = [record for record in context.record.rounds if not record.pretraining]
    if not rounds:
        return None
    if rounds[-1].explored and rounds[-1].explored.agreed:
        return "The committee agrees."
    exploration_hashes = {record.explored.settings for record in rounds[-2:] if record.explored}
    if len(rounds) > 1 and not rounds[-1].labels and len(exploration_hashes) == 1:
        return "The last round found nothing new to label. Widen exploration.window."
    if context.remaining_labels <= context.settings.exploration.labels // 10:
        return "The budget of labels is spent."
    if not context.has_time():
        return "The budget of hours is spent."
    if len(rounds) >= (context.settings.budget.rounds or np.inf):
        return "The budget of rounds is spent."
    return None


def _label_round(context: CampaignContext, index: int) -> None:
    current = context.record.rounds[index]
    method = TightBinding() if current.pretraining else context.config.method
    with context.limit_stage_time("labelling") as deadline:
        labels, current.failed = context.label_clusters(current.name, method, deadline)
    previous_model = context.load_round_model(index - 1)
    if previous_model and previous_model.card.level.lower() == current.level.lower():
        current.unseen = compute_mean_errors(previous_model, labels)
    current.labels = len(labels)


def _train_round(context: CampaignContext, index: int) -> None:
    current, labels = context.record.rounds[index], context.collect_labels(index)
    if sum(len(label.atoms) > 1 for label in labels) < 2:
        raise CalculationError(
            "There are no clusters to train on. Raise selection.labels or selection.max_atoms."
        )
    training, validation = split_labels(labels, VALIDATION_FRACTION)
    card = context.config.card.model_copy(update={"level": current.level})
    parent = context.load_round_model(index - 1) or context.config.initial_weights
    config = _build_training_config(context, index, len(training), from_scratch=parent is None)
    identity = {"labels": compute_label_fingerprint(labels), "init": parent and parent.fingerprint}
    identity |= config.model_dump()
    checkpoints = get_checkpoint_directory(context.directory / current.name, identity)
    # Members that share a worker also share its compiled code.
    groups = np.array_split(
        range(config.committee), min(context.executor.worker_count, config.committee)
    )
    # The first round sets the batch shape for all, so that the step is compiled once.
    capacity = estimate_capacity(card, context.collect_labels(0), config.batch_size)
    parents = transfer_members(parent, card.elements) if parent else []
    arguments = card, training, validation, config, checkpoints, parents, capacity
    with context.limit_stage_time("training") as deadline:
        seconds_per_member = (deadline - time.monotonic()) / len(groups[0])
        train = partial(train_member_group, *arguments, seconds_per_member)
        tasks = [partial(run_on_device, context.device, partial(train, g.tolist())) for g in groups]
        results = context.run_tasks(f"{current.name}: training", tasks)
    members = tuple(member for group in results for member in group)
    current.validation = compute_mean_errors(Model(card, members), validation)
    summary = current.model_dump(exclude_none=True)
    provenance = {"frames": len(labels), **identity, "campaign": summary}
    model = Model(card.model_copy(update={"training": provenance}), members)
    model.save(context.get_round_path(index, "model.npz"))
    if not current.pretraining:
        model.save(context.directory.model_path)
    current.total_labels = len(labels)
    context.save_record()
    shutil.rmtree(checkpoints, ignore_errors=True)  # it may be on the workers' machine


def _build_training_config(
    context: CampaignContext, index: int, frame_count: int, *, from_scratch: bool
) -> TrainingConfig:
    settings = context.settings.training
    steps = settings.steps
    if context.record.rounds[index].pretraining:
        steps = context.settings.pretraining.steps
    elif not from_scratch:
        default_steps = _RETRAINING_EPOCHS * frame_count // settings.batch_size
        steps = settings.retraining_steps or max(default_steps, _MIN_RETRAINING_STEPS)
    return TrainingConfig(
        steps=steps,
        batch_size=settings.batch_size,
        learning_rate=settings.learning_rate,
        validation=VALIDATION_FRACTION,
        patience=0,
        committee=settings.committee,
        seed=context.config.derive_seed("train", index),
    )


def _explore_round(context: CampaignContext, index: int) -> None:
    current, settings = context.record.rounds[index], context.settings.exploration
    model, config = load_model(context.get_round_path(index, "model.npz")), context.config
    limits, frame_interval_fs = config.candidate_limits, settings.time
    if current.pretraining:  # xTB is cheap enough for a cluster of any deviation
        label_count = context.settings.pretraining.labels
        limits = limits._replace(max_deviation=np.inf, max_candidates=label_count)
        frame_interval_fs = _PRETRAINING_FRAME_INTERVAL_FS
    md_runs = []
    for number, run in enumerate(config.runs):
        seed = config.derive_seed("explore", index, number)
        rotated, md_config = (
            rotate_members(model, index + number),
            config.build_md_config(run, seed),
        )
        arguments = (
            rotated,
            run.build_box(seed),
            md_config,
            settings.time,
            frame_interval_fs,
            limits,
        )
        md_runs.append(partial(run_exploration, *arguments))
    with context.limit_stage_time("exploration") as deadline:
        tasks: list[Task] = [partial(r, to_wall_clock(deadline), context.device) for r in md_runs]
        stage, searches = f"{current.name}: exploring", _build_search_tasks(context, index, model)
        if context.has_local_gpu:  # workers could only use it one at a time
            results = context.run_tasks(stage, tasks, IN_PROCESS_EXECUTOR)
            results += context.run_tasks(stage, searches)
        else:
            results = context.run_tasks(stage, tasks + searches)

    clusters = [cluster for result in results for cluster in result.clusters]
    write_frames(context.get_round_path(index, "candidates.extxyz"), clusters)
    for number, result in enumerate(results):
        if current.pretraining and result.frames:
            path = context.directory / "samples" / f"{current.name}-{number}.extxyz"
            write_frames(path, result.frames)
    is_complete = "exploration" not in current.cut_short
    current.explored = _summarize_exploration(context, results, is_complete=is_complete)


def _summarize_exploration(
    context: CampaignContext, results: list[ExplorationResult], *, is_complete: bool
) -> ExplorationRecord:
    """The first `results` are those of the campaign's runs, in order."""
    runs = context.config.runs
    counts = np.sum([result.deviation_counts for result in results], axis=0)
    high_fraction = sum(result.high_deviation_count for result in results) / max(counts.sum(), 1)
    failures = [
        f"{run.title}. {message}"
        for run, result in zip(runs, results, strict=False)
        for message in result.failures
    ]
    is_within_tolerance = high_fraction <= context.settings.exploration.agreement
    return ExplorationRecord(
        settings=context.config.exploration_hash,
        runs=len(runs),
        failures=failures,
        atoms=counts.sum(),
        edges=DEVIATION_EDGES.round(5).tolist(),
        counts=counts.tolist(),
        doubted=high_fraction,
        agreed=is_within_tolerance and not failures and is_complete,
    )


def _build_search_tasks(context: CampaignContext, index: int, model: Model) -> list[Task]:
    """Return each member's searches for holes and reaction paths, from its own sample of labels."""
    settings, max_atoms = context.settings.exploration, context.config.max_atoms
    clusters = [label.atoms for label in context.collect_labels(index)]
    clusters = [atoms for atoms in clusters if len(atoms) <= max_atoms and not atoms.pbc.any()]
    start_count = min(_MAX_HOLE_STARTS, 2 * settings.labels) if settings.crowded else 0
    total_trials = _PATH_TRIALS_PER_LABEL * settings.encounters * settings.labels
    trial_count = math.ceil(total_trials / len(model.members))
    tasks: list[Task] = []
    for member in range(len(model.members)):
        rotated = rotate_members(model, member)
        seed = context.config.derive_seed("search", index, member)
        order = np.random.default_rng(seed).permutation(len(clusters))
        sample = [clusters[position] for position in order[:_MAX_SEARCH_CLUSTERS]]
        tasks.append(partial(search_holes, rotated, sample, start_count, seed))
        tasks.append(partial(search_reaction_paths, rotated, sample, trial_count, max_atoms, seed))
    return tasks
