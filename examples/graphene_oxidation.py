"""O2 on a graphene sheet that has a vacancy, and is held by one row of fixed atoms.

The shipped models were not trained on graphene, so with them this shows only the set-up. For
results, give a potential that was, as --calculator MODULE:NAME.
"""

import typer
from ase.build import graphene
from ase.constraints import FixAtoms

import firedamp


def main(
    out: str = "graphene",
    size: int = 8,
    temperature: float = 3000,
    pressure: str = "1000bar",
    time: str = "50ps",
    calculator: str | None = None,
) -> None:
    sheet = graphene(size=(size, size, 1), vacuum=12)
    del sheet[size * (size + 1)]  # in the middle
    sheet.set_constraint(FixAtoms(mask=sheet.get_scaled_positions()[:, 1] < 0.2 / size))
    results = firedamp.burn(
        "O2",
        start=sheet,
        temperature=temperature,
        pressure=pressure,
        time=time,
        calculator=calculator,
        allow_extrapolation=True,  # the model deviation is high on every carbon atom
        out=out,
    )
    print(*results.summary["notes"], sep="\n")
    print(f"At the start: {results.summary['initial']}")
    print(f"At the end: {results.summary['final']}")
    print(f"Report: {results.report}")


if __name__ == "__main__":
    typer.run(main)
