"""The commands that make, test and convert a potential, and what each prints."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from firedamp.api.convert import convert
from firedamp.api.label import label
from firedamp.api.learn import learn
from firedamp.api.sample import sample
from firedamp.api.select import select
from firedamp.api.test import test
from firedamp.api.train import train
from firedamp.cli.command_factory import Invocation
from firedamp.utils.errors import CalculationError
from firedamp.utils.formatting import format_count

if TYPE_CHECKING:
    from firedamp.training.metrics import Accuracy


_MAX_LISTED_FAILURES = 10


def call_with_progress(invocation: Invocation, initial_text: str) -> Any:
    """Call the function of `invocation`, and display the `TaskProgress` that it reports."""
    from firedamp.cli.progress import format_task_progress, show_progress

    with show_progress(format_task_progress, initial_text) as progress:
        return invocation.call_function(progress=progress)


def _run_sample(invocation: Invocation) -> None:
    sampled = call_with_progress(invocation, "Starting LAMMPS.")
    print(f"{format_count(sampled.frames, 'frame')} of {sampled.system}: {sampled.path.resolve()}")


def _run_select(invocation: Invocation) -> None:
    selected = call_with_progress(invocation, "Reading.")
    print(f"{'Class':<16}{'Candidates':>12}{'Chosen':>8}")
    for name, count in sorted(selected.candidates.items(), key=lambda item: -item[1]):
        print(f"{name:<16}{count:>12,}{selected.chosen.get(name, 0):>8,}")
    for note in selected.notes:
        print(invocation.translate(note))
    if selected.too_large:
        print(f"{selected.too_large:,} more had over {invocation.options['max_atoms']} atoms.")
    chosen = format_count(sum(selected.chosen.values()), "cluster")
    print(f"{chosen} from {format_count(selected.frames, 'frame')}: {selected.path.resolve()}")


def _run_label(invocation: Invocation) -> None:
    labelled = call_with_progress(invocation, "Starting.")
    for number, reason in list(labelled.failures.items())[:_MAX_LISTED_FAILURES]:
        print(f"Cluster {number} failed. {invocation.translate(reason)}")
    if labelled.failures:
        print(f"{len(labelled.failures):,} failed: {labelled.failures_path.resolve()}")
    if not labelled.new + labelled.reused:
        raise CalculationError("No cluster was labelled.")
    reused = f", and {labelled.reused:,} from before" if labelled.reused else ""
    new = format_count(labelled.new, "new label")
    print(f"{new} by {labelled.level}{reused}: {labelled.path.resolve()}")


def _run_train(invocation: Invocation) -> None:
    from firedamp.cli.progress import format_training_progress, show_progress

    with show_progress(format_training_progress, "Reading the labels and compiling.") as progress:
        trained = invocation.call_function(progress=progress)
    for name, errors in trained.errors.items():
        _print_errors(name, errors)
    print(f"Model: {trained.model.resolve()}\nReport: {trained.report.resolve()}")


def _run_test(invocation: Invocation) -> None:
    tested = invocation.call_function()
    print(f"Level of theory: the model's is {tested.model_level}, the labels' {tested.label_level}")
    _print_errors("Test", tested.errors)
    print(f"Report: {tested.report.resolve()}")


def _run_learn(invocation: Invocation) -> None:
    from firedamp.cli.campaign_table import format_campaign_status

    campaign = call_with_progress(invocation, "Checking the settings.")
    print(invocation.translate("\n".join(format_campaign_status(campaign.record))))
    for name, path in ("Model", campaign.model), ("Report", campaign.report):
        if path.exists():
            print(f"{name}: {path.resolve()}")
    if (check := campaign.record.check) and check.failure and not invocation.options["status"]:
        raise CalculationError(
            "The model failed its check. Raise the budget, and repeat the command."
        )


def _run_convert(invocation: Invocation) -> None:
    converted = invocation.call_function()
    for note in converted.notes:
        print(f"Note: {invocation.translate(note)}", file=sys.stderr)
    print(f"{converted.contents}: {converted.path.resolve()}")


def _print_errors(name: str, errors: "Accuracy") -> None:
    print(f"{name}: {format_count(errors.energy.count, 'frame')}")
    rows = {"energy": errors.energy, "force": errors.force}
    rows |= {f"force on {element}": statistics for element, statistics in errors.by_element.items()}
    for quantity, statistics in rows.items():
        unit = "eV/atom" if quantity == "energy" else "eV/Å"
        correlation = "" if statistics.correlation is None else f"  r {statistics.correlation:.5f}"
        values = f"MAE {statistics.mae:.4f}  RMSE {statistics.rmse:.4f}"
        print(f"  {quantity:<12}{values} {unit:<7}{correlation}")


COMMANDS: list[tuple[Callable[..., Any], Callable[[Invocation], None]]] = [
    (sample, _run_sample),
    (select, _run_select),
    (label, _run_label),
    (train, _run_train),
    (test, _run_test),
    (learn, _run_learn),
    (convert, _run_convert),
]
