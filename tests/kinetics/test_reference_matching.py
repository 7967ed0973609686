"""A reference mechanism's files, and the structures of its species."""

from collections import Counter
from pathlib import Path

import cantera as ct
import numpy as np
import pytest
from cantera import ck2yaml, yaml2ck

from firedamp import InputError
from firedamp.analysis.exposure import Exposure
from firedamp.chemistry.graphs import MolecularGraph
from firedamp.chemistry.species import identify_species
from firedamp.chemistry.species_parser import parse_species
from firedamp.kinetics.reference import ReferenceComparison, ReferenceMechanism
from firedamp.kinetics.run_analysis import RunAnalysis
from firedamp.kinetics.species_matching import SpeciesIndex
from firedamp.kinetics.thermochemistry import get_thermochemistry
from support.histories import make_history, parse_reaction
from support.synthetic import split_equation

FIXTURES = Path(__file__).parents[1] / "fixtures" / "references"
ALZUETA = "example_data/ammonia-CO-H2-Alzueta-2023.yaml"
N_PROPYL, ISOPROPYL = "CC[CH2]", "C[CH]C"

CTI = """
units(length="cm", quantity="mol", act_energy="cal/mol")
ideal_gas(name="gas", elements="H O", species="H O O2 OH", reactions="all",
          initial_state=state(temperature=300.0, pressure=OneAtm))
factor = 2 * 1.5e12
species(name="H", atoms="H:1", thermo=const_cp(h0=(218, "kJ/mol"), s0=(115, "J/mol/K")))
species(name="O", atoms="O:1", thermo=const_cp(h0=(249, "kJ/mol"), s0=(161, "J/mol/K")))
species(name="O2", atoms="O:2", thermo=const_cp(s0=(205, "J/mol/K")))
species(name="OH", atoms="O:1 H:1", thermo=const_cp(h0=(37, "kJ/mol"), s0=(184, "J/mol/K")))
reaction("H + O2 => O + OH", [factor, 0, -0.0])
"""


def from_smiles(smiles):
    return identify_species(MolecularGraph.from_smiles(smiles))


def create_entry(name, smiles, enthalpy=0, entropy=300, /, **fields):
    """A species with the composition of `smiles`, in kJ/mol and J/mol/K."""
    thermo = {"model": "constant-cp", "h0": enthalpy * 1e6, "s0": entropy * 1e3, "cp0": 5e4}
    composition = dict(from_smiles(smiles).composition)
    data = {"name": name, "composition": composition, "thermo": thermo | {"T0": 298.15}}
    return ct.Species.from_dict(data | fields)


def match_names(species_index, smiles):
    return [state.name for state in species_index.find_states(from_smiles(smiles))]


def compute_rate_constant(reference, equation, temperature=2000.0):
    """The reference's k in a box of the species in `equation`, or None."""
    names = [name for side in split_equation(equation) for name in side]
    comparison = ReferenceComparison(reference, {name: parse_species(name) for name in names})
    box = make_history(names * 2, temperature=temperature)
    constants = comparison.compute_rate_constants([parse_reaction(equation)], Exposure([box]))
    return next((k.mean() for k in constants.values()), None)


@pytest.mark.parametrize(
    "names",
    [
        ("NC3H7", "IC3H7"),
        ("C3H7(N)", "C3H7(I)"),
        ("n-C3H7", "iso-C3H7"),
        ("C3H7-N", "C3H7_I"),
        ("CH3CH2CH2", "CH3CHCH3"),
        ("[CH2]CC(20)", "C[CH]C(21)"),
        ("C3H7(15)", "C3H7(16)"),
        ("C3H7", "IC3H7"),
    ],
)
def test_isomers_are_kept_apart_in_any_naming_scheme(names):
    species_index = SpeciesIndex(map(create_entry, names, [N_PROPYL] * 2, (100, 88)))
    assert match_names(species_index, N_PROPYL) + match_names(species_index, ISOPROPYL) == list(
        names
    )


