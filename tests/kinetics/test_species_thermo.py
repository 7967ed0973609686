"""`compute_thermo`, bond corrections, evaluated data and transport data."""

import csv
from dataclasses import replace

import cantera as ct
import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import firedamp
from firedamp.chemistry.species import load_catalogue
from firedamp.chemistry.species_parser import parse_species
from firedamp.cli.main import app
from firedamp.kinetics.enthalpy_corrections import (
    EnthalpySample,
    count_features,
    fit_corrections,
    get_corrections_key,
    load_bundled_corrections,
)
from firedamp.kinetics.species_thermo import CALIBRATION_SPECIES, find_evaluated_thermo
from firedamp.kinetics.stationary_points.constants import KILOJOULE_PER_MOLE
from firedamp.kinetics.stationary_points.context import TheoryContext, resolve_species
from firedamp.kinetics.stationary_points.partition_functions import compute_thermal_functions
from firedamp.kinetics.transport import estimate_transport_data, get_transport_data

# Measured, in kJ/mol and J/mol/K. None of them is in the fit of the bond corrections.
MEASURED = {
    "CH3OH": (-200.9, 239.9),
    "CH4": (-74.5, 186.4),
    "HO2": (12.3, 229.1),
    "C2H5": (119.9, 247.1),
    "Ar": (0.0, 154.8),
}


@pytest.fixture(scope="module")
def computed(tmp_path_factory):
    return firedamp.compute_thermo([*MEASURED, "methane"], out=tmp_path_factory.mktemp("thermo"))


def test_table_has_the_measured_values_in_the_order_given(computed):
    table = pd.read_csv(computed.path)
    assert list(table)[:4] == ["name", "smiles", "enthalpy_298_kJ_mol", "entropy_298_J_mol_K"]
    assert list(table.name) == [*MEASURED, "CH4"]
    enthalpies, entropies = np.transpose(list(MEASURED.values()))
    assert abs(table.enthalpy_298_kJ_mol[:-1] - enthalpies).mean() < 10
    assert table.entropy_298_J_mol_K[:-1].to_numpy() == pytest.approx(entropies, abs=2)


def test_cantera_loads_the_species_and_their_polynomials_follow_the_partition_function(computed):
    species = ct.Species.list_from_file(str(computed.species_path))
    gas = ct.Solution(thermo="ideal-gas", transport_model="mixture-averaged", species=species)
    gas.TPX = 300, ct.one_atm, "CH4:1"
    assert gas.viscosity == pytest.approx(11.2e-6, rel=0.05)
    point = TheoryContext(cache_directory=computed.path.parent / "cache").get_species("CO")
    temperatures, thermo = [298.15, 700, 1500, 3000, 5000], gas.species("CH3OH").thermo
    expected = (
        np.array(compute_thermal_functions(point, temperatures, 1.01325)) / KILOJOULE_PER_MOLE
    )
    actual = np.array([[f(t) / 1e6 for t in temperatures] for f in (thermo.h, thermo.s, thermo.cp)])
    assert np.diff(actual[0]) == pytest.approx(np.diff(expected[0]), abs=0.3)
    assert actual[1] == pytest.approx(expected[1], rel=1e-3)
    assert actual[2] == pytest.approx(expected[2], rel=0.015)


def test_command_lists_an_unbound_species_and_keeps_the_others(tmp_path):
    result = CliRunner().invoke(app, ["compute-thermo", "[C]OO", "H2O", "--out", str(tmp_path)])
    assert result.exit_code == 0
    unbound, water = pd.read_csv(tmp_path / "thermochemistry.csv").itertuples()
    assert np.isnan(unbound.enthalpy_298_kJ_mol)
    assert "not a minimum" in unbound.note
    assert f"{water.entropy_298_J_mol_K:.1f}" in result.stdout
    with pytest.raises(firedamp.CalculationError, match="not a minimum"):
        firedamp.compute_thermo("[C]OO", out=tmp_path)


def test_high_deviation_is_marked_with_the_level_that_corrects_it(
    shipped_model, tmp_path, monkeypatch
):
    first, second, *_ = shipped_model.members
    rng = np.random.default_rng(0)
    noisy = {
        name: (array * rng.normal(1, 0.1, array.shape)).astype(array.dtype)
        for name, array in second.items()
    }
    model = replace(shipped_model, members=(first, noisy))
    monkeypatch.setattr(type(model), "fingerprint", shipped_model.fingerprint)  # no calibration
    (note,) = firedamp.compute_thermo("H2O", model=model, out=tmp_path).table.note
    assert "High model deviation" in note
    assert "level dft" in note


@pytest.mark.parametrize(
    ("species", "options", "message"),
    [
        ("unobtainium", {}, "not a known name"),
        ("HCl", {}, "does not know Cl"),
        ([], {}, "at least one"),
        ("C" * 25 + "O", {}, "26 atoms other than hydrogen"),
        ("hexane", {"level": "CCSD(T)"}, "limit of `level` ccsd.t. is 4. Use `level` dft"),
        ("CH4", {"level": "mp2"}, "`level` must be one of"),
    ],
)
def test_bad_input_is_refused_before_any_file_is_written(tmp_path, species, options, message):
    with pytest.raises(firedamp.InputError, match=message):
        firedamp.compute_thermo(species, out=tmp_path / "out", **options)
    assert not list(tmp_path.iterdir())


