"""Labelling many clusters into one file, for `label` and `learn`."""

import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from ase import Atoms

from firedamp.dataset.label_store import LabelFile, copy_geometry, write_frames
from firedamp.dataset.labels import (
    Label,
    check_atom_separation,
    compute_geometry_key,
    compute_geometry_keys,
)
from firedamp.labelling.methods import AseCalculatorMethod, LabellingMethod
from firedamp.parallel.executor import Executor
from firedamp.parallel.subprocess_executor import SubprocessExecutor
from firedamp.utils.errors import CalculationError, FiredampError
from firedamp.utils.progress import TaskProgress

_MIN_TASK_SECONDS = 0.5  # cheap labels are batched, or Dask's overhead would match their cost
_COPIED_INFO_KEYS = "molecules", "class", "frame", "centre", "kind"  # from `select` and `learn`


@dataclass(frozen=True)
class Labelled:
    """The result of `label`.

    Attributes:
        path: The file of labels.
        level: Their level of theory.
        new: The number of labels that were computed.
        reused: The number that were already in the file.
        failures: The reason for each failure, by the cluster's number from 1.
    """

    path: Path
    level: str
    new: int
    reused: int
    failures: dict[int, str]

    @property
    def failures_path(self) -> Path:
        """The file of the clusters that failed, which exists only if any did."""
        return self.path.with_suffix(".failed" + self.path.suffix)


class LabelRunner:
    """Labels the clusters that the file `path` lacks. The caller holds the lock on that file.

    Attributes:
        batches: The indices of the clusters in each task.
        estimated_seconds: The total time on one core, roughly.
    """

    def __init__(self, clusters: Sequence[Atoms], path: Path, method: LabellingMethod) -> None:
        self._path, self._method, self._clusters = path, method, clusters
        self._file = LabelFile(path, method.level)
        self._indices_by_key: dict[bytes, int] = {}
        for index, key in enumerate(
            compute_geometry_keys([copy_geometry(cluster) for cluster in clusters])
        ):
            self._indices_by_key.setdefault(key, index)
        missing = [index for key, index in self._indices_by_key.items() if key not in self._file]
        size = max(round(_MIN_TASK_SECONDS / method.estimated_seconds), 1)
        self.batches = [missing[start : start + size] for start in range(0, len(missing), size)]
        self.estimated_seconds = len(missing) * method.estimated_seconds
        self._reused_count = len(self._indices_by_key) - len(missing)

    def compute_labels(
        self, executor: Executor, progress: Callable[[TaskProgress], None], deadline: float = np.inf
    ) -> Labelled:
        """Append each label as it arrives. Stop early at `deadline`, by `time.monotonic`."""
        if executor.is_in_process and not _holds_calculator_object(self._method):
            # External codes crash and run out of memory, which must cost one label only.
            with closing(SubprocessExecutor()) as isolated_executor:
                return self.compute_labels(isolated_executor, progress, deadline)
        tasks = [
            partial(_label_clusters, self._method, [self._clusters[index] for index in batch])
            for batch in self.batches
        ]
        level, total = self._method.level, len(self._indices_by_key)
        new_count, failures = 0, dict[int, str]()
        for task_index, results in executor.run_tasks(tasks):
            batch = self.batches[task_index]
            if isinstance(results, CalculationError):
                results = [str(results)] * len(batch)
            labels = [result for result in results if isinstance(result, Label)]
            self._file.add_labels(labels)
            new_count += len(labels)
            for index, result in zip(batch, results, strict=True):
                if isinstance(result, str):
                    failures[index + 1] = result
            completed = self._reused_count + new_count + len(failures)
            text = f"{completed:,} of {total:,} clusters, {len(failures)} failed"
            progress(TaskProgress(f"Labelling by {level}", completed / total, text))
            if time.monotonic() > deadline:
                break
        self._file.reorder_frames(list(self._indices_by_key))
        failures = dict(sorted(failures.items()))
        labelled = Labelled(self._path, level, new_count, self._reused_count, failures)
        self._write_failures(labelled)
        return labelled

    def _write_failures(self, labelled: Labelled) -> None:
        frames = []
        for number, reason in labelled.failures.items():
            frames.append(copy_geometry(self._clusters[number - 1]))
            frames[-1].info = {"number": number, "reason": " ".join(reason.split())}
        if frames:
            write_frames(labelled.failures_path, frames)
        else:
            labelled.failures_path.unlink(missing_ok=True)


def _holds_calculator_object(method: LabellingMethod) -> bool:
    """Whether the calculator is a Python object, which may hold state that cannot be pickled."""
    return isinstance(method, AseCalculatorMethod) and not isinstance(method.source, str)


def _label_clusters(method: LabellingMethod, clusters: Sequence[Atoms]) -> list[Label | str]:
    """Return each cluster's label, or the reason for its failure."""
    results: list[Label | str] = []
    for cluster in clusters:
        try:
            results.append(_label_cluster(method, cluster))
        except FiredampError as error:
            results.append(str(error))
        except Exception as error:  # external codes raise anything, and the others must continue
            results.append(f"{type(error).__name__}: {error}")
    return results


def _label_cluster(method: LabellingMethod, cluster: Atoms) -> Label:
    atoms = copy_geometry(cluster)
    check_atom_separation(atoms)
    energy, forces, spin = method.compute_label(atoms, compute_geometry_key(atoms).hex()[:16])
    if not (np.isfinite(energy) and np.isfinite(forces).all()):
        raise CalculationError("The energy or a force is not finite.")
    details = {key: cluster.info[key] for key in _COPIED_INFO_KEYS if key in cluster.info}
    return Label(atoms, energy, forces, method.level, details | spin)
