"""What `refine-mechanism` achieves on a run: coverage, cost, ignition delays and flame speed.

    python benchmarks/refinement.py RUN --out DIR [--fuel H2] [--delays ignition_delays.csv]

An empty DIR gives the cost of all calculations; a used one gives the other figures quickly.
"""

import argparse
import time
from pathlib import Path

import cantera as ct
import numpy as np
import pandas as pd
from tables import print_header, print_row

import firedamp
from firedamp.analysis.events import Reaction
from firedamp.kinetics.reactors.ignition import IgnitionCondition, compute_ignition_delays
from firedamp.kinetics.refinement.steps import get_undirected_key

MIN_EVENT_COUNT = 2
FLAME_WIDTH = 0.03  # m


def print_coverage(run: Path, reactions: pd.DataFrame) -> None:
    """Count the run's own equations, and the steps that they were reduced to, by source."""

    def get_key(equation: str) -> frozenset:
        return get_undirected_key(Reaction(*(s.split(" + ") for s in equation.split(" => "))))

    sources = dict(zip(reactions.equation.map(get_key), reactions.source, strict=True))
    observed = firedamp.load_results(run).reactions
    frequent = observed[observed["count"] >= MIN_EVENT_COUNT].equation
    groups = {
        "The run's equations with two or more events": frequent.map(
            lambda equation: sources.get(get_key(equation), "omitted")
        ),
        "Rows of reactions.csv with two or more": reactions[
            reactions["count"] >= MIN_EVENT_COUNT
        ].source,
        "All rows": reactions.source,
    }
    columns = "computed", "reference", "estimate", "omitted"
    print_header("Reactions", *columns)
    for name, group in groups.items():
        print_row(name, *((group == source).sum() for source in columns))


def print_reference_ratios(rates: pd.DataFrame) -> None:
    """Compare at 1100 to 2000 K and 1 to 30 bar, in both directions."""
    rows = rates[rates.temperature_K.between(1000, 2000) & rates.pressure_bar.between(1, 50)]
    rows = rows.dropna(subset="k_reference")
    errors = np.log(rows.k / rows.k_reference).abs().groupby([rows.method, rows.equation]).median()
    print_header("Method", "Equations", "Median factor from the reference")
    for method, group in errors.groupby("method"):
        print_row(method, len(group), f"{np.exp(group.median()):.2f}")


def print_ignition_errors(gas: ct.Solution, path: Path, fuel: str) -> None:
    points = pd.read_csv(path).query("fuel == @fuel")
    conditions = [
        IgnitionCondition(
            point.temperature_K,
            point.pressure_bar,
            {name: float(x) for name, x in (term.split(":") for term in point.composition.split())},
        )
        for point in points.itertuples()
    ]
    ratios = 1e6 * compute_ignition_delays(gas, conditions) / points.ignition_delay_us.to_numpy()
    factors = np.exp(np.abs(np.log(np.nan_to_num(ratios, nan=np.inf))))
    print_header("Shock-tube points", "Median factor", "Largest", "Median of predicted / measured")
    print_row(
        len(ratios), *(f"{x:.2f}" for x in (np.median(factors), max(factors), np.median(ratios)))
    )


def print_flame_speed(gas: ct.Solution, fuel: str) -> None:
    gas.set_equivalence_ratio(1.0, fuel, "O2:1, N2:3.76")
    gas.TP = 300.0, ct.one_atm
    flame = ct.FreeFlame(gas, width=FLAME_WIDTH)
    flame.set_refine_criteria(ratio=3, slope=0.06, curve=0.12)
    flame.solve(loglevel=0, auto=True)
    print(f"\nStoichiometric {fuel} in air at 300 K and 1 atm: {flame.velocity[0]:.2f} m/s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--level", default="model")
    parser.add_argument("--fuel", help="The species whose flame and ignition to compute.")
    parser.add_argument("--delays", type=Path, help="A table of shock-tube ignition delays.")
    arguments = parser.parse_args()
    start = time.process_time()
    result = firedamp.refine_mechanism(
        arguments.run, out=arguments.out, level=arguments.level, workers=1
    )
    print(f"{time.process_time() - start:.0f} s of CPU time, on one worker")
    print_coverage(arguments.run, result.reactions)
    print_reference_ratios(result.rates)
    gas = ct.Solution(result.mechanism)
    if arguments.fuel and arguments.delays:
        print_ignition_errors(gas, arguments.delays, arguments.fuel)
    if arguments.fuel:
        print_flame_speed(gas, arguments.fuel)


if __name__ == "__main__":
    main()
