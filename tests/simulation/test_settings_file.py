"""Options from a TOML file, and run directories that a kill or an edit has corrupted."""

import json
import os
import shutil

import numpy as np
import pytest
import tomli_w
from typer.testing import CliRunner

import firedamp
from firedamp import InputError
from firedamp.cli.main import app
from firedamp.potential.model import Model
from firedamp.simulation.run_directory import RunDirectory
from support.common import make_box, read_all_files
from support.runs import assert_same_run
from support.stored_files import rewrite_archive

SMALL = {"mixture": "6 H2 + 3 O2 + 2 OH", "temperature": 4000, "time": "40fs", "save_every": "8fs"}


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return firedamp.burn(**SMALL, out=tmp_path_factory.mktemp("run"))


def test_stored_file_repeats_an_extended_ramp(tmp_path):
    options = {"phi": 0.7, "atoms": 40, "diluent": "1 H2O", "pressure": "777bar", "seed": 5}
    options |= {"ramp_to": 3777.7, "thermostat": "langevin", "timestep": "0.3fs"}
    firedamp.burn("H2", **options, time="30fs", out="first")
    first = firedamp.resume("first", time="60fs")
    shutil.copy("first/settings.toml", "alone.toml")
    assert_same_run(firedamp.burn("alone.toml", out="again").folder, first.folder)


@pytest.mark.parametrize("keep", [False, True])
def test_stored_file_works_without_the_original_structure_and_model(shipped_model, tmp_path, keep):
    atoms, member = make_box("4 H2 + 2 O2"), shipped_model.members[0]
    atoms.set_masses(atoms.get_masses() * np.pi)
    atoms.set_velocities(np.sin(atoms.positions) / 10)
    Model(shipped_model.card, (member | {"table": member["table"] * 0.99},)).save(
        tmp_path / "own.npz"
    )
    first = firedamp.burn(start=atoms, keep_velocities=keep, model="own.npz", time="20fs", out="a")
    (tmp_path / "own.npz").unlink()
    moved = first.folder.rename(tmp_path / "moved")
    again = firedamp.burn(moved / "settings.toml", out="again")
    assert_same_run(again.folder, moved)
    assert again.summary["system"] == first.summary["system"]


def test_arguments_override_a_file_even_with_default_values(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "mine.toml").write_text(
        '\ufeffmixture = "6 H2"\r\ntemperature = 900\r\npressure = "10 MPa"\r\nseed = 7\r\n'
        'time = "8 fs"\r\nsave-every = "4fs"\r\nthermostat = "Berendsen"\r\nout = "run"\r\n',
        encoding="utf-8",
    )
    arguments = ["burn", "in/mine.toml", "--temperature", "3000", "--density", "0.1"]
    assert CliRunner().invoke(app, arguments).exit_code == 0
    actual = json.loads((tmp_path / "in" / "run" / "summary.json").read_text())["settings"]
    expected = {"temperature": 3000, "density": 0.1, "seed": 7, "thermostat": "berendsen"}
    assert (expected | {"time_fs": 8, "save_every_fs": 4}).items() <= actual.items()
    other = firedamp.burn("5 O2", settings="in/mine.toml", seed=1, out="other").summary
    assert (other["initial"], other["settings"]["seed"]) == ({"O2": 5}, 1)
    assert other["settings"]["temperature"] == 900


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("temprature = 3000", "no key temprature. Did you mean temperature"),
        ("time = 30", "bad.toml: time 30 needs a unit"),
        ("# nothing", "holds no settings"),
        ("time = 30ps", "straight quotes"),
        ("density = true", "density cannot be true"),
        ('temperature = "2,500"', "one would be 2 K"),
        ("temperature = [3000, 3000]", "each temperature once"),
        ("temperature = []", "a number of K"),
        ("replicas = 0", "replicas cannot be 0"),
        ('ramp_time = "1ps"', "requires `ramp_to`"),
        ("ramp_to = 4000\nramp-to = 5000", "given twice"),
        ("workers = 2", "Give `replicas`"),
        ("format_version = 99\nfuture = 1", "Upgrade"),
        ('model_fingerprint = "0"', "not the one"),
    ],
)
def test_invalid_file_is_rejected_with_its_cause(tmp_path, text, cause):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        firedamp.burn("bad.toml", out="run")
    assert not (tmp_path / "run").exists()


def test_local_cluster_overrides_the_queue_of_a_file(tmp_path):
    queue = {"cluster": "slurm", "workers": 64, "queue": {"cores": 16}}
    (tmp_path / "big.toml").write_text(tomli_w.dumps(SMALL | queue))
    assert firedamp.burn("big.toml", cluster="local", out="run").summary["status"] == "finished"


def test_missing_file_or_output_directory_is_reported():
    with pytest.raises(InputError, match=r"There is no file none\.toml"):
        firedamp.burn("none.toml", out="run")
    with pytest.raises(InputError, match="Give `out`"):
        firedamp.burn()


@pytest.mark.parametrize("extra_options", [{}, {"replicas": 1}])
@pytest.mark.long
def test_kill_at_any_point_of_initialization_leaves_a_usable_directory(
    tmp_path, monkeypatch, extra_options
):
    partial_copies, sync = [], os.fsync

    def copy_directory_and_sync(file):
        if not list(tmp_path.glob("whole/**/checkpoint.npz")):
            partial_copies.append(shutil.copytree("whole", f"cut{len(partial_copies)}"))
        sync(file)

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", copy_directory_and_sync)
        whole = firedamp.burn(**SMALL, **extra_options, out="whole")
    assert len(partial_copies) >= 6
    for directory in partial_copies:
        try:
            actual = firedamp.resume(directory)
        except InputError as error:
            assert "give `burn` again" in str(error)
            actual = firedamp.burn(**SMALL, **extra_options, out=directory)
        assert actual.thermo.equals(whole.thermo)


def test_burn_restarts_a_run_killed_before_its_first_checkpoint(run, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(RunDirectory, "write_checkpoint", lambda *_: 1 / 0)
        firedamp.burn(**SMALL, out="cut")
    assert_same_run(firedamp.burn(**SMALL, out="cut").folder, run.folder)


def test_user_settings_are_not_mistaken_for_a_partial_start(tmp_path):
    (tmp_path / "settings.toml").write_text('time = "1fs"')
    before = read_all_files(tmp_path)
    with pytest.raises(InputError, match=r"overwrite settings\.toml"):
        firedamp.burn("settings.toml", out=".")
    assert read_all_files(tmp_path) == before


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("checkpoint.npz", "segments"),
        ("checkpoint.npz", "positions"),
        ("history/000001.npz", "clips"),
        ("history/000001.npz", "bond_changes"),
    ],
)
def test_archive_with_a_missing_key_is_reported(run, tmp_path, name, key):
    copy = shutil.copytree(run.folder, tmp_path / "copy")
    rewrite_archive(copy / name, lambda header, arrays: (header.pop(key, 0), arrays.pop(key, 0)))
    with pytest.raises(InputError, match=f"{name} is damaged.*{key}"):
        firedamp.resume(copy)
    with pytest.raises(InputError, match=f"{name} is damaged.*{key}"):
        firedamp.trace(copy, "H2")


def test_stored_settings_with_a_missing_key_are_reported(run, tmp_path):
    path = shutil.copytree(run.folder, tmp_path / "copy") / "settings.toml"
    path.write_text(path.read_text().replace("seed = 1", ""))
    with pytest.raises(InputError, match="seed is missing"):
        firedamp.resume("copy")
