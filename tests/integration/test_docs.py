"""The commands that the manual shows, in its order, on short runs and small files."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import ase.io
import cantera as ct
import pytest
from typer.testing import CliRunner

import firedamp
from firedamp.cli.main import app
from firedamp.utils.units import parse_time
from support.common import ROOT
from support.trajectory_files import format_dump, format_xyz

# These need a cluster, DeePMD-kit or an hour. Other tests cover them.
SKIPPED_COMMANDS = re.compile(r"--cluster|\.(pb|dp)\b|^learn|ammonia/")
DATA_SETS = "deepmd-data", "init_data/", "iter.000000/02.fp/", "data.hdf5"
DATA_SETS += "labels.extxyz", "more.extxyz.gz", "mine.extxyz", "held-out.extxyz"
SHORTENING_OPTIONS = {"train": ["--steps", "3"], "select": ["--per-class", "1", "--max-atoms", "5"]}


def shorten_command(name, arguments):
    if "--time" in arguments:
        index = arguments.index("--time") + 1
        arguments[index] = f"{parse_time(arguments[index], '--time') ** 0.25:.0f}fs"
    elif name == "burn" and not arguments[0].endswith("settings.toml"):
        arguments += ["--time", "20fs"]
    if name == "trace":
        arguments[1] = "O2"
    return [name, *arguments, *SHORTENING_OPTIONS.get(name, [])]


def write_run(out, **options):
    firedamp.burn("6 CH4 + 12 O2", time="10fs", out=out, **options)


def write_labels(name):
    frames = ase.io.read(ROOT / "data" / "test.extxyz.xz", ":20")
    if "xyz" in name:
        return ase.io.write(name, frames)
    ase.io.write(f"{Path(name).name}.extxyz", frames)
    return firedamp.convert(f"{Path(name).name}.extxyz", name, format="npy")


def get_input_writers(page):
    """Return a function to write each input file that `page` assumes, by file name."""
    return {
        "reax.dump": lambda name: Path(name).write_text(format_dump()),
        "md.xyz": lambda name: Path(name).write_text(format_xyz()),
        "aramco.yaml": lambda name: ct.Solution("h2o2.yaml").write_yaml(name),
        "propane.toml": lambda name: Path(name).write_text(read_code_blocks(page, "toml")[0]),
        "examples/methane.toml": lambda _: shutil.copytree(ROOT / "examples", "examples"),
        "seed1": write_run,
        "seed2": lambda name: write_run(name, seed=2),
        "run": write_run,
    } | dict.fromkeys(DATA_SETS, write_labels)


def read_code_blocks(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def run_commands(page):
    lines = re.findall(r"^firedamp (.*)", "".join(read_code_blocks(page, "console")), re.MULTILINE)
    commands = [
        shlex.split(line, comments=True) for line in lines if not SKIPPED_COMMANDS.search(line)
    ]
    assert commands
    writers = get_input_writers(page)
    for name, *arguments in commands:
        output = arguments[arguments.index("--out") + 1] if "--out" in arguments else None
        output = arguments[1] if name == "convert" else output
        if output and name != "label" and "settings.toml" not in arguments[0]:  # not a resumed job
            shutil.rmtree(output) if Path(output).is_dir() else Path(output).unlink(missing_ok=True)
        for argument in arguments:
            if argument in writers and argument != output and not Path(argument).exists():
                writers[argument](argument)
        result = CliRunner().invoke(app, shorten_command(name, arguments), catch_exceptions=False)
        assert result.exit_code == 0, f"{name} {arguments}: {result.output}"


@pytest.fixture(autouse=True)
def use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_tutorial_runs_from_mixture_to_cantera(capsys):
    run_commands("docs/tutorial.md")
    exec(*read_code_blocks("docs/tutorial.md", "py"))
    assert "'H2': 0.66" in capsys.readouterr().out


@pytest.mark.long
@pytest.mark.parametrize(
    "page", ["burning", "ensembles", "analysis", "labelling", "training", "deepmd", "../README"]
)
def test_documented_commands_succeed(page, lammps_executable):
    run_commands(f"docs/{page}.md")


def test_options_page_is_up_to_date():
    page = runpy.run_path(str(ROOT / "docs" / "options.py"))["render_page"]()
    assert (ROOT / "docs" / "options.md").read_text(encoding="utf-8") == page
