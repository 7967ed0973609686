"""A campaign's settings, validated and resolved into models, labels and mixtures."""

import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from ase import Atoms

from firedamp.active_learning.exploration import CandidateLimits
from firedamp.active_learning.settings import CampaignSettings, SystemTable, TeacherTable
from firedamp.chemistry.graphs import compute_short_hash
from firedamp.chemistry.mixtures import Mixture, describe_mixture, make_mixture
from firedamp.chemistry.packing import build_box
from firedamp.dataset.labels import (
    UNKNOWN_LEVEL,
    Label,
    get_label_elements,
    get_level_of_theory,
    read_labels,
)
from firedamp.labelling.factory import create_method
from firedamp.labelling.methods import LabellingMethod, TightBinding
from firedamp.md.config import MDConfig
from firedamp.potential.architecture import PRESETS
from firedamp.potential.card import ModelCard
from firedamp.potential.model import Model, load_model
from firedamp.training.distillation.teacher import (
    Teacher,
    TeacherArchitecture,
    TeacherCard,
    load_teacher,
)
from firedamp.training.job import check_trainable
from firedamp.utils.errors import InputError
from firedamp.utils.optional_dependencies import require_extra

COUPLING_FS = 100  # of the thermostat, in all of a campaign's MD
_MIN_DEFAULT_MAX_ATOMS = 10
_PARTNER_ATOM_COUNT = 3  # by default, a cluster can hold any fuel together with HO2
_CANDIDATES_PER_LABEL = 6
_DEFAULT_BOX_ATOM_COUNT = 300  # unless a mixture gives counts


class CampaignRun(NamedTuple):
    """One system at one temperature."""

    mixture: Mixture
    temperature: float  # K
    density: float  # g/cm³

    @property
    def title(self) -> str:
        """Its description, from which seeds and file names are derived too."""
        return (
            f"{describe_mixture(self.mixture)} at {self.temperature:g} K and {self.density:g} g/cm³"
        )

    def build_box(self, seed: int) -> Atoms:
        """Pack the mixture into a periodic cube."""
        return build_box(self.mixture, self.density, np.random.default_rng(seed))


@dataclass(frozen=True)
class CampaignConfig:
    """What a campaign file specifies."""

    settings: CampaignSettings
    base_directory: Path  # that of the campaign file
    runs: list[CampaignRun]
    method: LabellingMethod
    card: ModelCard
    max_atoms: int  # in a cluster
    initial_labels: list[Label]
    initial_weights: Model | None  # `start.model`, which may lack some of the card's elements
    # These are None without a [distillation] table.
    teacher_card: TeacherCard | None
    initial_teacher: Teacher | None
    initial_student: Model | None

    @property
    def initial_model(self) -> Model | None:
        """`start.model` if it covers every element, so that it can run before any training."""
        model = self.initial_weights
        return model if model and model.card.elements == self.card.elements else None

    @property
    def pretraining_rounds(self) -> int:
        """Zero if there is an initial model, or if the campaign's own method is xTB."""
        is_redundant = self.initial_model is not None or isinstance(self.method, TightBinding)
        return 0 if is_redundant else self.settings.pretraining.rounds

    @property
    def identity(self) -> dict[str, Any]:
        """The settings that may not change once the campaign has begun, by their stored keys."""
        return {
            "the level": self.method.level.lower(),
            "the elements": ", ".join(self.card.elements),
            "training.preset": self.card.architecture.preset,
            "training.committee": self.settings.training.committee,
            "pretraining.rounds": self.pretraining_rounds,
        }

    @property
    def exploration_hash(self) -> str:
        """A stored hash of the settings that determine an exploration's result."""
        exploration = self.settings.exploration.model_dump(exclude={"labels"})
        return compute_short_hash(
            repr(([run.title for run in self.runs], exploration, self.max_atoms))
        )

    @property
    def candidate_limits(self) -> CandidateLimits:
        """Those of each MD run in an exploration."""
        settings = self.settings.exploration
        return CandidateLimits(
            min_deviation=settings.min_deviation,
            max_deviation=settings.window[1],
            cutoff=settings.cutoff,
            max_atoms=self.max_atoms,
            max_candidates=_CANDIDATES_PER_LABEL * settings.labels // len(self.runs) + 1,
        )

    def derive_seed(self, *purpose: object) -> int:
        """Return a seed for one task, so that no result depends on where the campaign stopped."""
        return zlib.crc32(repr((self.settings.seed, *purpose)).encode())

    def build_md_config(self, run: CampaignRun, seed: int) -> MDConfig:
        """Return the MD parameters for exploring `run`."""
        return MDConfig(
            temperature=run.temperature,
            timestep_fs=self.settings.exploration.timestep,
            thermostat=self.settings.exploration.thermostat,
            coupling_fs=COUPLING_FS,
            seed=seed,
        )


def resolve_file_name(base_directory: Path, name: str) -> Path | str:
    """Return the file `name` relative to `base_directory` if it exists, and otherwise `name`."""
    path = base_directory / Path(name).expanduser()
    return path if path.is_file() else name


def expand_system(system: SystemTable) -> list[CampaignRun]:
    """Return one run for each of the system's temperatures."""
    mixture = make_mixture(
        system.mixture, system.phi, system.atoms, system.diluent, _DEFAULT_BOX_ATOM_COUNT
    )
    return [CampaignRun(mixture, temperature, system.density) for temperature in system.temperature]


