"""The MD step: against ReaxFF, on two threads, and in large boxes."""

import re
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

import inputs
import numpy as np
from ase import Atoms
from commands import format_duration, make_output_path
from process_timing import measure_firedamp, run_and_measure

from firedamp.chemistry.mixtures import make_mixture
from firedamp.chemistry.packing import compute_ideal_gas_density
from firedamp.md.config import MDConfig
from firedamp.md.cpu.engine import CpuEngine
from firedamp.potential.model import load_model
from firedamp.simulation.model_checks import DEVIATION_CHECK_INTERVAL
from performance.context import BenchmarkContext, Row
from performance.engines import TIMESTEP, MDSystem, StepCost
from performance.peak import count_multiply_adds, measure_peak_rate

_ATOM_STEPS, _REAXFF_ATOM_STEPS = 4_000_000, 150_000  # a few seconds of each
_OWN_TIMESTEP = 0.5  # fs; twice ReaxFF's, which makes each of our steps slightly slower

# The charges' tolerance is ten times looser than in LAMMPS's own examples, which favours ReaxFF.
_REAXFF_SCRIPT = """pair_style reaxff NULL safezone 3 mincap 200 minhbonds 100
pair_coeff * * "{force_field}" {elements}
fix charges all qeq/reaxff 1 0 10 1e-5 reaxff
neighbor 2 bin
neigh_modify every 10 delay 0 check yes"""
_PACKAGE_FLAGS = {
    "REAXFF": "",
    "OPENMP": "-suffix omp -package omp 1",
    "KOKKOS": "-kokkos on -suffix kk -package kokkos newton on neigh half",
}


