"""The ways to run the compiled step: fused with a model, or around any force provider."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from firedamp.backends.function_pointers import get_entry_address
from firedamp.chemistry.bonds import LOG_LENGTH
from firedamp.geometry.cells import check_positions
from firedamp.geometry.local_density import check_bin_counts
from firedamp.geometry.neighbours import NeighbourList, create_neighbour_list, grow_neighbour_list
from firedamp.md.cpu import kernels
from firedamp.md.cpu.min_distance import compute_min_distance_bound
from firedamp.md.cpu.multiple_steps import NO_STATUS, OuterStepState, run_multiple_steps
from firedamp.md.force_providers import ForceProvider, ModelForceProvider
from firedamp.md.hyperdynamics.kernels import (
    CLOCK,
    STOP_TIME,
    BiasState,
    finish_biased_step,
    run_biased_steps,
)
from firedamp.md.integrator import CLOSEST_APPROACH, STEP
from firedamp.md.state import SystemState
from firedamp.md.thread_tuner import ThreadTuner
from firedamp.potential.cpu.forces import KERNEL_ADDRESS, compute_forces
from firedamp.potential.model import Model
from firedamp.utils.errors import InputError, UnphysicalError

_ATOM_STEPS_PER_CHUNK = 200_000
_CHUNK_DURATION_S = 0.2  # with a force provider
_MIN_SEARCH_RADIUS = 3.0  # Å; a larger closest approach is reported as this


class StepLoop(ABC):
    """Runs steps, and holds the forces and the neighbour list at the current positions."""

    provider: ForceProvider
    chunk_steps: int  # as in `MDEngine`

    @abstractmethod
    def evaluate_forces(self, state: SystemState) -> None:
        """Update all results after a change of the positions or the cell outside a step."""

    @abstractmethod
    def run_until(self, state: SystemState, stop_step: int) -> int:
        """Advance `state` in place, and return SUCCESS at `stop_step` or another status code."""

    @abstractmethod
    def run_biased_until(self, state: SystemState, stop_step: int, bias: BiasState) -> int:
        """As `run_until` with `bias`, but return after a bond change or at the bias's stop time."""

    @abstractmethod
    def get_current_provider(self, state: SystemState) -> ForceProvider:
        """Return the provider, with the geometry of `state` as its last one."""

    @property
    @abstractmethod
    def neighbours(self) -> NeighbourList:
        """The list that the bond tracker reads."""

    @property
    @abstractmethod
    def results(self) -> tuple[np.ndarray, float, float]:
        """The forces [atom, 3] in eV/Å, the energy in eV, and the least distance in Å."""


class FusedStepLoop(StepLoop):
    """Runs many steps of a model per compiled call. The tracker shares the model's list."""

    provider: ModelForceProvider

    def __init__(self, provider: ModelForceProvider) -> None:
        self.provider, self._evaluator = provider, provider.evaluator
        self.chunk_steps = _ATOM_STEPS_PER_CHUNK // len(self._evaluator.forces) + 1
        self._tuner = ThreadTuner(self._evaluator.threads)
        self._force_address = get_entry_address(
            compute_forces, self._evaluator.state, np.zeros((2, 3))
        )
        self._step_address = 0  # of `run_fused_steps`, once another kernel needs it

    def evaluate_forces(self, state: SystemState) -> None:
        self.provider.compute_forces(state.integrator.positions, state.template.cell.array)

    def run_until(self, state: SystemState, stop_step: int) -> int:
        return self._run_kernel(kernels.run_fused_steps, state, stop_step)

    def run_biased_until(self, state: SystemState, stop_step: int, bias: BiasState) -> int:
        step_address = self._get_step_address(state)
        return self._run_kernel(run_biased_steps, state, stop_step, bias, step_address)

    def _get_step_address(self, state: SystemState) -> int:
        if not self._step_address:
            arguments = self._evaluator.state, state.integrator, state.thermostat, state.tracker, 0
            self._step_address = get_entry_address(kernels.run_fused_steps, *arguments)
        return self._step_address

    def _prepare_retry(self) -> None:
        self._evaluator.prepare_retry()

    def _run_kernel(self, kernel: Callable[..., int], state: SystemState, *others: Any) -> int:
        evaluator, counters = self._evaluator, state.integrator.counters
        arguments = state.integrator, state.thermostat, state.tracker, *others
        start_step, wall_start, cpu_start = counters[STEP], time.perf_counter(), time.process_time()
        while True:
            evaluator.state.control[KERNEL_ADDRESS] = self._force_address
            if (status := evaluator.run_kernel(kernel, *arguments)) != kernels.NEIGHBOUR_OVERFLOW:
                break
            self._prepare_retry()
        if step_count := int(counters[STEP] - start_step):
            seconds = time.perf_counter() - wall_start, time.process_time() - cpu_start
            self._tuner.record_timing(step_count, *seconds)
            evaluator.threads = self._tuner.threads
        return status

    def get_current_provider(self, state: SystemState) -> ForceProvider:
        return self.provider

    @property
    def neighbours(self) -> NeighbourList:
        return self._evaluator.state.neighbours

    @property
    def results(self) -> tuple[np.ndarray, float, float]:
        return self._evaluator.forces, self.provider.energy, self._evaluator.min_distance


