"""Launching a chunk of steps: uploading its parameters, replaying CUDA graphs, and copying back."""

from collections.abc import Sequence

import numpy as np

from firedamp.backends.cuda.device import (
    Copy,
    DeviceArray,
    Launch,
    ReplayFunction,
    WaitFunction,
    get_layout_bytes,
    split_buffer,
    to_device,
)
from firedamp.backends.jit import entry
from firedamp.md.gpu.bond_kernels import (
    TrackerParameters,
    check_valences_kernel,
    classify_pairs_kernel,
    update_links_kernel,
)
from firedamp.md.gpu.integrator_kernels import (
    IntegratorConstants,
    begin_step_kernel,
    finish_step_kernel,
    langevin_kernel,
)
from firedamp.md.gpu.state import (
    LINK_CAPACITY,
    BatchState,
    StepParameters,
    get_parameter_layout,
    get_state_layout,
)
from firedamp.md.integrator import STEP
from firedamp.md.rng import derive_key
from firedamp.md.state import SystemState
from firedamp.md.thermostats.base import ThermostatState
from firedamp.md.thermostats.dispatch import draw_coefficients, get_gpu_kernel
from firedamp.potential.gpu.evaluator import ATOM_BLOCK_WARPS, GpuEvaluator, check_memory

# A slot is a copy of the state on the host: one is being read, and each pending chunk has one.
_MIN_SLOTS, _MAX_SLOTS, _SLOT_BUDGET_BYTES = 3, 12, 300_000_000
_MAX_STEPS, _MAX_ATOM_STEPS = 128, 20_000_000  # per chunk; a fraction of a second
_LOG_ROWS_PER_ATOM = 4  # per chunk
_LOG_ROW_BYTES = 16


@entry
def _write_parameter_rows(
    thermostat: ThermostatState,
    degrees_of_freedom: int,
    start_step: int,
    first_active_step: int,
    rows: np.ndarray,
    box: int,
) -> None:
    """Fill `StepParameters.rows[:, box]` for the steps from `start_step` on."""
    for offset in range(len(rows)):
        row, step = rows[offset, box], start_step + offset
        row[0] = step if step >= first_active_step else -1
        row[1], row[2], row[3] = draw_coefficients(thermostat, degrees_of_freedom, step)
        row[4] = derive_key(thermostat.seed, step) >> np.uint64(11)  # exact in float64


