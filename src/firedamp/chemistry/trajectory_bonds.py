"""Bonds in the stored frames of a trajectory, found by the same tracker as in a run."""

from collections.abc import Iterable
from itertools import chain

import numpy as np
from ase import Atoms
from ase.geometry import find_mic

from firedamp.backends.jit import entry
from firedamp.chemistry import bonds
from firedamp.chemistry.bond_criteria import (
    BREAKING_ORDER,
    DEFAULT_CRITERIA,
    FORMATION_ORDER,
    BondCriteria,
)
from firedamp.chemistry.bonds import (
    ERROR_CODE,
    NO_ERROR,
    WITHIN_FORMATION,
    WITHIN_RING,
    BondTracker,
    record_distance_class,
    update_links,
)
from firedamp.chemistry.cell_list import (
    CellList,
    classify_close_pairs,
    create_cell_list,
    grow_cell_list,
)
from firedamp.chemistry.elements import VALENCES, get_tracking_radii
from firedamp.geometry.cells import apply_minimum_image
from firedamp.geometry.neighbours import find_pairs
from firedamp.utils.errors import InputError

_SUCCESS, _CELL_LIST_FULL, _LINKS_FULL = range(3)
_MAX_LINK_CAPACITY = 256  # per atom; a metal at the largest formation ratio needs under 100


class OverlapError(InputError):
    """An atom has more neighbours within bonding distance than any structure allows."""


def detect_bonds(atoms: Atoms, criteria: BondCriteria = DEFAULT_CRITERIA) -> np.ndarray:
    """Return the bonds [bond, 2] of a frame that has no history, by increasing distance ratio.

    Beyond the formation distance, a pair is a stretched bond only if both atoms have a free
    valence. Unless one of them has no bond at all, it must also be nearer to the formation
    distance than to the breaking distance.
    """
    formation_ratio, breaking_ratio = criteria.formation_ratio, criteria.breaking_ratio
    radii, midpoint = get_tracking_radii(atoms.numbers), (formation_ratio + breaking_ratio) / 2
    first, second, vectors = find_pairs(atoms, max(2 * breaking_ratio * radii.max(), 1.0))
    lengths, radius_sums = np.linalg.norm(vectors, axis=1), radii[first] + radii[second]
    is_close = (first < second) & (lengths < breaking_ratio * radius_sums)
    is_close &= radii[first] * radii[second] > 0
    ratios = lengths[is_close] / radius_sums[is_close]
    candidates = np.column_stack([ratios, first[is_close], second[is_close]])
    pairs, partners = [], [set[int]() for _ in atoms.numbers]
    valences = [VALENCES.get(number, 0) for number in atoms.numbers.tolist()]
    for ratio, *pair in sorted(candidates.tolist()):
        a, b = map(int, pair)
        are_unsaturated = len(partners[a]) < valences[a] and len(partners[b]) < valences[b]
        is_likely = ratio < midpoint or not (partners[a] and partners[b])
        is_stretched_bond = are_unsaturated and is_likely and partners[a].isdisjoint(partners[b])
        if b not in partners[a] and (ratio < formation_ratio or is_stretched_bond):
            pairs.append((a, b))
            partners[a].add(b)
            partners[b].add(a)
    return np.array(pairs, np.int64).reshape(-1, 2)


def drop_transient_pairs(
    pairs: np.ndarray, first_frame: Atoms, later_frames: Iterable[Atoms], criteria: BondCriteria
) -> np.ndarray:
    """Return `pairs` [bond, 2] without the stretched ones that turn out to be collisions.

    Such a pair passes the breaking distance in `later_frames` before it has ever been within the
    formation distance. `later_frames` is consumed only until every pair is decided.
    """
    radius_sums = get_tracking_radii(first_frame.numbers)[pairs].sum(axis=1)
    is_kept, undecided = np.ones(len(pairs), bool), np.arange(len(pairs))
    for atoms in chain([first_frame], later_frames) if len(pairs) else ():
        vectors = np.diff(atoms.positions[pairs[undecided]], axis=1)[:, 0]
        vectors = apply_minimum_image(vectors, atoms.cell.array[atoms.pbc])
        lengths = np.linalg.norm(vectors, axis=1)
        # A small oblique cell may have a nearer image, which is too slow to find for every pair.
        if (is_long := lengths >= criteria.formation_ratio * radius_sums[undecided]).any():
            lengths[is_long] = find_mic(vectors[is_long], atoms.cell, atoms.pbc)[1]
        ratios = lengths / radius_sums[undecided]
        is_kept[undecided] = (ratios < criteria.breaking_ratio) | (atoms is first_frame)
        undecided = undecided[(ratios >= criteria.formation_ratio) & is_kept[undecided]]
        if not len(undecided):
            break
    return pairs[is_kept]


