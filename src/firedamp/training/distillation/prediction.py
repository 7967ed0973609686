"""Labelling structures with a teacher."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import jax
import numpy as np
from ase import Atoms

from firedamp.dataset.labels import Label
from firedamp.potential.jax.compilation import jit_compile
from firedamp.training.batches import BatchedDataset
from firedamp.training.distillation.network import (
    compute_isolated_teacher_outputs,
    compute_teacher_outputs,
)
from firedamp.training.distillation.teacher import Teacher

PREDICTION_BATCH_SIZE = 64  # frames


def predict_labels(
    teacher: Teacher, frames: Sequence[Atoms], capacity: Sequence[int] | None = None
) -> list[Label]:
    """Return the teacher's energy and forces for each frame, in order.

    Args:
        teacher: It must cover the elements of the frames.
        frames: Clusters or periodic structures.
        capacity: A `BatchedDataset.capacity`. Calls that pass the same one share compiled code.
    """
    if not frames:
        return []
    card, level = teacher.card.first_layer, f"teacher of {teacher.card.level}"
    placeholders = [Label(atoms, 0.0, np.zeros((len(atoms), 3)), level) for atoms in frames]
    dataset = BatchedDataset(card, placeholders, PREDICTION_BATCH_SIZE, capacity)
    compute_outputs, compute_isolated_outputs = _compile_network()
    parameters = jax.device_put({n: a for n, a in teacher.arrays.items() if n != "atom_energies"})
    offsets = teacher.arrays["atom_energies"] - np.array(compute_isolated_outputs(card, parameters))
    labels = []
    for indices in dataset.partition_indices(np.arange(len(frames))):
        batch, slots = dataset.build_batch(indices, offsets), dataset.assign_slots(indices)
        atomic_energies, forces = jax.device_get(
            compute_outputs(card, parameters, batch.graph, dataset.type_counts)
        )
        composition = dataset.composition[indices]
        energies = np.bincount(batch.frame_indices[slots], atomic_energies[slots])
        energies += composition @ offsets
        by_frame = np.split(forces[slots].astype(float), np.cumsum(composition.sum(axis=1))[:-1])
        labels += [
            Label(frames[index], energy, frame_forces, level)
            for index, energy, frame_forces in zip(
                indices, energies.tolist(), by_frame, strict=True
            )
        ]
    return labels


@cache
def _compile_network() -> tuple[Callable[..., Any], Callable[..., Any]]:
    return (
        jit_compile(compute_teacher_outputs, static_argnums=(0, 3)),
        jit_compile(compute_isolated_teacher_outputs, static_argnums=0),
    )
