"""Packing flexible molecules into a periodic cell, at any density and around any solid.

The molecules start as random coils at random positions. A soft force field then pushes them apart
while springs hold their bonds and angles: the push-off of Auhl et al. (J. Chem. Phys. 119, 12718,
2003). In the *coarse* stage hydrogen is ignored and each ring system is one sphere, so that chains
can slide past each other and none stays inside a ring. The *atomic* stage has all atoms. Both are
repeated for the rings and atoms that are still in conflict.
"""

from typing import NamedTuple

import numpy as np
from ase import Atoms
from scipy import sparse

from firedamp.chemistry.free_volume import FreeVolume
from firedamp.chemistry.packing_forces import add_pair_forces, add_volume_forces
from firedamp.chemistry.packing_restraints import (
    BOND_STIFFNESS,
    compute_volumes,
    create_restraints,
    get_clearances,
)
from firedamp.chemistry.topology import MoleculeTopology, create_adjacency
from firedamp.geometry.atoms_factory import create_atoms_unchecked
from firedamp.geometry.neighbours import find_pairs

_MAX_ATTEMPTS, _MAX_PLACEMENT_TRIALS = 8, 100
_COARSE_STEPS, _ATOMIC_STEPS, _MIN_SEARCH_INTERVAL = 160, 80, 8
# Å that are added to the clearances, in the coarse stage and in successive atomic stages.
_COARSE_MARGIN, _ATOMIC_MARGINS = 0.6, (0.3, 0.2, 0.15, 0.1, 0.1)
_SPHERE_MARGIN, _MAX_SPHERE_RADIUS = 1.5, 9.0  # Å beyond the outermost ring atom; Å in all
_SKIN, _MAX_STEP, _KICK = 0.8, 0.25, 0.4  # Å
_MOMENTUM = 0.99
_BASE_STIFFNESS = 14.0  # added to that of an atom's springs; a diatomic is unstable below 6
# Å, for successive attempts: the errors of a 1,2 and a 1,3 distance, and the overlaps of a pair
# with and without hydrogen. A crowded molecule, such as polyisobutylene, needs the later rows.
_TOLERANCES = (0.05, 0.12, 0.0, 0.0), (0.06, 0.2, 0.1, 0.05), (0.08, 0.3, 0.2, 0.09)
_MIN_CHIRAL_VOLUME = 1.0  # Å³; a tetrahedral carbon has at least that


class _Sites(NamedTuple):
    """The centres of repulsion of a stage."""

    weights: sparse.csr_array | None  # [site, atom] gives their positions; None if they are atoms
    radii: np.ndarray  # [site] Å
    is_mobile: np.ndarray  # [site]
    excluded_keys: np.ndarray  # sorted, first site * site count + second site


def pack_flexible_molecules(
    molecules: list[tuple[MoleculeTopology, int]],
    cell: np.ndarray,
    rng: np.random.Generator,
    free_volume: FreeVolume | None = None,
) -> np.ndarray | None:
    """Return positions [atom, 3] in Å with whole molecules, or None if they do not fit.

    Within `_TOLERANCES`, no atoms overlap and no bond is strained. No stereocentre is inverted, and
    no ring is threaded.

    Args:
        molecules: Each molecule, with the number of its copies.
        cell: [3, 3] periodic vectors in Å.
        rng: The source of the conformers, positions and orientations.
        free_volume: The space that a solid in `cell` leaves; None for an empty cell.
    """
    return _Packer(molecules, cell, rng, free_volume).pack_molecules()


