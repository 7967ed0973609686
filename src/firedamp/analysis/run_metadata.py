"""The metadata of a run by `burn`, which summary.json and analysis.npz store under these names."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal, Self

type RunStatus = Literal["finished", "stopped", "failed"]


@dataclass(frozen=True, kw_only=True)
class ModelSummary:
    """The potential of a run: its preset, elements, level of theory and committee size."""

    preset: str | None
    elements: Sequence[str]
    level: str
    members: int

    def __post_init__(self) -> None:
        # JSON has no tuples, and a stored summary must equal the original.
        object.__setattr__(self, "elements", tuple(self.elements))


@dataclass(frozen=True, kw_only=True)
class RunMetadata:
    """The configuration and the outcome of one run.

    Attributes:
        system: The mixture, or the name of the initial structure.
        status: "stopped" if the run can be resumed.
        failure: The error message of a failed run.
        closest_approach_A: The minimum distance between two atoms, in Å.
        wall_time_s: Summed over all restarts.
        ns_per_day: None before the first step.
        settings: The fields of `RunSettings`. An older run lacks those that were added since.
        model: The potential.
        measured_pressure_bar: The mean pressure; None if unknown.
        replica: The seed, if the run is a replica of an ensemble.
    """

    system: str
    status: RunStatus
    failure: str | None
    closest_approach_A: float
    wall_time_s: float
    ns_per_day: float | None
    settings: Mapping[str, Any]
    model: ModelSummary
    measured_pressure_bar: float | None = None
    replica: int | None = None

    @classmethod
    def from_dict(cls, entries: Mapping[str, Any]) -> Self:
        """Return the metadata that `to_dict` serialized as `entries`."""
        values: dict[str, Any] = {**entries, "model": ModelSummary(**entries["model"])}
        return cls(**values)

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON entries. Only a replica has the key "replica"."""
        entries = asdict(self)
        entries["model"]["elements"] = list(self.model.elements)
        if self.replica is None:
            del entries["replica"]
        return entries


def merge_metadata(metadata: Sequence[RunMetadata | None]) -> dict[str, Any]:
    """Return the entries of summary.json for runs with `metadata`; None is an external trajectory.

    A single run gives all its entries. Pooled runs of one model give that model, the minimum
    distance and the settings on which all agree. Any other pool gives none.
    """
    runs = [run for run in metadata if run is not None]
    if len(runs) < len(metadata) or any(run.model != runs[0].model for run in runs):
        return {}
    entries = runs[0].to_dict()
    if len(runs) == 1:
        return entries
    return {
        "closest_approach_A": min(run.closest_approach_A for run in runs),
        "settings": {
            name: value
            for name, value in entries["settings"].items()
            if all(run.settings.get(name) == value for run in runs)
        },
        "model": entries["model"],
    }
