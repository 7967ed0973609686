"""Accuracy against speed, for several sizes of `compact` with the same training from scratch.

python benchmarks/model_sizes.py BOX LABELS...
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import ase.io
import numpy as np
from tables import print_header, print_row

import firedamp
from firedamp.md.config import MDConfig
from firedamp.md.cpu.engine import CpuEngine
from firedamp.potential.architecture import Compact
from firedamp.potential.jax.model import freeze_parameters, initialize_parameters
from firedamp.potential.model import Model, load_model

VALIDATION = Path(__file__).parents[1] / "data" / "validation.extxyz.xz"
TRAINING_OPTIONS = {
    "steps": 8000,
    "batch_size": 320,
    "learning_rate": 8e-3,
    "validation": 0.002,
    "patience": 0,
}
FEWER_CHANNELS = {"channels": (15, 8, 5, 3), "cubic": 3}


def make_architecture(carbon: int, oxygen: int, hydrogen: int, **options: object) -> Compact:
    narrower = ("O", oxygen), ("H", hydrogen), ("Ar", 16)
    return Compact(hidden=(carbon,) * 3, narrower=narrower, cutoff=5, gate_reach=0.7, **options)


SIZES = {
    "64, 32, 16; fewer channels, one layer for the gates": make_architecture(
        64, 32, 16, **FEWER_CHANNELS, gate_hidden=(32,)
    ),
    "96, 48, 32; fewer channels": make_architecture(96, 48, 32, **FEWER_CHANNELS),
    "128, 64, 32; no gates": make_architecture(128, 64, 32, gate_hidden=()),
    "128, 64, 32": make_architecture(128, 64, 32),
}


def time_steps(models: list[Model], box_path: str) -> np.ndarray:
    """Return each model's seconds per step. Timings are interleaved, so that load favours none."""
    config = MDConfig(
        temperature=3000, timestep_fs=0.25, thermostat="bussi", coupling_fs=100, seed=1
    )
    engines = [CpuEngine(model, ase.io.read(box_path), config, threads=1) for model in models]

    def time_step(engine: CpuEngine) -> float:
        start_time = time.process_time()
        engine.run_steps(200)
        return (time.process_time() - start_time) / 200

    return np.median([list(map(time_step, engines)) for _ in range(9)], axis=0)


def main(box_path: str, *labels: str) -> None:
    models, errors = [], []
    for architecture in SIZES.values():
        card = load_model().card.model_copy(update={"architecture": architecture})
        member = freeze_parameters(
            card, initialize_parameters(card, 1), np.zeros(len(card.elements))
        )
        with TemporaryDirectory() as directory:
            Model(card, (member,)).save(initial_path := Path(directory, "start.npz"))
            output_path = Path(directory, "fit.npz")
            errors.append(
                firedamp.train(
                    labels, out=output_path, init=initial_path, test=VALIDATION, **TRAINING_OPTIONS
                ).errors
            )
            models.append(load_model(output_path))
    print_header("Neurons for C, O and H", "Force MAE (eV/Å)", "Energy MAE (eV/atom)", "ms a step")
    for name, split_errors, seconds in zip(
        SIZES, errors, time_steps(models, box_path), strict=True
    ):
        force, energy = split_errors["Test"].force.mae, split_errors["Test"].energy.mae
        print_row(name, f"{force:.3f}", f"{energy:.4f}", f"{1000 * seconds:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
