"""Isotropic stochastic cell rescaling, which samples the isothermal-isobaric ensemble.

Bernetti and Bussi, J. Chem. Phys. 153, 114107 (2020). Every `MOVE_INTERVAL_FS`, the strain
ε = ln V takes one step of overdamped Langevin dynamics in the enthalpy

    U + P V − N kT ε,

with the N molecules displaced rigidly. Scaling each atom instead would stretch every bond, which
in a gas is a hundred times stiffer than the volume.
"""

from inspect import unwrap
from typing import NamedTuple

import numpy as np

from firedamp.md.bond_graph import BondGraph
from firedamp.md.config import MDConfig
from firedamp.md.state import SystemState
from firedamp.md.thermostats.base import get_thermal_energy
from firedamp.utils.errors import InputError
from firedamp.utils.units import BAR

MOVE_INTERVAL_FS = 100.0  # a move costs about four steps
RELAXATION_TIME_FS = 1000.0  # of the volume of a gas; that of a liquid is a few times longer
_DECAY = np.exp(-MOVE_INTERVAL_FS / RELAXATION_TIME_FS)
_MAX_DRIFT = 0.05  # in ε for one move; reached only far from the target pressure
_PROBE_STRAIN = 1e-3  # of the first move, which measures the stiffness
_STIFFNESS_DECAY = 0.98  # for each move, of the weight of earlier ones


class CellMove(NamedTuple):
    """One change of the volume."""

    strain: float  # the change of ln V
    cell: np.ndarray  # [3, 3] after the move, in Å
    positions: np.ndarray  # [atom, 3] after the move, in Å
    offsets: np.ndarray  # [atom, 3] from the centre of each atom's molecule, in Å
    slope: float  # dU/dε before the move, in eV


class Barostat:
    """Proposes the moves that hold the atoms of `state` at `pressure_bar`.

    The stiffness d²U/dε², which sets the size of a move, is measured from earlier moves. So a gas
    and a liquid need no compressibility from the user.

    Attributes:
        interval: The number of steps between moves.
        stiffness_sums: [2] decaying sums of Δ(dU/dε) Δε in eV, and of Δε². Checkpoints store them.
    """

    def __init__(self, state: SystemState, config: MDConfig, pressure_bar: float) -> None:
        if not state.template.pbc.all():
            raise InputError("`barostat` needs a cell that is periodic in all three directions.")
        if state.integrator.is_fixed.any():
            raise InputError("`barostat` would move the fixed atoms. Free them, or omit it.")
        if config.thermostat == "none":
            raise InputError('`barostat` needs a thermostat. Omit `thermostat="none"`.')
        self.interval = config.count_steps(MOVE_INTERVAL_FS)
        self.stiffness_sums = np.zeros(2)
        self._pressure, self._seed = pressure_bar * BAR, config.seed

    def draw_move(
        self, state: SystemState, graph: BondGraph, forces: np.ndarray, virial: float
    ) -> CellMove:
        """Return the move at the current step of `state`, which is not changed.

        Args:
            state: The positions and the cell, which is periodic in all directions.
            graph: The molecules.
            forces: [atom, 3] in eV/Å.
            virial: Its trace, in eV.
        """
        positions, cell = state.integrator.positions, state.template.cell.array
        offsets, group_count = _compute_offsets(graph, positions, state.integrator.masses, cell)
        slope, strain = _compute_slope(forces, virial, offsets), _PROBE_STRAIN
        if self.stiffness_sums[1]:
            thermal_energy = unwrap(get_thermal_energy)(state.thermostat, state.step)  # uncompiled
            ideal_term = group_count * thermal_energy
            stiffness = ideal_term + max(self.stiffness_sums[0] / self.stiffness_sums[1], 0)
            gradient = slope + self._pressure * state.volume - ideal_term
            # The exact Ornstein-Uhlenbeck step, if the enthalpy is quadratic in ε.
            drift = min(max((_DECAY - 1) * gradient / stiffness, -_MAX_DRIFT), _MAX_DRIFT)
            noise = np.random.default_rng([self._seed, state.step]).normal()
            strain = drift + np.sqrt((1 - _DECAY**2) * thermal_energy / stiffness) * noise
        scale = np.exp(strain / 3)
        new_positions = (positions - offsets) * scale + offsets
        return CellMove(strain, cell * scale, new_positions, offsets, slope)

    def finish_move(self, move: CellMove, forces: np.ndarray, virial: float) -> float:
        """Take the `forces` (eV/Å) and `virial` (eV) after `move`, and return its work in eV.

        The work is the integral of the virial, not the change of the energy. The conserved energy
        therefore also checks that the two are consistent.
        """
        slope = _compute_slope(forces, virial, move.offsets)
        self.stiffness_sums *= _STIFFNESS_DECAY
        self.stiffness_sums += (slope - move.slope) * move.strain, move.strain**2
        return (slope + move.slope) / 2 * move.strain


def _compute_slope(forces: np.ndarray, virial: float, offsets: np.ndarray) -> float:
    """Return dU/dε in eV for rigid molecules, which is a third of minus the molecular virial."""
    return (float(np.sum(forces * offsets)) - virial) / 3


def _compute_offsets(
    graph: BondGraph, positions: np.ndarray, masses: np.ndarray, cell: np.ndarray
) -> tuple[np.ndarray, int]:
    """Return the vectors [atom, 3] from each centre of mass, and the number of such centres.

    A network that is bonded to its own periodic image cannot move rigidly, so each of its atoms
    is a centre.
    """
    inverse_cell, ancestors, molecules = np.linalg.inv(cell), graph.parents, graph.molecule_indices
    offsets = positions - positions[ancestors]
    offsets -= np.rint(offsets @ inverse_cell) @ cell
    while not np.array_equal(next_ancestors := ancestors[ancestors], ancestors):
        offsets, ancestors = offsets + offsets[ancestors], next_ancestors
    moments = np.column_stack([np.bincount(molecules, masses * column) for column in offsets.T])
    offsets -= (moments / np.bincount(molecules, masses)[:, None])[molecules]

    first, second = graph.pairs.T
    is_periodic_bond = np.rint((offsets[second] - offsets[first]) @ inverse_cell).any(axis=1)
    is_network = np.zeros(len(moments), bool)
    is_network[molecules[first[is_periodic_bond]]] = True
    offsets[is_network[molecules]] = 0.0
    return offsets, int(np.sum(~is_network) + is_network[molecules].sum())
