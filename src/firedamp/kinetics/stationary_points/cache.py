"""A cache of results on disk, which processes share and which survives a kill."""

import dataclasses
import hashlib
import json
from collections.abc import Callable
from enum import Enum
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from firedamp.utils.atomic_io import write_text
from firedamp.utils.errors import READ_ERRORS

_VERSION = 1  # part of every key; raise it when a method's results change
_MISSING = object()


class ResultCache:
    """Values by key, each in a JSON file that is written atomically.

    Keys and values consist of None, numbers, strings, arrays, lists, tuples, dictionaries, and
    firedamp's own dataclasses, named tuples and enumerations. A file that is damaged, or whose
    classes have changed, counts as missing. Callers share values, and must not modify them.

    Args:
        directory: Where the files are. None keeps values in memory only.
        namespace: A value that is part of every key, such as the surface and level of theory.
    """

    def __init__(self, directory: Path | None, namespace: Any = None) -> None:
        self.directory, self._namespace = directory, namespace
        self._values: dict[str, Any] = {}

    def get(self, key: Any, default: Any = None) -> Any:
        """Return the value of `key`, or `default` if there is none."""
        name = self._hash_key(key)
        if name not in self._values and self.directory:
            try:
                text = (self.directory / f"{name}.json").read_bytes()
                self._values[name] = json.loads(text, object_hook=_decode_object)
            except (*READ_ERRORS, ImportError):
                return default
        return self._values.get(name, default)

    def get_or_compute[T](self, key: Any, compute: Callable[[], T]) -> T:
        """Return the value of `key`; if there is none, store and return `compute()`.

        A process that needs the value that another is computing waits for it.
        """
        if (value := self.get(key, _MISSING)) is not _MISSING:
            return value
        name = self._hash_key(key)
        if self.directory is None:
            return self._values.setdefault(name, compute())
        self.directory.mkdir(parents=True, exist_ok=True)
        lock_file = self.directory / f".{name}.lock"
        with FileLock(lock_file):
            if (value := self.get(key, _MISSING)) is _MISSING:
                value = compute()
                write_text(self.directory / f"{name}.json", json.dumps(_encode_value(value)))
            lock_file.unlink(missing_ok=True)  # safe, since every later holder only reads
        return self._values.setdefault(name, value)

    def _hash_key(self, key: Any) -> str:
        text = json.dumps(_encode_value([_VERSION, self._namespace, key]))
        return hashlib.sha256(text.encode()).hexdigest()[:32]


def _encode_value(value: Any) -> Any:
    """Return JSON data in which every object has the keys "type" and "data"."""
    class_name = f"{type(value).__module__}:{type(value).__name__}"
    if isinstance(value, Enum):
        return {"type": class_name, "data": [["value", value.value]]}
    if dataclasses.is_dataclass(value) or hasattr(value, "_fields"):
        names = getattr(value, "_fields", None) or [f.name for f in dataclasses.fields(value)]
        return {"type": class_name, "data": [[n, _encode_value(getattr(value, n))] for n in names]}
    if isinstance(value, np.ndarray):
        return {"type": "array", "data": [value.ravel().tolist(), value.dtype.str, value.shape]}
    if isinstance(value, dict):
        return {"type": "dict", "data": [_encode_value(list(item)) for item in value.items()]}
    if isinstance(value, tuple):
        return {"type": "tuple", "data": _encode_value(list(value))}
    if isinstance(value, list):
        return [_encode_value(item) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def _decode_object(entry: dict[str, Any]) -> Any:
    type_name, data = entry["type"], entry["data"]
    if type_name == "array":
        return np.array(data[0], data[1]).reshape(data[2])
    if type_name in ("dict", "tuple"):
        return dict(data) if type_name == "dict" else tuple(data)
    # A cache may come from someone else, so it can name only this package's plain records.
    module_name, class_name = type_name.split(":")
    if module_name.startswith(("firedamp.kinetics.", "firedamp.chemistry.", "firedamp.mechanism_")):
        record_type = getattr(import_module(module_name), class_name)
        is_record = hasattr(record_type, "_fields") or hasattr(record_type, "__dataclass_fields__")
        if record_type.__module__ == module_name and (is_record or issubclass(record_type, Enum)):
            return record_type(**dict(data))
    raise TypeError(f"{type_name} is not a record type that a cache may hold.")
