"""The files of an ensemble: its settings, a run directory for each replica, and pooled results."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal, NamedTuple

from ase import Atoms

from firedamp.analysis.bond_history import History
from firedamp.analysis.run_metadata import RunStatus
from firedamp.io.result_files import RESULT_FILES
from firedamp.simulation import ENSEMBLE_FILE
from firedamp.simulation.history_loader import load_run_history
from firedamp.simulation.run_directory import RunDirectory
from firedamp.simulation.run_inputs import MODEL_FILE, SETTINGS_FILE, InputsDirectory, RunInputs
from firedamp.simulation.run_options import RunOptions
from firedamp.utils.atomic_io import check_version, report_corruption, write_text
from firedamp.utils.errors import InputError
from firedamp.utils.units import format_time

FORMAT_VERSION = 1
_MAX_LISTED_REPLICAS = 8  # in a message

type ReplicaStatus = RunStatus | Literal["waiting"]


class Replica(NamedTuple):
    """One run of an ensemble. Its directory may not exist yet."""

    directory: RunDirectory
    options: RunOptions

    @property
    def name(self) -> str:
        """The name of its directory, such as 3000K-1."""
        return self.directory.path.name

    @property
    def is_terminal(self) -> bool:
        """Whether it has its results, and has either finished or failed as it would again."""
        outcome = self.directory.read_outcome()
        if self.directory.has_failed:
            if outcome is None:  # the first release had no limit that an option disables
                return True
            is_newly_allowed = self.options.allow_extrapolation and not outcome.allow_extrapolation
            return outcome.has_results and not is_newly_allowed
        if outcome is None or outcome.failure:
            return False
        settings = self.options.to_settings()
        is_at_end = self.directory.read_time_fs(settings) == settings.stop_time_fs
        return is_at_end and outcome.time_fs == settings.time_fs


@dataclass(frozen=True)
class ReplicaSummary:
    """An entry of "replicas" in the summary.json of an ensemble."""

    name: str
    temperature_K: float
    seed: int
    status: ReplicaStatus
    failure: str | None


class EnsembleHistories(NamedTuple):
    """The histories that can be pooled, and the state of every replica."""

    histories: list[History]
    replicas: list[ReplicaSummary]

    @property
    def status(self) -> RunStatus:
        """The status of the ensemble, which is "stopped" while any replica can continue."""
        statuses = {replica.status for replica in self.replicas}
        if statuses & {"stopped", "waiting"}:
            return "stopped"
        return "failed" if "failed" in statuses else "finished"

    def get_summary_entries(self) -> dict[str, Any]:
        """Return the entries of summary.json that only an ensemble has."""
        return {"status": self.status, "replicas": list(map(asdict, self.replicas))}

    def describe_excluded_replicas(self) -> list[str]:
        """Return a note on the replicas that failed, and one on those that have not started."""
        notes = []
        for status, text in (
            ("failed", "failed, and are left out of all results"),
            ("waiting", "have not begun"),
        ):
            if excluded := [replica for replica in self.replicas if replica.status == status]:
                names = ", ".join(replica.name for replica in excluded[:_MAX_LISTED_REPLICAS])
                names += " and others" * (len(excluded) > _MAX_LISTED_REPLICAS)
                first = excluded[0]
                cause = f" {first.name}: {first.failure}" if first.failure else ""
                notes.append(
                    f"{len(excluded)} of {len(self.replicas)} replicas {text}: {names}.{cause}"
                )
        return notes


def derive_replica_seed(seed: int, temperature: float, number: int) -> int:
    """Return a seed that depends only on the arguments, so that an ensemble can be extended."""
    digest = hashlib.sha256(f"{seed} {float(temperature)!r} {number}".encode()).digest()
    return int.from_bytes(digest[:6])  # few enough digits for JSON readers and spreadsheets


class EnsembleDirectory(InputsDirectory):
    """The directory of an ensemble. The caller locks it before any change."""

    description, completion_marker = "an ensemble", ENSEMBLE_FILE
    output_files = ("replicas", *RESULT_FILES)

    def list_replicas(self, options: RunOptions) -> list[Replica]:
        """Return the replicas for `options`: the first of each temperature, then the second."""
        return [
            Replica(
                RunDirectory(
                    self / "replicas" / f"{str(temperature).removesuffix('.0')}K-{number}"
                ),
                options.with_changes(
                    temperature=temperature,
                    replicas=None,
                    seed=derive_replica_seed(options.seed, temperature, number),
                ),
            )
            for number in range(1, (options.replicas or 1) + 1)
            for temperature in options.temperature
        ]

    def create(self, inputs: RunInputs) -> None:
        """Initialize an unused directory."""
        self.check_unused()
        self.write_inputs(inputs)
        self._commit_options(inputs.options)
        self.mark_initialized()

    def extend(self, requested: RunInputs) -> None:
        """Accept more replicas, more temperatures or another duration, and reject other changes."""
        stored, old, new = self.read_inputs(), self.read_committed_options(), requested.options
        difference = old.find_difference(new, "time", "temperature", "replicas")
        models = stored.model, requested.model
        if len({model.fingerprint for model in models if model}) > 1:
            difference = f"another model, of which {self / MODEL_FILE} is a copy"
        if not _is_same_structure(stored.structure, requested.structure):
            difference = "another starting structure"
        if difference:
            raise InputError(
                f"The ensemble in {self.path} has {difference}. Choose another `out`, or extend it "
                f"with its original settings, as in {self / SETTINGS_FILE}."
            )
        temperatures = sorted({*old.temperature, *new.temperature})
        replica_count = max(old.replicas or 1, new.replicas or 1)
        if (temperatures, replica_count) != (list(new.temperature), new.replicas or 1):
            listed = ", ".join(f"{temperature:.15g}" for temperature in temperatures)
            raise InputError(
                f"The ensemble in {self.path} can only grow. Give at least "
                f"`replicas={replica_count}` `temperature=[{listed}]`."
            )
        settings = new.to_settings()
        max_time_fs = max(one.directory.read_time_fs(settings) for one in self.list_replicas(old))
        if max_time_fs > settings.stop_time_fs:
            raise InputError(
                f"A replica has already reached {format_time(max_time_fs)}, so "
                f"`time`, the total length of each, cannot be {format_time(settings.time_fs)}."
            )
        self.write_run_options(new)
        self._commit_options(new)

    def read_committed_options(self) -> RunOptions:
        """Return the options that the replicas follow, regardless of edits to settings.toml."""
        path = self / ENSEMBLE_FILE
        with report_corruption(path, "ensemble"):
            record = json.loads(path.read_bytes())
            check_version(path, record["format_version"], FORMAT_VERSION)
            return RunOptions(**record["settings"])

    def read_replicas(self, failures: Mapping[str, str] | None = None) -> EnsembleHistories:
        """Load all replicas. The notes of the first history name those that are excluded.

        Args:
            failures: By replica name, error messages that are not stored in its directory.
        """
        pool, replicas = (
            EnsembleHistories([], []),
            self.list_replicas(self.read_committed_options()),
        )
        for replica in sorted(replicas, key=lambda replica: replica.options.temperature):
            status, failure, history = _load_replica(replica, (failures or {}).get(replica.name))
            pool.histories.extend([history] if history else [])
            temperature, seed = replica.options.temperature[0], replica.options.seed
            pool.replicas.append(ReplicaSummary(replica.name, temperature, seed, status, failure))
        if pool.histories:
            pool.histories[0].notes += pool.describe_excluded_replicas()
        return pool

    def _commit_options(self, options: RunOptions) -> None:
        record = {"format_version": FORMAT_VERSION, "settings": options.to_stored_dict()}
        write_text(self / ENSEMBLE_FILE, json.dumps(record, indent=2) + "\n")


def _load_replica(
    replica: Replica, failure: str | None
) -> tuple[ReplicaStatus, str | None, History | None]:
    """Return its status, its error message, and its history if that may be pooled."""
    if not replica.directory.is_initialized:
        return "failed" if failure else "waiting", failure, None
    try:
        history = load_run_history(replica.directory)
    except InputError as error:  # one corrupted directory must not exclude the others
        return "failed", str(error), None
    assert history.metadata is not None
    if failure := history.metadata.failure or failure:
        return "failed", failure, None
    if not history.time_indices[-1]:
        return "waiting", None, None
    is_finished = history.duration_fs >= replica.options.to_settings().stop_time_fs
    status: RunStatus = "finished" if is_finished else "stopped"
    history.metadata = replace(history.metadata, status=status, replica=replica.options.seed)
    return status, None, history


def _is_same_structure(first: Atoms | None, second: Atoms | None) -> bool:
    if first is None or second is None:
        return first is second
    return first == second and bool((first.get_masses() == second.get_masses()).all())