@pytest.mark.parametrize(
    "fields",
    [
        {"smiles": ISOPROPYL},
        {"SMILES": ISOPROPYL},
        {"InChI": "InChI=1S/C3H7/c1-3-2/h3H,1-2H3"},
        {"note": "C[CH]C(21)"},
        {"note": "From a library; SMILES=C[CH]C"},
        {"note": "T05/09 InChI=1S/C3H7/c1-3-2/h3H,1-2H3"},
    ],
)
def test_a_stated_structure_overrides_name_and_enthalpy(fields):
    species_index = SpeciesIndex([create_entry("NC3H7", N_PROPYL, 101, **fields)])
    assert (match_names(species_index, N_PROPYL), match_names(species_index, ISOPROPYL)) == (
        [],
        ["NC3H7"],
    )


@pytest.mark.parametrize(
    ("name", "smiles"),
    [
        ("C2H3OO", "C=CO[O]"),
        ("O2CHO", "[O]OC=O"),
        ("HO2CH2OCHO", "OOCOC=O"),
        ("CH3COCH2O2", "CC(=O)CO[O]"),
        ("CH3CO2", "CC(=O)[O]"),
        ("CH3OCO", "CO[C]=O"),
        ("ic3h7o2", "CC(C)O[O]"),
        ("C6H5CHO", "O=Cc1ccccc1"),
        ("CH3NO2", "C[N+](=O)[O-]"),
        ("CH3ONO", "CON=O"),
        ("H2NCO", "N[C]=O"),
        ("trans-HONO", "ON=O"),
    ],
)
def test_condensed_formulas_are_parsed(name, smiles):
    assert match_names(SpeciesIndex([create_entry(name, smiles)]), smiles) == [name]


def test_an_rmg_formula_name_is_resolved_by_its_enthalpy():
    species_index = SpeciesIndex([create_entry("CH3O(12)", "C[O]", -17)])
    assert (match_names(species_index, "C[O]"), match_names(species_index, "[CH2]O")) == (
        [],
        ["CH3O(12)"],
    )


def test_ambiguous_isomers_are_listed_until_a_species_dictionary_resolves_them(tmp_path):
    entries = [create_entry(name, N_PROPYL, 95) for name in ("C3H7(15)", "C3H7(16)")]
    ct.Solution(thermo="ideal-gas", species=entries, name="gas").write_yaml(tmp_path / "m.yaml")
    species = {"iC3H7": from_smiles(ISOPROPYL)}
    comparison = ReferenceComparison(ReferenceMechanism(tmp_path / "m.yaml"), species)
    assert comparison.names == {}
    assert "iC3H7 (C3H7(15) or C3H7(16))" in comparison.notes[0]
    graph = species["iC3H7"].graph
    rows = [
        f"{index + 1} {symbol} u0 p0 c0 " + " ".join(f"{{{other + 1},S}}" for other in bonded)
        for index, (symbol, bonded) in enumerate(
            zip(graph.get_symbols(), graph.get_adjacency_list(), strict=True)
        )
    ]
    text = "H(3)\nmultiplicity 2\n1 H u1 p0 c0\n\nC3H7(16)\nmultiplicity 2\n" + "\n".join(rows)
    (tmp_path / "species_dictionary.txt").write_text(text)
    reference = ReferenceMechanism(tmp_path / "m.yaml")
    assert ReferenceComparison(reference, species).names == {"C3H7(16)": "iC3H7"}
    assert [path.name for path in reference.source_paths] == ["m.yaml", "species_dictionary.txt"]


def test_solids_liquids_and_copies_are_not_states_of_the_gas():
    carbon = [("C", 717, 158), ("CSOLID", 0, 5.7), ("C(S)", 0, 5.7), ("C(1D)", 839, 150)]
    water = [("H2O", -242, 189), ("H2O(L)", -286, 70), ("XH2O", -242, 189)]
    entries = [create_entry(name, "[C]", *thermo) for name, *thermo in carbon]
    species_index = SpeciesIndex(
        entries + [create_entry(name, "O", *thermo) for name, *thermo in water]
    )
    assert match_names(species_index, "[C]") + match_names(species_index, "O") == [
        "C",
        "C(1D)",
        "H2O",
    ]


