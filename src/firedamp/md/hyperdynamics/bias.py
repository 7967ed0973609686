"""The bias of a run: its classes of pairs, and the level to which it fills the current state.

A *state* is a composition of the box. Its level rises with the MD time spent in it, so the fastest
reaction happens under the least bias that it needs, and each new state starts without any.
"""

from collections.abc import Mapping

import numpy as np

from firedamp.chemistry.bond_criteria import DEFAULT_CRITERIA
from firedamp.chemistry.elements import get_tracking_radii
from firedamp.geometry.neighbours import NeighbourList
from firedamp.md.bond_graph import BondGraph, has_radicals
from firedamp.md.config import MDConfig
from firedamp.md.hyperdynamics.kernels import (
    CLOCK,
    CONTACT_WEIGHT,
    LEVEL,
    STRAIN,
    BiasState,
    evaluate_bias,
)
from firedamp.md.hyperdynamics.strain_tables import KNOT_COUNT, update_strain_tables
from firedamp.md.state import SystemState, get_checkpoint_array
from firedamp.utils.errors import InputError
from firedamp.utils.units import BOLTZMANN

CLOCK_KEY = "bias_clock"  # the physical time in fs, in `Snapshot.arrays`
_UPDATE_INTERVAL_FS = 200.0
# The level is _GROWTH_EXPONENT ln(1 + (age − delay) / growth time), until its slope has fallen to
# 1 / _MAX_FOLDING_TIME_FS. A faster rise would pass the level that a slow collision needs.
_GROWTH_EXPONENT, _MAX_FOLDING_TIME_FS = 5.0, 20_000.0
_CLOSED_SHELL_SCHEDULE = 0.0, 3000.0  # delay and growth time, in fs
# No bias makes collisions more frequent, so radicals get time to react without it.
_RADICAL_SCHEDULE = 5000.0, 10_000.0
_MAX_STORED_STATES = 256
# Contacts are rare, so their weight is the volume for each atom over this one, in Å³. The bias then
# spends comparable times on bonds and on contacts.
_CONTACT_VOLUME, _MAX_CONTACT_WEIGHT = 0.33, 1e4
_KEY_BASE = 2**7  # above any atomic number and any number of bonds
_HASH_ROUNDS = 3


