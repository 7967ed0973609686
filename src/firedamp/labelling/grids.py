"""Integration grids, with their points ordered so that nearby ones are adjacent."""

from functools import cache

import numpy as np
from pyscf import gto
from pyscf.dft import gen_grid, radi
from scipy.spatial import KDTree

# Radial and angular points, before pruning, for H and He, for Li to Ne, and for Na to Ar.
_COARSE_SIZES = (20, 86), (30, 110), (40, 110)  # to rank spin states
_FINE_SIZES = (50, 302), (75, 302), (80, 434)  # PySCF's default
_NEGLIGIBLE_WEIGHT = 1e-11


def get_grid_size(atomic_number: int, *, fine_grid: bool) -> tuple[int, int]:
    """Return the numbers of radial and angular points of an element's grid, before pruning."""
    return (_FINE_SIZES if fine_grid else _COARSE_SIZES)[
        sum(atomic_number > period_end for period_end in (2, 10))
    ]


def build_molecular_grid(molecule: gto.Mole, *, fine_grid: bool) -> tuple[np.ndarray, np.ndarray]:
    """Return the points [point, 3] in Bohr and their weights, by PySCF's default scheme."""
    atomic_grids = {
        symbol: _build_atomic_grid(symbol, fine_grid=fine_grid) for symbol in molecule.elements
    }
    points, weights = gen_grid.get_partition(
        molecule, atomic_grids, radi.treutler_atomic_radii_adjust
    )
    is_significant = np.abs(weights) > _NEGLIGIBLE_WEIGHT
    return points[is_significant], weights[is_significant]


@cache
def _build_atomic_grid(symbol: str, *, fine_grid: bool) -> tuple[np.ndarray, np.ndarray]:
    atom = gto.M(atom=symbol, spin=None, verbose=0)
    size = get_grid_size(gto.charge(symbol), fine_grid=fine_grid)
    points, volumes = gen_grid.gen_atomic_grids(atom, size, radi.treutler)[symbol]
    order = KDTree(points, leafsize=8).indices
    return points[order], volumes[order]
