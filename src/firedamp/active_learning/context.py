"""The state that a campaign's stages share: its files, its workers and its budgets."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from ase import Atoms

from firedamp.active_learning.campaign_state import CampaignDirectory, CampaignRecord, MeanErrors
from firedamp.active_learning.config import CampaignConfig
from firedamp.active_learning.label_runner import LabelRunner
from firedamp.backends.devices import find_gpu
from firedamp.chemistry.graphs import compute_short_hash
from firedamp.dataset.labels import Label, read_labels
from firedamp.io.structures import read_structures
from firedamp.labelling.methods import LabellingMethod
from firedamp.parallel.cluster_config import ClusterConfig
from firedamp.parallel.executor import Executor, run_required_tasks
from firedamp.parallel.tasks import Task
from firedamp.potential.evaluator import evaluate_frames
from firedamp.potential.model import Model, load_model
from firedamp.training.jax_config import get_training_device
from firedamp.training.metrics import compute_accuracy
from firedamp.utils.errors import CalculationError
from firedamp.utils.progress import TaskProgress

_MAX_FAILED_FRACTION = 0.5  # of a stage's labels; beyond that the cause is not in the clusters
_MAX_ERROR_SAMPLE_SIZE = 2000  # labels
_SAVE_INTERVAL_SECONDS = 10.0  # between writes of the elapsed time
# The fraction of `budget.hours` by which each stage ends, so that the later ones have time too.
_ROUND_END_FRACTIONS = {"labelling": 0.85, "training": 0.92, "exploration": 0.95}
DISTILLATION_END_FRACTION = _ROUND_END_FRACTIONS["exploration"]
# These scale the end fractions of a round: in pre-training, and if a distillation follows.
_PRETRAINING_SCALE, _DISTILLATION_SCALE = 0.25, 0.5
_MIN_STAGE_SECONDS = 60.0  # since even the last round must end with a model


class CampaignContext:
    """A running campaign. An `index` refers to `record.rounds`, where pre-training comes first."""

    def __init__(
        self,
        config: CampaignConfig,
        directory: CampaignDirectory,
        record: CampaignRecord,
        cluster_config: ClusterConfig,
        executor: Executor,
        progress: Callable[[TaskProgress], None],
    ) -> None:
        self.config, self.settings = config, config.settings
        self.directory, self.record = directory, record
        self.executor, self._progress = executor, progress
        self.device = self.settings.device
        self.has_local_gpu = cluster_config.cluster == "local" and find_gpu(self.device) is not None
        if self.has_local_gpu:
            get_training_device(self.device)  # raises now, and not after hours of labelling
        self._start_time = time.monotonic() - record.seconds
        self._label_cache: dict[Path, list[Label]] = {}

    @property
    def remaining_labels(self) -> int:
        """What is left of `budget.labels`, after reserving those of one check."""
        budget = self.settings.budget.labels or 10**9
        return budget - self.record.labels_used - self.settings.check.labels

    def report_progress(self, stage: str, fraction: float = 0.0, text: str = "") -> None:
        """Call the progress callback, and save the record at a new stage and at intervals."""
        unsaved_seconds = time.monotonic() - self._start_time - self.record.seconds
        if stage != self.record.stage or unsaved_seconds > _SAVE_INTERVAL_SECONDS:
            self.record.stage = stage
            self.save_record()
        self._progress(TaskProgress(stage, fraction, text))

    def save_record(self) -> None:
        """Write the record, with the elapsed time."""
        self.record.seconds = time.monotonic() - self._start_time
        self.directory.write_record(self.record)

    def get_round_path(self, index: int, name: str) -> Path:
        """Return the path of the file `name` in a round's directory."""
        return self.directory / self.record.rounds[index].name / name

    def is_first_of_level(self, index: int) -> bool:
        """Whether no earlier round has the same level of theory."""
        rounds = self.record.rounds
        return index == 0 or rounds[index - 1].pretraining != rounds[index].pretraining

    def has_time(self, *, pretraining: bool = False) -> bool:
        """Whether `budget.hours` allows another round to begin."""
        fraction = self._get_end_fraction("labelling", pretraining=pretraining)
        return time.monotonic() < self._get_time_at(fraction)

    @contextmanager
    def limit_stage_time(self, stage: str, end_fraction: float | None = None) -> Iterator[float]:
        """Yield a deadline by `time.monotonic`, and note in the latest round if it was reached.

        Args:
            stage: Its name in `RoundRecord.cut_short`.
            end_fraction: Of `budget.hours`, for a stage that is not part of every round.
        """
        current = self.record.rounds[-1]
        fraction = end_fraction or self._get_end_fraction(stage, pretraining=current.pretraining)
        deadline = max(self._get_time_at(fraction), time.monotonic() + _MIN_STAGE_SECONDS)
        yield deadline
        others = [name for name in current.cut_short if name != stage]
        current.cut_short = [*others, stage] if time.monotonic() > deadline else others

    def load_round_model(self, index: int) -> Model | None:
        """Return the model of a round; for the index -1, `start.model` if there is one."""
        if index < 0:
            return self.config.initial_model
        return load_model(self.get_round_path(index, "model.npz"))

    def load_latest_round_model(self) -> Model:
        """Return the model of the latest round, which must be trained."""
        model = self.load_round_model(len(self.record.rounds) - 1)
        assert model is not None
        return model

    def collect_labels(self, index: int) -> list[Label]:
        """Return all the labels on a round's level of theory, up to and including that round."""
        pretraining = self.record.rounds[index].pretraining
        labels = [] if pretraining else list(self.config.initial_labels)
        for earlier_index, earlier in enumerate(self.record.rounds[: index + 1]):
            if earlier.pretraining == pretraining and earlier.labels:
                labels += self._read_labels(self.get_round_path(earlier_index, "labels.extxyz"))
        return labels

    def label_clusters(
        self, name: str, method: LabellingMethod, deadline: float
    ) -> tuple[list[Label], int]:
        """Label `clusters.extxyz` in the subdirectory `name`; also return the failure count."""
        stage, path = f"{name}: labelling", self.directory / name / "labels.extxyz"
        self.report_progress(stage)
        clusters = read_clusters(self.directory / name / "clusters.extxyz")

        def report(update: TaskProgress) -> None:
            self.report_progress(stage, update.fraction, update.text)

        result = LabelRunner(clusters, path, method).compute_labels(self.executor, report, deadline)
        if len(result.failures) > _MAX_FAILED_FRACTION * len(clusters):
            raise CalculationError(
                f"{len(result.failures)} of {len(clusters)} clusters got no label. "
                f"The first: {next(iter(result.failures.values()))}"
            )
        return self._read_labels(path) if path.exists() else [], len(result.failures)

    def iterate_results(
        self, stage: str, tasks: Sequence[Task], executor: Executor | None = None
    ) -> Iterator[tuple[int, Any]]:
        """Yield each task's index and result as it finishes, and report the progress."""
        self.report_progress(stage, 0, f"0 of {len(tasks)} tasks")
        for count, result in enumerate(
            run_required_tasks(executor or self.executor, tasks), start=1
        ):
            yield result
            self.report_progress(stage, count / len(tasks), f"{count} of {len(tasks)} tasks")

    def run_tasks(
        self, stage: str, tasks: Sequence[Task], executor: Executor | None = None
    ) -> list:
        """Return the results in the order of `tasks`."""
        results = dict(self.iterate_results(stage, tasks, executor))
        return [results[index] for index in range(len(tasks))]

    def _get_end_fraction(self, stage: str, *, pretraining: bool) -> float:
        scale = _DISTILLATION_SCALE if self.settings.distillation else 1
        return _ROUND_END_FRACTIONS[stage] * scale * (_PRETRAINING_SCALE if pretraining else 1)

    def _get_time_at(self, fraction: float) -> float:
        return self._start_time + fraction * 3600 * (self.settings.budget.hours or np.inf)

    def _read_labels(self, path: Path) -> list[Label]:
        if path not in self._label_cache:
            self._label_cache[path] = read_labels([path])
        return self._label_cache[path]


