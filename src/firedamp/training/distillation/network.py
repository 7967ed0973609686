"""The teacher network in JAX: equivariant message passing on top of a `compact` descriptor."""

from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from firedamp.potential.basis import apply_quadrupole, compute_harmonics
from firedamp.potential.card import ModelCard
from firedamp.potential.jax.model import (
    PairGraph,
    compute_atomic_moments,
    compute_invariants,
    differentiate_energies,
    initialize_parameters,
)
from firedamp.potential.jax.radial import (
    Parameters,
    compute_envelope,
    compute_gaussian_basis,
    compute_radial_table,
)
from firedamp.training.distillation.teacher import MESSAGE_PATH_COUNT, TeacherArchitecture


class _AtomFeatures(NamedTuple):
    scalars: Any  # [atom, scalar]
    vectors: Any  # [atom, 3, channel]
    quadrupoles: Any  # [atom, 5, channel]


class _PairFeatures(NamedTuple):
    radial_basis: Any  # [pair, basis function], zero at the cut-off
    directions: Any  # [pair, 3, 1] the spherical harmonics of degree 1
    quadrupoles: Any  # [pair, 5, 1] those of degree 2


def initialize_teacher_parameters(
    card: ModelCard, architecture: TeacherArchitecture, seed: list[int]
) -> Parameters:
    """Return random float32 parameters for the descriptor of `card` and the layers above it."""
    parameters, rng = initialize_parameters(card, seed), np.random.default_rng([*seed, 1])
    for name, shape in architecture.get_message_shapes(len(card.elements)).items():
        if name.startswith("weights"):
            scale = (0.5 if "update" in name else 1) / shape[1] ** 0.5
        else:
            scale = 0.04 if name == "readout" else 0
        parameters[name] = rng.normal(0, scale, shape).astype(np.float32)
    return parameters


def compute_teacher_outputs(
    card: ModelCard, parameters: Parameters, graph: PairGraph, type_counts: tuple[int, ...]
) -> tuple[jax.Array, jax.Array]:
    """Return the atomic energies [atom] in eV, and the forces [atom, 3] in eV/Å.

    Args:
        card: The elements and the descriptor.
        parameters: The teacher's trainable arrays.
        graph: The pairs among atoms that are sorted by element.
        type_counts: The number of atoms of each element, padding included.
    """
    table = compute_radial_table(card, parameters)
    energies, forces, _ = differentiate_energies(
        partial(_compute_atomic_energies, card, parameters, table, type_counts), graph
    )
    return energies, forces


def compute_isolated_teacher_outputs(card: ModelCard, parameters: Parameters) -> jax.Array:
    """Return [element] the network's output in eV for an atom without neighbours."""
    type_indices = np.arange(len(card.elements))
    scalars = jax.nn.silu(parameters["bias0"])
    for layer in range(_count_layers(parameters)):
        # Without neighbours, the messages and the products of tensors are all zero.
        normalized = _normalize_softly(scalars, 1)
        scalars += _compute_updates(parameters, layer, type_indices, [normalized])[0]
    return _read_out_energies(parameters, type_indices, scalars)


def _count_layers(parameters: Parameters) -> int:
    return sum(name.startswith("weights_filter") for name in parameters)


def _compute_atomic_energies(
    card: ModelCard,
    parameters: Parameters,
    table: Any,
    type_counts: tuple[int, ...],
    graph: PairGraph,
) -> jax.Array:
    type_indices = np.repeat(np.arange(len(type_counts)), type_counts)
    moments = compute_atomic_moments(card, parameters, table, graph, type_counts)
    descriptors = compute_invariants(card.architecture.descriptor, moments)
    by_element = jnp.split(descriptors, np.cumsum(type_counts[:-1], dtype=int))
    embedded = jnp.concatenate(list(map(jnp.matmul, by_element, parameters["weights0"])))
    atoms = _AtomFeatures(
        scalars=jax.nn.silu(embedded + parameters["bias0"][type_indices]),
        vectors=moments[1].transpose(2, 0, 1) @ parameters["weights_vectors"][0],
        quadrupoles=moments[2].transpose(2, 0, 1) @ parameters["weights_quadrupoles"][0],
    )
    pairs = _describe_pairs(card, graph)
    for layer in range(_count_layers(parameters)):
        atoms = _apply_layer(parameters, layer, type_indices, graph, pairs, atoms)
    pair_term = moments[0][0, -1]
    return _read_out_energies(parameters, type_indices, atoms.scalars) + pair_term


def _describe_pairs(card: ModelCard, graph: PairGraph) -> _PairFeatures:
    architecture: Any = card.architecture
    distances = jnp.linalg.norm(graph.vectors, axis=1, keepdims=True)
    directions = graph.vectors / distances
    radial_basis = compute_gaussian_basis(architecture, distances) * compute_envelope(
        distances, architecture.cutoff
    )
    quadrupoles = jnp.stack(compute_harmonics(*directions.T)[3:8], axis=1)
    return _PairFeatures(radial_basis * (2 / 3), directions[..., None], quadrupoles[..., None])


