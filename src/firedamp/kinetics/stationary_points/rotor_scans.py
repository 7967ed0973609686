"""Relaxed scans of all the rotors of a molecule, in one batch."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from firedamp.kinetics.stationary_points.minimization import minimize_geometries
from firedamp.kinetics.stationary_points.restraints import (
    PairDistanceRestraint,
    Restraint,
    TorsionRestraint,
    compute_dihedrals,
    wrap_angles,
)
from firedamp.kinetics.stationary_points.surface import PotentialSurface
from firedamp.kinetics.stationary_points.topology import (
    Bonds,
    Torsion,
    check_bonds,
)

_STEPS_PER_TURN = 24
_MAX_SCAN_PASSES = 4
_MAX_SCAN_ENERGY = 1.5  # eV; also stands for the angles at which a bond forms or breaks


class Structure(NamedTuple):
    """A molecule on a surface, as conformer searches and rotor scans need it."""

    surface: PotentialSurface
    numbers: np.ndarray
    bonds: Bonds
    reacting_bonds: Bonds

    def restrain_reacting_bonds(self, positions: np.ndarray) -> list[PairDistanceRestraint]:
        """Return the restraints that keep a saddle point at `positions` [atom, 3] on its ridge."""
        if not self.reacting_bonds:
            return []
        pairs = np.array(self.reacting_bonds)
        lengths = np.linalg.norm(positions[pairs[:, 0]] - positions[pairs[:, 1]], axis=1)
        return [PairDistanceRestraint(pairs, lengths)]

    def check_bonds(self, positions: np.ndarray) -> np.ndarray:
        """Return whether each geometry of `positions` [..., atom, 3] is still this molecule."""
        return check_bonds(self.numbers, positions, self.bonds, self.reacting_bonds)


def scan_rotors(
    structure: Structure, positions: np.ndarray, torsions: Sequence[Torsion], periods: Sequence[int]
) -> tuple[list[np.ndarray], np.ndarray]:
    """Turn each torsion through one period, and relax all other coordinates.

    Args:
        structure: The molecule.
        positions: [atom, 3] its stationary point, in Å.
        torsions: At least one rotor.
        periods: The symmetry number of each rotor.

    Returns:
        Each rotor's potential [angle] over a full turn, in eV above the stationary point, and the
        geometry [atom, 3] of the lowest scan point.
    """
    counts = [max(_STEPS_PER_TURN // period, 6) for period in periods]
    width = np.lcm.reduce([len(torsion.quadruples) for torsion in torsions])
    starts, quadruples = [], []
    for torsion, period, count in zip(torsions, periods, counts, strict=True):
        angles = np.linspace(0, 2 * np.pi / period, count, endpoint=False)
        starts.append(torsion.rotate_top(positions, angles))
        quadruples.append(np.resize(torsion.quadruples, (count, width, 4)))
    geometries, atoms = np.concatenate(starts), np.concatenate(quadruples)
    targets = compute_dihedrals(geometries[np.arange(len(atoms))[:, None, None], atoms])[0]
    energy = structure.surface.evaluate(structure.numbers, positions)[0]
    energies, pending = np.full(len(atoms), np.inf), np.arange(len(atoms))
    rotor_indices = np.repeat(np.arange(len(torsions)), counts)
    for _ in range(_MAX_SCAN_PASSES):
        restraints: list[Restraint] = [
            TorsionRestraint(atoms[pending], targets[pending]),
            *structure.restrain_reacting_bonds(positions),
        ]
        result = minimize_geometries(
            structure.surface,
            structure.numbers,
            geometries[pending],
            restraints,
            tolerance=5e-3,
            max_iterations=120,
        )
        is_valid = structure.check_bonds(result.positions)
        geometries[pending] = result.positions
        energies[pending[is_valid]] = result.energies[is_valid] - energy
        # A rigid turn can drive two atoms into each other: approach that angle from a relaxed one.
        sources = {
            index: other
            for index in np.flatnonzero(~np.isfinite(energies))
            for other in (index + 1, index - 1)
            if other in range(len(atoms))
            and rotor_indices[other] == rotor_indices[index]
            and np.isfinite(energies[other])
        }
        if not sources:
            break
        pending = np.array(list(sources))
        for index, other in sources.items():
            angle = wrap_angles(targets[index, :1] - targets[other, :1])
            geometries[index] = torsions[rotor_indices[index]].rotate_top(geometries[other], angle)
    scans = np.split(np.fmin(energies, _MAX_SCAN_ENERGY), np.cumsum(counts)[:-1])
    potentials = [np.tile(scan, period) for scan, period in zip(scans, periods, strict=True)]
    return potentials, geometries[np.argmin(energies)]
