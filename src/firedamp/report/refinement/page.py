"""The HTML report of a refinement."""

from pathlib import Path

from firedamp.analysis.rates import Row
from firedamp.kinetics.master_equation.fits import FIT_PRESSURES, FIT_TEMPERATURES
from firedamp.kinetics.refinement.ignition_effects import RANKING_STATES
from firedamp.kinetics.refinement.pipeline import Refinement
from firedamp.kinetics.refinement.rate_curves import compute_rate_curves
from firedamp.report import depiction
from firedamp.report.chemical_text import format_chemical_text
from firedamp.report.figures import create_figure
from firedamp.report.html import write_page
from firedamp.report.refinement.figures import (
    PLOT_PRESSURES,
    PLOT_TEMPERATURES,
    create_arrhenius_figure,
    create_profile_figure,
    create_saddle_clip,
)
from firedamp.report.refinement.tables import RATIO_COLUMNS, describe_entry
from firedamp.report.viewer_data import Clip, build_clip_data

_EMPTY_FIGURE = create_figure([], "", "")


def write_refinement_report(
    path: Path, refinement: Refinement, tables: dict[str, list[Row]], notes: list[str]
) -> None:
    """Write the page to the file `path`. `tables` are those of `build_table_rows`."""
    mechanism, reference = refinement.mechanism, refinement.reference
    curves = compute_rate_curves(mechanism, reference, PLOT_TEMPERATURES.tolist(), PLOT_PRESSURES)
    details: list[Row] = []
    clips: list[Clip] = []
    arrhenius_figures, profile_figures = {}, {}
    for entry in (entry for entry in mechanism.entries if entry.reaction_indices):
        step, rate = entry.refined.step, entry.refined.rate
        label = format_chemical_text(str(step.reaction))
        curve, channels = curves[step.reaction], rate.channels if rate else ()
        arrhenius_figures[label] = create_arrhenius_figure(entry, curve, reference.name)
        profile_figures[label] = create_profile_figure(step, rate) if rate else _EMPTY_FIGURE
        details.append(
            describe_entry(entry, reference)
            | {
                "clip_index": len(clips) if channels else None,
                "has_warning": bool(rate and rate.warnings),
            }
        )
        clips += [
            create_saddle_clip(f"{step.reaction}, saddle {number}", channel)
            for number, channel in enumerate(channels, start=1)
        ]
    base_names = set(refinement.base.gas.species_names) if refinement.base else set()
    species = [
        {
            "name": name,
            "smiles": one.smiles,
            "depiction": depiction.depict_species(one),
            "source": mechanism.gas.species(name).input_data["thermo"].get("note", ""),
        }
        for one, name in mechanism.names.items()
        if name not in base_names
    ]
    write_page(
        path,
        "refinement.html",
        refinement=refinement,
        notes=notes,
        temperatures=FIT_TEMPERATURES,
        pressures=FIT_PRESSURES,
        details=details,
        arrhenius_figures=arrhenius_figures,
        profile_figures=profile_figures,
        detail_indices={detail["equation"]: index for index, detail in enumerate(details)},
        unrefined=[r for r in tables["reactions"] if r["source"] not in ("computed", "base")],
        additions=tables.get("additions", []),
        ranking_columns=list(zip(RANKING_STATES, RATIO_COLUMNS, strict=True)),
        species=species,
        depiction_size=(depiction.WIDTH, depiction.HEIGHT),
        clips=build_clip_data(clips) if clips else None,
    )