def test_table_of_another_origin_is_not_replaced(tmp_path):
    (tmp_path / "thermochemistry.csv").write_text("measured")
    with pytest.raises(firedamp.InputError, match="already exists"):
        firedamp.compute_thermo("H2", out=tmp_path)
    assert (tmp_path / "thermochemistry.csv").read_text() == "measured"


def test_calculator_takes_its_element_energies_from_reference_molecules():
    context = TheoryContext(calculator="firedamp:Calculator")
    assert context.get_thermo("[OH]", use_evaluated=False).formation_enthalpy == pytest.approx(
        37.5, abs=30
    )
    assert context.get_thermo("[H][H]", use_evaluated=False).formation_enthalpy == pytest.approx(
        0, abs=0.01
    )


@pytest.mark.long
def test_model_without_bundled_corrections_is_calibrated_on_demand(shipped_model):
    context = TheoryContext(replace(shipped_model, members=shipped_model.members[1:]))
    thermo = context.get_thermo("CC(C)=O", use_evaluated=False)
    assert thermo.formation_enthalpy == pytest.approx(-216.2, abs=15)


def test_default_model_has_bundled_corrections_for_its_elements(shipped_model):
    """After a change of the model, run benchmarks/thermochemistry.py with --save."""
    expected = {f"element {symbol}" for symbol in shipped_model.card.elements if symbol != "Ar"}
    for level in "model", "dft":
        key = get_corrections_key(level, shipped_model.fingerprint)
        assert expected <= load_bundled_corrections()[key].coefficients.keys()


def test_fit_recovers_planted_bond_corrections_beside_large_element_energies():
    planted = {"element C": -1e5, "element H": -1.3e3, "element O": -2e5}
    planted |= {"bond C H 1": 3.0, "bond C O 2": -12.0, "bond O O 1": 15.0}
    species = [s for s in load_catalogue().values() if set(s.composition) <= set("CHO")][:70]
    values = [
        sum(planted.get(name, 0) * n for name, n in count_features(s).items()) for s in species
    ]
    noise = np.random.default_rng(0).normal(0, 1, len(species))
    samples = [EnthalpySample(s, v, 0.0) for s, v in zip(species, values + noise, strict=True)]
    fit = fit_corrections(samples[::2])
    errors = [fit.compute_correction(s.species) - s.correction for s in samples[1::2]]
    assert np.median(np.abs(errors)) < 2
    assert 0.5 < fit.base_error < 2


def test_fit_adds_an_element_and_keeps_the_bundled_coefficients():
    base = load_bundled_corrections()["dft"]
    base = base._replace(coefficients={k: v for k, v in base.coefficients.items() if "N" not in k})
    planted = base._replace(
        coefficients=base.coefficients | {"element N": 1.4e5, "bond H N 1": 5, "bond N O 1": -6}
    )
    species = [s for s in map(parse_species, CALIBRATION_SPECIES.split()) if "N" in s.composition]
    fit = fit_corrections(
        [EnthalpySample(s, planted.compute_correction(s), 0) for s in species], base
    )
    assert fit.coefficients.items() > base.coefficients.items()
    amine = parse_species("CCCCCCON")
    assert fit.compute_correction(amine) == pytest.approx(planted.compute_correction(amine), abs=2)


def test_every_calibration_species_has_evaluated_data():
    assert [
        n for n in CALIBRATION_SPECIES.split() if not find_evaluated_thermo(parse_species(n))
    ] == []


def test_evaluated_data_need_no_surface_and_prefer_recent_values():
    context = TheoryContext()
    expected = {"[OH]": 37.5, "[CH2]O": -16.8, "CC=C": 20.0, "[N]=C=O": 127.0, "[He]": 0.0}
    for smiles, enthalpy in expected.items():
        thermo = context.get_thermo(smiles)
        assert thermo.is_evaluated
        assert thermo.formation_enthalpy == pytest.approx(enthalpy, abs=1.5)
    assert "surface" not in vars(context)


def test_evaluated_data_match_the_active_tables_by_structure(reference_data):
    with (reference_data / "enthalpies_atct.csv").open(encoding="utf-8") as file:
        rows = {resolve_species(row["smiles"]): row for row in csv.DictReader(file)}
    errors = [
        thermo.formation_enthalpy - float(row["enthalpy_298_kJ_mol"])
        for species, row in rows.items()
        if (thermo := find_evaluated_thermo(species))
    ]
    assert len(errors) > 50
    assert np.abs(errors).max() < 11


@pytest.mark.parametrize("name", ["CO", "HCN", "C2H2", "C2H4", "CH2CO", "CH3CHO", "HNCO"])
def test_transport_estimate_gives_the_published_collision_frequency(name):
    species = parse_species(name)
    published, estimate = get_transport_data(species), estimate_transport_data(species)
    assert published.source != "estimate"
    assert estimate.entry["geometry"] == published.entry["geometry"]
    actual, expected = (d.diameter**2 * d.well_depth**0.16 for d in (estimate, published))
    assert actual == pytest.approx(expected, rel=0.3)


@pytest.mark.long
def test_workers_give_the_same_table_and_a_repeat_reads_their_cache(computed, tmp_path):
    expected = computed.table[:2]
    assert firedamp.compute_thermo(list(MEASURED)[:2], out=tmp_path, workers=2).table.equals(
        expected
    )
    times = {path: path.stat().st_mtime_ns for path in (tmp_path / "cache").iterdir()}
    assert firedamp.compute_thermo(list(MEASURED)[:2], out=tmp_path).table.equals(expected)
    assert times == {path: path.stat().st_mtime_ns for path in (tmp_path / "cache").iterdir()}
