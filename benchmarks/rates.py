"""Rate constants from theory, against published mechanisms and against MD. Prints tables.

`mechanisms` takes the reactions of rate_reactions.toml at 1000 to 2000 K and 1 to 50 bar in N2. A
reaction's factor is the exponential of the mean of |ln(k / k_reference)| over those conditions.
`classical` compares classical TST with the rate constants that a run of `firedamp burn` counted.
"""

import argparse
import time
import tomllib
from collections import Counter
from pathlib import Path

import numpy as np
from tables import print_header, print_row

import firedamp
from firedamp.chemistry.species_parser import parse_species
from firedamp.kinetics.rate_theory.equations import parse_equation
from firedamp.kinetics.rate_theory.rate_files import compute_equation_rate
from firedamp.kinetics.rate_theory.reference_rates import compute_reference_rate_constants
from firedamp.kinetics.rate_theory.results import ReactionRequest
from firedamp.kinetics.rate_theory.transition_state import find_transition_states
from firedamp.kinetics.rate_theory.wells import is_radical_pair
from firedamp.kinetics.reference import ReferenceMechanism
from firedamp.kinetics.species_matching import SpeciesIndex
from firedamp.kinetics.stationary_points.context import TheoryContext

TEMPERATURES, PRESSURES = np.array([1000.0, 1500, 2000]), np.array([1.0, 10, 50])
# The first that has a reaction is its reference.
NITROGEN_MECHANISMS = "example_data/ammonia-CO-H2-Alzueta-2023.yaml", "gri30.yaml"
MECHANISMS = ("example_data/n-hexane-NUIG-2015.yaml",)
UNMATCHED_SPECIES = {"C3H6OOH1-3": "[CH2]CCOO"}  # whose names do not spell out their structures
MIN_EVENT_COUNT = 4


def load_mechanism(source: str) -> ReferenceMechanism:
    reference = ReferenceMechanism(source)
    entries = reference.gas.species()
    for entry in entries:
        if entry.name in UNMATCHED_SPECIES:
            entry.update_user_data({"smiles": UNMATCHED_SPECIES[entry.name]})
    reference.species_index = SpeciesIndex(entries)
    return reference


def compare_with_mechanisms(context: TheoryContext, max_heavy_atoms: int) -> None:
    reactions = tomllib.loads(Path(__file__).with_name("rate_reactions.toml").read_text())
    references = {source: load_mechanism(source) for source in MECHANISMS + NITROGEN_MECHANISMS}
    conditions = TEMPERATURES, PRESSURES, parse_species("N2")
    factors, seconds = [], {True: [], False: []}
    ratio_columns = "1000 K, 1 bar", "1500 K, 10 bar", "2000 K, 50 bar"
    print_header("Reaction", "Method", *ratio_columns, "Factor", "Uncertainty", "CPU s")
    for kind, texts in reactions.items():
        for text in texts:
            equation = parse_equation(text)
            atoms = sum((one.composition for one in equation.reactants), Counter())
            is_covered = atoms.keys() <= set(context.model.card.elements)
            if not is_covered or atoms.total() - atoms["H"] > max_heavy_atoms:
                continue
            candidates = (
                compute_reference_rate_constants(references[source], equation, *conditions)
                for source in (NITROGEN_MECHANISMS if kind == "nitrogen" else MECHANISMS)
            )
            expected = next(values for values in candidates if values is not None)
            start = time.process_time()
            try:
                rate = compute_equation_rate(context, equation, *conditions)
            except firedamp.FiredampError as error:
                factors.append(np.inf)
                print_row(equation, error, "", "", "", "∞", "", "")
                continue
            elapsed = time.process_time() - start
            seconds["trajectories" in rate.method].append(elapsed)
            ratios = rate.rate_constants / expected
            factors.append(np.exp(abs(np.log(ratios)).mean()))
            print_row(
                equation,
                rate.method + " †" * bool(rate.warnings),
                *(f"{ratio:.2g}" for ratio in ratios.diagonal()),
                f"{factors[-1]:.2f}",
                f"{rate.compute_uncertainty_factors()[1]:.1f}",
                f"{elapsed:.1f}",
            )
    print(
        f"\n{len(factors)} reactions: median factor {np.median(factors):.2f}, and "
        f"{np.mean(np.less_equal(factors, 3)):.0%} within 3. † The committee disagrees.\n"
        f"Median CPU time: {np.median(seconds[False]):.1f} s with a barrier, and "
        f"{np.median(seconds[True]):.1f} s with trajectories."
    )


def compare_with_dynamics(context: TheoryContext, run: Path) -> None:
    rates = firedamp.load_results(run).rates.rename(columns={"count": "events"})
    print_header("Reaction", "Events", "k from MD", "Classical TST", "Ratio")
    for row in rates[rates["events"] >= MIN_EVENT_COUNT].itertuples():
        equation = parse_equation(row.equation)
        sides = equation.get_smiles()
        if list(map(len, sides)) != [2, 2]:
            continue
        if states := find_transition_states(context, ReactionRequest(*sides)):
            temperatures = np.array([row.temperature_K], float)
            k = sum(state.compute_classical_rate_constants(temperatures)[0] for state in states)
            label = str(equation) + " ‡" * is_radical_pair(sides[0])
            print_row(label, f"{row.events:.0f}", f"{row.k:.1e}", f"{k:.1e}", f"{k / row.k:.2f}")
    print("\n‡ Two radicals, which MD also takes through their adduct.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["mechanisms", "classical"])
    parser.add_argument("run", nargs="?", type=Path, help="The run's directory, for `classical`.")
    parser.add_argument("--model")
    parser.add_argument("--level", default="model")
    parser.add_argument("--cache", help="A directory. Cached reactions take no time.")
    parser.add_argument("--max-heavy-atoms", type=int, default=99)
    options = parser.parse_args()
    context = TheoryContext(options.model, level=options.level, cache_directory=options.cache)
    if options.table == "mechanisms":
        compare_with_mechanisms(context, options.max_heavy_atoms)
    else:
        compare_with_dynamics(context, options.run)


if __name__ == "__main__":
    main()
