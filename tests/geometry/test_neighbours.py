"""The Verlet list, against ASE's neighbour list."""

import numpy as np
import pytest
from ase import Atoms
from ase.neighborlist import neighbor_list

from firedamp.geometry.neighbours import find_pairs
from firedamp.utils.errors import InputError


def make_random_structure(seed):
    rng = np.random.default_rng(seed)
    size = rng.choice([2.0, 5.0, 12.0, 30.0], size=3)
    cell = (np.eye(3) + rng.uniform(-0.35, 0.35, (3, 3))) * size[:, None]
    atom_count = int(rng.integers(1, 2 + min(200, abs(np.linalg.det(cell)) / 4)))
    positions = rng.uniform(-1, 2, (atom_count, 3)) @ cell
    return Atoms(f"H{atom_count}", positions, cell=cell, pbc=rng.random(3) < 0.7)


@pytest.mark.parametrize("seed", range(40))
def test_pairs_match_ase(seed):
    atoms = make_random_structure(seed)
    centre, neighbour, vectors = find_pairs(atoms, 5.0)
    images = vectors - (atoms.positions[neighbour] - atoms.positions[centre])
    shifts = images @ np.linalg.inv(atoms.cell)
    np.testing.assert_allclose(shifts, shifts.round(), atol=1e-5)
    actual = np.column_stack([centre, neighbour, shifts.round().astype(int)])
    expected = np.column_stack(neighbor_list("ijS", atoms, 5.0))
    assert sorted(map(tuple, actual)) == sorted(map(tuple, expected))


def test_tile_at_exactly_its_capacity_loses_no_pair(monkeypatch):
    monkeypatch.setattr("firedamp.geometry.neighbours._INITIAL_DENSITY", 0)
    monkeypatch.setattr("firedamp.geometry.neighbours._MIN_CANDIDATES", 1)
    atoms = Atoms("H2", [[0, 0, 0], [0.7, 0, 0]], cell=[4] * 3, pbc=True).repeat(2)
    centre, neighbour, _ = find_pairs(atoms, 1.0)
    assert sorted(zip(centre, neighbour, strict=True)) == [(k, k ^ 1) for k in range(16)]


def test_separations_keep_their_precision_in_a_huge_cell():
    atoms = Atoms("H2", [[9e4, 9e4, 9e4], [9e4 + 4.99993, 9e4, 9e4]], cell=[1e5] * 3, pbc=True)
    np.testing.assert_allclose(abs(find_pairs(atoms, 5.0).vectors[:, 0]), [4.99993] * 2, atol=1e-6)


@pytest.mark.parametrize(
    ("atoms", "cause"),
    [
        (Atoms("H", pbc=True), "missing or flat"),
        (Atoms("H9", cell=[1, 1, 1], pbc=True), "lengths are in Å"),
        (Atoms("H2", [[0, 0, 0], [np.nan, 0, 0]]), "atom 1"),
    ],
)
def test_invalid_structures_are_rejected(atoms, cause):
    with pytest.raises(InputError, match=cause):
        find_pairs(atoms, 5.0)
