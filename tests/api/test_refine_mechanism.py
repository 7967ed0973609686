"""`refine_mechanism` from end to end, on the shipped model."""

import shutil
import subprocess
import time

import cantera as ct
import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright
from typer.testing import CliRunner

import firedamp
from firedamp.analysis.history_io import save_histories
from firedamp.cli.main import app
from firedamp.kinetics.reactors.ignition import IgnitionCondition, compute_ignition_delays
from support.common import ROOT, build_cli_command
from support.histories import make_history

FIXTURES = ROOT / "tests" / "fixtures"


def write_analysis(directory, names, changes):
    directory.mkdir()
    save_histories(directory / "analysis.npz", [make_history(names, changes)])
    return directory


@pytest.fixture(scope="module")
def methane_run(tmp_path_factory):
    """CH4 + H => CH3 + H2, and then the spin-forbidden CH4 => CH2 + H2."""
    changes = [(1000, 0, 1, 0), (1000, 1, 10, 1), (5000, 5, 6, 0), (5000, 5, 7, 0), (5000, 6, 7, 1)]
    return write_analysis(tmp_path_factory.mktemp("runs") / "<b>run", ["CH4", "CH4", "H"], changes)


@pytest.fixture(scope="module")
def refined(methane_run, tmp_path_factory):
    return firedamp.refine_mechanism(methane_run, out=tmp_path_factory.mktemp("out"), workers=1)


def test_computed_rate_is_close_to_a_published_one_in_both_directions(refined):
    """GRI-Mech's H + CH4 is 6.6e8 T^1.62 exp(-10840 cal/mol / RT)."""
    rates = pd.read_csv(refined.directory / "rates.csv").set_index("equation")
    forward = rates.loc["CH4 + H => CH3 + H2"].query("temperature_K == 1300")
    published = 6.6e8 * 1300**1.62 * np.exp(-10840 / 1.987204 / 1300)
    assert forward.k_reference.to_numpy() == pytest.approx(published, rel=1e-3)
    assert set(forward.k_units) == {"cm3/mol/s"}
    assert len(rates.index.unique()) == 2
    assert np.log(rates.k / rates.k_reference).abs().median() < np.log(2.5)


def test_mechanism_file_has_the_tabulated_rate(refined):
    gas = ct.Solution(refined.mechanism)
    assert set(gas.species_names) == {"CH4", "H", "CH3", "H2", "N2", "Ar"}
    gas.TP = 1300.0, 1e5
    expected = refined.rates.query("temperature_K == 1300 and pressure_bar == 1").k
    actual = 1e3 * np.append(gas.forward_rate_constants, gas.reverse_rate_constants)
    assert sorted(actual) == pytest.approx(sorted(expected), rel=1e-4)


def test_spin_forbidden_step_is_listed_with_its_cause(refined):
    row = refined.reactions.set_index("equation").loc["CH4 => CH2 + H2"]
    assert (row.source, row["count"]) == ("omitted", 1)
    assert "spin-forbidden" in row.note


def test_repeat_uses_the_cache_and_keeps_an_edited_file(refined, methane_run, tmp_path):
    directory = shutil.copytree(refined.directory, tmp_path / "out")
    cached = {path: path.stat().st_mtime_ns for path in (directory / "cache").iterdir()}
    arguments = ["refine-mechanism", str(methane_run), "--out", str(directory), "--workers", "1"]
    result = CliRunner().invoke(app, arguments)
    assert result.exit_code == 0, result.output
    assert "1 computed" in result.output
    assert {path: path.stat().st_mtime_ns for path in (directory / "cache").iterdir()} == cached
    (directory / "chem.inp").write_text("edited")
    result = CliRunner().invoke(app, arguments)
    assert result.exit_code == 2
    assert "would overwrite chem.inp" in result.output
    assert (directory / "chem.inp").read_text() == "edited"


