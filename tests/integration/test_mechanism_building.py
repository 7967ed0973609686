"""A tiny case of the whole of `build-mechanism`, with real MD and rate theory."""

import json
import signal
import subprocess
import sys

import cantera as ct
import pytest
from typer.testing import CliRunner

from firedamp.cli.main import app
from firedamp.kinetics.reactors.ignition import IgnitionCondition, simulate_ignition
from firedamp.mechanism_generation import exploration

REMOVED = "H2 + OH <=> H + H2O"
# Slow stand-ins for the barrierless steps that h2o2.yaml lacks, whose trajectories take seconds.
PLACEHOLDERS = "O + OH <=> HO2", "H + HO2 <=> H2O2"
OPTIONS = {"temperature": "1400", "pressure": "2bar", "phi": "1", "reference": "h2o2.yaml"}
OPTIONS |= {"model": "cho"}
KILLED_BUILD = """
import json, os, signal, sys, firedamp
from firedamp.mechanism_generation import exploration
exploration._ATOM_COUNT, exploration._RUN_OPTIONS["time"] = 40, "0.1ps"

def kill_in_second_round(progress):
    if progress.task.startswith("Round 2: molecular"):
        os.kill(os.getpid(), signal.SIGKILL)

firedamp.build_mechanism("H2", workers=1, progress=kill_in_second_round, **json.loads(sys.argv[1]))
"""


@pytest.fixture
def options(tmp_path, monkeypatch):
    """Those of a build that extends h2o2.yaml without `REMOVED`."""
    complete = ct.Solution("h2o2.yaml")
    reactions = [reaction for reaction in complete.reactions() if reaction.equation != REMOVED]
    reactions += [ct.Reaction(equation=e, rate=ct.ArrheniusRate(1, 0, 0)) for e in PLACEHOLDERS]
    base = ct.Solution(
        thermo="ideal-gas", kinetics="gas", species=complete.species(), reactions=reactions
    )
    base.write_yaml(tmp_path / "base.yaml")
    monkeypatch.setattr(exploration, "_ATOM_COUNT", 40)
    monkeypatch.setitem(exploration._RUN_OPTIONS, "time", "0.1ps")
    return OPTIONS | {"extend": str(tmp_path / "base.yaml"), "out": str(tmp_path / "out")}


def run_and_check_build(options, worker_count):
    arguments = [f"--{name}={value}" for name, value in options.items()]
    result = CliRunner().invoke(
        app,
        ["build-mechanism", "H2", f"--workers={worker_count}", *arguments],
        catch_exceptions=False,
    )
    assert result.exit_code == 0, result.output
    assert "The ignition delays converged" in result.output
    built = ct.Solution(f"{options['out']}/mechanism.yaml")
    assert pytest.approx((1400, 2e5)) == (built.T, built.P)
    (added,) = (reaction for reaction in built.reactions() if reaction.equation == REMOVED)
    assert "TST" in added.input_data["note"]
    condition = IgnitionCondition(1400, 2, {"H2": 2, "O2": 1, "N2": 3.76})
    expected = simulate_ignition(ct.Solution("h2o2.yaml"), condition).delay
    assert simulate_ignition(ct.Solution(options["extend"]), condition).delay > 1.5 * expected
    assert simulate_ignition(built, condition).delay == pytest.approx(expected, rel=0.2)


def read_explorations(directory):
    return json.loads((directory / "out" / "build.json").read_text())["explorations"]


def test_build_computes_the_chain_carrier_that_a_mechanism_lacks(options, tmp_path):
    run_and_check_build(options, 1)
    assert read_explorations(tmp_path)["0"] == ["1-1"]


@pytest.mark.long
def test_killed_build_leaves_a_mechanism_and_resumes_on_dask(options, tmp_path):
    process = subprocess.run([sys.executable, "-c", KILLED_BUILD, json.dumps(options)], check=False)
    assert process.returncode == -signal.SIGKILL
    assert REMOVED in ct.Solution(tmp_path / "out" / "mechanism.yaml").reaction_equations()
    run_and_check_build(options, 2)
    explorations = read_explorations(tmp_path)
    assert (explorations["0"], explorations["1"]) == (["1-1"], ["2-1", "2-2"])
