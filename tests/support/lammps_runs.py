"""Running LAMMPS, and comparing its positions with those that firedamp reads."""

import shutil
import subprocess

import pytest
from ase.geometry import find_mic


def assert_same_positions(frame, positions, tolerance=1e-3):
    _, distances = find_mic(frame.positions - positions, frame.cell, frame.pbc)
    assert distances.max() < tolerance


def run_lammps(directory, script):
    if not shutil.which("lmp"):
        pytest.skip("LAMMPS's lmp is not on PATH")
    run = subprocess.run(["lmp"], input=script, text=True, cwd=directory, capture_output=True)
    assert run.returncode == 0, run.stdout[-500:]