def select_bonds_by_order(pairs: np.ndarray, orders: np.ndarray) -> np.ndarray:
    """Return the bonds [bond, 2] among `pairs` [pair, 2], by decreasing bond `orders` [pair].

    This is `detect_bonds` for a frame that lists bond orders.
    """
    bond_count = np.sum(orders >= (FORMATION_ORDER + BREAKING_ORDER) / 2)
    rows = np.argsort(-orders, kind="stable")[:bond_count]
    return np.sort(pairs[rows], axis=1).astype(np.int64)


class TrajectoryBondTracker:
    """Tracks bonds from frame to frame. Times are integer indices, in a unit of the caller's.

    Each update returns the bond changes [change, 4] that began by `confirmed_index` and have lasted
    until `time_index`. Their columns are those of `BondTracker.log`.

    Args:
        numbers: [atom] atomic numbers.
        initial_bonds: [bond, 2] atom indices, the lower one first.
        criteria: The formation and breaking distances.
    """

    def __init__(self, numbers: np.ndarray, initial_bonds: np.ndarray, criteria: BondCriteria):
        self._criteria = criteria
        self._reset(numbers, initial_bonds)

    def replace_atoms(
        self, numbers: np.ndarray, new_indices: np.ndarray, new_bonds: np.ndarray, time_index: int
    ) -> np.ndarray:
        """Delete and insert atoms before the update at `time_index`. The others keep their links.

        Args:
            numbers: [new atom] atomic numbers.
            new_indices: [old atom] ascending indices into `numbers`, or -1 for a deleted atom.
            new_bonds: [bond, 2] the bonds among inserted atoms.
            time_index: The first one without the deleted atoms.

        Returns:
            The bond changes [change, 4], by old indices, that leave the deleted atoms bonded as
            they were last linked, and to none of the others. They may be later than changes that
            the next updates return.
        """
        atoms, link_indices = np.nonzero(bonds.get_active_link_mask(self._tracker))
        links = self._tracker.links[atoms, link_indices]
        times = self._tracker.changed_at[atoms, link_indices]
        pairs = np.column_stack([atoms, links[:, bonds.PARTNER]])
        deleted_counts = (new_indices[pairs] < 0).sum(axis=1)
        is_linked, is_kept = links[:, bonds.LINKED] == 1, deleted_counts == 0
        is_cut = is_linked & (deleted_counts == 1)
        changes = np.column_stack([np.where(is_cut, time_index, times), pairs, is_linked & ~is_cut])

        all_pairs = np.concatenate([new_indices[pairs[is_kept]], new_bonds])
        self._reset(numbers, all_pairs)
        owners = all_pairs[: is_kept.sum(), 0]  # `set_bonds` keeps the order of their links
        kept_links = owners, np.arange(len(owners)) - owners.searchsorted(owners)
        for column in bonds.LINKED, bonds.BONDED:
            self._tracker.links[*kept_links, column] = links[is_kept, column]
        self._tracker.changed_at[kept_links] = times[is_kept]
        return changes[~is_kept & (changes[:, 3] != links[:, bonds.BONDED])]

    def _reset(self, numbers: np.ndarray, initial_bonds: np.ndarray) -> None:
        elements, self._atom_types = np.unique(numbers, return_inverse=True)
        self._tracker = bonds.create_bond_tracker(
            elements.tolist(), len(numbers), 1.0, self._criteria
        )
        # A close contact in another program's trajectory is no error.
        self._tracker.squared_limits[bonds.CONTACT_LIMIT] = 0
        while np.bincount(initial_bonds[:, 0]).max(initial=0) > self._tracker.links.shape[1]:
            self._tracker = bonds.grow_link_capacity(self._tracker)
        bonds.set_bonds(self._tracker, initial_bonds)
        self._cell_list: CellList | None = None
        self._cell_bytes = b""

    def update_from_positions(
        self,
        positions: np.ndarray,
        cell: np.ndarray,
        pbc: np.ndarray,
        time_index: int,
        confirmed_index: int,
    ) -> np.ndarray:
        """Update from `positions` [atom, 3] and `cell` [3, 3] in Å, and the flags `pbc` [3].

        Raises:
            OverlapError: An atom has more links than any structure allows.
        """
        if self._cell_list is None:
            atoms = Atoms(positions=positions, cell=cell, pbc=pbc)
            self._cell_list = create_cell_list(atoms, self._atom_types, self._tracker)
        if cell.tobytes() != self._cell_bytes:
            self._cell_bytes, periodic = cell.tobytes(), self._cell_list.periodic
            self._cell_list.cell[periodic] = cell[periodic]
            self._cell_list.inverse_cell[...] = np.linalg.inv(self._cell_list.cell)
        positions = np.ascontiguousarray(positions, np.float64)
        while True:
            status = _update_from_positions(
                self._tracker, self._cell_list, positions, time_index, confirmed_index
            )
            if status == _SUCCESS:
                return bonds.pop_changes(self._tracker)
            if status == _CELL_LIST_FULL:
                self._cell_list = grow_cell_list(self._cell_list)
            elif self._tracker.links.shape[1] >= _MAX_LINK_CAPACITY:
                raise OverlapError(f"over {_MAX_LINK_CAPACITY} atoms overlap in one spot")
            else:
                self._tracker = bonds.grow_link_capacity(self._tracker)

    def update_from_orders(
        self, pairs: np.ndarray, orders: np.ndarray, time_index: int, confirmed_index: int
    ) -> np.ndarray:
        """Update from the atom indices `pairs` [pair, 2] and their bond `orders` [pair]."""
        pairs, orders = np.ascontiguousarray(pairs, np.int64), np.ascontiguousarray(orders, float)
        times = time_index, confirmed_index
        while _update_from_orders(self._tracker, pairs, orders, *times) != _SUCCESS:
            self._tracker = bonds.grow_link_capacity(self._tracker)
        return bonds.pop_changes(self._tracker)

    def get_linked_pairs(self) -> np.ndarray:
        """Return the atom indices [pair, 2] of the pairs that were linked in the latest frame."""
        atoms, link_indices = np.nonzero(bonds.get_active_link_mask(self._tracker))
        links = self._tracker.links[atoms, link_indices]
        return np.column_stack([atoms, links[:, bonds.PARTNER]])[links[:, bonds.LINKED] == 1]


@entry
def _update_from_positions(
    tracker: BondTracker,
    cell_list: CellList,
    positions: np.ndarray,
    time_index: int,
    confirmed_index: int,
) -> int:
    if not classify_close_pairs(tracker, cell_list, positions):
        return _CELL_LIST_FULL
    if tracker.status[ERROR_CODE] != NO_ERROR:
        return _LINKS_FULL
    update_links(tracker, time_index, confirmed_index)
    return _SUCCESS


@entry
def _update_from_orders(
    tracker: BondTracker,
    pairs: np.ndarray,
    orders: np.ndarray,
    time_index: int,
    confirmed_index: int,
) -> int:
    for row, order in enumerate(orders):
        if order >= BREAKING_ORDER:
            first, second = pairs[row, 0], pairs[row, 1]
            # A bond order is low for a 1,3 pair, so the ring distance has no counterpart here.
            distance_class = WITHIN_FORMATION if order >= FORMATION_ORDER else WITHIN_RING
            record_distance_class(tracker, min(first, second), max(first, second), distance_class)
    if tracker.status[ERROR_CODE] != NO_ERROR:
        return _LINKS_FULL
    update_links(tracker, time_index, confirmed_index)
    return _SUCCESS
