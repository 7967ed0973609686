"""Conversion of a DeepPot-SE model to DeePMD-kit's serialized form."""

from collections.abc import Sequence
from math import ceil, pi
from typing import Any

import numpy as np

from firedamp.potential.architecture import DeepPotSE, Imported, SmoothEdition, unfold_products
from firedamp.potential.card import Member, ModelCard
from firedamp.potential.deepmd.files import Tree
from firedamp.potential.deepmd.importer import has_ambiguous_shortcut
from firedamp.potential.splines import EMBEDDING_SCALE, SWITCH_MEAN, SWITCH_STD
from firedamp.utils.errors import InputError

# Atoms of one element per Å³. Liquid water has 0.067 of H, paraffin 0.08 and graphite 0.113 of C.
_MAX_NUMBER_DENSITY = 0.15
_MIN_SEL = 32  # within a short cut-off, the nearest shells exceed the mean density
_MIN_NEIGHBOUR_DISTANCE = 0.4  # Å; `dp compress` makes its tables down to this distance


def resolve_sel(card: ModelCard, requested: Sequence[int] | None) -> list[int]:
    """Return DeePMD-kit's neighbour limit `sel` for each element of `card`.

    Args:
        card: The metadata of the model to export.
        requested: One limit per element, or one for all. None selects enough for a dense liquid.

    Raises:
        InputError: If DeePMD-kit cannot run the model, or `requested` is invalid for it.
    """
    architecture, type_count = card.architecture, len(card.elements)
    if not isinstance(architecture, SmoothEdition):
        raise InputError(
            f"DeePMD-kit cannot run a {architecture.preset} model. "
            'Make one that it can with `firedamp train` and `preset="deeppot-se"`.'
        )
    sel = (
        None if requested is None else list(requested) * (type_count if len(requested) == 1 else 1)
    )
    if sel is not None and (len(sel) != type_count or min(sel) < 1):
        raise InputError(
            f"`sel` takes a number above zero, or one for each of {', '.join(card.elements)}, "
            f"not {','.join(map(str, requested or ()))}."
        )
    if isinstance(architecture, Imported):
        if sel not in (None, list(architecture.sel)):
            raise InputError(
                "This model came from DeePMD-kit, and its energies depend on its own sel, "
                f"{list(architecture.sel)}. Leave `sel` out."
            )
        return list(architecture.sel)
    max_neighbours = ceil(_MAX_NUMBER_DENSITY * 4 / 3 * pi * architecture.cutoff**3)
    return sel or [max(max_neighbours, _MIN_SEL)] * type_count


def export_tree(card: ModelCard, member: Member, sel: list[int]) -> Tree:
    """Return `member` as a tree for `write_tree`, with the limits `sel` from `resolve_sel`."""
    architecture = card.architecture
    assert isinstance(architecture, DeepPotSE | Imported)
    input_count = architecture.embedding[-1] * architecture.axis
    member = {name: array.astype(float) for name, array in member.items()}
    if not card.imported:
        if architecture.embedding[0] <= 2 or has_ambiguous_shortcut(
            input_count, list(architecture.hidden)
        ):
            raise InputError(
                "DeePMD-kit would add shortcuts between layers of these widths. "
                'Train a model with the default sizes of `preset="deeppot-se"`.'
            )
        member |= _absorb_normalization(member, sum(sel))
    common = {"activation_function": architecture.activation, "precision": "float64"}
    has_gains = any((array != 1).any() for name, array in member.items() if "radial_gain" in name)
    descriptor = common | {
        "type": "se_e2_a",
        "rcut": architecture.cutoff,
        "rcut_smth": architecture.smooth_from,
        "sel": sel,
        "neuron": list(architecture.embedding),
        "axis_neuron": architecture.axis,
        "resnet_dt": has_gains,
        "type_one_side": False,
        "set_davg_zero": not member["means"].any(),
    }
    fitting = common | {"type": "ener", "neuron": list(architecture.hidden), "resnet_dt": True}
    names: Tree = {"type_map": list(card.elements)}
    per_type = np.zeros((1, len(sel), 1))
    model: Tree = names | {
        "@class": "Model",
        "@version": 2,
        "type": "standard",
        "descriptor": descriptor | names | _serialize_descriptor(member, descriptor),
        "fitting": fitting | names | _serialize_fitting(architecture, member, fitting),
        "atom_exclude_types": [],
        "pair_exclude_types": [],
        "rcond": None,
        "preset_out_bias": None,
        "@variables": {"out_bias": per_type, "out_std": per_type + 1},
    }
    return {
        "software": "firedamp",
        "backend": "DPModel",
        "level": card.level,
        "model": model,
        "model_def_script": names | {"descriptor": descriptor, "fitting_net": fitting},
        "@variables": {"min_nbor_dist": np.array(_MIN_NEIGHBOUR_DISTANCE)},
    }


