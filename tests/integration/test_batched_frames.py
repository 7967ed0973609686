"""Batched operations on many clusters give the same results as on each one."""

import ase.io
import numpy as np
import pytest
from ase import Atoms
from ase.build import molecule

from firedamp.dataset.label_store import LabelFile
from firedamp.dataset.labels import Label, read_labels
from firedamp.io.structures import read_structures
from firedamp.potential.architecture import Compact
from firedamp.potential.committee import Committee, evaluate_committee
from firedamp.potential.model import Model
from firedamp.training.metrics import compute_accuracy
from firedamp.utils.errors import InputError
from support.common import make_box, make_random_model
from support.labels import make_random_clusters


def make_labels(frames):
    return [Label(atoms, -float(k), atoms.positions / 10, "test") for k, atoms in enumerate(frames)]


def test_batched_committee_matches_single_frame_evaluation():
    single_model = make_random_model(Compact())
    second_member = single_model.members[0] | {"readout": 2 * single_model.members[0]["readout"]}
    model, frames = (
        Model(single_model.card, (single_model.members[0], second_member)),
        make_random_clusters(620),
    )
    frames[600:600] = make_box("2 CH4 + 4 O2"), Atoms()
    energies, deviations = evaluate_committee(model, frames)
    for index in [*range(0, 490, 70), *range(495, 505), *range(598, 604), 621]:
        committee = Committee(model, frames[index])
        expected = committee.compute_deviation(frames[index].positions)
        np.testing.assert_allclose(deviations[index], expected, atol=1e-4)
        np.testing.assert_allclose(
            energies[:, index], [evaluator.energy for evaluator in committee.evaluators], atol=1e-4
        )


def test_metrics_by_formula_match_each_subset(shipped_model):
    labels = make_labels(make_random_clusters(40))
    table = compute_accuracy(shipped_model, labels).by_formula
    counts = [energy.count for energy, _ in table.values()]
    assert counts == sorted(counts, reverse=True) and sum(counts) == 40
    for formula, (energy, force) in table.items():
        expected = compute_accuracy(
            shipped_model, [x for x in labels if x.atoms.get_chemical_formula() == formula]
        )
        assert (energy.mae, force.mae) == pytest.approx(
            (expected.energy.mae, expected.force.mae), abs=1e-4
        )


@pytest.fixture
def long_file(tmp_path):
    path = tmp_path / "labels.extxyz"
    frames = make_random_clusters(2500)
    frames[7] = make_box("2 CH4 + 4 O2")
    LabelFile(path, "test").add_labels(make_labels(frames))
    return path


def test_long_file_with_an_irregular_frame_matches_ase(long_file):
    before, _, after = long_file.read_text().rpartition("\nC ")
    long_file.write_text(f"{before}\nc {after}")
    expected = ase.io.read(long_file, ":")
    labels, structures = read_labels([long_file]), read_structures(long_file)
    for atoms, label, structure in zip(expected, labels, structures, strict=True):
        assert atoms == label.atoms == structure and atoms.info == structure.info
        assert label.energy == atoms.calc.results["energy"] == structure.calc.results["energy"]
        assert (label.forces == atoms.calc.results["forces"]).all()
        assert (label.forces == structure.calc.results["forces"]).all()


def test_file_with_an_irregular_first_frame_matches_ase(tmp_path):
    """That frame selects the trajectory reader, which leaves results in `info` and `arrays`."""
    path = tmp_path / "labels.extxyz"
    LabelFile(path, "test").add_labels(make_labels([molecule("CH4"), *make_random_clusters(5)]))
    path.write_text(path.read_text().replace("\nC ", "\nc ", 1))
    frames = zip(ase.io.read(path, ":"), read_labels([path]), read_structures(path), strict=True)
    for atoms, label, structure in frames:
        assert atoms == label.atoms == structure
        assert label.energy == atoms.calc.results["energy"] == structure.info["energy"]
        assert (label.forces == atoms.calc.results["forces"]).all()
        assert (label.forces == structure.arrays["forces"]).all()


@pytest.mark.parametrize(("second", "cause"), [("0.1", "overlap"), ("nan", "not a finite")])
def test_invalid_frame_late_in_a_file_is_named(long_file, second, cause):
    comment = "Properties=species:S:1:pos:R:3:forces:R:3 energy=-1.0"
    with long_file.open("a") as file:
        file.write(f"2\n{comment}\nH 0 0 0 0 0 0\nH 0 0 {second} 0 0 0\n")
    with pytest.raises(InputError, match=f"Frame 2501 .*{cause}"):
        read_labels([long_file])
