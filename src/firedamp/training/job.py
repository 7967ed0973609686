"""One training from label files to a model file, with the directory that lets it resume."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from firedamp.dataset.labels import (
    Label,
    compute_label_fingerprint,
    get_label_elements,
    get_level_of_theory,
    read_labels,
    split_labels,
)
from firedamp.potential.architecture import PRESETS
from firedamp.potential.card import ModelCard
from firedamp.potential.model import Model
from firedamp.training.config import CurvePoint, TrainingConfig
from firedamp.training.metrics import Accuracy
from firedamp.training.training_loop import ProgressHandler, TrainingLoop
from firedamp.utils.atomic_io import lock_path, write_text
from firedamp.utils.errors import InputError, UnphysicalError


class TrainingJob:
    """The work of `train`.

    Attributes:
        out: The model file to write.
        directory: For the checkpoints and the report.
        training: The labels to fit.
        validation: The labels that select the weights.
    """

    def __init__(
        self,
        out: Path,
        data: Sequence[Path],
        config: TrainingConfig,
        *,
        preset: str | None,
        parent: Model | None,
        mix_levels: bool,
    ) -> None:
        """Read and validate the label files `data`. `parent` is the model to fine-tune, if any."""
        self.out, self.directory = out, Path(f"{out}.training")
        self._check_output_absent()
        check_trainable(parent, "`init`")
        labels = read_labels(data)
        self._card = _build_card(
            labels, preset, parent, get_level_of_theory(labels, allow_mixed=mix_levels)
        )
        self._config, self._parents = config, parent.members if parent else ()
        self.check_elements(labels)
        self.training, self.validation = split_labels(labels, config.validation)
        self._file_names = [path.name for path in data]
        self._identity = {
            "preset": self._card.architecture.preset,
            "labels": compute_label_fingerprint(labels),
            "init": parent and parent.fingerprint,
            **config.model_dump(),
        }

    def check_elements(self, labels: Sequence[Label]) -> None:
        """Raise `InputError` if the labels hold an element that the model will not cover."""
        self._card.get_atom_types(np.concatenate([label.atoms.numbers for label in labels]))

    @contextmanager
    def lock_directory(self) -> Iterator[None]:
        """Lock the directory, and raise `InputError` if it holds checkpoints of another job."""
        self.directory.mkdir(parents=True, exist_ok=True)
        with lock_path(self.directory):
            self._check_output_absent()
            path = self.directory / "job.json"
            if self._list_checkpoints():
                stored = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
                keys = self._identity | stored
                if changed := [k for k in keys if stored.get(k) != self._identity.get(k)]:
                    raise InputError(
                        f"{self.directory} holds an unfinished fit that differs in: "
                        f"{', '.join(changed)}. Repeat its command, choose another `out`, "
                        "or delete that directory."
                    )
            write_text(path, json.dumps(self._identity, indent=2) + "\n")
            yield

    def train_model(self, progress: ProgressHandler) -> tuple[Model, list[CurvePoint]]:
        """Return the committee and its learning curves."""
        loop = TrainingLoop(
            self._card, self.training, self.validation, self._config, self.directory, self._parents
        )
        try:
            members, curve = loop.train_members(range(self._config.committee), progress)
        except UnphysicalError:
            self._delete_checkpoints()  # they could only diverge again
            raise
        self._steps = loop.steps
        return Model(self._card, members), curve

    def save_model(self, model: Model, errors: dict[str, Accuracy]) -> None:
        """Write the model with its `errors` by data set, and delete the checkpoints."""
        provenance = {
            "files": self._file_names,
            "frames": len(self.training) + len(self.validation),
            **self._identity,
            "steps": self._steps,
            "errors": {name.lower(): value.summarize_errors() for name, value in errors.items()},
        }
        Model(model.card.model_copy(update={"training": provenance}), model.members).save(self.out)
        self._delete_checkpoints()

    def _check_output_absent(self) -> None:
        if self.out.exists():
            raise InputError(f"{self.out} already exists. Give `out` the name of a new model file.")

    def _list_checkpoints(self) -> list[Path]:
        return list(self.directory.glob("checkpoint-*.npz"))

    def _delete_checkpoints(self) -> None:
        for path in self._list_checkpoints():
            path.unlink()


def check_trainable(model: Model | None, parameter: str) -> None:
    """Raise `InputError`, naming `parameter`, if `model` was imported from DeePMD-kit."""
    if model is not None and model.card.imported:
        raise InputError(
            f"{parameter} is a model from DeePMD-kit, which firedamp can run but not train "
            f"further. Leave {parameter} out to train from the labels, or name a model that "
            "firedamp trained."
        )


def _build_card(
    labels: Sequence[Label], preset: str | None, parent: Model | None, level: str
) -> ModelCard:
    if preset is not None and preset not in PRESETS:
        raise InputError(f"`preset` must be {' or '.join(PRESETS)}, not {preset!r}.")
    if parent is None:
        architecture = PRESETS[preset or "compact"]
        return ModelCard(
            elements=get_label_elements(labels), architecture=architecture, level=level
        )
    card = parent.card
    if preset not in (None, card.architecture.preset):
        raise InputError(
            f"The `init` model is {card.architecture.preset}, not {preset}. Leave `preset` out."
        )
    return ModelCard(elements=card.elements, architecture=card.architecture, level=level)
