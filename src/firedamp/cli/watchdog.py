"""Terminates a command that does not respond to Ctrl-C or SIGTERM.

Python handles no signal while a compiler or a library's native loop runs, and discards one that
arrives within a callback. Every file is written to survive `kill -9`, so exiting at once is safe.
"""

import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from firedamp.utils.signals import STOP_SIGNALS, is_shutting_down

_STOP_TIMEOUT_S = 3.5


@contextmanager
def start_watchdog(exit_status: int) -> Iterator[None]:
    """Exit with `exit_status` if a stop signal is not handled within the timeout."""

    def handle_unraisable(unraisable: "sys.UnraisableHookArgs") -> None:
        if isinstance(unraisable.exc_value, KeyboardInterrupt):
            _exit_immediately(exit_status)
        sys.__unraisablehook__(unraisable)

    sys.unraisablehook = handle_unraisable
    signalled, (reader, writer) = threading.Event(), socket.socketpair()
    writer.setblocking(False)
    signal.set_wakeup_fd(writer.detach())  # receives the number of each signal as it arrives
    arguments = reader, signalled, exit_status
    threading.Thread(target=_monitor_signals, args=arguments, daemon=True).start()
    try:
        yield
    except Exception:
        if signalled.wait(0.1):  # a library has converted the interrupt into its own error
            _exit_immediately(exit_status)
        raise


def _monitor_signals(reader: socket.socket, signalled: threading.Event, exit_status: int) -> None:
    while True:
        if reader.recv(1)[0] in STOP_SIGNALS:
            signalled.set()
            time.sleep(_STOP_TIMEOUT_S)
            if not is_shutting_down():
                _exit_immediately(exit_status)


def _exit_immediately(exit_status: int) -> None:
    try:
        from rich.console import Console

        console = Console(file=sys.__stderr__)  # the progress display has replaced sys.stderr
        console.show_cursor()
        console.out("\nStopped. All that was saved is intact.", highlight=False)
    finally:
        os._exit(exit_status)
