"""What a task is, and how often every executor retries one."""

from collections.abc import Callable
from typing import Any

type Task = Callable[[], Any]
MAX_ATTEMPTS = 3  # for a task whose worker dies
WORKER_DIED = "Its worker died each time, possibly for lack of memory."
