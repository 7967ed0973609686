"""The return value of `burn`, `resume`, `analyze` and `load_results`."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from firedamp.analysis.network import build_species_graph
from firedamp.chemistry.species_parser import find_species_name
from firedamp.kinetics.run_analysis import RunAnalysis
from firedamp.report.pathways import build_pathway_diagrams, convert_diagram
from firedamp.report.result_writer import (
    COLUMNS,
    get_lump_columns,
    get_table_rows,
    get_thermo_columns,
)
from firedamp.report.run_figures import RunFigures
from firedamp.report.species_figures import GroupPlotter
from firedamp.utils.errors import InputError

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd

    from firedamp.report.figure_export import ExportableFigure


class Results:
    """The results of a run, an ensemble or an analysis.

    Each table is a data frame with the columns of the CSV file of the same name, and is built when
    it is first used. Rate constants are in cm, mol and s.

    Attributes:
        folder: The output directory.
        summary: The contents of summary.json.
        report: The path of report.html.
        mechanism: The path of mechanism.yaml, or None if there is none.
        md_fit: The path of md_fit.yaml, or None if there is none.
    """

    def __init__(self, directory: Path, analysis: RunAnalysis) -> None:
        self.folder, self._analysis = directory, analysis
        self.summary: dict[str, Any] = analysis.summary
        self.report = directory / "report.html"
        self.mechanism = self._find_file("mechanism.yaml") if analysis.mechanism else None
        self.md_fit = self._find_file("md_fit.yaml") if analysis.mechanisms.md_fit else None

    def __repr__(self) -> str:
        counts = f"{len(self.summary['species'])} species, {self.summary['reactions']} reactions"
        return f"<Results for {self.summary['system']}: {counts}, in {self.folder}>"

    @cached_property
    def species(self) -> "pd.DataFrame":
        """Counts, indexed by time_ps, or by frame if the time is unknown."""
        populations, names = self._analysis.populations, self._analysis.column_species
        counts = {name: populations.get_counts(name, populations.times) for name in names}
        return self._build_time_series(counts)

    @cached_property
    def lumps(self) -> "pd.DataFrame":
        """The mass fraction in each carbon-number class, with the index of `species`."""
        return self._build_time_series(get_lump_columns(self._analysis))

    @cached_property
    def largest_cluster(self) -> "pd.DataFrame":
        """The size, C/H ratio and rings of each run's molecule with the most carbon, over time."""
        return self._build_table("largest_cluster")

    @cached_property
    def yields(self) -> "pd.DataFrame":
        """The yields of the main products against the conversion of the fuel."""
        return self._build_table("yields")

    @cached_property
    def decay(self) -> "pd.DataFrame":
        """The first-order rate constant of the fuel's decay, for each set of conditions."""
        return self._build_table("decay")

    @cached_property
    def rare_species(self) -> "pd.DataFrame":
        """The changes in the counts of species that have no column in `species`."""
        return self._build_table("rare_species")

    @cached_property
    def reactions(self) -> "pd.DataFrame":
        """Each reaction's count and rate constant, beside those of the reference."""
        return self._build_table("reactions")

    @cached_property
    def rates(self) -> "pd.DataFrame":
        """The thermal rate constants in each temperature window."""
        return self._build_table("rates")

    @cached_property
    def events(self) -> "pd.DataFrame":
        """Each reactive event, with its time, atoms and bond changes."""
        return self._build_table("events")

    @cached_property
    def flux(self) -> "pd.DataFrame":
        """For each element, the number of atoms that went from one species to another."""
        return self._build_table("flux")

    @cached_property
    def runs(self) -> "pd.DataFrame":
        """A row for each run."""
        return self._build_table("runs")

    @cached_property
    def ignition(self) -> "pd.DataFrame":
        """The statistics of the ignition delay in each group of pooled runs."""
        return self._build_table("ignition")

    @cached_property
    def curves(self) -> "pd.DataFrame":
        """The mean count of each species over time, with intervals, in each group of runs."""
        return self._build_table("curves")

    @cached_property
    def thermo(self) -> "pd.DataFrame":
        """Temperature, energies and pressure over time. Empty unless this is one run of `burn`."""
        return _create_data_frame(get_thermo_columns(self._analysis))

    @cached_property
    def graph(self) -> "nx.DiGraph":
        """The species, joined by the fluxes of each element, as in network.graphml."""
        return build_species_graph(self._analysis.species_rows, self._analysis.fluxes)

    @cached_property
    def figures(self) -> dict[str, "ExportableFigure"]:
        """The report's plots and diagrams by name, as Plotly figures with the method `save`."""
        from firedamp.report.figure_export import convert_figures

        figures = RunFigures(self._analysis).get_named_figures()
        for element, diagram in build_pathway_diagrams(self._analysis).items():
            figures[f"pathways-{element}"] = convert_diagram(diagram, self._analysis.species)
        return convert_figures(figures)

    def find_species(self, species: str) -> str:
        """Return the name in the tables of `species`: a name, old or new, a formula or SMILES.

        Raises:
            InputError: `species` matches none of the species that were seen, or several.
        """
        return find_species_name(self._analysis.species, species)

    def plot_species(self, *species: str, group: str | None = None) -> "ExportableFigure":
        """Return a figure of the counts of any `species`, each as for `find_species`.

        Args:
            species: The curves.
            group: For pooled runs, a label such as "3000 K"; by default the hottest.

        Raises:
            InputError: A species was not seen, or there is no such `group`.
        """
        from firedamp.report.figure_export import convert_figure

        groups = {one.label: one for one in self._analysis.condition_groups}
        if group is not None and group not in groups:
            raise InputError(f"`group` must be one of {list(groups)}, not {group!r}.")
        plotter = GroupPlotter(self._analysis, groups[group or list(groups)[-1]])
        return convert_figure(plotter.plot_species(list(map(self.find_species, species))))

    def _find_file(self, name: str) -> Path | None:
        """A loaded run may be in progress, and so not have its result files yet."""
        return path if (path := self.folder / name).is_file() else None

    def _build_time_series(self, columns: dict[str, np.ndarray]) -> "pd.DataFrame":
        index = "time_ps" if self._analysis.has_time else "frame"
        times = self._analysis.populations.times
        return _create_data_frame({index: times, **columns}).set_index(index)

    def _build_table(self, name: str) -> "pd.DataFrame":
        return _create_data_frame(
            list(get_table_rows(name, self._analysis)), columns=list(COLUMNS[name])
        )


def _create_data_frame(data: dict[str, np.ndarray] | list, **options: Any) -> "pd.DataFrame":
    import pandas as pd  # slow to import, and the commands do not need it

    return pd.DataFrame(data, **options)
