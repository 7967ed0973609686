"""Integrating MN15 over a grid, a block of neighbouring points at a time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from pyscf import gto

from firedamp.backends.jit import aligned_copy, aligned_zeros, entry, inline, kernel
from firedamp.backends.simd import (
    LANES,
    Pointer,
    Rows,
    Vec,
    add_scaled,
    dot,
    lanes_below,
    load,
    load_rows,
    pointer,
    scale_rows,
    store,
    store_rows,
    zero_rows,
)
from firedamp.labelling.mn15 import functional, gaussians
from firedamp.labelling.mn15.gaussians import GaussianBasis
from firedamp.labelling.mn15.matmul_kernels import GROUP, TILE, WIDTH, add_products, combine_rows
from firedamp.labelling.mn15.orbitals import allocate_triangles, pack_orbitals, symmetrize_triangles

_BLOCK_SIZE = 64  # points
_ROW_LENGTH = 4 * _BLOCK_SIZE  # a function's values, then the three parts of its gradient


class _GridBlocks(NamedTuple):
    points: np.ndarray  # [block, 3, point]
    weights: np.ndarray  # [block, point]
    counts: np.ndarray  # [block] the number of significant functions
    functions: np.ndarray  # [block, k] their indices, and padding
    first_row: np.ndarray  # [block]
    values: np.ndarray  # [row, _ROW_LENGTH]
    row_starts: np.ndarray  # [k] within a block


class _IntegrationBuffers(NamedTuple):
    rows: np.ndarray  # [orbital or function, _ROW_LENGTH]
    potential: np.ndarray  # [spin, 5, point] times the weights
    energy: np.ndarray  # [point] summed over the blocks
    scratch: np.ndarray


class SemilocalIntegrator:
    """The semilocal part of MN15 on one grid, in atomic units.

    Args:
        molecule: The atoms and basis set.
        points: [point, 3] with nearby points adjacent.
        weights: [point] quadrature weights.
        threshold: A block omits a shell if weight × (value² + gradient²) is below this throughout.
    """

    def __init__(
        self, molecule: gto.Mole, points: np.ndarray, weights: np.ndarray, threshold: float
    ) -> None:
        self._basis = gaussians.pack_basis(molecule)
        self._atom_count, size = molecule.natm, molecule.nao
        padding = -len(weights) % _BLOCK_SIZE
        points = np.pad(points, ((0, padding), (0, 0)), "edge").reshape(-1, _BLOCK_SIZE, 3)
        self._blocks = _GridBlocks(
            points=aligned_copy(points.transpose(0, 2, 1)),
            weights=aligned_copy(np.pad(weights, (0, padding)).reshape(-1, _BLOCK_SIZE)),
            counts=np.zeros(len(points), np.int64),
            functions=np.full((len(points), size + TILE), size, np.int32),
            first_row=np.zeros(len(points), np.int64),
            values=aligned_zeros((len(points) * size + TILE, _ROW_LENGTH)),  # mostly never paged in
            row_starts=_ROW_LENGTH * np.arange(size, dtype=np.int32),
        )
        _tabulate_basis(self._blocks, self._basis, threshold)
        self._buffers = _IntegrationBuffers(
            rows=aligned_zeros((2 * size + GROUP + TILE, _ROW_LENGTH)),
            potential=aligned_zeros((2, 5, _BLOCK_SIZE)),
            energy=np.zeros(_BLOCK_SIZE),
            scratch=aligned_zeros((LANES,)),
        )

    def compute_potential(self, occupied: Sequence[np.ndarray]) -> tuple[float, np.ndarray]:
        """Return the energy, and its derivative in each spin's density matrix."""
        matrices = allocate_triangles(len(occupied), len(occupied[0]))
        self._buffers.energy[:] = 0
        _integrate_potential(self._blocks, self._buffers, *pack_orbitals(occupied), matrices)
        return self._buffers.energy.sum(), symmetrize_triangles(matrices)

    def compute_gradient(self, occupied: Sequence[np.ndarray]) -> np.ndarray:
        """Return dE/dR [atom, 3], without the derivatives of the grid."""
        densities = np.array([pack_orbitals([spin @ spin.T])[0] for spin in occupied])
        total = np.zeros((self._atom_count, 3, LANES))
        orbitals, bounds = pack_orbitals(occupied)
        _integrate_gradient(
            self._blocks, self._buffers, self._basis, orbitals, bounds, densities, total
        )
        return -4 / len(occupied) * total.sum(axis=2)


