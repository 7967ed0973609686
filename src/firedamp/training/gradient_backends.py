"""A model's forward and backward pass on a batch, by the CPU kernel or by JAX."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, Protocol

import jax
import jax.numpy as jnp
import numpy as np

from firedamp.backends.jit import aligned_zeros
from firedamp.backends.simd import LANES
from firedamp.potential.architecture import get_network_shapes
from firedamp.potential.card import ModelCard
from firedamp.potential.cpu.packing import PackedModel, compute_table_layout, pack_model
from firedamp.potential.jax.compilation import jit_compile
from firedamp.potential.jax.model import compute_energies_and_gradients
from firedamp.potential.jax.radial import Parameters
from firedamp.training import kernel
from firedamp.training.batches import Batch, concatenate_ranges
from firedamp.training.gradients import BIAS, GAIN, READOUT, allocate_gradient_buffers
from firedamp.training.jax_config import get_jax_platform
from firedamp.training.weight_repacking import WeightRepacker


class Prediction(NamedTuple):
    """A network's outputs for a batch, or a loss's gradients in them."""

    energies: Any  # [atom] eV
    forces: Any  # [atom, 3] eV/Å


class GradientBackend(Protocol):
    """Differentiates a model's outputs in the arrays of `get_backend_array_shapes`."""

    def load_arrays(self, arrays: Parameters) -> None:
        """Use these arrays from now on."""

    def predict_batch(self, batch: Batch) -> Prediction:
        """Return the outputs, and remember the batch for `backpropagate`."""

    def backpropagate(self, output_gradients: Prediction) -> Parameters:
        """Turn a loss's gradients in the last prediction into those in the arrays.

        The next call may overwrite the result.
        """


def create_gradient_backend(card: ModelCard, type_counts: tuple[int, ...]) -> GradientBackend:
    """Return the faster backend for JAX's device, for batches of `type_counts` [element] atoms."""
    backend_type = KernelGradientBackend if get_jax_platform() == "cpu" else JaxGradientBackend
    return backend_type(card, type_counts)


def get_backend_array_shapes(card: ModelCard) -> dict[str, tuple[int, ...]]:
    """Return the shapes of the networks' parameters and of the radial `table`, by name."""
    networks = get_network_shapes(card.architecture, len(card.elements))
    return networks | {"table": card.get_member_shapes()["table"]}


class JaxGradientBackend:
    """A `GradientBackend` for a GPU, and the reference for the kernel."""

    def __init__(self, card: ModelCard, type_counts: tuple[int, ...]) -> None:
        def compute_outputs(arrays: Parameters, graph: Any) -> Prediction:
            outputs = compute_energies_and_gradients(
                card, arrays, arrays["table"], graph, type_counts
            )
            return Prediction(*outputs[:2])

        def compute_gradients(
            arrays: Parameters, graph: Any, output_gradients: Prediction
        ) -> Parameters:
            return jax.vjp(partial(compute_outputs, graph=graph), arrays)[1](output_gradients)[0]

        self._compiled_outputs, self._compiled_gradients = (
            jit_compile(compute_outputs),
            jit_compile(compute_gradients),
        )

    def load_arrays(self, arrays: Parameters) -> None:
        self._arrays = arrays

    def predict_batch(self, batch: Batch) -> Prediction:
        self._graph = jax.tree.map(jnp.asarray, batch.graph)
        return self._compiled_outputs(self._arrays, self._graph)

    def backpropagate(self, output_gradients: Prediction) -> Parameters:
        return self._compiled_gradients(self._arrays, self._graph, output_gradients)


