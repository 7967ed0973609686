"""Import and export of DeePMD-kit models."""

import sys

import ase.io
import numpy as np
import pytest
import yaml
from ase import Atoms
from ase.build import molecule

import firedamp
from firedamp.potential.architecture import Compact, DeepPotSE
from firedamp.potential.deepmd.files import read_tree
from firedamp.potential.evaluator import CpuEvaluator
from firedamp.potential.jax import model as jax_model
from firedamp.potential.model import load_model
from support.common import ROOT, make_box, make_random_model, run_firedamp
from support.deepmd_reference import compute_reference_energies, random_tree, save_yaml

SMALL = DeepPotSE(embedding=(5, 10, 20), axis=4, hidden=(12, 12, 8, 8), cutoff=4.5)


@pytest.fixture
def gas():
    atoms = make_box("2 CH4 + 2 O2", 0.5)
    atoms.rattle(0.1, seed=1)
    return atoms


@pytest.fixture
def imported(tmp_path):
    return save_yaml(random_tree(), tmp_path / "theirs.yaml")


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    model, path = make_random_model(SMALL), tmp_path_factory.mktemp("trained") / "ours.npz"
    rng = np.random.default_rng(0)
    for layer in range(len(SMALL.hidden)):  # training changes every layer's gains
        gain = model.members[0][f"gain{layer}"]
        model.members[0][f"gain{layer}"] = gain * rng.uniform(-1, 2, gain.shape).astype("f")
    model.save(path)
    return path


def assert_matches_slot_reference(model, tree, atoms):
    atoms.calc = firedamp.Calculator(model)
    expected = compute_reference_energies(tree, atoms)
    np.testing.assert_allclose(atoms.get_potential_energies(), expected, rtol=0, atol=2e-5)
    forces = atoms.get_forces()
    assert abs(forces).max() > 0.02
    for index in (0, 0), (3, 1), (-1, 2):
        forward, backward = atoms.copy(), atoms.copy()
        forward.positions[index] += 1e-4
        backward.positions[index] -= 1e-4
        difference = (
            compute_reference_energies(tree, forward) - compute_reference_energies(tree, backward)
        ).sum()
        assert forces[index] == pytest.approx(-difference / 2e-4, abs=3e-4)


def assert_matches_expected(model, atoms, energies, forces, virial):
    evaluator = CpuEvaluator(model, atoms)
    evaluator.evaluate(atoms.positions)
    assert abs(evaluator.energies - energies).max() < 1e-4
    assert abs(evaluator.energy - energies.sum()) < 1e-4 * len(atoms)
    assert abs(evaluator.forces - forces).max() < 1e-3
    assert abs(evaluator.virial - virial.ravel()[[0, 4, 8, 5, 2, 1]]).max() < 1e-4 * len(atoms)


@pytest.mark.parametrize("cases", ["deeppot-testcase.yaml", "two-side/deeppot-testcase.yaml"])
def test_import_matches_deepmd_kit_test_cases(reference_data, cases):
    path = reference_data / "deepmd-models" / cases
    document = yaml.safe_load(path.read_text())
    model = load_model(path.with_name(document["filename"]))
    for case in document["results"]:
        coord, energies, forces, virials = (
            np.array(case[name], float)
            for name in ("coord", "atomic_energy", "force", "atomic_virial")
        )
        atoms = Atoms(
            [document["type_map"][type_index] for type_index in case["atype"]], coord.reshape(-1, 3)
        )
        if case["box"]:
            atoms.cell, atoms.pbc = np.array(case["box"], float).reshape(3, 3), True
        assert_matches_expected(
            model, atoms, energies, forces.reshape(-1, 3), virials.reshape(-1, 9).sum(0)
        )


def test_paper_size_model_matches_deepmd_kit(reference_data):
    directory = reference_data / "deepmd-models" / "paper-size"
    model = load_model(directory / "model.dp")
    for atoms in ase.io.read(directory / "expected.extxyz", ":"):
        expected = atoms.get_potential_energies(), atoms.get_forces(), atoms.info["virial"]
        assert_matches_expected(model, atoms, *expected)


def test_model_with_frame_and_atomic_parameters_is_rejected(reference_data):
    with pytest.raises(firedamp.InputError, match=r"frame parameters.*atomic parameters"):
        load_model(reference_data / "deepmd-models" / "fparam_aparam.yaml")


@pytest.mark.parametrize(
    "design",
    [
        {},
        {"one_side": True, "embedding": (2, 4), "axis": 4},
        {"embedding": (10, 20, 40), "axis": 17, "atom_ener": [-3.0, None, -5.0]},
        {"activation": "silu", "embedding": (4, 4, 5), "axis": 1, "hidden": (6, 6)},
    ],
    ids=str,
)
def test_imported_model_matches_slot_reference(design, gas, tmp_path):
    tree = random_tree(**design)
    assert_matches_slot_reference(save_yaml(tree, tmp_path / "m.yaml"), tree, gas)


