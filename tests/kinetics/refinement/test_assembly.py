"""Mechanisms from prescribed rate tables: their files, and the extension of a user's mechanism."""

import cantera as ct
import numpy as np
import pytest
from cantera import ck2yaml

from firedamp.chemistry.species_parser import parse_species
from firedamp.kinetics.reference import ReferenceMechanism
from firedamp.kinetics.refinement.assembly import MechanismAssembler
from firedamp.kinetics.refinement.base_mechanism import load_base_mechanism, partition_steps
from firedamp.kinetics.refinement.ignition_effects import rank_additions
from firedamp.kinetics.refinement.levels import select_context
from firedamp.kinetics.refinement.mechanism_files import write_chemkin, write_yaml
from firedamp.kinetics.refinement.rate_curves import compute_rate_curves
from firedamp.kinetics.refinement.steps import RefinedReaction
from firedamp.kinetics.stationary_points.context import TheoryContext
from firedamp.utils.errors import InputError
from support.common import ROOT
from support.histories import parse_reaction
from support.refinement import create_rate, create_step

BRANCHING = "OH + O => O2 + H"


def create_refined(equation, *arguments, **attributes):
    return RefinedReaction(create_step(equation), create_rate(equation, *arguments, **attributes))


@pytest.fixture(scope="module")
def context(shipped_model):
    return TheoryContext(shipped_model)


@pytest.fixture(scope="module")
def reference():
    return ReferenceMechanism("gri30.yaml")


@pytest.fixture(scope="module")
def mechanism(context, reference):
    efficiencies = {"O": 9.0, "[Ar]": 0.6, "[He]": 0.8}
    well_skipping = create_rate("HO2 + H => OH + OH", 7e13)
    well_skipping.rate_constants[:] /= 1 + well_skipping.pressures / 50
    refined = [
        create_refined(BRANCHING, 1.5e13),
        create_refined("O2 + H => HO2", 1e14, 2e15, efficiencies=efficiencies),
        RefinedReaction(create_step("HO2 + H => OH + OH"), well_skipping),
        RefinedReaction(create_step("H2O + H => H2 + OH"), failure="No saddle was found."),
        RefinedReaction(create_step("CO2 => CO + O"), failure="Spin.", is_spin_forbidden=True),
        RefinedReaction(create_step("H2O2 => H2O + O"), failure="Spin.", is_spin_forbidden=True),
        RefinedReaction(create_step("CO2 + H => HCO + O", is_hypothetical=True), failure="None."),
    ]
    return MechanismAssembler(context, reference=reference).assemble_mechanism(
        refined, description="First line.\nSecond line."
    )


def compute_progress(gas, temperature, pressure):
    gas.TPX = temperature, pressure, np.arange(gas.n_species) + 1.0
    return np.array([gas.forward_rates_of_progress, gas.reverse_rates_of_progress])


def test_each_step_is_marked_with_its_source(mechanism):
    assert [entry.source for entry in mechanism.entries] == [
        *("computed", "computed", "computed", "estimate", "reference", "omitted", "omitted")
    ]
    notes = [reaction.input_data["note"] for reaction in mechanism.gas.reactions()]
    assert notes[0].startswith("Computed by test at level model")
    assert notes[3] == "ESTIMATE by reaction class. No saddle was found."
    assert notes[4] == "From gri30.yaml, since it is spin-forbidden."
    assert "spin-forbidden, and gri30.yaml has no" in mechanism.entries[5].note


def test_mechanism_has_the_bath_gases_and_no_species_of_omitted_steps(mechanism):
    expected = {"H", "O", "OH", "O2", "HO2", "H2", "H2O", "CO", "CO2", "N2", "Ar"}
    assert set(mechanism.gas.species_names) == expected
    assert mechanism.gas.transport_model == "mixture-averaged"
    assert mechanism.gas.reaction(1).third_body.efficiencies == {"H2O": 9.0, "Ar": 0.6}


def test_rate_curves_give_the_table_its_reverse_and_the_reference(mechanism, reference):
    curves = compute_rate_curves(mechanism, reference, [1234.0], [7.0])
    concentration = 7e5 / (8.314462618 * 1234) / 1e6
    expected = 1 / (1 / 1e14 + 1 / (2e15 * concentration))
    assert curves[parse_reaction("O2 + H => HO2")].mechanism == pytest.approx(expected, rel=0.02)
    assert curves[parse_reaction(BRANCHING)].mechanism == pytest.approx(1.5e13)
    # GRI-Mech's own expression, and its thermochemistry, give the reverse direction.
    forward, reverse = (
        curves[r] for r in (parse_reaction(BRANCHING), parse_reaction(BRANCHING).reverse)
    )
    published = 2.65e16 * 1234**-0.6707 * np.exp(-17041 / 1.987204 / 1234)
    assert reverse.reference == pytest.approx(published, rel=1e-4)
    assert reverse.mechanism / forward.mechanism == pytest.approx(
        reverse.reference / forward.reference, rel=0.25
    )
    copied = curves[parse_reaction("CO + O => CO2")]
    assert copied.mechanism == pytest.approx(copied.reference, rel=1e-5)


def test_yaml_and_chemkin_files_hold_the_same_mechanism(mechanism, tmp_path):
    write_yaml(mechanism.gas, tmp_path / "mechanism.yaml")
    assert write_chemkin(mechanism.gas, tmp_path) == []
    paths = [tmp_path / name for name in ("chem.inp", "therm.dat", "tran.dat")]
    ck2yaml.convert(*paths, out_name=tmp_path / "converted.yaml", quiet=True)
    expected = compute_progress(mechanism.gas, 1357.0, 23e5)
    for name in "mechanism.yaml", "converted.yaml":
        gas = ct.Solution(tmp_path / name)
        assert gas.species_names == mechanism.gas.species_names
        assert compute_progress(gas, 1357.0, 23e5) == pytest.approx(expected, rel=1e-4)
        assert gas.viscosity == pytest.approx(mechanism.gas.viscosity, rel=1e-3)
        assert "ESTIMATE" in gas.reaction(3).input_data["note"]
        assert "From gri30.yaml" in gas.reaction(4).input_data["note"]


