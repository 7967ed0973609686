"""A minimum or saddle point, with all that its partition function needs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from ase import Atoms
from ase.data import atomic_masses
from scipy.interpolate import CubicSpline
from scipy.linalg import circulant

from firedamp.kinetics.stationary_points.constants import HBAR_SQUARED
from firedamp.kinetics.stationary_points.electronic_states import ElectronicLevels
from firedamp.kinetics.stationary_points.symmetry import RigidFrame
from firedamp.kinetics.stationary_points.topology import Torsion
from firedamp.kinetics.stationary_points.vibrations import compute_moments_of_inertia

_MAX_ROTOR_ENERGY = 12.0  # eV, or 23 kT at 6000 K
_MAX_ROTOR_MOMENTUM = 300  # in units of ħ, of the diagonalized basis


@dataclass(frozen=True, eq=False)
class HinderedRotor:
    """A one-dimensional internal rotation, hindered or free.

    Attributes:
        torsion: Its axis and top.
        moment: The reduced moment of inertia in amu Å².
        potential: [angle] energies in eV above the stationary point, at equal steps of a full turn.
        symmetry_number: The potential's periods in a turn. `levels` is not divided by it.
    """

    torsion: Torsion
    moment: float
    potential: np.ndarray
    symmetry_number: int = 1

    def interpolate_potential(self, count: int) -> np.ndarray:
        """Return the potential [count] in eV at equal steps of a full turn."""
        closed = np.append(self.potential, self.potential[0])
        spline = CubicSpline(np.linspace(0, 1, len(closed)), closed, bc_type="periodic")
        # Beside a steep wall a spline undershoots, which would be a false well.
        floors = np.minimum(closed[:-1], closed[1:]) / 2
        indices = np.arange(count)
        return spline(indices / count).clip(floors[indices * len(floors) // count])

    @cached_property
    def levels(self) -> np.ndarray:
        """The quantum levels in eV above the stationary point, ascending, on a Fourier grid."""
        constant = HBAR_SQUARED / (2 * self.moment)
        limit = min(int(np.sqrt(3 * self.potential.max() / constant)) + 20, _MAX_ROTOR_MOMENTUM)
        potential = self.interpolate_potential(2 * limit + 1)
        momenta = np.fft.ifftshift(np.arange(-limit, limit + 1))
        kinetic = circulant(np.fft.ifft(constant * momenta**2).real)
        free_momenta = np.arange(limit + 1, np.sqrt(_MAX_ROTOR_ENERGY / constant)).repeat(2)
        free_levels = constant * free_momenta**2 + potential.mean()
        return np.sort([*np.linalg.eigvalsh(kinetic + np.diag(potential)), *free_levels])


@dataclass(frozen=True, eq=False)
class StationaryPoint:
    """A minimum or a first-order saddle point, in its lowest conformer.

    Attributes:
        numbers: [atom] atomic numbers.
        positions: [atom, 3] in Å.
        bonds: Pairs of atom indices, `reacting_bonds` included.
        energy: The potential energy in eV. Only differences at one level of theory have meaning.
        frequencies: [mode] ħω in eV of the real harmonic modes, without those of `rotors`.
        rotors: The internal rotations.
        symmetry_number: The external symmetry number times those of the rotors: 18 for ethane.
        optical_isomers: 2 if the mirror image is a distinct structure that no rotor reaches.
        multiplicity: 2S + 1.
        electronic_levels: The degeneracy, spin included, and the eV above the lowest, of each.
        spin_orbit_energy: The lowest level minus the mean of its multiplet, in eV; at most 0.
        reacting_bonds: The bonds that form or break at a saddle point.
        imaginary_frequency: The magnitude of ħω in eV at a saddle point; 0 at a minimum.
        imaginary_mode: [atom, 3] that mode's Cartesian direction, of unit length.
        deviation: The largest model deviation of any atom, in eV/Å.
        member_energies: The energy in eV by each committee member, minus the first member's.
        level: The level of theory of `energy`.
    """

    numbers: np.ndarray
    positions: np.ndarray
    bonds: tuple[tuple[int, int], ...]
    energy: float
    frequencies: np.ndarray
    rotors: tuple[HinderedRotor, ...] = ()
    symmetry_number: int = 1
    optical_isomers: int = 1
    multiplicity: int = 1
    electronic_levels: ElectronicLevels = ((1, 0.0),)
    spin_orbit_energy: float = 0.0
    reacting_bonds: tuple[tuple[int, int], ...] = ()
    imaginary_frequency: float = 0.0
    imaginary_mode: np.ndarray | None = None
    deviation: float = 0.0
    member_energies: tuple[float, ...] = (0.0,)
    level: str = "model"

    @property
    def atoms(self) -> Atoms:
        """A new ASE structure."""
        return Atoms(self.numbers, self.positions)

    @property
    def mass(self) -> float:
        """In amu."""
        return float(atomic_masses[self.numbers].sum())

    @cached_property
    def moments_of_inertia(self) -> np.ndarray:
        """In amu Å²: none for an atom, two for a linear molecule, otherwise three."""
        return compute_moments_of_inertia(self.numbers, self.positions)

    @property
    def zero_point_energy(self) -> float:
        """Of the vibrations and rotors, in eV."""
        return float(self.frequencies.sum() / 2 + sum(rotor.levels[0] for rotor in self.rotors))

    @property
    def ground_energy(self) -> float:
        """The lowest quantum state in eV: the origin of partition functions and state counts."""
        return self.energy + self.zero_point_energy + self.spin_orbit_energy

    def is_equivalent(self, other: "StationaryPoint") -> bool:
        """Return whether this point's rotors and optical isomers already account for `other`."""
        first, second = (
            RigidFrame(p.numbers, p.positions, p.bonds, [rotor.torsion for rotor in p.rotors])
            for p in (self, other)
        )
        return first.is_equivalent(second)
