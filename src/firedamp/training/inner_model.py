"""Fitting the inner model that multiple time steps evaluate in place of a full model.

The integrator samples the difference between the two models only at every few steps. Its error
comes from the part of that difference that varies within such an interval, and not from its size.
So the loss is on finite differences of the force error along short trajectories.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from ase import Atoms

from firedamp.dataset.labels import Label
from firedamp.potential.architecture import INNER_RADIUS, Architecture, Compact
from firedamp.potential.card import ModelCard
from firedamp.potential.evaluator import CpuEvaluator
from firedamp.potential.model import Model
from firedamp.training.batches import BatchedDataset
from firedamp.training.presets import CompactPreset, Residuals
from firedamp.training.train_step import MemberTrainer
from firedamp.utils.units import AMU, BOLTZMANN

_CUTOFF = 3.0  # Å
_TEMPERATURE = 6000.0  # K, of the velocities; the fastest atoms cause most of the error
_TIMESTEP = 0.5  # fs
# Weighted differences of order 4, 2 and 0 over the frames of a trajectory.
_STENCILS = np.array([[1, -4, 6, -4, 1], [0, 1, -2, 1, 0], [0, 0, 0.1, 0, 0]], np.float32)
_FRAME_COUNT = _STENCILS.shape[1]
_QUADRATIC_RANGE = 0.3  # eV/Å for a mass of 1 u; the loss is linear in larger differences
_BATCH_SIZE = 6  # trajectories
_LEARNING_RATE = 1e-2


def fit_inner_model(model: Model, frames: Sequence[Atoms], steps: int, seed: int = 1) -> Model:
    """Return a model to store as `model.inner`. Its energies are meaningless on their own.

    Args:
        model: The full model, whose first member gives the labels.
        frames: The initial geometries of the trajectories, best of 100 to 200 atoms each.
        steps: The number of optimizer steps.
        seed: Seeds the velocities, the initial weights and the order of the frames.
    """
    rng = np.random.default_rng(seed)
    card = ModelCard(
        elements=model.card.elements,
        architecture=_choose_architecture(model.card.architecture),
        level=model.card.level,
        training={"model": model.fingerprint, "frames": len(frames), "steps": steps},
    )
    labels = [label for atoms in frames for label in _iterate_trajectory(model, atoms, rng)]
    return _fit_trajectories(card, labels, steps, rng)


def _choose_architecture(full: Architecture) -> Compact:
    """With the same knots as `full`, the interpolation errors of the two models cancel."""
    intervals = min(round((_CUTOFF - INNER_RADIUS) / full.spacing), full.intervals)
    return Compact(
        cutoff=INNER_RADIUS + intervals * full.spacing,
        intervals=intervals,
        hidden=(32, 32),
        channels=(15, 5, 0, 0),
        cubic=0,
        narrower=(),
        gate_hidden=(),
    )


def _iterate_trajectory(model: Model, atoms: Atoms, rng: np.random.Generator) -> Iterator[Label]:
    """Yield consecutive frames of Verlet's integrator, from `atoms` with random velocities."""
    evaluator, positions = CpuEvaluator(model, atoms, threads=1), atoms.positions
    masses = atoms.get_masses()[:, None] * AMU
    velocities = rng.normal(size=positions.shape) * np.sqrt(BOLTZMANN * _TEMPERATURE / masses)
    for _ in range(_FRAME_COUNT):
        evaluator.evaluate(positions)
        frame = Atoms(atoms.numbers, positions, cell=atoms.cell, pbc=atoms.pbc)
        yield Label(frame, 0.0, evaluator.forces.copy(), model.card.level)
        velocities += _TIMESTEP * evaluator.forces / masses
        positions = positions + _TIMESTEP * velocities


def _fit_trajectories(
    card: ModelCard, labels: Sequence[Label], steps: int, rng: np.random.Generator
) -> Model:
    dataset = BatchedDataset(card, labels, 2 * _BATCH_SIZE * _FRAME_COUNT)
    masses = Atoms(card.elements).get_masses()

    @jax.tree_util.register_dataclass
    @dataclass(frozen=True)
    class DifferencePreset(CompactPreset):
        MAX_WEIGHT_DECAY = 0.002

        def compute_loss(self, residuals: Residuals, step: Any) -> Any:
            return _compute_difference_loss(residuals, dataset.type_counts, masses)

    trajectories = np.arange(len(labels)).reshape(-1, _FRAME_COUNT)
    preset = DifferencePreset(steps, len(trajectories) / _BATCH_SIZE, _LEARNING_RATE)
    trainer, baseline = MemberTrainer(card, dataset, preset), np.zeros(len(masses))
    state = trainer.initialize_state(trainer.initialize_parameters([int(rng.integers(2**31))]))
    for indices in islice(_iterate_batches(dataset, trajectories, rng), steps):
        state = trainer.take_step(state, dataset.build_batch(indices, baseline))
    return Model(card, (trainer.export_member(state.averaged, baseline),))


def _iterate_batches(
    dataset: BatchedDataset, trajectories: np.ndarray, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """Yield the frame indices of random `trajectories` [trajectory, time], sorted by time."""
    while True:
        drawn = trajectories[rng.integers(len(trajectories), size=_BATCH_SIZE)]
        if count := len(next(dataset.partition_indices(drawn.ravel()))) // _FRAME_COUNT:
            yield drawn[:count].T.ravel()


def _compute_difference_loss(
    residuals: Residuals, type_counts: tuple[int, ...], masses: np.ndarray
) -> Any:
    """The atoms of a batch are sorted by element, then by time, and each element is padded."""
    boundaries, total = np.cumsum(type_counts)[:-1], 0.0
    is_real = residuals.atom_weights > 0
    for mass, errors, mask in zip(
        masses, jnp.split(residuals.forces, boundaries), jnp.split(is_real, boundaries), strict=True
    ):
        atom_count, indices = mask.sum() // _FRAME_COUNT, jnp.arange(len(mask) // _FRAME_COUNT)
        series = errors[indices + atom_count * jnp.arange(_FRAME_COUNT)[:, None]]
        squares = (jnp.tensordot(_STENCILS, series, 1) ** 2).sum(axis=(0, 2)) / mass
        total += (jnp.sqrt(1 + squares / _QUADRATIC_RANGE**2) * (indices < atom_count)).sum()
    return _FRAME_COUNT * total / is_real.sum()
