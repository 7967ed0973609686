"""The jobs of `commands.py` that have targets: the ASE calculator, and starting up."""

from collections.abc import Iterator

import commands
from commands import format_duration

from performance.context import BenchmarkContext, Row


def benchmark_calculator(context: BenchmarkContext) -> Iterator[Row]:
    small, large = (
        commands.make_calculator_job(context.model, atom_count) for atom_count in (7, 900)
    )
    small_seconds, large_seconds, step_seconds = context.measure_medians(
        small.time_firedamp, large.time_firedamp, large.time_peer
    )
    cells = (
        format_duration(large_seconds),
        f"An MD step, {format_duration(step_seconds)}",
        f"{large_seconds / step_seconds:.2f}×",
        "Under 1.5×",
    )
    yield Row(f"{large.name}, {large.size}", *cells)
    yield Row(f"{small.name}, {small.size}", format_duration(small_seconds), target="Under 0.2 ms")


def benchmark_startup(context: BenchmarkContext) -> Iterator[Row]:
    jobs = list(commands.list_first_step_jobs(context.model))
    times = context.measure_medians(*(job.time_firedamp for job in jobs))
    for job, seconds, target in zip(jobs, times, ("0.4 s", "60 s", "3 s"), strict=True):
        yield Row(
            ", ".join(filter(None, (job.name, job.size))), format_duration(seconds), target=target
        )
