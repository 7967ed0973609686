"""Runs a set of collisions of one pair of molecules, and records how each one ends."""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from firedamp.kinetics.trajectories.connectivity import (
    compute_contact_distances,
    find_bonds,
    identify_molecules,
    is_connected,
)
from firedamp.kinetics.trajectories.dividing_surface import (
    SEPARATION_GAP,
    CollisionPair,
    sample_inward_flux,
    select_gaps,
)
from firedamp.kinetics.trajectories.propagation import (
    TIMESTEP,
    PhasePoints,
    compute_distances,
    propagate_trajectories,
)

_CROSSINGS_PER_ROUND = 200  # at each temperature
_MAX_ROUNDS, _TARGET_CONTACT_COUNT = 6, 200
_MAX_APPROACH_TIME = 300.0  # fs
# Beyond this gap in Å, molecules have only thermal energy, which allows the longer time step in fs.
_INTERACTION_GAP, _APPROACH_TIMESTEP = 0.5, 1.0
_ASYMPTOTIC_GAP = 2.7  # Å beyond contact, where reactants no longer interact: C···H at 4.2 Å
# After contact: the duration in fs of each stage, and the most atoms, of all complexes, in it.
_STAGES = (100.0, 3000), (400.0, 640), (1500.0, 240)
_MIN_COMPLEX_COUNT = 16
_MIN_REACTING_FRACTION = 0.05  # if fewer react in a later stage, the rest are left to statistics
_REBOUND_TIME = 70.0  # fs, which includes the way out from contact to separation
_CHECK_INTERVAL = 4  # steps
_AVERAGING_TIME = 12.0  # fs, of the distances that define bonds; about one vibration of C-H


class Collision(NamedTuple):
    """One trajectory that came from separate reactants and brought two atoms into contact.

    Attributes:
        temperature_index: The index of its temperature.
        adduct: The SMILES string of the last molecule that held all the atoms; "" if none did.
        products: The sorted SMILES strings at its end, which is only `adduct` if that survived.
            It is empty in the rare case that the last geometry has no valid structure.
        lifetime: The time in fs from contact to its end.
        source: The index of the trajectory that gave its end. That is its own index, unless it
            was one of many long-lived complexes, of which only a sample is continued.
    """

    temperature_index: int
    adduct: str
    products: tuple[str, ...]
    lifetime: float
    source: int

    def is_rebound(self, reactants: tuple[str, ...]) -> bool:
        """Return whether it gave back `reactants` within about one vibration of the new bond."""
        return self.products == reactants and self.lifetime < _REBOUND_TIME


class CollisionBatch(NamedTuple):
    """An independent sample of the collisions of one pair.

    Attributes:
        collisions: Those that reached contact.
        weights: [temperature] what one collision adds to a rate constant, in Å³/fs per pair of
            molecules, without symmetry and electronic factors.
    """

    collisions: list[Collision]
    weights: np.ndarray


def run_collisions(pair: CollisionPair, rng: np.random.Generator) -> CollisionBatch:
    """Return a sample of the collisions of `pair`, at each of its temperatures.

    Each passage from reactants to contact is counted at its last inward crossing of a dividing
    surface, so the result is exact for any surface.
    """
    gaps = select_gaps(pair, rng)
    samples = [_sample_contacts(pair, gaps, 1, rng)]
    # The other rounds run as one batch, since the last few trajectories of each cost the most.
    expected_round_count = math.ceil(_TARGET_CONTACT_COUNT / max(len(samples[0].indices), 1))
    round_count = min(expected_round_count, _MAX_ROUNDS)
    if round_count > 1:
        samples.append(_sample_contacts(pair, gaps, round_count - 1, rng))
    states, indices, fluxes = zip(*samples, strict=True)
    weights = np.sum(fluxes, axis=0) / (_CROSSINGS_PER_ROUND * round_count**2)
    collisions = _follow_complexes(pair, _concatenate(states), np.concatenate(indices))
    return CollisionBatch(collisions, weights)


class _ContactSample(NamedTuple):
    """The trajectories of one or more rounds that reached contact."""

    states: PhasePoints
    indices: np.ndarray  # [trajectory] of the temperature
    flux_sums: np.ndarray  # [temperature] Å³/fs, over the rounds


def _sample_contacts(
    pair: CollisionPair, gaps: np.ndarray, round_count: int, rng: np.random.Generator
) -> _ContactSample:
    count = round_count * _CROSSINGS_PER_ROUND
    crossings, fluxes = zip(
        *(sample_inward_flux(pair, index, gap, count, rng) for index, gap in enumerate(gaps)),
        strict=True,
    )
    indices = np.repeat(np.arange(len(gaps)), count)
    accepted, states = _find_contacts(pair, _concatenate(crossings), gaps[indices])
    return _ContactSample(states, indices[accepted], round_count * np.array(fluxes))


def _concatenate(batches: list[PhasePoints] | tuple[PhasePoints, ...]) -> PhasePoints:
    return PhasePoints(*map(np.concatenate, zip(*batches, strict=True)))


