"""Measures the CPU time and peak memory of a command, on one thread by default."""

import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

_THREAD_VARIABLES = (
    *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"),
    *("PJRT_NPROC", "DP_INTRA_OP_PARALLELISM_THREADS", "DP_INTER_OP_PARALLELISM_THREADS"),
)
# A process inherits its parent's peak memory, so its parent must use little.
_PARENT_SCRIPT = """import os, sys
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print(f"\\nUsage: {usage.ru_utime + usage.ru_stime} {usage.ru_maxrss}")
sys.exit(status != 0)"""


class ResourceUsage(NamedTuple):
    seconds: float  # of CPU time, its children's included
    megabytes: float  # peak resident memory


def run_and_measure(
    *command: object, directory: Path, threads: int = 1
) -> tuple[str, ResourceUsage]:
    """Run `command` in `directory`, and return its output and resource usage."""
    process = subprocess.run(
        [sys.executable, "-I", "-S", "-c", _PARENT_SCRIPT, *map(str, command)],
        cwd=directory,
        env=os.environ | dict.fromkeys(_THREAD_VARIABLES, str(threads)),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    if process.returncode:
        raise RuntimeError(f"{command} failed:\n{process.stdout[-2000:]}")
    output, _, usage = process.stdout.rpartition("\nUsage: ")
    seconds, max_rss = map(float, usage.split()[:2])  # its children may print after it exits
    return output, ResourceUsage(seconds, max_rss / (1e6 if sys.platform == "darwin" else 1e3))


def measure_command(*command: object, directory: Path) -> ResourceUsage:
    return run_and_measure(*command, directory=directory)[1]


def measure_firedamp(*arguments: object, directory: Path) -> ResourceUsage:
    return measure_command(sys.executable, "-m", "firedamp", *arguments, directory=directory)
