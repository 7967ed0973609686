"""The path down both sides of a saddle point, and the molecules in which it ends."""

from typing import NamedTuple

import networkx as nx
import numpy as np
from ase.data import atomic_masses

from firedamp.kinetics.saddles.coordinates import (
    CoordinateRestraint,
    ReactionCoordinate,
    build_bond_coordinate,
    compute_distance_ratios,
    fit_reaction_coordinate,
)
from firedamp.kinetics.saddles.mappings import AtomMapping, Bond, sort_bonds, split_molecules
from firedamp.kinetics.stationary_points.electronic_states import get_electronic_state
from firedamp.kinetics.stationary_points.minimization import minimize_geometries
from firedamp.kinetics.stationary_points.surface import PotentialSurface
from firedamp.kinetics.stationary_points.topology import build_network, check_bonds
from firedamp.kinetics.stationary_points.vibrations import compute_normal_modes

_OFFSETS = np.array([0.02, 0.05, 0.09, 0.14, 0.2, 0.28, 0.38, 0.5])  # Å of the coordinate
_ENERGY_TOLERANCE = 1e-3  # eV; a path ends before a point that is higher by more
# In bond radii. Between the two, a pair is bonded only if it is so on a side of the reaction.
_FORMATION_RATIO, _BREAKING_RATIO = 1.15, 1.4
_MIN_PATH_OFFSET = 0.1  # Å; further out, a path ends before any other bond changes
# The iterations between two checks of the bonds. The products may soon react with each other.
_DESCENT_STAGES = 2, 2, 2, 2, 3, 3, 5, 10, 20, 30, 40, 40
# eV. Behind a lower barrier, a minimum lasts under a picosecond at 1000 K.
_MAX_PROMPT_BARRIER = 0.2
_ESCAPE_OFFSETS = np.linspace(0.1, 1.2, 12)  # Å for each bond that has yet to change


class ReactionPath(NamedTuple):
    """Minima of the energy at fixed values of a reaction coordinate, which descend from a saddle.

    Attributes:
        coordinate: It increases towards the products.
        offsets: [point] its increasing values in Å, relative to the saddle point's.
        positions: [point, atom, 3] in Å.
        energies: [point] in eV, relative to the saddle point's.
        mode: [atom, 3] the imaginary mode, towards the products.
    """

    coordinate: ReactionCoordinate
    offsets: np.ndarray
    positions: np.ndarray
    energies: np.ndarray
    mode: np.ndarray

    def compute_arc_lengths(self, numbers: np.ndarray) -> np.ndarray:
        """Return each point's signed distance from the saddle point along the path, in amu^½ Å."""
        steps = np.sqrt((np.diff(self.positions, axis=0) ** 2).sum(axis=2) @ atomic_masses[numbers])
        lengths = np.append(0, steps.cumsum())
        return lengths - lengths[abs(self.offsets).argmin()]


def trace_path(surface: PotentialSurface, mapping: AtomMapping, saddle: np.ndarray) -> ReactionPath:
    """Return the path through `saddle` [atom, 3] in Å, as far as it descends on each side."""
    numbers = np.array(mapping.numbers)
    hessian = surface.compute_hessian(numbers, saddle)
    mode = compute_normal_modes(numbers, saddle, hessian).displacements[0]
    mode = mode * np.sign((build_bond_coordinate(mapping).evaluate(saddle[None])[1] * mode).sum())
    coordinate = fit_reaction_coordinate(mapping, saddle, mode)
    value, gradient = coordinate.evaluate(saddle[None])
    offsets = np.concatenate([-_OFFSETS[::-1], [0], _OFFSETS])
    result = minimize_geometries(
        surface,
        numbers,
        saddle + offsets[:, None, None] * mode / (gradient * mode).sum(),
        [CoordinateRestraint(coordinate, value + offsets)],
        tolerance=3e-3,
        max_iterations=60,
    )
    centre = len(_OFFSETS)
    energies = result.energies - result.energies[centre]
    is_intact = (abs(offsets) < _MIN_PATH_OFFSET) | check_bonds(
        numbers, result.positions, mapping.conserved_bonds, mapping.reacting_bonds
    )
    left, right = (
        np.cumprod((np.diff(energies[side]) < _ENERGY_TOLERANCE) & is_intact[side][1:]).sum()
        for side in (np.s_[centre::-1], np.s_[centre:])
    )
    kept = slice(centre - left, centre + right + 1)
    return ReactionPath(coordinate, offsets[kept], result.positions[kept], energies[kept], mode)


