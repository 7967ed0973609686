"""Geometries of two rigid molecules at a range of distances."""

import numpy as np
from ase import Atoms
from ase.build import molecule
from scipy.spatial.transform import Rotation

SCANS = "CH3+H", "CH3+OH", "H+O2", "CH3+O2", "O2+O2", "CH4+O2", "CO+O", "O2+O"
EXTRA_SCANS = "OH+OH", "CH3+O", "CO+OH", "CO+H", "H2+O", "H2+OH", "HCO+H", "CH3+CH3"
_STEP = 0.05  # Å


def build_scan(name: str) -> list[Atoms]:
    """Return the frames for a `name` such as "CH3+H".

    Each frame's `info` has the `distance` in Å, and `first`, the atom count of the first molecule.
    """
    first, second = map(_orient_molecule, name.split("+"), (-1, 1))
    min_distance = 0.7 if {"H", "H2", "CH4"} & set(name.split("+")) else 0.95
    frames = []
    for distance in np.append(np.arange(min_distance, 2.9, _STEP), np.arange(2.9, 5.6, 0.2)):
        frames.append(first + Atoms(second.numbers, second.positions + np.array([0, 0, distance])))
        frames[-1].info = {"scan": name, "distance": round(distance, 3), "first": len(first)}
    return frames


def _orient_molecule(name: str, side: int) -> Atoms:
    """Put the first atom (an H for CH4) at the origin, and the rest on `side` (±1) of z = 0."""
    atoms = molecule(name)
    if name == "CO":
        atoms = atoms[::-1]
    atoms.positions -= atoms.positions[int(name == "CH4")]
    if name == "CH3":
        atoms.positions[1:, 2] += 0.25 * side  # halfway to the pyramidal geometry of a bound CH3
    elif len(atoms) > 1:
        tilt = 0.1 if name in ("CH4", "CO") else 1.2
        direction = [
            np.sin(tilt) * np.cos(side + 1),
            np.sin(tilt) * np.sin(side + 1),
            side * np.cos(tilt),
        ]
        rotation = Rotation.align_vectors([direction], [atoms.positions.mean(axis=0)])[0]
        atoms.positions = rotation.apply(atoms.positions)
    return atoms
