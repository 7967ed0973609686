"""The settings of a run, in the units of the engine."""

from typing import Self

from pydantic import Field, model_validator

from firedamp.md.config import MDConfig
from firedamp.utils.units import format_time

_MAX_ROW_INTERVAL_FS = 100.0
_MAX_UNBIASED_TIME_FS = 1e12


class RunSettings(MDConfig):
    """The field names are stored in checkpoints and in summary.json."""

    system: str  # the mixture, or the name of the starting file
    density: float | None = Field(default=None, gt=0)  # g/cm³; None without a periodic cell
    model: str
    time_fs: float = Field(gt=0, le=1e17)  # physical; float64 resolves 16 fs at the limit
    save_every_fs: float = Field(gt=0, le=1e12)
    allow_extrapolation: bool = False

    @model_validator(mode="after")
    def _check_unbiased_time(self) -> Self:
        if self.time_fs > _MAX_UNBIASED_TIME_FS and not self.hyperdynamics:
            raise ValueError(
                f"`time` cannot be {format_time(self.time_fs)}: without `hyperdynamics`, it "
                f"should be at most {format_time(_MAX_UNBIASED_TIME_FS)}"
            )
        return self

    def with_duration(self, time_fs: float) -> Self:
        """Return a validated copy with the total duration `time_fs`."""
        return self.from_options(**self.model_dump() | {"time_fs": time_fs})

    @property
    def step_count(self) -> int:
        """The total number of steps; under hyperdynamics, an upper bound."""
        return self.count_steps(self.time_fs) + self.hyperdynamics

    @property
    def stop_time_fs(self) -> float:
        """The physical time at which the run ends."""
        return self.time_fs if self.hyperdynamics else self.step_count * self.timestep_fs

    @property
    def frame_interval(self) -> int:
        """The steps between frames of the trajectory."""
        return self.count_steps(self.save_every_fs)

    @property
    def row_interval(self) -> int:
        """The steps between rows of the tables."""
        return self.count_steps(min(self.save_every_fs, _MAX_ROW_INTERVAL_FS))
