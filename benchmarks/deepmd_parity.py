"""An exported model in the real DeePMD-kit and its LAMMPS plugin, against firedamp's own results.

    python -m venv DEEPMD && DEEPMD/bin/pip install "deepmd-kit[cpu,lmp]" "numpy<2.5"
    python benchmarks/deepmd_parity.py DEEPMD [MODEL]

Without a model, one of the paper's sizes is trained for a few steps. Its energies are not accurate.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import ase.io
import numpy as np
from ase import Atoms

import firedamp
from firedamp.chemistry.mixtures import make_mixture
from firedamp.chemistry.packing import build_box
from firedamp.utils.units import BAR

LABELS = Path(__file__).parents[1] / "data" / "test.extxyz.xz"
TOLERANCES = {"energy, eV/atom": 1e-4, "force, eV/Å": 1e-3, "virial, eV/atom": 1e-4}

DEEPMD_SCRIPT = """
import numpy as np
from deepmd.infer import DeepPot
coord, box = (np.load(f"system/set.000/{name}.npy") for name in ("coord", "box"))
np.savez("results.npz", *DeepPot("model.pb").eval(coord, box, np.loadtxt("system/type.raw", int)))
"""
LAMMPS_SCRIPT = """
units metal
read_data gas.data
pair_style deepmd model.pb
pair_coeff * * {elements}
compute virial all pressure NULL virial
thermo_style custom pe c_virial[*]
dump forces all custom 1 forces.dump id fx fy fz
dump_modify forces sort id format float %.12g
run 0
print "$(pe) {virial}" file totals.txt
"""


def build_gas() -> Atoms:
    atoms = build_box(make_mixture("20 CH4 + 40 O2"), 0.5, np.random.default_rng(1))
    atoms.rattle(0.1, seed=1)
    return atoms


def evaluate_with_firedamp(model: Path | str, atoms: Atoms) -> tuple:
    atoms = atoms.copy()
    atoms.calc = firedamp.Calculator(model)
    virial = -atoms.get_volume() * atoms.get_stress(voigt=False)
    return atoms.get_potential_energy(), atoms.get_forces(), virial


def evaluate_with_lammps(rank_count: int, elements: tuple[str, ...], volume: float) -> tuple:
    virial = " ".join(f"$(c_virial[{k}])" for k in (1, 4, 5, 4, 2, 6, 5, 6, 3))
    Path("in.lammps").write_text(LAMMPS_SCRIPT.format(elements=" ".join(elements), virial=virial))
    run_command("mpiexec", "-n", str(rank_count), "lmp", "-in", "in.lammps")
    energy, *pressures = np.loadtxt("totals.txt")
    return energy, np.loadtxt("forces.dump", skiprows=9)[:, 1:], np.array(pressures) * BAR * volume


def run_command(*command: str) -> None:
    process = subprocess.run(command, capture_output=True, text=True)
    if process.returncode:
        sys.exit(f"{command[:4]} failed:\n{process.stdout[-2000:]}{process.stderr[-2000:]}")


def compare_programs(model: Path | None, python: Path) -> bool:
    model = model or firedamp.train(LABELS, out="ours.npz", preset="deeppot-se", steps=200).model
    atoms, elements = build_gas(), firedamp.Calculator(model).model.card.elements
    ase.io.write("gas.extxyz", atoms)
    atoms = ase.io.read("gas.extxyz")
    for name in "system", "gas.data":
        firedamp.convert("gas.extxyz", name, elements=",".join(elements))
    print(firedamp.convert(model, "model.pb").contents)  # through a .dp file

    run_command(str(python), "-c", DEEPMD_SCRIPT)
    results = {"DeePMD-kit": tuple(np.load("results.npz").values())}
    results["LAMMPS, 2 MPI ranks"] = evaluate_with_lammps(2, elements, atoms.get_volume())
    results["firedamp, from model.pb"] = evaluate_with_firedamp("model.pb", atoms)

    expected, passed = evaluate_with_firedamp(model, atoms), True
    print(f"{len(atoms)} atoms, with forces up to {abs(expected[1]).max():.1f} eV/Å")
    print(f"{'Largest difference':<28}" + "".join(f"{name:>18}" for name in TOLERANCES))
    for name, actual in results.items():
        errors = [
            abs(np.ravel(a) - np.ravel(b)).max() for a, b in zip(expected, actual, strict=True)
        ]
        errors = np.divide(errors, [len(atoms), 1, len(atoms)])
        print(f"{name:<28}" + "".join(f"{error:>18.1e}" for error in errors))
        passed &= bool((errors < list(TOLERANCES.values())).all())
    return passed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("environment", type=Path, help="a virtual environment with DeePMD-kit")
    parser.add_argument("model", type=Path, nargs="?", help="a deeppot-se model of C, H and O")
    options = parser.parse_args()
    bin_directory = options.environment.resolve() / "bin"
    model = options.model and options.model.resolve()
    os.environ["PATH"] = f"{bin_directory}{os.pathsep}{os.environ['PATH']}"
    with TemporaryDirectory() as directory:
        os.chdir(directory)
        sys.exit(not compare_programs(model, bin_directory / "python"))


if __name__ == "__main__":
    main()