def test_isotopologues_match_nothing():
    species_index = ReferenceMechanism("gri30.yaml").species_index
    for species in map(from_smiles, ["[2H][2H]", "[H][2H]", "[2H]C[O]", "O=[13C]=O"]):
        assert (species_index.find_states(species), species_index.find_candidates(species)) == (
            [],
            [],
        )


def test_nitrogen_isomers_of_a_published_mechanism():
    species_index = ReferenceMechanism(ALZUETA).species_index
    expected = {"ON=O": ["HONO"], "[O-][NH+]=O": ["HNO2"], "N=O": ["HNO"], "[N]O": ["HON"]}
    expected |= {"N=N": ["tHNNH", "cHNNH"], "N[N]": ["H2NN"], "NO": ["NH2OH"]}
    assert {smiles: match_names(species_index, smiles) for smiles in expected} == expected


def test_a_radical_on_both_sides_is_a_reactant():
    reference = ReferenceMechanism("gri30.yaml")
    assert compute_rate_constant(reference, "CH3CHO => CH4 + CO") is None
    actual = compute_rate_constant(reference, "CH3CHO + CH3 => CH4 + CO + CH3")
    assert actual == pytest.approx(2.72e6 * 2000**1.77 * np.exp(-5920 / 1.987204 / 2000), rel=1e-4)


def test_a_rejected_entry_blanks_only_its_own_reaction():
    reference = ReferenceMechanism(FIXTURES / "negative_plog.yaml")
    assert compute_rate_constant(reference, "O2 + H => OH + O") == pytest.approx(1e12)
    assert compute_rate_constant(reference, "H2 + O2 => OH + OH") is None
    comparison = ReferenceComparison(
        reference, {name: parse_species(name) for name in ("H2", "O2", "OH")}
    )
    assert comparison.has_reaction(parse_reaction("OH + OH => H2 + O2"))
    assert "H2 + O2 <=> OH + OH" in comparison.notes[0]


@pytest.mark.parametrize("equation", ["H2 + O2 <=> 2 OH", "H2 + NO <=> OH", "H2 <=> H"])
def test_undeclared_duplicates_unknown_species_and_imbalance_are_skipped(tmp_path, equation):
    entry = f"- equation: {equation}\n  rate-constant: {{A: 1.0e12, b: 0, Ea: 0}}\n"
    text = (FIXTURES / "negative_plog.yaml").read_text().partition("- equation: H2 + O2")[0]
    (tmp_path / "m.yaml").write_text(text + entry * 2)
    reference = ReferenceMechanism(tmp_path / "m.yaml")
    assert (reference.gas.n_reactions, reference.rejected_equations) == (1, [equation])


@pytest.mark.parametrize("thermo_name", [None, "therm.dat"])
def test_chemkin_files_give_the_same_rates_as_yaml(tmp_path, thermo_name):
    thermo_path = thermo_name and tmp_path / thermo_name
    path, equation = tmp_path / "chem.inp", "O2 + H => HO2"
    yaml2ck.convert("h2o2.yaml", mechanism_path=path, thermo_path=thermo_path)
    path.write_bytes(b"\xef\xbb\xbf! M\xfcller\r\n" + path.read_bytes().replace(b"\n", b"\r\n"))
    expected = compute_rate_constant(ReferenceMechanism("h2o2.yaml"), equation)
    assert compute_rate_constant(ReferenceMechanism(path), equation) == pytest.approx(
        expected, rel=1e-6
    )
    assert ReferenceMechanism(path).source_paths == [path, *filter(None, [thermo_path])]
    if thermo_path:
        (tmp_path / "other.dat").write_bytes(thermo_path.read_bytes())
        with pytest.raises(InputError, match=r"--thermo other\.dat or therm\.dat"):
            ReferenceMechanism(path)


