"""GPU kernels of velocity Verlet and the thermostats. A program takes a block of atoms."""

from typing import Any, NamedTuple

import triton
import triton.language as tl

from firedamp.backends.cuda.triton_helpers import await_inputs
from firedamp.geometry.gpu.neighbours import GpuNeighbourList, assign_to_bins
from firedamp.md.gpu.state import (
    CLOSEST_APPROACH,
    CONTACT_ERROR,
    DECAY,
    ENERGY,
    ERROR,
    INCREMENT,
    IS_ACTIVE,
    KEY,
    KINETIC_ENERGY,
    LANGEVIN_ENERGY,
    MOMENTUM,
    NOT_FINITE_ERROR,
    OFFSET,
    ROW_SIZE,
    STATUS_SIZE,
    STEP,
    STEP_NUMBER,
    TOTAL_SCALE,
    TOTALS_SIZE,
    VIRIAL,
    BatchState,
    StepParameters,
    report_error,
)
from firedamp.potential.gpu.evaluator import (
    collect_forces,
    get_atom_block,
    load_vectors,
    store_vectors,
)
from firedamp.potential.gpu.pairs import KernelBuffers

_MAX_ATOM_ENERGY = tl.constexpr(1e7)  # eV; more could overflow a total


class IntegratorConstants(NamedTuple):
    """Device arrays of float64."""

    masses: Any  # [atom] eV fs²/Å²
    box_masses: Any  # [box]
    timestep: Any  # [1] fs
    min_distance_squared: Any  # [1] Å², the square of `BondTracker.min_distance`


@triton.jit
def _get_parameter_row(state: BatchState, parameters: StepParameters, box: tl.tensor) -> tuple:
    """Return the row's address, its step number, and whether the box is active in that step."""
    row = parameters.rows + (tl.load(parameters.cursor) * tl.num_programs(1) + box) * ROW_SIZE
    step = tl.load(row + STEP_NUMBER).to(tl.int64)
    return row, step, (step >= 0) & (tl.load(state.status + box * STATUS_SIZE + ERROR) == 0)


@triton.jit
def _get_totals(state: BatchState, box: tl.tensor, step: tl.tensor) -> tl.tensor:
    return state.totals + (2 * box + (step & 1)) * TOTALS_SIZE


@triton.jit
def _load_total(address: tl.tensor) -> tl.tensor:
    return tl.load(address).to(tl.float64) * (1 / TOTAL_SCALE)


@triton.jit
def _add_to_total(address: tl.tensor, terms: tl.tensor, is_active: tl.tensor) -> None:
    tl.atomic_add(
        address, tl.floor(tl.sum(terms) * TOTAL_SCALE + 0.5).to(tl.int64), is_active, sem="relaxed"
    )


@triton.jit
def _compute_kinetic_energy(mass: tl.tensor, v: tl.tuple) -> tl.tensor:
    return 0.5 * mass * (v[0] * v[0] + v[1] * v[1] + v[2] * v[2])


@triton.jit
def langevin_kernel(
    state: BatchState,
    parameters: StepParameters,
    constants: IntegratorConstants,
    atoms_per_box: tl.tensor,
    tiling: tl.constexpr,
) -> None:
    """Apply Langevin friction and noise, and sum the momentum and the kinetic energy."""
    box, atom, mask = get_atom_block(atoms_per_box)
    mass = tl.load(constants.masses + atom, mask, 1.0)
    await_inputs(tiling)
    row, step, is_active = _get_parameter_row(state, parameters, box)
    key = tl.load(row + KEY).to(tl.int64)
    noise = tl.randn4x(key, (atom - box.to(tl.int64) * atoms_per_box).to(tl.int32))
    damping, noise_scale = tl.sqrt(tl.load(row + DECAY)), tl.sqrt(tl.load(row + INCREMENT) / mass)
    old_v, v, totals = load_vectors(state.velocities, atom, mask), (), _get_totals(state, box, step)
    for axis in tl.static_range(3):
        v += (tl.where(mask, damping * old_v[axis] + noise_scale * noise[axis], 0.0),)
        _add_to_total(totals + MOMENTUM + axis, mass * v[axis], is_active)
    _add_to_total(totals + LANGEVIN_ENERGY, _compute_kinetic_energy(mass, v), is_active)
    store_vectors(state.velocities, atom, mask & is_active, v)


