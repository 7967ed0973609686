"""ReaxFF MD with the user's LAMMPS executable."""

import os
import re
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

import ase.io
from ase import Atoms
from ase.data import atomic_numbers
from ase.io.formats import get_compression, open_with_compression

from firedamp.chemistry.graphs import compute_short_hash
from firedamp.io.trajectories import Trajectory
from firedamp.md.config import MDConfig
from firedamp.utils.errors import CalculationError, InputError

_INSTALL_HINT = "Install one that has it, as with `conda install -c conda-forge lammps`."
_SEGMENT_ATOM_STEPS = 4_000_000  # about a minute; each segment ends with a restart file

# Restart files store the IDs of the fixes.
_SCRIPT = """\
units real
atom_style charge
{read}
pair_style reaxff NULL safezone 3 mincap 200 minhbonds 100
pair_coeff * * ffield {elements}
fix charges all qeq/reaxff 1 0 10 1e-6 reaxff
{velocities}
fix motion all nve
fix bath all temp/berendsen {temperature} {temperature} {coupling}
timestep {timestep}
dump frames all custom {every} partial.dump id type element x y z
dump_modify frames element {elements} sort id units yes time yes delay {first_frame}
thermo 50
thermo_style custom step temp
thermo_modify flush yes
run {last} upto
write_restart {last}.restart
"""


def find_lammps(name: str) -> Path:
    """Return the absolute path of the executable `name`, which must be a LAMMPS with ReaxFF."""
    executable = shutil.which(Path(name).expanduser())
    if executable is None:
        raise InputError(
            f"There is no {name} on the PATH. Sampling needs LAMMPS with ReaxFF. {_INSTALL_HINT}"
        )
    help_run = subprocess.run(
        [executable, "-help"], capture_output=True, stdin=subprocess.DEVNULL, check=False
    )
    if b"qeq/reaxff" not in help_run.stdout:
        raise InputError(f"{executable} is not a LAMMPS with ReaxFF. {_INSTALL_HINT}")
    return Path(executable).absolute()


def find_force_field(name: Path | str, lammps: Path) -> Path:
    """Resolve `name`: a path, or a file in a potentials directory of the executable `lammps`."""
    directories: list[Path | str] = [
        ".",
        *os.environ.get("LAMMPS_POTENTIALS", ".").split(os.pathsep),
        lammps.resolve().parents[1] / "share/lammps/potentials",
        "/usr/share/lammps/potentials",
    ]
    for directory in directories:
        if (path := Path(directory, Path(name).expanduser())).is_file():
            return path
    raise InputError(
        f"There is no force field {name}. Give its path as `force_field`. CHO-2008 is in "
        "LAMMPS's potentials directory, and in Debian's package lammps-data."
    )


def check_element_coverage(force_field: Path, elements: set[str]) -> None:
    """Raise `InputError` unless the ReaxFF file `force_field` has all symbols in `elements`."""
    text = force_field.read_text(encoding="latin-1")
    names = re.findall(r"^\s*([A-Za-z]{1,2})(?:[ \t]+[-+\d.eEdD]+){8}", text, re.MULTILINE)
    covered = [name.capitalize() for name in names if name.capitalize() in atomic_numbers]
    if not covered:
        raise InputError(f"{force_field} is not a ReaxFF force field: it lists no elements.")
    if missing := sorted(elements - set(covered)):
        raise InputError(
            f"{force_field.name} lacks {', '.join(missing)}: its elements are "
            f"{', '.join(covered)}. Name another with `force_field`."
        )


