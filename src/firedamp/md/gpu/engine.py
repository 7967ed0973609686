"""The MD engine on a GPU."""

import numpy as np

from firedamp.md.gpu.replica_batch import ReplicaBatch
from firedamp.md.gpu.state_transfer import unpack_error, unpack_integrator, unpack_links
from firedamp.md.state import MDEngine, Snapshot, SystemState

_NO_CHANGES = np.zeros((0, 4), np.int64)


class GpuEngine(MDEngine):
    """The box at `index` in `batch`, which takes over the arrays of `state`.

    The first engine to request a step advances the whole batch, so each of the others must then
    request the same step.
    """

    def __init__(self, batch: ReplicaBatch, index: int, state: SystemState) -> None:
        self._batch, self._index, self.state = batch, index, state
        self.chunk_steps = batch.max_chunk_steps
        self._read_batch_state()

    def run_steps(self, steps: int) -> np.ndarray:
        self._batch.run_until(self.step + steps)
        self._read_batch_state()
        changes, self._batch.changes[self._index] = self._batch.changes[self._index], []
        return np.concatenate(changes) if changes else _NO_CHANGES

    def _compute_deviation(self) -> np.ndarray:
        return self._batch.compute_deviation()[self._index]

    @property
    def forces(self) -> np.ndarray:
        return self._batch.state.forces[self._index]

    def get_potential_and_virial(self) -> tuple[float, float]:
        return self._potential, self._virial

    def take_snapshot(self) -> Snapshot:
        unpack_links(self.state, self._batch.state, self._index)
        return super().take_snapshot()

    def _get_provider_arrays(self) -> dict[str, np.ndarray]:
        return {"origin": self.positions}  # where the CPU is to search for neighbours on resuming

    def _read_batch_state(self) -> None:
        source = self._batch.state, self._index
        self.state, self._potential, self._virial, error = unpack_integrator(self.state, *source)
        if error:
            unpack_links(self.state, *source)
            unpack_error(self.state, error)
            raise self._create_instability_error(self.state.integrator.timestep)
