"""GPU kernels of the bond tracker in `chemistry.bonds`. An atom's links lie along the lanes."""

from typing import Any, NamedTuple

import triton
import triton.language as tl

from firedamp.backends.cuda.triton_helpers import (
    await_inputs,
    get_program_atoms,
    lane_indices,
    row_indices,
)
from firedamp.chemistry import bonds
from firedamp.geometry.gpu.neighbours import ROWS, GpuNeighbourList, load_pair_rows
from firedamp.md.gpu.state import (
    BONDED,
    CONTACT_ERROR,
    DISTANCE_CLASS_SHIFT,
    IS_ACTIVE,
    LINK_CAPACITY,
    LINK_SHIFT,
    LINKED,
    OVERBONDED_COUNT,
    STATUS_SIZE,
    STEP,
    VALENCE_ERROR,
    BatchState,
    report_error,
)
from firedamp.potential.gpu.evaluator import get_atom_block

_WITHIN_BREAKING, _WITHIN_FORMATION = (
    tl.constexpr(bonds.WITHIN_BREAKING),
    tl.constexpr(bonds.WITHIN_FORMATION),
)
_WITHIN_RING = tl.constexpr(bonds.WITHIN_RING)


class TrackerParameters(NamedTuple):
    """The fields of `BondTracker` that `BatchState` lacks, with device arrays."""

    lifetime: int
    overbonded_timeout: int
    squared_limits: Any
    max_bonds: Any
    is_hydrogen: Any
    is_bound_hydrogen: Any
    log: Any  # [change, 4] int32 in the host's memory, used as a ring buffer
    log_capacity: int


@triton.jit
def classify_pairs_kernel(
    state: BatchState,
    tracker: TrackerParameters,
    neighbours: GpuNeighbourList,
    element_count: tl.constexpr,
    tiling: tl.constexpr,
) -> None:
    """Store each pair's current distance class in its link, and create links for new pairs."""
    atom, mask = get_program_atoms(neighbours.atom_count, tiling)
    box, atom_type = (
        atom.to(tl.int32) // neighbours.atoms_per_box,
        tl.load(neighbours.atom_types + atom),
    )
    status, box_start, lane = (
        state.status + box * STATUS_SIZE,
        box * neighbours.atoms_per_box,
        lane_indices(LINK_CAPACITY),
    )
    await_inputs(tiling)
    mask &= tl.load(status + IS_ACTIVE) != 0
    count, link = (
        tl.load(neighbours.counts + atom),
        tl.load(state.links + atom * LINK_CAPACITY + lane),
    )
    link_class, nearest_class = tl.zeros_like(link), tl.zeros(atom.shape, tl.int32)
    for start in range(0, tl.max(count), ROWS):
        is_pair = start + row_indices(ROWS) < count
        x, y, z, partner, partner_type = load_pair_rows(
            neighbours, atom, start, is_pair, element_count
        )
        squared, limit = (
            x * x + y * y + z * z,
            tracker.squared_limits + atom_type * element_count + partner_type,
        )
        is_contact = squared < tl.load(limit + 2 * element_count * element_count)
        report_error(
            status,
            CONTACT_ERROR,
            atom - box_start,
            partner - box_start,
            mask & is_pair & is_contact & (atom <= partner),
        )
        distance_class = tl.where(
            squared < tl.load(limit + element_count * element_count), _WITHIN_BREAKING, 0
        )
        is_near = squared < tl.load(limit + 3 * element_count * element_count)
        distance_class = tl.where(is_near, _WITHIN_RING, distance_class)
        distance_class = tl.where(squared < tl.load(limit), _WITHIN_FORMATION, distance_class)
        distance_class = tl.where(is_pair & (partner != atom), distance_class, 0)
        nearest_class = tl.maximum(nearest_class, tl.max(distance_class, 1, keep_dims=True))

        is_known = tl.max((link >> LINK_SHIFT == partner).to(tl.int32), 2, keep_dims=True) != 0
        new_partners = tl.where(
            (distance_class == _WITHIN_FORMATION) & (partner > atom) & ~is_known, partner, -1
        )
        while tl.max(new_partners) >= 0:
            new_partner = tl.max(new_partners, 1, keep_dims=True)
            free_lane = tl.min(tl.where(link < 0, lane, LINK_CAPACITY), 2, keep_dims=True)
            report_error(
                status,
                VALENCE_ERROR,
                atom - box_start,
                atom - box_start,
                mask & (new_partner >= 0) & (free_lane == LINK_CAPACITY),
            )
            link = tl.where(
                (lane == free_lane) & (new_partner >= 0), new_partner << LINK_SHIFT, link
            )
            new_partners = tl.where(new_partners == new_partner, -1, new_partners)
        matching_class = tl.where(link >> LINK_SHIFT == partner, distance_class, 0)
        link_class = tl.maximum(link_class, tl.max(matching_class, 1, keep_dims=True))
    stretched = tl.where(mask & (link_class == _WITHIN_BREAKING), link >> LINK_SHIFT, -1)
    while tl.max(stretched) >= 0:  # rare: most warps have no link beyond the ring distance
        other = tl.max(stretched, 2, keep_dims=True)
        is_open = _has_common_neighbour(tracker, neighbours, atom, other, element_count)
        link_class = tl.where((stretched == other) & is_open, 0, link_class)
        stretched = tl.where(stretched == other, -1, stretched)
    tl.store(
        state.links + atom * LINK_CAPACITY + lane,
        link | link_class << DISTANCE_CLASS_SHIFT,
        mask & (link >= 0),
    )
    bound_hydrogens = tl.where(
        nearest_class == _WITHIN_FORMATION, tl.load(tracker.is_hydrogen + atom_type), 0
    )
    tl.store(tracker.is_bound_hydrogen + atom, bound_hydrogens, mask)


