"""The interface between the spin search and a density functional."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from ase import Atoms

from firedamp.labelling.molecule import build_atomic_orbitals, build_molecule, is_cartesian


class KohnSham(ABC):
    """A density functional on one geometry, in atomic units.

    The argument `occupied` has one matrix [function, occupied orbital] for each spin, or only one
    if the state is restricted.

    Attributes:
        atoms: The cluster.
        molecule: The same as PySCF's `Mole`.
        atomic_orbitals: [function, k] from `build_atomic_orbitals`.
        overlap: [function, function].
        orthonormal: [function, function] the orthonormal basis, as columns.
        function_atoms: [function] the index of each basis function's atom.
    """

    def __init__(self, atoms: Atoms, basis: str) -> None:
        self.atoms = atoms
        self.molecule = build_molecule(atoms, basis, cartesian=is_cartesian(basis))
        self.atomic_orbitals = build_atomic_orbitals(atoms, basis)
        self.overlap = self.molecule.intor_symmetric("int1e_ovlp")
        norms = self.overlap.diagonal() ** -0.5  # Cartesian d functions are not normalised
        eigenvalues, eigenvectors = np.linalg.eigh(self.overlap * norms * norms[:, None])
        # Löwdin's basis: orthonormal, yet each still belongs to one atom.
        self.orthonormal = norms[:, None] * (eigenvectors / np.sqrt(eigenvalues)) @ eigenvectors.T
        self.function_atoms = np.repeat(
            np.arange(len(atoms)), np.diff(self.molecule.aoslice_by_atom()[:, 2:]).ravel()
        )

    @abstractmethod
    def compute_fock(
        self, occupied: Sequence[np.ndarray], *, fine_grid: bool
    ) -> tuple[float, np.ndarray]:
        """Return the energy and the Fock matrices [spin, function, function], in Hartree."""

    @abstractmethod
    def compute_gradient(self, occupied: Sequence[np.ndarray], fock: np.ndarray) -> np.ndarray:
        """Return dE/dR [atom, 3] in Hartree/Bohr, for orbitals converged on the fine grid."""
