"""The tables of a campaign's TOML file, with their defaults. The field names are its keys."""

from collections import Counter
from typing import Annotated, Any, Literal, Self

from ase.formula import Formula
from pydantic import AfterValidator, ConfigDict, Field, model_validator

from firedamp.backends.devices import DeviceName
from firedamp.chemistry.defaults import DEFAULT_DENSITY
from firedamp.chemistry.graphs import format_hill_formula
from firedamp.dataset.defaults import (
    DEFAULT_CLUSTER_CUTOFF,
    DEFAULT_SELECTION_METHOD,
    SelectionMethod,
)
from firedamp.labelling.defaults import (
    DEFAULT_BACKEND,
    DEFAULT_BASIS,
    DEFAULT_FUNCTIONAL,
    DEFAULT_SPIN,
    SpinMode,
)
from firedamp.labelling.registry import BackendName
from firedamp.md.defaults import (
    DEFAULT_FORCE_FIELD,
    DEFAULT_SEED,
    DEFAULT_THERMOSTAT,
    DEFAULT_TIMESTEP,
)
from firedamp.md.thermostats import ThermostatName
from firedamp.parallel.defaults import DEFAULT_CLUSTER
from firedamp.training.defaults import DEFAULT_BATCH_SIZE, PresetName
from firedamp.training.distillation.teacher import TeacherArchitecture
from firedamp.utils.settings import Settings
from firedamp.utils.toml_config import CaseInsensitive, OneOrMore, PathSetting, TimeSetting

VALIDATION_FRACTION = 0.05  # of the labels, in every round


def _to_hill_formula(text: str) -> str:
    try:
        counts = Formula(text.strip(), strict=True).count()
    except ValueError:
        counts = {}
    if not counts:
        raise ValueError("Input should be a chemical formula, such as C4H10")
    return format_hill_formula(Counter(counts))


_Temperature = Annotated[float, Field(gt=0, le=20_000)]  # K
_Timestep = Annotated[TimeSetting, Field(ge=1e-3, le=2)]
_Count = Annotated[int, Field(ge=1, le=10**8)]
_BatchSize = Annotated[int, Field(ge=1, le=10**5)]
_LearningRate = Annotated[float, Field(gt=0)]
_Cutoff = Annotated[float, Field(ge=0, le=12)]  # Å
_Fraction = Annotated[float, Field(ge=0, lt=1)]
_Weight = Annotated[float, Field(ge=0, le=10**9)]
_HillFormula = Annotated[str, Field(max_length=100), AfterValidator(_to_hill_formula)]


class _Table(Settings):
    model_config = ConfigDict(validate_default=True)


def _unparsed_default(default: Any) -> Any:
    """Return a default in the form that a user would write, which the field's type then parses."""
    return Field(default=default)


class SystemTable(_Table):
    """`[[system]]`: a mixture, and the conditions at which the model must hold."""

    mixture: str
    phi: float | None = None
    diluent: str | None = None
    atoms: int | None = None
    temperature: Annotated[list[_Temperature], OneOrMore, Field(min_length=1)] = _unparsed_default(
        [3000, 4500]
    )
    density: float = DEFAULT_DENSITY


class StartTable(_Table):
    """`[start]`: existing labels and weights."""

    labels: Annotated[list[PathSetting], OneOrMore] = _unparsed_default([])
    model: str | None = None


class SamplingTable(_Table):
    """`[sampling]`: the first trajectories."""

    method: Annotated[Literal["auto", "reaxff", "model", "xtb", "none"], CaseInsensitive] = "auto"
    model: str | None = None
    force_field: str = DEFAULT_FORCE_FIELD
    time: TimeSetting | None = None
    timestep: _Timestep = _unparsed_default("0.25fs")
    save_every: TimeSetting = _unparsed_default("10fs")
    trajectories: Annotated[list[PathSetting], OneOrMore] = _unparsed_default([])
    elements: str | None = None


