"""The HTML report of a run or an analysis."""

from pathlib import Path
from typing import Any

from firedamp.analysis.rates import Row, get_rate_units
from firedamp.kinetics.run_analysis import RunAnalysis
from firedamp.report import depiction, pathways, run_overview
from firedamp.report.chemical_text import format_chemical_text, format_units
from firedamp.report.html import write_page
from firedamp.report.run_figures import RunFigures
from firedamp.report.species_figures import build_species_plot_data, get_main_species
from firedamp.report.time_axis import TimeAxis, format_duration
from firedamp.report.viewer_data import build_clip_data, build_snapshot_data, select_event_clips

_MAX_DEPICTED_SPECIES, _MAX_ROWS = 60, 3000


def write_run_report(path: Path, analysis: RunAnalysis) -> None:
    """Write the page for `analysis` to the file `path`."""
    summary, groups, figures = analysis.summary, analysis.condition_groups, RunFigures(analysis)
    species = _list_species(analysis)
    names = [row["name"] for row in species]
    cards = {group.label: run_overview.list_cards(group) for group in groups}
    diagrams = pathways.build_pathway_diagrams(analysis)
    depicted = {card["name"] for row in cards.values() for card in row}
    depicted.update(names[:_MAX_DEPICTED_SPECIES], *(d["boxes"] for d in diagrams.values()))
    reactions = analysis.reaction_rows + analysis.well_skipping_rows
    reactions.sort(key=lambda row: -max(row["count"], row.get("thermal_count", 0)))
    tracking_keys = "bonds_watched_every_fs", "shortest_lifetime_fs", "time_ps", "rows"
    tracking_settings = {tuple(run[name] for name in tracking_keys) for run in summary["runs"]}
    fit_indices = {equation: index for index, equation in enumerate(figures.arrhenius)}
    write_page(
        path,
        "run.html",
        summary=summary,
        has_common_tracking=len(tracking_settings) == 1,
        cards=cards,
        delays=[run_overview.describe_delays(group) for group in groups if analysis.has_time],
        main_route=run_overview.describe_main_route(analysis),
        rate_model_deviation=run_overview.rate_model_deviation,
        usual_deviation=run_overview.USUAL_DEVIATION_RANGE,
        run_links=[_find_replica_report(path.parent, run["name"]) for run in summary["runs"]],
        species=species,
        main_species=get_main_species(analysis),
        species_plot=build_species_plot_data(figures.plotters, names),
        reactions=[_add_units(row) for row in reactions[:_MAX_ROWS]],
        reaction_row_count=len(reactions),
        leading=sorted(analysis.reaction_rows, key=lambda row: -row["net_count"])[:3],
        rates=analysis.rates,
        reference=analysis.reference,
        estimated=sum(row["thermochemistry"] == "estimate" for row in analysis.species_rows),
        diagrams=diagrams,
        depictions={
            name: depiction.depict_species(analysis.species[name]) for name in sorted(depicted)
        },
        depiction_size=(depiction.WIDTH, depiction.HEIGHT),
        figures=figures.common,
        group_figures=figures.by_group,
        arrhenius={format_chemical_text(name): plot for name, plot in figures.arrhenius.items()},
        fit_indices=fit_indices,
        box=build_snapshot_data(analysis),
        animations=build_clip_data(select_event_clips(analysis)),
        time_axis=TimeAxis.from_duration(summary["time_ps"] or 0),
        format_duration=format_duration,
        format_route=pathways.format_route,
    )


def _list_species(analysis: RunAnalysis) -> list[Row]:
    """The rows of the species table: the main species, then the others by their mean counts."""
    populations, main = analysis.populations, get_main_species(analysis)
    rows = sorted(
        analysis.species_rows,
        key=lambda row: (row["name"] not in main, -populations.integrate_count(row["name"])),
    )
    described = []
    for row in rows[:_MAX_ROWS]:
        species = analysis.species[row["name"]]
        aliases = [*species.other_names, species.formula, *species.systematic_names]
        words = [name for name in species.other_names if name.islower()]
        described.append(row | {"aliases": ";".join(aliases), "common_name": "".join(words[:1])})
    return described


def _add_units(row: Row) -> dict[str, Any]:
    order = row["equation"].partition(" => ")[0].count(" + ") + 1
    return row | {"units": format_units(get_rate_units(order))}


def _find_replica_report(directory: Path, run_name: str) -> str | None:
    """The relative URL of the report of the run `run_name`, if it is a replica that has one."""
    relative_path = f"replicas/{run_name}/report.html"
    return relative_path if (directory / relative_path).is_file() else None
