"""`firedamp sample`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from firedamp.api.docstrings import document_parameters
from firedamp.api.options import (
    AtomsOption,
    DiluentOption,
    PathLike,
    PhiOption,
    TimeOption,
    TimestepOption,
    check_new_file,
)
from firedamp.chemistry.defaults import DEFAULT_DENSITY
from firedamp.md.defaults import DEFAULT_FORCE_FIELD, DEFAULT_SEED, DEFAULT_TEMPERATURE
from firedamp.utils.errors import InputError
from firedamp.utils.progress import ProgressCallback, TaskProgress, ignore_progress
from firedamp.utils.signals import raise_on_stop_signal
from firedamp.utils.units import PS, parse_time


@dataclass(frozen=True)
class Sampled:
    """The return value of `sample`.

    Attributes:
        path: The trajectory.
        system: A description of the mixture.
        frames: The number of frames.
    """

    path: Path
    system: str
    frames: int


@document_parameters
def sample(
    mixture: Annotated[str, 'As for burn, such as "20 CH4 + 40 O2"; or a fuel for `phi`.'],
    *,
    out: Annotated[PathLike, "The trajectory: extended XYZ by that suffix, else a LAMMPS dump."],
    temperature: Annotated[float, "In K."] = DEFAULT_TEMPERATURE,
    density: Annotated[float, "In g/cm³."] = DEFAULT_DENSITY,
    time: TimeOption = "10ps",
    timestep: TimestepOption = "0.1fs",
    save_every: Annotated[str, "The time between frames."] = "10fs",
    phi: PhiOption = None,
    atoms: AtomsOption = None,
    diluent: DiluentOption = None,
    force_field: Annotated[
        PathLike, "A ReaxFF file, or the name of one among LAMMPS's potentials."
    ] = DEFAULT_FORCE_FIELD,
    lmp: Annotated[str, "The LAMMPS program."] = "lmp",
    seed: Annotated[int, "Fixes the box and the velocities."] = DEFAULT_SEED,
    progress: ProgressCallback = None,
) -> Sampled:
    """Make a ReaxFF trajectory with LAMMPS. After a stop, the same command resumes.

    Args:
        progress: Called with a `TaskProgress` as the work advances.

    Returns:
        The path and the length of the trajectory.

    Raises:
        InputError: An argument cannot be used, or LAMMPS or the force field is not found.
        CalculationError: LAMMPS failed.
    """
    import numpy as np

    from firedamp.chemistry.mixtures import describe_mixture, make_mixture
    from firedamp.chemistry.packing import build_box
    from firedamp.md.config import MDConfig
    from firedamp.md.lammps import ReaxffRun, find_force_field, find_lammps
    from firedamp.utils.atomic_io import lock_path

    path, time_fs = Path(out).expanduser(), parse_time(time, "time")
    check_new_file(path)
    config = MDConfig.from_options(
        temperature=temperature,
        timestep_fs=parse_time(timestep, "timestep"),
        thermostat="berendsen",
        coupling_fs=100,
        seed=seed,
    )
    step_count = config.count_steps(time_fs)
    frame_interval = min(config.count_steps(parse_time(save_every, "save_every")), step_count)
    if step_count >= 2**31:
        raise InputError(f"`time` {time} is more steps than LAMMPS can take.")
    lammps = find_lammps(lmp)
    molecules = make_mixture(mixture, phi, atoms, diluent)
    box = build_box(molecules, density, np.random.default_rng(seed))
    run = ReaxffRun(lammps, find_force_field(force_field, lammps), box, config, path)

    def report_progress(fraction: float) -> None:
        text = f"{fraction * time_fs / PS:.2f} of {time_fs / PS:g} ps"
        (progress or ignore_progress)(TaskProgress(describe_mixture(molecules), fraction, text))

    path.parent.mkdir(parents=True, exist_ok=True)
    with raise_on_stop_signal("Stopped. The same command resumes."), lock_path(path):
        run.write_trajectory(step_count, frame_interval, report_progress)
    return Sampled(path, describe_mixture(molecules), step_count // frame_interval + 1)
