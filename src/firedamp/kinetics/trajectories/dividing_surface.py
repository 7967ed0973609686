"""The thermal flux of a pair of molecules through a surface that surrounds their contact.

The surface is where the closest two atoms of different molecules are a given gap short of forming
a bond. It is a union of spheres, one for each pair of atoms. The flux through a sphere of radius d
is 4π d² √(kT / 2πμ) times the mean Boltzmann factor of the interaction on it, where μ is the
reduced mass of the two atoms. That holds for flexible, rotating molecules.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import block_diag
from scipy.spatial.transform import Rotation

from firedamp.kinetics.trajectories.connectivity import compute_contact_distances
from firedamp.kinetics.trajectories.propagation import (
    ForceFunction,
    PhasePoints,
    compute_distances,
    draw_velocities,
)
from firedamp.kinetics.trajectories.thermal_sampling import ThermalEnsemble, get_masses
from firedamp.utils.units import BOLTZMANN

# Å. With this gap two molecules are apart: it puts C···H at 3.6 Å, and C···C at 4.0 Å.
SEPARATION_GAP = 2.1
_TRIAL_GAPS = 0.6, 0.9, 1.2, 1.5, 1.8, SEPARATION_GAP
_PILOT_SAMPLE_COUNT = 500
_SAMPLES_PER_TRAJECTORY = 4  # a sample costs one evaluation, and a trajectory about a hundred


@dataclass(frozen=True)
class CollisionPair:
    """Two thermal molecules, whose atoms are numbered consecutively.

    Attributes:
        compute_forces: The potential of all atoms.
        first: The geometries of the first molecule.
        second: Those of the second.
        temperatures: [temperature] those of both ensembles, in K.
    """

    compute_forces: ForceFunction
    first: ThermalEnsemble
    second: ThermalEnsemble
    temperatures: np.ndarray

    @cached_property
    def numbers(self) -> np.ndarray:
        """The atomic numbers [atom]."""
        return np.concatenate([self.first.numbers, self.second.numbers])

    @cached_property
    def masses(self) -> np.ndarray:
        """The masses [atom] in eV fs²/Å²."""
        return get_masses(self.numbers)

    @cached_property
    def bonds(self) -> np.ndarray:
        """The bond matrix [atom, atom] of the separate molecules."""
        return block_diag(self.first.bonds, self.second.bonds)

    @cached_property
    def contact_distances(self) -> np.ndarray:
        """The distances [first's atom, second's atom] in Å at which a bond forms."""
        split = len(self.first.numbers)
        return compute_contact_distances(self.numbers)[:split, split:]

    def compute_gaps(self, positions: np.ndarray) -> np.ndarray:
        """Return the distances [batch, pair] between the molecules beyond contact, in Å."""
        split = len(self.first.numbers)
        distances = compute_distances(positions[:, :split], positions[:, split:])
        return (distances - self.contact_distances).reshape(-1, self.contact_distances.size)

    def get_atom_indices(self, pair_indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the two atoms of each of `pair_indices`, the columns of `compute_gaps`."""
        first, second = np.divmod(pair_indices, len(self.second.numbers))
        return first, second + len(self.first.numbers)


@dataclass(frozen=True)
class _SurfaceSamples:
    """Geometries on the surface, drawn as if the molecules did not interact."""

    positions: np.ndarray  # [sample, atom, 3] Å
    pair_indices: np.ndarray  # [sample] the pair whose sphere it lies on
    interaction_energies: np.ndarray  # [sample] eV
    free_flux: float  # Å³/fs without the interaction, divided by √(kT / eV)

    def compute_fluxes(self, thermal_energy: float) -> np.ndarray:
        """Return each sample's estimate [sample] of the flux in Å³/fs, for kT in eV."""
        factors = np.exp(-self.interaction_energies / thermal_energy)
        return self.free_flux * np.sqrt(thermal_energy) * factors


def select_gaps(pair: CollisionPair, rng: np.random.Generator) -> np.ndarray:
    """Return the gap [temperature] in Å of the surface with the least root-mean-square flux.

    Rate constants do not depend on the gap, but their cost does: the least flux wastes the fewest
    trajectories, and the square avoids a surface whose flux rests on a few attractive samples.
    """
    middle = len(pair.temperatures) // 2
    pilots = [_sample_surface(pair, middle, gap, _PILOT_SAMPLE_COUNT, rng) for gap in _TRIAL_GAPS]
    norms = [
        [np.mean(pilot.compute_fluxes(BOLTZMANN * temperature) ** 2) for pilot in pilots]
        for temperature in pair.temperatures
    ]
    return np.take(_TRIAL_GAPS, np.argmin(norms, axis=1))


