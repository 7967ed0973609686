"""The layout on the GPU of the state of several boxes, and of the parameters of a step chunk."""

from typing import Any, NamedTuple

import triton
import triton.language as tl

from firedamp.backends.cuda.device import BufferLayout
from firedamp.chemistry import bonds

LINK_CAPACITY = tl.constexpr(bonds.INITIAL_LINK_CAPACITY)
# A link is one int32: the partner's index above LINK_SHIFT, the distance class, and two flags.
LINK_SHIFT, LINKED, BONDED = map(tl.constexpr, (4, 2, 1))
DISTANCE_CLASS_SHIFT = tl.constexpr(2)

# Indices into a box's `status`. The kernels leave a box that is not active unchanged.
STEP, IS_ACTIVE, ERROR, OVERBONDED_COUNT, CLOSEST_APPROACH = map(tl.constexpr, range(5))
STATUS_SIZE = tl.constexpr(8)
# An error is one int64: its rank, and two atom indices within the box. The largest is kept.
VALENCE_ERROR, NOT_FINITE_ERROR, CONTACT_ERROR = map(tl.constexpr, (1, 2, 3))
ATOM_BITS = tl.constexpr(30)

# Totals are fixed-point int64 with this scale, so that the order of summation has no effect.
TOTAL_SCALE = tl.constexpr(2.0**32)
# Indices into `totals`. The last two are sums after `langevin_kernel`; MOMENTUM has 3 components.
KINETIC_ENERGY, ENERGY, VIRIAL, LANGEVIN_ENERGY, MOMENTUM = map(tl.constexpr, range(5))
TOTALS_SIZE = tl.constexpr(8)

# Indices into a row of `StepParameters`: the step, or -1 for a box that waits; the thermostat's
# `Coefficients`; and the random key.
STEP_NUMBER, DECAY, OFFSET, INCREMENT, KEY, ROW_SIZE = map(tl.constexpr, range(6))


class BatchState(NamedTuple):
    """Atom indices run through all boxes. A step in int32 is the low 32 bits of the true step."""

    positions: Any  # [box, atom, 3] Å, never wrapped
    velocities: Any  # [box, atom, 3] Å/fs
    forces: Any  # [box, atom, 3] eV/Å
    links: Any  # [box, atom, link] -1 for none; stored with the lower atom
    changed_at: Any  # [box, atom, link] int32 step
    bond_count: Any  # [box, atom]
    last_valid_step: Any  # [box, atom] int32
    status: Any  # [box, STATUS_SIZE] CLOSEST_APPROACH holds the bits of its square in float32
    totals: Any  # [box, parity of the step, TOTALS_SIZE]
    added_energy: Any  # [box] eV from the thermostat
    change_count: Any  # [1] bond changes logged so far
    required_capacity: Any  # as in `GpuNeighbourList`


class StepParameters(NamedTuple):
    """The host's inputs for one chunk of steps."""

    cursor: Any  # [1] the number of completed steps of this chunk
    rows: Any  # [step, box, ROW_SIZE]


def get_state_layout(box_count: int, atoms_per_box: int) -> BufferLayout:
    """Return the shapes and types of the fields of `BatchState`."""
    atoms = box_count, atoms_per_box
    return {
        **dict.fromkeys(("positions", "velocities", "forces"), ((*atoms, 3), "f8")),
        **dict.fromkeys(("links", "changed_at"), ((*atoms, LINK_CAPACITY.value), "i4")),
        **dict.fromkeys(("bond_count", "last_valid_step"), (atoms, "i4")),
        "status": ((box_count, STATUS_SIZE.value), "i8"),
        "totals": ((box_count, 2, TOTALS_SIZE.value), "i8"),
        "added_energy": ((box_count,), "f8"),
        "change_count": ((1,), "i8"),
        "required_capacity": ((2,), "i4"),
    }


def get_parameter_layout(box_count: int, step_count: int) -> BufferLayout:
    """Return the shapes and types of the fields of `StepParameters`."""
    return {"cursor": ((1,), "i4"), "rows": ((step_count, box_count, ROW_SIZE.value), "f8")}


@triton.jit
def report_error(
    status: tl.tensor, rank: tl.constexpr, first: tl.tensor, second: tl.tensor, mask: tl.tensor
) -> None:
    """Where `mask` is true, record an error of the atoms `first` and `second` within the box."""
    error = ((first.to(tl.int64) + (rank << ATOM_BITS)) << ATOM_BITS) + second
    tl.atomic_max(status + ERROR + 0 * error, error, mask, sem="relaxed")