class SelectionTable(_Table):
    """`[selection]`: the first round's clusters, and the limits on all clusters."""

    method: Annotated[SelectionMethod, CaseInsensitive] = DEFAULT_SELECTION_METHOD
    labels: int = Field(default=500, ge=0)
    per_class: int | None = Field(default=None, ge=1, le=10**6)
    cutoff: _Cutoff = DEFAULT_CLUSTER_CUTOFF
    max_atoms: int | None = Field(default=None, ge=2, le=200)
    held_out: Annotated[list[_HillFormula], OneOrMore] = _unparsed_default([])


class GenerationTable(_Table):
    """`[generation]`: the fraction of each round's labels that comes from a geometry source."""

    stationary_points: _Fraction = 0
    collisions: _Fraction = 0
    bimolecular: _Fraction = 0
    dissociation: _Fraction = 0
    potential: Annotated[Literal["xtb", "model"], CaseInsensitive] = "xtb"  # for the first two

    def get_fractions(self) -> dict[str, float]:
        """Return the fraction for each source."""
        return self.model_dump(exclude={"potential"})


class LabellingTable(_Table):
    """`[labelling]`: the campaign's method, with the options of `label`."""

    backend: Annotated[BackendName, CaseInsensitive] = DEFAULT_BACKEND
    functional: str = DEFAULT_FUNCTIONAL
    basis: str = DEFAULT_BASIS
    spin: Annotated[SpinMode, CaseInsensitive] = DEFAULT_SPIN
    calculator: str | None = None
    level: str | None = None


class PretrainingTable(_Table):
    """`[pretraining]`: rounds with xTB labels. `labels` and `steps` are per round."""

    rounds: int = Field(default=2, ge=0, le=20)
    labels: _Count = 10_000
    steps: _Count = 6_000


class TrainingTable(_Table):
    """`[training]`: the committee of each round."""

    preset: Annotated[PresetName, CaseInsensitive] = "compact"
    committee: int = Field(default=4, ge=2, le=64)
    steps: _Count | None = None
    retraining_steps: _Count | None = None
    batch_size: _BatchSize = DEFAULT_BATCH_SIZE
    learning_rate: _LearningRate | None = None


class ExplorationTable(_Table):
    """`[exploration]`. Its hash is stored, so a new key would repeat a stored exploration."""

    time: TimeSetting = _unparsed_default("10ps")
    timestep: _Timestep = _unparsed_default(DEFAULT_TIMESTEP)
    thermostat: Annotated[ThermostatName, CaseInsensitive] = DEFAULT_THERMOSTAT
    window: tuple[float, float] = 0.5, 1.0  # the force deviations to select, in eV/Å
    tighten_to: float = Field(default=0.2, gt=0)  # the lowest threshold, in eV/Å
    agreement: float = Field(default=1e-3, ge=0, le=1)  # the fraction of atoms allowed above it
    labels: _Count = 300
    cutoff: _Cutoff = 3.0
    crowded: _Fraction = 0.15  # of each round's labels: clusters with close contacts
    encounters: _Fraction = 0.2  # of each round's labels: reaction-path samples

    @model_validator(mode="after")
    def _check_ranges(self) -> Self:
        if not 0 < self.window[0] < self.window[1]:
            raise ValueError(
                f"the window must rise from above zero, as in [0.5, 1.0]; it is {list(self.window)}"
            )
        if (total := self.crowded + self.encounters) >= 1:
            raise ValueError(f"crowded and encounters must add up to less than 1, not {total:g}")
        return self

    @property
    def min_deviation(self) -> float:
        """The lowest value of the window's lower edge, in eV/Å."""
        return min(self.tighten_to, self.window[0])


class TeacherTable(_Table, TeacherArchitecture):
    """`[distillation.teacher]`: its sizes and its training."""

    start: PathSetting | None = None
    steps: int | None = Field(default=None, ge=0, le=10**8)  # 0 uses `start` as it is
    batch_size: _BatchSize = 64
    learning_rate: _LearningRate | None = None

    @model_validator(mode="after")
    def _check_start(self) -> Self:
        if self.steps == 0 and self.start is None:
            raise ValueError("with steps = 0, start must name a teacher")
        return self


