"""Multiple time steps against single ones: the energy drift, and rate constants.

    python benchmarks/multiple_steps.py drift BOX
    python benchmarks/multiple_steps.py rates BOX

BOX is a structure file of a reacting gas, such as the final.extxyz of a half-burnt run.
"""

import argparse
import tempfile
from pathlib import Path

import ase.io
import numpy as np
from ase import Atoms
from tables import print_header, print_row

import firedamp
from firedamp.md.config import MDConfig
from firedamp.md.cpu.engine import CpuEngine
from firedamp.md.integrator import draw_thermal_velocities

# The force interval, the temperature in K, and the thermostat. Without one, the gas heats up.
DRIFT_CASES = [(1, 4000, "none"), (2, 4000, "bussi"), (2, 4000, "none")]
DRIFT_CASES += [(3, 3000, "none"), (3, 3000, "bussi"), (4, 2000, "bussi")]
REACTION_COUNT = 10


def measure_drift(
    model: str | None, atoms: Atoms, interval: int, temperature: float, thermostat: str
) -> list[str]:
    """Run 10 ps with `thermostat`, after 0.2 ps of Langevin's. Returns the cells of a row."""
    draw_thermal_velocities(atoms, temperature, np.random.default_rng(1))
    common = {"temperature": temperature, "timestep_fs": 0.5, "force_interval": interval, "seed": 1}
    for name, coupling_fs, row_count in ("langevin", 20, 2), (thermostat, 100, 100):
        config = MDConfig(**common, thermostat=name, coupling_fs=coupling_fs)
        engine, rows, change_count = CpuEngine(firedamp.load_model(model), atoms, config), [], 0
        for _ in range(row_count):
            change_count += len(engine.run_steps(200))
            rows.append(engine.get_thermo())
        atoms = engine.get_atoms()
    energies = np.array([1000 * row.conserved_eV / len(atoms) for row in rows])
    drift = np.polyfit(np.arange(len(rows)) / len(rows), energies, 1)[0]
    return [
        f"{np.mean([row.temperature_K for row in rows]):.0f}",
        str(change_count),
        f"{drift:+.2f}",
        f"{abs(energies - energies[0]).max():.2f}",
    ]


def compare_rates(box: Path, directory: Path, **options: object) -> None:
    """Print the best-sampled rate constants of the default interval and of single steps."""
    tables = [
        firedamp.burn(start=box, force_interval=interval, out=directory / str(interval), **options)
        .rates.dropna(subset="k")
        .set_index("equation")
        for interval in (1, None)
    ]
    both = tables[0].join(tables[1], how="inner", suffixes=("", "_multiple"))
    print_header("Reaction", "Events, single", "Multiple", "Ratio of k", "Intervals overlap")
    for equation in (both["count"] + both["count_multiple"]).nlargest(REACTION_COUNT).index:
        row = both.loc[equation]
        overlap = row["k_low"] <= row["k_high_multiple"] and row["k_low_multiple"] <= row["k_high"]
        counts = f"{row['count']:.0f}", f"{row['count_multiple']:.0f}"
        print_row(equation, *counts, f"{row['k_multiple'] / row['k']:.2f}", overlap)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("check", choices=["drift", "rates"])
    parser.add_argument("box", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--time", default="25ps", help="of each run for the rates, at 3000 K")
    parser.add_argument("--out", type=Path, help="keeps those runs")
    options = parser.parse_args()
    if options.check == "rates":
        with tempfile.TemporaryDirectory() as name:
            directory = options.out or Path(name)
            compare_rates(options.box, directory, model=options.model, time=options.time)
        return
    print_header(
        "Interval", "Mean K", "Bond changes", "Drift (meV/atom)", "Furthest from the start"
    )
    for case in DRIFT_CASES:
        cells = measure_drift(options.model, ase.io.read(options.box), *case)
        print_row(case[0], *cells)


if __name__ == "__main__":
    main()
