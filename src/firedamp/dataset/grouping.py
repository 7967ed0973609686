"""Grouping feature vectors with scikit-learn's Mini-Batch K-Means."""

from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

_MIN_BATCH_SIZE = 1024
_BATCH_COUNT, _MAX_EPOCHS = 15, 5  # further batches move the centres very little
_SEEDING_BATCH_COUNT, _SEEDING_TRIALS = 3, 5  # of k-means++


def assign_groups(points: np.ndarray, group_count: int, rng: np.random.Generator) -> np.ndarray:
    """Return the group index [point] of `points` [point, feature], which outnumber `group_count`.

    The result depends on `rng`, and not on the number of threads.
    """
    from sklearn import config_context  # slow to import
    from sklearn.cluster import MiniBatchKMeans, kmeans_plusplus

    points = (points - points.mean(axis=0)).astype(np.float32)
    batch_size, seed = max(_MIN_BATCH_SIZE, group_count), int(rng.integers(1 << 32))
    # MiniBatchKMeans would draw this sample with replacement, and so miss more of the rare points.
    sample = points[rng.permutation(len(points))[: _SEEDING_BATCH_COUNT * batch_size]]
    with (
        _get_threadpool_controller().limit(limits=1),
        config_context(assume_finite=True, skip_parameter_validation=True),
    ):
        centres, _ = kmeans_plusplus(
            sample, group_count, n_local_trials=_SEEDING_TRIALS, random_state=seed
        )
        kmeans = MiniBatchKMeans(
            group_count,
            init=centres,
            init_size=group_count,  # with `init`, this sizes only a sample that goes unused
            batch_size=batch_size,
            max_iter=min(max(_BATCH_COUNT * batch_size // len(points), 1), _MAX_EPOCHS),
            reassignment_ratio=0,  # small groups are the rare configurations, so they must stay
            random_state=seed,
        )
        return kmeans.fit_predict(points)


@cache
def _get_threadpool_controller() -> ThreadpoolController:
    """Scan the loaded libraries once, which must be after the import of scikit-learn."""
    return ThreadpoolController()
