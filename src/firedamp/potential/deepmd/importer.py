"""Conversion of a DeePMD-kit model to firedamp's arrays.

DeePMD-kit gives each atom `sel` neighbour slots and normalises all of them, including empty ones.
So the moments are a constant for all slots empty, plus each neighbour's change to one slot. The
constant is the array `lone_moments`, and the changes are tabulated.
"""

from collections.abc import Iterator
from itertools import pairwise
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
from ase.data import chemical_symbols
from pydantic import ValidationError
from scipy.special import expit
from threadpoolctl import threadpool_limits

from firedamp.potential.architecture import INNER_RADIUS, Imported, fold_products
from firedamp.potential.card import Member, ModelCard
from firedamp.potential.deepmd.files import Tree, read_tree, translate_read_errors
from firedamp.potential.splines import compute_spline_coefficients, compute_switch, get_sample_radii
from firedamp.utils.errors import InputError, translate_errors

_SPACING = 0.01  # Å between knots; with less, rounding errors dominate the derivatives
_ACTIVATIONS: dict[str, Any] = {"tanh": np.tanh, "silu": lambda x: x * expit(x)}
# For each part of a model: the latest supported version, and the settings that must be off.
_MAX_VERSIONS = {"model": 2, "descriptor": 3, "fitting": 5}
_UNSUPPORTED_SETTINGS = {
    "model": {
        "atom_exclude_types": "excluded atom types",
        "pair_exclude_types": "excluded pairs of types",
    },
    "descriptor": {
        "exclude_types": "excluded pairs of types",
        "env_protection": "a softened 1/r",
        "spin": "spins",
    },
    "fitting": {
        "numb_fparam": "frame parameters",
        "numb_aparam": "atomic parameters",
        "dim_case_embd": "a case embedding",
        "exclude_types": "excluded atom types",
        "mixed_types": "one fitting network for all types",
        "tot_ener_zero": "a total energy of zero",
        "vacuum_ref": "energies relative to isolated atoms",
    },
}


def import_arrays(path: Path) -> tuple[ModelCard, dict[str, np.ndarray]]:
    """Read the DeePMD-kit model file `path` as a card and arrays [1, ...] of one member.

    Raises:
        InputError: If the file is damaged, or the model uses an unsupported feature.
    """
    tree = read_tree(path)
    with translate_read_errors(path):
        model = tree["model"]
        if unsupported := list(dict.fromkeys(_list_unsupported_features(model))):
            raise InputError(
                f"{path} needs what firedamp lacks: {', '.join(unsupported)}. "
                "Give a plain se_e2_a energy model, or `firedamp train` one on the same data."
            )
        card = _build_card(path, model, str(tree.get("level", "unknown")))
        with threadpool_limits(1), np.errstate(all="ignore"):  # validation rejects NaN later
            member = _build_member(card, model)
    return card, {name: array[None] for name, array in member.items()}


def _list_unsupported_features(model: Tree) -> Iterator[str]:
    if model.get("type", "standard") != "standard":
        yield f"the model type {model['type']}"
        return
    descriptor, fitting = model["descriptor"], model["fitting"]
    if descriptor["type"] not in ("se_e2_a", "se_a"):
        yield f"the descriptor {descriptor['type']}"
        return
    if fitting["type"] != "ener":
        yield f"the fitting type {fitting['type']}"
        return
    for name, part in {"model": model, "descriptor": descriptor, "fitting": fitting}.items():
        if part.get("@version", 1) > _MAX_VERSIONS[name]:
            yield f"version {part['@version']} of the {name}'s layout"
        yield from (
            f"{description} ({key})"
            for key, description in _UNSUPPORTED_SETTINGS[name].items()
            if part.get(key)
        )
    if descriptor["env_mat"].get("use_exp_switch"):
        yield "an exponential switch (use_exp_switch)"
    activations = sorted({part["activation_function"].lower() for part in (descriptor, fitting)})
    if len(activations) > 1 or activations[0] not in _ACTIVATIONS:
        yield f"the activation {' with '.join(activations)}"
    if has_ambiguous_shortcut(fitting["dim_descrpt"], fitting["neuron"]):
        yield f"the fitting network {fitting['neuron']} on {fitting['dim_descrpt']} inputs"
    means, stds = (descriptor["@variables"][name] for name in ("davg", "dstd"))
    if (
        means[..., 1:].any()
        or np.ptp(means[..., 0], axis=1).any()
        or np.ptp(stds[..., 0], axis=1).any()
        or np.ptp(stds[..., 1:], axis=(1, 2)).any()
    ):
        yield "statistics (davg, dstd) that differ by slot or direction"


def has_ambiguous_shortcut(inputs: int, hidden: list[int]) -> bool:
    """Return whether a fitting network has a shortcut on which DeePMD-kit's backends disagree."""
    return hidden[:1] == [inputs] or any(b == 2 * a for a, b in pairwise([inputs, *hidden]))


