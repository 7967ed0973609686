"""Generated geometries with close contacts."""

import numpy as np
from ase import Atoms
from ase.build import molecule

from firedamp.chemistry.bond_criteria import MIN_TRAINING_RATIO
from firedamp.dataset.close_contacts import (
    compute_min_distance_ratio,
    generate_close_contacts,
)


def test_close_contacts_are_short_but_above_minimum_ratio():
    clusters = generate_close_contacts(
        [molecule("CH3OH"), Atoms("H")], 50, np.random.default_rng(0)
    )
    ratios = np.array([compute_min_distance_ratio(cluster) for cluster in clusters])
    assert len(clusters) == 50 and ratios.min() > MIN_TRAINING_RATIO and np.median(ratios) < 0.8
