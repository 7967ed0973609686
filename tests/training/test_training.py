import os
import signal

import ase.io
import numpy as np
import pytest
from ase import Atoms
from ase.build import molecule
from ase.calculators.morse import MorsePotential
from ase.calculators.singlepoint import SinglePointCalculator

import firedamp
from firedamp.dataset.labels import read_labels, split_labels
from firedamp.potential.jax.compilation import initialize_jax
from firedamp.potential.model import load_model
from firedamp.training.presets import PaperPreset, Residuals
from support.common import ROOT, make_box, run_firedamp


def attach_label(atoms, energy=None, forces=None, **info):
    """Attach a Morse label, on top of atomic energies as large as DFT's."""
    morse = MorsePotential(epsilon=0.5, r0=1.2, rho0=2.0)
    if energy is None:
        energy = morse.get_potential_energy(atoms) - 250.0 * atoms.numbers.sum()
    forces = morse.get_forces(atoms) if forces is None else forces
    atoms.calc = SinglePointCalculator(atoms, energy=energy, forces=forces)
    atoms.info |= {"level": "Morse"} | info
    return atoms


def generate_morse_frames(count, seed):
    rng = np.random.default_rng(seed)
    for index in range(count):
        mixture = f"{rng.integers(1, 3)} H2 + {rng.integers(1, 3)} OH"
        atoms = make_box(mixture, rng.uniform(0.2, 0.5), seed=1000 * seed + index)
        atoms.rattle(0.08, rng=rng)
        atoms.pbc = index % 2
        yield attach_label(atoms)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    directory = tmp_path_factory.mktemp("data")
    ase.io.write(
        directory / "train.extxyz", [attach_label(Atoms("H")), *generate_morse_frames(200, 1)]
    )
    ase.io.write(directory / "test.extxyz", list(generate_morse_frames(40, 2)))
    return directory


QUICK_OPTIONS = {"steps": 400, "batch_size": 8, "committee": 2}


@pytest.fixture(scope="module")
def trained(data):
    return firedamp.train(
        data / "train.extxyz", out=data / "morse.npz", test=data / "test.extxyz", **QUICK_OPTIONS
    )


def compute_mean_force(accuracy):
    return abs(accuracy.forces[0]).mean()


def test_compact_preset_fits_mixed_formulas_and_boundary_conditions(trained):
    errors = trained.errors["Test"]
    assert errors.force.mae < 0.06 * compute_mean_force(errors)
    assert errors.energy.mae < 0.01
    assert set(errors.by_element) == {"H", "O"}
    assert sum(energy.count for energy, _ in errors.by_formula.values()) == 40


def test_model_file_has_metadata_and_distinct_members(trained):
    model = load_model(trained.model)
    assert (model.card.elements, model.card.level) == (("H", "O"), "Morse")
    recorded = model.card.training["errors"]["test"]["force_eV_per_A"]["mae"]
    assert recorded == trained.errors["Test"].force.mae
    assert abs(model.members[0]["table"] - model.members[1]["table"]).max() > 0.1
    assert not list(trained.report.parent.glob("checkpoint*"))


def test_isolated_atom_label_is_reproduced_exactly(trained):
    energy = firedamp.Calculator(trained.model).get_potential_energy(Atoms("H"))
    assert energy == pytest.approx(-250, abs=1e-5)


def test_reported_errors_match_calculator(trained, data, tmp_path):
    calculator, frames = firedamp.Calculator(trained.model), ase.io.read(data / "test.extxyz", ":")
    force_errors = np.concatenate([calculator.get_forces(a) - a.get_forces() for a in frames])
    oxygen = np.concatenate([a.numbers for a in frames]) == 8
    per_atom = [
        (calculator.get_potential_energy(a) - a.get_potential_energy()) / len(a) for a in frames
    ]
    result = run_firedamp("test", data / "test.extxyz", "--model", trained.model, cwd=tmp_path)
    assert f"force       MAE {abs(force_errors).mean():.4f}" in result.stdout
    assert f"force on O  MAE {abs(force_errors[oxygen]).mean():.4f}" in result.stdout
    assert f"energy      MAE {np.abs(per_atom).mean():.4f}" in result.stdout
    first = (tmp_path / "errors.html").read_bytes()
    run_firedamp("test", data / "train.extxyz", "--model", trained.model, cwd=tmp_path)
    assert (
        (tmp_path / "errors.html").read_bytes()
        == first
        != (tmp_path / "errors-2.html").read_bytes()
    )


