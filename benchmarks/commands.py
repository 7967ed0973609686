"""What each command and public function costs, on a small input and a large one.

Times are CPU time on one thread. A command's include starting Python, and any workers.
A peer does the same job in the same run.
"""

import argparse
import os
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import ase.build
import ase.io
import inputs
import numpy as np
from inputs import FUEL
from process_timing import measure_command, measure_firedamp
from tables import print_header, print_row
from threadpoolctl import threadpool_limits

import firedamp
from firedamp.dataset.label_store import write_frames
from firedamp.dataset.labels import read_labels
from firedamp.md.config import MDConfig
from firedamp.md.cpu.engine import CpuEngine
from firedamp.md.integrator import draw_thermal_velocities
from firedamp.potential import DEFAULT_MODEL
from firedamp.potential.committee import Committee
from firedamp.potential.model import load_model
from firedamp.training.batches import BatchedDataset
from firedamp.training.metrics import compute_accuracy

WORKING_DIRECTORY = Path()
_MAX_ASE_FRAME_COUNT = 30_000  # ten times as many take it a minute
ASE_CONVERT_SCRIPT = "import sys, ase.io; ase.io.write(sys.argv[2], ase.io.iread(sys.argv[1]))"
DPDATA_EXPORT_SCRIPT = """import sys, dpdata
dpdata.MultiSystems.from_file(sys.argv[1], "extxyz").to("deepmd/npy", sys.argv[2])"""
DPDATA_IMPORT_SCRIPT = """import sys, dpdata
dpdata.MultiSystems.from_file(sys.argv[1], "deepmd/npy").to("extxyz", sys.argv[2])"""
FIRST_STEP_SCRIPT = """import os, sys, firedamp
_, mixture, atoms, model, out = sys.argv
firedamp.burn(mixture, atoms=int(atoms), model=model, out=out, progress=lambda _: os._exit(0))"""


class Job(NamedTuple):
    """One row of the table. Each timer returns CPU seconds."""

    name: str
    size: str
    time_firedamp: Callable[[], float]
    peer: str = ""
    time_peer: Callable[[], float] | None = None


def make_output_path(suffix: str = "") -> Path:
    return Path(tempfile.mkdtemp(dir=WORKING_DIRECTORY), f"out{suffix}")


def make_xyz_path() -> Path:
    return make_output_path(".extxyz")


def make_command_timer(*arguments: object) -> Callable[[], float]:
    """Callable arguments are evaluated lazily, so that only selected jobs write files."""
    return lambda: (
        measure_firedamp(
            *(a() if callable(a) else a for a in arguments), directory=WORKING_DIRECTORY
        ).seconds
    )


def make_script_timer(source: str, *arguments: object) -> Callable[[], float]:
    def measure() -> float:
        values = [a() if callable(a) else a for a in arguments]
        return measure_command(
            sys.executable, "-c", source, *values, directory=WORKING_DIRECTORY
        ).seconds

    return measure


def make_call_timer(
    function: Callable, *arguments: object, call_count: int = 1
) -> Callable[[], float]:
    def measure() -> float:
        values = [a() if callable(a) else a for a in arguments]
        start_time = time.process_time()
        for _ in range(call_count):
            function(*values)
        return (time.process_time() - start_time) / call_count

    return measure


def list_first_step_jobs(model: str) -> Iterator[Job]:
    def time_with_empty_cache() -> float:
        with patch.dict(os.environ, NUMBA_CACHE_DIR=str(make_output_path().resolve())):
            return make_script_timer(FIRST_STEP_SCRIPT, FUEL, 900, model, make_output_path)()

    yield Job("`--help`", "", make_command_timer("--help"))
    yield Job("`burn`, to its first steps", "900 atoms, first run ever", time_with_empty_cache)
    yield Job(
        "`burn`, to its first steps",
        "900 atoms",
        make_script_timer(FIRST_STEP_SCRIPT, FUEL, 900, model, make_output_path),
    )


def list_startup_jobs() -> Iterator[Job]:
    yield from list_first_step_jobs(DEFAULT_MODEL)
    large = make_script_timer(FIRST_STEP_SCRIPT, FUEL, 90_000, DEFAULT_MODEL, make_output_path)
    yield Job("`burn`, to its first steps", "90,000 atoms", large)
    for replicas, workers in (2, 1), (2, 2), (32, 1):
        options = "--atoms", 90, "--time", "4fs", "--replicas", replicas, "--workers", workers
        ensemble = make_command_timer("burn", FUEL, *options, "--out", make_output_path)
        yield Job("`burn`, an ensemble of 4 fs", f"{replicas} runs, {workers} at once", ensemble)


