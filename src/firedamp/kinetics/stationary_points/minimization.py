"""Minimization of many geometries side by side, and tight convergence of one stationary point."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from firedamp.chemistry.elements import get_bond_radii
from firedamp.kinetics.stationary_points.restraints import Restraint
from firedamp.kinetics.stationary_points.surface import PotentialSurface
from firedamp.kinetics.stationary_points.vibrations import compute_internal_basis

_MAX_STEP = 0.3  # Å, of any coordinate
_MIN_STEP = 1e-6  # Å; a geometry whose step limit is below this has stalled
_ENERGY_NOISE = 2e-5  # eV; a step that raises the energy by less is accepted
_MIN_CURVATURE = 0.01  # eV/Å²; it bounds Newton's step along a free rotation
_NEWTON_TOLERANCE, _ACCEPTED_FORCE = 2e-4, 5e-3  # eV/Å; the target, and the limit if it is missed


class MinimizedBatch(NamedTuple):
    """The result of `minimize_geometries`, with the leading axes of its input."""

    positions: np.ndarray  # [..., atom, 3] Å
    energies: np.ndarray  # [...] eV, without the restraints
    is_converged: np.ndarray  # [...]


def minimize_geometries(
    surface: PotentialSurface,
    numbers: np.ndarray,
    positions: np.ndarray,
    restraints: Sequence[Restraint] = (),
    *,
    tolerance: float = 1e-3,
    max_iterations: int = 300,
) -> MinimizedBatch:
    """Minimize each geometry by BFGS, with one call of `surface` per iteration.

    Args:
        surface: The potential energy surface.
        numbers: [atom] atomic numbers.
        positions: [geometry, atom, 3] or [atom, 3] in Å.
        restraints: Terms that are added to the energy.
        tolerance: The largest force component of a converged geometry, in eV/Å.
        max_iterations: The limit on the calls of `surface`.
    """
    size = 3 * len(numbers)

    def evaluate(coordinates: np.ndarray, indices: np.ndarray) -> tuple[np.ndarray, ...]:
        geometries = coordinates.reshape(len(indices), -1, 3)
        energies, forces = surface.evaluate(numbers, geometries)
        totals, gradients = energies.copy(), -forces.reshape(-1, size)
        for restraint in restraints:
            residuals, jacobian = restraint.compute_residuals(geometries, indices)
            totals += (residuals**2).sum(axis=1) / 2
            gradients += np.einsum("gt,gtax->gax", residuals, jacobian).reshape(-1, size)
        return energies, totals, gradients

    coordinates = np.array(positions, float).reshape(-1, size)
    active = np.arange(len(coordinates))
    energies, totals, gradients = evaluate(coordinates, active)
    inverses = np.linalg.inv(_estimate_hessians(numbers, coordinates, restraints))
    step_limits = np.full(len(coordinates), _MAX_STEP)
    for _ in range(max_iterations):
        is_active = (abs(gradients[active]).max(axis=1) > tolerance) & (
            step_limits[active] > _MIN_STEP
        )
        if not is_active.all():
            active, inverses = active[is_active], inverses[is_active]
        if not len(active):
            break
        steps = -np.matvec(inverses, gradients[active])
        lengths = abs(steps).max(axis=1)
        steps *= np.minimum(step_limits[active] / lengths, 1)[:, None]
        new_energies, new_totals, new_gradients = evaluate(coordinates[active] + steps, active)
        _update_inverses(inverses, steps, np.nan_to_num(new_gradients - gradients[active]))
        is_lower = new_totals < totals[active] + _ENERGY_NOISE
        step_limits[active] = np.where(
            is_lower, np.minimum(2 * step_limits[active], _MAX_STEP), abs(steps).max(axis=1) / 3
        )
        accepted = active[is_lower]
        coordinates[accepted] += steps[is_lower]
        energies[accepted], totals[accepted] = new_energies[is_lower], new_totals[is_lower]
        gradients[accepted] = new_gradients[is_lower]
    is_converged = abs(gradients).max(axis=1) <= tolerance
    shape = np.shape(positions)
    return MinimizedBatch(
        coordinates.reshape(shape), energies.reshape(shape[:-2]), is_converged.reshape(shape[:-2])
    )


def _estimate_hessians(
    numbers: np.ndarray, coordinates: np.ndarray, restraints: Sequence[Restraint]
) -> np.ndarray:
    """Return positive definite Hessians of springs that weaken with the distance of two atoms."""
    count, size = coordinates.shape
    geometries, atoms = coordinates.reshape(count, -1, 3), np.arange(len(numbers))
    vectors = geometries[:, :, None] - geometries[:, None]
    distances, radii = np.linalg.norm(vectors, axis=-1).clip(0.1), get_bond_radii(numbers)
    ratios = (distances / (radii + radii[:, None])).clip(0.85)
    stiffness = 30 * ratios**-4 * (ratios < 2.6)  # eV/Å²: a bond 30, across an angle 4
    scaled = vectors * (np.sqrt(stiffness) / distances)[..., None]
    blocks = -scaled[..., :, None] * scaled[..., None, :]
    blocks[:, atoms, atoms] = 0.5 * np.eye(3) - blocks.sum(axis=2)
    hessians = blocks.swapaxes(2, 3).reshape(count, size, size)
    for restraint in restraints:
        jacobian = restraint.compute_residuals(geometries, np.arange(count))[1]
        jacobian = jacobian.reshape(count, jacobian.shape[1], size)
        hessians += jacobian.mT @ jacobian
    return hessians


def _update_inverses(inverses: np.ndarray, steps: np.ndarray, changes: np.ndarray) -> None:
    """Apply the BFGS update in place, where the gradient's change shows a positive curvature."""
    curvatures = np.vecdot(steps, changes)
    is_positive = curvatures > 1e-3 * np.vecdot(steps, steps)
    weights = (is_positive / np.where(is_positive, curvatures, 1))[:, None]
    products = np.matvec(inverses, changes)
    others = weights * (
        (1 + weights * np.vecdot(changes, products)[:, None]) * steps / 2 - products
    )
    inverses += np.stack([steps, others], axis=2) @ np.stack([others, steps], axis=1)


def converge_stationary_point(
    surface: PotentialSurface,
    numbers: np.ndarray,
    positions: np.ndarray,
    *,
    is_saddle: bool,
    max_iterations: int = 30,
) -> MinimizedBatch:
    """Take Newton steps from `positions` [atom, 3] in Å, which must be near the stationary point.

    The steps go uphill along the lowest mode if `is_saddle`, and downhill along all others.
    """
    for iteration in range(max_iterations + 1):
        energy, forces = surface.evaluate(numbers, positions)
        if abs(forces).max() < _NEWTON_TOLERANCE or iteration == max_iterations:
            break
        basis = compute_internal_basis(np.ones(len(numbers)), positions)
        curvatures, modes = np.linalg.eigh(
            basis.T @ surface.compute_hessian(numbers, positions) @ basis
        )
        amplitudes = forces.ravel() @ basis @ modes / abs(curvatures).clip(_MIN_CURVATURE)
        amplitudes[:is_saddle] *= -1
        positions = positions + (basis @ modes @ amplitudes.clip(-0.1, 0.1)).reshape(-1, 3)
    return MinimizedBatch(positions, energy, np.array(abs(forces).max() < _ACCEPTED_FORCE))
