"""Distributes the unfinished replicas of an ensemble over workers, and retries them."""

import math
from dataclasses import replace
from functools import partial
from itertools import batched

from ase import Atoms

from firedamp.backends.cuda.device import GpuMemoryError
from firedamp.backends.jit import resolve_thread_count
from firedamp.chemistry.packing import estimate_simulation_memory
from firedamp.md.backends import DeviceConfig
from firedamp.parallel.cluster_config import ClusterConfig
from firedamp.parallel.executor import has_dask, open_executor
from firedamp.simulation.ensemble_directory import EnsembleDirectory, Replica
from firedamp.simulation.initial_structure import get_periodic_volume
from firedamp.simulation.replica_runner import (
    issue_cancellation_token,
    read_progress_fs,
    run_replicas,
)
from firedamp.simulation.run_inputs import MODEL_FILE
from firedamp.simulation.runner import ResultWriter
from firedamp.utils.calculators import CalculatorSource
from firedamp.utils.errors import CalculationError, FiredampError
from firedamp.utils.memory import get_memory_limit
from firedamp.utils.progress import ProgressCallback, TaskProgress, ignore_progress
from firedamp.utils.units import PS, format_time

_ATOM_STEP_SECONDS = 1e-6  # an estimate, only to decide whether workers are worth starting
_WORKER_BYTES = 400e6  # a worker process with its libraries, before any atoms
_MAX_BATCH_ATOMS = 250_000  # these saturate a GPU
_MAX_BATCH_REPLICAS = 256  # each holds an open file


class ReplicaScheduler:
    """Runs the replicas that are not terminal.

    Args:
        directory: An initialized ensemble, which the caller has locked.
        system: The title of the progress display.
        atoms: The structure of one replica, for estimates of memory and time.
        progress: Called with a `TaskProgress`.
        calculator: The ensemble's calculator, if it has no model.

    Attributes:
        errors: The final error of each replica that had one, by name.
    """

    def __init__(
        self,
        directory: EnsembleDirectory,
        system: str,
        atoms: Atoms,
        progress: ProgressCallback,
        calculator: CalculatorSource = None,
    ) -> None:
        # A worker may have another working directory.
        self._directory = EnsembleDirectory(directory.path.absolute())
        self._inputs = replace(
            directory.read_inputs(calculator), model_path=self._directory / MODEL_FILE
        )
        self._system, self._progress = system, progress or ignore_progress
        self._settings, self._atom_count = self._inputs.options.to_settings(), len(atoms)
        self._replica_bytes = estimate_simulation_memory(len(atoms), get_periodic_volume(atoms))
        replicas = self._directory.list_replicas(self._inputs.options)
        self._replica_count = len(replicas)
        self._pending = {replica.name: replica for replica in replicas if not replica.is_terminal}
        self._saved_steps = {name: r.directory.read_step() for name, r in self._pending.items()}
        self._batch_size = 1
        self.errors: dict[str, FiredampError] = {}

    def run_pending(
        self,
        cluster_config: ClusterConfig,
        device_config: DeviceConfig,
        write_results: ResultWriter[object],
    ) -> None:
        """Return once every replica has finished, or has an entry in `errors`."""
        queue, core_count = (
            list(self._pending.values()),
            resolve_thread_count(device_config.threads),
        )
        shares_cores = cluster_config.cluster == "local" and cluster_config.workers is None
        uses_gpu, max_workers = device_config.device == "cuda", len(queue)
        if shares_cores:
            # A calculator may have threads, a GPU, gigabytes of weights or files of its own.
            is_parallel = has_dask() and not uses_gpu and self._inputs.model
            max_processes = core_count if is_parallel else 1
            max_workers = min(max_workers, self._count_workers_in_memory(), max_processes)
        if uses_gpu:
            per_worker = math.ceil(len(queue) / (cluster_config.workers or 1))
            max_size = min(_MAX_BATCH_ATOMS // self._atom_count, _MAX_BATCH_REPLICAS)
            self._batch_size = max(min(per_worker, max_size), 1)
        with (
            open_executor(cluster_config, max_workers, self._estimate_seconds()) as executor,
            issue_cancellation_token(self._directory.path, queue) as token,
        ):
            threads = device_config.threads or 1
            if shares_cores:
                threads = max(core_count // executor.worker_count, 1)
            run_batch = partial(
                run_replicas,
                inputs=self._inputs,
                token=token,
                device_config=device_config._replace(threads=threads),
                write_results=write_results,
                on_poll=self._report_progress if executor.is_in_process else None,
            )
            while queue:
                batches, queue = list(map(list, batched(queue, self._batch_size))), []
                tasks = [partial(run_batch, batch) for batch in batches]
                for index, errors in executor.run_tasks(tasks, self._report_progress):
                    queue += self._collect_batch(batches[index], errors)
                    self._report_progress()

    def _count_workers_in_memory(self) -> int:
        available_bytes = get_memory_limit(shared_only=True).available_bytes
        return max(int(available_bytes // (self._replica_bytes + _WORKER_BYTES)), 1)

    def _estimate_seconds(self) -> float:
        step_count = sum(self._settings.step_count - step for step in self._saved_steps.values())
        return step_count * self._atom_count * _ATOM_STEP_SECONDS

    def _collect_batch(
        self, batch: list[Replica], errors: dict[str, FiredampError] | FiredampError
    ) -> list[Replica]:
        """Record the result of a task, which may be one error for all. Return those to retry."""
        retries = []
        for replica in batch:
            name = replica.name
            error = errors.get(name) if isinstance(errors, dict) else errors
            previous_step = self._saved_steps[name]
            self._saved_steps[name] = replica.directory.read_step()
            if isinstance(error, GpuMemoryError) and len(batch) > 1:
                self._batch_size = len(batch) // 2
                retries.append(replica)
            elif isinstance(error, CalculationError) and self._saved_steps[name] > previous_step:
                retries.append(replica)  # a long replica may outlast any number of batch jobs
            else:
                del self._pending[name]
                self.errors |= {name: error} if error else {}
        return retries

    def _report_progress(self) -> None:
        ended_count = self._replica_count - len(self._pending)
        total_fs = self._replica_count * self._settings.time_fs
        done_fs = ended_count * self._settings.time_fs
        done_fs += sum(map(read_progress_fs, self._pending.values()))
        text = f"{done_fs / PS:.2f} of {total_fs / PS:g} ps  "
        if self._settings.hyperdynamics:
            text = f"{format_time(done_fs, 4)} of {format_time(total_fs)}  "
        text += f"{ended_count} of {self._replica_count} replicas done"
        text += f", {len(self.errors)} failed" if self.errors else ""
        self._progress(TaskProgress(self._system, min(done_fs / total_fs, 1), text))
