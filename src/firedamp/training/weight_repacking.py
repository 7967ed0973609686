"""Fast copies between array layouts, since each training step repacks every weight."""

from collections.abc import Sequence

import numpy as np
from numba import intp

from firedamp.backends.jit import entry, inline
from firedamp.backends.simd import LANES, Pointer, load, load_quad, pointer, store, transpose
from firedamp.potential.cpu.packing import PANEL

# The stride codes of a move of one number, and of one panel row. Any other transposes a block.
_SCALAR, _VECTOR = 0, 1


class WeightRepacker:
    """Fills `target` from a list of float32 arrays.

    For each of its entries, `source_ids` gives the array, or -1 for none, and `source_indices` the
    flat index in that array.
    """

    def __init__(
        self, target: np.ndarray, source_ids: np.ndarray, source_indices: np.ndarray
    ) -> None:
        self.target = target
        source_ids, source_indices = source_ids.ravel(), source_indices.ravel()
        used = np.flatnonzero(np.bincount(source_ids + 1)[1:]).tolist()
        self._moves = {k: _plan_moves(np.where(source_ids == k, source_indices, -1)) for k in used}

    def fill_target(self, sources: Sequence[np.ndarray]) -> np.ndarray:
        """Copy from `sources`, and return `target`."""
        for source_id, moves in self._moves.items():
            source = sources[source_id].reshape(-1)
            source.flags.writeable = False  # like JAX's arrays, or Numba would compile twice
            _apply_moves(source, self.target.reshape(-1), moves)
        return self.target


def _plan_moves(source_indices: np.ndarray) -> np.ndarray:
    """Return [move, 3] source index, target index and stride, sorted by source. -1 is skipped."""
    lanes = np.arange(PANEL)
    source_indices = np.pad(
        source_indices, (0, PANEL**2 - len(source_indices) % PANEL), constant_values=-1
    )
    vectors = source_indices.reshape(-1, PANEL)
    starts, strides = vectors[:, 0].copy(), vectors[:, 1] - vectors[:, 0]
    regular = np.flatnonzero((starts >= 0) & (strides > 0))
    regular = regular[
        (vectors[regular] == starts[regular, None] + strides[regular, None] * lanes).all(axis=1)
    ]
    contiguous, columns = regular[strides[regular] == _VECTOR], regular[strides[regular] > _VECTOR]

    blocks = columns[starts[columns] % PANEL == 0, None] + lanes
    is_adjacent = starts[blocks] == starts[blocks[:, :1]] + lanes
    has_same_stride = np.isin(blocks, columns) & (strides[blocks] == strides[blocks[:, :1]])
    blocks = blocks[(is_adjacent & has_same_stride).all(axis=1)]

    vectors[contiguous] = vectors[blocks] = -1
    vectorized, scalars = np.append(contiguous, blocks[:, 0]), np.flatnonzero(source_indices >= 0)
    moves = np.block(
        [
            [starts[vectorized], source_indices[scalars]],
            [PANEL * vectorized, scalars],
            [strides[vectorized], np.full(len(scalars), _SCALAR)],
        ]
    )
    return np.ascontiguousarray(moves.T[moves[0].argsort(kind="stable")], np.int32)


@inline
def _move_row(source: Pointer, target: Pointer) -> None:
    if PANEL == LANES:
        store(target, load(source))
    else:
        store(target, load_quad(source))


@inline
def _transpose_block(source: Pointer, stride: int, target: Pointer) -> None:
    if PANEL == LANES:
        transpose(source, stride, target, LANES)
    else:
        for index in range(PANEL * PANEL):
            target[index] = source[stride * (index % PANEL) + index // PANEL]


@entry
def _apply_moves(source: np.ndarray, target: np.ndarray, moves: np.ndarray) -> None:
    for move in range(len(moves)):
        source_address, target_address = (
            pointer(source) + moves[move, 0],
            pointer(target) + moves[move, 1],
        )
        stride = moves[move, 2]
        if stride == _VECTOR:
            _move_row(source_address, target_address)
        elif stride == _SCALAR:
            target_address[0] = source_address[0]
        else:
            _transpose_block(source_address, intp(stride), target_address)
