"""Selecting which of an exploration's candidates to label.

Each `select_` function returns up to `count` clusters that are not in `known`, and adds them to it.
"""

from collections.abc import Collection, Sequence

import numpy as np
from ase import Atoms

from firedamp.dataset.cluster_extraction import format_composition
from firedamp.dataset.diversity import SpectrumSet, select_diverse_clusters

_THRESHOLD_DECAY = 0.8
_MIN_CANDIDATES_PER_LABEL = 3  # so that there is some diversity to select by
_MAX_FAILURE_FRACTION = 0.3


def filter_by_category(candidates: Sequence[Atoms], category: str) -> list[Atoms]:
    """Return the candidates whose `info["kind"]` is `category`."""
    return [cluster for cluster in candidates if cluster.info["kind"] == category]


def remove_held_out(clusters: Sequence[Atoms], formulas: Collection[str]) -> list[Atoms]:
    """Return the clusters that hold no molecule with one of these Hill formulas."""
    if not formulas:
        return list(clusters)
    return [c for c in clusters if set(format_composition(c).split("+")).isdisjoint(formulas)]


def draw_without_replacement(
    clusters: Sequence[Atoms], weights: np.ndarray, count: int, rng: np.random.Generator
) -> list[Atoms]:
    """Draw up to `count` clusters, in proportion to their positive `weights`."""
    order = np.argsort(rng.exponential(size=len(clusters)) / weights)
    return [clusters[index] for index in order[:count]]


def select_by_deviation(
    candidates: Sequence[Atoms],
    count: int,
    threshold: float,
    min_threshold: float,
    known: SpectrumSet,
    rng: np.random.Generator,
) -> tuple[list[Atoms], float]:
    """Select clusters that preceded failures, then diverse ones above a deviation threshold.

    The threshold falls from `threshold` towards `min_threshold` (eV/Å) until enough candidates
    exceed it. Its final value is returned too.
    """
    failures = filter_by_category(candidates, "failure")
    selected = select_diverse_clusters(failures, round(_MAX_FAILURE_FRACTION * count), known, rng)
    uncertain = filter_by_category(candidates, "doubt")
    deviations, required = _get_deviations(uncertain), _MIN_CANDIDATES_PER_LABEL * count
    while threshold > min_threshold and (deviations >= threshold).sum() < required:
        threshold = max(float(f"{threshold * _THRESHOLD_DECAY:.3g}"), min_threshold)
    eligible = [uncertain[index] for index in np.flatnonzero(deviations >= threshold)]
    return selected + select_diverse_clusters(
        eligible, count - len(selected), known, rng
    ), threshold


def select_reaction_path_samples(
    candidates: Sequence[Atoms], count: int, known: SpectrumSet, rng: np.random.Generator
) -> list[Atoms]:
    """Draw in proportion to the deviation, since the simplest reactions must be right as well."""
    samples = filter_by_category(candidates, "encounter")
    drawn = draw_without_replacement(samples, _get_deviations(samples).clip(0.01, 1), count, rng)
    return select_diverse_clusters(drawn, count, known, rng)


def select_deepest_holes(
    candidates: Sequence[Atoms], count: int, known: SpectrumSet, rng: np.random.Generator
) -> list[Atoms]:
    """Select diverse results of the search for holes, among those of the highest deviation."""
    holes = sorted(filter_by_category(candidates, "hole"), key=lambda c: -c.info["deviation"])
    return select_diverse_clusters(holes[: 2 * count], count, known, rng)


def _get_deviations(clusters: Sequence[Atoms]) -> np.ndarray:
    return np.array([cluster.info["deviation"] for cluster in clusters])
