"""Fine-tune the shipped model on your own labels, and compare errors on a held-out fifth."""

from pathlib import Path

import ase.io
import typer

import firedamp


def main(labels: Path, out: Path = Path("fine-tune"), steps: int = 2000) -> None:
    """LABELS is extended XYZ with energies in eV and forces in eV/Å."""
    frames = ase.io.read(labels, ":")
    out.mkdir(parents=True)
    # Hold out the last frames: consecutive frames are correlated, so a random split would leak.
    split = len(frames) * 4 // 5
    ase.io.write(out / "fit.extxyz", frames[:split])
    ase.io.write(out / "held-out.extxyz", frames[split:])

    options = {"init": "cho", "steps": steps, "learning_rate": 5e-4}
    tuned = firedamp.train(out / "fit.extxyz", out=out / "tuned.npz", **options)
    for name, model in ("before", "cho"), ("after", tuned.model):
        evaluation = firedamp.test(out / "held-out.extxyz", model=model, out=out / f"{name}.html")
        print(f"Force MAE {name}: {evaluation.errors.force.mae:.4f} eV/Å")
    print(f"To use it: firedamp burn --model {tuned.model} --out run")


if __name__ == "__main__":
    typer.run(main)
