"""Geometries from RDKit: of a small molecule at once, and of a large one in rigid fragments."""

from collections import deque
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from ase import Atoms
from ase.data import covalent_radii
from rdkit import Chem, rdBase
from rdkit.Chem import rdDistGeom
from scipy.sparse.csgraph import connected_components
from scipy.spatial.transform import Rotation

from firedamp.chemistry.bond_criteria import EQUILIBRIUM_BOND_RATIO
from firedamp.chemistry.topology import create_adjacency
from firedamp.utils.errors import InputError

_SEED_COUNT = 5
_MIN_DISTANCE = 1.2  # Å, between atoms that are not bonded


class _AtomRecord(NamedTuple):
    number: int
    charge: int
    hybridization: Chem.HybridizationType
    is_aromatic: bool
    chiral_tag: Chem.ChiralType


class _BondRecord(NamedTuple):
    bond_index: int  # a chiral tag refers to the bonds in this order
    ends: tuple[int, int]
    bond_type: Chem.BondType
    stereo: Chem.BondStereo
    stereo_atoms: tuple[int, ...]


def embed_molecule(molecule: Chem.Mol) -> np.ndarray:
    """Return positions [atom, 3] in Å for `molecule`, whose conformers are replaced.

    RDKit can collapse a group and report success, so such a result is drawn again. Its rules
    for planar and linear groups exclude benzyne, and are dropped if they give no result.
    """
    radii = covalent_radii[[atom.GetAtomicNum() for atom in molecule.GetAtoms()]]
    limits = np.maximum(EQUILIBRIUM_BOND_RATIO * (radii[:, None] + radii), _MIN_DISTANCE)
    bond_counts = Chem.GetDistanceMatrix(molecule)
    limits[bond_counts == 2] = _MIN_DISTANCE  # a small ring's diagonal is as short as a bond
    for uses_rules in True, False:
        for seed in range(1, _SEED_COUNT + 1):
            with rdBase.BlockLogs():
                status = rdDistGeom.EmbedMolecule(
                    molecule, randomSeed=seed, useRandomCoords=True, useBasicKnowledge=uses_rules
                )
            if status != 0:
                break
            if (Chem.Get3DDistanceMatrix(molecule, force=True) > limits)[bond_counts > 1].all():
                return molecule.GetConformer().GetPositions()
    raise InputError(
        f"No geometry was found for {Chem.MolToSmiles(molecule)}. Give the molecule as a 3D "
        "structure file."
    )