@triton.jit
def begin_step_kernel(
    state: BatchState,
    parameters: StepParameters,
    constants: IntegratorConstants,
    neighbours: GpuNeighbourList,
    is_langevin: tl.constexpr,
    element_count: tl.constexpr,
    tiling: tl.constexpr,
) -> None:
    """Complete the thermostat, apply a half kick and the drift, and bin the atoms."""
    box, atom, mask = get_atom_block(neighbours.atoms_per_box)
    timestep = tl.load(constants.timestep)
    kick_factor = 0.5 * timestep / tl.load(constants.masses + atom, mask, 1.0)
    await_inputs(tiling)
    x, v = load_vectors(state.positions, atom, mask), load_vectors(state.velocities, atom, mask)
    forces = load_vectors(state.forces, atom, mask)
    row, step, is_active = _get_parameter_row(state, parameters, box)
    totals = _get_totals(state, box, step)
    old_energy = _load_total(totals + KINETIC_ENERGY)
    if is_langevin:
        mass = tl.load(constants.box_masses + box)
        momentum = totals + MOMENTUM
        centre_velocity = (
            _load_total(momentum) / mass,
            _load_total(momentum + 1) / mass,
            _load_total(momentum + 2) / mass,
        )
        scale, new_energy = (
            1.0,
            _load_total(totals + LANGEVIN_ENERGY) - _compute_kinetic_energy(mass, centre_velocity),
        )
    else:
        decay = tl.load(row + DECAY)
        root_energy = tl.sqrt(decay * old_energy) + tl.load(row + OFFSET)
        new_energy = tl.where(
            (decay < 1) & (old_energy > 0),
            root_energy * root_energy + tl.load(row + INCREMENT),
            old_energy,
        )
        scale, centre_velocity = (
            tl.where(old_energy > 0, tl.sqrt(new_energy / old_energy), 1.0),
            (0.0, 0.0, 0.0),
        )
    new_x, new_v = (), ()
    for axis in tl.static_range(3):
        new_v += (scale * (v[axis] - centre_velocity[axis]) + kick_factor * forces[axis],)
        new_x += (tl.where(is_active, x[axis] + timestep * new_v[axis], x[axis]),)
    assign_to_bins(neighbours, box, atom, mask, new_x, element_count)
    store_vectors(state.positions, atom, mask, new_x)
    store_vectors(state.velocities, atom, mask & is_active, new_v)

    is_first, status = tl.program_id(0) == 0, state.status + box * STATUS_SIZE
    tl.store(status + IS_ACTIVE, is_active.to(tl.int64), is_first)
    tl.store(status + STEP, step + 1, is_first & is_active)
    tl.store(_get_totals(state, box, step + 1) + tl.arange(0, TOTALS_SIZE), 0, is_first & is_active)
    tl.atomic_add(
        state.added_energy + box, new_energy - old_energy, is_first & is_active, sem="relaxed"
    )


@triton.jit
def finish_step_kernel(
    state: BatchState,
    parameters: StepParameters,
    constants: IntegratorConstants,
    neighbours: GpuNeighbourList,
    buffers: KernelBuffers,
    with_virial: tl.tensor,
    tiling: tl.constexpr,
) -> None:
    """Apply the second half kick, sum the totals, and report non-finite values and contacts."""
    box, atom, mask = get_atom_block(neighbours.atoms_per_box)
    mass, status = tl.load(constants.masses + atom, mask, 1.0), state.status + box * STATUS_SIZE
    kick_factor = 0.5 * tl.load(constants.timestep) / mass
    await_inputs(tiling)
    is_active, totals = (
        tl.load(status + IS_ACTIVE) != 0,
        _get_totals(state, box, tl.load(status + STEP)),
    )
    old_v, v = load_vectors(state.velocities, atom, mask), ()
    energy = tl.load(buffers.energies + atom, mask, 0.0).to(tl.float64)
    nearest = tl.load(neighbours.nearest + atom, mask, float("inf"))
    forces = collect_forces(neighbours, buffers, atom, mask)
    for axis in tl.static_range(3):
        v += (old_v[axis] + kick_factor * forces[axis],)
    store_vectors(state.velocities, atom, mask & is_active, v)
    store_vectors(state.forces, atom, mask & is_active, forces)

    kinetic, local_index = (
        _compute_kinetic_energy(mass, v),
        atom - box.to(tl.int64) * neighbours.atoms_per_box,
    )
    _add_to_total(totals + KINETIC_ENERGY, kinetic, is_active)
    _add_to_total(totals + ENERGY, energy, is_active)
    if with_virial != 0:
        xx, yy, zz = (
            buffers.virials + 8 * atom,
            buffers.virials + 8 * atom + 1,
            buffers.virials + 8 * atom + 2,
        )
        trace = tl.load(xx, mask, 0.0) + tl.load(yy, mask, 0.0) + tl.load(zz, mask, 0.0)
        _add_to_total(totals + VIRIAL, trace.to(tl.float64), is_active)
    closest = tl.min(nearest).to(tl.int32, bitcast=True).to(tl.int64)
    tl.atomic_min(status + CLOSEST_APPROACH, closest, is_active, sem="relaxed")
    report_error(
        status,
        NOT_FINITE_ERROR,
        local_index,
        local_index,
        is_active & ~(kinetic + tl.abs(energy) < _MAX_ATOM_ENERGY),
    )
    report_error(
        status,
        CONTACT_ERROR,
        local_index,
        local_index,
        is_active & (nearest < tl.load(constants.min_distance_squared)),
    )
    tl.atomic_add(parameters.cursor, 1, (tl.program_id(0) == 0) & (box == 0), sem="relaxed")