def test_extension_restores_a_deleted_step(tmp_path):
    full = ct.Solution("h2o2.yaml")
    reactions = [r for r in full.reactions() if r.equation != "H2 + OH <=> H + H2O"]
    base = ct.Solution(
        thermo="ideal-gas", kinetics="gas", species=full.species(), reactions=reactions
    )
    base.write_yaml(tmp_path / "base.yaml")
    names = ["H2", "OH", "O2", *["H2", "H2", "O2"] * 20]
    changes = [(1000, 0, 1, 0), (1000, 1, 2, 1), (3000, 0, 4, 1)]
    run = write_analysis(tmp_path / "run", names, changes)
    result = firedamp.refine_mechanism(
        run, out=tmp_path / "out", extend=tmp_path / "base.yaml", workers=1
    )
    sources = dict(zip(result.reactions.equation, result.reactions.source, strict=True))
    assert sources == {"H2 + OH => H2O + H": "computed", "O2 + H => HO2": "base"}
    (addition,) = pd.read_csv(result.directory / "additions.csv").itertuples()
    assert (addition.rank, addition.equation) == (1, "H2 + OH => H2O + H")
    assert addition.delay_ratio < 0.7
    extended = ct.Solution(result.mechanism)
    assert extended.species_names == full.species_names
    conditions = [IgnitionCondition(1250.0, 2.0, {"H2": 2, "O2": 1, "AR": 7})]
    expected = compute_ignition_delays(full, conditions)
    assert compute_ignition_delays(extended, conditions) == pytest.approx(expected, rel=0.15)


@pytest.mark.parametrize(
    ("names", "changes", "message"),
    [
        (["H2", "O2"], [], "no reaction to refine"),
        (["H2S"], [(1000, 0, 1, 0)], r"\bS\b"),
    ],
)
def test_unusable_run_is_refused_before_anything_is_written(tmp_path, names, changes, message):
    run = write_analysis(tmp_path / "run", names, changes)
    with pytest.raises(firedamp.InputError, match=message):
        firedamp.refine_mechanism(run, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_results_of_a_run_are_not_overwritten(methane_run, tmp_path):
    (tmp_path / "mechanism.yaml").write_text("from burn")
    with pytest.raises(firedamp.InputError, match=r"would overwrite mechanism\.yaml"):
        firedamp.refine_mechanism(methane_run, out=tmp_path)


@pytest.mark.long
def test_report_shows_the_plots_and_the_saddle_offline(refined, chromium):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(offline=True)
        errors = []
        page.on("pageerror", errors.append)
        page.goto(refined.report.as_uri())
        page.locator("#saddle").scroll_into_view_if_needed()
        page.wait_for_function("document.getElementById('saddle').data", timeout=120_000)
        get_names = "id => document.getElementById(id).data.map(trace => trace.name)"
        assert page.evaluate(get_names, "arrhenius")[:2] == ["computed", "gri30.yaml"]
        assert page.evaluate(get_names, "profile")[0].startswith("saddle 1")
        assert sorted(page.evaluate(get_names, "saddle")) == ["C", "H"]
        assert "spin-forbidden" in page.inner_text("#unrefined")
        assert not errors


@pytest.mark.long
def test_killed_refinement_of_hydrogen_resumes_and_predicts_ignition_and_flame_speed(tmp_path):
    run, out = tmp_path / "run", tmp_path / "out"
    run.mkdir()
    shutil.copy(FIXTURES / "runs" / "H2-3000K.npz", run / "analysis.npz")
    command = build_cli_command("refine-mechanism", run, "--out", out, "--workers", 1)
    with subprocess.Popen(command) as process:
        while len(list(out.glob("cache/*.json"))) < 12:
            assert process.poll() is None
            time.sleep(0.1)
        process.kill()
    result = firedamp.refine_mechanism(run, out=out, workers=2)
    assert "estimate" not in set(result.reactions.query("count > 1").source)
    gas, published = ct.Solution(result.mechanism), ct.Solution("h2o2.yaml")
    conditions = [
        IgnitionCondition(temperature, pressure, {"H2": 2, "O2": 1, "N2": 3.76})
        for temperature, pressure in [(1150.0, 1.0), (1400.0, 10.0), (1900.0, 40.0)]
    ]
    ratios = compute_ignition_delays(gas, conditions) / compute_ignition_delays(
        published, conditions
    )
    assert abs(np.log(ratios)).max() < np.log(2)
    gas.TPX = 300.0, ct.one_atm, {"H2": 2, "O2": 1, "N2": 3.76}
    flame = ct.FreeFlame(gas, width=0.03)
    flame.set_refine_criteria(ratio=3, slope=0.06, curve=0.12)
    flame.solve(loglevel=0, auto=True)
    assert flame.velocity[0] == pytest.approx(2.2, rel=0.3)