def test_jax_implementation_supports_imported_models(imported, gas):
    model = load_model(imported)
    energy = jax_model.evaluate_reference(model.card, model.members[0], gas)[0]
    assert energy == pytest.approx(compute_reference_energies(random_tree(), gas).sum(), abs=1e-4)


def test_isolated_atom_has_the_energy_of_its_empty_slots(imported):
    model = load_model(imported)
    expected = [compute_reference_energies(random_tree(), Atoms(symbol))[0] for symbol in "OHC"]
    np.testing.assert_allclose(model.members[0]["atom_energies"], expected, rtol=1e-12)


@pytest.mark.parametrize(
    ("part", "change", "cause"),
    [
        ("descriptor", {"type": "dpa2"}, "lacks: the descriptor dpa2"),
        ("descriptor", {"exclude_types": [[0, 1]]}, "exclude_types"),
        ("descriptor", {"env_protection": 0.01}, "env_protection"),
        ("descriptor", {"@version": 9}, "version 9"),
        ("descriptor", {"rcut": 20.0}, "cannot run.*cutoff"),
        ("descriptor", {"axis_neuron": 3}, "damaged"),
        ("descriptor", {"neuron": [3, 7, 12]}, "damaged"),
        ("fitting", {"numb_fparam": 1}, "frame parameters"),
        ("fitting", {"@version": 5, "vacuum_ref": True}, "relative to isolated atoms"),
        ("fitting", {"type": "dipole"}, "fitting type dipole"),
        ("fitting", {"activation_function": "gelu"}, "activation gelu"),
        ("fitting", {"neuron": [10, 20]}, r"fitting network \[10, 20\]"),
        ("fitting", {"@variables": {"bias_atom_e": np.full((3, 1), np.nan)}}, "not finite"),
        (None, {"type": "zbl"}, "model type zbl"),
        (None, {"type_map": ["OW", "HW", "C"]}, "type_map.*OW"),
        (None, {"type_map": None}, "type_map"),
    ],
)
def test_unsupported_feature_is_named_in_the_error(part, change, cause, tmp_path):
    tree = random_tree()
    (tree["model"][part] if part else tree["model"]).update(change)
    with pytest.raises(firedamp.InputError, match=cause):
        firedamp.Calculator(save_yaml(tree, tmp_path / "m.yaml"))


def test_the_newest_layout_of_the_fitting_network_is_read(gas, tmp_path):
    tree = random_tree()
    tree["model"]["fitting"] |= {"@version": 5, "vacuum_ref": False}
    assert_matches_slot_reference(save_yaml(tree, tmp_path / "m.yaml"), tree, gas)


@pytest.mark.parametrize("suffix", [".dp", ".yaml"])
@pytest.mark.parametrize(
    "text", ["", "phases: [gas]", "model: 3", "a: [", "!!python/object/apply:os.mkdir [ran]"]
)
def test_other_file_is_rejected_and_never_executed(text, suffix, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / f"m{suffix}").write_text(text)
    with pytest.raises(firedamp.InputError, match="not a DeePMD-kit model"):
        load_model(path)
    assert list(tmp_path.iterdir()) == [path]


def test_native_file_may_have_a_deepmd_suffix(trained, tmp_path):
    load_model(trained).save(tmp_path / "m.pb")
    assert load_model(tmp_path / "m.pb").fingerprint == load_model(trained).fingerprint


def test_frozen_graph_is_converted_by_dp(imported, tmp_path, monkeypatch):
    frozen = tmp_path / "graph.pb"
    firedamp.convert(imported, tmp_path / "m.dp").path.rename(frozen)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(firedamp.InputError, match=r"dp convert-backend \S*graph.pb graph.dp"):
        load_model(frozen)

    program = tmp_path / "dp"
    program.write_text(f"#!{sys.executable}\nimport sys; sys.exit('No module named tensorflow')")
    program.chmod(0o755)
    with pytest.raises(firedamp.InputError, match="failed: No module named tensorflow"):
        load_model(frozen)

    program.write_text(f"#!{sys.executable}\nimport shutil, sys; shutil.copy(*sys.argv[2:])")
    firedamp.convert(frozen, tmp_path / "again.pth")
    assert load_model(tmp_path / "again.pth").card == load_model(imported).card
    assert {path.stem for path in tmp_path.iterdir()} == {"again", "dp", "graph", "theirs"}


@pytest.mark.parametrize(("name", "sel"), [("m.dp", None), ("m.yaml", "20,40,25"), ("m.dp", 50)])
def test_exported_model_matches_slot_reference(trained, gas, tmp_path, name, sel):
    tree = read_tree(firedamp.convert(trained, tmp_path / name, sel=sel).path)
    assert_matches_slot_reference(trained, tree, gas)
    assert_matches_slot_reference(tmp_path / name, tree, gas)
    assert load_model(tmp_path / name).card.level == "random"


