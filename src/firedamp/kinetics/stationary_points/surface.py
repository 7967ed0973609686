"""Energies, forces and Hessians of batches of geometries of one molecule."""

from abc import ABC, abstractmethod
from functools import lru_cache

import numpy as np
from ase import Atoms
from ase.calculators.calculator import BaseCalculator

from firedamp.md.force_providers import CalculatorForceProvider
from firedamp.potential.committee import compute_force_deviation
from firedamp.potential.cpu.forces import LIST_IS_STALE, get_atomic_energies
from firedamp.potential.evaluator import SKIN, CpuEvaluator
from firedamp.potential.model import Model

# Å. A model's float32 forces have a noise of 1e-6 eV/Å, which is 1e-4 eV/Å² at this step: the
# curvature of a hydrogen atom's vibration at 5 cm⁻¹. The truncation error is below 1 cm⁻¹.
HESSIAN_STEP = 0.005
_MAX_BATCH_ATOMS = 1000  # larger batches leave the processor's cache


class PotentialSurface(ABC):
    """A potential energy surface of isolated molecules.

    Attributes:
        identity: A string that differs between surfaces, for cache keys.
    """

    identity: str

    @abstractmethod
    def evaluate(self, numbers: np.ndarray, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Evaluate a batch of geometries.

        Args:
            numbers: [atom] atomic numbers.
            positions: [..., atom, 3] in Å, with any leading axes or none.

        Returns:
            The energies [...] in eV and the forces [..., atom, 3] in eV/Å.
        """

    def check_elements(self, numbers: np.ndarray) -> None:
        """Raise `InputError` if the surface does not cover one of the atomic `numbers`."""
        return

    def compute_deviation(self, numbers: np.ndarray, positions: np.ndarray) -> float:
        """Return the largest model deviation of any atom in eV/Å, at `positions` [atom, 3]."""
        return 0.0

    def compute_member_energies(self, numbers: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """Return each committee member's energy [member] in eV at `positions` [atom, 3]."""
        return np.atleast_1d(self.evaluate(numbers, positions)[0])

    def compute_hessian(self, numbers: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """Return the Hessians [..., 3 atom, 3 atom] in eV/Å² at `positions` [..., atom, 3]."""
        size = 3 * len(numbers)
        steps = HESSIAN_STEP * np.eye(size).reshape(size, -1, 3)
        displaced = positions[..., None, None, :, :] + np.array([-steps, steps])
        forces = self.evaluate(numbers, displaced)[1].reshape(*positions.shape[:-2], 2, size, size)
        rows = (forces[..., 0, :, :] - forces[..., 1, :, :]) / (2 * HESSIAN_STEP)
        return (rows + rows.swapaxes(-1, -2)) / 2


class ModelSurface(PotentialSurface):
    """The first member of `model`, on one thread. Energies are relative to isolated atoms."""

    def __init__(self, model: Model) -> None:
        self.model, self.identity = model, model.fingerprint

    def evaluate(self, numbers: np.ndarray, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self._evaluate_member(0, numbers, positions)

    def check_elements(self, numbers: np.ndarray) -> None:
        self.model.card.get_atom_types(np.asarray(numbers))

    def compute_deviation(self, numbers: np.ndarray, positions: np.ndarray) -> float:
        members = range(len(self.model.members))
        forces = [self._evaluate_member(member, numbers, positions)[1] for member in members]
        return float(compute_force_deviation(forces).max())

    def compute_member_energies(self, numbers: np.ndarray, positions: np.ndarray) -> np.ndarray:
        members = range(len(self.model.members))
        return np.array([self._evaluate_member(index, numbers, positions)[0] for index in members])

    def _evaluate_member(
        self, member: int, numbers: np.ndarray, positions: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        geometries = positions.reshape(-1, len(numbers), 3)
        energies, forces = np.empty(len(geometries)), np.empty(geometries.shape)
        max_count, elements = max(_MAX_BATCH_ATOMS // len(numbers), 1), tuple(map(int, numbers))
        for start in range(0, len(geometries), max_count):
            batch = geometries[start : start + max_count]
            # Few distinct sizes, so that a shrinking batch reuses its evaluator.
            granularity = 1 << max(len(batch).bit_length() - 2, 0)
            count = min(-(-len(batch) // granularity) * granularity, max_count)
            evaluator = _get_evaluator(self.model, member, elements, count)
            evaluator.state.control[LIST_IS_STALE] = 1  # or rounding would depend on the last call
            padded = batch[np.arange(count) % len(batch)]
            evaluator.evaluate(self._separate_geometries(padded), allow_nonfinite=True)
            atomic_energies = get_atomic_energies(evaluator.state).reshape(count, -1)
            energies[start : start + max_count] = atomic_energies[: len(batch)].sum(axis=1)
            forces[start : start + max_count] = evaluator.forces.reshape(count, -1, 3)[: len(batch)]
        return energies.reshape(positions.shape[:-2]), forces.reshape(positions.shape)

    def _separate_geometries(self, geometries: np.ndarray) -> np.ndarray:
        """Return the positions [geometry * atom, 3] of all geometries, out of range along z."""
        shifted = geometries - geometries[:, :1]
        spacing = np.ptp(shifted[..., 2]) + self.model.card.architecture.cutoff + SKIN
        shifted[..., 2] += spacing * np.arange(len(geometries))[:, None]
        return shifted.reshape(-1, 3)


@lru_cache(maxsize=128)
def _get_evaluator(model: Model, member: int, numbers: tuple[int, ...], count: int) -> CpuEvaluator:
    return CpuEvaluator(model, Atoms(numbers * count), threads=1, member=member)


class CalculatorSurface(PotentialSurface):
    """Any ASE `calculator`, one geometry at a time. `identity` names it in cache keys."""

    def __init__(self, calculator: BaseCalculator, identity: str) -> None:
        self.calculator, self.identity = calculator, identity

    def evaluate(self, numbers: np.ndarray, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        provider = CalculatorForceProvider(self.calculator, Atoms(numbers))
        geometries = positions.reshape(-1, len(numbers), 3)
        energies, forces = np.empty(len(geometries)), np.empty(geometries.shape)
        for index, geometry in enumerate(geometries):
            energies[index], forces[index] = provider.compute_forces(geometry, np.zeros((3, 3)))
        return energies.reshape(positions.shape[:-2]), forces.reshape(positions.shape)
