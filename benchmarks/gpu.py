"""The GPU against jitted JAX on the same card, and against the CPU.

It needs the train-cuda extra. A step is timed by the wall clock over the whole of a run's loop,
with its thermostat, bond tracking, committee checks, events and output.
"""

import argparse
import re
import time
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from unittest.mock import patch

import ase.io
import inputs
import jax
import jax.numpy as jnp
import numpy as np
from ase import Atoms
from tables import print_header, print_row

import firedamp
from firedamp.backends.devices import find_gpu
from firedamp.geometry.neighbours import find_pairs
from firedamp.potential import DEFAULT_MODEL
from firedamp.potential.jax.model import PairGraph, compute_energies_and_gradients
from firedamp.potential.model import load_model
from firedamp.simulation import runner
from firedamp.training import training_loop
from firedamp.training.jax_config import get_training_device
from firedamp.utils.units import AMU

_JAX_STEPS, _TRAINING_STEPS = 100, 300


def measure_burn(
    box: Atoms, step_count: int, timestep: float = 0.5, **options: object
) -> tuple[float, ...]:
    """Return the seconds per step, the seconds of the whole call, and the GPU bytes in use."""
    gpu, run_recorders, measurements = find_gpu("cuda"), runner.run_recorders, []

    def run_timed(*arguments: object) -> None:
        start_time = time.perf_counter()
        run_recorders(*arguments)
        measurements.extend(
            [(time.perf_counter() - start_time) / step_count, free_bytes - gpu.get_free_bytes()]
        )

    times = {"timestep": f"{timestep}fs", "time": f"{step_count * timestep}fs"}
    with patch.object(runner, "run_recorders", run_timed):
        free_bytes, start_time = gpu.get_free_bytes(), time.perf_counter()
        firedamp.burn(start=box, out=mkdtemp(dir="."), **times, **{"device": "cuda"} | options)
    return measurements[0], time.perf_counter() - start_time, measurements[1]


def time_jax_step(model_name: str, box: Atoms) -> float:
    """Return the seconds per step. The fixed pair list and TF32 products both favour JAX."""
    model = load_model(model_name)
    atom_types = model.card.get_atom_types(box.numbers)
    box = box[np.argsort(atom_types, kind="stable")]
    counts = tuple(np.bincount(atom_types, minlength=len(model.card.elements)).tolist())
    centre, neighbour, vectors = find_pairs(box, model.card.architecture.cutoff)
    member = {name: jnp.asarray(array, "f4") for name, array in model.members[0].items()}
    # So small that the pair list stays valid.
    impulse = jnp.asarray(1e-3 / (AMU * box.get_masses()[:, None]), "f4")

    @jax.jit
    def run_steps(member: dict, graph: PairGraph, impulse: jax.Array) -> jax.Array:
        def take_step(_: int, state: tuple) -> tuple:
            displacements, velocities = state
            current_graph = graph._replace(
                vectors=graph.vectors + displacements[graph.neighbour] - displacements[graph.centre]
            )
            forces = compute_energies_and_gradients(
                model.card, member, member["table"], current_graph, counts
            )[1]
            velocities += impulse * forces
            return displacements + 1e-3 * velocities, velocities

        return jax.lax.fori_loop(0, _JAX_STEPS, take_step, (jnp.zeros((len(box), 3)),) * 2)[0]

    graph, seconds = jax.device_put(PairGraph(vectors.astype("f4"), centre, neighbour)), []
    for _ in range(4):  # the first compiles
        start_time = time.perf_counter()
        run_steps(member, graph, impulse).block_until_ready()
        seconds.append((time.perf_counter() - start_time) / _JAX_STEPS)
    return min(seconds)


def _compare_with_jax(job: str, own_seconds: float, model: str, box: Atoms) -> tuple:
    jax_seconds = time_jax_step(model, box)
    rate = f"{len(box) / own_seconds:.2e} atom-steps/s"
    return (
        job,
        f"{1e6 * own_seconds:.1f} µs, {rate}",
        f"JAX, {1e6 * jax_seconds:.0f} µs",
        f"{jax_seconds / own_seconds:.1f}×",
    )


def benchmark_one_box(box: Atoms, options: argparse.Namespace) -> Iterator[tuple]:
    for timestep in 0.5, 0.1:
        step_seconds = measure_burn(box, 100_000, timestep)[0]
        yield _compare_with_jax(
            f"{len(box)} atoms, {timestep} fs", step_seconds, DEFAULT_MODEL, box
        )


