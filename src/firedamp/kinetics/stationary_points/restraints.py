"""Harmonic restraints for a batch of geometries, each with its own targets."""

from typing import NamedTuple, Protocol

import numpy as np


class Restraint(Protocol):
    """An added energy of half the sum of squared residuals."""

    def compute_residuals(
        self, positions: np.ndarray, indices: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the residuals [geometry, term] in √eV and the Jacobian [geometry, term, atom, 3].

        Args:
            positions: [geometry, atom, 3] in Å, of part of the batch.
            indices: [geometry] their indices in the whole batch.
        """


class PairDistanceRestraint(NamedTuple):
    """Springs between pairs of atoms.

    Attributes:
        pairs: [pair, 2] atom indices.
        targets: [pair] or [geometry, pair] rest lengths in Å.
        stiffness: In eV/Å².
    """

    pairs: np.ndarray
    targets: np.ndarray
    stiffness: float = 200.0

    def compute_residuals(
        self, positions: np.ndarray, indices: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """See `Restraint.compute_residuals`."""
        first, second = np.reshape(self.pairs, (-1, 2)).T
        targets, scale, terms = np.asarray(self.targets), self.stiffness**0.5, np.arange(len(first))
        vectors = positions[:, first] - positions[:, second]
        lengths = np.linalg.norm(vectors, axis=-1)
        jacobian = np.zeros((len(positions), len(first), *positions.shape[1:]))
        jacobian[:, terms, first] = scale * vectors / lengths[..., None]
        jacobian[:, terms, second] = -jacobian[:, terms, first]
        return scale * (lengths - (targets[indices] if targets.ndim == 2 else targets)), jacobian


class TorsionRestraint(NamedTuple):
    """A spring on the mean of the dihedral angles around one axis of each geometry.

    Unlike a single dihedral angle, the mean does not change when a radical centre inverts.

    Attributes:
        quadruples: [geometry, dihedral, 4] atom indices.
        targets: [geometry, dihedral] in radians.
        stiffness: In eV/rad².
    """

    quadruples: np.ndarray
    targets: np.ndarray
    stiffness: float = 100.0

    def compute_residuals(
        self, positions: np.ndarray, indices: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """See `Restraint.compute_residuals`."""
        atoms, scale = self.quadruples[indices], self.stiffness**0.5 / self.targets.shape[1]
        geometries = np.arange(len(positions))[:, None, None]
        angles, gradients = compute_dihedrals(positions[geometries, atoms])
        jacobian = np.zeros(positions.shape)
        np.add.at(jacobian, (geometries, atoms), scale * gradients)
        residuals = scale * wrap_angles(angles - self.targets[indices]).sum(axis=1)
        return residuals[:, None], jacobian[:, None]


def wrap_angles(angles: np.ndarray) -> np.ndarray:
    """Return `angles` in radians, shifted into [-π, π)."""
    return (angles + np.pi) % (2 * np.pi) - np.pi


def compute_dihedrals(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the dihedral angles [...] of `points` [..., 4, 3], and their gradients [..., 4, 3].

    The formulas are those of Blondel and Karplus, J. Comput. Chem. 17, 1132 (1996).
    """
    first, axis, last = np.moveaxis(np.diff(points, axis=-2), -2, 0)
    normals = np.cross([first, axis], [axis, last])
    length = np.linalg.norm(axis, axis=-1)
    angles = np.arctan2(length * np.vecdot(first, normals[1]), np.vecdot(*normals))
    start, end = normals * (length / np.vecdot(normals, normals).clip(1e-6))[..., None]
    transfer = (
        start * (np.vecdot(first, axis) / length**2)[..., None]
        + end * (np.vecdot(last, axis) / length**2)[..., None]
    )
    return angles, np.stack([-start, start + transfer, -end - transfer, end], axis=-2)