def test_chemkin_file_keeps_a_plog_rate_with_a_species_on_both_sides(tmp_path):
    source = ct.Solution("h2o2.yaml")
    terms = [{"P": pressure, "A": 1e9, "b": 0, "Ea": 0} for pressure in (1e4, 1e6)]
    entry = {"equation": "H2O2 + H <=> OH + OH + H", "type": "pressure-dependent-Arrhenius"}
    reaction = ct.Reaction.from_dict(entry | {"rate-constants": terms}, source)
    gas = ct.Solution(
        thermo="ideal-gas", kinetics="gas", species=source.species(), reactions=[reaction]
    )
    write_chemkin(gas, tmp_path)
    converted_path = tmp_path / "converted.yaml"
    ck2yaml.convert(
        tmp_path / "chem.inp", tmp_path / "therm.dat", out_name=converted_path, quiet=True
    )
    actual = compute_progress(ct.Solution(converted_path), 1200.0, 1e5)
    assert actual == pytest.approx(compute_progress(gas, 1200.0, 1e5), rel=1e-5)


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    """Cantera's hydrogen mechanism without chain branching, with an ozone that is no ozone."""
    gas = ct.Solution("h2o2.yaml")
    reactions = [r for r in gas.reactions() if r.equation != "H + O2 <=> O + OH"]
    impostor = ct.Species.from_dict(dict(gas.species("N2").input_data) | {"name": "o3"})
    reduced = ct.Solution(
        thermo="ideal-gas", kinetics="gas", species=[*gas.species(), impostor], reactions=reactions
    )
    path = tmp_path_factory.mktemp("base") / "base.yaml"
    reduced.write_yaml(path)
    return load_base_mechanism(path)


@pytest.fixture(scope="module")
def extension(context, base, reference):
    refined = [
        create_refined("O2 + O => O3", 1e12, 1e13, efficiencies={"[Ar]": 0.6}),
        create_refined(BRANCHING, 1.5e13),
        RefinedReaction(create_step("CO + O => CO2"), failure="Spin.", is_spin_forbidden=True),
    ]
    return MechanismAssembler(context, base=base, reference=reference).assemble_mechanism(refined)


def test_steps_of_the_base_are_recognised_in_either_direction(base):
    equations = "H2O + H => H2 + OH", "HO2 => O2 + H", BRANCHING, "O2 + O => O3"
    missing, known, ambiguous = partition_steps(base, [create_step(e) for e in equations])
    assert [str(step.reaction) for step in known] == list(equations[:2])
    assert [str(step.reaction) for step in missing] == list(equations[2:])
    assert not ambiguous


def test_extension_leaves_the_base_unchanged(base, extension, tmp_path):
    write_yaml(extension.gas, tmp_path / "extended.yaml")
    gas, original = ct.Solution(tmp_path / "extended.yaml"), base.gas
    assert gas.species_names == [*original.species_names, "O3_2", "CO", "CO2"]
    assert gas.n_reactions == original.n_reactions + 3
    assert gas.reaction(original.n_reactions).third_body.efficiencies == {"AR": 0.6}
    expected = compute_progress(original, 1111.0, 3e5)
    gas.TPX = 1111.0, 3e5, original.mole_fraction_dict()
    actual = np.array([gas.forward_rates_of_progress, gas.reverse_rates_of_progress])
    assert actual[:, : original.n_reactions] == pytest.approx(expected, rel=1e-9)


def test_missing_chain_branching_step_ranks_first(extension):
    ranking = rank_additions(extension, {"H2": 2, "O2": 1, "N2": 3.76})
    first, *others = ranking.effects
    assert str(first.entry.refined.step.reaction) == BRANCHING
    assert first.largest_ratio < 0.1
    assert [effect.largest_ratio for effect in others] == pytest.approx([1, 1], abs=0.02)
    assert ranking.extended_delays / ranking.base_delays == pytest.approx(
        first.delay_ratios, rel=0.05
    )


def test_inert_mixture_gives_no_ranking(extension):
    ranking = rank_additions(extension, {"N2": 1})
    assert np.isnan([effect.largest_ratio for effect in ranking.effects]).all()


def test_step_of_an_ambiguous_species_is_not_added():
    base = ReferenceMechanism("nDodecane_Reitz.yaml")
    radical = parse_species("C[CH]CCCCCCCCCC").smiles
    partition = partition_steps(base, [create_step(f"nC12H26 + H => {radical} + H2")])
    assert not partition.missing
    assert "Add a `smiles` field" in partition.ambiguous[0].cause


@pytest.mark.parametrize(
    ("names", "expected"),
    [(["CH3OO", "OH"], "ccsd(t)"), (["CH3OO", "O2"], "dft"), (["nC12H26", "O2"], "model")],
)
def test_level_is_lowered_for_large_reactants(context, names, expected):
    molecules = [parse_species(name) for name in names]
    assert select_context(context.with_level("ccsd(t)"), molecules).level == expected


def test_base_with_rejected_entries_is_refused():
    with pytest.raises(InputError, match=r"`extend` .* would lose them"):
        load_base_mechanism(ROOT / "tests" / "fixtures" / "references" / "negative_plog.yaml")


def test_missing_base_is_named_as_extend(tmp_path):
    with pytest.raises(InputError, match=r"`extend` .* is neither a file"):
        load_base_mechanism(tmp_path / "absent.yaml")
