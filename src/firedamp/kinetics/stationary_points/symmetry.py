"""Symmetry numbers and optical isomers of a molecule with internal rotors.

The partition function integrates over all orientations, and over a full turn of every rotor. Its
symmetry number is therefore the number of permutations of like atoms that preserve all internal
coordinates other than the rotors' angles. The molecule has a distinct optical isomer if no such
permutation gives its mirror image. Coordinates are compared one by one, with wide tolerances, so
that a slightly distorted methyl group or an almost planar radical centre keeps its symmetry.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import permutations

import networkx as nx
import numpy as np

from firedamp.kinetics.stationary_points.restraints import compute_dihedrals
from firedamp.kinetics.stationary_points.topology import (
    Bonds,
    Torsion,
    build_network,
    find_torsions,
)

# The triple product of three bond directions is 0.8 at a tetrahedral atom and in NH3. An atom at
# which it is below half of its tolerance inverts within its zero-point motion, as in C2H5.
_TOLERANCES = {
    "length": 0.08,
    "angle": math.radians(20),
    "volume": 0.8,
    "dihedral": math.radians(40),
}

type _Coordinate = tuple[str, tuple[int, ...]]


class RigidFrame:
    """The internal coordinates of a molecule that its rotors leave unchanged.

    Args:
        numbers: [atom] atomic numbers.
        positions: [atom, 3] in Å.
        bonds: Pairs of atom indices, with the forming and breaking bonds of a saddle point.
        rotors: The torsions that are treated as internal rotations.
    """

    def __init__(
        self, numbers: np.ndarray, positions: np.ndarray, bonds: Bonds, rotors: Sequence[Torsion]
    ) -> None:
        network = build_network(len(numbers), bonds)
        self._colours = [
            (numbers[atom], *sorted(numbers[other] for other in network[atom])) for atom in network
        ]
        self._values = _measure_coordinates(network, positions, rotors)
        # Terminal atoms come last, and those with most alternatives very last, which keeps
        # backtracking short.
        order = list(nx.dfs_preorder_nodes(network))
        terminal_counts = {
            atom: sum(network.degree[other] == 1 for other in network[min(network[atom])])
            for atom in order
            if network.degree[atom] == 1
        }
        self._order = sorted(order, key=lambda atom: terminal_counts.get(atom, 0))
        self._coordinates: dict[int, list[_Coordinate]] = defaultdict(list)  # by their last atom
        ranks = {atom: rank for rank, atom in enumerate(self._order)}
        for coordinate in {(c[0], frozenset(c[1])): c for c in self._values}.values():
            self._coordinates[max(coordinate[1], key=ranks.__getitem__)].append(coordinate)

    def count_symmetry_operations(self) -> int:
        """Return the total symmetry number: the external one times those of the rotors."""
        return math.prod(
            self._count_images(atom, self._order[:rank]) for rank, atom in enumerate(self._order)
        )

    def count_optical_isomers(self) -> int:
        """Return 2 if no rotation, overall or internal, gives the mirror image; otherwise 1."""
        return 1 if self._can_map(self, {}, -1) else 2

    def count_periods(self, torsion: Torsion) -> int:
        """Return how many times the potential of the rotor `torsion` repeats in a full turn."""
        first, *_, last = torsion.quadruples[0]
        others = [atom for atom in self._order if atom not in torsion.top]
        return math.lcm(
            self._count_images(first, [*torsion.top, torsion.axis[0]]),
            self._count_images(last, [*others, torsion.axis[1]]),
        )

    def is_equivalent(self, other: "RigidFrame") -> bool:
        """Return whether `other` is this or its mirror image, up to numbering and rotor angles."""
        return sorted(self._colours) == sorted(other._colours) and (
            self._can_map(other, {}, 1) or self._can_map(other, {}, -1)
        )

    def _count_images(self, atom: int, fixed_atoms: Sequence[int]) -> int:
        """Return the size of the orbit of `atom` under the operations that fix `fixed_atoms`."""
        fixed = {index: index for index in fixed_atoms}
        return 1 + sum(
            self._can_map(self, fixed | {atom: image}, 1)
            for image, colour in enumerate(self._colours)
            if colour == self._colours[atom] and image != atom and image not in fixed
        )

    def _can_map(self, target: "RigidFrame", required: Mapping[int, int], parity: int) -> bool:
        """Return whether `required` extends to a map onto `target`, mirrored if `parity` is -1."""
        images: dict[int, int] = {}

        def is_preserved(kind: str, atoms: tuple[int, ...]) -> bool:
            value = target._values.get((kind, tuple(images[atom] for atom in atoms)))
            if value is None:  # one of two similar angles may just count as straight
                return kind == "dihedral"
            sign = parity if kind in ("volume", "dihedral") else 1
            difference = math.remainder(value - sign * self._values[kind, atoms], math.tau)
            return abs(difference) < _TOLERANCES[kind]

        def extend(rank: int, unused: frozenset[int]) -> bool:
            if rank == len(self._order):
                return True
            atom = self._order[rank]
            for image in [required[atom]] if atom in required else unused:
                images[atom] = image
                if (
                    target._colours[image] == self._colours[atom]
                    and all(is_preserved(*coordinate) for coordinate in self._coordinates[atom])
                    and extend(rank + 1, unused - {image})
                ):
                    return True
            return False

        return extend(0, frozenset(self._order) - set(required.values()))


def _measure_coordinates(
    network: nx.Graph, positions: np.ndarray, rotors: Sequence[Torsion]
) -> dict[_Coordinate, float]:
    """Return each internal coordinate under every order of its atoms."""
    values: dict[_Coordinate, float] = {}
    for centre, neighbours in network.adj.items():
        directions = {}
        for atom in neighbours:
            vector = positions[atom] - positions[centre]
            values["length", (centre, atom)] = length = math.hypot(*vector)
            directions[atom] = vector / length
        for a, b in permutations(neighbours, 2):
            values["angle", (a, centre, b)] = math.acos(max(directions[a] @ directions[b], -1))
        if triples := list(permutations(neighbours, 3)):
            volumes = np.linalg.det([[directions[atom] for atom in triple] for triple in triples])
            for triple, volume in zip(triples, volumes.tolist(), strict=True):
                values["volume", (centre, *triple)] = volume
    rotor_axes = {rotor.axis for rotor in rotors}
    for torsion in find_torsions(positions, list(network.edges)):
        if torsion.axis not in rotor_axes:
            angles = compute_dihedrals(positions[np.array(torsion.quadruples)])[0]
            for atoms, angle in zip(torsion.quadruples, angles.tolist(), strict=True):
                values["dihedral", atoms] = values["dihedral", atoms[::-1]] = angle
    return values
