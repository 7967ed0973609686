"""The teacher's update step, and its training on the shared loop."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import jax
import numpy as np

from firedamp.dataset.labels import Label
from firedamp.potential.card import Member, ModelCard
from firedamp.potential.jax.compilation import jit_compile
from firedamp.potential.jax.radial import Parameters
from firedamp.training.batches import Batch, BatchedDataset
from firedamp.training.config import TrainingConfig
from firedamp.training.distillation.network import (
    compute_isolated_teacher_outputs,
    compute_teacher_outputs,
    initialize_teacher_parameters,
)
from firedamp.training.distillation.teacher import Teacher, TeacherArchitecture, TeacherCard
from firedamp.training.element_transfer import transfer_elements
from firedamp.training.gradient_backends import Prediction
from firedamp.training.presets import Residuals, TrainingPreset
from firedamp.training.train_step import Trainer, TrainingState, apply_gradients, compute_residuals
from firedamp.training.training_loop import TrainingLoop


class TeacherTrainer(Trainer):
    """Trains a teacher, with one JAX program for the whole step on either device."""

    def __init__(
        self,
        architecture: TeacherArchitecture,
        card: ModelCard,
        dataset: BatchedDataset,
        preset: TrainingPreset,
    ) -> None:
        super().__init__(card, dataset, preset)
        self._architecture = architecture
        self._compiled_step = jit_compile(self._compute_next_state)
        self._compiled_residuals = jit_compile(self._compute_batch_residuals)
        self._compiled_isolated = jit_compile(partial(compute_isolated_teacher_outputs, card))

    def initialize_parameters(self, seed: list[int]) -> Parameters:
        return initialize_teacher_parameters(self.card, self._architecture, seed)

    def take_step(self, state: TrainingState, batch: Batch) -> TrainingState:
        return self._compiled_step(state, batch, self.preset)

    def export_member(self, parameters: Parameters, baseline: np.ndarray) -> Member:
        isolated_outputs = np.asarray(self._compiled_isolated(parameters))
        arrays = {name: np.array(array, np.float32) for name, array in parameters.items()}
        return arrays | {"atom_energies": self.get_atom_energies(baseline, isolated_outputs)}

    def predict_residuals(self, parameters: Parameters, batches: Iterable[Batch]) -> list[Any]:
        parameters = jax.device_put(parameters)
        return [self._compiled_residuals(parameters, batch) for batch in batches]

    def _compute_batch_residuals(self, parameters: Parameters, batch: Batch) -> Residuals:
        card, type_counts = self.card, self.dataset.type_counts
        prediction = Prediction(
            *compute_teacher_outputs(card, parameters, batch.graph, type_counts)
        )
        offsets = compute_isolated_teacher_outputs(card, parameters) * self.has_isolated_label
        return compute_residuals(prediction, offsets, batch)

    def _compute_next_state(
        self, state: TrainingState, batch: Batch, preset: TrainingPreset
    ) -> TrainingState:
        def compute_loss(parameters: Parameters) -> Any:
            return preset.compute_loss(self._compute_batch_residuals(parameters, batch), state.step)

        return apply_gradients(state, jax.grad(compute_loss)(state.parameters), preset)


def train_teacher(
    card: TeacherCard,
    training: Sequence[Label],
    validation: Sequence[Label],
    config: TrainingConfig,
    directory: Path,
    parent: Teacher | None = None,
    capacity: Sequence[int] | None = None,
    max_seconds: float = np.inf,
) -> Teacher:
    """Train a teacher, resuming from the checkpoint in `directory` if there is one.

    Args:
        card: Its elements, level of theory and sizes.
        training: The labels to fit.
        validation: The labels whose error selects the weights.
        config: The hyperparameters.
        directory: For the checkpoint.
        parent: A teacher of the same sizes to start from. Its elements may differ.
        capacity: The shape of the batches, as for `BatchedDataset`.
        max_seconds: The schedule is compressed into fewer steps to end within this time.
    """
    parents = []
    if parent is not None:
        parents.append(transfer_elements(parent.arrays, parent.card.elements, card.elements))
    create_trainer = partial(TeacherTrainer, card.architecture)
    loop = TrainingLoop(
        card.first_layer, training, validation, config, directory, parents, capacity, create_trainer
    )
    (arrays,), _ = loop.train_members([0], max_seconds=max_seconds)
    return Teacher(card, arrays)
