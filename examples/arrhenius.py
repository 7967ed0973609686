"""Arrhenius parameters of two steps of hydrogen combustion, compared with those of GRI-Mech 3.0."""

import pandas as pd
import typer

import firedamp

# With radicals from the start, the chain runs at once and no time goes into waiting for ignition.
MIXTURE = "100 H2 + 150 O2 + 60 H + 20 OH"
TEMPERATURES = [2500, 3000, 3500, 4000]
STEPS = {"O2 + H => OH + O": "H + O2 → OH + O", "H2 + OH => H2O + H": "OH + H2 → H2O + H"}


def main(
    out: str = "arrhenius",
    replicas: int = 10,
    time: str = "8ps",
    atoms: int = 600,
    model: str = "cho",
) -> None:
    results = firedamp.burn(
        MIXTURE,
        atoms=atoms,
        density=0.1,
        temperature=TEMPERATURES,
        replicas=replicas,
        time=time,
        model=model,
        out=out,
    )
    fits = results.reactions.set_index("equation").reindex(STEPS)
    counts = results.rates.groupby("equation")["count"].sum()  # of thermal events
    print("| Reaction | Events | A (cm³/mol/s) | Ea (kcal/mol) | GRI-Mech's A | GRI-Mech's Ea |")
    print("|---|---|---|---|---|---|")
    for equation, fit in fits.iterrows():
        cells = ["too few events", "", "", ""]
        if pd.notna(fit.Ea):
            cells = [
                f"{fit.A:.1e} ({fit.A_low:.1e} to {fit.A_high:.1e})",
                f"{fit.Ea:.1f} ({fit.Ea_low:.1f} to {fit.Ea_high:.1f})",
                f"{fit.A_reference:.1e}",
                f"{fit.Ea_reference:.1f}",
            ]
        print("|", " | ".join([STEPS[equation], f"{counts.get(equation, 0):.0f}", *cells]), "|")

    print("\n| Reaction | T (K) | Events | k (cm³/mol/s) | GRI-Mech's k | Ratio |")
    print("|---|---|---|---|---|---|")
    for equation, name in STEPS.items():
        for row in results.rates[results.rates["equation"] == equation].itertuples():
            k = f"{row.k:.1e} ({row.k_low:.1e} to {row.k_high:.1e})"
            ratio = f"{row.k / row.k_reference:.2f}"
            if pd.isna(row.k):
                k, ratio = row.k_blank_reason, ""
            k_reference = f"{row.k_reference:.1e}" + "*" * row.extrapolated
            cells = [name, f"{row.temperature_K:.0f}", f"{row.count:.0f}", k, k_reference, ratio]
            print("|", " | ".join(cells), "|")
    print(
        "\nEvents are thermal ones, and intervals 90% ones. * is beyond GRI-Mech's thermochemistry."
    )
    print(f"Report: {results.report}")


if __name__ == "__main__":
    typer.run(main)
