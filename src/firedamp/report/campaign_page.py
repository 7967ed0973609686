"""The HTML report of `learn`."""

from pathlib import Path
from typing import Any

import numpy as np

from firedamp.report.figures import Figure, create_figure, create_trace
from firedamp.report.html import write_page


def write_campaign_report(path: Path, name: str, record: Any) -> None:
    """Write the page for the campaign `name` to `path`, from its `CampaignRecord` `record`."""
    figures = {"errors": _plot_errors(record.rounds), "deviations": _plot_deviations(record.rounds)}
    write_page(path, "campaign.html", name=name, record=record, figures=figures)


def _plot_errors(rounds: list[Any]) -> Figure:
    traces = []
    for field, name in ("validation", "Validation"), ("unseen", "New labels, before training"):
        measured = [r for r in rounds if getattr(r, field) and r.total_labels and not r.pretraining]
        labels = np.array([r.total_labels for r in measured])
        errors = np.array([getattr(r, field).force for r in measured])
        traces.append(create_trace(labels, errors, name, mode="lines+markers"))
    axis = {"rangemode": "tozero"}
    return create_figure(
        traces, "Labels", "Force MAE (eV/Å)", xaxis=axis, yaxis=axis, showlegend=True
    )


def _plot_deviations(rounds: list[Any]) -> Figure:
    traces = []
    for round_record in (r for r in rounds if r.explored and r.explored.atoms):
        exploration = round_record.explored
        fraction_above = np.cumsum(exploration.counts[::-1])[::-1][1:] / exploration.atoms
        line = {"dash": "dot" if round_record.pretraining else "solid"}
        edges = np.array(exploration.edges[1:-1])
        traces.append(
            create_trace(
                edges[fraction_above > 0],
                fraction_above[fraction_above > 0],
                round_record.name,
                line=line,
            )
        )
    axis = {"type": "log"}
    return create_figure(
        traces,
        "Model deviation (eV/Å)",
        "Fraction of atoms above it",
        xaxis=axis,
        yaxis=axis,
        showlegend=True,
    )
