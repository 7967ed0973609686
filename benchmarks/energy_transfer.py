"""The energy that each collider removes from a molecule at its lowest bond fission.

The table has the mean downward transfer at the Lennard-Jones collision rate from trajectories on
the model, beside that of the general correlation, whose collider factors rest on it.
"""

import argparse

import numpy as np
from tables import print_header, print_row

from firedamp.chemistry.species_parser import parse_species
from firedamp.kinetics.master_equation.channels import Well
from firedamp.kinetics.master_equation.energy_transfer import (
    TRAJECTORY_TEMPERATURE,
    estimate_energy_down,
    measure_energy_down,
)
from firedamp.kinetics.master_equation.fissions import list_fissions
from firedamp.kinetics.stationary_points.constants import WAVENUMBER
from firedamp.kinetics.stationary_points.context import TheoryContext


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--molecules", nargs="+", default=["CH4", "HO2"])
    parser.add_argument("--colliders", nargs="+", default=["Ar", "O2", "H2", "H2O", "CO2", "CH4"])
    parser.add_argument("--model")
    arguments = parser.parse_args()
    context, temperatures = TheoryContext(arguments.model), np.array([TRAJECTORY_TEMPERATURE])
    print_header("Molecule", "Collider", "Trajectories, cm⁻¹", "Correlation, cm⁻¹")
    for molecule in map(parse_species, arguments.molecules):
        well = Well(context.get_minimum(molecule), temperatures, 0.0)
        threshold, ratio = min(
            (
                well.compute_asymptote([context.get_minimum(smiles) for smiles in products]),
                well.compute_inertia_ratio(moments),
            )
            for products, moments in list_fissions(well.point).items()
        )
        for collider in map(parse_species, arguments.colliders):
            pair = molecule.smiles, collider.smiles
            values = (
                measure_energy_down(context, *pair, threshold, ratio),
                estimate_energy_down(*pair, temperatures)[0],
            )
            print_row(molecule.name, collider.name, *(f"{v / WAVENUMBER:.0f}" for v in values))


if __name__ == "__main__":
    main()
