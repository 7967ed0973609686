"""The geometry sources by their keys in a campaign file."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from ase import Atoms

from firedamp.active_learning.geometry_sources import perturbation
from firedamp.active_learning.geometry_sources.bimolecular import sample_bimolecular
from firedamp.active_learning.geometry_sources.collisions import sample_collisions
from firedamp.active_learning.geometry_sources.dissociation import sample_dissociation
from firedamp.active_learning.geometry_sources.dynamics import sample_dynamics
from firedamp.active_learning.geometry_sources.inputs import SourceInputs
from firedamp.active_learning.geometry_sources.stationary_points import sample_stationary_points


class GeometrySource(NamedTuple):
    """A generator of clusters, and how to schedule it."""

    sample: Callable[[SourceInputs, int, np.random.Generator], list[Atoms]]
    max_task_size: int  # clusters; a task takes about a minute, which is the most that a stop loses
    needs_model: bool = True
    candidates_per_label: int = 1  # by the campaign's method


GEOMETRY_SOURCES = {
    "dynamics": GeometrySource(sample_dynamics, 4000),
    "perturbed": GeometrySource(perturbation.sample_perturbed, 5000, needs_model=False),
    "encounters": GeometrySource(perturbation.sample_paths, 2000),
    "crowded": GeometrySource(perturbation.sample_compressed, 4000),
    "holes": GeometrySource(perturbation.sample_holes, 1000),
    "bimolecular": GeometrySource(sample_bimolecular, 5000, candidates_per_label=8),
    "dissociation": GeometrySource(sample_dissociation, 5000),
    "stationary_points": GeometrySource(
        sample_stationary_points, 2000, needs_model=False, candidates_per_label=4
    ),
    "collisions": GeometrySource(sample_collisions, 1000, needs_model=False),
}
