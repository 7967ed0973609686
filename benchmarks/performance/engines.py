"""Whole MD steps in firedamp and in LAMMPS, under the same conditions.

Both hold the temperature by Bussi's thermostat and write a frame every 100 fs. firedamp also
tracks bonds and species, evaluates its committee and writes a checkpoint. Start-up is excluded.
"""

import re
import sys
from pathlib import Path
from typing import NamedTuple

import ase.io
import numpy as np
from ase import Atoms
from commands import make_output_path
from process_timing import run_and_measure

from firedamp.md.integrator import draw_thermal_velocities

ELEMENTS = ["C", "H", "O"]
TIMESTEP = 0.25  # fs; ReaxFF needs it at flame temperatures
_FS_IN_UNITS = {"real": 1.0, "metal": 1e-3}

_BURN_SCRIPT = """import sys, time, firedamp
from firedamp.simulation import runner

def run_timed(*arguments, run=runner.run_recorders):
    cpu, wall = time.process_time(), time.perf_counter()
    run(*arguments)
    print("Seconds:", time.process_time() - cpu, time.perf_counter() - wall)

runner.run_recorders = run_timed
firedamp.burn(**{options!r}, device="cpu")"""

_LAMMPS_SCRIPT = """
units {units}
atom_style charge
read_data box.data
{potential}
timestep {timestep}
fix verlet all nve
fix thermostat all temp/csvr {temperature} {temperature} {coupling} 1
dump first all custom 1 forces.dump id fx fy fz
dump_modify first sort id format float %.9g
run 0
undump first
dump frames all atom {frame_every} frames.dump
run 10
run {steps}
"""


class StepCost(NamedTuple):
    seconds: float  # of CPU time
    wall_seconds: float
    megabytes: float  # at the peak of the whole command


class MDSystem:
    """Atoms with thermal velocities, in their own directory."""

    def __init__(
        self, atoms: Atoms, temperature: float = 3000.0, timestep: float = TIMESTEP
    ) -> None:
        self._timestep = timestep
        self.elements = ELEMENTS + ["N"] * ("N" in atoms.symbols)
        self.atoms = atoms.copy()
        self._temperature = temperature
        self._directory = make_output_path().parent
        draw_thermal_velocities(self.atoms, temperature, np.random.default_rng(1))
        ase.io.write(self._directory / "box.extxyz", self.atoms)

    def time_firedamp(
        self,
        model: Path | str,
        steps: int,
        threads: int = 1,
        timestep: float | None = None,
        force_interval: int | None = None,
    ) -> StepCost:
        timestep = timestep or self._timestep
        options = {
            "start": "box.extxyz",
            "keep_velocities": True,
            "model": str(model),
            "temperature": self._temperature,
            "timestep": f"{timestep}fs",
            "force_interval": force_interval,
            "time": f"{steps * timestep}fs",
            "threads": threads,
            "out": str(make_output_path().absolute()),
        }
        command = sys.executable, "-c", _BURN_SCRIPT.format(options=options)
        output, usage = run_and_measure(*command, directory=self._directory, threads=threads)
        cpu, wall = map(float, re.search(r"Seconds: (\S+) (\S+)", output).groups())
        return StepCost(cpu / steps, wall / steps, usage.megabytes)

    def time_lammps(
        self, command: list[object], units: str, potential: str, steps: int
    ) -> StepCost:
        style = {"atom_style": "charge", "units": units, "masses": True, "velocities": True}
        data = self._directory / "box.data"
        ase.io.write(data, self.atoms, "lammps-data", specorder=self.elements, **style)
        script = _LAMMPS_SCRIPT.format(
            units=units,
            potential=potential,
            timestep=self._timestep * _FS_IN_UNITS[units],
            temperature=self._temperature,
            coupling=100 * _FS_IN_UNITS[units],
            frame_every=round(100 / self._timestep),
            steps=steps,
        )
        (self._directory / "in.lammps").write_text(script)
        output, usage = run_and_measure(*command, "-in", "in.lammps", directory=self._directory)
        wall = float(re.findall(r"Loop time of (\S+)", output)[-1]) / steps
        cpu_fraction = float(re.findall(r"(\S+)% CPU use", output)[-1]) / 100
        return StepCost(wall * cpu_fraction, wall, usage.megabytes)

    def read_lammps_forces(self) -> np.ndarray:
        """Return the initial forces of the last `time_lammps` call."""
        return np.loadtxt(self._directory / "forces.dump", skiprows=9)[:, 1:]
