"""Barrierless and fall-off rate constants in N2, against the mechanisms that come with Cantera.

Each row has the computed k over the reference's, the error of the fitted Cantera rate from 800 to
3000 K and 0.1 to 100 bar, and the CPU time that the step adds to the rows above it.
"""

import argparse
import time

import numpy as np
from tables import print_header, print_row

from firedamp.chemistry.species_parser import parse_species
from firedamp.kinetics.master_equation.barrierless import compute_barrierless_rate
from firedamp.kinetics.master_equation.fits import FIT_PRESSURES, FIT_TEMPERATURES, fit_rate
from firedamp.kinetics.rate_theory.equations import parse_equation
from firedamp.kinetics.rate_theory.reference_rates import compute_reference_rate_constants
from firedamp.kinetics.rate_theory.results import NoPathError
from firedamp.kinetics.reference import ReferenceMechanism
from firedamp.kinetics.stationary_points.context import TheoryContext

REFERENCES = "example_data/n-hexane-NUIG-2015.yaml", "gri30.yaml"
EQUATIONS = (
    "H + H => H2",
    "O + O => O2",
    "O + H => OH",
    "H + O2 => HO2",
    "H + OH => H2O",
    "OH + OH => H2O2",
    "CH3 + H => CH4",
    "CH3 + CH3 => C2H6",
    "O + OH => H + O2",
    "H + HO2 => OH + OH",
    "H + HO2 => H2 + O2",
    "O + HO2 => OH + O2",
    "OH + HO2 => H2O + O2",
    "HCO + H => H2 + CO",
    "HCO + O2 => CO + HO2",
    "CH3 + O => CH2O + H",
    "CH3 + OH => CH3OH",
    "CH3 + HO2 => CH3O + OH",
    "CH3 + HO2 => CH4 + O2",
    "CH3 + O2 => CH3OO",
    "C2H5 + H => CH3 + CH3",
    "C2H5 + H => C2H6",
    "C2H3 + H => C2H2 + H2",
    "C2H3 + O2 => CH2CHO + O",
    "C2H3 + O2 => CH2O + HCO",
    "CH2OH + O2 => CH2O + HO2",
)
# Indices in the grid of the fits: 1100, 1600 and 2000 K, and 1 and 30 bar.
COMPARED = np.ix_([2, 4, 5], [2, 5])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("equations", nargs="*", default=EQUATIONS)
    parser.add_argument("--model")
    parser.add_argument("--cache", help="a directory that keeps the trajectories")
    arguments = parser.parse_args()
    context = TheoryContext(arguments.model, cache_directory=arguments.cache)
    references, bath = [ReferenceMechanism(name) for name in REFERENCES], parse_species("N2")
    grid = np.array(FIT_TEMPERATURES), np.array(FIT_PRESSURES)
    columns = "NUIG 2015, 1 bar", "30 bar", "GRI-Mech 3.0, 1 bar", "30 bar"
    print_header("Step", *columns, "Uncertainty", "Fit", "CPU s")
    log_errors, seconds = [], []
    for text in arguments.equations:
        equation, start = parse_equation(text), time.process_time()
        sides = [[species.smiles for species in side] for side in equation[:2]]
        try:
            table = compute_barrierless_rate(context, *sides, *grid, bath.smiles)
        except NoPathError as error:
            print_row(text, error)
            continue
        seconds.append(time.process_time() - start)
        limits = {
            "high_pressure_limit": table.high_pressure_limit,
            "low_pressure_limit": table.low_pressure_limit,
        }
        fit, cells = fit_rate(*grid, table.rate_constants, 2, **limits), []
        for reference in references:
            expected = compute_reference_rate_constants(reference, equation, *grid, bath)
            if expected is None:
                cells += ["", ""]
                continue
            ratios = (table.rate_constants / expected)[COMPARED]
            cells += [" ".join(f"{ratio:.2g}" for ratio in column) for column in ratios.T]
            if reference is references[0]:
                log_errors.append(np.abs(np.log(ratios)).mean())
        fit_cell = f"{type(fit.rate).__name__} {fit.max_error_factor:.2f}"
        print_row(text, *cells, f"{table.uncertainty_factor:.1f}", fit_cell, f"{seconds[-1]:.1f}")
    median, quartile = np.exp(np.percentile(log_errors, [50, 75]))
    print(f"\nAgainst NUIG 2015: a median factor of {median:.2f}; 75% within {quartile:.2f}.")
    print(f"CPU time: a median of {np.median(seconds):.1f} s, and at most {max(seconds):.1f} s.")


if __name__ == "__main__":
    main()
