"""Training a campaign's teacher."""

import shutil
import time
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from ase import Atoms

from firedamp.active_learning.campaign_state import MeanErrors
from firedamp.active_learning.context import CampaignContext, get_checkpoint_directory
from firedamp.active_learning.corrected_xtb import blend_corrected_xtb, train_correction
from firedamp.active_learning.settings import DistillationTable
from firedamp.dataset.labels import Label, compute_label_fingerprint
from firedamp.potential.model import Model, load_model
from firedamp.training.batches import estimate_capacity
from firedamp.training.config import TrainingConfig
from firedamp.training.distillation.prediction import PREDICTION_BATCH_SIZE, predict_labels
from firedamp.training.distillation.teacher import Teacher, TeacherCard, load_teacher
from firedamp.training.distillation.train_step import train_teacher
from firedamp.training.jax_config import run_on_device

type LabelPredictor = Callable[[list[Atoms]], list[Label]]

TEACHER_END_FRACTION = 0.72  # of `budget.hours`
_CORRECTION_END_FRACTION = 0.52  # it is trained first
_CORRECTION_BATCH_SIZE, _CORRECTION_ENERGY_WEIGHT = 64, 2.5
_PRETRAINING_TIME_FRACTION = 0.2  # of the teacher's time
_MIN_DEFAULT_STEPS = 2000
# The default number of epochs and learning rate.
_FROM_SCRATCH, _FROM_PARENT = (100, 5e-3), (50, 2.5e-3)


def train_campaign_teacher(
    context: CampaignContext,
    settings: DistillationTable,
    training: Sequence[Label],
    validation: Sequence[Label],
) -> MeanErrors | None:
    """Write `teacher.npz` of the current distillation, and return its errors on `validation`."""
    name = context.record.distillation_name
    path, teacher = context.directory / name / "teacher.npz", context.config.initial_teacher
    if settings.xtb:
        _train_correction(context, settings, settings.xtb.steps, training)
    if path.exists():
        teacher = load_teacher(path)
    elif teacher is None or settings.teacher.steps != 0:
        with context.limit_stage_time("teacher's training", TEACHER_END_FRACTION) as deadline:
            teacher = _train_in_phases(context, settings, training, validation, deadline)
    teacher.save(path)
    for checkpoints in path.parent.glob("training-*"):
        shutil.rmtree(checkpoints, ignore_errors=True)
    if not validation:
        return None
    predict = load_campaign_teacher(context, settings, training)
    measure = partial(_compute_teacher_errors, predict, validation)
    task = partial(run_on_device, context.device, measure)
    return context.run_tasks(f"{name}: validating the teacher", [task])[0]


def load_campaign_teacher(
    context: CampaignContext, settings: DistillationTable, training: Sequence[Label]
) -> LabelPredictor:
    """Return the teacher of the current distillation, as a function that a worker can run."""
    directory = context.directory / context.record.distillation_name
    teacher = load_teacher(directory / "teacher.npz")
    capacity = estimate_capacity(teacher.card.first_layer, training, PREDICTION_BATCH_SIZE)
    predict = partial(predict_labels, teacher, capacity=capacity)
    if settings.xtb is None:
        return predict
    # The table may have been added after the teacher was trained.
    correction = _train_correction(context, settings, settings.xtb.steps, training)
    return partial(blend_corrected_xtb, correction, predict)


