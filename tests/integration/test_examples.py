"""The examples, with reduced sizes."""

import re
import runpy
import tomllib

import ase.io
import pandas as pd
import tomli_w

import firedamp
from firedamp.potential.model import load_model
from support.common import ROOT

EXAMPLES = ROOT / "examples"


def load_script(name):
    return runpy.run_path(str(EXAMPLES / name))


def test_readme_lists_every_example():
    listed = re.findall(r"(\w+\.(?:py|toml))", (EXAMPLES / "README.md").read_text(encoding="utf-8"))
    assert set(listed) == {path.name for path in EXAMPLES.glob("*.*")} - {"README.md"}


def test_methane_example_has_the_paper_settings(tmp_path):
    summary = firedamp.burn(EXAMPLES / "methane.toml", time="2fs", out=tmp_path).summary
    assert summary["initial"] == {"O2": 200, "CH4": 100}
    expected = {"density": 0.25, "temperature": 3000, "thermostat": "berendsen", "timestep_fs": 0.1}
    assert expected.items() <= summary["settings"].items()


def test_constant_pressure_example_changes_its_volume(tmp_path):
    example = EXAMPLES / "constant_pressure.toml"
    results = firedamp.burn(example, atoms=36, time="400fs", out=tmp_path)
    assert results.summary["settings"]["pressure_bar"] == 1000
    assert results.thermo["volume_A3"].is_unique
    assert results.thermo["conserved_eV"].std() < 0.05


def test_polyethylene_example_starts_with_intact_chains(tmp_path):
    load_script("polyethylene.py")["main"](out=tmp_path, chains=2, units=10, time="10fs")
    summary = firedamp.load_results(tmp_path).summary
    assert [summary["species"][name]["formula"] for name in summary["final"]] == ["C20H42"]
    assert summary["settings"]["density"] == 0.9


def test_graphene_example_moves_all_but_its_fixed_atoms(tmp_path):
    load_script("graphene_oxidation.py")["main"](out=tmp_path, size=4, time="10fs")
    start, final = (ase.io.read(tmp_path / name) for name in ("start.extxyz", "final.extxyz"))
    assert start.get_chemical_formula() == "C31O8"
    is_unmoved = (start.positions == final.positions).all(axis=1)
    assert is_unmoved.nonzero()[0].tolist() == final.constraints[0].index.tolist() == [0, 8, 16, 23]


def test_arrhenius_table_matches_rates_csv(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("firedamp.analysis.rates._MIN_FIT_EVENTS", 2)
    example = load_script("arrhenius.py")
    example["main"](out=tmp_path, replicas=1, time="2ps", atoms=300)
    rows = [line.split(" | ") for line in capsys.readouterr().out.splitlines()]
    rates = pd.read_csv(tmp_path / "rates.csv")
    rates = rates[rates["equation"].isin(example["STEPS"])]
    counts = rates.groupby("equation")["count"].sum()
    expected = [round(counts.get(equation, 0)) for equation in example["STEPS"]]
    assert [int(row[1]) for row in rows[2:4]] == expected
    assert sum(expected) > 0
    assert sum(int(row[2]) for row in rows[7:] if len(row) == 6) == rates["count"].round().sum()


def test_lammps_example_analyses_its_run(lammps_executable, tmp_path, capsys):
    load_script("lammps_run.py")["main"](out=tmp_path, time="100fs")
    assert "At the end: {'O2': " in capsys.readouterr().out
    first = pd.read_csv(tmp_path / "species.csv").iloc[0]
    assert first[["CH4", "O2", "OH"]].tolist() == [10, 20, 10]


def test_fine_tuning_learns_labels_of_another_level(tmp_path, capsys):
    frames = ase.io.read(ROOT / "data" / "test.extxyz.xz", ":")
    frames = [frame for frame in frames if len(frame) <= 5][:10] * 5
    for frame in frames[:10]:
        frame.calc.results["forces"] *= 1.5
    ase.io.write(tmp_path / "mine.extxyz", frames)
    load_script("fine_tune.py")["main"](tmp_path / "mine.extxyz", out=tmp_path / "out", steps=60)
    before, after = map(float, re.findall(r": ([\d.]+) eV", capsys.readouterr().out))
    assert after < before


def test_ammonia_campaign_trains_a_model_with_nitrogen(tmp_path):
    settings = tomllib.loads((EXAMPLES / "ammonia.toml").read_text(encoding="utf-8"))
    for system in settings["system"]:
        system["temperature"] = system["temperature"][0]
    settings |= {
        "workers": 1,
        "sampling": {"time": "10fs"},
        "selection": {"labels": 10, "max_atoms": 4},
        "labelling": {"backend": "xtb"},
        "pretraining": {"rounds": 0},
        "training": {"committee": 2, "steps": 20},
        "exploration": {"time": "10fs", "crowded": 0},
        "check": {"labels": 0},
        "budget": {"rounds": 1},
    }
    (tmp_path / "ammonia.toml").write_text(tomli_w.dumps(settings))
    model = firedamp.learn(tmp_path / "ammonia.toml").model
    assert set(load_model(model).card.elements) == {"H", "N", "O"}
    labels = tmp_path / "ammonia/round-1/labels.extxyz"
    assert firedamp.test(labels, model=model, out=tmp_path / "e.html").errors.energy.count >= 10