def _absorb_normalization(member: Member, slot_count: int) -> Member:
    """Return arrays for zero means, with which empty slots vanish and `sel` only scales moments."""
    type_count, first_weights = len(member["readout"]), member["radial_weights0"]
    return {
        "means": np.zeros(type_count),
        "spreads": np.full((type_count, 2), SWITCH_STD),
        "radial_bias0": member["radial_bias0"] - first_weights[:, 0] * SWITCH_MEAN / SWITCH_STD,
        "weights0": member["weights0"] * (EMBEDDING_SCALE * SWITCH_STD * slot_count) ** 2,
    }


def _serialize_descriptor(member: Member, settings: Tree) -> Tree:
    type_count, slot_count = len(settings["sel"]), sum(settings["sel"])
    networks = []
    for neighbour, centre in np.ndindex(type_count, type_count):
        pair = centre * type_count + neighbour
        layers = [
            _serialize_layer(
                member[f"radial_weights{k}"][pair],
                member[f"radial_bias{k}"][pair],
                member[f"radial_gain{k}"][pair] if settings["resnet_dt"] else None,
                settings["activation_function"],
            )
            for k in range(len(settings["neuron"]))
        ]
        networks.append(
            _serialize_network("EmbeddingNetwork", 2, settings, layers) | {"bias": True}
        )
    means = member["means"][:, None] * [1, 0, 0, 0]
    return {
        "@class": "Descriptor",
        "@version": 2,
        "embeddings": _serialize_collection("embedding_network", 2, type_count, networks),
        "env_mat": {"rcut": settings["rcut"], "rcut_smth": settings["rcut_smth"]},
        "env_protection": 0.0,
        "exclude_types": [],
        "trainable": True,
        "spin": None,
        "@variables": {
            "davg": means[:, None].repeat(slot_count, axis=1),
            "dstd": member["spreads"][:, None, [0, 1, 1, 1]].repeat(slot_count, axis=1),
        },
    }


def _serialize_fitting(architecture: DeepPotSE | Imported, member: Member, settings: Tree) -> Tree:
    products = unfold_products(member["weights0"], architecture.axis, architecture.embedding[-1])
    type_count, input_count = len(products), architecture.axis * architecture.embedding[-1]
    member = member | {"weights0": products.swapaxes(1, 2).reshape(type_count, input_count, -1)}
    networks = []
    for type_index in range(type_count):
        # DeePMD-kit has gains in residual layers only. Another layer's gain becomes a `scale` of
        # its outputs, which is absorbed by the layers that read them.
        layers, scale = [], np.ones(input_count)
        for k in range(len(architecture.hidden)):
            weights, bias, gain = (
                member[f"{n}{k}"][type_index] for n in ("weights", "bias", "gain")
            )
            idt = gain / scale if architecture.is_residual(k) else None
            layers.append(
                _serialize_layer(scale[:, None] * weights, bias, idt, architecture.activation)
            )
            if idt is None:
                scale = np.where(gain == 0, 1e-12, gain)
        readout = (scale * member["readout"][type_index])[:, None]
        layers.append(
            _serialize_layer(readout, member["readout_bias"][type_index, None], None, "none")
        )
        network = _serialize_network("FittingNetwork", 1, settings, layers)
        networks.append(network | {"out_dim": 1, "bias_out": True})
    unused = dict.fromkeys(["fparam_avg", "fparam_inv_std", "aparam_avg", "aparam_inv_std"])
    return {
        "@class": "Fitting",
        "@version": 2,
        "var_name": "energy",
        "ntypes": type_count,
        "dim_descrpt": input_count,
        "dim_out": 1,
        "mixed_types": False,
        "numb_fparam": 0,
        "numb_aparam": 0,
        "atom_ener": [],
        "exclude_types": [],
        "nets": _serialize_collection("fitting_network", 1, type_count, networks),
        "@variables": {"bias_atom_e": member["atom_energies"][:, None], **unused},
    }


def _serialize_collection(
    network_type: str, dimensions: int, type_count: int, networks: list[Tree]
) -> Tree:
    return {
        "@class": "NetworkCollection",
        "@version": 1,
        "ndim": dimensions,
        "ntypes": type_count,
        "network_type": network_type,
        "networks": networks,
    }


def _serialize_network(class_name: str, version: int, settings: Tree, layers: list[Tree]) -> Tree:
    shared = {
        key: settings[key] for key in ("neuron", "activation_function", "resnet_dt", "precision")
    }
    input_count = len(layers[0]["@variables"]["w"])
    return shared | {
        "@class": class_name,
        "@version": version,
        "in_dim": input_count,
        "layers": layers,
    }


def _serialize_layer(weights: np.ndarray, bias: np.ndarray, idt: Any, activation: str) -> Tree:
    return {
        "@class": "Layer",
        "@version": 1,
        "bias": True,
        "use_timestep": idt is not None,
        "activation_function": activation,
        "resnet": activation != "none",
        "precision": "float64",
        "@variables": {"w": weights, "b": bias, "idt": idt},
    }
