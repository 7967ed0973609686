"""Handling SIGINT (Ctrl-C) and SIGTERM, so that interrupted work can be resumed."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from firedamp.utils.errors import Stopped

STOP_SIGNALS = signal.SIGINT, signal.SIGTERM


@contextmanager
def defer_stop_signals(save: Callable[[], None]) -> Iterator[threading.Event]:
    """Within this block, a stop signal only sets the yielded event.

    Args:
        save: Called when the block completes, with or without a signal.

    Raises:
        Stopped: After `save`, if a signal arrived at any time before it returned.
    """
    stop_requested = threading.Event()

    def raise_if_requested() -> None:
        if stop_requested.is_set():
            raise Stopped("Stopped.")

    with _set_signal_handler(lambda *_: stop_requested.set()):
        yield stop_requested
        try:
            raise_if_requested()  # before `save`, so that `is_shutting_down` is true during it
        finally:
            save()
    raise_if_requested()


@contextmanager
def raise_on_stop_signal(message: str) -> Iterator[None]:
    """Raise `Stopped(message)` at once on a stop signal, for work that is safe to interrupt."""
    try:
        with _set_signal_handler(signal.default_int_handler):
            yield
    except KeyboardInterrupt:
        raise Stopped(message) from None


def is_shutting_down() -> bool:
    """Return whether the main thread is handling a stop: saving, cancelling jobs or reporting."""
    error = sys._current_exceptions().get(threading.main_thread().ident or 0)
    while error and not isinstance(error, KeyboardInterrupt):
        error = error.__context__
    return error is not None


@contextmanager
def _set_signal_handler(handler: Callable[..., None]) -> Iterator[None]:
    is_main_thread = threading.current_thread() is threading.main_thread()
    signal_numbers = STOP_SIGNALS if is_main_thread else ()
    previous_handlers = {number: signal.signal(number, handler) for number in signal_numbers}
    try:
        yield
    finally:
        for number, previous_handler in previous_handlers.items():
            signal.signal(number, previous_handler)
