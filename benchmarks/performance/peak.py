"""The multiply-add count of a step, and the peak rate of a core."""

import time
from collections import Counter
from itertools import pairwise

import numba
import numpy as np
from ase import Atoms

from firedamp.backends.simd import (
    LANES,
    WIDE_REGISTERS,
    add_scaled,
    load_rows,
    pointer,
    store_rows,
    zero_rows,
)
from firedamp.geometry.neighbours import find_pairs
from firedamp.potential.architecture import GATE_INPUTS, get_product_indices
from firedamp.potential.low_rank import reduce_rank
from firedamp.potential.model import Model

_CHAIN_COUNT = 12 if WIDE_REGISTERS else 6  # enough to hide latency, and they fit in registers
_KNOT_COUNT = 4  # that a cubic spline reads
_ITERATION_COUNT = 20_000_000


def count_multiply_adds(model: Model, atoms: Atoms) -> int:
    """For one energy and its forces. Padding, activations, geometry and shuffles do not count."""
    architecture = model.card.architecture
    descriptor, member = reduce_rank(model.card, model.members[0])
    features = member["weights0"].shape[1]
    weights = sum(
        count * inputs * outputs
        for element, count in Counter(atoms.symbols).items()
        for sizes in ((features, *architecture.get_layer_widths(element)), architecture.gate_sizes)
        for inputs, outputs in pairwise(sizes)
    )
    products = 3 * descriptor.cubic * len(get_product_indices(descriptor.cubic, descriptor.cubic))
    for p in descriptor.products:
        products += p.components * len(
            get_product_indices(p.axis, descriptor.channels[p.degree].size)
        )
    moments = sum((2 * l + 1) * channels.size for l, channels in enumerate(descriptor.channels))
    # Values and derivatives are looked up. A product has a gradient in each of its two factors.
    per_pair = (
        descriptor.moment_column_count * (2 * _KNOT_COUNT + 3 * descriptor.gated) + 3 * moments
    )
    total = (
        2 * weights
        + 3 * products * len(atoms)
        + per_pair * _count_pairs(atoms, architecture.cutoff)
    )
    if descriptor.gated:
        gate_pair_count = _count_pairs(atoms, architecture.gate_reach * architecture.cutoff)
        total += gate_pair_count * GATE_INPUTS * (2 * _KNOT_COUNT + 1)
    return total


def _count_pairs(atoms: Atoms, cutoff: float) -> int:
    return len(find_pairs(atoms, cutoff).centre)


@numba.njit
def _multiply_and_add(values: np.ndarray, factor: float, iteration_count: int) -> None:
    rows = load_rows(zero_rows(_CHAIN_COUNT), pointer(values), LANES)
    for _ in range(iteration_count):
        rows = add_scaled(rows, rows, factor)
    store_rows(pointer(values), LANES, rows)


def measure_peak_rate() -> float:
    """Multiply-adds in a second, with nothing to load or store."""
    values, seconds = np.ones(_CHAIN_COUNT * LANES, np.float32), []
    for _ in range(5):
        start_time = time.process_time()
        _multiply_and_add(values, 0.0, _ITERATION_COUNT)
        seconds.append(time.process_time() - start_time)
    return values.size * _ITERATION_COUNT / min(seconds)
