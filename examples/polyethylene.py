"""Pyrolysis of amorphous polyethylene, with its products by carbon number."""

import typer

import firedamp


def main(
    out: str = "polyethylene",
    chains: int = 12,
    units: int = 25,
    temperature: float = 3000,
    time: str = "50ps",
) -> None:
    results = firedamp.burn(
        f"{chains} (ethylene){units}", density=0.9, temperature=temperature, time=time, out=out
    )
    print(f"At the start: {results.summary['initial']}")
    print(f"At the end: {results.summary['final']}")
    print(f"Mass fractions by carbon number: {results.folder / 'lumps.csv'}")
    print(f"Report: {results.report}")


if __name__ == "__main__":
    typer.run(main)