@triton.jit
def _has_common_neighbour(
    tracker: TrackerParameters,
    neighbours: GpuNeighbourList,
    atom: tl.tensor,
    other: tl.tensor,
    element_count: tl.constexpr,
) -> tl.tensor:
    """Return whether a third atom is within the formation distance of both `atom` and `other`.

    All three tensors have the shape [atom, 1, 1]. The result is false where `other` is -1.
    """
    count = tl.where(other >= 0, tl.load(neighbours.counts + atom), 0)
    limits = tracker.squared_limits + tl.load(neighbours.atom_types + atom) * element_count
    other_limits = (
        tracker.squared_limits
        + tl.load(neighbours.atom_types + other, other >= 0, 0) * element_count
    )
    pair_index = tl.zeros(atom.shape, tl.int32)
    for start in range(0, tl.max(count), ROWS):
        is_pair = start + row_indices(ROWS) < count
        x, y, z, partner, atom_type = load_pair_rows(
            neighbours, atom, start, is_pair, element_count
        )
        is_in_range = x * x + y * y + z * z < tl.load(
            limits + element_count * element_count + atom_type
        )
        indices = tl.where(is_pair & (partner == other) & is_in_range, start + row_indices(ROWS), 0)
        pair_index = tl.maximum(pair_index, tl.max(indices, 1, keep_dims=True))
    # Subtracting the row numbers loads the vector to `other` into every row.
    u, v, w, _, _ = load_pair_rows(
        neighbours, atom, pair_index - row_indices(ROWS), other >= 0, element_count
    )
    has_match = tl.zeros(atom.shape, tl.int32)
    for start in range(0, tl.max(count), ROWS):
        is_pair = start + row_indices(ROWS) < count
        x, y, z, partner, atom_type = load_pair_rows(
            neighbours, atom, start, is_pair, element_count
        )
        matches = (
            is_pair & (partner != other) & (x * x + y * y + z * z < tl.load(limits + atom_type))
        )
        x, y, z = x - u, y - v, z - w
        matches &= x * x + y * y + z * z < tl.load(other_limits + atom_type)
        has_match = tl.maximum(has_match, tl.max(matches.to(tl.int32), 1, keep_dims=True))
    return has_match != 0


