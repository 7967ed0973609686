"""Serialization of histories (analysis.npz), so that `trace` and pooling need no trajectory."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from firedamp.analysis.bond_history import History
from firedamp.analysis.frame_sampler import EventFrames, FrameSampler, SampledFrame
from firedamp.analysis.run_metadata import RunMetadata
from firedamp.utils.atomic_io import load_archive, report_corruption, save_archive

FORMAT_VERSION = 1
_ARCHIVE_TYPE = "analysis"
# The fields of `History` that are stored under another key.
_STORED_KEYS = {
    "time_unit_fs": "tick_fs",
    "has_time": "timed",
    "time_indices": "ticks",
    "initial_bonds": "first_bonds",
    "metadata": "facts",
    "deviation_checks": "checks",
    "high_deviation_atoms": "suspects",
}


def pack_frames(
    event_frames: Mapping[str, EventFrames], snapshots: Mapping[int, SampledFrame]
) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """Return a JSON header and arrays for the two attributes of a `FrameSampler`."""
    positions = [frames.positions.ravel() for frames in event_frames.values()]
    header = {
        "clips": {equation: frames[:3] for equation, frames in event_frames.items()},
        "stills": list(snapshots),
    }
    return header, {
        "clip_positions": np.concatenate([np.zeros(0, np.float32), *positions]),
        "still_positions": np.array([snapshot.positions for snapshot in snapshots.values()]),
        "still_cells": np.array([snapshot.cell for snapshot in snapshots.values()]),
    }


def unpack_frames(
    sampler: FrameSampler, header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]
) -> None:
    """Add to `sampler` the frames that `pack_frames` serialized as `header` and `arrays`."""
    remaining = arrays["clip_positions"]
    for equation, (time_index, time_fs, numbers) in header["clips"].items():
        flat_positions, remaining = np.split(remaining, [3 * len(time_fs) * len(numbers)])
        positions = flat_positions.reshape(len(time_fs), -1, 3)
        sampler.event_frames[equation] = EventFrames(time_index, time_fs, numbers, positions)
    for index, time_index in enumerate(header["stills"]):
        positions, cell = arrays["still_positions"][index].copy(), arrays["still_cells"][index]
        sampler.add_snapshot(time_index, SampledFrame(positions, cell))


def save_histories(path: Path, histories: Sequence[History]) -> None:
    """Write `histories` to `path`, atomically."""
    run_headers, stored_arrays = [], dict[str, np.ndarray]()
    for index, history in enumerate(histories):
        header, arrays = _pack_history(history)
        run_headers.append(header)
        stored_arrays |= {f"{index}/{key}": array for key, array in arrays.items()}
    save_archive(path, _ARCHIVE_TYPE, FORMAT_VERSION, {"runs": run_headers}, stored_arrays)


def load_histories(path: Path) -> list[History]:
    """Return the histories in the file `path`. Raise `InputError` if it is corrupt."""
    header, arrays = load_archive(path, _ARCHIVE_TYPE, FORMAT_VERSION)
    with report_corruption(path, _ARCHIVE_TYPE):
        return [
            _unpack_history(run_header, _select_by_prefix(f"{index}/", arrays))
            for index, run_header in enumerate(header["runs"])
        ]


def _pack_history(history: History) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    header, arrays = pack_frames(
        history.frame_sampler.event_frames, history.frame_sampler.snapshots
    )
    values = {field.name: getattr(history, field.name) for field in fields(history)}
    values["metadata"] = history.metadata.to_dict() if history.metadata else {}
    del values["frame_sampler"]
    arrays |= {f"thermo.{name}": column for name, column in values.pop("thermo").items()}
    for name, value in values.items():
        (arrays if isinstance(value, np.ndarray) else header)[_STORED_KEYS.get(name, name)] = value
    return header, arrays


def _unpack_history(header: dict[str, Any], arrays: dict[str, Any]) -> History:
    stored = header | arrays
    keys = {field.name: _STORED_KEYS.get(field.name, field.name) for field in fields(History)}
    values = {name: stored[key] for name, key in keys.items() if key in stored}
    values["frame_sampler"] = FrameSampler(values["numbers"], values["time_unit_fs"])
    unpack_frames(values["frame_sampler"], header, arrays)
    values["thermo"] = _select_by_prefix("thermo.", arrays)
    values["metadata"] = RunMetadata.from_dict(values["metadata"]) if values["metadata"] else None
    # If the file lacks the thresholds, only a run by `burn` is known to have used the defaults.
    if thresholds := values.get("bond_thresholds"):
        values["bond_thresholds"] = tuple(thresholds)
    elif not values["metadata"]:
        values["bond_thresholds"] = None
    return History(**values)


def _select_by_prefix(prefix: str, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Return the `arrays` whose keys start with `prefix`, with the prefix removed."""
    return {key.removeprefix(prefix): a for key, a in arrays.items() if key.startswith(prefix)}
