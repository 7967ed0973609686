"""How well the bonds of one frame fit a type map, which gives each atom type an element.

Each atom gets a bond order sum. From positions, a bond's order follows Pauling's rule,
exp((single bond's length - distance) / b). Only bonds among light non-metals count, since metals
take any number of neighbours.
"""

from functools import cache

import numpy as np
from ase.data import chemical_symbols

from firedamp.chemistry.bond_criteria import (
    FORMATION_ORDER,
    INERT_OVERLAP_RATIO,
    OVERLAP_RATIO,
    SHORTEST_BOND_LENGTHS,
    TYPE_MAP_BOND_RATIO,
)
from firedamp.chemistry.elements import ELEMENTS, INERT_GASES, get_single_bond_length

type TypeMap = tuple[int, ...]  # the atomic number of each type

# The typical and the largest bond order sum, for the elements whose bonds count.
ORDER_SUMS = {
    number: (element.typical_bond_order_sum, element.max_bond_order_sum)
    for number, element in ELEMENTS.items()
    if element.typical_bond_order_sum and element.max_bond_order_sum
}
_ONIUM_BONDS = {z: element.onium_bonds for z, element in ELEMENTS.items() if element.onium_bonds}
_PAULING_LENGTH = 0.37  # Å, Brown and Altermatt's b
_LENGTH_TOLERANCE = 0.035  # Å, for the error of a force field
_MIN_BOND_COUNT = 4  # for a mean length
_MAX_ONIUM_HYDROGEN_LENGTH = 1.07  # Å; ammonium's N-H is 1.03, and an alkane's C-H 1.09
_MAX_VIOLATING_FRACTION = 0.25  # of an element's atoms
_MAX_SAMPLE_SIZE = 2000  # atoms