class ReaxffRun:
    """An NVT run with Berendsen's thermostat.

    It keeps finished segments in a directory beside `output_path`, and resumes from them.

    Args:
        lammps: The executable.
        force_field: The ReaxFF parameter file.
        box: The initial structure.
        config: Gives the temperature, time step, coupling time and seed.
        output_path: An extended XYZ file or a LAMMPS dump, compressed as its suffix says.
    """

    def __init__(
        self, lammps: Path, force_field: Path, box: Atoms, config: MDConfig, output_path: Path
    ) -> None:
        self._lammps, self._box, self._config, self._output_path = lammps, box, config, output_path
        self._elements = sorted(set(box.symbols))
        check_element_coverage(force_field, set(self._elements))
        self._force_field = force_field.read_text(encoding="utf-8-sig", errors="replace")

    def write_trajectory(
        self, steps: int, frame_interval: int, progress: Callable[[float], None]
    ) -> None:
        """Run `steps` steps, with a frame every `frame_interval` steps.

        `progress` receives the completed fraction.
        """
        positions = self._box.positions.tolist()
        inputs = repr((self._force_field, positions, self._config, steps, frame_interval))
        # The hash is part of a stored directory name, so the class keeps its stored spelling.
        digest = compute_short_hash(inputs.replace("MDConfig(", "Conditions("))
        directory = self._output_path.with_name(f"{self._output_path.name}.{digest}.sampling")
        directory.mkdir(parents=True, exist_ok=True)
        # Copies, so that no user-supplied path enters the script.
        (directory / "ffield").write_text(self._force_field, encoding="utf-8")
        style = {"atom_style": "charge", "specorder": self._elements, "masses": True}
        ase.io.write(directory / "box.data", self._box, format="lammps-data", **style)
        segment_steps = (
            max(_SEGMENT_ATOM_STEPS // len(self._box) // frame_interval, 1) * frame_interval
        )
        dumps = []
        for start in range(0, steps, segment_steps):
            stop = min(start + segment_steps, steps)
            dumps.append(directory / f"{stop}.dump")
            if not dumps[-1].exists():
                self._run_segment(
                    directory, start, stop, frame_interval, lambda step: progress(step / steps)
                )
                (directory / "partial.dump").replace(dumps[-1])
        _concatenate_dumps(dumps, self._output_path)
        shutil.rmtree(directory)

    def _run_segment(
        self,
        directory: Path,
        start: int,
        stop: int,
        frame_interval: int,
        report_step: Callable[[int], None],
    ) -> None:
        config = self._config
        seed = config.seed % (2**31 - 2) + 1
        velocity_command = f"velocity all create {config.temperature} {seed} mom yes dist gaussian"
        script = _SCRIPT.format(
            read=f"read_restart {start}.restart" if start else "read_data box.data",
            velocities="" if start else velocity_command,
            elements=" ".join(self._elements),
            temperature=config.temperature,
            coupling=config.coupling_fs,
            timestep=config.timestep_fs,
            every=frame_interval,
            first_frame=start + 1 if start else 0,
            last=stop,
        )
        (directory / "in.lammps").write_text(script, encoding="utf-8")
        command = [str(self._lammps), "-in", "in.lammps", "-log", "log.lammps", "-nocite"]
        error_message = "no message"
        # If this process is killed, LAMMPS exits at its next line of output.
        with subprocess.Popen(
            command, cwd=directory, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        ) as process:
            try:
                for line in process.stdout or ():
                    if match := re.fullmatch(r"\s*(\d+)\s+[\d.e+]+\s*", line):
                        report_step(int(match[1]))
                    elif line.startswith("ERROR"):
                        error_message = line.strip()
            except BaseException:
                process.kill()
                raise
        if process.returncode:
            raise CalculationError(
                f"LAMMPS failed ({error_message}). See {directory / 'log.lammps'}. "
                "If atoms were lost, shorten `timestep` or lower `temperature`."
            )


def _concatenate_dumps(dumps: list[Path], output_path: Path) -> None:
    partial_path = dumps[0].with_name(f"partial-{output_path.name}")
    with open_with_compression(str(partial_path), "w") as file:
        if get_compression(output_path.name)[0].lower().endswith("xyz"):
            for frame in Trajectory(dumps):
                atoms = frame.to_atoms()
                atoms.info = {"step": frame.step, "time_fs": frame.time_fs}
                ase.io.write(file, atoms, format="extxyz")
        else:
            for dump in dumps:
                with dump.open(encoding="utf-8") as segment:
                    shutil.copyfileobj(segment, file)
    partial_path.replace(output_path)
