"""Copying between a `SystemState` and the box at `index` in the host's copy of a `BatchState`."""

import numpy as np

from firedamp.chemistry import bonds
from firedamp.geometry.cells import apply_minimum_image
from firedamp.md.gpu import state as gpu
from firedamp.md.gpu.state import BatchState
from firedamp.md.integrator import ADDED_ENERGY, CLOSEST_APPROACH, KINETIC_ENERGY, STEP
from firedamp.md.state import SystemState
from firedamp.potential.gpu.evaluator import GpuEvaluation

_TOTALS = slice(gpu.KINETIC_ENERGY.value, gpu.VIRIAL.value + 1)
_STATUS = [
    field.value for field in (gpu.STEP, gpu.ERROR, gpu.OVERBONDED_COUNT, gpu.CLOSEST_APPROACH)
]
_SHIFT, _LINKED, _BONDED = gpu.LINK_SHIFT.value, gpu.LINKED.value, gpu.BONDED.value
_ERROR_CODES = {
    gpu.VALENCE_ERROR.value: bonds.VALENCE_ERROR,
    gpu.CONTACT_ERROR.value: bonds.CONTACT_ERROR,
}


def widen_steps(low_bits: np.ndarray, reference_step: int) -> np.ndarray:
    """Return the int64 steps closest to `reference_step` whose low 32 bits are `low_bits`."""
    offsets = (low_bits.astype(np.int64) - reference_step).astype(np.int32)
    return reference_step + offsets.astype(np.int64)


def pack_system(
    system: SystemState, evaluation: GpuEvaluation, batch: BatchState, index: int
) -> None:
    """Write `system`, and its forces, energy and virial from `evaluation`, into `batch`."""
    integrator, tracker, step = system.integrator, system.tracker, system.integrator.counters[STEP]
    batch.positions[index], batch.velocities[index] = integrator.positions, integrator.velocities
    batch.forces[index] = evaluation.forces[index]
    batch.added_energy[index] = integrator.accumulators[ADDED_ENERGY]
    energy = evaluation.energies[index].sum(dtype=float)
    virial = evaluation.virials[index, :, :3].sum(dtype=float)
    totals = np.array([integrator.accumulators[KINETIC_ENERGY], energy, virial])
    batch.totals[index, step & 1, _TOTALS] = np.rint(totals * gpu.TOTAL_SCALE.value)
    infinity_bits = np.float32(np.inf).view(np.int32)
    batch.status[index, _STATUS] = step, 0, tracker.status[bonds.OVERBONDED_COUNT], infinity_bits

    is_active = bonds.get_active_link_mask(tracker)
    columns = [bonds.PARTNER, bonds.LINKED, bonds.BONDED]
    partners, linked, bonded = tracker.links[is_active][:, columns].T
    partners += index * len(is_active)
    batch.links[index] = -1
    batch.links[index][is_active] = partners << _SHIFT | linked * _LINKED | bonded * _BONDED
    batch.changed_at[index][is_active] = tracker.changed_at[is_active]
    batch.bond_count[index] = tracker.bond_count
    batch.last_valid_step[index] = tracker.last_valid_step


def unpack_integrator(
    system: SystemState, batch: BatchState, index: int
) -> tuple[SystemState, float, float, int]:
    """Read all but the links.

    Returns:
        `system` with views of the positions and velocities in `batch`; the potential energy and
        the trace of the virial in eV; and the packed error, or 0.
    """
    status, accumulators = batch.status[index].tolist(), system.integrator.accumulators
    step, error, overbonded_count, closest_bits = (status[field] for field in _STATUS)
    totals = batch.totals[index, step & 1, _TOTALS] / gpu.TOTAL_SCALE.value
    accumulators[KINETIC_ENERGY], energy, virial = totals.tolist()
    accumulators[ADDED_ENERGY] = batch.added_energy[index]
    closest_approach = float(np.int32(closest_bits).view(np.float32)) ** 0.5
    accumulators[CLOSEST_APPROACH] = min(accumulators[CLOSEST_APPROACH], closest_approach)
    system.integrator.counters[STEP] = step
    system.tracker.status[bonds.OVERBONDED_COUNT] = overbonded_count
    integrator = system.integrator._replace(
        positions=batch.positions[index], velocities=batch.velocities[index]
    )
    return system._replace(integrator=integrator), energy, virial, error


def unpack_links(system: SystemState, batch: BatchState, index: int) -> None:
    """Overwrite the links and bond counts of the tracker of `system`."""
    tracker, step = system.tracker, system.integrator.counters[STEP]
    flat_indices = np.flatnonzero(batch.links[index] >= 0)
    links, changed_at = (
        array[index].take(flat_indices) for array in (batch.links, batch.changed_at)
    )
    atom_indices, box_start = (
        flat_indices // gpu.LINK_CAPACITY.value,
        index * len(tracker.link_count),
    )
    targets = atom_indices, bonds.allocate_links(tracker, atom_indices)
    tracker.links[..., bonds.PARTNER][targets] = (links >> _SHIFT) - box_start
    tracker.links[..., bonds.LINKED][targets] = links & _LINKED != 0
    tracker.links[..., bonds.BONDED][targets] = links & _BONDED != 0
    tracker.changed_at[targets] = widen_steps(changed_at, step)
    tracker.bond_count[:] = batch.bond_count[index]
    tracker.last_valid_step[:] = widen_steps(batch.last_valid_step[index], step)


def unpack_error(system: SystemState, error: int) -> None:
    """Write the packed `error` into the status of the tracker of `system`."""
    rank, atom_bits = divmod(error, 4**gpu.ATOM_BITS.value)
    first, second = divmod(atom_bits, 2**gpu.ATOM_BITS.value)
    error_code = _ERROR_CODES.get(rank, bonds.NO_ERROR)
    if error_code == bonds.CONTACT_ERROR and first == second:
        # Between tracker updates, only one of the two atoms is known.
        positions, template = system.integrator.positions, system.template
        periodic_cell = template.cell.array * template.pbc[:, None]
        vectors = apply_minimum_image(positions - positions[first], periodic_cell)
        first, second = sorted(np.argsort(np.linalg.norm(vectors, axis=1))[:2])
    system.tracker.status[bonds.ERROR_CODE : bonds.SECOND_ATOM + 1] = error_code, first, second
