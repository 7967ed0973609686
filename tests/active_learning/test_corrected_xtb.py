"""The teacher for large molecules: xTB plus a learnt correction."""

import numpy as np
import pytest
from ase import Atoms
from ase.build import molecule
from tblite.ase import TBLite

from firedamp.active_learning.corrected_xtb import blend_corrected_xtb, train_correction
from firedamp.dataset.labels import Label, read_labels, split_labels
from firedamp.potential.evaluator import evaluate_frames
from firedamp.potential.model import load_model
from firedamp.training.config import TrainingConfig
from firedamp.utils.errors import InputError
from support.common import ROOT

MODEL = load_model("cho")
CONFIG = TrainingConfig(
    steps=400, batch_size=32, learning_rate=None, validation=0, patience=0, committee=1, seed=0
)


def predict_with_model(clusters):
    results = [evaluate_frames(MODEL, [cluster]) for cluster in clusters]
    return [Label(c, e[0], forces, "") for c, (e, forces) in zip(clusters, results, strict=True)]


def compute_shift(cluster):
    """With the model as both teacher and correction, the blend adds a multiple of xTB."""
    (plain,) = predict_with_model([cluster])
    (blended,) = blend_corrected_xtb(MODEL, predict_with_model, [cluster])
    return blended.energy - plain.energy, blended.forces - plain.forces


def build_benzene():
    benzene = molecule("C6H6")
    benzene.rattle(0.05, seed=1)
    return benzene


def test_large_molecule_moves_towards_xtb():
    benzene = build_benzene()
    energy, forces = compute_shift(benzene)
    benzene.calc = TBLite(method="GFN1-xTB", verbosity=0)
    weight = energy / benzene.get_potential_energy()
    assert 0.5 < weight < 1
    assert forces == pytest.approx(weight * benzene.get_forces(), abs=0.01)


def test_triplet_neighbour_is_left_to_the_teacher():
    oxygen = Atoms("O2", [(0, 0, 3.2), (0, 0, 4.4)])
    energy, forces = compute_shift(oxygen + build_benzene())
    expected_energy, expected_forces = compute_shift(build_benzene())
    assert energy == pytest.approx(expected_energy, abs=1e-3) and not forces[:2].any()
    assert forces[2:] == pytest.approx(expected_forces, abs=1e-3)


def test_small_molecule_and_hard_collision_are_left_to_the_teacher():
    compressed = build_benzene()
    compressed.set_distance(0, 6, 0.6, fix=0)
    for cluster in molecule("C3H8"), compressed:
        energy, forces = compute_shift(cluster)
        assert energy == 0 and not forces.any()


def test_labels_without_two_heavy_atoms_are_refused(tmp_path):
    labels = predict_with_model([molecule("H2O"), molecule("CH4")])
    with pytest.raises(InputError, match=r"Remove \[distillation.xtb\]"):
        train_correction(MODEL.card, labels, MODEL.members[0], CONFIG, tmp_path, np.inf)


@pytest.mark.long
def test_correction_improves_on_the_model_for_unseen_rings(tmp_path):
    training, unseen = split_labels(read_labels([ROOT / "data/labels/chon/rings.extxyz.xz"]), 0.2)
    correction = train_correction(MODEL.card, training, MODEL.members[0], CONFIG, tmp_path, np.inf)
    clusters = [label.atoms for label in unseen]

    def compute_force_error(predictions):
        pairs = zip(predictions, unseen, strict=True)
        return np.mean([np.abs(p.forces - label.forces).mean() for p, label in pairs])

    blended = blend_corrected_xtb(correction, predict_with_model, clusters)
    assert compute_force_error(blended) < 0.65 * compute_force_error(predict_with_model(clusters))
