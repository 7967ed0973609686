"""Initial guesses for a cluster's orbitals, from those of its neutral fragments."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.spatial.distance import cdist

from firedamp.labelling.kohn_sham import KohnSham
from firedamp.labelling.orbital_optimizer import SpinState

_MAX_UNPAIRING_GAP = 0.165  # Hartree; two more electrons may unpair across a smaller gap
_DEGENERACY_GAP = 0.11  # Hartree; closer orbitals count as degenerate
# In radians, between degenerate orbitals. A symmetric initial guess would be a saddle point.
_SYMMETRY_BREAKING_ANGLE = 0.64
# Fractions of `mixing` for the highest paired orbitals. The very highest may have the wrong
# symmetry to unpair, as in ozone, and the minimisation would then keep the shell closed.
_MIXING_WEIGHTS = 1.0, 0.5, 0.5
_MAX_PARTNER_DISTANCE = 3.6  # Å; closer radicals of opposite spin may have begun to bond
_SPIN_TOLERANCE = 0.35  # electrons


class FragmentOrbitals:
    """A molecule's orbitals, from its block of the Fock matrix of superposed atoms.

    A *spin* is the number of α electrons minus the number of β.

    Args:
        system: The whole cluster.
        fock: [function, function] from `compute_atomic_fock`.
        atoms: The indices of the molecule's atoms.

    Attributes:
        functions: The indices of its basis functions.
        block: The index of its block in a matrix [function, function].
        electron_count: Of the neutral molecule.
        max_spin: The highest spin that its orbital gaps make plausible.
    """

    def __init__(self, system: KohnSham, fock: np.ndarray, atoms: tuple[int, ...]) -> None:
        self._fock, self._positions = fock, system.atoms.positions[list(atoms)]
        self.functions = np.flatnonzero(np.isin(system.function_atoms, atoms))
        self.block = np.ix_(self.functions, self.functions)
        energies, self._orbitals = np.linalg.eigh(fock[self.block])
        self._energies = energies
        self.electron_count = int(system.atoms.numbers[list(atoms)].sum())
        self.max_spin = self.electron_count % 2
        while True:
            alpha, beta = self._count_electrons(self.max_spin)
            can_unpair = beta > 0 and alpha < len(self._energies)
            if not can_unpair or energies[alpha] - energies[beta - 1] > _MAX_UNPAIRING_GAP:
                break
            self.max_spin += 2
        self._open_shell = np.zeros(0, int)  # the singly occupied orbitals and degenerate ones
        if alpha > beta:
            lowest = energies[beta] - _DEGENERACY_GAP
            highest = energies[alpha - 1] + _DEGENERACY_GAP
            self._open_shell = np.flatnonzero((energies > lowest) & (energies < highest))

    def find_partners(self, spins: Mapping["FragmentOrbitals", int]) -> list["FragmentOrbitals"]:
        """Return the nearby radicals of opposite spin that this one could bond with.

        There are none unless its unpaired electrons can reorient among degenerate orbitals (OH).
        """
        if not 0 < abs(spins[self]) == self.max_spin < len(self._open_shell):
            return []
        opposite = (other for other, spin in spins.items() if spin * spins[self] < 0)
        return [
            other
            for other in opposite
            if cdist(self._positions, other._positions).min() < _MAX_PARTNER_DISTANCE
        ]

    def compute_densities(
        self, spin: int, mixing: float, partners: Sequence["FragmentOrbitals"]
    ) -> np.ndarray:
        """Return the α and β density matrices [2, function, function] of this fragment's block.

        Args:
            spin: Below `max_spin`, the frontier orbitals are mixed to break the spin symmetry.
            mixing: The angle of that mixing, in radians.
            partners: The radicals to orient the unpaired electrons towards.
        """
        counts = self._count_electrons(abs(spin))
        initial = self._orient_towards(partners, counts[1]) if partners else self._orbitals
        spin_orbitals = initial.copy(), initial.copy()
        for sign, orbitals, count in zip((1, -1), spin_orbitals, counts, strict=True):
            if abs(spin) < self.max_spin:
                for depth, weight in enumerate(_MIXING_WEIGHTS[: counts[1]], start=1):
                    _rotate_pair(orbitals, counts[1] - depth, counts[0], sign * mixing * weight)
            if abs(spin) < self.max_spin or partners:
                continue
            for lower, upper in (count - 1, count), (count - 1, count + 1), (count - 2, count):
                exists = lower >= 0 and upper < len(self._energies)
                if exists and self._energies[upper] - self._energies[lower] < _DEGENERACY_GAP:
                    _rotate_pair(orbitals, lower, upper, _SYMMETRY_BREAKING_ANGLE)
        densities = [
            c[:, :count] @ c[:, :count].T for c, count in zip(spin_orbitals, counts, strict=True)
        ]
        return np.array(densities if spin >= 0 else densities[::-1])

    def _orient_towards(
        self, partners: Sequence["FragmentOrbitals"], paired_count: int
    ) -> np.ndarray:
        """Return orbitals whose singly occupied ones couple most to the partners' open shells."""
        shell = self._orbitals[:, self._open_shell]
        targets = [
            self._fock[np.ix_(self.functions, other.functions)]
            @ other._orbitals[:, other._open_shell]
            for other in partners
        ]
        axes = np.linalg.svd(shell.T @ np.hstack(targets))[0]
        unpaired, others = np.split(axes, [self.max_spin], axis=1)
        others = others @ np.linalg.eigh(others.T * self._energies[self._open_shell] @ others)[1]
        doubly_occupied, virtual = np.split(others, [paired_count - self._open_shell[0]], axis=1)
        orbitals = self._orbitals.copy()
        orbitals[:, self._open_shell] = shell @ np.hstack([doubly_occupied, unpaired, virtual])
        return orbitals

    def _count_electrons(self, spin: int) -> tuple[int, int]:
        return (self.electron_count + spin) // 2, (self.electron_count - spin) // 2


