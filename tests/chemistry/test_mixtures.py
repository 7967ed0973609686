"""Parsing of mixtures and of the species in them."""

import pytest

from firedamp.chemistry.mixtures import describe_mixture, make_mixture
from firedamp.utils.errors import InputError


@pytest.mark.parametrize(
    "text",
    [
        None,
        "100 CH4 + 200 O2",
        "100CH4+200O2",
        "  100  ch4 +\t200 o2\r\n",
        "100 Methane + 200 OXYGEN",
        "100 CH₄ + 200 O₂",
        "100\u00a0CH4 + 200 O=O",
        "100 CH4, 200 O2",
        "CH4:100, O2:200",
        "CH4:100,O2:200",
        "100 x CH4 + 200*O2",
        "60 CH4 + 40 methane + 200.0 O2",
    ],
)
def test_equivalent_spellings_give_same_mixture(text):
    assert describe_mixture(make_mixture(text)) == "100 CH4 + 200 O2"


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("CO", "CO"),
        ("co", "CO"),
        ("[C-]#[O+]", "CO"),
        ("O", "O"),
        ("CCO", "C2H5OH"),
        ("CH3CH2OH", "C2H5OH"),
        ("COC", "CH3OCH3"),
        ("dimethyl ether", "CH3OCH3"),
        ("CH4O", "CH3OH"),
        ("OO", "H2O2"),
        ("C1CC1", "cC3H6"),
        ("1-butene", "C2H5CHCH2"),
        ("OCCO", "HOCH2CH2OH"),
        ("AR", "Ar"),
        ("1,3-butadiene", "CH2CHCHCH2"),
        ("CH2=CH2", "C2H4"),
    ],
)
def test_name_formula_or_smiles_resolves_to_species(text, name):
    assert describe_mixture(make_mixture(f"3 {text}")) == f"3 {name}"


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"text": "CH4", "phi": 1.0}, "100 CH4 + 200 O2"),
        ({"text": "methane"}, "100 CH4 + 200 O2"),
        ({"text": "1-butene", "atoms": 240}, "10 C2H5CHCH2 + 60 O2"),
        ({"text": "H2", "phi": 2.0, "atoms": 100}, "40 H2 + 10 O2"),
        ({"text": "ethanol", "phi": 0.5, "atoms": 210}, "10 C2H5OH + 60 O2"),
        ({"text": "0.5 CO + 0.5 H2", "phi": 1.0, "atoms": 60}, "10 CO + 10 H2 + 10 O2"),
        ({"text": "CH4", "phi": 1, "atoms": 413, "diluent": "3.76 Ar"}, "25 CH4 + 50 O2 + 188 Ar"),
        ({"text": "2 H2 + 10 O2", "diluent": "3.76 N2"}, "2 H2 + 10 O2 + 38 N2"),
        ({"text": "hydrogen + oxygen"}, "225 H2 + 225 O2"),
        ({"text": "CH4:1, O2:2"}, "100 CH4 + 200 O2"),
        ({"text": "0.5 CH4 + O2"}, "100 CH4 + 200 O2"),
        ({"text": "0.994 CH4 + 0.006 C2H6", "phi": 1}, "99 CH4 + 1 C2H6 + 200 O2"),
        ({"text": "1.5 CH4"}, "180 CH4"),
        ({"text": "CH4:1"}, "180 CH4"),
        ({"text": "CH4:1, methane:2"}, "180 CH4"),
        ({"text": "CH4 + 2 methane"}, "3 CH4"),
        ({"text": "2 C + 1 [C]"}, "3 C"),
        ({"text": None, "atoms": 90}, "10 CH4 + 20 O2"),
    ],
)
def test_phi_atoms_and_diluent_determine_counts(arguments, expected):
    assert describe_mixture(make_mixture(**arguments)) == expected


@pytest.mark.parametrize("fuel", ["CH4", "C3H8", "CH3OH", "C2H2", "CO"])
def test_equivalence_ratio_matches_cantera(fuel):
    import cantera

    gas = cantera.Solution("gri30.yaml")
    gas.X = {species.name: n for species, n in make_mixture(fuel, 0.7, 100_000).items()}
    assert gas.equivalence_ratio(fuel, "O2") == pytest.approx(0.7, rel=1e-3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"text": "30 C2H6O"}, "ambiguous.*ethanol.*dimethyl ether"),
        ({"text": "5 C7H16"}, "ambiguous.*heptane"),
        ({"text": "5 C9H14O3"}, "Give a SMILES"),
        ({"text": "5 Metane"}, "Did you mean methane"),
        ({"text": "5 CH4 + 10 air"}, "CH4 in air"),
        ({"text": "5 [OH-]"}, "ion"),
        ({"text": "5 C.C"}, "several molecules"),
        ({"text": "5 CH4 +"}, "missing"),
        ({"text": ""}, "missing"),
        ({"text": "100"}, "missing"),
        ({"text": "0 CH4"}, "above 0"),
        ({"text": "-3 CH4"}, "above 0"),
        ({"text": "10 OH-"}, "ion"),
        ({"text": "5 C02 + 9 02"}, "Did you mean CO2"),
        ({"text": "5 CH4 + 9 02"}, "Did you mean O2"),
        ({"text": "2 propanol + 9 O2"}, "'propanol' is not"),
        ({"text": "2-methylhexane"}, "'2-methylhexane' is not"),
        ({"text": "1,000 CH4"}, "without commas"),
        ({"text": "1,5CH4"}, "missing|without commas"),
        ({"text": "9000000 CH4"}, "10,000,000 atoms"),
        ({"text": "CH4 + O2", "phi": 1.0}, "adds the O2 itself"),
        ({"text": "H2O", "phi": 1.0}, "needs a fuel"),
        ({"text": "CH4", "phi": 0.0}, "above zero"),
        ({"text": "CH4", "phi": 0.001, "atoms": 90}, "too few"),
        ({"text": "9 CH4", "diluent": "Ar"}, "per O2"),
    ],
)
def test_invalid_mixture_error_names_cause(arguments, message):
    with pytest.raises(InputError, match=message):
        make_mixture(**arguments)


@pytest.mark.parametrize(
    ("text", "phi", "diluent"),
    [
        ("C3H8 in air", None, None),
        ("propane + Air", 0.7, None),
        ("0.7 NH3 + 0.3 H2/air", 1.2, None),
        ("NH3:7, H2:3", None, "air"),
    ],
)
def test_fuel_in_air_matches_cantera(text, phi, diluent):
    import cantera

    gas = cantera.Solution("gri30.yaml")
    gas.set_equivalence_ratio(phi or 1, "NH3:7, H2:3" if "NH3" in text else "C3H8", "O2:1, N2:3.76")
    mixture = make_mixture(text, phi, 100_000, diluent)
    fractions = {species.name: n / sum(mixture.values()) for species, n in mixture.items()}
    assert fractions == pytest.approx(gas.mole_fraction_dict(), rel=1e-3)


def test_air_that_is_named_twice_is_added_once():
    assert make_mixture("CH4 in air", diluent="Air") == make_mixture("CH4 in air")