def _build_card(path: Path, model: Tree, level: str) -> ModelCard:
    descriptor, fitting, type_map = model["descriptor"], model["fitting"], model["type_map"] or []
    if not type_map or len(set(type_map) & set(chemical_symbols[1:])) != len(type_map):
        raise InputError(
            f"The type_map of {path} is {type_map}, and firedamp needs a different element for "
            "each type. Put their symbols there: a .yaml model can be edited."
        )
    with translate_errors(
        f"firedamp cannot run {path}", "Give a model of the usual sizes.", (ValidationError,)
    ):
        architecture = Imported(
            cutoff=descriptor["rcut"],
            smooth_from=descriptor["rcut_smth"],
            intervals=ceil((descriptor["rcut"] - INNER_RADIUS) / _SPACING),
            embedding=descriptor["neuron"],
            axis=descriptor["axis_neuron"],
            hidden=fitting["neuron"],
            activation=fitting["activation_function"].lower(),
            sel=descriptor["sel"],
        )
        return ModelCard(elements=tuple(type_map), architecture=architecture, level=level)


def _build_member(card: ModelCard, model: Tree) -> Member:
    architecture, type_count = card.architecture, len(card.elements)
    assert isinstance(architecture, Imported)
    descriptor, fitting = model["descriptor"], model["fitting"]
    # The centre's type varies fastest in DeePMD-kit, and the neighbour's in firedamp.
    centre, neighbour = np.divmod(np.arange(type_count**2), type_count)
    network_indices = neighbour if descriptor["type_one_side"] else centre + type_count * neighbour
    embedding = _stack_layers(
        [descriptor["embeddings"]["networks"][network_index] for network_index in network_indices]
    )
    *hidden, output_layer = _stack_layers(fitting["nets"]["networks"])
    means, stds = (descriptor["@variables"][name][:, 0] for name in ("davg", "dstd"))
    member = {"means": means[:, 0], "spreads": stds[:, :2]}
    for prefix, layers in ("radial_", embedding), ("", hidden):
        for index, layer in enumerate(layers):
            member |= {f"{prefix}{name}{index}": array for name, array in layer.items()}
    member |= _tabulate_embedding(
        architecture, embedding, member["means"][centre], member["spreads"][centre]
    )

    # DeePMD-kit's inputs are the products [channel, axis].
    products = hidden[0]["weights"].reshape(
        type_count, architecture.embedding[-1], architecture.axis, -1
    )
    member["weights0"] = fold_products(products.swapaxes(1, 2))
    member["readout"] = output_layer["weights"][..., 0]

    def compute_output(moments: np.ndarray) -> np.ndarray:
        inputs = (moments[:, :, None] * moments[:, None, : architecture.axis]).reshape(
            type_count, 1, -1
        )
        return (_apply_layers(architecture, hidden, inputs)[:, 0] * member["readout"]).sum(axis=1)

    isolated, offset = compute_output(member["lone_moments"]), output_layer["bias"][:, 0].copy()
    # For a type with `atom_ener`, DeePMD-kit subtracts the network's output for zero input.
    fixed_types = [
        type_index
        for type_index, energy in enumerate(fitting.get("atom_ener") or [])
        if energy is not None
    ]
    offset[fixed_types] = -compute_output(0 * member["lone_moments"])[fixed_types]
    offset += fitting["@variables"]["bias_atom_e"].reshape(type_count)
    if (out_bias := model.get("@variables", {}).get("out_bias")) is not None:
        offset += out_bias.reshape(type_count)
    member["readout_bias"] = -isolated
    float32_arrays = {name: array.astype(np.float32) for name, array in member.items()}
    return float32_arrays | {"atom_energies": isolated + offset}


def _stack_layers(networks: list[Tree]) -> list[dict[str, np.ndarray]]:
    """Return each layer's arrays, stacked over `networks`."""
    layers = []
    for same_depth in zip(*(network["layers"] for network in networks), strict=True):
        variables = [layer["@variables"] for layer in same_depth]
        weights = np.array([layer_variables["w"] for layer_variables in variables], float)
        bias, gain = np.zeros_like(weights[:, 0]), np.ones_like(weights[:, 0])
        for index, layer_variables in enumerate(variables):
            for array, name in (bias, "b"), (gain, "idt"):
                if layer_variables.get(name) is not None:
                    array[index] = np.ravel(layer_variables[name])
        layers.append({"weights": weights, "bias": bias, "gain": gain})
    return layers


def _apply_layers(
    architecture: Imported, layers: list[dict[str, np.ndarray]], x: Any
) -> np.ndarray:
    """Return the last layer's outputs for the inputs `x` [network, sample, input]."""
    for layer in layers:
        y = _ACTIVATIONS[architecture.activation](x @ layer["weights"] + layer["bias"][:, None])
        y *= layer["gain"][:, None]
        copies, remainder = divmod(y.shape[2], x.shape[2])
        x = y + np.tile(x, copies) if copies <= 2 and not remainder else y
    return x


def _tabulate_embedding(
    architecture: Imported,
    embedding: list[dict[str, np.ndarray]],
    means: np.ndarray,
    stds: np.ndarray,
) -> Member:
    """Return the table and `lone_moments`. `means` [pair] and `stds` [pair, l] are the centre's."""
    sel = np.array(architecture.sel)
    # zero at the end, as in an empty slot
    s = compute_switch(architecture, get_sample_radii(architecture))
    x = (s - means[:, None, None]) / stds[:, 0, None, None]
    g = _apply_layers(architecture, embedding, x) / sel.sum()
    scalar, vector = g * x, g * s / stds[:, 1, None, None]
    empty = scalar[:, -1:]
    return {
        "table": compute_spline_coefficients(np.concatenate([scalar - empty, vector], axis=2)),
        "lone_moments": sel @ empty.reshape(len(sel), len(sel), -1),
    }
