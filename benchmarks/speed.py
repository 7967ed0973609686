"""firedamp against its peers, each at its best settings, in one run: the table in docs/results.md.

    python -m venv DEEPMD && DEEPMD/bin/pip install "deepmd-kit[cpu,lmp]" "numpy<2.5"
    python benchmarks/speed.py --deepmd DEEPMD

It needs `lmp` with the REAXFF package, and two idle cores. Times are CPU time on one thread,
except where threads are compared, and each is the median of the repeats.
"""

import argparse
import re
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import inputs
from performance import interfaces, paper, steps, training
from performance.context import BenchmarkContext, Row
from tables import print_header, print_row
from threadpoolctl import threadpool_limits

from firedamp import InputError
from firedamp.potential import DEFAULT_MODEL

JOBS = {
    "box": steps.benchmark_paper_box,
    "threads": steps.benchmark_two_threads,
    "paper": paper.benchmark_paper_model,
    "large": steps.benchmark_large_boxes,
    "liquid": steps.benchmark_liquid,
    "dodecane": steps.benchmark_dodecane,
    "thin": steps.benchmark_thin_gases,
    "memory": steps.benchmark_long_run_memory,
    "triclinic": steps.benchmark_triclinic,
    "small": steps.benchmark_small_box,
    "calculator": interfaces.benchmark_calculator,
    "frames": training.benchmark_frame_rate,
    "error": training.benchmark_time_to_error,
    "start": interfaces.benchmark_startup,
}
DEEPMD_JOBS = "paper", "frames", "error"


def to_absolute_path(name: str) -> Path:
    return Path(name).absolute()


def resolve_model(name: str) -> str:
    return str(to_absolute_path(name)) if Path(name).exists() else name


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    add = parser.add_argument
    add("--model", type=resolve_model, default=DEFAULT_MODEL)
    add("--only", default="", help=f"a pattern for some of: {', '.join(JOBS)}")
    add("--repeats", type=int, default=3)
    add(
        "--box",
        type=to_absolute_path,
        help="the paper's box, half burnt; by default it is burnt here",
    )
    add(
        "--deepmd",
        type=to_absolute_path,
        metavar="VENV",
        help="a virtual environment with DeePMD-kit",
    )
    add("--minutes", type=float, default=20, help="for which DeePMD-kit trains")
    add(
        "--weights",
        type=to_absolute_path,
        metavar="DIRECTORY",
        help="caches its weights, for later runs with the same --box, --minutes and --labels",
    )
    add("--labels", type=to_absolute_path, default=inputs.LABELS, help="of C, H and O, to train on")
    add("--lmp", default="lmp")
    add("--force-field", default="ffield.reax.cho")
    add("--nitrogen-force-field", default="ffield.reax.rdx", help="for the gas in air")
    add("--memory-time", default="1.2ps", help="long enough to fill the buffer of frames")
    options = parser.parse_args()
    selected = [name for name in JOBS if re.search(options.only, name)]
    skipped = [name for name in selected if name in DEEPMD_JOBS and not options.deepmd]
    try:
        context = BenchmarkContext(options)
    except InputError as error:
        parser.error(str(error))
    with TemporaryDirectory() as directory, chdir(directory), threadpool_limits(1):
        print_header(*(name.capitalize() if name != "firedamp" else name for name in Row._fields))
        for name in selected:
            for cells in () if name in skipped else JOBS[name](context):
                print_row(*cells)
    print("", *sorted(context.peer_versions), sep="\n")
    if skipped:
        print(f"Skipped, since they need --deepmd: {', '.join(skipped)}.")


if __name__ == "__main__":
    main()