def test_default_sel_suffices_for_a_dense_liquid(trained, tmp_path, recwarn):
    atoms = make_box("40 CH4", 0.7)
    calculator = firedamp.Calculator(firedamp.convert(trained, tmp_path / "m.dp").path)
    calculator.get_forces(atoms)
    assert not recwarn


def test_imported_model_round_trips(gas, tmp_path):
    tree = random_tree(one_side=True, atom_ener=[-3.0, None, -5.0])
    firedamp.convert(save_yaml(tree, tmp_path / "a.yaml"), tmp_path / "b.npz", level="PBE")
    assert load_model(tmp_path / "b.npz").card.imported
    exported = read_tree(firedamp.convert(tmp_path / "b.npz", tmp_path / "c.dp").path)
    assert (
        abs(compute_reference_energies(exported, gas) - compute_reference_energies(tree, gas)).max()
        < 1e-5
    )
    with pytest.raises(firedamp.InputError, match="depend on its own sel"):
        firedamp.convert(tmp_path / "b.npz", tmp_path / "d.dp", sel=100)


def test_several_models_make_a_committee(gas, tmp_path, trained):
    paths = [save_yaml(random_tree(seed=k), tmp_path / f"{k}.yaml") for k in range(2)]
    both = firedamp.convert(paths, tmp_path / "both.npz").path
    one, other = (firedamp.Calculator(path).get_forces(gas) for path in paths)
    deviation = firedamp.Calculator(both).get_deviation(gas)
    np.testing.assert_allclose(deviation, np.linalg.norm(one - other, axis=1) / 2, atol=1e-6)
    second = firedamp.convert(both, tmp_path / "second.dp", member=2).path
    np.testing.assert_allclose(firedamp.Calculator(second).get_forces(gas), other, atol=2e-4)
    with pytest.raises(firedamp.InputError, match="one architecture"):
        firedamp.convert([both, trained], tmp_path / "mixed.npz")


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("m.dp", {"sel": "40,80"}, "one for each of C, H, O"),
        ("m.dp", {"sel": "auto"}, "takes integers"),
        ("m.dp", {"sel": 0}, "above zero"),
        ("m.dp", {"member": 2}, "from 1 to 1"),
        ("m.npz", {"sel": 40}, "`sel` has no use"),
        ("m.extxyz", {}, "cannot be written as .extxyz"),
    ],
)
def test_invalid_export_option_is_rejected(trained, tmp_path, name, options, cause):
    with pytest.raises(firedamp.InputError, match=cause):
        firedamp.convert(trained, tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_a_compact_model_cannot_be_exported(tmp_path):
    make_random_model(Compact()).save(tmp_path / "compact")
    process = run_firedamp("convert", tmp_path / "compact", tmp_path / "m.dp")
    assert process.returncode == 2
    assert "--preset deeppot-se" in process.stderr


def test_training_cannot_start_from_an_imported_model(imported, tmp_path):
    with pytest.raises(firedamp.InputError, match="`init` is a model from DeePMD-kit"):
        firedamp.train(ROOT / "data" / "test.extxyz.xz", init=imported, out=tmp_path / "m.npz")
    campaign = tmp_path / "campaign.toml"
    campaign.write_text(f'[[system]]\nmixture = "CH4"\n[start]\nmodel = "{imported.name}"\n')
    with pytest.raises(firedamp.InputError, match=r"start\.model is a model from DeePMD-kit"):
        firedamp.learn(campaign)
    assert set(tmp_path.iterdir()) == {imported, campaign}


def test_calculator_warns_once_of_sel_overflow(tmp_path, recwarn):
    calculator = firedamp.Calculator(save_yaml(random_tree(sel=(2, 3, 2)), tmp_path / "m.yaml"))
    calculator.get_forces(molecule("CH3"))
    assert not recwarn
    calculator.get_forces(molecule("CH4"))
    calculator.get_forces(molecule("CH3OH"))
    assert [str(warning.message)[:40] for warning in recwarn] == [
        "1 of the atoms have more neighbours than"
    ]


@pytest.mark.parametrize(("slots", "passed"), [(3, True), (4, False)])
def test_run_reports_sel_overflow(tmp_path, slots, passed):
    model = save_yaml(random_tree(sel=(2, slots, 2)), tmp_path / "m.yaml")
    run = firedamp.burn(
        start=molecule("CH4"), model=model, time="4fs", temperature=300, out=tmp_path / "run"
    )
    model.unlink()
    run = firedamp.resume(run.folder, time="8fs")
    assert any("`sel`" in note for note in run.summary["notes"]) == passed
    assert ("DeePMD-kit would drop" in run.report.read_text(encoding="utf-8")) == passed


def test_yaml_with_scalar_variable_from_pytorch_loads(imported, gas):
    expected_tree = read_tree(imported)
    document = yaml.safe_load(imported.read_text()) | {"@variables": {"min_nbor_dist": 0.88}}
    imported.write_text(yaml.safe_dump(document))
    assert_matches_slot_reference(imported, expected_tree, gas)