def find_connected_minima(
    surface: PotentialSurface, mapping: AtomMapping, path: ReactionPath
) -> AtomMapping:
    """Minimize from both ends of `path`, and return the bonds that are reached.

    They are those of `mapping` if the saddle point is the intended one. The descent passes
    through a minimum that is too shallow to outlive its formation, such as CH2OOH. It ignores
    the recombination of two radicals that are formed as a triplet.
    """
    sides = mapping, mapping.reverse()
    ends = [
        _descend(surface, side, path.positions[i]) for side, i in zip(sides, (0, -1), strict=True)
    ]
    reached = [bonds for bonds, _ in ends]
    for index, (side, (bonds, positions)) in enumerate(zip(sides, ends, strict=True)):
        wrong_bonds = bonds ^ side.reactant_bonds
        if not wrong_bonds or reached[1 - index] != side.product_bonds:
            continue
        if _is_forbidden_rebound(side, bonds) or (
            wrong_bonds < set(side.reacting_bonds)
            and _count_molecules(side, bonds) <= _count_molecules(side, side.reactant_bonds)
            and _can_escape(surface, side, bonds, positions)
        ):
            reached[index] = side.reactant_bonds
    return AtomMapping(mapping.numbers, *reached)


def _is_forbidden_rebound(mapping: AtomMapping, bonds: frozenset[Bond]) -> bool:
    """Return whether `bonds` join two reactant radicals whose hydrogen transfer is a triplet's.

    C2H3 + OH from C2H4 + O(³P) repel each other, but attract on a surface of the lowest spin.
    """
    is_joined = bonds > mapping.reactant_bonds and _count_molecules(mapping, bonds) == 1
    if not (mapping.is_hydrogen_transfer and is_joined):
        return False
    multiplicities = [
        sorted(get_electronic_state(g).multiplicity for g in split_molecules(mapping.numbers, side))
        for side in (mapping.reactant_bonds, mapping.product_bonds)
    ]
    return multiplicities == [[2, 2], [1, 3]]


def _can_escape(
    surface: PotentialSurface, mapping: AtomMapping, bonds: frozenset[Bond], positions: np.ndarray
) -> bool:
    """Return whether a low barrier separates a minimum with `bonds` from the reactants."""
    remaining = AtomMapping(mapping.numbers, bonds, mapping.reactant_bonds)
    numbers, coordinate = np.array(mapping.numbers), build_bond_coordinate(remaining)
    limit = surface.evaluate(numbers, positions)[0] + _MAX_PROMPT_BARRIER
    for target in coordinate.evaluate(positions[None])[0] + len(coordinate.pairs) * _ESCAPE_OFFSETS:
        restraints = [CoordinateRestraint(coordinate, np.array([target]))]
        positions, energy, _ = minimize_geometries(
            surface, numbers, positions, restraints, tolerance=0.05, max_iterations=20
        )
        if not energy < limit:
            return False
        if _list_bonds(mapping, positions)[1] == mapping.reactant_bonds:
            return True
    return False


def _list_bonds(
    mapping: AtomMapping, positions: np.ndarray
) -> tuple[frozenset[Bond], frozenset[Bond]]:
    """Return the fully formed bonds, and those with the stretched bonds of `mapping` added."""
    ratios = compute_distance_ratios(mapping.numbers, positions)
    short_bonds = sort_bonds(np.argwhere(np.triu(ratios < _FORMATION_RATIO, 1)))
    known_bonds = mapping.reactant_bonds | mapping.product_bonds
    return short_bonds, short_bonds | {b for b in known_bonds if ratios[b] < _BREAKING_RATIO}


def _descend(
    surface: PotentialSurface, mapping: AtomMapping, positions: np.ndarray
) -> tuple[frozenset[Bond], np.ndarray]:
    """Return the bonds and positions at a minimum, or where the reactants are clearly formed.

    Two radicals would go on to recombine, on a surface that has only the lowest spin state.
    """
    numbers, is_converged = np.array(mapping.numbers), np.array(False)
    for iteration_count in (*_DESCENT_STAGES, 0):
        short_bonds, bonds = _list_bonds(mapping, positions)
        if short_bonds == bonds == mapping.reactant_bonds or is_converged or not iteration_count:
            break
        positions, _, is_converged = minimize_geometries(
            surface, numbers, positions, tolerance=5e-3, max_iterations=iteration_count
        )
    return bonds, positions


def _count_molecules(mapping: AtomMapping, bonds: frozenset[Bond]) -> int:
    return nx.number_connected_components(build_network(len(mapping.numbers), list(bonds)))