def sample_inward_flux(
    pair: CollisionPair, temperature_index: int, gap: float, count: int, rng: np.random.Generator
) -> tuple[PhasePoints, float]:
    """Return `count` equally probable inward crossings of a surface, and its flux in Å³/fs."""
    thermal_energy = BOLTZMANN * pair.temperatures[temperature_index]
    samples = _sample_surface(pair, temperature_index, gap, _SAMPLES_PER_TRAJECTORY * count, rng)
    fluxes = samples.compute_fluxes(thermal_energy)
    quantiles = (np.arange(count) + rng.random()) / count  # systematic resampling
    selected = np.searchsorted(fluxes.cumsum(), quantiles * fluxes.sum())
    positions, rows = samples.positions[selected], np.arange(count)
    first, second = pair.get_atom_indices(samples.pair_indices[selected])
    normals = positions[rows, second] - positions[rows, first]
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)

    # Replace the two atoms' relative normal velocity by a flux-weighted one, at constant momentum.
    velocities = draw_velocities(pair.masses, np.full(count, thermal_energy), rng)
    reduced_masses = 1 / (1 / pair.masses[first] + 1 / pair.masses[second])
    speeds = rng.rayleigh(np.sqrt(thermal_energy / reduced_masses))
    current = np.einsum("bx,bx->b", velocities[rows, second] - velocities[rows, first], normals)
    impulses = (reduced_masses * (speeds + current))[:, None] * normals
    velocities[rows, first] += impulses / pair.masses[first, None]
    velocities[rows, second] -= impulses / pair.masses[second, None]
    velocities -= np.average(velocities, axis=1, weights=pair.masses)[:, None]
    return PhasePoints(positions, velocities), float(fluxes.mean())


def _sample_surface(
    pair: CollisionPair, temperature_index: int, gap: float, count: int, rng: np.random.Generator
) -> _SurfaceSamples:
    """Return at least `count` samples on the parts of the spheres that no other sphere covers."""
    radii = pair.contact_distances.ravel() + gap
    first, second = pair.get_atom_indices(np.arange(len(radii)))
    inverse_masses = 1 / pair.masses[first] + 1 / pair.masses[second]
    sphere_fluxes = 4 * np.pi * radii**2 * np.sqrt(inverse_masses / (2 * np.pi))
    rows, split = np.arange(count), len(pair.first.numbers)
    parts: list[list[np.ndarray]] = []
    while sum(len(part[0]) for part in parts) < count:
        pair_indices = rng.choice(len(radii), count, p=sphere_fluxes / sphere_fluxes.sum())
        first_positions, first_energies = _draw_geometries(
            pair.first, temperature_index, count, rng
        )
        second_positions, second_energies = _draw_geometries(
            pair.second, temperature_index, count, rng
        )
        positions = np.concatenate([first_positions, second_positions], axis=1)
        shifts = positions[rows, first[pair_indices]] - positions[rows, second[pair_indices]]
        shifts[:, 0] += radii[pair_indices]
        positions[:, split:] += shifts[:, None]
        is_exposed = pair.compute_gaps(positions).argmin(axis=1) == pair_indices
        separate_energies = first_energies + second_energies
        parts.append([array[is_exposed] for array in (positions, pair_indices, separate_energies)])
    positions, pair_indices, separate_energies = map(np.concatenate, zip(*parts, strict=True))
    return _SurfaceSamples(
        positions,
        pair_indices,
        pair.compute_forces(positions)[0] - separate_energies,
        sphere_fluxes.sum() * len(positions) / (count * len(parts)),
    )


def _draw_geometries(
    ensemble: ThermalEnsemble, temperature_index: int, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return randomly oriented geometries [count, atom, 3], and their energies."""
    indices = rng.integers(ensemble.energies.shape[1], size=count)
    rotations = Rotation.random(count, rng=rng).as_matrix()
    positions = ensemble.positions[temperature_index, indices] @ rotations
    return positions, ensemble.energies[temperature_index, indices]
