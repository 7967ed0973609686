"""Measured ignition delays in CSV and ChemKED files."""

import cantera as ct
import numpy as np
import pytest

from firedamp.chemistry.species_parser import parse_species
from firedamp.kinetics.measurements.comparison import (
    IgnitionPredictor,
    compute_median_factor,
    read_measurements,
)
from firedamp.kinetics.reactors.ignition import (
    IgnitionCondition,
    IgnitionDefinition,
    simulate_ignition,
)
from firedamp.utils.errors import InputError

HEADER = "temperature_K,pressure_bar,ignition_delay_us,composition\n"
CHEMKED = """\
experiment-type: ignition delay
apparatus: {kind: shock tube}
common-properties:
  composition: &mixture
    kind: mass fraction
    species:
      - {species-name: fuel, InChI: 1S/H2/h1H, amount: [0.002016]}
      - {species-name: oxidizer, SMILES: O=O, amount: [0.016]}
      - {species-name: AR, amount: [0.79896]}
  ignition-type: {target: OH*, type: 1/2 max}
datapoints:
  - temperature: [1250 kelvin, {uncertainty-type: relative, uncertainty: 0.01}]
    pressure: [2 atm]
    ignition-delay: [0.15 ms]
    composition: *mixture
  - temperature: [1000 K]
    pressure: [220 kilopascal]
    ignition-delay: [5 ms]
    pressure-rise: [0.1 1/ms]
"""


def read_text(tmp_path, text, name="delays.csv", encoding="utf-8"):
    (tmp_path / name).write_bytes(text.encode(encoding))
    return read_measurements(tmp_path / name, lambda phi: {parse_species("H2"): phi})


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (HEADER + "1250,2.5,1500,H2:0.02 O2:0.01 Ar:0.97\n", "utf-8"),
        ("T,P,IDT,mixture\nK,bar,ms,mol\n# shot 1\n1250,2.5,1.5,H2:.02 O2:.01 Ar:.97", "utf-8"),
        (HEADER + '"1,250",2.5,"1,500","H2: 0.02, O2: 0.01, AR: 0.97"\r\n,,,\r\n', "utf-8-sig"),
        (
            "Run 4\n\nT5 (K);P5 [kPa];IDT / ms;Mixture\n1.250;250;1,5;H2:0,02 O2:0,01 Ar:0,97",
            "utf-8",
        ),
        (
            "Mixture\tTemp. (°C)\tp (MPa)\tIgnition delay time (µs)\tshot\n"
            "hydrogen=0.02 O2=0.01 argon=0.97\t976.85\t0.25\t1.5E+03\t7\n",
            "cp1252",
        ),
    ],
)
def test_spreadsheet_dialects_give_the_same_point(tmp_path, text, encoding):
    (point,) = read_text(tmp_path, text, encoding=encoding)
    assert (point.temperature, point.pressure, point.delay) == pytest.approx((1250, 2.5, 1.5e-3))
    assert {s.name: x for s, x in point.composition.items()} == {"H2": 0.02, "O2": 0.01, "Ar": 0.97}


def test_equivalence_ratio_selects_the_mixture(tmp_path):
    (point,) = read_text(tmp_path, "T,P (atm),tau (s),phi\n1100,1,0.001,0.5\n")
    assert (point.pressure, point.composition) == (1.01325, {parse_species("H2"): 0.5})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("T,P,tau_us,phi\n1200,1,100,1\n", "'P' of .* needs its unit"),
        ("T,P_bar,tau_us\n1200,1,100\n", "needs a column composition"),
        ("T,T5,P_bar,tau_us,phi\n", "two columns for the temperature"),
        ("a,b\n1,2\n", "no header"),
        (HEADER, "no ignition delays"),
        ("T;P_bar;tau_us;phi\n1200;1.013;100;1\n", "Line 2 .* 1.013 may have a decimal mark"),
        (HEADER + "1200,1,5,100,H2:1 O2:1\n", "Line 2 .* 5 fields"),
        (HEADER + "\n1200,1,n/a,H2:1 O2:1\n", "Line 3 .* 'n/a' is not a number"),
        (HEADER + "#N/A,1,4,H2:1 O2:1\n", "'#N/A' is not a number"),
        (HEADER + "1200,1,-4,H2:1 O2:1\n", "delay must be above zero"),
        (HEADER + "0.8,1,4,H2:1 O2:1\n", "0.8 K is outside"),
        (HEADER + "1200,1,4,lean\n", "composition 'lean'"),
    ],
)
def test_unusable_table_is_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_text(tmp_path, text)


def test_chemked_points_are_simulated_with_their_own_definition(tmp_path):
    first, second = read_text(tmp_path, CHEMKED, "delays.yaml")
    assert (first.temperature, first.pressure, first.delay) == pytest.approx((1250, 2.0265, 1.5e-4))
    assert "pressure rises" in second.limitation
    gas = ct.Solution("h2o2.yaml")
    definition = IgnitionDefinition("OH", "1/2 max")
    condition = IgnitionCondition(1250, 2.0265, {"H2": 2, "O2": 1, "AR": 40}, definition=definition)
    expected = [simulate_ignition(gas, condition).delay, np.nan]
    predicted = IgnitionPredictor(gas).predict_measurements([first, second])
    np.testing.assert_allclose(predicted, expected, rtol=2e-3)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2 atm", "2 furlong", "Data point 1 .* unknown unit 'furlong'"),
        ("datapoints", "points", "not a ChemKED file .*lacks 'datapoints'"),
        ("type: ignition delay", "type: flame speed", "experiment-type 'flame speed'"),
        pytest.param(CHEMKED, "", "lacks 'experiment-type'", id="empty"),
        ("*mixture", "[", "not a ChemKED file"),
    ],
)
def test_unusable_chemked_file_is_refused_with_the_cause(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        read_text(tmp_path, CHEMKED.replace(old, new), "delays.yaml")


def test_chemked_species_no_is_nitric_oxide_and_not_a_boolean(tmp_path):
    point, _ = read_text(tmp_path, CHEMKED.replace("name: AR", "name: NO"), "delays.yaml")
    assert parse_species("NO") in point.composition


def test_median_factor_is_symmetric_and_counts_a_missing_ignition():
    assert compute_median_factor([0.5, 3, np.nan], [1, 1, 1]) == pytest.approx(3)
