"""A model's errors against labels, computed with the same kernel as MD."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
from ase import Atoms
from ase.data import chemical_symbols

from firedamp.dataset.labels import Label
from firedamp.potential.evaluator import evaluate_frames
from firedamp.potential.model import Model


@dataclass(frozen=True)
class ErrorStatistics:
    """The errors in one quantity: energies in eV per atom, or force components in eV/Å."""

    count: int
    mae: float
    rmse: float
    correlation: float | None  # Pearson's; None if the labels or the predictions are constant


def _compute_statistics(labels_and_predictions: np.ndarray) -> ErrorStatistics:
    reference, predicted = labels_and_predictions.reshape(2, -1)
    difference = predicted - reference
    both_vary = np.ptp(reference) > 0 and np.ptp(predicted) > 0
    return ErrorStatistics(
        count=len(difference),
        mae=float(np.abs(difference).mean()),
        rmse=float(np.sqrt((difference**2).mean())),
        correlation=float(np.corrcoef(reference, predicted)[0, 1]) if both_vary else None,
    )


def _group_indices(values: np.ndarray) -> list[np.ndarray]:
    """Return, for each non-negative integer, the indices at which `values` holds it."""
    return np.split(np.argsort(values, kind="stable"), np.cumsum(np.bincount(values)))


@dataclass(frozen=True)
class Accuracy:
    """Labels (row 0) and predictions (row 1), with their error statistics."""

    energies: np.ndarray  # [2, frame] eV per atom, relative to the model's isolated atoms
    forces: np.ndarray  # [2, atom, 3] eV/Å
    frame_indices: np.ndarray  # [atom]
    numbers: np.ndarray  # [atom] atomic numbers

    @cached_property
    def energy(self) -> ErrorStatistics:
        """The energy errors, in eV per atom."""
        return _compute_statistics(self.energies)

    @cached_property
    def force(self) -> ErrorStatistics:
        """The errors in the force components, in eV/Å."""
        return _compute_statistics(self.forces)

    @cached_property
    def by_element(self) -> dict[str, ErrorStatistics]:
        """The force errors on the atoms of each element."""
        return {
            chemical_symbols[number]: _compute_statistics(self.forces[:, self.numbers == number])
            for number in np.unique(self.numbers)
        }

    @cached_property
    def by_formula(self) -> dict[str, tuple[ErrorStatistics, ErrorStatistics]]:
        """The energy and force errors of each formula, the most frequent first."""
        elements, type_indices = np.unique(self.numbers, return_inverse=True)
        compositions = np.zeros((self.energies.shape[1], len(elements)), int)
        np.add.at(compositions, (self.frame_indices, type_indices), 1)
        formulas: dict[tuple[int, ...], int] = {}
        formula_indices = np.array(
            [formulas.setdefault(tuple(row), len(formulas)) for row in compositions.tolist()]
        )
        frames = _group_indices(formula_indices)
        atoms = _group_indices(formula_indices[self.frame_indices])
        return {
            Atoms(np.repeat(elements, formula)).get_chemical_formula(): (
                _compute_statistics(self.energies[:, frames[index]]),
                _compute_statistics(self.forces[:, atoms[index]]),
            )
            for formula, index in sorted(formulas.items(), key=lambda item: -len(frames[item[1]]))
        }

    def summarize_errors(self) -> dict[str, Any]:
        """Return the overall statistics in the form that a model file stores."""
        return {"energy_eV_per_atom": asdict(self.energy), "force_eV_per_A": asdict(self.force)}


def compute_accuracy(model: Model, labels: Sequence[Label]) -> Accuracy:
    """Evaluate the first member on `labels`; raise `UnphysicalError` if a force is not finite."""
    frames = [label.atoms for label in labels]
    energies, forces = evaluate_frames(model, frames)
    atom_counts = np.array([len(atoms) for atoms in frames])
    frame_indices = np.repeat(np.arange(len(frames)), atom_counts)
    numbers = np.concatenate([atoms.numbers for atoms in frames])
    atom_energies = model.members[0]["atom_energies"][model.card.get_atom_types(numbers)]
    total_energies = np.array([[label.energy for label in labels], energies])
    return Accuracy(
        energies=(total_energies - np.bincount(frame_indices, atom_energies)) / atom_counts,
        forces=np.array([np.concatenate([label.forces for label in labels]), forces]),
        frame_indices=frame_indices,
        numbers=numbers,
    )