class MultipleStepLoop(FusedStepLoop):
    """Evaluates the model at every `interval` steps, and its `inner` model at every step.

    Results between two outer steps are computed on demand, which leaves the trajectory unchanged.
    """

    def __init__(
        self, provider: ModelForceProvider, state: SystemState, inner: Model, interval: int
    ) -> None:
        super().__init__(provider)
        self._inner_model, self._inner = inner, self._evaluator.share_neighbours(inner)
        self._positions, self._is_provider_current = state.integrator.positions, False
        self._outer = OuterStepState(
            interval,
            self._get_step_address(state),
            corrections=np.zeros_like(self._positions),
            inner_status=np.array([NO_STATUS]),
        )

    def evaluate_forces(self, state: SystemState) -> None:
        self._is_provider_current = True
        super().evaluate_forces(state)
        self._inner = inner = self._evaluator.share_neighbours(self._inner_model)
        inner.evaluate(self._positions)
        if state.step % self._outer.interval == 0:
            inner.forces[...] += self._outer.interval * (self._evaluator.forces - inner.forces)

    def run_until(self, state: SystemState, stop_step: int) -> int:
        def run_steps(*arguments: Any) -> int:  # a retry may replace the inner evaluator
            arguments += self._inner.state, self._outer
            return run_multiple_steps(*arguments)

        start_step = state.step
        status = self._run_kernel(run_steps, state, stop_step)
        if status == kernels.NOT_FINITE:  # the error message names the atoms from these
            self._evaluator.forces[...], self._is_provider_current = self._inner.forces, True
        elif state.step > start_step:
            self._is_provider_current = state.step % self._outer.interval == 0
        return status

    def _prepare_retry(self) -> None:
        has_overflowed = self._evaluator.is_list_stale
        self._evaluator.prepare_retry()
        if has_overflowed:
            self._inner = self._evaluator.share_neighbours(self._inner_model)
        else:
            self._inner.prepare_retry()

    def get_current_provider(self, state: SystemState) -> ForceProvider:
        self._update_provider()
        return self.provider

    @property
    def results(self) -> tuple[np.ndarray, float, float]:
        self._update_provider()
        return super().results

    def _update_provider(self) -> None:
        if not self._is_provider_current:
            self._evaluator.evaluate(self._positions, allow_nonfinite=True)
            self._is_provider_current = True


