"""Coulomb and exchange matrices by density fitting: (μν|λσ) = Σ_P B[P, μν] B[P, λσ]."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from pyscf import df, gto, lib
from scipy import linalg

from firedamp.backends.jit import aligned_zeros, entry, inline, round_up
from firedamp.backends.simd import (
    LANES,
    Pointer,
    add_scaled,
    load,
    load_rows,
    pointer,
    row_sums,
    scale_rows,
    splat,
    store,
    zero_rows,
)
from firedamp.labelling.mn15.matmul_kernels import GROUP, TILE, WIDTH, add_products, combine_rows
from firedamp.labelling.mn15.orbitals import allocate_triangles, pack_orbitals, symmetrize_triangles

_NEGLIGIBLE_PAIR = 5e-5  # its largest integral with a normalised fitting function
_RIDGE = 1e-11  # keeps the metric positive at close contacts


class _Factors(NamedTuple):
    values: np.ndarray  # [block, pair, WIDTH] B, for the significant pairs
    partner_count: np.ndarray  # [μ]
    partners: np.ndarray  # [μ, k] ν
    pair_starts: np.ndarray  # [μ, k] the offset of the pair's row in a block
    functions: np.ndarray  # 0, 1, 2... and padding


class FittedRepulsion:
    """The density-fitted electron repulsion integrals of one geometry, in atomic units.

    Args:
        molecule: The atoms, with the orbital basis set.
        fitting: The same atoms, with the fitting basis set.
        reference: [μ, ν] a density matrix whose Coulomb matrix is computed in float64, so that
            float32 covers only the difference from it.
    """

    def __init__(self, molecule: gto.Mole, fitting: gto.Mole, reference: np.ndarray) -> None:
        self.size = size = molecule.nao
        metric = fitting.intor("int2c2e")
        norms = np.sqrt(metric.diagonal())
        self.cholesky = np.linalg.cholesky(metric + np.diag(_RIDGE * norms**2))
        self.integrals = df.incore.aux_e2(molecule, fitting, "int3c2e", aosym="s2ij").T  # [P, μ≥ν]
        self.pair_magnitudes = np.zeros(self.integrals.shape[1])
        _find_column_maxima(self.integrals, norms, self.pair_magnitudes)
        significant_pairs = np.flatnonzero(self.pair_magnitudes > _NEGLIGIBLE_PAIR)
        self._row, self._column = (indices[significant_pairs] for indices in np.tril_indices(size))
        self._factors = self._factorise(significant_pairs)
        self._reference = reference
        self._reference_coulomb = lib.unpack_tril(self.fit_density(reference) @ self.integrals)
        self._scratch = aligned_zeros((0,))

    def fit_density(self, density: np.ndarray) -> np.ndarray:
        """Return the coefficients [P] of a density matrix [μ, ν] in the fitting functions."""
        packed = lib.pack_tril(2 * density - np.diag(density.diagonal()))
        return linalg.cho_solve((self.cholesky, True), self.integrals @ packed, check_finite=False)

    def compute_matrices(
        self, occupied: Sequence[np.ndarray], density: np.ndarray
    ) -> tuple[float, np.ndarray, np.ndarray]:
        """Return the Coulomb energy and matrix of the total `density`, and each spin's exchange."""
        row, column, size = self._row, self._column, self.size
        orbitals, bounds = pack_orbitals(occupied)
        scratch_size = round_up(size, TILE) * orbitals.shape[1] * WIDTH + LANES
        if len(self._scratch) < scratch_size:
            self._scratch = aligned_zeros((scratch_size,))
        difference = density - self._reference
        weights, sums = np.zeros((2, self._factors.values.shape[1]), np.float32)
        weights[: len(row)] = difference[row, column] * (2 - (row == column))
        exchange = allocate_triangles(len(occupied), size)
        _contract_factors(self._factors, orbitals, bounds, weights, self._scratch, sums, exchange)
        coulomb = np.zeros((size, size))
        coulomb[row, column] = coulomb[column, row] = sums[: len(row)]
        energy = np.vdot(density + difference, self._reference_coulomb)
        energy += np.vdot(difference, coulomb)
        return energy / 2, self._reference_coulomb + coulomb, symmetrize_triangles(exchange)

    def _factorise(self, pair_indices: np.ndarray) -> _Factors:
        inverse = linalg.lapack.dtrtri(self.cholesky, lower=True)[0]
        pairs = self.integrals.take(pair_indices, 1).T
        factors = linalg.blas.dtrmm(1.0, inverse, pairs, side=1, lower=1, trans_a=1, overwrite_b=1)
        blocks = range(0, len(inverse), WIDTH)
        values = aligned_zeros((len(blocks), round_up(len(pair_indices), LANES), WIDTH))
        for block, start in zip(values, blocks, strict=True):
            part = factors[:, start : start + WIDTH]
            block[: len(pair_indices), : part.shape[1]] = part
        pair = np.full((self.size, self.size), -1, np.int32)
        pair[self._row, self._column] = pair[self._column, self._row] = np.arange(len(pair_indices))
        partners = np.argsort(pair < 0, axis=1, kind="stable")
        return _Factors(
            values=values,
            partner_count=(pair >= 0).sum(axis=1),
            partners=partners.astype(np.int32),
            pair_starts=WIDTH * np.take_along_axis(pair, partners, axis=1),
            functions=np.arange(self.size + TILE, dtype=np.int32).clip(max=self.size),
        )


