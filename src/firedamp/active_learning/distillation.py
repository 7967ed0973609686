"""The distillation stage: train a teacher, label many clusters with it, and train on those.

Each step writes its files and then its record, so a step that has no record is run again.
"""

import shutil
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from firedamp.active_learning.campaign_state import DistillationRecord, DistillationRoundRecord
from firedamp.active_learning.context import (
    DISTILLATION_END_FRACTION,
    CampaignContext,
    compute_mean_errors,
    get_checkpoint_directory,
    to_wall_clock,
)
from firedamp.active_learning.generation import GenerationTask, plan_generation, run_generation
from firedamp.active_learning.settings import DistillationTable
from firedamp.active_learning.teacher_training import (
    TEACHER_END_FRACTION,
    LabelPredictor,
    load_campaign_teacher,
    train_campaign_teacher,
)
from firedamp.dataset.labels import Label, compute_label_fingerprint, read_labels, split_labels
from firedamp.io.extxyz_writer import format_extxyz_frame
from firedamp.potential.card import Member, ModelCard
from firedamp.potential.model import Model, load_model
from firedamp.training.config import TrainingConfig
from firedamp.training.element_transfer import transfer_members
from firedamp.training.jax_config import run_on_device
from firedamp.training.training_loop import train_member_group

_DEFAULT_EPOCHS, _MIN_DEFAULT_STEPS = 20, 1000
_DEFAULT_LEARNING_RATE = 4e-3
_OTHER_MEMBERS_STEP_RATIO = 3  # they only estimate the first member's error


def run_distillation(context: CampaignContext) -> None:
    """Complete the distillation that follows the latest round, if the campaign has one."""
    if (settings := context.settings.distillation) is None:
        return
    record = context.record
    labels = context.collect_labels(len(record.rounds) - 1)
    training, validation = split_labels(labels, settings.validation)
    if (distillation := record.distillation) is None:
        errors = train_campaign_teacher(context, settings, training, validation)
        distillation = DistillationRecord(name=record.distillation_name, teacher=errors)
        record.distillations.append(distillation)
        context.save_record()
    stage = _Distillation(context, settings, distillation, training, validation)
    # Labelling and training each get an equal part of the time that is left after the teacher.
    ends = np.linspace(TEACHER_END_FRACTION, DISTILLATION_END_FRACTION, 2 * settings.rounds + 1)
    for index in range(distillation.trained_round_count, settings.rounds):
        if index == len(distillation.rounds):
            with context.limit_stage_time("teacher's labelling", ends[2 * index + 1]) as deadline:
                stage.label_clusters(index, deadline)
            context.save_record()
        with context.limit_stage_time("distillation", ends[2 * index + 2]) as deadline:
            stage.train_committee(index, deadline)
        context.save_record()


