"""Reading through ASE, for every format that `formats.FORMATS` does not list."""

import re
from collections.abc import Iterator
from contextlib import nullcontext
from io import StringIO
from pathlib import Path
from typing import IO

from ase import Atoms

from firedamp.io.dft_outputs import ANNOTATED_FORMATS, annotate_frames
from firedamp.io.text_reader import open_decoded, open_decompressed

_CP2K_PDB_REMARK = re.compile(rb"REMARK\s+Step (\d+), time = (\d*\.\d+), E = ")  # the time is in fs


def detect_ase_format(path: Path) -> str:
    """Return ASE's name for the format of a file, which it infers from the name and contents."""
    from ase.io.formats import filetype  # slow to import

    format_name = filetype(str(path))
    if format_name.startswith("lammps"):  # by name only; ASE would read types 1, 2, 3 as H, He, Li
        raise ValueError("it has neither a data file's header nor a text dump's ITEM lines")
    return format_name


def read_with_ase(path: Path, format_name: str, selection: slice) -> Iterator[Atoms]:
    """Yield the frames in `selection`, with any charge and convergence that ASE omits."""
    frames = _iterate_frames(path, format_name, selection)
    if format_name in ANNOTATED_FORMATS:
        with open_decoded(path) as file:
            frames = annotate_frames(frames, format_name, file.read())
    yield from frames


def _iterate_frames(path: Path, format_name: str, selection: slice) -> Iterator[Atoms]:
    from ase.io.formats import ioformats, iread

    if format_name not in ioformats:
        raise ValueError(f"no format has the suffix .{format_name}")
    is_text = ioformats[format_name].acceptsfd and not ioformats[format_name].isbinary
    with open_decoded(path) if is_text else nullcontext(path) as source:
        file: IO[str] | Path = source
        if format_name == "gromacs" and not isinstance(source, Path):
            file = StringIO(source.read().rstrip())  # ASE reads the last line as the cell
        yield from iread(file, selection, format=format_name, do_not_split_by_at_sign=True)


def read_cp2k_pdb_clocks(path: Path, head: bytes) -> list[tuple[int, float]]:
    """Return each frame's step and time in fs, if `head` starts a PDB file written by CP2K.

    ASE skips the remarks that state them.
    """
    if not _CP2K_PDB_REMARK.search(head):
        return []
    with open_decompressed(path) as (_, file):
        matches = filter(None, map(_CP2K_PDB_REMARK.match, file))
        return [(int(match[1]), float(match[2])) for match in matches]
