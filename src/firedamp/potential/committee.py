"""The model deviation: the disagreement between the members of a committee."""

from collections.abc import Sequence

import numpy as np
from ase import Atoms

from firedamp.potential.evaluator import CpuEvaluator, evaluate_frames
from firedamp.potential.model import Model


class Committee:
    """One `CpuEvaluator` of `atoms` per member of `model`, each on at most `threads` threads."""

    def __init__(self, model: Model, atoms: Atoms, *, threads: int | None = None) -> None:
        self.evaluators = [
            CpuEvaluator(model, atoms, threads=threads, member=member)
            for member in range(len(model.members))
        ]

    def compute_deviation(self, positions: np.ndarray) -> np.ndarray:
        """Return the model deviation [atom] in eV/Å at `positions` [atom, 3] in Å."""
        for evaluator in self.evaluators:
            evaluator.evaluate(positions)
        return compute_force_deviation([evaluator.forces for evaluator in self.evaluators])


def evaluate_committee(
    model: Model,
    frames: Sequence[Atoms],
    *,
    threads: int | None = None,
    allow_nonfinite: bool = False,
) -> tuple[np.ndarray, list[np.ndarray]]:
    """Apply `evaluate_frames` with these arguments to every member of `model`.

    Returns:
        The energies [member, frame] in eV, and each frame's model deviation [atom] in eV/Å. With
        `allow_nonfinite`, a frame's deviation is NaN if any member's result for it is.
    """
    results = [
        evaluate_frames(
            model, frames, threads=threads, member=member, allow_nonfinite=allow_nonfinite
        )
        for member in range(len(model.members))
    ]
    energies, forces = zip(*results, strict=True)
    ends = np.cumsum([len(atoms) for atoms in frames], dtype=int)
    return np.array(energies), np.split(compute_force_deviation(forces), ends)[:-1]


def compute_force_deviation(forces: Sequence[np.ndarray]) -> np.ndarray:
    """Return the RMS distance [atom] of `forces` [member, atom, 3] from their mean over members."""
    return np.sqrt(np.var(forces, axis=0).sum(axis=-1))