def _find_contacts(
    pair: CollisionPair, crossings: PhasePoints, gaps: np.ndarray
) -> tuple[np.ndarray, PhasePoints]:
    """Return the indices of the `crossings` that count, and their states at contact.

    Forwards in time, such a trajectory reaches contact before it crosses its surface again.
    Backwards, it separates without a contact.
    """

    def propagate_between(
        start: PhasePoints, min_gap: float, max_gaps: np.ndarray, timestep: float
    ) -> tuple[PhasePoints, np.ndarray]:
        def is_outside(indices: np.ndarray, positions: np.ndarray) -> np.ndarray:
            smallest = pair.compute_gaps(positions).min(axis=1)
            return (smallest < min_gap) | (smallest > max_gaps[indices])

        end, _ = propagate_trajectories(
            pair.compute_forces, pair.masses, start, _MAX_APPROACH_TIME, is_outside, 1, timestep
        )
        return end, pair.compute_gaps(end.positions).min(axis=1)

    end, final_gaps = propagate_between(crossings, _INTERACTION_GAP, gaps, _APPROACH_TIMESTEP)
    is_near = final_gaps < _INTERACTION_GAP
    (end.positions[is_near], end.velocities[is_near]), final_gaps[is_near] = propagate_between(
        end.select(is_near), 0, gaps[is_near], TIMESTEP
    )
    accepted = np.flatnonzero(final_gaps <= gaps)  # with those that are still inside
    reversed_start = PhasePoints(crossings.positions[accepted], -crossings.velocities[accepted])
    asymptotes = np.full(len(accepted), _ASYMPTOTIC_GAP)
    _, initial_gaps = propagate_between(reversed_start, 0, asymptotes, _APPROACH_TIMESTEP)
    accepted = accepted[initial_gaps >= 0]
    return accepted, end.select(accepted)


def _follow_complexes(
    pair: CollisionPair, states: PhasePoints, temperature_indices: np.ndarray
) -> list[Collision]:
    """Continue from contact until the products are apart, with fewer complexes in each stage."""
    count = len(temperature_indices)
    adducts = _identify_contact_adducts(pair, states.positions)
    products: list[tuple[str, ...]] = [()] * count
    lifetimes, sources, running = np.zeros(count), np.arange(count), np.arange(count)
    for stage, (duration, atom_count) in enumerate(_STAGES):
        capacity = max(atom_count // len(pair.numbers), _MIN_COMPLEX_COUNT)
        strata = defaultdict(list)
        for index in running:
            strata[temperature_indices[index], adducts[index]].append(index)
        for members in strata.values():
            retained = members[: -(-capacity * len(members) // len(running))]
            for position, index in enumerate(members):
                sources[sources == index] = retained[position % len(retained)]
        running = running[sources[running] == running]
        end, end_times, bonds = _propagate_complexes(pair, states.select(running), duration)
        states.positions[running], states.velocities[running] = end
        lifetimes[running] += np.minimum(end_times, duration)
        for index, matrix in zip(running, bonds, strict=True):
            products[index] = identify_molecules(pair.numbers, matrix)
            if len(products[index]) == 1:
                adducts[index] = products[index][0]
        reactants = identify_molecules(pair.numbers, pair.bonds)
        reaction_count = sum(products[index] != reactants for index in running[end_times < np.inf])
        running = running[np.isinf(end_times)]
        if stage and reaction_count < _MIN_REACTING_FRACTION * len(running):
            break
    return [
        Collision(index, adducts[source], products[source], float(lifetimes[source]), source)
        for index, source in zip(temperature_indices.tolist(), sources.tolist(), strict=True)
    ]


def _identify_contact_adducts(pair: CollisionPair, positions: np.ndarray) -> list[str]:
    """Return the molecule that each contact makes by adding one bond, or "" if it makes none."""
    gaps, adducts = pair.compute_gaps(positions), []
    for first, second, gap in zip(
        *pair.get_atom_indices(gaps.argmin(axis=1)), gaps.min(axis=1), strict=True
    ):
        bonds = pair.bonds.copy()
        bonds[first, second] = bonds[second, first] = gap < 0
        molecules = identify_molecules(pair.numbers, bonds)
        adducts.append(molecules[0] if len(molecules) == 1 else "")
    return adducts


def _propagate_complexes(
    pair: CollisionPair, start: PhasePoints, duration: float
) -> tuple[PhasePoints, np.ndarray, np.ndarray]:
    """Return the final states, the times at which they fell apart, and their bond matrices."""
    separations = compute_contact_distances(pair.numbers) + SEPARATION_GAP
    mean_distances = compute_distances(start.positions, start.positions)
    mixing = _CHECK_INTERVAL * TIMESTEP / _AVERAGING_TIME

    def is_apart(indices: np.ndarray, positions: np.ndarray) -> np.ndarray:
        distances = compute_distances(positions, positions)
        mean_distances[indices] += mixing * (distances - mean_distances[indices])
        return ~is_connected(distances < separations)

    end, end_times = propagate_trajectories(
        pair.compute_forces, pair.masses, start, duration, is_apart, _CHECK_INTERVAL
    )
    is_near = compute_distances(end.positions, end.positions) < separations
    return end, end_times, find_bonds(pair.numbers, np.where(is_near, mean_distances, np.inf))