class BondStatistics:
    """A sample of each type's atoms, with the lengths or the orders of their possible bonds.

    Args:
        atom_types: [atom] type indices, without gaps.
        centres: [pair] atom indices. Each pair is listed in both directions.
        partners: [pair] atom indices.
        values: [pair] distances in Å if `has_lengths`, and otherwise bond orders.
        has_lengths: What `values` are.

    Attributes:
        sample_sizes: [type] the number of sampled atoms.
    """

    def __init__(
        self,
        atom_types: np.ndarray,
        centres: np.ndarray,
        partners: np.ndarray,
        values: np.ndarray,
        *,
        has_lengths: bool,
    ) -> None:
        self._has_lengths = has_lengths
        self.sample_sizes: list[int] = []
        # By the centre's type and the partner's: each centre's index in the sample, and the value.
        self._pairs: list[dict[int, tuple[np.ndarray, np.ndarray]]] = []
        stride = len(atom_types) // _MAX_SAMPLE_SIZE + 1
        for atom_type in range(atom_types.max() + 1):
            sample = np.flatnonzero(atom_types == atom_type)[::stride]
            is_sampled = np.isin(centres, sample)
            indices, sampled_values = sample.searchsorted(centres[is_sampled]), values[is_sampled]
            types = atom_types[partners[is_sampled]]
            self.sample_sizes.append(len(sample))
            self._pairs.append(
                {t: (indices[types == t], sampled_values[types == t]) for t in np.unique(types)}
            )
        self._get_sums = cache(self._compute_sums)

    def find_violation(self, type_map: TypeMap) -> str | None:
        """Return a clause that says why `type_map` is chemically impossible, or None."""
        sums = sorted(self._sum_by_element(type_map).items())
        for number, (order_sums, bond_counts, overlap_counts) in sums:
            limit = ORDER_SUMS.get(number, (0, np.inf))[1]
            subject = f"of the {chemical_symbols[number]} atoms would"
            is_overbonded = order_sums > limit
            # A single atom may be in a collision.
            is_significant = is_overbonded.sum() > 1 or bond_counts.max() >= limit + 2
            if is_overbonded.mean() > _MAX_VIOLATING_FRACTION and is_significant:
                count = int(np.median(bond_counts[is_overbonded]))
                predicate = f"have {count} bonds" if count > limit else "be bonded too tightly"
                return f"{is_overbonded.mean():.0%} {subject} {predicate}"
            if (fraction := (overlap_counts > 0).mean()) > _MAX_VIOLATING_FRACTION:
                return f"{fraction:.0%} {subject} overlap another atom"
        return None

    def find_anomaly(self, type_map: TypeMap) -> str | None:
        """Return a clause that says what is rare, but possible, under `type_map`; or None."""
        if not self._has_lengths:
            return None
        for pair, min_length in SHORTEST_BOND_LENGTHS.items():
            lengths = self._get_bond_lengths(type_map, *pair)
            count = len(lengths) / (1 + (pair[0] == pair[1]))  # those are listed from both ends
            if count >= _MIN_BOND_COUNT:
                upper_bound = lengths.mean() + 3 * lengths.std() / np.sqrt(count)
                if upper_bound < min_length - _LENGTH_TOLERANCE:
                    name = "-".join(chemical_symbols[number] for number in pair)
                    return f"the {name} bonds would be only {lengths.mean():.2f} Å long"
        for number, (_, bond_counts, _) in self._sum_by_element(type_map).items():
            is_onium = bond_counts >= _ONIUM_BONDS.get(number, np.inf)
            if is_onium.mean() > 0.5 and is_onium.sum() > 1:
                lengths = self._get_bond_lengths(type_map, number, 1)
                if not len(lengths) or lengths.mean() > _MAX_ONIUM_HYDROGEN_LENGTH:
                    subject = f"{is_onium.mean():.0%} of the {chemical_symbols[number]} atoms"
                    return f"{subject} would have {_ONIUM_BONDS[number]} bonds"
        return None

    def compute_misfit(self, type_map: TypeMap) -> float:
        """Return the mean deviation from the typical bond order sums, with penalties.

        The mean is over the atoms that can bond, so that an inert diluent does not lower it.
        """
        total, atom_count = 0.0, 0
        for number, (order_sums, _, overlap_counts) in self._sum_by_element(type_map).items():
            typical, limit = ORDER_SUMS.get(number, (0, 0))
            total += 4 * ((order_sums > limit) + overlap_counts).sum()
            if number not in INERT_GASES:
                total += (abs(order_sums - typical).clip(max=4) + (typical == 0)).sum()
                atom_count += len(order_sums)
        return total / max(atom_count, 1)

    def _compute_sums(
        self, atom_type: int, partner_type: int, number: int, partner_number: int
    ) -> np.ndarray:
        """Return [3, sampled atom] the order sum, bonds and overlaps with `partner_type`."""
        indices, values = self._pairs[atom_type][partner_type]
        if self._has_lengths:
            length = get_single_bond_length(number, partner_number)
            is_inert = number in INERT_GASES or partner_number in INERT_GASES
            orders = np.exp((length - values) / _PAULING_LENGTH)
            is_bond = values < TYPE_MAP_BOND_RATIO * length
            is_overlap = values < (INERT_OVERLAP_RATIO if is_inert else OVERLAP_RATIO) * length
        else:
            orders, is_bond = values, values >= FORMATION_ORDER
            is_overlap = np.zeros(len(values), bool)
        is_bond &= number in ORDER_SUMS and partner_number in ORDER_SUMS
        weights = is_bond * np.maximum(orders, 1), is_bond, is_overlap
        return np.array([np.bincount(indices, w, self.sample_sizes[atom_type]) for w in weights])

    def _sum_by_element(self, type_map: TypeMap) -> dict[int, np.ndarray]:
        """Return `_compute_sums` over all partners, by atomic number."""
        blocks: dict[int, list[np.ndarray]] = {}
        for atom_type, number in enumerate(type_map):
            total = np.zeros((3, self.sample_sizes[atom_type]))
            for partner_type in self._pairs[atom_type]:
                total += self._get_sums(atom_type, partner_type, number, type_map[partner_type])
            blocks.setdefault(number, []).append(total)
        return {number: np.hstack(arrays) for number, arrays in blocks.items()}

    def _get_bond_lengths(self, type_map: TypeMap, number: int, partner_number: int) -> np.ndarray:
        max_length = TYPE_MAP_BOND_RATIO * get_single_bond_length(number, partner_number)
        arrays = [
            lengths[lengths < max_length]
            for atom_type, pairs in enumerate(self._pairs)
            for partner_type, (_, lengths) in pairs.items()
            if (type_map[atom_type], type_map[partner_type]) == (number, partner_number)
        ]
        return np.concatenate([[], *arrays])
