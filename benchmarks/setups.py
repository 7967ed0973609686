"""The CPU time of packing dense boxes, and of the run loop around an ASE calculator.

python benchmarks/setups.py packing
python benchmarks/setups.py calculator
"""

import tempfile
import time

import numpy as np
import typer
from ase.calculators.calculator import Calculator

import firedamp
from firedamp.chemistry.mixtures import make_mixture
from firedamp.chemistry.packing import build_box

BOXES = [
    ("12 (ethylene)25", 0.9),
    ("1 (ethylene)1666", 0.9),
    ("4 (styrene)20", 1.05),
    ("3 (ethylene terephthalate)12", 1.4),
    ("10000 CH4 + 20000 O2", 0.25),
]
CALCULATOR_MS, TIMESTEP_FS = 10.0, 0.5

app = typer.Typer()


class PaddedCalculator(firedamp.Calculator):
    """The model, busy until `CALCULATOR_MS` have passed. It sums the CPU time of `calculate`."""

    check_state = Calculator.check_state  # ASE's slow comparison, as in most calculators
    seconds = 0.0

    def calculate(self, *arguments):
        start = time.thread_time()
        super().calculate(*arguments)
        buffer = np.empty(500_000)  # evicts the loop's data from the core's caches
        while time.thread_time() < start + CALCULATOR_MS / 1000:
            buffer.fill(start)
        self.seconds += time.thread_time() - start


@app.command()
def packing() -> None:
    build_box(make_mixture("1 (ethylene)40"), 0.5, np.random.default_rng(0))  # loads the kernels
    print("| Mixture | g/cm³ | Atoms | s |\n|---|---|---|---|")
    for mixture, density in BOXES:
        start = time.process_time()
        atoms = build_box(make_mixture(mixture), density, np.random.default_rng(0))
        print(f"| {mixture} | {density} | {len(atoms):,} | {time.process_time() - start:.1f} |")


@app.command()
def calculator(time_fs: int = 150) -> None:
    print("| Atoms | In `calculate`, ms | The rest of a step, ms | Added |\n|---|---|---|---|")
    for atom_count in 99, 900:
        call_ms, loop_ms = 1000 * _time_step(atom_count, time_fs)
        print(f"| {atom_count} | {call_ms:.1f} | {loop_ms:.2f} | {loop_ms / call_ms:.1%} |")


def _time_step(atom_count: int, time_fs: int) -> np.ndarray:
    """Return the mean seconds of a step inside and outside `calculate`, for CH4 + 2 O2."""
    padded, samples = PaddedCalculator(threads=1), []

    def record_times(progress):
        samples.append([progress.time_fs, padded.seconds, time.thread_time() - padded.seconds])

    with tempfile.TemporaryDirectory() as directory:
        options = {"time": f"{time_fs}fs", "timestep": f"{TIMESTEP_FS}fs", "out": directory}
        firedamp.burn("CH4", atoms=atom_count, calculator=padded, progress=record_times, **options)
    elapsed_fs, *seconds = np.subtract(samples[-1], samples[1])
    return np.array(seconds) * TIMESTEP_FS / elapsed_fs


if __name__ == "__main__":
    app()