def _train_correction(
    context: CampaignContext, settings: DistillationTable, steps: int, training: Sequence[Label]
) -> Model:
    """Return the correction to xTB, which is trained unless its file exists."""
    name = context.record.distillation_name
    path = context.directory / name / "xtb-correction.npz"
    if not path.exists():
        parent = context.load_latest_round_model()
        card = context.config.card.model_copy(update={"architecture": parent.card.architecture})
        config = TrainingConfig(
            steps=steps,
            batch_size=_CORRECTION_BATCH_SIZE,
            learning_rate=None,
            validation=settings.validation,
            patience=0,
            committee=1,
            seed=context.config.derive_seed("xtb", name),
            recipe="compact",
            energy_weight=_CORRECTION_ENERGY_WEIGHT,
        )
        identity = {"labels": compute_label_fingerprint(training), **config.model_dump()}
        checkpoints = get_checkpoint_directory(path.parent / "xtb", identity)
        with context.limit_stage_time("correction to xTB", _CORRECTION_END_FRACTION) as deadline:
            arguments = card, training, parent.members[0], config, checkpoints
            train = partial(train_correction, *arguments, deadline - time.monotonic())
            task = partial(run_on_device, context.device, train)
            context.run_tasks(f"{name}: training the correction to xTB", [task])[0].save(path)
        shutil.rmtree(checkpoints.parent, ignore_errors=True)
    return load_model(path)


def _train_in_phases(
    context: CampaignContext,
    settings: DistillationTable,
    training: Sequence[Label],
    validation: Sequence[Label],
    deadline: float,
) -> Teacher:
    """A teacher without a parent first learns from the xTB labels of pre-training, if any."""
    name, table, card = (
        context.record.distillation_name,
        settings.teacher,
        context.config.teacher_card,
    )
    assert card is not None
    directory = context.directory / name
    capacity = estimate_capacity(card.first_layer, training, table.batch_size)  # to compile once

    def train(
        labels: Sequence[Label],
        held_out: Sequence[Label],
        parent: Teacher | None,
        steps: int,
        learning_rate: float,
        max_seconds: float,
    ) -> Teacher:
        config = TrainingConfig(
            steps=steps,
            batch_size=table.batch_size,
            learning_rate=table.learning_rate or learning_rate,
            validation=settings.validation,
            patience=0,
            committee=1,
            seed=context.config.derive_seed("teacher", name),
        )
        identity = {
            "labels": compute_label_fingerprint(labels),
            "card": card.model_dump(),
            **config.model_dump(),
        }
        identity["init"] = parent and Model(card.first_layer, (parent.arrays,)).fingerprint
        checkpoints = get_checkpoint_directory(directory, identity)
        arguments = card, labels, held_out, config, checkpoints, parent, capacity, max_seconds
        task = partial(run_on_device, context.device, partial(train_teacher, *arguments))
        return context.run_tasks(f"{name}: training the teacher", [task])[0]

    parent = _find_parent(context, card)
    epochs, learning_rate = _FROM_PARENT if parent else _FROM_SCRATCH
    steps = table.steps or max(epochs * len(training) // table.batch_size, _MIN_DEFAULT_STEPS)
    pretraining_count = sum(record.pretraining for record in context.record.rounds)
    if parent is None and pretraining_count:
        path = directory / "pretrained-teacher.npz"
        if not path.exists() or load_teacher(path).card != card:
            xtb_labels = context.collect_labels(pretraining_count - 1)
            max_seconds = _PRETRAINING_TIME_FRACTION * (deadline - time.monotonic())
            xtb_steps = context.settings.pretraining.steps
            train(xtb_labels, [], None, xtb_steps, learning_rate, max_seconds).save(path)
        parent = load_teacher(path)
    return train(training, validation, parent, steps, learning_rate, deadline - time.monotonic())


def _find_parent(context: CampaignContext, card: TeacherCard) -> Teacher | None:
    """Return the campaign's latest teacher of these sizes, or else `distillation.teacher.start`."""
    for record in reversed(context.record.distillations):
        teacher = load_teacher(context.directory / record.name / "teacher.npz")
        if teacher.card.architecture == card.architecture:
            return teacher
    return context.config.initial_teacher


def _compute_teacher_errors(predict: LabelPredictor, labels: Sequence[Label]) -> MeanErrors:
    predictions = predict([label.atoms for label in labels])
    pairs = list(zip(predictions, labels, strict=True))
    energy_errors = [(p.energy - label.energy) / len(label.atoms) for p, label in pairs]
    force_errors = np.concatenate([p.forces - label.forces for p, label in pairs])
    return MeanErrors(
        frames=len(labels), energy=np.abs(energy_errors).mean(), force=np.abs(force_errors).mean()
    )
