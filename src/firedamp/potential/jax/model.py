"""The reference implementation in JAX. Training fits it, and the kernels are tested against it."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from ase import Atoms

from firedamp.geometry.neighbours import find_pairs
from firedamp.potential import basis
from firedamp.potential.architecture import (
    INNER_RADIUS,
    LAYER_ARRAYS,
    Compact,
    Descriptor,
    get_network_shapes,
    get_product_indices,
    get_radial_shapes,
)
from firedamp.potential.card import Member, ModelCard
from firedamp.potential.jax.compilation import jit_compile
from firedamp.potential.jax.radial import Parameters, compute_radial_table


class PairGraph(NamedTuple):
    """The pairs among atoms that are sorted by element. Pairs beyond the cut-off are padding."""

    vectors: Any  # [pair, 3] from centre to neighbour, in Å
    centre: Any  # [pair]
    neighbour: Any  # [pair]


def initialize_parameters(card: ModelCard, seed: int | list[int]) -> Parameters:
    """Return random float32 parameters for `card`, reproducible from `seed`."""
    architecture = card.architecture
    is_compact = isinstance(architecture, Compact)
    rng = np.random.default_rng(seed)
    parameters = {}
    for name, shape in get_trainable_shapes(card).items():
        if "bias" in name:
            value = rng.normal(size=shape) * (1.0 if "radial" in name and not is_compact else 0.1)
        elif "gain" in name:
            is_half_gain = "gate" in name or architecture.is_residual(int(name[4:]))
            value = np.full(shape, 0.5 if is_half_gain else 1.0)
        else:
            value = rng.normal(size=shape) / np.sqrt(shape[1])
        parameters[name] = value.astype(np.float32)
    parameters["readout"] *= 0.3
    return parameters


def get_trainable_shapes(card: ModelCard) -> dict[str, tuple[int, ...]]:
    """Return the name and shape of every trainable array."""
    element_count = len(card.elements)
    return get_radial_shapes(card.architecture, element_count) | get_network_shapes(
        card.architecture, element_count
    )


def freeze_parameters(
    card: ModelCard, parameters: Parameters, atom_energies: np.ndarray | None = None
) -> Member:
    """Tabulate the radial networks of `parameters`, and return the arrays of a model file.

    Args:
        card: The model's metadata.
        parameters: The trainable arrays.
        atom_energies: The energies [element] of the isolated atoms, in eV. None gives zeros.
    """
    if atom_energies is None:
        atom_energies = np.zeros(len(card.elements))
    table, isolated_outputs = _compile_tabulation()(card, parameters)
    frozen = {name: parameters[name] for name in get_trainable_shapes(card)}
    frozen |= {"table": table, "readout_bias": -np.asarray(isolated_outputs)}
    arrays = {name: np.array(value, np.float32) for name, value in frozen.items()}
    for type_index, element in enumerate(card.elements):  # zero unused neurons, to compress
        inputs = card.architecture.descriptor.feature_count
        for layer, width in enumerate(card.architecture.get_layer_widths(element)):
            weights = arrays[f"weights{layer}"][type_index]
            weights[inputs:], weights[:, width:], inputs = 0, 0, width
    return arrays | {"atom_energies": np.asarray(atom_energies, np.float64)}


@cache
def _compile_tabulation() -> Callable[..., Any]:
    """Without `jit`, JAX would compile dozens of operations one by one."""
    return jit_compile(_compute_table_and_isolated_outputs, static_argnums=0)


def _compute_table_and_isolated_outputs(card: ModelCard, parameters: Parameters) -> tuple[Any, Any]:
    return compute_radial_table(card, parameters), compute_isolated_outputs(card, parameters)


def compute_isolated_outputs(card: ModelCard, parameters: Parameters) -> jax.Array:
    """Return the network output [element] in eV for an atom with no neighbours."""
    zero_features = jnp.zeros((1, card.architecture.descriptor.feature_count))
    type_indices = range(len(card.elements))
    return jnp.concatenate(
        [
            _apply_energy_network(card, parameters, type_index, zero_features)
            for type_index in type_indices
        ]
    )


def compute_atomic_energies(
    card: ModelCard, parameters: Parameters, table: Any, graph: PairGraph, counts: tuple[int, ...]
) -> jax.Array:
    """Return each atom's network output plus its pair term, [atom] in eV.

    Args:
        card: The model's metadata.
        parameters: The trainable arrays.
        table: The spline coefficients from `compute_radial_table`.
        graph: The pairs.
        counts: The number of atoms of each element.
    """
    descriptor = card.architecture.descriptor
    moments = compute_atomic_moments(card, parameters, table, graph, counts)
    if card.imported:
        moments[0] += parameters["lone_moments"][np.repeat(np.arange(len(counts)), counts)].T
    features = compute_invariants(descriptor, moments)
    energies = _apply_by_element(partial(_apply_energy_network, card, parameters), features, counts)
    return energies + moments[0][0, -1] if descriptor.pair_term else energies


def compute_atomic_moments(
    card: ModelCard, parameters: Parameters, table: Any, graph: PairGraph, counts: tuple[int, ...]
) -> list[jax.Array]:
    """Return each degree's moments [m, channel, atom]. See `compute_atomic_energies`."""
    atom_types = jnp.asarray(np.repeat(np.arange(len(counts)), counts))
    distances = jnp.linalg.norm(graph.vectors, axis=1)
    pair_types = atom_types[graph.centre] * len(counts) + atom_types[graph.neighbour]
    radial = _interpolate_table(card, table, pair_types, distances)
    descriptor = card.architecture.descriptor
    if descriptor.gated:
        radial, inputs = jnp.split(radial, [descriptor.moment_column_count], axis=1)
        sums = jax.ops.segment_sum(inputs, graph.centre, len(atom_types))
        gates = _apply_by_element(partial(_apply_gate_network, card, parameters), sums, counts)
        radial += radial * gates[graph.neighbour]
    return _sum_moments(
        descriptor, radial, graph.vectors / distances[:, None], graph, len(atom_types)
    )


