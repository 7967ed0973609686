"""Multiple time steps: a small inner model at every step, and the full one at every few.

This is the impulse method (r-RESPA) of Tuckerman, Berne and Martyna, J. Chem. Phys. 97, 1990
(1992). At an *outer step*, whose number is a multiple of the interval n, the force is
F_inner + n (F_full - F_inner), and otherwise F_inner. The integrator stays symplectic, and the
inner model sets only the size of the integration error.
"""

from typing import NamedTuple

import numpy as np

from firedamp.backends.function_pointers import call_entry
from firedamp.backends.jit import entry
from firedamp.backends.simd import pointer
from firedamp.chemistry.bonds import BondTracker
from firedamp.md.cpu.kernels import NEIGHBOUR_OVERFLOW, NOT_FINITE, SUCCESS
from firedamp.md.integrator import (
    CLOSEST_APPROACH,
    KINETIC_ENERGY,
    STEP,
    IntegratorState,
    update_velocities,
)
from firedamp.md.thermostats.base import ThermostatState
from firedamp.potential.cpu.forces import KERNEL_ADDRESS, MIN_DISTANCE, EvaluatorState

NO_STATUS = -1


class OuterStepState(NamedTuple):
    """The parameters and buffers of the outer steps. None of it needs a checkpoint."""

    interval: int  # steps
    step_address: int  # of `run_fused_steps`
    corrections: np.ndarray  # [atom, 3] interval × (F_full - F_inner), in eV/Å
    inner_status: np.ndarray  # [1] of a step that awaits the full forces, or else NO_STATUS


@entry
def run_multiple_steps(
    state: EvaluatorState,
    integrator: IntegratorState,
    thermostat: ThermostatState,
    tracker: BondTracker,
    stop_step: int,
    inner: EvaluatorState,
    outer: OuterStepState,
) -> int:
    """As `run_fused_steps`. `inner.forces` holds the forces for the next half kick.

    The results in `state` are those of the last outer step.
    """
    counters, accumulators, status = integrator.counters, integrator.accumulators, SUCCESS
    while status == SUCCESS:
        if outer.inner_status[0] == NO_STATUS:
            outer_step = (counters[STEP] // outer.interval + 1) * outer.interval
            arguments = inner, integrator, thermostat, tracker, min(outer_step, stop_step)
            status = call_entry(outer.step_address, arguments)
            if counters[STEP] < outer_step or status == NOT_FINITE:
                break
            outer.inner_status[0] = status
        if not call_entry(state.control[KERNEL_ADDRESS], (state, integrator.positions)):
            return NEIGHBOUR_OVERFLOW
        status, outer.inner_status[0] = outer.inner_status[0], NO_STATUS
        full_forces, forces = pointer(state.forces), pointer(inner.forces)
        corrections = pointer(outer.corrections)
        for index in range(outer.corrections.size):
            corrections[index] = outer.interval * (full_forces[index] - forces[index])
            forces[index] += corrections[index]
        update_velocities(integrator, outer.corrections)
        distance = state.totals[MIN_DISTANCE]  # which the inner model misses beyond its cut-off
        accumulators[CLOSEST_APPROACH] = min(accumulators[CLOSEST_APPROACH], distance)
        if not np.isfinite(accumulators[KINETIC_ENERGY]):
            status = NOT_FINITE
    return status
