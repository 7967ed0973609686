"""Fits the bond corrections of a level of theory, and measures the computed thermochemistry.

FILE has the columns smiles and enthalpy_298_kJ_mol, such as values of the Active Thermochemical
Tables. Each species is left out of the fit in turn. Entropies, heat capacities and enthalpies of
other species are compared with the evaluated data that come with Cantera. Results are cached, so a
stopped run resumes. With --save, the fit becomes the one that firedamp bundles.
"""

import argparse
import json
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
from tables import print_header, print_row

from firedamp.analysis.bond_history import DEVIATION_THRESHOLD
from firedamp.chemistry.species import Species, load_catalogue
from firedamp.kinetics.enthalpy_corrections import (
    CORRECTIONS_FILE,
    EnthalpyCorrections,
    EnthalpySample,
    fit_corrections,
    get_corrections_key,
)
from firedamp.kinetics.species_thermo import create_enthalpy_sample, find_evaluated_thermo
from firedamp.kinetics.stationary_points.constants import KILOJOULE_PER_MOLE
from firedamp.kinetics.stationary_points.context import TheoryContext, resolve_species
from firedamp.kinetics.stationary_points.levels import LEVELS
from firedamp.kinetics.stationary_points.partition_functions import compute_thermal_functions
from firedamp.utils.caches import get_cache_directory
from firedamp.utils.errors import CalculationError, InputError

# These are fitted too, but not scored: the atoms and the elements' reference states.
ANCHORS = "[H]", "[C]", "[N]", "[O]", "[H][H]", "N#N", "O=O"
TEMPERATURES = 298.15, 1500.0  # K


def compute_samples(
    context: TheoryContext, enthalpies: dict[Species, float], max_heavy_atoms: int
) -> list[EnthalpySample]:
    """Species with an element that the model lacks are skipped."""
    samples = []
    for species, enthalpy in enthalpies.items():
        if species.composition.total() - species.composition["H"] <= max_heavy_atoms:
            try:
                with suppress(InputError):
                    samples.append(create_enthalpy_sample(context, species, enthalpy))
            except CalculationError as error:
                print(f"{species.smiles} failed: {error}")
    return samples


def get_evaluated_enthalpies(species: list[Species]) -> dict[Species, float]:
    return {s: thermo.formation_enthalpy for s in species if (thermo := find_evaluated_thermo(s))}


def print_enthalpy_errors(
    name: str, samples: list[EnthalpySample], fits: list[EnthalpyCorrections]
) -> None:
    pairs = list(zip(samples, fits, strict=True))
    errors = np.array([abs(f.compute_correction(s.species) - s.correction) for s, f in pairs])
    is_covered = errors < [2 * fit.estimate_error(sample.deviation) for sample, fit in pairs]
    is_reliable = np.array([sample.deviation <= DEVIATION_THRESHOLD for sample in samples])
    for label, mask in (name, np.ones(len(errors), bool)), ("of them, low deviation", is_reliable):
        indices = sorted(np.flatnonzero(mask), key=lambda index: -errors[index])
        print_row(
            label,
            mask.sum(),
            f"{errors[mask].mean():.1f}",
            f"{np.median(errors[mask]):.1f}",
            f"{is_covered[mask].mean():.0%}",
            ", ".join(f"{samples[i].species.smiles} {errors[i]:.0f}" for i in indices[:4]),
        )


def print_thermal_errors(context: TheoryContext, species: list[Species]) -> None:
    errors = []
    for one in species:
        if evaluated := find_evaluated_thermo(one):
            computed = compute_thermal_functions(context.get_minimum(one), TEMPERATURES, 1.01325)
            polynomials = evaluated.polynomials
            expected = [[f(t) for t in TEMPERATURES] for f in (polynomials.s, polynomials.cp)]
            actual = 1e6 / KILOJOULE_PER_MOLE * np.array([computed.entropy, computed.heat_capacity])
            errors.append(abs(actual - expected).ravel() / 1e3)
    print_header(f"J/mol/K, {len(errors)} species", "S 298", "S 1500", "cp 298", "cp 1500")
    print_row("MAE", *np.mean(errors, axis=0).round(1))
    print_row("Median", *np.median(errors, axis=0).round(1))


def save_corrections(context: TheoryContext, fit: EnthalpyCorrections, species_count: int) -> None:
    entries = json.loads(CORRECTIONS_FILE.read_bytes())
    entries[get_corrections_key(context.level, context.surface.identity)] = {
        "geometries": context.surface.identity,
        "species_count": species_count,
        "fit": fit._asdict(),
    }
    CORRECTIONS_FILE.write_text(json.dumps(entries, indent=1, sort_keys=True) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--level", choices=LEVELS, default="model")
    parser.add_argument("--model")
    parser.add_argument("--max-heavy-atoms", type=int, default=8, help="of the species in FILE")
    parser.add_argument("--max-other-heavy-atoms", type=int, default=4, help="of the others")
    parser.add_argument("--cache", type=Path, default=get_cache_directory("thermochemistry"))
    parser.add_argument("--save", action="store_true")
    arguments = parser.parse_args()
    context = TheoryContext(arguments.model, level=arguments.level, cache_directory=arguments.cache)
    table = pd.read_csv(arguments.file)
    anchors = get_evaluated_enthalpies([resolve_species(smiles) for smiles in ANCHORS])
    known = dict(zip(map(resolve_species, table.smiles), table.enthalpy_298_kJ_mol, strict=True))
    samples = compute_samples(context, anchors | known, arguments.max_heavy_atoms)
    fit = fit_corrections(samples)
    if arguments.save:
        save_corrections(context, fit, len(samples))
    others = get_evaluated_enthalpies(
        [
            s
            for s in load_catalogue().values()
            if s not in anchors | known and fit.covers_elements(s)
        ]
    )
    other_samples = compute_samples(context, others, arguments.max_other_heavy_atoms)
    scored = [sample for sample in samples if sample.species not in anchors]
    print_header("Enthalpy, kJ/mol", "Species", "MAE", "Median", "Within 2 σ", "Largest")
    fits = [fit_corrections([s for s in samples if s is not sample]) for sample in scored]
    print_enthalpy_errors("Left out in turn", scored, fits)
    print_enthalpy_errors("Other species", other_samples, [fit] * len(other_samples))
    print_thermal_errors(context, [sample.species for sample in samples + other_samples])
    print(f"\n{time.process_time():.0f} s of CPU time")


if __name__ == "__main__":
    main()
