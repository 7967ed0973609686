"""Labels: structures with reference energies and forces."""

import hashlib
import logging
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import accumulate, islice, pairwise
from pathlib import Path
from struct import pack
from typing import Any

import numpy as np
from ase import Atoms
from ase.data import chemical_symbols

from firedamp.chemistry.bond_criteria import MIN_LABEL_DISTANCE
from firedamp.geometry.atoms_factory import disable_gc
from firedamp.geometry.cluster_pairs import find_cluster_pairs, is_cluster
from firedamp.geometry.neighbours import find_pairs
from firedamp.io.label_keys import EXCLUSION_KEY, find_label_keys
from firedamp.io.label_units import check_no_unassigned_unit, convert_units
from firedamp.utils.atomic_io import check_version
from firedamp.utils.charges import get_net_charge
from firedamp.utils.errors import InputError
from firedamp.utils.formatting import format_count

FORMAT_VERSION = 1  # stated as `label_format` in each frame that firedamp writes
UNKNOWN_LEVEL = "unknown"
_FRAME_BATCH_SIZE = 2000
_MAX_LISTED_FRAMES = 20

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Label:
    """One structure with its reference values.

    Attributes:
        atoms: The geometry, in Å.
        energy: In eV.
        forces: [atom, 3] in eV/Å.
        level: The level of theory, or `UNKNOWN_LEVEL`.
        details: Further values to store in the file, such as the spin.
    """

    atoms: Atoms
    energy: float
    forces: np.ndarray
    level: str
    details: dict[str, Any] = field(default_factory=dict)


def read_labels(paths: Sequence[Path]) -> list[Label]:
    """Return the labels of all frames in `paths`, which are files or directories of DeePMD data.

    Raises:
        InputError: A frame is not a valid label. The message has its number and its file.
    """
    if not paths:
        raise InputError("Name at least one file of labelled structures.")
    with disable_gc():
        return list(convert_to_labels(f for path in paths for f in iterate_stored_frames(path)))


def read_dataset_structures(path: Path) -> list[Atoms]:
    """Return every geometry of a structure file or of DeePMD data, labelled or not, in Å."""
    from firedamp.io.deepmd_data import is_deepmd_data, read_deepmd_data
    from firedamp.io.structures import read_structures

    if is_deepmd_data(path):
        return [atoms for _, frames in read_deepmd_data(path) for atoms in frames]
    return read_structures(path)


def iterate_stored_frames(
    path: Path, numbers: Sequence[int] = (), warn: Callable[[str], None] = logger.warning
) -> Iterator[tuple[Atoms, str]]:
    """Yield each frame of a data set, and its location for error messages.

    All values are in `info` and `arrays`, in eV and Å.

    Args:
        path: A file, or a directory of DeePMD data.
        numbers: The atomic number of each type, for DeePMD data that name no elements.
        warn: Receives a message that counts and lists the steps of a program's output that are
            excluded, such as unconverged ones.
    """
    # ASE's readers and h5py are slow to import.
    from firedamp.io.deepmd_data import is_deepmd_data, read_deepmd_data
    from firedamp.io.structures import read_with_results

    if is_deepmd_data(path):
        sources = read_deepmd_data(path, numbers)
    elif path.is_dir():
        raise InputError(
            f"The directory {path} holds no DeePMD data: there is no type.raw in it or below it. "
            "For other formats, name the files."
        )
    else:
        sources = iter([(str(path), read_with_results(path))])
    for name, frames in sources:
        _report_excluded_frames(name, frames, warn)
        for number, atoms in enumerate(frames, start=1):
            if EXCLUSION_KEY in atoms.info:
                continue
            check_version(path, atoms.info.get("label_format", 1), FORMAT_VERSION)
            location = f"Frame {number} of {name}"
            try:
                convert_units(atoms)
            except InputError as error:
                raise InputError(f"{location}: {error}") from None
            yield atoms, location