@entry
def _find_column_maxima(matrix: np.ndarray, norms: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(matrix)):
        scale = 1 / norms[row]
        for column in range(len(out)):
            out[column] = max(out[column], abs(matrix[row, column]) * scale)


@entry
def _contract_factors(
    factors: _Factors,
    orbitals: np.ndarray,
    bounds: np.ndarray,
    weights: np.ndarray,
    scratch: np.ndarray,
    coulomb: np.ndarray,
    exchange: np.ndarray,
) -> None:
    """K = Σ_Pi X[μ, i, P] X[ν, i, P], where X[μ, i, P] = Σ_ν B[P, μν] C[ν, i]."""
    size, columns = orbitals.shape
    row_scratch, half_transformed = pointer(scratch), pointer(scratch) + LANES
    stride = columns * WIDTH
    for block in factors.values:
        values = pointer(block)
        _add_coulomb(values, weights, pointer(coulomb))
        for function in range(size):
            for first in range(0, columns, GROUP):
                combine_rows(
                    half_transformed + function * stride + first * WIDTH,
                    WIDTH,
                    values,
                    pointer(factors.pair_starts[function]),
                    pointer(orbitals) + first,
                    columns,
                    pointer(factors.partners[function]),
                    factors.partner_count[function],
                )
        for spin in range(len(exchange)):
            spin_rows = half_transformed + bounds[spin] * WIDTH
            length = (bounds[spin + 1] - bounds[spin]) * WIDTH
            total, functions = pointer(exchange[spin]), pointer(factors.functions)
            add_products(
                total, size + 1, functions, size, spin_rows, spin_rows, stride, length, row_scratch
            )


@inline
def _add_coulomb(values: Pointer, weights: np.ndarray, coulomb: Pointer) -> None:
    low = high = splat(0.0)
    for pair, weight in enumerate(weights):
        low += weight * load(values + pair * WIDTH)
        high += weight * load(values + pair * WIDTH + LANES)
    like = zero_rows(LANES)
    for pair in range(0, len(weights), LANES):
        rows = scale_rows(load_rows(like, values + pair * WIDTH, WIDTH), low)
        rows = add_scaled(rows, load_rows(like, values + pair * WIDTH + LANES, WIDTH), high)
        store(coulomb + pair, load(coulomb + pair) + row_sums(rows))
