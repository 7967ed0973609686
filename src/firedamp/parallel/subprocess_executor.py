"""An executor with one child process, so that a task that crashes does not end the command.

It needs no Dask, and starts several times faster than a Dask worker.
"""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from typing import Any

from firedamp.parallel.child_process import exit_with_parent, start_child, stop_child
from firedamp.parallel.tasks import MAX_ATTEMPTS, WORKER_DIED, Task
from firedamp.utils.errors import CalculationError

_POLL_INTERVAL = 0.5  # seconds


class SubprocessExecutor:
    """An `Executor` for tasks that `pickle` can serialize. Use it with `contextlib.closing`."""

    worker_count, is_in_process = 1, False

    def __init__(self) -> None:
        self._worker: tuple[subprocess.Popen[bytes], Connection] | None = None

    def run_tasks(
        self, tasks: Sequence[Task], on_wait: Callable[[], None] | None = None
    ) -> Iterator[tuple[int, Any]]:
        """Yield each task's index and result, in order. See `Executor.run_tasks`."""
        return ((index, self._run_task(task, on_wait)) for index, task in enumerate(tasks))

    def close(self) -> None:
        """Stop the child process. The next task starts another."""
        if self._worker:
            (process, connection), self._worker = self._worker, None
            stop_child(process)
            connection.close()

    def _run_task(self, task: Task, on_wait: Callable[[], None] | None) -> Any:
        for _ in range(MAX_ATTEMPTS):
            self._worker = self._worker or _start_worker()
            if reply := _send_task(*self._worker, task, on_wait):
                result, error = reply
                if error:
                    raise error
                return result
            self.close()
        return CalculationError(WORKER_DIED)


def _start_worker() -> tuple[subprocess.Popen[bytes], Connection]:
    connection, child_connection = Pipe()
    with child_connection:
        return start_child(__name__, {}, [child_connection.fileno()]), connection


def _send_task(
    process: subprocess.Popen[bytes],
    connection: Connection,
    task: Task,
    on_wait: Callable[[], None] | None,
) -> tuple[Any, Exception | None] | None:
    """Return the task's result and exception, or None if the worker died."""
    with suppress(EOFError, ConnectionError):
        connection.send(task)
        while not connection.poll(_POLL_INTERVAL):
            if process.poll() is not None:  # a fork of the worker can keep the connection open
                return None
            if on_wait:
                on_wait()
        return connection.recv()
    return None


def _serve_tasks(connection: Connection) -> None:
    while True:
        task = connection.recv()
        reply: tuple[Any, Exception | None]
        try:
            reply = task(), None
        except Exception as error:
            reply = None, error
        sys.stdout.flush()  # the worker is killed at the end, and would lose buffered output
        connection.send(reply)


if __name__ == "__main__":
    exit_with_parent()
    with suppress(EOFError, ConnectionError, SystemExit):  # the parent died, or a task exited
        _serve_tasks(Connection(int(sys.argv[1])))
    os._exit(1)
