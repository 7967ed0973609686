"""Packing a mixture into a periodic cube, or around a solid."""

import math
from functools import cache

import numpy as np
from ase import Atoms
from ase.collections import g2
from ase.data import atomic_masses, covalent_radii
from rdkit import Chem

from firedamp.chemistry.bond_criteria import EQUILIBRIUM_BOND_RATIO
from firedamp.chemistry.embedding import embed_by_fragments, embed_molecule
from firedamp.chemistry.flexible_packing import pack_flexible_molecules
from firedamp.chemistry.free_volume import FreeVolume
from firedamp.chemistry.graphs import MolecularGraph, compute_canonical_key
from firedamp.chemistry.mixtures import Mixture, count_atoms, describe_mixture
from firedamp.chemistry.molecule_files import StructureSpecies
from firedamp.chemistry.packing_restraints import get_clearances
from firedamp.chemistry.rigid_packing import pack_rigid_molecules
from firedamp.chemistry.species import Species
from firedamp.chemistry.topology import MoleculeTopology
from firedamp.utils.errors import InputError
from firedamp.utils.memory import check_memory
from firedamp.utils.units import BAR, BOLTZMANN, GRAM_PER_CM3

_MIN_DENSITY = 1e-9

_MAX_RIGID_ATOMS = 200  # RDKit's embedding takes cubic time
_MAX_NUMBER_DENSITY = 0.2  # atoms/Å³, more than in diamond
# A run's peak memory with the shipped model: bytes per atom, and their increase with the number
# density in atoms/Å³, which sets the length of the neighbour list.
_ATOM_BYTES, _ATOM_BYTES_PER_DENSITY = 3100, 28_000


def estimate_simulation_memory(atom_count: int, volume: float) -> float:
    """Return the bytes that MD of `atom_count` atoms in `volume` Å³ (inf if open) allocates."""
    return atom_count * (_ATOM_BYTES + _ATOM_BYTES_PER_DENSITY * atom_count / volume)


def check_simulation_memory(atom_count: int, volume: float) -> None:
    """Raise `InputError` unless MD of `atom_count` atoms in `volume` Å³ fits in memory."""
    required_bytes = estimate_simulation_memory(atom_count, volume)
    check_memory(required_bytes, f"A simulation of {atom_count:,} atoms")


def compute_ideal_gas_density(mixture: Mixture, pressure: float, temperature: float) -> float:
    """Return the density in g/cm³ of `mixture` at `pressure` in bar and `temperature` in K."""
    volume = sum(mixture.values()) * BOLTZMANN * temperature / (pressure * BAR)
    return _compute_mass(mixture) / volume / GRAM_PER_CM3


def build_box(mixture: Mixture, density: float, rng: np.random.Generator) -> Atoms:
    """Return a periodic cube of molecules at random positions and orientations, without overlaps.

    Small molecules are packed as rigid bodies. If that fails, or if any is large, all are flexible.

    Args:
        mixture: The number of molecules of each species.
        density: In g/cm³.
        rng: The source of the positions and orientations.

    Raises:
        InputError: The molecules cannot be packed at `density`, or their MD exceeds the memory.
    """
    volume = compute_volume(mixture, density)
    edge = volume ** (1 / 3)
    density_error = InputError(
        f"This mixture cannot be packed at a density of {density:.3g} g/cm³ without atoms "
        "overlapping. Lower `density` or `pressure`: liquid fuels have 0.4 to 1 g/cm³."
    )
    if count_atoms(mixture) > _MAX_NUMBER_DENSITY * volume:
        raise density_error
    check_simulation_memory(count_atoms(mixture), volume)  # packing millions of atoms takes minutes
    molecules = [(build_topology(species), count) for species, count in mixture.items()]
    numbers, cell = _list_atomic_numbers(molecules), np.eye(3) * edge
    if edge < 2 * get_clearances(numbers).max():
        raise InputError(
            f"At a density of {density:.3g} g/cm³ the box is {edge:.1f} Å wide, and an atom would "
            "touch its own image. Use more molecules, or a lower density."
        )
    positions = None
    if all(len(topology.atoms) <= _MAX_RIGID_ATOMS for topology, _ in molecules):
        positions = pack_rigid_molecules(molecules, edge, rng)
    if positions is None:
        positions = pack_flexible_molecules(molecules, cell, rng)
    if positions is None:
        raise density_error
    return Atoms(numbers=numbers, positions=positions, cell=cell, pbc=True)


