"""The all-pairs search in small clusters."""

import numpy as np

from firedamp.geometry.cluster_pairs import find_cluster_pairs
from support.labels import make_random_clusters


def test_cluster_pairs_match_ase_distances():
    frames = make_random_clusters(20)
    *arrays, counts = find_cluster_pairs(frames, 2.0)
    split_arrays = (np.split(array, np.cumsum(counts)[:-1]) for array in arrays)
    for atoms, centre, neighbour, vectors in zip(frames, *split_arrays, strict=True):
        in_range = (atoms.get_all_distances() < 2.0) & ~np.eye(len(atoms), dtype=bool)
        np.testing.assert_array_equal([centre, neighbour], np.nonzero(in_range))
        np.testing.assert_allclose(
            vectors, atoms.get_all_distances(vector=True)[in_range], atol=1e-6
        )
