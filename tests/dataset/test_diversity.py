"""Coulomb spectra, K-Means groups and diverse selection."""

from itertools import product

import numpy as np
import pytest
from ase import Atoms
from ase.build import molecule
from scipy.spatial.transform import Rotation
from sklearn.cluster import MiniBatchKMeans
from threadpoolctl import threadpool_limits

from firedamp.dataset.diversity import (
    SpectrumSet,
    compute_coulomb_spectra,
    pad_clusters,
    select_diverse_clusters,
)
from firedamp.dataset.grouping import assign_groups


def test_spectrum_matches_padded_coulomb_matrix():
    clusters = [molecule("H2"), molecule("CH3OH")]
    spectra = compute_coulomb_spectra(*pad_clusters(clusters))
    for cluster, actual in zip(clusters, spectra, strict=True):
        matrix, z = np.zeros((6, 6)), cluster.numbers
        for i, j in product(range(len(cluster)), repeat=2):
            matrix[i, j] = 0.5 * z[i] ** 2.4 if i == j else z[i] * z[j] / cluster.get_distance(i, j)
        assert actual == pytest.approx(sorted(np.linalg.eigvalsh(matrix), reverse=True))


def test_spectrum_set_is_invariant_to_rigid_motion_and_permutation():
    rng, atoms = np.random.default_rng(0), molecule("CH3CH2OH")
    known, order = SpectrumSet([atoms, molecule("C6H6")]), rng.permutation(len(atoms))
    moved = Atoms(atoms.numbers[order], Rotation.random(rng=rng).apply(atoms.positions[order]) + 9)
    assert compute_coulomb_spectra(*pad_clusters([moved]))[0] in known
    moved.rattle(0.02)
    assert compute_coulomb_spectra(*pad_clusters([moved]))[0] not in known


def test_diverse_selection_includes_rare_molecules():
    rng = np.random.default_rng(0)
    clusters = [molecule(name) for name in ["CH4"] * 600 + ["H2O", "O2", "CO"]]
    for cluster in clusters:
        cluster.rattle(0.02, rng=rng)
    selected = select_diverse_clusters(clusters, 8, SpectrumSet(), rng)
    assert len(selected) == 8
    assert {cluster.get_chemical_formula() for cluster in selected} == {"CH4", "H2O", "O2", "CO"}


def generate_points(point_count, rng):
    """Return points [point, 6] from a mixture of 30 Gaussians."""
    means = rng.normal(size=(30, 6))[rng.integers(30, size=point_count)]
    return means + 0.3 * rng.normal(size=(point_count, 6))


@pytest.mark.parametrize("group_count", [10, 200])
def test_inertia_is_close_to_that_of_default_mini_batch_kmeans(group_count):
    rng = np.random.default_rng(group_count)
    points = generate_points(6000, rng)

    def compute_inertia(groups):
        return sum(points[groups == g].var(axis=0).sum() * (groups == g).sum() for g in set(groups))

    reference = MiniBatchKMeans(group_count, random_state=0).fit_predict(points)
    actual = assign_groups(points, group_count, rng)
    assert compute_inertia(actual) < 1.15 * compute_inertia(reference)


def test_groups_depend_on_seed_and_not_on_thread_count():
    points, results = generate_points(4000, np.random.default_rng(0)), []
    for seed, thread_count in (1, 1), (1, 2), (2, 1):
        with threadpool_limits(thread_count):
            results.append(assign_groups(points, 50, np.random.default_rng(seed)).tolist())
    assert results[0] == results[1] != results[2]


def test_outliers_get_groups_of_their_own():
    rng = np.random.default_rng(0)
    points = np.vstack([100 * np.eye(6), rng.normal(size=(3080, 6))])
    groups = assign_groups(points, 20, rng)
    assert np.bincount(groups)[groups[:6]].tolist() == [1] * 6


@pytest.mark.filterwarnings("error")
def test_duplicates_are_selected_once_and_without_warning():
    clusters, rng = [molecule("H2"), molecule("O2")] * 20, np.random.default_rng(0)
    selected = select_diverse_clusters(clusters, 5, SpectrumSet(), rng)
    assert sorted(cluster.get_chemical_formula() for cluster in selected) == ["H2", "O2"]
