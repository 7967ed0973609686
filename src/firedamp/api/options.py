"""Options that several commands share. The text in `Annotated` is their help and docstring."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from firedamp.backends.devices import DeviceName
from firedamp.chemistry.defaults import DEFAULT_ATOM_COUNT
from firedamp.kinetics.defaults import Level
from firedamp.utils.errors import InputError

type PathLike = Path | str

DataOption = Annotated[
    Sequence[PathLike] | PathLike,
    "Energies and forces: extended XYZ (eV, Å), or DeePMD's directories or HDF5 files.",
]
ModelOption = Annotated[
    PathLike, "A model file of firedamp's or DeePMD-kit's, or the name of a shipped model."
]
SurfaceCalculatorOption = Annotated[
    str | None, "MODULE:NAME of any ASE calculator, which gives the forces in place of `model`."
]
LevelOption = Annotated[Level, "The source of the energies of minima and saddle points."]
TopologyOption = Annotated[
    PathLike | None, "For DCD, XTC or NetCDF: a structure file with the same atoms, to name them."
]
AllowExtrapolationOption = Annotated[bool, "Do not stop when the model deviation is high."]
PhiOption = Annotated[float | None, "The equivalence ratio: adds O2 to a fuel."]
AtomsOption = Annotated[
    int | None, f"Scale the mixture to about this size; {DEFAULT_ATOM_COUNT} with `phi`."
]
DiluentOption = Annotated[str | None, 'Molecules to add for each O2, such as "3.76 CO2", or "air".']
TimeOption = Annotated[str, "How long to simulate, in fs, ps or ns."]
TimestepOption = Annotated[str, "One MD step."]
ThreadsOption = Annotated[int | None, "CPU threads; all by default. Results do not depend on it."]
DeviceOption = Annotated[DeviceName, "Where to run. So far auto means the CPU."]
ClusterOption = Annotated[str, "local, slurm, pbs, or the address of a running Dask scheduler."]
WorkersOption = Annotated[int | None, "Processes to start; locally, one for each core by default."]
QueueOption = Annotated[
    str | dict[str, Any] | None, "For slurm or pbs, such as queue=short,walltime=04:00:00,cores=8."
]
ExtendOption = Annotated[
    PathLike | None, "A Cantera or CHEMKIN mechanism, to which to add only what it lacks."
]
MechanismReferenceOption = Annotated[
    PathLike | None,
    "A mechanism to compare with, and for spin-forbidden steps; by default, one for the fuel.",
]


def check_new_file(out: Path) -> None:
    """Raise `InputError` if the output file `out` exists."""
    if out.exists():
        raise InputError(f"{out} already exists. Give `out` the name of a new file.")


def to_paths(data: Sequence[PathLike] | PathLike) -> list[Path]:
    """Return one path or several as a list, with ~ expanded."""
    return [Path(path).expanduser() for path in ([data] if isinstance(data, Path | str) else data)]
