"""Starting geometries for a saddle point: distance geometry, then a scan of the bond orders."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

import networkx as nx
import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from firedamp.chemistry.elements import get_single_bond_length
from firedamp.kinetics.saddles.coordinates import CoordinateRestraint, build_bond_coordinate
from firedamp.kinetics.saddles.mappings import AtomMapping
from firedamp.kinetics.stationary_points.minimization import MinimizedBatch, minimize_geometries
from firedamp.kinetics.stationary_points.restraints import PairDistanceRestraint
from firedamp.kinetics.stationary_points.surface import PotentialSurface
from firedamp.kinetics.stationary_points.topology import build_network

# Å. A bond of order n is longer than a single bond by -ln(n) times the first of these if it is to
# a hydrogen atom in transfer (Pauling), and otherwise by the second.
_HYDROGEN_LENGTH_SCALE, _LENGTH_SCALE = 0.28, 0.55
_SCAN_PROGRESS = expit(np.linspace(-3.3, 3.3, 13))  # the order of the forming bonds
_ANGLE_RANGE, _STRAIGHT_RANGE = np.radians([104, 124]), np.radians([160, 175])
_CONTACT_DISTANCES = 2.0, 2.4, 2.8  # Å, by the number of heavy atoms in the pair
_ANTI_DISTANCE, _ANTI_WEIGHT = 3.8, 0.02  # Å; a weak preference for extended chains
_RESTRAINT_STIFFNESS = 40.0  # eV/Å²
_CONSERVED_STIFFNESS = 8.0  # eV/Å², which holds other bonds while a rough geometry relaxes
_FORCE_TOLERANCE = 0.02  # eV/Å


def compute_reacting_lengths(mapping: AtomMapping, progress: np.ndarray) -> np.ndarray:
    """Return the lengths [point, reacting bond] in Å, for `progress` [point] between 0 and 1."""
    orders = [1 - progress] * len(mapping.broken_bonds) + [progress] * len(mapping.formed_bonds)
    transferred = {atom for atom in mapping.transferred_atoms if mapping.numbers[atom] == 1}
    return np.transpose(
        [
            get_single_bond_length(*(mapping.numbers[atom] for atom in bond))
            - np.log(order) * (_HYDROGEN_LENGTH_SCALE if transferred & {*bond} else _LENGTH_SCALE)
            for bond, order in zip(mapping.reacting_bonds, orders, strict=True)
        ]
    )


def embed_saddle(mapping: AtomMapping, count: int, rng: np.random.Generator) -> np.ndarray:
    """Return rough, random conformers [count, atom, 3] in Å with reacting bonds of order ½."""
    lower, upper, weights = _build_distance_bounds(mapping)
    atom_count = len(mapping.numbers)

    def compute_penalty(coordinates: np.ndarray, flattening: float) -> tuple[float, np.ndarray]:
        positions = coordinates.reshape(atom_count, 4)
        distances = np.linalg.norm(positions[:, None] - positions, axis=-1).clip(1e-6)
        violations = distances - distances.clip(lower, upper)
        slopes = weights * violations / distances
        gradient = slopes.sum(axis=1)[:, None] * positions - slopes @ positions
        gradient[:, 3] += flattening * positions[:, 3]
        penalty = (weights * violations**2).sum() / 4 + flattening * (
            positions[:, 3] ** 2
        ).sum() / 2
        return penalty, gradient.ravel()

    geometries = rng.normal(0, atom_count ** (1 / 3), (count, 4 * atom_count))
    for geometry in geometries:
        for flattening in 0.002, 1.0:  # a fourth dimension lets atoms pass each other
            options = {"maxiter": 80, "gtol": 2e-3}
            geometry[:] = minimize(
                compute_penalty, geometry, (flattening,), "L-BFGS-B", jac=True, options=options
            ).x
    return geometries.reshape(count, atom_count, 4)[..., :3]


def _build_distance_bounds(mapping: AtomMapping) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the lower and upper bounds in Å and their weights, each [atom, atom]."""
    numbers = np.array(mapping.numbers)
    network = build_network(len(numbers), [*mapping.conserved_bonds, *mapping.reacting_bonds])
    separations = nx.floyd_warshall_numpy(network)
    heavy_counts = (numbers > 1).astype(int) + (numbers > 1)[:, None]
    is_chain = (heavy_counts == 2) & (separations >= 3)
    lower = np.where(is_chain, _ANTI_DISTANCE, np.take(_CONTACT_DISTANCES, heavy_counts))
    upper, weights = np.full(lower.shape, np.inf), np.where(is_chain, _ANTI_WEIGHT, 0.2)
    lengths = np.zeros(lower.shape)
    for first, second in mapping.conserved_bonds:
        lengths[first, second] = get_single_bond_length(numbers[first], numbers[second])
    lengths[*np.transpose(mapping.reacting_bonds)] = compute_reacting_lengths(
        mapping, np.array([0.5])
    )[0]
    lengths += lengths.T
    bridges = {frozenset(bond) for bond in nx.bridges(network)}
    for centre, neighbours in network.adj.items():
        for first, last in combinations(neighbours, 2):
            arms = [(min(centre, end), max(centre, end)) for end in (first, last)]
            # An atom in transfer outside a ring passes in a straight line.
            is_straight = all(frozenset(arm) in bridges for arm in arms) and all(
                not set(arms).isdisjoint(bonds)
                for bonds in (mapping.broken_bonds, mapping.formed_bonds)
            )
            a, b = lengths[centre, [first, last]]
            angles = _STRAIGHT_RANGE if is_straight else _ANGLE_RANGE
            pair = [first, last], [last, first]
            lower[pair], upper[pair] = np.sqrt(a * a + b * b - 2 * a * b * np.cos(angles))
            weights[pair] = 1.0 if is_straight else 0.5
            if numbers[centre] == 1 and not is_straight:  # the size of the ring sets this angle
                upper[pair] = np.inf
    is_bonded = lengths > 0
    lower[is_bonded] = upper[is_bonded] = lengths[is_bonded]
    weights[is_bonded] = 3.0
    np.fill_diagonal(weights, 0)
    return lower, upper, weights


