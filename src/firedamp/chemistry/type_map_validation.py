"""Validation of the elements given to a file's atom types, and the search for likelier ones."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations, permutations, product
from typing import Protocol

import numpy as np
from ase import Atoms
from ase.data import chemical_symbols

from firedamp.chemistry.bond_statistics import ORDER_SUMS, BondStatistics, TypeMap
from firedamp.chemistry.elements import INERT_GASES
from firedamp.chemistry.overlaps import check_atom_labels
from firedamp.geometry.neighbours import find_pairs
from firedamp.utils.errors import InputError

_COMMON_ELEMENTS = 1, 6, 7, 8
_CUTOFF = 2.7  # Å, the longest bond that counts
# Values of `compute_misfit`. A hot ReaxFF gas with its correct map stays below the first.
_MAX_GOOD_MISFIT, _SIGNIFICANT_MISFIT_DIFFERENCE = 0.7, 0.3
_MIN_COMPARED_ATOMS = 20  # a few radicals may resemble the molecules of other elements
_MAX_PERMUTED_ELEMENTS = 5


class TypedFrame(Protocol):
    """The members of a trajectory's frame that the validation reads."""

    @property
    def numbers(self) -> np.ndarray: ...
    @property
    def types(self) -> np.ndarray | None: ...
    @property
    def bonds(self) -> np.ndarray | None: ...
    @property
    def orders(self) -> np.ndarray | None: ...
    def to_atoms(self) -> Atoms: ...


def check_type_map(frame: TypedFrame) -> list[str]:
    """Check that the elements of `frame` are consistent with its bonds.

    A frame without types has no map, but a force field's atom names may have been read as symbols.

    Returns:
        A warning that states the composition, since a map that passes may still be wrong; none for
        a frame without types.

    Raises:
        InputError: The map is impossible, or another fits far better. It names the likely map.
    """
    if frame.types is None:
        if frame.bonds is None:
            check_atom_labels(frame.to_atoms())
        return []
    type_ids, first_atoms, atom_types = np.unique(
        frame.types, return_index=True, return_inverse=True
    )
    statistics = _collect_statistics(frame, atom_types)
    type_map = tuple(frame.numbers[first_atoms].tolist())
    ranked = sorted(_permute_elements(type_map), key=statistics.compute_misfit)
    plausible = (
        candidate
        for candidate in ranked
        if candidate != type_map
        and not (statistics.find_violation(candidate) or statistics.find_anomaly(candidate))
    )
    alternative, anomaly = next(plausible, None), statistics.find_anomaly(type_map)
    # An anomaly counts against a map only if an alternative has none.
    problem = statistics.find_violation(type_map) or (
        alternative and (anomaly or _compare_misfits(statistics, type_map, alternative))
    )
    prefix = f'With `elements="{_format_type_map(type_ids, type_map)}"`'
    if problem:
        hint = _suggest_type_map(statistics, type_ids, type_map, alternative or ranked[0])
        raise InputError(
            f"{prefix}, {problem}. {hint} "
            f"(To insist on a map, name its types: {_format_named_types(type_ids, type_map)}.)"
        )
    counts = Counter(chemical_symbols[z] for z in frame.numbers[atom_types.argsort()].tolist())
    warning = f"{prefix}, the atoms are " + ", ".join(f"{n} {s}" for s, n in counts.items())
    warning += f", and {anomaly}." if anomaly else "."
    max_misfit = statistics.compute_misfit(type_map) + _SIGNIFICANT_MISFIT_DIFFERENCE
    if alternative and statistics.compute_misfit(alternative) < max_misfit:
        warning += f" The bonds fit {_format_type_map(type_ids, alternative)} about as well."
    return [f"{warning} Not every wrong map can be caught, so check that this is your system."]


