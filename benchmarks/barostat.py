"""The barostat's volume distribution, and what it and the bias add to a step.

python benchmarks/barostat.py volume|cost
"""

import argparse
import time

import numpy as np
from tables import print_header, print_row

from firedamp.chemistry.mixtures import make_mixture
from firedamp.chemistry.packing import build_box
from firedamp.md.config import MDConfig
from firedamp.md.cpu.engine import CpuEngine
from firedamp.md.integrator import draw_thermal_velocities
from firedamp.potential.model import Model, load_model
from firedamp.utils.units import BAR, BOLTZMANN

_BLOCK_COUNT = 10  # for standard errors


def create_engine(
    model: Model, mixture: str, density: float, temperature: float, **options: object
) -> CpuEngine:
    """Return a thermalised engine. `options` replace fields of its `MDConfig`."""
    rng = np.random.default_rng(1)
    atoms = build_box(make_mixture(mixture, None, None, None), density, rng)
    draw_thermal_velocities(atoms, temperature, rng)
    defaults = {"timestep_fs": 0.5, "thermostat": "bussi", "coupling_fs": 100, "seed": 1}
    config = MDConfig.from_options(temperature=temperature, **defaults | options)
    engine = CpuEngine(model, atoms, config, threads=1)
    engine.thermalize_vibrations()
    return engine


def measure_volumes(model: Model, time_ps: float) -> None:
    """Print the mean and the spread of the volume of thin gases, over those of an ideal gas."""
    print_header("Gas", "⟨V⟩ / (N kT / P)", "σ(V) √N / ⟨V⟩", "Range of the conserved energy, meV")
    for name, timestep_fs, duration_ps in ("Ar", 2, time_ps), ("O2", 1, time_ps / 4):
        options = {"pressure_bar": 10, "timestep_fs": timestep_fs}
        engine, rows = create_engine(model, f"16 {name}", 0.01, 1000, **options), []
        engine.run_steps(round(5000 / timestep_fs))
        for _ in range(round(duration_ps * 5 / _BLOCK_COUNT) * _BLOCK_COUNT):
            engine.run_steps(round(200 / timestep_fs))
            rows.append((engine.state.volume, engine.get_thermo().conserved_eV))
        volumes, energies = np.transpose(rows)
        blocks = volumes.reshape(_BLOCK_COUNT, -1) / (16 * BOLTZMANN * 1000 / (10 * BAR))
        means = blocks.mean(axis=1)
        spreads = 4 * np.sqrt(np.mean((blocks - means.mean()) ** 2, axis=1)) / means.mean()
        cells = [f"{x.mean():.3f} ± {x.std(ddof=1) / len(x) ** 0.5:.3f}" for x in (means, spreads)]
        print_row(f"16 {name}, {duration_ps:g} ps", *cells, f"{np.ptp(energies) * 1000:.1f}")


def measure_costs(model: Model) -> None:
    """Print the CPU time of a step, in alternating blocks of 200 steps."""
    print_header("Box", "Plain, µs", "Barostat", "Hyperdynamics")
    for mixture, block_count in ("100 CH4 + 200 O2", 8), ("10 CH4 + 20 O2", 32):
        variants = {}, {"pressure_bar": 1500}, {"hyperdynamics": True}
        engines = [create_engine(model, mixture, 0.25, 1500, **options) for options in variants]
        seconds = np.zeros((block_count, len(engines)))
        for block, index in np.ndindex(seconds.shape):
            start_time = time.process_time()
            for _ in range(10):  # as a run pauses
                engines[index].run_steps(20)
            seconds[block, index] = time.process_time() - start_time
        plain, *others = seconds[2:].mean(axis=0)
        print_row(mixture, f"{plain * 5e3:.0f}", *(f"{one / plain - 1:+.1%}" for one in others))


def main() -> None:
    """Run the benchmark that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=["volume", "cost"])
    parser.add_argument("--model", help="by default, the bundled one")
    parser.add_argument("--time-ps", type=float, default=1000)
    arguments = parser.parse_args()
    if arguments.name == "volume":
        measure_volumes(load_model(arguments.model), arguments.time_ps)
    else:
        measure_costs(load_model(arguments.model))


if __name__ == "__main__":
    main()