def relax_guesses(
    surface: PotentialSurface, mapping: AtomMapping, geometries: np.ndarray
) -> MinimizedBatch:
    """Minimize rough `geometries` [geometry, atom, 3] with the reacting bonds held at order ½."""
    numbers = np.array(mapping.numbers)
    restraints = [_restrain_progress(mapping, np.full(len(geometries), 0.5))]
    if bonds := mapping.conserved_bonds:
        lengths = np.array([get_single_bond_length(*numbers[list(bond)]) for bond in bonds])
        springs = PairDistanceRestraint(np.array(bonds), lengths, _CONSERVED_STIFFNESS)
        geometries = minimize_geometries(
            surface, numbers, geometries, [*restraints, springs], tolerance=0.2, max_iterations=25
        ).positions
    return minimize_geometries(
        surface, numbers, geometries, restraints, tolerance=_FORCE_TOLERANCE, max_iterations=100
    )


def generate_saddle_guesses(
    surface: PotentialSurface, mapping: AtomMapping, midpoint: np.ndarray
) -> Iterator[np.ndarray]:
    """Yield guesses [atom, 3] for the saddle point near `midpoint` [atom, 3], the best first.

    They are the maxima of two relaxed scans. In the first, all reacting bonds change together.
    The second holds only the sum of their changes, so that one bond may lead.
    """
    numbers, bond_count = np.array(mapping.numbers), len(mapping.reacting_bonds)
    relax = partial(
        minimize_geometries, surface, numbers, tolerance=_FORCE_TOLERANCE, max_iterations=60
    )
    if bond_count > 2:  # so many restraints put the scan's maximum far from the path
        yield midpoint
    starts = np.repeat(midpoint[None], len(_SCAN_PROGRESS), axis=0)
    synchronous = relax(starts, [_restrain_progress(mapping, _SCAN_PROGRESS)])
    yield from _select_maxima(synchronous)
    if bond_count > 1:
        coordinate = build_bond_coordinate(mapping)
        targets = compute_reacting_lengths(mapping, _SCAN_PROGRESS) @ coordinate.weights
        restraint = CoordinateRestraint(coordinate, targets)
        yield from _select_maxima(relax(synchronous.positions, [restraint]))


def _select_maxima(scan: MinimizedBatch) -> np.ndarray:
    """Return the two highest maxima, or else the shoulder in which a small one may be hidden."""
    before, energies, after = scan.energies[:-2], scan.energies[1:-1], scan.energies[2:]
    maxima = [i for i in np.argsort(-energies) if before[i] < energies[i] > after[i]]
    slopes = np.where(2 * energies > before + after, abs(after - before), np.inf)
    return scan.positions[1:-1][maxima[:2] or [slopes.argmin()]]


def _restrain_progress(mapping: AtomMapping, progress: np.ndarray) -> PairDistanceRestraint:
    lengths = compute_reacting_lengths(mapping, progress)
    return PairDistanceRestraint(np.array(mapping.reacting_bonds), lengths, _RESTRAINT_STIFFNESS)