def compute_energies_and_gradients(
    card: ModelCard, parameters: Parameters, table: Any, graph: PairGraph, counts: tuple[int, ...]
) -> tuple[jax.Array, jax.Array, jax.Array]:
    """Apply `differentiate_energies` to `compute_atomic_energies` with these arguments."""
    return differentiate_energies(
        partial(compute_atomic_energies, card, parameters, table, counts=counts), graph
    )


def differentiate_energies(
    energy_function: Callable[[PairGraph], jax.Array], graph: PairGraph
) -> tuple[jax.Array, jax.Array, jax.Array]:
    """Evaluate `energy_function` on `graph`, and differentiate the total energy.

    Returns:
        The energies [atom] in eV, the forces [atom, 3] in eV/Å, and the gradient [pair, 3] with
        respect to `graph.vectors`.
    """
    energies, pull_back = jax.vjp(
        lambda v: energy_function(graph._replace(vectors=v)), graph.vectors
    )
    (gradients,) = pull_back(jnp.ones_like(energies))
    forces = jnp.zeros((len(energies), 3), gradients.dtype)
    forces = forces.at[graph.centre].add(gradients).at[graph.neighbour].add(-gradients)
    return energies, forces, gradients


_compute_energies_and_gradients_jit = jax.jit(compute_energies_and_gradients, static_argnums=(0, 4))


def evaluate_reference(
    card: ModelCard, member: Member, atoms: Atoms
) -> tuple[float, np.ndarray, np.ndarray]:
    """Return the energy (eV), forces [atom, 3] (eV/Å) and virial [3, 3] (eV) in float64. Slow."""
    atom_types = card.get_atom_types(atoms.numbers)
    order = np.argsort(atom_types, kind="stable")
    centre, neighbour, float32_vectors = find_pairs(atoms[order], card.architecture.cutoff)
    positions = atoms.positions[order]
    vectors = positions[neighbour] - positions[centre]
    cell = atoms.cell.array * atoms.pbc[:, None]
    vectors += ((float32_vectors - vectors) @ np.linalg.pinv(cell)).round() @ cell
    counts = tuple(np.bincount(atom_types, minlength=len(card.elements)).tolist())
    with jax.enable_x64():
        parameters = {name: jnp.asarray(value, float) for name, value in member.items()}
        graph = PairGraph(vectors, centre, neighbour)
        energies, forces, gradients = jax.device_get(
            _compute_energies_and_gradients_jit(
                card, parameters, parameters["table"], graph, counts
            )
        )
    offsets = member["atom_energies"] + member["readout_bias"]
    return (
        energies.sum() + offsets[atom_types].sum(),
        forces[np.argsort(order)],
        -vectors.T @ gradients,
    )


