"""Submitting, replacing and cancelling the SLURM or PBS jobs that run Dask workers.

Dask's adaptive scaling never replaces a job with several worker processes
(https://github.com/dask/distributed/issues/9102) or one that ends before its workers connect, and
it only logs a refused submission. So dask-jobqueue writes the job scripts, and this manages them.
"""

import itertools
import re
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import dask
from dask.utils import parse_timedelta
from distributed import SchedulerPlugin

from firedamp.utils.errors import CalculationError

_POLL_INTERVAL = 30.0  # seconds between status queries, and after a refused submission
_STATUS_TIMEOUT = 60.0  # seconds
_MAX_FAILED_STARTS = 3  # in a row, for each job
_JOB_NUMBER = re.compile(r"-job(\d+)(?:-\d+)?$")  # Dask appends the index of a job's process
_UNKNOWN_JOB = re.compile(r"invalid job id|unknown job|job has finished", re.IGNORECASE)


class WorkerTracker(SchedulerPlugin):
    """Records which jobs have workers. Dask calls it in the scheduler's thread.

    Attributes:
        job_numbers: The job of each connected worker, by the worker's address.
        last_event_times: When a worker of each job last connected or left, by `time.monotonic`.
    """

    def __init__(self) -> None:
        self.job_numbers: dict[str, int] = {}
        self.last_event_times: dict[int, float] = {}

    def add_worker(self, scheduler: Any, worker: str) -> None:
        if match := _JOB_NUMBER.search(str(scheduler.workers[worker].name)):
            self.last_event_times[int(match[1])] = time.monotonic()
            self.job_numbers[worker] = int(match[1])

    def remove_worker(self, scheduler: Any, worker: str, **_: Any) -> None:
        if worker in self.job_numbers:
            self.last_event_times[self.job_numbers[worker]] = time.monotonic()
            del self.job_numbers[worker]


@dataclass(frozen=True)
class _SubmittedJob:
    job_id: str  # the queue's
    cancel_command: str
    failed_starts: int  # of the jobs that this one replaces


class JobManager:
    """Keeps `job_count` jobs in a batch queue.

    Args:
        queue_system: "slurm" or "pbs".
        create_job: Returns a `dask_jobqueue` job whose workers' name ends in the given suffix.
        job_count: How many jobs should be pending or running.
        tracker: A plugin of the scheduler to which the workers connect.
    """

    def __init__(
        self,
        queue_system: str,
        create_job: Callable[[str], Any],
        job_count: int,
        tracker: WorkerTracker,
    ) -> None:
        self._queue_system, self._create_job, self._tracker = queue_system, create_job, tracker
        self._jobs: dict[int, _SubmittedJob] = {}  # by job number
        self._job_numbers = itertools.count()
        self._backlog = [0] * job_count  # the `failed_starts` of each job that is to be submitted
        self._next_submission_time = 0.0
        self._next_poll_time = time.monotonic() + _POLL_INTERVAL
        self._queue_responds = True

    def submit_jobs(self) -> None:
        """Submit the missing jobs. A refusal raises `CalculationError` with the queue's message."""
        while self._backlog:
            number = next(self._job_numbers)
            job = self._create_job(f"-job{number}")
            self._jobs[number] = _SubmittedJob(_submit(job), job.cancel_command, self._backlog[-1])
            self._backlog.pop()

    def replace_ended_jobs(self) -> None:
        """Resubmit the jobs that have ended, or raise `CalculationError` if none can remain."""
        now = time.monotonic()
        self._remove_disconnected_jobs(now)
        if now >= self._next_poll_time:
            self._next_poll_time = now + _POLL_INTERVAL
            self._remove_failed_jobs()
        if self._backlog and (now >= self._next_submission_time or not self._jobs):
            try:
                self.submit_jobs()
            except CalculationError as error:
                if not self._jobs:
                    raise CalculationError(f"{error}\nThe same command resumes.") from None
                self._next_submission_time = now + _POLL_INTERVAL

    def has_queued_jobs(self) -> bool:
        """Return whether any job was pending or running at the last status query."""
        return bool(self._jobs) and self._queue_responds

    def cancel_jobs(self) -> None:
        """Cancel every pending or running job."""
        for number in list(self._jobs):
            self._cancel(number)

    def _cancel(self, number: int) -> _SubmittedJob:
        job = self._jobs.pop(number)
        with suppress(OSError):  # its workers exit in any case once the scheduler has closed
            _run_command([job.cancel_command, job.job_id])
        return job

    def _remove_disconnected_jobs(self, now: float) -> None:
        """Wait for Dask's timeout first, since a job restarts a worker process that has crashed."""
        timeout = parse_timedelta(dask.config.get("distributed.deploy.lost-worker-timeout"))
        for number in self._jobs.keys() - set(self._tracker.job_numbers.copy().values()):
            if now - self._tracker.last_event_times.get(number, now) > timeout:
                self._cancel(number)
                self._backlog.append(0)

    def _remove_failed_jobs(self) -> None:
        """Remove the jobs that have left the queue although no worker of theirs ever connected."""
        waiting = {n: job for n, job in self._jobs.items() if not self._has_connected(n)}
        job_ids = [job.job_id for job in waiting.values()]
        queued_ids = _query_queued_ids(self._queue_system, job_ids) if waiting else set()
        self._queue_responds = queued_ids is not None
        for number, job in waiting.items():
            if queued_ids is None or job.job_id in queued_ids or self._has_connected(number):
                continue
            self._cancel(number)
            if job.failed_starts + 1 < _MAX_FAILED_STARTS:
                self._backlog.append(job.failed_starts + 1)
            elif not self._jobs and not self._backlog:
                raise CalculationError(
                    f"{_MAX_FAILED_STARTS} jobs in a row ended before a worker connected; the last "
                    f"was job {job.job_id}. See the jobs' logs; then the same command resumes."
                )

    def _has_connected(self, number: int) -> bool:
        return number in self._tracker.last_event_times


def _submit(job: Any) -> str:
    """Return the id that the queue assigns to a `dask_jobqueue` job."""
    with job.job_file() as script_path:
        result = _run_command([job.submit_command, script_path])
    if not result.returncode and (match := re.search(job.job_id_regexp, result.stdout)):
        return match["job_id"]
    message = (result.stderr + result.stdout).strip() or "It printed no job id."
    raise CalculationError(
        f"The queue refused the job ({job.submit_command}, exit status {result.returncode}): "
        f"{message}"
    )


def _query_queued_ids(queue_system: str, job_ids: list[str]) -> set[str] | None:
    """Return the ids of pending or running jobs, or None if the queue does not respond."""
    command = ["qstat", *job_ids]
    if queue_system == "slurm":
        command = ["squeue", "--noheader", "--format=%i", "--jobs", ",".join(job_ids)]
    try:
        result = _run_command(command, _STATUS_TIMEOUT)
    except (OSError, subprocess.TimeoutExpired):
        return None
    if result.returncode and result.stderr.strip() and not _UNKNOWN_JOB.search(result.stderr):
        return None
    return set(re.findall(r"^\s*(\d+)", result.stdout, re.MULTILINE))


def _run_command(
    command: list[str], timeout: float | None = None
) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", timeout=timeout
    )
