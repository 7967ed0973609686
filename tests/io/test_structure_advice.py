"""Error messages about structure files say where the fault is and how to correct it."""

import re
import shlex

from typer.testing import CliRunner

from firedamp.cli.main import app
from firedamp.io.structures import read_last_structure

WATER_DUMP = """ITEM: TIMESTEP
0
ITEM: NUMBER OF ATOMS
3
ITEM: BOX BOUNDS pp pp pp
0 12
0 12
0 12
ITEM: ATOMS id type x y z
1 3 5 5 5
2 2 5.96 5 5
3 2 4.76 5.93 5
"""


def test_advised_command_converts_numeric_types(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "hot water.dump"
    path.write_text(WATER_DUMP)
    result = CliRunner().invoke(app, ["burn", "--start", str(path), "--out", "run"])
    arguments = shlex.split(re.search(r"firedamp (convert .*)", result.stderr)[1])
    assert CliRunner().invoke(app, arguments).exit_code == 0
    assert read_last_structure(tmp_path / "converted.extxyz").get_chemical_formula() == "H2O"


def test_ambiguous_unit_names_its_frame_when_symbols_are_in_lower_case(tmp_path):
    path = tmp_path / "labels.extxyz"
    comment = "Properties=species:S:1:pos:R:3:forces:R:3 energy=-1.0 energy_unit=hartree"
    path.write_text(f"2\n{comment}\nh 0 0 0 1 0 0\nh 0 0 0.7 -1 0 0\n")
    arguments = ["convert", str(path), str(tmp_path / "out"), "--format", "raw"]
    assert f"Frame 1 of {path}: It states the unit" in CliRunner().invoke(app, arguments).stderr
