"""The compiled MN15 functional as a `KohnSham`."""

from collections.abc import Sequence

import numpy as np
from ase import Atoms

from firedamp.labelling.grids import build_molecular_grid
from firedamp.labelling.kohn_sham import KohnSham
from firedamp.labelling.mn15.density_fitting import FittedRepulsion
from firedamp.labelling.mn15.functional import EXACT_EXCHANGE
from firedamp.labelling.mn15.gradients import compute_core_gradient, compute_repulsion_gradient
from firedamp.labelling.mn15.semilocal import SemilocalIntegrator
from firedamp.labelling.molecule import FITTING_BASIS, build_molecule

_SCREENING_THRESHOLDS = 1e-8, 1e-9  # on the coarse and the fine grid


class FastMN15(KohnSham):
    """MN15 in a Cartesian basis set with segmented contractions. It must match `PyscfKohnSham`."""

    def __init__(self, atoms: Atoms, basis: str) -> None:
        super().__init__(atoms, basis)
        molecule, reference = self.molecule, 2 * self.atomic_orbitals @ self.atomic_orbitals.T
        self._core_hamiltonian = molecule.intor_symmetric("int1e_kin") + molecule.intor_symmetric(
            "int1e_nuc"
        )
        self._nuclear_energy = molecule.energy_nuc()
        self._fitting = build_molecule(atoms, FITTING_BASIS, cartesian=True)
        self._repulsion = FittedRepulsion(molecule, self._fitting, reference)
        self._semilocal = [
            SemilocalIntegrator(
                molecule,
                *build_molecular_grid(molecule, fine_grid=fine_grid),
                _SCREENING_THRESHOLDS[fine_grid],
            )
            for fine_grid in (False, True)
        ]

    def compute_fock(
        self, occupied: Sequence[np.ndarray], *, fine_grid: bool
    ) -> tuple[float, np.ndarray]:
        densities = np.array([spin @ spin.T for spin in occupied]) * (2 / len(occupied))
        density = densities.sum(axis=0)
        coulomb_energy, coulomb, exchange = self._repulsion.compute_matrices(occupied, density)
        semilocal_energy, potential = self._semilocal[fine_grid].compute_potential(occupied)
        exchange *= -EXACT_EXCHANGE
        energy = self._nuclear_energy + np.vdot(density, self._core_hamiltonian) + coulomb_energy
        energy += np.vdot(densities, exchange) / 2 + semilocal_energy
        return float(energy), self._core_hamiltonian + coulomb + exchange + potential

    def compute_gradient(self, occupied: Sequence[np.ndarray], fock: np.ndarray) -> np.ndarray:
        return (
            compute_core_gradient(self.molecule, self.function_atoms, occupied, fock)
            + compute_repulsion_gradient(self.molecule, self._fitting, self._repulsion, occupied)
            + self._semilocal[True].compute_gradient(occupied)
        )
