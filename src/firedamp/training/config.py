"""The hyperparameters of a training, and its progress reports. This module does not import JAX."""

from typing import NamedTuple

from pydantic import Field

from firedamp.training.defaults import PresetName
from firedamp.utils.settings import Settings


class TrainingConfig(Settings):
    """The options of `train`, under the names that `job.json` and model files store."""

    steps: int | None = Field(ge=1, le=10**8)  # per member; None selects the preset's default
    batch_size: int = Field(ge=1, le=10**5)  # frames, on average
    learning_rate: float | None = Field(gt=0)  # None selects the preset's default
    validation: float = Field(ge=0, lt=1)  # fraction of the frames
    patience: int = Field(ge=0)  # maximum number of stalled validations; 0 for no limit
    committee: int = Field(ge=1, le=64)  # number of members
    seed: int = Field(ge=0)
    # The following are stored only if they are set, so that earlier fits keep their identity.
    recipe: PresetName | None = Field(default=None, exclude_if=lambda name: name is None)
    energy_weight: float = Field(default=1, gt=0, exclude_if=lambda weight: weight == 1)


class CurvePoint(NamedTuple):
    """One point of a learning curve: mean absolute errors in eV per atom and eV/Å."""

    member: int
    step: int
    training_energy: float
    training_force: float
    validation_energy: float
    validation_force: float


class FitProgress(NamedTuple):
    """What a training passes to its `progress` callback after each step."""

    member: int  # index, from 0
    members: int
    step: int  # of this member, from 1
    steps: int
    latest: CurvePoint | None
