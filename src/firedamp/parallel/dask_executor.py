"""Running tasks on Dask: on local processes, a scheduler of the user's, or a batch queue."""

import pickle
import queue
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import Any

import cloudpickle
import dask
from distributed import Client, KilledWorker

from firedamp.parallel.cluster_config import QUEUE_SYSTEMS, ClusterConfig
from firedamp.parallel.dask_clusters import open_local_cluster
from firedamp.parallel.tasks import MAX_ATTEMPTS, WORKER_DIED, Task
from firedamp.utils.errors import CalculationError, InputError

_DASK_CONFIG = {
    "distributed.admin.large-graph-warning-threshold": "100GB",  # tasks carry their own data
    "distributed.comm.timeouts.tcp": "300s",  # a busy process may be slow to read
    "distributed.scheduler.allowed-failures": MAX_ATTEMPTS - 1,
    "distributed.scheduler.worker-saturation": 1.0,  # or a crash counts against queued tasks
    # Dask's self-monitoring would take 5% of the cores, and there is no dashboard.
    "distributed.admin.system-monitor.interval": "30s",
    "distributed.admin.tick.interval": "1s",
    "distributed.worker.profile.enabled": False,
}
_NO_WORKER_TIMEOUT = 120.0  # seconds without any worker or queued job
_TASKS_PER_WORKER = 3  # submitted at a time
_SCHEDULER_LOST = "The Dask scheduler was lost. The same command resumes."


class DaskExecutor:
    """An `Executor` on a Dask client.

    Args:
        client: Connected to the scheduler.
        planned_workers: The number of workers that were requested, connected or not.
        replace_workers: Called about once a second, to restart workers that have died.
        has_queued_jobs: Returns whether a batch job is pending or running.
    """

    is_in_process = False

    def __init__(
        self,
        client: Client,
        planned_workers: int,
        replace_workers: Callable[[], None] = lambda: None,
        has_queued_jobs: Callable[[], bool] = lambda: False,
    ) -> None:
        self._client, self._planned_workers = client, planned_workers
        self._replace_workers, self._has_queued_jobs = replace_workers, has_queued_jobs
        self._thread_count, self._last_check_time = 0, 0.0

    @property
    def worker_count(self) -> int:
        return max(self._planned_workers, sum(self._client.nthreads().values()))

    def run_tasks(
        self, tasks: Sequence[Task], on_wait: Callable[[], None] | None = None
    ) -> Iterator[tuple[int, Any]]:
        """Yield each task's index and result. See `Executor.run_tasks`."""
        pending, running = enumerate(tasks), dict[Any, int]()
        finished: queue.SimpleQueue = queue.SimpleQueue()
        self._last_worker_time = time.monotonic()
        try:
            while True:
                self._check_workers()
                free_slots = max(_TASKS_PER_WORKER * max(self._thread_count, 2) - len(running), 0)
                for index, task in islice(pending, free_slots):
                    future = self._client.submit(
                        _run_pickled_task, cloudpickle.dumps(task), pure=False
                    )
                    running[future] = index
                    # Fetching blocks if the worker has died, so it runs in another thread.
                    future.add_done_callback(
                        lambda done: finished.put((done, *_fetch_result(done)))
                    )
                if not running:
                    return
                try:
                    future, result, error = finished.get(timeout=0.5)
                except queue.Empty:
                    if on_wait:
                        on_wait()
                    continue
                if error:
                    raise error
                yield running.pop(future), result
        finally:
            for future in running:
                future.release()

    def _check_workers(self) -> None:
        now = time.monotonic()
        if now - self._last_check_time < 1:
            return
        self._replace_workers()
        if self._client.status != "running":
            raise CalculationError(_SCHEDULER_LOST)
        self._thread_count, self._last_check_time = sum(self._client.nthreads().values()), now
        timed_out = now - self._last_worker_time > _NO_WORKER_TIMEOUT
        if self._thread_count or (timed_out and self._has_queued_jobs()):
            self._last_worker_time = now
        elif timed_out:
            raise CalculationError(
                f"No Dask worker has been connected for {_NO_WORKER_TIMEOUT:.0f} s, and none is in "
                "a queue. See the logs of the workers or their jobs; then the same command resumes."
            )


def _run_pickled_task(task: bytes) -> bytes:
    """Take and return bytes, or the scheduler would block while it unpickles a whole data set."""
    return pickle.dumps(pickle.loads(task)())


def _fetch_result(future: Any) -> tuple[Any, BaseException | None]:
    """Return the task's result, and the exception that it raised, if any."""
    try:
        return pickle.loads(future.result()), None
    except KilledWorker:
        return CalculationError(WORKER_DIED), None
    except CancelledError:
        return None, CalculationError(_SCHEDULER_LOST)
    except BaseException as error:
        return None, error


@contextmanager
def open_dask_executor(config: ClusterConfig, worker_count: int) -> Iterator[DaskExecutor]:
    """Start or connect to the cluster of `config`. A local one has `worker_count` workers."""
    with dask.config.set(_DASK_CONFIG), ExitStack() as stack:
        hooks: dict[str, Any] = {}
        if config.cluster == "local":
            scheduler, hooks["replace_workers"] = stack.enter_context(
                open_local_cluster(worker_count, _DASK_CONFIG)
            )
        elif config.cluster in QUEUE_SYSTEMS:
            from firedamp.parallel.queue_cluster import open_queue_cluster

            scheduler, jobs = stack.enter_context(open_queue_cluster(config))
            hooks = {
                "replace_workers": jobs.replace_ended_jobs,
                "has_queued_jobs": jobs.has_queued_jobs,
            }
        else:
            scheduler = config.cluster
        try:
            client = stack.enter_context(Client(scheduler, set_as_default=False, timeout=15))
        except (OSError, TypeError, ValueError) as error:
            raise InputError(f"No Dask scheduler answers at {config.cluster}: {error}") from None
        planned_workers = worker_count if config.cluster == "local" else config.workers or 1
        yield DaskExecutor(client, planned_workers, **hooks)
