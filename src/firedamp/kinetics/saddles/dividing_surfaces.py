"""Generalized transition states: the rotations and vibrations within each dividing surface.

A dividing surface is a level surface of the path's reaction coordinate. That is curvilinear, so
the Hessian within it includes the curvature of the constraint. A Cartesian projection alone gives
imaginary bending frequencies a short way from the saddle point.
"""

from typing import NamedTuple

import numpy as np
from ase.data import atomic_masses

from firedamp.kinetics.saddles.paths import ReactionPath
from firedamp.kinetics.stationary_points.constants import WAVENUMBER
from firedamp.kinetics.stationary_points.point import StationaryPoint
from firedamp.kinetics.stationary_points.surface import PotentialSurface
from firedamp.kinetics.stationary_points.vibrations import (
    compute_moments_of_inertia,
    compute_normal_modes,
)
from firedamp.utils.units import BOLTZMANN

_MAX_OFFSET = 0.3  # Å of the reaction coordinate
# Added in quadrature. A softer mode is far from harmonic, so changes of its frequency mean little.
_SOFT_FREQUENCY = 50 * WAVENUMBER


class DividingSurfaces(NamedTuple):
    """Harmonic transition states along a path. The first is at the saddle point.

    The hindered rotors are left out, since they are taken to be those of the saddle point.

    Attributes:
        energies: [surface] in eV, relative to the saddle point.
        frequencies: [surface, mode] ħω in eV.
        rotational_factors: [surface] proportional to the rotational partition function.
    """

    energies: np.ndarray
    frequencies: np.ndarray
    rotational_factors: np.ndarray

    def compute_variational_factor(
        self, temperatures: np.ndarray, *, classical: bool = False
    ) -> np.ndarray:
        """Return the least flux through any surface over that at the saddle, [temperature]."""
        thermal_energies = BOLTZMANN * np.asarray(temperatures, float)[:, None]
        reduced = self.frequencies / thermal_energies[..., None]
        inverse_factors = reduced if classical else 2 * np.sinh(reduced / 2)
        log_fluxes = (
            np.log(self.rotational_factors)
            - np.log(inverse_factors).sum(axis=-1)
            - self.energies / thermal_energies
        )
        return np.exp(log_fluxes.min(axis=1) - log_fluxes[:, 0])


def compute_dividing_surfaces(
    surface: PotentialSurface, saddle: StationaryPoint, path: ReactionPath
) -> DividingSurfaces:
    """Return the transition states at the points of `path` that are near `saddle`."""
    numbers, torsions = saddle.numbers, [rotor.torsion for rotor in saddle.rotors]
    indices = [i for i in np.argsort(abs(path.offsets)) if abs(path.offsets[i]) < _MAX_OFFSET]
    geometries = path.positions[indices]
    rows = []
    for energy, positions, forces, hessian, normal in zip(
        path.energies[indices],
        geometries,
        surface.evaluate(numbers, geometries)[1],
        surface.compute_hessian(numbers, geometries),
        path.coordinate.evaluate(geometries)[1],
        strict=True,
    ):
        multiplier = (forces * normal).sum() / (normal**2).sum()
        lagrangian = hessian + multiplier * path.coordinate.compute_hessian(positions)
        tangent = normal / atomic_masses[numbers, None]
        modes = compute_normal_modes(numbers, positions, lagrangian, torsions, tangent)
        moments = compute_moments_of_inertia(numbers, positions)
        if len(moments) == len(saddle.moments_of_inertia):  # a linear structure may bend
            frequencies = np.hypot(modes.frequencies.clip(0), _SOFT_FREQUENCY)
            rows.append(
                (energy, frequencies, np.sqrt(moments.prod() * modes.torsional_moments.prod()))
            )
    return DividingSurfaces(*map(np.array, zip(*rows, strict=True)))
