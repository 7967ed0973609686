"""Campaigns with a [distillation] table."""

import ase.io
import numpy as np
import pytest

import firedamp
from firedamp.dataset.cluster_extraction import format_composition
from firedamp.dataset.labels import read_labels, split_labels
from firedamp.potential.model import load_model
from firedamp.training.distillation.teacher import load_teacher
from firedamp.training.metrics import compute_accuracy
from support.campaigns import write_campaign
from support.common import ROOT

SHIPPED_TEACHER_CAMPAIGN = f"""workers = 1
system = {{ mixture = "6 H2 + 3 O2", temperature = 4000 }}
start = {{ labels = ['{ROOT / "data/labels/small.extxyz.xz"}', "argon.extxyz"], model = "cho" }}
sampling = {{ method = "none" }}
selection = {{ labels = 0, held_out = "H2O2" }}
training = {{ committee = 2, retraining_steps = 2, learning_rate = 1e-6 }}
exploration = {{ time = "20fs", labels = 1, crowded = 0, encounters = 0 }}
check = {{ labels = 0 }}
budget = {{ rounds = 1 }}
[distillation]
rounds = 1
labels = 100
time = "0.1ps"
steps = 3
batch_size = 32
learning_rate = 1e-6
sources = {{ encounters = 0, dissociation = 0 }}
teacher = {{ start = '{ROOT / "data/teacher.npz"}', steps = 0 }}
"""
# With every isolated atom among the initial labels, that campaign needs no DFT.
ARGON_LABEL = "1\nProperties=species:S:1:pos:R:3:forces:R:3 energy=-14351.467863\nAr 0 0 0 0 0 0\n"
AMMONIA_CAMPAIGN = """workers = 1
system = { mixture = "4 NH3 + 2 H2", temperature = 2000 }
labelling = { backend = "xtb" }
sampling = { time = "0.1ps" }
selection = { labels = 200, max_atoms = 7 }
generation = { stationary_points = 0.2, collisions = 0.2 }
training = { committee = 2, steps = 150, batch_size = 8 }
exploration = { time = "0.1ps", labels = 5 }
check = { time = "0.1ps", labels = 10 }
budget = { rounds = 1 }
"""
DISTILLATION = """[distillation]
rounds = 1
labels = 600
max_atoms = 8
time = "0.3ps"
steps = 900
batch_size = 8
validation = 0.15
teacher = { scalars = 24, channels = 4, layers = 1, steps = 900, batch_size = 8 }
"""


def interrupt_at(stage, fraction):
    def progress(update):
        if update.task.endswith(stage) and update.fraction >= fraction:
            raise KeyboardInterrupt

    return progress


def get_modification_times(paths):
    return {path: path.stat().st_mtime_ns for path in paths}


def test_distillation_with_shipped_teacher_resumes_without_repeating_labels(tmp_path):
    (tmp_path / "argon.extxyz").write_text(ARGON_LABEL)
    path, directory = write_campaign(tmp_path, SHIPPED_TEACHER_CAMPAIGN), tmp_path / "campaign"
    with pytest.raises(KeyboardInterrupt):
        firedamp.learn(path, progress=interrupt_at("labelling by the teacher", 0.4))
    before = get_modification_times(directory.glob("distillation-1/round-1/labels/*"))
    campaign = firedamp.learn(path)
    paths = list(directory.glob("distillation-1/round-1/labels/*"))
    assert 0 < len(before) < len(paths) and get_modification_times(before) == before

    labels, (result,) = read_labels(paths), campaign.record.distillation.rounds
    assert 80 < len(labels) == result.total_labels == sum(result.labels.values()) <= 101
    assert not any("H2O2" in format_composition(label.atoms).split("+") for label in labels)
    assert campaign.record.labels_used == 0
    # The shipped model was distilled from this teacher, so the two must agree.
    dynamics_path = directory / "distillation-1/round-1/labels/dynamics-0.extxyz"
    assert firedamp.test(dynamics_path, out=tmp_path / "errors.html").errors.force.mae < 0.06
    model, parent = load_model(campaign.model), load_model(directory / "round-1/model.npz")
    assert len(model.members) == 2 and model.fingerprint != parent.fingerprint
    assert model.card.training["teacher_labels"] == len(labels)
    assert not list(directory.rglob("checkpoint-*"))
    assert load_model(firedamp.learn(path).model).fingerprint == model.fingerprint


@pytest.mark.long
def test_finished_ammonia_campaign_improves_by_distillation(tmp_path):
    directory = tmp_path / "campaign"
    plain = firedamp.learn(write_campaign(tmp_path, AMMONIA_CAMPAIGN)).record
    kinds = {
        frame.info.get("kind") for frame in ase.io.read(directory / "round-1/labels.extxyz", ":")
    }
    assert {"minimum", "abstraction", "collision"} <= kinds and not plain.distillations

    record = firedamp.learn(write_campaign(tmp_path, AMMONIA_CAMPAIGN + DISTILLATION)).record
    teacher = load_teacher(directory / "distillation-1/teacher.npz")
    assert (teacher.card.elements, teacher.card.level) == (("H", "N"), "GFN2-xTB")
    assert [check.name for check in record.checks] == ["check-1", "check-1-1"]
    assert record.rounds == plain.rounds and record.check.failure is None

    labels = read_labels([directory / "round-1/labels.extxyz"])
    _, unseen = split_labels(labels, 0.05)  # by either committee
    distilled = compute_accuracy(load_model(directory / "model.npz"), unseen)
    assert distilled.force.mae < plain.rounds[0].validation.force
    forces = np.concatenate([label.forces for label in labels])
    assert record.distillation.teacher.force < 0.3 * np.abs(forces).mean()

    before = get_modification_times(directory.glob("distillation-1/round-1/**/*.*"))
    text = AMMONIA_CAMPAIGN + DISTILLATION.replace("rounds = 1", "rounds = 2")
    extended = firedamp.learn(write_campaign(tmp_path, text))
    first, second = extended.record.distillation.rounds
    assert second.total_labels > first.total_labels and extended.record.check.name == "check-1-2"
    assert get_modification_times(before) == before
    assert "Committee, round 2" in extended.report.read_text(encoding="utf-8")
