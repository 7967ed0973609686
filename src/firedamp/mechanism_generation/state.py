"""The directory of a build, and build.json, from which it resumes."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from firedamp.kinetics.defaults import Level
from firedamp.kinetics.mechanism_set import MECHANISM_FILE
from firedamp.mechanism_generation.enumeration import ReactionFamily
from firedamp.utils.atomic_io import check_version, lock_path, report_corruption, write_text
from firedamp.utils.errors import InputError

FORMAT_VERSION = 1


class StepRecord(BaseModel):
    """A step, whose rate is in the cache at `level`, or is estimated if that is None."""

    reactants: list[str]  # SMILES strings
    products: list[str]
    family: ReactionFamily
    level: Level | None = None


class BuildRoundRecord(BaseModel):
    """The mechanism at the end of a round.

    Attributes:
        threshold: The sensitivity above which estimates were replaced by computed rates.
        species_count: The species of the mechanism.
        reaction_count: Its reactions.
        computed_count: Those with a computed rate.
        delays_s: The ignition delay at each operating point; None without ignition.
        max_change: The largest relative change of a delay in this round; None if undefined.
        seconds: The wall time of the build until then.
    """

    threshold: float
    species_count: int
    reaction_count: int
    computed_count: int
    delays_s: list[float | None]
    max_change: float | None
    seconds: float


class BuildRecord(BaseModel):
    """The content of build.json.

    Attributes:
        identity: The settings that a resumed build must repeat.
        outcome: Why the build ended; None while it is unfinished.
        seconds: Its wall time, over all invocations.
        rounds: The completed rounds.
        explorations: The names of the MD runs, by the index of their round.
        species: The SMILES strings of the species that the mechanism has admitted.
        steps: Its steps, and those that rate theory rejected.
    """

    format_version: int = FORMAT_VERSION
    identity: dict[str, Any]
    outcome: Literal["converged", "time limit"] | None = None
    seconds: float = 0.0
    rounds: list[BuildRoundRecord] = []
    explorations: dict[int, list[str]] = {}
    species: list[str] = []
    steps: list[StepRecord] = []


class BuildDirectory:
    """The output directory `path` of `build-mechanism`."""

    def __init__(self, path: Path) -> None:
        self.path, self._record_path = path, path / "build.json"
        self.cache_path, self.runs_path = path / "cache", path / "runs"
        self.mechanism_path, self.reduced_path = path / MECHANISM_FILE, path / "reduced.yaml"
        self.report_path = path / "report.html"

    def write_record(self, record: BuildRecord) -> None:
        """Write build.json atomically."""
        write_text(self._record_path, record.model_dump_json(indent=1) + "\n")

    @contextmanager
    def lock_record(self, identity: dict[str, Any]) -> Iterator[BuildRecord]:
        """Lock the directory, and yield a new record or the stored one with the same `identity`.

        Raises:
            InputError: The directory holds something else, or another process works in it.
        """
        if not self._record_path.exists() and (self.path.is_file() or any(self.path.glob("[!.]*"))):
            raise InputError(f"{self.path} exists and holds no build. Choose another `out`.")
        self.path.mkdir(parents=True, exist_ok=True)
        with lock_path(self.path):
            record = self._read_record() or BuildRecord(identity=identity)
            if name := next((n for n in identity if record.identity.get(n) != identity[n]), None):
                raise InputError(
                    f"The build in {self.path} began with `{name}` {record.identity.get(name)}, "
                    f"not {identity[name]}. Change it back, or choose another `out`."
                )
            self.write_record(record)
            yield record

    def _read_record(self) -> BuildRecord | None:
        if not self._record_path.exists():
            return None
        with report_corruption(self._record_path, "build"):
            stored = json.loads(self._record_path.read_bytes())
            check_version(self._record_path, stored["format_version"], FORMAT_VERSION)
            return BuildRecord.model_validate(stored)
