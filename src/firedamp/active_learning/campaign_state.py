"""A campaign's directory, and its record in `campaign.json`. The field names are stored keys."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from firedamp.utils.atomic_io import check_version, lock_path, report_corruption, write_text
from firedamp.utils.errors import InputError

FORMAT_VERSION = 1


class MeanErrors(BaseModel):
    """Mean absolute errors over the frames on which a model's forces are finite."""

    frames: int
    energy: float  # eV per atom
    force: float  # eV/Å
    nonfinite: int = 0  # the number of other frames


class ExplorationRecord(BaseModel):
    """The result of a round's exploration."""

    settings: str  # `CampaignConfig.exploration_hash`
    runs: int
    failures: list[str]  # the error message of each MD run that became unstable
    atoms: int  # the number of deviations that were computed
    edges: list[float]  # of the histogram of force deviations, in eV/Å
    counts: list[int]
    doubted: float  # the fraction of atoms above the lowest deviation threshold
    agreed: bool  # whether the committee has converged


class RoundRecord(BaseModel):
    """One round. A stage is complete once its field is not None."""

    name: str
    level: str
    pretraining: bool
    clusters: int | None = None  # set by the selection
    window: tuple[float, float | None] | None = None  # the deviations selected from, in eV/Å
    labels: int | None = None  # set by the labelling
    failed: int = 0
    unseen: MeanErrors | None = None  # of the previous model, on this round's labels
    validation: MeanErrors | None = None
    total_labels: int | None = None  # set by the training
    explored: ExplorationRecord | None = None
    cut_short: list[str] = []  # the stages that timed out, including distillation and the check


class DistillationRoundRecord(BaseModel):
    """One round of labelling by the teacher and training on those labels."""

    labels: dict[str, int]  # the number of new teacher labels from each geometry source
    validation: MeanErrors | None = None  # on labels by the campaign's method
    total_labels: int | None = None  # by the teacher, in all rounds so far; set by the training


class DistillationRecord(BaseModel):
    """A distillation whose teacher is trained."""

    name: str
    teacher: MeanErrors | None  # on the validation labels
    rounds: list[DistillationRoundRecord] = []

    @property
    def trained_round_count(self) -> int:
        """The number of rounds that have a model."""
        return sum(record.total_labels is not None for record in self.rounds)


class CheckRecord(BaseModel):
    """The final test of a model: an MD run, and errors on new labels from it."""

    name: str
    system: str
    temperature: float
    time_ps: float
    failure: str | None
    labels: int
    errors: MeanErrors | None


class CampaignRecord(BaseModel):
    """The content of `campaign.json`."""

    format_version: int = FORMAT_VERSION
    identity: dict[str, Any]  # the settings that may not change once the campaign has begun
    seconds: float = 0.0
    stage: str = "Starting"
    outcome: str | None = None
    rounds: list[RoundRecord] = []
    distillations: list[DistillationRecord] = []
    checks: list[CheckRecord] = []

    @property
    def distillation_name(self) -> str:
        """The name of a distillation that follows the latest round."""
        return self.rounds[-1].name.replace("round", "distillation")

    @property
    def distillation(self) -> DistillationRecord | None:
        """The distillation that follows the latest round."""
        return next((d for d in self.distillations if d.name == self.distillation_name), None)

    @property
    def check_name(self) -> str:
        """The name of the latest model's check: check-N, or check-N-M after M distilled rounds."""
        name = self.rounds[-1].name.replace("round", "check")
        count = self.distillation.trained_round_count if self.distillation else 0
        return f"{name}-{count}" if count else name

    @property
    def check(self) -> CheckRecord | None:
        """The check of the latest model."""
        return next((check for check in self.checks if check.name == self.check_name), None)

    @property
    def labels_used(self) -> int:
        """The number of labels by the campaign's method, which excludes xTB's and the teacher's."""
        check_label_count = sum(check.labels for check in self.checks)
        return check_label_count + sum(r.labels or 0 for r in self.rounds if not r.pretraining)


class CampaignDirectory:
    """The output directory of a campaign."""

    def __init__(self, path: Path) -> None:
        self.path, self._record_path = path, path / "campaign.json"
        self.model_path, self.report_path = path / "model.npz", path / "report.html"

    def __truediv__(self, name: str) -> Path:
        """Return the subdirectory `name`, and create it if necessary."""
        (self.path / name).mkdir(parents=True, exist_ok=True)
        return self.path / name

    def read_record(self) -> CampaignRecord:
        """Read `campaign.json`, or raise `InputError`."""
        if not self._record_path.is_file():
            raise InputError(f"No campaign has begun in {self.path}.")
        with report_corruption(self._record_path, "campaign"):
            stored = json.loads(self._record_path.read_bytes())
            check_version(self._record_path, stored["format_version"], FORMAT_VERSION)
            return CampaignRecord.model_validate(stored)

    def write_record(self, record: CampaignRecord) -> None:
        """Write `campaign.json` atomically."""
        write_text(self._record_path, record.model_dump_json(indent=1) + "\n")

    @contextmanager
    def lock_record(self, identity: dict[str, Any]) -> Iterator[CampaignRecord]:
        """Lock the directory, and yield a new record or the stored one with the same `identity`."""
        has_content = self.path.is_file() or any(self.path.glob("[!.]*"))
        if has_content and not self._record_path.exists():
            raise InputError(f"{self.path} exists and is not a campaign. Set another `out`.")
        self.path.mkdir(parents=True, exist_ok=True)
        with lock_path(self.path):
            is_new = not self._record_path.exists()
            record = CampaignRecord(identity=identity) if is_new else self.read_record()
            for key, value in identity.items():
                if record.identity.get(key) != value:
                    raise InputError(
                        f"The campaign in {self.path} began with {key} {record.identity.get(key)}, "
                        f"not {value}. Change it back, or set another `out`."
                    )
            self.write_record(record)
            yield record
