"""Adapting a run's thread count to the load on the machine. Results do not depend on it.

Threads synchronize several times per step. If other processes keep one of them off its core,
fewer threads are much faster.
"""

_MIN_MEASUREMENT_SECONDS = 0.25
_BACKOFF_SECONDS = 30.0  # after a trial that was slower
_STARVED_CPU_FRACTION = 0.75  # of the CPU time that the threads would get on idle cores


class ThreadTuner:
    """Tries half or twice the thread count, and keeps whichever count is faster.

    Attributes:
        threads: The thread count to use next, from 1 to `max_threads`.
    """

    def __init__(self, max_threads: int) -> None:
        self.threads = self._max_threads = max_threads
        self._step_count, self._wall_seconds, self._cpu_seconds = 0, 0.0, 0.0
        self._backoff_seconds = 0.0
        self._baseline: tuple[float, int] | None = None  # during a trial: step time, thread count

    def record_timing(self, step_count: int, wall_seconds: float, cpu_seconds: float) -> None:
        """Record how long `step_count` steps took, and update `threads`."""
        self._step_count += step_count
        self._wall_seconds += wall_seconds
        self._cpu_seconds += cpu_seconds
        if self._step_count and self._wall_seconds >= _MIN_MEASUREMENT_SECONDS:
            self._backoff_seconds -= self._wall_seconds
            self._select_thread_count()
            self._step_count, self._wall_seconds, self._cpu_seconds = 0, 0.0, 0.0

    def _select_thread_count(self) -> None:
        measurement = self._wall_seconds / self._step_count, self.threads
        if self._baseline:
            trial_threads, self.threads = self.threads, min(self._baseline, measurement)[1]
            self._baseline = None
            self._backoff_seconds = _BACKOFF_SECONDS * (self.threads != trial_threads)
        elif self._backoff_seconds <= 0:
            min_cpu_seconds = _STARVED_CPU_FRACTION * self.threads * self._wall_seconds
            if self._cpu_seconds < min_cpu_seconds and self.threads > 1:
                trial_threads = self.threads // 2
            else:
                trial_threads = min(2 * self.threads, self._max_threads)
            if trial_threads != self.threads:
                self._baseline, self.threads = measurement, trial_threads
