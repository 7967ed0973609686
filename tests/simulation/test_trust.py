"""A settings file runs code only with `trust`, and has limits on its size and depth."""

import os
import re
import shutil
import socket
import sys
import time
from pathlib import Path

import pytest
import tomli_w
from typer.testing import CliRunner

import firedamp
from firedamp import InputError
from firedamp.cli.main import app
from firedamp.labelling.molecule import load_shells
from firedamp.utils.toml_config import parse_toml
from support.common import ROOT

BURN = {"mixture": "4 H2", "time": "2fs", "out": "run"}
CAMPAIGN = {"system": [{"mixture": "4 H2"}]}
QUEUE = {"interface": "lo", "job_script_prologue": ["echo prologue"]}


@pytest.fixture(autouse=True)
def marker(tmp_path, monkeypatch):
    """The file that the mock programs and the module `custom` create when they are run."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(sys, "path", list(sys.path))
    for name in "dp", "sbatch", "qsub":
        Path(name).write_text("#!/bin/sh\ntouch marker; echo mock failure >&2; exit 1\n")
        Path(name).chmod(0o755)
    Path("custom.py").write_text("open('marker', 'w').close()\nraise OSError('mock failure')\n")
    for name in "model.pth", "model.PB":
        Path(name).write_text("weights")
    Path("model.savedmodel").mkdir()
    return tmp_path / "marker"


def write_settings(values):
    Path("settings.toml").write_text(tomli_w.dumps(values))
    return "settings.toml"


@pytest.mark.parametrize(
    ("command", "values", "key"),
    [
        ("burn", {"model": "model.pth"}, "model"),
        ("burn", {"model": "model.PB", "model_fingerprint": "0"}, "model"),
        ("burn", {"model": "model.savedmodel/"}, "model"),
        ("burn", {"replicas": 2, "cluster": " SLURM", "queue": QUEUE}, "cluster"),
        ("burn", {"replicas": 2, "cluster": "pbs", "queue": "interface=lo"}, "queue"),
        ("learn", {"labelling": {"calculator": "custom:create"}}, "labelling.calculator"),
        ("learn", {"start": {"model": "model.pth"}}, "start.model"),
        ("learn", {"sampling": {"model": "model.PB"}}, "sampling.model"),
        ("learn", {"cluster": "slurm", "queue": QUEUE}, "queue"),
    ],
)
def test_key_runs_code_only_with_trust(command, values, key, marker):
    path = write_settings(values | (BURN if command == "burn" else CAMPAIGN))
    files = set(Path().iterdir())
    with pytest.raises(InputError, match=rf"(?s)\n  {key} = .*`trust=True`"):
        getattr(firedamp, command)(path)
    assert set(Path().iterdir()) == files
    result = CliRunner().invoke(app, [command, path, "--trust"])
    assert (result.exit_code, "mock failure" in result.output) == (2, True), result.output
    assert marker.exists()


def test_gaussian_backend_needs_trust():
    with pytest.raises(InputError, match=r"labelling\.backend = 'gaussian'"):
        firedamp.learn(write_settings(CAMPAIGN | {"labelling": {"backend": "Gaussian"}}))


@pytest.mark.parametrize(("command", "values"), [("burn", BURN), ("learn", CAMPAIGN)])
def test_scheduler_is_not_contacted_without_trust(command, values):
    with socket.create_server(("127.0.0.1", 0)) as server:
        path = write_settings(values | {"cluster": f"127.0.0.1:{server.getsockname()[1]}"})
        result = CliRunner().invoke(app, [command, path])
        assert (result.exit_code, "--trust" in result.output) == (2, True)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(("command", "values"), [("burn", BURN), ("learn", CAMPAIGN)])
def test_file_cannot_trust_itself(command, values):
    with pytest.raises(InputError, match="cannot trust itself"):
        getattr(firedamp, command)(write_settings(values | {"trust": True}))


def test_arguments_need_no_trust_but_do_not_extend_it_to_the_file(marker):
    path = write_settings(BURN | {"replicas": 2, "queue": QUEUE, "model": "model.pth"})
    with pytest.raises(InputError, match=r"jobs:\n  queue = .*\nIf you trust"):
        firedamp.burn(path, cluster="slurm", model="cho")
    assert not marker.exists()
    with pytest.raises(InputError, match="mock failure"):
        firedamp.burn(path, cluster="slurm", model="cho", queue=QUEUE)
    with pytest.raises(InputError, match="mock failure"):
        firedamp.burn(path, cluster="Local", model="model.pth")


def test_status_of_a_campaign_needs_no_trust():
    values = CAMPAIGN | {
        "cluster": "slurm",
        "out": str(ROOT / "tests/fixtures/stored/first/campaign"),
    }
    assert firedamp.learn(write_settings(values), status=True).record.rounds


@pytest.mark.parametrize("options", [{}, {"replicas": 1}])
def test_resume_runs_no_code_from_stored_settings(options, marker):
    firedamp.burn(**BURN, **options)
    unsafe = {"cluster": "slurm", "queue": QUEUE, "model": str(marker.with_name("model.pth"))}
    for path in Path("run").rglob("settings.toml"):
        path.write_text(tomli_w.dumps(parse_toml(path) | unsafe))
    assert firedamp.resume("run", time="4fs").summary["status"] == "finished"
    assert not marker.exists()


def test_basis_set_file_is_read_as_data(marker):
    Path("plain.nw").write_text('BASIS "ao basis"\nH S\n 1.5 1.0\nEND\n')
    Path("code.nw").write_text("BASIS \"ao basis\"\nH S\n 1.5 open('marker','w').close()\nEND\n")
    assert load_shells("plain.nw", "H") == [[0, [1.5, 1.0]]]
    with pytest.raises(InputError, match=r"code\.nw"):
        load_shells("code.nw", "H")
    assert not marker.exists()


OVERSIZED_FILES = {
    "arrays": ("queue = " + "[" * 100_000 + "]" * 100_000, "nested too deeply"),
    "parsable arrays": ("queue = " + "[" * 300 + "]" * 300, "nested too deeply"),
    "inline tables": ("queue = " + "{a=" * 5000 + "1" + "}" * 5000, "nested too deeply"),
    "header": ("[" + ".".join(["queue"] * 50_000) + "]", "nested too deeply"),
    "dotted keys": ("".join(f"k{n}{'.a' * 900} = 1\n" for n in range(500)), "nested too deeply"),
    "size": ("# comment\n" * 200_000, "2,000,000 bytes"),
    "decimal integer": ("seed = " + "9" * 5000, "too many digits"),
    "hexadecimal integer": ("seed = 0x" + "f" * 5000, "too many digits"),
}


@pytest.mark.parametrize("name", OVERSIZED_FILES)
def test_oversized_file_is_rejected_quickly_by_every_reader(name):
    text, cause = OVERSIZED_FILES[name]
    shutil.copytree(ROOT / "tests/fixtures/stored/first/run", ".", dirs_exist_ok=True)
    Path("settings.toml").write_text(text)
    for command, path in ("burn", "settings.toml"), ("learn", "settings.toml"), ("resume", "."):
        with pytest.raises(InputError, match=rf"settings\.toml.*{re.escape(cause)}"):
            getattr(firedamp, command)(path)
    start = time.process_time()
    with pytest.raises(InputError):
        parse_toml(Path("settings.toml"))
    assert time.process_time() - start < 1


def test_dots_and_brackets_in_strings_are_not_nesting():
    values = {"mixture": ".".join(["[H]"] * 40), "queue": {"a": ["[" * 40]}}
    assert parse_toml(Path(write_settings(values))) == values