class StrainBias:
    """The bias for the atoms of `state` at the temperature of `config`.

    Call `set_bonds` before the first step and after every bond change. Call `evaluate` after that,
    and after `update_level`.

    Attributes:
        state: The arrays for the compiled step.
        interval: The number of steps between calls of `update_level`.
    """

    def __init__(self, state: SystemState, config: MDConfig) -> None:
        if config.thermostat == "none":
            raise InputError('`hyperdynamics` needs a thermostat. Omit `thermostat="none"`.')
        if config.ramp_to is not None:
            raise InputError("`hyperdynamics` needs a constant temperature. Omit `ramp_to`.")
        self.interval = config.count_steps(_UPDATE_INTERVAL_FS)
        self._interval_fs = self.interval * config.timestep_fs
        self._class_keys = np.zeros(0, np.int64)  # sorted; negative for contacts
        self._ages: dict[int, float] = {}  # fs by state hash, with the current state last
        self._schedule = _CLOSED_SHELL_SCHEDULE
        no_indices = np.zeros(0, np.int64)
        self.state = BiasState(
            thermal_energy=BOLTZMANN * config.temperature,
            cell=np.zeros((3, 3)),
            inverse_cell=np.zeros((3, 3)),
            pairs=no_indices,
            bond_classes=no_indices,
            molecule_indices=no_indices,
            atom_categories=no_indices,
            contact_classes=no_indices,
            max_contact_distance=0.0,
            knot_spacing=np.zeros(0),
            tables=np.zeros((0, KNOT_COUNT, 4)),
            forces=np.zeros_like(state.integrator.positions),
            totals=np.zeros(6),
        )

    @property
    def time_fs(self) -> float:
        """The physical time."""
        return float(self.state.totals[CLOCK])

    def set_bonds(self, state: SystemState, graph: BondGraph) -> None:
        """Bias the molecules of `graph`, at the level that their state has reached before."""
        numbers = state.template.numbers
        pairs = graph.pairs[~state.integrator.is_fixed[graph.pairs].all(axis=1)]
        atom_keys = _compute_atom_keys(numbers, graph.pairs)
        category_keys, atom_categories = np.unique(atom_keys, return_inverse=True)
        bond_keys = _join_keys(*atom_keys[pairs.T])
        contact_keys = -_join_keys(category_keys[:, None], category_keys)
        class_keys = np.unique(np.concatenate([self._class_keys, bond_keys, contact_keys.ravel()]))
        tables = np.zeros((len(class_keys), KNOT_COUNT, 4))
        tables[class_keys.searchsorted(self._class_keys)] = self.state.tables
        self._class_keys = class_keys
        end_numbers = np.array(np.divmod(abs(class_keys), _KEY_BASE**3)) % _KEY_BASE
        breaking = DEFAULT_CRITERIA.breaking_ratio * get_tracking_radii(end_numbers).sum(axis=0)
        self.state = self.state._replace(
            pairs=pairs,
            bond_classes=class_keys.searchsorted(bond_keys),
            molecule_indices=graph.molecule_indices,
            atom_categories=atom_categories,
            contact_classes=class_keys.searchsorted(contact_keys),
            max_contact_distance=float(breaking.max()),
            knot_spacing=breaking / (KNOT_COUNT - 1),
            tables=tables,
        )
        state_hash = _compute_state_hash(numbers, graph)
        self._ages[state_hash] = self._ages.pop(state_hash, 0.0)
        if len(self._ages) > _MAX_STORED_STATES:
            del self._ages[next(iter(self._ages))]
        is_reactive = has_radicals(numbers, graph)
        self._schedule = _RADICAL_SCHEDULE if is_reactive else _CLOSED_SHELL_SCHEDULE
        self._set_level()

    def update_level(self, state: SystemState) -> None:
        """Learn from the last `interval` steps, and raise the level of the current state."""
        bias, is_contact = self.state, self._class_keys < 0
        update_strain_tables(bias.tables, bias.knot_spacing, is_contact, bias.thermal_energy)
        weight = state.volume / len(bias.forces) / _CONTACT_VOLUME
        bias.totals[CONTACT_WEIGHT] = np.fmin(weight, _MAX_CONTACT_WEIGHT)  # NaN in a vacuum
        self._ages[next(reversed(self._ages))] += self._interval_fs
        self._set_level()

    def evaluate(self, state: SystemState, neighbours: NeighbourList, forces: np.ndarray) -> None:
        """Update the results after any change outside a step. `forces` are the unbiased ones."""
        bias = self.state
        if not np.array_equal(bias.cell, state.periodic_cell):
            bias.cell[...] = state.periodic_cell
            bias.inverse_cell[...] = np.linalg.pinv(bias.cell)
        evaluate_bias(bias, state.integrator.positions, neighbours, forces, 0.0)

    def get_checkpoint_arrays(self) -> dict[str, np.ndarray]:
        """Return the arrays that `restore_state` needs, by their stored keys."""
        return {
            CLOCK_KEY: np.array(self.time_fs),
            "bias_contact_weight": np.array(self.state.totals[CONTACT_WEIGHT]),
            "bias_classes": self._class_keys,
            "bias_tables": self.state.tables,
            "bias_states": np.array(list(self._ages), np.uint64),
            "bias_ages": np.array(list(self._ages.values())),
        }

    def restore_state(self, arrays: Mapping[str, np.ndarray]) -> None:
        """Restore all but the bonds from `Snapshot.arrays`."""
        for index, key in (CLOCK, CLOCK_KEY), (CONTACT_WEIGHT, "bias_contact_weight"):
            self.state.totals[index] = get_checkpoint_array(arrays, key, ())
        class_count, state_count = (len(arrays.get(k, ())) for k in ("bias_classes", "bias_states"))
        self._class_keys = get_checkpoint_array(arrays, "bias_classes", (class_count,))
        tables = get_checkpoint_array(arrays, "bias_tables", (class_count, KNOT_COUNT, 4))
        self.state = self.state._replace(tables=tables.copy())
        hashes, ages = (
            get_checkpoint_array(arrays, key, (state_count,)).tolist()
            for key in ("bias_states", "bias_ages")
        )
        self._ages = dict(zip(hashes, ages, strict=True))

    def _set_level(self) -> None:
        bias, (delay, growth_time) = self.state, self._schedule
        age = max(next(reversed(self._ages.values())) - delay, 0)
        early_age = min(age, _GROWTH_EXPONENT * _MAX_FOLDING_TIME_FS - growth_time)
        level = _GROWTH_EXPONENT * np.log1p(early_age / growth_time)
        level += (age - early_age) / _MAX_FOLDING_TIME_FS
        # The bias must vanish before any bond reaches its breaking distance.
        min_strain = bias.tables[bias.bond_classes, -1, STRAIN].min(initial=np.inf)
        bias.totals[LEVEL] = min(level, min_strain - np.log(max(len(bias.pairs), 1)))


def _compute_atom_keys(numbers: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Encode each atom's element, its number of bonds and, if that is 1, its partner's element."""
    bond_counts = np.bincount(pairs.ravel(), minlength=len(numbers))
    partner_numbers = np.zeros(len(numbers), np.int64)
    partner_numbers[pairs] = numbers[pairs[:, ::-1]]
    return (partner_numbers * (bond_counts == 1) * _KEY_BASE + bond_counts) * _KEY_BASE + numbers


def _join_keys(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.minimum(first, second) * _KEY_BASE**3 + np.maximum(first, second)


def _compute_state_hash(numbers: np.ndarray, graph: BondGraph) -> int:
    """Return a Weisfeiler-Lehman hash of the molecules, which no renumbering of atoms changes."""
    hashes = _mix_bits(numbers.astype(np.uint64))
    for _ in range(_HASH_ROUNDS):
        sums = hashes * np.uint64(3)
        np.add.at(sums, graph.pairs, hashes[graph.pairs[:, ::-1]])
        hashes = _mix_bits(sums)
    molecule_hashes = np.zeros(graph.molecule_indices.max() + 1, np.uint64)
    np.add.at(molecule_hashes, graph.molecule_indices, hashes)
    return int(_mix_bits(molecule_hashes).sum())


def _mix_bits(values: np.ndarray) -> np.ndarray:
    values = values * np.uint64(0x9E3779B97F4A7C15)
    return values ^ (values >> np.uint64(29))