class ProviderStepLoop(StepLoop):
    """Calls a force provider from Python at every step. A step in which it raises is undone.

    The tracker has a short neighbour list of its own. It is rebuilt at every step whose result
    depends on it, so that checkpoints need nothing of it.

    Args:
        provider: The source of the forces.
        atom_types: [atom] indices into the elements of the state's tracker.
    """

    chunk_steps = 1  # until the cost of a step is known

    def __init__(self, provider: ForceProvider, state: SystemState, atom_types: np.ndarray) -> None:
        self.provider, self._atom_types = provider, atom_types
        self._forces, self._energy, self._min_distance = np.zeros((len(atom_types), 3)), 0.0, 0.0
        self._is_provider_current = False
        self._neighbours = self._create_neighbour_list(state)

    def evaluate_forces(self, state: SystemState) -> None:
        check_positions(state.integrator.positions)
        self._neighbours = self._create_neighbour_list(state)  # the cell may have changed
        check_bin_counts(state.integrator.positions, self._neighbours.cell, state.template.pbc)
        self._update_results(state)
        if not np.isfinite(self._energy + self._forces.sum()):
            raise UnphysicalError(
                f"The energy ({self._energy} eV) or the forces are not finite. The closest two "
                f"atoms are {self._min_distance:.3g} Å apart."
            )

    def run_until(self, state: SystemState, stop_step: int) -> int:
        return self._run_steps(state, stop_step, state.tracker.update_interval)

    def _run_steps(self, state: SystemState, stop_step: int, search_interval: int) -> int:
        integrator, thermostat, status = state.integrator, state.thermostat, kernels.SUCCESS
        arrays = (
            integrator.positions,
            integrator.velocities,
            integrator.accumulators,
            thermostat.variables,
        )
        start_step, start_time = state.step, time.perf_counter()
        while status == kernels.SUCCESS and (step := state.step + 1) <= stop_step:
            backups = [array.copy() for array in arrays]
            try:
                kernels.begin_provider_step(integrator, thermostat, self._forces)
                self._update_results(state, force_search=step % search_interval == 0)
            except BaseException:
                for array, backup in zip(arrays, backups, strict=True):
                    array[...] = backup
                raise
            status = kernels.finish_provider_step(
                integrator, state.tracker, self._neighbours, *self.results
            )
        if step_count := state.step - start_step:
            steps_per_second = step_count / (time.perf_counter() - start_time)
            self.chunk_steps = max(int(_CHUNK_DURATION_S * steps_per_second), 1)
        return status

    def run_biased_until(self, state: SystemState, stop_step: int, bias: BiasState) -> int:
        status = kernels.SUCCESS
        while (
            status == kernels.SUCCESS
            and state.step < stop_step
            and bias.totals[CLOCK] < bias.totals[STOP_TIME]
            and not state.tracker.status[LOG_LENGTH]
        ):
            unbiased_forces, self._forces = self._forces, self._forces + bias.forces
            try:
                status = self._run_steps(state, state.step + 1, search_interval=1)
            except BaseException:
                self._forces = unbiased_forces
                raise
            finish_biased_step(bias, state.integrator, self._neighbours, self._forces)
        return status

    def get_current_provider(self, state: SystemState) -> ForceProvider:
        if not self._is_provider_current:
            self._update_results(state)
        return self.provider

    @property
    def neighbours(self) -> NeighbourList:
        return self._neighbours

    @property
    def results(self) -> tuple[np.ndarray, float, float]:
        return self._forces, self._energy, self._min_distance

    def _create_neighbour_list(self, state: SystemState) -> NeighbourList:
        radius = max(state.tracker.squared_limits.max() ** 0.5, _MIN_SEARCH_RADIUS)
        return create_neighbour_list(state.template, self._atom_types, radius, skin=0.0)

    def _update_results(self, state: SystemState, *, force_search: bool = True) -> None:
        """Without `force_search`, a distance that is neither a record nor a contact is a bound."""
        positions, self._is_provider_current = state.integrator.positions, False
        limit = max(state.integrator.accumulators[CLOSEST_APPROACH], state.tracker.min_distance)
        min_distance = 0.0
        if not force_search:
            min_distance = compute_min_distance_bound(self._neighbours, positions)
        if not min_distance > limit:
            min_distance = self._search_neighbours(positions)
        energy, forces = self.provider.compute_forces(positions, state.template.cell.array)
        if np.shape(forces) != positions.shape:
            raise InputError(
                f"{type(self.provider).__name__} returned forces of shape {np.shape(forces)}; "
                f"expected {positions.shape}."
            )
        self._forces = np.array(forces, np.float64, order="C")
        self._energy, self._min_distance = float(energy), min_distance
        self._is_provider_current = True

    def _search_neighbours(self, positions: np.ndarray) -> float:
        while True:
            is_complete, min_distance = kernels.search_neighbours(self._neighbours, positions)
            if is_complete:
                return min_distance
            try:
                self._neighbours = grow_neighbour_list(self._neighbours)
            finally:  # if allocation fails, no kernel may read counts that exceed the capacity
                self._neighbours.candidate_start[:] = 0
