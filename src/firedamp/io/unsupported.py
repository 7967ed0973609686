"""Files that MD programs write beside a trajectory, and that users mistake for one."""

import re
from pathlib import Path

from firedamp.utils.errors import InputError

_GIVE_DUMP = "Give the run's dump, or the bonds file of `fix reaxff/bonds`."
_CONVERT = "Convert it to a LAMMPS text dump, extended XYZ or H5MD."
_SUFFIXES_WITHOUT_ELEMENTS = ".bin", ".lammpsbin"
# A pattern for the start of the file, what the file is, and what to give instead.
_SIGNATURES = [
    (
        rb"#\s*Timestep\s+No_Moles\s+No_Specs",
        "the output of LAMMPS's `fix reaxff/species`, which counts molecules but lists no atoms",
        _GIVE_DUMP,
    ),
    (
        rb"Timestep\s+\d+\s+NMole\s+\d+\s+NSpec",
        "the `position` output of LAMMPS's `fix reaxff/species`, which lists no atoms",
        _GIVE_DUMP,
    ),
    (
        rb"Timestep \d+: ",
        "ReacNetGenerator's species file, which counts molecules but lists no atoms",
        _GIVE_DUMP,
    ),
    (rb"LAMMPS \(\d+ \w+ \d{4}", "a LAMMPS log, which lists no atoms", _GIVE_DUMP),
    (rb"LammpS RestartT", "a LAMMPS restart file", "Convert it with `lmp -restart2data`."),
    (rb"---\s+creator: LAMMPS", "a LAMMPS dump in YAML", _CONVERT),
    (
        rb"#\s+Step( Nr\.)?\s+Time ?\[fs\]",
        "one of CP2K's tables of energies, cells or stresses, which list no atoms",
        "Give the run's positions, such as PROJECT-pos-1.xyz. A table of cells goes in `cell`.",
    ),
    (rb"\x28\xb5\x2f\xfd", "compressed with zstd", "Decompress it, or use gzip, bzip2 or xz."),
]


def reject_unsupported_format(path: Path, head: bytes) -> None:
    """Raise `InputError` if the file is in a known format from which no structure can be read.

    Args:
        path: The file, for its suffix and for the message.
        head: Its first bytes, decompressed and without leading whitespace.
    """
    for pattern, description, hint in _SIGNATURES:
        if re.match(pattern, head):
            raise InputError(f"{path} is {description}. {hint}")
    if path.suffix.lower() in _SUFFIXES_WITHOUT_ELEMENTS:
        raise InputError(f"{path} is in a binary format that names no elements. {_CONVERT}")
