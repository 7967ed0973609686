"""Geometries for labelling tests."""

import numpy as np
from ase import Atoms
from ase.build import molecule


def make_waters(count):
    """Return `count` distinct, randomly perturbed water molecules."""
    frames = [molecule("H2O") for _ in range(count)]
    for seed, frame in enumerate(frames):
        frame.rattle(0.1, seed=seed)
    return frames


def make_random_clusters(count):
    """Return perturbed molecules of 1 to 14 atoms, at random positions."""
    rng, names = np.random.default_rng(0), ["H", "O2", "H2O", "CH3OH", "isobutane"]
    templates, clusters = [molecule(name) for name in names], []
    for index in rng.choice(len(templates), count):
        template = templates[index]
        positions = template.positions + rng.normal(0, 0.05, (len(template), 3))
        clusters.append(Atoms(template.numbers, positions + rng.uniform(-30, 30, 3)))
    return clusters
