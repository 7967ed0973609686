"""The radial functions of each preset, in JAX. They are evaluated only at the spline knots."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from ase.data import atomic_numbers, covalent_radii

from firedamp.potential.architecture import Compact, DeepPotSE
from firedamp.potential.card import ModelCard
from firedamp.potential.splines import (
    EMBEDDING_SCALE,
    SWITCH_MEAN,
    SWITCH_STD,
    compute_spline_coefficients,
    compute_switch,
    get_sample_radii,
)

type Parameters = dict[str, Any]

# The universal screened repulsion of Ziegler, Biersack and Littmark (1985).
_COULOMB = 14.399645  # eV Å
_ZBL_LENGTH, _ZBL_POWER = 0.4685, 0.23
_ZBL_TERMS = ((0.18175, 3.1998), (0.50986, 0.94229), (0.28022, 0.4029), (0.02817, 0.20162))
_ZBL_CUTOFF_RATIO = 1.1  # cut-off over the sum of the covalent radii


def compute_radial_table(card: ModelCard, parameters: Parameters) -> jax.Array:
    """Return the B-spline coefficients [centre × neighbour element, knot, column]."""
    architecture, radii = card.architecture, get_sample_radii(card.architecture)
    if isinstance(architecture, Compact):
        return compute_spline_coefficients(
            _compute_compact_functions(architecture, card.elements, parameters, radii)
        )
    assert isinstance(architecture, DeepPotSE), "an imported model has no trainable radial table"
    return compute_spline_coefficients(_compute_deeppot_functions(architecture, parameters, radii))


def _apply_linear_layer(parameters: Parameters, index: int, inputs: Any) -> jax.Array:
    return (
        inputs @ parameters[f"radial_weights{index}"] + parameters[f"radial_bias{index}"][:, None]
    )


def _compute_deeppot_functions(
    architecture: DeepPotSE, parameters: Parameters, radii: np.ndarray
) -> jax.Array:
    s = compute_switch(architecture, radii)
    hidden = jnp.asarray((s - SWITCH_MEAN) / SWITCH_STD)
    for index, width in enumerate(architecture.embedding):
        output = jnp.tanh(_apply_linear_layer(parameters, index, hidden))
        copies, remainder = divmod(width, hidden.shape[-1])
        hidden = output + jnp.tile(hidden, copies) if copies <= 2 and not remainder else output
    return hidden * (EMBEDDING_SCALE * s)


def _compute_compact_functions(
    architecture: Compact, elements: tuple[str, ...], parameters: Parameters, radii: np.ndarray
) -> jax.Array:
    descriptor = architecture.descriptor
    is_gate_input = np.arange(descriptor.column_count) >= descriptor.moment_column_count
    cutoffs = architecture.cutoff * np.where(is_gate_input, architecture.gate_reach, 1)
    basis = compute_gaussian_basis(architecture, radii[:, None])
    envelopes = compute_envelope(radii[:, None], cutoffs)
    values = (
        _apply_linear_layer(parameters, 1, jax.nn.silu(_apply_linear_layer(parameters, 0, basis)))
        * envelopes
    )
    pair_column = architecture.channels[0]
    return values.at[:, :, pair_column].add(0.5 * compute_zbl_repulsion(elements, radii))


def compute_gaussian_basis(architecture: Compact, radii: Any) -> Any:
    """Return Gaussians [radius, radial_basis] at `radii` [radius, 1] in Å.

    They are evenly spaced in exp(-r / 1.6 Å), so they are densest at bond lengths.
    """
    xp = radii.__array_namespace__()
    ends = np.exp(-architecture.cutoff / 1.6), np.exp(-0.55 / 1.6)
    centres, step = np.linspace(ends[0], ends[1], architecture.radial_basis, retstep=True)
    return 2 * xp.exp(-(((xp.exp(-radii / 1.6) - centres) / (1.5 * step)) ** 2))


def compute_envelope(radii: Any, cutoff: Any) -> Any:
    """Return a weight at `radii` (Å) that damps the many distant neighbours, zero at `cutoff`."""
    xp = radii.__array_namespace__()
    reduced = xp.minimum(radii / cutoff, 1)
    return 3 * xp.exp(-0.45 * radii) * (1 - reduced) ** 2 * (1 - reduced**8)


def compute_zbl_repulsion(elements: tuple[str, ...], radii: np.ndarray) -> np.ndarray:
    """Return the ZBL energy [element pair, radius] in eV, switched off just beyond bond length."""
    z = np.array([atomic_numbers[element] for element in elements])
    first, second = np.repeat(z, len(z))[:, None], np.tile(z, len(z))[:, None]
    reduced = radii * (first**_ZBL_POWER + second**_ZBL_POWER) / _ZBL_LENGTH
    screening = sum(weight * np.exp(-rate * reduced) for weight, rate in _ZBL_TERMS)
    cutoff = _ZBL_CUTOFF_RATIO * (covalent_radii[first] + covalent_radii[second])
    return _COULOMB * first * second / radii * screening * (1 - (radii / cutoff) ** 2).clip(0) ** 3
