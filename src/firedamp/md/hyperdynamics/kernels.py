"""The bias and the physical clock in the compiled step.

Each of the N bonds has a reduced strain energy u. So has each *contact*, a pair of atoms of
different molecules within their breaking distance. The bias is

    V = kT g(L − ln(S / N)),    S = Σ_bonds exp(u) + c Σ_contacts (exp(u) − 1),

where L is the level, and g(y) is zero for y < 0 and rises with slope 1 after a smooth onset. So V
cancels the strain energy of whichever pair is most strained, and vanishes once that exceeds L.
"""

from typing import Any, NamedTuple

import numpy as np

from firedamp.backends.function_pointers import call_entry
from firedamp.backends.jit import entry, inline, kernel
from firedamp.backends.simd import Pointer, length_squared, load_quad, pointer
from firedamp.chemistry.bonds import LOG_LENGTH, BondTracker
from firedamp.geometry.neighbours import NeighbourList
from firedamp.md.cpu.kernels import NEIGHBOUR_OVERFLOW, SUCCESS
from firedamp.md.integrator import (
    ADDED_ENERGY,
    AWAITING_FORCES,
    STEP,
    IntegratorState,
    update_velocities,
)
from firedamp.md.thermostats.base import ThermostatState
from firedamp.potential.cpu.forces import EvaluatorState

# Indices into `BiasState.totals`: the physical time (fs); the weight c; the level L; the energy
# and the trace of the virial (eV); the physical time at which a run stops (fs).
CLOCK, CONTACT_WEIGHT, LEVEL, ENERGY, VIRIAL, STOP_TIME = range(6)
# The last axis of `BiasState.tables`: the sum of the sampled tensions (eV/Å) and their number;
# the reduced strain energy u, and its derivative with respect to the knot index.
TENSION_SUM, SAMPLE_COUNT, STRAIN, STRAIN_SLOPE = range(4)
_ONSET_WIDTH = 3.0  # of g; a hydrogen atom then takes several steps to cross it


class BiasState(NamedTuple):
    """The bonds, the strain tables of the classes of pairs, and the results of an evaluation."""

    thermal_energy: float  # kT in eV
    cell: np.ndarray  # [3, 3] in Å, with zeros for a direction that is not periodic
    inverse_cell: np.ndarray  # [3, 3] its pseudo-inverse
    pairs: np.ndarray  # [bond, 2] atom indices
    bond_classes: np.ndarray  # [bond] class indices
    molecule_indices: np.ndarray  # [atom]
    atom_categories: np.ndarray  # [atom] indices into `contact_classes`
    contact_classes: np.ndarray  # [category, category] class indices
    max_contact_distance: float  # Å
    knot_spacing: np.ndarray  # [class] Å; the knots span from zero to the breaking distance
    tables: np.ndarray  # [class, knot, 4]
    forces: np.ndarray  # [atom, 3] eV/Å
    totals: np.ndarray  # [6]


@kernel
def _add_pair(
    bias: BiasState,
    pair: tuple[int, int, int],
    vector: tuple[float, float, float],
    factor: float,
    unbiased_forces: np.ndarray,
    sample_weight: float,
) -> float:
    """Add the gradient of `factor` exp(u) to the forces and the virial, and return that term.

    `pair` has the first atom, the second and the class, and `vector` points to the second.
    """
    (first, second, row), tables, last_knot = pair, bias.tables, bias.tables.shape[1] - 1
    length = np.sqrt(vector[0] ** 2 + vector[1] ** 2 + vector[2] ** 2)
    coordinate = length / bias.knot_spacing[row]
    if not coordinate < last_knot:  # also if it is NaN
        return factor * np.exp(tables[row, last_knot, STRAIN])
    knot = int(coordinate)
    fraction, start_slope = coordinate - knot, tables[row, knot, STRAIN_SLOPE]
    slope = start_slope + fraction * (tables[row, knot + 1, STRAIN_SLOPE] - start_slope)
    term = factor * np.exp(tables[row, knot, STRAIN] + fraction * (start_slope + slope) / 2)
    gradient, tension = term * slope / (bias.knot_spacing[row] * length), 0.0
    for axis in range(3):
        bias.forces[first, axis] -= gradient * vector[axis]
        bias.forces[second, axis] += gradient * vector[axis]
        tension += (unbiased_forces[first, axis] - unbiased_forces[second, axis]) * vector[axis]
    bias.totals[VIRIAL] += gradient * length * length
    tables[row, int(coordinate + 0.5), TENSION_SUM] += sample_weight * tension / (2 * length)
    tables[row, int(coordinate + 0.5), SAMPLE_COUNT] += sample_weight
    return term


@inline
def _get_bond_vector(
    bias: BiasState, positions: np.ndarray, bond: int
) -> tuple[float, float, float]:
    """Return the nearest image, in Å."""
    first, second, inverse = bias.pairs[bond, 0], bias.pairs[bond, 1], bias.inverse_cell
    dx = positions[second, 0] - positions[first, 0]
    dy = positions[second, 1] - positions[first, 1]
    dz = positions[second, 2] - positions[first, 2]
    x, y, z = dx, dy, dz
    for axis in range(3):
        image = np.rint(dx * inverse[0, axis] + dy * inverse[1, axis] + dz * inverse[2, axis])
        x -= image * bias.cell[axis, 0]
        y -= image * bias.cell[axis, 1]
        z -= image * bias.cell[axis, 2]
    return x, y, z


