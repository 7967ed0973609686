"""Energies of molecules and radicals of four or more carbon atoms, against the model's own DFT.

build FILE   writes the structures for `firedamp label`, smallest first
score FILE   compares a model with their labels

The parents are among those that are reserved for tests. Each is followed by the radical that lacks
a random H atom. GFN2-xTB relaxes both, so the structures do not depend on a model.
"""

import argparse
from contextlib import suppress
from pathlib import Path

import ase.io
import numpy as np
from ase import Atoms, units
from rdkit import rdBase
from scipy.optimize import minimize
from tables import print_header, print_row

from firedamp.active_learning.geometry_sources.inputs import RejectedSample
from firedamp.active_learning.geometry_sources.molecule_enumeration import (
    build_families,
    draw_molecule,
    embed_molecule,
)
from firedamp.dataset.label_store import write_frames
from firedamp.labelling.xtb import TightBindingEvaluator
from firedamp.potential.evaluator import evaluate_frames
from firedamp.potential.model import load_model

PARENT_COUNT, MAX_ATOMS = 50, 26
KCAL = units.kcal / units.mol


def relax_structure(atoms: Atoms, smiles: str, kind: str) -> Atoms:
    evaluator = TightBindingEvaluator(atoms)

    def compute_energy_and_gradient(coordinates):
        energy, forces = evaluator.evaluate(coordinates.reshape(-1, 3))
        return energy, -forces.ravel()

    start, options = atoms.positions.ravel(), {"maxfun": 100, "gtol": 0.01, "ftol": 0}
    result = minimize(
        compute_energy_and_gradient, start, jac=True, method="L-BFGS-B", options=options
    )
    return Atoms(atoms.numbers, result.x.reshape(-1, 3), info={"molecules": smiles, "kind": kind})


def build_structures(path: Path) -> None:
    with rdBase.BlockLogs():
        rng, families = np.random.default_rng(1), build_families("CHO", (), MAX_ATOMS)
    pairs = {}
    while len(pairs) < PARENT_COUNT:
        with suppress(RejectedSample):
            smiles = draw_molecule(
                families[("chains", "rings")[len(pairs) % 2]], rng, held_out=True
            )
            if smiles not in pairs:
                parent = relax_structure(embed_molecule(smiles, rng)[0], smiles, "parent")
                radical = parent.copy()
                del radical[int(rng.choice(np.flatnonzero(parent.numbers == 1)))]
                pairs[smiles] = parent, relax_structure(radical, smiles, "radical")
    by_size = sorted(pairs.values(), key=lambda pair: pair[0].numbers.sum())
    write_frames(path, [atoms for pair in by_size for atoms in pair])


def print_errors(path: Path, model_name: str | None) -> None:
    """A model reproduces the H atom's label exactly, so that adds no error to a bond energy."""
    frames = ase.io.read(path, ":")
    expected = np.array([atoms.get_potential_energy() for atoms in frames])
    errors = (evaluate_frames(load_model(model_name), frames)[0] - expected) / KCAL
    by_structure = {
        (atoms.info["molecules"], atoms.info["kind"]): error
        for atoms, error in zip(frames, errors, strict=True)
    }
    bond_errors = [
        error - by_structure[smiles, "parent"]
        for (smiles, kind), error in by_structure.items()
        if kind == "radical" and (smiles, "parent") in by_structure
    ]
    print_header("kcal/mol", "Entries", "MAE", "Median", "Largest")
    for title, values in ("Energies", abs(errors)), ("Bonds to H", np.abs(bond_errors)):
        statistics = values.mean(), np.median(values), values.max()
        print_row(title, len(values), *(f"{value:.1f}" for value in statistics))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("action", choices=["build", "score"])
    parser.add_argument("file", type=Path)
    parser.add_argument("--model")
    options = parser.parse_args()
    if options.action == "build":
        build_structures(options.file)
    else:
        print_errors(options.file, options.model)


if __name__ == "__main__":
    main()
