"""The input and the result of `compute_reaction`, and the errors that it raises."""

from dataclasses import dataclass, field

import numpy as np

from firedamp.analysis.frame_sampler import EventFrames
from firedamp.utils.errors import CalculationError, FiredampError, InputError
from firedamp.utils.units import BOLTZMANN

UNCERTAINTY_TEMPERATURE = 1000.0  # K, at which `ReactionRate.uncertainty_factor` holds


class ReactionError(FiredampError):
    """A reaction has no computed rate constant. The message is a sentence with the cause."""


class NotElementaryError(ReactionError, InputError):
    """The reaction is not one elementary step."""


class SpinForbiddenError(ReactionError, InputError):
    """The reaction changes the total spin, so no rate follows from a single surface."""


class NoPathError(ReactionError, CalculationError):
    """Neither a saddle point nor a trajectory connects the reactants with the products."""


@dataclass(frozen=True)
class ReactionRequest:
    """One elementary step, without third bodies.

    Attributes:
        reactants: `Species.smiles` of each reactant molecule.
        products: `Species.smiles` of each product molecule.
        frames: The frames of an MD event in either direction, which give a further guess for a
            saddle point. The atom mapping is read from them.
    """

    reactants: tuple[str, ...]
    products: tuple[str, ...]
    frames: EventFrames | None = field(default=None, compare=False)

    def reverse(self) -> "ReactionRequest":
        """Return the step in the opposite direction."""
        return ReactionRequest(self.products, self.reactants, self.frames)


@dataclass(frozen=True, eq=False)
class ReactionChannel:
    """One symmetry-distinct saddle point of a `ReactionRate`, in that rate's direction.

    Energies are in eV, relative to the separated reactants.

    Attributes:
        numbers: [atom] atomic numbers.
        positions: [atom, 3] the saddle point, in Å.
        imaginary_mode: [atom, 3] unit Cartesian displacement towards the products.
        imaginary_wavenumber: The magnitude of the imaginary frequency, in cm⁻¹.
        broken_bonds: Pairs of atom indices.
        formed_bonds: Pairs of atom indices.
        barrier: The saddle point's energy with zero-point energies; negative if submerged.
        path_coordinates: [point] arc length in amu^½ Å, increasing, and 0 at the saddle point.
        path_energies: [point] potential energies along the path, without zero-point energies.
        rate_constants: [temperature] this channel's high-pressure k, in cm³, mol and s.
    """

    numbers: np.ndarray
    positions: np.ndarray
    imaginary_mode: np.ndarray
    imaginary_wavenumber: float
    broken_bonds: tuple[tuple[int, int], ...]
    formed_bonds: tuple[tuple[int, int], ...]
    barrier: float
    path_coordinates: np.ndarray
    path_energies: np.ndarray
    rate_constants: np.ndarray


@dataclass(frozen=True, eq=False)
class ReactionRate:
    """The rate constant of one step, in cm³, mol and s. Its order is `len(reactants)`.

    Attributes:
        reactants: SMILES strings, in the direction to which the rate constants refer.
        products: SMILES strings.
        temperatures: [temperature] in K.
        pressures: [pressure] in bar.
        rate_constants: [temperature, pressure].
        method: How it was computed, such as "variational TST".
        uncertainty_factor: The true k is expected between k / factor and k × factor, at
            `UNCERTAINTY_TEMPERATURE`.
        reaction_energy: Products minus reactants at 0 K with zero-point energies, in eV.
        deviation: The largest committee deviation at its stationary points, in eV/Å.
        high_pressure_limit: [temperature]; None if k does not depend on the pressure.
        low_pressure_limit: [temperature] k / [bath] at zero pressure, or None.
        efficiencies: Collision efficiency relative to the bath gas, by SMILES string.
        channels: The saddle points, the fastest first; empty for a step that has none.
        warnings: Sentences for the user, such as that the committee disagrees.
        barrier_uncertainty: In eV. It is the part of the uncertainty that depends on temperature.
    """

    reactants: tuple[str, ...]
    products: tuple[str, ...]
    temperatures: np.ndarray
    pressures: np.ndarray
    rate_constants: np.ndarray
    method: str
    uncertainty_factor: float
    reaction_energy: float
    deviation: float = 0.0
    high_pressure_limit: np.ndarray | None = None
    low_pressure_limit: np.ndarray | None = None
    efficiencies: dict[str, float] = field(default_factory=dict)
    channels: tuple[ReactionChannel, ...] = ()
    warnings: tuple[str, ...] = ()
    barrier_uncertainty: float = 0.0

    def compute_uncertainty_factors(self) -> np.ndarray:
        """Return the uncertainty factor at each of `temperatures`."""
        change = self.temperatures**-2.0 - UNCERTAINTY_TEMPERATURE**-2.0
        variances = np.log(self.uncertainty_factor) ** 2
        return np.exp(np.sqrt(variances + change * (self.barrier_uncertainty / BOLTZMANN) ** 2))
