"""Scores the mechanisms in examples/mechanisms/ against shock-tube delays, beside GRI-Mech 3.0.

    python benchmarks/ignition.py DELAYS.csv [docs/ignition.png]

DELAYS.csv has the columns of `build-mechanism --measurements`. Each mechanism is scored on the
points whose only fuel is its own. The optional second argument is a figure to write.
"""

import sys
from pathlib import Path

import cantera as ct
import matplotlib.pyplot as plt
import numpy as np

from firedamp.chemistry.species_parser import parse_species
from firedamp.kinetics.measurements.comparison import (
    IgnitionPredictor,
    compute_median_factor,
    read_measurements,
)

EXAMPLES = Path(__file__).parent.parent / "examples" / "mechanisms"


def main(table_path: Path, figure_path: Path | None = None) -> None:
    """Print a Markdown table of median factors, and plot simulated against measured delays."""
    points = read_measurements(table_path, lambda _: {})
    reference = IgnitionPredictor(ct.Solution("gri30.yaml", transport_model=None))
    paths = sorted(EXAMPLES.glob("*.yaml"), key=lambda path: path.stat().st_size)
    figure, panels = plt.subplots(1, len(paths), figsize=(4.2 * len(paths), 4), squeeze=False)
    print("| Fuel | Species | Reactions | Points | firedamp | GRI-Mech 3.0 |\n" + "|---" * 6 + "|")
    for path, axes in zip(paths, panels[0], strict=True):
        fuels, gas = {parse_species(path.stem)}, ct.Solution(path, transport_model=None)
        selected = [p for p in points if {s for s in p.composition if s.oxygen_demand > 0} == fuels]
        measured, factors = np.array([point.delay for point in selected]), []
        series = ("firedamp", IgnitionPredictor(gas), "o"), ("GRI-Mech 3.0", reference, "x")
        for label, predictor, marker in series:
            predicted = predictor.predict_measurements(selected)
            factors.append(f"{compute_median_factor(predicted, measured):.2f}")
            legend = f"{label}: median factor {factors[-1]}"
            axes.loglog(1e6 * measured, 1e6 * predicted, marker, markersize=5, label=legend)
        ends = 1e6 * np.array([measured.min() / 2, measured.max() * 2])
        axes.fill_between(ends, ends / 2, ends * 2, color="0.92", label="factor of 2")
        axes.set(title=path.stem.title(), xlabel="Measured delay (µs)", ylabel="Simulated (µs)")
        axes.legend(frameon=False, fontsize=9)
        cells = path.stem, gas.n_species, gas.n_reactions, len(selected), *factors
        print("| " + " | ".join(map(str, cells)) + " |")
    if figure_path:
        figure.tight_layout()
        figure.savefig(figure_path, dpi=110)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
