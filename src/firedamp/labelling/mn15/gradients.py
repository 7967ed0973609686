"""The terms of the nuclear gradient that come from analytic integrals, in Hartree/Bohr."""

from collections.abc import Iterator, Sequence

import numpy as np
from pyscf import gto, lib
from pyscf.grad.rhf import grad_nuc
from scipy import linalg

from firedamp.labelling.mn15.density_fitting import FittedRepulsion
from firedamp.labelling.mn15.functional import EXACT_EXCHANGE

_NEGLIGIBLE_PAIR = 5e-7  # of shells: roughly its contribution to the repulsion energy, in Hartree
_CHUNK_SIZE = 100_000  # numbers unpacked at a time, to stay in the cache
_INTEGRAL = "int3c2e_ip1_cart"


def compute_core_gradient(
    molecule: gto.Mole, function_atoms: np.ndarray, occupied: Sequence[np.ndarray], fock: np.ndarray
) -> np.ndarray:
    """Return the nuclear repulsion, core Hamiltonian and Pulay terms [atom, 3].

    Args:
        molecule: The atoms and basis set.
        function_atoms: [function] the index of each basis function's atom.
        occupied: [function, occupied orbital] for each spin, or only one if restricted.
        fock: [spin, function, function] in Hartree.
    """
    spins = np.array([spin @ spin.T for spin in occupied])
    density = spins.sum(axis=0) * (2 / len(spins))
    energy_weighted = (spins @ fock @ spins).sum(axis=0) * (2 / len(spins))
    function_gradient = 2 * np.einsum("xij,ij->ix", molecule.intor("int1e_ipovlp"), energy_weighted)
    function_gradient -= 2 * np.einsum("xij,ij->ix", molecule.intor("int1e_ipkin"), density)
    gradient = grad_nuc(molecule)
    for atom, charge in enumerate(molecule.atom_charges()):
        with molecule.with_rinv_at_nucleus(atom):
            attraction = (
                2 * charge * np.einsum("xij,ij->ix", molecule.intor("int1e_iprinv"), density)
            )
        function_gradient += attraction
        gradient[atom] -= attraction.sum(axis=0)
    np.add.at(gradient, function_atoms, function_gradient)
    return gradient


def compute_repulsion_gradient(
    molecule: gto.Mole,
    fitting: gto.Mole,
    repulsion: FittedRepulsion,
    occupied: Sequence[np.ndarray],
) -> np.ndarray:
    """Return the Coulomb and exact exchange terms [atom, 3].

    dE = Σ Γ[P, μν] d(μν|P) − ½ Σ M[P, Q] d(P|Q), where P and Q are the functions of `fitting`.
    """
    three_centre, two_centre = _compute_integral_weights(repulsion, occupied)
    fitting_gradient = np.einsum("xpq,pq->xp", fitting.intor("int2c2e_ip1"), two_centre)
    gradient = np.zeros((molecule.natm, 3))
    combined, shell_start = molecule + fitting, molecule.ao_loc
    tables = combined._atm, combined._bas, combined._env
    options = {"ao_loc": combined.ao_loc, "cintopt": gto.moleintor.make_cintopt(*tables, _INTEGRAL)}
    pair_indices = lib.unpack_tril(np.arange(len(three_centre), dtype=float)).astype(int)
    magnitudes = (
        np.sqrt(np.einsum("kp,kp->k", three_centre, three_centre)) * repulsion.pair_magnitudes
    )
    shell_magnitudes = np.maximum.reduceat(
        np.maximum.reduceat(magnitudes[pair_indices], shell_start[:-1]), shell_start[:-1], 1
    )
    for shell, row in enumerate(shell_magnitudes):
        for first, stop in _find_true_ranges(row > _NEGLIGIBLE_PAIR):
            shells = shell, shell + 1, first, stop, molecule.nbas, combined.nbas
            derivatives = gto.moleintor.getints3c(_INTEGRAL, *tables, shells, 3, **options)
            pairs = pair_indices[
                shell_start[first] : shell_start[stop], shell_start[shell] : shell_start[shell + 1]
            ]
            flat = derivatives.transpose(0, 3, 2, 1).reshape(3, fitting.nao, -1)
            contribution = 2 * np.einsum("xpk,kp->xp", flat, three_centre[pairs.ravel()])
            gradient[molecule.bas_atom(shell)] -= contribution.sum(axis=1)
            fitting_gradient += contribution  # moving all three centres together changes nothing
    return gradient + np.add.reduceat(fitting_gradient, fitting.aoslice_by_atom()[:, 2], axis=1).T


def _compute_integral_weights(
    repulsion: FittedRepulsion, occupied: Sequence[np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """Return Γ[μ≥ν, P] and M[P, Q]."""
    size, count = repulsion.size, len(repulsion.integrals)
    step = max(_CHUNK_SIZE // size**2, 1)
    chunks = [slice(first, first + step) for first in range(0, count, step)]
    spins = [spin for spin in occupied if spin.size]
    exchange_factor = EXACT_EXCHANGE * 2 / len(occupied)
    density = sum(spin @ spin.T for spin in spins) * (2 / len(occupied))
    coefficients = repulsion.fit_density(np.asarray(density))

    projected = [np.empty((count, spin.shape[1], spin.shape[1])) for spin in spins]
    for chunk in chunks:
        square = lib.unpack_tril(repulsion.integrals[chunk])
        for spin, out in zip(spins, projected, strict=True):
            half = (square.reshape(-1, size) @ spin).reshape(len(square), size, -1)
            out[chunk] = spin.T @ half
    two_centre = np.outer(coefficients, coefficients)
    for out in projected:
        flat = out.reshape(count, -1)
        flat[...] = linalg.cho_solve((repulsion.cholesky, True), flat, check_finite=False)
        two_centre -= exchange_factor * (flat @ flat.T)

    three_centre = np.empty(repulsion.integrals.shape[::-1])
    orbitals = -exchange_factor * np.hstack(spins).T
    for chunk in chunks:
        halves = np.concatenate([s @ p[chunk] for s, p in zip(spins, projected, strict=True)], 2)
        square = (halves.reshape(-1, len(orbitals)) @ orbitals).reshape(-1, size, size)
        square += coefficients[chunk, None, None] * density
        three_centre[:, chunk] = lib.pack_tril(square).T
    return three_centre, two_centre


def _find_true_ranges(flags: np.ndarray) -> Iterator[tuple[int, int]]:
    """Return the start and stop of each range of consecutive true values."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return zip(edges[::2], edges[1::2], strict=True)