class CorrectedXtbTable(_Table):
    """`[distillation.xtb]`: the training of the correction to xTB, for large molecules."""

    steps: _Count = 6_000


class SourcesTable(_Table):
    """`[distillation.sources]`: the relative number of teacher labels from each geometry source."""

    dynamics: _Weight = 40
    perturbed: _Weight = 25
    encounters: _Weight = 17
    bimolecular: _Weight = 9
    crowded: _Weight = 4
    dissociation: _Weight = 3
    holes: _Weight = 2
    # Zero by default: on molecules that the teacher has not learnt, the committee would agree on
    # its errors, and the model deviation would no longer warn of them.
    stationary_points: _Weight = 0
    collisions: _Weight = 0

    @model_validator(mode="after")
    def _check_total(self) -> Self:
        if not any(self.model_dump().values()):
            raise ValueError("at least one source must have a weight above 0")
        return self


class DistillationTable(_Table):
    """`[distillation]`. `labels` and `steps` are per round."""

    rounds: int = Field(default=2, ge=0, le=20)  # 0 trains only the teacher
    labels: _Count = 200_000
    max_atoms: int = Field(default=26, ge=2, le=200)
    time: TimeSetting = _unparsed_default("24ps")  # of each MD run
    model: str | None = None  # the committee's initial weights
    steps: _Count | None = None  # of the first member
    batch_size: _BatchSize = 320
    learning_rate: _LearningRate | None = None
    reference_weight: int = Field(default=3, ge=1, le=100)  # of a label by the campaign's method
    energy_weight: float = Field(default=1, gt=0, le=100)  # relative to the preset's
    validation: _Fraction = VALIDATION_FRACTION
    teacher: TeacherTable = TeacherTable()
    xtb: CorrectedXtbTable | None = None
    sources: SourcesTable = SourcesTable()


class CheckTable(_Table):
    """`[check]`: the final test of the model."""

    time: TimeSetting = _unparsed_default("10ps")
    labels: int = Field(default=100, ge=0)


class BudgetTable(_Table):
    """`[budget]`: the limits that end a campaign."""

    labels: _Count | None = None
    hours: float | None = Field(default=None, gt=0)
    rounds: int | None = Field(default=None, ge=1)


class CampaignSettings(_Table):
    """A whole campaign file."""

    out: PathSetting | None = None
    seed: int = Field(default=DEFAULT_SEED, ge=0, lt=2**62)
    device: Annotated[DeviceName, CaseInsensitive] = "auto"
    cluster: str = DEFAULT_CLUSTER
    workers: int | None = None
    queue: dict[str, Any] = _unparsed_default({})
    system: Annotated[list[SystemTable], OneOrMore, Field(min_length=1)]
    start: StartTable = StartTable()
    sampling: SamplingTable = SamplingTable()
    selection: SelectionTable = SelectionTable()
    generation: GenerationTable = GenerationTable()
    labelling: LabellingTable = LabellingTable()
    pretraining: PretrainingTable = PretrainingTable()
    training: TrainingTable = TrainingTable()
    exploration: ExplorationTable = ExplorationTable()
    distillation: DistillationTable | None = None
    check: CheckTable = CheckTable()
    budget: BudgetTable = BudgetTable(labels=3000)

    @model_validator(mode="after")
    def _check_label_counts(self) -> Self:
        if self.budget.labels is not None and self.budget.labels < self.check.labels + 10:
            raise ValueError(
                f"budget.labels ({self.budget.labels}) must exceed check.labels "
                f"({self.check.labels}), which it includes, by 10 or more"
            )
        generated = sum(self.generation.get_fractions().values())
        if (total := generated + self.exploration.crowded + self.exploration.encounters) >= 1:
            raise ValueError(
                "the fractions in [generation], exploration.crowded and exploration.encounters "
                f"must add up to less than 1, not {total:g}"
            )
        return self
