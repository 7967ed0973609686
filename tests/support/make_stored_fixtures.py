"""Write a small file of every stored format.

In tests/, run `python -m support.make_stored_fixtures fixtures/stored/NEW_DIRECTORY`.
When a format's version rises, add a directory. Never modify an existing one.
"""

import json
import os
import shutil
import signal
import sys
from contextlib import suppress
from pathlib import Path

import ase.io
from ase.build import molecule

import firedamp
from firedamp.potential.architecture import Compact
from support.common import make_random_model

CAMPAIGN = """workers = 1
system = [{ mixture = "4 H2 + 2 O2", temperature = 1000 }]
start = { labels = "labels.extxyz", model = "model.npz" }
sampling = { method = "none" }
selection = { labels = 0, max_atoms = 4 }
labelling = { backend = "xtb" }
pretraining = { rounds = 0 }
training = { committee = 2, retraining_steps = 5 }
exploration = { time = "20fs", labels = 3, crowded = 0, encounters = 0 }
check = { labels = 0 }
budget = { rounds = 1 }
"""
TINY_ARCHITECTURE = {
    "hidden": (8,),
    "channels": (3, 2, 2, 1),
    "cubic": 1,
    "gate_hidden": (4,),
    "intervals": 24,
}
RUN_OPTIONS = {
    "mixture": "4 H2 + 2 O2",
    "model": "model.npz",
    "temperature": 1000,
    "save_every": "5fs",
}
TRAINING_OPTIONS = {
    "data": "labels.extxyz",
    "init": "model.npz",
    "steps": 20,
    "patience": 0,
    "out": "fit.npz",
}


def make_labels_and_model():
    frames = [molecule(name) for name in ("H2", "O2", "H2O", "OH") * 8]
    for seed, frame in enumerate(frames):
        frame.rattle(0.06, seed=seed)
    ase.io.write("clusters.xyz", frames)
    firedamp.label("clusters.xyz", backend="xtb", out="labels.extxyz")
    architecture = Compact(**TINY_ARCHITECTURE, radial_basis=6, radial_hidden=4)
    make_random_model(architecture, ("H", "O")).save(Path("random.npz"))
    firedamp.train("labels.extxyz", init="random.npz", committee=2, steps=1000, out="model.npz")


def interrupt_halfway(progress):
    if progress.step == TRAINING_OPTIONS["steps"] // 2:
        signal.raise_signal(signal.SIGINT)


def main(directory):
    directory.mkdir()
    os.chdir(directory)
    make_labels_and_model()
    firedamp.convert("labels.extxyz", "deepmd.hdf5")
    run = firedamp.burn(**RUN_OPTIONS, time="20fs", out="run")
    firedamp.burn(**RUN_OPTIONS, time="20fs", replicas=2, out="ensemble")
    firedamp.analyze("run", out="analysis")
    with suppress(KeyboardInterrupt):
        firedamp.train(**TRAINING_OPTIONS, progress=interrupt_halfway)
    Path("campaign.toml").write_text(CAMPAIGN)
    firedamp.learn("campaign.toml")
    water = molecule("H2O", calculator=firedamp.Calculator("model.npz"))
    expected = {"water_forces": water.get_forces().tolist(), "thermo": run.thermo.to_dict("list")}
    expected["water_energy"] = water.get_potential_energy()
    Path("facts.json").write_text(json.dumps(expected) + "\n")
    shutil.rmtree("model.npz.training")
    for pattern in "*.html", "*.csv", "*.graphml", "*.yaml", ".[a-z]*", "random.npz", "*.xyz":
        for path in Path().rglob(pattern):
            path.unlink()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
