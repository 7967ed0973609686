"""Errors against DFT, on clusters that took no part in any fit or choice.

peers FILE...       against ReaxFF, GFN2-xTB and any --also models
deviation FILE...   how many of the large errors the model deviation detects

Join files with + to count them as one set.
"""

import argparse
import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import ase.io
import numpy as np
from ase import Atoms, units
from tables import print_header, print_row

from firedamp.analysis.bond_history import DEVIATION_THRESHOLD
from firedamp.dataset.labels import read_labels
from firedamp.labelling.xtb import TightBindingEvaluator
from firedamp.md.defaults import DEFAULT_FORCE_FIELD
from firedamp.md.lammps import find_force_field, find_lammps
from firedamp.potential import DEFAULT_MODEL
from firedamp.potential.committee import evaluate_committee
from firedamp.potential.evaluator import CpuEvaluator, evaluate_frames
from firedamp.potential.model import load_model
from firedamp.utils.errors import CalculationError

LARGE_ERROR = 0.5  # eV/Å, in the force on an atom
KCAL = units.kcal / units.mol
REAXFF_SCRIPT = """clear
units real
atom_style charge
boundary f f f
read_data {index}.data
pair_style reaxff NULL safezone 3 mincap 200 minhbonds 100
pair_coeff * * ffield C H O
fix charges all qeq/reaxff 1 0 10 1e-8 reaxff
dump forces all custom 1 {index}.dump fx fy fz
dump_modify forces sort id
run 0
print $(pe) append energies
"""


def evaluate_with_model(model, clusters):
    for atoms in clusters:
        evaluator = CpuEvaluator(model, atoms)
        evaluator.evaluate(atoms.positions)
        yield evaluator.energy, evaluator.forces


def evaluate_with_xtb(clusters):
    for atoms in clusters:
        try:
            yield TightBindingEvaluator(atoms).evaluate(atoms.positions)
        except CalculationError:
            yield None


def evaluate_with_reaxff(clusters):
    """Yields None for a cluster with argon, which the force field lacks."""
    lammps, indices = find_lammps("lmp"), [n for n, a in enumerate(clusters) if 18 not in a.numbers]
    style = {"atom_style": "charge", "specorder": ["C", "H", "O"], "masses": True}
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        shutil.copy(find_force_field(DEFAULT_FORCE_FIELD, lammps), directory / "ffield")
        for index in indices:
            boxed = Atoms(clusters[index].numbers, clusters[index].positions)
            boxed.center(vacuum=6)
            ase.io.write(directory / f"{index}.data", boxed, format="lammps-data", **style)
        script = "".join(REAXFF_SCRIPT.format(index=index) for index in indices)
        subprocess.run(
            [lammps, "-screen", "none"], input=script.encode(), cwd=directory, check=True
        )
        results = {
            index: (energy * KCAL, np.loadtxt(directory / f"{index}.dump", skiprows=9) * KCAL)
            for index, energy in zip(indices, np.loadtxt(directory / "energies"), strict=True)
        }
    return map(results.get, range(len(clusters)))


def print_peer_errors(test_sets, models) -> None:
    """ReaxFF and xTB get the atomic energies that fit each set best; the models do not."""
    methods = {name: partial(evaluate_with_model, model) for name, model in models.items()}
    print_header("Set", "Method", "Clusters", "Force MAE (eV/Å)", "Energy MAE (eV/atom)")
    for title, labels in test_sets.items():
        for name, method in (
            methods | {"GFN2-xTB": evaluate_with_xtb, "ReaxFF": evaluate_with_reaxff}
        ).items():
            results = zip(labels, method([label.atoms for label in labels]), strict=True)
            converged = [(label, *result) for label, result in results if result]
            forces = np.concatenate([forces - label.forces for label, _, forces in converged])
            energies = np.array([energy - label.energy for label, energy, _ in converged])
            counts = np.array(
                [np.bincount(label.atoms.numbers, minlength=19) for label, *_ in converged]
            )
            if name not in models:
                energies -= counts @ np.linalg.lstsq(counts, energies)[0]
            energy_mae = abs(energies / counts.sum(axis=1)).mean()
            print_row(title, name, len(converged), f"{abs(forces).mean():.4f}", f"{energy_mae:.4f}")


def print_deviation_recall(test_sets, models) -> None:
    print_header(
        "Set", "Threshold (eV/Å)", "Large errors", "Of those, flagged", "Of the rest, flagged"
    )
    model = next(iter(models.values()))
    for title, labels in test_sets.items():
        clusters = [label.atoms for label in labels]
        deviations = np.concatenate(evaluate_committee(model, clusters)[1])
        errors = evaluate_frames(model, clusters)[1] - np.concatenate([x.forces for x in labels])
        is_large = np.linalg.norm(errors, axis=1) > LARGE_ERROR
        for threshold in sorted({0.1, 0.15, 0.2, 0.25, 0.3, 0.5, DEVIATION_THRESHOLD}):
            flagged = deviations > threshold
            fractions = f"{flagged[is_large].mean():.0%}", f"{flagged[~is_large].mean():.1%}"
            print_row(title, threshold, f"{is_large.sum()} of {len(is_large)}", *fractions)


def main() -> None:
    checks = {"peers": print_peer_errors, "deviation": print_deviation_recall}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("check", choices=checks)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--also", nargs="*", default=[])
    options = parser.parse_args()
    groups = [[Path(name) for name in argument.split("+")] for argument in options.files]
    test_sets = {
        "+".join(p.name.split(".")[0] for p in paths): read_labels(paths) for paths in groups
    }
    models = {Path(name).stem: load_model(name) for name in (options.model, *options.also)}
    checks[options.check](test_sets, models)


if __name__ == "__main__":
    main()