def _report_excluded_frames(name: str, frames: list[Atoms], warn: Callable[[str], None]) -> None:
    frame_numbers = defaultdict(list)
    for number, atoms in enumerate(frames, start=1):
        if EXCLUSION_KEY in atoms.info:
            frame_numbers[atoms.info[EXCLUSION_KEY]].append(number)
    if not frame_numbers:
        return
    summary = " and ".join(
        f"{format_count(len(numbers), f'{reason} step')} ({_format_frame_numbers(numbers)})"
        for reason, numbers in frame_numbers.items()
    )
    if sum(map(len, frame_numbers.values())) == len(frames):
        raise InputError(
            f"{name} holds no converged ab initio step, only {summary}. Leave the file out."
        )
    warn(f"Left out {summary} of the {len(frames):,} in {name}.")


def _format_frame_numbers(numbers: list[int]) -> str:
    listed = ", ".join(map(str, numbers[:_MAX_LISTED_FRAMES]))
    suffix = ", …" if len(numbers) > _MAX_LISTED_FRAMES else ""
    return f"{'frames' if len(numbers) > 1 else 'frame'} {listed}{suffix}"


def convert_to_labels(frames: Iterable[tuple[Atoms, str]]) -> Iterator[Label]:
    """Validate the `frames` of `iterate_stored_frames`, and strip them to their geometry."""
    frames = iter(frames)
    while batch := list(islice(frames, _FRAME_BATCH_SIZE)):
        are_separated = _are_atoms_separated([atoms for atoms, _ in batch if is_cluster(atoms)])
        for atoms, location in batch:
            try:
                label = _extract_label(atoms)
                if not (are_separated and is_cluster(atoms)):
                    check_atom_separation(atoms)
            except InputError as error:
                raise InputError(f"{location}: {error}") from None
            yield label


def _extract_label(atoms: Atoms) -> Label:
    keys = find_label_keys(atoms)
    if keys.energy is None or keys.forces is None:
        names = map(str.lower, atoms.info | atoms.arrays)
        similar_names = [name for name in names if "energ" in name or "force" in name]
        raise InputError(
            f"It has no usable {'energy' if keys.energy is None else 'forces'}"
            + (f", only {', '.join(similar_names)}" if similar_names else "")
            + ". Give extended XYZ with `energy=` (eV) and `forces` columns (eV/Å)."
        )
    check_zero_charge(atoms)
    check_no_unassigned_unit(atoms)
    energy, forces = np.asarray(atoms.info[keys.energy]), atoms.arrays[keys.forces]
    is_numeric = energy.dtype.kind in "fi" and forces.dtype.kind in "fi"
    if not is_numeric or energy.ndim or forces.shape != (len(atoms), 3):
        raise InputError(
            "Its energy must be one number, with a decimal point and no unit, and its forces "
            "three for each atom."
        )
    if not math.isfinite(sum(forces.ravel().tolist(), float(energy))):
        raise InputError("Its energy or a force is not a finite number. Delete the frame.")
    if any(str(atoms.info[key]).lower() in ("false", "f", "0", "no") for key in keys.converged):
        raise InputError("Its calculation did not converge. Delete the frame.")
    level = str(atoms.info[keys.level]) if keys.level else UNKNOWN_LEVEL
    atoms.arrays = {"numbers": atoms.numbers, "positions": atoms.positions}
    atoms.info = {}
    del atoms.constraints
    return Label(atoms, float(energy), forces.astype(float), level)


def check_zero_charge(atoms: Atoms) -> None:
    """Raise `InputError` if the frame `atoms` has a net charge."""
    if charge := get_net_charge(atoms):
        raise InputError(
            f"It is an ion, with {charge}, and the potential is for neutral systems. "
            "Delete the frame."
        )


