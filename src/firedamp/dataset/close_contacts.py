"""Geometries with close contacts, which MD rarely samples but a potential must describe."""

from collections.abc import Sequence
from itertools import combinations_with_replacement

import numpy as np
from ase import Atoms

from firedamp.chemistry.bond_criteria import MIN_TRAINING_RATIO
from firedamp.chemistry.elements import get_bond_radii
from firedamp.chemistry.fragments import compute_distance_ratios

_MAX_DIMER_DISTANCE = 4.5  # Å
_MAX_DISPLACED_ATOMS = 3
_MAX_ATTEMPTS_PER_CLUSTER = 50


def compute_min_distance_ratio(cluster: Atoms) -> float:
    """Return the lowest ratio of a distance to the sum of the bond radii; inf for one atom."""
    return float(compute_distance_ratios(cluster).min(initial=np.inf))


def build_atoms_and_dimers(elements: Sequence[str], point_count: int) -> list[Atoms]:
    """Return an atom of each symbol in `elements`, then each dimer at `point_count` distances.

    The distances range from a hard collision to 4.5 Å.
    """
    clusters = [Atoms(element) for element in elements]
    for pair in combinations_with_replacement(elements, 2):
        min_distance = MIN_TRAINING_RATIO * get_bond_radii(Atoms(pair).numbers).sum()
        for distance in np.geomspace(min_distance, _MAX_DIMER_DISTANCE, point_count):
            clusters.append(Atoms(pair, [[0, 0, 0], [0, 0, distance]]))
    return clusters


def generate_close_contacts(
    clusters: Sequence[Atoms], count: int, rng: np.random.Generator
) -> list[Atoms]:
    """Return up to `count` of `clusters`, compressed and perturbed, with some atoms moved close.

    No pair is closer than `MIN_TRAINING_RATIO`.
    """
    sources = [cluster for cluster in clusters if len(cluster) > 1]
    results: list[Atoms] = []
    for _ in range(_MAX_ATTEMPTS_PER_CLUSTER * count if sources else 0):
        cluster = _compress_cluster(sources[rng.integers(len(sources))], rng)
        if compute_min_distance_ratio(cluster) > MIN_TRAINING_RATIO:
            results.append(cluster)
        if len(results) == count:
            break
    return results


def _compress_cluster(cluster: Atoms, rng: np.random.Generator) -> Atoms:
    radii = get_bond_radii(cluster.numbers)
    positions = cluster.positions * rng.uniform(0.8, 1)
    positions += rng.normal(scale=rng.uniform(0.02, 0.2), size=positions.shape)
    weights = 1 / radii**2  # holes form most often around hydrogen
    count = min(len(cluster), 1 + int(rng.integers(_MAX_DISPLACED_ATOMS + 1)))
    target, *displaced = rng.choice(len(cluster), count, replace=False, p=weights / weights.sum())
    for atom in displaced:
        direction = rng.normal(size=3)
        distance = (radii[atom] + radii[target]) * rng.uniform(MIN_TRAINING_RATIO, 1.3)
        positions[atom] = positions[target] + direction * (distance / np.linalg.norm(direction))
    return Atoms(cluster.numbers, positions.round(5), info={"molecules": "crowded"})
