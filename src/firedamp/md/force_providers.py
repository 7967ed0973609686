"""Sources of forces for a `CpuEngine`: a model, an ASE calculator, or a sum such as model + bias.

To add one, subclass `ForceProvider` and implement `compute_forces`.
"""

import copy
from abc import abstractmethod
from collections.abc import Mapping
from typing import Protocol

import numpy as np
from ase import Atoms
from ase.calculators.calculator import BaseCalculator, Calculator, PropertyNotImplementedError

from firedamp.md.state import get_checkpoint_array
from firedamp.potential.committee import compute_force_deviation
from firedamp.potential.cpu.forces import ENERGY
from firedamp.potential.evaluator import CpuEvaluator
from firedamp.potential.model import Model
from firedamp.utils.errors import InputError


class ForceProvider(Protocol):
    """The potential energy surface of a fixed set of atoms.

    A run resumes bit for bit if the results depend only on the arguments and on the arrays of
    `get_checkpoint_arrays`. The same geometry may be evaluated more than once.
    """

    @abstractmethod
    def compute_forces(self, positions: np.ndarray, cell: np.ndarray) -> tuple[float, np.ndarray]:
        """Evaluate one geometry, without changing or keeping the arguments.

        Args:
            positions: [atom, 3] in Å, not wrapped into the cell.
            cell: [3, 3] vectors as rows, in Å. It may differ from call to call.

        Returns:
            The energy in eV, and the forces [atom, 3] in eV/Å.
        """

    def compute_virial(self) -> float:
        """Return the trace of the virial, -3V dE/dV in eV, at the last geometry; NaN if unknown."""
        return np.nan

    def compute_deviation(self, positions: np.ndarray) -> np.ndarray:
        """Return the model deviation [atom] in eV/Å at `positions`, the last geometry."""
        return np.zeros(len(positions))

    def get_checkpoint_arrays(self) -> dict[str, np.ndarray]:
        """Return the arrays that a snapshot is to copy, under keys that it does not use yet."""
        return {}

    def restore_state(self, arrays: Mapping[str, np.ndarray], cell: np.ndarray) -> None:
        """Restore the state from `Snapshot.arrays`, whose cell is `cell` [3, 3] in Å."""
        return


class ModelForceProvider(ForceProvider):
    """The first member of `model`, for the elements and periodicity of `atoms`.

    The energy is relative to isolated atoms. `threads` limits the CPU threads.
    """

    def __init__(self, model: Model, atoms: Atoms, *, threads: int | None = None) -> None:
        self.evaluator = CpuEvaluator(model, atoms, threads=threads)
        self._member_count, self._cell = len(model.members), atoms.cell.array.copy()

    @property
    def energy(self) -> float:
        """In eV, at the last geometry."""
        return float(self.evaluator.state.totals[ENERGY])

    def compute_forces(self, positions: np.ndarray, cell: np.ndarray) -> tuple[float, np.ndarray]:
        if not np.array_equal(cell, self._cell):
            self._set_cell(cell)
        self.evaluator.evaluate(positions)
        return self.energy, self.evaluator.forces

    def compute_virial(self) -> float:
        return float(self.evaluator.virial[:3].sum())

    def compute_deviation(self, positions: np.ndarray) -> np.ndarray:
        evaluator, members = self.evaluator, range(1, self._member_count)
        other_forces = (evaluator.compute_member_forces(member, positions) for member in members)
        return compute_force_deviation([evaluator.forces, *other_forces])

    def get_checkpoint_arrays(self) -> dict[str, np.ndarray]:
        # The rounding of the forces depends on the positions at the last neighbour search.
        return {"origin": self.evaluator.state.neighbours.origin}

    def restore_state(self, arrays: Mapping[str, np.ndarray], cell: np.ndarray) -> None:
        self._set_cell(cell)  # also forces a new search
        self.evaluator.evaluate(get_checkpoint_array(arrays, "origin", self.evaluator.forces.shape))

    def _set_cell(self, cell: np.ndarray) -> None:
        self.evaluator.set_cell(cell)
        self._cell = cell.copy()