def list_run_jobs(atom_count: int, frame_count: int) -> Iterator[Job]:
    get_run = partial(inputs.get_run_path, atom_count, frame_count)
    get_dump = partial(inputs.get_dump_path, atom_count, frame_count)
    size = f"{frame_count} frames of {atom_count:,} atoms"
    yield Job(
        "`resume` of a finished run, with its report", size, make_command_timer("resume", get_run)
    )
    yield Job(
        "`analyze` of a run directory",
        size,
        make_command_timer("analyze", get_run, "--out", make_output_path),
    )
    options = "--timestep", "0.4fs", "--temperature", 4500, "--out", make_output_path
    yield Job("`analyze` of a dump", size, make_command_timer("analyze", get_dump, *options))
    yield Job("`trace`", size, make_command_timer("trace", get_run, "O2"))
    yield Job("`select`", size, make_command_timer("select", get_run, "--out", make_xyz_path))
    for suffix in ".lammpstrj", ".h5md":
        yield Job(
            f"`convert` a run to {suffix}",
            size,
            make_command_timer("convert", get_run, partial(make_output_path, suffix)),
        )
    time_firedamp = make_command_timer("convert", get_dump, make_xyz_path)
    yield Job(
        "`convert` a dump to .extxyz",
        size,
        time_firedamp,
        "ASE",
        make_script_timer(ASE_CONVERT_SCRIPT, get_dump, make_xyz_path),
    )