def build_campaign_config(
    settings: CampaignSettings, base_directory: Path, output_directory: Path
) -> CampaignConfig:
    """Load what `settings` names, and raise `InputError` for anything that would fail later."""
    method = create_method(
        **settings.labelling.model_dump(), job_directory=output_directory / "gaussian"
    )
    runs = [run for system in settings.system for run in expand_system(system)]
    labels = _read_initial_labels(settings, method)
    model = _load_trainable_model(base_directory, settings.start.model, "start.model")
    card = _build_card(settings, runs, labels, model, method)
    molecules = {species.name: species.graph.numbers for run in runs for species in run.mixture}
    for name, numbers in (molecules | {e: Atoms(e).numbers for e in card.elements}).items():
        try:
            method.check_cluster(Atoms(numbers))
        except InputError as error:
            raise InputError(f"{name} cannot be labelled. {error}") from None
    max_atoms = _resolve_max_atoms(settings, max(map(len, molecules.values())))
    if not (labels or settings.selection.labels or settings.selection.per_class):
        raise InputError("With selection.labels = 0, the campaign needs start.labels to train on.")
    teacher_card = teacher = student = None
    if distillation := settings.distillation:
        teacher_card, teacher = _resolve_teacher(distillation.teacher, card)
        student = _load_trainable_model(base_directory, distillation.model, "distillation.model")
        if distillation.xtb:
            require_extra("quantum", "[distillation.xtb]", "tblite")
    config = CampaignConfig(
        settings=settings,
        base_directory=base_directory,
        runs=runs,
        method=method,
        card=card,
        max_atoms=max_atoms,
        initial_labels=labels,
        initial_weights=model,
        teacher_card=teacher_card,
        initial_teacher=teacher,
        initial_student=student,
    )
    generation = settings.generation
    if config.pretraining_rounds:
        require_extra("quantum", "Pre-training", "tblite")
    needs_potential = generation.stationary_points or generation.collisions
    if needs_potential and (generation.potential == "xtb" or config.initial_model is None):
        require_extra("quantum", "Generating geometries by xTB", "tblite")
    return config


def _read_initial_labels(settings: CampaignSettings, method: LabellingMethod) -> list[Label]:
    paths = [path for pattern in settings.start.labels for path in _expand_pattern(pattern)]
    labels = read_labels(paths) if paths else []
    level = get_level_of_theory(labels, allow_mixed=True)
    if level.lower() not in (UNKNOWN_LEVEL, method.level.lower()):
        raise InputError(f"start.labels are of {level}, but the campaign labels by {method.level}.")
    return labels


def _expand_pattern(path: Path) -> list[Path]:
    """Return the files that match a name such as labels/*.xz, or else the name itself."""
    return [path] if path.exists() else sorted(path.parent.glob(path.name)) or [path]


def _load_trainable_model(base_directory: Path, name: str | None, key: str) -> Model | None:
    model = load_model(resolve_file_name(base_directory, name)) if name else None
    check_trainable(model, key)
    return model


def _build_card(
    settings: CampaignSettings,
    runs: list[CampaignRun],
    labels: list[Label],
    model: Model | None,
    method: LabellingMethod,
) -> ModelCard:
    distinct_runs = {(describe_mixture(run.mixture), run.density): run for run in runs}.values()
    # Packing each box now also reports a density that is too high.
    elements = {symbol for run in distinct_runs for symbol in run.build_box(0).symbols}
    elements |= set(get_label_elements(labels) if labels else ())
    known_elements = model.card.elements if model else ()
    is_covered = elements <= set(known_elements)
    return ModelCard(
        elements=known_elements if is_covered else tuple(sorted(elements.union(known_elements))),
        architecture=model.card.architecture if model else PRESETS[settings.training.preset],
        level=method.level,
    )


def _resolve_max_atoms(settings: CampaignSettings, largest_molecule_size: int) -> int:
    default = max(_MIN_DEFAULT_MAX_ATOMS, largest_molecule_size + _PARTNER_ATOM_COUNT)
    max_atoms = settings.selection.max_atoms or default
    if max_atoms < largest_molecule_size:
        raise InputError(
            f"selection.max_atoms is {max_atoms}, and must be at least {largest_molecule_size}, "
            "to hold every molecule."
        )
    return max_atoms


def _resolve_teacher(table: TeacherTable, card: ModelCard) -> tuple[TeacherCard, Teacher | None]:
    sizes = table.model_dump(include=set(TeacherArchitecture.model_fields))
    teacher = load_teacher(table.start) if table.start else None
    if teacher is not None:
        for name, value in teacher.card.architecture:
            if name in table.model_fields_set and sizes[name] != value:
                raise InputError(
                    f"distillation.teacher.{name} is {sizes[name]}, but {table.start} has {value}. "
                    "Leave the key out."
                )
            sizes[name] = value
    if teacher is not None and table.steps == 0:
        is_same_level = teacher.card.level.lower() == card.level.lower()
        if not (is_same_level and set(card.elements) <= set(teacher.card.elements)):
            raise InputError(
                f"distillation.teacher.steps is 0, but {table.start} covers "
                f"{', '.join(teacher.card.elements)} by {teacher.card.level}, and the campaign "
                f"{', '.join(card.elements)} by {card.level}. Leave the key out, to train it."
            )
    architecture = TeacherArchitecture(**sizes)
    return TeacherCard(elements=card.elements, level=card.level, architecture=architecture), teacher
