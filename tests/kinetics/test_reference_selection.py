"""The default reference mechanism follows the fuel."""

import ase.io
import pytest
from ase import Atoms

import firedamp
from firedamp.chemistry.species_parser import parse_species
from firedamp.kinetics.bundled_references import ALZUETA, NUIG, REITZ
from firedamp.kinetics.evaluated_data import load_species_index
from firedamp.kinetics.reference_selection import select_reference
from support.synthetic import ScriptedTrajectory

GRI = "gri30.yaml"


@pytest.mark.parametrize(
    ("mixture", "expected"),
    [
        ("H2 O2 N2", GRI),
        ("H2 N2O", GRI),
        ("Ar", GRI),
        ("propane O2 N2", GRI),
        ("CH4 NH3 O2", GRI),
        ("HCN O2", GRI),
        ("NH3 O2", ALZUETA),
        ("N2H4 CO H2 O2 N2", ALZUETA),
        ("CH4 butane O2 N2", NUIG),
        ("CCCCN O2", GRI),
        ("CCCCCCCCCCCC O2 N2", REITZ),
    ],
)
def test_selection_follows_the_elements_and_the_largest_molecule(mixture, expected):
    assert select_reference(map(parse_species, mixture.split())) == expected


@pytest.mark.parametrize(
    "name",
    ["propane", "N2H4", "CCCCCCCCCCCC", pytest.param("heptane", marks=pytest.mark.long)],
)
def test_the_selected_mechanism_has_the_fuel(name):
    fuel = parse_species(name)
    assert load_species_index(select_reference([fuel])).find_states(fuel)


def test_an_analysis_of_ammonia_names_and_keeps_its_reference(tmp_path):
    script = ScriptedTrajectory({"NH3": 3, "OH": 3})
    script.add_frames(200)
    script.react("NH3 + OH => NH2 + H2O")
    script.add_frames(200)
    frames = [Atoms(script.numbers, xyz, cell=[script.edge] * 3, pbc=True) for xyz in script.frames]
    ase.io.write(tmp_path / "md.extxyz", frames)
    results = firedamp.analyze(
        tmp_path / "md.extxyz", frame_time="10fs", temperature=2000, out=tmp_path / "out"
    )
    assert results.summary["reference"] == "ammonia-CO-H2-Alzueta-2023.yaml"
    assert "Alzueta 2023" in results.report.read_text(encoding="utf-8")
    (k_reference,) = results.reactions["k_reference"]
    assert k_reference == pytest.approx(2.0e6 * 2000**2.04 * 0.867, rel=0.02)  # Ea is 566 cal/mol
    assert firedamp.load_results(tmp_path / "out").reactions["k_reference"][0] == k_reference
