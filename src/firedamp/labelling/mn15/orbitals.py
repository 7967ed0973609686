"""The kernels' layouts for occupied orbitals and for symmetric matrices."""

from collections.abc import Sequence

import numpy as np

from firedamp.backends.jit import round_up
from firedamp.labelling.mn15.matmul_kernels import GROUP


def pack_orbitals(occupied: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Return all spins' orbitals as padded float32 [function, orbital], and their column bounds.

    Spin s has the columns `bounds[s]` to `bounds[s + 1]`.
    """
    bounds = np.cumsum([0, *(orbitals.shape[1] for orbitals in occupied)])
    packed = np.zeros((len(occupied[0]), round_up(bounds[-1], GROUP)), np.float32)
    packed[:, : bounds[-1]] = np.hstack(occupied)
    return packed, bounds


def allocate_triangles(spin_count: int, function_count: int) -> np.ndarray:
    """Return zeros [spin, function + 1, function + 1]; the extra row and column absorb padding."""
    return np.zeros((spin_count, function_count + 1, function_count + 1))


def symmetrize_triangles(triangles: np.ndarray) -> np.ndarray:
    """Return the symmetric matrices [spin, function, function] with these lower triangles."""
    lower = triangles[:, :-1, :-1]
    return np.where(np.tri(lower.shape[1], dtype=bool), lower, lower.transpose(0, 2, 1))
