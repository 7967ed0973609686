"""The compiled update step that trains one network."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from firedamp.potential.card import Member, ModelCard
from firedamp.potential.jax.compilation import jit_compile
from firedamp.potential.jax.model import (
    PairGraph,
    compute_isolated_outputs,
    freeze_parameters,
    initialize_parameters,
)
from firedamp.potential.jax.radial import Parameters, compute_radial_table
from firedamp.training.batches import Batch, BatchedDataset
from firedamp.training.gradient_backends import (
    Prediction,
    create_gradient_backend,
    get_backend_array_shapes,
)
from firedamp.training.presets import PaperPreset, Residuals, TrainingPreset

_BASELINE_SAMPLE_SIZE = 4000  # frames


class TrainingState(NamedTuple):
    """What a step updates. A checkpoint stores the leaves in the order of the fields."""

    parameters: Parameters
    averaged: Parameters  # a moving average, which is less noisy; it is validated and exported
    optimizer_state: Any
    step: Any


class Trainer(ABC):
    """What the training loop needs from a kind of network.

    The energy is the network's output plus a `baseline` [element] in eV for each atom. If an
    element's isolated atom is among the labels, the network's output for it is subtracted, so
    that the model reproduces that label exactly.

    Attributes:
        has_isolated_label: [element] whether that is so.
        preset: An argument of the compiled steps, so that schedules of any length share them.
    """

    def __init__(self, card: ModelCard, dataset: BatchedDataset, preset: TrainingPreset) -> None:
        self.card, self.dataset, self.preset = card, dataset, preset
        self._isolated_energies = dataset.get_isolated_atom_energies()
        self.has_isolated_label = ~np.isnan(self._isolated_energies)
        self._compiled_initial_state = jit_compile(_build_initial_state)

    @abstractmethod
    def initialize_parameters(self, seed: list[int]) -> Parameters:
        """Return random trainable arrays by name."""

    @abstractmethod
    def take_step(self, state: TrainingState, batch: Batch) -> TrainingState:
        """Return the next state, which may reuse the memory of `state`."""

    @abstractmethod
    def predict_residuals(self, parameters: Parameters, batches: Iterable[Batch]) -> list[Any]:
        """Return the `Residuals` of each batch."""

    @abstractmethod
    def export_member(self, parameters: Parameters, baseline: np.ndarray) -> Member:
        """Return the arrays to store in a file."""

    def initialize_state(self, parameters: Parameters) -> TrainingState:
        """Return the state before the first step."""
        return self._compiled_initial_state(parameters, self.preset)

    def fit_baseline(
        self, parameters: Parameters, prior: np.ndarray, indices: np.ndarray
    ) -> np.ndarray:
        """Return the baseline that minimizes the squared energy errors of the frames `indices`.

        Whatever the labels leave undetermined keeps its value from `prior` [element].
        """
        indices = indices[:: len(indices) // _BASELINE_SAMPLE_SIZE + 1]
        composition, is_free = self.dataset.composition[indices], ~self.has_isolated_label
        baseline = np.where(is_free, prior, self._isolated_energies)
        remainders = self.dataset.energies[indices] - composition @ baseline
        # After this first fit, the remainders are small enough for float32.
        baseline[is_free] += np.linalg.lstsq(composition[:, is_free], remainders)[0]
        energy_errors = self._compute_errors(parameters, baseline, indices)[0]
        baseline[is_free] -= np.linalg.lstsq(composition[:, is_free], energy_errors)[0]
        return baseline

    def compute_mean_errors(
        self, parameters: Parameters, baseline: np.ndarray, indices: np.ndarray
    ) -> tuple[float, float]:
        """Return the mean absolute errors on the frames `indices`, in eV per atom and eV/Å."""
        energy_errors, force_errors = self._compute_errors(parameters, baseline, indices)
        atom_counts = self.dataset.composition[indices].sum(axis=1)
        return float(np.abs(energy_errors / atom_counts).mean()), float(np.abs(force_errors).mean())

    def get_atom_energies(self, baseline: np.ndarray, isolated_outputs: np.ndarray) -> np.ndarray:
        """Return [element] the isolated atoms' energies in eV, given the network's outputs."""
        return baseline + ~self.has_isolated_label * isolated_outputs

    def _compute_errors(
        self, parameters: Parameters, baseline: np.ndarray, indices: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        partitions = self.dataset.partition_indices(indices)
        batches = (self.dataset.build_batch(partition, baseline) for partition in partitions)
        residuals = jax.device_get(self.predict_residuals(parameters, batches))
        return (
            np.concatenate([batch.energies[batch.frame_sizes > 0] for batch in residuals]),
            np.concatenate([batch.forces[batch.atom_weights > 0] for batch in residuals]),
        )


class MemberTrainer(Trainer):
    """Trains a committee member. A `GradientBackend` runs the network, and JAX the rest."""

    def __init__(self, card: ModelCard, dataset: BatchedDataset, preset: TrainingPreset) -> None:
        super().__init__(card, dataset, preset)
        self._backend = create_gradient_backend(card, dataset.type_counts)
        self._compiled_table = jit_compile(self._compute_table)
        self._compiled_residuals = jit_compile(compute_residuals)
        self._compiled_loss_gradients = jit_compile(self._compute_loss_gradients)
        # Adam can update in place. SOAP's state would have to be copied for that.
        donated = ["state"] if isinstance(preset, PaperPreset) else []
        self._compiled_update = jit_compile(self._compute_next_state, donate_argnames=donated)

    def initialize_parameters(self, seed: list[int]) -> Parameters:
        return initialize_parameters(self.card, seed)

    def take_step(self, state: TrainingState, batch: Batch) -> TrainingState:
        offsets, table_vjp = self._load_backend(state.parameters)
        prediction = self._backend.predict_batch(batch)
        output_gradients, offset_gradients = self._compiled_loss_gradients(
            prediction, offsets, _drop_graph(batch), state.step, self.preset
        )
        array_gradients = self._backend.backpropagate(output_gradients)
        return self._compiled_update(
            state, array_gradients, offset_gradients, table_vjp, self.preset
        )

    def predict_residuals(self, parameters: Parameters, batches: Iterable[Batch]) -> list[Any]:
        offsets, _ = self._load_backend(parameters)
        return [
            self._compiled_residuals(
                self._backend.predict_batch(batch), offsets, _drop_graph(batch)
            )
            for batch in batches
        ]

    def export_member(self, parameters: Parameters, baseline: np.ndarray) -> Member:
        member = freeze_parameters(self.card, parameters)
        return member | {"atom_energies": self.get_atom_energies(baseline, -member["readout_bias"])}

    def _load_backend(self, parameters: Parameters) -> tuple[Any, Any]:
        """Return the offsets of `_compute_offsets`, and the radial table's backward function."""
        table, offsets, table_vjp = self._compiled_table(parameters)
        names = get_backend_array_shapes(self.card)
        self._backend.load_arrays({name: parameters.get(name, table) for name in names})
        return offsets, table_vjp

    def _compute_table(self, parameters: Parameters) -> tuple[Any, Any, Any]:
        radial = {name: array for name, array in parameters.items() if "radial" in name}
        table, table_vjp = jax.vjp(partial(compute_radial_table, self.card), radial)
        return table, self._compute_offsets(parameters), table_vjp

    def _compute_offsets(self, parameters: Parameters) -> Any:
        """Return [element] the output for an isolated atom if it has a label, and otherwise 0."""
        if not self.has_isolated_label.any():
            return jnp.zeros(len(self.has_isolated_label))
        # An isolated atom's features are zero, so the largest matrix and its gradient are skipped.
        zeroed = {"weights0": jnp.zeros_like(parameters["weights0"])}
        return compute_isolated_outputs(self.card, parameters | zeroed) * self.has_isolated_label

    def _compute_loss_gradients(
        self, prediction: Prediction, offsets: Any, batch: Batch, step: Any, preset: TrainingPreset
    ) -> tuple[Prediction, Any]:
        def compute_loss(prediction: Prediction, offsets: Any) -> Any:
            return preset.compute_loss(compute_residuals(prediction, offsets, batch), step)

        return jax.grad(compute_loss, (0, 1))(prediction, offsets)

    def _compute_next_state(
        self,
        state: TrainingState,
        array_gradients: Parameters,
        offset_gradients: Any,
        table_vjp: Any,
        preset: TrainingPreset,
    ) -> TrainingState:
        (gradients,) = jax.vjp(self._compute_offsets, state.parameters)[1](offset_gradients)
        gradients |= table_vjp(array_gradients["table"])[0]
        gradients = {name: g + array_gradients.get(name, 0) for name, g in gradients.items()}
        return apply_gradients(state, gradients, preset)


