"""Random molecules, assembled from the cores and groups in `molecule_families.toml`."""

import re
import tomllib
import zlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from ase import Atoms
from rdkit import Chem, rdBase
from rdkit.Chem import rdDistGeom
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from firedamp.active_learning.geometry_sources.inputs import RejectedSample

type SmilesWeights = Mapping[str, float]

# Butane, methylcyclohexane and ethyl acetate: fuels on which a model's transferability is tested.
_HELD_OUT_FUELS = frozenset(map(Chem.CanonSmiles, ("CCCC", "CC1CCCCC1", "CCOC(C)=O")))
_MIXTURE_WEIGHT = 3.0  # of each of the campaign's species among the colliders
_POSE_COUNT = 30


@dataclass(frozen=True)
class MoleculeFamily:
    """Molecules that consist of one of `cores`, and up to `max_group_count` of `groups`."""

    cores: SmilesWeights
    groups: SmilesWeights
    partners: SmilesWeights  # radicals that react with them
    max_group_count: int
    atom_count_range: tuple[int, int]  # inclusive
    weight: float = 1.0  # for sampling
    min_carbon_count: int = 0  # if positive, groups bond to carbon only
    required_element: str | None = None  # in the molecule or its partner
    is_from_mixtures: bool = False  # then no core is held out, since the campaign is for them


def is_held_out(smiles: str) -> bool:
    """Whether the molecule with this canonical SMILES is reserved for tests, and never drawn.

    That holds for three fuels, and for one in ten molecules with four or more carbon atoms.
    """
    carbon_count = len(re.findall(r"C(?![a-bd-mrsu])|c", smiles))
    return smiles in _HELD_OUT_FUELS or (
        carbon_count >= 4 and zlib.crc32(smiles.encode()) % 10 == 0
    )


def build_families(
    elements: Collection[str], species: Sequence[str], max_atoms: int
) -> dict[str, MoleculeFamily]:
    """Return the families that `elements` can form within `max_atoms`, by name.

    The family "mixtures" has the SMILES `species` as its cores.
    """
    tables = _read_tables()
    own_cores = {Chem.CanonSmiles(smiles): 1.0 for smiles in species}
    own_family = {"cores": own_cores, "groups": "organic", "max_group_count": 1}
    own_family |= {"atom_count_range": (2, max_atoms), "is_from_mixtures": True}
    families = {}
    for name, table in (tables["families"] | {"mixtures": own_family}).items():
        partners = tables["partners"]["common"] | tables["partners"].get(table.get("partners"), {})
        min_count, max_count = table["atom_count_range"]
        resolved = {
            "cores": _filter_by_elements(table["cores"], elements),
            "groups": _filter_by_elements(tables["groups"][table["groups"]], elements),
            "partners": _filter_by_elements(partners, elements),
            "atom_count_range": (min_count, min(max_count, max_atoms)),
        }
        family = MoleculeFamily(**table | resolved)
        if family.cores and min_count <= max_atoms and family.required_element in (None, *elements):
            families[name] = family
    return families


def get_colliders(elements: Collection[str], species: Sequence[str]) -> SmilesWeights:
    """Return the sampling weights of small molecules of `elements`, and of the SMILES `species`."""
    colliders = _filter_by_elements(_read_tables()["colliders"], elements)
    tabulated = set(map(Chem.CanonSmiles, colliders))
    additions = [*species, *(f"[{element}]" for element in elements)]
    return colliders | {
        smiles: _MIXTURE_WEIGHT for smiles in additions if Chem.CanonSmiles(smiles) not in tabulated
    }


def draw_weighted[Item](weights: Mapping[Item, float], rng: np.random.Generator) -> Item:
    """Return a key with probability proportional to its weight; reject if there is none."""
    if not weights:
        raise RejectedSample
    probabilities = np.array(list(weights.values()), float)
    return list(weights)[rng.choice(len(weights), p=probabilities / probabilities.sum())]


def draw_molecule(
    family: MoleculeFamily, rng: np.random.Generator, *, held_out: bool = False
) -> str:
    """Return the canonical SMILES of a random member of `family`, or raise `RejectedSample`.

    With `held_out`, it is one of those that are reserved for tests; otherwise it never is.
    """
    molecule = Chem.MolFromSmiles(draw_weighted(family.cores, rng))
    for _ in range(rng.integers(family.max_group_count + 1) if family.groups else 0):
        sites = [
            atom.GetIdx()
            for atom in molecule.GetAtoms()
            if atom.GetTotalNumHs()
            and not atom.GetNoImplicit()
            and (atom.GetSymbol() == "C" or not family.min_carbon_count)
        ]
        if not sites:
            break
        group = Chem.MolFromSmiles(draw_weighted(family.groups, rng))
        combined = Chem.RWMol(Chem.CombineMols(molecule, group))
        combined.AddBond(int(rng.choice(sites)), molecule.GetNumAtoms(), Chem.BondType.SINGLE)
        with rdBase.BlockLogs():
            if Chem.SanitizeMol(combined, catchErrors=True):
                break
        molecule = combined.GetMol()
    smiles, symbols = Chem.MolToSmiles(molecule), _get_symbols(molecule)
    min_count, max_count = family.atom_count_range
    if not min_count <= len(symbols) <= max_count or symbols.count("C") < family.min_carbon_count:
        raise RejectedSample
    is_campaign_species = family.is_from_mixtures and smiles in family.cores
    if held_out != (is_held_out(smiles) and not is_campaign_species):
        raise RejectedSample
    return smiles


def embed_molecule(smiles: str, rng: np.random.Generator) -> tuple[Atoms, np.ndarray]:
    """Return a random conformer, and [atom, atom] the number of bonds between its atoms."""
    with rdBase.BlockLogs():
        molecule = Chem.AddHs(Chem.MolFromSmiles(smiles))
        if rdDistGeom.EmbedMolecule(molecule, randomSeed=int(rng.integers(2**31))) < 0:
            raise RejectedSample
    numbers = [atom.GetAtomicNum() for atom in molecule.GetAtoms()]
    return Atoms(numbers, molecule.GetConformer().GetPositions()), Chem.GetDistanceMatrix(molecule)


def attach_partner(
    atoms: Atoms, target: int, partner: Atoms, distance: float, rng: np.random.Generator
) -> Atoms:
    """Return `atoms` plus `partner`, whose first atom lies `distance` Å from the atom `target`.

    Of several random poses, this takes the one in which the other atoms are furthest apart.
    """

    def draw_pose() -> np.ndarray:
        direction = rng.normal(size=3)
        offsets = Rotation.random(rng=rng).apply(partner.positions - partner.positions[0])
        return atoms.positions[target] + distance * direction / np.linalg.norm(direction) + offsets

    def compute_clearance(positions: np.ndarray) -> float:
        distances = cdist(positions, atoms.positions)
        distances[0, target] = np.inf
        return distances.min()

    poses = [draw_pose() for _ in range(_POSE_COUNT)]
    return atoms + Atoms(partner.numbers, max(poses, key=compute_clearance))


@cache
def _read_tables() -> dict[str, Any]:
    path = Path(__file__).with_name("molecule_families.toml")
    return tomllib.loads(path.read_text(encoding="utf-8"))


def _filter_by_elements(weights: SmilesWeights, elements: Collection[str]) -> dict[str, float]:
    return {
        smiles: weight
        for smiles, weight in weights.items()
        if set(_get_symbols(Chem.MolFromSmiles(smiles))) <= set(elements)
    }


def _get_symbols(molecule: Any) -> list[str]:
    return [atom.GetSymbol() for atom in Chem.AddHs(molecule).GetAtoms()]
