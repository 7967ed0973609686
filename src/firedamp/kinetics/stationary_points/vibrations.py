"""Normal modes, with overall motion, hindered rotors and a reaction coordinate projected out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from ase.data import atomic_masses
from scipy.linalg import null_space

from firedamp.kinetics.stationary_points.constants import HBAR_SQUARED
from firedamp.kinetics.stationary_points.topology import Torsion

# amu Å². Below the first, a molecule is linear within the precision of its geometry. Below the
# second it is quasilinear: its rotation about the axis is no slower than its bending vibration.
_LINEAR_MOMENT, _QUASILINEAR_MOMENT = 1e-4, 0.1


class NormalModes(NamedTuple):
    """The result of `compute_normal_modes`.

    Attributes:
        frequencies: [mode] ħω in eV, ascending; negative for an imaginary frequency.
        displacements: [mode, atom, 3] Cartesian directions of unit length.
        torsional_moments: [torsion] reduced moments of inertia in amu Å². Their product is the
            determinant of the kinetic energy matrix of Kilpatrick and Pitzer.
    """

    frequencies: np.ndarray
    displacements: np.ndarray
    torsional_moments: np.ndarray


def _compute_principal_axes(
    masses: np.ndarray, positions: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the moments [3], the axes [3, 3] as rows, and the centred positions [atom, 3]."""
    centred = positions - masses @ positions / masses.sum()
    second_moments = centred.T * masses @ centred
    moments, axes = np.linalg.eigh(np.trace(second_moments) * np.eye(3) - second_moments)
    return moments, axes.T, centred


def compute_moments_of_inertia(numbers: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Return the principal moments in amu Å²: none for an atom, two if linear, otherwise three."""
    moments = _compute_principal_axes(atomic_masses[numbers], positions)[0]
    return moments[3 if len(numbers) == 1 else int(moments[0] < _QUASILINEAR_MOMENT) :]


def compute_internal_basis(masses: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Return orthonormal mass-weighted directions [3 atom, k] without translation or rotation."""
    moments, axes, centred = _compute_principal_axes(masses, positions)
    rotations = np.cross(axes[moments > _LINEAR_MOMENT, None], centred)
    translations = np.broadcast_to(np.eye(3)[:, None], (3, *positions.shape))
    external = np.concatenate([translations, rotations]) * np.sqrt(masses)[:, None]
    return null_space(external.reshape(len(external), -1))


def _compute_torsion_vectors(
    masses: np.ndarray, positions: np.ndarray, torsions: Sequence[Torsion]
) -> np.ndarray:
    """Return the mass-weighted displacement [torsion, 3 atom] per radian of each top."""
    vectors = np.zeros((len(torsions), *positions.shape))
    for vector, torsion in zip(vectors, torsions, strict=True):
        start, end = positions[list(torsion.axis)]
        top, axis = list(torsion.top), (end - start) / np.linalg.norm(end - start)
        vector[top] = np.cross(axis, positions[top] - end)
    return (vectors * np.sqrt(masses)[:, None]).reshape(len(torsions), positions.size)


def compute_normal_modes(
    numbers: np.ndarray,
    positions: np.ndarray,
    hessian: np.ndarray,
    torsions: Sequence[Torsion] = (),
    tangent: np.ndarray | None = None,
) -> NormalModes:
    """Diagonalize a Hessian in the space that the other degrees of freedom leave.

    Args:
        numbers: [atom] atomic numbers.
        positions: [atom, 3] in Å.
        hessian: [3 atom, 3 atom] in eV/Å².
        torsions: The internal rotations to project out.
        tangent: [atom, 3] the Cartesian direction of a reaction path, to project out too.
    """
    masses = atomic_masses[numbers]
    roots = np.repeat(np.sqrt(masses), 3)
    basis = compute_internal_basis(masses, positions)
    removed = _compute_torsion_vectors(masses, positions, torsions) @ basis
    kinetic_matrix = removed @ removed.T
    moments = kinetic_matrix.diagonal()
    moments = moments * (np.linalg.det(kinetic_matrix) / moments.prod()) ** (
        1 / max(len(moments), 1)
    )
    if tangent is not None:
        removed = np.vstack([removed, (tangent.ravel() * roots) @ basis])
    if len(removed):
        basis = basis @ null_space(removed)
    curvatures, vectors = np.linalg.eigh(basis.T @ (hessian / np.outer(roots, roots)) @ basis)
    modes = (basis @ vectors).T
    principal_moments, axes, centred = _compute_principal_axes(masses, positions)
    if _LINEAR_MOMENT < principal_moments[0] < _QUASILINEAR_MOMENT:
        # The rotation about the axis stands for the second component of the bending vibration.
        offsets = centred - np.outer(centred @ axes[0], axes[0])
        bend = np.argmax(abs(modes @ (offsets.ravel() * roots)) * (curvatures > 0))
        order = np.sort([*range(len(modes)), bend])
        curvatures, modes = curvatures[order], modes[order]
    displacements = modes / roots
    displacements /= np.linalg.norm(displacements, axis=1, keepdims=True)
    frequencies = np.sign(curvatures) * np.sqrt(HBAR_SQUARED * abs(curvatures))
    return NormalModes(frequencies, displacements.reshape(len(modes), len(numbers), 3), moments)