@triton.jit
def update_links_kernel(
    state: BatchState, tracker: TrackerParameters, atoms_per_box: tl.tensor, tiling: tl.constexpr
) -> None:
    """Update the links, and log confirmed changes. A program takes one link of a block of atoms."""
    box, atom, mask = get_atom_block(atoms_per_box)
    status, index = state.status + box * STATUS_SIZE, atom * LINK_CAPACITY + tl.program_id(2)
    await_inputs(tiling)
    link, step = tl.load(state.links + index, mask, -1), tl.load(status + STEP).to(tl.int32)
    is_active, partner = (link >= 0) & (tl.load(status + IS_ACTIVE) != 0), link >> LINK_SHIFT
    was_linked, bonded = link & LINKED != 0, link & BONDED != 0
    bound_hydrogens = tl.load(tracker.is_bound_hydrogen + atom, is_active, 0) + tl.load(
        tracker.is_bound_hydrogen + partner, is_active, 0
    )
    required_class = tl.where(
        was_linked & (bound_hydrogens == 0), _WITHIN_BREAKING, _WITHIN_FORMATION
    )
    linked = link >> DISTANCE_CLASS_SHIFT & 3 >= required_class
    changed_at = tl.where(
        linked != was_linked, step, tl.load(state.changed_at + index, is_active, 0)
    )

    is_confirmed = is_active & (linked != bonded) & (step - changed_at >= tracker.lifetime)
    bonded, increment = tl.where(is_confirmed, linked, bonded), tl.where(linked, 1, -1)
    tl.atomic_add(state.bond_count + atom, increment, is_confirmed, sem="relaxed")
    tl.atomic_add(state.bond_count + partner, increment, is_confirmed, sem="relaxed")
    row = (
        tl.atomic_add(state.change_count + 0 * atom, 1, is_confirmed, sem="relaxed")
        % tracker.log_capacity
    )
    for column in tl.static_range(4):
        entry = (changed_at, atom.to(tl.int32), partner, linked.to(tl.int32))[column]
        tl.store(tracker.log + 4 * row + column, entry, is_confirmed)

    link = partner << LINK_SHIFT | tl.where(linked, LINKED, 0) | tl.where(bonded, BONDED, 0)
    tl.store(state.links + index, tl.where(linked | bonded, link, -1), is_active)
    tl.store(state.changed_at + index, changed_at, is_active)
    is_first = (tl.program_id(0) == 0) & (tl.program_id(2) == 0)
    tl.store(status + OVERBONDED_COUNT, 0, is_first & (tl.load(status + IS_ACTIVE) != 0))


@triton.jit
def check_valences_kernel(
    state: BatchState,
    tracker: TrackerParameters,
    neighbours: GpuNeighbourList,
    tiling: tl.constexpr,
) -> None:
    """Count the overbonded atoms, and report one that has been so for `overbonded_timeout`."""
    box, atom, mask = get_atom_block(neighbours.atoms_per_box)
    status, local_index = (
        state.status + box * STATUS_SIZE,
        atom - box.to(tl.int64) * neighbours.atoms_per_box,
    )
    max_bonds = tl.load(tracker.max_bonds + tl.load(neighbours.atom_types + atom, mask, 0))
    await_inputs(tiling)
    mask &= tl.load(status + IS_ACTIVE) != 0
    step = tl.load(status + STEP).to(tl.int32)
    overbonded = mask & (tl.load(state.bond_count + atom, mask, 0) > max_bonds)
    has_timed_out = (
        step - tl.load(state.last_valid_step + atom, overbonded, 0) >= tracker.overbonded_timeout
    )
    tl.store(state.last_valid_step + atom, step, mask & ~overbonded)
    tl.atomic_add(status + OVERBONDED_COUNT + 0 * atom, 1, overbonded, sem="relaxed")
    report_error(status, VALENCE_ERROR, local_index, local_index, overbonded & has_timed_out)
