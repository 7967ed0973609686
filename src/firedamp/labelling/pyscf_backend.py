"""Any functional and basis set, through PySCF's own Kohn-Sham code."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from ase import Atoms
from pyscf import dft, gto

from firedamp.labelling.grids import get_grid_size
from firedamp.labelling.kohn_sham import KohnSham
from firedamp.labelling.molecule import FITTING_BASIS
from firedamp.utils.errors import InputError


def check_functional(functional: str) -> None:
    """Raise `InputError` unless PySCF can evaluate `functional`, with any dispersion correction."""
    try:
        solver = dft.UKS(gto.M(atom="He", verbose=0), xc=functional)
        solver.get_veff(dm=solver.get_init_guess())
        solver.get_dispersion()
    except (KeyError, ValueError, RuntimeError, ImportError) as error:
        raise InputError(
            f"PySCF cannot use the functional {functional!r} ({error}). "
            "Try MN15, B3LYP, PBE0 or wB97X."
        ) from None


class PyscfKohnSham(KohnSham):
    """PySCF's density-fitted unrestricted Kohn-Sham, and the reference for `FastMN15`."""

    def __init__(self, atoms: Atoms, basis: str, functional: str) -> None:
        super().__init__(atoms, basis)
        self._solvers = [
            self._create_solver(functional, fine_grid=fine_grid) for fine_grid in (False, True)
        ]
        self._solvers[1].with_df = self._solvers[0].with_df
        self._core_hamiltonian = self._solvers[0].get_hcore()

    def compute_fock(
        self, occupied: Sequence[np.ndarray], *, fine_grid: bool
    ) -> tuple[float, np.ndarray]:
        solver = self._solvers[fine_grid]
        orbitals, occupations = self._to_unrestricted(occupied)
        density = solver.make_rdm1(orbitals, occupations)
        potential = solver.get_veff(dm=density)
        energy = solver.energy_tot(density, self._core_hamiltonian, potential)
        return float(energy), self._core_hamiltonian + np.asarray(potential)[: len(occupied)]

    def compute_gradient(self, occupied: Sequence[np.ndarray], fock: np.ndarray) -> np.ndarray:
        solver = self._solvers[True]
        eigenpairs = [np.linalg.eigh(c.T @ f @ c) for c, f in zip(occupied, fock, strict=True)]
        canonical = [c @ rotation for c, (_, rotation) in zip(occupied, eigenpairs, strict=True)]
        solver.mo_coeff, solver.mo_occ = self._to_unrestricted(canonical)
        solver.mo_energy = np.zeros_like(solver.mo_occ)
        for spin in 0, -1:
            solver.mo_energy[spin, : len(eigenpairs[spin][0])] = eigenpairs[spin][0]
        return solver.nuc_grad_method().kernel()

    def _create_solver(self, functional: str, *, fine_grid: bool) -> Any:
        solver = dft.UKS(self.molecule, xc=functional).density_fit(FITTING_BASIS)
        sizes = (get_grid_size(number, fine_grid=fine_grid) for number in self.atoms.numbers)
        solver.grids.atom_grid = dict(zip(self.atoms.symbols, sizes, strict=True))
        solver.small_rho_cutoff = 0  # or the first spin state would prune the grid for all
        solver.chkfile = None
        return solver

    def _to_unrestricted(self, occupied: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        size = len(self.overlap)
        orbitals, occupations = np.zeros((2, size, size)), np.zeros((2, size))
        for spin in 0, -1:
            count = occupied[spin].shape[1]
            orbitals[spin, :, :count], occupations[spin, :count] = occupied[spin], 1
        return orbitals, occupations