@pytest.mark.long
def test_interrupted_training_resumes_to_identical_model(trained, data, tmp_path):
    def interrupt(progress):
        if (progress.member, progress.step) == (1, 133):
            os.kill(os.getpid(), signal.SIGTERM)

    options = {"data": data / "train.extxyz", "out": tmp_path / "model.npz", **QUICK_OPTIONS}
    with pytest.raises(KeyboardInterrupt, match="same command"):
        firedamp.train(**options, progress=interrupt)
    with pytest.raises(firedamp.InputError, match="differs in: seed"):
        firedamp.train(**options, seed=2)
    updates = []
    firedamp.train(**options, progress=updates.append)
    assert (updates[0].member, updates[0].step) == (1, 134)
    assert load_model(tmp_path / "model.npz").fingerprint == load_model(trained.model).fingerprint


def test_fine_tuning_refits_energy_baseline(trained, data, tmp_path):
    frames = [
        attach_label(a, a.get_potential_energy() + 77 * len(a))
        for a in generate_morse_frames(40, 2)
    ]
    ase.io.write(tmp_path / "shifted.extxyz", frames)
    options = ["--init", trained.model, "--steps", 5, "--learning-rate", 1e-5]
    result = run_firedamp("train", tmp_path / "shifted.extxyz", "--out", tmp_path / "m", *options)
    assert result.returncode == 0, result.stderr
    errors = firedamp.test(
        tmp_path / "shifted.extxyz", model=tmp_path / "m", out=tmp_path / "e"
    ).errors
    assert errors.force.mae == pytest.approx(trained.errors["Test"].force.mae, rel=0.1)
    assert errors.energy.mae < 0.01


@pytest.mark.long
def test_fine_tuning_keeps_baseline_of_absent_element(tmp_path):
    frames = ase.io.read(ROOT / "data" / "labels" / "products.extxyz.xz", ":")
    ase.io.write(tmp_path / "ho.extxyz", [a for a in frames if "C" not in a.symbols])
    options = {"init": "cho", "steps": 5, "learning_rate": 1e-6}
    tuned = firedamp.train(tmp_path / "ho.extxyz", out=tmp_path / "m", **options).model
    methane = molecule("CH4")
    before, after = (firedamp.Calculator(m).get_potential_energy(methane) for m in (None, tuned))
    assert after == pytest.approx(before, abs=0.1)


@pytest.mark.long
def test_early_stopping_on_noise_keeps_best_weights(tmp_path):
    rng, updates = np.random.default_rng(0), []
    noise = [
        attach_label(a, forces=rng.normal(size=(len(a), 3))) for a in generate_morse_frames(16, 4)
    ]
    ase.io.write(tmp_path / "noise.extxyz", noise)
    options = {"steps": 2000, "batch_size": 4, "validation": 0.4, "patience": 4}
    result = firedamp.train(
        tmp_path / "noise.extxyz", out=tmp_path / "m", **options, progress=updates.append
    )
    assert updates[-1].step < 1000
    assert result.errors["Validation"].force.mae < updates[-1].latest.validation_force


@pytest.mark.long
def test_paper_preset_fits_morse_potential(data, tmp_path):
    options = {"preset": "deeppot-se", "steps": 600, "batch_size": 4, "learning_rate": 2e-3}
    result = firedamp.train(data / "train.extxyz", out=tmp_path / "m", **options)
    errors = result.errors["Validation"]
    assert errors.force.mae < 0.35 * compute_mean_force(errors)


@pytest.mark.long
def test_compact_recipe_fits_paper_network_despite_hard_collisions(data, tmp_path):
    collisions = [
        attach_label(Atoms("H2", [(0, 0, 0), (0, 0, distance)]), forces=[(0, 0, -300), (0, 0, 300)])
        for distance in np.linspace(0.3, 0.4, 10)
    ]
    ase.io.write(tmp_path / "collisions.extxyz", collisions)
    options = {"preset": "deeppot-se", "steps": 100, "batch_size": 8, "learning_rate": 2e-3}
    options |= {"data": [data / "train.extxyz", tmp_path / "collisions.extxyz"]}
    squared, linear = (
        firedamp.train(**options, recipe=name, out=tmp_path / name, test=data / "test.extxyz")
        for name in ("deeppot-se", "compact")
    )
    assert linear.errors["Test"].force.mae < 0.5 * squared.errors["Test"].force.mae
    assert load_model(linear.model).card.training["recipe"] == "compact"


