"""The names of the top-level package, and their docstrings."""

import inspect

import pytest
from typer.testing import CliRunner

import firedamp
from firedamp.cli.main import COMMANDS, app


def test_every_public_name_resolves_and_is_documented():
    assert set(firedamp.__all__) <= set(dir(firedamp))
    for name in firedamp.__all__:
        assert getattr(firedamp, name).__doc__, name
    assert not hasattr(firedamp, "no_such_name")


@pytest.mark.parametrize("function", [function for function, _ in COMMANDS])
def test_docstring_describes_each_parameter_once_and_help_omits_it(function):
    arguments, _ = function.__doc__.split("\nArgs:\n")[1].split("\nReturns:\n")
    documented = [line.split(":")[0].strip() for line in arguments.splitlines()]
    assert documented == list(inspect.signature(function).parameters)
    result = CliRunner().invoke(app, [function.__name__.replace("_", "-"), "--help"])
    assert result.exit_code == 0
    output = result.output
    assert "Usage:" in output and "Returns:" not in output and "Args:" not in output


def test_loaded_model_drives_a_run_and_a_calculator(tmp_path):
    model = firedamp.load_model("cho")
    model.save(tmp_path / "copy.npz")
    assert firedamp.load_model(tmp_path / "copy.npz").fingerprint == model.fingerprint
    results = firedamp.burn("4 H2", model=model, time="2fs", out=tmp_path / "run")
    assert results.summary["settings"]["model"] == "model.npz"
    assert firedamp.resume(results.folder, time="4fs").summary["status"] == "finished"
    assert firedamp.Calculator(model).implemented_properties
