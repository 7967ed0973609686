"""A model's errors in barriers, potential energy curves, geometries and frequencies.

barriers FILE   barriers and reaction energies, from a part of GSCDB137 as JSON
scans           rigid scans of two molecules, against DFT
molecules       bond lengths and harmonic frequencies, against DFT

DFT results are cached in data/test, and computed if they are missing.
"""

import argparse
import json
from collections import defaultdict
from itertools import groupby, pairwise
from pathlib import Path

import ase.io
import numpy as np
from ase import Atoms, units
from ase.build import molecule
from ase.calculators.calculator import Calculator
from ase.calculators.singlepoint import SinglePointCalculator
from ase.optimize import BFGS
from ase.vibrations import VibrationsData
from rigid_scans import EXTRA_SCANS, SCANS, build_scan
from scipy.signal import find_peaks
from tables import print_header, print_row

import firedamp
from firedamp.chemistry.fragments import compute_bond_matrix
from firedamp.labelling.methods import DEFAULT_DFT

DFT_DIRECTORY = Path(__file__).parents[1] / "data" / "test"
KCAL = units.kcal / units.mol
MOLECULES = "H2", "O2", "H2O", "CO", "CO2", "CH4", "H2CO", "CH3OH", "C2H2", "C2H4"
MAX_ENERGY = 5.0  # eV above the separated molecules; higher points are excluded
SPIN_CROSSING_MARGIN = 0.1  # Å; points this close to a change of spin state are excluded
MIN_WELL_DEPTH = 0.03  # eV


class DftCalculator(Calculator):
    implemented_properties = ("energy", "forces")

    def calculate(self, atoms=None, properties=(), system_changes=()):
        super().calculate(atoms)
        result = DEFAULT_DFT.compute_label(self.atoms, "")
        self.results, self.spin = {"energy": result.energy, "forces": result.forces}, result.spin


def print_barrier_errors(calculator: Calculator, path: str) -> None:
    """Uses the reference geometries. The file has only neutral species."""
    database, groups = json.loads(Path(path).read_text()), defaultdict(list)
    energies = {
        name: calculator.get_potential_energy(Atoms(species["symbols"], species["xyz"])) / KCAL
        for name, species in database["species"].items()
    }
    print_header("Barrier", "Reference", "MN15", "Model")
    for entry in database["reactions"]:
        value = sum(count * energies[name] for count, name in entry["stoichiometry"])
        values = entry["reference_kcal_mol"], entry.get("mn15_kcal_mol", np.nan), value
        kind = entry.get("kind", "barrier")
        if kind == "barrier" and entry["dataset"] in ("BH46", "DBH22"):
            print_row(" ".join(name for _, name in entry["stoichiometry"]), *np.round(values, 1))
            groups["BH46 and DBH22"].append(values)
        elif kind != "other":
            groups[kind].append(values)
    print_header("kcal/mol", "Entries", "MAE", "Median", "Largest", "MAE of MN15 in a large basis")
    for name, values in groups.items():
        reference, mn15, model = np.transpose(values)
        errors = abs(model - reference)
        statistics = errors.mean(), np.median(errors), errors.max(), abs(mn15 - reference).mean()
        print_row(name, len(errors), *np.round(statistics, 1))


def load_or_compute(name: str, compute) -> list[Atoms]:
    path = DFT_DIRECTORY / f"{name}.extxyz.xz"
    if not path.exists():
        ase.io.write(path, list(compute()))
    return ase.io.read(path, ":")


def compute_dft_scans(names):
    dft = DftCalculator()
    for frame in (frame for name in names for frame in build_scan(name)):
        frame.calc = SinglePointCalculator(frame, energy=dft.get_potential_energy(frame))
        frame.info["multiplicity"] = dft.spin["multiplicity"]
        yield frame


