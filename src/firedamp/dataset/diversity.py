"""Comparing clusters by the eigenvalues of their Coulomb matrices, and selecting diverse ones."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from ase import Atoms

from firedamp.dataset.grouping import assign_groups

_EIGENVALUE_TOLERANCE = 2e-3  # equivalent to about 0.001 Å in a bond length
_MATRIX_BATCH_SIZE = 2000


def pad_clusters(clusters: Sequence[Atoms]) -> tuple[np.ndarray, np.ndarray]:
    """Return atomic numbers [cluster, atom], padded with 0, and positions [cluster, atom, 3]."""
    numbers = np.zeros((len(clusters), max(map(len, clusters))), np.uint8)
    positions = np.zeros((*numbers.shape, 3))
    for row, cluster in enumerate(clusters):
        numbers[row, : len(cluster)] = cluster.numbers
        positions[row, : len(cluster)] = cluster.positions
    return numbers, positions


def compute_coulomb_spectra(numbers: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Return the eigenvalues [cluster, atom] of each Coulomb matrix, in descending order.

    The matrix has ½ Z^2.4 on its diagonal and Z Z′/r elsewhere. Dummy atoms pad it to the size of
    the largest cluster, and each adds an eigenvalue of zero.

    Args:
        numbers: [cluster, atom] atomic numbers, padded with 0.
        positions: [cluster, atom, 3] in Å.
    """
    sizes = np.count_nonzero(numbers, axis=1)
    eigenvalues = np.zeros((len(numbers), sizes.max()))
    for size in np.unique(sizes):
        indices = np.flatnonzero(sizes == size)
        for rows in np.split(indices, range(_MATRIX_BATCH_SIZE, len(indices), _MATRIX_BATCH_SIZE)):
            z, x = numbers[rows, :size].astype(float), positions[rows, :size].astype(float)
            gram = x @ x.transpose(0, 2, 1)
            squared_norms = gram.diagonal(axis1=1, axis2=2)
            squared_distances = squared_norms[:, None] + squared_norms[..., None] - 2 * gram
            matrices = z[:, None] * z[..., None] / np.sqrt(np.maximum(squared_distances, 1e-6))
            matrices[:, range(size), range(size)] = 0.5 * z**2.4
            eigenvalues[rows, :size] = np.linalg.eigvalsh(matrices)
    return -np.sort(-eigenvalues, axis=1)


class SpectrumSet:
    """A set of Coulomb spectra, which matches clusters in any position, orientation and order.

    Args:
        clusters: The initial members. Periodic ones are ignored.
    """

    def __init__(self, clusters: Iterable[Atoms] = ()) -> None:
        self._buckets: dict[tuple[int, int], list[np.ndarray]] = defaultdict(list)
        if clusters := [cluster for cluster in clusters if not cluster.pbc.any()]:
            for spectrum in compute_coulomb_spectra(*pad_clusters(clusters)):
                self.add(spectrum)

    def __contains__(self, spectrum: np.ndarray) -> bool:
        trace, bin_index = _compute_bucket_key(spectrum)
        values = spectrum[spectrum != 0]
        return any(
            len(other) == len(values) and np.abs(other - values).max() < _EIGENVALUE_TOLERANCE
            for offset in (-1, 0, 1)
            for other in self._buckets.get((trace, bin_index + offset), ())
        )

    def add(self, spectrum: np.ndarray) -> None:
        """Add one row of `compute_coulomb_spectra`."""
        self._buckets[_compute_bucket_key(spectrum)].append(spectrum[spectrum != 0])


def _compute_bucket_key(spectrum: np.ndarray) -> tuple[int, int]:
    """Return the trace, which depends only on the formula, and the largest eigenvalue's bin."""
    return round(2 * float(spectrum.sum())), int(spectrum[0] / _EIGENVALUE_TOLERANCE)


def select_diverse_rows(
    spectra: np.ndarray,
    group_count: int,
    per_group: int,
    known: SpectrumSet,
    rng: np.random.Generator,
) -> list[int]:
    """Return up to `group_count` × `per_group` row indices, drawn evenly from K-Means groups.

    If a group has too few rows that are not in `known`, the others make up the number.

    Args:
        spectra: [cluster, eigenvalue]
        group_count: The number of groups.
        per_group: The number of rows to draw from each.
        known: Spectra to exclude. The selected ones are added to it.
        rng: The source of the grouping and of the draws.
    """
    requested_count = group_count * per_group
    order = rng.permutation(len(spectra))
    if len(spectra) > requested_count and group_count > 1:
        # Without scaling, the eigenvalues of the heaviest atoms would dominate the distances.
        ranges = np.ptp(spectra, axis=0).clip(_EIGENVALUE_TOLERANCE)
        groups = assign_groups((spectra - spectra.min(axis=0)) / ranges, group_count, rng)[order]
        by_group = np.argsort(groups, kind="stable")
        ranks = np.empty(len(order), int)  # within its group
        sorted_groups = groups[by_group]
        ranks[by_group] = np.arange(len(order)) - np.searchsorted(sorted_groups, sorted_groups)
        order = order[np.argsort(ranks, kind="stable")]
    selected: list[int] = []
    for row in order.tolist():
        if len(selected) == requested_count:
            break
        if spectra[row] not in known:
            known.add(spectra[row])
            selected.append(row)
    return selected


def select_diverse_clusters(
    clusters: Sequence[Atoms], count: int, known: SpectrumSet, rng: np.random.Generator
) -> list[Atoms]:
    """Return up to `count` diverse `clusters` that are not in `known`, and add them to it."""
    if not clusters or count <= 0:
        return []
    spectra = compute_coulomb_spectra(*pad_clusters(clusters))
    return [clusters[row] for row in select_diverse_rows(spectra, count, 1, known, rng)]
