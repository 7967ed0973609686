"""Charges, isotopes, and the consistency of a run's files."""

import shutil

import h5py
import numpy as np
import pytest
from ase.build import molecule

import firedamp
from firedamp.potential.model import Model, load_model
from support.common import ROOT, make_box, read_all_files
from support.stored_files import rewrite_archive


@pytest.mark.parametrize(
    "set_charge",
    [
        lambda atoms: atoms.info.update(charge=1),
        lambda atoms: atoms.set_initial_charges([0.2, 0.4, 0.4]),
    ],
)
def test_a_net_charge_is_rejected(tmp_path, set_charge):
    water = molecule("H2O", calculator=firedamp.Calculator(threads=1))
    water.set_initial_charges([-0.83, 0.417, 0.417])
    assert np.isfinite(water.get_potential_energy())
    set_charge(water)
    with pytest.raises(firedamp.InputError, match=r"net charge of \+1"):
        water.get_potential_energy()
    water.calc = None
    water.write(tmp_path / "ion.extxyz")
    for start in water, tmp_path / "ion.extxyz":
        with pytest.raises(firedamp.InputError, match=r"net charge of \+1"):
            firedamp.burn(start=start, time="1fs", out=tmp_path / "run")


@pytest.fixture(scope="module")
def deuterium_run(tmp_path_factory):
    """Segment 0 has step 0; 1 has step 20; 2 has no frame; 3 has 40 and 60; 4 has 80."""
    atoms = make_box("4 H2 + 2 O2", density=0.05)
    atoms.set_masses([2.014] * 5 + [None] * 7)
    directory = tmp_path_factory.mktemp("deuterium") / "run"
    firedamp.burn(start=atoms, temperature=1000, time="10fs", save_every="10fs", out=directory)
    for time in "15fs", "30fs", "40fs":
        run = firedamp.resume(directory, time=time, threads=1)
    return run


def test_isotopes_keep_their_names_through_analysis_and_conversion(deuterium_run, tmp_path):
    expected, directory = {"D2": 2, "HD": 1, "H2": 1, "O2": 2}, deuterium_run.folder
    assert deuterium_run.summary["final"] == expected
    firedamp.convert(directory, tmp_path / "frames.extxyz")
    sources = [directory, tmp_path / "0", directory / "trajectory", tmp_path / "frames.extxyz"]
    for index, source in enumerate(sources):
        assert firedamp.analyze(source, out=tmp_path / str(index)).summary["final"] == expected


@pytest.mark.parametrize(("index", "step"), [(0, 0), (3, 40), (4, 80)])
def test_a_missing_segment_is_rejected(deuterium_run, tmp_path, index, step):
    directory = shutil.copytree(deuterium_run.folder, tmp_path / "run")
    (directory / "trajectory" / f"{index:06}.h5md").unlink()
    with pytest.raises(firedamp.InputError, match=f"segment is missing.*step {step}"):
        firedamp.convert(directory, tmp_path / "frames.extxyz")
    with pytest.raises(firedamp.InputError, match="segment is missing"):
        firedamp.analyze(directory / "trajectory", out=tmp_path / "analysis")


def test_segments_without_their_run_must_be_contiguous(deuterium_run, tmp_path):
    directory = shutil.copytree(deuterium_run.folder / "trajectory", tmp_path / "copy")
    assert firedamp.convert(directory, tmp_path / "all.extxyz").contents.startswith("5 frames")
    last_two = sorted(deuterium_run.folder.glob("trajectory/*.h5md"))[-2:]
    assert firedamp.convert(last_two, tmp_path / "end.extxyz").contents.startswith("3 frames")
    (directory / "000001.h5md").unlink()
    with pytest.raises(firedamp.InputError, match=r"segment is missing.*step 20"):
        firedamp.convert(directory, tmp_path / "gap.extxyz")


def test_h5md_follows_the_units_module(deuterium_run):
    with h5py.File(deuterium_run.folder / "trajectory" / "000003.h5md") as file:
        particles = file["particles/all"]
        assert file["h5md/modules/units"].attrs["version"].tolist() == [1, 0]
        for node, attribute, expected in [
            (file["h5md/modules/units"], "system", b"SI"),
            (file["h5md/creator"], "name", b"firedamp"),
            (particles["box"], "boundary", [b"periodic"] * 3),
            (particles["position/time"], "unit", b"fs"),
            (particles["position/value"], "unit", b"0.1 nm"),
            (particles["box/edges/value"], "unit", b"0.1 nm"),
        ]:
            datatype = node.attrs.get_id(attribute).get_type()
            assert not datatype.is_variable_str() and datatype.get_cset() == h5py.h5t.CSET_ASCII
            assert node.attrs[attribute].tolist() == expected


def replace_model(path):
    model = load_model(path)
    member = model.members[0] | {"readout": 1.05 * model.members[0]["readout"]}
    Model(model.card, (member, *model.members[1:])).save(path)


@pytest.mark.parametrize("has_fingerprint", [True, False])
def test_resume_rejects_a_replaced_model(deuterium_run, tmp_path, has_fingerprint):
    directory = shutil.copytree(deuterium_run.folder, tmp_path / "run")
    lines = (directory / "settings.toml").read_text().splitlines(keepends=True)
    (directory / "settings.toml").write_text("".join(s for s in lines if "fingerprint" not in s))
    if not has_fingerprint:
        rewrite_archive(
            directory / "checkpoint.npz", lambda header, _: header.pop("model_fingerprint")
        )
    replace_model(directory / "model.npz")
    before = read_all_files(directory)
    with pytest.raises(firedamp.InputError, match=r"model\.npz is not the model"):
        firedamp.resume(directory, time="50fs")
    assert read_all_files(directory) == before


def test_an_ensemble_does_not_grow_with_a_replaced_model(tmp_path):
    options = {"replicas": 1, "time": "1fs", "temperature": 1000, "threads": 1}
    model_path = ROOT / "tests" / "fixtures" / "stored" / "first" / "model.npz"
    firedamp.burn("4 H2 + 2 O2", **options, model=model_path, out=tmp_path)
    replace_model(tmp_path / "model.npz")
    with pytest.raises(firedamp.InputError, match=r"model\.npz is not the model"):
        firedamp.resume(tmp_path, replicas=2, threads=1)
