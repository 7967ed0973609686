"""Reference mechanisms that import other files, and those in CTML."""

import shutil

import pytest

from firedamp.kinetics.reference import ReferenceMechanism
from firedamp.kinetics.reference_archive import load_stored_reference, save_reference

CORE = """
species:
- {name: H, composition: {H: 1}, thermo: {model: constant-cp, h0: 218 kJ/mol}}
- {name: H2, composition: {H: 2}, thermo: {model: constant-cp}}
"""
MAIN = """
phases:
- name: gas
  thermo: ideal-gas
  kinetics: gas
  species:
  - IMPORT/species: all
reactions:
- equation: H2 => 2 H
  rate-constant: {A: 5.0, b: 0, Ea: 0}
"""
INVALID_REACTION = """- equation: 2 H => H2
  rate-constant: {A: -1.0, b: 0, Ea: 0}
"""
CTML = """<?xml version="1.0"?>
<ctml>
  <phase dim="3" id="gas">
    <elementArray datasrc="elements.xml">H</elementArray>
    <speciesArray datasrc="#species_data">H H2</speciesArray>
    <reactionArray datasrc="#reaction_data"/>
    <thermo model="IdealGas"/><kinetics model="GasKinetics"/><transport model="None"/>
  </phase>
  <speciesData id="species_data">SPECIES</speciesData>
  <reactionData id="reaction_data">
    <reaction reversible="no" id="0001">
      <equation>H2 =] 2 H</equation>
      <rateCoeff><Arrhenius><A>5.0</A><b>0</b><E units="cal/mol">0.0</E></Arrhenius></rateCoeff>
      <reactants>H2:1</reactants><products>H:2</products>
    </reaction>
  </reactionData>
</ctml>
"""
CTML_SPECIES = """
<species name="{name}"><atomArray>H:{count}</atomArray><thermo>
  <NASA Tmin="200.0" Tmax="6000.0" P0="100000.0">
    <floatArray name="coeffs" size="7">2.5, 0, 0, 0, 0, 0, 0</floatArray>
  </NASA>
</thermo></species>
"""


def write_mechanism(root, imported_name, extra_reactions=""):
    path = root / "main" / "m.yaml"
    for file, text in (
        (path, MAIN.replace("IMPORT", imported_name) + extra_reactions),
        (path.parent / imported_name, CORE),
    ):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
    return path


@pytest.mark.parametrize(
    "name", ["core.yaml", "../other/m.yaml", "base data/core.yaml", "{root}/other/core.yaml"]
)
def test_stored_reference_loads_without_the_files_that_it_imported(tmp_path, name):
    root = tmp_path / "sources"
    path = write_mechanism(root, name.format(root=root))
    save_reference(tmp_path, ReferenceMechanism(path), path)
    shutil.rmtree(root)
    gas = load_stored_reference(tmp_path).gas
    assert gas.species_names == ["H", "H2"]
    assert gas.forward_rate_constants == pytest.approx([5.0])


def test_invalid_entry_does_not_bar_a_mechanism_that_imports_its_species(tmp_path):
    reference = ReferenceMechanism(write_mechanism(tmp_path, "core.yaml", INVALID_REACTION))
    assert reference.rejected_equations == ["2 H => H2"]
    assert reference.gas.forward_rate_constants == pytest.approx([5.0])


def test_ctml_reference_loads_and_is_stored(tmp_path):
    species = CTML_SPECIES.format(name="H", count=1) + CTML_SPECIES.format(name="H2", count=2)
    path = tmp_path / "m.xml"
    path.write_text(CTML.replace("SPECIES", species))
    save_reference(tmp_path, ReferenceMechanism(path), path)
    path.unlink()
    assert load_stored_reference(tmp_path).gas.forward_rate_constants == pytest.approx([5.0])