def _collect_statistics(frame: TypedFrame, atom_types: np.ndarray) -> BondStatistics:
    if frame.bonds is None or frame.orders is None:
        centres, partners, vectors = find_pairs(frame.to_atoms(), _CUTOFF)
        lengths = np.linalg.norm(vectors, axis=1)
        return BondStatistics(atom_types, centres, partners, lengths, has_lengths=True)
    centres, partners = np.concatenate([frame.bonds, frame.bonds[:, ::-1]]).T
    orders = np.tile(frame.orders, 2)
    return BondStatistics(atom_types, centres, partners, orders, has_lengths=False)


def _permute_elements(type_map: TypeMap) -> Iterator[TypeMap]:
    """Yield `type_map` first, then the maps with its light elements permuted."""
    elements = [z for z in (*ORDER_SUMS, *INERT_GASES) if z in type_map][:_MAX_PERMUTED_ELEMENTS]
    for permutation in permutations(elements):
        replacements = dict(zip(elements, permutation, strict=True))
        yield tuple(replacements.get(number, number) for number in type_map)


def _compare_misfits(
    statistics: BondStatistics, type_map: TypeMap, alternative: TypeMap
) -> str | None:
    """Return a clause against `type_map` if `alternative` fits far better, or None.

    Hydrogen that is taken for carbon may overbond no atom, but it leaves most valences free.
    """
    misfit, best_misfit = map(statistics.compute_misfit, (type_map, alternative))
    sizes = zip(statistics.sample_sizes, type_map, strict=True)
    atom_count = sum(size for size, number in sizes if number not in INERT_GASES)
    if (
        atom_count >= _MIN_COMPARED_ATOMS
        and best_misfit < _MAX_GOOD_MISFIT
        and misfit - best_misfit > max(_SIGNIFICANT_MISFIT_DIFFERENCE, 0.7 * best_misfit)
    ):
        return "the atoms are far from their usual valences"
    return None


def _suggest_type_map(
    statistics: BondStatistics, type_ids: np.ndarray, rejected: TypeMap, initial: TypeMap
) -> str:
    best = _optimize_type_map(statistics, initial)
    is_likely = set(best) == set(rejected) or statistics.compute_misfit(best) < _MAX_GOOD_MISFIT
    if is_likely and not statistics.find_violation(best):
        return f'The likely map is `elements="{_format_type_map(type_ids, best)}"`.'
    return "Check which element each type is, and that lengths are in Å."


def _optimize_type_map(statistics: BondStatistics, initial: TypeMap) -> TypeMap:
    """Return the best map of a local search from `initial`, by single changes and swaps."""

    def compute_cost(type_map: TypeMap) -> float:
        # A wrong order is a likelier mistake than a wrong element.
        changed_count = max(len(set(type_map) - set(initial)), len(set(initial) - set(type_map)))
        cost = statistics.compute_misfit(type_map) + _SIGNIFICANT_MISFIT_DIFFERENCE * changed_count
        return cost + bool(statistics.find_anomaly(type_map))

    types, elements = range(len(initial)), sorted({*initial, *_COMMON_ELEMENTS} - {*INERT_GASES})
    current = initial
    while True:
        moves = [{atom_type: number} for atom_type, number in product(types, elements)]
        moves += [{a: current[b], b: current[a]} for a, b in combinations(types, 2)]
        candidates = [tuple(move.get(t, current[t]) for t in types) for move in moves]
        if (best := min([current, *candidates], key=compute_cost)) == current:
            return current
        current = best


def _format_type_map(type_ids: np.ndarray, type_map: TypeMap) -> str:
    """Return C,H,O if `type_ids` are consecutive from 0 or 1, and otherwise 2=C,5=H,7=O."""
    if type_ids[0] <= 1 and type_ids[-1] - type_ids[0] == len(type_ids) - 1:
        return ",".join(chemical_symbols[number] for number in type_map)
    return _format_named_types(type_ids, type_map)


def _format_named_types(type_ids: np.ndarray, type_map: TypeMap) -> str:
    pairs = zip(type_ids, type_map, strict=True)
    return ",".join(f"{type_id}={chemical_symbols[number]}" for type_id, number in pairs)