@entry
def _tabulate_basis(blocks: _GridBlocks, basis: GaussianBasis, threshold: float) -> None:
    row = 0
    for block in range(len(blocks.counts)):
        blocks.first_row[block] = row
        points, weights = pointer(blocks.points[block]), pointer(blocks.weights[block])
        for shell in range(len(basis.atoms)):
            first, stop = basis.first_function[shell], basis.first_function[shell + 1]
            is_significant = 0
            for lane in range(0, _BLOCK_SIZE, LANES):
                positions = load_rows(zero_rows(3), points + lane, _BLOCK_SIZE)
                offset, radial = gaussians.evaluate_shell(basis, shell, positions)
                for function in range(first, stop):
                    components = gaussians.evaluate_function(offset, radial, basis.powers[function])
                    store_rows(
                        pointer(blocks.values[row + function - first]) + lane,
                        _BLOCK_SIZE,
                        components,
                    )
                    contribution = load(weights + lane) * dot(components, components)
                    # Compare the squares, since some weights are negative.
                    is_significant |= lanes_below(threshold**2, contribution * contribution)
            if is_significant:
                for function in range(first, stop):
                    blocks.functions[block, row - blocks.first_row[block]] = function
                    row += 1
        blocks.counts[block] = row - blocks.first_row[block]


@kernel
def _evaluate_orbitals(
    blocks: _GridBlocks, block: int, coefficients: np.ndarray, out: Pointer
) -> None:
    """Write the values and gradients of the orbitals in the columns of `coefficients` to `out`."""
    values, columns = pointer(blocks.values[blocks.first_row[block]]), coefficients.shape[1]
    for start in range(0, _ROW_LENGTH, WIDTH):
        for first in range(0, columns, GROUP):
            combine_rows(
                out + first * _ROW_LENGTH + start,
                _ROW_LENGTH,
                values + start,
                pointer(blocks.row_starts),
                pointer(coefficients) + first,
                columns,
                pointer(blocks.functions[block]),
                blocks.counts[block],
            )


@inline
def _compute_density(orbitals: Pointer, first: int, stop: int) -> Rows:
    """Return ρ, ∇ρ and τ of the orbitals from `first` to `stop`."""
    sums, tau = zero_rows(4), zero_rows(1)[0]
    for orbital in range(first, stop):
        components = load_rows(sums, orbitals + orbital * _ROW_LENGTH, _BLOCK_SIZE)
        sums = add_scaled(sums, components, components[0])
        tau += dot(components[1:], components[1:])
    return sums[0], 2 * sums[1], 2 * sums[2], 2 * sums[3], 0.5 * tau


@kernel
def _compute_block_potential(
    blocks: _GridBlocks,
    block: int,
    buffers: _IntegrationBuffers,
    orbitals: np.ndarray,
    bounds: np.ndarray,
) -> None:
    rows = pointer(buffers.rows)
    _evaluate_orbitals(blocks, block, orbitals, rows)
    spins = len(bounds) - 1
    for lane in range(0, _BLOCK_SIZE, LANES):
        weight = load(pointer(blocks.weights[block]) + lane)
        alpha = _compute_density(rows + lane, bounds[0], bounds[1])
        beta = _compute_density(rows + lane, bounds[1], bounds[2]) if spins == 2 else alpha
        energy, by_alpha, by_beta, by_total_sigma, by_total_tau = functional.evaluate_correlation(
            alpha, beta
        )
        shared = scale_rows(add_scaled(alpha[1:4], beta[1:4], 1.0), 2 * by_total_sigma)
        for spin in range(spins):
            density = beta if spin else alpha
            exchange, by_rho, by_sigma, by_tau = functional.evaluate_exchange(density)
            energy += exchange * (2 / spins)
            x, y, z = add_scaled(shared, density[1:4], 2 * by_sigma)
            by_rho += by_beta if spin else by_alpha
            potential = scale_rows((by_rho, x, y, z, 0.5 * (by_tau + by_total_tau)), weight)
            store_rows(pointer(buffers.potential[spin]) + lane, _BLOCK_SIZE, potential)
        _accumulate(pointer(buffers.energy) + lane, energy * weight, pointer(buffers.scratch))


