"""Geometries at and near the minima and saddle points of random molecules and radicals."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from ase import Atoms, units
from scipy.optimize import minimize

from firedamp.active_learning.geometry_sources.inputs import (
    EnergyFunction,
    RejectedSample,
    SourceInputs,
    collect_samples,
)
from firedamp.active_learning.geometry_sources.molecule_enumeration import (
    MoleculeFamily,
    build_families,
    draw_molecule,
    draw_weighted,
)
from firedamp.active_learning.geometry_sources.reaction_templates import (
    TEMPLATES,
    DistanceRestraint,
    ReactionGuess,
)

_RELAXATION_STIFFNESS, _MD_STIFFNESS = 50.0, 25.0  # eV/Å², of the restraints
_HARMONIC_RANGE = 0.15  # Å; a restraint is linear beyond this, so a poor guess is not torn apart
_RELAXED_PROBABILITY = 0.8  # that the relaxed geometry is itself a sample
_THERMAL_SAMPLE_COUNT = 3  # from each relaxation, which costs more than all of them
_TEMPERATURE_RANGE = 250.0, 3500.0  # K
_TIMESTEP = 0.8 * units.fs
_STEP_COUNT_RANGE = 9, 22


def sample_stationary_points(
    inputs: SourceInputs, count: int, rng: np.random.Generator
) -> list[Atoms]:
    """Relax random molecules under the restraints of a reaction, and add thermal motion.

    Each cluster's `info` has the template as `kind`, and the parent's SMILES as `molecules`.
    """
    families = build_families(inputs.elements, inputs.species, inputs.max_atoms)
    weights = {name: family.weight for name, family in families.items()}
    return collect_samples(
        lambda: _sample_geometries(inputs, families[draw_weighted(weights, rng)], rng), count
    )


def compute_restrained_energy(
    compute_energy: EnergyFunction,
    restraints: Sequence[DistanceRestraint],
    stiffness: float,
    coordinates: np.ndarray,
) -> tuple[float, np.ndarray]:
    """Return the energy in eV with the restraints', and its gradient in the flat `coordinates`."""
    positions = coordinates.reshape(-1, 3)
    energy, forces = compute_energy(positions)
    gradient, max_force = -forces, stiffness * _HARMONIC_RANGE
    for first, second, target in restraints:
        vector = positions[first] - positions[second]
        distance = np.linalg.norm(vector)
        smoothed_excess = np.hypot(distance - target, _HARMONIC_RANGE)
        energy += max_force * smoothed_excess
        pair_gradient = max_force * (distance - target) / smoothed_excess * vector / distance
        gradient[first] += pair_gradient
        gradient[second] -= pair_gradient
    return energy, gradient.ravel()


def _sample_geometries(
    inputs: SourceInputs, family: MoleculeFamily, rng: np.random.Generator
) -> list[Atoms]:
    smiles = draw_molecule(family, rng)
    template = draw_weighted({name: entry.weight for name, entry in TEMPLATES.items()}, rng)
    guess = ReactionGuess(smiles, template, family, rng)
    atoms = guess.atoms
    if len(atoms) > inputs.max_atoms or family.required_element not in (None, *atoms.symbols):
        raise RejectedSample
    compute_energy = partial(
        compute_restrained_energy, inputs.create_energy_function(atoms), guess.restraints
    )
    coordinates = minimize(
        partial(compute_energy, _RELAXATION_STIFFNESS),
        rng.normal(atoms.positions.ravel(), 0.02),
        jac=True,
        method="L-BFGS-B",
        options={"maxfun": 60 if guess.restraints else 30, "gtol": 0.02, "ftol": 0},
    ).x
    samples = [coordinates] if rng.random() < _RELAXED_PROBABILITY else []
    masses = np.repeat(atoms.get_masses(), 3)
    log_temperatures = rng.uniform(*np.log(_TEMPERATURE_RANGE), size=_THERMAL_SAMPLE_COUNT)
    for temperature in np.exp(np.sort(log_temperatures)):
        # Up to half of the kinetic energy will turn into potential energy.
        velocities = rng.normal(0, np.sqrt(1.5 * units.kB * temperature / masses))
        for _ in range(rng.integers(*_STEP_COUNT_RANGE)):
            velocities -= _TIMESTEP * compute_energy(_MD_STIFFNESS, coordinates)[1] / masses
            coordinates = coordinates + _TIMESTEP * velocities
        samples.append(coordinates)
    info = {"kind": template, "molecules": smiles}
    return [
        Atoms(atoms.numbers, (positions - positions.mean(axis=0)).round(5), info=dict(info))
        for positions in np.reshape(samples, (-1, len(atoms), 3))
    ]
