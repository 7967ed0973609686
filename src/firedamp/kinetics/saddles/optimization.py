"""Eigenvector following from a guess to a first-order saddle point."""

import numpy as np

from firedamp.kinetics.saddles.coordinates import build_bond_coordinate, compute_distance_ratios
from firedamp.kinetics.saddles.mappings import AtomMapping
from firedamp.kinetics.stationary_points.surface import PotentialSurface
from firedamp.kinetics.stationary_points.vibrations import compute_internal_basis

_MAX_ITERATIONS = 60
_FORCE_TOLERANCE = 1e-3  # eV/Å
_MAX_AMPLITUDE = 0.15  # Å, of the step along one mode
_MAX_CONVEX_ITERATIONS = 12  # in a row, before a search is abandoned
_SOFT_CURVATURE = 0.5  # eV/Å²; softer modes are ranked by their overlap alone
_FLAT_CURVATURE = 0.02  # eV/Å²; a free rotor's curvature has either sign
_MIN_OVERLAP = 0.1  # of the imaginary mode with the change of the reacting bonds
# In bond radii. A longer reacting bond has dissociated. Where three or more change at once, the
# second limit applies: a bond beyond it is no part of the step.
_MAX_DISTANCE_RATIO, _MAX_CONCERTED_RATIO = 2.4, 1.95


def follow_eigenvector(
    surface: PotentialSurface, mapping: AtomMapping, positions: np.ndarray
) -> np.ndarray | None:
    """Return the saddle point [atom, 3] that is reached from `positions` in Å, or None.

    Each step goes uphill along the soft mode that most changes the reacting bonds of `mapping`,
    and downhill along all others (Wales, J. Chem. Phys. 101, 3750, 1994).
    """
    numbers, coordinate = np.array(mapping.numbers), build_bond_coordinate(mapping)
    max_ratio = _MAX_CONCERTED_RATIO if len(coordinate.pairs) > 2 else _MAX_DISTANCE_RATIO
    convex_count = 0
    for _ in range(_MAX_ITERATIONS):
        forces = surface.evaluate(numbers, positions)[1]
        ratios = compute_distance_ratios(mapping.numbers, positions)[*coordinate.pairs.T]
        if not np.isfinite(forces).all() or ratios.max() > max_ratio:
            return None
        basis = compute_internal_basis(np.ones(len(numbers)), positions)
        hessian = surface.compute_hessian(numbers, positions)
        curvatures, vectors = np.linalg.eigh(basis.T @ hessian @ basis)
        modes, direction = basis @ vectors, coordinate.evaluate(positions[None])[1].ravel()
        overlaps = abs(direction @ modes) / np.linalg.norm(direction)
        is_barrier = (curvatures < -_FLAT_CURVATURE) & (overlaps > _MIN_OVERLAP)
        followed = np.argmax(
            is_barrier + overlaps * _SOFT_CURVATURE / curvatures.clip(_SOFT_CURVATURE)
        )
        convex_count = 0 if is_barrier[followed] else convex_count + 1
        slopes = forces.ravel() @ modes
        amplitudes = 2 * slopes / (abs(curvatures) + np.hypot(curvatures, 2 * slopes))
        amplitudes[followed] *= -1
        if convex_count > _MAX_CONVEX_ITERATIONS:
            return None
        if abs(forces).max() < _FORCE_TOLERANCE:
            is_unstable = curvatures < -_FLAT_CURVATURE
            is_unstable[followed] = False
            if not is_unstable.any():
                return positions if is_barrier[followed] else None
            amplitudes[is_unstable] = _MAX_AMPLITUDE  # leave a saddle point of higher order
        step = modes @ amplitudes.clip(-_MAX_AMPLITUDE, _MAX_AMPLITUDE)
        positions = positions + step.reshape(-1, 3)
    return None