def _time_firedamp(
    context: BenchmarkContext, system: MDSystem, threads: int = 1, force_interval: int | None = None
) -> StepCost:
    check_count = max(_ATOM_STEPS // len(system.atoms) // DEVIATION_CHECK_INTERVAL, 1)
    steps = check_count * DEVIATION_CHECK_INTERVAL
    return system.time_firedamp(context.model, steps, threads, _OWN_TIMESTEP, force_interval)


def _time_with_reaxff(context: BenchmarkContext, system: MDSystem) -> tuple[StepCost, StepCost]:
    """Return the cost of a step in firedamp, and in the fastest installed ReaxFF package."""
    help_text = run_and_measure(context.lammps, "-h", directory=Path())[0]
    context.peer_versions.add(
        "ReaxFF: LAMMPS " + re.search(r"Parallel Simulator - (.*)", help_text)[1]
    )
    installed = help_text.partition("Installed packages")[2].partition("List of")[0]
    force_field = context.force_field
    if "N" in system.elements:
        force_field = context.nitrogen_force_field
    potential = _REAXFF_SCRIPT.format(force_field=force_field, elements=" ".join(system.elements))
    steps = _REAXFF_ATOM_STEPS // len(system.atoms)
    peers = [
        partial(system.time_lammps, [context.lammps, *flags.split()], "real", potential, steps)
        for package, flags in _PACKAGE_FLAGS.items()
        if package in installed
    ]
    own_cost, *peer_costs = context.measure_medians(
        partial(_time_firedamp, context, system), *peers
    )
    return own_cost, min(peer_costs)


def _make_row(job: str, own_cost: StepCost, peer_cost: StepCost, target: str = "10×") -> Row:
    ratio = f"{peer_cost.seconds / own_cost.seconds:.1f}×"
    return Row(
        job,
        format_duration(own_cost.seconds),
        f"ReaxFF, {format_duration(peer_cost.seconds)}",
        ratio,
        target,
    )


@cache
def _get_paper_system(context: BenchmarkContext) -> MDSystem:
    return MDSystem(context.box)


def benchmark_paper_box(context: BenchmarkContext) -> Iterator[Row]:
    own_cost, peer_cost = _time_with_reaxff(context, _get_paper_system(context))
    yield _make_row(f"A step of {len(context.box)} atoms, half burnt", own_cost, peer_cost, "20×")
    time_single = partial(_time_firedamp, context, _get_paper_system(context), force_interval=1)
    single_cost, peak = context.measure_medians(time_single, measure_peak_rate)
    yield _make_row("The same without multiple time steps", single_cost, peer_cost, "")
    rate = count_multiply_adds(load_model(context.model), context.box) / single_cost.seconds
    rates = f"{rate / 1e9:.0f} G/s", f"The core's peak, {peak / 1e9:.0f} G/s"
    yield Row("Its float32 multiply-adds", *rates, f"{rate / peak:.0%}")


def benchmark_two_threads(context: BenchmarkContext) -> Iterator[Row]:
    jobs = (
        partial(_time_firedamp, context, _get_paper_system(context), threads) for threads in (1, 2)
    )
    one_thread, two_threads = (step.wall_seconds for step in context.measure_medians(*jobs))
    against = f"One thread, {format_duration(one_thread)}"
    yield Row(
        "That step on two threads",
        format_duration(two_threads),
        against,
        f"{one_thread / two_threads:.2f}×",
        "1.8×",
    )


def benchmark_large_boxes(context: BenchmarkContext) -> Iterator[Row]:
    """Memory is the rise in the whole command's peak, from the previous size."""
    systems = [MDSystem(context.box.repeat(copies)) for copies in (1, (5, 2, 1), (5, 5, 4))]
    costs = context.measure_medians(
        *(partial(_time_firedamp, context, system) for system in systems)
    )
    sizes = [len(system.atoms) for system in systems]
    per_atom_times = [
        f"{1e6 * s.seconds / size:.2f} µs" for s, size in zip(costs, sizes, strict=True)
    ]
    for k in 1, 2:
        ratio = costs[k].seconds / sizes[k] / (costs[0].seconds / sizes[0])
        job, against = f"{sizes[k]:,} atoms", f"{sizes[0]} atoms, {per_atom_times[0]}"
        yield Row(
            f"{job}: a step, per atom", per_atom_times[k], against, f"{ratio:.2f}×", "At most 1.3×"
        )
        kilobytes_per_atom = (
            1e3 * (costs[k].megabytes - costs[k - 1].megabytes) / (sizes[k] - sizes[k - 1])
        )
        against = f"{sizes[k - 1]:,} atoms, {costs[k - 1].megabytes:.0f} MB"
        cells = (
            f"{costs[k].megabytes:.0f} MB",
            against,
            f"{kilobytes_per_atom:.1f} kB per atom",
            "Under 4 kB",
        )
        yield Row(f"{job}: peak memory", *cells)


def benchmark_liquid(context: BenchmarkContext) -> Iterator[Row]:
    water = MDSystem(inputs.build_test_box(900, density=1.0, mixture="H2O"), temperature=300)
    yield _make_row("A step of 900 atoms of water at 1 g/cm³", *_time_with_reaxff(context, water))


def benchmark_dodecane(context: BenchmarkContext) -> Iterator[Row]:
    liquid = MDSystem(inputs.build_test_box(912, density=0.75, mixture="dodecane"), 2000)
    job = "A step of 912 atoms of n-dodecane at 0.75 g/cm³"
    yield _make_row(job, *_time_with_reaxff(context, liquid), "50×")


def benchmark_thin_gases(context: BenchmarkContext) -> Iterator[Row]:
    for mixture in "38 CH4 + 355 O2", "38 CH4 + 75 O2 + 280 N2":
        if "N" in mixture and "N" not in load_model(context.model).card.elements:
            continue
        density = compute_ideal_gas_density(make_mixture(mixture), 100, 2000)
        gas = MDSystem(inputs.build_test_box(900, density, mixture), 2000)
        yield _make_row(f"A step of {mixture}, 100 bar, 2000 K", *_time_with_reaxff(context, gas))


def benchmark_long_run_memory(context: BenchmarkContext) -> Iterator[Row]:
    """The rise in the peak of a whole `burn`, with its report, from 9,000 to 90,000 atoms."""
    duration, peaks = context.options.memory_time, []
    for atom_count in 9_000, 90_000:
        options = "--atoms", atom_count, "--time", duration, "--model", context.model
        command = "burn", "CH4 + 2 O2", *options, "--out", make_output_path()
        peaks.append(measure_firedamp(*command, directory=Path()).megabytes)
    yield Row(
        f"90,000 atoms over {duration}: peak memory",
        f"{peaks[1]:.0f} MB",
        f"9,000 atoms, {peaks[0]:.0f} MB",
        f"{(peaks[1] - peaks[0]) / 81:.1f} kB per atom",
        "3 kB",
    )


def benchmark_triclinic(context: BenchmarkContext) -> Iterator[Row]:
    yield _make_row(
        "A step in a triclinic cell", *_time_with_reaxff(context, MDSystem(_shear_box(context)))
    )


def benchmark_small_box(context: BenchmarkContext) -> Iterator[Row]:
    system = MDSystem(inputs.build_test_box(90, mixture="CH4 + 2 O2"))
    yield _make_row("A step of 90 atoms", *_time_with_reaxff(context, system))


def _shear_box(context: BenchmarkContext) -> Atoms:
    """Shear the cell in ten increments, with MD between them to relax the bonds."""
    atoms, model = _get_paper_system(context).atoms.copy(), load_model(context.model)
    config = MDConfig(
        temperature=3000, timestep_fs=TIMESTEP, thermostat="langevin", coupling_fs=10, seed=1
    )
    tilt = atoms.cell[0, 0] * np.array([[0, 0, 0], [0.03, 0, 0], [0.02, -0.025, 0]])
    for _ in range(10):
        atoms.set_cell(atoms.cell.array + tilt, scale_atoms=True)
        engine = CpuEngine(model, atoms, config, threads=1)
        engine.run_steps(50)
        atoms = engine.get_atoms()
    atoms.wrap()
    return atoms