def apply_gradients(
    state: TrainingState, gradients: Parameters, preset: TrainingPreset
) -> TrainingState:
    """Return the state after one update by the optimizer of `preset`."""
    updates, optimizer_state = preset.build_optimizer().update(
        gradients, state.optimizer_state, state.parameters
    )
    parameters = optax.apply_updates(state.parameters, updates)
    averaging_weight = jnp.maximum(10 / (state.step + 10), 1 / 200)
    averaged = optax.incremental_update(parameters, state.averaged, averaging_weight)
    return TrainingState(parameters, averaged, optimizer_state, state.step + 1)


def compute_residuals(prediction: Prediction, offsets: Any, batch: Batch) -> Residuals:
    """Compare a prediction with its labels, after subtracting `offsets` [element] eV per atom."""
    energies = jax.ops.segment_sum(prediction.energies, batch.frame_indices, len(batch.energies))
    energies, forces = energies - batch.composition @ offsets, prediction.forces
    frame_sizes = batch.composition.sum(axis=1)
    atom_weights = jnp.append(1 / frame_sizes.clip(1), 0)[batch.frame_indices]
    return Residuals(energies - batch.energies, forces - batch.forces, frame_sizes, atom_weights)


def _build_initial_state(parameters: Parameters, preset: TrainingPreset) -> TrainingState:
    optimizer_state = preset.build_optimizer().init(parameters)
    state = TrainingState(parameters, parameters, optimizer_state, np.int32(0))
    return jax.tree.map(jnp.array, state)  # copies, since a step may update in place


def _drop_graph(batch: Batch) -> Batch:
    """The loss does not use the pairs, and JAX would copy them."""
    return batch._replace(graph=PairGraph((), (), ()))
