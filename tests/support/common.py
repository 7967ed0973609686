"""Paths, inputs and command runners for the tests of every package."""

import subprocess
import sys
from pathlib import Path

import numpy as np

from firedamp.chemistry.mixtures import make_mixture
from firedamp.chemistry.packing import build_box
from firedamp.potential.jax.model import freeze_parameters, initialize_parameters
from firedamp.potential.model import Model, ModelCard

ROOT = Path(__file__).parents[2]


def make_random_model(architecture, elements=("C", "H", "O")):
    card = ModelCard(elements=elements, architecture=architecture, level="random")
    isolated_energies = -1.0 - np.arange(len(elements))
    return Model(
        card, (freeze_parameters(card, initialize_parameters(card, 0), isolated_energies),)
    )


def make_box(mixture, density=0.25, seed=0):
    return build_box(make_mixture(mixture), density, np.random.default_rng(seed))


def build_cli_command(*arguments):
    return [sys.executable, "-m", "firedamp", *map(str, arguments)]


def run_firedamp(*arguments, **options):
    return subprocess.run(
        build_cli_command(*arguments), capture_output=True, text=True, timeout=300, **options
    )


def read_all_files(directory):
    return {path: path.read_bytes() for path in Path(directory).rglob("*") if path.is_file()}