def check_atom_separation(atoms: Atoms) -> None:
    """Raise `InputError` if two atoms of the frame are closer than `MIN_LABEL_DISTANCE`."""
    centres, neighbours, vectors = find_pairs(atoms, MIN_LABEL_DISTANCE)
    if len(centres):
        raise InputError(
            f"Atoms {centres[0]} and {neighbours[0]} (counting from 0) overlap: they are "
            f"{np.linalg.norm(vectors[0]):.3f} Å apart. Delete the frame."
        )


def _are_atoms_separated(clusters: Sequence[Atoms]) -> bool:
    """Whether all `clusters` pass `check_atom_separation`, tested in one faster search."""
    with suppress(InputError):  # a position is not finite
        return not (clusters and find_cluster_pairs(clusters, MIN_LABEL_DISTANCE)[-1].any())
    return False


def get_label_elements(labels: Sequence[Label]) -> tuple[str, ...]:
    """Return the symbols of the elements in `labels`, in alphabetical order."""
    numbers = np.unique(np.concatenate([label.atoms.numbers for label in labels]))
    return tuple(sorted(chemical_symbols[number] for number in numbers))


def get_level_of_theory(labels: Sequence[Label], *, allow_mixed: bool) -> str:
    """Return the level of theory that `labels` state. Those that state none are taken to share it.

    Raises:
        InputError: There are several levels, unless `allow_mixed`, which joins them with " + ".
    """
    counts = Counter(label.level.lower() for label in labels if label.level != UNKNOWN_LEVEL)
    spellings = {label.level.lower(): label.level for label in labels}
    if len(counts) > 1 and not allow_mixed:
        levels = ", ".join(f"{spellings[level]} ({count})" for level, count in counts.items())
        raise InputError(
            f"The frames come from several levels of theory: {levels}. "
            "Keep one, or pass `mix_levels=True` if they really belong together."
        )
    return " + ".join(spellings[level] for level in counts) or UNKNOWN_LEVEL


def split_labels(
    labels: Sequence[Label], validation_fraction: float
) -> tuple[list[Label], list[Label]]:
    """Return the training and validation sets, split by a hash of each geometry.

    Copies of a frame are therefore in the same set, and a frame stays in its set as `labels` grow.
    Isolated atoms are always in the training set, and so is at least one other geometry.
    """
    keyed_labels = list(zip(compute_geometry_keys([x.atoms for x in labels]), labels, strict=True))
    eligible_keys = sorted({key for key, label in keyed_labels if len(label.atoms) > 1})
    count = min(math.ceil(validation_fraction * len(eligible_keys)), len(eligible_keys) - 1)
    validation_keys = set(eligible_keys[:count])
    return (
        [label for key, label in keyed_labels if key not in validation_keys],
        [label for key, label in keyed_labels if key in validation_keys],
    )


def compute_label_fingerprint(labels: Sequence[Label]) -> str:
    """Return a hash of the geometries, forces and energies of `labels`, in their order."""
    digest, keys = hashlib.sha256(), compute_geometry_keys([label.atoms for label in labels])
    for key, label in zip(keys, labels, strict=True):
        digest.update(key + np.asarray(label.forces, float).tobytes() + pack("d", label.energy))
    return digest.hexdigest()[:16]


def compute_geometry_keys(frames: Sequence[Atoms]) -> list[bytes]:
    """Return a hash of each frame's atomic numbers, positions to 1e-5 Å, and cell."""
    if not frames:
        return []
    numbers = np.concatenate([atoms.numbers for atoms in frames])
    positions = np.concatenate([atoms.positions for atoms in frames])
    rows = np.column_stack([numbers, positions]).round(5) + 0.0  # no negative zeros
    bounds = pairwise(accumulate(map(len, frames), initial=0))
    return [
        hashlib.sha256(rows[start:stop].tobytes() + atoms.cell.array.tobytes()).digest()
        for (start, stop), atoms in zip(bounds, frames, strict=True)
    ]


def compute_geometry_key(atoms: Atoms) -> bytes:
    """Return the entry of `compute_geometry_keys` for one frame."""
    return compute_geometry_keys([atoms])[0]