def _interpolate_table(card: ModelCard, table: Any, pair_types: Any, distances: Any) -> jax.Array:
    """Return the radial functions [pair, column]."""
    intervals = card.architecture.intervals
    knot_coordinate = (distances - INNER_RADIUS) / card.architecture.spacing
    clamped = jnp.where(knot_coordinate < 0, 0, jnp.minimum(knot_coordinate, intervals))
    knot = jnp.minimum(jnp.floor(clamped), intervals - 1).astype(jnp.int32)
    extrapolation = jnp.where(knot_coordinate < 0, knot_coordinate, 0)
    weights = jnp.stack(basis.compute_spline_weights(clamped - knot), axis=1)
    weights += extrapolation[:, None] * np.array(basis.compute_spline_derivatives(0.0))
    # One gather of four rows is much faster to differentiate than four gathers.
    windows = jnp.stack([table[:, shift : shift + intervals] for shift in range(4)], axis=2)
    rows = windows.reshape(-1, 4, table.shape[-1])[pair_types * intervals + knot]
    return (weights[:, :, None] * rows).sum(axis=1)


def _sum_moments(
    descriptor: Descriptor, radial: Any, directions: Any, graph: PairGraph, atom_count: int
) -> list[jax.Array]:
    harmonics = jnp.stack(
        [jnp.ones(len(directions)), *basis.compute_harmonics(*directions.T)], axis=1
    )
    moments = []
    for l, (start, size) in enumerate(descriptor.channels):
        terms = harmonics[:, l * l : (l + 1) ** 2, None] * radial[:, None, start : start + size]
        # XLA cannot fuse across a matrix product. Without one, it computes the gradient of the
        # invariants again for every pair, which doubles the time of a training step.
        summed = jax.ops.segment_sum(terms, graph.centre, atom_count) @ np.eye(
            size, dtype=np.float32
        )
        moments.append(summed.transpose(1, 2, 0))
    return moments


def compute_invariants(descriptor: Descriptor, moments: list[jax.Array]) -> jax.Array:
    """Return the features [atom, feature] from each degree's `moments` [m, channel, atom]."""
    # With atoms last, these are long vector operations; batched small matrices are slow on a CPU.
    features = [moments[0][0, : descriptor.scalars]]
    for products in descriptor.products:
        stop_degree = round((products.first_harmonic + products.components) ** 0.5)
        stacked = jnp.concatenate(moments[products.degree : stop_degree])
        features.append(
            _select_distinct_products(
                (stacked[:, : products.axis, None] * stacked[:, None]).sum(axis=0)
            )
        )
    if descriptor.cubic:
        vectors, quadrupoles = (moment[:, : descriptor.cubic] for moment in moments[1:3])
        outer = jnp.stack(
            basis.compute_quadrupole(tuple(vectors[:, :, None]), tuple(vectors[:, None]))
        )
        features.append(
            (quadrupoles[:, :, None] * _select_distinct_products(outer)[:, None]).sum(axis=0)
        )
    return jnp.concatenate([part.reshape(-1, part.shape[-1]) for part in features]).T


def _select_distinct_products(products: jax.Array) -> jax.Array:
    """Reduce `products` [..., a, b, atom] to those with b >= a: [..., product, atom]."""
    *outer, axis, channel_count, atom_count = products.shape
    return products.reshape(*outer, -1, atom_count)[
        ..., get_product_indices(axis, channel_count), :
    ]


def _apply_by_element(
    network: Callable[[int, Any], jax.Array], inputs: jax.Array, counts: tuple[int, ...]
) -> jax.Array:
    parts = jnp.split(inputs, np.cumsum(counts[:-1], dtype=int))
    return jnp.concatenate([network(type_index, part) for type_index, part in enumerate(parts)])


def _apply_gate_network(
    card: ModelCard, parameters: Parameters, type_index: int, hidden: Any
) -> jax.Array:
    """Return the gates [atom, column]. The pair term is ungated, to keep its ZBL repulsion."""
    descriptor, depth = card.architecture.descriptor, len(card.architecture.gate_sizes) - 1
    for layer in range(depth):
        weights, bias, gain = (
            parameters[f"gate_{name}{layer}"][type_index] for name in LAYER_ARRAYS
        )
        hidden = hidden @ weights + bias
        hidden = gain * (jax.nn.silu(hidden) if layer < depth - 1 else hidden)
    return hidden.at[:, descriptor.channels[0].size - 1].set(0)


def _apply_energy_network(
    card: ModelCard, parameters: Parameters, type_index: int, features: Any
) -> jax.Array:
    architecture = card.architecture
    activation = {"silu": jax.nn.silu, "tanh": jnp.tanh}[architecture.activation]
    hidden = features
    for layer, width in enumerate(architecture.get_layer_widths(card.elements[type_index])):
        weights, bias, gain = (
            parameters[f"{n}{layer}"][type_index][..., :width] for n in LAYER_ARRAYS
        )
        output = gain * activation(hidden @ weights[: hidden.shape[1]] + bias)
        hidden = hidden + output if architecture.is_residual(layer) else output
    return hidden @ parameters["readout"][type_index][: hidden.shape[1]]
