"""Methods that compute a cluster's energy and forces. Each imports its library on first use."""

import re
from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from ase import Atoms
from ase.units import Bohr, Hartree
from threadpoolctl import threadpool_limits

from firedamp.labelling.defaults import DEFAULT_BASIS, DEFAULT_FUNCTIONAL, DEFAULT_SPIN
from firedamp.utils.calculators import CalculatorSource, load_calculator
from firedamp.utils.errors import CalculationError, InputError
from firedamp.utils.optional_dependencies import require_extra

if TYPE_CHECKING:
    from firedamp.labelling.orbital_optimizer import SpinState

_MAX_ATOMIC_NUMBER = 18  # Ar
_MAX_BASIS_FUNCTIONS = 450  # 30 atoms of C or O in 6-31G**; the integrals are held in memory


class SinglePointResult(NamedTuple):
    """The energy and forces of one geometry."""

    energy: float  # eV
    forces: np.ndarray  # [atom, 3] eV/Å
    spin: dict[str, Any]  # `multiplicity` and `S2`, if the method defines them


class MethodOptions(NamedTuple):
    """The options of `label` from which a back end is created."""

    functional: str
    basis: str
    spin: str  # "lowest" or "rule"
    job_directory: Path  # for an external program's input and output files; it may not exist yet


class LabellingMethod(ABC):
    """A source of reference energies and forces. Instances are pickled and sent to workers.

    To add a back end, subclass this and list the class in `registry.BACKEND_CLASSES`.

    Attributes:
        estimated_seconds: The time for a small cluster on one core, from which batches are sized.
        accepts_dft_options: Whether `functional`, `basis` and `spin` may differ from the defaults.
    """

    estimated_seconds = 1.0
    accepts_dft_options = False

    @classmethod
    def from_options(cls, options: MethodOptions) -> Self:
        """Create the method, or raise `InputError` for an invalid option or a missing library."""
        return cls()

    @property
    @abstractmethod
    def level(self) -> str:
        """The level of theory. Labels with the same level lie on one potential energy surface."""

    def check_cluster(self, cluster: Atoms) -> None:
        """Raise `InputError` if `cluster` is unsupported. This runs before any calculation."""
        if cluster.pbc.any():
            raise InputError("It is periodic. Cut clusters from it first, with `firedamp select`.")
        if not 1 <= cluster.numbers.min() <= cluster.numbers.max() <= _MAX_ATOMIC_NUMBER:
            raise InputError("It has an element outside H to Ar.")

    @abstractmethod
    def compute_label(self, cluster: Atoms, name: str) -> SinglePointResult:
        """Return the energy and forces of a neutral cluster.

        Args:
            cluster: The geometry, in Å.
            name: A unique name for this geometry, for any files that the method writes.

        Raises:
            CalculationError: There is no valid result. The cluster is then listed as failed.
        """