def _rotate_pair(orbitals: np.ndarray, first: int, second: int, angle: float) -> None:
    cosine, sine = np.cos(angle), np.sin(angle)
    orbitals[:, [first, second]] = orbitals[:, [first, second]] @ [[cosine, -sine], [sine, cosine]]


def compute_atomic_fock(system: KohnSham) -> np.ndarray:
    """Return the Fock matrix of superposed neutral atoms, in Hartree and the orthonormal basis."""
    fock = system.compute_fock([system.atomic_orbitals], fine_grid=False)[1][0]
    return system.orthonormal.T @ fock @ system.orthonormal


def build_initial_state(
    system: KohnSham,
    spins: Mapping[FragmentOrbitals, int],
    mixing: float,
    template: SpinState | None = None,
    reset_fragments: tuple[FragmentOrbitals, ...] = (),
) -> SpinState:
    """Return a determinant in which each fragment has its requested spin.

    Args:
        system: The cluster.
        spins: The spin of every fragment.
        mixing: The angle in radians that breaks the spin symmetry of fragments below `max_spin`.
        template: A fragment keeps its density from this state, flipped if necessary, if it has the
            requested spin there.
        reset_fragments: Those that never keep their density from `template`.
    """
    size = len(system.function_atoms)
    alpha, beta = np.zeros((2, size, size)) if template is None else template.compute_densities()
    charge, spin_density = alpha + beta, alpha - beta
    signs, new_densities = np.zeros(size), np.zeros((2, size, size))
    for fragment, spin in spins.items():
        template_spin = spin_density[fragment.block].trace()
        electrons = charge[fragment.block].trace()
        mismatch = max(
            abs(abs(template_spin) - abs(spin)), abs(electrons - fragment.electron_count)
        )
        if mismatch < _SPIN_TOLERANCE and fragment not in reset_fragments:
            signs[fragment.functions] = -1 if template_spin * spin < 0 else 1
        else:
            new_densities[:, fragment.block[0], fragment.block[1]] = fragment.compute_densities(
                spin, mixing, fragment.find_partners(spins)
            )
    charge *= np.outer(signs, signs) != 0
    spin_density *= (signs[:, None] + signs) / 2 * (signs[:, None] == signs)
    densities = new_densities + np.array([charge + spin_density, charge - spin_density]) / 2
    electrons, total_spin = sum(fragment.electron_count for fragment in spins), sum(spins.values())
    counts = (electrons + total_spin) // 2, (electrons - total_spin) // 2
    matrix_count = 2 if any(spins.values()) or (mixing and any(f.max_spin for f in spins)) else 1
    return SpinState(
        system, list(np.linalg.eigh(-densities[:matrix_count])[1]), counts[:matrix_count]
    )
