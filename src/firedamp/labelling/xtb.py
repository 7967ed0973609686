"""Extended tight binding (xTB) through tblite."""

import numpy as np
from ase import Atoms
from ase.units import Bohr, Hartree
from tblite.exceptions import TBLiteRuntimeError
from tblite.interface import Calculator, Result
from threadpoolctl import ThreadpoolController

from firedamp.utils.errors import CalculationError
from firedamp.utils.units import BOLTZMANN

# Smearing lets bonds break smoothly, since this method has no spin polarisation.
_ELECTRONIC_TEMPERATURE = 3000.0  # K
_THREAD_POOLS = ThreadpoolController()


class TightBindingEvaluator:
    """An xTB `method` for the elements of `atoms`. An SCF starts from the last one's charges."""

    def __init__(self, atoms: Atoms, method: str = "GFN2-xTB") -> None:
        self._calculator = Calculator(method, atoms.numbers, atoms.positions / Bohr)
        self._calculator.set("verbosity", 0)
        self._calculator.set("temperature", _ELECTRONIC_TEMPERATURE * BOLTZMANN / Hartree)
        self._calculator.set("accuracy", 10.0)  # looser than the default, for speed
        self._calculator.set("max-iter", 80)
        self._last_result: Result | None = None

    def evaluate(self, positions: np.ndarray) -> tuple[float, np.ndarray]:
        """Return the free energy in eV and the forces [atom, 3] in eV/Å, at `positions` in Å.

        Raises:
            CalculationError: tblite failed; usually the SCF did not converge.
        """
        try:
            with _THREAD_POOLS.limit(limits=1):
                self._calculator.update(positions / Bohr)
                self._last_result = result = self._calculator.singlepoint(self._last_result)
        except TBLiteRuntimeError as error:
            self._last_result = None
            raise CalculationError(f"{error}.") from None
        return float(result.get("energy")) * Hartree, result.get("gradient") * (-Hartree / Bohr)

    def count_unpaired_electrons(self) -> float:
        """Return Σ min(n, 2 - n) over the occupations n of the last `evaluate`: 2 for O2."""
        assert self._last_result is not None
        occupations = self._last_result.get("orbital-occupations")
        return float(np.minimum(occupations, 2 - occupations).sum())
