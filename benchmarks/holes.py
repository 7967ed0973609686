"""A search for holes: minimize compressed clusters, and recompute the most suspect with DFT.

A hole is a minimum of the model at which the DFT energy is more than 1 eV higher.
"""

import argparse
from pathlib import Path

import numpy as np
from tables import print_header, print_row

from firedamp.dataset.close_contacts import compute_min_distance_ratio, generate_close_contacts
from firedamp.dataset.cluster_extraction import format_composition
from firedamp.dataset.labels import read_labels
from firedamp.labelling.methods import DEFAULT_DFT
from firedamp.md.minimization import minimize_clusters
from firedamp.potential.model import load_model

SOURCES = Path(__file__).parents[1] / "data" / "test" / "flames.extxyz.xz"
MIN_HOLE_DEPTH = 1.0  # eV
# Sort keys that put the most likely holes first.
RANKINGS = {
    "Lowest energy for an atom": lambda m: (m.energies[0] - m.isolated_energy) / len(m.cluster),
    "Furthest below the other members": lambda m: -m.depth,
    "Closest contact": lambda m: compute_min_distance_ratio(m.cluster),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model")
    parser.add_argument("--starts", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--candidates", type=int, default=20, help="DFT labels for each ranking")
    options = parser.parse_args()
    sources = [label.atoms for label in read_labels([SOURCES])]
    starts = generate_close_contacts(sources, options.starts, np.random.default_rng(options.seed))
    minima = list(minimize_clusters(load_model(options.model), starts, 100))
    min_ratio = min(compute_min_distance_ratio(minimum.cluster) for minimum in minima)
    print(f"{len(minima)} minima from {len(starts)} starts; the closest contact is {min_ratio:.2f}")
    print_header("Ranking", "Candidates", "Holes", "Furthest below DFT (eV)", "Its molecules")
    for name, rank in RANKINGS.items():
        # One of each composition, or CO2 alone would fill the list.
        ranked = sorted(minima, key=rank)[: 50 * options.candidates]
        distinct: dict = {}
        for minimum in ranked:
            distinct.setdefault(format_composition(minimum.cluster), minimum)
        depths = {
            composition: DEFAULT_DFT.compute_label(minimum.cluster, "").energy - minimum.energies[0]
            for composition, minimum in list(distinct.items())[: options.candidates]
        }
        deepest = max(depths, key=depths.get)
        hole_count = sum(depth > MIN_HOLE_DEPTH for depth in depths.values())
        print_row(name, len(depths), hole_count, f"{depths[deepest]:.2f}", deepest)


if __name__ == "__main__":
    main()
