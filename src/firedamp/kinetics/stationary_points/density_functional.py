"""MN15 energies in a large basis set, for a given or for the lowest spin state."""

import numpy as np
from ase import Atoms
from ase.units import Hartree
from pyscf import gto
from threadpoolctl import threadpool_limits

from firedamp.labelling.defaults import DEFAULT_BASIS
from firedamp.labelling.initial_guess import (
    FragmentOrbitals,
    build_initial_state,
    compute_atomic_fock,
)
from firedamp.labelling.kohn_sham import KohnSham
from firedamp.labelling.mn15.driver import FastMN15
from firedamp.labelling.molecule import build_molecule
from firedamp.labelling.orbital_optimizer import SpinState
from firedamp.labelling.spin import find_lowest_state
from firedamp.utils.errors import CalculationError

# def2-TZVP with diffuse s and p functions, as Zheng, Xu and Truhlar recommend for barriers:
# Theor. Chem. Acc. 128, 295 (2011).
BASIS = "ma-def2-TZVP"
_COARSE_TOLERANCE, _FINE_TOLERANCE = 3e-6, 1e-6  # Hartree of predicted descent
_MIXING_ANGLE = 0.6  # radians; lets a singlet break the spin symmetry


class _SphericalSubspace(KohnSham):
    """Orbitals of spherical functions, written in the Cartesian functions that kernels take."""

    def __init__(self, atoms: Atoms, basis: str) -> None:
        super().__init__(atoms, basis)
        self.molecule = build_molecule(atoms, basis, cartesian=True)
        to_cartesian = self.molecule.cart2sph_coeff()
        self.atomic_orbitals = to_cartesian @ self.atomic_orbitals
        self.orthonormal = to_cartesian @ self.orthonormal


class _SphericalMN15(FastMN15, _SphericalSubspace):
    """The compiled MN15 in a basis set of spherical functions."""


def find_spin_state(atoms: Atoms, multiplicity: int | None) -> SpinState:
    """Return the lowest MN15 state of `multiplicity`, or of any if it is None, in a small basis."""
    system = FastMN15(atoms, DEFAULT_BASIS)
    state = find_lowest_state(system)
    if multiplicity not in (None, state.multiplicity):
        molecule = FragmentOrbitals(system, compute_atomic_fock(system), tuple(range(len(atoms))))
        state = build_initial_state(system, {molecule: multiplicity - 1}, _MIXING_ANGLE)
        state.minimise_energy(_COARSE_TOLERANCE, fine_grid=False)
    return state


def project_occupied_orbitals(state: SpinState, molecule: gto.Mole) -> list[np.ndarray]:
    """Return each spin's overlaps [function, occupied orbital] with the basis of `molecule`."""
    source = state.system.molecule
    cartesian = molecule.copy()
    cartesian.cart = True
    overlap = gto.intor_cross("int1e_ovlp", cartesian, source) @ state.system.orthonormal
    if not molecule.cart:
        overlap = molecule.cart2sph_coeff().T @ overlap
    pairs = zip(state.orbitals, state.counts, strict=True)
    return [overlap @ orbitals[:, :count] for orbitals, count in pairs]


def compute_dft_energy(atoms: Atoms, multiplicity: int | None) -> float:
    """Return the MN15/ma-def2-TZVP energy in eV of the state that `find_spin_state` selects.

    Raises:
        CalculationError: The SCF did not converge.
    """
    with threadpool_limits(1):  # molecules run in parallel
        guess, system = find_spin_state(atoms, multiplicity), _SphericalMN15(atoms, BASIS)
        overlaps = project_occupied_orbitals(guess, system.molecule)
        orbitals = [np.linalg.svd(system.orthonormal.T @ overlap)[0] for overlap in overlaps]
        state = SpinState(system, orbitals, guess.counts)
        state.minimise_energy(_COARSE_TOLERANCE, fine_grid=False)
        state.minimise_energy(_FINE_TOLERANCE, fine_grid=True)
    if not state.converged:
        raise CalculationError(f"The SCF of {atoms.get_chemical_formula()} did not converge.")
    return state.energy * Hartree
