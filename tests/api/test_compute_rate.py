import ase.io
import cantera as ct
import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import firedamp
from firedamp.cli.main import app
from firedamp.kinetics.saddles import search


@pytest.fixture(scope="module")
def output_directory(tmp_path_factory):
    """One directory, so that the tests share its cache."""
    return tmp_path_factory.mktemp("rates")


def compute_k(equation, output_directory, **options):
    return firedamp.compute_rate(equation, out=output_directory, **options).table["k"].to_numpy()


def compute_gri_rate(equation, temperature, pressure):
    """Return the k of a bimolecular step in N2, in cm³/mol/s."""
    gas = ct.Solution("gri30.yaml", transport_model=None)
    gas.TPX = temperature, pressure * 1e5, "N2:1"
    sides = [set(side.split(" + ")) for side in equation.split(" => ")]
    matches = [[set(entry.reactants), set(entry.products)] == sides for entry in gas.reactions()]
    return 1e3 * gas.forward_rate_constants[matches].sum()


def test_command_writes_the_table_and_resumes_from_its_cache(output_directory, monkeypatch):
    arguments = ["compute-rate", "H2 + OH => H2O + H", "--temperature", "800,1200"]
    arguments += ["--pressure", "1bar,10bar", "--out", str(output_directory)]
    result = CliRunner().invoke(app, arguments)
    assert result.exit_code == 0, result.output
    table = pd.read_csv(output_directory / "rates.csv")
    assert " ".join(table.columns[:6]) == "equation temperature_K pressure_bar k k_units method"
    assert table["temperature_K"].tolist() == [800, 800, 1200, 1200]
    assert table["pressure_bar"].tolist() == [1, 10, 1, 10]
    assert set(table["k_units"]) == {"cm3/mol/s"}
    # Michael and Sutherland's fit to shock-tube data, which GRI-Mech 3.0 has.
    measured = 2.16e8 * table["temperature_K"] ** 1.51 * np.exp(-1726 / table["temperature_K"])
    assert (abs(np.log(table["k"] / measured)) < np.log(table["uncertainty_factor"])).all()
    assert table["uncertainty_factor"].between(1.5, 4).all()
    assert ase.io.read(output_directory / "saddles.extxyz").get_chemical_formula() == "H3O"

    monkeypatch.setattr(search, "search_mapping", None)
    computed = firedamp.compute_rate(
        "H2 + OH => H2O + H", temperature=[800, 1200], pressure="1bar,10bar", out=output_directory
    )
    pd.testing.assert_frame_equal(computed.table, table)


def test_reverse_direction_obeys_detailed_balance(output_directory):
    forward = compute_k("H2 + OH => H2O + H", output_directory, temperature=1500)
    reverse = compute_k("H + H2O => OH + H2", output_directory, temperature=1500)
    gas = ct.Solution("h2o2.yaml")
    gas.TP = 1500, ct.one_atm
    expected = gas.equilibrium_constants[gas.reaction_equations().index("H2 + OH <=> H + H2O")]
    assert forward / reverse == pytest.approx(expected, rel=0.2)  # that mechanism has an older OH


def test_dissociation_falls_off_with_its_association(output_directory):
    options = {"temperature": 1500, "pressure": "1e-5bar,1e-4bar"}
    association = compute_k("H + C2H2 + M => C2H3 + M", output_directory, **options)
    dissociation = firedamp.compute_rate("C2H3 => H + C2H2", out=output_directory, **options).table
    assert set(dissociation["k_units"]) == {"1/s"}
    for values in association, dissociation["k"].to_numpy():
        assert values[1] / values[0] == pytest.approx(10, rel=0.2)  # the low-pressure limit
    in_water = compute_k("H + C2H2 + H2O => C2H3 + H2O", output_directory, **options)
    assert (in_water > 2 * association).all()


