"""The whole loop of `build_mechanism`.

Each requested rate is looked up in a published mechanism, which the loop must then rediscover.
tests/integration/test_mechanism_building.py runs real MD and rate theory.
"""

import json
import shutil

import cantera as ct
import numpy as np
import pytest
import yaml

import firedamp
from firedamp.kinetics.reactors.ignition import IgnitionCondition, compute_ignition_delays
from firedamp.kinetics.refinement import computation
from firedamp.mechanism_generation import builder, outputs
from support.reference_theory import ReferenceTheory

OPTIONS = {"temperature": "1100,1500", "pressure": "2bar", "phi": 1, "workers": 1}
OPTIONS |= {"reference": "h2o2.yaml", "model": "cho"}


@pytest.fixture(scope="module")
def theory():
    """Replaces rate theory, and skips the MD."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(computation, "compute_reaction", stand_in := ReferenceTheory("h2o2.yaml"))
        patch.setattr(builder, "_MIN_EXPLORATION_SECONDS", np.inf)
        yield stand_in


@pytest.fixture(scope="module")
def built(theory, tmp_path_factory):
    directory = tmp_path_factory.mktemp("build")
    table = directory / "<b>shots.csv"
    table.write_text(
        "T (K),P (bar),delay (us),mixture\n1200,2,60,H2:2 O2:1 Ar:7\n1200,2,60,H2:2 O2:1 He:7\n"
    )
    return firedamp.build_mechanism(
        "hydrogen", out=directory / "out", measurements=table, **OPTIONS
    )


def compute_delays(source, argon="Ar"):
    mixtures = {"H2": 1, "O2": 1, "N2": 5}, {"H2": 3, "O2": 1, argon: 50}
    conditions = [IgnitionCondition(t, 2, x) for t in (1150, 1400) for x in mixtures]
    return compute_ignition_delays(ct.Solution(source), conditions)


@pytest.mark.long
def test_loop_rediscovers_the_mechanism_whose_rates_it_is_given(built):
    assert built.is_converged
    assert "estimate" not in set(built.reactions.source)
    expected = compute_delays("h2o2.yaml", "AR")
    # The reference's enthalpy of OH is 2 kJ/mol higher, which slows its H + O2 by a fifth.
    np.testing.assert_allclose(compute_delays(built.mechanism), expected, rtol=0.25)
    np.testing.assert_allclose(compute_delays(built.reduced), expected, rtol=0.3)
    assert built.reactions.equation[0] == "O + OH <=> H + O2"


@pytest.mark.long
def test_measurements_are_simulated_or_explained(built):
    in_argon, in_helium = built.measurements.itertuples()
    assert in_argon.predicted_us == pytest.approx(in_argon.reference_us, rel=0.25)
    assert "lacks He" in in_helium.note
    page = built.report.read_text()
    assert all(f'id="{name}"' in page for name in ("measured-parity", "sensitivities", "pathways"))
    assert "<b>shots" not in page


@pytest.mark.long
def test_time_limit_leaves_a_marked_mechanism_that_resumes(theory, built, tmp_path):
    theory.calls.clear()
    early = firedamp.build_mechanism("H2", out=tmp_path, max_hours=1e-6, **OPTIONS)
    assert not early.is_converged and not theory.calls
    assert "time limit" in yaml.safe_load(early.mechanism.read_text())["description"]
    assert "estimated rate" in early.notes[0]
    assert np.isfinite(compute_delays(early.mechanism)).all()

    def interrupt(progress):
        if len(theory.calls) > 6:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt, match="same command resumes"):
        firedamp.build_mechanism("H2", out=tmp_path, progress=interrupt, **OPTIONS)
    assert any(step["level"] for step in json.loads((tmp_path / "build.json").read_text())["steps"])
    resumed = firedamp.build_mechanism("H2", out=tmp_path, **OPTIONS)
    assert resumed.is_converged
    np.testing.assert_allclose(
        compute_delays(resumed.mechanism), compute_delays(built.mechanism), rtol=0.01
    )


@pytest.mark.long
def test_large_fuel_has_its_hydrogen_abstractions_after_the_deadline(tmp_path, monkeypatch):
    options = {"temperature": 1200, "pressure": "10bar", "phi": 1, "workers": 1}
    monkeypatch.setattr(outputs, "_MIN_REFERENCE_SECONDS", 0.0)
    early = firedamp.build_mechanism("pentane", out=tmp_path, max_hours=1e-6, **options)
    assert any("left out some delays of n-hexane-NUIG" in note for note in early.notes)
    assert early.reactions.method.isna().all()
    gas = ct.Solution(early.mechanism)
    (fuel,) = (one.name for one in gas.species() if one.input_data["smiles"] == "CCCCC")
    sides = [set(side) for r in gas.reactions() for side in (r.reactants, r.products)]
    assert {fuel, "OH"} in sides and {fuel, "H"} in sides
    assert {"CH4", "C3H6", "CO2"} <= set(gas.species_names)


@pytest.mark.long
def test_only_sensitive_rates_are_raised_to_the_higher_level(theory, built, tmp_path):
    shutil.copytree(built.directory, tmp_path / "out")
    raised = firedamp.build_mechanism("H2", out=tmp_path / "out", level="dft", **OPTIONS)
    levels, sensitivities = raised.reactions.level, raised.reactions.sensitivity.abs()
    assert raised.is_converged
    assert set(levels[sensitivities > 0.1]) == {"dft"}
    assert set(levels[sensitivities < 0.01].dropna()) == {"model"}


@pytest.mark.long
def test_extension_restores_the_step_that_the_base_lacks(theory, tmp_path):
    complete = ct.Solution("h2o2.yaml")
    kept = [r for r in complete.reactions() if r.equation != "H + O2 <=> O + OH"]
    base = ct.Solution(
        thermo="ideal-gas", kinetics="gas", species=complete.species(), reactions=kept
    )
    base.write_yaml(tmp_path / "base.yaml")
    extended = firedamp.build_mechanism(
        "H2", out=tmp_path / "out", extend=tmp_path / "base.yaml", **OPTIONS
    )
    assert (extended.reactions.source == "base").sum() == len(kept)
    assert extended.reactions.source[0] == "computed"
    expected = compute_delays("h2o2.yaml", "AR")
    np.testing.assert_allclose(compute_delays(extended.mechanism, "AR"), expected, rtol=0.05)


@pytest.mark.parametrize(
    ("fuel", "options", "message"),
    [
        ("water", {}, "consumes no oxygen"),
        ("2 H2 + O2", {}, "Give the fuel alone"),
        ("H2S", {}, r"\bS\b"),
        ("H2", {"temperature": "1,500"}, "`temperature` .* from 800 to 3000 K"),
        ("H2", {"temperature": "1000,1500,2000"}, "one value, or a range"),
        ("H2", {"pressure": "1,50"}, "needs a unit"),
        ("H2", {"pressure": "1bar,500bar"}, "from 0.1 to 100 bar"),
        ("H2", {"max_hours": 0}, "`max_hours` cannot be 0"),
        ("H2", {"measurements": "absent.csv"}, "no file of `measurements`"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(tmp_path, fuel, options, message):
    with pytest.raises(firedamp.InputError, match=message):
        firedamp.build_mechanism(fuel, out=tmp_path / "out", **OPTIONS | options)
    assert not (tmp_path / "out").exists()


@pytest.mark.long
def test_directory_of_other_work_is_refused(built, tmp_path):
    with pytest.raises(firedamp.InputError, match="began with `fuel` 1 H2, not 1 CH4"):
        firedamp.build_mechanism("CH4", out=built.directory, **OPTIONS)
    (tmp_path / "mechanism.yaml").write_text("mine")
    with pytest.raises(firedamp.InputError, match="holds no build"):
        firedamp.build_mechanism("H2", out=tmp_path, **OPTIONS)
