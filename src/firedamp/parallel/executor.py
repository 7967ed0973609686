"""The `Executor` interface, and the choice between this process and Dask workers."""

import math
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any, Protocol

from firedamp.parallel.cluster_config import ClusterConfig
from firedamp.parallel.tasks import Task
from firedamp.utils.errors import CalculationError
from firedamp.utils.optional_dependencies import require_extra

_DASK_MODULES = "distributed", "dask_jobqueue", "cryptography"
_WORKER_STARTUP_SECONDS = 5.0  # of a local worker, including its imports


class Executor(Protocol):
    """Runs independent tasks. `is_in_process` is true if it calls them in this process."""

    is_in_process: bool

    @property
    def worker_count(self) -> int:
        """The number of tasks that can run at once."""

    def run_tasks(
        self, tasks: Sequence[Task], on_wait: Callable[[], None] | None = None
    ) -> Iterator[tuple[int, Any]]:
        """Yield each task's index and result, in order of completion.

        A task whose worker dies is tried up to `MAX_ATTEMPTS` times, after which its result is a
        `CalculationError`. An exception that a task raises is raised here.

        Args:
            tasks: Functions without arguments.
            on_wait: Called periodically while this process waits for a result.
        """


class _InProcessExecutor:
    worker_count, is_in_process = 1, True

    def run_tasks(
        self, tasks: Sequence[Task], on_wait: Callable[[], None] | None = None
    ) -> Iterator[tuple[int, Any]]:
        return ((index, task()) for index, task in enumerate(tasks))


IN_PROCESS_EXECUTOR = _InProcessExecutor()


@contextmanager
def open_executor(
    config: ClusterConfig, max_tasks: int = sys.maxsize, estimated_seconds: float = math.inf
) -> Iterator[Executor]:
    """Start the workers that `config` describes, and stop them on exit.

    Args:
        config: The cluster. By default it is local, with one worker for each core.
        max_tasks: The largest number of tasks that will run at once.
        estimated_seconds: Their total time on one core. Without `config.workers`, a job too short
            to repay the workers' start-up runs in this process.
    """
    worker_count = min(config.workers or os.process_cpu_count() or 1, max_tasks)
    is_short = estimated_seconds < 2 * _WORKER_STARTUP_SECONDS
    if config.cluster == "local" and config.workers is None and is_short:
        worker_count = 1
    if not max_tasks or (config.cluster == "local" and worker_count == 1):
        yield IN_PROCESS_EXECUTOR
        return
    require_extra("cluster", "Running on several workers", *_DASK_MODULES)
    from firedamp.parallel.dask_executor import open_dask_executor

    with open_dask_executor(config, worker_count) as executor:
        yield executor


def has_dask() -> bool:
    """Return whether the libraries of the cluster extra are installed."""
    return all(map(find_spec, _DASK_MODULES))


def run_required_tasks(executor: Executor, tasks: Sequence[Task]) -> Iterator[tuple[int, Any]]:
    """Yield each task's index and result, but raise `CalculationError` if its workers all die."""
    for index, result in executor.run_tasks(tasks):
        if isinstance(result, CalculationError):
            raise CalculationError(f"A task failed. {result} The same command resumes.")
        yield index, result
