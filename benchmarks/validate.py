"""Checks of the shipped model that take too long for the test suite.

Each prints a table. The exit status is 1 if a run does not finish, or if the energy drift is over
its limit.
"""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from tables import print_header, print_row

import firedamp
from firedamp.simulation.history_loader import load_run_history
from firedamp.simulation.run_directory import RunDirectory

FUELS = ["H2", "CO", "CH4", "CH3OH", "C2H6", "C2H4", "C2H2", "C2H5OH", "CH3OCH3", "C3H8"]
HELD_OUT_FUEL = "nC4H10"  # in none of the labels
REAL_FUELS = ["CH4 in air", "NH3 + H2 in air", "n-heptane", "isooctane", "toluene", "n-dodecane"]
REAL_FUELS += ["JP-10", "methyl butanoate", "methylcyclohexane", "ethyl acetate"]  # two held out
LARGE_DEVIATION = 0.5  # eV/Å
MAX_DRIFTS = {0.1: 0.1, 0.25: 1.0, 0.5: 1.0}  # meV/atom in 10 ps, by time step in fs
PRODUCTS = "H2O", "CO", "CO2"
OUTCOME_COLUMNS = *PRODUCTS, "Closest (Å)", "High-deviation atoms", f"Past {LARGE_DEVIATION} eV/Å"


def check_drift(directory: Path, **common_options: object) -> Iterator[str]:
    """Run the paper's box for 20 ps at 4000 K, then 10 ps without a thermostat. Yields failures."""
    columns = "Drift (meV/atom)", "Furthest from the start", "Mean K", "Species"
    print_header("Step (fs)", "Seed", *columns)
    for seed in 1, 2, 3:
        heating = firedamp.burn(
            temperature=4000,
            time="20ps",
            timestep="0.5fs",
            seed=seed,
            out=directory / f"{seed}",
            **common_options,
        )
        for timestep in MAX_DRIFTS if seed == 1 else (0.5,):
            run = firedamp.burn(
                start=heating.folder / "final.extxyz",
                keep_velocities=True,
                thermostat="none",
                time="10ps",
                timestep=f"{timestep}fs",
                out=directory / f"{seed}-{timestep}",
                **common_options,
            )
            energy = 1000 * run.thermo["total_eV"] / run.summary["atoms"]
            drift = np.polyfit(run.thermo["time_ps"], energy, 1)[0] * 10
            max_change, temperature = abs(energy - energy[0]).max(), run.thermo.temperature_K.mean()
            cells = f"{drift:+.3f}", f"{max_change:.3f}", f"{temperature:.0f}"
            print_row(timestep, seed, *cells, len(run.summary["species"]))
            if not abs(drift) < (limit := MAX_DRIFTS[timestep]):
                yield f"seed {seed}, {timestep} fs: drift {drift:+.3f} meV/atom; limit {limit}"


def check_run(label: object, **options: object) -> Iterator[str]:
    """Print one row of `OUTCOME_COLUMNS`. Yields a message if the run is unphysical."""
    try:
        run = firedamp.burn(**options)
    except firedamp.UnphysicalError as error:
        print_row(label, "failed", error)
        yield f"{label}: {error}"
        return
    summary, committee = run.summary, run.summary["committee"]
    deviations = load_run_history(RunDirectory(run.folder)).high_deviation_atoms[:, 2]
    large_fraction = (deviations > LARGE_DEVIATION).sum() / committee["checks"] / summary["atoms"]
    product_counts = [summary["final"].get(name, 0) for name in PRODUCTS]
    fractions = f"{committee['share_of_atoms_guessed']:.2%}", f"{large_fraction:.3%}"
    print_row(label, *product_counts, f"{summary['closest_approach_A']:.2f}", *fractions)


def check_seeds(directory: Path, **common_options: object) -> Iterator[str]:
    """Run the demo with ten seeds. Yields failures."""
    print_header("Seed", *OUTCOME_COLUMNS)
    options = {"temperature": 4000, "time": "30ps", **common_options}
    for seed in range(1, 11):
        yield from check_run(seed, seed=seed, out=directory / f"{seed}", **options)


def check_fuels(
    fuels: list[str], atom_count: int, directory: Path, **common_options: object
) -> Iterator[str]:
    """Run each of `fuels` at φ = 1: about `atom_count` atoms, 100 ps, 3500 K. Yields failures."""
    print_header("Fuel", *OUTCOME_COLUMNS)
    options = {"phi": 1.0, "atoms": atom_count, "temperature": 3500, "time": "100ps"}
    for fuel in fuels:
        yield from check_run(fuel, mixture=fuel, out=directory / fuel, **options, **common_options)


def main() -> None:
    checks = {
        "drift": check_drift,
        "seeds": check_seeds,
        "fuels": partial(check_fuels, [*FUELS, HELD_OUT_FUEL], 320),
        "real-fuels": partial(check_fuels, REAL_FUELS, 150),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", choices=checks)
    parser.add_argument("--model")
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        check = checks[options.check]
        failures = list(check(Path(directory), model=options.model, threads=options.threads))
    if failures:
        sys.exit("\n".join(f"Failed: {failure}" for failure in failures))


if __name__ == "__main__":
    main()
