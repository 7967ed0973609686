"""Tabulation of radial functions as cubic B-splines, for NumPy and JAX arrays."""

from typing import Any

import numpy as np

from firedamp.potential.architecture import INNER_RADIUS, Architecture, SmoothEdition

# These keep the inputs of DeepPot-SE's networks of order one; the weights could absorb them.
SWITCH_MEAN, SWITCH_STD, EMBEDDING_SCALE = 0.1, 0.25, 0.35


def get_sample_radii(architecture: Architecture) -> np.ndarray:
    """Return the radii [intervals + 5] in Å at which `compute_spline_coefficients` needs values."""
    radii = INNER_RADIUS + architecture.spacing * np.arange(-2, architecture.intervals + 3)
    return np.maximum(radii, 0.2 * INNER_RADIUS)


def compute_spline_coefficients(values: Any) -> Any:
    """Convert `values` [pair, sample radius, column] to coefficients [pair, knot, column].

    Coefficient k belongs to the radius INNER_RADIUS + (k - 1) × spacing.
    """
    # With this filter, the spline is accurate to fourth order in the spacing.
    coefficients = (8 * values[:, 1:-1] - values[:, :-2] - values[:, 2:]) / 6
    # With three zero coefficients, the value and two derivatives vanish at the cut-off.
    knot_count = coefficients.shape[1]
    return coefficients * (np.arange(knot_count) < knot_count - 3)[:, None]


def compute_switch(architecture: SmoothEdition, radii: np.ndarray) -> np.ndarray:
    """Return DeepPot-SE's s(r) [radius, 1] in 1/Å: 1/r, switched to zero at the cut-off."""
    fraction = (radii - architecture.smooth_from) / (architecture.cutoff - architecture.smooth_from)
    fraction = fraction.clip(0, 1)
    return ((1 - fraction**3 * (6 * fraction**2 - 15 * fraction + 10)) / radii)[:, None]