class KernelGradientBackend:
    """A `GradientBackend` that runs the same Numba kernel as MD."""

    def __init__(self, card: ModelCard, type_counts: tuple[int, ...]) -> None:
        self._shapes, element_count = get_backend_array_shapes(card), len(type_counts)
        self._atom_types = np.repeat(np.arange(element_count, dtype=np.int32), type_counts)
        self._type_starts = np.cumsum((0, *type_counts[:-1]))
        self._cutoff = card.architecture.cutoff

        # Packing only permutes values, so packing their indices reveals the permutation.
        def pack_filled(fill: Callable[[int, tuple[int, ...]], np.ndarray]) -> PackedModel:
            arrays = {name: fill(k, shape) for k, (name, shape) in enumerate(self._shapes.items())}
            return pack_model(card, arrays | {"readout_bias": np.zeros(element_count)})

        source_ids = pack_filled(lambda k, shape: np.full(shape, k + 1))
        model = self._model = pack_filled(lambda _, shape: _make_index_array(shape))
        self._repackers = [
            WeightRepacker(array, ids.astype(int) - 1, array.astype(int))
            for array, ids in zip(*map(_get_trainable_arrays, (model, source_ids)), strict=True)
        ]
        self._columns = compute_table_layout(card.architecture.descriptor)[0]

        self._buffers = {}
        for prefix, network in ("", model.network), ("gate_", model.gate_network):
            shapes = [self._shapes[f"{prefix}weights{k}"] for k in range(network.layers.shape[1])]
            self._buffers[prefix] = allocate_gradient_buffers(network, shapes)
        self._table_gradients = aligned_zeros(model.table.shape)
        indices = _make_index_array(model.table.shape)[..., self._columns]
        self._table_repacker = WeightRepacker(aligned_zeros(indices.shape), 0 * indices, indices)
        self._displacements = np.zeros((sum(type_counts), 3), np.float32)
        self._workspace = kernel.allocate_workspace(model, sum(type_counts), 0)

    def load_arrays(self, arrays: Parameters) -> None:
        sources = {
            name: np.asarray(arrays[name], np.float32).reshape(shape)
            for name, shape in self._shapes.items()
        }
        self._gains = {name: array.copy() for name, array in sources.items() if "gain" in name}
        for repacker in self._repackers:
            repacker.fill_target([*sources.values()])

    def predict_batch(self, batch: Batch) -> Prediction:
        self._tiled_batch, self._frame_count = self._tile_batch(batch), len(batch.energies)
        atom_count = len(self._atom_types)
        energies, forces = np.zeros(atom_count + LANES, np.float32), np.zeros((atom_count, 4))
        self._displacements.fill(0)
        kernel.predict_batch(
            self._model, self._tiled_batch, self._workspace, self._displacements, energies, forces
        )
        return Prediction(energies[:atom_count], forces[:, :3].astype(np.float32))

    def backpropagate(self, output_gradients: Prediction) -> Parameters:
        displacements, table, all_buffers = (
            self._displacements,
            self._table_gradients,
            self._buffers.values(),
        )
        table.fill(0)
        for buffers in all_buffers:
            buffers.weights.fill(0)
            buffers.vectors.fill(0)
        coefficients = np.zeros((2, len(displacements) + LANES), np.float32)
        energies, forces = map(np.array, output_gradients)
        frame_scales = np.zeros(self._frame_count + 1)
        kernel.compute_displacements(
            self._tiled_batch.frame_indices,
            energies,
            forces,
            frame_scales,
            displacements,
            coefficients,
        )
        kernel.backpropagate(
            self._model,
            self._tiled_batch,
            self._workspace,
            displacements,
            coefficients,
            table,
            *all_buffers,
        )

        gradients = {"table": self._table_repacker.fill_target([table])}
        for prefix, buffers in self._buffers.items():
            for layer in range(len(buffers.layers)):
                gain = self._gains[f"{prefix}gain{layer}"]
                is_gate_output, width = prefix and layer == len(buffers.layers) - 1, gain.shape[1]
                columns = self._columns[:width] if is_gate_output else slice(width)
                vectors = buffers.vectors[:, layer][..., columns]
                gradients[f"{prefix}weights{layer}"] = buffers.get_layer_weights(layer)[
                    ..., columns
                ]
                gradients[f"{prefix}bias{layer}"] = vectors[:, BIAS]
                gradients[f"{prefix}gain{layer}"] = vectors[:, GAIN] * gain / (gain**2 + 1e-8)
        width = self._shapes["readout"][1]
        return gradients | {"readout": self._buffers[""].vectors[:, -1, READOUT, :width]}

    def _tile_batch(self, batch: Batch) -> kernel.TiledBatch:
        centre, is_real = batch.graph.centre, batch.graph.vectors[:, 0] < 1.5 * self._cutoff
        centre = centre[is_real]
        pairs = np.zeros((len(self._atom_types), 2), np.int64)
        starts = np.flatnonzero(np.diff(centre, prepend=-1))
        pairs[centre[starts]] = np.column_stack([starts, np.diff(starts, append=len(centre))])
        max_pairs = LANES * int(pairs[:, 1].max())
        if max_pairs + 2 * LANES > len(self._workspace.knots):
            self._workspace = kernel.allocate_workspace(
                self._model, len(self._atom_types), max_pairs
            )

        atom_counts = batch.composition.sum(axis=0).astype(int)
        tile_counts = -(-atom_counts // LANES)
        offsets = LANES * concatenate_ranges(np.zeros_like(tile_counts), tile_counts)
        tile_starts = np.repeat(self._type_starts, tile_counts) + offsets
        remaining = np.repeat(atom_counts, tile_counts) - offsets
        return kernel.TiledBatch(
            atom_types=self._atom_types,
            frame_indices=batch.frame_indices,
            tiles=np.column_stack([tile_starts, remaining.clip(max=LANES)]),
            pairs=pairs,
            neighbour=batch.graph.neighbour,
            vectors=batch.graph.vectors,
        )


def _make_index_array(shape: tuple[int, ...]) -> np.ndarray:
    return np.arange(np.prod(shape)).reshape(shape)


def _get_trainable_arrays(model: PackedModel) -> list[np.ndarray]:
    networks = model.network, model.gate_network
    return [model.table, model.readout, *(a for n in networks for a in (n.forward, n.backward))]
