"""Runs a batch of replicas, in this process or on a worker that shares the file system.

A Dask task can be neither interrupted nor observed, so cancellation and progress use small files.
"""

import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from firedamp.md.backends import DeviceConfig
from firedamp.simulation.ensemble_directory import Replica
from firedamp.simulation.recorder import RunProgress
from firedamp.simulation.run_inputs import RunInputs
from firedamp.simulation.runner import (
    PreparedRun,
    ResultWriter,
    execute_runs,
    finalize_run,
    prepare_new_run,
    prepare_stored_run,
)
from firedamp.utils.atomic_io import lock_path, write_text
from firedamp.utils.errors import CalculationError, FiredampError, InputError

_TOKEN_FILE = ".permit"
_PROGRESS_FILE = ".progress"  # the time reached, in fs
_POLL_INTERVAL_S = 0.5
_SHUTDOWN_TIMEOUT_S = 120.0  # for replicas to write their checkpoints and release their locks


class CancellationToken(NamedTuple):
    """Replicas run while the file `path` contains `token_id`.

    A new command writes a new id, and so also stops the replicas of one that was killed.
    """

    path: Path
    token_id: str

    @property
    def is_active(self) -> bool:
        """False once the replicas must stop."""
        return self.path.read_text() == self.token_id


@contextmanager
def issue_cancellation_token(
    ensemble_path: Path, replicas: list[Replica]
) -> Iterator[CancellationToken]:
    """Yield an active token. On exit, cancel it and wait until all `replicas` have stopped."""
    token = CancellationToken(ensemble_path / _TOKEN_FILE, uuid.uuid4().hex)
    write_text(token.path, token.token_id)
    try:
        yield token
    finally:
        write_text(token.path, "")
        _wait_until_unlocked(replicas)


def read_progress_fs(replica: Replica) -> float:
    """Return the time that `replica` last reported, or 0. It is only for display."""
    with suppress(OSError, ValueError):
        return float((replica.directory.path / _PROGRESS_FILE).read_text())
    return 0.0


def run_replicas(
    replicas: list[Replica],
    inputs: RunInputs,
    token: CancellationToken,
    device_config: DeviceConfig,
    write_results: ResultWriter[object],
    on_poll: Callable[[], None] | None,
) -> dict[str, FiredampError]:
    """Start or resume `replicas`, and advance them together.

    Args:
        replicas: One replica, or a batch for a GPU.
        inputs: Those of the ensemble.
        token: Polled during the run.
        device_config: The device and the thread count.
        write_results: Called for each replica that has ended.
        on_poll: Called after each update of the progress files.

    Returns:
        The error of each replica that had one, by name. The other replicas are not affected.
    """
    if not token.path.is_file():
        raise InputError(
            f"A worker cannot see {token.path.parent}. Choose an `out` on a file system that "
            "the workers share."
        )
    errors: dict[str, FiredampError] = {}
    poll_time, is_cancelled = 0.0, not token.is_active

    def poll_token(progress: RunProgress) -> None:
        nonlocal poll_time, is_cancelled
        if time.monotonic() - poll_time > _POLL_INTERVAL_S:
            poll_time, is_cancelled = time.monotonic(), not token.is_active
            for replica in prepared:
                (replica.directory.path / _PROGRESS_FILE).write_text(str(progress.time_fs))
            if on_poll:
                on_poll()

    if is_cancelled:
        return errors
    _wait_until_unlocked(replicas)
    with ExitStack() as locks:
        runs = []
        for replica in replicas:
            with _collect_errors(errors, replica):
                runs.append(_prepare_replica(replica, inputs, device_config.threads, locks))
        prepared = [replica for replica in replicas if replica.name not in errors]
        all_settings = [run.settings for run in runs]
        if prepared:
            with _collect_errors(errors, *prepared):
                execute_runs(runs, device_config.device, poll_token, lambda: is_cancelled)
        for replica, settings in zip(prepared, all_settings, strict=True):
            # After a cancellation, the user waits only for the results of the ensemble.
            if replica.name not in errors and (replica.directory.has_failed or not is_cancelled):
                with _collect_errors(errors, replica):
                    finalize_run(replica.directory, settings, write_results)
    return errors


@contextmanager
def _collect_errors(errors: dict[str, FiredampError], *replicas: Replica) -> Iterator[None]:
    """Suppress an exception, and add it to `errors` for each of `replicas`."""
    try:
        yield
    except FiredampError as error:
        errors.update({replica.name: error for replica in replicas})
    except Exception as error:  # a full disk, or a library's failure
        wrapped = CalculationError(f"{type(error).__name__}: {error}.")
        errors.update({replica.name: wrapped for replica in replicas})


def _prepare_replica(
    replica: Replica, inputs: RunInputs, threads: int | None, locks: ExitStack
) -> PreparedRun:
    directory, options = replica
    if not directory.is_initialized:
        return prepare_new_run(directory, replace(inputs, options=options), threads, locks)
    return prepare_stored_run(
        directory,
        options.time,
        threads,
        locks,
        allow_extrapolation=options.allow_extrapolation,
        calculator=inputs.calculator,
    )


def _wait_until_unlocked(replicas: list[Replica]) -> None:
    deadline = time.monotonic() + _SHUTDOWN_TIMEOUT_S
    for replica in replicas:
        while replica.directory.path.is_dir() and time.monotonic() < deadline:
            with suppress(InputError), lock_path(replica.directory.path):
                break
            time.sleep(0.1)
