"""`firedamp test`."""

from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from firedamp.api.docstrings import document_parameters
from firedamp.api.options import DataOption, ModelOption, PathLike, to_paths
from firedamp.potential import DEFAULT_MODEL
from firedamp.utils.errors import InputError

if TYPE_CHECKING:
    from firedamp.training.metrics import Accuracy


@dataclass(frozen=True)
class Tested:
    """The return value of `test`.

    Attributes:
        errors: The statistics of the errors in energy (eV/atom) and force (eV/Å).
        model_level: The level of theory on which the model was trained.
        label_level: The level of theory of the data.
        report: The path of the HTML report.
    """

    errors: "Accuracy"
    model_level: str
    label_level: str
    report: Path


@document_parameters
def test(
    data: DataOption,
    *,
    model: ModelOption = DEFAULT_MODEL,
    out: Annotated[PathLike | None, "The report; errors.html or the next free name."] = None,
) -> Tested:
    """Measure a model's errors on labelled structures, and draw parity plots.

    Returns:
        The errors, and the path of the report.

    Raises:
        InputError: The model or the data cannot be used, or `out` exists.
    """
    from firedamp.dataset.labels import get_level_of_theory, read_labels
    from firedamp.potential.model import Model, load_model
    from firedamp.report.accuracy_page import write_accuracy_report
    from firedamp.training.metrics import compute_accuracy

    if out is None:
        names = (
            Path(f"errors-{number}.html" if number > 1 else "errors.html") for number in count(1)
        )
        out = next(name for name in names if not name.exists())
    report = Path(out).expanduser()
    if report.exists():
        raise InputError(f"{report} already exists. Give `out` the name of a new HTML file.")
    potential = load_model(model)
    labels = read_labels(to_paths(data))
    errors = compute_accuracy(potential, labels)
    report.parent.mkdir(parents=True, exist_ok=True)
    name = "Model" if isinstance(model, Model) else Path(model or DEFAULT_MODEL).name
    write_accuracy_report(report, name, potential.card, {"Test": errors})
    return Tested(
        errors, potential.card.level, get_level_of_theory(labels, allow_mixed=True), report
    )


test.__test__ = False  # type: ignore[attr-defined]  # or pytest would run it wherever it is imported
