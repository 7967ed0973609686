"""The HTML report of `build-mechanism`."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from firedamp.chemistry.species import Species
from firedamp.report import pathways
from firedamp.report.figures import Figure
from firedamp.report.generation.figures import build_figures
from firedamp.report.generation.summary import FLUX_ATOM_COUNT, BuildSummary, ReactorAnalysis
from firedamp.report.html import write_page

_MAX_ROWS = 3000
_PRODUCTS = "CO2", "CO", "H2O", "N2"  # the main pathways end in these


def write_build_report(path: Path, summary: BuildSummary) -> None:
    """Write the page for `summary` to the file `path`."""
    diagrams = {
        reactor.temperature: diagram
        for reactor in summary.reactors
        if (diagram := _draw_pathways(reactor, summary.species))
    }
    write_page(
        path,
        "build.html",
        summary=summary,
        fuel=" + ".join(species.name for species in summary.settings.fuel_fractions),
        source_counts=Counter(row["source"] for row in summary.reaction_rows),
        reactions=summary.reaction_rows[:_MAX_ROWS],
        figures=build_figures(summary),
        diagrams=diagrams,
        flux_atom_count=FLUX_ATOM_COUNT,
    )


def _draw_pathways(reactor: ReactorAnalysis, species: Mapping[str, Species]) -> Figure | None:
    routes = reactor.flux.find_pathways(reactor.source, _PRODUCTS)
    diagram = pathways.build_pathway_diagram(reactor.flux, routes, {reactor.source})
    if diagram is None:
        return None
    # A species that only an extended mechanism has is drawn without its structure.
    structures = {name: species.get(name) or Species(name, "", "") for name in diagram["boxes"]}
    return pathways.convert_diagram(diagram, structures)
