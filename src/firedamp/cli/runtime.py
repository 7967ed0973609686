"""The process-wide set-up that a command needs once it runs, and `--help` does not."""

import multiprocessing
from collections.abc import Callable
from contextlib import AbstractContextManager

from firedamp.cli.log_handlers import install_log_handlers
from firedamp.cli.watchdog import start_watchdog


def start_runtime(
    stopped_status: int, translate: Callable[[str], str]
) -> AbstractContextManager[None]:
    """Install the log handlers, and return the watchdog.

    Args:
        stopped_status: The exit status with which the watchdog ends the process.
        translate: Rewrites the parameter names in a log message as options.
    """
    # Otherwise Numba takes a lock between processes, for which Python starts another process.
    multiprocessing.set_start_method("spawn", force=True)
    install_log_handlers(translate)
    return start_watchdog(stopped_status)
