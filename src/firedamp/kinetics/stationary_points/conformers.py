"""Starting geometries of a species, and the search for the lowest conformer."""

from functools import partial
from itertools import product

import numpy as np
from rdkit import Chem, rdBase
from rdkit.Chem import rdDistGeom

from firedamp.chemistry.elements import get_single_bond_length
from firedamp.chemistry.graphs import MolecularGraph, build_lewis_structure
from firedamp.chemistry.species import Species
from firedamp.kinetics.stationary_points.minimization import minimize_geometries
from firedamp.kinetics.stationary_points.restraints import PairDistanceRestraint
from firedamp.kinetics.stationary_points.rotor_scans import Structure
from firedamp.kinetics.stationary_points.topology import Torsion

_MAX_CONFORMERS = 32
_MAX_EMBEDDINGS = 12
_HELD_BOND_RATIO = 0.93  # of the length of a single bond; midway to that of a double bond
_NOISE = 0.03  # Å; it breaks a symmetry that would hold a minimization on a saddle point


def embed_species(species: Species) -> tuple[MolecularGraph, np.ndarray]:
    """Return the graph of `species` and rough geometries [geometry, atom, 3] in Å, maybe none.

    They differ in ring puckering, and in whatever stereochemistry the SMILES string leaves open.
    """
    with rdBase.BlockLogs():
        if has_stereochemistry(species):
            molecule = Chem.AddHs(Chem.MolFromSmiles(species.smiles))
        else:
            molecule = build_lewis_structure(species.key)
            Chem.SanitizeMol(molecule, Chem.SANITIZE_ALL ^ Chem.SANITIZE_PROPERTIES)
        count = min(molecule.GetNumAtoms(), _MAX_EMBEDDINGS)
        embed = partial(
            rdDistGeom.EmbedMultipleConfs, molecule, count, maxAttempts=50, randomSeed=1
        )
        if not embed():  # a small ring cannot hold the straight angle of an sp carbon atom
            for bond in molecule.GetBonds():
                bond.SetBondType(Chem.BondType.SINGLE)
            for atom in molecule.GetAtoms():
                atom.SetHybridization(Chem.HybridizationType.SP3)
            embed(useBasicKnowledge=False, useExpTorsionAnglePrefs=False)
    geometries = np.array([conformer.GetPositions() for conformer in molecule.GetConformers()])
    noise = np.random.default_rng(0).normal(0, _NOISE, geometries.shape)
    return MolecularGraph.from_rdkit(molecule), geometries + noise


def has_stereochemistry(species: Species) -> bool:
    """Return whether the SMILES string of `species` selects one stereoisomer."""
    return not set(species.smiles).isdisjoint("/\\@")


def find_lowest_minimum(structure: Structure, geometries: np.ndarray) -> np.ndarray | None:
    """Return the lowest minimum near the rough `geometries` [geometry, atom, 3], or None."""
    if not len(geometries):
        return None
    surface, numbers, bonds, _ = structure
    lowest = find_lowest_geometry(structure, geometries, geometries[0])
    if lowest is None:  # a strained start may have fallen apart, so relax it with its bonds held
        lengths = np.array([get_single_bond_length(*numbers[list(bond)]) for bond in bonds])
        restraint = PairDistanceRestraint(
            np.array(bonds), _HELD_BOND_RATIO * lengths, stiffness=30.0
        )
        held = minimize_geometries(surface, numbers, geometries, [restraint], tolerance=0.01)
        lowest = find_lowest_geometry(structure, held.positions, geometries[0])
    return lowest


def find_lowest_geometry(
    structure: Structure, geometries: np.ndarray, reference: np.ndarray
) -> np.ndarray | None:
    """Minimize `geometries` [geometry, atom, 3], and return the lowest that keeps its bonds.

    Reacting bonds keep their lengths in `reference` [atom, 3]. None if every geometry reacts.
    """
    restraints = structure.restrain_reacting_bonds(reference)
    result = minimize_geometries(
        structure.surface, structure.numbers, geometries, restraints, tolerance=3e-3
    )
    is_intact = structure.check_bonds(result.positions) & np.isfinite(result.energies)
    if not is_intact.any():
        return None
    return result.positions[is_intact][result.energies[is_intact].argmin()]


def generate_rotamers(positions: np.ndarray, torsions: list[Torsion]) -> np.ndarray:
    """Return `positions` and copies [geometry, atom, 3] with `torsions` turned by thirds of a turn.

    These are all combinations if there are few, and otherwise a seeded sample.
    """
    if 3 ** len(torsions) <= _MAX_CONFORMERS:
        steps = np.array(list(product(range(3), repeat=len(torsions))))
    else:
        steps = np.random.default_rng(0).integers(3, size=(_MAX_CONFORMERS, len(torsions)))
        steps[0] = 0
    geometries = positions[None]
    for torsion, column in zip(torsions, steps.T, strict=True):
        geometries = torsion.rotate_top(geometries, 2 * np.pi / 3 * column)
    return geometries
