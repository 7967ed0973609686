"""`firedamp convert`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from firedamp.api.docstrings import document_parameters
from firedamp.api.options import PathLike, to_paths

if TYPE_CHECKING:
    from firedamp.analysis.events import SpeciesTracker


@dataclass(frozen=True)
class Converted:
    """The return value of `convert`.

    Attributes:
        path: The file or directory that was written.
        contents: A description of it, such as "2,062 frames in 3 systems".
        notes: Warnings.
    """

    path: Path
    contents: str
    notes: list[str]


@document_parameters
def convert(
    source: Annotated[
        Sequence[PathLike] | PathLike,
        "A model, a data set, a trajectory or a run directory. Several of one kind are joined.",
    ],
    out: Annotated[
        PathLike,
        "Its suffix names the format. Models: .npz, .dp, .yaml, .pb, .pth. Data: .extxyz, .hdf5, "
        "or none for DeePMD's directories. Trajectories: .extxyz, .lammpstrj, .h5md, .data.",
    ],
    *,
    format: Annotated[
        Literal["npy", "raw", "mixed"] | None, "The layout of DeePMD data; npy by default."
    ] = None,
    sel: Annotated[
        str | int | list[int] | None,
        "DeePMD's neighbour slots, such as 40,80,40. By default, enough for a dense liquid.",
    ] = None,
    member: Annotated[int | None, "Take only this member of a committee, from 1."] = None,
    elements: Annotated[
        str | None, "The element of each atom type, such as C,H,O, in what is read and written."
    ] = None,
    level: Annotated[str | None, "The level of theory, where the source states none."] = None,
    cell: Annotated[
        str | float | None, "For a trajectory that has none: 37.6, or 20,20,30."
    ] = None,
    every: Annotated[int, "Keep every Nth frame, from the first."] = 1,
    wrap: Annotated[bool, "Move a trajectory's atoms into the cell."] = False,
) -> Converted:
    """Convert a model, a data set or a trajectory from one format to another.

    Returns:
        The path and a description of the output.

    Raises:
        InputError: `source` cannot be read or has no such form, or `out` exists.
    """
    from firedamp.conversion.dispatch import run_conversion
    from firedamp.conversion.request import ConversionRequest

    sources, target = to_paths(source), Path(out).expanduser()
    options = format, sel, member, elements, level, cell, every, wrap
    request = ConversionRequest(sources, target, *options, lambda: _load_source_species(sources))
    return Converted(target, *run_conversion(request))


def _load_source_species(sources: list[Path]) -> "tuple[SpeciesTracker, bool] | None":
    """`load_run_species` of the run whose directory, or whose segments, are `sources`."""
    from firedamp.io.trajectory_files import find_source_run

    if (directory := find_source_run(sources)) is None:
        return None
    from firedamp.simulation.run_species import load_run_species  # it imports RDKit

    return load_run_species(directory)
