"""Each kind of set-up with checkpoints, replicas, workers, the analysis and rate theory."""

import pytest
from ase.build import fcc111, graphene, molecule
from ase.constraints import FixAtoms

import firedamp
from firedamp.analysis.history_io import save_histories
from support.histories import make_history

pytestmark = pytest.mark.long


def fix_atoms(atoms, count):
    atoms.set_constraint(FixAtoms(range(count)))
    return atoms


BAROSTAT = {"pressure": "500bar", "barostat": True}
SETUPS = {
    "polymer": {"mixture": "2 (propylene)8 + 3 O2", "density": 0.85},
    "surface": {"mixture": "6 O2", "start": fix_atoms(graphene(size=(4, 4, 1), vacuum=8), 2)},
    "particle": {"mixture": "20 O2", "start": molecule("C60"), **BAROSTAT},
    "metal": {
        "mixture": "2 O2 + 1 CO",
        "start": fix_atoms(fcc111("Pt", (2, 2, 2), vacuum=7), 4),
        "calculator": "ase.calculators.emt:EMT",
    },
}


@pytest.mark.parametrize("name", SETUPS)
def test_replicas_resume_exactly_and_their_trajectories_give_the_same_species(tmp_path, name):
    options = SETUPS[name] | {"temperature": 600, "save_every": "5fs", "allow_extrapolation": True}
    time_fs, workers = (110 if "barostat" in options else 10), (2 if name == "metal" else 1)
    firedamp.burn(**options, time=f"{2 * time_fs}fs", replicas=1, workers=1, out=tmp_path / "a")
    firedamp.burn(**options, time=f"{time_fs}fs", replicas=1, workers=1, out=tmp_path / "b")
    ensemble = firedamp.resume(
        tmp_path / "b", time=f"{2 * time_fs}fs", replicas=2, workers=workers, trust=True
    )
    replicas = [tmp_path / "a/replicas/600K-1", *sorted(tmp_path.glob("b/replicas/*"))]
    whole, resumed, added = ((path / "final.extxyz").read_text() for path in replicas)
    assert whole == resumed != added
    assert ensemble.report.is_file()
    analysis = firedamp.analyze(replicas[1] / "trajectory", out=tmp_path / "analysis")
    assert analysis.summary["final"] == firedamp.load_results(replicas[1]).summary["final"]


def test_calculator_on_workers_refines_to_the_rates_of_its_model(tmp_path):
    history = make_history(["CH4", "H"], [(1000, 0, 1, 0), (1000, 1, 5, 1)])
    save_histories(tmp_path / "analysis.npz", [history])
    expected = firedamp.refine_mechanism(tmp_path, out=tmp_path / "model", workers=1)
    options = {"calculator": "firedamp:Calculator", "workers": 2}
    actual = firedamp.refine_mechanism(tmp_path, out=tmp_path / "calculator", **options)
    assert len(expected.rates) > 10
    assert actual.rates.k.tolist() == pytest.approx(expected.rates.k.tolist(), rel=0.02)
