"""Energy minimization and Hessians of small clusters with a model."""

from collections.abc import Callable, Iterable, Iterator
from itertools import repeat
from typing import NamedTuple

import numpy as np
from ase import Atoms
from scipy.optimize import minimize

from firedamp.potential.committee import Committee
from firedamp.potential.evaluator import CpuEvaluator
from firedamp.potential.model import Model
from firedamp.utils.errors import UnphysicalError

# From positions [atom, 3] in Å to an added energy in eV and its forces [atom, 3] in eV/Å.
type Restraint = Callable[[np.ndarray], tuple[float, np.ndarray]]
# Iteration limits that stop a compressed cluster part of the way into a hole of the potential.
PARTIAL_ITERATION_COUNTS = 2, 5, 12, 30


def minimize_energy(
    evaluator: CpuEvaluator,
    positions: np.ndarray,
    iterations: int,
    restraint: Restraint | None = None,
) -> np.ndarray:
    """Run at most `iterations` of L-BFGS from `positions` [atom, 3] in Å.

    Returns:
        The final positions, rounded to 1e-5 Å. `evaluator` holds its results for them.
    """

    def compute_energy_and_gradient(coordinates: np.ndarray) -> tuple[float, np.ndarray]:
        evaluator.evaluate(coordinates.reshape(-1, 3))
        energy, forces = restraint(coordinates.reshape(-1, 3)) if restraint else (0.0, 0.0)
        return evaluator.energy - evaluator.isolated_energy + energy, -(
            evaluator.forces + forces
        ).ravel()

    options = {"maxiter": int(iterations), "gtol": 2e-3}
    result = minimize(
        compute_energy_and_gradient, positions.ravel(), jac=True, method="L-BFGS-B", options=options
    )
    evaluator.evaluate(positions := result.x.reshape(-1, 3).round(5))
    return positions


def relax_geometry(model: Model, cluster: Atoms, iterations: int) -> Atoms:
    """Return a copy of `cluster` after at most `iterations` of L-BFGS with the first member."""
    evaluator = CpuEvaluator(model, cluster, threads=1)
    return Atoms(cluster.numbers, minimize_energy(evaluator, cluster.positions, iterations))


class MinimizationResult(NamedTuple):
    """A cluster that the first member has minimized, and the committee's results for it."""

    cluster: Atoms
    energies: np.ndarray  # [member] eV
    isolated_energy: float  # eV, the first member's for the separated atoms
    deviation: float  # eV/Å, the largest of any atom

    @property
    def depth(self) -> float:
        """The mean energy of the other members minus that of the first, in eV."""
        return float(self.energies[1:].mean() - self.energies[0])


def minimize_clusters(
    model: Model, clusters: Iterable[Atoms], iterations: int | Iterable[int]
) -> Iterator[MinimizationResult]:
    """Minimize `clusters` in place, with one limit of `iterations` for all or one for each.

    A cluster is skipped if any member's forces on it are not finite.
    """
    counts = repeat(iterations) if isinstance(iterations, int) else iterations
    for cluster, count in zip(clusters, counts, strict=False):
        committee = Committee(model, cluster, threads=1)
        evaluator = committee.evaluators[0]
        try:
            cluster.positions = minimize_energy(evaluator, cluster.positions, count)
            deviation = committee.compute_deviation(cluster.positions).max()
        except UnphysicalError:
            continue
        energies = np.array([member.energy for member in committee.evaluators])
        yield MinimizationResult(cluster, energies, evaluator.isolated_energy, deviation)


def compute_hessian(
    evaluator: CpuEvaluator, positions: np.ndarray, step: float = 0.005
) -> np.ndarray:
    """Return the Hessian [3 atom, 3 atom] in eV/Å², by central differences of ±`step` Å."""
    rows = []
    for displacement in step * np.eye(positions.size).reshape(-1, *positions.shape):
        evaluator.evaluate(positions - displacement)
        backward_forces = evaluator.forces.copy()
        evaluator.evaluate(positions + displacement)
        rows.append((backward_forces - evaluator.forces).ravel() / (2 * step))
    return (np.array(rows) + np.transpose(rows)) / 2