class ChunkLauncher:
    """Owns the device buffers of `systems`, which differ only in step, seed and temperature.

    Attributes:
        max_steps: The length of the longest chunk.
        states: The host's copies of the state, by slot.
        log: [row, 4] the ring buffer of bond changes, in pinned memory.
    """

    def __init__(self, evaluator: GpuEvaluator, systems: Sequence[SystemState]) -> None:
        device, atom_count = evaluator.device, evaluator.neighbours.atom_count
        self._evaluator, self._systems, tracker = evaluator, systems, systems[0].tracker
        self._update_interval = tracker.update_interval
        self._is_langevin = get_gpu_kernel(systems[0].thermostat) == "langevin"
        self._start_steps = np.array([system.integrator.counters[STEP] for system in systems])
        self.max_steps = min(_MAX_STEPS, _MAX_ATOM_STEPS // atom_count + 1)

        layout = get_state_layout(len(systems), len(systems[0].template))
        byte_count = get_layout_bytes(layout)
        check_memory(device, byte_count, atom_count)
        slot_count = min(max(_SLOT_BUDGET_BYTES // byte_count, _MIN_SLOTS), _MAX_SLOTS)
        self._device_buffer = device.allocate_zeros(byte_count)
        self._host_buffers = [device.allocate_pinned(byte_count) for _ in range(slot_count)]
        self._device_state, *self.states = (
            BatchState(**split_buffer(buffer, layout))
            for buffer in (self._device_buffer, *self._host_buffers)
        )
        self._downloads = [
            device.record([Copy(self._device_buffer, buffer)]) for buffer in self._host_buffers
        ]

        layout = get_parameter_layout(len(systems), self.max_steps)
        device_buffer = device.allocate_zeros(get_layout_bytes(layout))
        host_buffers = [device.allocate_pinned(get_layout_bytes(layout)) for _ in range(slot_count)]
        self._device_parameters, *self._host_parameters = (
            StepParameters(**split_buffer(buffer, layout))
            for buffer in (device_buffer, *host_buffers)
        )
        self._uploads = [device.record([Copy(buffer, device_buffer)]) for buffer in host_buffers]

        masses = np.array([system.integrator.masses for system in systems])
        timestep = systems[0].integrator.timestep
        constants = masses, masses.sum(axis=1), [timestep], [tracker.min_distance**2]
        self._constants = IntegratorConstants(*(to_device(device, c, "f8") for c in constants))
        log_bytes = _LOG_ROW_BYTES * _LOG_ROWS_PER_ATOM * atom_count * slot_count
        self.log = device.allocate_pinned(log_bytes).view(np.int32).reshape(-1, 4)
        self._tracker = TrackerParameters(
            lifetime=tracker.lifetime,
            overbonded_timeout=tracker.overbonded_timeout,
            squared_limits=to_device(device, tracker.squared_limits, "f4"),
            max_bonds=to_device(device, tracker.max_bonds, "i4"),
            is_hydrogen=to_device(device, tracker.is_hydrogen, "i4"),
            is_bound_hydrogen=to_device(device, np.zeros(atom_count), "i4"),
            log=DeviceArray(self.log.ctypes.data, self.log.shape, self.log.dtype, self.log),
            log_capacity=len(self.log),
        )
        self._graphs: dict[tuple[int, bool], ReplayFunction] = {}

    def upload_state(self, slot: int) -> None:
        """Make `states[slot]` the device's state. The results of pending chunks are discarded."""
        self._evaluator.device.upload(self._host_buffers[slot], self._device_buffer)

    def grow_capacity(self, required_capacity: np.ndarray) -> None:
        """Enlarge the neighbour buffers, which invalidates the recorded graphs."""
        self._graphs.clear()
        self._evaluator.grow_capacity(required_capacity)

    def launch_chunk(self, start: int, stop: int, slot: int) -> WaitFunction:
        """Launch the steps from `start` to `stop`. After the wait, `states[slot]` is at `stop`."""
        rows, interval = self._host_parameters[slot].rows[: stop - start], self._update_interval
        for index, system in enumerate(self._systems):
            degrees, first_active = system.integrator.degrees_of_freedom, self._start_steps[index]
            _write_parameter_rows(system.thermostat, degrees, start, first_active, rows, index)
        self._uploads[slot]()
        # Split at the first and the last tracker update, so that few graphs serve all chunks.
        first = min(stop, start + -start % interval)
        last = max(first, stop - stop % interval)
        for begin, end in (start, first), (first, last), (last, stop):
            if end > begin:
                self._get_graph(end - begin, ends_with_update=end % interval == 0)()
        return self._downloads[slot]()

    def _get_graph(self, step_count: int, *, ends_with_update: bool) -> ReplayFunction:
        if (step_count, ends_with_update) not in self._graphs:
            launches = []
            for remaining in reversed(range(step_count)):
                launches += self._build_step_launches(with_virial=remaining == 0)
                if ends_with_update and remaining % self._update_interval == 0:
                    launches += self._build_tracker_launches()
            self._graphs[step_count, ends_with_update] = self._evaluator.device.record(launches)
        return self._graphs[step_count, ends_with_update]

    def _build_step_launches(self, *, with_virial: bool) -> list[Launch]:
        evaluator, required_capacity = self._evaluator, self._device_state.required_capacity
        neighbours = evaluator.neighbours._replace(required_capacity=required_capacity)

        def build_launch(kernel: object, *arguments: object) -> Launch:
            common = self._device_state, self._device_parameters, self._constants
            arguments = *common, *arguments, evaluator.device.tiling
            return Launch(kernel, evaluator.grid, arguments, ATOM_BLOCK_WARPS)

        return [
            *[build_launch(langevin_kernel, neighbours.atoms_per_box)] * self._is_langevin,
            build_launch(begin_step_kernel, neighbours, self._is_langevin, evaluator.element_count),
            *evaluator.build_launches(required_capacity, with_virial=with_virial),
            build_launch(finish_step_kernel, neighbours, evaluator.buffers, int(with_virial)),
        ]

    def _build_tracker_launches(self) -> list[Launch]:
        evaluator, common = self._evaluator, (self._device_state, self._tracker)
        neighbours, tiling = evaluator.neighbours, evaluator.device.tiling
        return [
            Launch(
                classify_pairs_kernel,
                evaluator.pair_grid,
                (*common, neighbours, evaluator.element_count, tiling),
            ),
            Launch(
                update_links_kernel,
                (*evaluator.grid, LINK_CAPACITY.value),
                (*common, neighbours.atoms_per_box, tiling),
                ATOM_BLOCK_WARPS,
            ),
            Launch(
                check_valences_kernel,
                evaluator.grid,
                (*common, neighbours, tiling),
                ATOM_BLOCK_WARPS,
            ),
        ]