def test_source_paths_include_imported_files_but_not_canteras_own(tmp_path):
    ct.Solution("h2o2.yaml").write_yaml(tmp_path / "core.yaml")
    (tmp_path / "m.yaml").write_text(
        "phases:\n- name: gas\n  thermo: ideal-gas\n  kinetics: gas\n"
        "  species:\n  - core.yaml/species: all\n  - gri30.yaml/species: [CO]\n"
        "  reactions: [{core.yaml/reactions: all}]\n"
    )
    reference = ReferenceMechanism(tmp_path / "m.yaml")
    assert reference.source_paths == [tmp_path / "m.yaml", tmp_path / "core.yaml"]
    assert ReferenceMechanism("h2o2.yaml").source_paths == []


def test_a_cti_file_is_converted(tmp_path):
    (tmp_path / "m.cti").write_text(CTI)
    actual = compute_rate_constant(ReferenceMechanism(tmp_path / "m.cti"), "O2 + H => OH + O")
    assert actual == pytest.approx(3e12)


@pytest.mark.parametrize(
    "code", ["open('ran', 'w')", "import os", "x = print\nprint = 1", "x = ''.join", "ideal_gas("]
)
def test_python_code_in_a_cti_file_is_not_run(tmp_path, monkeypatch, code):
    monkeypatch.chdir(tmp_path)
    Path("m.cti").write_text(CTI + code)
    with pytest.raises(InputError, match="cti2yaml"):
        ReferenceMechanism("m.cti")
    assert not Path("ran").exists()


def test_a_real_gas_reference_gives_rate_constants_per_concentration():
    gas = ct.Solution("nDodecane_Reitz.yaml", "nDodecane_IG")
    index = gas.reaction_equations().index("h + o2 => o + oh")
    gas.TP = 2000, ct.one_atm
    actual = compute_rate_constant(ReferenceMechanism("nDodecane_Reitz.yaml"), "O2 + H => OH + O")
    assert actual == pytest.approx(1e3 * gas.forward_rate_constants[index])
    with pytest.raises(InputError, match="expected a gas"):
        ReferenceMechanism("graphite.yaml")


def test_nasa9_data_survive_yaml2ck(tmp_path):
    reference = ReferenceMechanism("airNASA9.yaml")
    box = make_history(["O2", "N2", "NO", "NO"], [[5000, 0, 1, 0]])
    RunAnalysis([box], reference).mechanism.write(tmp_path / "m.yaml")
    yaml2ck.convert(tmp_path / "m.yaml", mechanism_path=tmp_path / "chem.inp")
    ck2yaml.convert(tmp_path / "chem.inp", out_name=tmp_path / "back.yaml", quiet=True)
    gas, original = ct.Solution(tmp_path / "back.yaml"), reference.gas
    indices = [original.species_index(name) for name in gas.species_names]
    assert Counter(gas.species_names) >= Counter(["O2", "N2", "NO", "O"])
    for temperature in 300, 999, 1001, 2500, 6000:
        gas.TP = original.TP = temperature, ct.one_atm
        for name in "standard_gibbs_RT", "standard_enthalpies_RT", "standard_cp_R":
            assert getattr(gas, name) == pytest.approx(getattr(original, name)[indices], abs=0.02)


def test_polynomials_that_diverge_below_the_runs_temperature_are_refitted():
    reference, water = ReferenceMechanism("gri30.yaml"), parse_species("H2O")
    original = reference.gas.species("H2O").thermo
    entry = {"name": "H2O", "composition": {"H": 2, "O": 1}}
    entry["thermo"] = get_thermochemistry(water, reference, 8000)[1]
    refitted = ct.Species.from_dict(entry).thermo
    assert refitted.cp(8000) == pytest.approx(original.cp(3500), rel=0.03)
    assert refitted.h(3000) == pytest.approx(original.h(3000), abs=1e6)
