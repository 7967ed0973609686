import pytest

from firedamp import InputError
from firedamp.kinetics.rate_theory.conditions import parse_pressures, parse_temperatures
from firedamp.kinetics.rate_theory.equations import parse_equation


@pytest.mark.parametrize(
    ("text", "expected", "collider"),
    [
        ("CH4+OH->CH3+H2O", "CH4 + OH => CH3 + H2O", None),
        (" methane + hydroxyl <=> methyl + water ", "CH4 + OH => CH3 + H2O", None),
        ("CH₄ + •OH → CH₃· + H₂O", "CH4 + OH => CH3 + H2O", None),
        ("ch4 + oh = ch3 + h2o", "CH4 + OH => CH3 + H2O", None),
        ("H+O2=OH+O", "H + O2 => OH + O", None),
        ("2 OH ⇌ O + H2O", "OH + OH => O + H2O", None),
        ("2CH3(+M)<=>C2H6(+M)", "CH3 + CH3 => C2H6", None),
        ("H + O2 + M => HO2 + M", "H + O2 => HO2", None),
        ("M + H2O2 --> M + OH + OH", "H2O2 => OH + OH", None),
        ("H + O2 (+ AR) <=> HO2 (+ AR)", "H + O2 => HO2", "Ar"),
        ("H + O2 + H2O => HO2 + H2O", "H + O2 => HO2", "H2O"),
        ("H + 2 O2 => HO2 + O2", "H + O2 => HO2", "O2"),
        ("HCO + H2O => H + CO + H2O", "HCO => H + CO", "H2O"),
        ("CH3CHO + CH3 => CH4 + CO + CH3", "CH3CHO + CH3 => CH4 + CO + CH3", None),
        ("C=C + [H] = C[CH2]", "C2H4 + H => C2H5", None),
        ("[C-]#[O+] + [OH]=>O=C=O + [H]", "CO + OH => CO2 + H", None),
        ("1,3-butadiene + H => C/C=C/[CH2]", "CH2CHCHCH2 + H => CH3CHCHCH2", None),
    ],
)
def test_equation_is_read_as_typed(text, expected, collider):
    equation = parse_equation(text)
    assert (str(equation), equation.collider and equation.collider.name) == (expected, collider)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("CH4 + OH", "one arrow"),
        ("CH4 =>", "one arrow"),
        ("CH4 => CH3 + H => CH2 + H2", "one arrow"),
        ("H + O2 + M => HO2", "third body on both sides"),
        ("H2 + 0.5 O2 => H2O", "0.5 O2, so it is not an elementary step"),
        ("CH4 + => CH3 + H", "A molecule is missing"),
        ("methan + OH => CH3 + H2O", "Did you mean methane"),
        ("C3H8 + H => C3H7 + H2", "ambiguous"),
    ],
)
def test_invalid_equation_names_its_fault(text, message):
    with pytest.raises(InputError, match=message):
        parse_equation(text)


@pytest.mark.parametrize("value", ["800,1200", "800 K, 1200 K", "800 1.2e3", [800, "1200K"]])
def test_temperatures_are_read_as_typed(value):
    assert parse_temperatures(value).tolist() == [800, 1200]


def test_pressures_are_read_as_typed():
    assert parse_pressures("1 atm, 2MPa") == pytest.approx([1.01325, 20])


@pytest.mark.parametrize("value", ["", "hot", "nan", 1.2, "1,200", 1e6])
def test_invalid_temperature_is_refused(value):
    with pytest.raises(InputError, match="`temperature`"):
        parse_temperatures(value)
