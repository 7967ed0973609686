"""Sources that deform the labelled clusters, or bring their molecules to react."""

import numpy as np
from ase import Atoms

from firedamp.active_learning.geometry_sources.inputs import SourceInputs
from firedamp.active_learning.reaction_path_sampling import sample_reaction_paths
from firedamp.dataset.close_contacts import generate_close_contacts
from firedamp.md.minimization import PARTIAL_ITERATION_COUNTS, minimize_clusters, relax_geometry
from firedamp.utils.errors import UnphysicalError

_DISPLACEMENT_RANGE = 0.01, 0.08  # Å, the standard deviation of each coordinate
_UNRELAXED_FRACTION = 1 / 6
_MAX_HOLE_ATOMS, _HOLE_ITERATIONS = 14, 100
_MAX_PATH_ATOMS, _POINTS_PER_PATH = 16, 6
_MAX_PATH_TRIALS, _MAX_PATH_BATCHES = 1000, 20


def sample_perturbed(inputs: SourceInputs, count: int, rng: np.random.Generator) -> list[Atoms]:
    """Return noisy copies of labelled clusters, around which the teacher is most accurate."""
    originals = [atoms for atoms in inputs.labelled if len(atoms) > 1]
    return [
        Atoms(atoms.numbers, rng.normal(atoms.positions, rng.uniform(*_DISPLACEMENT_RANGE)))
        for atoms in (originals[index % len(originals)] for index in range(count) if originals)
    ]


def sample_compressed(inputs: SourceInputs, count: int, rng: np.random.Generator) -> list[Atoms]:
    """Return clusters with close contacts, most of them part of the way into any hole."""
    clusters = generate_close_contacts(inputs.labelled, count, rng)
    for cluster in clusters[round(_UNRELAXED_FRACTION * count) :]:
        iteration_count = int(rng.choice(PARTIAL_ITERATION_COUNTS))
        try:
            cluster.positions = relax_geometry(
                inputs.get_model(), cluster, iteration_count
            ).positions
        except UnphysicalError:
            continue
    return clusters


def sample_holes(inputs: SourceInputs, count: int, rng: np.random.Generator) -> list[Atoms]:
    """Return the first member's minima that lie furthest below the other members' energies."""
    originals = [atoms for atoms in inputs.labelled if len(atoms) <= _MAX_HOLE_ATOMS]
    minima = minimize_clusters(
        inputs.get_model(), generate_close_contacts(originals, 2 * count, rng), _HOLE_ITERATIONS
    )
    return [minimum.cluster for minimum in sorted(minima, key=lambda m: -m.depth)[:count]]


def sample_paths(inputs: SourceInputs, count: int, rng: np.random.Generator) -> list[Atoms]:
    """Return points on the reaction paths of `sample_reaction_paths`."""
    model, max_atoms = inputs.get_model(), min(_MAX_PATH_ATOMS, inputs.max_atoms)
    clusters: list[Atoms] = []
    for _ in range(_MAX_PATH_BATCHES):
        if len(clusters) >= count:
            break
        trial_count, seed = min(count - len(clusters), _MAX_PATH_TRIALS), int(rng.integers(2**60))
        clusters += sample_reaction_paths(
            model, inputs.labelled, trial_count, max_atoms, seed, _POINTS_PER_PATH
        )
    return clusters[:count]
