"""An append-only file of labels that stays valid if the process is killed."""

import re
from collections.abc import Iterable, Sequence
from io import StringIO
from pathlib import Path

from ase import Atoms

from firedamp.dataset.labels import FORMAT_VERSION, Label, compute_geometry_keys
from firedamp.geometry.atoms_factory import create_atoms_unchecked
from firedamp.io.extxyz_reader import parse_extxyz_frames
from firedamp.io.extxyz_writer import format_extxyz_frame
from firedamp.utils.atomic_io import append_bytes, check_version, replace_atomically
from firedamp.utils.errors import InputError

XYZ_SUFFIXES = ".extxyz", ".xyz"


def check_xyz_name(path: Path) -> None:
    """Raise `InputError` unless the output `path` can be an extended XYZ file."""
    if path.suffix.lower() not in XYZ_SUFFIXES or path.is_dir():
        raise InputError(
            f"`out` must name an extended XYZ file, such as {path.stem}.extxyz, not {path}."
        )


def write_frames(path: Path, frames: Iterable[Atoms]) -> None:
    """Write `frames` and their `info` to `path` as extended XYZ, atomically."""
    with replace_atomically(path) as temporary_path, temporary_path.open("wb") as file:
        file.writelines(format_extxyz_frame(frame, frame.info) for frame in frames)


def copy_geometry(cluster: Atoms) -> Atoms:
    """Return only the geometry of `cluster`, rounded exactly as a file stores it."""
    atoms = create_atoms_unchecked(cluster.numbers.copy(), cluster.positions.round(8))
    if any(cluster.pbc.tolist()):
        atoms.cell, atoms.pbc = cluster.cell, cluster.pbc
    return atoms


def _encode_label(label: Label) -> bytes:
    info = {"energy": label.energy, "level": label.level, **label.details, "converged": True}
    info["label_format"] = FORMAT_VERSION
    return format_extxyz_frame(label.atoms, info, label.forces.round(6))


class LabelFile:
    """An extended XYZ file of labels, indexed by geometry key. The caller must hold its lock.

    Args:
        path: The file. If it exists, it is loaded, and a truncated last frame is removed.
        level: The level of theory that its labels must have.

    Raises:
        InputError: The file has another level of theory, or was not written by this class.
    """

    def __init__(self, path: Path, level: str) -> None:
        self._path = path
        self._frames: dict[bytes, bytes] = {}  # the text of each frame, by geometry key
        if path.exists() and path.stat().st_size:
            self._load_frames(level)

    def __contains__(self, key: bytes) -> bool:
        return key in self._frames

    def add_labels(self, labels: Sequence[Label]) -> None:
        """Append `labels` to the file."""
        if not labels:
            return
        keys = compute_geometry_keys([label.atoms for label in labels])
        new_frames = dict(zip(keys, map(_encode_label, labels), strict=True))
        was_empty = not self._frames
        self._frames.update(new_frames)
        if was_empty:  # a truncated first frame could not be told from another program's file
            self._rewrite_file()
        else:
            append_bytes(self._path, b"".join(new_frames.values()))

    def reorder_frames(self, keys: Sequence[bytes]) -> None:
        """Move the frames with these `keys` to the end, in order; workers finish in any order."""
        previous_order = list(self._frames)
        for key in filter(self.__contains__, keys):
            self._frames[key] = self._frames.pop(key)
        if previous_order != list(self._frames):
            self._rewrite_file()

    def _rewrite_file(self) -> None:
        with replace_atomically(self._path) as temporary_path:
            temporary_path.write_bytes(b"".join(self._frames.values()))

    def _load_frames(self, level: str) -> None:
        format_error = InputError(
            f"{self._path} already exists, and is not as `firedamp label` left it. "
            "Give `out` the name of a new file."
        )
        lines, start = self._path.read_bytes().splitlines(keepends=True), 0
        texts = []
        while start < len(lines):
            if not re.fullmatch(rb"\d{1,9}\s*", lines[start]):
                raise format_error
            stop = start + int(lines[start]) + 2
            if stop > len(lines) or not lines[stop - 1].endswith(b"\n"):
                break  # truncated when the process was killed
            texts.append(b"".join(lines[start:stop]))
            start = stop
        try:
            frames = list(parse_extxyz_frames([StringIO(t.decode()).readlines() for t in texts]))
            headers = {(int(f.info["label_format"]), str(f.info["level"])) for f in frames}
        except (KeyError, ValueError, OSError):
            raise format_error from None
        for version, stored_level in sorted(headers, reverse=True):
            check_version(self._path, version, FORMAT_VERSION)
            if stored_level.lower() != level.lower():
                raise InputError(
                    f"{self._path} holds labels of {stored_level}, not {level}. "
                    "Choose another `out`."
                )
        self._frames = dict(zip(compute_geometry_keys(frames), texts, strict=True))
        if not self._frames or sum(b"Properties=" in line for line in lines[start:]) > 1:
            raise format_error
        if start < len(lines):
            self._rewrite_file()
