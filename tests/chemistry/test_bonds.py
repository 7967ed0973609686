"""The compiled bond tracker."""

import numpy as np
import pytest
from ase import Atoms
from ase.build import fcc111, molecule

from firedamp.chemistry import bonds
from firedamp.chemistry.bond_criteria import DEFAULT_CRITERIA
from firedamp.chemistry.trajectory_bonds import detect_bonds, drop_transient_pairs
from firedamp.md.cpu.kernels import update_tracker
from firedamp.potential.evaluator import CpuEvaluator


def track_bonds(model, frames):
    """Return the bond changes in `frames`, which are 2 fs apart, and the final tracker."""
    tracker = bonds.create_bond_tracker(
        Atoms(model.card.elements).numbers.tolist(), len(frames[0]), timestep=2.0
    )
    evaluator = CpuEvaluator(model, frames[0])
    bonds.set_bonds(tracker, detect_bonds(frames[0]))
    for step, atoms in enumerate(frames):
        evaluator.evaluate(atoms.positions)
        update_tracker(tracker, evaluator.state.neighbours, step)
    return bonds.pop_changes(tracker).tolist(), tracker


def test_growing_capacity_preserves_links():
    tracker = bonds.create_bond_tracker([6], 20, timestep=2.0)
    bonds.set_bonds(tracker, np.array([[1, other] for other in range(2, 18)]))
    tracker.changed_at[1] = range(16)
    grown = bonds.grow_link_capacity(tracker)
    assert bonds.get_bonded_atoms(grown, 1) == list(range(2, 18))
    assert grown.changed_at[1].tolist() == [*range(16), *[0] * 16]


def build_oxygen_frames(distances):
    """Return two O atoms at each of `distances` in Å, across a face of the cell."""
    return [
        Atoms("O2", [[0.1, 0, 0], [20.1 - r, 0, 0]], cell=[20] * 3, pbc=True) for r in distances
    ]


@pytest.mark.parametrize(
    ("distances", "expected"),
    [
        ([3] * 5 + [1.5] * 10 + [3] * 40, []),  # a collision
        ([3] * 5 + [1.9] * 60, []),  # a long contact beyond the formation distance
        ([3] * 5 + [1.3, 2.0] * 30, [[5, 0, 1, 1]]),
        ([1.2] * 5 + [2.3] * 10 + [1.2] * 40, []),  # a large vibration
        ([1.2] * 5 + [2.3] * 40, [[5, 0, 1, 0]]),
    ],
)
def test_bond_change_requires_lifetime(shipped_model, distances, expected):
    assert track_bonds(shipped_model, build_oxygen_frames(distances))[0] == expected


def test_overbonded_atom_is_error_only_after_timeout(shipped_model):
    overbonded = molecule("CH4")
    overbonded.numbers[0] = 8
    assert (
        track_bonds(shipped_model, [overbonded] * 100)[1].status[bonds.ERROR_CODE] == bonds.NO_ERROR
    )
    tracker = track_bonds(shipped_model, [overbonded] * 160)[1]
    assert tracker.status[bonds.ERROR_CODE] == bonds.VALENCE_ERROR
    assert sorted(bonds.get_bonded_atoms(tracker, 0)) == [1, 2, 3, 4]


def test_bonds_of_a_small_hexagonal_slab_are_not_transient():
    slab = fcc111("Pt", (2, 2, 2), vacuum=7)
    pairs = detect_bonds(slab)
    assert len(pairs) == 24  # 6 in each layer, and 12 between them
    assert len(drop_transient_pairs(pairs, slab, [slab.copy()], DEFAULT_CRITERIA)) == 24