def to_wall_clock(deadline: float) -> float:
    """Convert from `time.monotonic` to `time.time`, which workers on other machines share."""
    return deadline - time.monotonic() + time.time()


def get_checkpoint_directory(parent: Path, identity: Mapping[str, Any]) -> Path:
    """Return a directory that only a training with the same `identity` resumes from."""
    return (parent / f"training-{compute_short_hash(repr(identity))}").resolve()


def read_clusters(path: Path) -> list[Atoms]:
    """Return the structures in a file, which may be empty."""
    return read_structures(path) if path.stat().st_size else []


def compute_mean_errors(model: Model, labels: Sequence[Label]) -> MeanErrors | None:
    """Return the errors on a sample of `labels`, or None if no prediction is finite."""
    sample = labels[:: len(labels) // _MAX_ERROR_SAMPLE_SIZE + 1]
    energies, _ = evaluate_frames(model, [label.atoms for label in sample], allow_nonfinite=True)
    finite = [sample[index] for index in np.flatnonzero(np.isfinite(energies)).tolist()]
    if not finite:
        return None
    accuracy = compute_accuracy(model, finite)
    return MeanErrors(
        frames=len(finite),
        energy=accuracy.energy.mae,
        force=accuracy.force.mae,
        nonfinite=len(sample) - len(finite),
    )
