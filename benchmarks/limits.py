"""How close runs come to the limits on model deviation and energy drift. Prints a table."""

import tempfile
from pathlib import Path

import numpy as np
from tables import print_header, print_row

import firedamp
from firedamp.simulation.history_loader import load_run_history
from firedamp.simulation.run_directory import RunDirectory

# Mixture, temperature (K), density (g/cm³) and length, near and past the model's limits.
RUNS = [
    ("6 ethanol + 18 O2", 4500, 0.5, "15ps"),
    ("16 C2H2 + 16 O2", 4000, 0.5, "15ps"),
    ("9 propane", 4500, 0.5, "15ps"),
    ("24 C2H2", 4500, 0.5, "15ps"),
    ("3 C2H2", 4500, 0.3, "40ps"),
    ("20 H2", 4500, 0.25, "10ps"),
    ("20 H2 + 10 O2", 4000, 0.25, "20ps"),
    ("2 H2 + 1 O2", 4500, 0.5, "200ps"),
    ("4 toluene + 36 O2", 3000, 0.25, "5ps"),
    ("10 CH4 + 20 O2", 3000, 2.0, "3ps"),
]
CHECKS_IN_2_PS, ROWS_IN_5_PS = 10, 50


def main() -> None:
    print_header("Mixture", "K", "g/cm³", "Length", "High deviation", "Drift (eV)")
    for mixture, temperature, density, duration in RUNS:
        with tempfile.TemporaryDirectory() as directory:
            options = {"temperature": temperature, "density": density, "time": duration}
            firedamp.burn(mixture, **options, allow_extrapolation=True, out=directory)
            history = load_run_history(RunDirectory(Path(directory)))
        fractions = history.deviation_checks[:, 2] / len(history.numbers)
        max_fraction = np.convolve(fractions, np.ones(CHECKS_IN_2_PS), "valid").max()
        energy = history.thermo["conserved_eV"]
        lag = min(ROWS_IN_5_PS, len(energy) - 1)
        max_drift = abs(energy[lag:] - energy[:-lag]).max()
        results = f"{max_fraction / CHECKS_IN_2_PS:.0%}", f"{max_drift:.2f}"
        print_row(mixture, temperature, density, duration, *results)


if __name__ == "__main__":
    main()
