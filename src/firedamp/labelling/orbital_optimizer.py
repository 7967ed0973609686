"""Minimising the energy over orbital rotations by L-BFGS, which, unlike DIIS, never raises it."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from firedamp.labelling.kohn_sham import KohnSham

_MAX_ITERATIONS = 150
_HISTORY_LENGTH = 20  # steps
_MAX_STEP = 0.5  # radians
_ENERGY_NOISE = 1e-5  # Hartree; a smaller increase may be a rounding error
# In Hartree. A rotation's curvature is estimated as the orbital gap minus a shift, with a minimum.
_GAP_SHIFT, _MIN_CURVATURE = 0.1, 0.08
_PRECONDITIONER_LIFETIME = 0.3  # radians of rotation, after which that estimate is updated
_DESCENT_MARGIN = 4.0  # the energy may fall by this many times its predicted descent


class _Iterate(NamedTuple):
    energy: float
    gradient: np.ndarray
    orbitals: list[np.ndarray]
    fock: np.ndarray


class SpinState:
    """A single determinant, which `minimise_energy` optimises in place.

    Attributes:
        system: The geometry and functional.
        orbitals: [function, orbital] square matrices in the system's orthonormal basis, with the
            occupied orbitals first: one for each spin, or only one if the state is restricted.
        counts: The number of occupied orbitals in each matrix.
        energy: In Hartree; infinite before the first minimisation.
        converged: Whether the last minimisation reached its tolerance.
    """

    def __init__(
        self, system: KohnSham, orbitals: Sequence[np.ndarray], counts: Sequence[int]
    ) -> None:
        self.system, self.orbitals, self.counts = system, list(orbitals), list(counts)
        self.energy, self.converged = np.inf, False
        self._history: deque[tuple[np.ndarray, np.ndarray]] = deque(maxlen=_HISTORY_LENGTH)
        self._rotation_since_update = np.inf

    @property
    def multiplicity(self) -> int:
        """2 |Sz| + 1."""
        return abs(self.counts[0] - self.counts[-1]) + 1

    @property
    def spin_squared(self) -> float:
        """The expectation value of S², in ħ²."""
        projection = (self.multiplicity - 1) / 2
        overlap = np.vdot(*self.compute_densities())
        return max(float(projection * (projection + 1) + min(self.counts) - overlap), 0.0)

    def compute_densities(self) -> np.ndarray:
        """Return the α and β density matrices [2, function, function] in the orthonormal basis."""
        occupied = (self.orbitals[spin][:, : self.counts[spin]] for spin in (0, -1))
        return np.array([spin @ spin.T for spin in occupied])

    def compute_gradient(self) -> np.ndarray:
        """Return dE/dR [atom, 3] in Hartree/Bohr, after convergence on the fine grid."""
        return self.system.compute_gradient(self._get_occupied(), self._fock)

    def minimise_energy(
        self, tolerance: float, *, fine_grid: bool, best_energy: float = np.inf
    ) -> None:
        """Rotate the orbitals until the predicted descent is below `tolerance`.

        Args:
            tolerance: In Hartree.
            fine_grid: Whether to integrate on the fine grid instead of the coarse one.
            best_energy: Stop early, unconverged, once the energy cannot fall below this.
        """
        self.converged = False
        current, descent = self._evaluate(fine_grid=fine_grid), 0.0
        for iteration in range(_MAX_ITERATIONS):
            step = self._compute_direction(current)
            predicted_descent = -current.gradient @ step / 2
            self.converged = (
                predicted_descent < tolerance and descent < 10 * tolerance + _ENERGY_NOISE / 3
            )
            max_descent = _DESCENT_MARGIN * max(predicted_descent, 0.3 * descent) + 1e-3
            if self.converged or (iteration >= 2 and current.energy - max_descent > best_energy):
                break
            step *= min(1, _MAX_STEP / np.linalg.norm(step))
            for _ in range(6):
                self.orbitals = list(
                    map(_rotate_orbitals, current.orbitals, self._split_by_spin(step))
                )
                trial = self._evaluate(fine_grid=fine_grid)
                if trial.energy < current.energy + _ENERGY_NOISE:
                    break
                step *= 0.3
            gradient_change = trial.gradient - current.gradient
            if gradient_change @ step > 0:
                self._history.append((step, gradient_change))
            else:
                self._history.clear()
            self._rotation_since_update += np.linalg.norm(step)
            current, descent = trial, current.energy - trial.energy
        self.energy, self._fock = current.energy, current.fock

    def _get_occupied(self) -> list[np.ndarray]:
        pairs = zip(self.orbitals, self.counts, strict=True)
        return [self.system.orthonormal @ spin[:, :count] for spin, count in pairs]

    def _evaluate(self, *, fine_grid: bool) -> _Iterate:
        occupied = self._get_occupied()
        energy, fock = self.system.compute_fock(occupied, fine_grid=fine_grid)
        blocks = [
            spin[:, coefficients.shape[1] :].T
            @ (self.system.orthonormal.T @ (matrix @ coefficients))
            for spin, coefficients, matrix in zip(self.orbitals, occupied, fock, strict=True)
        ]
        gradient = np.concatenate(blocks, axis=None) * (4 / len(blocks))
        return _Iterate(energy, gradient, self.orbitals, fock)

    def _split_by_spin(self, vector: np.ndarray) -> list[np.ndarray]:
        """Return `vector` as one block [virtual, occupied] for each spin."""
        shapes = [(len(self.orbitals[0]) - count, count) for count in self.counts]
        parts = np.split(vector, np.cumsum([rows * columns for rows, columns in shapes])[:-1])
        return [part.reshape(shape) for part, shape in zip(parts, shapes, strict=True)]

    def _compute_direction(self, current: _Iterate) -> np.ndarray:
        """Return the L-BFGS step, by the two-loop recursion."""
        if self._rotation_since_update > _PRECONDITIONER_LIFETIME:
            self._preconditioners = list(
                map(self._compute_preconditioner, current.orbitals, self.counts, current.fock)
            )
            self._rotation_since_update = 0.0
        vector, factors = current.gradient.copy(), []
        for step, gradient_change in reversed(self._history):
            factors.append(step @ vector / (step @ gradient_change))
            vector -= factors[-1] * gradient_change
        blocks = zip(self._split_by_spin(vector), self._preconditioners, strict=True)
        vector = np.concatenate([v @ (v.T @ b @ o / c) @ o.T for b, (v, o, c) in blocks], axis=None)
        for step, gradient_change in self._history:
            vector += step * (factors.pop() - gradient_change @ vector / (step @ gradient_change))
        return -vector

    def _compute_preconditioner(
        self, orbitals: np.ndarray, count: int, fock: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the canonical virtual and occupied orbitals, and the curvature for each pair."""
        coefficients = self.system.orthonormal @ orbitals
        fock = coefficients.T @ fock @ coefficients
        occupied_energies, occupied = np.linalg.eigh(fock[:count, :count])
        virtual_energies, virtual = np.linalg.eigh(fock[count:, count:])
        gaps = np.maximum(
            virtual_energies[:, None] - occupied_energies - _GAP_SHIFT, _MIN_CURVATURE
        )
        return virtual, occupied, gaps * (4 / len(self.counts))


def _rotate_orbitals(orbitals: np.ndarray, angles: np.ndarray) -> np.ndarray:
    """Return orbitals × exp(K), for the antisymmetric K whose lower left block is `angles`."""
    theta_squared, axes = np.linalg.eigh(angles.T @ angles)
    theta = np.sqrt(theta_squared.clip(0))
    sine, cosine = np.sinc(theta / np.pi), -0.5 * np.sinc(theta / (2 * np.pi)) ** 2  # per θ, per θ²
    coupling = angles @ axes
    occupied, virtual = orbitals[:, : len(axes)] @ axes, orbitals[:, len(axes) :] @ coupling
    return orbitals + np.hstack(
        [
            (occupied * cosine * theta_squared + virtual * sine) @ axes.T,
            (virtual * cosine - occupied * sine) @ coupling.T,
        ]
    )