class _Distillation:
    """The rounds of one distillation. `training` and `validation` are by the campaign's method."""

    def __init__(
        self,
        context: CampaignContext,
        settings: DistillationTable,
        record: DistillationRecord,
        training: list[Label],
        validation: list[Label],
    ) -> None:
        self._context, self._settings, self._record = context, settings, record
        self._training, self._validation = training, validation

    def label_clusters(self, index: int, deadline: float) -> None:
        """Generate clusters with the latest committee, and store the teacher's labels for them."""
        context, settings, name = self._context, self._settings, _name_round(self._record, index)
        weights = settings.sources.model_dump()
        total_weight = sum(weights.values())
        tasks = plan_generation(
            context,
            name,
            {source: round(settings.labels * w / total_weight) for source, w in weights.items()},
            load_model(context.directory.model_path),
            self._training,
            max_atoms=max(settings.max_atoms, context.config.max_atoms),
            time_fs=settings.time,
            deadline=to_wall_clock(deadline),
        )
        teacher = load_campaign_teacher(context, settings, self._training)
        encode_labels = partial(_encode_teacher_labels, teacher, context.device)
        directory = context.directory / f"{name}/labels"
        run_generation(
            context, f"{name}: labelling by the teacher", directory, tasks, encode_labels
        )
        counts = dict.fromkeys(weights, 0)
        for source in counts:
            for path in directory.glob(f"{source}-*.extxyz"):
                counts[source] += path.read_bytes().count(b"Properties=")
        self._record.rounds.append(DistillationRoundRecord(labels=counts))

    def train_committee(self, index: int, deadline: float) -> None:
        """Train on the teacher's labels of every round so far, and on the campaign's own."""
        context, name = self._context, _name_round(self._record, index)
        parent = self._load_parent()
        card = context.config.card.model_copy(update={"architecture": parent.card.architecture})
        parents = transfer_members(parent, card.elements)
        teacher_label_count = sum(sum(r.labels.values()) for r in self._record.rounds)
        reference = self._training * self._settings.reference_weight
        config = self._build_training_config(teacher_label_count + len(reference), name)
        identity = {
            "labels": compute_label_fingerprint(self._training + self._validation),
            "teacher_labels": teacher_label_count,
            "reference_weight": self._settings.reference_weight,
            "init": parent.fingerprint,
            **config.model_dump(),
        }
        checkpoints = get_checkpoint_directory(context.directory / name, identity)
        paths = (context.directory / self._record.name).glob("round-*/labels/*.extxyz")
        train = partial(
            _train_on_files,
            sorted(path.resolve() for path in paths if path.stat().st_size),
            card,
            reference,
            self._validation,
            checkpoints,
            parents,
        )
        groups = _plan_member_groups(
            config, context.executor.worker_count, deadline - time.monotonic()
        )
        tasks = [partial(run_on_device, context.device, partial(train, *group)) for group in groups]
        results = context.run_tasks(f"{name}: training", tasks)
        members = tuple(member for group in results for member in group)

        current = self._record.rounds[index]
        current.validation = compute_mean_errors(Model(card, members), self._validation)
        provenance = {"frames": len(self._training) + len(self._validation), **identity}
        provenance["distillation"] = self._record.model_dump(exclude_none=True)
        model = Model(card.model_copy(update={"training": provenance}), members)
        model.save(context.directory / name / "model.npz")
        model.save(context.directory.model_path)
        current.total_labels = teacher_label_count
        context.save_record()
        shutil.rmtree(checkpoints, ignore_errors=True)

    def _load_parent(self) -> Model:
        """Return the latest distilled committee, `distillation.model`, or the last round's."""
        context = self._context
        for record in reversed(context.record.distillations):
            if record.trained_round_count:
                name = _name_round(record, record.trained_round_count - 1)
                return load_model(context.directory / name / "model.npz")
        return context.config.initial_student or context.load_latest_round_model()

    def _build_training_config(self, frame_count: int, name: str) -> TrainingConfig:
        settings = self._settings
        default_steps = max(
            _DEFAULT_EPOCHS * frame_count // settings.batch_size, _MIN_DEFAULT_STEPS
        )
        return TrainingConfig(
            steps=settings.steps or default_steps,
            batch_size=settings.batch_size,
            learning_rate=settings.learning_rate or _DEFAULT_LEARNING_RATE,
            validation=settings.validation,
            patience=0,
            committee=self._context.settings.training.committee,
            seed=self._context.config.derive_seed("train", name),
            recipe="compact",  # a squared loss would fit only the hard collisions
            energy_weight=settings.energy_weight,
        )


def _name_round(record: DistillationRecord, index: int) -> str:
    return f"{record.name}/round-{index + 1}"


def _plan_member_groups(
    config: TrainingConfig, worker_count: int, seconds: float
) -> list[tuple[TrainingConfig, float, list[int]]]:
    """Return each task's config, time limit per member and members. The first member is alone."""
    other_count, steps = config.committee - 1, config.steps or 1
    other_config = config.model_copy(update={"steps": max(steps // _OTHER_MEMBERS_STEP_RATIO, 1)})
    groups = np.array_split(range(1, config.committee), np.clip(worker_count - 1, 1, other_count))
    first_seconds, other_seconds = seconds, seconds / len(groups[0])
    if worker_count == 1:  # the two tasks run one after the other
        other_seconds = seconds / (_OTHER_MEMBERS_STEP_RATIO + other_count)
        first_seconds = _OTHER_MEMBERS_STEP_RATIO * other_seconds
    others = [(other_config, other_seconds, group.tolist()) for group in groups]
    return [(config, first_seconds, [0]), *others]


def _encode_teacher_labels(teacher: LabelPredictor, device: str, task: GenerationTask) -> bytes:
    labels = run_on_device(device, partial(teacher, task.generate_clusters()))
    return b"".join(
        format_extxyz_frame(
            label.atoms, {"energy": label.energy, "level": label.level}, label.forces
        )
        for label in labels
        if np.isfinite(label.energy + label.forces.sum())
    )


def _train_on_files(
    paths: Sequence[Path],
    card: ModelCard,
    reference: list[Label],
    validation: list[Label],
    directory: Path,
    parents: Sequence[Member],
    config: TrainingConfig,
    max_seconds: float,
    member_indices: Sequence[int],
) -> tuple[Member, ...]:
    """The worker reads the teacher's labels itself, since they are too many to send."""
    training = reference + (read_labels(paths) if paths else [])
    return train_member_group(
        card, training, validation, config, directory, parents, None, max_seconds, member_indices
    )
