"""The commands, their functions and the manual agree."""

import inspect
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Annotated, Literal

import pytest
import typer
from typer.testing import CliRunner

import firedamp
from firedamp.cli.command_factory import create_command
from firedamp.cli.main import app
from support.common import ROOT, run_firedamp

COMMANDS = typer.main.get_command(app).commands
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), ROOT / "data" / "README.md"]
PAGES.append(ROOT / "CONTRIBUTING.md")


@pytest.mark.parametrize("name", COMMANDS)
def test_command_has_the_options_and_defaults_of_its_function(name):
    parameters = dict(inspect.signature(getattr(firedamp, name.replace("-", "_"))).parameters)
    parameters.pop("progress", None)
    assert [option.name for option in COMMANDS[name].params] == list(parameters)
    for option in COMMANDS[name].params:
        default = parameters[option.name].default
        if default is inspect.Parameter.empty:
            assert option.required
        else:
            assert option.default == ([default] if option.multiple and default else default)


def test_command_resolves_type_aliases():
    type Colour = Literal["red", "blue"]
    type PathLike = Path | str
    type Out = Annotated[PathLike | None, "Where."]

    def paint(*, colour: Annotated[Colour | None, "Which."] = None, out: Out = None): ...

    painter, parsed = typer.Typer(), {}
    painter.command()(create_command(paint, lambda call: parsed.update(call.options)))
    assert "blue" in CliRunner().invoke(painter, "--colour green").output
    CliRunner().invoke(painter, "--colour RED --out here")
    assert parsed == {"colour": "red", "out": "here"}


@pytest.mark.parametrize("words", ["methane --time 10 ps", "100 CH4 + 200 O2"])
def test_value_split_by_the_shell_is_explained(words, tmp_path):
    result = CliRunner().invoke(app, ["burn", *words.split(), "--out", str(tmp_path / "run")])
    assert (result.exit_code, "Nothing takes" in result.stderr) == (2, True)
    assert not list(tmp_path.iterdir())


def test_help_imports_no_heavy_library():
    script = "import sys, firedamp.cli.main; print({'numpy', 'numba', 'ase'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
    assert "--ramp-to" in run_firedamp("burn", "--help").stdout


@pytest.mark.parametrize("arguments", [["--help"], ["burn", "--help"], ["--version"]])
def test_help_starts_neither_multiprocessing_nor_the_watchdog(arguments):
    script = (
        "import atexit, sys, threading\n"
        "def report(): print('multiprocessing' in sys.modules, threading.active_count())\n"
        "atexit.register(report)\n"
        "import firedamp.__main__"
    )
    output = subprocess.check_output([sys.executable, "-c", script, *arguments], text=True)
    assert output.endswith("False 1\n")


def test_converting_plain_labels_does_not_import_ase_io(tmp_path):
    script = "import sys, firedamp; firedamp.convert(*sys.argv[1:]); print('ase.io' in sys.modules)"
    arguments = ROOT / "data" / "test.extxyz.xz", tmp_path / "labels.extxyz"
    assert subprocess.check_output([sys.executable, "-c", script, *arguments]) == b"False\n"


@pytest.mark.long
def test_compile_message_appears_only_during_compilation(tmp_path):
    script = "import firedamp.cli.log_handlers as c; c._COMPILE_MESSAGE_DELAY_S = 0"
    script += "; import firedamp.__main__"
    data, cache = ROOT / "data" / "test.extxyz.xz", {"NUMBA_CACHE_DIR": str(tmp_path)}
    for out, message_count in ("first.hdf5", 1), ("second.hdf5", 0):
        arguments = sys.executable, "-c", script, "convert", data, tmp_path / out
        result = subprocess.run(arguments, env=os.environ | cache, capture_output=True, text=True)
        assert (result.returncode, result.stderr.count("Compiling")) == (0, message_count)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_documented_python_runs_and_links_and_options_exist(page, tmp_path, monkeypatch):
    text = page.read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    for example in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(example, {})
    for target in re.findall(r"\]\(([^)#:]+)[)#]", text):
        assert (page.parent / target).exists()
    for name, options in re.findall(r"^firedamp ([\w-]+)(.*)", text, re.MULTILINE):
        known = {flag for option in COMMANDS[name].params for flag in option.opts}
        assert set(re.findall(r"--[\w-]+", options)) <= known


@pytest.mark.parametrize("name", COMMANDS)
def test_every_default_passes_the_parser(name):
    command, arguments = COMMANDS[name], []
    for parameter in command.params:
        if parameter.required:
            arguments += [parameter.opts[0], "1"] if parameter.opts[0][0] == "-" else ["1"]
    context = command.make_context(name, arguments)
    assert context.params.keys() == {parameter.name for parameter in command.params}