def print_scan_errors(calculator: Calculator) -> None:
    print_header("Scan", "MAE (eV)", "Largest", "At (Å)", "False wells")
    points = load_or_compute("scans", lambda: compute_dft_scans(SCANS))
    points += load_or_compute("further-scans", lambda: compute_dft_scans(EXTRA_SCANS))
    for name, group in groupby(points, lambda frame: frame.info["scan"]):
        frames = list(group)
        distances = np.array([frame.info["distance"] for frame in frames])
        curves = [[f.get_potential_energy(), calculator.get_potential_energy(f)] for f in frames]
        dft, model = (np.array(curves) - curves[-1]).T
        included = dft < MAX_ENERGY
        for (near, far), interval in zip(pairwise(frames), pairwise(distances), strict=True):
            # Far apart, the states are degenerate and their order means nothing.
            if near.info["multiplicity"] != far.info["multiplicity"] and interval[0] < 2.9:
                included &= abs(distances - np.mean(interval)) > SPIN_CROSSING_MARGIN
        errors = np.where(included, abs(model - dft), 0)
        dft_wells = distances[find_peaks(-dft, prominence=MIN_WELL_DEPTH / 3)[0]]
        model_wells = distances[find_peaks(-model, prominence=MIN_WELL_DEPTH)[0]]
        false_wells = [well for well in model_wells if not (abs(dft_wells - well) < 0.5).any()]
        statistics = errors[included].mean(), errors.max(), distances[errors.argmax()]
        print_row(name, *np.round(statistics, 3), len(false_wells))


def relax_molecule(atoms: Atoms, calculator: Calculator) -> Atoms:
    """Return the optimized geometry, with `info["wavenumbers"]` in cm⁻¹."""
    atoms = Atoms(atoms.numbers, atoms.positions, calculator=calculator)
    BFGS(atoms, logfile=None).run(fmax=0.003, steps=100)
    rows, step = [], 0.01
    for displacement in step * np.eye(atoms.positions.size).reshape(-1, len(atoms), 3):
        displaced = (
            Atoms(atoms.numbers, atoms.positions + sign * displacement) for sign in (-1, 1)
        )
        backward_forces, forward_forces = map(calculator.get_forces, displaced)
        rows.append((backward_forces - forward_forces).ravel() / (2 * step))
    hessian = (np.array(rows) + np.transpose(rows)) / 2
    rigid_mode_count = 5 if atoms.get_moments_of_inertia()[0] < 0.01 else 6
    frequencies = VibrationsData.from_2d(atoms, hessian).get_frequencies().real
    wavenumbers = np.sort(frequencies)[rigid_mode_count:]
    return Atoms(atoms.numbers, atoms.positions, info={"wavenumbers": wavenumbers.round(1)})


def print_molecule_errors(calculator: Calculator) -> None:
    print_header("Molecule", "Largest error in a bond (Å)", "Mean error in frequency (%)")
    references = load_or_compute(
        "molecules", lambda: (relax_molecule(molecule(n), DftCalculator()) for n in MOLECULES)
    )
    lengths, frequencies = [], []
    for name, dft in zip(MOLECULES, references, strict=True):
        model = relax_molecule(dft, calculator)
        bond_errors = abs(model.get_all_distances() - dft.get_all_distances())[
            np.triu(compute_bond_matrix(dft))
        ]
        frequency_errors = 100 * abs(model.info["wavenumbers"] / dft.info["wavenumbers"] - 1)
        print_row(name, f"{bond_errors.max():.4f}", f"{frequency_errors.mean():.1f}")
        lengths, frequencies = [*lengths, *bond_errors], [*frequencies, *frequency_errors]
    print_row("All", f"{max(lengths):.4f}", f"{np.mean(frequencies):.1f}")


def main() -> None:
    checks = {
        "barriers": print_barrier_errors,
        "scans": print_scan_errors,
        "molecules": print_molecule_errors,
    }
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("check", choices=checks)
    parser.add_argument("files", nargs="*")
    parser.add_argument("--model")
    options = parser.parse_args()
    checks[options.check](firedamp.Calculator(options.model), *options.files)


if __name__ == "__main__":
    main()