@inline
def _accumulate(total: Pointer, vector: Vec, scratch: Pointer) -> None:
    """Add `vector` to 16 float64 sums."""
    store(scratch, vector)
    for lane in range(LANES):
        total[lane] += scratch[lane]


@inline
def _apply_potential(potential: Pointer, function: Pointer) -> Rows:
    """Return the potential times a function, to be dotted with another's value and gradient."""
    local, tau = load_rows(zero_rows(4), potential, _BLOCK_SIZE), load(potential + 4 * _BLOCK_SIZE)
    components = load_rows(local, function, _BLOCK_SIZE)
    x, y, z = add_scaled(scale_rows(local[1:], components[0]), components[1:], tau)
    return dot(local, components), x, y, z


@entry
def _integrate_potential(
    blocks: _GridBlocks,
    buffers: _IntegrationBuffers,
    orbitals: np.ndarray,
    bounds: np.ndarray,
    matrices: np.ndarray,
) -> None:
    rows, scratch, size = pointer(buffers.rows), pointer(buffers.scratch), matrices.shape[1]
    for block, count in enumerate(blocks.counts):
        _compute_block_potential(blocks, block, buffers, orbitals, bounds)
        values = pointer(blocks.values[blocks.first_row[block]])
        functions = pointer(blocks.functions[block])
        for spin in range(len(matrices)):
            for lane in range(0, _BLOCK_SIZE, LANES):
                potential = pointer(buffers.potential[spin]) + lane
                for start in range(lane, count * _ROW_LENGTH, _ROW_LENGTH):
                    store_rows(
                        rows + start, _BLOCK_SIZE, _apply_potential(potential, values + start)
                    )
            total = pointer(matrices[spin])
            add_products(
                total, size, functions, count, values, rows, _ROW_LENGTH, _ROW_LENGTH, scratch
            )


@entry
def _integrate_gradient(
    blocks: _GridBlocks,
    buffers: _IntegrationBuffers,
    basis: GaussianBasis,
    orbitals: np.ndarray,
    bounds: np.ndarray,
    densities: np.ndarray,
    total: np.ndarray,
) -> None:
    rows = pointer(buffers.rows)
    for block in range(len(blocks.counts)):
        _compute_block_potential(blocks, block, buffers, orbitals, bounds)
        for spin in range(len(densities)):
            _evaluate_orbitals(blocks, block, densities[spin], rows)
            for lane in range(0, _BLOCK_SIZE, LANES):
                positions = load_rows(
                    zero_rows(3), pointer(blocks.points[block]) + lane, _BLOCK_SIZE
                )
                potential, k = pointer(buffers.potential[spin]) + lane, 0
                for shell, atom in enumerate(basis.atoms):
                    first, stop = basis.first_function[shell], basis.first_function[shell + 1]
                    if blocks.functions[block, k] != first:
                        continue
                    k += stop - first
                    offset, radial = gaussians.evaluate_shell(basis, shell, positions)
                    sums = zero_rows(3)
                    for function in range(first, stop):
                        weights = _apply_potential(potential, rows + function * _ROW_LENGTH + lane)
                        powers = basis.powers[function]
                        gradient = gaussians.compute_weighted_gradient(
                            offset, radial, powers, weights
                        )
                        sums = add_scaled(sums, gradient, 1.0)
                    for axis in range(3):
                        _accumulate(
                            pointer(total[atom, axis]), sums[axis], pointer(buffers.scratch)
                        )
