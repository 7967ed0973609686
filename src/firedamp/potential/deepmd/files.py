"""DeePMD-kit's model files. Each holds a nested dictionary of settings and arrays."""

import json
import shutil
import subprocess
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import h5py
import numpy as np
import yaml

from firedamp.potential.deepmd import BACKEND_SUFFIXES
from firedamp.utils.atomic_io import replace_atomically
from firedamp.utils.errors import READ_ERRORS, InputError, translate_errors
from firedamp.utils.hdf5 import create_hdf5

type Tree = dict[str, Any]

_ARRAY = {"@class": "np.ndarray", "@is_variable": True, "@version": 1, "dtype": "float64"}


def read_tree(path: Path) -> Tree:
    """Read the model file `path`, through `dp convert-backend` if its suffix needs a backend."""
    if path.suffix.lower() in BACKEND_SUFFIXES:
        with TemporaryDirectory() as directory:
            portable = Path(directory, "model.dp")
            _convert_backend(path, portable, f"Run `dp convert-backend {path} {path.stem}.dp`")
            return read_tree(portable)
    # The PyTorch backend stores a scalar variable, such as `min_nbor_dist`, as a plain number.
    with translate_read_errors(path):
        if path.suffix.lower() == ".dp":
            with h5py.File(path, "r") as file:
                return _map_variables(
                    json.loads(file.attrs["json"]),
                    lambda entry: (
                        file[entry][()] if isinstance(entry, str) else np.array(entry, float)
                    ),
                )
        return _map_variables(
            yaml.load(path.read_bytes(), yaml.CSafeLoader),
            lambda entry: np.array(entry["value"] if isinstance(entry, dict) else entry, float),
        )


def write_tree(path: Path, tree: Tree) -> None:
    """Write `tree` atomically to `path`, in the format of its suffix."""
    if path.suffix.lower() in BACKEND_SUFFIXES:
        with TemporaryDirectory(dir=path.parent, prefix=".") as directory:
            portable = Path(directory, "model.dp")
            converted = Path(directory, f"model{path.suffix.lower()}")
            write_tree(portable, tree)
            hint = f"Write {path.stem}.dp, and run `dp convert-backend {path.stem}.dp {path.name}`"
            _convert_backend(portable, converted, hint)
            converted.rename(path)
        return
    with replace_atomically(path) as partial:
        if path.suffix.lower() == ".dp":
            with create_hdf5(partial) as file:

                def store_array(array: np.ndarray) -> str:
                    name = f"/variable_{len(file):04}"
                    file[name] = array
                    return name

                file.attrs["json"] = json.dumps(_map_variables(tree, store_array))
        else:
            document = _map_variables(tree, lambda array: _ARRAY | {"value": array.tolist()})
            partial.write_text(
                yaml.dump(document, Dumper=yaml.CSafeDumper, default_flow_style=None)
            )


def translate_read_errors(path: Path) -> AbstractContextManager[None]:
    """Return a context manager that reports errors in parsing `path` as `InputError`."""
    return translate_errors(
        f"{path} is damaged, or is not a DeePMD-kit model",
        "Make it again with `dp convert-backend` from the frozen model.",
        (*READ_ERRORS, yaml.YAMLError),
    )


def _map_variables(node: Any, function: Callable[[Any], Any]) -> Any:
    """Return a copy of the tree `node` with `function` applied to each array."""
    if isinstance(node, list):
        return [_map_variables(item, function) for item in node]
    if not isinstance(node, dict):
        return node
    return {
        key: {name: None if array is None else function(array) for name, array in value.items()}
        if key == "@variables" and isinstance(value, dict)
        else _map_variables(value, function)
        for key, value in node.items()
        if key != "compress"  # DeePMD-kit's tables, which duplicate the networks
    }


def _convert_backend(source: Path, target: Path, hint: str) -> None:
    if shutil.which("dp") is None:
        raise InputError(
            f"This kind of model file needs DeePMD-kit's `dp`, which is not on PATH. {hint} "
            "where DeePMD-kit 3 is installed."
        )
    command = ["dp", "convert-backend", str(source.absolute()), str(target)]
    process = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if process.returncode or not target.exists():
        last_line = process.stderr.strip().rpartition("\n")[2]
        raise InputError(
            f"`dp convert-backend` failed: {last_line.rstrip('.')}. {hint} with DeePMD-kit 3, "
            "installed for that file's backend."
        )
