"""The HTML report of `train` and `test`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from firedamp.potential.card import ModelCard
from firedamp.report.figures import COLOURS, Figure, create_figure, create_trace
from firedamp.report.html import write_page
from firedamp.training.config import CurvePoint
from firedamp.training.metrics import Accuracy, ErrorStatistics

_SAMPLED_POINTS, _WORST_POINTS = 2500, 200


def write_accuracy_report(
    path: Path,
    name: str,
    card: ModelCard,
    sets: dict[str, Accuracy],
    curve: Sequence[CurvePoint] = (),
) -> None:
    """Write a model's errors as an HTML page.

    Args:
        path: The output file.
        name: The model's name, for the title.
        card: The model's metadata.
        sets: The errors on each data set, by its label.
        curve: The learning curve, if the model has just been trained.
    """
    parity = {
        "energy-parity": _plot_parity(
            {label: (a.energies, a.energy) for label, a in sets.items()}, "energy (eV per atom)"
        ),
        "force-parity": _plot_parity(
            {label: (a.forces, a.force) for label, a in sets.items()}, "force (eV/Å)"
        ),
    }
    titles = {"energy": "Energy MAE (eV per atom)", "force": "Force MAE (eV/Å)"} if curve else {}
    curves = {
        f"{quantity}-learning": _plot_learning_curve(
            curve, quantity, title, has_validation="Validation" in sets
        )
        for quantity, title in titles.items()
    }
    write_page(path, "accuracy.html", name=name, card=card, sets=sets, parity=parity, curves=curves)


def _plot_parity(sets: dict[str, tuple[np.ndarray, ErrorStatistics]], quantity: str) -> Figure:
    traces = []
    for label, (values, errors) in sets.items():
        pairs = values.reshape(2, -1)
        worst = np.argsort(np.abs(pairs[1] - pairs[0]))[-_WORST_POINTS:]
        sample = np.arange(0, pairs.shape[1], pairs.shape[1] // _SAMPLED_POINTS + 1)
        name = label if errors.correlation is None else f"{label}, r = {errors.correlation:.5f}"
        x, y = pairs[:, np.union1d(worst, sample)]
        traces.append(create_trace(x, y, name, mode="markers", marker={"size": 4, "opacity": 0.5}))
    limits = np.percentile(np.concatenate([scatter["x"] for scatter in traces]), [0, 100])
    diagonal = create_trace(
        limits, limits, "", line={"color": "#888", "width": 1}, showlegend=False
    )
    return create_figure(
        [*traces, diagonal], f"Reference {quantity}", f"Model {quantity}", showlegend=True
    )


def _plot_learning_curve(
    curve: Sequence[CurvePoint], quantity: str, title: str, *, has_validation: bool
) -> Figure:
    traces = []
    for member in sorted({point.member for point in curve}):
        points = [point for point in curve if point.member == member]
        steps = np.array([point.step for point in points])
        for split, colour in zip(
            ("training", "validation")[: 1 + has_validation], COLOURS, strict=False
        ):
            errors = np.array([getattr(point, f"{split}_{quantity}") for point in points])
            style: dict[str, Any] = {
                "line": {"color": colour},
                "legendgroup": split,
                "showlegend": member == 0,
            }
            traces.append(create_trace(steps, errors, split.capitalize(), **style))
    return create_figure(traces, "Step", title, yaxis={"type": "log"}, showlegend=True)
