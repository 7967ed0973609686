"""The wall time of one ensemble on one worker and on two. It needs two idle cores.

python benchmarks/ensemble.py [PICOSECONDS_FOR_EACH_REPLICA]
"""

import filecmp
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from process_timing import measure_firedamp

REPLICA_COUNT = 4  # of the paper's box


def time_ensemble(directory: Path, workers: int, duration: str, name: str) -> float:
    """Return the command's wall time in s, with imports, Dask start-up, packing and reports."""
    options = "--replicas", REPLICA_COUNT, "--workers", workers, "--time", duration
    start_time = time.perf_counter()
    measure_firedamp("burn", *options, "--out", f"{name}-{workers}", directory=directory)
    return time.perf_counter() - start_time


def main(picoseconds: str = "9") -> None:
    with TemporaryDirectory() as name:
        directory = Path(name)
        measure_firedamp("burn", "--time", "1fs", "--out", "compiling", directory=directory)
        overhead_seconds = [time_ensemble(directory, workers, "1fs", "empty") for workers in (1, 2)]
        total_seconds = [
            time_ensemble(directory, workers, f"{picoseconds}ps", "full") for workers in (1, 2)
        ]
        first, second = (directory / f"full-{n}" / "events.csv" for n in (1, 2))
        identical = filecmp.cmp(first, second, shallow=False)
    rows = {
        f"The whole command, {REPLICA_COUNT} × {picoseconds} ps": total_seconds,
        "The same for a few steps": overhead_seconds,
        "The difference": [
            total - overhead
            for total, overhead in zip(total_seconds, overhead_seconds, strict=True)
        ],
    }
    print("| | One worker | Two | Ratio |\n|---|---|---|---|")
    for title, (one_worker, two_workers) in rows.items():
        times = f"{one_worker:.1f} s | {two_workers:.1f} s"
        print(f"| {title} | {times} | {one_worker / two_workers:.2f} |")
    print(f"\nTheir events are {'the same' if identical else 'DIFFERENT'}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
