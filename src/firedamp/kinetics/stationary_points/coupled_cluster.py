"""Frozen-core CCSD(T) energies near the limit of a complete basis set.

The energy is CCSD(T)/cc-pVTZ, plus the change of the MP2 energy from that basis set to its limit.
The limit is extrapolated from triple- and quadruple-zeta sets with diffuse functions on all atoms
but hydrogen. The reference is restricted open-shell Hartree-Fock, which has no spin contamination.
"""

from typing import Any

import numpy as np
from ase import Atoms
from ase.units import Hartree
from pyscf import cc, gto, mp, scf
from pyscf.data.elements import chemcore

from firedamp.kinetics.stationary_points.density_functional import (
    find_spin_state,
    project_occupied_orbitals,
)
from firedamp.labelling.molecule import build_molecule, load_shells
from firedamp.labelling.orbital_optimizer import SpinState
from firedamp.utils.errors import CalculationError

_BASIS = "cc-pVTZ"
_MAX_AMPLITUDE = 0.3  # of a double excitation. Ozone has 0.2, and a breaking bond up to 1.


def compute_coupled_cluster_energy(atoms: Atoms, multiplicity: int | None) -> float:
    """Return the energy in eV of the state that `find_spin_state` selects.

    Raises:
        CalculationError: An iteration did not converge, or the state has several determinants.
    """
    guess = find_spin_state(atoms, multiplicity)
    triple, quadruple = (
        _solve_hartree_fock(guess, f"cc-pV{zeta}Z", has_diffuse_functions=True) for zeta in "TQ"
    )
    # The correlation energy converges with the inverse cube of the cardinal number.
    correlation = (64 * _compute_mp2_energy(quadruple) - 27 * _compute_mp2_energy(triple)) / 37
    reference = _solve_hartree_fock(guess, _BASIS, has_diffuse_functions=False)
    correlation += _compute_ccsd_t_energy(reference) - _compute_mp2_energy(reference)
    return float(quadruple.e_tot + correlation) * Hartree


def _solve_hartree_fock(guess: SpinState, basis: str, *, has_diffuse_functions: bool) -> Any:
    """Return the RHF solution, or the ROHF one in semicanonical orbitals as PySCF's UHF."""
    atoms = guess.system.atoms
    molecule = build_molecule(atoms, basis, cartesian=False)
    if has_diffuse_functions:
        molecule.basis |= {s: load_shells(f"aug-{basis}", s) for s in set(atoms.symbols) - {"H"}}
    molecule.build(dump_input=False, parse_arg=False, spin=guess.multiplicity - 1)
    solver = scf.RHF(molecule) if molecule.spin == 0 else scf.ROHF(molecule)
    if has_diffuse_functions:
        solver = solver.density_fit("aug-cc-pVQZ-JKfit" if "He" not in atoms.symbols else None)
    solver.chkfile, solver.max_cycle, solver.conv_tol = None, 100, 1e-8
    density = _project_density(guess, molecule)
    solver.kernel(density.sum(axis=0) if molecule.spin == 0 else density)
    if not solver.converged:
        raise CalculationError(f"The ROHF of {atoms.get_chemical_formula()} did not converge.")
    return _semicanonicalize(solver) if molecule.spin else solver


def _project_density(guess: SpinState, molecule: gto.Mole) -> np.ndarray:
    """Return the densities [2, function, function] of the majority and the minority spin."""
    overlaps = sorted(project_occupied_orbitals(guess, molecule), key=lambda spin: -spin.shape[1])
    orbitals = [np.linalg.solve(molecule.intor("int1e_ovlp"), overlaps[spin]) for spin in (0, -1)]
    return np.array([spin @ spin.T for spin in orbitals])


def _semicanonicalize(solver: Any) -> Any:
    """Diagonalize each spin's occupied and virtual Fock blocks, as perturbation theory needs."""
    unrestricted = scf.addons.convert_to_uhf(solver)
    fock = unrestricted.get_hcore() + unrestricted.get_veff(dm=unrestricted.make_rdm1())
    unrestricted.mo_energy, unrestricted.mo_coeff = unrestricted.canonicalize(
        np.array(unrestricted.mo_coeff), np.array(unrestricted.mo_occ), fock
    )
    unrestricted.converged = True
    return unrestricted


def _compute_mp2_energy(reference: Any) -> float:
    """Return the correlation energy of the double excitations, in Hartree."""
    if reference.mol.nelectron == 1:
        return 0.0
    solver = mp.MP2(reference, frozen=chemcore(reference.mol))
    if hasattr(reference, "with_df"):  # the Hartree-Fock fitting set does not suit correlation
        solver.with_df = reference.with_df.copy().reset().set(auxbasis="aug-cc-pVQZ-RI")
    return float(solver.kernel(with_t2=False)[0])


def _compute_ccsd_t_energy(reference: Any) -> float:
    """Return the correlation energy in Hartree."""
    if reference.mol.nelectron == 1:
        return 0.0
    solver = cc.CCSD(reference, frozen=chemcore(reference.mol))
    solver.conv_tol, solver.conv_tol_normt, solver.max_cycle = 1e-6, 1e-4, 100
    integrals = solver.ao2mo()
    solver.kernel(eris=integrals)
    blocks = solver.t2 if isinstance(solver.t2, tuple) else (solver.t2,)
    if not solver.converged or max(abs(b).max(initial=0) for b in blocks) > _MAX_AMPLITUDE:
        raise CalculationError(
            f"{Atoms(reference.mol.elements).get_chemical_formula()} has multireference character "
            "at this geometry, so CCSD(T) gives no reliable energy. Use `level` dft."
        )
    return float(solver.e_corr + solver.ccsd_t(eris=integrals))
