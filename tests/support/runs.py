"""Small runs, and comparisons of their directories."""

import json

import h5py
import numpy as np
from ase import Atoms

from firedamp.chemistry import bonds

HOT = {"mixture": "6 CH4 + 12 O2 + 6 OH + 4 H", "temperature": 4500, "save_every": "20fs"}


def read_summary(directory):
    return json.loads((directory / "summary.json").read_text())


def read_trajectory(directory):
    """Return the steps and the positions of all stored frames."""
    steps, positions = [], []
    for path in sorted(directory.glob("trajectory/*.h5md")):
        with h5py.File(path) as file:
            steps += file["particles/all/position/step"][:].tolist()
            positions += list(file["particles/all/position/value"][:])
    return steps, np.array(positions)


def assert_same_run(first, second):
    for name in "thermo.csv", "species.csv", "events.csv", "reactions.csv":
        assert (first / name).read_text() == (second / name).read_text()
    for actual, expected in zip(read_trajectory(first), read_trajectory(second), strict=True):
        np.testing.assert_array_equal(actual, expected)
    with np.load(first / "checkpoint.npz") as a, np.load(second / "checkpoint.npz") as b:
        for name in "positions", "velocities", "ledger":
            np.testing.assert_array_equal(a[name], b[name])


def prepare_overbonded_run(monkeypatch):
    """Make H2 an impossible molecule, and return the options of a run in which it forms."""
    create_tracker = bonds.create_bond_tracker

    def create_strict_tracker(*arguments):
        tracker = create_tracker(*arguments)
        tracker.max_bonds[tracker.is_hydrogen] = 0
        return tracker

    monkeypatch.setattr(bonds, "create_bond_tracker", create_strict_tracker)
    pair = Atoms("H2", [[0, 0, 0], [8, 0, 0]], velocities=[[0.2, 0, 0], [-0.2, 0, 0]])
    options = {"start": pair, "keep_velocities": True, "temperature": 300}
    return options | {"thermostat": "berendsen", "coupling": "5fs"}
