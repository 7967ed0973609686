"""The labeller: its speed and its agreement with PySCF, on one thread and by CPU time.

speed               one spin state of 7 and of 12 atoms, against PySCF with equal fitting and grid
peer FILE COMMAND   whole commands with the spin search; the peer is called as COMMAND IN OUT
pyscf FILE          against PySCF with exact integrals, converged from firedamp's state
stored FILE         against the labels that the file holds
scans               the largest jump in the energy along each rigid scan
"""

import argparse
import shlex
import tempfile
import time
from pathlib import Path

import ase.io
import numpy as np
from ase import Atoms
from ase.build import molecule
from ase.units import Bohr, Hartree
from process_timing import measure_command, measure_firedamp
from pyscf import dft, gto
from rigid_scans import SCANS, build_scan
from threadpoolctl import threadpool_limits

from firedamp.labelling.methods import DensityFunctional
from firedamp.labelling.molecule import FITTING_BASIS

LOWEST_SPIN_DFT, RULE_SPIN_DFT = (
    DensityFunctional("MN15", "6-31G**", spin) for spin in ("lowest", "rule")
)


def compute_pyscf_label(
    atoms: Atoms, spin: int, *, density_fitting: bool, density=None
) -> tuple[float, np.ndarray]:
    """PySCF's default grid is firedamp's. With `density_fitting`, it converges only to 1e-7 Ha."""
    geometry = list(zip(atoms.get_chemical_symbols(), atoms.positions, strict=True))
    system = gto.M(atom=geometry, basis="6-31G**", cart=True, spin=spin, verbose=0)
    solver = dft.UKS(system, xc="MN15")
    if density_fitting:
        solver = solver.density_fit(FITTING_BASIS).set(conv_tol=1e-7, conv_check=False)
    solver.set(chkfile=None, max_cycle=200).kernel(density)
    if not solver.converged:
        solver = solver.newton().run(solver.mo_coeff, solver.mo_occ)
    return solver.e_tot * Hartree, -solver.nuc_grad_method().kernel() * Hartree / Bohr


def time_call(function, *arguments, **options):
    start_time = time.process_time()
    return function(*arguments, **options), time.process_time() - start_time


def print_speed() -> None:
    RULE_SPIN_DFT.compute_label(molecule("OH"), "")  # loads the kernels
    compute_pyscf_label(molecule("OH"), 1, density_fitting=True)
    print("| Cluster | Atoms | PySCF (s) | firedamp (s) | Ratio | With the search (s) | ΔE (meV) |")
    for names in ("CH4", "O2"), ("CH3OH", "CH3", "O2"):
        atoms = Atoms()
        for name, offset in zip(names, [(0, 0, 0), (0.4, 3.3, 0.5), (3.1, 1.2, 0.3)], strict=False):
            fragment = molecule(name)
            atoms += Atoms(fragment.numbers, fragment.positions + offset)
        atoms.rattle(0.06, seed=1)
        rounds = []
        for _ in range(3):
            label, own_seconds = time_call(RULE_SPIN_DFT.compute_label, atoms, "")
            pyscf_label, seconds = time_call(
                compute_pyscf_label, atoms, label.spin["multiplicity"] - 1, density_fitting=True
            )
            rounds.append(
                (seconds, own_seconds, time_call(LOWEST_SPIN_DFT.compute_label, atoms, "")[1])
            )
        seconds, own_seconds, search_seconds = np.median(rounds, axis=0)
        print(
            f"| {' + '.join(names)} | {len(atoms)} | {seconds:.1f} | {own_seconds:.2f} | "
            f"{seconds / own_seconds:.1f} | {search_seconds:.2f} | "
            f"{1e3 * (label.energy - pyscf_label[0]):.2f} |",
            flush=True,
        )


def compare_with_peer(frames: list[Atoms], command: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        ase.io.write(directory / "in.extxyz", frames)
        own_usage = measure_firedamp(
            "label", "in.extxyz", "--workers", 1, "--out", "own.xyz", directory=directory
        )
        peer_usage = measure_command(
            *shlex.split(command), "in.extxyz", "peer.extxyz", directory=directory
        )
    print(f"{len(frames)} clusters: firedamp {own_usage}, the peer {peer_usage}")
    print(f"Ratio: {peer_usage.seconds / own_usage.seconds:.2f}")


def compare_with_pyscf(frames: list[Atoms]) -> None:
    differences = []
    for frame in frames:
        label, state = LOWEST_SPIN_DFT.compute_label(frame, ""), LOWEST_SPIN_DFT.solve_scf(frame)
        basis = state.system.orthonormal
        density = basis @ state.compute_densities() @ basis.T
        density = density if state.counts[0] >= state.counts[-1] else density[::-1]
        energy, forces = compute_pyscf_label(
            frame, state.multiplicity - 1, density_fitting=False, density=density
        )
        differences.append((label.energy - energy, np.abs(label.forces - forces).max()))
        print(frame.get_chemical_formula(), label.spin, np.round(differences[-1], 5), flush=True)
    print_differences(np.array(differences))


def compare_with_stored(frames: list[Atoms]) -> None:
    results, seconds = time_call(
        lambda: [LOWEST_SPIN_DFT.compute_label(frame, "") for frame in frames]
    )
    differences = np.array(
        [
            (
                label.energy - frame.get_potential_energy(),
                abs(label.forces - frame.get_forces()).max(),
            )
            for label, frame in zip(results, frames, strict=True)
        ]
    )
    print_differences(differences)
    for direction, sign in ("Higher", 1), ("Lower", -1):
        outliers = {
            k: round(e, 3) for k, e in enumerate(differences[:, 0].tolist()) if sign * e > 0.02
        }
        print(f"{direction} by more than 20 meV: {len(outliers)} {outliers}")
    print(f"{seconds / len(frames):.2f} s a label")


def print_differences(differences: np.ndarray) -> None:
    for name, values in zip(("Energy (eV)", "Force (eV/Å)"), np.abs(differences).T, strict=True):
        print(f"{name}: median {np.median(values):.5f}, largest {values.max():.5f}")


def print_scan_jumps() -> None:
    """Even at a cusp, an energy step lies between those that the gradients at its two ends give."""
    for name in SCANS:
        distances, points = np.array([frame.info["distance"] for frame in build_scan(name)]), []
        for frame in build_scan(name):
            label = LOWEST_SPIN_DFT.compute_label(frame, "")
            points.append((label.energy, -label.forces[frame.info["first"] :, 2].sum()))
        energies, gradients = np.array(points).T
        step_bounds = np.array([gradients[:-1], gradients[1:]]) * np.diff(distances)
        energy_steps = np.diff(energies)
        jumps = np.abs(
            energy_steps - energy_steps.clip(step_bounds.min(axis=0), step_bounds.max(axis=0))
        )
        print(
            f"{name}: {1e3 * jumps.max():.1f} meV, at {distances[jumps.argmax()]:.2f} Å", flush=True
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("job", choices=["speed", "peer", "pyscf", "stored", "scans"])
    parser.add_argument("file", nargs="?")
    parser.add_argument("command", nargs="?")
    parser.add_argument("--frames", default=":20", help="a slice of the file, such as ::10")
    options = parser.parse_args()
    frames = ase.io.read(options.file, options.frames) if options.file else []
    jobs = {
        "speed": print_speed,
        "peer": lambda: compare_with_peer(frames, options.command),
        "pyscf": lambda: compare_with_pyscf(frames),
        "stored": lambda: compare_with_stored(frames),
        "scans": print_scan_jumps,
    }
    with threadpool_limits(1):
        jobs[options.job]()


if __name__ == "__main__":
    main()