def list_network_jobs(atom_count: int, change_count: int) -> Iterator[Job]:
    get_history = partial(inputs.get_history_path, atom_count, change_count)
    size = f"{change_count:,} random bond changes"
    yield Job(
        "`analyze`, tables and report",
        size,
        make_command_timer("analyze", get_history, "--out", make_output_path),
    )
    pool = [
        partial(inputs.get_history_path, atom_count, change_count // 3, temperature)
        for temperature in (2500, 3000, 3500)
    ]
    yield Job(
        "`analyze`, pooling 3 temperatures",
        size,
        make_command_timer("analyze", *pool, "--out", make_output_path),
    )
    yield Job("`trace`", size, make_command_timer("trace", get_history, "OH"))


def list_dataset_jobs(frame_count: int) -> Iterator[Job]:
    get_labels = partial(inputs.get_labels_path, frame_count)
    get_deepmd_path = partial(inputs.get_deepmd_path, frame_count)
    size = f"{frame_count:,} clusters"
    yield Job(
        "`test`",
        size,
        make_command_timer("test", get_labels, "--out", partial(make_output_path, ".html")),
    )
    for name, get_source, make_path, peer, peer_script in (
        (".extxyz to DeePMD's", get_labels, make_output_path, "dpdata", DPDATA_EXPORT_SCRIPT),
        ("DeePMD's to .extxyz", get_deepmd_path, make_xyz_path, "dpdata", DPDATA_IMPORT_SCRIPT),
        (".extxyz to .extxyz", get_labels, make_xyz_path, "ASE", ASE_CONVERT_SCRIPT),
    ):
        time_firedamp = make_command_timer("convert", get_source, make_path)
        yield Job(
            f"`convert` {name}",
            size,
            time_firedamp,
            peer,
            make_script_timer(peer_script, get_source, make_path),
        )


def list_training_jobs() -> Iterator[Job]:
    get_labels = partial(inputs.get_labels_path, 100)
    options = "--atoms", 90, "--time", "20fs", "--out", make_xyz_path
    yield Job("`sample`", "200 steps of 90 atoms", make_command_timer("sample", FUEL, *options))
    options = "--backend", "xtb", "--workers", 1, "--out", make_xyz_path
    yield Job("`label` by xTB", "100 clusters", make_command_timer("label", get_labels, *options))
    training = make_command_timer("train", get_labels, "--steps", 100, "--out", make_output_path)
    yield Job("`train`, with any compiling", "100 steps on 100 clusters", training)
    yield Job(
        "`convert` a model",
        "the shipped one",
        make_command_timer("convert", "cho", make_output_path),
    )


def list_function_jobs(frame_count: int) -> Iterator[Job]:
    get_path = partial(inputs.get_labels_path, frame_count)
    size = f"{frame_count:,} clusters"
    model = load_model()
    get_labels = cache(lambda: read_labels([get_path()]))

    def get_clusters() -> list:
        return [label.atoms for label in get_labels()]

    def limit_ase_size(job: Job) -> Job:
        return job if frame_count <= _MAX_ASE_FRAME_COUNT else job._replace(time_peer=None)

    time_reading = make_call_timer(lambda file: read_labels([file]), get_path)
    yield limit_ase_size(
        Job("`read_labels`", size, time_reading, "ASE", make_call_timer(ase.io.read, get_path, ":"))
    )
    time_writing = make_call_timer(write_frames, make_xyz_path, get_clusters)
    yield limit_ase_size(
        Job(
            "`write_frames`",
            size,
            time_writing,
            "ASE",
            make_call_timer(ase.io.write, make_xyz_path, get_clusters),
        )
    )
    yield Job("`compute_accuracy`", size, make_call_timer(compute_accuracy, model, get_labels))
    yield Job("`BatchedDataset`", size, make_call_timer(BatchedDataset, model.card, get_labels, 32))


def list_packing_jobs() -> Iterator[Job]:
    for atom_count, density in (90, 0.25), (90_000, 0.25), (90_000, 0.9):
        size = f"{atom_count:,} atoms at {density} g/cm³"
        yield Job("`build_box`", size, make_call_timer(inputs.build_test_box, atom_count, density))


def make_calculator_job(model_name: str, atom_count: int) -> Job:
    """Time a `Calculator` on the trajectory of an MD engine, against that engine's step."""
    model, step_count = load_model(model_name), 500
    config = MDConfig(
        temperature=3000, timestep_fs=0.4, thermostat="bussi", coupling_fs=100, seed=1
    )

    def create_engine() -> CpuEngine:
        atoms = (
            inputs.build_test_box(atom_count) if atom_count > 7 else ase.build.molecule("CH3CHO")
        )
        draw_thermal_velocities(atoms, config.temperature, np.random.default_rng(0))
        return CpuEngine(model, atoms, config, threads=1)

    def time_calculator() -> float:
        engine, trajectory = create_engine(), []
        atoms = engine.get_atoms()
        atoms.calc = firedamp.Calculator(model, threads=1)
        atoms.get_forces()  # loads the kernel
        for _ in range(step_count):
            engine.run_steps(1)
            trajectory.append(engine.positions.copy())

        def evaluate_next(positions: Iterator[np.ndarray]) -> None:
            atoms.positions = next(positions)
            atoms.get_forces()

        return make_call_timer(evaluate_next, iter(trajectory), call_count=step_count)()

    def time_md_step() -> float:
        return make_call_timer(create_engine().run_steps, step_count)() / step_count

    return Job(
        "`Calculator`, a call",
        f"{atom_count} moving atoms",
        time_calculator,
        "an MD step",
        time_md_step,
    )


def list_calculator_jobs() -> Iterator[Job]:
    yield from (make_calculator_job(DEFAULT_MODEL, size) for size in (7, 900))
    model, atoms = load_model(), ase.build.molecule("CH3CHO")
    time_deviation = make_call_timer(
        lambda: Committee(model, atoms).compute_deviation(atoms.positions), call_count=500
    )
    yield Job("A new `Committee`, and its deviation", "7 atoms", time_deviation)


def list_all_jobs() -> Iterator[Job]:
    yield from list_startup_jobs()
    for list_jobs, *sizes in (
        (list_run_jobs, (90, 100), (3000, 400)),
        (list_network_jobs, (90, 100), (3000, 30_000)),
        (list_dataset_jobs, [100], [30_000]),
        (list_function_jobs, [30_000], [300_000]),
    ):
        for small_and_large in zip(*(list_jobs(*size) for size in sizes), strict=True):
            yield from small_and_large
    yield from (*list_training_jobs(), *list_packing_jobs(), *list_calculator_jobs())


def warm_up() -> None:
    """Compile and load the kernels, so that no job's time includes that."""
    compute_accuracy(load_model(), read_labels([inputs.get_labels_path(100)]))
    firedamp.analyze(inputs.get_dump_path(90, 100), out=make_output_path())
    firedamp.select(inputs.get_run_path(90, 100), per_class=2, out=make_output_path(".extxyz"))
    firedamp.burn(FUEL, atoms=90, time="1fs", out=make_output_path())


def format_duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds > 0.1 else f"{1000 * seconds:.3g} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="a pattern for the job's name and input")
    parser.add_argument("--scratch", type=Path, help="a directory that caches the inputs")
    parser.add_argument("--no-peers", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory, chdir(options.scratch or directory):
        warm_up()
        print_header("Job", "Input", "Time", "Peer", "Its time", "Over ours")
        for job in list_all_jobs():
            if not re.search(options.only, f"{job.name}, {job.size}"):
                continue
            own_seconds, peer_cells = job.time_firedamp(), ("", "", "")
            if job.time_peer and not options.no_peers:
                peer_seconds = job.time_peer()
                peer_cells = (
                    job.peer,
                    format_duration(peer_seconds),
                    f"{peer_seconds / own_seconds:.2f}",
                )
            print_row(job.name, job.size, format_duration(own_seconds), *peer_cells)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
