"""Bond tracking in compiled code, from the neighbour list that the forces use.

Two atoms become *linked* within the formation distance, and stay linked up to the longer breaking
distance. A link that lasts for the lifetime is a bond, and a bond ends when its link stays broken
for as long, so neither a collision nor a large vibration changes a molecule. A bond change has the
step at which its link changed.

A hydrogen atom within the formation distance of one atom loses its stretched links to others.
After CH3O has isomerized to CH2OH, it would otherwise never get far enough from the carbon.

Two atoms with a common neighbour are a *1,3 pair*, and such a pair is often within the breaking
distance without a bond: C...C is 2.35 Å in dimethyl ether. Its link therefore breaks at a shorter
*ring distance*, so that a 1,2-shift or the opening of a three-membered ring ends the old bond.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from firedamp.backends.jit import inline, kernel
from firedamp.backends.simd import LANES, Quad, length_squared, load_quad, pointer
from firedamp.chemistry.bond_criteria import (
    DEFAULT_CRITERIA,
    IMPOSSIBLE_CONTACT_RATIO,
    RING_OPENING_FRACTION,
    BondCriteria,
)
from firedamp.chemistry.elements import ELEMENTS, NOBLE_GASES, get_bond_radii, get_tracking_radii
from firedamp.geometry.neighbours import NeighbourList

UPDATE_INTERVAL_FS = 2.0
OVERBONDED_TIMEOUT_FS = 300.0  # an atom above its `max_bonds` for this long shows an instability
INITIAL_LINK_CAPACITY = 16  # per atom; only metals and salts need more
_METAL_LINK_CAPACITY = 64  # a liquid metal has over 16 neighbours within the breaking distance

_MASK_BITS = 63  # neighbour candidates in one integer bit mask

# The first axis of `BondTracker.squared_limits`.
FORMATION_LIMIT, BREAKING_LIMIT, CONTACT_LIMIT, RING_LIMIT = range(4)
# The last axis of `BondTracker.links`.
PARTNER, _DISTANCE_CLASS, LINKED, BONDED = range(4)
# Distance classes: how close a pair is in the current update.
_APART, WITHIN_BREAKING, WITHIN_RING, WITHIN_FORMATION = range(4)
# The indices of `BondTracker.status`, and the values of its error code.
LOG_LENGTH, ERROR_CODE, FIRST_ATOM, SECOND_ATOM, OVERBONDED_COUNT = range(5)
NO_ERROR, CONTACT_ERROR, VALENCE_ERROR = range(3)


class BondTracker(NamedTuple):
    """The links and bonds of one system. A link is stored with the lower of its atom indices."""

    update_interval: int  # steps
    lifetime: int  # steps
    overbonded_timeout: int  # steps
    min_distance: float  # Å; any closer pair is an error, which must not wait for the next update
    squared_limits: np.ndarray  # [4, type, type] Å²
    max_bonds: np.ndarray  # [type]
    is_hydrogen: np.ndarray  # [type]
    is_bound_hydrogen: np.ndarray  # [atom] within a formation distance in the current update
    link_count: np.ndarray  # [atom]
    links: np.ndarray  # [atom, link, 4]
    changed_at: np.ndarray  # [atom, link] the step at which `LINKED` last changed
    bond_count: np.ndarray  # [atom]
    last_valid_step: np.ndarray  # [atom] the last step with at most `max_bonds` bonds
    log: np.ndarray  # [change, 4] step, lower atom, higher atom, 1 if formed or 0 if broken
    status: np.ndarray  # [5]


def create_bond_tracker(
    element_numbers: list[int],
    atom_count: int,
    timestep: float,
    criteria: BondCriteria = DEFAULT_CRITERIA,
) -> BondTracker:
    """Return a tracker that has no links.

    Args:
        element_numbers: [type] the atomic number of each atom type.
        atom_count: Number of atoms in the system.
        timestep: Duration of one step in fs.
        criteria: The formation and breaking distances, and the lifetime.
    """
    bond_radii, radii = get_bond_radii(element_numbers), get_tracking_radii(element_numbers)
    radius_sums = radii[:, None] + radii
    contact = IMPOSSIBLE_CONTACT_RATIO * (bond_radii[:, None] + bond_radii)
    formation = criteria.formation_ratio * radius_sums * (np.outer(radii, radii) > 0)
    breaking = np.maximum(criteria.breaking_ratio * radius_sums, contact)
    ring = formation + RING_OPENING_FRACTION * (breaking - formation)
    max_bonds = {number: data.max_bonds for number, data in ELEMENTS.items() if data.max_bonds}
    capacity = INITIAL_LINK_CAPACITY
    if not set(element_numbers) <= {*ELEMENTS, *NOBLE_GASES}:  # O has six bonds in MgO
        capacity, max_bonds = _METAL_LINK_CAPACITY, {}
    return BondTracker(
        update_interval=max(round(UPDATE_INTERVAL_FS / timestep), 1),
        lifetime=round(criteria.lifetime / timestep),
        overbonded_timeout=round(OVERBONDED_TIMEOUT_FS / timestep),
        min_distance=contact.min(),
        squared_limits=np.square([formation, breaking, contact, ring]),
        max_bonds=np.array([max_bonds.get(z, capacity) for z in element_numbers]),
        is_hydrogen=np.equal(element_numbers, 1),
        is_bound_hydrogen=np.zeros(atom_count, bool),
        link_count=np.zeros(atom_count, np.int32),
        bond_count=np.zeros(atom_count, np.int32),
        last_valid_step=np.zeros(atom_count, np.int64),
        log=np.zeros(((capacity + 1) * atom_count, 4), np.int64),
        status=np.zeros(5, np.int64),
        **_allocate_link_arrays(atom_count, capacity),
    )


def _allocate_link_arrays(atom_count: int, capacity: int) -> dict:
    """The link axis is outermost in memory, so that unused capacity takes no cache or pages."""
    return {
        "links": np.zeros((capacity, atom_count, 4), np.int32).swapaxes(0, 1),
        "changed_at": np.zeros((capacity, atom_count), np.int64).T,
    }


def get_checkpoint_arrays(tracker: BondTracker) -> dict[str, np.ndarray]:
    """Return the arrays (not copies) that restore a tracker with an empty log, by stored key."""
    return {
        "link_count": tracker.link_count,
        "links": tracker.links,
        "changed_at": tracker.changed_at,
        "bond_count": tracker.bond_count,
        "sound_at": tracker.last_valid_step,
    }


def get_active_link_mask(tracker: BondTracker) -> np.ndarray:
    """Return the mask [atom, link] of the entries of `tracker.links` that are in use."""
    return np.arange(tracker.links.shape[1]) < tracker.link_count[:, None]


def set_bonds(tracker: BondTracker, pairs: np.ndarray) -> None:
    """Replace all links by the bonds `pairs` [bond, 2], each with its lower atom index first."""
    lower, higher = pairs[np.argsort(pairs[:, 0], kind="stable")].T
    link_indices = allocate_links(tracker, lower)
    tracker.links[lower, link_indices] = 0, _APART, 1, 1
    tracker.links[lower, link_indices, PARTNER] = higher
    tracker.bond_count[:] = np.bincount(pairs.ravel(), minlength=len(tracker.link_count))


def allocate_links(tracker: BondTracker, atom_indices: np.ndarray) -> np.ndarray:
    """Allocate one link per entry of the sorted `atom_indices`, overwriting `tracker.link_count`.

    Returns:
        The index of each link within its atom's row, with the shape of `atom_indices`.
    """
    tracker.link_count[:] = np.bincount(atom_indices, minlength=len(tracker.link_count))
    return np.arange(len(atom_indices)) - np.searchsorted(atom_indices, atom_indices)


def grow_link_capacity(tracker: BondTracker) -> BondTracker:
    """Return `tracker`, whose log must be empty, with twice the link capacity and no error."""
    atom_count, capacity = tracker.changed_at.shape
    grown = tracker._replace(
        log=np.zeros((2 * len(tracker.log), 4), np.int64),
        status=np.zeros_like(tracker.status),
        **_allocate_link_arrays(atom_count, 2 * capacity),
    )
    grown.links[:, :capacity], grown.changed_at[:, :capacity] = tracker.links, tracker.changed_at
    return grown


def pop_changes(tracker: BondTracker) -> np.ndarray:
    """Empty `tracker.log`, and return the rows [change, 4] that it held."""
    changes = tracker.log[: tracker.status[LOG_LENGTH]].copy()
    tracker.status[LOG_LENGTH] = 0
    return changes


def get_bonded_atoms(tracker: BondTracker, atom: int) -> list[int]:
    """Return the indices of the atoms that are bonded to the atom with index `atom`."""
    is_bond = get_active_link_mask(tracker) & (tracker.links[..., BONDED] == 1)
    lower, link_indices = np.nonzero(is_bond)
    higher = tracker.links[lower, link_indices, PARTNER]
    return [*lower[higher == atom].tolist(), *higher[lower == atom].tolist()]


@inline
def is_log_full(tracker: BondTracker) -> bool:
    """Whether the changes of the next update might overflow `tracker.log`."""
    return tracker.status[LOG_LENGTH] >= len(tracker.link_count)


@kernel
def update_bonds(tracker: BondTracker, neighbours: NeighbourList, step: int) -> None:
    """Update `tracker` at `step` from `neighbours`, whose displacements must be current."""
    _classify_neighbour_pairs(tracker, neighbours)
    update_links(tracker, step, step - tracker.lifetime)
    _check_valences(tracker, neighbours.atom_types, step)


@inline
def _classify_neighbour_pairs(tracker: BondTracker, neighbours: NeighbourList) -> None:
    atom_types, slot_atoms = neighbours.atom_types, neighbours.slot_atoms
    candidate_slots = pointer(neighbours.candidate_slots)
    for tile in range(len(neighbours.candidate_start)):
        atom_type, squared_cutoff = neighbours.tile_type[tile], 0.0
        for partner_type in range(tracker.squared_limits.shape[2]):
            squared_limit = tracker.squared_limits[BREAKING_LIMIT, atom_type, partner_type]
            squared_cutoff = max(squared_cutoff, squared_limit)
        row = tile * neighbours.candidate_slots.shape[1]
        lane_start = pointer(neighbours.candidate_start) + tile * (LANES + 1)
        for lane in range(neighbours.tile_size[tile]):
            slot, stop = neighbours.tile_slots[tile, lane], row + lane_start[lane + 1]
            atom = slot_atoms[slot]
            displacement = load_quad(pointer(neighbours.displacements) + 4 * slot)
            for start in range(row + lane_start[lane], stop, _MASK_BITS):
                mask = 0  # a branch on each candidate could not be predicted
                for candidate in range(min(start + _MASK_BITS, stop) - 1, start - 1, -1):
                    squared = _compute_squared_distance(neighbours, candidate, displacement)
                    is_lower = atom <= pointer(slot_atoms)[candidate_slots[candidate]]
                    mask = 2 * mask + ((squared < squared_cutoff) & is_lower)
                while mask:
                    candidate = start + trailing_zeros(mask)
                    mask &= mask - 1
                    partner = slot_atoms[candidate_slots[candidate]]
                    squared = _compute_squared_distance(neighbours, candidate, displacement)
                    classify_pair(tracker, atom, partner, atom_type, atom_types[partner], squared)


@inline
def _compute_squared_distance(
    neighbours: NeighbourList, candidate: int, centre_displacement: Quad
) -> float:
    slot = pointer(neighbours.candidate_slots)[candidate]
    displacement = load_quad(pointer(neighbours.displacements) + 4 * slot)
    separation_at_build = load_quad(pointer(neighbours.separation) + 4 * candidate)
    return length_squared(separation_at_build + (displacement - centre_displacement))


@inline
def update_links(tracker: BondTracker, step: int, confirmed_step: int) -> None:
    """Finish the update at `step`, once all pairs are classified.

    A link that has not changed since `confirmed_step` or earlier is logged as a bond change.
    """
    for atom in range(len(tracker.link_count)):
        _open_stretched_rings(tracker, atom)  # reads only links that are not yet updated
        _update_atom_links(tracker, atom, step, confirmed_step)
    for atom in range(len(tracker.is_bound_hydrogen)):
        tracker.is_bound_hydrogen[atom] = False


@inline
def _set_error(tracker: BondTracker, error_code: int, first_atom: int, second_atom: int) -> None:
    tracker.status[ERROR_CODE] = error_code
    tracker.status[FIRST_ATOM], tracker.status[SECOND_ATOM] = first_atom, second_atom


@inline
def classify_pair(
    tracker: BondTracker,
    atom: int,
    partner: int,
    atom_type: int,
    partner_type: int,
    squared_distance: float,
) -> None:
    """Record the distance class of the atoms `atom` <= `partner` at `squared_distance` Å²."""
    limits = tracker.squared_limits
    if squared_distance >= limits[BREAKING_LIMIT, atom_type, partner_type]:
        return
    if squared_distance < limits[CONTACT_LIMIT, atom_type, partner_type]:
        _set_error(tracker, CONTACT_ERROR, atom, partner)
    if atom == partner:  # its own periodic image
        return
    is_within_ring = squared_distance < limits[RING_LIMIT, atom_type, partner_type]
    is_formed = squared_distance < limits[FORMATION_LIMIT, atom_type, partner_type]
    distance_class = WITHIN_RING if is_within_ring else WITHIN_BREAKING
    distance_class = WITHIN_FORMATION if is_formed else distance_class
    tracker.is_bound_hydrogen[atom] |= is_formed & tracker.is_hydrogen[atom_type]
    tracker.is_bound_hydrogen[partner] |= is_formed & tracker.is_hydrogen[partner_type]
    record_distance_class(tracker, atom, partner, distance_class)


@inline
def record_distance_class(
    tracker: BondTracker, atom: int, partner: int, distance_class: int
) -> None:
    """Store `distance_class` in the link of `atom` < `partner`; `WITHIN_FORMATION` creates it.

    Sets `VALENCE_ERROR` if `atom` has no capacity for a new link.
    """
    links, count = tracker.links, tracker.link_count[atom]
    for link in range(count):
        if links[atom, link, PARTNER] == partner:  # in a small cell, the nearest image decides
            previous_class = links[atom, link, _DISTANCE_CLASS]
            links[atom, link, _DISTANCE_CLASS] = max(previous_class, distance_class)
            return
    if distance_class == WITHIN_FORMATION and count == links.shape[1]:
        _set_error(tracker, VALENCE_ERROR, atom, atom)
    elif distance_class == WITHIN_FORMATION:
        links[atom, count, PARTNER], links[atom, count, _DISTANCE_CLASS] = partner, distance_class
        links[atom, count, LINKED] = links[atom, count, BONDED] = 0
        tracker.link_count[atom] += 1


@inline
def _open_stretched_rings(tracker: BondTracker, atom: int) -> None:
    """Mark 1,3 pairs beyond the ring distance as apart, in triangles whose lowest index is `atom`.

    The other two sides must be within the formation distance.
    """
    links, link_count = tracker.links, tracker.link_count[atom]
    if link_count < 2:
        return
    for first in range(link_count):
        middle = np.int64(links[atom, first, PARTNER])
        for second in range(tracker.link_count[middle]):
            for third in range(link_count):
                if links[atom, third, PARTNER] != links[middle, second, PARTNER]:
                    continue
                sides = (atom, first), (middle, second), (atom, third)
                formed_count = 0
                for owner, link in sides:
                    formed_count += links[owner, link, _DISTANCE_CLASS] == WITHIN_FORMATION
                for owner, link in sides:
                    if formed_count == 2 and links[owner, link, _DISTANCE_CLASS] == WITHIN_BREAKING:
                        links[owner, link, _DISTANCE_CLASS] = _APART


@inline
def _update_atom_links(tracker: BondTracker, atom: int, step: int, confirmed_step: int) -> None:
    links, is_bound_hydrogen, kept_count = tracker.links, tracker.is_bound_hydrogen, 0
    for link in range(tracker.link_count[atom]):
        partner, bonded = links[atom, link, PARTNER], links[atom, link, BONDED]
        was_linked, changed_at = links[atom, link, LINKED], tracker.changed_at[atom, link]
        may_stretch = was_linked and not (is_bound_hydrogen[atom] or is_bound_hydrogen[partner])
        required_class = WITHIN_BREAKING if may_stretch else WITHIN_FORMATION
        linked = int(links[atom, link, _DISTANCE_CLASS] >= required_class)
        if linked != was_linked:
            changed_at = step
        if linked != bonded and changed_at <= confirmed_step:
            bonded = linked
            tracker.bond_count[atom] += 2 * bonded - 1
            tracker.bond_count[partner] += 2 * bonded - 1
            row = pointer(tracker.log) + 4 * tracker.status[LOG_LENGTH]
            row[0], row[1], row[2], row[3] = changed_at, atom, partner, bonded
            tracker.status[LOG_LENGTH] += 1
        if linked or bonded:
            links[atom, kept_count, PARTNER] = partner
            links[atom, kept_count, _DISTANCE_CLASS] = _APART
            links[atom, kept_count, LINKED], links[atom, kept_count, BONDED] = linked, bonded
            tracker.changed_at[atom, kept_count] = changed_at
            kept_count += 1
    tracker.link_count[atom] = kept_count


@inline
def _check_valences(tracker: BondTracker, atom_types: np.ndarray, step: int) -> None:
    tracker.status[OVERBONDED_COUNT] = 0
    for atom in range(len(atom_types)):
        if tracker.bond_count[atom] <= tracker.max_bonds[atom_types[atom]]:
            tracker.last_valid_step[atom] = step
            continue
        tracker.status[OVERBONDED_COUNT] += 1
        if step - tracker.last_valid_step[atom] >= tracker.overbonded_timeout:
            _set_error(tracker, VALENCE_ERROR, atom, atom)
