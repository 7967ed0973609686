"""firedamp's potential as an ASE calculator."""

import warnings
from collections.abc import Sequence

import numpy as np
from ase import Atoms
from ase.calculators.calculator import Calculator as AseCalculator
from ase.calculators.calculator import all_changes

from firedamp.backends.jit import resolve_thread_count
from firedamp.potential.committee import Committee
from firedamp.potential.evaluator import CpuEvaluator
from firedamp.potential.model import ModelSource, load_model
from firedamp.potential.sel_overflow import SEL_OVERFLOW_MESSAGE, count_sel_overflows
from firedamp.utils.charges import check_neutral, get_net_charge
from firedamp.utils.errors import InputError


class Calculator(AseCalculator):
    """An ASE calculator for energies (eV), forces (eV/Å) and, given a cell, stress (eV/Å³).

    Args:
        model: A `Model`, the name of a model that comes with firedamp, or the path of a firedamp or
            DeePMD-kit model file. None selects the default model.
        threads: The maximum number of CPU threads. None selects the default.

    Attributes:
        model: The loaded `Model`.
    """

    implemented_properties = ("energy", "free_energy", "energies", "forces", "stress")
    atoms: Atoms | None

    def __init__(self, model: ModelSource = None, *, threads: int | None = None) -> None:
        super().__init__()
        self.model = load_model(model)
        self._threads = resolve_thread_count(threads)
        self._evaluator: CpuEvaluator | None = None
        self._committee: Committee | None = None
        self._system_key: tuple[bytes, ...] = ()  # the numbers, cell and pbc of those two
        self._volume = 0.0
        self._warned_sel_overflow = False

    def get_deviation(self, atoms: Atoms | None = None) -> np.ndarray:
        """Return the model deviation [atom] in eV/Å.

        It is the root mean square distance of the committee members' forces from their mean.

        Args:
            atoms: The structure. None selects that of the last calculation.

        Raises:
            InputError: If the model has only one member.
        """
        if len(self.model.members) == 1:
            raise InputError(
                "This model has one member, so there is no deviation. Make a committee with "
                "`firedamp train` and `committee=4`, or join models with `firedamp convert`."
            )
        self.get_potential_energy(atoms)
        assert self.atoms is not None
        if self._committee is None:
            self._committee = Committee(self.model, self.atoms, threads=self._threads)
        return self._committee.compute_deviation(self.atoms.positions)

    def set(self, **options: object) -> dict:
        """Raise `TypeError` for any of `options`: a calculator's parameters are fixed."""
        if options:
            raise TypeError(f"Make a new Calculator to change {', '.join(options)}.")
        return {}

    def check_state(self, atoms: Atoms, tol: float = 0.0) -> list[str]:
        """Return the properties of `atoms` that have changed. The comparison ignores `tol`."""
        # ASE's comparison is slower than a force evaluation on a small molecule.
        previous = self.atoms
        if previous is None or get_net_charge(atoms):
            return list(all_changes)
        pairs = {
            "positions": (previous.positions, atoms.positions),
            "numbers": (previous.numbers, atoms.numbers),
            "cell": (previous.cell.array, atoms.cell.array),
            "pbc": (previous.pbc, atoms.pbc),
        }
        return [
            name for name, (before, after) in pairs.items() if before.tobytes() != after.tobytes()
        ]

    def calculate(
        self,
        atoms: Atoms | None = None,
        properties: Sequence[str] = ("energy",),
        system_changes: Sequence[str] = all_changes,
    ) -> None:
        """Compute `properties` of `atoms` into `results`. ASE calls this method."""
        atoms = self.atoms if atoms is None else atoms
        assert atoms is not None
        system_key = atoms.numbers.tobytes(), atoms.cell.array.tobytes(), atoms.pbc.tobytes()
        self.results, self.atoms = {}, None  # an exception must leave no stale result
        check_neutral(atoms, "The structure")
        if self._evaluator is None or system_key != self._system_key:
            self._evaluator = CpuEvaluator(self.model, atoms, threads=self._threads)
            self._system_key = system_key
            self._committee, self._volume = None, abs(np.linalg.det(atoms.cell.array))
        evaluator = self._evaluator
        evaluator.evaluate(atoms.positions)
        self.atoms, energy = atoms.copy(), evaluator.energy
        self.results = {"energy": energy, "free_energy": energy, "forces": evaluator.forces.copy()}
        if "energies" in properties:
            self.results["energies"] = evaluator.energies
        if self._volume:
            self.results["stress"] = evaluator.virial / -self._volume
        if not self._warned_sel_overflow and (
            overflow_count := count_sel_overflows(self.model.card, atoms)
        ):
            self._warned_sel_overflow = True
            warnings.warn(
                f"{overflow_count} of the atoms have {SEL_OVERFLOW_MESSAGE}", stacklevel=2
            )
