"""Clusters from MD of the campaign's systems."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from ase import Atoms

from firedamp.active_learning.candidate_selection import draw_without_replacement
from firedamp.active_learning.exploration import CandidateLimits, run_exploration
from firedamp.active_learning.geometry_sources.inputs import SourceInputs
from firedamp.dataset.cluster_extraction import ClusterExtractor, format_composition

_CUTOFFS = 2.4, 3.0, 3.0, 3.5, 3.5, 3.5, 4.2, 5.0  # Å; each frame is cut with one of these
_FRAME_COUNT = 300
_CANDIDATES_PER_CLUSTER = 3
_RARITY = 0.6
_MIN_DEVIATION, _DEVIATION_CUTOFF = 0.15, 4.0  # eV/Å and Å


def sample_dynamics(inputs: SourceInputs, count: int, rng: np.random.Generator) -> list[Atoms]:
    """Run `inputs.run`, and return up to half high-deviation clusters, and rare compositions."""
    limits = CandidateLimits(_MIN_DEVIATION, np.inf, _DEVIATION_CUTOFF, inputs.max_atoms, 4 * count)
    box, time_fs = inputs.run.build_box(inputs.md_config.seed), inputs.time_fs
    frame_interval_fs = time_fs / _FRAME_COUNT
    result = run_exploration(
        inputs.get_model(),
        box,
        inputs.md_config,
        time_fs,
        frame_interval_fs,
        limits,
        inputs.deadline,
    )
    deviations = np.array([cluster.info["deviation"] for cluster in result.clusters])
    clusters = draw_without_replacement(result.clusters, deviations.clip(max=1), count // 2, rng)
    remaining = count - len(clusters)
    centre_count = math.ceil(_CANDIDATES_PER_CLUSTER * remaining / max(len(result.frames), 1))
    candidates = []
    for frame in result.frames:
        cutoff = rng.choice(_CUTOFFS)
        candidates += extract_random_clusters(frame, cutoff, inputs.max_atoms, centre_count, rng)
    return clusters + draw_rare_compositions(candidates, remaining, _RARITY, rng)


def extract_random_clusters(
    frame: Atoms, cutoff: float, max_atoms: int, count: int, rng: np.random.Generator
) -> list[Atoms]:
    """Return up to `count` clusters of 2 to `max_atoms` atoms, cut at `cutoff` Å."""
    extractor = ClusterExtractor(frame, cutoff, max_atoms)
    centres = np.flatnonzero((extractor.sizes > 1) & (extractor.sizes <= max_atoms))
    return list(filter(None, map(extractor.extract_cluster, rng.permutation(centres)[:count])))


def draw_rare_compositions(
    clusters: Sequence[Atoms], count: int, rarity: float, rng: np.random.Generator
) -> list[Atoms]:
    """Draw `count` clusters, and set `molecules` in the `info` of all.

    A composition is drawn in proportion to its frequency to the power of 1 - `rarity`.
    """
    for cluster in clusters:
        cluster.info["molecules"] = format_composition(cluster)
    frequencies = Counter(cluster.info["molecules"] for cluster in clusters)
    weights = np.array([frequencies[cluster.info["molecules"]] ** -rarity for cluster in clusters])
    return draw_without_replacement(clusters, weights, count, rng)