class CalculatorForceProvider(ForceProvider):
    """Any ASE `calculator`, on a copy of `atoms` that keeps their `info` and magnetic moments."""

    def __init__(self, calculator: BaseCalculator, atoms: Atoms) -> None:
        self._atoms = atoms.copy()
        self._atoms.calc = calculator
        # With smeared occupations, the forces are the gradient of the free energy.
        self._has_free_energy = "free_energy" in getattr(calculator, "implemented_properties", ())
        self._has_default_caching = not atoms.constraints and _has_default_caching(calculator)
        self._cached_atoms: Atoms | None = None  # the calculator's copy, after the last evaluation

    def compute_forces(self, positions: np.ndarray, cell: np.ndarray) -> tuple[float, np.ndarray]:
        atoms = self._atoms
        is_cache_current = self._cached_atoms is not None and self._cached_atoms is atoms.calc.atoms
        if is_cache_current and atoms.cell.array.tobytes() == cell.tobytes():
            forces = self._calculate_moved_atoms(positions)
        else:
            atoms.positions, atoms.cell = positions, cell
            forces = atoms.get_forces()  # first, because it usually computes the energy as well
        self._cached_atoms = atoms.calc.atoms if self._has_default_caching else None
        # Each request makes ASE compare the atoms with those of the last, which takes 0.4 ms.
        results = getattr(atoms.calc, "results", {})
        if (name := "free_energy" if self._has_free_energy else "energy") in results:
            return float(results[name]), forces
        if self._has_free_energy:
            try:
                return float(atoms.get_potential_energy(force_consistent=True)), forces
            except PropertyNotImplementedError:  # declared, but absent with these settings
                self._has_free_energy = False
        return float(atoms.get_potential_energy()), forces

    def _calculate_moved_atoms(self, positions: np.ndarray) -> np.ndarray:
        """As `get_forces`, without the 1 ms in which ASE finds that only `positions` are new."""
        atoms, calculator, self._cached_atoms = self._atoms, self._atoms.calc, None
        atoms.positions = positions
        calculator.atoms, calculator.results = copy.copy(calculator.atoms), {}
        calculator.atoms.arrays = calculator.atoms.arrays | {"positions": positions.copy()}
        calculator.calculate(atoms, ["forces"], ["positions"])
        return calculator.results["forces"]

    def compute_virial(self) -> float:
        if not self._atoms.pbc.all():
            return np.nan
        try:
            return float(-self._atoms.get_stress()[:3].sum() * self._atoms.cell.volume)
        except PropertyNotImplementedError:
            return np.nan


def _has_default_caching(calculator: BaseCalculator) -> bool:
    """Whether `calculator.get_forces` does nothing but compare the atoms, and call `calculate`."""
    return isinstance(calculator, Calculator) and all(
        getattr(getattr(calculator, name), "__func__", None) is getattr(Calculator, name)
        for name in ("get_forces", "get_property", "check_state")
    )


class SumForceProvider(ForceProvider):
    """The sum of `providers`, such as a model and a bias potential."""

    def __init__(self, *providers: ForceProvider) -> None:
        self._providers = providers
        keys = [key for provider in providers for key in provider.get_checkpoint_arrays()]
        if len(set(keys)) < len(keys):
            raise InputError(f"The checkpoint keys of the providers must differ, but are {keys}.")

    def compute_forces(self, positions: np.ndarray, cell: np.ndarray) -> tuple[float, np.ndarray]:
        results = [provider.compute_forces(positions, cell) for provider in self._providers]
        energies, forces = zip(*results, strict=True)
        return sum(energies), np.sum(forces, axis=0)

    def compute_virial(self) -> float:
        return sum(provider.compute_virial() for provider in self._providers)

    def compute_deviation(self, positions: np.ndarray) -> np.ndarray:
        deviations = [provider.compute_deviation(positions) for provider in self._providers]
        return np.linalg.norm(deviations, axis=0)

    def get_checkpoint_arrays(self) -> dict[str, np.ndarray]:
        return {
            key: array
            for provider in self._providers
            for key, array in provider.get_checkpoint_arrays().items()
        }

    def restore_state(self, arrays: Mapping[str, np.ndarray], cell: np.ndarray) -> None:
        for provider in self._providers:
            provider.restore_state(arrays, cell)