def test_spin_forbidden_step_takes_the_marked_reference_rate(tmp_path):
    equation = "CO + O => CO2"
    computed = firedamp.compute_rate(equation, temperature=2000, pressure="10bar", out=tmp_path)
    assert computed.table["method"][0] == "reference gri30.yaml (spin-forbidden; not computed)"
    assert computed.table["k"][0] == pytest.approx(compute_gri_rate(equation, 2000, 10), rel=1e-3)
    assert "spin-forbidden" in computed.warnings[0]


@pytest.mark.parametrize(
    ("equation", "message"),
    [
        ("CH4 + OH => CH3 + H2", "not balanced: it has 1 O on the left and 0 on the right"),
        ("CH4 + 2 O2 => CO2 + 2 H2O", "not an elementary step: it has 3 reactant molecules"),
        ("CH4 + O2 => CO2 + 2 H2", "not an elementary step: it would have to break"),
        ("H + CH4 => CH4 + H", "not an elementary step: both sides are the same"),
        ("CH4 + unobtainium => CH3 + H", "'unobtainium' is not a known name"),
        ("H2S + H => [SH] + H2", r"\bS\b"),
        ("C2H4 + O => cC2H4O", "spin-forbidden.*gri30.yaml has no rate"),
        ("CCCCCCCCCCCCCCCCCCCCC => CCCCCCCCCCCCCCCCCCCC[CH2] + H", "65 atoms, and the limit is 60"),
    ],
)
def test_invalid_step_is_refused_before_any_file_is_written(equation, message, tmp_path):
    with pytest.raises(firedamp.InputError, match=message):
        firedamp.compute_rate(equation, temperature=1000, out=tmp_path / "rates")
    assert not (tmp_path / "rates").exists()


def test_table_of_another_command_is_kept(tmp_path):
    (tmp_path / "rates.csv").write_text("equation,count,k\n")
    with pytest.raises(firedamp.InputError, match="already exists"):
        firedamp.compute_rate("H2 + OH => H2O + H", temperature=1000, out=tmp_path)
    assert (tmp_path / "rates.csv").read_text() == "equation,count,k\n"


@pytest.mark.long
def test_calculator_gives_the_rate_of_its_model(tmp_path):
    options = {"equation": "H2 + OH => H2O + H", "temperature": 1000}
    expected = compute_k(output_directory=tmp_path / "model", **options)
    actual = compute_k(output_directory=tmp_path, calculator="firedamp:Calculator", **options)
    assert actual == pytest.approx(expected, rel=0.05)


@pytest.mark.long
@pytest.mark.parametrize(
    ("equation", "method"),
    [
        ("C2H2 + O => HCCO + H", "RRKM"),
        ("CH3 + H => CH4", "trajectories + master equation"),
        ("HCO + H => CO + H2", "trajectories"),
        ("CH3OH + O => CH2OH + OH", "variational TST"),
    ],
)
def test_each_kind_of_step_is_near_gri_mech(equation, method, output_directory):
    table = firedamp.compute_rate(equation, temperature=1400, out=output_directory).table
    assert method in table["method"][0]
    assert 1 / 5 < table["k"][0] / compute_gri_rate(equation, 1400, 1) < 5


@pytest.mark.long
def test_adduct_that_decays_exothermically_needs_only_its_entrance_saddle(output_directory):
    table = firedamp.compute_rate(
        "CO + HO2 => CO2 + OH", temperature=1100, model="cho", out=output_directory
    ).table
    # You, Wang, Goos, Sung and Klippenstein, J. Phys. Chem. A 111, 4031 (2007).
    expected = 1.57e5 * 1100**2.18 * np.exp(-9030 / 1100)
    assert "trajectories" not in table["method"][0]
    assert 1 / 10 < table["k"][0] / expected < 10


@pytest.mark.long
def test_two_steps_are_refused_with_their_intermediate(tmp_path):
    with pytest.raises(firedamp.InputError, match=r"not an elementary step.*CH3CO"):
        firedamp.compute_rate("CH3CHO + H => CH3 + CO + H2", temperature=1000, out=tmp_path)
