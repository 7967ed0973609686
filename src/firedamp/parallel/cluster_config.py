"""The validated options that say where tasks run."""

import re
from collections.abc import Mapping
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from firedamp.parallel.queue_options import parse_queue_options
from firedamp.utils.settings import Settings

QUEUE_SYSTEMS = "slurm", "pbs"


class ClusterConfig(Settings):
    """Where tasks run, and on how many workers; None leaves the number to `open_executor`."""

    cluster: str  # local, slurm, pbs, or a scheduler's address
    workers: int | None = Field(ge=1, le=100_000)
    queue: dict[str, Any]  # options of dask-jobqueue

    @field_validator("cluster")
    @classmethod
    def _normalize_cluster(cls, cluster: str) -> str:
        if cluster.strip().lower() in ("local", *QUEUE_SYSTEMS):
            return cluster.strip().lower()
        if not re.fullmatch(r"(\w+://)?\S+:\d+", cluster.strip()):
            raise ValueError("Input should be local, slurm, pbs or an address like tcp://host:8786")
        return cluster.strip()

    @field_validator("queue", mode="before")
    @classmethod
    def _parse_queue(cls, queue: Mapping[str, Any] | str | None) -> Any:
        return parse_queue_options(queue) if isinstance(queue, Mapping | str) else queue or {}

    @model_validator(mode="after")
    def _check_queue_system(self) -> Self:
        if self.queue and self.cluster not in QUEUE_SYSTEMS:
            raise ValueError("`queue` needs `cluster` to be slurm or pbs")
        return self

    @property
    def is_single_process(self) -> bool:
        """Whether neither a cluster nor several workers were requested."""
        return self.cluster == "local" and self.workers in (None, 1)
