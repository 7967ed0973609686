"""The compiled MD step: `begin_step`, a force evaluation, and `finish_step`.

`run_fused_steps` evaluates a model between the two halves without leaving compiled code. For any
other force provider, Python calls `begin_provider_step` and `finish_provider_step`.
"""

import numpy as np

from firedamp.backends.function_pointers import call_entry
from firedamp.backends.jit import entry, inline
from firedamp.backends.simd import LANES
from firedamp.chemistry.bonds import ERROR_CODE, NO_ERROR, BondTracker, is_log_full, update_bonds
from firedamp.geometry.neighbours import NeighbourList, is_complete, search_tile, sort_atoms
from firedamp.md.integrator import (
    AWAITING_FORCES,
    CLOSEST_APPROACH,
    KINETIC_ENERGY,
    STEP,
    IntegratorState,
    update_positions,
    update_velocities,
)
from firedamp.md.thermostats.base import ThermostatState
from firedamp.md.thermostats.dispatch import apply_thermostat
from firedamp.potential.cpu.forces import ENERGY, KERNEL_ADDRESS, MIN_DISTANCE, EvaluatorState

# Status codes. With CHECK_TRACKER, the bond tracker has an error or a full log. With
# NEIGHBOUR_OVERFLOW, the step is half done and needs `CpuEvaluator.prepare_retry`.
SUCCESS, CHECK_TRACKER, NOT_FINITE, NEIGHBOUR_OVERFLOW = range(4)


@inline
def begin_step(
    integrator: IntegratorState, thermostat: ThermostatState, forces: np.ndarray
) -> None:
    """Apply the thermostat, a half kick with `forces` [atom, 3] in eV/Å, and the drift."""
    apply_thermostat(thermostat, integrator)
    update_velocities(integrator, forces)
    update_positions(integrator)


@inline
def finish_step(
    integrator: IntegratorState,
    tracker: BondTracker,
    neighbours: NeighbourList,
    forces: np.ndarray,
    energy: float,
    min_distance: float,
) -> int:
    """Apply the second half kick, count the step, and update the bonds if that is due.

    `neighbours`, `forces` (eV/Å), `energy` (eV) and `min_distance` (Å) are those at the new
    positions. Returns a status code.
    """
    counters, accumulators = integrator.counters, integrator.accumulators
    update_velocities(integrator, forces)
    counters[STEP] += 1
    accumulators[CLOSEST_APPROACH] = min(accumulators[CLOSEST_APPROACH], min_distance)
    if not np.isfinite(accumulators[KINETIC_ENERGY] + energy):
        return NOT_FINITE
    if counters[STEP] % tracker.update_interval == 0 or min_distance < tracker.min_distance:
        update_bonds(tracker, neighbours, counters[STEP])
        if tracker.status[ERROR_CODE] != NO_ERROR or is_log_full(tracker):
            return CHECK_TRACKER
    return SUCCESS


@entry
def run_fused_steps(
    state: EvaluatorState,
    integrator: IntegratorState,
    thermostat: ThermostatState,
    tracker: BondTracker,
    stop_step: int,
) -> int:
    """Run to `stop_step`, or to another status than SUCCESS. A further call continues exactly.

    `state.control[KERNEL_ADDRESS]` must be set.
    """
    address, counters, totals = state.control[KERNEL_ADDRESS], integrator.counters, state.totals
    while counters[STEP] < stop_step:
        if not counters[AWAITING_FORCES]:
            begin_step(integrator, thermostat, state.forces)
        counters[AWAITING_FORCES] = not call_entry(address, (state, integrator.positions))
        if counters[AWAITING_FORCES]:
            return NEIGHBOUR_OVERFLOW
        energy, min_distance = totals[ENERGY], totals[MIN_DISTANCE]
        status = finish_step(
            integrator, tracker, state.neighbours, state.forces, energy, min_distance
        )
        if status != SUCCESS:
            return status
    return SUCCESS


@entry
def begin_provider_step(
    integrator: IntegratorState, thermostat: ThermostatState, forces: np.ndarray
) -> None:
    """Call `begin_step` from Python."""
    begin_step(integrator, thermostat, forces)


@entry
def finish_provider_step(
    integrator: IntegratorState,
    tracker: BondTracker,
    neighbours: NeighbourList,
    forces: np.ndarray,
    energy: float,
    min_distance: float,
) -> int:
    """Call `finish_step` from Python."""
    return finish_step(integrator, tracker, neighbours, forces, energy, min_distance)


@entry
def update_tracker(tracker: BondTracker, neighbours: NeighbourList, step: int) -> None:
    """Call `update_bonds` from Python."""
    update_bonds(tracker, neighbours, step)


@entry
def search_neighbours(neighbours: NeighbourList, positions: np.ndarray) -> tuple[bool, float]:
    """Rebuild the list at `positions` [atom, 3] in Å.

    Returns:
        Whether its capacity sufficed; and if so, the least distance in Å, or else the cut-off.
    """
    sort_atoms(neighbours, positions)
    for tile in range(len(neighbours.candidate_start)):
        search_tile(neighbours, tile)
    if not is_complete(neighbours):
        return False, neighbours.cutoff
    min_squared, vectors = neighbours.cutoff**2, neighbours.separation
    for tile in range(len(vectors)):
        for pair in range(neighbours.candidate_start[tile, LANES]):
            x, y, z = vectors[tile, pair, 0], vectors[tile, pair, 1], vectors[tile, pair, 2]
            min_squared = min(min_squared, x * x + y * y + z * z)
    return True, np.sqrt(min_squared)
