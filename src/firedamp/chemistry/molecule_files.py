"""Molecules that a mixture gives as structure files."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import cast

import numpy as np
from ase import Atoms
from scipy.sparse.csgraph import breadth_first_order

from firedamp.chemistry.graphs import MolecularGraph
from firedamp.chemistry.isotopes import get_isotopes
from firedamp.chemistry.overlaps import find_overlaps
from firedamp.chemistry.species import Species, identify_species
from firedamp.chemistry.topology import create_adjacency
from firedamp.chemistry.trajectory_bonds import detect_bonds
from firedamp.geometry.cells import apply_minimum_image
from firedamp.utils.errors import InputError

# A name in quotes, or a word with a lower-case suffix.
_FILE_NAME = re.compile(r""""([^"]+)"|'([^']+)'|([^\s+,;:"']+\.[a-z][a-z0-9]{1,6})(?=$|[\s+,;:])""")


@dataclass(frozen=True)
class StructureSpecies(Species):
    """A species whose geometry is given, as `atoms`, with the bonds `structure_graph`."""

    file_name: str = ""
    atoms: Atoms = field(default_factory=Atoms, compare=False)
    structure_graph: MolecularGraph = field(default=MolecularGraph((), ()), compare=False)

    @property
    def graph(self) -> MolecularGraph:
        """The graph, with the atoms in the order of `atoms`."""
        return self.structure_graph


def replace_file_names(mixture: str, replace: Callable[[str], str]) -> str:
    """Return the text `mixture` with each file name replaced by what `replace` returns for it."""
    return _FILE_NAME.sub(lambda match: replace(match[cast(int, match.lastindex)]), mixture)


def extract_molecule(structure: Atoms, name: str) -> Atoms:
    """Return the one molecule of `structure`, whole and without a cell. `name` is for messages."""
    if len(overlaps := find_overlaps(structure)):
        raise InputError(
            f"In {name}, atoms {overlaps[0, 0]} and {overlaps[0, 1]} (counting from 0) overlap. "
            "Check that it is a 3D structure in Å."
        )
    if get_isotopes(structure.numbers, structure.get_masses()).any():
        raise InputError(f"{name} has isotopes, which a mixture cannot hold. Use `start`.")
    bonds, positions = detect_bonds(structure), structure.positions.copy()
    order, parents = breadth_first_order(create_adjacency(bonds, len(structure)), 0)
    if len(order) < len(structure):
        raise InputError(
            f"{name} holds several molecules: only {len(order):,} of its {len(structure):,} atoms "
            "are bonded to the first. Give one molecule in each file, or the whole as `start`."
        )
    if structure.pbc.any():
        children, cell = order[1:], structure.cell.array[structure.pbc]
        vectors = apply_minimum_image(positions[children] - positions[parents[children]], cell)
        for child, vector in zip(children, vectors, strict=True):
            positions[child] = positions[parents[child]] + vector
        bond_vectors = np.diff(positions[bonds], axis=1)[:, 0]
        if not np.allclose(apply_minimum_image(bond_vectors, cell), bond_vectors):
            raise InputError(f"{name} is bonded to its own periodic image. Give it as `start`.")
    return Atoms(structure.numbers, positions)


def identify_structure(molecule: Atoms, file_name: str) -> StructureSpecies:
    """Return the species of a result of `extract_molecule`."""
    bonds = tuple((first, second) for first, second in detect_bonds(molecule).tolist())
    graph = MolecularGraph(tuple(molecule.numbers.tolist()), bonds)
    return StructureSpecies(
        **vars(identify_species(graph)), file_name=file_name, atoms=molecule, structure_graph=graph
    )
