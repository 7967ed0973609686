"""Points on dissociation curves: a bond of a small species, from compressed to broken."""

from collections.abc import Iterator
from typing import NamedTuple

import networkx as nx
import numpy as np
from ase import Atoms
from scipy.spatial.transform import Rotation

from firedamp.active_learning.geometry_sources.bimolecular import compute_energies, filter_by_energy
from firedamp.active_learning.geometry_sources.inputs import SourceInputs
from firedamp.chemistry.fragments import compute_bond_matrix
from firedamp.chemistry.packing import build_geometry
from firedamp.chemistry.species import load_catalogue
from firedamp.md.minimization import relax_geometry
from firedamp.potential.model import Model
from firedamp.utils.errors import UnphysicalError

_MAX_ATOMS = 6
_HYDROGEN_BOND_WEIGHT = 0.06  # of a bond to hydrogen, which MD already samples well
_LENGTH_RATIO_RANGE = 0.7, 2.35  # relative to the bond's equilibrium length
_BENDING_SPREAD, _POSITION_SPREAD = 0.25, 0.025  # radians and Å
_RELAXATION_ITERATIONS = 100


class _Fragment(NamedTuple):
    """One side of a bond. Its first atom is the one in the bond."""

    bound: Atoms
    free: Atoms  # relaxed on its own


def sample_dissociation(inputs: SourceInputs, count: int, rng: np.random.Generator) -> list[Atoms]:
    """Return the catalogue's species with one bond outside any ring at a random length."""
    model = inputs.get_model()
    bonds: list[tuple[_Fragment, ...]] = []
    for species in load_catalogue().values():
        composition = species.composition
        is_small = 2 < composition.total() <= min(_MAX_ATOMS, inputs.max_atoms)
        if is_small and composition.keys() <= set(inputs.elements):
            try:
                bonds += _split_bonds(model, build_geometry(species))
            except UnphysicalError:
                continue
    if not bonds:
        return []
    weights = np.array([_compute_weight(*bond) for bond in bonds])
    indices = rng.choice(len(bonds), count, p=weights / weights.sum())
    fragment_energies = compute_energies(model, [side.free for bond in bonds for side in bond])
    separated_energies = fragment_energies.reshape(-1, 2).sum(axis=1)[indices]
    clusters = [_draw_point(bonds[index], rng) for index in indices]
    return filter_by_energy(model, clusters, separated_energies)


def _split_bonds(model: Model, molecule: Atoms) -> Iterator[tuple[_Fragment, ...]]:
    molecule = relax_geometry(model, molecule, _RELAXATION_ITERATIONS)
    graph = nx.from_numpy_array(compute_bond_matrix(molecule))
    for bond in nx.bridges(graph) if nx.is_connected(graph) else ():
        broken = nx.restricted_view(graph, [], [bond])
        sides = [molecule[[a, *nx.node_connected_component(broken, a) - {a}]] for a in bond]
        yield tuple(_Fragment(s, relax_geometry(model, s, _RELAXATION_ITERATIONS)) for s in sides)


def _compute_weight(first: _Fragment, second: _Fragment) -> float:
    """The cost of a label grows with the square of the number of electrons."""
    electron_count = first.bound.numbers.sum() + second.bound.numbers.sum()
    is_to_hydrogen = 1 in (first.bound.numbers[0], second.bound.numbers[0])
    return (_HYDROGEN_BOND_WEIGHT if is_to_hydrogen else 1) / electron_count**2


def _draw_point(fragments: tuple[_Fragment, ...], rng: np.random.Generator) -> Atoms:
    """Each fragment is twisted and bent, and lies between its bound and free shapes."""
    first, second = fragments
    bond = second.bound.positions[0] - first.bound.positions[0]
    origins = np.zeros(3), rng.uniform(*_LENGTH_RATIO_RANGE) * bond
    relaxation, cluster = rng.random(), Atoms(info={"kind": "dissociation"})
    for (bound, free), origin in zip(fragments, origins, strict=True):
        shape = bound.positions + relaxation * (free.positions - bound.positions)
        twist = Rotation.from_rotvec(rng.uniform(0, 2 * np.pi) * bond / np.linalg.norm(bond))
        rotation = twist * Rotation.from_rotvec(rng.normal(0, _BENDING_SPREAD, 3))
        positions = origin + rotation.apply(shape - shape[0])
        cluster += Atoms(bound.numbers, rng.normal(positions, _POSITION_SPREAD))
    return cluster