def benchmark_replicas(box: Atoms, options: argparse.Namespace) -> Iterator[tuple]:
    step_seconds, total_seconds, gpu_bytes = measure_burn(box, 10_000, replicas=64)
    yield _compare_with_jax("64 replicas", step_seconds, DEFAULT_MODEL, box.repeat(4))
    yield (
        "All of that call, for 5 ps",
        f"{total_seconds:.0f} s, {gpu_bytes / (64e3 * len(box)):.1f} kB per atom",
    )


def benchmark_large_box(box: Atoms, options: argparse.Namespace) -> Iterator[tuple]:
    large = box.repeat((10, 10, 11))
    step_seconds, total_seconds, gpu_bytes = measure_burn(large, 800)
    yield _compare_with_jax(f"{len(large):,} atoms", step_seconds, DEFAULT_MODEL, large)
    yield (
        "All of that call, for 0.4 ps",
        f"{total_seconds:.0f} s, {gpu_bytes / (1e3 * len(large)):.1f} kB per atom",
    )


def benchmark_paper_model(box: Atoms, options: argparse.Namespace) -> Iterator[tuple]:
    model = options.paper_model
    if model is None:
        labels = inputs.get_labels_path(2000)
        model = firedamp.train(
            labels, preset="deeppot-se", steps=5000, device="cuda", out="paper.npz"
        ).model
    measure_burn(box, 10, 0.1, model=model, temperature=300)  # compiles
    step_seconds = measure_burn(box, 10_000, 0.1, model=model, temperature=300)[0]
    yield _compare_with_jax("The paper's architecture", step_seconds, model, box)


def benchmark_training(box: Atoms, options: argparse.Namespace) -> Iterator[tuple]:
    # Each validation synchronizes with the GPU, so the time between two is exact.
    @patch.object(training_loop, "VALIDATION_COUNT", 2)
    def measure_frame_rate(preset: str, batch_size: int, device: str) -> float:
        times: list[float] = []
        firedamp.train(
            inputs.get_labels_path(2000),
            preset=preset,
            batch_size=batch_size,
            steps=2 * _TRAINING_STEPS,
            patience=0,
            device=device,
            out=Path(mkdtemp(dir="."), "model.npz"),
            progress=lambda _: times.append(time.perf_counter()),
        )
        return batch_size * _TRAINING_STEPS / (times[-1] - times[_TRAINING_STEPS - 1])

    for preset, batch_size in ("compact", 32), ("compact", 256), ("deeppot-se", 32):
        gpu_rate, cpu_rate = (
            measure_frame_rate(preset, batch_size, device) for device in ("cuda", "cpu")
        )
        job = f"Training `{preset}`, {batch_size} frames a step"
        yield (
            job,
            f"{gpu_rate:,.0f} frames/s",
            f"One core, {cpu_rate:,.0f}",
            f"{gpu_rate / cpu_rate:.1f}×",
        )


JOBS = {
    "one_box": benchmark_one_box,
    "replicas": benchmark_replicas,
    "large_box": benchmark_large_box,
    "paper": benchmark_paper_model,
    "training": benchmark_training,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add, to_absolute_path = parser.add_argument, lambda name: Path(name).absolute()
    add("--only", default="", help=f"a pattern for some of: {', '.join(JOBS)}")
    add(
        "--box",
        type=to_absolute_path,
        help="the paper's box, half burnt; by default it is burnt here",
    )
    add(
        "--paper-model",
        type=to_absolute_path,
        help="of its architecture; by default it is trained here",
    )
    options = parser.parse_args()
    print(get_training_device("cuda").device_kind)
    with TemporaryDirectory() as directory, chdir(directory):
        path = options.box
        if path is None:
            path = (
                firedamp.burn(temperature=4000, time="50ps", device="cuda", out="half").folder
                / "final.extxyz"
            )
        box = ase.io.read(path)
        box = Atoms(box.numbers, box.get_positions(wrap=True), cell=box.cell, pbc=True)
        measure_burn(box, 10)  # compiles
        print_header("Job", "firedamp", "Against", "Ratio")
        for name, job in JOBS.items():
            for cells in job(box, options) if re.search(options.only, name) else ():
                print_row(*cells, *[""] * (4 - len(cells)))


if __name__ == "__main__":
    main()
