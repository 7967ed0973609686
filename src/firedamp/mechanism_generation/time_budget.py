"""The wall time of a build, and an executor that keeps to it."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from firedamp.parallel.executor import Executor
from firedamp.parallel.tasks import Task

_MAX_RESERVE_FRACTION = 0.25


class TimeBudget:
    """`total_seconds` of wall time, of which earlier invocations have used `spent_seconds`.

    `reference_seconds` of it are reserved for the reactors of the reference mechanism.

    Attributes:
        end: When the budget is spent, by `time.monotonic`.
        reserve_seconds: The time that the reduction and the report are expected to take.
    """

    def __init__(
        self, total_seconds: float, spent_seconds: float, reference_seconds: float
    ) -> None:
        self._reference_seconds = reference_seconds
        self.total_seconds, self.reserve_seconds = total_seconds, 0.0
        self.end = time.monotonic() + total_seconds - spent_seconds

    @property
    def spent_seconds(self) -> float:
        """The wall time so far."""
        return self.total_seconds - (self.end - time.monotonic())

    @property
    def remaining_seconds(self) -> float:
        """The time that is left for rounds; negative afterwards."""
        reserve = self.reserve_seconds + self._reference_seconds
        reserve = min(reserve, _MAX_RESERVE_FRACTION * self.total_seconds)
        return self.end - reserve - time.monotonic()


class _BudgetSpentError(Exception):
    """Ends the wait for tasks on workers."""


class BudgetedExecutor:
    """An `Executor` whose `run_tasks` yields no more results once `budget` is spent.

    Tasks on workers are abandoned. A task in this process cannot be, so none is started unless the
    longest one so far would still fit.

    Attributes:
        is_exhausted: Whether tasks were left out.
    """

    def __init__(self, executor: Executor, budget: TimeBudget) -> None:
        self._executor, self._budget, self._longest_seconds = executor, budget, 0.0
        self.is_in_process, self.is_exhausted = executor.is_in_process, False

    @property
    def worker_count(self) -> int:
        """The number of tasks that can run at once."""
        return self._executor.worker_count

    def run_tasks(
        self, tasks: Sequence[Task], on_wait: Callable[[], None] | None = None
    ) -> Iterator[tuple[int, Any]]:
        """Yield each task's index and result. See `Executor.run_tasks`."""

        def check_budget() -> None:
            if self._budget.remaining_seconds <= self._longest_seconds:
                raise _BudgetSpentError
            if on_wait:
                on_wait()

        results = self._executor.run_tasks(tasks, check_budget)
        try:
            for _ in tasks:
                check_budget()
                start = time.monotonic()
                result = next(results)
                if self.is_in_process:
                    self._longest_seconds = max(self._longest_seconds, time.monotonic() - start)
                yield result
        except _BudgetSpentError:
            self.is_exhausted = True