@inline
def _add_contacts(
    bias: BiasState, neighbours: NeighbourList, unbiased_forces: np.ndarray, sample_weight: float
) -> float:
    """Apply `_add_pair` to every contact, and return their part of S."""
    slot_atoms, molecules = pointer(neighbours.slot_atoms), pointer(bias.molecule_indices)
    displacements, weight, total = (
        pointer(neighbours.displacements),
        bias.totals[CONTACT_WEIGHT],
        0.0,
    )
    for tile in range(len(neighbours.candidate_start)):
        row_start = tile * neighbours.candidate_slots.shape[1]
        slots = pointer(neighbours.candidate_slots) + row_start
        separations = pointer(neighbours.separation) + 4 * row_start
        for lane in range(neighbours.tile_size[tile]):
            slot = neighbours.tile_slots[tile, lane]
            first, start = np.int64(slot_atoms[slot]), neighbours.candidate_start[tile, lane]
            for index in range(start, neighbours.candidate_start[tile, lane + 1]):
                other_slot = slots[index]
                motion = load_quad(displacements + 4 * other_slot) - load_quad(
                    displacements + 4 * slot
                )
                squared = length_squared(load_quad(separations + 4 * index) + motion)
                second = np.int64(slot_atoms[other_slot])
                if not (squared < bias.max_contact_distance**2) & (
                    molecules[first] < molecules[second]
                ):
                    continue
                row = bias.contact_classes[
                    bias.atom_categories[first], bias.atom_categories[second]
                ]
                vector = _get_contact_vector(
                    separations + 4 * index,
                    displacements + 4 * slot,
                    displacements + 4 * other_slot,
                )
                pair: Any = first, second, row
                total += (
                    _add_pair(bias, pair, vector, weight, unbiased_forces, sample_weight) - weight
                )
    return total


@inline
def _get_contact_vector(
    separation: Pointer, first: Pointer, second: Pointer
) -> tuple[float, float, float]:
    """Return the `separation` at the last search, plus the two atoms' relative displacement."""
    return (
        np.float64(separation[0]) + second[0] - first[0],
        np.float64(separation[1]) + second[1] - first[1],
        np.float64(separation[2]) + second[2] - first[2],
    )


@entry
def evaluate_bias(
    bias: BiasState,
    positions: np.ndarray,
    neighbours: NeighbourList,
    unbiased_forces: np.ndarray,
    sample_weight: float,
) -> None:
    """Update the energy, virial and forces of `bias`, and sample the tension of each pair.

    Args:
        bias: Changed in place.
        positions: [atom, 3] in Å.
        neighbours: The list at `positions`.
        unbiased_forces: [atom, 3] in eV/Å.
        sample_weight: 1 after a step, and 0 for a geometry that has been sampled already.
    """
    forces, totals, total = pointer(bias.forces), bias.totals, 0.0
    for index in range(bias.forces.size):
        forces[index] = 0.0
    totals[VIRIAL] = 0.0
    for bond in range(len(bias.pairs)):
        pair = bias.pairs[bond, 0], bias.pairs[bond, 1], bias.bond_classes[bond]
        vector = _get_bond_vector(bias, positions, bond)
        total += _add_pair(bias, pair, vector, 1.0, unbiased_forces, sample_weight)
    total += _add_contacts(bias, neighbours, unbiased_forces, sample_weight)
    depth = totals[LEVEL] - np.log(total / len(bias.pairs))
    is_active = depth > 0  # not without bonds, nor after an overflow
    onset = min(depth / _ONSET_WIDTH, 1.0)
    energy, factor = onset * (depth - onset * _ONSET_WIDTH / 2), bias.thermal_energy * onset / total
    totals[ENERGY] = bias.thermal_energy * energy if is_active else 0.0
    totals[VIRIAL] = factor * totals[VIRIAL] if is_active else 0.0
    for index in range(bias.forces.size):
        forces[index] = factor * forces[index] if is_active else 0.0


@entry
def finish_biased_step(
    bias: BiasState, integrator: IntegratorState, neighbours: NeighbourList, forces: np.ndarray
) -> None:
    """Complete a step whose first half kick included the bias, and whose second did not.

    `forces` [atom, 3] are the unbiased ones in eV/Å. The work of the bias counts as added energy.
    """
    previous_energy = bias.totals[ENERGY]
    evaluate_bias(bias, integrator.positions, neighbours, forces, np.float64(1))
    update_velocities(integrator, bias.forces)
    integrator.accumulators[ADDED_ENERGY] += previous_energy - bias.totals[ENERGY]
    bias.totals[CLOCK] += integrator.timestep * np.exp(bias.totals[ENERGY] / bias.thermal_energy)


@entry
def run_biased_steps(
    state: EvaluatorState,
    integrator: IntegratorState,
    thermostat: ThermostatState,
    tracker: BondTracker,
    stop_step: int,
    bias: BiasState,
    step_address: int,
) -> int:
    """As `run_fused_steps`, which is at `step_address`, with `bias`.

    It also returns after a bond change, and when the clock reaches its stop time.
    """
    counters, status = integrator.counters, SUCCESS
    while (
        status == SUCCESS
        and counters[STEP] < stop_step
        and bias.totals[CLOCK] < bias.totals[STOP_TIME]
        and not tracker.status[LOG_LENGTH]
    ):
        if not counters[AWAITING_FORCES]:
            for atom in range(len(bias.forces)):
                for axis in range(3):
                    state.forces[atom, axis] += bias.forces[atom, axis]
        arguments = state, integrator, thermostat, tracker, counters[STEP] + 1
        status = call_entry(step_address, arguments)
        if status != NEIGHBOUR_OVERFLOW:
            finish_biased_step(bias, integrator, state.neighbours, state.forces)
    return status