@pytest.mark.long
def test_paper_preset_resumes_despite_in_place_updates(data, tmp_path):
    def interrupt(progress):
        if progress.step == 7:
            os.kill(os.getpid(), signal.SIGTERM)

    options = {"data": data / "train.extxyz", "preset": "deeppot-se", "steps": 12, "batch_size": 4}
    with pytest.raises(KeyboardInterrupt):
        firedamp.train(**options, out=tmp_path / "stopped", progress=interrupt)
    stopped, uninterrupted = (
        firedamp.train(**options, out=tmp_path / n) for n in ("stopped", "whole")
    )
    assert load_model(stopped.model).fingerprint == load_model(uninterrupted.model).fingerprint


@pytest.mark.parametrize("user_value", [None, "3"])
def test_jax_defaults_to_one_thread(user_value, monkeypatch):
    monkeypatch.delenv("PJRT_NPROC", raising=False)
    if user_value:
        monkeypatch.setenv("PJRT_NPROC", user_value)
    monkeypatch.setattr("jax.default_backend", lambda: os.environ["PJRT_NPROC"])
    assert initialize_jax.__wrapped__() == (user_value or "1")
    assert os.environ.get("PJRT_NPROC") == user_value


def test_paper_loss_and_schedule():
    preset = PaperPreset(PaperPreset.get_default_steps(100), 100)
    rates = [
        preset.learning_rate * preset.compute_decay(step)
        for step in (0, 19_999, 20_000, 39_999, 40_000)
    ]
    assert rates[0] == rates[1] == 5e-4
    assert rates[1] > rates[2] == rates[3] > rates[4]
    forces = np.array([[1.0, 2, 2], [0, 3, 0], [0, 0, 0]])  # two atoms, and padding
    residuals = Residuals(np.array([3.0, 0]), forces, np.array([2, 0]), np.array([0.5, 0.5, 0]))
    assert preset.compute_loss(residuals, 0) == pytest.approx(0.2 / 2 * 9 + 1000 / 6 * 18)
    assert preset.compute_loss(residuals, preset.steps - 1) == pytest.approx(0.9 + 3, rel=0.1)


def test_duplicate_frames_stay_in_one_split(data):
    labels = read_labels([data / "train.extxyz"] * 2)
    training, validation = split_labels(labels, 0.1)
    assert len(validation) == 40
    assert not {label.energy for label in training} & {label.energy for label in validation}


def build_h2(distance=0.74):
    return Atoms("H2", [[0, 0, 0], [distance, 0, 0]])


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (build_h2(), "Frame 2 of .* no usable energy"),
        (attach_label(build_h2(), np.nan), "Frame 2 .* not a finite"),
        (attach_label(build_h2(0.01)), "Frame 2 .* Atoms . and . .* overlap"),
        (attach_label(build_h2(), charge=1), "is an ion"),
        (attach_label(build_h2(), converged=False), "did not converge"),
        (attach_label(build_h2(), level="B3LYP"), r"Morse \(1\), B3LYP \(1\).*`mix_levels=True`"),
    ],
)
def test_invalid_frames_are_reported_before_training(tmp_path, frame, cause):
    ase.io.write(tmp_path / "bad.extxyz", [attach_label(build_h2(0.8)), frame])
    with pytest.raises(firedamp.InputError, match=cause):
        firedamp.train(tmp_path / "bad.extxyz", out=tmp_path / "m")
    assert [path.name for path in tmp_path.iterdir()] == ["bad.extxyz"]


def test_existing_model_is_not_overwritten(trained, data):
    with pytest.raises(firedamp.InputError, match="already exists"):
        firedamp.train(data / "train.extxyz", out=trained.model)


def test_shipped_model_errors_on_held_out_trajectory(tmp_path):
    errors = firedamp.test(ROOT / "data" / "test.extxyz.xz", out=tmp_path / "errors.html").errors
    assert errors.force.mae <= 0.08
    assert errors.energy.mae <= 0.01


def test_shipped_model_errors_on_paper_labels(reference_data, tmp_path):
    frames = reference_data / "zeng2020" / "intact-ch4-o2.extxyz"
    errors = firedamp.test(frames, out=tmp_path / "errors.html").errors
    assert errors.force.mae <= 0.03
    assert errors.energy.mae <= 0.01
