"""`firedamp train`."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from firedamp.api.docstrings import document_parameters
from firedamp.api.options import DataOption, DeviceOption, PathLike, to_paths
from firedamp.backends.devices import DEFAULT_DEVICE, check_device
from firedamp.md.defaults import DEFAULT_SEED
from firedamp.training.defaults import DEFAULT_BATCH_SIZE, PresetName
from firedamp.utils.optional_dependencies import require_extra
from firedamp.utils.progress import ProgressCallback, ignore_progress
from firedamp.utils.signals import raise_on_stop_signal

if TYPE_CHECKING:
    from firedamp.training.metrics import Accuracy


@dataclass(frozen=True)
class Trained:
    """The return value of `train`.

    Attributes:
        model: The path of the model.
        errors: The errors on "Training", and on "Validation" and "Test" if there are such data.
        report: The path of the HTML report.
    """

    model: Path
    errors: dict[str, "Accuracy"]
    report: Path


@document_parameters
def train(
    data: DataOption,
    *,
    out: Annotated[PathLike, "The model file to write. The report goes in OUT.training."],
    preset: Annotated[PresetName | None, "compact, unless `init` is of the other kind."] = None,
    recipe: Annotated[PresetName | None, "Take the loss and optimiser from this preset."] = None,
    init: Annotated[PathLike | None, "Fine-tune from this model: a file or a name."] = None,
    committee: Annotated[int, "How many models to fit, each from its own seed."] = 1,
    steps: Annotated[int | None, "For each member. By default the preset chooses."] = None,
    batch_size: Annotated[int, "Frames in a step, on average."] = DEFAULT_BATCH_SIZE,
    learning_rate: Annotated[float | None, "The highest rate. By default, the preset's."] = None,
    validation: Annotated[float, "The fraction of frames held out to choose the weights."] = 0.05,
    patience: Annotated[int, "Stop once this many of 40 checks are worse; 0: never."] = 12,
    test: Annotated[PathLike | None, "Labels to report errors on, and never to fit."] = None,
    mix_levels: Annotated[bool, "Allow labels from several levels of theory."] = False,
    seed: Annotated[int, "Fixes the initial weights and the order of the frames."] = DEFAULT_SEED,
    device: DeviceOption = DEFAULT_DEVICE,
    progress: ProgressCallback = None,
) -> Trained:
    """Fit a potential to energies and forces. After a stop, the same command resumes.

    Args:
        progress: Called with a `FitProgress` as the training advances.

    Returns:
        The paths of the model and the report, and the model's errors.

    Raises:
        InputError: An argument or the data cannot be used.
    """
    require_extra("train", "Training", "jax", "optax")

    from firedamp.dataset.labels import read_labels
    from firedamp.potential.model import load_model
    from firedamp.report.accuracy_page import write_accuracy_report
    from firedamp.training.config import TrainingConfig
    from firedamp.training.jax_config import use_training_device
    from firedamp.training.job import TrainingJob
    from firedamp.training.metrics import compute_accuracy

    config = TrainingConfig.from_options(
        steps=steps,
        batch_size=batch_size,
        learning_rate=learning_rate,
        validation=validation,
        patience=patience,
        committee=committee,
        seed=seed,
        recipe=recipe,
    )
    job = TrainingJob(
        Path(out).expanduser(),
        to_paths(data),
        config,
        preset=preset,
        parent=None if init is None else load_model(init),
        mix_levels=mix_levels,
    )
    splits = {"Training": job.training, "Validation": job.validation}
    if test is not None:
        splits["Test"] = read_labels(to_paths(test))
        job.check_elements(splits["Test"])
    with (
        raise_on_stop_signal(f"Stopped. The same command resumes from {job.directory}."),
        use_training_device(check_device(device)),
        job.lock_directory(),
    ):
        model, curve = job.train_model(progress or ignore_progress)
        errors = {
            name: compute_accuracy(model, labels) for name, labels in splits.items() if labels
        }
        report = job.directory / "report.html"
        write_accuracy_report(report, job.out.name, model.card, errors, curve)
        job.save_model(model, errors)
    return Trained(job.out, errors, report)