def embed_by_fragments(molecule: Chem.Mol) -> tuple[Atoms, np.ndarray]:
    """Return a geometry of a connected `molecule` with explicit hydrogen, and its bonds [bond, 2].

    Bond lengths, angles and the stated stereochemistry are right. Torsions about single bonds are
    arbitrary, so distant atoms may overlap. Unspecified stereocentres are random, which makes a
    vinyl polymer atactic.
    """
    atoms, bonds_by_atom, bonds, is_cut = [], [], {}, {}
    for index in range(molecule.GetNumAtoms()):
        atom = molecule.GetAtomWithIdx(index)
        properties = atom.GetHybridization(), atom.GetIsAromatic(), atom.GetChiralTag()
        atoms.append(_AtomRecord(atom.GetAtomicNum(), atom.GetFormalCharge(), *properties))
        atom_bonds = atom.GetBonds()  # `molecule.GetBonds` takes quadratic time
        bonds_by_atom.append([bond.GetIdx() for bond in atom_bonds])
        for bond in atom_bonds:
            if bond.GetBeginAtomIdx() == index:
                ends = index, bond.GetEndAtomIdx()
                stereo = tuple(bond.GetStereoAtoms()) if bond.GetStereo() else ()
                bonds[bond.GetIdx()] = _BondRecord(
                    bond.GetIdx(), ends, bond.GetBondType(), bond.GetStereo(), stereo
                )
                is_cut[bond.GetIdx()] = _is_rotatable(bond)
    kept_pairs = np.array([bond.ends for index, bond in bonds.items() if not is_cut[index]], int)
    labels = connected_components(create_adjacency(kept_pairs, len(atoms)))[1]
    members = np.split(np.argsort(labels, kind="stable"), np.bincount(labels).cumsum()[:-1])

    positions, rng = np.zeros((len(atoms), 3)), np.random.default_rng(0)
    rotations = Rotation.from_quat(rng.normal(size=(len(members), 4))).as_matrix()
    queue: deque[tuple[int, int | None]] = deque([(0, None)])  # an atom, and its placed neighbour
    while queue:
        root, parent = queue.popleft()
        inner = members[labels[root]].tolist()
        records = [bonds[i] for i in sorted({i for atom in inner for i in bonds_by_atom[atom]})]
        # The atoms beyond its cut bonds cap the fragment.
        caps = {end: bond for bond in records for end in bond.ends if labels[end] != labels[root]}
        local = {atom: index for index, atom in enumerate([*inner, *caps])}
        coordinates = _embed_fragment(
            tuple(atoms[atom] for atom in inner) + tuple(_make_cap(atoms[cap]) for cap in caps),
            tuple(_renumber_bond(bond, local) for bond in records),
        )
        if not any(atoms[atom].chiral_tag for atom in inner):
            coordinates = coordinates * rng.choice([-1, 1])
        if parent is not None:
            # After a random rotation, the two directions are never exactly opposite.
            coordinates = (coordinates - coordinates[local[root]]) @ rotations[labels[root]]
            rotation = _align_directions(
                coordinates[local[parent]], positions[parent] - positions[root]
            )
            coordinates = coordinates @ rotation + positions[root]
        for atom, position in zip(local, coordinates, strict=True):
            if atom != parent:
                positions[atom] = position
        queue += [(cap, sum(bond.ends) - cap) for cap, bond in caps.items() if cap != parent]
    pairs = np.array([bond.ends for bond in bonds.values()])
    return Atoms([atom.number for atom in atoms], positions), pairs


def _align_directions(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Return the matrix of the half turn about the bisector of two vectors."""
    bisector = source / np.linalg.norm(source) + target / np.linalg.norm(target)
    return 2 * np.outer(bisector, bisector) / (bisector @ bisector) - np.eye(3)


def _is_rotatable(bond: Chem.Bond) -> bool:
    is_inner = bond.GetBeginAtom().GetDegree() > 1 and bond.GetEndAtom().GetDegree() > 1
    return is_inner and bond.GetBondType() == Chem.BondType.SINGLE and not bond.IsInRing()


def _make_cap(atom: _AtomRecord) -> _AtomRecord:
    return atom._replace(is_aromatic=False, chiral_tag=Chem.ChiralType.CHI_UNSPECIFIED)


def _renumber_bond(bond: _BondRecord, local: dict[int, int]) -> _BondRecord:
    return bond._replace(
        bond_index=0,
        ends=(local[bond.ends[0]], local[bond.ends[1]]),
        stereo_atoms=tuple(local[atom] for atom in bond.stereo_atoms),
    )


@lru_cache(maxsize=1000)
def _embed_fragment(atoms: tuple[_AtomRecord, ...], bonds: tuple[_BondRecord, ...]) -> np.ndarray:
    fragment = Chem.RWMol()
    for record in atoms:
        atom = Chem.Atom(record.number)
        atom.SetFormalCharge(record.charge)
        atom.SetHybridization(record.hybridization)
        atom.SetIsAromatic(record.is_aromatic)
        atom.SetChiralTag(record.chiral_tag)
        atom.SetNoImplicit(True)
        fragment.AddAtom(atom)
    for bond in bonds:
        fragment.AddBond(*bond.ends, bond.bond_type)
    for bond in bonds:
        if bond.stereo_atoms:
            fragment.GetBondBetweenAtoms(*bond.ends).SetStereoAtoms(*bond.stereo_atoms)
            fragment.GetBondBetweenAtoms(*bond.ends).SetStereo(bond.stereo)
    with rdBase.BlockLogs():
        fragment.UpdatePropertyCache(strict=False)
        Chem.GetSymmSSSR(fragment)
    return embed_molecule(fragment)