class _Packer:
    """The atoms of the molecules come first, and those of the solid after them."""

    def __init__(
        self,
        molecules: list[tuple[MoleculeTopology, int]],
        cell: np.ndarray,
        rng: np.random.Generator,
        free_volume: FreeVolume | None,
    ) -> None:
        self._molecules, self._cell = molecules, cell
        self._rng, self._free_volume = rng, free_volume
        self._restraints = restraints = create_restraints(molecules)
        solid = free_volume.solid if free_volume else Atoms()
        self._mobile_count = len(restraints.numbers)
        self._numbers = np.append(restraints.numbers, solid.numbers)
        self._positions = np.concatenate([np.zeros((self._mobile_count, 3)), solid.positions])
        self._velocities = np.zeros_like(self._positions)
        self._is_mobile = np.arange(len(self._numbers)) < self._mobile_count
        self._ring_systems = np.append(restraints.ring_systems, np.full(len(solid), -1))
        self._exclusions = create_adjacency(restraints.pairs, len(self._numbers))
        self._atomic_sites = _Sites(
            None, get_clearances(self._numbers), self._is_mobile, _list_keys(self._exclusions)
        )
        # A step is the force over the atom's total stiffness, which keeps every mode stable.
        stiffnesses = restraints.parameters[:, 1].repeat(2)
        totals = np.bincount(restraints.pairs.ravel(), stiffnesses, len(self._numbers))
        self._mobilities = (self._is_mobile / (totals + _BASE_STIFFNESS))[:, None]

    def pack_molecules(self) -> np.ndarray | None:
        is_in_conflict = self._is_mobile.copy()
        self._place_molecules(is_in_conflict)
        for attempt in range(_MAX_ATTEMPTS):
            tolerances = _TOLERANCES[min(attempt, len(_TOLERANCES) - 1)]
            self._relax_positions(self._create_coarse_sites(is_in_conflict), _COARSE_STEPS)
            for margin in _ATOMIC_MARGINS:
                sites = self._atomic_sites._replace(radii=self._atomic_sites.radii + margin)
                self._relax_positions(sites, _ATOMIC_STEPS)
                is_in_conflict, is_in_solid = self._find_conflicts(tolerances)
                if not is_in_conflict.any():
                    return self._positions[: self._mobile_count]
            if is_in_conflict.sum() > self._mobile_count / 2:
                return None
            self._place_molecules(is_in_solid)
            self._positions[is_in_conflict] += self._rng.normal(0, _KICK, (is_in_conflict.sum(), 3))
        return None

    def _place_molecules(self, is_selected: np.ndarray) -> None:
        """Draw each molecule that has an atom in the mask `is_selected` [atom] anew."""
        start = 0
        for topology, count in self._molecules:
            stop = start + count * len(topology.atoms)
            positions = self._positions[start:stop].reshape(count, -1, 3)  # a view
            is_molecule_selected = is_selected[start:stop].reshape(count, -1).any(axis=1)
            blocked_counts = np.where(is_molecule_selected, np.inf, 0)
            for _ in range(_MAX_PLACEMENT_TRIALS):
                if not len(indices := np.flatnonzero(blocked_counts)):
                    break
                trials, trial_counts = self._draw_molecules(topology, len(indices))
                is_better = trial_counts < blocked_counts[indices]
                positions[indices[is_better]] = trials[is_better]
                blocked_counts[indices[is_better]] = trial_counts[is_better]
            start = stop

    def _draw_molecules(
        self, topology: MoleculeTopology, count: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return positions [count, atom, 3], and how many atoms of each are in the solid."""
        conformers = topology.draw_conformers(count, self._rng)
        if self._free_volume is None:
            return conformers + self._rng.random((count, 1, 3)) @ self._cell, np.zeros(count)
        positions = conformers + self._free_volume.draw_points(count, self._rng)[:, None]
        return positions, (~self._free_volume.contains(positions)).sum(axis=1)

    def _create_coarse_sites(self, is_in_conflict: np.ndarray) -> _Sites:
        """Return the heavy atoms, with one sphere for each ring system that is in conflict."""
        systems, atom_count = self._ring_systems, len(self._numbers)
        is_in_sphere = (systems >= 0) & np.isin(systems, systems[is_in_conflict])
        atoms = np.flatnonzero(is_in_sphere | (self._numbers > 1) | ~self._is_mobile)
        keys = np.where(is_in_sphere, atom_count + systems, np.arange(atom_count))[atoms]
        _, firsts, sites, sizes = np.unique(keys, True, True, True)
        weights = sparse.csr_array((1 / sizes[sites], (sites, atoms)), (len(sizes), atom_count))
        offsets = self._positions[atoms] - (weights @ self._positions)[sites]
        reaches = np.linalg.norm(offsets, axis=1) + _SPHERE_MARGIN
        radii = self._atomic_sites.radii[atoms[firsts]] + _COARSE_MARGIN
        np.maximum.at(radii, sites, reaches.clip(max=_MAX_SPHERE_RADIUS))
        excluded_keys = _list_keys(weights @ self._exclusions @ weights.T)
        return _Sites(weights, radii, self._is_mobile[atoms[firsts]], excluded_keys)

    def _find_contacts(self, sites: _Sites, skin: float) -> tuple[np.ndarray, np.ndarray]:
        """Return the arguments of `add_pair_forces` for the sites within `skin` Å of touching."""
        if not len(sites.radii):  # hydrogen alone has no coarse sites
            return np.zeros((0, 2), int), np.zeros((0, 6))
        positions = self._positions if sites.weights is None else sites.weights @ self._positions
        frame = create_atoms_unchecked(np.ones(len(positions), int), positions)
        frame.cell, frame.pbc = self._cell, True
        first, second, vectors = find_pairs(frame, 2 * sites.radii.max() + skin)
        lengths = sites.radii[first] + sites.radii[second]
        is_close = np.einsum("px,px->p", vectors, vectors) < (lengths + skin) ** 2
        rows = np.flatnonzero(is_close & (first < second))
        rows = rows[sites.is_mobile[first[rows]] | sites.is_mobile[second[rows]]]
        first, second = first[rows].astype(int), second[rows].astype(int)
        shifts = vectors[rows] - positions[second] + positions[first]
        images = np.rint(shifts @ np.linalg.inv(self._cell))
        keys, excluded_keys = first * len(positions) + second, sites.excluded_keys
        is_kept = images.any(axis=1) | (excluded_keys[excluded_keys.searchsorted(keys)] != keys)
        parameters = np.zeros((len(rows), 6))
        parameters[:, 0], parameters[:, 1], parameters[:, 3:] = (
            lengths[rows],
            1,
            images @ self._cell,
        )
        return np.column_stack([first, second])[is_kept], parameters[is_kept]

    def _relax_positions(self, sites: _Sites, step_count: int) -> None:
        """Nesterov's accelerated gradient descent, which damps the stiff modes most."""
        positions, restraints, weights = self._positions, self._restraints, sites.weights
        velocities, transposed = self._velocities, None if weights is None else weights.T
        origins = np.full_like(positions, np.inf)  # at the last search
        for step in range(step_count):
            if step % _MIN_SEARCH_INTERVAL == 0 and abs(positions - origins).max() > _SKIN / 2:
                contacts, origins = self._find_contacts(sites, _SKIN), positions.copy()
            forces = np.zeros((len(sites.radii), 3))
            site_positions = positions if weights is None else weights @ positions
            add_pair_forces(site_positions, *contacts, forces)
            forces = forces if transposed is None else transposed @ forces
            add_pair_forces(positions, restraints.pairs, restraints.parameters, forces)
            add_volume_forces(positions, restraints.centres, restraints.centre_parameters, forces)
            forces *= self._mobilities
            velocities += forces
            velocities *= _MOMENTUM
            positions += forces + velocities.clip(-_MAX_STEP, _MAX_STEP, out=velocities)

    def _find_conflicts(self, tolerances: tuple[float, ...]) -> tuple[np.ndarray, np.ndarray]:
        """Return masks [atom] of the mobile atoms in any conflict, and in one with the solid."""
        positions, restraints = self._positions, self._restraints
        is_in_conflict, is_in_solid = np.zeros((2, len(positions)), bool)
        pairs, parameters = self._find_contacts(self._atomic_sites, 0.0)
        distances = np.linalg.norm(
            np.diff(positions[pairs], axis=1)[:, 0] + parameters[:, 3:], axis=1
        )
        has_hydrogen = (self._numbers[pairs] == 1).any(axis=1)
        overlaps = pairs[parameters[:, 0] - distances > np.where(has_hydrogen, *tolerances[2:])]
        is_in_conflict[overlaps] = True
        is_in_solid[overlaps[~self._is_mobile[overlaps[:, 1]], 0]] = True
        lengths = np.linalg.norm(np.diff(positions[restraints.pairs], axis=1)[:, 0], axis=1)
        rest_lengths, _, stiffnesses = restraints.parameters[:, :3].T
        limits = np.where(stiffnesses == BOND_STIFFNESS, *tolerances[:2])
        is_strained = (stiffnesses >= BOND_STIFFNESS / 2) & ~(abs(lengths - rest_lengths) < limits)
        is_in_conflict[restraints.pairs[is_strained]] = True
        rest_volumes = restraints.centre_parameters[:, 0]
        is_inverted = compute_volumes(positions, restraints.centres) * rest_volumes < 0
        is_chiral = abs(rest_volumes) > _MIN_CHIRAL_VOLUME
        is_in_conflict[restraints.centres[is_inverted & is_chiral]] = True
        is_in_conflict[restraints.find_threaded_atoms(positions, self._cell)] = True
        return is_in_conflict & self._is_mobile, is_in_solid


def _list_keys(matrix: sparse.sparray) -> np.ndarray:
    """Return the sorted flat indices of the entries, and a last one that exceeds all."""
    rows, columns = matrix.nonzero()
    return np.append(np.sort(rows.astype(int) * matrix.shape[0] + columns), matrix.shape[0] ** 2)
