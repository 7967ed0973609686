"""A reaction coordinate that is a weighted sum of interatomic distances."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from ase.data import atomic_masses

from firedamp.chemistry.elements import get_bond_radii
from firedamp.kinetics.saddles.mappings import AtomMapping, Bond, sort_bonds
from firedamp.kinetics.stationary_points.restraints import PairDistanceRestraint
from firedamp.kinetics.stationary_points.topology import build_network

_STIFFNESS = 400.0  # eV/Å², far above the curvature of any barrier
_RIDGE = 0.01  # relative; it keeps the weights of nearly dependent distances small


class ReactionCoordinate(NamedTuple):
    """The sum of `weights` [pair] times the distances of `pairs` [pair, 2], in Å."""

    pairs: np.ndarray
    weights: np.ndarray

    def evaluate(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return values [geometry] and gradients, which have the shape of `positions`."""
        distances, gradients = compute_distances(positions, self.pairs)
        return distances @ self.weights, np.einsum("gpax,p->gax", gradients, self.weights)

    def compute_hessian(self, positions: np.ndarray) -> np.ndarray:
        """Return the second derivatives [3 atom, 3 atom] at `positions` [atom, 3]."""
        incidence = np.subtract(*np.eye(len(positions))[self.pairs.T])
        vectors = incidence @ positions
        lengths = np.linalg.norm(vectors, axis=1)[:, None, None]
        blocks = (np.eye(3) - vectors[:, :, None] * vectors[:, None] / lengths**2) / lengths
        hessian = np.einsum("pa,pb,pxy->axby", incidence * self.weights[:, None], incidence, blocks)
        return hessian.reshape(positions.size, positions.size)


class CoordinateRestraint(NamedTuple):
    """A stiff spring that holds `coordinate` at `targets` [geometry] in Å."""

    coordinate: ReactionCoordinate
    targets: np.ndarray

    def compute_residuals(
        self, positions: np.ndarray, indices: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """See `Restraint.compute_residuals`."""
        values, gradients = self.coordinate.evaluate(positions)
        scale = _STIFFNESS**0.5
        return scale * (values - self.targets[indices])[:, None], scale * gradients[:, None]


def compute_distances(
    positions: np.ndarray, pairs: np.ndarray | Sequence[Bond]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the distances [geometry, pair] and their gradients [geometry, pair, atom, 3]."""
    restraint = PairDistanceRestraint(np.array(pairs), np.zeros(len(pairs)), 1.0)
    return restraint.compute_residuals(positions, np.arange(len(positions)))


def compute_distance_ratios(numbers: Sequence[int], positions: np.ndarray) -> np.ndarray:
    """Return the distances [atom, atom] of `positions` [atom, 3] over the sums of bond radii."""
    radii = get_bond_radii(list(numbers))
    return np.linalg.norm(positions[:, None] - positions, axis=-1) / (radii + radii[:, None])


def build_bond_coordinate(mapping: AtomMapping) -> ReactionCoordinate:
    """Return the lengths of the broken bonds minus those of the formed ones."""
    signs = [1.0] * len(mapping.broken_bonds) + [-1.0] * len(mapping.formed_bonds)
    return ReactionCoordinate(np.array(mapping.reacting_bonds), np.array(signs))


def fit_reaction_coordinate(
    mapping: AtomMapping, positions: np.ndarray, mode: np.ndarray
) -> ReactionCoordinate:
    """Return a coordinate whose level surface at a saddle point is normal to its imaginary mode.

    It combines the bonds, and the distances across the angles that involve a reacting bond. Its
    weights have unit norm.

    Args:
        mapping: The reaction.
        positions: [atom, 3] the saddle point, in Å.
        mode: [atom, 3] the Cartesian direction in which the coordinate is to increase.
    """
    bonds = [*mapping.conserved_bonds, *mapping.reacting_bonds]
    network = build_network(len(positions), bonds)
    diagonals = [
        (end, other)
        for bond in mapping.reacting_bonds
        for centre, end in (bond, bond[::-1])
        for other in network[centre]
        if other != end
    ]
    pairs = np.array(sorted(sort_bonds(bonds + diagonals)))
    roots = np.sqrt(atomic_masses[list(mapping.numbers)])[:, None]
    gradients = (compute_distances(positions[None], pairs)[1][0] / roots).reshape(len(pairs), -1)
    metric = gradients @ gradients.T
    weights = np.linalg.solve(
        metric + _RIDGE * np.diag(metric.diagonal()), gradients @ (mode * roots).ravel()
    )
    return ReactionCoordinate(pairs, weights / np.linalg.norm(weights))
