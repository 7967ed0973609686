"""Progress callbacks."""

from collections.abc import Callable
from typing import Any, NamedTuple

type ProgressCallback = Callable[[Any], None] | None


class TaskProgress(NamedTuple):
    """The progress of a job that consists of equal work items."""

    task: str
    fraction: float  # from 0 to 1
    text: str


def ignore_progress(_: Any) -> None:
    """Do nothing: the default progress callback."""
