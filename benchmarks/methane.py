"""The run of Zeng et al. 2020, and three seeds at firedamp's defaults, against their results.

python benchmarks/methane.py run DIRECTORY [NAME...]   the same command resumes after a stop
python benchmarks/methane.py tables DIRECTORY          also writes DIRECTORY/methane.png

`tables` reads every run that has a checkpoint, whether or not it has finished.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from matplotlib.figure import Figure
from tables import print_header, print_row

import firedamp
from firedamp import Results
from firedamp.report.figures import COLOURS

PAPER_SETTINGS = Path(__file__).parents[1] / "examples" / "methane.toml"
RUN_OPTIONS = {"paper": {"settings": PAPER_SETTINGS}} | {f"seed{n}": {"seed": n} for n in (2, 3, 4)}
PAPER_COUNT_CHANGES = {"CH4": -90, "O2": -150, "H2O": 160, "CO": 30, "CO2": 50}  # at 1 ns
PAPER_SPECIES = "C2H6", "C2H4", "C2H2", "CH2CO", "cC3H2O", "cC3H4"

# The reactions in the paper's text. * matches any partner or product that it does not specify.
PAPER_REACTIONS = """CH4 + O2 => CH3 + HO2; CH4 + OH => CH3 + H2O; CH4 + H => CH3 + H2
CH4 + HO2 => CH3 + H2O2; CH4 => CH3 + H; CH3 + OH => CH3OH; CH3 + O2 => CH3OO
CH3 + HO2 => CH3OOH; CH3 + OH => CH2 + H2O; CH3OH + OH => CH3O + H2O; CH3OH + H => CH3O + H2
CH3OH + H => CH2OH + H2; CH3OO + H => CH3O + OH; CH3OOH + H => CH3O + H2O
CH3O + OH => CH2O + H2O; CH3O + H => CH2O + H2; CH2OH + * => CH2O + *; CH2OH + * => HCOH + *
CH2 + OH => CH2O + H; CH2 + OH => CH + H2O; CH2O + O => HCO + OH; CH2O + OH => HCO + H2O
CH2O + H => HCO + H2; CH2O + O2 => HCO + HO2; CH2O + HO2 => HCO + H2O2; CH2O + CH3 => HCO + CH4
HCO => CO + H; HCO + OH => CO + H2O; HCO + OH => HCOOH; HCOOH + * => HOCO + *
HCOOH + * => HCOO + *; HOCO + OH => CO2 + H2O; HOCO + H => CO2 + H2; HCOO + OH => CO2 + H2O
HCOO + H => CO2 + H2; HOCO + H => CO + H2O; CO + OH => CO2 + H; CO + CH3 => CH3CO"""


def run_simulations(directory: Path, names: list[str], model: str, threads: int | None) -> None:
    for name in names or RUN_OPTIONS:
        if (directory / name).exists():
            firedamp.resume(directory / name, threads=threads)
        else:
            firedamp.burn(out=directory / name, model=model, threads=threads, **RUN_OPTIONS[name])


def matches_pattern(equation: str, pattern: str) -> bool:
    def matches_side(side: str, side_pattern: str) -> bool:
        actual, expected = (Counter(text.split(" + ")) for text in (side, side_pattern))
        return expected <= actual if expected.pop("*", 0) else expected == actual

    return all(map(matches_side, equation.split(" => "), pattern.split(" => ")))


def count_events(results: Results, pattern: str) -> int:
    counts = zip(results.reactions["equation"], results.reactions["count"], strict=True)
    return sum(count for equation, count in counts if matches_pattern(equation, pattern))


def format_first_event(results: Results) -> str:
    if results.events.empty:
        return "None"
    event = results.events.iloc[0]
    return f"{event.equation}, {event.time_ps:.0f} ps"


def print_outcomes(runs: dict[str, Results]) -> None:
    print_header("", "Zeng et al.", *runs)
    summaries = [results.summary for results in runs.values()]
    print_row("Time reached (ps)", 1000, *(f"{s['time_ps']:g}" for s in summaries))
    for name, paper_change in PAPER_COUNT_CHANGES.items():
        sign, verb = (1, "produced") if paper_change > 0 else (-1, "consumed")
        changes = (s["final"].get(name, 0) - s["initial"].get(name, 0) for s in summaries)
        print_row(f"{name} {verb}", *(sign * change for change in (paper_change, *changes)))
    delays = (s["ignition_delay_ps"] for s in summaries)
    print_row(
        "Half the CH4 consumed (ps)", "", *(f"{d:.0f}" if d else "Not reached" for d in delays)
    )
    first_events = map(format_first_event, runs.values())
    print_row("First reaction", "CH4 + O2 => CH3 + HO2, 32 ps", *first_events)
    print_row("Species", 505, *(len(s["species"]) for s in summaries))
    print_row("Reactions", 798, *(s["reactions"] for s in summaries))
    counts = ((s["known_reactions"], s["reactions"]) for s in summaries)
    cells = (f"{known} ({known / total:.0%})" if total else "0" for known, total in counts)
    print_row("Of those, in GRI-Mech", "130 (16%)", *cells)
    for name in PAPER_SPECIES:
        print_row(name, "Seen", *("Seen" if name in s["species"] else "No" for s in summaries))
    print_row("Closest atoms (Å)", "", *(f"{s['closest_approach_A']:.2f}" for s in summaries))
    committees = (s["committee"] for s in summaries)
    cells = (f"{c['share_of_atoms_guessed']:.2%}" if c else "Not checked" for c in committees)
    print_row("High-deviation atoms", "", *cells)
    print_row("Wall time", "4 days", *(f"{s['wall_time_s'] / 60:.0f} min" for s in summaries))


def print_rates(title: str, results: Results) -> None:
    """Print the ten rate constants with the most events that GRI-Mech also has."""
    print(f"\nRate constants: {title}")
    rates = results.rates.dropna(subset=["k", "k_reference"])
    if rates.empty:
        print("None to compare with GRI-Mech")
        return
    print_header(
        "Reaction",
        "Thermal events",
        "k (cm, mol, s)",
        "GRI-Mech",
        "Ratio",
        "Times `surface_fraction`",
    )
    rates = rates.nlargest(10, "count")
    ratios = rates.k / rates.k_reference
    for rate, ratio in zip(rates.itertuples(index=False), ratios, strict=True):
        label = rate.equation + " †" * (rate.high_deviation is True)
        constants = f"{rate.k:.1e}", f"{rate.k_reference:.1e}"
        print_row(
            label,
            f"{rate.count:.0f}",
            *constants,
            f"{ratio:.2f}",
            f"{ratio * rate.surface_fraction:.2f}",
        )
    print(f"\n{ratios.between(1 / 3, 3).sum()} of {len(rates)} within a factor of 3")
    print("† rests on high model deviation")


def plot_populations(runs: dict[str, Results], path: Path) -> None:
    axes = Figure(figsize=(7.5, 3.6), layout="constrained").subplots()
    for (name, change), colour in zip(PAPER_COUNT_CHANGES.items(), COLOURS, strict=False):
        for index, results in enumerate(runs.values()):
            style = {"linewidth": 0.7, "alpha": 0.45} if index else {"label": name}
            counts = results.species.get(name, 0 * results.species.CH4)
            axes.plot(counts.iloc[::20], color=colour, **style)
        axes.plot(1000, counts.iloc[0] + change, "o", color=colour, fillstyle="none", clip_on=False)
    axes.plot([], "o", color="grey", fillstyle="none", label="Zeng et al.")
    axes.set(xlabel="Time (ps)", ylabel="Molecules", xlim=(0, 1000), ylim=(0, 205))
    axes.spines[["top", "right"]].set_visible(False)
    axes.figure.legend(loc="outside right upper", frameon=False)
    axes.figure.savefig(path, dpi=110)


def print_tables(directory: Path) -> None:
    names = [name for name in RUN_OPTIONS if (directory / name / "checkpoint.npz").exists()]
    if not names:
        sys.exit(f"{directory} has no run with a checkpoint; expected {', '.join(RUN_OPTIONS)}.")
    runs = {name: firedamp.load_results(directory / name) for name in names}
    print_outcomes(runs)
    plot_populations(runs, directory / "methane.png")
    print_header("Step", *runs)
    for pattern in PAPER_REACTIONS.replace("\n", "; ").split("; "):
        counts = (count_events(results, pattern) for results in runs.values())
        print_row(pattern.replace("*", "…"), *counts)
    print_rates(names[0], runs[names[0]])
    if len(names) > 1:
        with TemporaryDirectory() as output_directory:
            pooled = firedamp.analyze([directory / name for name in names], out=output_directory)
        print_rates(f"{', '.join(names)}, pooled", pooled)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("job", choices=["run", "tables"])
    parser.add_argument("directory", type=Path)
    parser.add_argument("names", nargs="*", help=f"of {', '.join(RUN_OPTIONS)}; by default, all")
    parser.add_argument("--model", default="cho")
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()
    if options.job == "run":
        run_simulations(options.directory, options.names, options.model, options.threads)
    else:
        print_tables(options.directory)


if __name__ == "__main__":
    main()
