"""Computes the table of small species from which `burn` and `analyze` take thermochemistry.

It has every bound species of up to three heavy atoms that NASA's database lacks, or for which newer
evaluated data contradict NASA's. Results are cached, so a stopped run resumes. Afterwards the bond
additivity is fitted to both and stored, and then tested on NASA's species.
"""

import argparse
import csv
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
from ase.data import atomic_numbers

from firedamp.chemistry.elements import VALENCES
from firedamp.chemistry.graphs import MolecularGraph
from firedamp.chemistry.species import Species, identify_species
from firedamp.kinetics import thermochemistry
from firedamp.kinetics.evaluated_data import NASA, load_species_index
from firedamp.kinetics.nasa_polynomials import create_polynomials
from firedamp.kinetics.species_matching import STANDARD_TEMPERATURE, get_ground_state
from firedamp.kinetics.species_thermo import find_evaluated_thermo
from firedamp.kinetics.stationary_points.context import TheoryContext
from firedamp.kinetics.stationary_points.levels import LEVELS
from firedamp.utils.caches import get_cache_directory
from firedamp.utils.errors import CalculationError

SKELETONS = {1: [()], 2: [((0, 1),)], 3: [((0, 1), (1, 2)), ((0, 1), (1, 2), (0, 2))]}
MAX_NASA_ERROR = 10.0  # kJ/mol


def enumerate_species(heavy_numbers: list[int]) -> Iterator[Species]:
    for size, skeletons in SKELETONS.items():
        for bonds, numbers in product(skeletons, product(heavy_numbers, repeat=size)):
            free = [VALENCES[z] - sum(i in bond for bond in bonds) for i, z in enumerate(numbers)]
            for counts in product(*(range(count + 1) for count in free)):
                parents = np.repeat(range(size), counts).tolist()
                hydrogen_bonds = tuple((atom, size + i) for i, atom in enumerate(parents))
                yield identify_species(
                    MolecularGraph(numbers + (1,) * len(parents), bonds + hydrogen_bonds)
                )


def is_known_to_nasa(species: Species) -> bool:
    states, best = load_species_index(NASA).find_states(species), find_evaluated_thermo(species)
    if not (states and best):
        return False
    enthalpy = get_ground_state(states).thermo.h(STANDARD_TEMPERATURE) / 1e6
    return abs(enthalpy - best.formation_enthalpy) < MAX_NASA_ERROR


def write_table(context: TheoryContext) -> None:
    numbers = [atomic_numbers[symbol] for symbol in context.model.card.elements]
    rows = []
    for species in dict.fromkeys(enumerate_species([z for z in numbers if VALENCES.get(z, 0) > 1])):
        if is_known_to_nasa(species):
            continue
        try:
            thermo = context.get_thermo(species, use_evaluated=False)
        except CalculationError as error:
            print(error, flush=True)
            continue
        coefficients = np.ravel(thermo.entry["data"])
        rows.append([species.smiles, context.level, *(f"{value:.8g}" for value in coefficients)])
    write_rows(thermochemistry.TABLE_FILE, ["smiles", "level"], rows)


def write_increments() -> None:
    fit = thermochemistry.BondAdditivity.fit_examples(thermochemistry.collect_additivity_examples())
    rows = [
        [name, *(f"{value:.10g}" for value in values)] for name, values in zip(*fit, strict=True)
    ]
    write_rows(thermochemistry.INCREMENTS_FILE, ["feature"], rows)


def write_rows(path: Path, key_columns: list[str], rows: list[list[str]]) -> None:
    names = [f"{name}_{index}" for name in ("low", "high") for index in range(1, 8)]
    with path.open("w", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows([[*key_columns, *names], *rows])
    print(f"{len(rows)} rows: {path}")


def print_additivity_errors() -> None:
    examples = thermochemistry.collect_additivity_examples()
    errors = {}
    for species, entry in examples.items():
        if species.composition.total() > 2 and set(species.composition) <= set("CHO"):
            others = {s: e for s, e in examples.items() if s != species}
            fit = thermochemistry.BondAdditivity.fit_examples(others)
            estimate, expected = map(create_polynomials, (fit.estimate(species), entry))
            errors[species] = (
                abs(estimate.h(STANDARD_TEMPERATURE) - expected.h(STANDARD_TEMPERATURE)) / 1e6,
                100 * abs(estimate.cp(3000) / expected.cp(3000) - 1),
            )
    values = np.array(
        [e for s, e in errors.items() if s.composition.total() - s.composition["H"] > 3]
    )
    print(
        f"Additivity on {len(values)} C/H/O species of four or more heavy atoms, left out in turn: "
        f"{values[:, 0].mean():.0f} kJ/mol ({values[:, 0].max():.0f} at worst), "
        f"{values[:, 1].mean():.1f}% in cp at 3000 K"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--level", choices=LEVELS, default="dft")
    parser.add_argument("--model")
    parser.add_argument("--cache", type=Path, default=get_cache_directory("thermochemistry"))
    parser.add_argument("--increments-only", action="store_true", help="keep the table")
    arguments = parser.parse_args()
    if not arguments.increments_only:
        write_table(
            TheoryContext(arguments.model, level=arguments.level, cache_directory=arguments.cache)
        )
    write_increments()
    print_additivity_errors()


if __name__ == "__main__":
    main()
