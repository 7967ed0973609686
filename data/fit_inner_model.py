"""Fits a model's inner model, for multiple time steps. It takes about ten minutes on one core.

    python data/fit_inner_model.py chon src/firedamp/potential/models/inner/chon.npz --inner-only

The geometries are frames of the systems in chon.toml, and the clusters in labels/, as far as the
model has their elements.
"""

import argparse
import tomllib
from collections.abc import Iterator
from dataclasses import replace
from itertools import batched, compress
from pathlib import Path

import numpy as np
from ase import Atoms

from firedamp.chemistry.mixtures import make_mixture
from firedamp.chemistry.packing import build_box
from firedamp.dataset.labels import read_labels
from firedamp.geometry.cluster_pairs import concatenate_clusters
from firedamp.md.config import MDConfig
from firedamp.md.cpu.engine import CpuEngine
from firedamp.md.integrator import draw_thermal_velocities
from firedamp.potential.model import Model, load_model
from firedamp.training.inner_model import fit_inner_model

DIRECTORY = Path(__file__).parent
FRAMES_PER_SYSTEM, STEPS_PER_FRAME = 150, 13
CLUSTERS_PER_FRAME = 25
MAX_FORCE = 30.0  # eV/Å; clusters with larger forces are beyond any flame


def has_elements(model: Model, atoms: Atoms) -> bool:
    return atoms.symbols.species() <= set(model.card.elements)


def iterate_md_frames(model: Model, rng: np.random.Generator) -> Iterator[Atoms]:
    for system in tomllib.loads((DIRECTORY / "chon.toml").read_text())["system"]:
        mixture = make_mixture(*map(system.get, ("mixture", "phi", "atoms", "diluent")))
        atoms = build_box(mixture, system.get("density", 0.25), rng)
        if not has_elements(model, atoms):
            continue
        temperature = float(np.max(system["temperature"]))
        draw_thermal_velocities(atoms, temperature, rng)
        config = MDConfig(
            temperature=temperature, timestep_fs=0.5, thermostat="langevin", coupling_fs=50, seed=1
        )
        engine = CpuEngine(model, atoms, config, threads=1, track_bonds=False)
        for _ in range(FRAMES_PER_SYSTEM):
            engine.run_steps(STEPS_PER_FRAME)
            yield engine.get_atoms()


def iterate_cluster_frames(model: Model, rng: np.random.Generator) -> Iterator[Atoms]:
    labels = read_labels(sorted((DIRECTORY / "labels").rglob("*.xz")))
    labels = [labels[index] for index in rng.permutation(len(labels))]
    is_used = (has_elements(model, x.atoms) and abs(x.forces).max() < MAX_FORCE for x in labels)
    for group in batched(compress(labels, is_used), CLUSTERS_PER_FRAME):
        yield concatenate_clusters([x.atoms for x in group], 1.5 * model.card.architecture.cutoff)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("model")
    parser.add_argument("out", type=Path, help="receives the model together with its inner model")
    parser.add_argument("--inner-only", action="store_true", help="as a bundled model stores it")
    parser.add_argument("--steps", type=int, default=10_000)
    options = parser.parse_args()
    model, rng = load_model(options.model), np.random.default_rng(1)
    frames = [*iterate_md_frames(model, rng), *iterate_cluster_frames(model, rng)]
    inner = fit_inner_model(model, frames, options.steps)
    (inner if options.inner_only else replace(model, inner=inner)).save(options.out)


if __name__ == "__main__":
    main()
