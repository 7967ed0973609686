"""`firedamp analyze` against ReacNetGenerator, its scaling, and the cost of bond tracking.

The dumps are of the paper's box as it burns at 4000 K, with frames 10 fs apart. Whole commands are
timed, reports included, in CPU time on one thread. A frame's cost is the slope between two lengths.
"""

import argparse
import shutil
import tempfile
import time
from itertools import islice
from pathlib import Path
from statistics import median
from unittest.mock import patch

import ase.io
import numpy as np
from process_timing import ResourceUsage, measure_command, measure_firedamp

import firedamp
from firedamp.io.trajectories import Trajectory
from firedamp.md.config import MDConfig
from firedamp.md.cpu.engine import CpuEngine
from firedamp.md.cpu.kernels import update_tracker
from firedamp.potential.evaluator import CpuEvaluator
from firedamp.potential.model import load_model

FIRST_FRAME, STRIDE = 10_000, 5  # at 20 ps, as it ignites, in a run that saved a frame every 2 fs
# Frames, and copies of the box along each edge.
DUMPS = {
    "short": (200, 1, 1),
    "medium": (2000, 1, 1),
    "long": (20_000, 1, 1),
    "large": (2000, 5, 2),
}


def write_dump(path: Path, run_directory: Path, frame_count: int, *copies: int) -> None:
    with path.open("w") as file:
        for frame in islice(
            Trajectory([run_directory]), FIRST_FRAME, FIRST_FRAME + STRIDE * frame_count, STRIDE
        ):
            atoms = frame.to_atoms() * (*copies, 1)
            atoms.wrap()
            types = np.select([atoms.numbers == 6, atoms.numbers == 1], [1, 2], 3)
            table = np.column_stack([np.arange(len(atoms)) + 1, types, atoms.positions])
            file.write(f"ITEM: TIMESTEP\n{frame.step}\nITEM: NUMBER OF ATOMS\n{len(atoms)}\n")
            file.write(
                "ITEM: BOX BOUNDS pp pp pp\n0 {}\n0 {}\n0 {}\n".format(*atoms.cell.lengths())
            )
            file.write("ITEM: ATOMS id type x y z\n")
            file.write("%d %d %g %g %g\n" * len(atoms) % tuple(table.ravel().tolist()))


def measure_analyze(dump: Path, scratch_directory: Path) -> ResourceUsage:
    options = "--elements", "C,H,O", "--timestep", "0.4fs", "--temperature", 4000, "--threads", 1
    usages = [
        measure_firedamp(
            "analyze", dump, *options, "--out", f"{dump.stem}{k}", directory=scratch_directory
        )
        for k in range(3)
    ]
    return ResourceUsage(*map(median, zip(*usages, strict=True)))


def measure_peer(peer: str, dump: Path, scratch_directory: Path) -> ResourceUsage:
    """ReacNetGenerator is faster without its hidden Markov model."""
    copy = shutil.copy(dump, scratch_directory / f"peer-{dump.name}")  # it writes beside its input
    options = "--type", "dump", "-a", "C", "H", "O", "--nohmm", "-n", 1
    return measure_command(peer, "-i", copy, *options, directory=scratch_directory)


def measure_tracking_fraction(run_directory: Path) -> float:
    """Return the fraction of a run's time in tracker updates and in Python between kernel calls."""
    atoms, model = ase.io.read(run_directory / "final.extxyz"), load_model()
    config_options = {"temperature": 4000, "timestep_fs": 0.4, "coupling_fs": 100, "seed": 1}
    engine = CpuEngine(model, atoms, MDConfig(**config_options, thermostat="bussi"), threads=1)
    tracker = engine.state.tracker
    update_tracker(tracker, engine._loop.neighbours, 0)  # compiles
    step_seconds = update_seconds = 0.0
    for _ in range(100):
        start_time = time.process_time()
        engine.run_steps(50)
        step_seconds += time.process_time() - start_time
        start_time = time.process_time()
        for _ in range(50 // tracker.update_interval):
            update_tracker(tracker, engine._loop.neighbours, engine.step)
        update_seconds += time.process_time() - start_time
    return update_seconds / step_seconds + _measure_python_fraction(run_directory)


def _measure_python_fraction(run_directory: Path) -> float:
    run_kernel, kernel_seconds, progress_times = CpuEvaluator.run_kernel, [], []

    def run_timed_kernel(*arguments):
        start_time = time.process_time()
        result = run_kernel(*arguments)
        kernel_seconds.append((time.process_time() - start_time) * bool(progress_times))
        return result

    with (
        tempfile.TemporaryDirectory() as output_directory,
        patch.object(CpuEvaluator, "run_kernel", run_timed_kernel),
    ):
        options = {"temperature": 4000, "time": "10ps", "threads": 1, "out": output_directory}
        firedamp.burn(
            start=run_directory / "final.extxyz",
            progress=lambda _: progress_times.append(time.process_time()),
            **options,
        )
    return 1 - sum(kernel_seconds) / (progress_times[-1] - progress_times[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", default="reacnetgenerator", help="ReacNetGenerator's command")
    parser.add_argument("--directory", type=Path, help="caches the run and its dumps")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch_directory = Path(name)
        input_directory = (options.directory or scratch_directory).resolve()
        run_directory = input_directory / "run"
        dumps = {name: input_directory / f"{name}.dump" for name in DUMPS}
        if not run_directory.exists():
            firedamp.burn(temperature=4000, time="250ps", save_every="2fs", out=run_directory)
        for name, dump in dumps.items():
            if not dump.exists():
                write_dump(dump, run_directory, *DUMPS[name])
        own_usage = {name: measure_analyze(dump, scratch_directory) for name, dump in dumps.items()}
        peer_usage = {
            name: measure_peer(options.peer, dumps[name], scratch_directory)
            for name in ("short", "medium")
        }
        tracking_fraction = measure_tracking_fraction(run_directory)
    for program, usages in ("firedamp", own_usage), ("ReacNetGenerator", peer_usage):
        for name, usage in usages.items():
            print(f"{program}, {name}: {usage.seconds:.2f} s, {usage.megabytes:.0f} MB")
    medium, long, large = (own_usage[name] for name in ("medium", "long", "large"))
    own_frame_ms = 1000 * (long.seconds - medium.seconds) / 18_000
    peer_frame_ms = 1000 * (peer_usage["medium"].seconds - peer_usage["short"].seconds) / 1800
    print(f"Whole command: {peer_usage['medium'].seconds / medium.seconds:.0f} times faster")
    print(f"Each additional frame: {own_frame_ms:.3f} ms against {peer_frame_ms:.1f} ms")
    print(f"  which is {peer_frame_ms / own_frame_ms:.0f} times faster")
    print(f"Ten times the frames: {long.megabytes / medium.megabytes:.2f} of the memory")
    print(f"Ten times the atoms: {large.seconds / medium.seconds:.1f} of the time")
    print(f"Tracking bonds, events and event frames: {tracking_fraction:.1%} of a run")


if __name__ == "__main__":
    main()
