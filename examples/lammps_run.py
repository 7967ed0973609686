"""Find the reactions in a LAMMPS dump. This one is made first, by ReaxFF in the `lmp` on PATH."""

from pathlib import Path

import typer

import firedamp


def main(out: Path = Path("lammps-run"), time: str = "10ps") -> None:
    # A dump records neither of these, so the analysis needs them too.
    conditions = {"temperature": 4000, "timestep": "0.1fs"}
    dump = firedamp.sample("10 CH4 + 20 O2 + 10 OH", time=time, out=out / "reax.dump", **conditions)

    # For a dump with bare types, add elements="C,H,O".
    results = firedamp.analyze(dump.path, out=out, **conditions)
    print("At the end:", results.summary["final"])
    print(results.reactions[["equation", "count", "k", "k_reference"]].head(10))
    print(firedamp.trace(out, next(iter(results.summary["final"]))))
    print(f"Report: {results.report}")


if __name__ == "__main__":
    typer.run(main)
