"""Sampling what hot MD passes too quickly or too seldom: minima, barriers and dissociation curves.

Molecules are taken from the labels so far and relaxed with the model. Each trial perturbs one,
breaks or moves one of its bonds, or brings up a second molecule, to react or only to collide.
"""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import numpy as np
from ase import Atoms
from scipy.spatial.transform import Rotation

from firedamp.active_learning.exploration import ENERGY_LENGTH, ExplorationResult
from firedamp.chemistry.bond_criteria import MIN_TRAINING_RATIO
from firedamp.chemistry.elements import INERT_GASES, get_bond_radii
from firedamp.chemistry.fragments import compute_bond_matrix, find_fragments
from firedamp.dataset.close_contacts import compute_min_distance_ratio
from firedamp.dataset.cluster_extraction import format_composition
from firedamp.md.minimization import compute_hessian, minimize_energy, relax_geometry
from firedamp.potential.committee import evaluate_committee
from firedamp.potential.evaluator import CpuEvaluator
from firedamp.potential.model import Model
from firedamp.utils.errors import UnphysicalError
from firedamp.utils.units import BOLTZMANN

_MAX_POOL_SIZE, _RARITY = 300, 0.35  # see `draw_molecules`
_UNIMOLECULAR_TRIALS = {"vibration": 0.09, "dissociation": 0.05, "shift": 0.16}  # probabilities
_BIMOLECULAR_TRIALS = {"collision": 0.07, "addition": 0.19, "abstraction": 0.44}
_CHEAP_ATOM_COUNT = 7  # larger trials are kept less often, since their labels cost much more
_SCAN_STEP, _RESTRAINT_STIFFNESS = 0.2, 30.0  # Å and eV/Å², of the scanned coordinate
_MAX_ENERGY = 6.5  # eV above the reactants
_LOW_BARRIER, _BARRIER_SCALE = 1.0, 1.3  # eV; higher barriers are followed exponentially less often
_MIN_MODE_STIFFNESS = 1.0  # eV/Å²; a torsion is not a straight line, so its amplitude is limited


def search_reaction_paths(
    model: Model, labelled: Sequence[Atoms], trial_count: int, max_atoms: int, seed: int
) -> ExplorationResult:
    """Return `sample_reaction_paths` with deviations, without those that are not finite."""
    clusters = sample_reaction_paths(model, labelled, trial_count, max_atoms, seed)
    energies, deviations = evaluate_committee(model, clusters, threads=1, allow_nonfinite=True)
    result = ExplorationResult()
    for cluster, energy_spread, forces in zip(
        clusters, energies.std(axis=0), deviations, strict=True
    ):
        if np.isfinite(deviation := forces.mean() + energy_spread / ENERGY_LENGTH):
            cluster.info = {"kind": "encounter", "deviation": round(deviation, 4)}
            cluster.info["molecules"] = format_composition(cluster)
            result.clusters.append(cluster)
    return result


def sample_reaction_paths(
    model: Model,
    labelled: Sequence[Atoms],
    trial_count: int,
    max_atoms: int,
    seed: int,
    points_per_path: int = 1,
) -> list[Atoms]:
    """Return geometries along random reaction paths of the molecules in `labelled`.

    Each path gives `points_per_path` anywhere on it, and as many at its barrier. Many trials give
    none, because they exceed `max_atoms` or their barrier is too high.
    """
    clusters, rng = [], np.random.default_rng(seed)
    sampler = _PathSampler(model, rng, points_per_path)
    pool = _draw_relaxed_molecules(model, labelled, min(_MAX_POOL_SIZE, trial_count), rng)
    for _ in range(trial_count if pool else 0):
        with suppress(UnphysicalError):
            clusters += sampler.run_trial(pool, max_atoms)
    return [
        cluster for cluster in clusters if compute_min_distance_ratio(cluster) > MIN_TRAINING_RATIO
    ]


def extract_molecules(clusters: Sequence[Atoms]) -> list[Atoms]:
    """Return the molecules in `clusters`, except inert gases."""
    parts = ((atoms, list(indices)) for atoms in clusters for indices in find_fragments(atoms))
    molecules = (Atoms(atoms.numbers[part], atoms.positions[part]) for atoms, part in parts)
    return [molecule for molecule in molecules if set(molecule.numbers).isdisjoint(INERT_GASES)]


