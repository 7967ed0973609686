"""Gaussian 16's input and log files."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
from ase import Atoms
from ase.data import chemical_symbols
from ase.units import Bohr, Hartree

from firedamp.io.text_reader import open_decompressed
from firedamp.utils.errors import InputError, translate_errors

_TABLE = r"-{20,}\n(?P<{}>(?:.*\d.*\n)+) -{20,}"
_ENTRY_PATTERNS = [
    r"(?:Input|Z-Matrix) orientation:.*\n.*\n.*\n.*\n " + _TABLE.replace("{}", "geometry"),
    r"Standard orientation:.*\n.*\n.*\n.*\n " + _TABLE.replace("{}", "rotated_geometry"),
    r"Forces \(Hartrees/Bohr\)\n.*\n " + _TABLE.replace("{}", "forces"),
    r"(?P<failed>Convergence criterion not met.*\n.*)?"
    r"SCF Done: +E\((?:RO|R|U)(?P<method>.+)\) += +(?P<energy>\S+)",
    r"Charge = *(?P<charge>-?\d+) Multiplicity = *(?P<multiplicity>\d+)(?: in sup.*)? *\n",
    r"Standard basis: (?P<basis>\S+)",
    r"S\*\*2 before annihilation +(?P<S2>[\d.]+)",
    r"(?P<correlated>EUMP2|\bE2\(|Excited State +\d|E\(CORR\)|ONIOM:)",
]
_FORCE = re.compile(r"-?\d+\.\d{9}")  # large values fill their field, with no separator
_CELL_VECTOR_NUMBER = -2  # in the column of atomic numbers


def format_gaussian_input(
    name: str, cluster: Atoms, level: str, spins: Mapping[tuple[int, ...], int], *, relax: bool
) -> str:
    """Return an input of linked jobs that start from a fragment guess and end with the forces.

    Args:
        name: The job's title, and the stem of its checkpoint file.
        cluster: A neutral, non-periodic structure.
        level: The method and basis set, such as "MN15/6-31G**".
        spins: For each fragment's atom indices, its number of α less β electrons.
        relax: Follow any instability of the wave function before computing the forces.
    """
    sign = -1 if sum(spins.values()) < 0 else 1
    states = [f"0 {abs(sum(spins.values())) + 1}"]
    tags = dict.fromkeys(range(len(cluster)), "")
    guess_keyword = ""
    if len(spins) > 1:
        guess_keyword = f" guess=fragment={len(spins)}"
        for number, (atom_indices, spin) in enumerate(spins.items(), start=1):
            states.append(f"0 {'-' * (sign * spin < 0)}{abs(spin) + 1}")
            tags |= dict.fromkeys(atom_indices, f"(Fragment={number})")
    rows = [f"{a.symbol}{tags[a.index]} {a.x:.8f} {a.y:.8f} {a.z:.8f}" for a in cluster]
    method = "U" * (relax or any(spins.values())) + level
    route = f"%chk={name}.chk\n#{method} nosymm scf=(xqc,maxcycle=512)"
    jobs = ["\n".join([route + guess_keyword, "", name, "", " ".join(states), *rows])]
    for keyword in ["stable=opt"] * relax + ["force"]:
        jobs.append(f"{route} {keyword} guess=read geom=(allcheck,printinputorient)")
    return "\n\n--Link1--\n".join(jobs) + "\n\n"


def is_gaussian_log(head: bytes) -> bool:
    """Return whether `head`, the first bytes of a file, has Gaussian's banner."""
    return b"Entering Gaussian System" in head


def read_gaussian_geometries(path: Path) -> list[Atoms]:
    """Return every geometry of a log, with or without forces. `info` holds any net charge.

    They are in the input orientation, unless the log has only the standard one.
    """
    entries = list(_find_entries(path))
    key = "geometry" if any("geometry" in entry for entry in entries) else "rotated_geometry"
    frames: list[Atoms] = []
    latest = {"charge": "0"}
    for entry in entries:
        if key in entry and entry[key] != latest.get(key):
            frames.append(_parse_geometry(entry[key]))
            if charge := int(latest["charge"]):
                frames[-1].info["charge"] = charge
        latest |= entry
    return frames


def read_gaussian_labels(path: Path) -> list[Atoms]:
    """Return every geometry of a log that has forces, in the input orientation.

    `arrays` holds `forces` (eV/Å), and `info` holds `energy` (eV), `level`, `charge`,
    `multiplicity` and `S2`.

    Raises:
        InputError: There are no forces, or some are not those of a converged SCF.
    """
    frames: list[Atoms] = []
    latest: dict[str, str] = {}
    for entry in _find_entries(path):
        if "energy" in entry:
            latest |= {"failed": "", "S2": "0"}
        latest |= entry
        if "forces" in entry:
            with translate_errors(f"{path} is corrupt", "Copy it again, or delete it."):
                frames.append(_build_labelled_frame(path, latest))
    if not frames:
        cause = "its SCF did not converge" if latest.get("failed") else "it ends before any forces"
        raise InputError(f"{path} holds no label: {cause}.")
    return frames


def _find_entries(path: Path) -> Iterator[dict[str, str]]:
    """Yield the groups of each match of `_ENTRY_PATTERNS` in a log, which may be compressed."""
    with open_decompressed(path) as (_, file):
        lines = file.read().decode("latin-1").split("\n")
    for match in re.finditer("|".join(_ENTRY_PATTERNS), "\n".join(map(str.rstrip, lines))):
        yield {name: text for name, text in match.groupdict().items() if text}


def _parse_geometry(table: str) -> Atoms:
    rows = np.array([row.split() for row in table.splitlines()], float)
    if not (abs(rows[:, 1]) < len(chemical_symbols)).all():
        raise ValueError("an atomic number is out of range")
    numbers, positions = rows[:, 1].astype(int), rows[:, -3:]
    is_atom, vectors = numbers > 0, positions[numbers == _CELL_VECTOR_NUMBER]
    atoms = Atoms(numbers[is_atom], positions[is_atom], pbc=np.arange(3) < len(vectors))
    atoms.cell[: len(vectors)] = vectors
    return atoms


def _build_labelled_frame(path: Path, latest: dict[str, str]) -> Atoms:
    if latest.get("failed"):
        raise InputError(f"{path} has forces from an SCF that did not converge.")
    if "correlated" in latest or not {"energy", "charge"} <= latest.keys():
        raise InputError(f"The forces in {path} are not those of a ground-state SCF energy.")
    if "geometry" not in latest:
        raise InputError(
            f"{path} prints only a rotated geometry, to which its forces do not belong. "
            "Run it again with geom=printinputorient."
        )
    atoms = _parse_geometry(latest["geometry"])
    forces = np.array(_FORCE.findall(latest["forces"]), float) * Hartree / Bohr
    if len(forces) != 3 * (len(atoms) + atoms.pbc.sum()):
        raise InputError(f"The forces in {path} are too large to print, or truncated.")
    atoms.arrays["forces"] = forces.reshape(-1, 3)[: len(atoms)]
    basis = latest.get("basis", "custom").replace("(d,p)", "**").replace("(d)", "*")
    atoms.info = {
        "energy": float(latest["energy"].replace("D", "E")) * Hartree,
        "level": f"{latest['method']}/{basis} (given spins)",
        "charge": int(latest["charge"]),
        "multiplicity": int(latest["multiplicity"]),
        "S2": float(latest["S2"]),
    }
    return atoms
