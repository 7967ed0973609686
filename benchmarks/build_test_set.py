"""Extract test clusters from MD runs that no training has seen, for `firedamp label`."""

import argparse
from pathlib import Path

import numpy as np
from ase import Atoms

from firedamp.active_learning.exploration import run_exploration
from firedamp.active_learning.geometry_sources.dynamics import (
    draw_rare_compositions,
    extract_random_clusters,
)
from firedamp.chemistry.mixtures import make_mixture
from firedamp.chemistry.packing import build_box
from firedamp.dataset.label_store import write_frames
from firedamp.md.config import MDConfig
from firedamp.potential.model import Model, load_model

FUELS = "H2", "CO + H2", "CH4", "CH3OH", "C2H6", "C2H4", "C2H2", "C2H5OH", "CH3OCH3", "C3H8"
NITROGEN_FUELS = "NH3", "NH3 + H2", "NH3 + CH4", "CH4 in air", "nitromethane + HCN + methylamine"
# The diluent and the fuels; and for each set the cut-off in Å, the maximum atom count, the clusters
# per fuel, and an element that each cluster must have.
TEST_SETS = {
    "oxygen": (None, FUELS, {"flames": (3.5, 12, 60, None), "wide": (5.0, 25, 10, None)}),
    "argon": ("2 Ar", FUELS, {"argon": (3.5, 12, 10, None)}),
    "nitrogen": ("0.1 OH + 0.1 NO", NITROGEN_FUELS, {"nitrogen": (3.5, 10, 100, "N")}),
}
CENTRES_PER_FRAME = 20


def simulate_flame(
    model: Model, fuel: str, diluent: str | None, rng: np.random.Generator
) -> list[Atoms]:
    """Return 50 frames from 20 ps at a random equivalence ratio, density and temperature."""
    mixture = make_mixture(fuel, phi=rng.uniform(0.6, 2), atoms=200, diluent=diluent)
    box = build_box(mixture, rng.uniform(0.15, 0.35), rng)
    config = MDConfig(
        temperature=rng.uniform(3400, 4200),
        timestep_fs=0.4,
        thermostat="bussi",
        coupling_fs=100,
        seed=int(rng.integers(1 << 60)),
    )
    return run_exploration(model, box, config, 20_000, 400, None).frames


def draw_clusters(
    frames: list[Atoms],
    cutoff: float,
    max_atoms: int,
    count: int,
    element: str | None,
    rng: np.random.Generator,
) -> list[Atoms]:
    """Return `count` clusters, with the same probability for every composition."""
    candidates = []
    for frame in frames:
        candidates += extract_random_clusters(frame, cutoff, max_atoms, CENTRES_PER_FRAME, rng)
    candidates = [cluster for cluster in candidates if element in (None, *cluster.symbols)]
    return draw_rare_compositions(candidates, count, 1.0, rng)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gas", choices=TEST_SETS)
    parser.add_argument("directory", type=Path, help="for one file per test set")
    parser.add_argument("--fuels", nargs="+")
    parser.add_argument("--model")
    options = parser.parse_args()
    diluent, fuels, test_sets = TEST_SETS[options.gas]
    model, rng = load_model(options.model), np.random.default_rng(list(options.gas.encode()))
    trajectories = [simulate_flame(model, fuel, diluent, rng) for fuel in options.fuels or fuels]
    options.directory.mkdir(parents=True, exist_ok=True)
    for name, sizes in test_sets.items():
        clusters = [c for frames in trajectories for c in draw_clusters(frames, *sizes, rng)]
        write_frames(options.directory / f"{name}.extxyz", clusters)


if __name__ == "__main__":
    main()
