"""Messages name Python parameters, and only the command line prints them as options."""

import ast
import re

import pytest
from typer.testing import CliRunner

import firedamp
from firedamp.cli.command_factory import get_keyword_names
from firedamp.cli.main import COMMANDS, app
from firedamp.cli.option_names import OptionTranslator, format_option
from support.common import ROOT

KEYWORDS = {name for function, _ in COMMANDS for name in get_keyword_names(function)}


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("`save_every` cannot be -1 fs.", "--save-every cannot be -1 fs."),
        ("Give `out`, or (`start`).", "Give --out, or (--start)."),
        ('Use `device="cpu"` or `trust=True`.', "Use --device cpu or --trust."),
        ('Try `diluent="3.76 Ar"`.', 'Try --diluent "3.76 Ar".'),
        ('Try `elements="HO=H,CA=C"`.', "Try --elements HO=H,CA=C."),
        (
            "Give `replicas=2` `temperature=[900, 1200]`.",
            "Give --replicas 2 --temperature 900,1200.",
        ),
        ("The run's `time` and the members' `seed`", "The run's --time and the members' --seed"),
        ("Give `source` in quotes.", "Give SOURCE in quotes."),
    ],
)
def test_parameters_become_options(message, expected):
    assert OptionTranslator(KEYWORDS, ["source"]).translate(message) == expected


@pytest.mark.parametrize(
    "message",
    [
        "`firedamp resume` continues it; `burn` wrote no `momenta`.",
        "mixture = '2 `out` + 1 O2' is not valid.",
        'It has the key "my `seed` value".',
        "There is no file runs/`time`/a.xyz, `time`.xyz or a`time`.",
    ],
)
def test_other_text_is_unchanged(message):
    assert OptionTranslator(KEYWORDS).translate(message) == message


def test_error_names_the_option_and_keeps_a_path_with_backticks(tmp_path):
    directory = tmp_path / "my `seed` run"
    directory.mkdir()
    (directory / "report.html").touch()
    result = CliRunner().invoke(app, ["burn", "4 H2", "--out", str(directory)])
    assert result.exit_code == 2
    assert result.stderr.endswith(f"in {directory}. Choose another --out.\n")
    with pytest.raises(firedamp.InputError, match="Choose another `out`"):
        firedamp.burn("4 H2", out=directory)


def test_note_names_the_option(tmp_path):
    frame = '2\nLattice="9 0 0 0 9 0 0 0 9"\nO 0 0 0\nO 0 0 1.2\n'
    (tmp_path / "o2.extxyz").write_text(frame * 3)
    arguments = ["analyze", str(tmp_path / "o2.extxyz"), "--out", str(tmp_path / "out")]
    result = CliRunner().invoke(app, arguments)
    assert result.exit_code == 0
    assert "--frame-time" in result.stderr and "`" not in result.stderr


def test_no_module_outside_cli_spells_an_option():
    options = "|".join(map(format_option, KEYWORDS))
    pattern, matches = re.compile(rf"(?<![\w-])({options})(?![\w=-])"), []
    for path in (ROOT / "src" / "firedamp").rglob("*.py"):
        if path.parent.name != "cli":
            nodes = ast.walk(ast.parse(path.read_text(encoding="utf-8")))
            texts = [n.value for n in nodes if isinstance(n, ast.Constant) and type(n.value) is str]
            matches += [(path.name, text) for text in texts if pattern.search(text)]
    assert matches == []
