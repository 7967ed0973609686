"""From a geometry or a species to a `StationaryPoint`: conformers, rotors, modes and symmetry."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from firedamp.chemistry.graphs import MolecularGraph
from firedamp.chemistry.species import Species
from firedamp.kinetics.stationary_points.conformers import (
    embed_species,
    find_lowest_geometry,
    find_lowest_minimum,
    generate_rotamers,
)
from firedamp.kinetics.stationary_points.constants import WAVENUMBER
from firedamp.kinetics.stationary_points.electronic_states import (
    ElectronicLevels,
    ElectronicState,
    get_electronic_state,
)
from firedamp.kinetics.stationary_points.minimization import converge_stationary_point
from firedamp.kinetics.stationary_points.point import HinderedRotor, StationaryPoint
from firedamp.kinetics.stationary_points.rotor_scans import Structure, scan_rotors
from firedamp.kinetics.stationary_points.surface import PotentialSurface
from firedamp.kinetics.stationary_points.symmetry import RigidFrame
from firedamp.kinetics.stationary_points.topology import Bonds, find_rotors
from firedamp.kinetics.stationary_points.vibrations import compute_normal_modes
from firedamp.utils.errors import CalculationError

# The harmonic partition function diverges as a mode softens, while the true one stays bounded.
MIN_FREQUENCY = 40 * WAVENUMBER
_CONFORMER_TOLERANCE = 2e-3  # eV; a conformer must be lower by this to replace another
_MAX_CONFORMER_CHANGES = 6
_ESCAPE_STEP = 0.1  # Å, along a surplus imaginary mode
_MAX_BOND_SHIFT = 0.25  # Å; a reacting bond that changes more belongs to another saddle point


class UnboundSpeciesError(CalculationError):
    """The surface has no minimum with the bonds of a species."""


class _ConvergenceError(CalculationError):
    """There is no stationary point of the expected order and bonds near a geometry."""


def characterize_species(surface: PotentialSurface, species: Species) -> StationaryPoint:
    """Return the lowest conformer of `species` on `surface`.

    Raises:
        InputError: `surface` does not cover one of its elements.
        UnboundSpeciesError: Every starting geometry dissociates or rearranges.
    """
    graph, geometries = embed_species(species)
    numbers = np.array(graph.numbers)
    surface.check_elements(numbers)
    structure = Structure(surface, numbers, graph.bonds, ())
    lowest = find_lowest_minimum(structure, geometries)
    if lowest is not None:
        with suppress(_ConvergenceError):  # it was on a shoulder, and not in a well
            return characterize_point(surface, numbers, lowest, graph.bonds)
    raise UnboundSpeciesError(
        f"{species.name} ({species.smiles}) is not a minimum of the potential: it dissociates or "
        "rearranges without a barrier, so it has no thermochemistry or rate of its own."
    )


def characterize_point(
    surface: PotentialSurface,
    numbers: np.ndarray,
    positions: np.ndarray,
    bonds: Bonds,
    *,
    reacting_bonds: Bonds = (),
    multiplicity: int | None = None,
    electronic_levels: ElectronicLevels | None = None,
    search_conformers: bool = True,
) -> StationaryPoint:
    """Converge a minimum or a saddle point, find its lowest conformer, and scan its rotors.

    Args:
        surface: The potential energy surface.
        numbers: [atom] atomic numbers. The result keeps this order.
        positions: [atom, 3] in Å, at or near the stationary point.
        bonds: Pairs of atom indices. With `reacting_bonds`, they must connect all atoms.
        reacting_bonds: The bonds that form or break. If there are any, the point is a saddle.
        multiplicity: 2S + 1. By default a minimum has that of its species, and a saddle point the
            lowest possible.
        electronic_levels: The degeneracy and energy in eV of each level, if not just the spin's.
        search_conformers: Whether to move to a lower conformer of the rotors.

    Raises:
        CalculationError: There is no stationary point of that order near `positions`.
    """
    numbers = np.asarray(numbers)
    reacting_bonds = _normalize_bonds(reacting_bonds)
    bonds = _normalize_bonds([*bonds, *reacting_bonds])
    structure = Structure(surface, numbers, bonds, reacting_bonds)
    point, lowest = _analyze_geometry(structure, positions, search_conformers=search_conformers)
    for _ in range(_MAX_CONFORMER_CHANGES if search_conformers else 0):
        if lowest is None:
            break
        try:
            other, lowest = _analyze_geometry(structure, lowest, search_conformers=False)
        except _ConvergenceError:
            break
        if other.energy > point.energy - _CONFORMER_TOLERANCE / 2:
            break
        point = other
    if multiplicity is None and not reacting_bonds:
        state = get_electronic_state(MolecularGraph(tuple(numbers.tolist()), bonds))
    else:
        multiplicity = multiplicity or 1 + int(numbers.sum()) % 2
        state = ElectronicState(multiplicity, ((multiplicity, 0.0),))
    member_energies = surface.compute_member_energies(numbers, point.positions)
    return replace(
        point,
        multiplicity=state.multiplicity,
        electronic_levels=electronic_levels or state.electronic_levels,
        spin_orbit_energy=state.spin_orbit_energy,
        deviation=surface.compute_deviation(numbers, point.positions),
        member_energies=tuple((member_energies - member_energies[0]).tolist()),
    )


def _normalize_bonds(bonds: Bonds) -> tuple[tuple[int, int], ...]:
    return tuple(sorted({(int(min(bond)), int(max(bond))) for bond in bonds}))


def _converge_geometry(structure: Structure, start: np.ndarray) -> tuple[np.ndarray, float]:
    """Return the positions and energy of the stationary point near `start`."""
    surface, numbers, _, reacting_bonds = structure
    result = converge_stationary_point(surface, numbers, start, is_saddle=bool(reacting_bonds))
    shifts = [
        np.linalg.norm(result.positions[a] - result.positions[b])
        - np.linalg.norm(start[a] - start[b])
        for a, b in reacting_bonds
    ]
    is_intact = reacting_bonds or structure.check_bonds(result.positions)
    if not (result.is_converged and is_intact) or np.abs(shifts).max(initial=0) > _MAX_BOND_SHIFT:
        kind = "saddle point" if reacting_bonds else "minimum"
        raise _ConvergenceError(f"The geometry optimization did not converge to the {kind}.")
    return result.positions, float(result.energies)


def _analyze_geometry(
    structure: Structure, start: np.ndarray, *, search_conformers: bool
) -> tuple[StationaryPoint, np.ndarray | None]:
    """Return the point near `start`, and the geometry of a lower conformer if a scan finds one."""
    surface, numbers, bonds, reacting_bonds = structure
    positions, energy = _converge_geometry(structure, np.asarray(start, float))
    hessian = surface.compute_hessian(numbers, positions)
    modes = compute_normal_modes(numbers, positions, hessian)
    for index in np.flatnonzero(modes.frequencies < -MIN_FREQUENCY)[bool(reacting_bonds) :][:1]:
        # A symmetric start has converged to a point of higher order.
        displaced = positions + _ESCAPE_STEP * modes.displacements[index]
        positions, energy = _converge_geometry(structure, displaced)
        hessian = surface.compute_hessian(numbers, positions)
        modes = compute_normal_modes(numbers, positions, hessian)
    torsions = find_rotors(numbers, positions, bonds)
    frame = RigidFrame(numbers, positions, bonds, torsions)
    periods = [frame.count_periods(torsion) for torsion in torsions]
    asymmetric = [t for t, period in zip(torsions, periods, strict=True) if period % 3]
    if search_conformers and len(asymmetric) > 1:  # the scan finds those of a single rotor
        lowest = find_lowest_geometry(
            structure, generate_rotamers(positions, asymmetric), positions
        )
        if (
            lowest is not None
            and surface.evaluate(numbers, lowest)[0] < energy - _CONFORMER_TOLERANCE
        ):
            with suppress(_ConvergenceError):
                return _analyze_geometry(structure, lowest, search_conformers=False)
    potentials: list[np.ndarray] = []
    lower_conformer = None
    if torsions:
        potentials, lowest = scan_rotors(structure, positions, torsions, periods)
        if min(map(min, potentials)) < -_CONFORMER_TOLERANCE:
            lower_conformer = find_lowest_geometry(structure, lowest[None], positions)
    imaginary_frequency, imaginary_mode = 0.0, None
    if reacting_bonds:
        imaginary_frequency, imaginary_mode = -modes.frequencies[0], modes.displacements[0]
        if imaginary_frequency <= 0:
            raise _ConvergenceError("The saddle point has no imaginary frequency.")
    modes = compute_normal_modes(numbers, positions, hessian, torsions, imaginary_mode)
    rotors = tuple(
        HinderedRotor(torsion, float(moment), potential.clip(0), period)
        for torsion, moment, potential, period in zip(
            torsions, modes.torsional_moments, potentials, periods, strict=True
        )
    )
    point = StationaryPoint(
        numbers,
        positions,
        tuple(bonds),
        energy,
        np.sort(abs(modes.frequencies)).clip(MIN_FREQUENCY),
        rotors,
        frame.count_symmetry_operations(),
        frame.count_optical_isomers(),
        reacting_bonds=tuple(reacting_bonds),
        imaginary_frequency=float(imaginary_frequency),
        imaginary_mode=imaginary_mode,
    )
    return point, lower_conformer
