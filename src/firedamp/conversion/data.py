"""Converting data sets: frames that need not have the same atoms, with or without labels."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from ase import Atoms
from ase.stress import voigt_6_to_full_3x3_stress

from firedamp.conversion.request import ConversionRequest, ConversionResult
from firedamp.conversion.trajectories import FrameStream, check_no_charge_is_lost, get_type_order
from firedamp.dataset.labels import UNKNOWN_LEVEL, convert_to_labels, iterate_stored_frames
from firedamp.geometry.atoms_factory import disable_gc
from firedamp.io.deepmd_writer import write_deepmd_data
from firedamp.io.extxyz_writer import format_extxyz_frame, is_simple_frame
from firedamp.io.frames import find_net_charge
from firedamp.io.label_keys import compute_virial, find_label_keys, normalize_key
from firedamp.utils.atomic_io import annotate_disk_errors
from firedamp.utils.errors import InputError
from firedamp.utils.formatting import format_count

_LAYOUTS = "npy", "raw", "mixed"
_TENSOR_KEY = re.compile("virial|stress", re.IGNORECASE)

type _LocatedAtoms = tuple[Atoms, str]  # with its location, for error messages


@disable_gc()
def convert_to_extxyz(request: ConversionRequest) -> ConversionResult:
    """Write a data set as extended XYZ in eV and Å, with all its keys and columns."""
    request.check_options("elements", "level", "every", purpose="writing data as extended XYZ")
    frame_count = 0
    notes: list[str] = []
    with request.open_text_output() as file:
        for atoms, _ in _iterate_frames(request, notes):
            _standardize_results(atoms)
            if is_simple_frame(atoms):
                forces = atoms.arrays.get("forces")
                file.write(format_extxyz_frame(atoms, atoms.info, forces).decode())
            else:
                import ase.io  # slow to import

                ase.io.write(file, atoms, format="extxyz")
            frame_count += 1
    return ConversionResult(format_count(frame_count, "frame"), notes)


@disable_gc()
def convert_to_deepmd(
    request: ConversionRequest, *, from_trajectory: bool, hdf5: bool
) -> ConversionResult:
    """Write DeePMD data.

    Args:
        request: The sources and options.
        from_trajectory: Read the sources as one trajectory, without labels.
        hdf5: Write one HDF5 file instead of directories.
    """
    options = ("cell", "wrap") if from_trajectory else ("level",)
    request.check_options(
        "format", "elements", "every", *options, purpose="writing these as DeePMD data"
    )
    layout = request.format or "npy"
    if layout not in _LAYOUTS or (hdf5 and layout == "raw"):
        raise InputError(f"`format` must be npy or mixed, or raw for a directory; not {layout!r}.")
    if from_trajectory:
        stream = FrameStream(request)
        located_frames = [(frame.to_atoms(), "The trajectory") for frame in stream]
        notes = stream.notes
    else:
        notes = []
        located_frames = list(_iterate_frames(request, notes))
    if unused_keys := {key for atoms, _ in located_frames for key in _find_unused_tensors(atoms)}:
        notes.append(
            f"Left out {', '.join(sorted(unused_keys))}: DeePMD data take a labelled frame's "
            "`virial`, or its `stress` if it is periodic."
        )
    frames = _prepare_deepmd_frames(located_frames, request)
    if unlabelled_count := sum("energy" not in atoms.info for atoms in frames):
        notes.append(
            f"Wrote {format_count(unlabelled_count, 'frame')} without energies and forces."
        )
    elements = get_type_order(request, np.concatenate([atoms.numbers for atoms in frames]))
    with (
        annotate_disk_errors(request.out),
        TemporaryDirectory(dir=request.out.parent, prefix=".") as directory,
    ):
        temporary_path = Path(directory, "data")
        system_count = write_deepmd_data(temporary_path, frames, elements, layout=layout, hdf5=hdf5)
        temporary_path.rename(request.out)
    counts = f"{format_count(len(frames), 'frame')} in {format_count(system_count, 'system')}"
    return ConversionResult(f"{counts}, with type_map {' '.join(elements)}", notes)


def _iterate_frames(request: ConversionRequest, notes: list[str]) -> Iterator[_LocatedAtoms]:
    numbers = request.type_numbers
    frames = (
        f for path in request.sources for f in iterate_stored_frames(path, numbers, notes.append)
    )
    for atoms, location in islice(frames, 0, None, request.every):
        if request.level and atoms.info.get("level", UNKNOWN_LEVEL) == UNKNOWN_LEVEL:
            atoms.info["level"] = request.level
        yield atoms, location


def _standardize_results(atoms: Atoms) -> None:
    """Store the force-consistent energy as `energy`, and a stress as ASE's 3 × 3 `stress`."""
    keys = find_label_keys(atoms)
    if keys.energy and keys.forces and normalize_key(keys.energy) in ("freeenergy", "toten"):
        energy_key = next((key for key in atoms.info if key.lower() == "energy"), "energy")
        atoms.info[energy_key] = atoms.info[keys.energy]
    if (
        keys.stress
        and keys.stress.lower() == "stress"
        and np.shape(atoms.info[keys.stress]) == (6,)
    ):
        atoms.info["stress"] = voigt_6_to_full_3x3_stress(atoms.info.pop(keys.stress))


def _find_unused_tensors(atoms: Atoms) -> list[str]:
    """Return the keys that look like a virial or stress, if the frame is written without one."""
    keys = find_label_keys(atoms)
    if "virial" in atoms.info or (
        keys.energy and (keys.virial or (keys.stress and atoms.pbc.all()))
    ):
        return []
    return [key for key in atoms.info | atoms.arrays if _TENSOR_KEY.search(key)]


def _prepare_deepmd_frames(frames: list[_LocatedAtoms], request: ConversionRequest) -> list[Atoms]:
    """Validate `frames`, and store their results in place as `write_deepmd_data` takes them.

    DeePMD data have no field for `converged` or `charge`, so such frames must be rejected here.
    """
    labelled = []
    for atoms, location in frames:
        if 0 < sum(atoms.pbc.tolist()) < 3:
            raise InputError(
                f"{location} is periodic in some directions only, which DeePMD data cannot state. "
                "Make it periodic in all, with a vacuum across the others."
            )
        if _has_results(atoms):
            labelled.append((atoms, location))
        else:
            check_no_charge_is_lost(find_net_charge(atoms), location, request)
    virials = [_compute_virial(atoms, location) for atoms, location in labelled]
    for label, virial in zip(convert_to_labels(labelled), virials, strict=True):
        level = None if label.level == UNKNOWN_LEVEL else label.level
        label.atoms.info = {"energy": label.energy, "virial": virial, "level": level}
        label.atoms.arrays["forces"] = label.forces
    return [atoms for atoms, _ in frames]


def _has_results(atoms: Atoms) -> bool:
    names = " ".join(atoms.info | atoms.arrays).lower()
    return "energ" in names or "force" in names


def _compute_virial(atoms: Atoms, location: str) -> np.ndarray | None:
    try:
        return compute_virial(atoms)
    except InputError as error:
        raise InputError(f"{location}: {error}") from None
