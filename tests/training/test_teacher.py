"""The teacher's file, predictions and training, and the transfer of weights to new elements."""

import os
import signal

import numpy as np
import pytest
from ase import Atoms
from ase.build import molecule
from ase.calculators.emt import EMT
from scipy.spatial.transform import Rotation

import firedamp
from firedamp.dataset.labels import Label, read_labels
from firedamp.potential.jax.model import freeze_parameters
from firedamp.potential.model import Model
from firedamp.training.config import TrainingConfig
from firedamp.training.distillation.prediction import predict_labels
from firedamp.training.distillation.teacher import (
    Teacher,
    TeacherArchitecture,
    TeacherCard,
    load_teacher,
)
from firedamp.training.distillation.train_step import TeacherTrainer, train_teacher
from firedamp.training.element_transfer import transfer_elements
from support.common import ROOT

CAPACITY = [40, 80, 160, 120, 3000, 64]  # shared, so that the network is compiled once


@pytest.fixture(scope="module")
def teacher():
    return load_teacher(ROOT / "data/teacher.npz")


def compute_force_mae(predictions, labels):
    pairs = zip(predictions, labels, strict=True)
    return np.abs(np.concatenate([p.forces - label.forces for p, label in pairs])).mean()


def test_shipped_teacher_matches_held_out_dft(teacher):
    labels = read_labels([ROOT / "data/test/argon.extxyz.xz"])
    predictions = predict_labels(teacher, [label.atoms for label in labels], CAPACITY)
    energy_errors = [
        (p.energy - x.energy) / len(x.atoms) for p, x in zip(predictions, labels, strict=True)
    ]
    assert compute_force_mae(predictions, labels) < 0.06 and np.abs(energy_errors).mean() < 0.01
    assert {label.level for label in predictions} == {"teacher of MN15/6-31G**"}


def test_teacher_is_equivariant_conservative_and_size_consistent(teacher):
    rng, atoms = np.random.default_rng(0), molecule("CH3OH")
    atoms.rattle(0.1, rng=rng)
    rotation, order = Rotation.random(rng=rng), rng.permutation(len(atoms))
    step = rng.normal(0, 0.003, (len(atoms), 3))
    frames = [
        atoms,
        Atoms(atoms.numbers, rotation.apply(atoms.positions) + 3)[order],
        *(Atoms(atoms.numbers, atoms.positions + sign * step) for sign in (-1, 1)),
        atoms + Atoms("O", [[20, 0, 0]]),
    ]
    original, moved, behind, ahead, with_oxygen = predict_labels(teacher, frames, CAPACITY)
    assert moved.energy == pytest.approx(original.energy, abs=1e-4)
    np.testing.assert_allclose(moved.forces, rotation.apply(original.forces)[order], atol=1e-3)
    work = 2 * (original.forces * step).sum()
    assert behind.energy - ahead.energy == pytest.approx(work, rel=0.01)
    oxygen_energy = teacher.arrays["atom_energies"][teacher.card.elements.index("O")]
    assert with_oxygen.energy - original.energy == pytest.approx(oxygen_energy, abs=1e-4)


def test_teacher_file_round_trips_and_damage_is_reported(teacher, tmp_path):
    teacher.save(path := tmp_path / "teacher.npz")
    assert load_teacher(path).card == teacher.card
    np.testing.assert_equal(load_teacher(path).arrays, teacher.arrays)
    for damaged in teacher.arrays["bias0"][:2], teacher.arrays["bias0"] * np.nan:
        Teacher(teacher.card, teacher.arrays | {"bias0": damaged}).save(path)
        with pytest.raises(firedamp.InputError, match="is damaged"):
            load_teacher(path)


def test_transfer_gives_a_teacher_the_shapes_of_its_new_elements(teacher):
    card = TeacherCard(elements=("H", "N", "S"), level="", architecture=teacher.card.architecture)
    arrays = transfer_elements(teacher.arrays, teacher.card.elements, card.elements)
    shapes = card.get_trainable_shapes() | {"atom_energies": (3,)}
    assert {name: array.shape for name, array in arrays.items()} == shapes
    # N starts from C, and S from O.
    np.testing.assert_array_equal(arrays["readout"], teacher.arrays["readout"][[2, 1, 3]])


def test_transfer_keeps_predictions_for_shared_elements(shipped_model):
    card = shipped_model.card.model_copy(update={"elements": ("C", "H", "N", "O")})
    arrays = transfer_elements(shipped_model.members[0], shipped_model.card.elements, card.elements)
    extended = Model(card, (freeze_parameters(card, arrays, arrays["atom_energies"]),))
    before, after = (
        molecule("CH3OH", calculator=firedamp.Calculator(m)) for m in (shipped_model, extended)
    )
    assert after.get_potential_energy() == pytest.approx(before.get_potential_energy(), abs=1e-4)
    np.testing.assert_allclose(after.get_forces(), before.get_forces(), atol=1e-3)


@pytest.mark.long
def test_teacher_fits_emt_and_resumes_to_identical_weights(tmp_path, monkeypatch):
    rng, labels = np.random.default_rng(0), []
    for name in ("H", *("NH3", "N2H4", "H2", "NH2") * 40):  # no isolated N
        atoms = molecule(name, calculator=EMT())
        atoms.rattle(0.08, rng=rng)
        energy = atoms.get_potential_energy() - 100 * atoms.numbers.sum()
        labels.append(Label(atoms, energy, atoms.get_forces(), "EMT"))
    training, validation = labels[:-20], labels[-20:]
    architecture = TeacherArchitecture(scalars=16, channels=4)
    card = TeacherCard(elements=("H", "N"), level="EMT", architecture=architecture)
    config = TrainingConfig(
        steps=400, batch_size=8, learning_rate=1e-2, validation=0, patience=0, committee=1, seed=1
    )
    uninterrupted = train_teacher(card, training, validation, config, tmp_path / "first")
    isolated, *predictions = predict_labels(
        uninterrupted, [x.atoms for x in labels[:1] + validation]
    )
    mean_force = np.abs(np.concatenate([label.forces for label in validation])).mean()
    assert compute_force_mae(predictions, validation) < 0.1 * mean_force
    assert max(abs(p.energy - x.energy) for p, x in zip(predictions, validation, strict=True)) < 0.5
    assert isolated.energy == pytest.approx(labels[0].energy, abs=1e-5)

    take_step, steps = TeacherTrainer.take_step, []

    def take_step_and_interrupt(trainer, state, batch):
        steps.append(int(state.step))
        if len(steps) == 133:
            os.kill(os.getpid(), signal.SIGTERM)
        return take_step(trainer, state, batch)

    monkeypatch.setattr(TeacherTrainer, "take_step", take_step_and_interrupt)
    with pytest.raises(KeyboardInterrupt):
        train_teacher(card, training, validation, config, tmp_path / "second")
    resumed = train_teacher(card, training, validation, config, tmp_path / "second")
    assert steps == list(range(400))
    np.testing.assert_equal(resumed.arrays, uninterrupted.arrays)
