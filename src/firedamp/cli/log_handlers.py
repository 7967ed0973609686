"""Prints warnings, the selected device, and the reason for a slow first start."""

import logging
import sys
from collections.abc import Callable

from firedamp.backends.loggers import COMPILE_LOGGER, DEVICE_LOGGER

_COMPILE_MESSAGE_DELAY_S = 1.0  # a small kernel has compiled by then


class CompileLogHandler(logging.Handler):
    """Prints one message once Numba or Triton has been compiling for a noticeable time."""

    def __init__(self) -> None:
        super().__init__()
        self._start_time: float | None = None
        self._has_printed = False

    def emit(self, record: logging.LogRecord) -> None:
        self._start_time = self._start_time or record.created
        if record.created - self._start_time >= _COMPILE_MESSAGE_DELAY_S and not self._has_printed:
            self._has_printed = True
            print("Compiling for this machine. It takes up to a minute, once.", file=sys.stderr)


class MessageLogHandler(logging.Handler):
    """Prints each distinct message once, after passing it through `translate`."""

    def __init__(self, translate: Callable[[str], str]) -> None:
        super().__init__()
        self._translate = translate
        self._printed: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self._printed:
            self._printed.add(message)
            print(self._translate(message), file=sys.stderr)


def install_log_handlers(translate: Callable[[str], str]) -> None:
    """Send firedamp's log records to stderr. `translate` rewrites parameter names as options."""
    for name, level, handler in (
        ("firedamp", logging.WARNING, MessageLogHandler(translate)),
        (DEVICE_LOGGER, logging.INFO, MessageLogHandler(translate)),
        (COMPILE_LOGGER, logging.INFO, CompileLogHandler()),
    ):
        logger = logging.getLogger(name)
        logger.setLevel(level)
        logger.propagate = False  # libraries add handlers to the root
        logger.addHandler(handler)
