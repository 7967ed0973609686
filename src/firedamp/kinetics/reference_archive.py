"""The copy of its reference mechanism that an analysis keeps, so that it can be loaded anywhere."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import cantera as ct
import numpy as np

from firedamp.kinetics.reference import ReferenceMechanism
from firedamp.kinetics.reference_files import redirect_imports
from firedamp.utils.atomic_io import load_archive, report_corruption, save_archive
from firedamp.utils.errors import InputError

REFERENCE_FILE, FORMAT_VERSION = "reference.npz", 1


def save_reference(directory: Path, reference: ReferenceMechanism, source: Path | str) -> None:
    """Store `reference`, which was loaded from `source`, in the analysis `directory`.

    The archive has the bytes of each file that was read. A mechanism that comes with Cantera is
    stored by name.
    """
    paths = [path.absolute() for path in reference.source_paths]
    header = {"source": str(source), "paths": list(map(str, paths))}
    arrays = {f"file{i}": np.frombuffer(path.read_bytes(), "u1") for i, path in enumerate(paths)}
    save_archive(directory / REFERENCE_FILE, "reference", FORMAT_VERSION, header, arrays)


def load_stored_reference(directory: Path) -> ReferenceMechanism:
    """Return the mechanism with which the analysis in `directory` was made."""
    archive_path = directory / REFERENCE_FILE
    if not archive_path.is_file():
        return _find_named_reference(directory)
    header, arrays = load_archive(archive_path, "reference", FORMAT_VERSION)
    with report_corruption(archive_path, "reference"):
        source = header["source"]
        files = {Path(path): arrays[f"file{i}"].tobytes() for i, path in enumerate(header["paths"])}
    if not files:
        return ReferenceMechanism(_find_bundled_file(source) or source)
    main_path = next(iter(files))
    if all(_has_contents(path, contents) for path, contents in files.items()):
        return ReferenceMechanism(main_path)
    with TemporaryDirectory() as temporary_directory:
        new_paths = {  # files from different directories may have the same name
            path: Path(f"imported{index}.yaml")
            for index, path in enumerate(files)
            if path != main_path and path.suffix in (".yaml", ".yml")
        }
        if new_paths:
            text = files[main_path].decode(errors="surrogateescape")
            text = redirect_imports(text, main_path.parent, new_paths)
            files[main_path] = text.encode(errors="surrogateescape")
        for path, contents in files.items():
            Path(temporary_directory, new_paths.get(path, path).name).write_bytes(contents)
        return ReferenceMechanism(Path(temporary_directory, main_path.name))


def _has_contents(path: Path, contents: bytes) -> bool:
    try:
        return path.is_file() and path.read_bytes() == contents
    except OSError:  # such as another user's file
        return False


def _find_bundled_file(name: str, subdirectories: tuple[str, ...] = ("",)) -> Path | None:
    """Search Cantera's data directories, except for the working directory."""
    roots = [Path(root) for root in ct.get_data_directories() if root != "."]
    paths = (root / subdirectory / name for root in roots for subdirectory in subdirectories)
    return next((path for path in paths if path.is_file()), None)


def _find_named_reference(directory: Path) -> ReferenceMechanism:
    """An analysis of the first release has only the file name of its reference, in its summary."""
    summary_path = directory / "summary.json"
    if not summary_path.is_file():
        raise InputError(
            f"{directory} has neither {REFERENCE_FILE} nor summary.json to name its reference "
            "mechanism. Give that as `reference`."
        )
    with report_corruption(summary_path, "summary"):
        name = Path(json.loads(summary_path.read_bytes())["reference"]).name
    local_paths = directory / name, directory.resolve().parent / name, Path(name)
    path = next((path for path in local_paths if path.is_file()), None)
    if path := path or _find_bundled_file(name, ("", "example_data")):
        return ReferenceMechanism(path)
    raise InputError(
        f"The analysis in {directory} was made with the reference mechanism {name}, which is not "
        "in or beside that directory, nor in the working directory. Give its path as `reference`."
    )