@dataclass(frozen=True)
class DensityFunctional(LabellingMethod):
    """Unrestricted DFT on PySCF's integrals. `spin` is "lowest" for a search, or "rule"."""

    functional: str
    basis: str
    spin: str

    accepts_dft_options = True

    @classmethod
    def from_options(cls, options: MethodOptions) -> Self:
        check_level_names(options)
        require_extra("quantum", "DFT", "pyscf")
        if options.functional.upper() != "MN15":
            from firedamp.labelling.pyscf_backend import check_functional

            check_functional(options.functional)
        return cls(options.functional, options.basis, options.spin)

    @property
    def level(self) -> str:
        basis = re.sub(r"(?i)\(d(,p)?\)$", lambda match: "**" if match[1] else "*", self.basis)
        return f"{self.functional}/{basis}" + " (parallel spins)" * (self.spin == "rule")

    def check_cluster(self, cluster: Atoms) -> None:
        from firedamp.labelling.molecule import count_functions

        super().check_cluster(cluster)
        if (count := count_functions(cluster, self.basis)) > _MAX_BASIS_FUNCTIONS:
            raise InputError(
                f"It needs {count} basis functions, and the limit is {_MAX_BASIS_FUNCTIONS}. "
                "Cut smaller clusters, with a lower atom limit in `firedamp select`."
            )

    def compute_label(self, cluster: Atoms, name: str) -> SinglePointResult:
        state = self.solve_scf(cluster)
        with threadpool_limits(1):
            gradient = state.compute_gradient()
        # The gradient omits the grid's derivatives, which leaves a small net force.
        forces = (gradient.mean(axis=0) - gradient) * Hartree / Bohr
        spin = {"multiplicity": state.multiplicity, "S2": round(state.spin_squared, 4)}
        return SinglePointResult(state.energy * Hartree, forces, spin)

    def solve_scf(self, cluster: Atoms) -> "SpinState":
        """Return the converged state of `cluster`, or raise `CalculationError`."""
        from firedamp.labelling.mn15.driver import FastMN15
        from firedamp.labelling.molecule import is_cartesian
        from firedamp.labelling.pyscf_backend import PyscfKohnSham
        from firedamp.labelling.spin import find_lowest_state, solve_rule_state

        with threadpool_limits(1):  # clusters run in parallel, and their matrices are small
            system = (
                FastMN15(cluster, self.basis)
                if self.functional.upper() == "MN15" and is_cartesian(self.basis)
                else PyscfKohnSham(cluster, self.basis, self.functional)
            )
            state = find_lowest_state(system) if self.spin == "lowest" else solve_rule_state(system)
        if not state.converged:
            raise CalculationError("The SCF did not converge.")
        return state


DEFAULT_DFT = DensityFunctional(DEFAULT_FUNCTIONAL, DEFAULT_BASIS, DEFAULT_SPIN)


def check_level_names(options: MethodOptions) -> None:
    """Raise `InputError` unless the functional and basis set are safe to write to an input file."""
    for name in options.functional, options.basis:
        if not re.fullmatch(r"[\w+*(),.'-]+", name):
            raise InputError(f"{name!r} is not the name of a functional or a basis set.")


class TightBinding(LabellingMethod):
    """GFN2-xTB, through tblite."""

    estimated_seconds = 0.004
    level = "GFN2-xTB"

    @classmethod
    def from_options(cls, options: MethodOptions) -> Self:
        require_extra("quantum", "xTB", "tblite")
        return cls()

    def compute_label(self, cluster: Atoms, name: str) -> SinglePointResult:
        from firedamp.labelling.xtb import TightBindingEvaluator

        energy, forces = TightBindingEvaluator(cluster).evaluate(cluster.positions)
        return SinglePointResult(
            energy, forces, {"multiplicity": int(cluster.numbers.sum()) % 2 + 1}
        )


@dataclass(frozen=True)
class AseCalculatorMethod(LabellingMethod):
    """Any ASE calculator."""

    source: CalculatorSource
    name: str | None  # the level to record; by default the calculator's class name

    @property
    def level(self) -> str:
        return self.name or type(load_calculator(self.source)).__name__

    def check_cluster(self, cluster: Atoms) -> None:
        """Accept every cluster: only the calculator knows what it supports."""

    def compute_label(self, cluster: Atoms, name: str) -> SinglePointResult:
        atoms = cluster.copy()
        atoms.calc = load_calculator(self.source)
        forces = atoms.get_forces()
        return SinglePointResult(_compute_force_consistent_energy(atoms), forces, {})


def _compute_force_consistent_energy(atoms: Atoms) -> float:
    """Return the energy in eV whose gradient the forces are: with smearing, the free energy."""
    from ase.calculators.calculator import PropertyNotImplementedError

    if "free_energy" in getattr(atoms.calc, "implemented_properties", ()):
        with suppress(PropertyNotImplementedError):
            return float(atoms.calc.get_property("free_energy", atoms))
    energy = atoms.get_potential_energy()
    return float(getattr(atoms.calc, "results", {}).get("free_energy", energy))
