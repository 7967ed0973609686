"""The training loop, with validation, early stopping and checkpoints."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from threading import Event
from typing import Any

import jax
import numpy as np

from firedamp.dataset.labels import Label
from firedamp.potential.card import Member, ModelCard
from firedamp.potential.jax.radial import Parameters
from firedamp.training.batches import BatchedDataset
from firedamp.training.config import CurvePoint, FitProgress, TrainingConfig
from firedamp.training.presets import TRAINING_PRESETS, TrainingPreset
from firedamp.training.train_step import MemberTrainer, Trainer, TrainingState
from firedamp.utils.atomic_io import load_archive, save_archive
from firedamp.utils.errors import InputError, UnphysicalError
from firedamp.utils.signals import defer_stop_signals

type TrainerFactory = Callable[[ModelCard, BatchedDataset, TrainingPreset], Trainer]
type ProgressHandler = Callable[[FitProgress], None]

FORMAT_VERSION = 1
VALIDATION_COUNT = 40  # per member
CHECKPOINT_SECONDS = 30.0
_CURVE_SAMPLE_SIZE = 1000  # frames of the training set, for its learning curve
_ENERGY_WEIGHT = 2.0  # per Å, in the validation score that selects the weights
_SCORE_TOLERANCE = 1.02  # a few hard frames move the score this much, so later weights win a tie


@dataclass
class _MemberProgress:
    """The content of a checkpoint."""

    state: TrainingState
    best_parameters: Parameters
    baseline: np.ndarray
    curve: list[CurvePoint]

    @property
    def stalled_count(self) -> int:
        """The number of validations since the last one within the tolerance of the best."""
        scores = [p.validation_force + _ENERGY_WEIGHT * p.validation_energy for p in self.curve]
        return int(np.argmax(np.flip(scores) <= _SCORE_TOLERANCE * min(scores))) if scores else 0


class TrainingLoop:
    """Trains networks one after another, and resumes each from its checkpoint.

    Attributes:
        steps: The length of each member's schedule.
    """

    def __init__(
        self,
        card: ModelCard,
        training: Sequence[Label],
        validation: Sequence[Label],
        config: TrainingConfig,
        directory: Path,
        parents: Sequence[Member] = (),
        capacity: Sequence[int] | None = None,
        create_trainer: TrainerFactory = MemberTrainer,
    ) -> None:
        """Prepare the batches.

        Args:
            card: The elements and the architecture.
            training: The labels to fit. A label that is repeated has more weight.
            validation: The labels whose error selects the weights. If empty, a sample of
                `training` does.
            config: The hyperparameters.
            directory: For the checkpoints. It is created if necessary.
            parents: The members to start from, in rotation. If empty, the weights start at random.
            capacity: The shape of the batches, as for `BatchedDataset`.
            create_trainer: Selects the kind of network.
        """
        dataset = BatchedDataset(card, [*training, *validation], config.batch_size, capacity)
        preset_type = TRAINING_PRESETS[config.recipe or card.architecture.preset]
        batches_per_epoch = len(training) / config.batch_size
        self.steps = config.steps or preset_type.get_default_steps(batches_per_epoch)
        learning_rate = config.learning_rate or preset_type.learning_rate
        preset = preset_type(self.steps, batches_per_epoch, learning_rate, config.energy_weight)
        self._trainer = create_trainer(card, dataset, preset)
        self._config, self._directory, self._parents = config, directory, parents
        self._training_indices = np.arange(len(training))
        self._curve_indices = self._training_indices[:: len(training) // _CURVE_SAMPLE_SIZE + 1]
        self._validation_indices = (
            len(training) + np.arange(len(validation)) if validation else self._curve_indices
        )
        directory.mkdir(parents=True, exist_ok=True)

    def train_members(
        self,
        member_indices: Sequence[int],
        progress: ProgressHandler | None = None,
        max_seconds: float = np.inf,
    ) -> tuple[tuple[Member, ...], list[CurvePoint]]:
        """Return the trained members and their learning curves.

        Args:
            member_indices: Each one selects a seed, a parent and a checkpoint.
            progress: Called after each step.
            max_seconds: Per member. The schedule is compressed into fewer steps to end in time.

        Raises:
            UnphysicalError: The training diverged.
        """
        members, curve = [], []
        for index in member_indices:
            member = self._load_or_initialize(index)
            with defer_stop_signals(partial(self._save_checkpoint, member, index)) as stop:
                self._train_member(member, index, progress, stop, max_seconds)
            members.append(self._trainer.export_member(member.best_parameters, member.baseline))
            curve += member.curve
        return tuple(members), curve

    def _train_member(
        self,
        member: _MemberProgress,
        index: int,
        progress: ProgressHandler | None,
        stop: Event,
        max_seconds: float,
    ) -> None:
        trainer, config, dataset = self._trainer, self._config, self._trainer.dataset
        completed, saved_at = int(member.state.step), time.monotonic()
        epochs = dataset.iterate_epochs(self._training_indices, [config.seed, index])
        steps = _iterate_paced_steps(completed, self.steps, max_seconds)
        stalled_count = member.stalled_count
        for (step, last_step), frames in zip(steps, islice(epochs, completed, None), strict=False):
            if stop.is_set() or (config.patience and stalled_count >= config.patience):
                break
            if last_step != trainer.preset.steps:
                trainer.preset = replace(trainer.preset, steps=last_step)
            batch = dataset.build_batch(frames, member.baseline)
            member.state = trainer.take_step(member.state, batch)
            if step == last_step or step * VALIDATION_COUNT % self.steps < VALIDATION_COUNT:
                self._validate_member(member, index, step)
                stalled_count = member.stalled_count
            if progress:
                latest = member.curve[-1] if member.curve else None
                progress(FitProgress(index, config.committee, step, self.steps, latest))
            if time.monotonic() - saved_at > CHECKPOINT_SECONDS:
                self._save_checkpoint(member, index)
                saved_at = time.monotonic()

    def _validate_member(self, member: _MemberProgress, index: int, step: int) -> None:
        parameters = member.state.averaged
        compute_errors = partial(self._trainer.compute_mean_errors, parameters, member.baseline)
        point = CurvePoint(
            index,
            step,
            *compute_errors(self._curve_indices),
            *compute_errors(self._validation_indices),
        )
        if not np.isfinite(point).all():
            raise UnphysicalError(
                f"The fit diverged by step {step}. Start again with a `learning_rate` below "
                f"{self._trainer.preset.learning_rate:g}."
            )
        member.curve.append(point)
        if member.stalled_count == 0:
            member.best_parameters = jax.tree.map(np.array, parameters)

    def _load_or_initialize(self, index: int) -> _MemberProgress:
        trainer, path = self._trainer, self._get_checkpoint_path(index)
        parameters = trainer.initialize_parameters([self._config.seed, index])
        prior = np.zeros(len(trainer.card.elements))
        if self._parents:
            parent = self._parents[index % len(self._parents)]
            parameters = {name: parent[name] for name in parameters}
            prior = parent["atom_energies"] + parent.get("readout_bias", 0)
        state = trainer.initialize_state(parameters)
        if not path.exists():
            baseline = trainer.fit_baseline(parameters, prior, self._training_indices)
            return _MemberProgress(state, parameters, baseline, [])
        header, arrays = load_archive(path, "training state", FORMAT_VERSION)
        leaves, structure = jax.tree.flatten((state, parameters))
        stored: list[Any] = [arrays.get(f"leaf{number}") for number in range(len(leaves))]
        if list(map(np.shape, stored)) != list(map(np.shape, leaves)):
            raise InputError(f"{path} is of another fit: its arrays have other shapes. Delete it.")
        curve = [CurvePoint(*point) for point in header["curve"]]
        state, best_parameters = jax.tree.unflatten(structure, stored)
        return _MemberProgress(state, best_parameters, arrays["baseline"], curve)

    def _save_checkpoint(self, member: _MemberProgress, index: int) -> None:
        leaves = jax.tree.leaves((member.state, member.best_parameters))
        arrays = {f"leaf{number}": leaf for number, leaf in enumerate(leaves)}
        arrays["baseline"] = member.baseline
        path, header = self._get_checkpoint_path(index), {"curve": member.curve}
        save_archive(path, "training state", FORMAT_VERSION, header, arrays)

    def _get_checkpoint_path(self, index: int) -> Path:
        return self._directory / f"checkpoint-{index}.npz"


def _iterate_paced_steps(
    completed: int, steps: int, max_seconds: float
) -> Iterator[tuple[int, int]]:
    """Yield each step after `completed`, and the last one that the speed so far leaves time for."""
    last_step = steps
    # The first step compiles, so it is not timed.
    for timed_count, step in enumerate(range(completed + 1, steps + 1), start=-1):
        if timed_count <= 0:
            start_time = time.monotonic()
        else:
            steps_per_second = timed_count / max(time.monotonic() - start_time, 1e-9)
            last_step = int(min(max(completed + steps_per_second * max_seconds, step), steps))
        yield step, last_step
        if step == last_step:
            return


def train_member_group(
    card: ModelCard,
    training: Sequence[Label],
    validation: Sequence[Label],
    config: TrainingConfig,
    directory: Path,
    parents: Sequence[Member],
    capacity: Sequence[int] | None,
    max_seconds: float,
    member_indices: Sequence[int],
) -> tuple[Member, ...]:
    """Train part of a committee, as a task for a worker. The arguments are `TrainingLoop`'s."""
    loop = TrainingLoop(card, training, validation, config, directory, parents, capacity)
    return loop.train_members(member_indices, max_seconds=max_seconds)[0]