def draw_molecules(
    molecules: Sequence[Atoms], count: int, rarity: float, rng: np.random.Generator
) -> list[Atoms]:
    """Draw with replacement; a formula in proportion to its frequency to the power 1 - `rarity`."""
    if not molecules:
        return []
    formulas = [molecule.get_chemical_formula() for molecule in molecules]
    frequencies = Counter(formulas)
    weights = np.array([frequencies[formula] for formula in formulas]) ** -rarity
    return [molecules[i] for i in rng.choice(len(weights), count, p=weights / weights.sum())]


def _draw_relaxed_molecules(
    model: Model, labelled: Sequence[Atoms], count: int, rng: np.random.Generator
) -> list[Atoms]:
    pool = []
    for molecule in draw_molecules(extract_molecules(labelled), count, _RARITY, rng):
        with suppress(UnphysicalError):
            pool.append(relax_geometry(model, molecule, 200))
    return [molecule for molecule in pool if len(find_fragments(molecule)) == 1]


class _PathSampler:
    def __init__(self, model: Model, rng: np.random.Generator, points_per_path: int) -> None:
        self._rng, self._point_count = rng, points_per_path
        self._create_evaluator = partial(CpuEvaluator, model, threads=1)

    def run_trial(self, pool: Sequence[Atoms], max_atoms: int) -> list[Atoms]:
        rng, trials = self._rng, _UNIMOLECULAR_TRIALS | _BIMOLECULAR_TRIALS
        first, second = (pool[index] for index in rng.integers(len(pool), size=2))
        trial = rng.choice(list(trials), p=list(trials.values()))
        atom_count = len(first) + len(second) * (trial in _BIMOLECULAR_TRIALS)
        if not 1 < atom_count <= max_atoms or rng.random() > (_CHEAP_ATOM_COUNT / atom_count) ** 2:
            return []
        if trial == "vibration":
            return [self._perturb_along_modes(first) for _ in range(self._point_count)]
        atom, target = rng.integers([len(first), len(second)]).tolist()
        if trial == "collision":
            return self._scan_collision(first, atom, second, target)
        if trial == "addition":
            pair = self._orient_pair(first, atom, second, target, direction_noise=1.0)
            return self._scan_transfer(pair, atom, donor=None, acceptor=len(first) + target)
        if not len(neighbours := _find_bonded_atoms(first, atom)):
            return []
        donor = rng.choice(neighbours)
        if trial == "abstraction":
            pair = self._orient_pair(first, atom, second, target, direction_noise=0.25)
            return self._scan_transfer(pair, atom, donor, len(first) + target)
        if trial == "dissociation":
            return self._scan_transfer(first, atom, donor, acceptor=None)
        others = np.setdiff1d(range(len(first)), [atom, *neighbours])
        return self._scan_transfer(first, atom, donor, rng.choice(others)) if len(others) else []

    def _perturb_along_modes(self, cluster: Atoms) -> Atoms:
        """Sample the normal modes at a temperature from 30 to 2000 K."""
        evaluator = self._create_evaluator(cluster)
        stiffnesses, modes = np.linalg.eigh(compute_hessian(evaluator, cluster.positions))
        thermal_energy = BOLTZMANN * np.exp(self._rng.uniform(np.log(30), np.log(2000)))
        amplitudes = np.sqrt(thermal_energy / np.abs(stiffnesses).clip(_MIN_MODE_STIFFNESS))
        displacement = modes @ (amplitudes * self._rng.normal(size=len(modes)))
        return Atoms(cluster.numbers, (cluster.positions + displacement.reshape(-1, 3)).round(5))

    def _orient_pair(
        self, first: Atoms, atom: int, second: Atoms, target: int, direction_noise: float
    ) -> Atoms:
        """Return both molecules, with `atom` and `target` pointing roughly at each other."""
        outward = self._draw_outward_direction(first, atom, direction_noise)
        rotation = Rotation.from_rotvec(self._rng.uniform(0, 2 * np.pi) * outward)
        target_outward = self._draw_outward_direction(second, target, 0.7)
        rotation *= Rotation.align_vectors(-outward, target_outward)[0]
        gap = get_bond_radii(np.array([first.numbers[atom], second.numbers[target]])).sum() + 1.3
        origin = first.positions[atom] + outward * (gap + self._rng.uniform(0, _SCAN_STEP))
        offsets = rotation.apply(second.positions - second.positions[target])
        return first + Atoms(second.numbers, offsets + origin)

    def _draw_outward_direction(self, molecule: Atoms, atom: int, noise: float) -> np.ndarray:
        bonds = molecule.positions[atom] - molecule.positions[_find_bonded_atoms(molecule, atom)]
        direction = bonds.sum(axis=0) + noise * self._rng.normal(size=3)
        return direction / np.linalg.norm(direction)

    def _scan_collision(self, first: Atoms, atom: int, second: Atoms, target: int) -> list[Atoms]:
        """Return points on the approach of two rigid molecules, more often close ones."""
        pair = self._orient_pair(first, atom, second, target, direction_noise=0.7)
        step = np.zeros_like(pair.positions)
        axis = pair.positions[atom] - pair.positions[len(first) + target]
        step[len(first) :] = 0.1 * axis / np.linalg.norm(axis)
        evaluator, path, energies = self._create_evaluator(pair), [], []
        for step_count in range(-10, 18):
            evaluator.evaluate(positions := pair.positions + step_count * step)
            energies.append(evaluator.energy)
            if evaluator.energy > energies[0] + _MAX_ENERGY:
                break
            path.append(Atoms(pair.numbers, positions.round(5)))
        weights = np.arange(1.0, len(path) + 1)
        indices = self._rng.choice(len(path), 2 * self._point_count, p=weights / weights.sum())
        return [path[index] for index in set(indices)]

    def _scan_transfer(
        self, cluster: Atoms, atom: int, donor: int | None, acceptor: int | None
    ) -> list[Atoms]:
        """Run a relaxed scan of the distance of `atom` from `donor` minus that from `acceptor`."""
        terms = {other: sign for other, sign in ((donor, 1), (acceptor, -1)) if other is not None}
        others, signs = np.array(list(terms)), np.array(list(terms.values()))
        radii = get_bond_radii(cluster.numbers)
        end = signs @ (radii[atom] + radii[others] + np.where(signs > 0, 1.1, -0.1))
        end += 1.4 * (acceptor is None)
        max_rise = _LOW_BARRIER + self._rng.exponential(_BARRIER_SCALE)
        max_rise = _MAX_ENERGY if acceptor is None else min(max_rise, _MAX_ENERGY)

        def compute_restraint(positions: np.ndarray, target: float) -> tuple[float, np.ndarray]:
            vectors = positions[others] - positions[atom]
            lengths = np.sqrt((vectors**2).sum(axis=1))
            excess, forces = signs @ lengths - target, np.zeros_like(positions)
            forces[others] = -_RESTRAINT_STIFFNESS * excess * (signs / lengths)[:, None] * vectors
            forces[atom] = -forces.sum(axis=0)
            return _RESTRAINT_STIFFNESS * excess**2 / 2, forces

        evaluator, path, energies = self._create_evaluator(cluster), [cluster.positions], []
        start = signs @ cluster.get_distances(atom, others) + self._rng.uniform(0, _SCAN_STEP)
        for target in np.arange(start, end, _SCAN_STEP):
            path.append(
                minimize_energy(evaluator, path[-1], 20, partial(compute_restraint, target=target))
            )
            energies.append(evaluator.energy)
            if evaluator.energy > min(energies) + max_rise:
                break
        if not energies or (acceptor is not None and energies[-1] > min(energies) + max_rise):
            return []
        indices = self._rng.integers(len(energies), size=self._point_count).tolist()
        if 0 < (barrier_index := np.argmax(energies)) < len(energies) - 1:
            indices += [barrier_index] * self._point_count
        return [self._perturb_along_modes(Atoms(cluster.numbers, path[1 + i])) for i in indices]


def _find_bonded_atoms(molecule: Atoms, atom: int) -> np.ndarray:
    return np.flatnonzero(compute_bond_matrix(molecule)[atom])
