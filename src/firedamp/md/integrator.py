"""The state of the velocity Verlet integrator, and its kick and drift."""

from typing import NamedTuple

import numpy as np
from ase import Atoms, units
from ase.constraints import FixAtoms

from firedamp.backends.jit import inline
from firedamp.backends.simd import pointer
from firedamp.utils.units import AMU, BOLTZMANN

# Indices into `IntegratorState.counters`. AWAITING_FORCES is 1 in a step that is half done.
STEP, AWAITING_FORCES = range(2)
# Indices into `IntegratorState.accumulators`: the kinetic energy (eV); the energy that the
# thermostat and changes of the cell have added (eV); the least interatomic distance so far (Å).
KINETIC_ENERGY, ADDED_ENERGY, CLOSEST_APPROACH = range(3)


class IntegratorState(NamedTuple):
    """Scalars that change are held in arrays, so that compiled code can update them in place."""

    timestep: float  # fs
    degrees_of_freedom: int  # as `count_degrees_of_freedom` gives them
    masses: np.ndarray  # [atom] eV fs²/Å²
    is_fixed: np.ndarray  # [atom] a fixed atom's velocity stays zero
    positions: np.ndarray  # [atom, 3] Å, never wrapped into the cell
    velocities: np.ndarray  # [atom, 3] Å/fs
    counters: np.ndarray  # [2] int64
    accumulators: np.ndarray  # [3]


def get_fixed_mask(atoms: Atoms) -> np.ndarray:
    """Return the mask [atom] of the atoms that a `FixAtoms` constraint of `atoms` holds."""
    is_fixed = np.zeros(len(atoms), bool)
    for constraint in atoms.constraints:
        if isinstance(constraint, FixAtoms):
            is_fixed[constraint.get_indices()] = True
    return is_fixed


def count_degrees_of_freedom(atoms: Atoms) -> int:
    """Return 3 for each free atom, less 3 for the total momentum if no atom is fixed."""
    return 3 * (len(atoms) - max(int(get_fixed_mask(atoms).sum()), 1))


def create_integrator_state(atoms: Atoms, timestep: float) -> IntegratorState:
    """Return the state at step 0, with copies of the arrays of `atoms` and `timestep` in fs."""
    masses, velocities = atoms.get_masses() * AMU, atoms.get_velocities() * units.fs
    is_fixed = get_fixed_mask(atoms)
    velocities[is_fixed] = 0.0
    return IntegratorState(
        timestep=timestep,
        degrees_of_freedom=count_degrees_of_freedom(atoms),
        masses=masses,
        is_fixed=is_fixed,
        positions=np.array(atoms.positions, order="C"),
        velocities=np.array(velocities, order="C"),
        counters=np.zeros(2, np.int64),
        accumulators=np.array([_compute_kinetic_energy(masses, velocities), 0.0, np.inf]),
    )


def get_integrator_arrays(integrator: IntegratorState) -> dict[str, np.ndarray]:
    """Return the arrays that a checkpoint stores, by their stored keys. They are not copies."""
    return {
        "positions": integrator.positions,
        "velocities": integrator.velocities,
        "clock": integrator.counters,
        "ledger": integrator.accumulators,
    }


def draw_thermal_velocities(atoms: Atoms, temperature: float, rng: np.random.Generator) -> None:
    """Give the free `atoms` Maxwell velocities at exactly `temperature` (K)."""
    masses = atoms.get_masses() * AMU
    atoms.set_velocities(rng.normal(size=(len(atoms), 3)) / np.sqrt(masses)[:, None])
    remove_net_momentum(atoms)
    target_energy = count_degrees_of_freedom(atoms) * BOLTZMANN * temperature / 2
    kinetic_energy = _compute_kinetic_energy(masses, atoms.get_velocities() * units.fs)
    atoms.set_momenta(atoms.get_momenta() * np.sqrt(target_energy / kinetic_energy))


def remove_net_momentum(atoms: Atoms) -> None:
    """Subtract the velocity of the centre of mass from those of `atoms`, unless any is fixed."""
    if get_fixed_mask(atoms).any():
        return
    velocities = atoms.get_velocities()
    atoms.set_velocities(velocities - np.average(velocities, axis=0, weights=atoms.get_masses()))


def _compute_kinetic_energy(masses: np.ndarray, velocities: np.ndarray) -> float:
    return float((masses[:, None] * velocities**2).sum() / 2)


@inline
def update_velocities(integrator: IntegratorState, forces: np.ndarray) -> None:
    """Half kick, in place: v += F Δt / 2m for `forces` [atom, 3] in eV/Å.

    It also updates the kinetic energy.
    """
    v, force, twice_kinetic_energy = pointer(integrator.velocities), pointer(forces), 0.0
    for atom, mass in enumerate(integrator.masses):
        if integrator.is_fixed[atom]:
            continue
        factor, x = 0.5 * integrator.timestep / mass, 3 * atom
        for index in range(x, x + 3):
            v[index] += factor * force[index]
        twice_kinetic_energy += mass * (v[x] ** 2 + v[x + 1] ** 2 + v[x + 2] ** 2)
    integrator.accumulators[KINETIC_ENERGY] = twice_kinetic_energy / 2


@inline
def update_positions(integrator: IntegratorState) -> None:
    """Drift, in place: x += v Δt."""
    positions, velocities = pointer(integrator.positions), pointer(integrator.velocities)
    for index in range(integrator.positions.size):
        positions[index] += integrator.timestep * velocities[index]
