"""A campaign's status, as text."""

from datetime import timedelta

from firedamp.active_learning.campaign_state import CampaignRecord, MeanErrors, RoundRecord

_ROW_FORMAT = "{:<15}{:>13}{:>8}{:>8}{:>8}{:>12}{:>9}{:>13}"
_HEADINGS = "Round", "Window", "Labels", "Failed", "Before", "Validation", "Doubted", "Failed runs"


def format_campaign_status(record: CampaignRecord) -> list[str]:
    """Return the lines of a table of rounds, then the checks and the outcome."""
    lines = [
        _ROW_FORMAT.format(*row).rstrip()
        for row in (_HEADINGS, *map(_get_round_cells, record.rounds))
    ]
    lines.append("Before and Validation are force MAEs in eV/Å.")
    for distillation in record.distillations:
        name = distillation.name
        if teacher := distillation.teacher:
            lines.append(f"{name}: the teacher's force MAE is {teacher.force:.3f} eV/Å.")
        for number, entry in enumerate(distillation.rounds, start=1):
            if entry.total_labels is not None and entry.validation:
                lines.append(
                    f"{name}, round {number}: force MAE {entry.validation.force:.3f} eV/Å "
                    f"after {entry.total_labels:,} teacher labels."
                )
    for check in record.checks:
        run = f"{check.name}, {check.time_ps:g} ps of {check.system} at {check.temperature:g} K"
        if check.errors:
            lines.append(
                f"{run}: force MAE {check.errors.force:.3f} eV/Å and energy MAE "
                f"{check.errors.energy:.3f} eV/atom on {check.errors.frames} fresh clusters."
            )
        elif check.failure:
            lines.append(f"{run}, failed. {check.failure}")
    cost = f"{record.labels_used:,} labels in {timedelta(seconds=round(record.seconds))}."
    return [*lines, f"{cost} {record.outcome or f'Last at work on {record.stage}.'}"]


def _get_round_cells(round_record: RoundRecord) -> tuple[object, ...]:
    def format_force_error(errors: MeanErrors | None) -> str:
        return f"{errors.force:.3f}" if errors else ""

    low, high = round_record.window or (None, None)
    return (
        round_record.name,
        "" if low is None else f"{low:g} up" if high is None else f"{low:g} to {high:g}",
        *(("", "") if round_record.labels is None else (round_record.labels, round_record.failed)),
        format_force_error(round_record.unseen),
        format_force_error(round_record.validation),
        f"{round_record.explored.doubted:.2%}" if round_record.explored else "",
        len(round_record.explored.failures) if round_record.explored else "",
    )