def _apply_layer(
    parameters: Parameters,
    layer: int,
    type_indices: np.ndarray,
    graph: PairGraph,
    pairs: _PairFeatures,
    atoms: _AtomFeatures,
) -> _AtomFeatures:
    """Pass messages between neighbours, then update each atom from products of its features."""
    normalized = _normalize_softly(atoms.scalars, 1)
    senders = atoms._replace(scalars=normalized, vectors=_normalize_softly(atoms.vectors, (1, 2)))
    received = _sum_messages(parameters, layer, type_indices, graph, pairs, senders)
    vectors = atoms.vectors + received.vectors
    quadrupoles = atoms.quadrupoles + received.quadrupoles

    u, v = (vectors @ weights for weights in _split_weights(parameters, f"vectors{layer}", 2))
    p, q = (quadrupoles @ w for w in _split_weights(parameters, f"quadrupoles{layer}", 2))
    pv = jnp.stack(apply_quadrupole(jnp.unstack(p, axis=1), jnp.unstack(v, axis=1)), axis=1)
    products = jnp.hstack([(u * v).sum(1), (p * q).sum(1), (u * pv).sum(1)])
    inputs = [normalized, received.scalars, 2 * _normalize_softly(products / 2, 1)]
    scalar_update, *gates = _compute_updates(parameters, layer, type_indices, inputs)
    if gates:
        vectors += gates[0][:, None] * u + 0.3 * jnp.tanh(gates[1])[:, None] * pv
    return _AtomFeatures(atoms.scalars + scalar_update, vectors, quadrupoles)


def _sum_messages(
    parameters: Parameters,
    layer: int,
    type_indices: np.ndarray,
    graph: PairGraph,
    pairs: _PairFeatures,
    senders: _AtomFeatures,
) -> _AtomFeatures:
    """Return each atom's sum of messages of degree 0, 1 and 2.

    This splits weights and never an array over pairs: on a CPU, XLA does not vectorize a fusion
    that concatenates, and the gradient of a split is a concatenation.
    """
    sender_weights = _split_weights(parameters, f"sent{layer}", MESSAGE_PATH_COUNT)
    biases = jnp.split(parameters[f"bias_sent{layer}"], MESSAGE_PATH_COUNT, axis=1)
    filters = _split_weights(parameters, f"filter{layer}", MESSAGE_PATH_COUNT)
    # Named by the degree of the neighbour's feature, then that of the message. [pair, channel]
    path_00, path_01, path_02, path_11, path_10 = (
        (senders.scalars @ weights + bias[type_indices])[graph.neighbour]
        * (pairs.radial_basis @ radial_weights)
        for weights, bias, radial_weights in zip(sender_weights, biases, filters, strict=True)
    )
    vectors = senders.vectors[graph.neighbour]
    messages = (
        path_00 + path_10 * (vectors * pairs.directions).sum(axis=1),
        path_01[:, None] * pairs.directions + path_11[:, None] * vectors,
        path_02[:, None] * pairs.quadrupoles,
    )
    return _AtomFeatures(
        *(jax.ops.segment_sum(message, graph.centre, len(type_indices)) for message in messages)
    )


def _compute_updates(
    parameters: Parameters, layer: int, type_indices: np.ndarray, inputs: list[Any]
) -> list[jax.Array]:
    """Return the change in the scalars and, except in the last layer, two gates for the vectors.

    `inputs` are successive blocks of columns of the layer's input. Omitted blocks are zero.
    """
    ends = np.cumsum([block.shape[1] for block in inputs])
    row_blocks = jnp.split(parameters[f"weights_hidden{layer}"][0], ends)[:-1]
    bias = parameters[f"bias_hidden{layer}"][type_indices]
    hidden = jax.nn.silu(sum(map(jnp.matmul, inputs, row_blocks), bias))
    weights, scalar_count = parameters[f"weights_update{layer}"][0], inputs[0].shape[1]
    scalar_weights, gate_weights = jnp.split(weights, [scalar_count], axis=1)
    gates = jnp.split(gate_weights, 2, axis=1) if gate_weights.size else []
    return [hidden @ block for block in (scalar_weights, *gates)]


def _read_out_energies(parameters: Parameters, type_indices: np.ndarray, scalars: Any) -> jax.Array:
    hidden = scalars @ parameters["weights_last"][0] + parameters["bias_last"][type_indices]
    return (jax.nn.silu(hidden) * parameters["readout"][type_indices]).sum(axis=1)


def _split_weights(parameters: Parameters, name: str, count: int) -> list[jax.Array]:
    return jnp.split(parameters[f"weights_{name}"][0], count, axis=1)


def _normalize_softly(values: Any, axis: int | tuple[int, ...]) -> jax.Array:
    """Keep the root mean square over `axis` below 1, and leave small values unchanged."""
    return values * jax.lax.rsqrt(1 + (values**2).mean(axis, keepdims=True))
