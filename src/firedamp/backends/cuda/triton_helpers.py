"""Device functions that all Triton kernels share. Tensors have the axes [atom, row, lane]."""

from collections.abc import Callable
from types import FunctionType
from typing import Any

import triton
import triton.language as tl
from triton.language.extra.cuda import gdc_launch_dependents, gdc_wait


def compile_for_triton(function: Callable[..., Any]) -> Any:
    """Make a function of plain arithmetic callable from kernels, with its floats as `constexpr`."""
    scope = function.__globals__
    constants = {name: tl.constexpr(v) for name, v in scope.items() if isinstance(v, float)}
    hints = dict.fromkeys(("Number", "Numbers"), tl.tensor)
    return triton.jit(FunctionType(function.__code__, scope | constants | hints | {"tl": tl}))


@triton.jit
def await_inputs(tiling: tl.constexpr) -> None:
    """Wait for the previous kernel. Call this before accessing anything that a kernel writes.

    Every kernel must call it.
    """
    if tiling.overlap:
        gdc_wait()
        gdc_launch_dependents()


@triton.jit
def get_program_atoms(atom_count: tl.tensor, tiling: tl.constexpr) -> tuple:
    """Return this program's atom indices [atom, 1, 1] and their mask. Padding repeats the last."""
    atom = tl.program_id(0).to(tl.int64) * tiling.atoms + tl.arange(0, tiling.atoms)[:, None, None]
    if tiling.atoms == 1:
        exists = tl.full(atom.shape, True, tl.int1)
    else:
        atom, exists = tl.minimum(atom, atom_count - 1), atom < atom_count
    return atom, exists


@triton.jit
def row_indices(count: tl.constexpr) -> tl.tensor:
    """Return 0 to `count - 1` with the shape [1, count, 1]."""
    return tl.arange(0, count)[None, :, None]


@triton.jit
def lane_indices(count: tl.constexpr) -> tl.tensor:
    """Return 0 to `count - 1` with the shape [1, 1, count]."""
    return tl.arange(0, count)[None, None, :]


@triton.jit
def row_sum(values: tl.tensor) -> tl.tensor:
    """Sum over the rows, keeping that axis."""
    return tl.sum(values, 1)[:, None, :]


@triton.jit
def lane_sum(values: tl.tensor) -> tl.tensor:
    """Sum over the lanes, keeping that axis."""
    return tl.sum(values, 2)[:, :, None]
