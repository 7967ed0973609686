"""Progress display: a live bar on a terminal, and periodic lines in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING, Any, NamedTuple

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.spinner import Spinner
from rich.text import Text

from firedamp.utils.progress import TaskProgress
from firedamp.utils.units import PS, format_time

if TYPE_CHECKING:
    from firedamp.simulation.recorder import RunProgress
    from firedamp.training.config import FitProgress

_TERMINAL_INTERVAL_S, _LOG_INTERVAL_S = 0.25, 15.0  # between updates
_MIN_ESTIMATED_FRACTION = 1e-4  # before that, a hyperdynamics clock predicts nothing


class ProgressDisplay(NamedTuple):
    """The title, the bar, and the two lines of text below it."""

    title: str
    fraction: float  # from 0 to 1
    text: str
    detail: str


def format_run_progress(progress: "RunProgress | TaskProgress") -> ProgressDisplay:
    """Format the progress of a run or of an ensemble."""
    if isinstance(progress, TaskProgress):
        return format_task_progress(progress)
    if progress.boost is None:
        text = f"{progress.time_fs / PS:.2f} of {progress.total_fs / PS:g} ps  "
        text += f"{progress.ns_per_day:.1f} ns/day"
    else:
        text = f"{format_time(progress.time_fs, 4)} of {format_time(progress.total_fs)}  "
        text += f"boost {progress.boost:.2g}"
    return ProgressDisplay(
        title=progress.system,
        fraction=progress.time_fs / progress.total_fs,
        text=f"{text}  {progress.temperature:.0f} K",
        detail=", ".join(f"{count} {name}" for name, count in progress.most_common_species),
    )


def format_task_progress(progress: TaskProgress) -> ProgressDisplay:
    """Format the progress of a generic task."""
    return ProgressDisplay(progress.task, progress.fraction, progress.text, "")


def format_reading_progress(fraction: float) -> ProgressDisplay:
    """Format the fraction of a trajectory that has been read."""
    return ProgressDisplay("Reading", fraction, f"{fraction:.0%} read", "")


def format_training_progress(progress: "FitProgress") -> ProgressDisplay:
    """Format the progress of a fit, with its latest errors."""
    point = progress.latest
    detail = point and (
        f"force MAE {point.training_force:.4f} eV/Å in training, "
        f"{point.validation_force:.4f} in validation"
    )
    return ProgressDisplay(
        title="Training",
        fraction=(progress.member + progress.step / progress.steps) / progress.members,
        text=f"member {progress.member + 1} of {progress.members}  "
        f"step {progress.step:,} of {progress.steps:,}",
        detail=detail or "",
    )


@contextmanager
def show_progress(
    format_progress: Callable[[Any], ProgressDisplay], initial_text: str
) -> Iterator[Callable[[Any], None]]:
    """Yield a progress callback that draws on stderr.

    Args:
        format_progress: Converts the callback's argument for display.
        initial_text: Shown until the callback's first call.
    """
    console = Console(stderr=True, highlight=False, markup=False)
    interval = _TERMINAL_INTERVAL_S if console.is_terminal else _LOG_INTERVAL_S
    origin: tuple[float, float] | None = None  # the time and fraction of the task's first call
    last_time, last_task = 0.0, ""

    def update_display(progress: Any) -> None:
        nonlocal origin, last_time, last_task
        now, task = time.monotonic(), progress.task if isinstance(progress, TaskProgress) else ""
        if origin and task == last_task and now - last_time < interval:
            return
        title, fraction, text, detail = format_progress(progress)
        if origin is None or task != last_task:
            origin = now, fraction
        last_time, last_task = now, task
        if fraction > origin[1] + _MIN_ESTIMATED_FRACTION:
            remaining_s = (now - origin[0]) * (1 - fraction) / (fraction - origin[1])
            text += f"  {timedelta(seconds=round(remaining_s))} left"
        if console.is_terminal:
            bar = ProgressBar(total=1, completed=fraction, width=min(console.width, 72))
            live.update(Group(Text(title, "bold"), bar, Text(f"\n{text}\n{detail}")))
        else:
            console.print(f"{title}  {text}  {detail}".rstrip(), soft_wrap=True)

    with Live(Spinner("dots", Text(initial_text)), console=console, transient=True) as live:
        yield update_display