def fill_free_volume(mixture: Mixture, free_volume: FreeVolume, rng: np.random.Generator) -> Atoms:
    """Return the molecules of `mixture`, packed around the solid of `free_volume`.

    Raises:
        InputError: The molecules do not fit, or the MD of the whole cell exceeds the memory.
    """
    solid, atom_count, positions = free_volume.solid, count_atoms(mixture), None
    check_simulation_memory(len(solid) + atom_count, solid.cell.volume)
    molecules = [(build_topology(species), count) for species, count in mixture.items()]
    if atom_count <= _MAX_NUMBER_DENSITY * free_volume.volume:
        positions = pack_flexible_molecules(molecules, solid.cell.array, rng, free_volume)
    if positions is None:
        raise InputError(
            f"{describe_mixture(mixture)} cannot be packed into the {free_volume.volume:,.0f} Å³ "
            "that `start` leaves free. Use fewer molecules, or a cell with more vacuum."
        )
    return Atoms(_list_atomic_numbers(molecules), positions)


def compute_volume(mixture: Mixture, density: float) -> float:
    """Return the volume in Å³ of `mixture` at `density` in g/cm³."""
    if not _MIN_DENSITY <= density < math.inf:
        raise InputError(
            f"`density` must be a finite {_MIN_DENSITY:g} g/cm³ or more, not {density:g}."
        )
    return _compute_mass(mixture) / (density * GRAM_PER_CM3)


def _compute_mass(mixture: Mixture) -> float:
    return sum(atomic_masses[list(s.graph.numbers)].sum() * count for s, count in mixture.items())


def _list_atomic_numbers(molecules: list[tuple[MoleculeTopology, int]]) -> np.ndarray:
    return np.concatenate([np.tile(topology.atoms.numbers, count) for topology, count in molecules])


def build_topology(species: Species) -> MoleculeTopology:
    """Return a geometry of `species` with its bonds, at any size."""
    if isinstance(species, StructureSpecies):
        atoms = species.atoms.copy()
        atoms.positions -= atoms.positions.mean(axis=0)
        return MoleculeTopology(atoms, np.array(species.graph.bonds, int).reshape(-1, 2))
    if species.composition.total() > _MAX_RIGID_ATOMS:
        return MoleculeTopology(*embed_by_fragments(Chem.AddHs(Chem.MolFromSmiles(species.smiles))))
    atoms, graph = build_geometry(species), species.graph
    if _find_g2_molecule(species):  # its atoms are in another order
        graph = _infer_graph(atoms)
    return MoleculeTopology(atoms, np.array(graph.bonds, int).reshape(-1, 2))


@cache
def build_geometry(species: Species) -> Atoms:
    """Return one molecule of `species`, centred on the origin. It is cached, so do not modify it.

    ASE's G2 set is preferred, since RDKit's geometries of radicals and O2 are poor.
    """
    if (atoms := _find_g2_molecule(species)) is None:
        molecule = Chem.AddHs(Chem.MolFromSmiles(species.smiles))
        atoms = Atoms(species.graph.numbers, embed_molecule(molecule))
    return Atoms(atoms.numbers, atoms.positions - atoms.positions.mean(axis=0))


def _find_g2_molecule(species: Species) -> Atoms | None:
    if any(mark in species.smiles for mark in "/\\@"):  # G2 states no stereochemistry
        return None
    graph = species.graph
    key = compute_canonical_key(graph)
    isomers = (a for a in _load_g2_molecules() if sorted(a.numbers) == sorted(graph.numbers))
    return next((a for a in isomers if compute_canonical_key(_infer_graph(a)) == key), None)


@cache
def _load_g2_molecules() -> list[Atoms]:
    # G2 has two CH2. This one is the singlet; the other is the ground state.
    return [g2[name] for name in g2.names if name != "CH2_s1A1d"]


def _infer_graph(molecule: Atoms) -> MolecularGraph:
    radii = covalent_radii[molecule.numbers]
    is_bonded = molecule.get_all_distances() < EQUILIBRIUM_BOND_RATIO * (radii[:, None] + radii)
    bonds = np.argwhere(np.triu(is_bonded, k=1)).tolist()
    return MolecularGraph(tuple(molecule.numbers.tolist()), tuple((a, b) for a, b in bonds))
