"""Boxes of one size that advance together on a GPU, while the host reads an earlier step."""

from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from firedamp.backends.cuda.device import Device, WaitFunction
from firedamp.md.gpu.chunk_launcher import ChunkLauncher
from firedamp.md.gpu.state import BatchState
from firedamp.md.gpu.state_transfer import pack_system, widen_steps
from firedamp.md.state import MDEngine, PauseSchedule
from firedamp.potential.committee import compute_force_deviation
from firedamp.potential.gpu.evaluator import GpuEvaluator
from firedamp.potential.model import Model
from firedamp.utils.errors import CalculationError

# The allowed difference between the initial forces on the GPU and the CPU: eV/Å, plus a fraction.
_ABSOLUTE_TOLERANCE, _RELATIVE_TOLERANCE = 1e-3, 1e-4


class _PendingChunk(NamedTuple):
    stop_step: int
    slot: int  # into `ChunkLauncher.states`
    wait: WaitFunction


class _PendingCheck(NamedTuple):
    step: int
    get_forces: Callable[[], np.ndarray]  # waits for those of all members but the first


class ReplicaBatch:
    """Continues the runs of `engines` on `device`. A box that is ahead waits for the others.

    Attributes:
        step: The step of `state`.
        max_chunk_steps: The length of the longest chunk.
        changes: For each box, the arrays of bond changes that its engine has not yet taken.
    """

    def __init__(
        self,
        device: Device,
        model: Model,
        engines: Sequence[MDEngine],
        schedule: PauseSchedule,
    ) -> None:
        systems, atoms = [e.state for e in engines], [e.get_atoms() for e in engines]
        radius = systems[0].tracker.squared_limits.max() ** 0.5
        self._evaluator = GpuEvaluator(device, model, atoms, search_radius=radius)
        evaluation = self._evaluator.evaluate(np.array([e.positions for e in engines]))
        _check_forces(device, evaluation.forces, np.array([e.forces for e in engines]))
        self._launcher, self._schedule = ChunkLauncher(self._evaluator, systems), schedule
        self._other_members, self._atoms_per_box = range(1, len(model.members)), len(atoms[0])
        self.step, self.max_chunk_steps = min(e.step for e in engines), self._launcher.max_steps
        self._slot = self._change_count = 0
        self._pending_chunks: deque[_PendingChunk] = deque()
        self._pending_check: _PendingCheck | None = None
        self._deviation: np.ndarray | None = None
        self.changes: list[list[np.ndarray]] = [[] for _ in systems]
        for index, system in enumerate(systems):
            pack_system(system, evaluation, self.state, index)
        self._roll_back()

    @property
    def state(self) -> BatchState:
        """The host's copy of the state at `step`."""
        return self._launcher.states[self._slot]

    def run_until(self, stop_step: int) -> None:
        """Advance to `stop_step`, and launch the chunks that the schedule predicts after it."""
        assert stop_step >= self.step, "all boxes of a batch must pause at the same steps"
        while self.step < stop_step:
            if self._pending_chunks and self._pending_chunks[0].stop_step > stop_step:
                self._roll_back()
            self._launch_chunks(stop_step)
            chunk = self._pending_chunks.popleft()
            chunk.wait()
            required_capacity = self._launcher.states[chunk.slot].required_capacity.copy()
            if required_capacity.any():
                self._roll_back()
                self._launcher.grow_capacity(required_capacity)
            else:
                self.step, self._slot, self._deviation = chunk.stop_step, chunk.slot, None
                if self._pending_check and self._pending_check.step < self.step:
                    self._pending_check = None
                self._read_log()
                self._launch_chunks(stop_step)

    def compute_deviation(self) -> np.ndarray:
        """Return the model deviation [box, atom] in eV/Å at `step`."""
        if self._deviation is None:
            check, self._pending_check = self._pending_check, None
            if check is None or check.step != self.step:
                check = self._submit_check(self.step, self._slot)
            self._deviation = compute_force_deviation([self.state.forces, *check.get_forces()])
        return self._deviation

    def _submit_check(self, step: int, slot: int) -> _PendingCheck:
        positions = self._launcher.states[slot].positions
        return _PendingCheck(
            step, self._evaluator.submit_evaluation(positions, self._other_members)
        )

    def _roll_back(self) -> None:
        self._pending_chunks.clear()
        self._pending_check = None
        self._launcher.upload_state(self._slot)

    def _launch_chunks(self, stop_step: int) -> None:
        slot_count, (get_next_pause, check_interval) = len(self._launcher.states), self._schedule
        chunks = self._pending_chunks
        while len(chunks) < slot_count - 1:
            start, slot = chunks[-1][:2] if chunks else (self.step, self._slot)
            pause = stop_step if start < stop_step else get_next_pause(start)
            stop = min(pause, start + self.max_chunk_steps)
            needs_check = self._other_members and check_interval and stop % check_interval == 0
            if stop <= start or (needs_check and self._pending_check and chunks):
                return
            slot = (slot + 1) % slot_count
            chunks.append(_PendingChunk(stop, slot, self._launcher.launch_chunk(start, stop, slot)))
            if needs_check and not self._pending_check:
                self._pending_check = self._submit_check(stop, slot)

    def _read_log(self) -> None:
        log, start, stop = self._launcher.log, self._change_count, int(self.state.change_count[0])
        if stop == start:
            return
        if stop - start > (capacity := len(log) // len(self._launcher.states)):
            raise CalculationError(
                f"{stop - start} bonds changed in one chunk of steps, and the GPU's log holds "
                f'{capacity}. Use `device="cpu"`.'
            )
        rows = log.take(np.arange(start, stop), axis=0, mode="wrap").astype(np.int64)
        self._change_count, box_indices = stop, rows[:, 1] // self._atoms_per_box
        rows[:, 0] = widen_steps(rows[:, 0], self.step)
        rows[:, 1:3] %= self._atoms_per_box
        order = np.lexsort((*rows.T[::-1], box_indices))  # the GPU's order is not deterministic
        indices, starts = np.unique(box_indices[order], return_index=True)
        for index, changes in zip(indices, np.split(rows[order], starts[1:]), strict=True):
            self.changes[index].append(changes)


def _check_forces(device: Device, actual: np.ndarray, expected: np.ndarray) -> None:
    errors = np.abs(actual - expected).max(axis=-1)
    tolerances = _ABSOLUTE_TOLERANCE + _RELATIVE_TOLERANCE * np.abs(expected).max(axis=-1)
    if not (errors <= tolerances).all():
        raise CalculationError(
            f"The {device.name} gives forces that differ from the CPU's by {errors.max():.2g} "
            'eV/Å, so the run was not started. Use `device="cpu"`.'
        )
