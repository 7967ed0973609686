"""Two small molecules at any orientation and distance: the elementary steps of every flame."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import numpy as np
from ase import Atoms
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from firedamp.active_learning.geometry_sources.inputs import (
    RejectedSample,
    SourceInputs,
    collect_samples,
)
from firedamp.active_learning.reaction_path_sampling import draw_molecules, extract_molecules
from firedamp.chemistry.elements import get_bond_radii
from firedamp.md.minimization import relax_geometry
from firedamp.potential.evaluator import evaluate_frames
from firedamp.potential.model import Model
from firedamp.utils.errors import UnphysicalError

_MAX_ATOMS = 7
_CHEAP_ATOM_COUNT = 5  # larger pairs are kept less often, since their labels cost more
_MAX_ENERGY = 6.0  # eV above the separated parts
_RARITY = 0.3  # see `draw_molecules`
_MIN_POOL_SIZE = 50  # molecules
_MAX_POSE_ATTEMPTS = 20


def sample_bimolecular(inputs: SourceInputs, count: int, rng: np.random.Generator) -> list[Atoms]:
    """Return pairs of molecules from the labelled clusters, at 0.65 to 2.5 bond lengths."""
    model, max_atoms = inputs.get_model(), min(_MAX_ATOMS, inputs.max_atoms)
    molecules = [m for m in extract_molecules(inputs.labelled) if len(m) < max_atoms]
    pool = []
    for molecule in draw_molecules(molecules, max(count // 4, _MIN_POOL_SIZE), _RARITY, rng):
        with suppress(UnphysicalError):  # anywhere between its labelled shape and its minimum
            minimum = relax_geometry(model, molecule, 30).positions
            displacement = rng.random() * (molecule.positions - minimum)
            pool.append(Atoms(molecule.numbers, minimum + displacement))
    if not pool:
        return []
    pool_energies = compute_energies(model, pool)
    clusters = collect_samples(partial(_draw_pair, pool, pool_energies, max_atoms, rng), count)
    separated_energies = np.array([cluster.info.pop("separated_energy") for cluster in clusters])
    return filter_by_energy(model, clusters, separated_energies)


def compute_energies(model: Model, clusters: Sequence[Atoms]) -> np.ndarray:
    """Return [cluster] the first member's energies in eV; NaN where they are not finite."""
    return evaluate_frames(model, clusters, threads=1, allow_nonfinite=True)[0]


def filter_by_energy(
    model: Model, clusters: Sequence[Atoms], separated_energies: np.ndarray
) -> list[Atoms]:
    """Return the clusters that lie less than 6 eV above the energies of their separated parts."""
    is_accessible = compute_energies(model, clusters) - separated_energies < _MAX_ENERGY
    return [clusters[index] for index in np.flatnonzero(is_accessible).tolist()]


def _draw_pair(
    pool: Sequence[Atoms], energies: np.ndarray, max_atoms: int, rng: np.random.Generator
) -> list[Atoms]:
    indices = rng.integers(len(pool), size=2)
    first, second = (pool[index] for index in indices)
    atom_count = len(first) + len(second)
    if not 2 < atom_count <= max_atoms or rng.random() > (_CHEAP_ATOM_COUNT / atom_count) ** 2:
        raise RejectedSample
    bond_lengths = get_bond_radii(first.numbers)[:, None] + get_bond_radii(second.numbers)
    # These two atoms, which are more often heavy ones, are to be the closest.
    contact = tuple(rng.choice(len(m), p=m.numbers / m.numbers.sum()) for m in (first, second))
    distance_ratio = 0.65 + 1.85 * rng.beta(1.2, 2.2)
    for _ in range(_MAX_POSE_ATTEMPTS):
        gap = Rotation.random(rng=rng).apply([0, 0, distance_ratio * bond_lengths[contact]])
        offsets = Rotation.random(rng=rng).apply(second.positions - second.positions[contact[1]])
        positions = first.positions[contact[0]] + gap + offsets
        if (cdist(first.positions, positions) / bond_lengths).min() > 0.999 * distance_ratio:
            pair = first + Atoms(second.numbers, positions)
            pair.info = {"kind": "bimolecular", "separated_energy": energies[indices].sum()}
            return [pair]
    raise RejectedSample
